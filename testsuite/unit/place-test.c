#include "config.h"

#include "unit.h"

#include <math.h>
#include <stdlib.h>

#include "cmd/place/place.h"
#include "cmd/place/study.h"

#define TASKS_MOST 9
#define PROCESSORS_MOST 4

/* The order of the columns in the tables below. */
static const enum place_algorithm columns[] = {
	PLACE_BALANCED_MAKESPAN, PLACE_BALANCING,
	PLACE_BALANCED_ESTIMATE, PLACE_DADA,
	PLACE_DUAL_HP,           PLACE_CLB2C,
	PLACE_HETERO_PRIO,
};

struct search {
	const struct place_problem *problem;
	double loads[PLACE_KINDS][PROCESSORS_MOST];
	double best;
};

/* Try every processor for every task. */
static void search_from(struct search *search, size_t task, double makespan)
{
	const struct place_problem *problem = search->problem;

	if (makespan >= search->best)
		return;
	if (task == problem->count) {
		search->best = makespan;
		return;
	}
	for (int kind = 0; kind < PLACE_KINDS; kind++)
		for (size_t i = 0; i < problem->processors[kind]; i++) {
			double *load = &search->loads[kind][i], before = *load;

			*load += problem->cost[kind][task];
			search_from(search, task + 1, fmax(makespan, *load));
			*load = before;
			if (before == 0) /* the rest are as empty */
				break;
		}
}

static double optimum(const struct place_problem *problem)
{
	struct search search = { .problem = problem, .best = INFINITY };

	search_from(&search, 0, 0);
	return search.best;
}

/* The makespan of a schedule; NAN if it could not be carried out. */
static double carry_out(const struct place_problem *problem,
			const struct place_slot *slots)
{
	double makespan = 0;

	for (size_t i = 0; i < problem->count; i++) {
		const struct place_slot *a = &slots[i];
		double end = a->start + problem->cost[a->kind][i];

		if (a->start < 0 ||
		    a->processor >= problem->processors[a->kind])
			return NAN;
		for (size_t j = 0; j < problem->count; j++) {
			const struct place_slot *b = &slots[j];

			if (j != i && b->kind == a->kind &&
			    b->processor == a->processor &&
			    b->start >= a->start && b->start < end)
				return NAN;
		}
		makespan = fmax(makespan, end);
	}
	return makespan;
}

static const struct fixed {
	size_t count, cpus, gpus;
	double cpu[TASKS_MOST], gpu[TASKS_MOST];
	double optimum, area, area_bound, balance_bound;
	double makespans[PLACE_ALGORITHMS];
} fixed[] = {
	{ 8,
	  3,
	  2,
	  { 1, 18, 14, 4, 17, 6, 19, 11 },
	  { 11, 6, 11, 12, 4, 12, 11, 5 },
	  14,
	  10.830986,
	  11,
	  14,
	  { 15, 14, 15, 22, 20, 17, 17 } },
	{ 8,
	  3,
	  2,
	  { 14, 4, 19, 7, 11, 20, 3, 5 },
	  { 10, 4, 12, 8, 6, 10, 1, 8 },
	  14,
	  12.310811,
	  12.310811,
	  14,
	  { 15, 14, 15, 17, 16, 19, 19 } },
	/* Of the family on which the balanced algorithms near twice the best.
	 */
	{ 9,
	  1,
	  4,
	  { 1.125, 1.125, 1.125, 1.125, 4, 4, 4, 4, 4 },
	  { 1, 1, 1, 1, 3, 3, 3, 3, 3 },
	  4,
	  3.886364,
	  3.886364,
	  3.886364,
	  { 6, 6, 6, 6, 6, 6, 6 } },
};

START_TEST(fixed_cases_come_out)
{
	const struct fixed *c = &fixed[_i];
	struct place_problem problem = { { c->cpu, c->gpu },
					 c->count,
					 { c->cpus, c->gpus } };
	struct placement result;

	ck_assert_int_eq(place_compare(&problem, &result, NULL), 0);
	ck_assert_double_eq(optimum(&problem), c->optimum);
	ck_assert_double_eq_tol(result.area, c->area, 1e-6);
	ck_assert_double_eq_tol(result.area_bound, c->area_bound, 1e-6);
	ck_assert_double_eq_tol(result.balance_bound, c->balance_bound, 1e-6);
	for (size_t i = 0; i < COUNT_OF(columns); i++)
		ck_assert_double_eq(result.makespan[columns[i]],
				    c->makespans[i]);
	placement_release(&result);
}
END_TEST

enum costs {
	COSTS_TIED,
	COSTS_SMOOTH,
	COSTS_WILD,
	COSTS_BARRED,
	COSTS_KINDS
};

static struct place_problem draw(struct rng *rng, enum costs style,
				 double costs[PLACE_KINDS][TASKS_MOST])
{
	struct place_problem problem = { .cost = { costs[0], costs[1] } };

	problem.count = 1 + rng_below(rng, 8);
	for (int kind = 0; kind < PLACE_KINDS; kind++) {
		problem.processors[kind] = 1 + rng_below(rng, 3);
		for (size_t i = 0; i < problem.count; i++)
			costs[kind][i] =
				style == COSTS_TIED
					? 1 + (double)rng_below(rng, 6)
					: exp(rng_normal(rng, 0,
							 style == COSTS_WILD
								 ? 4
								 : 0.7));
	}
	for (size_t i = 0; style == COSTS_BARRED && i < problem.count; i++)
		if (rng_below(rng, 2))
			costs[rng_below(rng, 2)][i] = INFINITY;
	return problem;
}

/* The published worst ratio to the optimum. */
static double guarantee(const struct place_problem *problem,
			enum place_algorithm algorithm, double best)
{
	if (algorithm == PLACE_HETERO_PRIO) {
		if (problem->processors[PLACE_GPU] > 1)
			return 2 + sqrt(2);
		return (1 + sqrt(5)) / 2 + (problem->processors[PLACE_CPU] > 1);
	}
	for (size_t i = 0; algorithm == PLACE_CLB2C && i < problem->count; i++)
		if (fmax(problem->cost[PLACE_CPU][i],
			 problem->cost[PLACE_GPU][i]) > best)
			return INFINITY;
	return 2;
}

static void check_against_optimum(const struct place_problem *problem)
{
	const double slop = 1 + 1e-9, best = optimum(problem);
	struct place_slot slots[TASKS_MOST];
	struct placement result;
	const double *spans = result.makespan;

	ck_assert_int_eq(place_compare(problem, &result, NULL), 0);
	ck_assert(result.area_bound <= result.balance_bound * slop &&
		  result.lower_bound <= best * slop &&
		  result.lower_bound * 2 * slop >= best);
	ck_assert(
		fmax(spans[PLACE_BALANCED_MAKESPAN], spans[PLACE_BALANCING]) <=
		spans[PLACE_BALANCED_ESTIMATE] * slop);
	ck_assert(carry_out(problem, result.slots) == spans[result.best]);
	for (enum place_algorithm i = 0; i < PLACE_ALGORITHMS; i++)
		if (place_run(problem, i, slots) != spans[i] ||
		    carry_out(problem, slots) != spans[i] ||
		    spans[i] < spans[result.best] || spans[i] * slop < best ||
		    spans[i] > guarantee(problem, i, best) * best * slop)
			ck_abort_msg("%s gave %g; the optimum is %g",
				     place_about(i)->name, spans[i], best);
	placement_release(&result);
}

START_TEST(every_bound_holds_against_exact_optima)
{
	double costs[PLACE_KINDS][TASKS_MOST];
	struct rng rng;

	rng_seed(&rng, 9, (uint64_t)_i);
	for (int i = 0; i < 1500; i++) {
		struct place_problem problem = draw(&rng, _i, costs);

		check_against_optimum(&problem);
	}
}
END_TEST

START_TEST(quadratic_algorithms_stop_at_the_limit)
{
	struct place_setting setting = {
		PLACE_QUADRATIC_MAX + (size_t)_i, { 4, 2 }, 2, { 1, 1 }
	};
	double *costs = array_create(2 * setting.tasks, sizeof(*costs));
	struct placement result;
	struct rng rng;

	rng_seed(&rng, 1, 0);

	struct place_problem problem = place_draw(&setting, &rng, costs);
	ck_assert_int_eq(place_compare(&problem, &result, NULL), 0);
	for (enum place_algorithm i = 0; i < PLACE_ALGORITHMS; i++)
		if (_i &&
		    (i == PLACE_BALANCED_MAKESPAN || i == PLACE_BALANCING))
			ck_assert_double_nan(result.makespan[i]);
		else
			ck_assert_double_eq_tol(result.makespan[i] /
							result.lower_bound,
						1, 0.02);
	placement_release(&result);
	free(costs);
}
END_TEST

void unit_add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, fixed_cases_come_out, 0, COUNT_OF(fixed));
	tcase_add_loop_test(tests, every_bound_holds_against_exact_optima, 0,
			    COSTS_KINDS);
	tcase_add_loop_test(tests, quadratic_algorithms_stop_at_the_limit, 0,
			    2);
}
