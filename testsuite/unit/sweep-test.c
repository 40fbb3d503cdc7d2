/* Each figure that replay calls recomputed is changed in turn. The verdict must
 * be mismatch, unless a witness shows that rounding allows the new figure: with
 * every other figure of the input, or failing that, with its row and RawUsage.
 *
 * With SWEEP=all in the environment: every input and size, with the counts. */
#include "config.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/lookup.h"
#include "fit/replay.h"
#include "unit.h"
#include "witness.h"

/* In last digits, up and down. */
static const double all_sizes[] = {
	1, 2, 3, 5, 10, 30, 100, 1e3, 1e4, 1e5, 5e5
};
static const double few_sizes[] = { 2, 1e3 };

#define FILES_MAX 8

/* "" is the folder. The second has each figure only once. */
static const char *const views[][FILES_MAX] = {
	{ "" },
	{ "jobs.txt", "sprio-l.txt", "sshare-al.txt", "config.txt",
	  "partitions.txt", "nodes.txt", "qos.txt", "assoc.txt" },
	{ "sshare-a.txt", "sprio-l.txt" },
	{ "sshare-al.txt", "sprio.txt" },
	{ "sshare-al.txt", "sprio-l.txt" },
	{ "sshare-a.txt", "sprio.txt" },
	{ "sshare-alP.txt", "sprio-o.txt" },
	{ "sshare-a.txt" },
	{ "sshare-al.txt" },
};

#define FEW_VIEWS 3

static const char *const few_cases[] = {
	"08-classic-parent",
	"21-all-factors",
	"27-busy-cluster-partitions-up",
};

static const char *const other_cases[] = {
	"01-ft-flat-realjobs",
	"03-ft-deep",
	"04-classic-deep",
	"05-oblivious-deep",
	"07-ft-parent",
	"09-oblivious-parent",
	"10-ft-zero-shares",
	"11-classic-zero-shares",
	"13-ft-ties",
	"14-ft-partition-assocs",
	"16-ft-long-names",
	"17-jobsize-favor-large",
	"18-jobsize-favor-small",
	"20-tres-gpu",
	"23-no-normal-qos-tres-overflow",
	"24-job-states",
	"26-ft-decay-running",
	"29-ft-deleted-user",
	"30-v2411-ft-deep",
	"31-v2411-all-factors",
};

static const char *const pastes[] = {
	"../../contrib/examples/ticket/paste.txt",
	"quirks/changed-jobs.txt",
	"pastes/01-old-header-hidden-partitions.txt",
	"pastes/02-whole-table-on-one-line.txt",
	"pastes/03-grepped-scientific-truncated.txt",
	"pastes/04-indented-in-log-parent-user.txt",
	"pastes/09-parsable-zero-fairshare.txt",
	"pastes/10-overflowing-rawusage-html.txt",
	"pastes/11-sprio-2011-nice-wraparound.txt",
	"pastes/12-sprio-truncated-gpu-tres.txt",
	"pastes/14-ticket-one-user-holds-gpus.txt",
};

/* What is changed along with a term. */
enum along {
	ALONE,
	WITH_PRIORITY,
	ALONG_COUNT
};

struct run {
	struct fit *fit;
	struct replay *replay;
};

struct sweep {
	char name[256];
	struct snapshot *input; /* as read */
	struct run honest;
	const double *sizes;
	size_t size_count;
	size_t changes, missed, explained;
	/* By the rounding of the whole input, or at least of RawUsage. */
	size_t allowed, allowed_alone;
};

static bool is_full(void)
{
	return getenv("SWEEP") != NULL;
}

static void run_begin(struct run *run, const struct snapshot *input)
{
	run->fit = fit_snapshot(input, NULL);
	run->replay = run->fit ? replay_create(run->fit, NULL) : NULL;
	if (!run->replay)
		ck_abort_msg("out of memory");
}

static void run_end(struct run *run)
{
	replay_destroy(run->replay);
	fit_destroy(run->fit);
}

/* A priority that was set by hand shows no terms. */
static bool shows_no_terms(const struct recorded_job *row)
{
	for (int term = 0; term <= TERM_NICE; term++)
		if (fabs(row->points[term].value) > 0)
			return false;
	return true;
}

/* Without a listing of jobs, sprio may be of another pass than sshare, at which
 * a user had the rank of one who does not wait. */
static bool has_free_rank(const struct sweep *sweep,
			  const struct recorded_job *row)
{
	const struct fit *honest = sweep->honest.fit;
	const struct model *model = sweep->input->model;
	double points = row->points[TERM_FAIRSHARE].value, users = 0;

	for (size_t i = 0; i < model->assoc_count; i++)
		users += model->assocs[i].kind == KIND_USER;
	for (size_t i = 0; i < model->job_count; i++)
		if (model->jobs[i].recorded != row &&
		    model->jobs[i].recorded->points[TERM_FAIRSHARE].value ==
			    points)
			return false;

	double step = honest->policy->weight[TERM_FAIRSHARE] / users;
	return !(sweep->input->seen & SEEN_JOBS) &&
	       honest->policy->algorithm == ALGORITHM_FAIR_TREE && points > 0 &&
	       points < step * users + 1 &&
	       fabs(remainder(points, step)) <= 0.5;
}

/* honest says that a cluster can print the change for a reason of its own. */
static void judge(struct sweep *sweep, const void *recorded, const char *row,
		  const char *figure, double by, bool honest)
{
	struct run run;

	run_begin(&run, sweep->input);

	enum verdict verdict = run.replay->fit->verdict;
	run_end(&run);
	sweep->changes++;
	if (verdict == VERDICT_MISMATCH)
		return;

	if (honest && verdict == VERDICT_UNDETERMINED) {
		sweep->explained++;
		return;
	}
	if (witness_exists(sweep->input, sweep->honest.replay, NULL)) {
		sweep->allowed++;
		return;
	}

	bool own = witness_exists(sweep->input, sweep->honest.replay, recorded);
	sweep->allowed_alone += own;
	sweep->missed += !own;
	if (!own || is_full())
		printf("%s: %s of %s %+.0f: %s%s\n", sweep->name, figure, row,
		       by, own ? "alone " : "", verdict_name(verdict));
}

static double size_at(const struct sweep *sweep, size_t k)
{
	return (k % 2 ? -1 : 1) * sweep->sizes[k / 2];
}

static bool is_recomputed(struct comparison figure)
{
	return figure.basis == BASIS_RECOMPUTED && !isnan(figure.recorded);
}

/* That of the table, where JSON has more. */
static double last_digit(const struct figure *figure)
{
	double width = figure->below + figure->above;

	return fmax(pow(10, round(log10(width))), 1e-6);
}

static void sweep_share(struct sweep *sweep, size_t i, enum share_figure which)
{
	struct comparison marked = replay_share(sweep->honest.replay, i, which);
	/* The rows belong to the snapshot, which is ours. */
	struct recorded_assoc *row =
		(struct recorded_assoc *)sweep->input->model->assocs[i]
			.recorded;

	if (!is_recomputed(marked))
		return;

	struct figure *figures[] = { &row->norm_shares, &row->norm_usage,
				     &row->effective_usage, &row->level_fs,
				     &row->fairshare };
	struct figure *figure = figures[which], kept = *figure;
	for (size_t k = 0; k < 2 * sweep->size_count; k++) {
		*figure = isinf(kept.value) ? (struct figure){ 0, 5e-7F, 5e-7F }
					    : kept;
		figure->value += size_at(sweep, k) * last_digit(figure);
		if (figure->value >= 0)
			judge(sweep, row,
			      lookup_label(sweep->input->model, (int)i).text,
			      marked.name, size_at(sweep, k), false);
	}
	*figure = kept;
}

/* TRES is changed in one of its parts. Returns the changed figure. */
static double change_job(struct recorded_job *row, int which, size_t part,
			 enum along along, double by)
{
	struct recorded_tres *tres = (struct recorded_tres *)row->tres;
	static struct job_listing listing;

	if (which == JOB_REAL_PRIORITY) {
		listing = *row->listing;
		row->listing = &listing;
		return listing.real_priority += by;
	}
	if (which == JOB_PRIORITY || along == WITH_PRIORITY)
		row->priority.value += by;
	if (which == JOB_PRIORITY)
		return row->priority.value;
	row->points[which].value += by;
	if (which == TERM_TRES && part < row->tres_count)
		return tres[part].points.value += by;
	return row->points[which].value;
}

static void sweep_job(struct sweep *sweep, size_t i, int which, size_t part,
		      enum along along)
{
	const struct job *job = &sweep->input->model->jobs[i];
	struct comparison marked = replay_job(sweep->honest.replay, i, which);
	struct recorded_job *row = (struct recorded_job *)job->recorded;
	char name[64];

	if (!is_recomputed(marked) || (along && which >= TERM_COUNT))
		return;
	snprintf(name, sizeof(name), "%s%s", marked.name,
		 along ? " and PRIORITY" : "");
	for (size_t k = 0; k < 2 * sweep->size_count; k++) {
		const struct job_listing *listing = row->listing;
		double by = size_at(sweep, k);

		/* A priority of 0 is a hold. */
		if (change_job(row, which, part, along, by) >=
		    (which >= TERM_COUNT))
			judge(sweep, row, job->id, name, by,
			      shows_no_terms(row) ||
				      (which == TERM_FAIRSHARE && along &&
				       has_free_rank(sweep, row)));
		change_job(row, which, part, along, -by);
		row->listing = listing;
	}
}

static void sweep_figures(struct sweep *sweep)
{
	const struct model *model = sweep->input->model;

	for (size_t i = 0; i < model->assoc_count; i++)
		for (int which = 0; which < SHARE_ORDER; which++)
			sweep_share(sweep, i, which);
	for (size_t i = 0; i < model->job_count; i++) {
		for (int along = 0; along < ALONG_COUNT; along++) {
			for (int which = 0; which < JOB_FIGURES; which++)
				sweep_job(sweep, i, which, 0, along);
			for (size_t part = 1;
			     part < model->jobs[i].recorded->tres_count; part++)
				sweep_job(sweep, i, TERM_TRES, part, along);
		}
	}
}

/* Returns the sweep for its counts. */
static struct sweep sweep_input(const char *folder, const char *const *files,
				size_t count)
{
	struct sweep sweep = {
		.input = unit_read(folder, files, count),
		.sizes = is_full() ? all_sizes : few_sizes,
		.size_count =
			is_full() ? COUNT_OF(all_sizes) : COUNT_OF(few_sizes),
	};

	snprintf(sweep.name, sizeof(sweep.name), "%s%s %s", folder, files[0],
		 count > 1 && files[1] ? files[1] : "");
	run_begin(&sweep.honest, sweep.input);
	ck_assert_int_ne(sweep.honest.replay->fit->verdict, VERDICT_MISMATCH);
	sweep_figures(&sweep);
	run_end(&sweep.honest);
	snapshot_destroy(sweep.input);
	if (is_full())
		printf("total %zu changes, %zu allowed, %zu alone, %zu "
		       "explained, %zu missed: %s\n",
		       sweep.changes, sweep.allowed, sweep.allowed_alone,
		       sweep.explained, sweep.missed, sweep.name);
	fflush(stdout);
	return sweep;
}

START_TEST(a_false_figure_of_a_cluster_is_a_mismatch)
{
	size_t few = COUNT_OF(few_cases), missed = 0;
	char folder[64];

	snprintf(folder, sizeof(folder), "snapshots/%s/",
		 (size_t)_i < few ? few_cases[_i] : other_cases[_i - few]);
	for (size_t k = 0; k < (is_full() ? COUNT_OF(views) : FEW_VIEWS); k++) {
		struct sweep sweep = sweep_input(folder, views[k], FILES_MAX);

		/* Marking less as recomputed is no way to pass. */
		ck_assert_uint_ge(sweep.changes, 100);
		missed += sweep.missed;
	}
	ck_assert_uint_eq(missed, 0);
}
END_TEST

START_TEST(a_false_figure_of_a_paste_is_a_mismatch)
{
	ck_assert_uint_eq(sweep_input("", &pastes[_i], 1).missed, 0);
}
END_TEST

void unit_add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, a_false_figure_of_a_cluster_is_a_mismatch, 0,
			    COUNT_OF(few_cases) +
				    (is_full() ? COUNT_OF(other_cases) : 0));
	tcase_add_loop_test(tests, a_false_figure_of_a_paste_is_a_mismatch, 0,
			    COUNT_OF(pastes));
}
