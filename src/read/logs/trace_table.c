/* Job logs as tables with named columns. */
#include "config.h"

#include "read/logs/trace_private.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "util/array.h"
#include "util/suggest.h"
#include "util/units.h"

#define RULE_MAX 256
/* 1995 to 2050, as spreadsheets number the days. */
#define SERIAL_DAY_MIN 34700
#define SERIAL_DAY_MAX 54790
/* A unit is in doubt when this part of the jobs is out by this factor. */
#define DOUBT_PART 0.25
#define DOUBT_FACTOR 3
#define YEAR_SECS (365 * DAY_SECS)

enum field {
	FIELD_ID,
	FIELD_USER,
	FIELD_ACCOUNT,
	FIELD_PARTITION,
	FIELD_QOS,
	FIELD_SUBMIT,
	FIELD_START,
	FIELD_END,
	FIELD_RUN,
	FIELD_LIMIT,
	FIELD_CPUS,
	FIELD_GPUS,
	FIELD_NODES,
	FIELD_MEM,
	FIELD_COUNT,
	/* Headers that give sacct's output away. */
	FIELD_SACCT = FIELD_COUNT,
	/* Headers that stand for a field only where it has no better one. */
	FIELD_GROUP,
	FIELD_CLUSTER,
	FIELD_TIMESTAMP,
	COLUMN_COUNT,
};

/* The best first. */
static const struct {
	enum field column, field;
} stand_ins[] = {
	{ FIELD_GROUP, FIELD_ACCOUNT },
	{ FIELD_CLUSTER, FIELD_ACCOUNT },
	{ FIELD_TIMESTAMP, FIELD_SUBMIT },
};

#define NO_HEADER "\x01" /* no input has it */

static const struct {
	const char *name, *headers;
} fields[] = {
	[FIELD_ID] = { "id", "id|job|job_id" },
	[FIELD_USER] = { "user", "user|user_name|user_id|uid" },
	[FIELD_ACCOUNT] = { "account", "account" },
	[FIELD_PARTITION] = { "partition", "partition|queue" },
	[FIELD_QOS] = { "qos", "qos" },
	[FIELD_SUBMIT] = { "submit", "submit|submit_time|submitted|"
				     "submitted_time|submission_time|arrival|"
				     "arrival_time|submit_s|submit_secs" },
	[FIELD_START] = { "start", "start|start_time" },
	[FIELD_END] = { "end", "end|end_time" },
	[FIELD_RUN] = { "run",
			"run|run_time|run_secs|duration|duration_s|"
			"duration_secs|elapsed|run_time_s|run_time_secs" },
	[FIELD_LIMIT] = { "limit", "limit|time_limit|limit_secs|walltime_limit|"
				   "walltime_limit_s|requested_time|"
				   "time_limit_s|time_limit_secs" },
	[FIELD_CPUS] = { "cpus", "cpus|cpu|ncpus|num_cpus|cpu_num|cores|procs|"
				 "processors" },
	[FIELD_GPUS] = { "gpus", "gpus|gpu|ngpus|num_gpus|num_gpu|gpu_num|"
				 "num_chips" },
	[FIELD_NODES] = { "nodes", "nodes|nnodes|num_nodes|node_num" },
	[FIELD_MEM] = { "mem", "mem|memory|mem_mb|mem_mib" },
	[FIELD_SACCT] = { "", "AllocTRES|ReqTRES|AllocCPUS|ReqCPUS|ReqMem|"
			      "JobIDRaw|ElapsedRaw|TimelimitRaw|Eligible" },
	[FIELD_GROUP] = { "", "tenant|vc|project|group" },
	[FIELD_CLUSTER] = { "", "cluster" },
	[FIELD_TIMESTAMP] = { "", "timestamp" },
};

static const struct unit {
	const char *name;
	bool of_memory;
	double factor; /* to seconds or to MiB */
} units[] = {
	{ "ns", false, 1e-9 },         { "us", false, 1e-6 },
	{ "ms", false, 1e-3 },         { "s", false, 1 },
	{ "min", false, MINUTE_SECS }, { "h", false, HOUR_SECS },
	{ "d", false, DAY_SECS },      { "B", true, 0x1p-20 },
	{ "K", true, 0x1p-10 },        { "M", true, 1 },
	{ "G", true, 1024 },
};

struct trace_table {
	struct layout layout;
	struct column columns[COLUMN_COUNT];
	char headers[FIELD_COUNT][RULE_MAX];
	double factors[FIELD_COUNT]; /* 0 unless a unit was given */
	bool numeric;                /* times are numbers, not dates */
	bool bare[FIELD_COUNT];      /* a length of time was a bare number */
	bool by_end;                 /* run times are ends less starts */
};

static bool accepts(const bool *present)
{
	if (present[FIELD_SACCT] && present[FIELD_ID] && !present[FIELD_GPUS])
		return false;
	return (present[FIELD_SUBMIT] || present[FIELD_TIMESTAMP]) &&
	       (present[FIELD_RUN] ||
		(present[FIELD_START] && present[FIELD_END])) &&
	       (present[FIELD_CPUS] || present[FIELD_GPUS]);
}

static int set_unit(struct trace_table *table, enum field field,
		    const char *name, struct diag *err)
{
	bool of_memory = field == FIELD_MEM;

	if (!of_memory && (field < FIELD_SUBMIT || field > FIELD_LIMIT))
		return diag_fail(err, "%s has no unit", fields[field].name);
	/* Start and end are on the clock of the submission. */
	if (field == FIELD_START || field == FIELD_END)
		field = FIELD_SUBMIT;
	for (size_t i = 0; i < COUNT_OF(units); i++) {
		if (units[i].of_memory == of_memory &&
		    !strcmp(units[i].name, name)) {
			table->factors[field] = units[i].factor;
			return 0;
		}
	}
	return diag_fail(err, "the unit must be %s",
			 of_memory ? "B, K, M or G"
				   : "ns, us, ms, s, min, h or d");
}

static int rename_field(struct trace_table *table, enum field field,
			const char *text, struct diag *err)
{
	char *header = table->headers[field];

	if (snprintf(header, RULE_MAX, "%s", text) >= RULE_MAX)
		return diag_fail(err, "the header is too long");

	char *unit = strrchr(header, ':');

	if (unit) {
		*unit++ = '\0';
		if (set_unit(table, field, unit, err))
			return -1;
	}
	if (*header) {
		table->columns[field].names = header;
		table->columns[field].flags = COLUMN_NEEDED;
	} else if (!unit) {
		table->columns[field].names = NO_HEADER;
	}
	for (size_t i = 0; i < COUNT_OF(stand_ins); i++)
		if (stand_ins[i].field == field && (*header || !unit))
			table->columns[stand_ins[i].column].names = NO_HEADER;
	return 0;
}

static int apply_rule(struct trace_table *table, const char *rule,
		      struct diag *err)
{
	char name[RULE_MAX];
	size_t length = strcspn(rule, "=");
	struct suggestion suggestion = { .typed = name };

	if (!rule[length] || length >= sizeof(name))
		return diag_fail(err, "expected FIELD=HEADER[:UNIT]");
	snprintf(name, sizeof(name), "%.*s", (int)length, rule);
	for (int field = 0; field < FIELD_COUNT; field++) {
		if (!strcmp(name, fields[field].name))
			return rename_field(table, field, rule + length + 1,
					    err);
		suggest_offer(&suggestion, fields[field].name);
	}
	return diag_fail(err, "there is no field '%s'%s", name,
			 suggest_text(&suggestion));
}

struct trace_table *trace_table_create(const char *const *rules, size_t count,
				       struct diag *err)
{
	struct trace_table *table = array_create(1, sizeof(*table));

	if (!table) {
		diag_set(err, "out of memory");
		return NULL;
	}
	table->layout = (struct layout){ .name = "job log",
					 .columns = table->columns,
					 .count = COUNT_OF(table->columns),
					 .accepts = accepts };
	for (int field = 0; field < COLUMN_COUNT; field++) {
		bool counts = field >= FIELD_CPUS && field <= FIELD_NODES;

		table->columns[field].names = fields[field].headers;
		table->columns[field].type = counts ? CELL_NUMBER : CELL_TEXT;
	}
	for (size_t i = 0; i < count; i++) {
		if (apply_rule(table, rules[i], err)) {
			diag_prefix(err, "--column %s", rules[i]);
			free(table);
			return NULL;
		}
	}
	return table;
}

void trace_table_destroy(struct trace_table *table)
{
	free(table);
}

const struct layout *trace_table_layout(const struct trace_table *table)
{
	return &table->layout;
}

static bool is_number(struct rows *rows, enum field field)
{
	const char *cell = rows_cell(rows, field);

	if (!cell || !*cell)
		return false;
	return !cell[strspn(cell, "0123456789.,' ")] ||
	       cell_fits(cell, CELL_NUMBER);
}

static int read_time(struct trace_table *table, struct rows *rows,
		     enum field field, double *time, struct diag *err)
{
	if (!is_number(rows, field))
		return rows_time(rows, field, time, err);
	table->numeric = true;
	return rows_number(rows, field, time, err);
}

/* A bare number is seconds here, though Slurm would take it for minutes. */
static int read_secs(struct trace_table *table, struct rows *rows,
		     enum field field, double *secs, struct diag *err)
{
	if (!is_number(rows, field))
		return rows_duration(rows, field, secs, err);
	if (rows_number(rows, field, secs, err))
		return -1;
	if (table->factors[field] > 0)
		*secs *= table->factors[field];
	else
		table->bare[field] = true;
	return 0;
}

static int read_memory(const struct trace_table *table, const struct rows *rows,
		       double *mib, struct diag *err)
{
	const char *cell = rows_cell(rows, FIELD_MEM);
	double bare = table->factors[FIELD_MEM];

	if (!cell || !cell_size(cell, bare > 0 ? bare : 1, mib, err))
		return 0;
	rows_locate(rows, FIELD_MEM, err);
	return -1;
}

static int read_amount(struct rows *rows, enum field field, double *amount,
		       struct diag *err)
{
	if (rows_number(rows, field, amount, err))
		return -1;
	/* Many logs write -1 for unknown. */
	if (*amount < 0 && *amount != -1)
		return rows_fail(rows, field, err, "it cannot be negative");
	return 0;
}

static enum field column_of(const struct rows *rows, enum field field)
{
	if (rows_place(rows, field) >= 0)
		return field;
	for (size_t i = 0; i < COUNT_OF(stand_ins); i++)
		if (stand_ins[i].field == field &&
		    rows_place(rows, stand_ins[i].column) >= 0)
			return stand_ins[i].column;
	return field;
}

/* With few enough columns sacct's output is such a table, and its steps follow
 * their job: 7, 7.batch, 7.0. */
static bool is_step(const struct trace *trace, const char *id)
{
	const char *job =
		trace->count ? trace->jobs[trace->count - 1].id : NULL;
	const char *dot = id ? strchr(id, '.') : NULL;

	if (!dot)
		return false;
	return !strcmp(dot, ".batch") || !strcmp(dot, ".extern") ||
	       (job && strlen(job) == (size_t)(dot - id) &&
		!strncmp(job, id, strlen(job)));
}

int trace_table_add(struct trace_table *table, struct trace *trace,
		    struct rows *rows, struct diag *err)
{
	struct trace_job job = trace_unknown_job;
	enum field submit = column_of(rows, FIELD_SUBMIT);
	size_t place = trace->count;

	if (is_step(trace, rows_cell(rows, FIELD_ID)))
		return 0;
	job.wall_clock = !is_number(rows, submit) &&
			 !cell_time_is_absolute(rows_cell(rows, submit));
	if (read_time(table, rows, submit, &job.submit_time, err) ||
	    read_time(table, rows, FIELD_START, &job.start_time, err) ||
	    read_time(table, rows, FIELD_END, &job.end_time, err) ||
	    read_secs(table, rows, FIELD_RUN, &job.run_secs, err) ||
	    read_secs(table, rows, FIELD_LIMIT, &job.limit_secs, err) ||
	    read_amount(rows, FIELD_CPUS, &job.cpus, err) ||
	    read_amount(rows, FIELD_GPUS, &job.gpus, err) ||
	    read_amount(rows, FIELD_NODES, &job.nodes, err) ||
	    read_memory(table, rows, &job.mem_mib, err))
		return -1;
	/* Its unit is settled with that of the times. */
	table->by_end = job.untimed = !rows_cell(rows, FIELD_RUN);
	job.id = rows_cell(rows, FIELD_ID);
	if (job.id && !strcasecmp(job.id, "total"))
		return rows_fail(rows, FIELD_ID, err,
				 "a row of totals is not a job; remove it");
	job.user = rows_cell(rows, FIELD_USER);
	job.account = rows_cell(rows, column_of(rows, FIELD_ACCOUNT));
	job.partition = rows_cell(rows, FIELD_PARTITION);
	job.qos = rows_cell(rows, FIELD_QOS);
	if (trace_add(trace, job, err)) {
		rows_locate(rows, -1, err);
		return -1;
	}
	if (table->by_end && trace->count > place)
		trace->jobs[place].run_secs = job.end_time - job.start_time;
	return 0;
}

/* Times that would span decades, or end centuries from now, are not seconds.
 * Another unit is taken only where the one above it is ruled out too. */
static int guess_unit(struct trace *trace, size_t first, double *factor,
		      struct diag *err)
{
	double earliest = INFINITY, latest = -INFINITY;

	for (size_t i = first; i < trace->count; i++) {
		earliest = fmin(earliest, trace->jobs[i].submit_time);
		latest = fmax(latest, trace->jobs[i].submit_time);
	}

	double years = fmax((latest - earliest) / 20, latest / 200) / YEAR_SECS;

	*factor = 1;
	if (earliest > SERIAL_DAY_MIN && latest < SERIAL_DAY_MAX &&
	    earliest != floor(earliest))
		return diag_fail(
			err, "its times may be a spreadsheet's days; give "
			     "their unit, as --column submit=:d or submit=:s");
	if (years <= 1)
		return 0;
	if (years <= 1e3 || years > 1e6)
		return diag_fail(err,
				 "its times are not in seconds; give their "
				 "unit, as in --column submit=:ms");
	*factor = 1e-6;
	trace->guessed_unit = "microseconds";
	return 0;
}

static int scale_times(const struct trace_table *table, struct trace *trace,
		       size_t first, struct diag *err)
{
	double factor = table->factors[FIELD_SUBMIT];

	if (!table->numeric)
		return 0;
	if (factor == 0 && guess_unit(trace, first, &factor, err))
		return -1;
	for (size_t i = first; i < trace->count; i++) {
		struct trace_job *job = &trace->jobs[i];

		job->submit_time *= factor;
		job->start_time *= factor;
		job->end_time *= factor;
		if (table->by_end)
			job->run_secs *= factor;
		if (fabs(job->submit_time) > TRACE_SECS_MAX ||
		    job->run_secs > TRACE_SECS_MAX)
			return diag_fail(err, "job %zu has a time out of range",
					 i - first + 1);
	}
	return 0;
}

/* Bare numbers were taken for seconds, which the other columns may belie. */
static int check_units(const struct trace_table *table,
		       const struct trace *trace, size_t first,
		       struct diag *err)
{
	size_t limited = 0, overrun = 0, timed = 0, unlike = 0;

	for (size_t i = first; i < trace->count; i++) {
		const struct trace_job *job = &trace->jobs[i];
		double span = job->end_time - job->start_time;

		if (job->limit_secs > 0 && job->run_secs > 0) {
			limited++;
			overrun +=
				job->run_secs > DOUBT_FACTOR * job->limit_secs;
		}
		if (span > 0 && job->run_secs > 0) {
			timed++;
			unlike += fmax(span / job->run_secs,
				       job->run_secs / span) > DOUBT_FACTOR;
		}
	}
	if (table->bare[FIELD_RUN] && 2 * unlike > timed)
		return diag_fail(
			err,
			"%zu of %zu run times, taken as seconds, are far "
			"from the time between start and end; give their "
			"unit, as in --column run=:min",
			unlike, timed);
	if (table->bare[FIELD_LIMIT] &&
	    (double)overrun > DOUBT_PART * (double)limited)
		return diag_fail(
			err,
			"%zu of %zu jobs run many times their time "
			"limit, if that is in seconds; give its unit, as "
			"in --column limit=:min or limit=:s",
			overrun, limited);
	return 0;
}

int trace_table_finish(const struct trace_table *table, struct trace *trace,
		       size_t first, struct diag *err)
{
	return scale_times(table, trace, first, err)
		       ? -1
		       : check_units(table, trace, first, err);
}
