/* The report's section on the waiting jobs. */
#include "config.h"

#include "cmd/report/report.h"

#include <math.h>

#include "analysis/lookup.h"
#include "analysis/queue.h"
#include "render/chart/chart.h"
#include "render/output/table.h"
#include "util/array.h"
#include "core/score/demand.h"

#define PARTITIONS_SHOWN 8

/* The queue of one partition. */
struct lane {
	const char *name;
	const size_t *rows;
	size_t count, tasks;
};

/* One job with a huge nice value must not squeeze all others out of sight: the
 * axis reaches no further below 0 than half as far as above. */
static void limit_depth(struct axis *axis, double least, double most)
{
	if (most > 0 && least < -most / 2) {
		axis->min = -most / 2;
		axis->max = most;
		axis->label = "points; cut off on the left";
	}
}

/* One box for each term: its points over all waiting jobs. The guard's would
 * dwarf the rest. */
static void draw_spread(const struct report *report,
			const struct ordered_queue *queue, const bool *used)
{
	struct chart chart = {
		.title = "What each term gives the jobs in the race",
		.caption =
			"The box holds half of the jobs, the whiskers all. A "
			"term decides by its width, not by its size: what "
			"all jobs get alike moves none.",
		.x = { .label = "points", .from_zero = true },
	};
	SCRATCH(double, points, queue->count);
	const char *labels[TERM_COUNT];
	struct box boxes[TERM_COUNT];
	struct chart_rows rows = { .labels = labels };
	double least = 0, most = 0;

	report->out->failed |= !points;
	for (int term = 0; points && term < TERM_LIFT; term++) {
		if (!used[term])
			continue;
		for (size_t i = 0; i < queue->count; i++)
			points[i] = report->scores->jobs[queue->rows[i]]
					    .points[term];
		labels[rows.count] = prose_term((enum term)term);
		boxes[rows.count] = box_of(points, queue->count);
		least = fmin(least, boxes[rows.count].low);
		most = fmax(most, boxes[rows.count++].high);
	}
	limit_depth(&chart.x, least, most);
	if (rows.count > 1 && queue->count > 1)
		chart_boxes(report->page, &chart, &rows,
			    &(struct box_series){ .boxes = boxes }, 1);
}

/* The place, from 0, of a chart's row: a long queue shows its head, then even
 * steps to its tail. */
static size_t place_of_row(size_t row, size_t count)
{
	size_t head = REPORT_CHART_ROWS / 2;

	if (count <= REPORT_CHART_ROWS || row < head)
		return row;
	return head - 1 +
	       (row - head + 1) * (count - head) / (REPORT_CHART_ROWS - head);
}

static void fit_stacks(struct axis *axis, const struct bar_series *series,
		       size_t rows)
{
	double least = 0, most = 0;

	for (size_t row = 0; row < rows; row++) {
		double below = 0, above = 0;

		for (int term = 0; term < TERM_LIFT; term++) {
			below += fmin(series[term].values[row], 0);
			above += fmax(series[term].values[row], 0);
		}
		least = fmin(least, below);
		most = fmax(most, above);
	}
	limit_depth(axis, least, most);
}

static void draw_stacks(const struct report *report, const struct lane *lane)
{
	double points[TERM_LIFT][REPORT_CHART_ROWS];
	struct bar_series series[TERM_LIFT];
	struct report_rows rows = { 0 };
	struct chart chart = { .title = "What each priority is made of",
			       .x.label = "points" };

	if (lane->count > REPORT_CHART_ROWS)
		chart.caption =
			"The head of the queue, then jobs at even steps "
			"down to its tail.";
	for (size_t i = 0; i < lane->count && i < REPORT_CHART_ROWS; i++) {
		size_t place = place_of_row(i, lane->count);
		const struct job *job = &report->model->jobs[lane->rows[place]];
		const struct terms *terms =
			&report->scores->jobs[lane->rows[place]];

		report_row(&rows, "#%zu%s: job %s, %s", place + 1,
			   terms->points[TERM_LIFT] > 0 ? " (lifted)"
			   : job->fixed_priority        ? " (by hand)"
							: "",
			   job_name_of(job).text,
			   lookup_owner(report->model, job).text);
		for (int term = 0; term < TERM_LIFT; term++)
			points[term][i] = terms->points[term];
	}
	for (int term = 0; term < TERM_LIFT; term++)
		series[term] =
			(struct bar_series){ prose_term(term), points[term] };
	fit_stacks(&chart.x, series, rows.rows.count);
	chart_stacks(report->page, &chart, &rows.rows, series, TERM_LIFT);
}

static void draw_table(const struct report *report, const struct lane *lane,
		       const bool *used)
{
	enum {
		FIXED = 4
	};
	struct table_column columns[FIXED + TERM_COUNT] = {
		{ .name = "Place", .kind = COLUMN_NUMBER },
		{ .name = "Job" },
		{ .name = "Owner" },
		{ .name = "Priority", .kind = COLUMN_NUMBER },
	};
	struct table *table;

	for (int term = 0; term < TERM_COUNT; term++)
		columns[FIXED + term] =
			(struct table_column){ prose_term((enum term)term),
					       COLUMN_NUMBER, !used[term] };
	table = table_begin(report->out, columns, COUNT_OF(columns));
	for (size_t i = 0; i < lane->count; i++) {
		const struct job *job = &report->model->jobs[lane->rows[i]];
		const struct terms *terms =
			&report->scores->jobs[lane->rows[i]];

		if (!table_row(table))
			continue;
		table_number(table, (double)i + 1, 0);
		table_text(table, job_name_of(job).text);
		table_text(table, lookup_owner(report->model, job).text);
		table_number(table, terms->priority, 0);
		for (int term = 0; term < TERM_COUNT; term++)
			table_number(table, terms->points[term], 0);
	}
	table_end(table);
}

static void draw_turns(const struct report *report, int partition)
{
	static const struct chart chart = {
		.title = "Turns: what each busy account is due, and holds",
		.caption =
			"The due is an account's share among those that have "
			"jobs here. The less an account and a user hold "
			"against their due, the more of TurnWeight their "
			"next job gets.",
		.x = { "part of the partition", AXIS_PERCENT },
	};
	struct report_rows rows = { 0 };

	if (!report->scores->demand || partition < 0)
		return;
	for (size_t i = 0;
	     i < report->branches.count && rows.rows.count < REPORT_CHART_ROWS;
	     i++) {
		int account = report->branches.items[i];
		struct holding holding = demand_holding(report->scores->demand,
							account, partition);

		if (isnan(holding.due) ||
		    !(holding.running + holding.waiting > 0))
			continue;
		rows.values[0][rows.rows.count] = holding.due;
		rows.values[1][rows.rows.count] = holding.running;
		report_row(&rows, "%s",
			   lookup_label(report->model, account).text);
	}
	report_bars(report, &chart, &rows, "Due", "Held");
}

static int longest_first(const void *left, const void *right)
{
	const struct lane *a = left, *b = right;

	if (a->count != b->count)
		return a->count > b->count ? -1 : 1;
	return (a->rows > b->rows) - (a->rows < b->rows);
}

static size_t split(const struct model *model,
		    const struct ordered_queue *queue, struct lane *lanes)
{
	size_t count = 0;

	for (size_t i = 0; i < queue->count; i++) {
		int partition = model->jobs[queue->rows[i]].partition;

		if (i == 0 ||
		    partition != model->jobs[queue->rows[i - 1]].partition)
			lanes[count++] = (struct lane){
				.name = model_partition_name(model, partition),
				.rows = &queue->rows[i]
			};
		lanes[count - 1].count++;
		lanes[count - 1].tasks +=
			job_task_count(&model->jobs[queue->rows[i]]);
	}
	ARRAY_SORT(lanes, count, longest_first);
	return count;
}

static void draw_lanes(const struct report *report,
		       const struct ordered_queue *queue, const bool *used)
{
	SCRATCH(struct lane, lanes, report->model->partition_count + 1);
	size_t count = lanes ? split(report->model, queue, lanes) : 0;

	report->out->failed |= !lanes;
	for (size_t i = 0;
	     i < count && (report->out->all_rows || i < PARTITIONS_SHOWN);
	     i++) {
		if (lanes[i].name || count > 1)
			page_heading(
				report->page, "Partition %s: %s in the race",
				lanes[i].name ? lanes[i].name : "unknown",
				word_jobs(lanes[i].count, lanes[i].tasks).text);
		draw_stacks(report, &lanes[i]);
		draw_turns(report,
			   report->model->jobs[lanes[i].rows[0]].partition);
		page_fold(report->page, "The figures");
		draw_table(report, &lanes[i], used);
		page_close(report->page);
	}
	if (!report->out->all_rows && count > PARTITIONS_SHOWN)
		page_note(report->page,
			  "%zu partitions with shorter queues are left out; "
			  "--all shows them.",
			  count - PARTITIONS_SHOWN);
}

/* Why a waiting job is not in the race. */
enum absence {
	IN_RACE,
	NEVER_STARTS,
	AT_LIMIT,
	DEFERRED,
	HELD,
	ABSENCES
};

static const char *const absence_words[ABSENCES] = {
	"In the race for nodes",
	"Can never start as submitted",
	"Stopped by a limit",
	"Waiting for another job or a begin time",
	"Held",
};

static enum absence absence_of(const struct report *report, size_t row)
{
	const struct wait *wait = &report->race->waits->rows[row];

	if (race_has(report->race, row))
		return IN_RACE;
	if (wait->never)
		return NEVER_STARTS;
	if (report->model->jobs[row].phase == PHASE_ELIGIBLE)
		return AT_LIMIT;
	return report->model->jobs[row].phase == PHASE_HELD ? HELD : DEFERRED;
}

static void add_count(struct table *table, const char *name,
		      const struct job_tally *tally)
{
	table_row(table);
	table_text(table, name);
	table_number(table, (double)tally->jobs, 0);
	table_number(table, (double)tally->tasks, 0);
}

static void draw_counts(const struct report *report)
{
	static const struct table_column columns[] = {
		{ "Waiting", COLUMN_TEXT },
		{ "Jobs", COLUMN_NUMBER },
		{ "Tasks", COLUMN_NUMBER },
	};
	struct job_tally tallies[ABSENCES] = { 0 }, all = { 0 };
	struct table *table;

	for (size_t i = 0; i < report->model->job_count; i++) {
		const struct job *job = &report->model->jobs[i];

		if (job->phase < PHASE_RUNNING && job_tally_add(&all, job))
			job_tally_add(
				&tallies[absence_of(
					report, report->race->waits->best[i])],
				job);
	}
	if (!all.jobs)
		return;
	table = table_begin(report->out, columns, COUNT_OF(columns));
	for (int i = 0; i < ABSENCES; i++)
		if (tallies[i].jobs)
			add_count(table, absence_words[i], &tallies[i]);
	add_count(table, "All", &all);
	table_end(table);
	page_note(report->page, "A waiting array counts as one job, of as many "
				"tasks as it has yet to start.");
}

static void introduce(const struct report *report,
		      const struct ordered_queue *queue)
{
	draw_counts(report);
	if (queue->count > 0)
		output_paragraph(
			report->out,
			"Each partition has a race of its own, in order "
			"of priority. A job that waits in several counts "
			"in each.");
	else if (queue->unknown == 0)
		output_paragraph(
			report->out,
			"The input shows no job that is free to start.");
	if (queue->unknown > 0)
		output_paragraph(
			report->out,
			"The input is too thin to work out the "
			"priority of some jobs, which are left out below.");
}

void report_queue(const struct report *report)
{
	bool used[TERM_COUNT] = { false }; /* some job has points from it */
	struct ordered_queue queue;
	struct missing_input needs;

	if (report->model->job_count == 0)
		return;
	page_section(report->page, "The queue");
	if (queue_order(&queue, report->model, report->scores) < 0)
		report->out->failed = true;
	race_filter(report->race, &queue);
	for (size_t i = 0; i < queue.count; i++)
		for (int term = 0; term < TERM_COUNT; term++)
			used[term] |= fabs(report->scores->jobs[queue.rows[i]]
						   .points[term]) > 0;
	introduce(report, &queue);
	missing_input_find(&needs, report->model, report->scores);
	notes_on_needs(&(struct notes){ .out = report->out, .started = true },
		       &needs);
	draw_spread(report, &queue, used);
	draw_lanes(report, &queue, used);
	queue_release(&queue);
}
