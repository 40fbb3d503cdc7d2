/* JSON is the first choice. Without it, scontrol's text is asked for with a
 * secret mark on its times, which tells its records from imitations. If there
 * are any, squeue lists the jobs again, with a mark after each field. */
#include "config.h"

#include "read/live_jobs.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "read/formats/line_format.h"
#include "read/text/marked.h"
#include "read/text/subprocess.h"
#include "util/array.h"
#include "util/parse.h"

#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* JSON takes 18 KB a job, and an input has at most 1 GiB. */
#define JSON_JOBS_MAX 20000
#define JSON_SINCE 23.11

/* squeue's fields, under scontrol's keys. The last came with 26.05. */
static const struct marked_column columns[] = {
	{ "JobID", "JobId=" },
	{ "ArrayJobID", " ArrayJobId=" },
	{ "ArrayTaskID", " ArrayTaskId=" },
	{ "Name", " JobName=", true },
	{ "UserName", " UserId=" },
	{ "UserID", "(" },
	{ "PriorityLong", ") GroupId= Priority=" },
	{ "Nice", " Nice=" },
	{ "Account", " Account=", true },
	{ "QOS", " QOS=" },
	{ "State", " JobState=" },
	{ "Reason", " Reason=", true },
	{ "Dependency", " Dependency=" },
	{ "Requeue", " Requeue=" },
	{ "TimeLimit", " TimeLimit=" },
	{ "MinTime", " TimeMin=" },
	{ "SubmitTime", " SubmitTime=" },
	{ "EligibleTime", " EligibleTime=" },
	{ "AccrueTime", " AccrueTime=" },
	{ "StartTime", " StartTime=" },
	{ "Partition", " Partition=" },
	{ "ReqNodes", " ReqNodeList=" },
	{ "ExcNodes", " ExcNodeList=" },
	{ "NodeList", " NodeList=" },
	{ "NumNodes", " NumNodes=" },
	{ "NumCPUs", " NumCPUs=" },
	{ "NumTasks", " NumTasks=" },
	{ "cpus-per-task", " CPUs/Task=" },
	{ "tres-alloc", " TRES=" },
	{ "MinCPUs", " MinCPUsNode=" },
	{ "MinMemory", " MinMemory=" },
	{ "Feature", " Features=" },
	{ "Licenses", " Licenses=" },
	{ "Reservation", " Reservation=" },
	{ "tres-per-job", " TresPerJob=" },
	{ "tres-per-node", " TresPerNode=" },
	{ "tres-per-task", " TresPerTask=" },
	{ "mem-per-tres", " MemPerTres=" },
	{ "cpus-per-tres", " CpusPerTres=" },
	{ "OverSubscribe", " OverSubscribe=" },
	{ "Exclusive", " Exclusive=" },
};

static double release_of(const char *version)
{
	double release = 0;

	parse_number_prefix(version, &release);
	return release;
}

struct input *live_jobs_list(const char *version, const char *states,
			     const char *option, const char *value,
			     struct diag *err)
{
	size_t count = COUNT_OF(columns) - (release_of(version) < 26), used = 0;
	char mark[MARK_SIZE], format[COUNT_OF(columns) * (MARK_SIZE + 24)];

	if (mark_draw(mark, err) < 0)
		return NULL;
	for (size_t i = 0; i < count; i++)
		used += (size_t)snprintf(format + used, sizeof(format) - used,
					 "%s%s:0%s", i ? "," : "",
					 columns[i].field, mark);
	return marked_rewrite(
		"squeue",
		subprocess_output(WORDS("squeue", "-a", "-h", "--noconvert",
					"-t", states, "-O", format, option,
					value),
				  err),
		mark, columns, count, err);
}

/* Write a line without its marks. Returns whether it had any. */
static bool write_unmarked(FILE *out, const char *line, const char *mark)
{
	const char *at = line;

	for (const char *next; (next = strstr(at, mark));
	     at = next + strlen(mark))
		fwrite(at, 1, (size_t)(next - at), out);
	fputs(at, out);
	return at > line;
}

/* The keys that end a user's text, and that each record has once. */
static const char *const bounds[] = { " UserId=",   " MCS_label=",
				      " Priority=", " QOS=",
				      " JobState=", " OverSubscribe=" };

/* One line for each job. A real record has one line with marks, one that begins
 * with JobId and one of each bound; *imitated says that there are more. */
static struct input *join_records(struct input *input, const char *mark,
				  bool *imitated, struct diag *err)
{
	size_t length, size, records = 0, counts[COUNT_OF(bounds) + 1] = { 0 };
	struct input *joined = NULL;
	char *line, *text = NULL;
	FILE *out = open_memstream(&text, &size);
	int status = 0;

	while (out && (status = input_line(input, &line, &length, err)) > 0) {
		bool head = text_begins_with(line, "JobId=");

		if (input_line_number(input) > 1)
			fputc(head ? '\n' : ' ', out);
		counts[COUNT_OF(bounds)] += head;
		for (size_t i = 0; i < COUNT_OF(bounds); i++) {
			counts[i] += text_begins_with(line, bounds[i] + 1);
			for (const char *at = line;
			     (at = strstr(at, bounds[i])); at++)
				counts[i]++;
		}
		records += write_unmarked(out, line, mark);
	}
	for (size_t i = 0; i < COUNT_OF(counts); i++)
		*imitated |= records && counts[i] > records;
	if (!out || ((fputc('\n', out) < 0) | fclose(out)))
		status = diag_no_memory(err);
	if (status == 0)
		joined = input_from_memory(input_name(input), text, size, err);
	free(text);
	input_close(input);
	return joined;
}

static struct input *ask_text(const char *version, const char *id,
			      struct diag *err)
{
	struct input *input;
	char mark[MARK_SIZE];
	bool imitated = false;

	if (mark_draw(mark, err) < 0)
		return NULL;
	input = subprocess_marked(
		WORDS("scontrol", "-a", "-o", "show", "job", id), mark, err);
	input = input ? join_records(input, mark, &imitated, err) : NULL;
	if (!input || !imitated)
		return input;
	input_close(input);
	return live_jobs_list(version, "all", id ? "-j" : NULL, id, err);
}

static bool has_job(const char *line, void *context)
{
	(void)context;
	return strstr(line, "\"job_id\"");
}

struct input *live_jobs_ask(const char *version, size_t waiting, const char *id,
			    const char **file, struct diag *err)
{
	struct input *input = NULL;
	double release = release_of(version);

	/* The newest JSON of 26.05 does not say which jobs take whole nodes. */
	if (release >= JSON_SINCE && (id || waiting <= JSON_JOBS_MAX))
		input = subprocess_output(WORDS("scontrol",
						release >= 26 && release < 27
							? "--json=v0.0.44"
							: "--json",
						"-a", "show", "job", id),
					  NULL);
	/* Slurm can be built without JSON. With it, scontrol succeeds even
	 * where it got no jobs, and the text says why. */
	if (input && !input_scan(input, has_job, NULL)) {
		input_close(input);
		input = NULL;
	}
	if (file)
		*file = input ? "jobs.json" : "jobs.txt";
	return input ? input : ask_text(version, id, err);
}
