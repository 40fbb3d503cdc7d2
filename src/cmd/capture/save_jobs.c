/* Jobs, as sprio and scontrol would print them. */
#include "config.h"

#include "cmd/capture/save.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "read/draft/names.h"
#include "util/array.h"
#include "util/parse.h"

/* A row's columns, as bits. Terms' points come first, then their factors. */
enum {
	HAS_FACTORS = TERM_NICE + 1,
	HAS_TRES_FACTORS = HAS_FACTORS + TERM_WEIGHTED,
	HAS_PARTITION,
	HAS_USER,
	HAS_ACCOUNT,
	HAS_QOS,
	HAS_PRIORITY,
};

static const char *const headings[TERM_NICE + 1] = {
	"AGE", "ASSOC", "FAIRSHARE", "JOBSIZE", "PARTITION",
	"QOS", "TRES",  "SITE",      "NICE",
};

static bool has(unsigned columns, int bit)
{
	return columns >> bit & 1;
}

static unsigned columns_of(const struct job *job)
{
	const struct recorded_job *r = job->recorded;
	unsigned columns = (unsigned)(job->partition >= 0) << HAS_PARTITION |
			   (unsigned)!!job->user << HAS_USER |
			   (unsigned)!!job->account << HAS_ACCOUNT |
			   (unsigned)(job->qos >= 0) << HAS_QOS |
			   (unsigned)!isnan(r->priority.value) << HAS_PRIORITY;

	for (int term = 0; term <= TERM_NICE; term++)
		columns |= (unsigned)!isnan(r->points[term].value) << term;
	for (int term = 0; r->factors && term < TERM_WEIGHTED; term++)
		columns |= (unsigned)!isnan(r->factors[term].value)
			   << (HAS_FACTORS + term);
	if (r->cut & CUT_TRES)
		columns |= 1U << TERM_TRES;
	if (r->factors && has(columns, TERM_TRES))
		columns |= 1U << HAS_TRES_FACTORS;
	return columns;
}

static void save_header(FILE *out, unsigned columns)
{
	static const char *const names[] = { "PARTITION", "USER", "ACCOUNT",
					     "QOSNAME", "PRIORITY" };

	fputs("JOBID", out);
	for (int bit = HAS_PARTITION; bit <= HAS_PRIORITY; bit++)
		if (has(columns, bit))
			fprintf(out, "|%s", names[bit - HAS_PARTITION]);
	for (int bit = 0; bit <= HAS_TRES_FACTORS; bit++)
		if (has(columns, bit))
			fprintf(out, "|%s", headings[bit % HAS_FACTORS]);
	fputc('\n', out);
}

static void save_recorded_tres(FILE *out, const struct model *model,
			       const struct recorded_job *r, bool factors)
{
	const char *comma = "";

	for (size_t i = 0; i < r->tres_count; i++) {
		double value = factors ? r->tres[i].factor.value
				       : r->tres[i].points.value;

		if (isnan(value))
			continue;
		fprintf(out, "%s%s=%.*f", comma,
			model->tres_names[r->tres[i].id], factors ? 2 : 0,
			value);
		comma = ",";
	}
	if (!factors && !r->tres_count && fabs(r->points[TERM_TRES].value) > 0)
		fprintf(out, "%.0f", r->points[TERM_TRES].value);
	if (r->cut & CUT_TRES)
		fprintf(out, "%s+", comma);
}

static void save_name(FILE *out, const char *name, bool cut)
{
	if (name) {
		fputc('|', out);
		save_cell(out, 0, name, cut);
	}
}

static void save_row(FILE *out, const struct model *model,
		     const struct job *job, unsigned columns)
{
	const struct recorded_job *r = job->recorded;

	save_cell(out, 0, job->id, false);
	if (job->partition >= 0)
		save_name(out, model->partitions[job->partition].name,
			  r->cut & CUT_PARTITION);
	save_name(out, job->user, r->cut & CUT_USER);
	save_name(out, job->account, r->cut & CUT_ACCOUNT);
	if (job->qos >= 0)
		save_name(out, model->qoses[job->qos].name, r->cut & CUT_QOS);
	/* One that only sprio -n gave is as vague as it was there. */
	if (r->priority.above > 2 && !r->priority.below)
		fprintf(out, "|%.8f",
			(r->priority.value + 0.5) / JOB_PRIORITY_MAX);
	else if (has(columns, HAS_PRIORITY))
		fprintf(out, "|%.0f", r->priority.value);
	for (int bit = 0; bit <= HAS_TRES_FACTORS; bit++) {
		if (!has(columns, bit))
			continue;
		fputc('|', out);
		if (bit % HAS_FACTORS == TERM_TRES)
			save_recorded_tres(out, model, r, bit != TERM_TRES);
		else if (bit < HAS_FACTORS)
			fprintf(out, "%.0f", r->points[bit].value);
		else
			fprintf(out, "%.7f",
				r->factors[bit - HAS_FACTORS].value);
	}
	fputc('\n', out);
}

int save_sprio(FILE *out, const struct snapshot *snapshot)
{
	const struct model *model = snapshot->model;
	unsigned columns = 0;

	for (size_t i = 0; i < model->job_count; i++) {
		const struct job *job = &model->jobs[i];

		if (!job->recorded->in_sprio)
			continue;
		if (columns_of(job) != columns)
			save_header(out, columns = columns_of(job));
		save_row(out, model, job, columns);
	}
	if (!columns && (snapshot->seen & SEEN_SPRIO))
		save_header(out, 1U << HAS_USER | 1U << HAS_PRIORITY);
	return 0;
}

static void save_pair(FILE *out, const char *key, double value)
{
	if (isfinite(value))
		fprintf(out, " %s=%.0f", key, value);
}

static void save_time_pair(FILE *out, const char *key, double secs)
{
	if (!isnan(secs)) {
		fprintf(out, " %s=", key);
		save_time(out, secs);
	}
}

/* Past its first word, a reason can name hosts and QOS. */
static void save_state(FILE *out, const struct job *job)
{
	const char *reason = job->recorded->listing->reason, *state = "PENDING";
	int length = 0;

	if (job->phase >= PHASE_RUNNING)
		state = job->phase != PHASE_RUNNING ? "COMPLETED"
			: job_rules(job)->suspended ? "SUSPENDED"
						    : "RUNNING";
	else if (job->phase == PHASE_HELD &&
		 job->recorded->listing->real_priority != 0)
		state = "REQUEUE_HOLD";
	while (reason && isalpha((unsigned char)reason[length]))
		length++;
	fprintf(out, " JobState=%s Reason=%.*s", state, length,
		length ? reason : "");
}

static void save_request(FILE *out, const struct model *model,
			 const struct job *job)
{
	char time[DURATION_TEXT_MAX];

	if (!isnan(job->time_limit_secs))
		fprintf(out, " TimeLimit=%s",
			isinf(job->time_limit_secs)
				? "UNLIMITED"
				: format_duration(job->time_limit_secs, time));
	save_pair(out, "NumNodes", job->nodes);
	save_pair(out, "NumCPUs", job->cpus);
	if (isinf(job->recorded->spread_cpus))
		fputs(" OverSubscribe=NO", out);
	else if (job->recorded->spread_cpus > 0)
		fprintf(out, " OverSubscribe=OK NumTasks=%.0f CPUs/Task=1",
			job->recorded->spread_cpus);
	fputs(" TRES=", out);
	save_tres(out, model, &job->tres, 1);
	if (job->gpus > 0 && !job_rules(job)->gres.count)
		fprintf(out, " TresPerJob=gres:gpu:%.0f", job->gpus);
}

static const char *mark(const char *name, unsigned cut)
{
	return name && *name && cut && name[strlen(name) - 1] != '+' ? "+" : "";
}

static void save_part_id(FILE *out, const char *id)
{
	int length = id ? (int)strcspn(id, "_+") : 0;

	if (length && id[length])
		fprintf(out,
			id[length] == '_' ? " ArrayJobId=%.*s ArrayTaskId=%s"
					  : " HetJobId=%.*s HetJobOffset=%s",
			length, id, id + length + 1);
}

/* next[] chains the rows of one job. */
static void save_record(FILE *out, const struct model *model, int first,
			const int *next, const struct job_series *series)
{
	const struct job *job = &model->jobs[first];
	const struct recorded_job *r = job->recorded;

	fprintf(out, "JobId=%s", job->id);
	save_part_id(out, r->listing->part_id);
	fprintf(out, " JobName=job%.0zu", job_series_of(series, job));
	fprintf(out, " UserId=%s%s(0) GroupId=users(0) Account=%s%s",
		job->user ? job->user : "", mark(job->user, r->cut & CUT_USER),
		job->account ? job->account : "",
		mark(job->account, r->cut & CUT_ACCOUNT));
	if (job->qos >= 0 && !r->in_sprio)
		fprintf(out, " QOS=%s", model->qoses[job->qos].name);
	save_pair(out, "Priority", r->listing->real_priority);
	save_pair(out, "Nice", job->nice);
	save_state(out, job);
	save_time_pair(out, "SubmitTime", r->listing->submit_time);
	save_time_pair(out, "EligibleTime", job->eligible_time);
	save_time_pair(out, "AccrueTime", job->accrue_time);
	save_time_pair(out, "StartTime", r->listing->start_time);
	for (int at = first; at >= 0 && model->jobs[at].partition >= 0;
	     at = next[at])
		fprintf(out, "%s%s", at == first ? " Partition=" : ",",
			model->partitions[model->jobs[at].partition].name);
	save_text_pair(out, "NodeList", r->listing->hosts);
	save_job_rules(out, model, job);
	save_request(out, model, job);
	fputs(" WorkDir=\n", out);
}

/* Whether anything but sprio had it. */
static bool was_listed(const struct job *job)
{
	return !job->recorded->in_sprio || job->recorded->listing->reason ||
	       !isnan(job->nodes) ||
	       !isnan(job->recorded->listing->real_priority) ||
	       job->phase != PHASE_ELIGIBLE;
}

int save_jobs(FILE *out, const struct snapshot *snapshot)
{
	const struct model *model = snapshot->model;
	SCRATCH(int, next, model->job_count);
	struct name_table firsts = { 0 };
	struct job_series series;
	int status = next ? 0 : -1;

	if (!model->job_count && (snapshot->seen & SEEN_JOBS))
		fputs("No jobs in the system\n", out);
	job_series_find(&series, model);
	for (size_t i = model->job_count; status == 0 && i-- > 0;) {
		const char *id = model->jobs[i].id;
		int *first = names_place(&firsts, 0, id, strlen(id));

		if (first) {
			next[i] = *first;
			*first = (int)i;
		}
		status = first ? 0 : -1;
	}
	for (size_t i = 0; status == 0 && i < model->job_count; i++) {
		const struct job *job = &model->jobs[i];

		if (was_listed(job) &&
		    names_find(&firsts, 0, job->id, strlen(job->id)) == (int)i)
			save_record(out, model, (int)i, next, &series);
	}
	names_release(&firsts);
	return status;
}
