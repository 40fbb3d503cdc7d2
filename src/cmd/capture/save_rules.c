/* The rules of core/limits/rules.h, under the keys that scontrol has for them.
 */
#include "config.h"

#include "cmd/capture/save.h"

#include <math.h>
#include <string.h>

#include "core/limits/rules.h"
#include "util/parse.h"
#include "util/units.h"

static void save_figure(FILE *out, const char *key, double value)
{
	if (value > 0 && isfinite(value))
		fprintf(out, " %s=%.15g", key, value);
}

static void save_duration(FILE *out, const char *before, double secs)
{
	char text[DURATION_TEXT_MAX];

	if (isfinite(secs))
		fprintf(out, "%s%s", before, format_duration(secs, text));
}

static void save_flags(FILE *out, unsigned flags, const char *const *names)
{
	const char *comma = "";

	for (unsigned i = 0; names[i]; i++)
		if (flags >> i & 1) {
			fprintf(out, "%s%s", comma, names[i]);
			comma = ",";
		}
}

static void save_preempt_mode(FILE *out, const struct preemption *preemption)
{
	static const char *const modes[] = { "cluster", "OFF", "CANCEL",
					     "REQUEUE", "SUSPEND" };

	fprintf(out, "%s%s%s%s", modes[preemption->mode],
		preemption->within ? ",WITHIN" : "",
		preemption->by_priority ? ",PRIORITY" : "",
		preemption->gang ? ",GANG" : "");
}

void save_partition_rules(FILE *out, const struct partition_rules *rules)
{
	static const char *const states[] = { "UP", "DOWN", "DRAIN",
					      "INACTIVE" };

	fprintf(out, " State=%s%s%s%s%s%s", states[rules->state],
		rules->is_default ? " Default=YES" : "",
		rules->hidden ? " Hidden=YES" : "",
		rules->root_only ? " RootOnly=YES" : "",
		rules->needs_reservation ? " ReqResv=YES" : "",
		rules->exclusive ? " OverSubscribe=EXCLUSIVE" : "");
	save_text_pair(out, "QoS", rules->qos);
	save_text_pair(out, "AllowAccounts", rules->allow_accounts);
	save_text_pair(out, "DenyAccounts", rules->deny_accounts);
	save_text_pair(out, "AllowQos", rules->allow_qos);
	save_text_pair(out, "DenyQos", rules->deny_qos);
	save_text_pair(out, "AllowGroups", rules->allow_groups);
	save_figure(out, "MinNodes", rules->min_nodes);
	if (isfinite(rules->max_nodes))
		fprintf(out, " MaxNodes=%.0f", rules->max_nodes);
	save_duration(out, " DefaultTime=", rules->default_time_secs);
	save_figure(out, "DefMemPerCPU", rules->cpu_mem_mib);
	save_figure(out, "DefMemPerNode", rules->node_mem_mib);
	save_figure(out, "MaxMemPerCPU", rules->max_cpu_mem_mib);
	save_figure(out, "MaxMemPerNode", rules->max_node_mem_mib);
	save_figure(out, "DefCpuPerGPU", rules->gpu_cpus);
	save_figure(out, "GraceTime", rules->preemption.grace_secs);
	fputs(" PreemptMode=", out);
	save_preempt_mode(out, &rules->preemption);
}

void save_host_state(FILE *out, const struct model *model,
		     const struct host_state *state)
{
	unsigned flags = state->flags;

	fprintf(out, " State=%s%s%s%s%s", flags & HOST_DOWN ? "DOWN" : "UP",
		flags & HOST_DRAINED ? "+DRAIN" : "",
		flags & HOST_RESERVED ? "+RESERVED" : "",
		flags & HOST_MAINTENANCE ? "+MAINTENANCE" : "",
		flags & HOST_POWERED_DOWN ? "+POWERED_DOWN" : "");
	save_figure(out, "CPUAlloc", state->used_cpus);
	save_figure(out, "AllocMem", state->used_mem_mib);
	if (state->used.complete) {
		fputs(" AllocTRES=", out);
		save_tres(out, model, &state->used, 1);
	}
	save_text_pair(out, "Reason", state->reason);
}

void save_qos_rules(FILE *out, const struct qos_rules *rules, bool preempts)
{
	fputc('|', out);
	save_flags(out, rules->flags, qos_flag_names);
	fprintf(out, isnan(rules->limit_factor) ? "|" : "|%.15g",
		rules->limit_factor);
	fputc('|', out);
	save_preempt_mode(out, &rules->preemption);
	fputc('|', out);
	save_duration(out, "", rules->exempt_secs);
	save_duration(out, "|", rules->preemption.grace_secs);
	if (preempts) {
		fputc('|', out);
		save_cell(out, 0, rules->preempts, false);
	}
}

static void save_dependencies(FILE *out, const struct job_rules *rules)
{
	for (size_t i = 0; i < rules->dependency_count; i++) {
		const struct dependency *dependency = &rules->dependencies[i];

		fprintf(out, "%s%s%s%s",
			!i                      ? " Dependency="
			: rules->any_dependency ? "?"
						: ",",
			dependency_names[dependency->kind],
			dependency->job ? ":" : "",
			dependency->job ? dependency->job : "");
		if (dependency->delay_secs > 0)
			fprintf(out, "+%.0f",
				dependency->delay_secs / MINUTE_SECS);
		fputs(dependency->failed ? "(failed)" : "(unfulfilled)", out);
	}
}

static void save_gres(FILE *out, const struct model *model,
		      const struct job *job, const struct job_rules *rules)
{
	double nodes = rules->gres_per_node ? fmax(job->nodes, 1) : 1;

	for (uint32_t i = 0; i < rules->gres.count; i++)
		fprintf(out, "%s%s:%.15g",
			i                      ? ","
			: rules->gres_per_node ? " TresPerNode="
					       : " TresPerJob=",
			model->tres_names[rules->gres.items[i].id],
			rules->gres.items[i].amount / nodes);
	if (rules->gpu_mem_mib > 0)
		fprintf(out, " MemPerTres=gres/gpu:%.15g", rules->gpu_mem_mib);
	if (rules->gpu_cpus > 0)
		fprintf(out, " CpusPerTres=gres/gpu:%.15g", rules->gpu_cpus);
}

void save_job_rules(FILE *out, const struct model *model, const struct job *job)
{
	const struct job_rules *rules = job_rules(job);

	save_dependencies(out, rules);
	save_figure(out, "ArrayTaskThrottle", rules->array_throttle);
	save_text_pair(out, "Reservation", rules->reservation);
	save_text_pair(out, "Features", rules->features);
	save_text_pair(out, "Licenses", rules->licenses);
	save_text_pair(out, "ReqNodeList", rules->required.text);
	save_text_pair(out, "ExcNodeList", rules->excluded.text);
	fputs(rules->no_requeue ? " Requeue=0" : "", out);
	if (rules->min_time_secs > 0)
		save_duration(out, " TimeMin=", rules->min_time_secs);
	if (rules->max_nodes > 0 && job->nodes > 0)
		fprintf(out, " NumNodes=%.0f-%.0f", job->nodes,
			rules->max_nodes);
	save_figure(out, "MinCPUsNode", rules->node_cpus);
	save_figure(out, "MinMemoryCPU", rules->cpu_mem_mib);
	save_figure(out, "MinMemoryNode", rules->node_mem_mib);
	save_gres(out, model, job, rules);
}

static bool is_singleton(const struct job_rules *rules)
{
	for (size_t i = 0; i < rules->dependency_count; i++)
		if (rules->dependencies[i].kind == AFTER_SAME_NAME)
			return true;
	return false;
}

size_t job_series_of(const struct job_series *series, const struct job *job)
{
	for (size_t i = 0; i < series->count; i++)
		if (series->keys[i] == job_rules(job)->name_key)
			return i + 1;
	return 0;
}

void job_series_find(struct job_series *series, const struct model *model)
{
	series->count = 0;
	for (size_t i = 0; i < model->job_count && series->count < SERIES_MAX;
	     i++)
		if (is_singleton(job_rules(&model->jobs[i])) &&
		    !job_series_of(series, &model->jobs[i]))
			series->keys[series->count++] =
				job_rules(&model->jobs[i])->name_key;
}

int save_reservations(FILE *out, const struct snapshot *snapshot)
{
	if (!snapshot->reservation_count &&
	    (snapshot->seen & SEEN_RESERVATIONS))
		fputs("No reservations in the system\n", out);
	for (size_t i = 0; i < snapshot->reservation_count; i++) {
		const struct reservation *reservation =
			&snapshot->reservations[i];

		fprintf(out,
			"ReservationName=%s StartTime=", reservation->name);
		save_time(out, reservation->start_time);
		fputs(" EndTime=", out);
		save_time(out, reservation->end_time);
		save_text_pair(out, "Nodes", reservation->hosts.text);
		if (reservation->cores > 0)
			fprintf(out, " CoreCnt=%.0f CoreIDs=some",
				reservation->cores);
		save_text_pair(out, "PartitionName", reservation->partition);
		fputs(" Flags=", out);
		save_flags(out, reservation->flags, reservation_flag_names);
		save_text_pair(out, "Users", reservation->users);
		save_text_pair(out, "Accounts", reservation->accounts);
		fputc('\n', out);
	}
	return 0;
}
