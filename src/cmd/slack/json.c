#include "config.h"

#include "cmd/slack/answer.h"

#include <math.h>

#include "render/output/out_json.h"

static void emit_spread(struct emitter *json, const char *key,
			const struct slack_spread *spread)
{
	static const char *const keys[SLACK_QUANTILES] = { "p10", "p25",
							   "median", "p75",
							   "p90" };

	emit_object(json, key);
	emit_number(json, "mean", spread->mean);
	for (size_t i = 0; i < SLACK_QUANTILES; i++)
		emit_number(json, keys[i], spread->quantiles[i]);
	emit_close(json);
}

static void emit_group(struct emitter *json, const char *key,
		       const struct slack_group *group)
{
	emit_object(json, key);
	if (!key)
		emit_string(json, "name", group->name);
	emit_number(json, "eligible", group->eligible);
	emit_number(json, "counted", group->counted);
	emit_spread(json, "per_job", &group->per_job);
	emit_spread(json, "weighted", &group->weighted);
	emit_number(json, "idle_gib_hours", GIB_HOURS(group->idle_mib_secs));
	emit_number(json, "idle_nodes", group->idle_nodes);
	emit_number(json, "ended", group->ended);
	emit_number(json, "oom_rate", slack_oom_rate(group));
	emit_number(json, "gpu_jobs", group->gpu_jobs);
	emit_number(json, "gpu_memory_slack", group->gpu_relative);
	emit_number(json, "gpu_peak_utilization", group->gpu_peak_use);
	emit_close(json);
}

static void emit_offender(struct emitter *json,
			  const struct slack_offender *offender)
{
	emit_object(json, NULL);
	emit_string(json, "user", offender->worst->user);
	emit_string(json, "name", offender->worst->name);
	emit_string(json, "cluster", offender->worst->cluster);
	emit_string(json, "worst_job", offender->worst->id);
	emit_number(json, "jobs", offender->jobs);
	emit_number(json, "nodes", offender->worst->nodes);
	emit_number(json, "limit_mib", offender->worst->limit_mib);
	emit_number(json, "peak_mib", offender->peak_mib);
	emit_number(json, "idle_gib_hours", GIB_HOURS(offender->idle_mib_secs));
	emit_string(json, "advice", slack_advice_label(offender->advice)->key);
	emit_number(json, "suggested_mib_per_node", offender->suggested_mib);
	emit_close(json);
}

static void emit_figures(struct emitter *json, const struct slack_job *job)
{
	const struct footprint *run = job->run;

	emit_string(json, "account", run->account);
	emit_string(json, "user", run->user);
	emit_string(json, "partition", run->partition);
	emit_number(json, "elapsed_secs", run->elapsed_secs);
	emit_number(json, "limit_mib", run->limit_mib);
	emit_number(json, "peak_mib", run->peak_mib);
	emit_number(json, "relative_slack", job->relative);
	emit_number(json, "idle_gib_hours", GIB_HOURS(job->idle_mib_secs));
	emit_number(json, "gpu_memory_slack", job->gpu_relative);
	emit_number(json, "gpu_peak_utilization", job->gpu_peak_use);
	emit_bool(json, "estimated", run->estimated);
	emit_bool(json, "unseen_nodes", job->unseen_nodes);
	if (run->has_state)
		emit_bool(json, "out_of_memory", run->out_of_memory);
	else
		emit_string(json, "out_of_memory", NULL);
}

static void emit_jobs(struct emitter *json, const struct slack *slack,
		      bool counted)
{
	emit_array(json, counted ? "jobs" : "left_out");
	for (size_t i = 0; i < slack->input->count; i++) {
		const struct slack_job *job = &slack->jobs[i];

		if ((job->fate == FATE_COUNTED) != counted)
			continue;
		emit_object(json, NULL);
		emit_string(json, "id", job->run->id);
		emit_string(json, "cluster", job->run->cluster);
		if (counted)
			emit_figures(json, job);
		else
			emit_string(json, "reason",
				    slack_fate_label(job->fate)->key);
		emit_close(json);
	}
	emit_close(json);
}

static void emit_selection(struct emitter *json, const struct slack *slack)
{
	const struct slack_options *options = &slack->options;

	emit_object(json, "selection");
	emit_number(json, "min_elapsed_secs", options->least_secs);
	emit_number(json, "sample",
		    options->sample ? (double)options->sample : NAN);
	emit_number(json, "seed",
		    options->sample ? (double)options->seed : NAN);
	emit_number(json, "lines_passed_over", slack->input->lines_passed);
	emit_number(json, "files_passed_over", slack->input->files_passed);
	for (enum slack_fate fate = 0; fate < SLACK_FATES; fate++)
		emit_number(json, slack_fate_label(fate)->key,
			    slack->fates[fate]);
	emit_close(json);
}

static void emit_note(const char *note, void *json)
{
	emit_string(json, NULL, note);
}

void render_slack_json(struct output *out, const struct slack *slack)
{
	struct emitter *json = emit_begin(out);

	emit_selection(json, slack);
	emit_array(json, "notes");
	slack_notes(slack, emit_note, json);
	emit_close(json);
	emit_number(json, "period_secs", slack->period_secs);
	emit_number(json, "node_mib", slack->options.node_mib);
	emit_group(json, "total", &slack->all);
	emit_string(json, "by", slack_by_names[slack->options.by]);
	emit_array(json, "groups");
	for (size_t i = 0; i < slack->group_count; i++)
		emit_group(json, NULL, &slack->groups[i]);
	emit_close(json);
	emit_array(json, "offenders");
	for (size_t i = 0; i < slack->offender_count; i++)
		emit_offender(json, &slack->offenders[i]);
	emit_close(json);
	emit_jobs(json, slack, true);
	emit_jobs(json, slack, false);
	emit_end(json);
}
