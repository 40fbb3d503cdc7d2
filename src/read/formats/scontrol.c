/* scontrol show job, partition and node: what a record says. */
#include "config.h"

#include "read/formats/line_format.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "read/draft/cluster.h"
#include "read/draft/job_rows.h"
#include "read/draft/pairs.h"
#include "read/draft/restrictions.h"
#include "util/array.h"
#include "util/parse.h"

/* Where job_text.c could not, tell a job's name from its fields. The name ends
 * at the last thing that looks like the user and has the state after it, before
 * the command. A listing that has been cut down may lack the user; slurmctld's
 * log and error messages, which also say JobId=, lack the state too, and give
 * NULL. */
static char *after_job_name(char *text)
{
	const char *state = strstr(text, " JobState=");
	const char *command = state ? strstr(state, " Command=") : NULL;
	const char *comment = state ? strstr(state, " Comment=") : NULL;
	char *found = NULL;

	for (char *at = text; (at = strstr(at, " UserId=")); at++) {
		char *end = at + 1 + strcspn(at + 1, " ");

		if (state && state < at)
			state = strstr(at, " JobState=");
		if (found && (!state || (command && at > command) ||
			      (comment && at > comment)))
			break;
		if (end[-1] == ')' &&
		    text_begins_with(end + strspn(end, " "), "GroupId="))
			found = at;
	}
	if (!found && strstr(text, " JobState="))
		found = text + strcspn(text, " ");
	return found;
}

/* One end of "2-4". Large counts are printed as 1.50K. */
static double range_end(const char *text, bool upper)
{
	const char *dash = text ? strchr(text, '-') : NULL;
	double value = NAN;
	size_t length;

	if (!text)
		return NAN;
	text = upper && dash ? dash + 1 : text;
	length = parse_number_prefix(text, &value);
	return !length               ? NAN
	       : text[length] == 'K' ? round(value * 1024)
				     : value;
}

/* Where gres/gpu is not tracked, only the request shows the GPUs. */
static double requested_gpus(const struct pairs *pairs, const struct job *job)
{
	const struct {
		const char *key;
		double times;
	} ways[] = {
		{ "TresPerJob", 1 },
		{ "TresPerNode", job->nodes },
		{ "Gres", job->nodes },
		{ "TresPerTask",
		  range_end(pairs_known(pairs, "NumTasks"), false) },
		{ "TresPerSocket",
		  job->nodes * fmax(range_end(pairs_known(pairs, "Socks/Node"),
					      false),
				    1) },
	};
	char name[RESOURCE_NAME_MAX];
	double gpus = 0, count;

	for (size_t i = 0; i < COUNT_OF(ways) && gpus == 0; i++) {
		const char *text = pairs_known(pairs, ways[i].key);

		while (text && cluster_next_gres(&text, name, &count))
			gpus += cluster_is_gpu(name) ? count * ways[i].times
						     : 0;
	}
	return gpus;
}

static float spread_cpus(const struct pairs *pairs)
{
	const char *shared = pairs_get(pairs, "OverSubscribe");
	const char *exclusive = pairs_get(pairs, "Exclusive");
	double nodes = range_end(pairs_known(pairs, "NumNodes"), true);
	double on_each = range_end(pairs_known(pairs, "MinCPUsNode"), true);
	double of_tasks = range_end(pairs_known(pairs, "NumTasks"), true) *
			  range_end(pairs_known(pairs, "CPUs/Task"), true);

	if (!shared)
		return 0;
	/* From 26.05 on, ordinary jobs have OverSubscribe=NO too. */
	if (exclusive ? !strcmp(exclusive, "NODE") || !strcmp(exclusive, "TOPO")
		      : !strcmp(shared, "NO") || !strcmp(shared, "TOPO"))
		return INFINITY;
	return (float)fmin(fmax(fmax(nodes * on_each, of_tasks), 1),
			   UINT32_MAX);
}

static int read_size(struct draft *draft, const struct pairs *pairs,
		     struct job_details *details, struct diag *err)
{
	static const char *const keys[] = { "AllocTRES", "ReqTRES", "TRES" };
	struct job *job = &details->job;

	job->cpus = range_end(pairs_known(pairs, "NumCPUs"), true);
	job->nodes = range_end(pairs_known(pairs, "NumNodes"), false);
	details->spread_cpus = spread_cpus(pairs);
	for (size_t i = 0; i < COUNT_OF(keys) && !job->tres.complete; i++)
		if (job_details_set_tres(draft, details,
					 pairs_known(pairs, keys[i]), err) < 0)
			return pairs_wrap(pairs, keys[i], err);
	if (!(job->gpus > 0) && !isnan(job->nodes))
		job->gpus = requested_gpus(pairs, job);
	return 0;
}

static int read_times(const struct pairs *pairs, struct job_details *details,
		      struct diag *err)
{
	struct job *job = &details->job;

	details->absolute =
		cell_time_is_absolute(pairs_get(pairs, "SubmitTime"));
	if (pairs_get(pairs, "EligibleTime"))
		job->eligible_time = INFINITY;
	if (pairs_time(pairs, "EligibleTime", &job->eligible_time, err) < 0)
		return -1;
	/* Before 18.08 a job aged from when it became eligible. */
	job->accrue_time =
		pairs_get(pairs, "AccrueTime") ? INFINITY : job->eligible_time;
	if (pairs_time(pairs, "AccrueTime", &job->accrue_time, err) < 0 ||
	    pairs_time(pairs, "SubmitTime", &details->submit_time, err) < 0 ||
	    pairs_time(pairs, "StartTime", &details->start_time, err) < 0)
		return -1;
	return pairs_duration(pairs, "TimeLimit", &job->time_limit_secs, err);
}

static int read_part_id(struct draft *draft, const struct pairs *pairs,
			struct job_details *details, struct diag *err)
{
	bool array = pairs_known(pairs, "ArrayJobId") != NULL;
	const char *whole =
		pairs_known(pairs, array ? "ArrayJobId" : "HetJobId");
	const char *part =
		pairs_known(pairs, array ? "ArrayTaskId" : "HetJobOffset");
	size_t size = whole && part ? strlen(whole) + strlen(part) + 2 : 0;
	char *text = size ? pool_alloc(draft->model->pool, size) : NULL;

	if (text)
		snprintf(text, size, "%s%c%s", whole, array ? '_' : '+', part);
	details->part_id = text;
	return size && !text ? diag_no_memory(err) : 0;
}

static int read_job(struct draft *draft, const struct pairs *pairs,
		    struct diag *err)
{
	struct job_details details = job_details_unknown(FROM_SCONTROL);
	const char *state = pairs_get(pairs, "JobState");
	char user[LIMIT_NAME_BYTES + 2] = "";

	details.job.id = pairs->items[0].value;
	if (!cell_fits(details.job.id, CELL_ID))
		return origin_fail(pairs->origin, err,
				   "'%.80s' is not a job id", details.job.id);
	if (!state)
		return origin_fail(
			pairs->origin, err,
			"the record of job %.80s breaks off; use the output "
			"of 'scontrol show job', as it is",
			details.job.id);
	if (pairs_get(pairs, "UserId"))
		snprintf(user, sizeof(user), "%s", pairs_get(pairs, "UserId"));
	user[strcspn(user, "(")] = '\0';
	details.job.user = user;
	details.job.account = pairs_get(pairs, "Account");
	if (details.job.account && !strcmp(details.job.account, "(null)"))
		details.job.account = NULL;
	details.partitions = pairs_known(pairs, "Partition");
	details.qoses = pairs_known(pairs, "QOS");
	details.reason = pairs_known(pairs, "Reason");
	details.hosts = pairs_known(pairs, "NodeList");
	if (pairs_number(pairs, "Priority", &details.priority, err) < 0 ||
	    pairs_number(pairs, "Nice", &details.job.nice, err) < 0 ||
	    read_part_id(draft, pairs, &details, err) < 0 ||
	    read_times(pairs, &details, err) < 0 ||
	    read_size(draft, pairs, &details, err) < 0)
		return -1;
	job_details_set_state(&details, state);
	if (details.job.phase != PHASE_FINISHED &&
	    !(details.rules = rule_pairs_job(draft, pairs, &details.job, err)))
		return -1;
	draft->snapshot->seen |= SEEN_JOBS;
	return job_details_add(draft, &details, pairs->origin.line, err);
}

static bool has_lost_blanks(const char *text)
{
	size_t signs = 0;

	for (; *text && *text != ' ' && *text != ','; text++)
		signs += *text == '=';
	return signs > 2;
}

int scontrol_read_pairs(struct line_reader *reader, enum record_kind kind,
			const struct pairs *pairs, struct diag *err)
{
	reader->listings++;
	if (kind == RECORD_JOB)
		return read_job(reader->draft, pairs, err);
	if (kind == RECORD_RESERVATION)
		return rule_pairs_reservation(reader->draft, pairs, err);
	if (kind == RECORD_NODE)
		return cluster_add_nodes(reader->draft, pairs, true, err);
	return cluster_add_partition(reader->draft, pairs, true, err);
}

int scontrol_read_record(struct line_reader *reader, enum record_kind kind,
			 char *text, struct diag *err)
{
	char *rest = NULL, *name = NULL;
	struct pairs pairs;

	if (has_lost_blanks(text))
		return diag_fail(err,
				 "%s:%zu: this record has lost its blanks; use "
				 "the output of scontrol, as it is",
				 reader->draft->file, reader->record.line);
	if (kind == RECORD_JOB && !(rest = after_job_name(text)))
		return 0;
	pairs.count = 0;
	pairs.origin =
		(struct origin){ reader->draft->file, reader->record.line };
	if (rest) {
		/* The ids of an array come before the name. */
		name = strstr(text, " JobName=");
		name = name && name < rest ? name : NULL;
		*(name ? name : text + strcspn(text, " ")) = '\0';
		*rest = '\0';
	}
	pairs_split(&pairs, text);
	if (name && pairs.count < PAIRS_MAX)
		pairs.items[pairs.count++] =
			(struct pair){ "JobName", name + strlen(" JobName=") };
	if (rest)
		pairs_split(&pairs, rest + 1);
	return scontrol_read_pairs(reader, kind, &pairs, err);
}
