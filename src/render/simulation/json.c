#include "config.h"

#include "render/simulation/answer.h"

#include <math.h>
#include <stdlib.h>

#include "core/setting.h"

/* The results of one variant. */
struct subject {
	struct out_json *json;
	const struct simulation *simulation;
	size_t variant;
	struct quantity headlines[HEADLINES_MAX];
};

static struct estimate estimate_of(const struct subject *of, size_t index)
{
	return simulation_estimate(of->simulation, of->variant, index);
}

static void put_quantities(const struct subject *of, size_t group,
			   const struct quantity *list, size_t offset)
{
	out_json_number(
		of->json, "jobs",
		round(estimate_of(of, measure_index(group, MEASURE_JOBS))
			      .mean));
	for (; list->key; list++) {
		struct estimate value = estimate_of(of, offset + list->index);

		out_json_number(of->json, list->key, value.mean);
		out_json_number(of->json, list->margin_key, value.margin);
	}
}

static void put_groups(const struct subject *of)
{
	const struct grouping *grouping = &of->simulation->grouping;
	const struct assoc *assocs = of->simulation->workload->model->assocs;

	out_json_array(of->json, "widths");
	for (size_t i = 0; i < grouping->width_count; i++) {
		size_t group = GROUP_FIRST_WIDTH + i;

		if (!estimate_of(of, measure_index(group, MEASURE_JOBS)).mean)
			continue;
		out_json_object(of->json, NULL);
		out_json_number(of->json, "from", width_class_bounds(i).low);
		out_json_number(of->json, "to", width_class_bounds(i).high);
		put_quantities(of, group, group_quantities,
			       measure_index(group, 0));
		out_json_close(of->json);
	}
	out_json_close(of->json);
	out_json_array(of->json, "accounts");
	for (size_t i = 0; i < grouping->owner_count; i++) {
		const struct owner *owner = &grouping->owners[i];
		size_t group = group_of_owner(grouping, i);

		out_json_object(of->json, NULL);
		out_json_string(of->json, "account",
				assocs[owner->assoc].account);
		out_json_string(of->json, "user", assocs[owner->assoc].user);
		put_quantities(of, group, group_quantities,
			       measure_index(group, 0));
		out_json_number(of->json, "entitled_share", owner->entitled);
		out_json_close(of->json);
	}
	out_json_close(of->json);
}

static void put_rules(struct out_json *json, const struct rules *rules)
{
	const struct setting *setting;
	char buffer[POLICY_TEXT_MAX + 1];

	out_json_string(json, "order", order_names[rules->order]);
	out_json_string(json, "backfill",
			rules->order == ORDER_SRPT
				? NULL
				: backfill_names[rules->backfill]);
	out_json_string(json, "algorithm",
			algorithm_name(rules->policy.algorithm));
	out_json_object(json, "settings");
	for (size_t i = 0; (setting = setting_at(i)); i++)
		out_json_string(json, setting->name,
				policy_get(&rules->policy, setting, buffer));
	out_json_close(json);
}

static void put_runs(const struct subject *of)
{
	out_json_array(of->json, "runs");
	for (size_t run = 0; run < of->simulation->run_count; run++) {
		out_json_object(of->json, NULL);
		for (const struct quantity *q = of->headlines; q->key; q++)
			out_json_number(of->json, q->key,
					simulation_value(of->simulation,
							 of->variant, run,
							 q->index));
		out_json_close(of->json);
	}
	out_json_close(of->json);
}

static void put_differences(const struct subject *of)
{
	out_json_object(of->json, "differences");
	for (const struct quantity *q = of->headlines; q->key; q++) {
		struct estimate by = simulation_difference(
			of->simulation, of->variant, q->index);

		out_json_object(of->json, q->key);
		out_json_number(of->json, "difference", by.mean);
		out_json_number(of->json, "margin", by.margin);
		out_json_string(of->json, "verdict", estimate_verdict(by));
		out_json_close(of->json);
	}
	out_json_close(of->json);
}

static void put_variant(const struct subject *of, const char *key)
{
	static const char *const keys[] = { "cpu_utilization",
					    "memory_utilization",
					    "gpu_utilization" };
	const struct variant *variant = &of->simulation->variants[of->variant];

	out_json_object(of->json, key);
	out_json_string(of->json, "label", variant->label);
	put_rules(of->json, &variant->rules);
	put_quantities(of, GROUP_ALL, of->headlines, 0);
	for (size_t r = 0; r < RESOURCE_COUNT; r++)
		out_json_number(of->json, keys[r],
				estimate_of(of, TOTAL_UTILIZATION + r).mean);
	out_json_number(of->json, "never_started",
			estimate_of(of, TOTAL_STUCK).mean);
	out_json_number(of->json, "preemptions",
			estimate_of(of, TOTAL_PREEMPTED).mean);
	if (of->variant)
		put_differences(of);
	put_groups(of);
	put_runs(of);
	out_json_close(of->json);
}

static int put_starts(const struct subject *of)
{
	const struct workload *workload = of->simulation->workload;
	const struct model *model = workload->model;
	size_t count;
	const struct sim_job **starts =
		simulation_starts(of->simulation, of->variant, &count);

	if (!starts)
		return -1;
	for (size_t i = 0; i < count; i++) {
		const struct sim_job *job = starts[i];
		int partition = workload->requests[job->request].ask.partition;

		out_json_object(of->json, NULL);
		out_json_number(of->json, "policy", (double)of->variant);
		out_json_string(of->json, "id", job->id);
		out_json_string(of->json, "user",
				model->assocs[job->assoc].user);
		out_json_string(of->json, "account",
				model->assocs[job->assoc].account);
		out_json_string(of->json, "partition",
				model->partitions[partition].name);
		out_json_number(of->json, "submit_secs", job->submit);
		out_json_number(of->json, "start_secs", job->start);
		out_json_number(of->json, "end_secs", job->end);
		out_json_bool(of->json, "preempted",
			      job->flags & JOB_PREEMPTED);
		out_json_close(of->json);
	}
	free(starts);
	return 0;
}

static void put_setting(const struct subject *of)
{
	const struct workload *workload = of->simulation->workload;
	const struct amounts *all = &workload->machine.total;
	struct out_json *json = of->json;

	out_json_number(json, "seeds", (double)of->simulation->run_count);
	out_json_number(json, "span_secs",
			estimate_of(of, TOTAL_SPAN_SECS).mean);
	out_json_object(json, "cluster");
	out_json_number(json, "nodes",
			workload->pooled
				? NAN
				: (double)workload->machine.usable_count);
	out_json_number(json, "cpus", all->of[RESOURCE_CPU]);
	out_json_number(json, "mem_mib", all->of[RESOURCE_MEM]);
	out_json_number(json, "gpus", all->of[RESOURCE_GPU]);
	out_json_close(json);
	out_json_object(json, "skipped");
	for (int odd = 0; odd < ODD_COUNT; odd++) {
		if (odd == ODD_SKIPS)
			out_json_close(json);
		out_json_number(json, oddity_names[odd].key,
				(double)workload->oddities[odd]);
	}
	out_json_number(json, "running_left_out",
			estimate_of(of, TOTAL_UNPLACED).mean);
	out_json_array(json, "not_followed");
	for (size_t i = 0; i < workload->unfollowed_count; i++)
		out_json_string(json, NULL, workload->unfollowed[i]);
	out_json_close(json);
	out_json_array(json, "notes");
	for (size_t i = 0; i < workload->snapshot->note_count; i++)
		out_json_string(json, NULL, workload->snapshot->notes[i]);
	out_json_close(json);
}

static void put_recorded(const struct subject *of)
{
	static const char *const trusts[] = { "good", "fair", "poor",
					      "untested" };
	const double *row = of->simulation->recorded;

	if (!row) {
		out_json_string(of->json, "recorded", NULL);
		return;
	}
	out_json_object(of->json, "recorded");
	out_json_number(of->json, "jobs",
			row[measure_index(GROUP_ALL, MEASURE_JOBS)]);
	for (const struct quantity *q = of->headlines; q->key; q++)
		out_json_number(of->json, q->key, row[q->index]);
	out_json_number(
		of->json, "rank_correlation",
		simulation_value(of->simulation, 0, 0, TOTAL_AGREEMENT));
	out_json_string(of->json, "trust",
			trusts[simulation_trust(of->simulation)]);
	out_json_close(of->json);
}

static void put_outcome(struct out_json *json,
			const struct simulated *simulated)
{
	const struct policy_comparison *comparison = simulated->comparison;
	const struct assoc *assocs =
		simulated->simulation->workload->model->assocs;
	PROSE(outcome);

	simulation_say_outcome(&outcome, simulated);
	out_json_string(json, "summary", outcome.length ? outcome.text : NULL);
	out_json_array(json, "starved");
	for (size_t i = 0; i < comparison->starved_count; i++) {
		const struct starvation *starved = &comparison->starved[i];

		out_json_object(json, NULL);
		out_json_number(json, "policy", (double)starved->variant);
		out_json_string(json, "account",
				assocs[starved->assoc].account);
		out_json_string(json, "user", assocs[starved->assoc].user);
		out_json_number(json, "wait_secs",
				isinf(starved->wait_secs) ? NAN
							  : starved->wait_secs);
		out_json_string(json, "remedy",
				starved->remedy[0] ? starved->remedy : NULL);
		out_json_close(json);
	}
	out_json_close(json);
}

void simulation_json_policy(struct out_json *json, const char *key,
			    const struct simulation *simulation, size_t variant)
{
	struct subject of = { json, simulation, variant };

	simulation_headlines(simulation, of.headlines);
	put_variant(&of, key);
}

void simulation_json_input(struct out_json *json,
			   const struct simulation *simulation)
{
	struct subject of = { json, simulation };

	simulation_headlines(simulation, of.headlines);
	put_recorded(&of);
	put_setting(&of);
}

void simulation_json(struct output *out, const struct simulated *simulated)
{
	const struct simulation *simulation = simulated->simulation;
	struct subject of = { .json = out_json_begin(out),
			      .simulation = simulation };

	simulation_headlines(simulation, of.headlines);
	put_quantities(&of, GROUP_ALL, of.headlines, 0);
	put_outcome(of.json, simulated);
	simulation_json_input(of.json, simulation);
	out_json_array(of.json, "policies");
	for (; of.variant < simulation->variant_count; of.variant++)
		put_variant(&of, NULL);
	out_json_close(of.json);
	if (simulated->starts) {
		out_json_array(of.json, "starts");
		for (of.variant = 0; of.variant < simulation->variant_count;
		     of.variant++)
			out->failed |= put_starts(&of) < 0;
		out_json_close(of.json);
	}
	out_json_end(of.json);
}
