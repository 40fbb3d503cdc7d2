/* Random clusters are ranked, printed as sshare and sprio would, and fitted.
 * SEEDS in the environment asks for more of them; some of those are too thin
 * for a verdict. */
#include "config.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/score/scores.h"
#include "fit/replay.h"
#include "sim/stats/random.h"
#include "unit.h"

#define WEIGHT 100000
#define SEEDS 20

/* Trees that are hard to fit: one account has nearly all the usage or nearly
 * none, those that have grown are under ticket's floor, or traces of usage
 * decide. */
static const int hard_seeds[] = { 945,  1317, 428,  521,  790,  930, 1014, 1605,
				  2401, 2729, 2954, 44,   46,   49,  63,   64,
				  72,   74,   92,   130,  138,  146, 150,  177,
				  190,  208,  222,  226,  240,  250, 257,  288,
				  341,  352,  209,  262,  408,  557, 724,  910,
				  1004, 1256, 812,  1242, 1688, 683, 1791 };

/* How a cluster is printed. */
struct view {
	enum algorithm algorithm;
	bool level;   /* Fair Tree's layout, which priority/ticket has too */
	bool verbose; /* sshare -l */
	bool partial; /* one top-level account, without the root */
	bool busy;    /* a job has ended since the pass */
	bool swamped; /* several have, with up to a tenth of all usage each */
};

static const struct view views[] = {
	{ ALGORITHM_FAIR_TREE, true },        { ALGORITHM_STRICT, true },
	{ ALGORITHM_TICKET, true },           { ALGORITHM_CLASSIC, true },
	{ ALGORITHM_DEPTH_OBLIVIOUS, true },  { ALGORITHM_CLASSIC, false },
	{ ALGORITHM_DEPTH_OBLIVIOUS, false }, { ALGORITHM_SPREAD, true },
};

struct cluster {
	struct rng rng;
	struct model *model;
	struct scores *scores;
};

static int pick(struct cluster *cluster, int count)
{
	return (int)rng_below(&cluster->rng, (uint64_t)count);
}

/* Idle, faded, round and so likely to tie, or anything. */
static double any_usage(struct cluster *cluster)
{
	switch (pick(cluster, 10)) {
	case 0:
	case 1:
		return 0;
	case 2:
		return 1000.0 * (1 + pick(cluster, 2));
	case 3:
		return pow(10, 1 - 9 * rng_uniform(&cluster->rng));
	default:
		return pow(10, 2 + 6 * rng_uniform(&cluster->rng));
	}
}

static void charge(struct model *model, int assoc, double usage)
{
	for (; assoc >= 0; assoc = model->assocs[assoc].parent)
		model->assocs[assoc].usage += usage;
}

static int add_member(struct cluster *cluster, int parent, bool user)
{
	struct model *model = cluster->model;
	char name[16];

	snprintf(name, sizeof(name), "%c%zu", user ? 'u' : 'a',
		 model->assoc_count);

	int i = model_add_assoc(model, parent,
				user ? model->assocs[parent].account : name,
				user ? name : NULL);
	ck_assert_int_ge(i, 0);
	model->assocs[i].shares = pick(cluster, 20) ? 1 + pick(cluster, 4) : 0;
	model->assocs[i].uses_parent = parent > 0 && !pick(cluster, 15);
	model->assocs[i].visit_order = pick(cluster, 100);
	model->assocs[i].usage = 0;
	if (user)
		charge(model, i, any_usage(cluster));
	return i;
}

static void grow_tree(struct cluster *cluster)
{
	struct model *model = cluster->model;
	int accounts[16] = { 0 }, count = 1;

	ck_assert_int_eq(model_add_assoc(model, -1, "root", NULL), 0);
	ck_assert_int_eq(model_add_assoc(model, 0, "root", "root"), 1);
	model->assocs[0].usage = model->assocs[1].usage = 0;
	model->assocs[1].shares = 1;
	for (int wanted = 5 + pick(cluster, 6); count < wanted; count++) {
		accounts[count] = add_member(
			cluster, count < 4 ? 0 : accounts[pick(cluster, count)],
			false);
		for (int users = pick(cluster, 10) ? 2 + pick(cluster, 4) : 0;
		     users; users--)
			add_member(cluster, accounts[count], true);
	}
}

static void cluster_create(struct cluster *cluster, int seed,
			   enum algorithm algorithm)
{
	struct policy policy = unit_policy("PriorityWeightFairshare=100000");

	rng_seed(&cluster->rng, (uint64_t)seed, 0);
	cluster->model = model_create();
	ck_assert_ptr_nonnull(cluster->model);
	grow_tree(cluster);
	for (int i = 2; (size_t)i < cluster->model->assoc_count; i++) {
		if (cluster->model->assocs[i].kind != KIND_USER ||
		    !pick(cluster, 3))
			continue;

		int row = model_add_job(cluster->model,
					cluster->model->assocs[i].user);
		ck_assert_int_ge(row, 0);
		cluster->model->jobs[row].assoc = i;
		cluster->model->jobs[row].site =
			cluster->model->jobs[row].nice = 0;
	}
	policy.algorithm = algorithm;
	cluster->scores = scores_create(cluster->model, &policy, NULL);
	ck_assert_ptr_nonnull(cluster->scores);
}

static void cluster_destroy(struct cluster *cluster)
{
	scores_destroy(cluster->scores);
	model_destroy(cluster->model);
}

static struct figure rounded(double value, double unit)
{
	return (struct figure){ isinf(value) ? value
					     : round(value / unit) * unit,
				(float)(unit / 2), (float)(unit / 2) };
}

static struct figure cut(double value)
{
	return (struct figure){ floor(value), 0, 1 };
}

static void print_row(struct recorded_assoc *row, const struct assoc *assoc,
		      const struct standing *standing, const struct view *view)
{
	bool root = assoc->parent < 0;

	row->raw_usage = cut(assoc->usage);
	row->norm_shares = rounded(!view->level ? standing->shares
				   : root       ? 0
						: standing->level_shares,
				   1e-6);
	row->effective_usage = rounded(standing->effective_usage, 1e-6);
	if (assoc->kind == KIND_USER || !view->level)
		row->fairshare = rounded(standing->factor, 1e-6);
	if (view->verbose && !root)
		row->norm_usage = rounded(standing->usage, 1e-6);
	if (view->verbose && view->level && !root && !assoc->uses_parent)
		row->level_fs = rounded(standing->level_fs, 1e-6);
}

static void print_job(struct model *model, const struct terms *terms,
		      const char *id, int assoc)
{
	int index = model_add_job(model, id);
	struct recorded_job *row = recorded_job_create(model);

	ck_assert(index >= 0 && row);
	row->in_sprio = true;
	row->priority = cut(terms->priority);
	row->points[TERM_FAIRSHARE] = rounded(terms->points[TERM_FAIRSHARE], 1);
	row->points[TERM_NICE] = rounded(0, 1);
	model->jobs[index].recorded = row;
	model->jobs[index].assoc = assoc;
	model->jobs[index].user = model->assocs[assoc].user;
	model->jobs[index].account = model->assocs[assoc].account;
}

static struct snapshot *print(const struct cluster *cluster,
			      const struct view *view)
{
	const struct standing *standings =
		ranking_standings(scorer_ranking(cluster->scores->scorer, -1));
	const struct model *whole = cluster->model;
	struct snapshot *snapshot = snapshot_create();
	int shown[128] = { 0 };

	ck_assert_ptr_nonnull(snapshot);
	ck_assert_int_eq(model_add_assoc(snapshot->model, -1, "root", NULL), 0);
	for (size_t i = view->partial; i < whole->assoc_count; i++) {
		const struct assoc *assoc = &whole->assocs[i];
		struct recorded_assoc *row =
			recorded_assoc_create(snapshot->model);

		if (view->partial && i != 2 && !shown[assoc->parent])
			continue;
		if (i)
			shown[i] = model_add_assoc(snapshot->model,
						   shown[assoc->parent],
						   assoc->account, assoc->user);
		ck_assert(shown[i] >= 0 && row);
		print_row(row, assoc, &standings[i], view);

		struct assoc *copy = &snapshot->model->assocs[shown[i]];
		copy->recorded = row;
		copy->usage = row->raw_usage.value;
		copy->uses_parent = assoc->uses_parent;
		copy->shares = assoc->uses_parent ? NAN : assoc->shares;
	}
	for (size_t i = 0; i < whole->job_count; i++)
		if (shown[whole->jobs[i].assoc])
			print_job(snapshot->model, &cluster->scores->jobs[i],
				  whole->jobs[i].id,
				  shown[whole->jobs[i].assoc]);
	return snapshot;
}

static void show_figure(struct figure figure, int decimals)
{
	if (isnan(figure.value))
		printf("|");
	else
		printf("|%.*f", decimals, figure.value);
}

/* As sshare -P would, for 'sticket replay'. */
static void show_rows(const struct model *model, int parent, int depth)
{
	for (int i = 0; (size_t)i < model->assoc_count; i++) {
		const struct assoc *assoc = &model->assocs[i];
		const struct recorded_assoc *row = assoc->recorded;

		if (assoc->parent != parent)
			continue;
		if (row) {
			printf("%*s%s|%s", depth, "", assoc->account,
			       assoc->user ? assoc->user : "");
			if (assoc->uses_parent)
				printf("|parent");
			else
				show_figure((struct figure){ assoc->shares },
					    0);
			show_figure(row->norm_shares, 6);
			show_figure(row->raw_usage, 0);
			show_figure(row->norm_usage, 6);
			show_figure(row->effective_usage, 6);
			show_figure(row->fairshare, 6);
			show_figure(row->level_fs, 6);
			printf("\n");
		}
		show_rows(model, i, depth + (row != NULL));
	}
}

static void show_listing(struct snapshot *snapshot)
{
	printf("Account|User|RawShares|NormShares|RawUsage|NormUsage|"
	       "EffectvUsage|FairShare|LevelFS\n");
	show_rows(snapshot->model, -1, 0);
	printf("\nJOBID|USER|PRIORITY|FAIRSHARE|NICE\n");
	for (size_t i = 0; i < snapshot->model->job_count; i++) {
		const struct job *job = &snapshot->model->jobs[i];

		printf("%zu|%s|%.0f|%.0f|0\n", i + 1, job->user,
		       job->recorded->priority.value,
		       job->recorded->points[TERM_FAIRSHARE].value);
	}
	snapshot_destroy(snapshot);
}

struct outcome {
	enum verdict verdict;
	bool names_algorithm; /* as the one, or as one that fits as well */
};

static struct outcome replay_of(struct snapshot *snapshot,
				enum algorithm algorithm)
{
	struct fit *fit = fit_snapshot(snapshot, NULL);
	struct replay *replay = fit ? replay_create(fit, NULL) : NULL;

	ck_assert_ptr_nonnull(replay);

	struct outcome outcome = { replay->fit->verdict,
				   fit->policy->algorithm == algorithm ||
					   (fit->rivals & BIT(algorithm)) };
	replay_destroy(replay);
	fit_destroy(fit);
	snapshot_destroy(snapshot);
	return outcome;
}

static size_t count_wrong(struct view view, bool decisive)
{
	const char *more = getenv("SEEDS");
	size_t seeds = more ? strtoul(more, NULL, 10) : SEEDS, wrong = 0;

	for (size_t k = 0; k < seeds + COUNT_OF(hard_seeds); k++) {
		int seed = k < seeds ? (int)k : hard_seeds[k - seeds];
		struct cluster cluster;

		cluster_create(&cluster, seed, view.algorithm);
		view.verbose = seed % 2;
		if (view.busy) {
			const struct job *job = cluster.model->jobs;

			charge(cluster.model, job->assoc,
			       cluster.model->assocs[0].usage * 1e-4 *
				       (1 + seed % 7));
		}

		for (int n = 0; view.swamped && n < 1 + seed % 3; n++)
			charge(cluster.model,
			       cluster.model
				       ->jobs[pick(
					       &cluster,
					       (int)cluster.model->job_count)]
				       .assoc,
			       cluster.model->assocs[0].usage *
				       pow(10,
					   -1 - 2 * rng_uniform(&cluster.rng)));

		struct outcome outcome =
			replay_of(print(&cluster, &view), view.algorithm);
		if (outcome.verdict == VERDICT_MATCH
			    ? outcome.names_algorithm
			    : outcome.verdict != VERDICT_MISMATCH &&
				      (!decisive || more)) {
			cluster_destroy(&cluster);
			continue;
		}
		printf("seed %d, %s%s%s%s: %s\n", seed,
		       algorithm_name(view.algorithm),
		       view.level ? ", level" : "",
		       view.partial ? ", partial" : "",
		       view.busy      ? ", busy"
		       : view.swamped ? ", swamped"
				      : "",
		       verdict_name(outcome.verdict));
		show_listing(print(&cluster, &view));
		cluster_destroy(&cluster);
		wrong++;
	}
	fflush(stdout);
	return wrong;
}

START_TEST(a_whole_tree_matches_under_its_algorithm)
{
	ck_assert_uint_eq(count_wrong(views[_i], true), 0);
}
END_TEST

START_TEST(one_account_alone_is_no_mismatch)
{
	struct view view = views[_i];

	view.partial = true;
	ck_assert_uint_eq(count_wrong(view, false), 0);
}
END_TEST

START_TEST(usage_since_the_pass_is_no_mismatch)
{
	struct view view = views[_i];

	view.busy = true;

	size_t wrong = count_wrong(view, false);
	view.partial = true;
	ck_assert_uint_eq(wrong + count_wrong(view, false), 0);
}
END_TEST

START_TEST(much_usage_since_the_pass_is_no_mismatch)
{
	struct view view = views[_i];

	view.swamped = true;

	size_t wrong = count_wrong(view, false);
	view.partial = true;
	ck_assert_uint_eq(wrong + count_wrong(view, false), 0);
}
END_TEST

/* The figures belong to the snapshot, which is ours. */
static void falsify(const struct figure *figure, double by)
{
	((struct figure *)figure)->value += by;
}

START_TEST(one_false_figure_is_a_mismatch)
{
	struct view view = views[_i];

	view.verbose = true;
	for (int seed = 0; seed < 2 * SEEDS; seed++) {
		struct cluster cluster;

		cluster_create(&cluster, seed, view.algorithm);

		struct snapshot *snapshot = print(&cluster, &view);
		const struct job *job = &snapshot->model->jobs[pick(
			&cluster, (int)snapshot->model->job_count)];
		snapshot->policy.weight[TERM_FAIRSHARE] = WEIGHT;
		if (seed % 2) {
			falsify(&snapshot->model->assocs[job->assoc]
					 .recorded->fairshare,
				0.001);
		} else {
			falsify(&job->recorded->points[TERM_FAIRSHARE], 3);
			falsify(&job->recorded->priority, 3);
		}
		cluster_destroy(&cluster);
		ck_assert_msg(replay_of(snapshot, view.algorithm).verdict ==
				      VERDICT_MISMATCH,
			      "seed %d", seed);
	}
}
END_TEST

void unit_add_tests(TCase *tests)
{
	int count = COUNT_OF(views);

	tcase_add_loop_test(tests, a_whole_tree_matches_under_its_algorithm, 0,
			    count);
	tcase_add_loop_test(tests, one_account_alone_is_no_mismatch, 0, count);
	tcase_add_loop_test(tests, usage_since_the_pass_is_no_mismatch, 0,
			    count);
	tcase_add_loop_test(tests, much_usage_since_the_pass_is_no_mismatch, 0,
			    count);
	tcase_add_loop_test(tests, one_false_figure_is_a_mismatch, 0, count);
}
