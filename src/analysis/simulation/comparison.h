/* What a simulation of several policies comes to: who starves, who wins and who
 * loses. */
#ifndef ANALYSIS_SIMULATION_COMPARISON_H
#define ANALYSIS_SIMULATION_COMPARISON_H

#include <stdbool.h>
#include <stddef.h>

#include "analysis/simulation/simulation.h"

/* A policy starves somebody if its longest wait is a day or more, and three
 * times that of another policy; or, under saturation, half of the time that is
 * measured. Or if jobs never start under it that start under another. */
struct starvation {
	size_t variant;
	int assoc;         /* who waits longest, or for ever */
	double wait_secs;  /* INFINITY for ever */
	double stuck_jobs; /* then: how many more than under the other policy */
	size_t other;      /* the policy that does best in this */
	double other_secs; /* its longest wait */
	char remedy[64];   /* a setting that was tried and ends it, or "" */
	double remedy_secs; /* the longest wait with that */
	bool tried_remedies;
};

struct policy_comparison {
	struct starvation *starved; /* the worst first */
	size_t starved_count;
	/* The policy to set against the baseline: of those that starve nobody,
	 * if there are any, the one with the shortest mean wait. */
	size_t rival;
	/* The owners' groups whose waits fall and rise most under it, in all;
	 * or GROUP_ALL if no change is beyond its margin. */
	size_t winner, loser;
};

/* Compare the policies of a simulation that has all its rows. If one starves
 * somebody, a few more are run to find a remedy. With one policy the result is
 * empty. Release it whatever the result. */
int comparison_make(struct policy_comparison *comparison,
		    const struct simulation *simulation,
		    const struct workers *workers, struct diag *err);
void comparison_release(struct policy_comparison *comparison);

/* A part of that: given the rival, set winner and loser. */
void comparison_find_owners(struct policy_comparison *comparison,
			    const struct simulation *simulation);

/* -1, 0 or 1 as a variant's figure is lower than the baseline's, much the same,
 * or higher. With one run there is no margin, so any change that is large
 * enough to mention counts. */
int comparison_change(const struct simulation *simulation, size_t variant,
		      size_t index);

#endif
