/* Choosing a policy on one part of the work, and judging it on another.
 *
 * - aims.h has the goal and the bounds, and space.h the policies to try.
 * - search.h tries them on the earlier half of a log.
 * - This module runs the search's few finalists on the later half, in turn. The
 *   first that gains there, and keeps the bounds there and over the whole log,
 *   is the choice. Made-up work has no halves: the judgement draws it afresh.
 * - answer.h shows the result, and policy_file.h writes it out. */
#ifndef CMD_TUNE_TUNING_H
#define CMD_TUNE_TUNING_H

#include <stdbool.h>
#include <stddef.h>

#include "analysis/simulation/comparison.h"
#include "cmd/tune/search.h"

/* No fewer in either half of a log. */
#define TUNING_JOBS_MIN 30

enum outcome {
	OUTCOME_IMPROVED,
	/* These come without a search. */
	OUTCOME_NO_QUEUE,  /* hardly a job waits */
	OUTCOME_NO_NEED,   /* the goal's figure is next to nothing */
	OUTCOME_NO_FIGURE, /* the work does not give that figure */
	OUTCOME_TOO_SHORT, /* the log cannot be halved */
	/* And these after one. */
	OUTCOME_NONE_FOUND, /* nothing that keeps the bounds does better */
	OUTCOME_REJECTED,   /* every finalist failed */
	OUTCOME_TOO_QUIET,  /* the work that it saw had nothing to gain on */
};

struct rejection {
	size_t variant; /* of the search */
	enum {
		REJECTED_NO_GAIN,
		REJECTED_BOUND,
		REJECTED_STRANDS_JOBS,
	} cause;
	enum aim aim; /* the goal, or the figure that breaks its bound */
	double before, after;            /* of that figure */
	bool in_resamples, in_whole_log; /* only there is the bound broken */
};

struct tuning {
	/* The caller sets these, and owns the workload. */
	const struct workload *workload;
	struct run_variation variation;
	struct aims aims;
	enum owner_level level;
	double wide;
	size_t tries, run_count; /* of the first round; of the judgement */

	struct search search;
	struct variant pair[2];   /* today's policy, and a finalist */
	struct simulation judged; /* of the pair, on the unseen work */
	struct simulation
		whole; /* of the pair on the whole log, if it is one */

	enum outcome outcome;
	/* Once improved: the search's variant, and who wins and loses. */
	size_t choice;
	struct policy_comparison comparison;
	struct rejection rejections[SEARCH_FINALISTS_MAX];
	size_t rejection_count;
};

/* Release the tuning whatever the result. */
int tuning_prepare(struct tuning *tuning, const struct rules *today,
		   struct diag *err);
void tuning_release(struct tuning *tuning);

/* Run today's policy. Returns 1 if a search could gain on it, 0 with the
 * outcome set if not, or -1. */
int tuning_begin(struct tuning *tuning, const struct workers *workers,
		 struct diag *err);

/* Once the caller has run the search's first round, do the rest. */
int tuning_finish(struct tuning *tuning, const struct workers *workers,
		  struct diag *err);

static inline bool tuning_is_of_log(const struct tuning *tuning)
{
	return simulation_is_of_log(&tuning->judged);
}

static inline bool tuning_has_searched(const struct tuning *tuning)
{
	return tuning->outcome == OUTCOME_IMPROVED ||
	       tuning->outcome >= OUTCOME_NONE_FOUND;
}

/* The variant of the pair that is recommended. */
static inline size_t tuning_after(const struct tuning *tuning)
{
	return tuning->outcome == OUTCOME_IMPROVED;
}

/* In how many of the judgement's runs the choice does better on the goal. */
size_t tuning_runs_won(const struct tuning *tuning);

#endif
