/* The answers as text and as a table, with their notes. */
#include "config.h"

#include "cmd/why/answer.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "render/output/limit_words.h"
#include "render/output/table.h"
#include "util/array.h"
#include "util/compare.h"

/* Without --all, so many answers and rows of other jobs are shown. */
#define ANSWERS_SHOWN 10
#define JOBS_SHOWN 10

struct telling telling_of(const struct why *why,
			  const struct why_answer *answer)
{
	const struct model *model = why->waits->model;

	return (struct telling){ why, answer, model, &model->jobs[answer->row],
				 &why->waits->rows[answer->row] };
}

struct job_name why_name(const struct why *why, size_t row,
			 const char *asked_as)
{
	struct job_name name = job_name_of(&why->waits->model->jobs[row]);

	if (asked_as)
		snprintf(name.text, sizeof(name.text), "%s", asked_as);
	return name;
}

double why_throttle(const struct telling *t)
{
	if (job_rules(t->job)->array_throttle)
		return job_rules(t->job)->array_throttle;
	return t->answer->holders.count ? (double)t->answer->holders.count
					: NAN;
}

static void note_answer(struct notes *notes, const struct telling *t)
{
	struct job_name name =
		why_name(t->why, t->answer->row, t->answer->asked_as);

	struct limit_standing next;

	PROSE(limit);
	PROSE(other);
	if (waits_next_limit(t->why->waits, t->answer->row, &next)) {
		prose_limit(&other, t->why->waits, &next);
		notes_add(notes, "Another limit stops job %s too%s: %s.",
			  name.text, next.fit == FITS_NEVER ? ", for good" : "",
			  other.text);
	}
	if (t->wait->cause != CAUSE_NONE && strchr(name.text, '+'))
		notes_add(notes,
			  "Job %s starts only when the other parts of job %.*s "
			  "can start too.",
			  name.text, (int)strcspn(name.text, "+"), name.text);
	if (t->wait->stale_reason)
		notes_add(
			notes,
			"Slurm's reason for job %s, %s, is from its last look; "
			"no such limit stops the job now.",
			name.text, t->job->recorded->listing->reason);
	if (!t->answer->is_not_ageing)
		return;
	prose_limit(&limit, t->why->waits, &t->answer->accrue_limit);
	notes_add(notes, "Job %s gains no priority from waiting yet, as %s.",
		  name.text, limit.text);
}

static void note_missing(struct notes *notes, const struct why *why)
{
	const struct snapshot *snapshot = why->waits->snapshot;
	const char *queue = NULL;
	bool limits = false, outlined = false, competes = false;

	for (size_t i = 0; i < why->answer_count; i++) {
		struct telling t = telling_of(why, &why->answers[i]);

		limits |= t.wait->sight > SIGHT_CHECKED;
		competes |= wait_competes(t.wait) ||
			    t.wait->cause == CAUSE_RESERVATION;
		if (t.wait->cause != CAUSE_PRIORITY || t.job->partition < 0)
			continue;
		outlined = true;
		if (!why->waits->knows_queue && !why->waits->jobs_hidden)
			queue = t.model->partitions[t.job->partition].name;
	}
	if (snapshot->seen & SEEN_LIVE) {
		if (outlined && (snapshot->seen & SEEN_NOT_ALL_RUNNING) &&
		    why->waits->knows_queue)
			notes_add(notes, "The queue is long, so the jobs ahead "
					 "were counted without asking which of "
					 "them wait for limits.");
		return;
	}
	if ((limits ||
	     (why->answer_count &&
	      snapshot_setting(snapshot, "AccountingStorageEnforce") &&
	      (enforcement_of(snapshot) & ENFORCE_LIMITS))) &&
	    !(snapshot->seen & SEEN_LIMIT_USE))
		notes_add(
			notes,
			"The input lacks %s, which 'scontrol -o show "
			"assoc_mgr' lists, so a limit may stop a job although "
			"Slurm has not named it yet.",
			snapshot->limits ? "the use of limits" : "the limits");
	if (competes && snapshot->node_group_count &&
	    !(snapshot->seen & SEEN_RESERVATIONS))
		notes_add(notes, "The input lacks the reservations, which "
				 "'scontrol show reservation' lists; one may "
				 "keep a job from its nodes.");
	if (queue)
		notes_add(notes,
			  "'sprio -l -p %s' lists the jobs ahead, and what "
			  "puts them there.",
			  queue);
}

void why_notes(struct notes *notes, const struct why *why)
{
	const struct snapshot *snapshot = why->waits->snapshot;
	bool simulated = false;
	const char *phrase;

	PROSE(unfollowed);
	for (size_t i = 0; i < snapshot->note_count; i++)
		notes_add(notes, "%s", snapshot->notes[i]);
	if (why->answer_count ||
	    compare_names(why->query.user, why->query.caller))
		notes_on_privacy(notes, why->waits);
	note_missing(notes, why);
	for (size_t i = 0; i < why->answer_count; i++) {
		struct telling t = telling_of(why, &why->answers[i]);

		if (!t.answer->examined)
			continue;
		note_answer(notes, &t);
		simulated |= why_start_of(why, t.answer, t.answer->row).basis ==
			     START_SIMULATED;
	}
	for (size_t i = 0;
	     simulated && (phrase = start_times_unfollowed(why->simulated, i));
	     i++)
		prose_add(&unfollowed, "%s%.*s", i ? "; " : "",
			  (int)strcspn(phrase, ":"), phrase);
	if (unfollowed.length)
		notes_add(notes, "The simulation leaves out %s.",
			  unfollowed.text);
}

static void print_other_jobs(struct output *out, const struct telling *t,
			     const struct job_rows_found *jobs, bool ahead)
{
	const struct table_column columns[] = {
		{ ahead ? "Ahead" : "Running" },
		{ "User" },
		{ "Account" },
		{ "Partition" },
		{ "GPUs", COLUMN_NUMBER },
		{ "CPUs", COLUMN_NUMBER },
		{ "Priority", COLUMN_NUMBER, !ahead },
		{ ahead ? "Expected start" : "Ends by" },
	};
	size_t shown = out->all_rows || jobs->count <= JOBS_SHOWN ? jobs->count
								  : JOBS_SHOWN;
	struct table *table;

	if (!shown)
		return;
	table = table_begin(out, columns, COUNT_OF(columns));
	for (size_t i = 0; i < shown && table_row(table); i++) {
		const struct job *job = &t->model->jobs[jobs->rows[i]];
		const struct recorded_job *r = job->recorded;

		table_text(table, job_name_of(job).text);
		table_text(table, job->user);
		table_text(table, job->account);
		table_text(table,
			   job->partition < 0
				   ? NULL
				   : t->model->partitions[job->partition].name);
		table_number(table, job->gpus, 0);
		table_number(table, job->cpus, 0);
		table_number(table,
			     isnan(r->priority.value)
				     ? r->listing->real_priority
				     : r->priority.value,
			     0);
		table_text(table, word_time(t->why->waits->snapshot,
					    ahead ? r->listing->start_time
						  : job_end_time(job))
					  .text);
	}
	table_end(table);
	if (shown < jobs->count)
		output_paragraph(out,
				 "%zu more are left out; --all shows them.",
				 jobs->count - shown);
}

static void print_remedy(struct output *out, const struct telling *t,
			 const struct remedy *remedy)
{
	PROSE(command);
	PROSE(option);
	remedy_word_command(&command, t, remedy);
	remedy_word_option(&option, t, remedy);
	if (command.length)
		output_literal(out, "%s", command.text);
	else if (option.length)
		output_literal(out, "sbatch %s ...   # in place of this job",
			       option.text);
}

static void print_answer(struct output *out, const struct telling *t)
{
	PROSE(lead);
	why_word_cause(&lead, t);
	why_word_start(&lead, t);
	why_word_advice(&lead, t);
	output_paragraph(out, "%s", lead.text);
	for (size_t i = 0; i < t->answer->remedy_count; i++)
		print_remedy(out, t, &t->answer->remedies[i]);
	if (t->why->answer_count > 1 || t->wait->gate == GATE_DEPENDENCY)
		return;
	if (t->wait->cause == CAUSE_PRIORITY)
		print_other_jobs(out, t, &t->answer->ahead.jobs, true);
	else
		print_other_jobs(out, t, &t->answer->holders, false);
}

static void print_none(struct output *out, const struct why *why)
{
	const char *user = why->query.user;

	PROSE(text);
	if (!user)
		prose_add(&text, "No job in the input is waiting");
	else if (!compare_names(user, why->query.caller))
		prose_add(&text, "You have no waiting jobs");
	else
		prose_add(&text, "%s has no waiting jobs%s", user,
			  why->waits->jobs_hidden ? " that you may see" : "");
	if (why->running)
		prose_add(&text, "; %zu %s running", why->running,
			  why->running == 1 ? "is" : "are");
	output_paragraph(out, "%s.", text.text);
}

static void print_text(struct output *out, struct why *why)
{
	size_t shown = out->all_rows || why->answer_count <= ANSWERS_SHOWN
			       ? why->answer_count
			       : ANSWERS_SHOWN;
	double rest = 0;

	if (!shown)
		print_none(out, why);
	for (size_t i = 0; i < shown && !out->failed; i++) {
		struct telling t = telling_of(why, &why->answers[i]);

		out->failed |= why_examine(why, &why->answers[i], true) < 0;
		print_answer(out, &t);
	}
	for (size_t i = shown; i < why->answer_count; i++)
		rest += why->answers[i].tasks;
	if (rest > 0)
		output_paragraph(out,
				 "%.0f more are left out; name them, or "
				 "give --all.",
				 rest);
}

static void print_row(struct table *table, struct why *why,
		      const struct why_job *asked)
{
	const struct waits *waits = why->waits;
	const struct job *job = &waits->model->jobs[asked->row];
	const struct wait *wait = &waits->rows[asked->row];
	struct why_limit limit = why_limit_of(why, asked);

	table_text(table, why_name(why, asked->row, asked->asked_as).text);
	table_text(table, job->user);
	table_text(table,
		   job->partition < 0
			   ? NULL
			   : waits->model->partitions[job->partition].name);
	table_text(table, wait_cause_name(wait->cause));
	table_text(table, wait->never_unsure ? NULL
			  : wait->never      ? "yes"
					     : "no");
	table_text(table,
		   word_time(waits->snapshot,
			     why_start_of(why, &why->answers[asked->answer],
					  asked->row)
				     .time)
			   .text);
	table_text(table, limit.name);
	table_text(table, limit.owner);
	table_text(table, limit.tres);
	table_number(table, limit.allowed, 0);
	table_number(table, limit.used, 0);
	table_number(table, limit.requested, 0);
}

static void print_parsable(struct output *out, struct why *why)
{
	static const struct table_column columns[] = {
		{ "JobID" }, { "User" },    { "Partition" }, { "Cause" },
		{ "Never" }, { "Start" },   { "Limit" },     { "Owner" },
		{ "TRES" },  { "Allowed" }, { "Used" },      { "Requested" },
	};
	struct table *table = table_begin(out, columns, COUNT_OF(columns));

	for (size_t i = 0; i < why->job_count && table_row(table); i++) {
		out->failed |=
			why_examine(why, &why->answers[why->jobs[i].answer],
				    false) < 0;
		print_row(table, why, &why->jobs[i]);
	}
	table_end(table);
}

void why_render(struct output *out, struct why *why)
{
	if (out->format == FORMAT_JSON) {
		why_json(out, why);
		return;
	}
	if (out->format == FORMAT_PARSABLE)
		print_parsable(out, why);
	else
		print_text(out, why);
	why_notes(&(struct notes){ out }, why);
}
