/* The report's section on who holds the GPUs. */
#include "config.h"

#include "cmd/report/report.h"

#include <math.h>

#include "analysis/queue.h"
#include "render/output/table.h"
#include "util/array.h"
#include "util/compare.h"

/* The GPUs of one association and those below it. */
struct holder {
	int assoc; /* -1 for jobs whose account is not in the tree */
	double held, wanted;
	struct job_tally running, waiting;
};

static void add_job(struct holder *holder, const struct job *job)
{
	if (job->phase == PHASE_RUNNING) {
		if (job_tally_add(&holder->running, job))
			holder->held += job->gpus;
	} else if (job_tally_add(&holder->waiting, job)) {
		holder->wanted += job->gpus * (double)job_task_count(job);
	}
}

static int most_held_first(const void *left, const void *right)
{
	const struct holder *a = left, *b = right;
	int order = compare_numbers(b->held, a->held);

	if (!order)
		order = compare_numbers(b->wanted, a->wanted);
	return order ? order : compare_numbers(a->assoc, b->assoc);
}

/* Sort those who have GPU jobs to the front, and return how many they are. */
static size_t rank_holders(struct holder *holders, size_t count)
{
	size_t kept = 0;

	for (size_t i = 0; i < count; i++)
		if (holders[i].held + holders[i].wanted > 0)
			holders[kept++] = holders[i];
	ARRAY_SORT(holders, kept, most_held_first);
	return kept;
}

static struct label name_of(const struct model *model,
			    const struct holder *holder)
{
	return holder->assoc < 0 ? (struct label){ "(not in the tree)" }
				 : lookup_label(model, holder->assoc);
}

static void draw_table(const struct report *report, const char *heading,
		       const struct holder *holders, size_t count)
{
	const struct table_column columns[] = {
		{ heading, COLUMN_TEXT },
		{ "GPUs held", COLUMN_NUMBER },
		{ "Running", COLUMN_NUMBER },
		{ "GPUs waited for", COLUMN_NUMBER },
		{ "Waiting", COLUMN_NUMBER },
	};
	struct table *table =
		table_begin(report->out, columns, COUNT_OF(columns));

	for (const struct holder *at = holders; at < holders + count; at++) {
		if (!table_row(table))
			continue;
		table_text(table, name_of(report->model, at).text);
		table_number(table, at->held, 0);
		table_text(table,
			   word_jobs(at->running.jobs, at->running.tasks).text);
		table_number(table, at->wanted, 0);
		table_text(table,
			   word_jobs(at->waiting.jobs, at->waiting.tasks).text);
	}
	table_end(table);
}

static void draw_chart(const struct report *report,
		       const struct holder *accounts, size_t count, double held)
{
	const struct chart chart = {
		.title = "Shares against the GPUs that are held now",
		.caption = "This is one moment. Fairshare evens out usage over "
			   "days and weeks.",
		.x.unit = AXIS_PERCENT,
	};
	struct report_rows rows = { 0 };

	for (size_t i = 0; i < count && i < REPORT_CHART_ROWS; i++) {
		int assoc = accounts[i].assoc;

		report_row(&rows, "%s",
			   name_of(report->model, &accounts[i]).text);
		rows.values[0][i] =
			assoc < 0 ? NAN : report->standings[assoc].level_shares;
		rows.values[1][i] = accounts[i].held / held;
	}
	report_bars(report, &chart, &rows, "Shares", "GPUs held");
}

/* 0 unless the input lists the nodes. */
static double cluster_gpus(const struct snapshot *snapshot)
{
	double gpus = 0;

	for (size_t i = 0; i < snapshot->node_group_count; i++)
		gpus += snapshot->node_groups[i].gpus *
			fmax(snapshot->node_groups[i].nodes, 1);
	return gpus;
}

static void introduce(const struct report *report, const struct holder *all,
		      const struct holder *top_user)
{
	double gpus = cluster_gpus(report->shown->snapshot);
	PROSE(text);

	prose_add(&text, "%s hold %.0f",
		  report->race->waits->knows_running
			  ? "Running jobs"
			  : "The running jobs that the input shows",
		  all->held);
	if (gpus > 0 && gpus >= all->held)
		prose_add(&text, " of the cluster's %.0f", gpus);
	prose_add(&text, " GPUs.");
	if (top_user->held > 0)
		prose_sentence(&text, "The user with most is %s, with %.0f.",
			       name_of(report->model, top_user).text,
			       top_user->held);
	if (all->wanted > 0)
		prose_sentence(
			&text, "Another %.0f are waited for, by %s.",
			all->wanted,
			word_jobs(all->waiting.jobs, all->waiting.tasks).text);
	output_paragraph(report->out, "%s", text.text);
}

/* users has a holder for each association, and accounts for each top account
 * and one more. */
static void draw_section(const struct report *report, struct holder *users,
			 struct holder *accounts)
{
	const struct model *model = report->model;
	struct holder all = { 0 };
	size_t user_count, account_count;

	for (size_t i = 0; i < model->assoc_count; i++)
		users[i].assoc = (int)i;
	for (size_t i = 0; i <= report->branches.count; i++)
		accounts[i].assoc = i ? report->branches.items[i - 1] : -1;
	for (size_t i = 0; i < model->job_count; i++) {
		const struct job *job = &model->jobs[i];
		bool placed = job->assoc >= 0 && report->branches.count > 0;

		if (!(job->gpus > 0) || job->phase == PHASE_FINISHED)
			continue;
		add_job(&all, job);
		add_job(&accounts[placed ? report->branches.of[job->assoc] + 1
					 : 0],
			job);
		if (job->assoc >= 0)
			add_job(&users[job->assoc], job);
	}
	if (all.held + all.wanted == 0)
		return;
	user_count = rank_holders(users, model->assoc_count);
	account_count = rank_holders(accounts, report->branches.count + 1);
	page_section(report->page, "GPUs");
	introduce(report, &all, user_count ? users : &(struct holder){ 0 });
	if (!report->branches.count || !user_count)
		return;
	if (all.held > 0)
		draw_chart(report, accounts, account_count, all.held);
	draw_table(report, "Account", accounts, account_count);
	page_fold(report->page, "User by user");
	draw_table(report, "User", users, user_count);
	page_close(report->page);
}

void report_gpus(const struct report *report)
{
	SCRATCH(struct holder, users, report->model->assoc_count);
	SCRATCH(struct holder, accounts, report->branches.count + 1);

	if (users && accounts)
		draw_section(report, users, accounts);
	else
		report->out->failed = true;
}
