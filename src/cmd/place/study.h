/* The placement algorithms compared on random costs, after Canon's extension of
 * the experiments in Canon, Marchal and Vivien (Euro-Par 2017). */
#ifndef CMD_PLACE_STUDY_H
#define CMD_PLACE_STUDY_H

#include "cmd/place/place.h"
#include "sim/stats/parallel.h"
#include "sim/stats/random.h"
#include "sim/stats/stats.h"

/* Costs are independent gamma draws, with a mean of 1 on the GPUs. */
struct place_setting {
	size_t tasks;
	size_t processors[PLACE_KINDS];
	double cpu_mean;
	double variation[PLACE_KINDS]; /* standard deviation over mean */
};

/* The problem of a setting. costs has room for two of each task. */
struct place_problem place_draw(const struct place_setting *setting,
				struct rng *rng, double *costs);

/* One algorithm's makespan over the lower bound. */
struct place_outcome {
	struct box ratios;
	double wins; /* the part of the instances in which none did better */
};

struct place_trial {
	struct place_setting setting;
	struct place_outcome outcomes[PLACE_ALGORITHMS];
};

#define PLACE_EXPERIMENTS 5
#define PLACE_TRIALS_MAX 8

struct place_experiment {
	const char *name, *title;
	struct place_trial trials[PLACE_TRIALS_MAX];
	size_t trial_count;
};

struct place_study {
	size_t instances; /* of each setting; at least 1 */
	uint64_t seed;
	struct place_experiment experiments[PLACE_EXPERIMENTS];
	double wins[PLACE_ALGORITHMS]; /* over all settings */
};

/* Fill in a study whose instances and seed are set. The result does not depend
 * on the number of threads. */
int place_study_run(struct place_study *study, const struct workers *workers,
		    struct diag *err);

#endif
