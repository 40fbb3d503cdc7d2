/* Every figure that replay calls recomputed is really checked. */
#include "config.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "analysis/inversion.h"
#include "fit/replay.h"
#include "unit.h"

static const char *const cases[] = {
	"08-classic-parent",
	"10-ft-zero-shares",
	"21-all-factors",
};

static struct snapshot *read_case(const char *name)
{
	static const char *const files[] = {
		"sshare-almP.txt", "sprio-o.txt", "config.txt", "jobs.txt",
		"partitions.txt",  "nodes.txt",   "qos.txt",    "assoc.txt",
	};
	char folder[64];

	snprintf(folder, sizeof(folder), "snapshots/%s/", name);
	return unit_read(folder, files, COUNT_OF(files));
}

struct run {
	struct snapshot *snapshot;
	struct fit *fit;
	struct replay *replay;
};

static struct run run_begin(struct snapshot *snapshot)
{
	struct run run = { snapshot, fit_snapshot(snapshot, NULL) };

	ck_assert_ptr_nonnull(run.fit);
	run.replay = replay_create(run.fit, NULL);
	ck_assert_ptr_nonnull(run.replay);
	return run;
}

static enum verdict run_end(struct run run)
{
	enum verdict verdict = run.replay->fit->verdict;

	replay_destroy(run.replay);
	fit_destroy(run.fit);
	snapshot_destroy(run.snapshot);
	return verdict;
}

/* The rows belong to the snapshot, which is ours. */
static void shift(const struct figure *figure, double by)
{
	((struct figure *)figure)->value += by;
}

/* Beyond the figure's own rounding, and that of the usage behind it. */
static void falsify_share(const struct assoc *assoc, enum share_figure which)
{
	const struct recorded_assoc *row = assoc->recorded;
	const struct figure *figures[] = { &row->norm_shares, &row->norm_usage,
					   &row->effective_usage,
					   &row->level_fs, &row->fairshare };
	struct figure *figure = (struct figure *)figures[which];

	if (isinf(figure->value))
		*figure = (struct figure){ 5, 5e-7F, 5e-7F };
	else
		shift(figure, 0.001 + 0.02 * figure->value);
}

/* The sum is kept right, so that only recomputing can tell. */
static void falsify_job(const struct job *job, int which)
{
	struct recorded_job *row = (struct recorded_job *)job->recorded;
	static struct job_listing listing;

	if (which != JOB_PRIORITY)
		shift(&row->points[which], 3);
	shift(&row->priority, 3);
	listing = *row->listing;
	listing.real_priority += 3;
	row->listing = &listing;
	row->factors = NULL;
}

/* An estimate is held to its figure too, where the change is as large as here.
 */
static bool is_recomputed(struct comparison figure)
{
	return figure.basis == BASIS_RECOMPUTED
		       ? !isnan(figure.recorded)
		       : figure.basis == BASIS_ESTIMATED && figure.checked;
}

START_TEST(a_false_figure_of_sshare_is_a_mismatch)
{
	struct run honest = run_begin(read_case(cases[_i]));
	size_t tried = 0;

	for (size_t i = 0; i < honest.fit->model->assoc_count; i++) {
		for (int which = 0; which < SHARE_ORDER; which++) {
			if (!is_recomputed(
				    replay_share(honest.replay, i, which)))
				continue;

			struct snapshot *snapshot = read_case(cases[_i]);
			falsify_share(&snapshot->model->assocs[i], which);
			ck_assert_msg(run_end(run_begin(snapshot)) ==
					      VERDICT_MISMATCH,
				      "%s: row %zu, figure %d", cases[_i], i,
				      which);
			tried++;
		}
	}
	ck_assert_uint_ge(tried, 3 * (honest.fit->model->assoc_count - 1));
	ck_assert_int_eq(run_end(honest), VERDICT_MATCH);
}
END_TEST

START_TEST(a_false_figure_of_sprio_is_a_mismatch)
{
	struct run honest = run_begin(read_case(cases[_i]));
	size_t tried = 0;

	for (size_t i = 0; i < honest.fit->model->job_count; i++) {
		for (int which = 0; which <= JOB_PRIORITY; which++) {
			struct comparison figure =
				replay_job(honest.replay, i, which);

			/* Of the columns that have no weight, one job's will
			 * do. */
			if (!is_recomputed(figure) ||
			    (i && figure.recorded == 0))
				continue;

			struct snapshot *snapshot = read_case(cases[_i]);
			falsify_job(&snapshot->model->jobs[i], which);
			ck_assert_msg(run_end(run_begin(snapshot)) ==
					      VERDICT_MISMATCH,
				      "%s: row %zu, %s", cases[_i], i,
				      figure.name);
			tried++;
		}
	}
	ck_assert_uint_ge(tried, 2 * honest.fit->model->job_count);
	ck_assert_int_eq(run_end(honest), VERDICT_MATCH);
}
END_TEST

START_TEST(one_wrong_span_does_not_move_the_consensus)
{
	struct bounds spans[] = {
		{ 8, 12 }, { 40, 41 }, { NAN, NAN }, { 9, 20 }, { 0, 11 }
	};
	struct bounds shared = bounds_consensus(spans, COUNT_OF(spans));

	ck_assert_double_eq(shared.low, 9);
	ck_assert_double_eq(shared.high, 11);
	ck_assert_double_eq(bounds_roundest(shared), 10);
	ck_assert_double_eq(bounds_roundest((struct bounds){ 8540, 10439 }),
			    10000);
	ck_assert(!bounds_known(bounds_consensus(spans, 0)));
}
END_TEST

START_TEST(inversions_are_found_widest_first)
{
	/* By usage per share: light, then even and twin, which tie, then heavy.
	 */
	struct model *model =
		unit_tree("heavy 1\n @h 1 900\n"
			  "light 1\n @a 1 10\n @b 1 90\n @away 1 0\n"
			  "even 2\n @e 1 400\n"
			  "twin 1\n @t 1 200\n");
	struct ranking *ranking = ranking_create(model);
	double factors[16];
	size_t count;

	ck_assert_ptr_nonnull(ranking);
	ranking_run(ranking, &(struct rank_options){ ALGORITHM_CLASSIC, 1,
						     .tres = RANK_RAW_USAGE });
	for (size_t i = 0; i < COUNT_OF(factors); i++)
		factors[i] = NAN;
	factors[unit_assoc(model, "@a")] = 0.9;
	factors[unit_assoc(model, "@b")] = 0.25;
	factors[unit_assoc(model, "@e")] = 0.125;
	factors[unit_assoc(model, "@t")] = 0.5;
	factors[unit_assoc(model, "@h")] = 0.75;

	struct inversion *found =
		inversions_find(model, ranking, factors, &count);
	ck_assert_uint_eq(count, 2);
	ck_assert_int_eq(found[0].winner, unit_assoc(model, "@h"));
	ck_assert_int_eq(found[0].less_served, unit_assoc(model, "even"));
	ck_assert_double_eq(found[0].gap, 0.625);
	ck_assert_int_eq(found[1].more_served, unit_assoc(model, "twin"));
	ck_assert_int_eq(found[1].loser, unit_assoc(model, "@b"));
	free(found);
	ranking_destroy(ranking);
	model_destroy(model);
}
END_TEST

void unit_add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, a_false_figure_of_sshare_is_a_mismatch, 0,
			    COUNT_OF(cases));
	tcase_add_loop_test(tests, a_false_figure_of_sprio_is_a_mismatch, 0,
			    COUNT_OF(cases));
	tcase_add_test(tests, one_wrong_span_does_not_move_the_consensus);
	tcase_add_test(tests, inversions_are_found_widest_first);
}
