/* The fairshare algorithms: from a tree's shares and usage to a factor for each
 * association.
 *
 * ranking_create() links the tree once, seeing through Fairshare=parent
 * accounts. ranking_run() loads shares and usage, normalises them into one
 * struct standing for each association, and calls the function that
 * core/algorithms.def names:
 *
 *   bands.c      spread and strict: bands handed down the tree, then users
 *                pushed a point apart
 *   ticket.c     tickets split among the associations that wait
 *   fair_tree.c  ranks in the order of a depth-first walk
 *   classic.c    2^(-E/S), with the E of classic or of depth_oblivious
 *
 * order.c sorts siblings for those that need it. Nothing recurses on the tree
 * or allocates in a run, as the plugin must take any tree that Slurm does. */
#ifndef CORE_RANK_RANK_H
#define CORE_RANK_RANK_H

#include <stdbool.h>
#include <stddef.h>

#include "core/model.h"
#include "core/policy.h"

/* Where one association stands. A value that the algorithm does not use is
 * NAN, and every factor is when the tree lacks shares or usage. A
 * Fairshare=parent row has the s and S of its nearest ordinary ancestor, as in
 * sshare. */
struct standing {
	double level_shares; /* s: among its siblings */
	double level_usage;  /* u: of its parent's */
	double shares;       /* S: of the cluster */
	double usage;        /* U: of the root's */
	double level_fs;     /* s / u, as Fair Tree has it */
	/* E under ticket, classic and depth_oblivious; otherwise u. */
	double effective_usage;
	/* ticket: its part of the root's 1. spread and strict: what sets the
	 * width of its band among its siblings'. */
	double tickets;
	double band_low, band_high; /* spread and strict */
	/* What its jobs get, from 0 to 1. Accounts have one too, except under
	 * fair_tree. */
	double factor;
};

struct rank_options {
	enum algorithm algorithm;
	double dampening;
	/* PriorityWeightFairshare, to separate users by; 0 or NAN skips that.
	 */
	double weight;
	/* Rank on this TRES, or on usage if it is RANK_RAW_USAGE. */
	int tres;
	/* For ticket: whether each association has a job that counts. */
	const bool *active;
	/* For classic: below an account without shares E is U, as in PBS. */
	bool pbs;
};

#define RANK_RAW_USAGE (-2)

/* Under ticket, E is never below this part of s. */
#define RANK_TICKET_FLOOR 0.01

struct ranking;

/* Prepare to rank the model's tree, of any depth. Its shape must not change
 * while the ranking lives; its shares and usage may. NULL when memory runs
 * out. */
struct ranking *ranking_create(const struct model *model);
void ranking_destroy(struct ranking *ranking);

/* Rank on the shares and usage that the model holds now. Allocates nothing,
 * and is quickest when the order has changed little since the last run. */
void ranking_run(struct ranking *ranking, const struct rank_options *options);

/* One for each association, valid until the next run. */
const struct standing *ranking_standings(const struct ranking *ranking);

/* The nearest ancestor that is not Fairshare=parent; -1 for the root. */
int ranking_parent(const struct ranking *ranking, int assoc);

/* Those that compete inside an account. After an algorithm that orders
 * siblings they are in order, best first. */
const int *ranking_children(const struct ranking *ranking, int assoc,
			    size_t *count);

/* Order two siblings by usage per share, exactly, as spread does: negative
 * when a is the less served, 0 on a tie. Valid after a run of any algorithm. */
int ranking_compare(const struct ranking *ranking, int a, int b);

/* After spread or strict: the least PriorityWeightFairshare that separates all
 * users. */
double ranking_weight_needed(const struct ranking *ranking);

/* 2^(-E/S/dampening), and 0 without shares. */
double rank_classic_factor(double effective_usage, double shares,
			   double dampening);

/* depth_oblivious's E/S, from the parent's E/S and the row's own u/s. */
double rank_oblivious_ratio(double parent_ratio, double level_ratio);

#endif
