#include "config.h"

#include "cmd/slack/answer.h"

#include <math.h>

#include "render/output/out_json.h"

static void write_spread(struct out_json *json, const char *key,
			 const struct slack_spread *spread)
{
	static const char *const keys[SLACK_QUANTILES] = { "p10", "p25",
							   "median", "p75",
							   "p90" };

	out_json_object(json, key);
	out_json_number(json, "mean", spread->mean);
	for (size_t i = 0; i < SLACK_QUANTILES; i++)
		out_json_number(json, keys[i], spread->quantiles[i]);
	out_json_close(json);
}

static void write_group(struct out_json *json, const char *key,
			const struct slack_group *group)
{
	out_json_object(json, key);
	if (!key)
		out_json_string(json, "name", group->name);
	out_json_number(json, "eligible", group->eligible);
	out_json_number(json, "counted", group->counted);
	write_spread(json, "per_job", &group->per_job);
	write_spread(json, "weighted", &group->weighted);
	out_json_number(json, "idle_gib_hours",
			GIB_HOURS(group->idle_mib_secs));
	out_json_number(json, "idle_nodes", group->idle_nodes);
	out_json_number(json, "ended", group->ended);
	out_json_number(json, "oom_rate", slack_oom_rate(group));
	out_json_number(json, "gpu_jobs", group->gpu_jobs);
	out_json_number(json, "gpu_memory_slack", group->gpu_relative);
	out_json_number(json, "gpu_peak_utilization", group->gpu_peak_use);
	out_json_close(json);
}

static void write_offender(struct out_json *json,
			   const struct slack_offender *offender)
{
	out_json_object(json, NULL);
	out_json_string(json, "user", offender->worst->user);
	out_json_string(json, "name", offender->worst->name);
	out_json_string(json, "cluster", offender->worst->cluster);
	out_json_string(json, "worst_job", offender->worst->id);
	out_json_number(json, "jobs", offender->jobs);
	out_json_number(json, "nodes", offender->worst->nodes);
	out_json_number(json, "limit_mib", offender->worst->limit_mib);
	out_json_number(json, "peak_mib", offender->peak_mib);
	out_json_number(json, "idle_gib_hours",
			GIB_HOURS(offender->idle_mib_secs));
	out_json_string(json, "advice",
			slack_advice_label(offender->advice)->key);
	out_json_number(json, "suggested_mib_per_node",
			offender->suggested_mib);
	out_json_close(json);
}

static void write_figures(struct out_json *json, const struct slack_job *job)
{
	const struct job_memory *run = job->run;

	out_json_string(json, "account", run->account);
	out_json_string(json, "user", run->user);
	out_json_string(json, "partition", run->partition);
	out_json_number(json, "elapsed_secs", run->elapsed_secs);
	out_json_number(json, "limit_mib", run->limit_mib);
	out_json_number(json, "peak_mib", run->peak_mib);
	out_json_number(json, "relative_slack", job->relative);
	out_json_number(json, "idle_gib_hours", GIB_HOURS(job->idle_mib_secs));
	out_json_number(json, "gpu_memory_slack", job->gpu_relative);
	out_json_number(json, "gpu_peak_utilization", job->gpu_peak_use);
	out_json_bool(json, "estimated", run->estimated);
	out_json_bool(json, "unknown_tasks", run->unknown_tasks);
	out_json_bool(json, "unseen_nodes", job->unseen_nodes);
	if (run->has_state)
		out_json_bool(json, "out_of_memory", run->out_of_memory);
	else
		out_json_string(json, "out_of_memory", NULL);
}

static void write_jobs(struct out_json *json, const struct slack *slack,
		       bool counted)
{
	out_json_array(json, counted ? "jobs" : "left_out");
	for (size_t i = 0; i < slack->input->count; i++) {
		const struct slack_job *job = &slack->jobs[i];

		if ((job->fate == FATE_COUNTED) != counted)
			continue;
		out_json_object(json, NULL);
		out_json_string(json, "id", job->run->id);
		out_json_string(json, "cluster", job->run->cluster);
		if (counted)
			write_figures(json, job);
		else
			out_json_string(json, "reason",
					slack_fate_label(job->fate)->key);
		out_json_close(json);
	}
	out_json_close(json);
}

static void write_selection(struct out_json *json, const struct slack *slack)
{
	const struct slack_options *options = &slack->options;

	out_json_object(json, "selection");
	out_json_number(json, "min_elapsed_secs", options->least_secs);
	out_json_number(json, "sample",
			options->sample ? (double)options->sample : NAN);
	out_json_number(json, "seed",
			options->sample ? (double)options->seed : NAN);
	out_json_number(json, "lines_passed_over", slack->input->lines_passed);
	out_json_number(json, "files_passed_over", slack->input->files_passed);
	for (enum slack_fate fate = 0; fate < SLACK_FATES; fate++)
		out_json_number(json, slack_fate_label(fate)->key,
				slack->fates[fate]);
	out_json_close(json);
}

void render_slack_json(struct output *out, const struct slack *slack)
{
	struct out_json *json = out_json_begin(out);

	write_selection(json, slack);
	out_json_array(json, "notes");
	slack_notes(&(struct slack_notes){ .json = json }, slack);
	out_json_close(json);
	out_json_bool(json, "upper_bound", slack_is_upper_bound(slack));
	out_json_number(json, "period_secs", slack->period_secs);
	out_json_number(json, "node_mib", slack->options.node_mib);
	write_group(json, "total", &slack->all);
	out_json_string(json, "by", slack_by_names[slack->options.by]);
	out_json_array(json, "groups");
	for (size_t i = 0; i < slack->group_count; i++)
		write_group(json, NULL, &slack->groups[i]);
	out_json_close(json);
	out_json_array(json, "offenders");
	for (size_t i = 0; i < slack->offender_count; i++)
		write_offender(json, &slack->offenders[i]);
	out_json_close(json);
	write_jobs(json, slack, true);
	write_jobs(json, slack, false);
	out_json_end(json);
}
