#include "config.h"

#include "cmd/whatif/whatif.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/lookup.h"
#include "cmd/whatif/solve.h"
#include "sim/stats/random.h"
#include "unit.h"

static const char tree[] = "a 1\n"
			   " @ann 1 100\n"
			   " @al 1 300\n"
			   "b 1\n"
			   " @bob 1 1000\n"
			   " @b 1 0\n"
			   " @ann 1 50\n";

static struct model *model;
static struct scenario scenario;
static struct whatif *whatif;
static struct diag err;

static void finish(void)
{
	whatif_destroy(whatif);
	scenario_release(&scenario);
	model_destroy(model);
	whatif = NULL;
	model = NULL;
}

/* Whether the scenario could be read and made. */
static bool play(const char *text)
{
	struct policy policy = unit_policy("Algorithm=fair_tree");

	finish();
	model = unit_tree(tree);
	if (scenario_read(&scenario, text, strlen(text), "s", &err) == 0 &&
	    scenario_set_policy(&scenario, &policy, &err) == 0)
		whatif =
			whatif_create(&(struct snapshot){ .taken_time = NAN },
				      model, &policy, &policy, &scenario, &err);
	return whatif;
}

static const struct assoc *after(const char *name)
{
	int index = lookup_assoc(whatif->model[AFTER], name, PREFER_ACCOUNT,
				 NULL, &err);

	ck_assert_msg(index >= 0, "%s", err.text);
	return &whatif->model[AFTER]->assocs[index];
}

START_TEST(usage_reaches_the_accounts_above_and_the_users_below)
{
	ck_assert(play("Scenario=1\nUsage=bob=400\nUsage=a=50%\n"));
	ck_assert_double_eq(after("b")->usage, 450);
	ck_assert_double_eq(after("al")->usage, 150);
	ck_assert_double_eq(after("root")->usage, 650);
	ck_assert_double_eq(model->assocs[0].usage, 1450);
}
END_TEST

START_TEST(an_account_keeps_the_usage_of_a_removed_user)
{
	ck_assert(play("Scenario=1\nAddJob=al\nAddJob=bob\nRemove=al\n"));
	ck_assert_double_eq(after("a")->usage, 400);
	ck_assert_uint_eq(whatif->model[AFTER]->job_count, 1);
	ck_assert_str_eq(
		lookup_owner(whatif->model[AFTER], whatif->model[AFTER]->jobs)
			.text,
		"b/bob");
}
END_TEST

START_TEST(a_planned_job_is_charged_for_each_cpu_and_second)
{
	ck_assert(play("Scenario=1\nCharge=al,cpus=4,time=10,count=3\n"));
	ck_assert_double_eq(after("al")->usage, 300 + 4 * 600 * 3);
	ck_assert_double_eq(after("a")->usage, 400 + 4 * 600 * 3);
}
END_TEST

static const char *const refused[][2] = {
	{ "", "begins with Scenario=1" },
	{ "Shares=a=1", "s:1: a scenario file begins" },
	{ "Scenario=2", "not Scenario=2" },
	{ "Scenario=1\nShars=a=1",
	  "s:2: unknown key 'Shars'; did you mean 'Shares'?" },
	{ "Scenario=1\nAlgorithm=strct", "s:2: " },
	{ "Scenario=1\nShares=a=-9999", "and cannot have -" },
	{ "Scenario=1\nShares=a=1.5", "whole number" },
	{ "Scenario=1\nShares=root=1", "root has no shares" },
	{ "Scenario=1\nShares=ann=1", "name one: a/ann, b/ann" },
	{ "Scenario=1\nShares=bbo=1", "did you mean 'b/bob'?" },
	{ "Scenario=1\nUsage=a=1e999", "usage must be" },
	{ "Scenario=1\nAddUser=a/al", "exists already" },
	{ "Scenario=1\nAddUser=al", "expected ACCOUNT/USER" },
	{ "Scenario=1\nAddUser=al/x", "no user or account 'al/'" },
	{ "Scenario=1\nAddAccount=a/b", "exists already" },
	{ "Scenario=1\nAddJob=a", "is an account" },
	{ "Scenario=1\nAddJob=al,partiton=x", "did you mean 'partition'?" },
	{ "Scenario=1\nAddJob=al,cpus=many", "s:2: " },
	{ "Scenario=1\nAddJob=al,id=7\nAddJob=al,id=7", "s:3: job 7 exists" },
	{ "Scenario=1\nAddJob=al,id=7\nRelease=7", "not held" },
	{ "Scenario=1\nCharge=al,cpus=1", "time=" },
	{ "Scenario=1\nRemove=root", "cannot be removed" },
};

START_TEST(bad_scenarios_are_refused_with_the_cause)
{
	ck_assert(!play(refused[_i][0]));
	ck_assert_msg(strstr(err.text, refused[_i][1]), "%s", err.text);
}
END_TEST

START_TEST(a_bare_word_can_be_a_user_or_an_account)
{
	model = unit_tree(tree);
	ck_assert_int_eq(lookup_assoc(model, "b", PREFER_USER, NULL, &err),
			 unit_assoc(model, "@b"));
	ck_assert_int_eq(lookup_assoc(model, "b", PREFER_ACCOUNT, NULL, &err),
			 unit_assoc(model, "b"));
	ck_assert_int_eq(lookup_assoc(model, "b/", PREFER_USER, NULL, &err),
			 unit_assoc(model, "b"));
	ck_assert_int_eq(lookup_assoc(model, "b/b", PREFER_ACCOUNT, NULL, &err),
			 unit_assoc(model, "@b"));
}
END_TEST

static bool overtakes_by_value(const struct move *a, const struct move *b)
{
	return a->at[BEFORE].competes && a->at[AFTER].competes &&
	       b->at[BEFORE].competes && b->at[AFTER].competes &&
	       a->at[AFTER].group == b->at[AFTER].group &&
	       a->at[BEFORE].value < b->at[BEFORE].value &&
	       a->at[AFTER].value > b->at[AFTER].value;
}

START_TEST(overtaking_is_counted_as_pair_by_pair)
{
	struct move items[80] = { 0 };
	struct moves moves = { .items = items, .count = COUNT_OF(items) };
	struct rng rng;

	rng_seed(&rng, (uint64_t)_i, 0);
	for (size_t i = 0; i < moves.count; i++)
		for (int moment = BEFORE; moment <= AFTER; moment++)
			items[i].at[moment] = (struct position_entry){
				.group = (int)i % 3,
				.value = (double)rng_below(&rng, 9),
				.competes = rng_below(&rng, 8) > 0
			};
	ck_assert_int_eq(moves_finish(&moves), 0);
	ck_assert_uint_gt(moves.climbers, 0);
	for (size_t i = 0; i < moves.count; i++) {
		size_t count = 0;

		for (size_t k = 0; k < moves.count; k++)
			count += overtakes_by_value(&items[i], &items[k]);
		ck_assert_uint_eq(items[i].overtook, count);
	}
}
END_TEST

/* b has used 1050 to the 400 of a, so it needs over 2.625 times the shares.
 * Under ticket the claim is S^2/U, so the square root of that will do. */
static const struct {
	const char *policy;
	double shares;
} needed[] = {
	{ "Algorithm=strict", 263 },
	{ "Algorithm=fair_tree", 263 },
	{ "Algorithm=classic", 263 },
	{ "Algorithm=ticket", 163 },
};

START_TEST(solving_gives_the_least_shares_that_pass)
{
	struct policy policy = unit_policy(needed[_i].policy);
	struct solution solution;

	model = unit_tree(tree);
	model->assocs[unit_assoc(model, "a")].shares = 100;
	ck_assert_int_eq(
		solve_shares(&solution, model, &policy, "b", "a", NULL, &err),
		0);
	ck_assert(!solution.ahead_now);
	ck_assert_double_eq(solution.shares, needed[_i].shares);
}
END_TEST

START_TEST(no_shares_lift_a_user_over_a_better_account)
{
	struct policy policy = unit_policy("Algorithm=strict");
	struct solution solution;

	model = unit_tree(tree);
	ck_assert_int_eq(solve_shares(&solution, model, &policy, "bob", "al",
				      NULL, &err),
			 0);
	ck_assert_double_nan(solution.shares);
	ck_assert_int_eq(solution.fork, unit_assoc(model, "b"));
}
END_TEST

void unit_add_tests(TCase *tests)
{
	tcase_add_checked_fixture(tests, NULL, finish);
	tcase_add_test(tests,
		       usage_reaches_the_accounts_above_and_the_users_below);
	tcase_add_test(tests, an_account_keeps_the_usage_of_a_removed_user);
	tcase_add_test(tests, a_planned_job_is_charged_for_each_cpu_and_second);
	tcase_add_loop_test(tests, bad_scenarios_are_refused_with_the_cause, 0,
			    COUNT_OF(refused));
	tcase_add_test(tests, a_bare_word_can_be_a_user_or_an_account);
	tcase_add_loop_test(tests, overtaking_is_counted_as_pair_by_pair, 0,
			    10);
	tcase_add_loop_test(tests, solving_gives_the_least_shares_that_pass, 0,
			    COUNT_OF(needed));
	tcase_add_test(tests, no_shares_lift_a_user_over_a_better_account);
}
