#include "config.h"

/* TurnWeight: cases worked out by hand, and random queues against a slow
 * reading of the definition. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/score/scores.h"
#include "sim/stats/random.h"
#include "unit.h"

#define GPUS 16
#define NOW 100000
#define JOBS_MAX 60

enum {
	QOS_NORMAL,
	QOS_FREE
};

static struct model *model;

/* Two partitions of 16 GPUs. */
static void use_tree(const char *tree)
{
	model = unit_tree(tree);
	model->now = NOW;
	for (int i = 0; i < 2; i++) {
		model_add_partition(model, i ? "other" : "gpu");
		model->partitions[i].gpus = GPUS;
		ck_assert(!model_parse_tres(
			model, "cpu=1024,node=2,gres/gpu=16", FIGURES_AMOUNTS,
			&model->partitions[i].tres, NULL));
		model_add_qos(model, i ? "free" : "normal");
		model->qoses[i].usage_factor = i == QOS_NORMAL;
		model->qoses[i].priority = 0;
	}
}

static void tear_down(void)
{
	model_destroy(model);
}

static struct job *add_to(int assoc, enum job_phase phase, int gpus)
{
	char id[24], tres[48];

	snprintf(id, sizeof(id), "%zu", model->job_count + 1);
	snprintf(tres, sizeof(tres), "cpu=1,node=1,gres/gpu=%d", gpus);

	int row = model_add_job(model, id);
	struct job *job = &model->jobs[row];
	ck_assert(!model_parse_tres(model, tres, FIGURES_AMOUNTS, &job->tres,
				    NULL));
	job->assoc = assoc;
	job->partition = 0;
	job->qos = QOS_NORMAL;
	job->phase = phase;
	job->cpus = job->nodes = 1;
	job->gpus = gpus;
	job->accrue_time = job->eligible_time = NOW;
	job->site = job->nice = 0;
	return job;
}

static struct job *runs(const char *user, int gpus)
{
	return add_to(unit_assoc(model, user), PHASE_RUNNING, gpus);
}

static struct job *waits(const char *user, int gpus)
{
	return add_to(unit_assoc(model, user), PHASE_ELIGIBLE, gpus);
}

static struct terms score(const char *settings, size_t row)
{
	struct policy policy = unit_policy(settings);
	struct scores *scores = scores_create(model, &policy, NULL);

	ck_assert_ptr_nonnull(scores);

	struct terms terms = scores->jobs[row];
	scores_destroy(scores);
	return terms;
}

#define assert_turn(row, turn)                                                 \
	ck_assert_double_eq_tol(                                               \
		score("TurnWeight=1000", row).points[TERM_TURN],               \
		1000.0 * (turn), 1e-6)

static const char accounts[] = "a 1\n @ann 1 0\n @al 3 0\nb 3\n @bo 1 0\n"
			       "idle 100\n @ivy 1 0\n";

START_TEST(a_sweep_fades_and_a_first_job_gets_the_whole_weight)
{
	use_tree(accounts);
	runs("@ann", 8);
	waits("@ann", 4);
	waits("@ann", 4);
	waits("@bo", 16);
	/* Account a is due a quarter, and all of that is ann's. */
	assert_turn(1, 4.0 / (4 + 8));
	assert_turn(2, 4.0 / (4 + 12));
	assert_turn(3, 1);
	ck_assert_uint_eq(score("TurnWeight=1000", 2).priority, 250);
	ck_assert_double_eq(score("", 2).total, 0);
}
END_TEST

START_TEST(an_account_merges_its_users_by_held_over_due)
{
	use_tree(accounts);
	runs("@ann", 2);
	waits("@ann", 1);
	for (int i = 0; i < 3; i++)
		waits("@al", 4);
	/* Dues: a 16, ann 4, al 12. held/due is 1/2 for ann's job, and 0, 1/3
	 * and 2/3 for al's. */
	assert_turn(2, (16.0 / 18 + 1) / 2);
	assert_turn(3, (16.0 / 22 + 12.0 / 16) / 2);
	assert_turn(1, (16.0 / 26 + 4.0 / 6) / 2);
	assert_turn(4, (16.0 / 27 + 12.0 / 20) / 2);
}
END_TEST

START_TEST(a_users_jobs_line_up_by_their_other_terms)
{
	use_tree("@ann 1 0\n");
	waits("@ann", 16)->nice = 5;
	waits("@ann", 16);
	assert_turn(0, 0.5);
	assert_turn(1, 1);
}
END_TEST

START_TEST(jobs_that_cannot_start_move_nobody)
{
	use_tree(accounts);
	add_to(unit_assoc(model, "@bo"), PHASE_HELD, 8);
	add_to(unit_assoc(model, "@ann"), PHASE_DEFERRED, 8);
	add_to(unit_assoc(model, "@ann"), PHASE_FINISHED, 8);
	waits("@ann", 8)->blocked = true;
	waits("@bo", 8)->blocked = true;
	waits("@ann", 8)->fixed_priority = 7;
	runs("@ann", 8);
	waits("@ann", 8);
	assert_turn(7, 16.0 / 24);
	assert_turn(0, 0);
	assert_turn(1, 0);
	/* A blocked job has the turn that it would have at the line's end. */
	assert_turn(3, 16.0 / 32);
	assert_turn(4, 1);
	ck_assert_uint_eq(score("TurnWeight=1000", 5).priority, 7);
}
END_TEST

START_TEST(free_work_and_other_partitions_cost_no_turn)
{
	use_tree(accounts);
	runs("@ann", 12)->qos = QOS_FREE;
	runs("@ann", 16)->partition = 1;
	waits("@ann", 1);
	waits("@ann", 1)->partition = 1;
	assert_turn(2, 1);
	assert_turn(3, 0.5);
}
END_TEST

START_TEST(an_array_is_its_middle_task_of_those_that_fit)
{
	use_tree("@ann 1 0\n");
	waits("@ann", 2)->tasks = 5;
	waits("@ann", 2)->tasks = 2000;
	waits("@ann", 1);
	assert_turn(0, 16.0 / (16 + 4));
	assert_turn(1, 16.0 / (16 + 10 + 7));
	assert_turn(2, 16.0 / (16 + 10 + 16));
}
END_TEST

START_TEST(parent_users_split_their_accounts_due)
{
	use_tree("a 1\n @p parent 0\n group parent\n  @q parent 0\n"
		 " @idle parent 0\nb 1\n @bo 1 0\n");
	runs("@p", 4);
	runs("@q", 2);
	runs("@bo", 1);
	waits("@q", 1);
	assert_turn(3, (8.0 / 14 + 4.0 / 6) / 2);
}
END_TEST

START_TEST(without_shares_there_is_no_turn)
{
	use_tree("a 1\n @none 0 0\n @ann 1 0\nb 0\n @bo 1 0\n");
	waits("@none", 8);
	waits("@bo", 8);
	waits("@ann", 8);
	assert_turn(0, 0);
	assert_turn(1, 0);
	assert_turn(2, 1);
}
END_TEST

START_TEST(an_unknown_size_makes_its_partitions_turns_unknown)
{
	use_tree(accounts);
	runs("@bo", 1)->tres.complete = false;
	waits("@ann", 1);
	waits("@ann", 1)->partition = 1;
	ck_assert_double_nan(score("TurnWeight=1000", 1).total);
	assert_turn(2, 1);
}
END_TEST

START_TEST(a_formula_reads_the_turn_without_a_weight)
{
	use_tree("@ann 1 0\n");
	waits("@ann", 4);
	waits("@ann", 16);
	/* The formula puts the larger job first. */
	ck_assert_double_eq(score("Formula=100*turn*ngpus", 0).total, 200);
	ck_assert_double_eq(score("Formula=100*turn*ngpus", 1).total, 1600);
}
END_TEST

/* The definition, for a tree without Fairshare=parent and jobs that differ in
 * their nice values. Amounts are in GPUs. */
static bool is_under(int index, int ancestor)
{
	while (index > ancestor)
		index = model->assocs[index].parent;
	return index == ancestor;
}

static double held_by(int assoc, enum job_phase phase)
{
	double gpus = 0;

	for (size_t i = 0; i < model->job_count; i++)
		if (model->jobs[i].phase == phase &&
		    is_under(model->jobs[i].assoc, assoc))
			gpus += model->jobs[i].gpus;
	return gpus;
}

static double due_of(int assoc)
{
	double due = GPUS;

	for (; assoc; assoc = model->assocs[assoc].parent) {
		double shares = 0;

		for (int i = 1; i < (int)model->assoc_count; i++)
			if (model->assocs[i].parent ==
				    model->assocs[assoc].parent &&
			    held_by(i, PHASE_RUNNING) +
					    held_by(i, PHASE_ELIGIBLE) >
				    0)
				shares += model->assocs[i].shares;
		due *= model->assocs[assoc].shares / shares;
	}
	return due;
}

/* loads has each job's held / due at the level below, and gets this level's. */
static void add_level(int assoc, double *loads, double *sums, int *levels)
{
	const struct job *jobs = model->jobs;
	double running = held_by(assoc, PHASE_RUNNING), held[JOBS_MAX] = { 0 };
	size_t line[JOBS_MAX], count = 0;

	for (size_t i = 0; i < model->job_count; i++)
		if (jobs[i].phase == PHASE_ELIGIBLE &&
		    is_under(jobs[i].assoc, assoc))
			line[count++] = i;
	for (size_t i = 0; i < count; i++)
		for (size_t k = 0; k < count; k++) {
			size_t own = line[i], other = line[k];

			if (loads[other] < loads[own] ||
			    (loads[other] == loads[own] &&
			     jobs[other].nice < jobs[own].nice))
				held[i] += jobs[other].gpus;
		}
	for (size_t i = 0; i < count; i++) {
		loads[line[i]] = (running + held[i]) / due_of(assoc);
		sums[line[i]] += 1 / (1 + loads[line[i]]);
		levels[line[i]]++;
	}
}

/* Shares are fractions, so that held / due ties only at 0. */
static void draw_queue(struct rng *rng)
{
	use_tree("a 1\n @1 1 0\n @2 1 0\n aa 1\n  @3 1 0\n  @4 1 0\n  aaa 1\n"
		 "   @5 1 0\n   @6 1 0\nb 1\n @7 1 0\n @8 1 0\n@9 1 0\n");
	for (size_t i = 1; i < model->assoc_count; i++)
		model->assocs[i].shares = 1 + 9 * rng_uniform(rng);
	for (size_t left = 1 + rng_below(rng, JOBS_MAX); left; left--) {
		char user[] = { '@', (char)('1' + rng_below(rng, 9)), '\0' };

		add_to(unit_assoc(model, user),
		       rng_below(rng, 5) ? PHASE_ELIGIBLE : PHASE_RUNNING,
		       1 + (int)rng_below(rng, 4))
			->nice = 1000 * rng_uniform(rng);
	}
}

START_TEST(random_queues_follow_the_definition)
{
	double loads[JOBS_MAX] = { 0 }, sums[JOBS_MAX] = { 0 };
	int levels[JOBS_MAX] = { 0 };
	struct policy policy = unit_policy("TurnWeight=1");
	struct rng rng;

	rng_seed(&rng, (uint64_t)_i, 0);
	draw_queue(&rng);
	for (int assoc = (int)model->assoc_count - 1; assoc; assoc--)
		add_level(assoc, loads, sums, levels);

	struct scores *scores = scores_create(model, &policy, NULL);
	for (size_t i = 0; i < model->job_count; i++)
		ck_assert_double_eq_tol(scores->jobs[i].turn,
					levels[i] ? sums[i] / levels[i] : 0,
					1e-9);
	scores_destroy(scores);
}
END_TEST

/* The simulator and the plugin keep one demand while jobs come and go. */
START_TEST(a_job_that_is_taken_back_leaves_no_trace)
{
	struct policy policy = unit_policy("TurnWeight=1");

	use_tree(accounts);
	runs("@ann", 3);
	waits("@al", 7);
	runs("@bo", 5);

	struct scorer *scorer = scorer_create(model, &policy, NULL);
	struct demand *demand = demand_create(model, &policy);
	struct job_demand jobs[3];
	for (int i = 0; i < 3; i++) {
		jobs[i] = scorer_demand(scorer, &model->jobs[i]);
		ck_assert(!demand_add(demand, &jobs[i]));
	}
	/* One more of al's: dues are 4 for a and 3 for al. */
	ck_assert_double_eq_tol(demand_next_turn(demand, &jobs[1]),
				(4.0 / 14 + 3.0 / 10) / 2, 1e-9);
	demand_remove(demand, &jobs[1]);
	demand_remove(demand, &jobs[2]);

	struct holding ann = demand_holding(demand, jobs[0].assoc, 0);
	struct holding root = demand_holding(demand, 0, 0);
	ck_assert(ann.due == 1 && ann.running == 3.0 / GPUS);
	ck_assert(root.running == 3.0 / GPUS);
	ck_assert(demand_holding(demand, jobs[1].assoc, 0).waiting == 0);
	ck_assert(!demand_active(demand)[jobs[1].assoc]);
	demand_destroy(demand);
	scorer_destroy(scorer);
}
END_TEST

void unit_add_tests(TCase *tests)
{
	tcase_add_checked_fixture(tests, NULL, tear_down);
	tcase_add_test(tests,
		       a_sweep_fades_and_a_first_job_gets_the_whole_weight);
	tcase_add_test(tests, an_account_merges_its_users_by_held_over_due);
	tcase_add_test(tests, a_users_jobs_line_up_by_their_other_terms);
	tcase_add_test(tests, jobs_that_cannot_start_move_nobody);
	tcase_add_test(tests, free_work_and_other_partitions_cost_no_turn);
	tcase_add_test(tests, an_array_is_its_middle_task_of_those_that_fit);
	tcase_add_test(tests, parent_users_split_their_accounts_due);
	tcase_add_test(tests, without_shares_there_is_no_turn);
	tcase_add_test(tests,
		       an_unknown_size_makes_its_partitions_turns_unknown);
	tcase_add_test(tests, a_formula_reads_the_turn_without_a_weight);
	tcase_add_loop_test(tests, random_queues_follow_the_definition, 0, 100);
	tcase_add_test(tests, a_job_that_is_taken_back_leaves_no_trace);
}
