#include "config.h"

#include "read/logs/job_memory.h"

#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/snapshot.h"
#include "read/formats/sacct.h"
#include "read/table/row_walk.h"
#include "read/text/marked.h"
#include "read/text/subprocess.h"
#include "util/array.h"
#include "util/parse.h"
#include "util/units.h"

#define FIELDS                                                                 \
	"JobID,Cluster,User,Account,Partition,State,Submit,Start,End,"         \
	"ElapsedRaw,NNodes,NCPUS,NTasks,ReqMem,AllocTRES,MaxRSS,"              \
	"TRESUsageInTot"

/* The run of a job that was read last, which its steps belong to. */
struct latest {
	const char *cluster, *id;
	size_t index;
};

struct reader {
	struct memory_log *found;
	size_t room;
	void *tree;          /* of struct latest, for tsearch() */
	struct latest *last; /* steps mostly follow their job */
	bool failed;         /* memory ran out */
};

static const char *keep_name(struct reader *reader, const char *text)
{
	const char *name =
		text ? pool_name(reader->found->pool, text, strlen(text))
		     : NULL;

	reader->failed |= text && !name;
	return name;
}

static int compare_latest(const void *left, const void *right)
{
	const struct latest *a = left, *b = right;
	int order = strcmp(a->id, b->id);

	return order ? order : strcasecmp(a->cluster, b->cluster);
}

/* NULL when memory runs out. A new one has an index of SIZE_MAX. */
static struct latest *find_latest(struct reader *reader,
				  const struct sacct_row *row)
{
	struct latest key = { row->cluster ? row->cluster : "", row->id,
			      SIZE_MAX };
	struct pool *pool = reader->found->pool;

	if (reader->last && !compare_latest(reader->last, &key))
		return reader->last;

	struct latest **known = tfind(&key, &reader->tree, compare_latest);
	if (known)
		return *known;

	struct latest *fresh = pool_alloc(pool, sizeof(*fresh));
	key.cluster = keep_name(reader, key.cluster);
	key.id = pool_text(pool, key.id, strlen(key.id));
	if (!fresh || !key.cluster || !key.id)
		return NULL;
	*fresh = key;
	return tsearch(fresh, &reader->tree, compare_latest) ? fresh : NULL;
}

/* The run that a row belongs to. A job's own row starts a new one, unless its
 * steps came first. */
static struct job_memory *find_run(struct reader *reader,
				   const struct sacct_row *row)
{
	struct memory_log *found = reader->found;
	struct latest *latest = reader->last = find_latest(reader, row);

	if (!latest)
		return NULL;
	if (latest->index != SIZE_MAX &&
	    (row->step || !found->jobs[latest->index].has_job_row))
		return &found->jobs[latest->index];
	if (ARRAY_RESERVE(found->jobs, reader->room, found->count + 1))
		return NULL;
	latest->index = found->count++;
	found->jobs[latest->index] = (struct job_memory){
		.id = latest->id,
		.cluster = *latest->cluster ? latest->cluster : NULL,
		.submit_time = NAN,
		.start_time = NAN,
		.end_time = NAN,
		.elapsed_secs = NAN,
		.limit_mib = NAN,
		.nodes = NAN,
		.gpus = NAN,
	};
	return &found->jobs[latest->index];
}

/* As sacct_tres(), but a figure that is there must be readable, unless a narrow
 * column cut the list. */
static int read_amount(struct rows *rows, const char *list, const char *name,
		       double bare, double *amount, struct diag *err)
{
	size_t length = strlen(name);

	*amount = sacct_tres(list, name, bare);
	if (!isnan(*amount) || !list || list[strlen(list) - 1] == '+')
		return 0;
	if (!cell_fits(list, CELL_TRES) && !cell_is_unknown(list))
		return rows_fail(rows, -1, err,
				 "'%.80s' is not a list such as cpu=1,mem=512M",
				 list);
	for (const char *at = list; (at = strstr(at, name)); at++)
		if ((at == list || at[-1] == ',') && at[length] == '=')
			return rows_fail(
				rows, -1, err,
				"'%.*s' is not an amount such as mem=512M",
				(int)strcspn(at, ","), at);
	return 0;
}

static bool is_in_state(const struct sacct_row *row, const char *const *states,
			size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (sacct_state_is(row, states[i]))
			return true;
	return false;
}

static bool is_unfinished(const struct sacct_row *row)
{
	static const char *const states[] = { "PENDING", "RUNNING", "SUSPENDED",
					      "CONFIGURING", "COMPLETING" };

	return is_in_state(row, states, COUNT_OF(states));
}

static bool has_ended(const struct sacct_row *row)
{
	static const char *const states[] = {
		"COMPLETED", "CANCELLED", "FAILED",   "TIMEOUT",
		"NODE_FAIL", "BOOT_FAIL", "DEADLINE", "OUT_OF_MEMORY",
		"PREEMPTED", "REQUEUED",  "RESIZING", "REVOKED",
	};

	return is_in_state(row, states, COUNT_OF(states));
}

static int read_limit(struct rows *rows, const struct sacct_row *row,
		      struct job_memory *job, struct diag *err)
{
	double cpus = row->cpus > 0 ? row->cpus
				    : sacct_tres(row->alloc_tres, "cpu", 1);

	job->nodes = row->nodes > 0 ? row->nodes
				    : sacct_tres(row->alloc_tres, "node", 1);
	if (read_amount(rows, row->alloc_tres, "mem", 1, &job->limit_mib, err))
		return -1;
	if (!(job->limit_mib > 0))
		job->limit_mib = row->req_mem_mib *
				 (row->req_mem_per == 'c'   ? cpus
				  : row->req_mem_per == 'n' ? job->nodes
							    : 1);
	if (!(job->limit_mib > 0) || isinf(job->limit_mib))
		job->limit_mib = NAN;
	return 0;
}

/* As seconds since the epoch, it would be part of a second on its first day. */
static bool is_day_number(double time)
{
	return time < DAY_SECS && time != floor(time);
}

static int read_job(struct reader *reader, struct rows *rows,
		    const struct sacct_row *row, struct job_memory *job,
		    struct diag *err)
{
	char type[SACCT_GPU_TYPE_MAX];

	job->has_job_row = true;
	job->account = keep_name(reader, row->account);
	job->user = keep_name(reader, row->user);
	job->partition = keep_name(reader, row->partition);
	job->name = keep_name(reader, row->name);
	job->gpus = sacct_gpus(row->alloc_tres, type);
	job->gpu_type = keep_name(reader, *type ? type : NULL);
	job->submit_time = row->submit_time;
	job->start_time = row->start_time;
	job->end_time = row->end_time;
	job->elapsed_secs = sacct_run_secs(row);
	job->has_state = row->state;
	job->unfinished = is_unfinished(row);
	job->out_of_memory |= sacct_state_is(row, "OUT_OF_MEMORY");
	if (job->elapsed_secs < 0 || isinf(job->elapsed_secs))
		return rows_fail(rows, -1, err, "%g s is not a run time",
				 job->elapsed_secs);
	if (is_day_number(row->start_time) || is_day_number(row->end_time))
		return rows_fail(rows, -1, err,
				 "Start or End is a spreadsheet's number of "
				 "days; write it as YYYY-MM-DDTHH:MM:SS");
	return read_limit(rows, row, job, err);
}

/* The steps of srun have numbers; those that Slurm makes itself have names. */
static bool is_launched(const struct sacct_row *row)
{
	return row->step && cell_fits(row->step, CELL_ID);
}

/* Whether MaxRSS, which is one task's, stands for a number of tasks that the
 * row does not give. The steps that Slurm makes itself have one task on a node.
 */
static bool hides_tasks(const struct sacct_row *row)
{
	return row->max_rss_mib > 0 && !(row->tasks > 0) && row->cpus != 1 &&
	       (is_launched(row) || !row->step);
}

static void add_use(const struct sacct_row *row, double total_mib,
		    struct job_memory *job)
{
	bool launched = is_launched(row), estimated = false;
	double nodes = row->nodes > 0 ? row->nodes
		       : launched     ? fmin(job->nodes, row->tasks)
				      : 1;

	if (!(total_mib > 0)) {
		total_mib = row->max_rss_mib * fmax(row->tasks, 1);
		estimated = hides_tasks(row) || row->tasks > 1;
		job->unknown_tasks |= hides_tasks(row);
	}
	if (!(total_mib > 0) || isinf(total_mib))
		return;
	job->has_launched |= launched;
	job->node_peak_mib =
		fmax(job->node_peak_mib,
		     fmax(total_mib / fmax(nodes, 1), row->max_rss_mib));
	if (total_mib > job->peak_mib) {
		job->peak_mib = total_mib;
		job->estimated = estimated;
	}
}

static int read_usage(struct rows *rows, const struct sacct_row *row,
		      struct job_memory *job, struct diag *err)
{
	const char *usage = row->usage_tres;
	double mib, gpu_mib, gpu_percent;

	if (read_amount(rows, usage, "mem", MIB_PER_BYTE, &mib, err) ||
	    read_amount(rows, usage, "gres/gpumem", MIB_PER_BYTE, &gpu_mib,
			err) ||
	    read_amount(rows, usage, "gres/gpuutil", 1, &gpu_percent, err))
		return -1;
	add_use(row, mib, job);
	job->gpu_peak_mib = fmax(job->gpu_peak_mib, gpu_mib);
	job->gpu_util_percent = fmax(job->gpu_util_percent, gpu_percent);
	return 0;
}

static int read_row(struct rows *rows, void *context, struct diag *err)
{
	struct reader *reader = context;
	struct sacct_row row;

	if (sacct_read(rows, &row, err))
		return -1;
	if (row.id[strlen(row.id) - 1] == '+' && !strchr(row.id, '['))
		return rows_fail(rows, -1, err,
				 "the job id '%s' was cut short; use sacct -P",
				 row.id);

	struct job_memory *job = find_run(reader, &row);
	if (!job)
		return diag_no_memory(err);
	if (reader->found->count > LIMIT_JOBS)
		return rows_fail(rows, -1, err,
				 "more than the limit of %d jobs", LIMIT_JOBS);
	job->odd_state |= row.state && !is_unfinished(&row) && !has_ended(&row);
	if (row.step) {
		job->has_steps = true;
		/* The extern step says so of jobs that ended well. */
		job->out_of_memory |= *row.step != 'e' &&
				      sacct_state_is(&row, "OUT_OF_MEMORY");
	} else if (read_job(reader, rows, &row, job, err)) {
		return -1;
	}
	return reader->failed ? diag_no_memory(err)
			      : read_usage(rows, &row, job, err);
}

static void keep_node(void *latest)
{
	(void)latest; /* the pool owns it */
}

/* The input, or else the paths. */
static int read_all(struct memory_log *found, struct input *input,
		    const char *const *paths, size_t count, struct diag *err)
{
	static const struct layout *const layouts[] = { &sacct_layout, NULL };
	struct reader reader = { .found = found };
	struct row_walk walk = {
		.layouts = layouts,
		.wanted = "the output of 'sacct -a -D -P --noconvert -o " FIELDS
			  "'",
		.visit = read_row,
		.context = &reader,
	};

	*found = (struct memory_log){ .pool = pool_create() };
	if (!found->pool)
		return diag_no_memory(err);

	int status = input ? row_walk_input(&walk, input, err)
			   : row_walk_paths(&walk, paths, count, err);
	tdestroy(reader.tree, keep_node);
	found->files_passed = walk.files_passed;
	found->lines_passed = walk.lines_passed;
	found->first_passed = walk.first_passed;
	return status;
}

int memory_log_read(struct memory_log *found, const char *const *paths,
		    size_t count, struct diag *err)
{
	return read_all(found, NULL, paths, count, err);
}

int memory_log_ask(struct memory_log *found, double since, double until,
		   struct diag *err)
{
	struct input *input = marked_sacct(FIELDS, true, since, until, err);

	*found = (struct memory_log){ .count = 0 };

	int status = input ? read_all(found, input, NULL, 0, err) : -1;
	input_close(input);
	return status;
}

void memory_log_release(struct memory_log *found)
{
	pool_destroy(found->pool);
	free(found->jobs);
}

/* Lines of "MIB NODES", in ascending order of memory. */
static double median_node(struct input *input)
{
	double total = 0, seen = 0;
	size_t length;
	char *line;

	for (int pass = 0; pass < 2; pass++, input_rewind(input))
		while (input_line(input, &line, &length, NULL) > 0) {
			double mib, nodes;
			size_t taken = parse_number_prefix(line, &mib);

			if (!taken || line[taken] != ' ' ||
			    parse_number(line + taken + 1, &nodes))
				continue;
			if (!pass)
				total += nodes;
			else if ((seen += nodes) >= total / 2)
				return mib;
		}
	return NAN;
}

double memory_log_ask_node(void)
{
	static const char *const argv[] = { "sinfo", "-a", "-h",    "-e", "-S",
					    "m",     "-o", "%m %D", NULL };
	struct input *input = subprocess_output(argv, NULL);
	double mib = input ? median_node(input) : NAN;

	input_close(input);
	return mib > 0 ? mib : NAN;
}
