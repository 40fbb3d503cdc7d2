/* What a job waits for besides priority, and when it may start. */
#include "config.h"

#include "cmd/explain/answer.h"

#include <math.h>

#include "render/output/limit_words.h"

static void add_limit(struct prose *prose, const struct waits *waits,
		      const struct wait *wait)
{
	static const char *const whose[] = {
		[SCOPE_GROUP] = "its jobs together",
		[SCOPE_ASSOC] = "each user",
		[SCOPE_USER] = "each user",
		[SCOPE_ACCOUNT] = "each account",
	};
	const struct limit_standing *limit = &wait->limit;
	const struct limit_type *type = &limit_types[limit->kind];

	if (wait->sight == SIGHT_NAMED) {
		prose_limit_owner(prose, waits, limit);
		prose_add(prose,
			  " limits what %s may have, to a %s "
			  "that the input does not show",
			  type->measure < USE_SHARED_COUNT ? whose[type->scope]
							   : "a job",
			  type->name);
		return;
	}
	if (wait->sight == SIGHT_PRESUMED)
		prose_add(prose, "it seems that ");
	prose_limit(prose, waits, limit);
	if (!wait->never && limit->used > 0)
		prose_add(prose, ", and the count stands at %s",
			  word_limit_amount(waits->model, limit, limit->used)
				  .text);
	else if (wait->never && limit->requested > 0)
		prose_add(
			prose, ", and it asks for %s",
			word_limit_amount(waits->model, limit, limit->requested)
				.text);
}

/* Completes "Job N ..."; NULL if the gate is open. */
static const char *gate_words(const struct job *job, const struct wait *wait)
{
	if (job->phase == PHASE_RUNNING)
		return "is running, so its priority no longer matters";
	if (job->phase == PHASE_FINISHED)
		return "has ended";
	switch (wait->gate) {
	case GATE_HELD:
		return "is held, and will not start until it is released";
	case GATE_DEPENDENCY:
		return wait->never_met
			       ? "has a dependency that can never be "
				 "met, and will not start"
			       : "waits for a dependency, not for priority";
	case GATE_BEGIN_TIME:
		return "waits for its begin time, not for priority";
	case GATE_THROTTLE:
		return "runs as many tasks at once as its array allows, and "
		       "waits for those, not for priority";
	default:
		return job->phase == PHASE_ELIGIBLE
			       ? NULL
			       : "is not eligible to start yet";
	}
}

/* NULL for the obstacles that priority overcomes. */
static const char *obstacle_words(const struct wait *wait)
{
	static const char *const words[] = {
		[OBSTACLE_LICENSES] = "waits for licences",
		[OBSTACLE_RESERVED_NODES] = "would run into a reservation",
		[OBSTACLE_OWN_RESERVATION] = "waits for its reservation",
		[OBSTACLE_NODES_DOWN] = "needs nodes that are down or drained",
		[OBSTACLE_PARTITION_DOWN] = "waits in a partition that is down",
		[OBSTACLE_PARTITION_CLOSED] =
			("can never start as submitted: its "
			 "partition is closed to its account or QOS"),
		[OBSTACLE_NO_SUCH_NODES] = ("can never start as submitted: its "
					    "partition has no such nodes"),
	};

	return words[wait->obstacle];
}

void explain_word_obstacle(struct opening *words,
			   const struct explanation *explanation,
			   const struct explained *side)
{
	const struct waits *waits = explanation->race.waits;
	const struct job *job = side->row;
	const struct wait *wait = &waits->rows[side->job];
	const char *reason =
		job->recorded ? job->recorded->listing->reason : NULL;
	const char *what = gate_words(job, wait);
	const char *name = side->job_name.text;

	if (!what)
		what = obstacle_words(wait);
	if (what) {
		prose_sentence(opening_next(words), "Job %s %s.", name, what);
	} else if (wait->obstacle == OBSTACLE_LIMIT) {
		struct prose *prose = opening_next(words);

		prose_sentence(prose, "Job %s %s: ", name,
			       wait->never
				       ? "can never start as submitted"
				       : "waits for a limit, not for priority");
		add_limit(prose, waits, wait);
		if (wait->sight == SIGHT_NAMED && reason)
			prose_add(prose, " (squeue calls that %s)", reason);
		prose_add(prose, ".");
	} else if (wait->obstacle == OBSTACLE_UNKNOWN && wait->from_reason &&
		   reason) {
		prose_sentence(
			opening_next(words),
			"Slurm gives %s, not priority, as the reason why "
			"job %s waits.",
			reason, name);
	}
	if (job->fixed_priority)
		prose_sentence(opening_next(words),
			       "The priority of job %s was set by hand, so no "
			       "term counts.",
			       name);
}

void explain_word_outlook(struct opening *words,
			  const struct explanation *explanation,
			  const struct explained *side)
{
	const char *partition = side->partition;

	if (!isnan(side->start))
		prose_sentence(
			opening_next(words), "Slurm expects it to start at %s.",
			word_time(explanation->fit->snapshot, side->start)
				.text);
	if (explain_needs_sprio(explanation, side))
		prose_sentence(opening_next(words),
			       "For its terms and its place in the queue, "
			       "supply the output of 'sprio -l%s%s'.",
			       partition ? " -p " : "",
			       partition ? partition : "");
	else if (words->room > 0 &&
		 (explanation->fit->snapshot->seen & SEEN_JOBS))
		prose_sentence(opening_next(words),
			       "'sticket why %s' tells what would help.",
			       side->job_name.text);
}
