/* JSON is the first choice. Without it, scontrol's text is asked for with a
 * secret mark on its times, which tells its records from imitations. If there
 * are any, squeue lists the jobs again without any text of their owners. */
#include "config.h"

#include "read/live_jobs.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

#include "read/formats/line_format.h"
#include "read/text/subprocess.h"
#include "util/parse.h"

#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* JSON takes 18 KB a job, and an input has at most 1 GiB. */
#define JSON_JOBS_MAX 20000
#define JSON_SINCE 23.11

/* Each field is followed by scontrol's key for the next. */
#define SQUEUE_FIELDS                                                          \
	"JobID:0 ArrayJobId=,ArrayJobID:0 ArrayTaskId=,ArrayTaskID:0 UserId=," \
	"UserName:0 Priority=,PriorityLong:0 Nice=,Nice:0 Account=,Account:0 " \
	"QOS=,"                                                                \
	"QOS:0 JobState=,State:0 Reason=,Reason:0 Dependency=,Dependency:0 "   \
	"Requeue=,"                                                            \
	"Requeue:0 TimeLimit=,TimeLimit:0 SubmitTime=,SubmitTime:0 "           \
	"EligibleTime=,"                                                       \
	"EligibleTime:0 AccrueTime=,AccrueTime:0 StartTime=,StartTime:0 "      \
	"Partition=,"                                                          \
	"Partition:0 ReqNodeList=,ReqNodes:0 ExcNodeList=,ExcNodes:0 "         \
	"NodeList=,"                                                           \
	"NodeList:0 NumNodes=,NumNodes:0 NumCPUs=,NumCPUs:0 NumTasks=,"        \
	"NumTasks:0 CPUs/Task=,cpus-per-task:0 TRES=,tres-alloc:0 "            \
	"MinCPUsNode=,"                                                        \
	"MinCPUs:0 Features=,Feature:0 Reservation=,Reservation:0 Licenses=,"  \
	"Licenses:0 TresPerJob=,tres-per-job:0 TresPerNode=,tres-per-node:0 "  \
	"TresPerTask=,"                                                        \
	"tres-per-task:0 OverSubscribe=,OverSubscribe:0"

struct text {
	FILE *out;
	char *bytes;
	size_t size;
};

static struct input *input_of(struct text *text, struct input *source,
			      int status, struct diag *err)
{
	struct input *input = NULL;

	if (!text->out || fclose(text->out) != 0)
		status = diag_no_memory(err);
	if (status == 0)
		input = input_from_memory(input_name(source), text->bytes,
					  text->size, err);
	free(text->bytes);
	input_close(source);
	return input;
}

static struct input *ask_squeue(double release, const char *id,
				struct diag *err)
{
	const char *fields = release >= 26 ? SQUEUE_FIELDS
				     " Exclusive=,Exclusive:0"
					   : SQUEUE_FIELDS;
	struct input *input =
		subprocess_output(WORDS("squeue", "-a", "-h", "-t", "all", "-O",
					fields, id ? "-j" : NULL, id),
				  err);
	struct text text = { NULL };
	size_t length;
	char *line;
	int status = 0;

	if (!input)
		return NULL;
	text.out = open_memstream(&text.bytes, &text.size);
	while (text.out &&
	       (status = input_line(input, &line, &length, err)) > 0)
		fprintf(text.out, "JobId=%s\n", line);
	return input_of(&text, input, status, err);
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

/* One line for each job. A real record has one line with marks, one that begins
 * with JobId and one JobState; *imitated says that there are more. */
static struct input *join_records(struct input *input, const char *mark,
				  bool *imitated, struct diag *err)
{
	struct text text = { NULL };
	size_t length, records = 0, heads = 0, states = 0;
	char *line;
	int status = 0;

	text.out = open_memstream(&text.bytes, &text.size);
	while (text.out &&
	       (status = input_line(input, &line, &length, err)) > 0) {
		bool head = text_begins_with(line, "JobId=");

		if (input_line_number(input) > 1)
			fputc(head ? '\n' : ' ', text.out);
		heads += head;
		for (const char *at = line; (at = strstr(at, "JobState="));
		     at++)
			states++;
		records += write_unmarked(text.out, line, mark);
	}
	if (text.out)
		fputc('\n', text.out);
	*imitated = records && (heads != records || states != records);
	return input_of(&text, input, status, err);
}

static struct input *ask_text(double release, const char *id, struct diag *err)
{
	struct input *input;
	uint32_t secret;
	char mark[12];
	bool imitated = false;

	if (getrandom(&secret, sizeof(secret), 0) < 0) {
		diag_set(err, "no random numbers are to be had");
		return NULL;
	}
	snprintf(mark, sizeof(mark), "~%08x", secret);
	input = subprocess_marked(
		WORDS("scontrol", "-a", "-o", "show", "job", id), mark, err);
	input = input ? join_records(input, mark, &imitated, err) : NULL;
	if (!input || !imitated)
		return input;
	input_close(input);
	return ask_squeue(release, id, err);
}

struct input *live_jobs_ask(const char *version, size_t waiting, const char *id,
			    const char **file, struct diag *err)
{
	struct input *input = NULL;
	double release = 0;

	parse_number_prefix(version, &release);
	/* The newest JSON of 26.05 does not say which jobs take whole nodes. */
	if (release >= JSON_SINCE && (id || waiting <= JSON_JOBS_MAX))
		input = subprocess_output(WORDS("scontrol",
						release >= 26 && release < 27
							? "--json=v0.0.44"
							: "--json",
						"-a", "show", "job", id),
					  NULL);
	/* Slurm can be built without it. */
	*file = input ? "jobs.json" : "jobs.txt";
	return input ? input : ask_text(release, id, err);
}
