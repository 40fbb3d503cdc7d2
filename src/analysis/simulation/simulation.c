#include "config.h"

#include "analysis/simulation/simulation.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "core/setting.h"
#include "sim/stats/stats.h"
#include "util/array.h"
#include "util/units.h"

#define TRUST_JOBS_MIN 30

/* Of numbers kept, which is 1 GiB. */
#define VALUES_MAX ((size_t)1 << 27)

bool simulation_is_of_log(const struct simulation *simulation)
{
	return simulation->workload->traced.count &&
	       !simulation->variation.saturate && !simulation->of_first_release;
}

static int keep_recorded(struct simulation *simulation)
{
	if (!simulation_is_of_log(simulation) ||
	    simulation->variation.part_from > 0 ||
	    simulation->variation.part_until > 0)
		return 0;

	double *row = array_create(simulation->row_size, sizeof(double));
	int found =
		row ? measure_recorded(
			      simulation->workload, &simulation->grouping,
			      simulation->variants[0].rules.policy.flags, row)
		    : -1;

	if (found > 0)
		simulation->recorded = row;
	else
		free(row);
	return found < 0 ? -1 : 0;
}

static int make_rows(struct simulation *simulation, struct diag *err)
{
	simulation->task_count =
		simulation->variant_count * simulation->run_count;
	if (simulation->task_count > VALUES_MAX / simulation->row_size)
		return diag_fail(err,
				 "the results of %zu runs for %zu accounts "
				 "would pass the limit of 1 GiB",
				 simulation->task_count,
				 simulation->grouping.owner_count);
	return ARRAY_RESERVE(simulation->rows, simulation->row_room,
			     simulation->task_count * simulation->row_size)
		       ? diag_no_memory(err)
		       : 0;
}

int simulation_prepare(struct simulation *simulation, enum owner_level level,
		       double wide, struct diag *err)
{
	if (grouping_init(&simulation->grouping, simulation->workload,
			  &simulation->variation, level, wide))
		return diag_no_memory(err);
	simulation->row_size = measure_row_size(&simulation->grouping);
	if (simulation->keeps_schedules &&
	    !ARRAY_CREATE(simulation->schedules, simulation->variant_count))
		return diag_no_memory(err);
	return keep_recorded(simulation) ? diag_no_memory(err)
					 : make_rows(simulation, err);
}

void simulation_release(struct simulation *simulation)
{
	for (size_t i = 0;
	     simulation->schedules && i < simulation->variant_count; i++)
		job_list_release(&simulation->schedules[i]);
	free(simulation->schedules);
	free(simulation->rows);
	free(simulation->recorded);
	grouping_release(&simulation->grouping);
}

struct batch {
	struct simulation *simulation;
	size_t first, step; /* of its tasks */
};

static int run_task(size_t index, void *context, struct diag *err)
{
	const struct batch *batch = context;
	struct simulation *simulation = batch->simulation;
	size_t task = batch->first + index * batch->step;
	size_t variant = task / simulation->run_count;
	size_t run = task % simulation->run_count;
	const struct rules *rules = &simulation->variants[variant].rules;
	struct schedule schedule = { 0 };
	struct arrivals arrivals;
	int result = run_variation_draw(&simulation->variation,
					simulation->workload, run, &arrivals)
			     ? diag_no_memory(err)
			     : engine_run(simulation->workload, rules,
					  &arrivals, &schedule, err);

	job_list_release(&arrivals.jobs);
	if (!result &&
	    measure_run(simulation->workload, &simulation->variation,
			&simulation->grouping, rules->policy.flags,
			&schedule.jobs,
			&simulation->rows[task * simulation->row_size]))
		result = diag_no_memory(err);
	if (!result && !task && simulation->recorded)
		simulation->rows[TOTAL_AGREEMENT] =
			measure_agreement(&schedule.jobs);
	if (!run && simulation->keeps_schedules)
		simulation->schedules[variant] = schedule.jobs;
	else
		job_list_release(&schedule.jobs);
	return result;
}

int simulation_run(struct simulation *simulation, struct shard shard,
		   const struct workers *workers, struct diag *err)
{
	struct batch batch = { simulation, shard.number - 1, shard.count };
	size_t count = (simulation->task_count + shard.count - shard.number) /
		       shard.count;

	return parallel_run(workers, count, run_task, &batch, err);
}

int simulation_run_from(struct simulation *simulation, size_t variant,
			const struct workers *workers, struct diag *err)
{
	struct batch batch = { simulation, variant * simulation->run_count, 1 };

	if (make_rows(simulation, err))
		return -1;
	return parallel_run(workers, simulation->task_count - batch.first,
			    run_task, &batch, err);
}

static uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
	return size ? crc32_z(hash, bytes, size) : hash;
}

#define HASH_NUMBERS(hash, ...)                                                \
	hash_numbers(hash, (const double[]){ __VA_ARGS__ },                    \
		     COUNT_OF(((const double[]){ __VA_ARGS__ })))

/* As floats, since two C libraries may differ in the last bit of a double. */
static uint64_t hash_numbers(uint64_t hash, const double *numbers, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		float number = isnan(numbers[i]) ? -1 : (float)numbers[i];

		hash = hash_bytes(hash, &number, sizeof(number));
	}
	return hash;
}

static uint64_t hash_limits(uint64_t hash, const struct limits *limits)
{
	for (size_t i = 0; limits && i < limits->owner_count; i++) {
		const struct limit_owner *owner = &limits->owners[i];

		for (size_t n = 0; n < owner->limit_count; n++)
			hash = HASH_NUMBERS(hash, (double)i, limits->enforce,
					    owner->limits[n].kind,
					    owner->limits[n].tres,
					    owner->limits[n].allowed);
	}
	return hash;
}

static uint64_t hash_rules(uint64_t hash, const struct rules *rules)
{
	const struct setting *setting;

	for (size_t i = 0; (setting = setting_at(i)); i++) {
		char buffer[POLICY_TEXT_MAX + 1];
		const char *value = policy_get(&rules->policy, setting, buffer);

		hash = hash_bytes(hash, value, value ? strlen(value) + 1 : 0);
	}
	hash = hash_limits(hash, rules->limits);
	return HASH_NUMBERS(hash, rules->order, rules->backfill,
			    (double)rules->depth, rules->window_secs,
			    rules->by_tier);
}

static uint64_t hash_cluster(uint64_t hash, const struct workload *workload)
{
	const struct machine *machine = &workload->machine;
	const struct model *model = workload->model;
	const struct preempt_rules *preemption = &workload->preemption;

	hash = hash_bytes(hash, machine->nodes,
			  machine->node_count * sizeof(*machine->nodes));
	for (size_t i = 0; i < machine->partition_count; i++) {
		hash = hash_bytes(hash, machine->partitions[i].nodes,
				  machine->partitions[i].count *
					  sizeof(size_t));
		hash = HASH_NUMBERS(hash, model->partitions[i].tier,
				    model->partitions[i].job_factor);
	}
	hash = hash_bytes(hash, workload->closures,
			  workload->closure_count * sizeof(struct closure));
	hash = hash_bytes(hash, workload->throttles,
			  workload->throttle_count * sizeof(size_t));
	hash = hash_bytes(hash, preemption->allowed,
			  preemption->class_count * preemption->class_count);
	for (size_t i = 0; i < preemption->class_count; i++)
		hash = HASH_NUMBERS(hash, preemption->classes[i].requeues);
	hash = hash_limits(hash, workload->snapshot->limits);
	for (size_t i = 0; i < model->qos_count; i++)
		hash = HASH_NUMBERS(hash, model->qoses[i].priority,
				    model->qoses[i].usage_factor);
	for (size_t i = 0; i < model->assoc_count; i++)
		hash = HASH_NUMBERS(
			hash, model->assocs[i].parent, model->assocs[i].shares,
			model->assocs[i].usage, model->assocs[i].priority);
	for (size_t i = 0; i < workload->request_count; i++) {
		const struct sim_request *request = &workload->requests[i];

		hash = hash_bytes(hash, &request->ask.total,
				  sizeof(struct amounts));
		hash = hash_bytes(hash, &workload->shapes[request->shape],
				  sizeof(struct shape));
		hash = HASH_NUMBERS(hash, request->ask.qos, request->job.nice,
				    workload_billing(workload, request, 0));
	}
	return hash;
}

int simulation_fingerprint(const struct simulation *simulation,
			   uint64_t *fingerprint)
{
	const struct run_variation *variation = &simulation->variation;
	uint64_t hash = hash_cluster(variation->seed, simulation->workload);
	struct arrivals arrivals;
	int result = run_variation_draw(variation, simulation->workload, 0,
					&arrivals);

	for (size_t i = 0; i < arrivals.jobs.count; i++) {
		const struct sim_job *job = &arrivals.jobs.at[i];

		hash = HASH_NUMBERS(
			hash, job->request, job->assoc, job->submit,
			job->run_secs, job->limit_secs, job_ties(job)->gate,
			simulation->grouping.members[job->assoc].owner);
	}
	job_list_release(&arrivals.jobs);
	for (size_t i = 0; i < simulation->variant_count; i++)
		hash = hash_rules(hash, &simulation->variants[i].rules);
	*fingerprint = HASH_NUMBERS(hash, (double)simulation->run_count,
				    simulation->grouping.wide, variation->from,
				    variation->until, variation->part_until);
	return result;
}

double simulation_value(const struct simulation *simulation, size_t variant,
			size_t run, size_t index)
{
	size_t task = variant * simulation->run_count + run;

	return simulation->rows[task * simulation->row_size + index];
}

enum reckoning {
	AS_IT_IS,
	LESS_BASELINE,
	RELATIVE_TO_BASELINE, /* the difference, as a part of the two's mean */
};

static struct estimate summarise(const struct simulation *simulation,
				 size_t variant, size_t index,
				 enum reckoning how)
{
	double values[SIMULATION_RUNS_MAX];
	size_t count = 0;

	for (size_t run = 0; run < simulation->run_count; run++) {
		double own = simulation_value(simulation, variant, run, index);
		double base = simulation_value(simulation, 0, run, index);
		double value = how == AS_IT_IS ? own : own - base;

		if (how == RELATIVE_TO_BASELINE && value != 0)
			value /= (own + base) / 2;
		if (!isnan(value))
			values[count++] = value;
	}
	return (struct estimate){ .mean = stats_mean(values, count),
				  .margin = stats_margin(values, count) };
}

struct estimate simulation_estimate(const struct simulation *simulation,
				    size_t variant, size_t index)
{
	struct estimate runs = summarise(simulation, variant, index, AS_IT_IS);
	double own = simulation_value(simulation, variant, 0, index);

	if (!simulation_is_of_log(simulation))
		return runs;
	return (struct estimate){
		.mean = own,
		.margin = runs.margin * (runs.mean ? own / runs.mean : own)
	};
}

struct estimate simulation_difference(const struct simulation *simulation,
				      size_t variant, size_t index)
{
	if (!simulation_is_of_log(simulation))
		return summarise(simulation, variant, index, LESS_BASELINE);

	struct estimate part =
		summarise(simulation, variant, index, RELATIVE_TO_BASELINE);
	double own = simulation_value(simulation, variant, 0, index);
	double base = simulation_value(simulation, 0, 0, index);

	return (struct estimate){ own - base, part.margin * (own + base) / 2,
				  !((own < base ? -part.mean : part.mean) >
				    part.margin) };
}

const char *estimate_verdict(struct estimate difference)
{
	/* Sums taken in another order differ by rounding alone. */
	const double noise = 1e-9;

	if (isnan(difference.mean))
		return NULL;
	if (difference.unconfirmed ||
	    !(fabs(difference.mean) > difference.margin + noise))
		return "undecided";
	return difference.mean < 0 ? "lower" : "higher";
}

enum trust simulation_trust(const struct simulation *simulation)
{
	size_t index = measure_index(GROUP_ALL, MEASURE_MEAN_WAIT);
	double simulated = simulation_value(simulation, 0, 0, index);
	double recorded = simulation->recorded[index];
	/* Slurm takes a minute to start a job where the model takes no time. */
	double ratio = (fmax(simulated, recorded) + MINUTE_SECS) /
		       (fmin(simulated, recorded) + MINUTE_SECS);
	double agreement = simulation_value(simulation, 0, 0, TOTAL_AGREEMENT);
	size_t jobs = measure_index(GROUP_ALL, MEASURE_JOBS);

	if (fmax(simulated, recorded) < MINUTE_SECS)
		return TRUST_UNTESTED;
	if (ratio > 2 || agreement < 0.4)
		return TRUST_POOR;
	if (simulation->recorded[jobs] < TRUST_JOBS_MIN)
		return TRUST_UNTESTED;
	return ratio > 4 / 3.0 || agreement < 0.7 ? TRUST_FAIR : TRUST_GOOD;
}
