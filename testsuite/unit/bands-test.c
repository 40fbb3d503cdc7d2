#include "config.h"

/* The promises of spread and strict, on seeded random trees. */
#include <math.h>
#include <stdlib.h>

#include "core/score/scores.h"
#include "sim/stats/random.h"
#include "unit.h"

#define TREES 300
#define ASSOCS_MAX 64

/* The promises run once for each; this is the one at hand. */
static const enum algorithm algorithms[] = { ALGORITHM_SPREAD,
					     ALGORITHM_STRICT };
static enum algorithm algorithm;

struct trial {
	struct rng rng;
	struct model *model;
	int count;
};

static int draw(struct trial *trial, int bound)
{
	return (int)rng_below(&trial->rng, (uint64_t)bound);
}

static int draw_kind(struct trial *trial, enum assoc_kind kind)
{
	for (;;) {
		int index = draw(trial, trial->count);

		if (trial->model->assocs[index].kind == kind)
			return index;
	}
}

static int add(struct model *model, int parent, bool user, double shares)
{
	int index = model_add_assoc(model, parent, "a", user ? "u" : NULL);

	ck_assert_int_ge(index, 0);
	model->assocs[index].shares = shares;
	model->assocs[index].usage = 0;
	return index;
}

static void charge(struct model *model, int index, double usage)
{
	for (; index >= 0; index = model->assocs[index].parent)
		model->assocs[index].usage += usage;
}

/* Small whole numbers, so that ties are common, and now and then a huge one.
 * A plain tree has no zero shares and no Fairshare=parent users. */
static struct trial grow(int seed, bool plain)
{
	struct trial trial = { .model = unit_tree(""), .count = 1 };

	rng_seed(&trial.rng, (uint64_t)seed, 0);
	for (int size = 4 + draw(&trial, ASSOCS_MAX - 4); trial.count < size;
	     trial.count++) {
		bool first = trial.count == 1, user = first || draw(&trial, 3);
		int parent = draw_kind(&trial, KIND_ACCOUNT);
		int index = add(trial.model, parent, user,
				(plain || first) + draw(&trial, 4));

		if (!user)
			continue;
		trial.model->assocs[index].uses_parent =
			!plain && !first && !draw(&trial, 10);
		charge(trial.model, index,
		       (first + draw(&trial, 5)) *
			       (draw(&trial, 12) ? 1 : 1e9));
	}
	return trial;
}

static void factors_of(const struct model *model, double weight,
		       double *factors)
{
	struct policy policy = unit_policy("");

	policy.algorithm = algorithm;
	policy.weight[TERM_FAIRSHARE] = weight;

	struct scores *scores = scores_create(model, &policy, NULL);
	ck_assert_ptr_nonnull(scores);
	for (size_t i = 0; i < model->assoc_count; i++)
		factors[i] = scorer_fairshare(scores->scorer, (int)i, -1);
	scores_destroy(scores);
}

static bool is_under(const struct model *model, int index, int ancestor)
{
	while (index > ancestor)
		index = model->assocs[index].parent;
	return index == ancestor;
}

/* From the definition; the products are exact for these trees. */
static bool less_served(const struct assoc *a, const struct assoc *b)
{
	if (!a->uses_parent && a->shares == 0)
		return false;
	if (b->uses_parent || b->shares == 0)
		return !b->uses_parent;
	return a->uses_parent ? b->usage > 0
			      : a->usage * b->shares < b->usage * a->shares;
}

/* Whether user a must outrank user b: compare where their paths part. */
static bool ordered(const struct model *model, int a, int b)
{
	const struct assoc *assocs = model->assocs;

	while (!is_under(model, b, assocs[a].parent))
		a = assocs[a].parent;
	while (assocs[b].parent != assocs[a].parent)
		b = assocs[b].parent;
	return less_served(&assocs[a], &assocs[b]);
}

static double count_users(const struct model *model)
{
	double users = 0;

	for (size_t i = 0; i < model->assoc_count; i++)
		users += model->assocs[i].kind == KIND_USER;
	return users;
}

static int check_order(const struct trial *trial, double weight,
		       double other_terms)
{
	const struct assoc *assocs = trial->model->assocs;
	double factors[ASSOCS_MAX] = { 0 };
	int pairs = 0;

	factors_of(trial->model, weight, factors);
	for (int a = 0; a < trial->count; a++) {
		ck_assert(factors[a] >= 0 && factors[a] <= 1);
		for (int b = 0; b < trial->count && assocs[a].user; b++) {
			if (!assocs[b].user || a == b ||
			    !ordered(trial->model, a, b))
				continue;
			if (priority_from_total(other_terms +
						factors[a] * weight) <=
			    priority_from_total(other_terms +
						factors[b] * weight))
				ck_abort_msg(
					"%d is not above %d at weight %.0f", a,
					b, weight);
			pairs++;
		}
	}
	return pairs;
}

START_TEST(the_less_served_outrank_in_whole_points)
{
	int pairs = 0;

	algorithm = algorithms[_i];
	for (int seed = 0; seed < TREES; seed++) {
		struct trial trial = grow(seed, false);

		pairs += check_order(&trial, count_users(trial.model), 0);
		pairs += check_order(&trial, 10007, 123.456);
		pairs += check_order(&trial, 4e9, 0);
		model_destroy(trial.model);
	}
	ck_assert_int_gt(pairs, 100 * TREES);
}
END_TEST

/* That no user outside the given account moved; -1 excuses nobody. */
static void check_unmoved(const struct trial *trial, const double *before,
			  double weight, int account)
{
	double after[2 * ASSOCS_MAX] = { 0 };

	factors_of(trial->model, weight, after);
	for (int i = 0; i < trial->count; i++)
		if (trial->model->assocs[i].user &&
		    (account < 0 || !is_under(trial->model, i, account)))
			ck_assert_double_eq_tol(after[i], before[i], 1e-12);
}

START_TEST(the_queue_moves_nobody)
{
	algorithm = algorithms[_i];
	for (int seed = 0; seed < TREES; seed++) {
		struct trial trial = grow(seed, false);
		double before[ASSOCS_MAX] = { 0 };

		factors_of(trial.model, 1000, before);
		for (int jobs = 1 + draw(&trial, 20); jobs; jobs--) {
			int row = model_add_job(trial.model, "1");

			trial.model->jobs[row].assoc =
				draw_kind(&trial, KIND_USER);
			trial.model->jobs[row].phase =
				draw(&trial, PHASE_FINISHED);
		}
		check_unmoved(&trial, before, 1000, -1);
		model_destroy(trial.model);
	}
}
END_TEST

START_TEST(newcomers_without_usage_move_nobody)
{
	algorithm = algorithms[_i];
	for (int seed = 0; seed < TREES; seed++) {
		struct trial trial = grow(seed, true);
		double before[ASSOCS_MAX] = { 0 };

		factors_of(trial.model, 0, before);
		for (int round = 0; round < 5; round++) {
			int parent = draw_kind(&trial, KIND_ACCOUNT);

			if (draw(&trial, 2))
				parent = add(trial.model, parent, false,
					     draw(&trial, 1000));
			add(trial.model, parent, true, draw(&trial, 1000));
		}
		check_unmoved(&trial, before, 0, -1);
		model_destroy(trial.model);
	}
}
END_TEST

static void deal_again(struct trial *trial, int account)
{
	int heir = add(trial->model, account, true, 1);
	struct assoc *assocs = trial->model->assocs;

	for (int i = account + 1; i < trial->count; i++) {
		if (!is_under(trial->model, i, account))
			continue;
		assocs[i].shares = draw(trial, 100);
		if (!assocs[i].user)
			continue;

		double moved =
			floor(assocs[i].usage * rng_uniform(&trial->rng));
		charge(trial->model, i, -moved);
		charge(trial->model, heir, moved);
	}
}

START_TEST(an_accounts_insides_move_nobody_outside)
{
	algorithm = algorithms[_i];
	for (int seed = 0; seed < TREES; seed++) {
		struct trial trial = grow(seed, false);
		int account = draw_kind(&trial, KIND_ACCOUNT);
		double before[ASSOCS_MAX] = { 0 };

		factors_of(trial.model, 0, before);
		deal_again(&trial, account);
		check_unmoved(&trial, before, 0, account);
		model_destroy(trial.model);
	}
}
END_TEST

/* Copy the tree under an account of another model, in a random order. */
static void graft(struct trial *trial, struct model *to, int account,
		  int *places)
{
	places[0] = account;
	charge(to, account, trial->model->assocs[0].usage);
	for (int i = 1; i < trial->count; i++)
		places[i] = -1;
	for (int left = trial->count - 1; left;) {
		int i = draw(trial, trial->count);
		struct assoc assoc = trial->model->assocs[i];

		if (places[i] >= 0 || places[assoc.parent] < 0)
			continue;
		assoc.parent = places[assoc.parent];
		places[i] = add(to, assoc.parent, false, 0);
		to->assocs[places[i]] = assoc;
		left--;
	}
}

START_TEST(tied_accounts_are_alike_in_any_order)
{
	algorithm = algorithms[_i];
	for (int seed = 0; seed < TREES; seed++) {
		struct trial trial = grow(seed, false);
		struct model *twins = unit_tree("a 1\nb 1\n@other 1 7\n");
		double factors[2 * ASSOCS_MAX + 4] = { 0 };
		int first[ASSOCS_MAX] = { 0 }, second[ASSOCS_MAX] = { 0 };

		graft(&trial, twins, 1, first);
		graft(&trial, twins, 2, second);
		factors_of(twins, 10000, factors);
		for (int i = 0; i < trial.count; i++)
			ck_assert_double_eq_tol(factors[first[i]],
						factors[second[i]], 1e-12);
		model_destroy(twins);
		model_destroy(trial.model);
	}
}
END_TEST

START_TEST(under_spread_more_usage_never_raises_a_factor)
{
	int falls = 0;

	algorithm = ALGORITHM_SPREAD;
	for (int seed = 0; seed < 10 * TREES; seed++) {
		struct trial trial = grow(seed, false);
		int user = draw_kind(&trial, KIND_USER);
		double before[ASSOCS_MAX] = { 0 }, after[ASSOCS_MAX] = { 0 };

		factors_of(trial.model, 0, before);
		charge(trial.model, user, 1 + draw(&trial, 3));
		factors_of(trial.model, 0, after);
		ck_assert_msg(after[user] <= before[user] + 1e-12,
			      "tree %d: %g became %g", seed, before[user],
			      after[user]);
		falls += after[user] < before[user];
		model_destroy(trial.model);
	}
	ck_assert_int_gt(falls, 5 * TREES);
}
END_TEST

/* Shares are fractions here, so that no siblings with usage tie. */
START_TEST(under_spread_a_factor_is_the_usage_that_it_outranks)
{
	algorithm = ALGORITHM_SPREAD;
	for (int seed = 0; seed < TREES; seed++) {
		struct trial trial = grow(seed, true);
		struct assoc *assocs = trial.model->assocs;
		double factors[ASSOCS_MAX] = { 0 };

		for (int i = 1; i < trial.count; i++)
			assocs[i].shares += rng_uniform(&trial.rng);
		factors_of(trial.model, 0, factors);
		for (int a = 0; a < trial.count; a++) {
			double below = 0;

			if (!assocs[a].user)
				continue;
			for (int b = 0; b < trial.count; b++)
				if (assocs[b].user && a != b &&
				    ordered(trial.model, a, b))
					below += assocs[b].usage;
			ck_assert_double_eq_tol(factors[a],
						below / assocs[0].usage, 1e-12);
		}
		model_destroy(trial.model);
	}
}
END_TEST

void unit_add_tests(TCase *tests)
{
	tcase_add_test(tests, under_spread_more_usage_never_raises_a_factor);
	tcase_add_test(tests,
		       under_spread_a_factor_is_the_usage_that_it_outranks);
	tcase_add_loop_test(tests, the_less_served_outrank_in_whole_points, 0,
			    COUNT_OF(algorithms));
	tcase_add_loop_test(tests, the_queue_moves_nobody, 0,
			    COUNT_OF(algorithms));
	tcase_add_loop_test(tests, newcomers_without_usage_move_nobody, 0,
			    COUNT_OF(algorithms));
	tcase_add_loop_test(tests, an_accounts_insides_move_nobody_outside, 0,
			    COUNT_OF(algorithms));
	tcase_add_loop_test(tests, tied_accounts_are_alike_in_any_order, 0,
			    COUNT_OF(algorithms));
}
