#include "config.h"

#include "analysis/simulation/comparison.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/setting.h"
#include "util/array.h"
#include "util/compare.h"
#include "util/units.h"

#define STARVED_FACTOR 3
#define CHANGE_MIN 0.02 /* a smaller part is not worth a sentence */
#define REMEDY_RUNS_MAX 4

static double figure(const struct simulation *simulation, size_t variant,
		     size_t index)
{
	return simulation_estimate(simulation, variant, index).mean;
}

static size_t lowest(const struct simulation *simulation, size_t index)
{
	size_t best = 0;

	for (size_t v = 1; v < simulation->variant_count; v++)
		if (figure(simulation, v, index) <
		    figure(simulation, best, index))
			best = v;
	return best;
}

static bool is_starving(const struct simulation *simulation, double secs,
			double best_secs)
{
	const struct run_variation *variation = &simulation->variation;

	return secs >= DAY_SECS &&
	       (secs >= STARVED_FACTOR * best_secs ||
		(variation->saturate &&
		 secs >= (variation->until - variation->from) / 2));
}

/* Returns whether the variant starves anybody. */
static bool find_starved(const struct simulation *simulation, size_t variant,
			 struct starvation *found)
{
	size_t longest = measure_index(GROUP_ALL, MEASURE_MAX_WAIT);
	size_t fewest = lowest(simulation, TOTAL_STUCK);
	double stuck = figure(simulation, variant, TOTAL_STUCK) -
		       figure(simulation, fewest, TOTAL_STUCK);
	size_t other = stuck >= 1 ? fewest : lowest(simulation, longest);
	size_t worst = 0, index = stuck >= 1 ? TOTAL_STUCK : longest;

	for (size_t run = 1;
	     run < simulation->run_count && !simulation_is_of_log(simulation);
	     run++)
		if (simulation_value(simulation, variant, run, index) >
		    simulation_value(simulation, variant, worst, index))
			worst = run;
	*found = (struct starvation){
		.variant = variant,
		.assoc = (int)simulation_value(
			simulation, variant, worst,
			stuck >= 1 ? TOTAL_STUCK_ASSOC : TOTAL_LONGEST_ASSOC),
		.wait_secs = stuck >= 1 ? INFINITY
					: figure(simulation, variant, longest),
		.stuck_jobs = round(stuck),
		.other = other,
		.other_secs = figure(simulation, other, longest),
	};
	return stuck >= 1 ||
	       is_starving(simulation, found->wait_secs, found->other_secs);
}

static int worst_first(const void *left, const void *right)
{
	const struct starvation *a = left, *b = right;

	if (a->wait_secs != b->wait_secs)
		return compare_numbers(b->wait_secs, a->wait_secs);
	return a->variant < b->variant ? -1 : 1;
}

/* Run the starving policy with one setting changed, and keep the setting if it
 * ends that. */
static int try_remedy(const struct simulation *simulation,
		      struct starvation *starved, const char *setting,
		      const struct workers *workers, struct diag *err)
{
	struct variant variant = simulation->variants[starved->variant];
	struct simulation trial = { .workload = simulation->workload,
				    .variation = simulation->variation,
				    .variants = &variant,
				    .variant_count = 1,
				    .run_count = simulation->run_count };
	size_t runs_max =
		simulation_is_of_log(simulation) ? 1 : REMEDY_RUNS_MAX;

	if (trial.run_count > runs_max)
		trial.run_count = runs_max;

	bool failed =
		policy_assign(&variant.rules.policy, setting, err) ||
		simulation_prepare(&trial, OWNER_TOP, simulation->grouping.wide,
				   err) ||
		simulation_run(&trial, (struct shard){ 1, 1 }, workers, err);

	if (!failed) {
		starved->remedy_secs = figure(
			&trial, 0, measure_index(GROUP_ALL, MEASURE_MAX_WAIT));
		if (!is_starving(simulation, starved->remedy_secs,
				 starved->other_secs))
			snprintf(starved->remedy, sizeof(starved->remedy), "%s",
				 setting);
	}
	simulation_release(&trial);
	return failed ? -1 : 0;
}

/* More weight for age, the least first, and then the starvation guard. */
static int find_remedy(const struct simulation *simulation,
		       struct starvation *starved,
		       const struct workers *workers, struct diag *err)
{
	static const double parts[] = { 0.3, 1, 3 };
	const struct rules *rules =
		&simulation->variants[starved->variant].rules;
	const double *weight = rules->policy.weight;

	starved->tried_remedies =
		isfinite(starved->wait_secs) && rules->order == ORDER_PRIORITY;
	if (!starved->tried_remedies)
		return 0;
	for (size_t i = 0; i < COUNT_OF(parts) && !starved->remedy[0]; i++) {
		double age = round(parts[i] * weight[TERM_FAIRSHARE]);
		char setting[sizeof(starved->remedy)];

		snprintf(setting, sizeof(setting), "PriorityWeightAge=%.0f",
			 age);
		if (age > weight[TERM_AGE] && age <= INT32_MAX &&
		    try_remedy(simulation, starved, setting, workers, err))
			return -1;
	}
	if (starved->remedy[0] || isfinite(rules->policy.starve_after_secs))
		return 0;
	return try_remedy(simulation, starved, "StarveAfter=1-0", workers, err);
}

int comparison_change(const struct simulation *simulation, size_t variant,
		      size_t index)
{
	struct estimate by = simulation_difference(simulation, variant, index);
	const char *verdict = estimate_verdict(by);

	if (!verdict ||
	    !(fabs(by.mean) > CHANGE_MIN * figure(simulation, 0, index)) ||
	    (simulation->run_count > 1 && !strcmp(verdict, "undecided")))
		return 0;
	return by.mean < 0 ? -1 : 1;
}

static bool starves(const struct policy_comparison *comparison, size_t variant)
{
	for (size_t i = 0; i < comparison->starved_count; i++)
		if (comparison->starved[i].variant == variant)
			return true;
	return false;
}

static void choose_rival(struct policy_comparison *comparison,
			 const struct simulation *simulation)
{
	size_t index = measure_index(GROUP_ALL, MEASURE_MEAN_WAIT), best = 1;

	for (size_t v = 2; v < simulation->variant_count; v++)
		if (starves(comparison, v) != starves(comparison, best)
			    ? starves(comparison, best)
			    : figure(simulation, v, index) <
				      figure(simulation, best, index))
			best = v;
	comparison->rival = best;
}

void comparison_find_owners(struct policy_comparison *comparison,
			    const struct simulation *simulation)
{
	double gain = 0, loss = 0;

	for (size_t i = 0; i < simulation->grouping.owner_count; i++) {
		size_t group = group_of_owner(&simulation->grouping, i);
		size_t index = measure_index(group, MEASURE_MEAN_WAIT);
		double secs = simulation_difference(simulation,
						    comparison->rival, index)
				      .mean *
			      figure(simulation, 0,
				     measure_index(group, MEASURE_JOBS));

		if (!comparison_change(simulation, comparison->rival, index))
			continue;
		if (secs < gain) {
			gain = secs;
			comparison->winner = group;
		} else if (secs > loss) {
			loss = secs;
			comparison->loser = group;
		}
	}
}

int comparison_make(struct policy_comparison *comparison,
		    const struct simulation *simulation,
		    const struct workers *workers, struct diag *err)
{
	*comparison = (struct policy_comparison){ 0 };
	if (simulation->variant_count < 2)
		return 0;
	ARRAY_CREATE(comparison->starved, simulation->variant_count);
	if (!comparison->starved)
		return diag_no_memory(err);
	for (size_t v = 0;
	     v < simulation->variant_count && !simulation->of_first_release;
	     v++)
		comparison->starved_count += find_starved(
			simulation, v,
			&comparison->starved[comparison->starved_count]);
	ARRAY_SORT(comparison->starved, comparison->starved_count, worst_first);
	choose_rival(comparison, simulation);
	comparison_find_owners(comparison, simulation);
	return comparison->starved_count
		       ? find_remedy(simulation, comparison->starved, workers,
				     err)
		       : 0;
}

void comparison_release(struct policy_comparison *comparison)
{
	free(comparison->starved);
}
