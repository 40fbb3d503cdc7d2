/* Checks that fairshare has the say that the tree asks for. */
#include "config.h"

#include "cmd/check/checker.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/inversion.h"
#include "analysis/lookup.h"
#include "analysis/top_accounts.h"
#include "core/setting.h"
#include "fit/fit.h"
#include "render/output/prose.h"
#include "sim/stats/stats.h"
#include "util/array.h"

/* Age overpowers fairshare when a full wait is worth this many times all that
 * fairshare can give a heavy account. In simulations shares are still met at
 * about 1, and badly missed at about 10. */
#define AGE_MARGIN 3

/* The part of all usage from which it matters how heavy accounts share it. */
#define HEAVY_USAGE 0.4

static const char *label(struct checker *c, int assoc)
{
	return checker_text(c, "%s", lookup_label(c->model, assoc).text);
}

static void find_inversion(struct checker *c, int partition,
			   const double *factors, const struct inversion *worst,
			   size_t count)
{
	const struct standing *at =
		ranking_standings(scorer_ranking(c->scorer, partition));
	const struct standing *more = &at[worst->more_served];
	const struct standing *less = &at[worst->less_served];
	const char *where = "", *others = "";

	if (partition >= 0)
		where = checker_text(c, " in partition %s",
				     c->model->partitions[partition].name);
	if (count > 1)
		others = checker_text(
			c, " This is the widest of %zu such cases.", count);
	checker_find(c,
		     "Under %s, %s (factor %.3g) outranks %s (%.3g)%s, though "
		     "%s is the more served: at their level of the tree it has "
		     "%.3g%% of the usage on %.3g%% of the shares, and %s has "
		     "%.3g%% on %.3g%%.%s",
		     algorithm_name(c->policy->algorithm),
		     label(c, worst->winner), factors[worst->winner],
		     label(c, worst->loser), factors[worst->loser], where,
		     label(c, worst->more_served), 100 * more->level_usage,
		     100 * more->level_shares, label(c, worst->less_served),
		     100 * less->level_usage, 100 * less->level_shares, others);
	checker_remedy(c, "Algorithm=spread, like Slurm's Fair Tree, keeps "
			  "every user of a less-served account ahead. Try it "
			  "with 'sticket whatif --set Algorithm=spread'.");
}

/* Under ticket a user who does not wait has no factor to compare. */
static void seek_inversions(struct checker *c, int partition, double *factors)
{
	const struct ranking *ranking = scorer_ranking(c->scorer, partition);
	bool waiting_only = c->traits->needs_activity;
	struct inversion *found;
	size_t known = 0, count;

	for (int i = 0; i < (int)c->model->assoc_count; i++) {
		const struct assoc *assoc = &c->model->assocs[i];

		factors[i] = scorer_fairshare(c->scorer, i, partition);
		if (assoc->kind != KIND_USER || assoc_is_unseen(assoc) ||
		    (waiting_only && factors[i] == 0))
			factors[i] = NAN;
		known += !isnan(factors[i]);
	}
	if (known == 0 && partition >= 0)
		checker_lacks(c, "usage by TRES (sshare -al -o GrpTRESRaw)");
	else if (known == 0)
		checker_lacks(c, waiting_only ? NEEDS_JOBS : NEEDS_TREE);
	found = inversions_find(c->model, ranking, factors, &count);
	c->failed |= !found;
	if (found && count > 0)
		find_inversion(c, partition, factors, found, count);
	free(found);
}

void check_inversion(struct checker *c)
{
	const char *cursor = c->policy->fairshare_by;
	struct fairshare_by entry;
	double *factors;

	/* Without the weights, take it that a tree is there to be used. */
	if ((c->policy->weight[TERM_FAIRSHARE] == 0 &&
	     !checker_formula_reads(c, INPUT_FAIRSHARE)) ||
	    !checker_has_tree(c))
		return;
	ARRAY_CREATE(factors, c->model->assoc_count);
	if (!factors) {
		c->failed = true;
		return;
	}
	seek_inversions(c, -1, factors);
	while (fairshare_by_next(&cursor, &entry, NULL) > 0) {
		int partition = model_find_partition(c->model, entry.partition);

		if (partition >= 0)
			seek_inversions(c, partition, factors);
	}
	free(factors);
}

static double distinct_factors(struct checker *c)
{
	SCRATCH(double, factors, c->model->assoc_count);
	size_t count = 0, distinct = 0;

	if (!factors) {
		c->failed = true;
		return 0;
	}
	for (size_t i = 0; i < c->model->assoc_count; i++) {
		factors[count] = scorer_fairshare(c->scorer, (int)i, -1);
		count += c->model->assocs[i].kind == KIND_USER &&
			 !isnan(factors[count]);
	}
	stats_sort(factors, count);
	for (size_t i = 0; i < count; i++)
		distinct += i == 0 || factors[i] != factors[i - 1];
	return (double)distinct;
}

/* The least weight that can give users of different standing different whole
 * points. */
static double weight_needed(struct checker *c)
{
	double users = 0;

	if (c->traits->splits_band)
		return ranking_weight_needed(scorer_ranking(c->scorer, -1));
	if (!c->traits->counts_users)
		return distinct_factors(c) - 1;
	for (size_t i = 0; i < c->model->assoc_count; i++) {
		const struct assoc *assoc = &c->model->assocs[i];

		users += assoc->kind == KIND_REST ? assoc->users
						  : assoc->kind == KIND_USER;
	}
	return users;
}

static double power_of_ten_above(double value)
{
	return pow(10, ceil(log10(value)));
}

void check_separation(struct checker *c)
{
	double weight = c->policy->weight[TERM_FAIRSHARE], needed;

	if (!checker_weighs(c, TERM_FAIRSHARE) || !checker_has_tree(c))
		return;
	needed = ceil(weight_needed(c));
	if (!(weight < needed))
		return;
	checker_find(c,
		     "PriorityWeightFairshare is %.0f, but under %s this tree "
		     "needs at least %.0f. Priorities are whole numbers, so "
		     "users of different standing get the same points.",
		     weight, algorithm_name(c->policy->algorithm), needed);
	checker_remedy(c, "Multiply all weights by %.0f.",
		       10 * power_of_ten_above(needed / weight));
}

/* The accounts that compete for much of the cluster's usage, and have had more
 * than their shares. */
struct heavy {
	struct name_list names;
	double usage, shares;
	double best_factor; /* of their users who have usage */
};

static bool is_heavy(const struct checker *c, const struct standing *standings,
		     int branch)
{
	const struct assoc *assoc = &c->model->assocs[branch];
	const struct standing *at = &standings[branch];

	return !assoc_is_unseen(assoc) && !assoc->uses_parent &&
	       at->level_shares > 0 && at->level_usage > at->level_shares;
}

static struct heavy find_heavy(struct checker *c)
{
	const struct ranking *ranking = scorer_ranking(c->scorer, -1);
	const struct standing *standings = ranking_standings(ranking);
	struct heavy heavy = { 0 };
	struct top_accounts branches;

	c->failed |= top_accounts_find(&branches, c->model, ranking) < 0;
	for (size_t i = 0; i < branches.count; i++) {
		int branch = branches.items[i];

		if (!is_heavy(c, standings, branch))
			continue;
		names_add(&heavy.names, label(c, branch));
		heavy.usage += standings[branch].level_usage;
		heavy.shares += standings[branch].level_shares;
	}
	for (size_t i = 0; branches.count > 0 && i < c->model->assoc_count;
	     i++) {
		const struct assoc *assoc = &c->model->assocs[i];

		if (assoc->kind != KIND_ACCOUNT && assoc->usage > 0 &&
		    branches.of[i] >= 0 &&
		    is_heavy(c, standings, branches.items[branches.of[i]]))
			heavy.best_factor =
				fmax(heavy.best_factor,
				     scorer_fairshare(c->scorer, (int)i, -1));
	}
	top_accounts_release(&branches);
	return heavy;
}

/* Whether the algorithm gives an account less room the more it has used, so
 * that the heavy users end up close together. */
static bool packs_heavy_users(const struct checker *c)
{
	return c->traits->splits_band && c->traits->has_tickets;
}

/* The cure for a scale on which heavy users lie close together, unless the
 * policy has it. */
static const char *suggest_spread(struct checker *c)
{
	if (c->policy->algorithm == algorithm_default(0))
		return "";
	return checker_text(c,
			    "%s That sets users apart by their usage. Or keep "
			    "the algorithm. ",
			    checker_set_remedy(c, "Algorithm=spread"));
}

static void check_age_among_heavy(struct checker *c, double age, double weight)
{
	struct heavy heavy = find_heavy(c);
	double points = heavy.best_factor * weight;

	if (heavy.names.count < 2 || heavy.usage < HEAVY_USAGE || points == 0 ||
	    age <= AGE_MARGIN * points)
		return;
	checker_find(
		c,
		"%s have %.3g%% of the usage on %.3g%% of the shares, so "
		"fairshare gives none of their active users more than %.3g%% "
		"of its weight, or %.0f points. Age gives up to %.0f: among "
		"these accounts the longest wait wins, whatever their shares.",
		names_text(c, &heavy.names), 100 * heavy.usage,
		100 * heavy.shares, 100 * heavy.best_factor, ceil(points), age);
	checker_remedy(c,
		       "%sLower PriorityWeightAge to about %.0f, or raise "
		       "PriorityWeightFairshare in step; or give these "
		       "accounts shares nearer to their use.",
		       suggest_spread(c), ceil(points));
}

/* The weight of age is at least this. */
static double most_recorded_age(const struct model *model)
{
	double most = 0;

	for (size_t i = 0; i < model->job_count; i++)
		if (model->jobs[i].recorded)
			most = fmax(most, model->jobs[i]
						  .recorded->points[TERM_AGE]
						  .value);
	return most;
}

/* The wait that earns this part of all that age can give. */
static const char *describe_wait(struct checker *c, double part)
{
	struct phrase wait = word_duration(c->policy->max_age_secs * part);

	if (checker_knows(c, "PriorityMaxAge"))
		return checker_text(c, "%s", wait.text);
	return checker_text(
		c,
		"%.3g%% of PriorityMaxAge (%s if that is the "
		"default of 7 days, which is assumed: the input does not say)",
		100 * part, wait.text);
}

void check_age(struct checker *c)
{
	double age = c->policy->weight[TERM_AGE];
	double weight = c->policy->weight[TERM_FAIRSHARE];
	bool strict = packs_heavy_users(c);

	if (!checker_weighs(c, TERM_FAIRSHARE))
		return;
	if (!checker_weighs(c, TERM_AGE)) {
		if (isnan(age) && checker_has_tree(c))
			check_age_among_heavy(c, most_recorded_age(c->model),
					      weight);
		return;
	}
	if (age > weight ||
	    (age == weight && strict && c->input->algorithm_known)) {
		checker_find(c,
			     "PriorityWeightAge is %.0f and "
			     "PriorityWeightFairshare %.0f, so a wait of %s "
			     "makes up for any usage at all. Heavy accounts "
			     "get what they queue for, not their shares.%s",
			     age, weight, describe_wait(c, weight / age),
			     strict ? " strict is weakest here, above all when "
				      "light users hold most of the shares."
				    : "");
		checker_remedy(
			c, "Give age at most a third of fairshare's weight, "
			   "and protect wide jobs with StarveAfter.");
	} else if (checker_has_tree(c)) {
		check_age_among_heavy(c, age, weight);
	}
}
