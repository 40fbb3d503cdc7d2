/* The checks that need a queue or a particular tree. */
#include "config.h"

#include "cmd/check/check.h"

#include <math.h>
#include <stdio.h>

#include "unit.h"

#define DAY 86400.0
#define NOW (100 * DAY)
#define WEIGHTS                                                                \
	"Algorithm=strict\n"                                                   \
	"PriorityWeightFairshare=1000000\nPriorityWeightAge=100000\n"

static const char two_users[] = "a 1\n @light 1 1\nb 1\n @heavy 1 99\n";

/* A tree with one partition of 100 CPUs. */
static struct model *cluster(const char *tree)
{
	struct model *model = unit_tree(tree);

	ck_assert_int_eq(model_add_partition(model, "all"), 0);
	ck_assert_int_eq(model_parse_tres(model, "cpu=100,node=100",
					  FIGURES_AMOUNTS,
					  &model->partitions[0].tres, NULL),
			 0);
	model->partitions[0].gpus = 0;
	model->cpus = model->nodes = 100;
	model->now = NOW;
	return model;
}

static struct job *submit(struct model *model, const char *user, int cpus,
			  double age)
{
	struct job *job;
	char text[32];

	snprintf(text, sizeof(text), "%zu", model->job_count + 1);
	ck_assert_int_ge(model_add_job(model, text), 0);
	job = &model->jobs[model->job_count - 1];
	job->assoc = unit_assoc(model, user);
	job->partition = 0;
	job->cpus = cpus;
	job->nodes = 1;
	job->gpus = job->site = job->nice = 0;
	job->accrue_time = job->eligible_time = NOW - age;
	snprintf(text, sizeof(text), "cpu=%d,node=1", cpus);
	ck_assert_int_eq(model_parse_tres(model, text, FIGURES_AMOUNTS,
					  &job->tres, NULL),
			 0);
	return job;
}

static bool finds(const struct model *model, const char *settings,
		  enum check_id check)
{
	struct snapshot *snapshot = snapshot_create();
	struct policy policy = unit_policy(settings);
	struct scores *scores = scores_create(model, &policy, NULL);
	struct check_input input = { snapshot, model,  &policy,
				     NULL,     scores, true };
	struct fit fit = { snapshot, model, &policy };
	struct checks checks;
	bool found;

	ck_assert(snapshot && scores);
	input.fit = &fit;
	ck_assert_int_eq(snapshot_add_setting(snapshot, "SlurmctldHost", "ctl"),
			 0);
	snapshot->seen |= SEEN_SLURM_CONF;
	ck_assert_int_eq(checks_run(&checks, &input, NULL), 0);
	found = checks.outcome[check] == OUTCOME_FOUND;
	checks_release(&checks);
	scores_destroy(scores);
	snapshot_destroy(snapshot);
	return found;
}

/* Neighbours differ by 595 points of age, and by up to half the size weight. */
START_TEST(a_weight_is_idle_if_the_order_is_the_same_without_it)
{
	struct model *model = cluster(two_users);

	for (int i = 0; i < 10; i++)
		submit(model, "@light", i % 2 ? 1 : 100, 3600 * i);
	ck_assert(!finds(model, WEIGHTS "PriorityWeightJobSize=1000",
			 CHECK_idle_weight));
	for (int i = 10; i < 40; i++)
		submit(model, "@light", i % 2 ? 1 : 100, 3600 * i);
	ck_assert(finds(model, WEIGHTS "PriorityWeightJobSize=1000",
			CHECK_idle_weight));
	ck_assert(!finds(model, WEIGHTS "PriorityWeightJobSize=2000",
			 CHECK_idle_weight));
	ck_assert(!finds(model, WEIGHTS, CHECK_idle_weight));
	model_destroy(model);
}
END_TEST

START_TEST(age_is_idle_once_every_job_is_past_its_end)
{
	struct model *model = cluster(two_users);

	for (int i = 0; i < 40; i++)
		submit(model, "@light", 1, DAY + 3600 * i);
	ck_assert(
		finds(model, WEIGHTS "PriorityMaxAge=1-0", CHECK_idle_weight));
	ck_assert(
		!finds(model, WEIGHTS "PriorityMaxAge=2-0", CHECK_idle_weight));
	model_destroy(model);
}
END_TEST

/* Under strict a and b share 0.0004 of the band, or 400 points. */
START_TEST(age_overpowers_fairshare_among_heavy_accounts)
{
	struct model *model =
		cluster("a 1\n @a 1 40\nb 1\n @b 1 50\nidle 98\n @c 1 10\n");

	ck_assert(finds(model, WEIGHTS, CHECK_age));
	ck_assert(!finds(model, WEIGHTS "PriorityWeightAge=500", CHECK_age));
	ck_assert(!finds(model, WEIGHTS "Algorithm=fair_tree", CHECK_age));
	model_destroy(model);
}
END_TEST

START_TEST(the_advised_weights_suit_five_heavy_accounts_among_fifteen)
{
	char tree[512];
	size_t length = 0;
	struct model *model;

	for (int i = 0; i < 15; i++)
		length += snprintf(tree + length, sizeof(tree) - length,
				   "a%d 1\n @u%d 1 %d\n", i, i,
				   i < 5 ? 1000 + i : 10);
	model = cluster(tree);
	ck_assert(!finds(model, WEIGHTS, CHECK_age));
	ck_assert(finds(model, WEIGHTS "PriorityWeightAge=900000", CHECK_age));
	model_destroy(model);
}
END_TEST

START_TEST(a_wide_job_is_stuck_once_age_is_spent)
{
	struct model *model = cluster(two_users);
	struct job *wide;

	submit(model, "@light", 1, 0);
	wide = submit(model, "@heavy", 80, 8 * DAY);
	ck_assert(finds(model, WEIGHTS, CHECK_wide));
	ck_assert(!finds(model, WEIGHTS "PriorityMaxAge=9-0", CHECK_wide));
	ck_assert(
		!finds(model, WEIGHTS "PriorityWeightAge=900000", CHECK_wide));
	ck_assert(!finds(model, WEIGHTS "StarveWidth=0.9", CHECK_wide));
	ck_assert(!finds(model, WEIGHTS "StarveAfter=30-0", CHECK_wide));
	wide->blocked = true;
	ck_assert(!finds(model, WEIGHTS, CHECK_wide));
	model_destroy(model);
}
END_TEST

START_TEST(a_formula_can_fail_or_overflow)
{
	struct model *model = cluster(two_users);

	submit(model, "@light", 5, 0);
	ck_assert(finds(model, "Formula=ncpus/ngpus", CHECK_formula));
	ck_assert(!finds(model, "Formula=\"ncpus / ngpus if ngpus > 0 else 0\"",
			 CHECK_formula));
	ck_assert(finds(model, "Formula=ncpus*1e9", CHECK_overflow));
	ck_assert(!finds(model, "Formula=ncpus*8e8", CHECK_overflow));
	model_destroy(model);
}
END_TEST

void unit_add_tests(TCase *tests)
{
	tcase_add_test(tests,
		       a_weight_is_idle_if_the_order_is_the_same_without_it);
	tcase_add_test(tests, age_is_idle_once_every_job_is_past_its_end);
	tcase_add_test(tests, age_overpowers_fairshare_among_heavy_accounts);
	tcase_add_test(
		tests,
		the_advised_weights_suit_five_heavy_accounts_among_fifteen);
	tcase_add_test(tests, a_wide_job_is_stuck_once_age_is_spent);
	tcase_add_test(tests, a_formula_can_fail_or_overflow);
}
