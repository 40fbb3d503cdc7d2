#include "config.h"

#include "cmd/why/answer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "render/output/limit_words.h"
#include "render/output/out_json.h"

/* Without --all, answers are in full until so many rows have been walked. */
#define WALKED_MAX 10000000

struct why_limit why_limit_of(const struct why *why,
			      const struct why_job *asked)
{
	struct telling t = telling_of(why, &why->answers[asked->answer]);
	const struct wait *wait = &why->waits->rows[asked->row];
	const struct limit_standing *limit = &wait->limit;

	if (wait->gate == GATE_THROTTLE && !(wait->never && wait->sight))
		return (struct why_limit){
			"ArrayTaskThrottle",
			t.job->user,
			NULL,
			why_throttle(&t),
			t.answer->holders.count
				? (double)t.answer->holders.count
				: NAN,
			1
		};
	if (!wait->sight || (wait->gate != GATE_OPEN && !wait->never))
		return (struct why_limit){ .allowed = NAN, NAN, NAN };
	return (struct why_limit){ limit_types[limit->kind].name,
				   waits_owner_name(why->waits, limit),
				   limit->tres < 0
					   ? NULL
					   : t.model->tres_names[limit->tres],
				   limit->allowed,
				   limit->used,
				   limit->requested,
				   limit };
}

static void write_limit(struct out_json *json, const struct why *why,
			const struct why_job *asked)
{
	struct why_limit limit = why_limit_of(why, asked);

	if (!limit.name) {
		out_json_string(json, "limit", NULL);
		return;
	}
	out_json_object(json, "limit");
	if (limit.standing) {
		limit_json(json, why->waits, limit.standing);
	} else {
		out_json_string(json, "name", limit.name);
		out_json_string(json, "owner", limit.owner);
		out_json_string(json, "owner_kind", "user");
		out_json_string(json, "tres", NULL);
		out_json_number(json, "allowed", limit.allowed);
		out_json_number(json, "used", limit.used);
		out_json_number(json, "promised", 0);
	}
	out_json_number(json, "requested", limit.requested);
	out_json_close(json);
}

/* A dependency names its job even where that is not listed. */
static int write_depended_on(struct out_json *json, struct why *why, size_t row)
{
	const struct model *model = why->waits->model;
	const struct job_rules *rules = job_rules(&model->jobs[row]);
	struct job_rows_found found = { 0 };
	bool singleton = false;
	int status = 0;

	for (size_t i = 0; i < rules->dependency_count; i++) {
		const char *id = rules->dependencies[i].job;

		PROSE(name);
		singleton |= !id;
		if (!id)
			continue;
		prose_add(
			&name, "%.*s",
			(int)(strchr(id, '*') ? strcspn(id, "_") : strlen(id)),
			id);
		out_json_string(json, NULL, name.text);
	}
	if (singleton)
		status = waits_for(why->waits, row, &found);
	for (size_t i = 0; i < found.count; i++)
		if (job_rules(&model->jobs[found.rows[i]])->name_key ==
		    rules->name_key)
			out_json_string(
				json, NULL,
				job_name_of(&model->jobs[found.rows[i]]).text);
	free(found.rows);
	return status;
}

static void write_names(struct out_json *json, const struct model *model,
			const struct job_rows_found *jobs)
{
	for (size_t i = 0; i < jobs->count; i++)
		out_json_string(json, NULL,
				job_name_of(&model->jobs[jobs->rows[i]]).text);
}

static void write_remedy(struct out_json *json, const struct telling *t,
			 const struct remedy *remedy)
{
	static const char *const kinds[] = {
		"gpus",     "cpus",      "memory",     "nodes",
		"time",     "partition", "qos",        "account",
		"any_node", "release",   "dependency",
	};
	static const char *const effects[] = { NULL, "later", "passes",
					       "queues", "starts" };

	PROSE(option);
	PROSE(command);
	remedy_word_option(&option, t, remedy);
	remedy_word_command(&command, t, remedy);
	out_json_object(json, NULL);
	out_json_string(json, "kind", kinds[remedy->kind]);
	out_json_string(json, "effect", effects[remedy->effect]);
	out_json_number(json, "amount",
			remedy->kind <= REMEDY_TIME ? remedy->amount : NAN);
	out_json_string(json, "name", remedy->name);
	out_json_bool(json, "preemptible", remedy->preemptible);
	out_json_string(json, "option", option.length ? option.text : NULL);
	out_json_string(json, "command", command.length ? command.text : NULL);
	out_json_close(json);
}

/* What is worked out only for the first of like jobs. */
static void write_lead(struct out_json *json, const struct telling *t,
		       bool is_lead)
{
	const struct jobs_ahead *ahead = &t->answer->ahead;
	bool told = is_lead && t->answer->in_full;
	bool counted =
		told && wait_competes(t->wait) && t->why->waits->knows_queue;

	PROSE(summary);
	if (told) {
		why_word_cause(&summary, t);
		why_word_start(&summary, t);
		why_word_advice(&summary, t);
	}
	out_json_string(json, "summary", told ? summary.text : NULL);
	out_json_string(
		json, "like",
		is_lead ? NULL
			: why_name(t->why, t->answer->row, t->answer->asked_as)
				  .text);
	out_json_number(json, "ahead",
			counted ? (double)ahead->jobs.count : NAN);
	out_json_string(json, "costliest_term",
			counted && ahead->costliest != TERM_COUNT
				? term_name(ahead->costliest)
				: NULL);
	out_json_array(json, "remedies");
	for (size_t i = 0; is_lead && i < t->answer->remedy_count; i++)
		write_remedy(json, t, &t->answer->remedies[i]);
	out_json_close(json);
}

static int write_job(struct out_json *json, struct why *why,
		     const struct why_job *asked, bool all)
{
	static const char *const bases[] = {
		NULL,         "slurm",       "simulation", "limit",
		"begin_time", "reservation", "other_jobs",
	};
	struct why_answer *answer = &why->answers[asked->answer];
	struct telling t = telling_of(why, answer);
	const struct job *job = &t.model->jobs[asked->row];
	const struct wait *wait = &why->waits->rows[asked->row];
	int status = why_examine(why, answer,
				 all || asked->answer * t.model->job_count <
						 WALKED_MAX);
	struct why_start start = why_start_of(why, answer, asked->row);

	out_json_object(json, NULL);
	out_json_string(json, "id",
			why_name(why, asked->row, asked->asked_as).text);
	out_json_string(json, "job_id", job->id);
	out_json_string(json, "user", job->user);
	out_json_string(json, "account", job->account);
	out_json_string(json, "partition",
			job->partition < 0
				? NULL
				: t.model->partitions[job->partition].name);
	out_json_string(json, "cause", wait_cause_name(wait->cause));
	if (wait->never_unsure)
		out_json_string(json, "never", NULL);
	else
		out_json_bool(json, "never", wait->never);
	out_json_string(json, "reason", job->recorded->listing->reason);
	out_json_bool(json, "from_reason", wait->from_reason);
	write_limit(json, why, asked);
	out_json_array(json, "waits_for");
	if (wait->gate == GATE_DEPENDENCY)
		status |= write_depended_on(json, why, asked->row);
	else
		write_names(json, t.model, &answer->holders);
	out_json_close(json);
	out_json_number(json, "start", floor(start.time));
	out_json_string(json, "start_basis", bases[start.basis]);
	write_lead(json, &t, asked->row == answer->row);
	out_json_close(json);
	return status;
}

void why_json(struct output *out, struct why *why)
{
	struct out_json *json = out_json_begin(out);

	out_json_array(json, "jobs");
	for (size_t i = 0; i < why->job_count && !out->failed; i++)
		out->failed |=
			write_job(json, why, &why->jobs[i], out->all_rows) < 0;
	out_json_close(json);
	out_json_array(json, "notes");
	why_notes(&(struct notes){ out, json }, why);
	out_json_close(json);
	out_json_end(json);
}
