/* The configuration, partitions, nodes and QOS. */
#include "config.h"

#include "cmd/capture/save.h"

#include <math.h>
#include <string.h>
#include <time.h>

#include "core/setting.h"
#include "read/draft/draft.h"
#include "util/array.h"
#include "util/parse.h"

#define LAST_TIME 253402300799.0 /* the end of the year 9999 */

void save_tres(FILE *out, const struct model *model,
	       const struct tres_list *list, double scale)
{
	for (uint32_t i = 0; i < list->count; i++)
		fprintf(out, "%s%s=%.17g", i ? "," : "",
			model->tres_names[list->items[i].id],
			list->items[i].amount * scale);
}

void save_time(FILE *out, double secs)
{
	time_t whole = secs >= 0 && secs <= LAST_TIME ? (time_t)secs : -1;
	char text[32] = "Unknown";
	struct tm parts;

	if (whole >= 0 && gmtime_r(&whole, &parts))
		strftime(text, sizeof(text), "%Y-%m-%dT%H:%M:%S", &parts);
	fputs(text, out);
}

void save_cell(FILE *out, int indent, const char *text, bool mark_as_cut)
{
	bool quoted = text && strpbrk(text, "|\"");

	fprintf(out, "%s%*s", quoted ? "\"" : "", indent, "");
	for (const char *at = text; at && *at; at++) {
		if (*at == '"')
			fputc('"', out);
		fputc(*at, out);
	}
	if (text && mark_as_cut && !name_is_marked(text))
		fputc('+', out);
	fputs(quoted ? "\"" : "", out);
}

static void save_number(FILE *out, const char *before, double value)
{
	fputs(before, out);
	if (!isnan(value))
		fprintf(out, "%.17g", value);
}

void save_text_pair(FILE *out, const char *key, const char *text)
{
	if (text && *text)
		fprintf(out, " %s=%s", key, text);
}

int save_nodes(FILE *out, const struct snapshot *snapshot)
{
	for (size_t i = 0; i < snapshot->host_count; i++) {
		const struct host *host = &snapshot->hosts[i];

		if (host->is_set) {
			fprintf(out, "NodeSet=%s", host->name);
			save_text_pair(out, "Nodes", host->members);
			save_text_pair(out, "Feature", host->features);
		} else {
			fprintf(out, "NodeName=%s", host->name);
			save_number(out, " CPUTot=", host->cpus);
			if (host->threads_per_core != 1)
				save_number(out, " ThreadsPerCore=",
					    host->threads_per_core);
			save_number(out, " RealMemory=", host->mem_mib);
			save_text_pair(out, "Gres", host->gres);
			save_text_pair(out, "AvailableFeatures",
				       host->features);
			if (host->state)
				save_host_state(out, snapshot->model,
						host->state);
		}
		fputc('\n', out);
	}
	return 0;
}

int save_partitions(FILE *out, const struct snapshot *snapshot)
{
	const struct model *model = snapshot->model;
	char time[DURATION_TEXT_MAX];

	for (size_t i = 0; i < model->partition_count; i++) {
		const struct partition *partition = &model->partitions[i];

		if (isnan(partition->job_factor))
			continue;
		fprintf(out, "PartitionName=%s MaxTime=%s", partition->name,
			isfinite(partition->max_time_secs)
				? format_duration(partition->max_time_secs,
						  time)
				: "UNLIMITED");
		save_text_pair(out, "Nodes", snapshot->partition_hosts[i]);
		save_number(out, " PriorityJobFactor=", partition->job_factor);
		save_number(out, " PriorityTier=", partition->tier);
		save_number(out, " TotalCPUs=",
			    tres_list_get(&partition->tres,
					  model_find_tres(model, "cpu")));
		save_number(out, " TotalGPUs=", partition->gpus);
		save_partition_rules(out, partition_rules(model, (int)i));
		fputs(" TRES=", out);
		save_tres(out, model, &partition->tres, 1);
		fputs(" TRESBillingWeights=", out);
		save_tres(out, model, &partition->billing_weights, 1);
		fputc('\n', out);
	}
	return 0;
}

int save_qos(FILE *out, const struct snapshot *snapshot)
{
	const struct model *model = snapshot->model;
	bool rules = false, preempts = false;

	for (size_t i = 0; i < model->qos_count; i++) {
		rules |= model->qoses[i].rules != NULL;
		preempts |= qos_rules(model, (int)i)->preempts != NULL;
	}
	for (size_t i = 0; i < model->qos_count; i++) {
		const struct qos *qos = &model->qoses[i];

		if (isnan(qos->usage_threshold))
			continue;
		if (!ftell(out))
			fprintf(out,
				"Name|Priority|UsageFactor|UsageThres%s%s\n",
				rules ? QOS_RULE_HEADINGS : "",
				preempts ? "|Preempt" : "");
		save_cell(out, 0, qos->name, false);
		save_number(out, isnan(qos->priority) ? "|N/A" : "|",
			    qos->priority);
		save_number(out, isnan(qos->usage_factor) ? "|N/A" : "|",
			    qos->usage_factor);
		save_number(out, "|", qos->usage_threshold);
		if (rules)
			save_qos_rules(out, qos_rules(model, (int)i), preempts);
		fputc('\n', out);
	}
	return 0;
}

/* A formula takes either kind of quote, and a value can hold only one. */
static void save_quoted(FILE *out, const char *key, const char *value)
{
	fprintf(out, "%s=\"", key);
	for (; *value; value++) {
		if (*value == '#')
			fputc('\\', out);
		fputc(*value == '"' ? '\'' : *value, out);
	}
	fputs("\"\n", out);
}

static bool has_stated(const struct policy *policy, enum setting_file file)
{
	const struct setting *setting;

	for (size_t i = 0; (setting = setting_at(i)); i++)
		if (setting->file == file &&
		    policy_stated(policy, setting->name))
			return true;
	return false;
}

static void save_aligned(FILE *out, const char *key, const char *value)
{
	fprintf(out, "%-23s = %s\n", key, value);
}

/* The settings of one file: those that the inputs stated, or else all. */
static void save_settings(FILE *out, const struct policy *policy,
			  enum setting_file file, bool all,
			  void (*save)(FILE *, const char *, const char *))
{
	char value[POLICY_TEXT_MAX + 1];
	const struct setting *setting;

	for (size_t i = 0; (setting = setting_at(i)); i++)
		if (setting->file == file &&
		    (all || policy_stated(policy, setting->name)) &&
		    policy_get(policy, setting, value))
			save(out, setting->name, value);
}

int save_config(FILE *out, const struct snapshot *snapshot)
{
	/* What bears on priorities, and names nobody. */
	static const char *const keys[] = {
		"AccountingStorageEnforce",
		"AccountingStorageTRES",
		"AccountingStorageType",
		"GresTypes",
		"JobRequeue",
		"MinJobAge",
		"PreemptExemptTime",
		"PreemptMode",
		"PreemptParameters",
		"PreemptType",
		"PrioritySiteFactorPlugin",
		"PrivateData",
		"SchedulerParameters",
		"SchedulerType",
		"SelectType",
		"SelectTypeParameters",
		"SLURM_VERSION",
		"TopologyPlugin",
	};
	/* The sign of a whole configuration, in which a missing key is unset.
	 */
	static const char *const controllers[] = { "ControlMachine",
						   "SlurmctldHost",
						   "SlurmctldHost[0]" };
	/* What a slurm.conf leaves out has its default, so it stays one. */
	bool as_file = (snapshot->seen & (SEEN_SLURM_CONF | SEEN_CONFIG)) ==
		       SEEN_SLURM_CONF;
	void (*save)(FILE *, const char *, const char *) =
		as_file ? save_quoted : save_aligned;
	const char *type = snapshot_setting(snapshot, "PriorityType");

	if (!snapshot->setting_count &&
	    !has_stated(&snapshot->policy, IN_SLURM_CONF))
		return 0;
	if (!as_file) {
		fputs("Configuration data as of ", out);
		save_time(out, snapshot->taken_time);
		fputc('\n', out);
	}
	for (size_t i = 0; i < COUNT_OF(keys); i++)
		if (snapshot_setting(snapshot, keys[i]))
			save(out, keys[i], snapshot_setting(snapshot, keys[i]));
	for (size_t i = 0; i < COUNT_OF(controllers); i++)
		if (snapshot_setting(snapshot, controllers[i]))
			save(out, controllers[i], "controller");
	/* Without PriorityType, it takes this for the defaults to apply. */
	if (as_file && type && !*type)
		save(out, "ClusterName", "cluster");
	save_settings(out, &snapshot->policy, IN_SLURM_CONF, false, save);
	return 0;
}

int save_ticket_conf(FILE *out, const struct snapshot *snapshot)
{
	const struct policy *policy = &snapshot->policy;

	/* In full, so that a change of defaults cannot change a capture. */
	if (snapshot->seen & SEEN_TICKET_CONF ||
	    has_stated(policy, IN_TICKET_CONF))
		save_settings(out, policy, IN_TICKET_CONF,
			      policy->plugin == RUNS_TICKET, save_quoted);
	return 0;
}
