#include "config.h"

#include "unit.h"

#include <math.h>
#include <stdio.h>

#include "cmd/slack/slack.h"
#include "read/formats/sacct.h"
#include "sim/stats/random.h"

#define JOBS 40

static const char *const users[] = { "ann", "bob" };

static struct job_memory runs[JOBS];
static const struct memory_log input = { .jobs = runs, .count = JOBS };

/* The first ten are ann's. */
static struct slack_options draw_runs(uint64_t seed)
{
	static char ids[JOBS][8];
	struct rng rng;

	rng_seed(&rng, seed, 0);
	for (unsigned i = 0; i < JOBS; i++) {
		struct job_memory *run = &runs[i];

		snprintf(ids[i], sizeof(ids[i]), "%u", i);
		*run = (struct job_memory){ .id = ids[i],
					    .user = users[i >= 10],
					    .nodes = 1,
					    .has_job_row = true };
		run->start_time = 1000 * rng_uniform(&rng);
		run->elapsed_secs = 1000 * rng_uniform(&rng);
		run->end_time = run->start_time + run->elapsed_secs;
		run->limit_mib = ldexp(1024, (int)rng_below(&rng, 8));
		run->peak_mib = run->limit_mib * rng_uniform(&rng);
		run->node_peak_mib = run->peak_mib;
	}
	return (struct slack_options){
		.by = SLACK_BY_USER, .since = NAN, .until = NAN, .node_mib = NAN
	};
}

static double idle_between(struct slack_options options, double since,
			   double until)
{
	struct slack slack;

	options.since = since;
	options.until = until;
	ck_assert_int_eq(slack_measure(&slack, &input, &options, NULL), 0);

	double idle = slack.all.idle_mib_secs;
	slack_release(&slack);
	return idle;
}

START_TEST(two_periods_add_up_to_the_whole)
{
	struct slack_options options = draw_runs((uint64_t)_i);
	double whole = 0;

	for (size_t i = 0; i < JOBS; i++)
		whole += (runs[i].limit_mib - runs[i].peak_mib) *
			 runs[i].elapsed_secs;
	ck_assert_double_eq_tol(idle_between(options, NAN, NAN) / whole, 1,
				1e-12);
	ck_assert_double_eq_tol((idle_between(options, NAN, 700) +
				 idle_between(options, 700, NAN)) /
					whole,
				1, 1e-12);
}
END_TEST

START_TEST(a_suggestion_is_lower_and_fits_every_such_job)
{
	struct slack_options options = draw_runs((uint64_t)_i);
	struct slack slack;
	size_t checked = 0;

	options.sample = 5; /* jobs that were not drawn must fit too */
	ck_assert_int_eq(slack_measure(&slack, &input, &options, NULL), 0);
	for (size_t i = 0; i < slack.offender_count; i++) {
		const struct slack_offender *offender = &slack.offenders[i];

		for (const struct job_memory *run = runs;
		     offender->advice == ADVICE_LOWER && run < runs + JOBS;
		     run++) {
			if (run->user != offender->worst->user ||
			    run->limit_mib != offender->worst->limit_mib)
				continue;
			ck_assert_double_ge(offender->suggested_mib,
					    1.15 * run->peak_mib);
			ck_assert_double_lt(offender->suggested_mib,
					    run->limit_mib);
			checked++;
		}
	}
	ck_assert_uint_gt(checked, 0);
	slack_release(&slack);
}
END_TEST

START_TEST(a_sample_favours_no_job)
{
	struct slack_options options = draw_runs(1);
	double drawn[JOBS] = { 0 };
	const int rounds = 600;

	options.sample = 5;
	for (options.seed = 0; options.seed < (uint64_t)rounds;
	     options.seed++) {
		struct slack slack;

		ck_assert_int_eq(slack_measure(&slack, &input, &options, NULL),
				 0);
		for (size_t i = 0; i < JOBS; i++)
			drawn[i] += slack.jobs[i].fate == FATE_COUNTED;
		slack_release(&slack);
	}
	for (size_t i = 0; i < JOBS; i++) {
		double chance = i < 10 ? 5.0 / 10 : 5.0 / 30;

		ck_assert_double_eq_tol(
			drawn[i] / rounds, chance,
			4 * sqrt(chance * (1 - chance) / rounds));
	}
}
END_TEST

static const struct {
	const char *list;
	double gpus;
	const char *type;
} gpu_lists[] = {
	{ "cpu=4,gres/gpu=2", 2, "" },
	{ "gres/gpu:a100=2,gres/gpu=2", 2, "a100" },
	{ "gres/gpu:a100=2,mem=1G", 2, "a100" },
	{ "gres/gpu:a100=2,gres/gpu:v100=1", 3, "" },
	{ "gres/gpu:a100=2,gres/gpu=3", 3, "" },
	{ "cpu=4,gres/gpumem=1G", -1, "" },
	{ NULL, -1, "" },
};

START_TEST(gpus_are_counted_once)
{
	char type[SACCT_GPU_TYPE_MAX];

	ck_assert_double_eq(fmax(sacct_gpus(gpu_lists[_i].list, type), -1),
			    gpu_lists[_i].gpus);
	ck_assert_str_eq(type, gpu_lists[_i].type);
}
END_TEST

void unit_add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, two_periods_add_up_to_the_whole, 0, 3);
	tcase_add_loop_test(
		tests, a_suggestion_is_lower_and_fits_every_such_job, 0, 3);
	tcase_add_test(tests, a_sample_favours_no_job);
	tcase_add_loop_test(tests, gpus_are_counted_once, 0,
			    COUNT_OF(gpu_lists));
}
