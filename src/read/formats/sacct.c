#include "config.h"

#include "read/formats/sacct.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "read/draft/draft.h"
#include "util/array.h"
#include "util/parse.h"

enum {
	JOB_ID,
	JOB_ID_RAW,
	CLUSTER,
	USER,
	ACCOUNT,
	PARTITION,
	QOS,
	STATE,
	SUBMIT,
	ELIGIBLE,
	START,
	END,
	ELAPSED,
	ELAPSED_RAW,
	TIME_LIMIT,
	TIME_LIMIT_RAW,
	CPUS,
	REQ_CPUS,
	NODES,
	REQ_NODES,
	TASKS,
	PRIORITY,
	REQ_MEM,
	MAX_RSS,
	REQ_TRES,
	ALLOC_TRES,
	USAGE_TRES,
	JOB_NAME,
	SUBMIT_LINE,
	COMMENT,
	CONSTRAINTS,
	WORK_DIR,
	OTHER_TEXT,
	LAST_TEXT = OTHER_TEXT + 11,
	EXIT_CODE,
};

/* Nobody reads these, but they can hold a bar or a comma. */
#define FREE_TEXT(name)                                                        \
	{                                                                      \
		name, CELL_TEXT, COLUMN_FREE | COLUMN_SPARE                    \
	}

static const struct column columns[] = {
	[JOB_ID] = { "JobID", CELL_ID, COLUMN_FILLED },
	[JOB_ID_RAW] = { "JobIDRaw", CELL_ID, COLUMN_FILLED },
	[CLUSTER] = { "Cluster", CELL_WORD, 0 },
	[USER] = { "User", CELL_WORD, 0 },
	[ACCOUNT] = { "Account", CELL_WORD, 0 },
	[PARTITION] = { "Partition", CELL_WORD, 0 },
	[QOS] = { "QOS", CELL_WORD, 0 },
	[STATE] = { "State", CELL_TEXT, COLUMN_PRINTED },
	[SUBMIT] = { "Submit", CELL_WHEN, COLUMN_PRINTED },
	[ELIGIBLE] = { "Eligible", CELL_WHEN, COLUMN_PRINTED },
	[START] = { "Start", CELL_WHEN, COLUMN_PRINTED },
	[END] = { "End", CELL_WHEN, COLUMN_PRINTED },
	[ELAPSED] = { "Elapsed", CELL_WHEN, COLUMN_PRINTED },
	[ELAPSED_RAW] = { "ElapsedRaw", CELL_WHOLE, 0 },
	[TIME_LIMIT] = { "Timelimit", CELL_WHEN, 0 },
	[TIME_LIMIT_RAW] = { "TimelimitRaw", CELL_WORD, 0 },
	[CPUS] = { "NCPUS|AllocCPUS", CELL_ID, COLUMN_PRINTED },
	[REQ_CPUS] = { "ReqCPUS", CELL_ID, 0 },
	[NODES] = { "NNodes|AllocNodes", CELL_ID, COLUMN_PRINTED },
	[REQ_NODES] = { "ReqNodes", CELL_ID, 0 },
	[TASKS] = { "NTasks", CELL_ID, 0 },
	[PRIORITY] = { "Priority", CELL_WHOLE, 0 },
	[REQ_MEM] = { "ReqMem", CELL_ID, 0 },
	[MAX_RSS] = { "MaxRSS", CELL_ID, 0 },
	[REQ_TRES] = { "ReqTRES", CELL_TRES, 0 },
	[ALLOC_TRES] = { "AllocTRES", CELL_TRES, 0 },
	[USAGE_TRES] = { "TRESUsageInTot", CELL_TRES, 0 },
	[JOB_NAME] = { "JobName", CELL_TEXT,
		       COLUMN_FREE | COLUMN_SPARE | COLUMN_PRINTED },
	[SUBMIT_LINE] = { "SubmitLine", CELL_TEXT,
			  COLUMN_FREE | COLUMN_SPARE | COLUMN_LINES },
	[COMMENT] = { "Comment", CELL_TEXT,
		      COLUMN_FREE | COLUMN_SPARE | COLUMN_LINES },
	[CONSTRAINTS] = { "Constraints", CELL_TEXT,
			  COLUMN_FREE | COLUMN_SPARE },
	[WORK_DIR] = { "WorkDir", CELL_TEXT, COLUMN_FREE | COLUMN_SPARE },
	[OTHER_TEXT] = FREE_TEXT("AdminComment"),
	FREE_TEXT("SystemComment"),
	FREE_TEXT("Extra"),
	FREE_TEXT("Container"),
	FREE_TEXT("WCKey"),
	FREE_TEXT("StdIn"),
	FREE_TEXT("StdOut"),
	FREE_TEXT("StdErr"),
	FREE_TEXT("NodeList"),
	FREE_TEXT("Flags"),
	FREE_TEXT("Licenses"),
	FREE_TEXT("QOSREQ"),
	[EXIT_CODE] = { "ExitCode", CELL_ID, COLUMN_SPARE | COLUMN_PRINTED },
};

/* sprio and squeue have a JOBID too, but none of these. */
static bool accepts(const bool *present)
{
	bool own =
		present[JOB_ID_RAW] || present[JOB_NAME] || present[EXIT_CODE];

	for (int i = SUBMIT; i <= USAGE_TRES; i++)
		own |= present[i] && i != PRIORITY && i != TIME_LIMIT;
	return own && (present[JOB_ID] || present[JOB_ID_RAW]);
}

/* Which cells sacct leaves blank depends on whether the row is of a step. */
static int doubt(const char *const *cells)
{
	static const int of_jobs[] = { USER,       PARTITION,      QOS,
				       TIME_LIMIT, TIME_LIMIT_RAW, PRIORITY,
				       REQ_TRES };
	static const int of_steps[] = { MAX_RSS, USAGE_TRES, TASKS };
	static const int of_both[] = { CLUSTER, ACCOUNT, REQ_CPUS, REQ_NODES,
				       ELAPSED_RAW };
	const char *id = cells[JOB_ID] ? cells[JOB_ID] : cells[JOB_ID_RAW];
	const char *state = cells[STATE], *memory = cells[REQ_MEM];
	bool step = strchr(id, '.');
	int odd = state && *state && (*state < 'A' || *state > 'Z') ? 20 : 0;

	for (size_t i = 0; i < COUNT_OF(of_jobs); i++)
		odd += cells[of_jobs[i]] && !*cells[of_jobs[i]] != step ? 2 : 0;
	for (size_t i = 0; i < COUNT_OF(of_steps); i++)
		odd += cells[of_steps[i]] && *cells[of_steps[i]] && !step ? 2
									  : 0;
	for (size_t i = 0; i < COUNT_OF(of_both); i++)
		odd += cells[of_both[i]] && !*cells[of_both[i]] ? 2 : 0;
	/* Until 21.08 a step had it too, always for each CPU or node. */
	if (memory && *memory && step && !strpbrk(memory, "cn"))
		odd += 2;
	return odd + (memory && !*memory && !step) +
	       (step && cells[MAX_RSS] && strpbrk(cells[MAX_RSS], "cn"));
}

const struct layout sacct_layout = {
	.name = "sacct",
	.command = "sacct -P",
	.columns = columns,
	.count = COUNT_OF(columns),
	.accepts = accepts,
	.doubt = doubt,
};

static const char *text_of(const struct rows *rows, int column)
{
	const char *text = rows_cell(rows, column);

	return text && *text ? text : NULL;
}

static int read_id(const struct rows *rows, struct sacct_row *row,
		   struct diag *err)
{
	int column = rows_cell(rows, JOB_ID) ? JOB_ID : JOB_ID_RAW;
	const char *id = rows_cell(rows, column);
	size_t length = strcspn(id, ".");

	if (!cell_fits(id, CELL_ID))
		return rows_fail(rows, column, err, "'%.80s' is not a job id",
				 id);
	row->step = id[length] ? id + length + 1 : NULL;
	/* Only a pending array's list of tasks can be this long. */
	if (length >= sizeof(row->id))
		length = sizeof(row->id) - 1;
	memcpy(row->id, id, length);
	row->id[length] = '\0';
	row->raw_id = text_of(rows, JOB_ID_RAW);
	return 0;
}

/* Large counts are printed as 1.50K. */
static int read_count(struct rows *rows, int column, double *count,
		      struct diag *err)
{
	const char *text = text_of(rows, column);
	char mark = '.';
	struct printed printed;

	*count = NAN;
	if (!text)
		return 0;
	if (text[strlen(text) - 1] == 'K' &&
	    cell_size(text, 1, count, NULL) == 0) {
		*count = round(*count / MIB_PER_BYTE);
		return 0;
	}
	if (cell_number(text, CELL_WHOLE, &mark, &printed, err) < 0) {
		rows_locate(rows, column, err);
		return -1;
	}
	*count = printed.value;
	return 0;
}

static int read_either_count(struct rows *rows, int given, int asked,
			     double *count, struct diag *err)
{
	if (read_count(rows, given, count, err) < 0)
		return -1;
	if (!(*count > 0) && text_of(rows, asked))
		return read_count(rows, asked, count, err);
	return 0;
}

static int read_size(const struct rows *rows, int column, const char *text,
		     double bare, double *mib, struct diag *err)
{
	if (cell_size(text ? text : "", bare, mib, err) == 0)
		return 0;
	if (text && text[strlen(text) - 1] == '+')
		diag_set(err, "'%.80s' was cut short; use sacct -P", text);
	rows_locate(rows, column, err);
	return -1;
}

static int read_req_mem(const struct rows *rows, struct sacct_row *row,
			struct diag *err)
{
	const char *text = text_of(rows, REQ_MEM);
	size_t length = text ? strlen(text) : 0;
	char size[32];

	row->req_mem_per = '\0';
	/* "0?" is what sacct makes of a job that has no record of it. */
	if (length > 1 && length < sizeof(size) && cell_fits(text, CELL_ID) &&
	    strchr("cn?", text[length - 1])) {
		if (text[length - 1] != '?')
			row->req_mem_per = text[length - 1];
		memcpy(size, text, length - 1);
		size[length - 1] = '\0';
		text = size;
	}
	return read_size(rows, REQ_MEM, text, 1, &row->req_mem_mib, err);
}

static int read_times(struct rows *rows, struct sacct_row *row,
		      struct diag *err)
{
	int limit = text_of(rows, TIME_LIMIT_RAW) ? TIME_LIMIT_RAW : TIME_LIMIT;
	const char *text = text_of(rows, limit);

	if (rows_time(rows, SUBMIT, &row->submit_time, err) < 0 ||
	    rows_time(rows, ELIGIBLE, &row->eligible_time, err) < 0 ||
	    rows_time(rows, START, &row->start_time, err) < 0 ||
	    rows_time(rows, END, &row->end_time, err) < 0)
		return -1;
	row->absolute = cell_time_is_absolute(
		text_of(rows, !isnan(row->submit_time)  ? SUBMIT
			      : !isnan(row->start_time) ? START
							: END));
	row->time_limit_secs = NAN;
	/* Fixed width cuts Partition_Limit. */
	if (text && strncmp(text, "Partition", 9) != 0 &&
	    rows_duration(rows, limit, &row->time_limit_secs, err) < 0)
		return -1;
	if (text_of(rows, ELAPSED_RAW))
		return rows_number(rows, ELAPSED_RAW, &row->elapsed_secs, err);
	return rows_duration(rows, ELAPSED, &row->elapsed_secs, err);
}

static int check_kinds(const struct rows *rows, struct diag *err)
{
	for (int column = REQ_TRES; column <= USAGE_TRES; column++)
		if (draft_check_tres_list(rows_cell(rows, column), err) < 0)
			return rows_wrap(rows, column, err);
	return 0;
}

int sacct_read(struct rows *rows, struct sacct_row *row, struct diag *err)
{
	row->cluster = text_of(rows, CLUSTER);
	row->user = text_of(rows, USER);
	row->account = text_of(rows, ACCOUNT);
	row->partition = text_of(rows, PARTITION);
	row->qos = text_of(rows, QOS);
	row->name = text_of(rows, JOB_NAME);
	row->state = text_of(rows, STATE);
	row->req_tres = text_of(rows, REQ_TRES);
	row->alloc_tres = text_of(rows, ALLOC_TRES);
	row->usage_tres = text_of(rows, USAGE_TRES);
	row->lists_eligible = rows_cell(rows, ELIGIBLE);
	row->lists_end = rows_cell(rows, END);
	if (read_id(rows, row, err) < 0 || check_kinds(rows, err) < 0 ||
	    read_times(rows, row, err) < 0 ||
	    read_either_count(rows, CPUS, REQ_CPUS, &row->cpus, err) < 0 ||
	    read_either_count(rows, NODES, REQ_NODES, &row->nodes, err) < 0 ||
	    read_count(rows, TASKS, &row->tasks, err) < 0 ||
	    rows_number(rows, PRIORITY, &row->priority, err) < 0 ||
	    read_req_mem(rows, row, err) < 0)
		return -1;
	return read_size(rows, MAX_RSS, text_of(rows, MAX_RSS), MIB_PER_BYTE,
			 &row->max_rss_mib, err);
}

bool sacct_state_is(const struct sacct_row *row, const char *state)
{
	size_t length = row->state ? strcspn(row->state, " +") : 0;

	/* Fixed width cuts it to OUT_OF_ME+. */
	return length && !strncasecmp(row->state, state, length) &&
	       (!state[length] || row->state[length] == '+');
}

double sacct_tres(const char *list, const char *name, double bare)
{
	size_t name_length = strlen(name);
	char figure[64];
	double amount;

	while (list && *list) {
		size_t length = strcspn(list, ",");

		if (length > name_length && list[name_length] == '=' &&
		    length - name_length <= sizeof(figure) &&
		    !strncasecmp(list, name, name_length)) {
			length -= name_length + 1;
			memcpy(figure, list + name_length + 1, length);
			figure[length] = '\0';
			return cell_size(figure, bare, &amount, NULL) < 0
				       ? NAN
				       : amount;
		}
		list += length + (list[length] == ',');
	}
	return NAN;
}

double sacct_run_secs(const struct sacct_row *row)
{
	return isnan(row->elapsed_secs) ? row->end_time - row->start_time
					: row->elapsed_secs;
}

double sacct_gpus(const char *list, char type[SACCT_GPU_TYPE_MAX])
{
	static const char prefix[] = "gres/gpu:";
	double all = sacct_tres(list, "gres/gpu", 1), typed = 0, count;
	const char *name = "";
	size_t types = 0;

	for (const char *at = list; at && (at = strcasestr(at, prefix));) {
		const char *start = at + strlen(prefix);

		at = start + strcspn(start, "=,");
		if (*at == '=' && parse_number_prefix(at + 1, &count)) {
			typed += count;
			name = types++ ? "" : start;
		}
	}
	/* Slurm may track some types and not others. */
	if (type)
		snprintf(type, SACCT_GPU_TYPE_MAX, "%.*s",
			 all > typed ? 0 : (int)strcspn(name, "="), name);
	return isnan(all) && types ? typed : all;
}
