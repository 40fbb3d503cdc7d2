/* Usage: place-bench [TASKS]
 * The CPU time of each n log n placement algorithm, its sorting included, on
 * TASKS tasks (100,000) and on ten times as many. The aim is a ratio of at most
 * 15. */
#include "config.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "cmd/place/study.h"
#include "util/array.h"
#include "util/parse.h"

#define GROWTH 10
#define ROUNDS 5

static double time_run(const struct place_problem *problem,
		       enum place_algorithm algorithm, struct place_slot *slots)
{
	clock_t start = clock();

	if (isnan(place_run(problem, algorithm, slots)))
		return NAN;
	return (double)(clock() - start) / CLOCKS_PER_SEC;
}

/* The sizes take turns, so that both meet the same load from elsewhere. */
static void compare(const struct place_problem *large,
		    enum place_algorithm algorithm, struct place_slot *slots)
{
	struct place_problem small = *large;
	double small_secs = NAN, large_secs = NAN;

	small.count /= GROWTH;
	for (int i = 0; i < ROUNDS; i++) {
		small_secs =
			fmin(small_secs, time_run(&small, algorithm, slots));
		large_secs =
			fmin(large_secs, time_run(large, algorithm, slots));
	}
	printf("%-16s %10.6f %10.6f %6.1f\n", place_about(algorithm)->name,
	       small_secs, large_secs, large_secs / small_secs);
}

int main(int argc, char **argv)
{
	struct place_setting setting = { 0, { 96, 16 }, 6, { 1, 1 } };
	double tasks = 1e5;
	struct rng rng;

	if (argc > 2 || (argc == 2 && parse_number(argv[1], &tasks)) ||
	    tasks < 1 || tasks > 1e6) {
		fputs("usage: place-bench [TASKS], from 1 to 1000000\n",
		      stderr);
		return 2;
	}
	setting.tasks = (size_t)tasks * GROWTH;
	rng_seed(&rng, 1, 0);

	double *costs = array_create(2 * setting.tasks, sizeof(*costs));
	struct place_slot *slots = array_create(setting.tasks, sizeof(*slots));
	bool ready = costs && slots;
	if (ready) {
		struct place_problem problem =
			place_draw(&setting, &rng, costs);

		printf("%-16s %10zu %10zu %6s\n", "CPU seconds",
		       setting.tasks / GROWTH, setting.tasks, "ratio");
		for (enum place_algorithm i = 0; i < PLACE_ALGORITHMS; i++)
			if (!place_about(i)->quadratic)
				compare(&problem, i, slots);
	}
	free(costs);
	free(slots);
	return ready ? 0 : 2;
}
