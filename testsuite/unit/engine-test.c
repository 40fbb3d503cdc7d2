/* The simulated scheduler against worked examples, and against a slow one that
 * steps through every second and puts nothing off. */
#include "config.h"

#include "unit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/score/scorer.h"
#include "sim/engine/engine.h"
#include "sim/engine/ledger.h"
#include "sim/work/machine_build.h"

#define JOBS 40
#define NODES 4
#define SECS 1000

struct rig {
	struct snapshot *snapshot;
	struct workload *workload;
	struct arrivals arrivals;
	struct schedule schedule;
	struct rules rules;
};

static void rig_up(struct rig *rig, const struct node_group *groups,
		   size_t count, const char *policy)
{
	*rig = (struct rig){ .snapshot = snapshot_create(),
			     .arrivals.stop_time = INFINITY,
			     .rules.depth = RULES_DEPTH,
			     .rules.policy = unit_policy(policy) };
	rig->workload = workload_create(rig->snapshot, rig->snapshot->model);
	ck_assert(!machine_build(rig->workload, groups, count, NULL, NULL));
}

static void rig_down(struct rig *rig)
{
	job_list_release(&rig->arrivals.jobs);
	job_list_release(&rig->schedule.jobs);
	workload_destroy(rig->workload);
	snapshot_destroy(rig->snapshot);
}

static void add(struct rig *rig, const char *user, struct ask ask,
		struct sim_job job)
{
	ask.qos = -1;
	job.assoc = workload_assoc(rig->workload, NULL, user, NULL);
	ck_assert(!workload_request(rig->workload, &ask, NULL, &job.request));
	ck_assert_int_ge(job.request, 0);
	ck_assert(!job_list_add(&rig->arrivals.jobs, &job));
}

static void add_plain(struct rig *rig, const char *user, double submit,
		      double cpus, double secs)
{
	add(rig, user, (struct ask){ .total = { { cpus } } },
	    (struct sim_job){
		    .submit = submit, .run_secs = secs, .limit_secs = secs });
}

static const struct sim_job *play(struct rig *rig, enum order order,
				  enum backfill backfill)
{
	rig->rules.order = order;
	rig->rules.backfill = backfill;
	ck_assert(!engine_run(rig->workload, &rig->rules, &rig->arrivals,
			      &rig->schedule, NULL));
	return rig->schedule.jobs.at;
}

static const struct {
	enum order order;
	enum backfill backfill;
	double ends[4];
} worked[] = {
	{ ORDER_SRPT, BACKFILL_NONE, { 6, 3, 4, 7 } },
	{ ORDER_FIFO, BACKFILL_EASY, { 4, 6, 3, 9 } },
	{ ORDER_SHORTEST, BACKFILL_GREEDY, { 4, 8, 3, 6 } },
	{ ORDER_FIFO, BACKFILL_NONE, { 4, 6, 7, 9 } },
};

START_TEST(worked_example)
{
	struct rig rig;

	rig_up(&rig, &(struct node_group){ .cpus = 4 }, 1, "");
	add_plain(&rig, "a", 0, 2, 4);
	add_plain(&rig, "a", 1, 4, 2);
	add_plain(&rig, "a", 2, 2, 1);
	add_plain(&rig, "a", 2.5, 2, 3);

	const struct sim_job *jobs =
		play(&rig, worked[_i].order, worked[_i].backfill);

	for (int i = 0; i < 4; i++)
		ck_assert_double_eq(jobs[i].end, worked[_i].ends[i]);
	rig_down(&rig);
}
END_TEST

/* Short jobs of half the pool overlap without end, until the guard lifts. The
 * first pass after 50 s is at 60, and the job then running ends at 65. */
START_TEST(guard_lifts_a_starved_job)
{
	struct rig rig;

	rig_up(&rig, &(struct node_group){ .cpus = 4 }, 1,
	       _i ? "StarveAfter=0:50 PriorityCalcPeriod=1" : "");
	add_plain(&rig, "narrow", 0, 2, 10);
	add_plain(&rig, "wide", 1, 4, 100);
	add_plain(&rig, "narrow", 1, 2, 4);
	for (int i = 1; i < 30; i++)
		add_plain(&rig, "narrow", 5.0 * i - 3, 2, 10);
	ck_assert_double_eq(play(&rig, ORDER_SHORTEST, BACKFILL_EASY)[1].start,
			    _i ? 65 : 155);
	rig_down(&rig);
}
END_TEST

/* The job runs for two passes and fades for a third. Midnight clears all. */
START_TEST(ledger_books_what_passes_would)
{
	struct rig rig;

	setenv("TZ", "UTC", 1);
	rig_up(&rig, &(struct node_group){ .cpus = 4 }, 1,
	       "PriorityDecayHalfLife=10 PriorityUsageResetPeriod=DAILY");
	add_plain(&rig, "a", 0, 3, 600);

	struct model *model = model_copy(rig.workload->model);
	struct ledger *ledger =
		ledger_create(rig.workload, &rig.rules.policy, model);
	double kept = pow(1 - 0.693 / 600, 300);

	ck_assert(!ledger_open(ledger, play(&rig, ORDER_FIFO, BACKFILL_NONE)));
	if (_i)
		ledger_settle(ledger, 300);
	ledger_settle(ledger, 900);
	ck_assert_double_eq_tol(model->assocs[0].usage,
				900 * (pow(kept, 2) + pow(kept, 3)), 1e-9);
	ck_assert_double_eq(model->assocs[1].usage, model->assocs[0].usage);
	ledger_settle(ledger, 86400);
	ck_assert_double_eq(model->assocs[1].usage, 0);
	ledger_destroy(ledger);
	model_destroy(model);
	rig_down(&rig);
}
END_TEST

START_TEST(shapes_follow_the_nodes)
{
	static const struct node_group groups[] = { { NULL, 1, 64, 0, 0, 0 },
						    { NULL, 1, 96, 0, 0, 0 } };
	static const struct {
		double cpus, nodes, taken, each;
	} cases[] = { { 90, 0, 1, 90 }, { 101, 1, 2, 51 }, { 8, 5, 2, 4 } };
	struct amounts total = { { 0, 1e6, 7 } }; /* neither is counted */
	struct shape shape;
	struct rig rig;

	rig_up(&rig, groups, 2, "");
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		total.of[RESOURCE_CPU] = cases[i].cpus;
		ck_assert(machine_shape(&rig.workload->machine, 0,
					cases[i].nodes, &total, &shape));
		ck_assert_double_eq((double)shape.nodes, cases[i].taken);
		ck_assert_double_eq(shape.each.of[RESOURCE_CPU], cases[i].each);
	}
	total.of[RESOURCE_CPU] = 160;
	ck_assert(machine_shape(&rig.workload->machine, 0, 2, &total, &shape));
	ck_assert(shape.whole);
	total.of[RESOURCE_CPU] = 161;
	ck_assert(!machine_shape(&rig.workload->machine, 0, 2, &total, &shape));
	rig_down(&rig);
}
END_TEST

struct slow {
	const struct rig *rig;
	struct model *model;
	struct scorer *scorer;
	int now, pass;
	int start[JOBS]; /* -1 until it has */
	int nodes[JOBS][NODES];
	struct amounts free[NODES][SECS];
};

static const struct sim_request *slow_request(const struct slow *slow, int job)
{
	return &slow->rig->workload
			->requests[slow->rig->arrivals.jobs.at[job].request];
}

static const struct shape *slow_shape(const struct slow *slow, int job)
{
	return &slow->rig->workload->shapes[slow_request(slow, job)->shape];
}

static void slow_book(struct slow *slow, int job, int from)
{
	const struct shape *shape = slow_shape(slow, job);
	int until = from + (int)slow->rig->arrivals.jobs.at[job].limit_secs;

	for (size_t i = 0; i < shape->nodes; i++)
		for (int t = from; t < until; t++)
			amounts_add(&slow->free[slow->nodes[job][i]][t],
				    &shape->each, -1);
}

static bool slow_fits(struct slow *slow, int job, int from)
{
	const struct shape *shape = slow_shape(slow, job);
	const struct node_set *set =
		&slow->rig->workload->machine.partitions[shape->partition];
	int until = from + (int)slow->rig->arrivals.jobs.at[job].limit_secs;
	size_t found = 0;

	for (size_t i = 0; i < set->count && found < shape->nodes; i++) {
		int t = from;

		while (t < until &&
		       amounts_fit(&shape->each, &slow->free[set->nodes[i]][t]))
			t++;
		if (t == until)
			slow->nodes[job][found++] = (int)set->nodes[i];
	}
	return found == shape->nodes;
}

/* Passes are 4 s apart and nothing decays, so that usage is exact. */
static void slow_pass(struct slow *slow)
{
	const struct sim_job *jobs = slow->rig->arrivals.jobs.at;

	slow->pass = slow->now;
	for (size_t i = 0; i < slow->model->assoc_count; i++)
		slow->model->assocs[i].usage = 0;
	for (int i = 0; i < JOBS; i++) {
		double used =
			fmin(slow->now - slow->start[i], jobs[i].run_secs) *
			slow_request(slow, i)->ask.total.of[RESOURCE_CPU];

		if (slow->start[i] >= 0) {
			slow->model->assocs[jobs[i].assoc].usage += used;
			slow->model->assocs[0].usage += used;
		}
	}
	scorer_rank(slow->scorer, NULL);
}

static double slow_key(const struct slow *slow, int index)
{
	const struct sim_job *job = &slow->rig->arrivals.jobs.at[index];
	struct job row = slow_request(slow, index)->job;
	struct terms terms;

	if (slow->rig->rules.order != ORDER_PRIORITY)
		return slow->rig->rules.order == ORDER_FIFO ? 0
							    : job->limit_secs;
	row.assoc = job->assoc;
	row.accrue_time = job->submit;
	scorer_job(slow->scorer, &row, fmax(slow->pass, job->submit), &terms);
	return -(double)terms.priority;
}

static int slow_next(const struct slow *slow, const bool *tried)
{
	int best = -1;

	for (int i = 0; i < JOBS; i++)
		if (!tried[i] && slow->start[i] < 0 &&
		    slow->rig->arrivals.jobs.at[i].submit <= slow->now &&
		    (best < 0 || slow_key(slow, i) < slow_key(slow, best)))
			best = i;
	return best;
}

static void slow_block(struct slow *slow, int job, bool first)
{
	const struct rig *rig = slow->rig;
	const struct node_set *set =
		&rig->workload->machine
			 .partitions[slow_shape(slow, job)->partition];
	int from = slow->now;

	for (size_t i = 0;
	     rig->rules.backfill == BACKFILL_NONE && i < set->count; i++)
		slow->free[set->nodes[i]][from].of[RESOURCE_CPU] = -1;
	if (rig->rules.backfill == BACKFILL_CONSERVATIVE ||
	    (rig->rules.backfill == BACKFILL_EASY && first)) {
		while (!slow_fits(slow, job, from))
			from++;
		slow_book(slow, job, from);
	}
}

static void slow_decide(struct slow *slow)
{
	const struct machine *machine = &slow->rig->workload->machine;
	const struct sim_job *jobs = slow->rig->arrivals.jobs.at;
	bool tried[JOBS] = { false };
	int blocked[2] = { 0, 0 };

	for (size_t node = 0; node < machine->node_count; node++)
		for (int t = 0; t < SECS; t++)
			slow->free[node][t] = machine->nodes[node];
	for (int i = 0; i < JOBS; i++)
		if (slow->start[i] >= 0 &&
		    slow->start[i] + jobs[i].run_secs > slow->now)
			slow_book(slow, i, slow->start[i]);
	for (int job; (job = slow_next(slow, tried)) >= 0;) {
		tried[job] = true;
		if (slow_fits(slow, job, slow->now)) {
			slow->start[job] = slow->now;
			slow_book(slow, job, slow->now);
		} else {
			slow_block(
				slow, job,
				!blocked[slow_shape(slow, job)->partition]++);
		}
	}
}

static void slow_run(struct slow *slow, const struct rig *rig)
{
	const struct sim_job *jobs = rig->arrivals.jobs.at;

	slow->rig = rig;
	slow->model = model_copy(rig->workload->model);
	slow->scorer = scorer_create(slow->model, &rig->rules.policy, NULL);
	memset(slow->start, -1, sizeof(slow->start));
	for (slow->now = 0; slow->now < SECS / 2; slow->now++) {
		bool event = false;

		if (slow->now % 4 == 0)
			slow_pass(slow);
		for (int i = 0; i < JOBS; i++)
			event |= jobs[i].submit == slow->now ||
				 (slow->start[i] >= 0 &&
				  slow->start[i] + jobs[i].run_secs ==
					  slow->now);
		if (event)
			slow_decide(slow);
	}
	scorer_destroy(slow->scorer);
	model_destroy(slow->model);
}

static double from_one_to(struct rng *rng, uint64_t most)
{
	return 1 + (double)rng_below(rng, most);
}

static void add_random(struct rig *rig, struct rng *rng)
{
	static const char *const users[] = { "a", "b", "c" };
	const struct machine *machine = &rig->workload->machine;
	struct sim_job job = { 0 };

	for (int i = 0; i < JOBS; i++) {
		struct ask ask = { .partition = (int)rng_below(
					   rng, machine->partition_count) };

		ask.nodes = from_one_to(
			rng, machine->partitions[ask.partition].count);
		ask.total.of[RESOURCE_CPU] = ask.nodes * from_one_to(rng, 4);
		ask.total.of[RESOURCE_GPU] =
			ask.nodes * (from_one_to(rng, 3) - 1);
		job.submit += from_one_to(rng, 4) - 1;
		job.run_secs = from_one_to(rng, 8);
		job.limit_secs = job.run_secs + from_one_to(rng, 4) - 1;
		add(rig, users[rng_below(rng, 3)], ask, job);
	}
}

START_TEST(shortcuts_change_no_start)
{
	static const struct node_group groups[] = { { "x,y", 2, 4, 0, 2, 0 },
						    { "x", 2, 6, 0, 3, 0 },
						    { NULL, 0, 7, 0, 5, 0 } };
	static struct slow slow;
	bool pool = _i / 12 % 2;
	struct rng rng;
	struct rig rig;

	rig_up(&rig, pool ? &groups[2] : groups, pool ? 1 : 2,
	       "PriorityWeightFairshare=1000 PriorityWeightAge=500 "
	       "PriorityMaxAge=1 PriorityDecayHalfLife=0");
	rig.rules.policy.calc_period_secs = 4;
	rng_seed(&rng, 1, (uint64_t)_i);
	add_random(&rig, &rng);

	const struct sim_job *jobs = play(&rig, _i % 3, _i / 3 % 4);

	slow_run(&slow, &rig);
	for (int i = 0; i < JOBS; i++)
		ck_assert_double_eq(jobs[i].start, slow.start[i]);
	rig_down(&rig);
}
END_TEST

void unit_add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, worked_example, 0, COUNT_OF(worked));
	tcase_add_loop_test(tests, guard_lifts_a_starved_job, 0, 2);
	tcase_add_loop_test(tests, ledger_books_what_passes_would, 0, 2);
	tcase_add_test(tests, shapes_follow_the_nodes);
	tcase_add_loop_test(tests, shortcuts_change_no_start, 0, 72);
}
