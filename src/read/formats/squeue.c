/* squeue and sacct, as far as they tell of the jobs that wait or run. */
#include "config.h"

#include "read/formats/table_format.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "read/draft/job_rows.h"
#include "read/formats/sacct.h"
#include "util/array.h"

enum {
	USER_WIDTH = 8,
	PARTITION_WIDTH = 9
};

enum {
	JOB_ID,
	STATE,
	PARTITION,
	NAME,
	USER,
	ACCOUNT,
	QOS,
	REASON,
	TIME,
	TIME_LIMIT,
	NODES,
	CPUS,
	PRIORITY,
	NICE,
	SUBMIT_TIME,
	START_TIME,
	END_TIME,
	TIME_LEFT,
	SCHEDULED_HOSTS,
	TRES,
};

static const struct column columns[] = {
	[JOB_ID] = { "JOBID", CELL_ID, COLUMN_NEEDED | COLUMN_FILLED },
	[STATE] = { "ST|STATE", CELL_WORD, COLUMN_NEEDED | COLUMN_FILLED },
	[PARTITION] = { "PARTITION|PARTITIO", CELL_WORD, COLUMN_FILLED },
	[NAME] = { "NAME", CELL_TEXT, COLUMN_FREE | COLUMN_SPARE },
	[USER] = { "USER", CELL_WORD, COLUMN_FILLED },
	[ACCOUNT] = { "ACCOUNT", CELL_WORD, 0 },
	[QOS] = { "QOS", CELL_WORD, 0 },
	[REASON] = { "NODELIST(REASON)|REASON", CELL_TEXT, 0 },
	[TIME] = { "TIME", CELL_WORD, COLUMN_FILLED | COLUMN_SPARE },
	[TIME_LIMIT] = { "TIME_LIMIT|TIME_LIMI", CELL_WORD, COLUMN_FILLED },
	[NODES] = { "NODES", CELL_ID, COLUMN_FILLED },
	[CPUS] = { "CPUS", CELL_ID, COLUMN_FILLED },
	[PRIORITY] = { "PRIORITY", CELL_NUMBER, COLUMN_FILLED },
	[NICE] = { "NICE", CELL_WHOLE, COLUMN_FILLED },
	[SUBMIT_TIME] = { "SUBMIT_TIME", CELL_WORD, COLUMN_FILLED },
	[START_TIME] = { "START_TIME", CELL_WHEN, COLUMN_FILLED },
	[END_TIME] = { "END_TIME", CELL_WHEN, COLUMN_FILLED | COLUMN_SPARE },
	[TIME_LEFT] = { "TIME_LEFT", CELL_WORD, COLUMN_FILLED | COLUMN_SPARE },
	[SCHEDULED_HOSTS] = { "SCHEDNODES", CELL_WORD,
			      COLUMN_FILLED | COLUMN_SPARE },
	[TRES] = { "TRES_ALLOC", CELL_TRES, 0 },
};

static int doubt(const char *const *cells)
{
	struct job_details details = job_details_unknown(FROM_SQUEUE);

	return job_details_set_state(&details, cells[STATE]) ? 0
							     : DOUBT_UNLIKELY;
}

static const struct layout layout = {
	.name = "squeue",
	.command = "scontrol show job",
	.columns = columns,
	.count = COUNT_OF(columns),
	.doubt = doubt,
	.fills_cells = true,
};

/* The number by which sprio knows "5_[1-20]" and "16+1". */
static const char *plain_id(const char *id, char *buffer, size_t size)
{
	char *rest;
	unsigned long number = strtoul(id, &rest, 10);

	if (*rest == '+')
		number += strtoul(rest + 1, NULL, 10);
	else if (strncmp(rest, "_[", 2) != 0)
		return id;
	snprintf(buffer, size, "%lu", number);
	return buffer;
}

/* A figure that is cut or in another format is no reason to refuse the row. */
static double lenient_number(struct rows *rows, int column)
{
	double value;

	return rows_number(rows, column, &value, NULL) < 0 ? NAN : value;
}

static void read_figures(struct rows *rows, struct job_details *details)
{
	struct job *job = &details->job;

	job->nodes = lenient_number(rows, NODES);
	job->cpus = lenient_number(rows, CPUS);
	job->nice = lenient_number(rows, NICE);
	details->priority = lenient_number(rows, PRIORITY);
	if (details->priority != floor(details->priority))
		details->priority = NAN;
	if (rows_duration(rows, TIME_LIMIT, &job->time_limit_secs, NULL) < 0)
		job->time_limit_secs = NAN;
	if (rows_time(rows, SUBMIT_TIME, &details->submit_time, NULL) < 0)
		details->submit_time = NAN;
	if (rows_time(rows, START_TIME, &details->start_time, NULL) < 0)
		details->start_time = NAN;
	details->absolute =
		cell_time_is_absolute(rows_cell(rows, SUBMIT_TIME)) ||
		cell_time_is_absolute(rows_cell(rows, START_TIME));
}

/* squeue cuts to any width that it is given, and with no mark. */
static unsigned cut_flag(const struct rows *rows, int column, size_t width,
			 unsigned flag)
{
	const char *cell = rows_cell(rows, column);

	return cell && rows_separator(rows) != '|' && strlen(cell) >= width
		       ? flag
		       : 0;
}

/* "5_1-20%4" for "5_[1-20%4]"; NULL for any other id, or one that is cut. */
static const char *task_list(struct draft *draft, const char *id)
{
	const char *open = strstr(id, "_[");
	size_t length = strlen(id);
	char *text = open && id[length - 1] == ']'
			     ? pool_alloc(draft->model->pool, length)
			     : NULL;

	if (text)
		snprintf(text, length, "%.*s%.*s", (int)(open + 1 - id), id,
			 (int)strlen(open + 2) - 1, open + 2);
	return text;
}

static int read_squeue(struct draft *draft, struct rows *rows,
		       struct table_state *state, struct diag *err)
{
	struct job_details details = job_details_unknown(FROM_SQUEUE);
	const char *reason = rows_cell(rows, REASON);
	char id[32], bare_reason[128];

	(void)state;
	details.job.id = plain_id(rows_cell(rows, JOB_ID), id, sizeof(id));
	if (strchr(details.job.id, '.'))
		return 0;
	details.part_id = task_list(draft, rows_cell(rows, JOB_ID));
	details.job.user = rows_cell(rows, USER);
	details.job.account = rows_cell(rows, ACCOUNT);
	details.partitions = rows_cell(rows, PARTITION);
	details.qoses = rows_cell(rows, QOS);
	details.cut =
		cut_flag(rows, USER, USER_WIDTH, CUT_USER) |
		cut_flag(rows, ACCOUNT, USER_WIDTH, CUT_ACCOUNT) |
		cut_flag(rows, PARTITION, PARTITION_WIDTH, CUT_PARTITION) |
		cut_flag(rows, QOS, USER_WIDTH, CUT_QOS);
	if (reason &&
	    (*reason == '(' || !strchr(rows_header(rows, REASON), '('))) {
		reason += *reason == '(';
		snprintf(bare_reason, sizeof(bare_reason), "%.*s",
			 (int)strcspn(reason, ")"), reason);
		details.reason =
			cell_is_unknown(bare_reason) ? NULL : bare_reason;
	}
	read_figures(rows, &details);
	if (!job_details_set_state(&details, rows_cell(rows, STATE)))
		return 0;
	if (rows_separator(rows) == '|' &&
	    job_details_set_tres(draft, &details, rows_cell(rows, TRES), err) <
		    0)
		return rows_wrap(rows, TRES, err);
	return job_details_add(draft, &details, rows_line(rows), err);
}

const struct table_format squeue_format = { &layout, SEEN_SQUEUE, read_squeue,
					    NULL };

/* Jobs that have ended are for slack and simulate, which read sacct as it
 * streams by. */
static int read_sacct(struct draft *draft, struct rows *rows,
		      struct table_state *state, struct diag *err)
{
	struct job_details details = job_details_unknown(FROM_SACCT);
	struct job *job = &details.job;
	struct sacct_row row;
	char id[32];

	(void)state;
	if (sacct_read(rows, &row, err) < 0)
		return -1;
	if (row.step || !row.state)
		return 0;
	job->eligible_time = job->accrue_time = row.eligible_time;
	job_details_set_state(&details, row.state);
	if (job->phase == PHASE_FINISHED)
		return 0;
	job->id = row.raw_id ? row.raw_id : plain_id(row.id, id, sizeof(id));
	job->user = row.user;
	job->account = row.account;
	job->cpus = row.cpus;
	job->nodes = row.nodes;
	job->time_limit_secs = row.time_limit_secs;
	details.partitions = row.partition;
	details.qoses = row.qos;
	details.submit_time = row.submit_time;
	details.start_time = row.start_time;
	details.absolute = row.absolute;
	if (job_details_set_tres(draft, &details,
				 row.alloc_tres ? row.alloc_tres : row.req_tres,
				 err) < 0)
		return rows_wrap(rows, -1, err);
	return job_details_add(draft, &details, rows_line(rows), err);
}

const struct table_format sacct_format = { &sacct_layout, SEEN_SACCT,
					   read_sacct, NULL };
