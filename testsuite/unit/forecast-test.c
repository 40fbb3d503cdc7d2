#include "config.h"

#include "cmd/forecast/forecast.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "unit.h"

#define DAY 86400.0
#define START 1767657600.0 /* Tuesday 2026-01-06, 00:00 UTC */
/* Slurm decays by 0.693 where ln 2 would be exact. */
#define DECAY_PER_SEC (0.693 / (7 * DAY))

static struct model *model;
static struct forecast *forecast;
static struct forecast_query query;
static struct diag err;

static void begin(void)
{
	setenv("TZ", "UTC", 1);
	tzset();
	model = unit_tree("@heavy 1 8000000\n@light 1 1000000\n");
	query = (struct forecast_query){ .user = "heavy",
					 .rival = "light",
					 .target = NAN,
					 .span_secs = 28 * DAY,
					 .step_secs = 7 * DAY,
					 .search_secs = 365 * DAY,
					 .assume.start = START };
}

static void finish(void)
{
	forecast_destroy(forecast);
	model_destroy(model);
	forecast = NULL;
}

static bool run(const char *settings)
{
	struct policy policy = unit_policy(settings);

	forecast = forecast_create(model, &policy, &policy, &query, &err);
	return forecast;
}

START_TEST(eight_times_the_usage_takes_three_half_lives)
{
	ck_assert(run("Algorithm=fair_tree"));
	ck_assert_double_eq_tol(forecast->pass_secs, log(8) / DECAY_PER_SEC, 5);
	ck_assert_uint_eq(forecast->points[3].place, 2);
	ck_assert_uint_eq(forecast->points[4].place, 1);
}
END_TEST

START_TEST(a_classic_target_is_met_at_its_part_of_the_usage)
{
	/* 2^(-U / 0.5) is 2^-0.4 at U = 0.2: a quarter of the other's usage. */
	query.target = exp2(-0.4);
	ck_assert(run("Algorithm=classic"));
	ck_assert_double_eq_tol(forecast->target_secs, log(32) / DECAY_PER_SEC,
				5);
}
END_TEST

START_TEST(decay_alone_moves_nobody)
{
	query.assume.others = OTHERS_IDLE;
	ck_assert(run("Algorithm=classic"));
	ck_assert_double_infinite(forecast->pass_secs);
	ck_assert_double_eq_tol(forecast->points[4].factor, exp2(-16 / 9.0),
				1e-12);
	ck_assert_double_eq_tol(forecast->points[4].usage, 500000, 500);
}
END_TEST

START_TEST(a_reset_ends_the_wait)
{
	ck_assert(run("PriorityUsageResetPeriod=WEEKLY"));
	ck_assert_double_eq(forecast->reset_secs, 5 * DAY);
	ck_assert_double_le(forecast->pass_secs, 5 * DAY + 2);
	ck_assert(forecast->points[1].reset);
	ck_assert_double_eq(forecast->points[1].usage, 0);
}
END_TEST

START_TEST(without_decay_the_rate_comes_from_the_last_reset)
{
	/* light took 5 days for 1000000, so 35 more bring it to 8000000. */
	ck_assert(run(
		"PriorityDecayHalfLife=0\nPriorityUsageResetPeriod=YEARLY"));
	ck_assert_double_eq_tol(forecast->pass_secs, 35 * DAY, 2);
}
END_TEST

START_TEST(usage_that_never_fades_tells_no_rate)
{
	ck_assert(!run("PriorityDecayHalfLife=0"));
	ck_assert_ptr_nonnull(strstr(err.text, "--rate"));
}
END_TEST

START_TEST(given_rates_count_for_both)
{
	const struct given_rate rates[] = { { "light", 30 }, { "heavy", 10 } };

	query.assume = (struct assumptions){ OTHERS_IDLE, rates, 2, START };
	ck_assert(run("PriorityDecayHalfLife=0"));
	ck_assert_double_eq_tol(forecast->pass_secs, 7000000 / 20.0, 2);
}
END_TEST

static void add_running(const char *user, const char *tres, double limit_secs)
{
	int row = model_add_job(model, "1");
	struct job *job = &model->jobs[row];

	job->assoc = unit_assoc(model, user);
	job->phase = PHASE_RUNNING;
	job->time_limit_secs = limit_secs;
	ck_assert_int_eq(model_parse_tres(model, tres, FIGURES_AMOUNTS,
					  &job->tres, &err),
			 0);
}

START_TEST(only_the_subject_lets_its_running_jobs_end)
{
	add_running("@heavy", "billing=10", 100000);
	add_running("@light", "billing=20", 60);
	query.assume.others = OTHERS_RUNNING;
	ck_assert(run("PriorityDecayHalfLife=0"));
	ck_assert_double_eq(forecast->points[1].usage, 9000000);
	ck_assert_double_eq_tol(forecast->pass_secs, 8000000 / 20.0, 2);
}
END_TEST

void unit_add_tests(TCase *tests)
{
	tcase_add_checked_fixture(tests, begin, finish);
	tcase_add_test(tests, eight_times_the_usage_takes_three_half_lives);
	tcase_add_test(tests, a_classic_target_is_met_at_its_part_of_the_usage);
	tcase_add_test(tests, decay_alone_moves_nobody);
	tcase_add_test(tests, a_reset_ends_the_wait);
	tcase_add_test(tests, without_decay_the_rate_comes_from_the_last_reset);
	tcase_add_test(tests, usage_that_never_fades_tells_no_rate);
	tcase_add_test(tests, given_rates_count_for_both);
	tcase_add_test(tests, only_the_subject_lets_its_running_jobs_end);
}
