#include "config.h"

#include <math.h>
#include <stdio.h>

#include "core/score/guard.h"
#include "core/score/scores.h"
#include "unit.h"

enum {
	CPU_PARTITION,
	GPU_PARTITION
};

#define NOW 100000

static struct model *model;

static void set_tres(struct tres_list *list, const char *text,
		     enum tres_figures figures)
{
	ck_assert_int_eq(model_parse_tres(model, text, figures, list, NULL), 0);
}

static void add_partition(const char *name, double factor, double gpus,
			  const char *tres, const char *weights)
{
	int index = model_add_partition(model, name);

	model->partitions[index].job_factor = factor;
	model->partitions[index].gpus = gpus;
	set_tres(&model->partitions[index].tres, tres, FIGURES_AMOUNTS);
	set_tres(&model->partitions[index].billing_weights, weights,
		 FIGURES_WEIGHTS);
}

static struct job *add_job(const char *user, int partition, const char *tres)
{
	int row = model_add_job(model, "1");
	struct job *job = &model->jobs[row];

	set_tres(&job->tres, tres, FIGURES_AMOUNTS);
	job->assoc = unit_assoc(model, user);
	job->partition = partition;
	job->qos = 0;
	job->cpus = tres_list_get(&job->tres, model_find_tres(model, "cpu"));
	job->nodes = tres_list_get(&job->tres, model_find_tres(model, "node"));
	job->gpus =
		tres_list_get(&job->tres, model_find_tres(model, "gres/gpu"));
	job->time_limit_secs = 3600;
	job->accrue_time = job->eligible_time = NOW - 6;
	job->site = job->nice = 0;
	return job;
}

/* The cluster of the recorded snapshots, with the tree of OpenPBS's tests. */
static void set_up(void)
{
	model = unit_tree(
		"group1 40 201\n @pbsuser 50 100\n @pbsuser1 50 100\n"
		"group2 60 1001\n @pbsuser2 60 1\n @pbsuser3 40 1000\n");
	model->assocs[0].usage = 1201;
	for (size_t i = 0; i < model->assoc_count; i++)
		model->assocs[i].priority = 10.0 * (double)i;
	model->cpus = 224;
	model->nodes = 4;
	model->now = NOW;
	add_partition("cpu", 10, 0, "cpu=64,mem=250G,node=2", "");
	add_partition("gpu", 40, 16,
		      "cpu=160,mem=1500G,node=2,gres/gpu=16,gres/"
		      "gpu:a100=8,gres/gpu:h100=8",
		      "CPU=10,Mem=0.25G,GRES/gpu:a100=500,GRES/gpu:h100=1200");
	model_add_qos(model, "high");
	model_add_qos(model, "top");
	model->qoses[0].priority = 1000;
	model->qoses[1].priority = 4000;
}

static void tear_down(void)
{
	model_destroy(model);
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

static const struct {
	const char *settings;
	enum term term;
	double points;
} term_cases[] = {
	/* These five are what sprio of Slurm 22.05.8 printed for this job. */
	{ "PriorityWeightAge=1000 PriorityMaxAge=10", TERM_AGE, 10 },
	{ "PriorityWeightJobSize=7000", TERM_JOB_SIZE, 1125 },
	{ "PriorityWeightPartition=5000", TERM_PARTITION, 5000 },
	{ "PriorityWeightQOS=20000", TERM_QOS, 5000 },
	{ "PriorityWeightTRES=CPU=1000,Mem=500,GRES/gpu=30000,GRES/"
	  "gpu:h100=4000",
	  TERM_TRES, 7666.667 },
	{ "PriorityWeightAge=1000 PriorityMaxAge=0", TERM_AGE, 1000 },
	{ "PriorityWeightAssoc=3000", TERM_ASSOC, 1000 },
	{ "PriorityWeightAssoc=3 PriorityFlags=NO_NORMAL_ASSOC", TERM_ASSOC,
	  60 },
	{ "PriorityWeightPartition=3 PriorityFlags=NO_NORMAL_PART",
	  TERM_PARTITION, 120 },
	{ "PriorityWeightQOS=3 PriorityFlags=NO_NORMAL_QOS", TERM_QOS, 3000 },
	{ "PriorityWeightTRES=cpu=2,mem=1G PriorityFlags=NO_NORMAL_ALL",
	  TERM_TRES, 232 },
	{ "PriorityWeightJobSize=7000 PriorityFavorSmall=yes", TERM_JOB_SIZE,
	  5875 },
	{ "PriorityWeightJobSize=6000 PriorityFlags=SMALL_RELATIVE_TO_TIME",
	  TERM_JOB_SIZE, 25 },
	{ "PriorityWeightJobSize=1000 JobSize=gpu", TERM_JOB_SIZE, 250 },
	{ "PriorityWeightJobSize=1000 JobSize=gpu PriorityFavorSmall=yes",
	  TERM_JOB_SIZE, 750 },
	{ "PriorityWeightJobSize=1000 JobSize=dominant", TERM_JOB_SIZE, 500 },
	{ "PriorityWeightJobSize=6000 JobSize=dominant "
	  "PriorityFlags=SMALL_RELATIVE_TO_TIME",
	  TERM_JOB_SIZE, 50 },
	/* Slurm billed the job 2210 and the partition 15575. */
	{ "PriorityWeightJobSize=15575 JobSize=billing", TERM_JOB_SIZE, 2210 },
	{ "PriorityWeightJobSize=9600 JobSize=billing PriorityFlags=MAX_TRES",
	  TERM_JOB_SIZE, 2000 },
	{ "PriorityWeightJobSize=15200 JobSize=billing "
	  "PriorityFlags=MAX_TRES_GRES",
	  TERM_JOB_SIZE, 2160 },
	{ "Formula=ngpus*100+nodect+gres/gpu:a100*10+tres('gres/"
	  "gpu:h100')+license/none",
	  TERM_FORMULA, 441 },
	{ "Formula=eligible_time+queue_priority+accrue_type+qos", TERM_FORMULA,
	  48.25 },
	{ "Formula=\"(partition == 'gpu') + 2*(qos != 'top') + 4*(account in "
	  "('x', 'group1'))"
	  " + 8*(queue not in ('gpu',)) + 16*(qos == 'absent') + 32*(partition "
	  "== 1)\"",
	  TERM_FORMULA, 39 },
};

START_TEST(each_term)
{
	add_job("@pbsuser", GPU_PARTITION,
		"cpu=16,mem=200G,node=1,gres/gpu=4,gres/gpu:a100=4");

	struct terms terms = score(term_cases[_i].settings, 0);
	ck_assert_double_eq_tol(terms.points[term_cases[_i].term],
				term_cases[_i].points, 1e-3);
	ck_assert_double_eq_tol(terms.total, term_cases[_i].points, 1e-3);
}
END_TEST

START_TEST(gpu_size_is_cpus_where_there_are_no_gpus)
{
	add_job("@pbsuser", CPU_PARTITION, "cpu=16,node=1");
	ck_assert_double_eq(score("JobSize=gpu", 0).factor[TERM_JOB_SIZE],
			    0.25);
}
END_TEST

START_TEST(dominant_size_counts_only_nodes_that_are_taken_whole)
{
	static const double sizes[] = { 1.0 / 16, 8.0 / 16, 2.0 / 16, 1.0 / 2 };

	add_job("@pbsuser", GPU_PARTITION, "cpu=1,node=1,gres/gpu=1");
	add_job("@pbsuser", GPU_PARTITION, "cpu=1,node=1,gres/gpu=8");
	add_job("@pbsuser", GPU_PARTITION, "cpu=2,node=2,gres/gpu=2");
	add_job("@pbsuser", GPU_PARTITION, "cpu=1,node=1,gres/gpu=1")
		->whole_nodes = true;
	for (size_t i = 0; i < COUNT_OF(sizes); i++)
		ck_assert_double_eq(
			score("JobSize=dominant", i).factor[TERM_JOB_SIZE],
			sizes[i]);
}
END_TEST

/* What OpenPBS's own tests assert, to their four decimals. */
static const struct {
	const char *formula;
	double values[4];
} pbs_cases[] = {
	{ "fairshare_perc", { 0.2, 0.2, 0.36, 0.24 } },
	{ "fairshare_tree_usage", { 0.1253, 0.1253, 0.5004, 0.8330 } },
	{ "fairshare_factor", { 0.6477, 0.6477, 0.3816, 0.0902 } },
	{ "pow(2,-(fairshare_tree_usage/fairshare_perc))",
	  { 0.6477, 0.6477, 0.3816, 0.0902 } },
	{ "fairshare_factor + (walltime/ncpus)",
	  { 40.6477, 30.6477, 60.3816, 30.0902 } },
	{ "-license/foo", { -2, -1, 0, 0 } },
};

START_TEST(pbs_values_under_every_algorithm)
{
	char settings[256];

	add_job("@pbsuser", 0, "cpu=3,license/foo=2")->time_limit_secs = 120;
	add_job("@pbsuser1", 0, "cpu=4,license/foo=1")->time_limit_secs = 120;
	add_job("@pbsuser2", 0, "cpu=1")->time_limit_secs = 60;
	add_job("@pbsuser3", 0, "cpu=2")->time_limit_secs = 60;
	for (int algorithm = 0; algorithm < ALGORITHM_COUNT; algorithm++) {
		snprintf(settings, sizeof(settings),
			 "Algorithm=%s FairShareDampeningFactor=3 "
			 "Formula=\"%s\"",
			 algorithm_name(algorithm), pbs_cases[_i].formula);
		for (size_t row = 0; row < 4; row++)
			ck_assert_double_eq_tol(
				score(settings, row).points[TERM_FORMULA],
				pbs_cases[_i].values[row], 5e-5);
	}
}
END_TEST

START_TEST(pbs_memory_is_in_kib)
{
	static const char *const requests[] = { "cpu=1,mem=300K",
						"cpu=1,mem=350K",
						"cpu=1,mem=380K",
						"cpu=1,mem=440K" };

	for (size_t row = 0; row < COUNT_OF(requests); row++) {
		add_job("@pbsuser", 0, requests[row])->time_limit_secs = 4;
		ck_assert_uint_eq(score("Formula=ceil(fabs(-ncpus*(mem/"
					"100.00)*sqrt(walltime)))",
					row)
					  .priority,
				  6 + row);
	}
}
END_TEST

START_TEST(a_fault_is_zero_but_unknown_is_not)
{
	struct job *job = add_job("@pbsuser", 0, "cpu=1");

	ck_assert(score("Formula=5+1/ngpus", 0).formula_failed);
	ck_assert_double_eq(score("Formula=5+1/ngpus", 0).total, 0);
	job->gpus = job->accrue_time = NAN;
	ck_assert_double_nan(score("Formula=5+1/ngpus", 0).total);
	ck_assert_double_nan(score("PriorityWeightAge=1", 0).total);
	ck_assert_uint_eq(score("PriorityWeightAge=0", 0).priority, 1);
}
END_TEST

START_TEST(priority_is_clamped_and_site_makes_up_the_sum)
{
	struct job *job = add_job("@pbsuser", 0, "cpu=1");

	job->site = 30;
	job->nice = 10;

	struct terms terms = score("Formula=100.9", 0);
	ck_assert_uint_eq(terms.priority, 120);
	ck_assert_double_eq(terms_site_column(&terms), 130);
	ck_assert_double_eq(terms_shown(&terms, TERM_NICE), 10);
	terms = score("Formula=-100", 0);
	ck_assert_uint_eq(terms.priority, 1);
	ck_assert_double_eq(terms_site_column(&terms), -70);
	terms = score("Formula=1e300", 0);
	ck_assert(terms.overflowed && terms.priority == UINT32_MAX);
	job->fixed_priority = 77;
	ck_assert_uint_eq(score("Formula=5", 0).priority, 77);
	job->phase = PHASE_HELD;
	ck_assert_uint_eq(score("Formula=5", 0).priority, 0);
}
END_TEST

START_TEST(a_held_job_counts_only_under_active_pending)
{
	add_job("@pbsuser3", 0, "cpu=1");
	add_job("@pbsuser2", 0, "cpu=1")->phase = PHASE_HELD;
	ck_assert_double_eq(score("Algorithm=ticket", 0).factor[TERM_FAIRSHARE],
			    1);
	/* S^2 / E, where the idle user's E is 1% of its 0.6. */
	ck_assert_double_eq_tol(score("Algorithm=ticket Active=pending", 0)
					.factor[TERM_FAIRSHARE],
				(0.24 * 0.24 * 1.201) / (0.36 * 0.36 / 0.006),
				1e-12);
}
END_TEST

START_TEST(cpu_hours_cost_no_gpu_priority)
{
	static const char *const usage[] = { "gres/gpu=9", "gres/gpu=9",
					     "gres/gpu=9", "cpu=0",
					     "cpu=1001",   "cpu=1",
					     "cpu=1000" };
	const char *settings = "Algorithm=fair_tree FairShareBy=gpu:gres/gpu";

	for (size_t i = 0; i < COUNT_OF(usage); i++)
		set_tres(&model->assocs[i].tres_usage, usage[i],
			 FIGURES_AMOUNTS);
	add_job("@pbsuser3", CPU_PARTITION, "cpu=1");
	add_job("@pbsuser3", GPU_PARTITION, "cpu=1");
	ck_assert_double_eq(score(settings, 0).factor[TERM_FAIRSHARE], 0.25);
	ck_assert_double_eq(score(settings, 1).factor[TERM_FAIRSHARE], 1);
}
END_TEST

START_TEST(given_points_follow_the_weight_but_not_the_rule)
{
	struct policy then = unit_policy("PriorityWeightAge=1000");
	struct given_terms given;
	struct job *job = add_job("@pbsuser", 0, "cpu=1");

	for (int term = 0; term < TERM_COUNT; term++)
		given.points[term] = term == TERM_AGE ? 250 : NAN;
	job->given = &given;
	job->accrue_time = NAN;
	model->given_policy = &then;
	ck_assert_double_eq(score("PriorityWeightAge=1000", 0).total, 250);
	ck_assert_double_eq(score("PriorityWeightAge=40", 0).total, 10);
	ck_assert_double_nan(
		score("PriorityWeightAge=40 PriorityMaxAge=5", 0).total);
}
END_TEST

START_TEST(scoring_again_equals_scoring_afresh)
{
	struct policy policy =
		unit_policy("PriorityWeightAge=1000 "
			    "PriorityWeightFairshare=9999 PriorityWeightQOS=40 "
			    "Formula=ncpus+qos+age+fairshare+eligible_time+"
			    "fairshare_factor");
	struct job *job = add_job("@pbsuser", 0, "cpu=3");
	struct scorer *scorer = scorer_create(model, &policy, NULL);
	struct terms again, afresh;
	struct lasting_terms lasting;
	double inputs[6];

	ck_assert_uint_eq(scorer_formula_input_count(scorer), COUNT_OF(inputs));
	scorer_rank(scorer, NULL);
	scorer_job_in_parts(scorer, job, NOW, 0, &again,
			    (struct score_parts){ NULL, inputs, &lasting });

	double before = again.total;
	model->assocs[job->assoc].usage += 50;
	scorer_rank(scorer, NULL);
	scorer_job(scorer, job, NOW + 900, &afresh);
	scorer_job_again(scorer, &lasting, inputs, NOW + 900, 0, &again);
	ck_assert_double_ne(afresh.total, before);
	ck_assert_double_eq(again.total, afresh.total);
	scorer_destroy(scorer);
}
END_TEST

#define GUARDED "StarveAfter=1:00:00 StarveWidth=0.5 "

static void queue_wide_jobs(void)
{
	add_job("@pbsuser", CPU_PARTITION, "cpu=31,node=1")->eligible_time = 0;
	add_job("@pbsuser", CPU_PARTITION, "cpu=64,node=2")->eligible_time =
		NOW - 3600;
	add_job("@pbsuser1", CPU_PARTITION, "cpu=1,mem=200G,node=1")
		->eligible_time = NOW - 5000;
	add_job("@pbsuser2", GPU_PARTITION, "cpu=1,node=1,gres/gpu=16")
		->eligible_time = NOW - 3599;
}

/* A bit for each row that is lifted. */
static unsigned lifted(void)
{
	unsigned rows = 0;

	for (size_t row = 0; row < model->job_count; row++)
		rows |= (unsigned)(score(GUARDED, row).priority ==
				   GUARD_PRIORITY)
			<< row;
	return rows;
}

START_TEST(the_oldest_starved_job_of_each_partition_is_lifted)
{
	queue_wide_jobs();
	ck_assert_uint_eq(lifted(), 4);
	model->now++;
	ck_assert_uint_eq(lifted(), 4 + 8);
	model->jobs[2].blocked = true;
	ck_assert_uint_eq(lifted(), 2 + 8);
	model->assocs[model->jobs[1].assoc].last_lift_start = NOW - 3000;
	ck_assert_uint_eq(lifted(), 8);
	model->jobs[3].phase = PHASE_DEFERRED;
	ck_assert_uint_eq(lifted(), 0);
}
END_TEST

START_TEST(a_lift_stays_with_its_holder)
{
	queue_wide_jobs();
	model->jobs[1].lift = LIFT_HELD;
	model->jobs[1].blocked = true;
	model->assocs[model->jobs[1].assoc].last_lift_start = NOW - 1;
	ck_assert_uint_eq(lifted(), 2);
	model->jobs[1].phase = PHASE_HELD;
	ck_assert_uint_eq(lifted(), 4);
	model->jobs[2].lift = LIFT_BARRED;
	ck_assert_uint_eq(lifted(), 0);
}
END_TEST

START_TEST(a_job_of_exactly_the_width_is_wide)
{
	add_job("@pbsuser", GPU_PARTITION, "cpu=1,node=1,gres/gpu=7")
		->eligible_time = 0;
	add_job("@pbsuser", GPU_PARTITION, "cpu=1,node=1,gres/gpu=8")
		->eligible_time = 1;
	ck_assert_uint_eq(lifted(), 2);
}
END_TEST

START_TEST(a_lift_never_overflows)
{
	queue_wide_jobs();
	ck_assert_uint_eq(score(GUARDED "Formula=3e9*(ncpus>1)", 2).priority,
			  3000000001U);
	ck_assert_uint_eq(score(GUARDED "Formula=9e9*(ncpus>1)", 2).priority,
			  UINT32_MAX);
	ck_assert_uint_eq(score(GUARDED "Formula=9e9*(ncpus>1)", 1).priority,
			  UINT32_MAX - 1);
}
END_TEST

START_TEST(flags_decide_which_jobs_are_scored)
{
	struct policy plain = unit_policy("");
	struct policy flagged = unit_policy(
		"PriorityFlags=CALCULATE_RUNNING,ACCRUE_ALWAYS,INCR_ONLY");
	struct job running = { .phase = PHASE_RUNNING },
		   deferred = { .phase = PHASE_DEFERRED };

	ck_assert(!job_is_scored(&running, &plain) &&
		  job_is_scored(&running, &flagged));
	ck_assert(!job_is_listed(&deferred, &plain) &&
		  job_is_listed(&deferred, &flagged));
	ck_assert_uint_eq(policy_next_priority(&plain, 9, 5), 5);
	ck_assert_uint_eq(policy_next_priority(&flagged, 9, 5), 9);
	ck_assert_uint_eq(policy_next_priority(&flagged, 5, 9), 9);
}
END_TEST

void unit_add_tests(TCase *tests)
{
	tcase_add_checked_fixture(tests, set_up, tear_down);
	tcase_add_loop_test(tests, each_term, 0, COUNT_OF(term_cases));
	tcase_add_test(tests,
		       dominant_size_counts_only_nodes_that_are_taken_whole);
	tcase_add_test(tests, gpu_size_is_cpus_where_there_are_no_gpus);
	tcase_add_loop_test(tests, pbs_values_under_every_algorithm, 0,
			    COUNT_OF(pbs_cases));
	tcase_add_test(tests, pbs_memory_is_in_kib);
	tcase_add_test(tests, a_fault_is_zero_but_unknown_is_not);
	tcase_add_test(tests, priority_is_clamped_and_site_makes_up_the_sum);
	tcase_add_test(tests, a_held_job_counts_only_under_active_pending);
	tcase_add_test(tests, cpu_hours_cost_no_gpu_priority);
	tcase_add_test(tests, given_points_follow_the_weight_but_not_the_rule);
	tcase_add_test(tests,
		       the_oldest_starved_job_of_each_partition_is_lifted);
	tcase_add_test(tests, scoring_again_equals_scoring_afresh);
	tcase_add_test(tests, a_lift_stays_with_its_holder);
	tcase_add_test(tests, a_job_of_exactly_the_width_is_wide);
	tcase_add_test(tests, a_lift_never_overflows);
	tcase_add_test(tests, flags_decide_which_jobs_are_scored);
}
