#include "config.h"

#include "cmd/place/study.h"

#include <math.h>

#include "sim/stats/stats.h"
#include "util/array.h"

/* A variation of 3 draws costs that underflow to 0. */
#define COST_LEAST 1e-12

static const struct place_experiment plans[PLACE_EXPERIMENTS] = {
	{ "tasks",
	  "The number of tasks",
	  {
		  { { 10, { 10, 10 }, 1, { 0.3, 0.3 } } },
		  { { 20, { 10, 10 }, 1, { 0.3, 0.3 } } },
		  { { 30, { 10, 10 }, 1, { 0.3, 0.3 } } },
		  { { 50, { 10, 10 }, 1, { 0.3, 0.3 } } },
		  { { 100, { 10, 10 }, 1, { 0.3, 0.3 } } },
		  { { 200, { 10, 10 }, 1, { 0.3, 0.3 } } },
		  { { 500, { 10, 10 }, 1, { 0.3, 0.3 } } },
	  } },
	{ "variation",
	  "The variation of costs",
	  {
		  { { 50, { 10, 10 }, 1, { 0.03, 0.03 } } },
		  { { 50, { 10, 10 }, 1, { 0.1, 0.1 } } },
		  { { 50, { 10, 10 }, 1, { 0.3, 0.3 } } },
		  { { 50, { 10, 10 }, 1, { 1, 1 } } },
		  { { 50, { 10, 10 }, 1, { 3, 3 } } },
	  } },
	{ "ratio",
	  "CPUs for each GPU, with both kinds equally strong in all",
	  {
		  { { 50, { 10, 10 }, 1, { 0.3, 0.3 } } },
		  { { 50, { 15, 5 }, 3, { 0.3, 0.3 } } },
		  { { 50, { 18, 2 }, 9, { 0.3, 0.3 } } },
		  { { 50, { 19, 1 }, 19, { 0.3, 0.3 } } },
		  { { 200, { 10, 10 }, 1, { 0.3, 0.3 } } },
		  { { 200, { 15, 5 }, 3, { 0.3, 0.3 } } },
		  { { 200, { 18, 2 }, 9, { 0.3, 0.3 } } },
		  { { 200, { 19, 1 }, 19, { 0.3, 0.3 } } },
	  } },
	{ "imbalance",
	  "Imbalance: how much slower the CPUs are",
	  {
		  { { 50, { 13, 7 }, 0.5, { 0.3, 0.3 } } },
		  { { 50, { 13, 7 }, 1, { 0.3, 0.3 } } },
		  { { 50, { 13, 7 }, 2, { 0.3, 0.3 } } },
		  { { 50, { 13, 7 }, 5, { 0.3, 0.3 } } },
		  { { 50, { 13, 7 }, 10, { 0.3, 0.3 } } },
		  { { 50, { 13, 7 }, 20, { 0.3, 0.3 } } },
	  } },
	{ "variations_apart",
	  "The variation on CPUs and on GPUs apart",
	  {
		  { { 50, { 13, 7 }, 5, { 0.1, 0.1 } } },
		  { { 50, { 13, 7 }, 5, { 0.1, 1 } } },
		  { { 50, { 13, 7 }, 5, { 1, 0.1 } } },
		  { { 50, { 13, 7 }, 5, { 1, 1 } } },
		  { { 200, { 13, 7 }, 5, { 0.1, 0.1 } } },
		  { { 200, { 13, 7 }, 5, { 0.1, 1 } } },
		  { { 200, { 13, 7 }, 5, { 1, 0.1 } } },
		  { { 200, { 13, 7 }, 5, { 1, 1 } } },
	  } },
};

struct place_problem place_draw(const struct place_setting *setting,
				struct rng *rng, double *costs)
{
	struct place_problem problem = { .count = setting->tasks };

	for (int kind = 0; kind < PLACE_KINDS; kind++) {
		double variance =
			setting->variation[kind] * setting->variation[kind];
		double mean = kind == PLACE_CPU ? setting->cpu_mean : 1;

		problem.processors[kind] = setting->processors[kind];
		problem.cost[kind] = costs;
		for (size_t i = 0; i < setting->tasks; i++)
			*costs++ = mean *
				   fmax(rng_gamma(rng, 1 / variance, variance),
					COST_LEAST);
	}
	return problem;
}

/* ratios holds those of one algorithm after those of another. */
static int solve_instances(struct place_trial *trial, size_t instances,
			   struct rng *rng, double *ratios, struct diag *err)
{
	SCRATCH(double, costs, 2 * trial->setting.tasks);
	int status = costs ? 0 : diag_no_memory(err);

	for (size_t i = 0; !status && i < instances; i++) {
		struct place_problem problem =
			place_draw(&trial->setting, rng, costs);
		struct placement result;

		status = place_compare(&problem, &result, err);
		for (size_t a = 0; !status && a < PLACE_ALGORITHMS; a++) {
			ratios[a * instances + i] =
				result.makespan[a] / result.lower_bound;
			trial->outcomes[a].wins += placement_won_by(&result, a);
		}
		placement_release(&result);
	}
	return status;
}

static int run_trial(size_t index, void *context, struct diag *err)
{
	struct place_study *study = context;
	struct place_experiment *experiment = study->experiments;
	size_t instances = study->instances;
	struct rng rng;

	rng_seed(&rng, study->seed, index);
	for (; index >= experiment->trial_count; experiment++)
		index -= experiment->trial_count;

	struct place_trial *trial = &experiment->trials[index];
	SCRATCH(double, ratios, instances *PLACE_ALGORITHMS);
	int status =
		ratios ? solve_instances(trial, instances, &rng, ratios, err)
		       : diag_no_memory(err);

	for (size_t a = 0; !status && a < PLACE_ALGORITHMS; a++) {
		trial->outcomes[a].ratios =
			box_of(ratios + a * instances, instances);
		trial->outcomes[a].wins /= (double)instances;
	}
	return status;
}

int place_study_run(struct place_study *study, const struct workers *workers,
		    struct diag *err)
{
	size_t count = 0;

	for (size_t i = 0; i < PLACE_EXPERIMENTS; i++) {
		struct place_experiment *of = &study->experiments[i];

		*of = plans[i];
		while (of->trial_count < PLACE_TRIALS_MAX &&
		       of->trials[of->trial_count].setting.tasks)
			of->trial_count++;
		count += of->trial_count;
	}
	if (parallel_run(workers, count, run_trial, study, err))
		return -1;
	for (size_t a = 0; a < PLACE_ALGORITHMS; a++) {
		const struct place_experiment *of = study->experiments;
		double wins = 0;

		for (size_t i = 0; i < PLACE_EXPERIMENTS; i++, of++)
			for (size_t j = 0; j < of->trial_count; j++)
				wins += of->trials[j].outcomes[a].wins;
		study->wins[a] = wins / (double)count;
	}
	return 0;
}
