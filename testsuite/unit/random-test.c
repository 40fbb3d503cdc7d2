/* Variates, statistics and the containers of the simulator. */
#include "config.h"

#include "unit.h"

#include <math.h>

#include "sim/stats/parallel.h"
#include "sim/stats/random.h"
#include "sim/stats/stats.h"
#include "util/heap.h"

#define DRAWS 40000

/* The first outputs of the reference implementation from this state. */
START_TEST(generator_is_xoshiro)
{
	struct rng rng = { { 1, 2, 3, 4 } };

	ck_assert_uint_eq(rng_next(&rng), 11520);
	ck_assert_uint_eq(rng_next(&rng), 0);
	ck_assert_uint_eq(rng_next(&rng), 1509978240);
	ck_assert_uint_eq(rng_next(&rng), 1215971899390074240);
}
END_TEST

static double uniform(struct rng *rng)
{
	return rng_uniform(rng);
}

static double exponential(struct rng *rng)
{
	return rng_exponential(rng, 3);
}

static double normal(struct rng *rng)
{
	return rng_normal(rng, 5, 2);
}

static double gamma_half(struct rng *rng)
{
	return rng_gamma(rng, 0.5, 2);
}

static double gamma_five(struct rng *rng)
{
	return rng_gamma(rng, 5, 2);
}

static double weighted(struct rng *rng)
{
	return (double)rng_weighted(rng, (const double[]){ 1, 0, 3, 0 }, 4);
}

/* The gammas are chi-squared with 1 and 10 degrees of freedom. */
static const struct {
	double (*draw)(struct rng *);
	double mean, deviation, median;
} laws[] = {
	{ uniform, 0.5, 0.288675, 0.5 },
	{ exponential, 3, 3, 2.079442 },
	{ normal, 5, 2, 5 },
	{ gamma_half, 1, 1.414214, 0.454936 },
	{ gamma_five, 10, 4.472136, 9.34182 },
	{ weighted, 1.5, 0.866025, 2 },
};

START_TEST(variates_follow_their_laws)
{
	static double values[DRAWS];
	double tolerance = 0.035 * laws[_i].deviation;
	struct rng rng;

	rng_seed(&rng, 1, (uint64_t)_i);
	for (size_t i = 0; i < DRAWS; i++)
		values[i] = laws[_i].draw(&rng);
	ck_assert_double_eq_tol(stats_mean(values, DRAWS), laws[_i].mean,
				tolerance);
	ck_assert_double_eq_tol(stats_deviation(values, DRAWS),
				laws[_i].deviation, tolerance);
	stats_sort(values, DRAWS);
	ck_assert_double_eq_tol(stats_quantile(values, DRAWS, 0.5),
				laws[_i].median, tolerance);
}
END_TEST

START_TEST(every_shuffle_is_as_likely)
{
	int seen[3][3] = { { 0 } };
	struct rng rng;

	rng_seed(&rng, 1, 0);
	for (int i = 0; i < 6000; i++) {
		short items[] = { 0, 1, 2 };

		rng_shuffle(&rng, items, 3, sizeof(*items));
		seen[items[0]][items[1]]++;
	}
	for (int a = 0; a < 3; a++)
		for (int b = 0; b < 3; b++)
			ck_assert_double_eq_tol(seen[a][b], a == b ? 0 : 1000,
						120);
}
END_TEST

START_TEST(summaries_match_the_textbook)
{
	double x[] = { 1, 2, 3, 4, 5, 6, 7, 8, 9, 10 };
	double y[] = { 9, 2, 7, 4, 4 };

	ck_assert_double_eq_tol(stats_quantile(x, 10, 0.99), 9.91, 1e-12);
	ck_assert_double_eq_tol(stats_slope(x, y, 5), -0.8, 1e-12);
	/* Student's t is 2.7764 for 4 degrees of freedom, 2.2622 for 9. */
	ck_assert_double_eq_tol(stats_margin(x, 5), 1.9632, 1e-3);
	ck_assert_double_eq_tol(stats_margin(x, 10), 2.1659, 1e-3);
	stats_sort(y, 5);
	ck_assert_double_eq_tol(stats_quantile(y, 5, 0.625), 5.5, 1e-12);
	ck_assert_double_eq(stats_quantile(y, 5, 1), 9);
	for (size_t i = 0; i < 7; i++)
		ck_assert_double_eq(
			stats_select((double[]){ 3, INFINITY, 1, 3, 0, 3, 2 },
				     7, i),
			((double[]){ 0, 1, 2, 3, 3, 3, INFINITY })[i]);
	ck_assert_double_nan(stats_margin(x, 1));
	ck_assert_double_nan(stats_quantile(x, 0, 0.5));
}
END_TEST

static double mean_pick(const size_t *picks, size_t count, const void *context)
{
	double sum = 0;

	(void)context;
	for (size_t i = 0; i < count; i++)
		sum += (double)picks[i];
	return sum / (double)count;
}

/* The mean of 100 draws from 0 to 99 has a deviation of 2.887. Counting each
 * index once would give about 2.2. */
START_TEST(bootstrap_draws_with_replacement)
{
	struct confidence_interval bounds;
	struct rng rng;

	rng_seed(&rng, 1, 0);
	ck_assert(!stats_bootstrap(&rng, 100, 0.9, mean_pick, NULL, &bounds));
	ck_assert_double_eq_tol(bounds.low, 49.5 - 1.645 * 2.887, 0.6);
	ck_assert_double_eq_tol(bounds.high, 49.5 + 1.645 * 2.887, 0.6);
}
END_TEST

START_TEST(heap_gives_keys_then_ids_in_order)
{
	struct heap heap = { 0 };

	for (size_t i = 0; i < 100; i++) {
		size_t id = i * 37 % 100;

		ck_assert(!heap_push(&heap, floor((double)id / 10), id));
	}
	heap_rekey(&heap, 10);
	for (size_t i = 1; i <= 100; i++)
		ck_assert_uint_eq(heap_pop(&heap).id, i % 100);
	heap_release(&heap);
}
END_TEST

static int count_or_fail(size_t index, void *context, struct diag *err)
{
	int *runs = context;

	runs[index]++;
	return index >= 40 ? diag_fail(err, "task %zu", index) : 0;
}

START_TEST(tasks_run_once_and_report_the_first_failure)
{
	const struct workers workers = { .threads = 4 };
	int runs[60] = { 0 };
	struct diag err;

	ck_assert(!parallel_run(&workers, 40, count_or_fail, runs, &err));
	for (int i = 0; i < 60; i++)
		ck_assert_int_eq(runs[i], i < 40);
	ck_assert(parallel_run(&workers, 60, count_or_fail, runs, &err));
	ck_assert_str_eq(err.text, "task 40");
}
END_TEST

void unit_add_tests(TCase *tests)
{
	tcase_add_test(tests, generator_is_xoshiro);
	tcase_add_loop_test(tests, variates_follow_their_laws, 0,
			    COUNT_OF(laws));
	tcase_add_test(tests, every_shuffle_is_as_likely);
	tcase_add_test(tests, summaries_match_the_textbook);
	tcase_add_test(tests, bootstrap_draws_with_replacement);
	tcase_add_test(tests, heap_gives_keys_then_ids_in_order);
	tcase_add_test(tests, tasks_run_once_and_report_the_first_failure);
}
