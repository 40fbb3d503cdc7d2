#include "config.h"

#include "read/logs/task_times.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/snapshot.h"
#include "read/formats/sacct.h"
#include "read/table/row_walk.h"
#include "util/array.h"

/* Products of two times, and sums of ten million, stay far from overflow. */
#define TIME_LEAST 1e-15
#define TIME_MOST 1e15

#define SACCT_COMMAND                                                          \
	"'sacct -X -P -o JobID,State,ElapsedRaw,AllocTRES,JobName'"

enum {
	TASK,
	CPU,
	GPU
};

static const struct column columns[] = {
	[TASK] = { "task|task name|task id|name|job|job name|id", CELL_WORD,
		   COLUMN_NEEDED },
	[CPU] = { "cpu|cpu time|cpu s|cpu secs|cpu seconds", CELL_WORD,
		  COLUMN_NEEDED },
	[GPU] = { "gpu|gpu time|gpu s|gpu secs|gpu seconds", CELL_WORD,
		  COLUMN_NEEDED },
};

static const struct layout task_layout = {
	.name = "task",
	.columns = columns,
	.count = COUNT_OF(columns),
};

/* A row of a table, or a job of sacct, which has NAN for the other kind. */
struct entry {
	const char *name, *file;
	size_t line;
	double cpu, gpu;
};

struct reader {
	struct task_times *times;
	const struct layout *layout;
	struct entry *entries;
	size_t count, room;
	bool has_numbers; /* as opposed to durations */
};

static int add_entry(struct reader *reader, struct rows *rows,
		     struct entry entry, struct diag *err)
{
	struct pool *pool = reader->times->pool;
	const char *file = rows_name(rows);

	if (reader->count == LIMIT_JOBS)
		return rows_fail(rows, -1, err,
				 "more than the limit of %d jobs", LIMIT_JOBS);
	entry.name = pool_text(pool, entry.name, strlen(entry.name));
	entry.file = pool_name(pool, file, strlen(file));
	entry.line = rows_line(rows);
	if (!entry.name || !entry.file ||
	    ARRAY_PUSH(reader->entries, reader->count, reader->room, entry) < 0)
		return diag_no_memory(err);
	return 0;
}

static int read_time(struct reader *reader, struct rows *rows, int column,
		     double *time, struct diag *err)
{
	const char *text = rows_cell(rows, column);
	bool duration = strchr(text, ':');

	if (duration ? rows_duration(rows, column, time, err)
		     : rows_number(rows, column, time, err))
		return -1;
	if (isnan(*time))
		return rows_fail(
			rows, column, err,
			"no run time; write inf if the task cannot run there");
	if (*time == INFINITY)
		return 0;
	if (*time < TIME_LEAST || *time > TIME_MOST)
		return rows_fail(rows, column, err,
				 "'%.80s' is not a run time from %g to %g",
				 text, TIME_LEAST, TIME_MOST);
	reader->times->in_secs |= duration;
	reader->has_numbers |= !duration;
	if (reader->times->in_secs && reader->has_numbers)
		return rows_fail(rows, column, err,
				 "'%.80s': plain numbers have no unit, so they "
				 "cannot be mixed with times such as 1:30:00",
				 text);
	return 0;
}

static int read_task(struct reader *reader, struct rows *rows, struct diag *err)
{
	struct entry entry = { .name = rows_cell(rows, TASK) };

	if (!*entry.name)
		return rows_fail(rows, TASK, err, "the task has no name");
	if (read_time(reader, rows, CPU, &entry.cpu, err) ||
	    read_time(reader, rows, GPU, &entry.gpu, err))
		return -1;
	if (isinf(entry.cpu) && isinf(entry.gpu))
		return rows_fail(rows, -1, err, "the task can run nowhere");
	return add_entry(reader, rows, entry, err);
}

static int read_job(struct reader *reader, struct rows *rows, struct diag *err)
{
	struct sacct_row row;

	if (sacct_read(rows, &row, err))
		return -1;
	if (row.step)
		return 0;
	if (row.state && !sacct_state_is(&row, "COMPLETED")) {
		reader->times->jobs_incomplete++;
		return 0;
	}

	const char *tres = row.alloc_tres ? row.alloc_tres : row.req_tres;
	double secs = sacct_run_secs(&row);
	if (!row.name || !tres || isnan(secs))
		return rows_fail(rows, -1, err,
				 "the job has no %s; use " SACCT_COMMAND,
				 !row.name ? "JobName"
				 : !tres   ? "AllocTRES"
					   : "Elapsed");
	if (tres[strlen(tres) - 1] == '+' ||
	    (rows_separator(rows) == ' ' &&
	     row.name[strlen(row.name) - 1] == '+'))
		return rows_fail(rows, -1, err,
				 "the job's name or TRES were cut short; "
				 "use " SACCT_COMMAND);
	if (secs < 0 || secs > TIME_MOST)
		return rows_fail(rows, -1, err, "%g s is not a run time", secs);
	secs = fmax(secs, 1); /* Slurm counts whole seconds */

	bool on_gpu = sacct_gpus(tres, NULL) > 0;
	struct entry entry = { .name = row.name,
			       .cpu = on_gpu ? NAN : secs,
			       .gpu = on_gpu ? secs : NAN };
	reader->times->in_secs = true;
	return add_entry(reader, rows, entry, err);
}

static int read_row(struct rows *rows, void *context, struct diag *err)
{
	struct reader *reader = context;

	if (reader->layout && reader->layout != rows_layout(rows))
		return rows_fail(
			rows, -1, err,
			"give tables of tasks or sacct's output, not both");
	reader->layout = rows_layout(rows);
	if (reader->layout == &task_layout)
		return read_task(reader, rows, err);
	return read_job(reader, rows, err);
}

static double time_of(const struct entry *job)
{
	return isnan(job->cpu) ? job->gpu : job->cpu;
}

static int by_name_and_line(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;
	int order = strcmp(a->name, b->name);

	return order ? order : (a->line > b->line) - (a->line < b->line);
}

/* Those on CPUs come first. */
static int by_name_and_time(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;
	int order = strcmp(a->name, b->name);

	if (!order)
		order = !!isnan(a->cpu) - !!isnan(b->cpu);
	return order ? order
		     : (time_of(a) > time_of(b)) - (time_of(a) < time_of(b));
}

static void add_task(struct task_times *times, const char *name, double cpu,
		     double gpu)
{
	times->names[times->count] = name;
	times->cpu[times->count] = cpu;
	times->gpu[times->count++] = gpu;
}

/* Whether the last row is a spreadsheet's sum of the others. */
static bool ends_with_total(const struct entry *tasks, size_t count)
{
	const struct entry *last = &tasks[count - 1];
	double sum = 0;

	for (const struct entry *task = tasks; task < last; task++)
		sum += task->cpu;
	return (strcasestr(last->name, "total") ||
		!strcasecmp(last->name, "sum")) &&
	       fabs(sum - last->cpu) < sum / 100;
}

static int take_tasks(struct reader *reader, struct diag *err)
{
	struct entry *tasks = reader->entries;

	if (ends_with_total(tasks, reader->count))
		return diag_fail(
			err,
			"%s:%zu: this row is the sum of the others; remove it",
			tasks[reader->count - 1].file,
			tasks[reader->count - 1].line);
	for (size_t i = 0; i < reader->count; i++)
		add_task(reader->times, tasks[i].name, tasks[i].cpu,
			 tasks[i].gpu);
	ARRAY_SORT(tasks, reader->count, by_name_and_line);
	for (size_t i = 1; i < reader->count; i++)
		if (!strcmp(tasks[i].name, tasks[i - 1].name))
			return diag_fail(
				err, "%s:%zu: task '%.80s' is also at %s:%zu",
				tasks[i].file, tasks[i].line, tasks[i].name,
				tasks[i - 1].file, tasks[i - 1].line);
	return 0;
}

static double median(const struct entry *sorted, size_t count)
{
	return (time_of(&sorted[(count - 1) / 2]) +
		time_of(&sorted[count / 2])) /
	       2;
}

static int pair_jobs(struct reader *reader, struct diag *err)
{
	struct task_times *times = reader->times;
	struct entry *jobs = reader->entries, *end = jobs + reader->count;

	ARRAY_CREATE(times->lone, reader->count);
	if (!times->lone)
		return diag_no_memory(err);
	ARRAY_SORT(jobs, reader->count, by_name_and_time);
	for (size_t count; jobs < end; jobs += count) {
		size_t on_cpu = 0;

		for (count = 0; jobs + count < end &&
				!strcmp(jobs[count].name, jobs->name);
		     count++)
			on_cpu += !isnan(jobs[count].cpu);
		if (!on_cpu || on_cpu == count) {
			times->lone[times->lone_count++] =
				(struct lone_task){ jobs->name, !on_cpu };
			continue;
		}
		add_task(times, jobs->name, median(jobs, on_cpu),
			 median(jobs + on_cpu, count - on_cpu));
		times->jobs += count;
	}
	if (!times->count)
		return diag_fail(err,
				 "none of the %zu job names completed both "
				 "with and without a GPU",
				 times->lone_count);
	return 0;
}

static int finish(struct reader *reader, const struct row_walk *walk,
		  struct diag *err)
{
	struct task_times *times = reader->times;

	if (walk->lines_passed)
		return diag_fail(err,
				 "%s: this line is not a row of the table; "
				 "mend it, or put # before it",
				 walk->first_passed.text);
	if (!reader->count)
		return diag_fail(err, "the input has no %s",
				 times->jobs_incomplete ? "completed job"
							: "task");
	times->files_passed = walk->files_passed;
	ARRAY_CREATE(times->names, reader->count);
	ARRAY_CREATE(times->cpu, reader->count);
	ARRAY_CREATE(times->gpu, reader->count);
	if (!times->names || !times->cpu || !times->gpu)
		return diag_no_memory(err);
	return reader->layout == &task_layout ? take_tasks(reader, err)
					      : pair_jobs(reader, err);
}

int task_times_read(struct task_times *times, const char *const *paths,
		    size_t count, struct diag *err)
{
	static const struct layout *const layouts[] = { &task_layout,
							&sacct_layout, NULL };
	struct reader reader = { .times = times };
	struct row_walk walk = {
		.layouts = layouts,
		.wanted = "the header task,cpu,gpu or the output "
			  "of " SACCT_COMMAND,
		.visit = read_row,
		.context = &reader,
		.keeps_markup = true,
	};

	*times = (struct task_times){ .pool = pool_create() };
	if (!times->pool)
		return diag_no_memory(err);

	int status = row_walk_paths(&walk, paths, count, err);
	if (!status)
		status = finish(&reader, &walk, err);
	free(reader.entries);
	return status;
}

void task_times_release(struct task_times *times)
{
	pool_destroy(times->pool);
	free(times->names);
	free(times->cpu);
	free(times->gpu);
	free(times->lone);
}
