#include "config.h"

#include "read/logs/trace.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/snapshot.h"
#include "read/draft/draft.h"
#include "read/formats/sacct.h"
#include "read/logs/trace_private.h"
#include "read/text/marked.h"
#include "util/array.h"
#include "util/compare.h"

#define SACCT_FIELDS                                                           \
	"JobID,User,Account,Partition,QOS,Submit,Eligible,Start,End,Elapsed,"  \
	"Timelimit,State,ReqTRES,AllocTRES"

/* A smaller number is a count of days, and not of seconds since 1970. */
#define SACCT_TIME_MIN 1e5

const struct trace_job trace_unknown_job = {
	.submit_time = NAN,
	.start_time = NAN,
	.end_time = NAN,
	.run_secs = NAN,
	.limit_secs = NAN,
	.cpus = NAN,
	.mem_mib = NAN,
	.gpus = NAN,
	.nodes = NAN,
	.billing = NAN,
};

struct trace *trace_create(void)
{
	struct trace *trace = array_create(1, sizeof(*trace));

	if (trace && !(trace->pool = pool_create())) {
		free(trace);
		return NULL;
	}
	return trace;
}

void trace_destroy(struct trace *trace)
{
	if (!trace)
		return;
	pool_destroy(trace->pool);
	free(trace->jobs);
	free(trace);
}

static int keep(struct pool *pool, const char **name, bool recurs)
{
	if (!*name || !**name) {
		*name = NULL;
		return 0;
	}
	*name = (recurs ? pool_name : pool_text)(pool, *name, strlen(*name));
	return *name ? 0 : -1;
}

int trace_add(struct trace *trace, struct trace_job job, struct diag *err)
{
	if (isnan(job.submit_time)) {
		trace->undated_count++;
		if (!trace->keeps_undated || isnan(job.start_time))
			return 0;
		job.submit_time = job.start_time;
		job.undated = true;
	}
	if (trace->count >= LIMIT_JOBS)
		return diag_fail(err, "more than the limit of %d jobs",
				 LIMIT_JOBS);
	if (job.run_secs > TRACE_SECS_MAX)
		return diag_fail(err, "a run time of %g seconds is too long",
				 job.run_secs);
	if (job.cpus > TRACE_AMOUNT_MAX || job.gpus > TRACE_AMOUNT_MAX ||
	    job.mem_mib > TRACE_AMOUNT_MAX || job.billing > TRACE_AMOUNT_MAX)
		return diag_fail(err, "an amount is above %g",
				 TRACE_AMOUNT_MAX);
	if (job.limit_secs > TRACE_SECS_MAX)
		job.limit_secs = INFINITY;
	if (keep(trace->pool, &job.id, false) ||
	    keep(trace->pool, &job.user, true) ||
	    keep(trace->pool, &job.account, true) ||
	    keep(trace->pool, &job.partition, true) ||
	    keep(trace->pool, &job.qos, true) ||
	    keep(trace->pool, &job.tres, true) ||
	    ARRAY_PUSH(trace->jobs, trace->count, trace->room, job) < 0)
		return diag_no_memory(err);
	return 0;
}

static double first_known(double value, double other)
{
	return isnan(value) ? other : value;
}

static double amount_of(const struct sacct_row *row, const char *name)
{
	return first_known(sacct_tres(row->alloc_tres, name, 1),
			   sacct_tres(row->req_tres, name, 1));
}

static struct trace_job job_of_sacct(const struct sacct_row *row)
{
	struct trace_job job = {
		.id = row->id,
		.user = row->user,
		.account = row->account,
		.partition = row->partition,
		.qos = row->qos,
		.submit_time =
			first_known(row->eligible_time, row->submit_time),
		.tres = row->alloc_tres,
		.start_time = row->start_time,
		.end_time = row->end_time,
		.held_secs =
			(float)fmax(row->eligible_time - row->submit_time, 0),
		.preempted = sacct_state_is(row, "PREEMPTED"),
		.resized = sacct_state_is(row, "RESIZING"),
		.untimed = isnan(row->elapsed_secs),
		.wall_clock = !row->absolute,
		.run_secs = sacct_run_secs(row),
		.limit_secs = row->time_limit_secs,
		.cpus = first_known(amount_of(row, "cpu"), row->cpus),
		.gpus = first_known(sacct_gpus(row->alloc_tres, NULL),
				    sacct_gpus(row->req_tres, NULL)),
		.nodes = first_known(amount_of(row, "node"), row->nodes),
		.billing = amount_of(row, "billing"),
	};
	double times = row->req_mem_per == 'c'   ? job.cpus
		       : row->req_mem_per == 'n' ? job.nodes
						 : 1;

	job.mem_mib =
		first_known(amount_of(row, "mem"), row->req_mem_mib * times);
	return job;
}

static int note_cluster(struct trace *trace, const char *name)
{
	const char **slot = &trace->clusters[trace->clusters[0] != NULL];

	if (!name || *slot ||
	    (trace->clusters[0] && !strcasecmp(name, trace->clusters[0])))
		return 0;
	*slot = name;
	return keep(trace->pool, slot, true);
}

static int note_cut(struct trace *trace, const struct rows *rows,
		    const struct sacct_row *row)
{
	const char *const cells[] = {
		row->id,  row->user,      row->account,
		row->qos, row->partition, row->alloc_tres
	};
	struct diag where;

	if (trace->cut_cell || rows_separator(rows) != ' ')
		return 0;
	for (size_t i = 0; i < COUNT_OF(cells); i++) {
		if (!cells[i] || !name_is_marked(cells[i]))
			continue;
		(void)rows_fail(rows, -1, &where,
				"'%.80s' was cut short; use sacct -P",
				cells[i]);
		trace->cut_cell = where.text;
		return keep(trace->pool, &trace->cut_cell, false);
	}
	return 0;
}

int trace_add_sacct(struct trace *trace, struct rows *rows, struct diag *err)
{
	struct sacct_row row;

	if (sacct_read(rows, &row, err))
		return -1;
	trace->has_steps |= row.step != NULL;
	if (row.step)
		return 0;
	if (note_cluster(trace, row.cluster) || note_cut(trace, rows, &row))
		return diag_no_memory(err);

	struct trace_job job = job_of_sacct(&row);

	job.never_eligible = row.lists_eligible && isnan(row.eligible_time);
	job.running = row.state ? sacct_state_is(&row, "RUNNING") ||
					  sacct_state_is(&row, "SUSPENDED")
				: row.lists_end && isnan(row.end_time) &&
					  !isnan(row.start_time);

	const char *event = isnan(job.submit_time) ? "start" : "submission";
	double time = first_known(job.submit_time, job.start_time);

	if (fabs(time) > TRACE_SECS_MAX)
		return rows_fail(rows, -1, err,
				 "the time of %s is out of range", event);
	if (time < SACCT_TIME_MIN)
		return rows_fail(rows, -1, err,
				 "the time of %s is not a date; a spreadsheet "
				 "may have changed it",
				 event);
	if (!trace_add(trace, job, err))
		return 0;
	rows_locate(rows, -1, err);
	return -1;
}

struct resize {
	const char *id;
	double time;
};

static int by_resize(const void *left, const void *right)
{
	const struct resize *a = left, *b = right;
	int order = compare_numbers(a->time, b->time);

	return order ? order : compare_names(a->id, b->id);
}

/* The row that follows a resize has the time of that as its submission, but may
 * have the job's first start, and all the time since as its Elapsed. */
static int follow_resizes(struct trace *trace, size_t first, struct diag *err)
{
	struct resize *resizes = NULL;
	size_t count = 0, room = 0;

	for (size_t i = first; i < trace->count; i++) {
		const struct trace_job *job = &trace->jobs[i];

		if (!job->resized)
			continue;
		if (ARRAY_RESERVE(resizes, room, count + 1)) {
			free(resizes);
			return diag_no_memory(err);
		}
		resizes[count++] = (struct resize){ job->id, job->end_time };
	}
	ARRAY_SORT(resizes, count, by_resize);
	for (size_t i = first; count && i < trace->count; i++) {
		struct trace_job *job = &trace->jobs[i];
		const struct resize own = { job->id, job->submit_time };
		double counted = job->submit_time - job->start_time;

		job->continues =
			counted >= 0 &&
			bsearch(&own, resizes, count, sizeof(own), by_resize);
		if (!job->continues)
			continue;
		job->start_time = job->submit_time;
		job->run_secs -= fmin(counted, job->run_secs);
	}
	free(resizes);
	return 0;
}

static int refuse_left_out(const struct rows *rows, struct diag *err)
{
	const char *cause;
	size_t line = rows_left_out(rows, &cause);

	return line ? diag_fail(err, "%s:%zu: %s", rows_name(rows), line, cause)
		    : 0;
}

static int read_rows(struct trace *trace, struct input *input,
		     struct trace_table *table, struct diag *err)
{
	const struct layout *const layouts[] = { trace_table_layout(table),
						 &sacct_layout, NULL };
	struct rows *rows = rows_create(input, layouts);
	size_t first = trace->count;
	int more;

	if (!rows)
		return diag_no_memory(err);
	while ((more = rows_next(rows, err)) > 0) {
		more = rows_layout(rows) == &sacct_layout
			       ? trace_add_sacct(trace, rows, err)
			       : trace_table_add(table, trace, rows, err);
		if (more)
			break;
	}
	if (!more && !rows_table_count(rows) &&
	    !(more = rows_refuse_json(rows, err)))
		more = diag_fail(
			err,
			"%s: not sacct's output with the column JobID, not "
			"SWF, "
			"and no header names the columns for submit, run and "
			"cpus or gpus; "
			"--column FIELD=HEADER names them",
			input_name(input));
	if (!more)
		more = refuse_left_out(rows, err);
	rows_destroy(rows);
	if (!more && trace_table_finish(table, trace, first, err))
		return diag_wrap(err, "%s", input_name(input));
	return more ? more : follow_resizes(trace, first, err);
}

static int read_any(struct trace *trace, struct input *input,
		    struct trace_table *table, struct diag *err)
{
	const char *binary = input_binary_kind(input);

	if (binary)
		return diag_fail(err, "%s: this is %s, not a job log",
				 input_name(input), binary);

	int swf = trace_read_swf(trace, input, err);

	if (swf)
		return swf < 0 ? -1 : 0;
	input_rewind(input);
	return read_rows(trace, input, table, err);
}

int trace_read(struct trace *trace, const char *path, const char *const *rules,
	       size_t rule_count, struct diag *err)
{
	struct trace_table *table = trace_table_create(rules, rule_count, err);
	struct input *input = table ? input_open(path, err) : NULL;
	size_t before = trace->count, undated = trace->undated_count;
	int result = input ? read_any(trace, input, table, err) : -1;

	if (!result && trace->count == before && trace->undated_count > undated)
		result = diag_fail(
			err,
			"%s: no job has a time of submission; for "
			"Slurm's log run sacct -aXDP -o " SACCT_FIELDS,
			input_name(input));
	else if (!result && trace->count == before)
		result = diag_fail(
			err, "%s: it lists no jobs%s", input_name(input),
			trace->has_steps ? "; an id with a dot, such as 7.0, "
					   "is that of a step"
					 : "");
	input_close(input);
	trace_table_destroy(table);
	return result;
}

int trace_ask(struct trace *trace, double since, double until, struct diag *err)
{
	struct trace_table *table = trace_table_create(NULL, 0, err);
	struct input *input =
		table ? marked_sacct(SACCT_FIELDS, false, since, until, err)
		      : NULL;
	int result = input ? read_rows(trace, input, table, err) : -1;

	input_close(input);
	trace_table_destroy(table);
	return result;
}

int trace_check(const struct trace *trace, bool with_tree, struct diag *err)
{
	if (trace->cut_cell)
		return diag_fail(err, "%s", trace->cut_cell);
	if (trace->clusters[1] && with_tree)
		return diag_fail(err,
				 "the log has jobs of the clusters %s and %s, "
				 "and the shares are of one; list that one "
				 "with sacct -M",
				 trace->clusters[0], trace->clusters[1]);
	return 0;
}
