#include "config.h"

#include "cmd/tune/tuning.h"

#include <math.h>

#define SEARCH_RUNS 3

/* The time that parts a log's jobs most evenly; 0 if that leaves too few on one
 * side. Jobs that come at one instant stay together. */
static double halfway(const struct job_list *jobs)
{
	size_t best = 0, most = TUNING_JOBS_MIN - 1;

	for (size_t i = 1; i < jobs->count; i++) {
		size_t fewer = i < jobs->count - i ? i : jobs->count - i;

		if (fewer > most &&
		    jobs->at[i].submit > jobs->at[i - 1].submit) {
			best = i;
			most = fewer;
		}
	}
	return best ? jobs->at[best].submit : 0;
}

int tuning_prepare(struct tuning *tuning, const struct rules *today,
		   struct diag *err)
{
	struct search *search = &tuning->search;
	const struct simulation plain = { .workload = tuning->workload,
					  .variation = tuning->variation,
					  .variants = tuning->pair,
					  .variant_count = 1,
					  .run_count = 1 };

	tuning->pair[0] = (struct variant){ "today", .rules = *today };
	tuning->pair[1] = (struct variant){ "tuned" };
	tuning->judged = tuning->whole = search->simulation = plain;
	tuning->judged.run_count = tuning->run_count;
	search->simulation.run_count = SEARCH_RUNS;
	search->simulation.variant_count = 0;
	search->aims = &tuning->aims;
	space_init(&search->space, today, tuning->workload, tuning->wide);
	tuning->judged.variation.seed++;
	if (tuning_is_of_log(tuning)) {
		tuning->judged.variation.part_from =
			search->simulation.variation.part_until =
				halfway(&tuning->workload->traced);
		if (simulation_prepare(&tuning->whole, tuning->level,
				       tuning->wide, err))
			return -1;
	}
	if (simulation_prepare(&tuning->judged, tuning->level, tuning->wide,
			       err))
		return -1;
	return search_prepare(search, tuning->tries, OWNER_TOP, err);
}

void tuning_release(struct tuning *tuning)
{
	search_release(&tuning->search);
	simulation_release(&tuning->judged);
	simulation_release(&tuning->whole);
}

/* Run one of the pair. */
static int judge(struct tuning *tuning, size_t variant,
		 const struct workers *workers, struct diag *err)
{
	struct workers titled = *workers;

	titled.title =
		variant ? "judging a finalist" : "running today's policy";
	tuning->judged.variant_count = tuning->whole.variant_count =
		variant + 1;
	if (simulation_run_from(&tuning->judged, variant, &titled, err))
		return -1;
	return tuning_is_of_log(tuning)
		       ? simulation_run_from(&tuning->whole, variant, &titled,
					     err)
		       : 0;
}

int tuning_begin(struct tuning *tuning, const struct workers *workers,
		 struct diag *err)
{
	if (judge(tuning, 0, workers, err))
		return -1;

	const struct simulation *judged = &tuning->judged;
	const struct simulation *all =
		tuning_is_of_log(tuning) ? &tuning->whole : judged;
	double figure = aim_value(judged, 0, tuning->aims.goal);

	if (aim_is_negligible(AIM_MEAN, aim_value(all, 0, AIM_MEAN)) &&
	    (isnan(figure) || aim_is_negligible(tuning->aims.goal, figure)))
		tuning->outcome = OUTCOME_NO_QUEUE;
	else if (tuning_is_of_log(tuning) && judged->variation.part_from == 0)
		tuning->outcome = OUTCOME_TOO_SHORT;
	else if (isnan(figure))
		tuning->outcome = OUTCOME_NO_FIGURE;
	else if (aim_is_negligible(tuning->aims.goal, figure))
		tuning->outcome = OUTCOME_NO_NEED;
	else
		return 1;
	return 0;
}

static bool reject(struct rejection *rejection,
		   const struct simulation *simulation, int cause, enum aim aim)
{
	rejection->cause = cause;
	rejection->aim = aim;
	rejection->before = aim_value(simulation, 0, aim);
	rejection->after = aim_value(simulation, 1, aim);
	return true;
}

static bool breaks_bounds(const struct aims *aims,
			  const struct simulation *simulation,
			  struct rejection *rejection)
{
	if (aims_strand_jobs(simulation, 1))
		return reject(rejection, simulation, REJECTED_STRANDS_JOBS,
			      aims->goal);
	for (int aim = 0; aim < AIM_COUNT; aim++) {
		if (aims_excess(aims, simulation, 1, aim, 1) == 0)
			continue;
		rejection->in_resamples = !(aim_loss(simulation, 1, aim) >
					    aims_allowed(aims, aim));
		return reject(rejection, simulation, REJECTED_BOUND, aim);
	}
	return false;
}

static bool fails(const struct tuning *tuning, struct rejection *rejection)
{
	const struct simulation *judged = &tuning->judged;
	enum aim goal = tuning->aims.goal;

	if (!(aim_loss(judged, 1, goal) <= -1) ||
	    comparison_change(judged, 1, aim_index(judged, goal)) >= 0)
		return reject(rejection, judged, REJECTED_NO_GAIN, goal);
	if (breaks_bounds(&tuning->aims, judged, rejection))
		return true;
	rejection->in_whole_log =
		tuning_is_of_log(tuning) &&
		breaks_bounds(&tuning->aims, &tuning->whole, rejection);
	return rejection->in_whole_log;
}

int tuning_finish(struct tuning *tuning, const struct workers *workers,
		  struct diag *err)
{
	struct workers titled = *workers;
	size_t finalists[SEARCH_FINALISTS_MAX];

	titled.title = "trying near the best";
	if (search_refine(&tuning->search, &titled, err))
		return -1;

	size_t count = search_finalists(&tuning->search, finalists);

	for (size_t i = 0; i < count; i++) {
		struct rejection *rejection = &tuning->rejections[i];

		rejection->variant = finalists[i];
		tuning->pair[1].rules =
			tuning->search.variants[finalists[i]].rules;
		if (judge(tuning, 1, workers, err))
			return -1;
		if (!fails(tuning, rejection)) {
			tuning->outcome = OUTCOME_IMPROVED;
			tuning->choice = finalists[i];
			tuning->comparison.rival = 1;
			comparison_find_owners(&tuning->comparison,
					       &tuning->judged);
			return 0;
		}
		tuning->rejection_count++;
	}

	double figure =
		aim_value(&tuning->search.simulation, 0, tuning->aims.goal);

	if (isnan(figure) || aim_is_negligible(tuning->aims.goal, figure))
		tuning->outcome = OUTCOME_TOO_QUIET;
	else
		tuning->outcome = count ? OUTCOME_REJECTED : OUTCOME_NONE_FOUND;
	tuning->judged.variant_count = tuning->whole.variant_count = 1;
	return 0;
}

size_t tuning_runs_won(const struct tuning *tuning)
{
	const struct simulation *judged = &tuning->judged;
	size_t index = aim_index(judged, tuning->aims.goal), won = 0;

	for (size_t run = 0; run < judged->run_count; run++)
		won += simulation_value(judged, 1, run, index) <
		       simulation_value(judged, 0, run, index);
	return won;
}
