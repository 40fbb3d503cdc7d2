/* The second sentence: when the job will start, and on what that rests. */
#include "config.h"

#include "cmd/why/answer.h"

#include <math.h>

#include "render/output/limit_words.h"
#include "util/compare.h"
#include "util/units.h"

/* "2026-03-01 14:05 (in 3 hours)" */
static void add_time(struct prose *prose, const struct telling *t, double time)
{
	const struct waits *waits = t->why->waits;

	prose_add(prose, "%s", word_time(waits->snapshot, time).text);
	if (time > waits->now + MINUTE_SECS)
		prose_add(prose, " (in %s)",
			  word_span(round((time - waits->now) / MINUTE_SECS) *
				    MINUTE_SECS)
				  .text);
}

static void add_relief(struct prose *prose, const struct telling *t)
{
	const struct limit_relief *relief = &t->answer->relief;

	prose_add(prose, "The limit has room for it by ");
	add_time(prose, t, relief->time);
	if (relief->ending != SIZE_MAX) {
		prose_add(prose, ", when ");
		prose_whose_job(prose, t->why, relief->ending);
		prose_add(prose, " reaches its time limit");
	} else if (relief->by_reset) {
		prose_add(prose, ", when usage is reset");
	} else {
		prose_add(prose, limit_types[t->wait->limit.kind].measure ==
						 USE_RUN_MINS
					 ? ", as running jobs near their ends"
					 : ", as past usage fades");
	}
	if (relief->rivals)
		prose_add(prose,
			  ", but %zu job%s ahead of it wait%s for the "
			  "same room",
			  relief->rivals, prose_plural(relief->rivals),
			  relief->rivals == 1 ? "s" : "");
	else if (relief->ending == SIZE_MAX && !relief->by_reset)
		prose_add(prose, ", if no other job starts");
}

static void add_known(struct prose *prose, const struct telling *t,
		      struct why_start start)
{
	const char *const words[][2] = {
		[START_SLURM] = { "Slurm expects it to start at ",
				  ", if running jobs last to their time "
				  "limits" },
		[START_SIMULATED] = { "A simulation of the queue starts it at ",
				      ", if jobs last to their time limits and "
				      "no more arrive" },
		[START_BEGIN_TIME] = { "It can start from ", "" },
		[START_RESERVATION] = { "It can start from ",
					t->wait->obstacle ==
							OBSTACLE_OWN_RESERVATION
						? ", when the reservation "
						  "begins"
						: ", when the reservation "
						  "ends" },
		[START_OTHER_JOBS] = { "That wait is over by ",
				       ", going by the running jobs' time "
				       "limits" },
	};

	if (start.basis == START_LIMIT) {
		add_relief(prose, t);
		return;
	}
	if (isfinite(t->answer->relief.time) && t->wait->gate == GATE_OPEN) {
		add_relief(prose, t);
		prose_add(
			prose,
			start.basis == START_SLURM
				? "; Slurm expects it to start at "
				: "; a simulation of the queue starts it at ");
		add_time(prose, t, start.time);
		return;
	}
	prose_add(prose, "%s", words[start.basis][0]);
	add_time(prose, t, start.time);
	prose_add(prose, "%s", words[start.basis][1]);
}

static const char *never_words(const struct telling *t)
{
	return t->wait->sight == SIGHT_CHECKED && t->wait->limit.counter >= 0 &&
			       t->wait->limit.requested <=
				       t->wait->limit.allowed &&
			       t->wait->limit.allowed > 0
		       ? "Waiting will not help, as this usage neither fades "
			 "nor is reset"
		       : "Waiting will not help";
}

static void add_unknown(struct prose *prose, const struct telling *t)
{
	const struct job_rows_found *holders = &t->answer->holders;
	double end = holders->count && t->wait->gate == GATE_OPEN &&
				     !t->why->waits->jobs_hidden
			     ? job_end_time(&t->model->jobs[holders->rows[0]])
			     : NAN;

	if (t->wait->never) {
		prose_add(prose, "%s", never_words(t));
	} else if (t->wait->gate == GATE_HELD) {
		prose_add(prose,
			  !compare_names(t->job->recorded->listing->reason,
					 "JobHeldAdmin")
				  ? "It will not start until an administrator "
				    "releases it"
				  : "It will not start until it is released");
	} else if (t->wait->gate == GATE_OPEN &&
		   t->wait->obstacle == OBSTACLE_NONE) {
		prose_add(prose,
			  "It should start when the scheduler next looks, "
			  "as a rule within a minute");
	} else if (t->wait->gate == GATE_OPEN &&
		   t->wait->obstacle >= OBSTACLE_NODES_DOWN) {
		prose_add(prose, "Only the administrators know when that will "
				 "change");
	} else if (t->wait->never_unsure && t->wait->sight == SIGHT_NAMED) {
		prose_add(prose,
			  "%s, so there is no telling when it will start, or "
			  "whether it ever can",
			  t->why->waits->snapshot->seen & SEEN_LIVE
				  ? "The limit's size is hidden from you"
				  : "The input lacks the limit's size");
	} else if (t->wait->gate == GATE_DEPENDENCY) {
		prose_add(prose,
			  "Until then Slurm makes no estimate of its start");
	} else if (isfinite(end)) {
		prose_add(prose,
			  "Slurm has no estimate of its start; the first "
			  "job that holds what it needs ends by ");
		add_time(prose, t, end);
	} else {
		prose_add(prose, "Slurm has no estimate of its start");
	}
}

void why_word_start(struct prose *prose, const struct telling *t)
{
	struct why_start start =
		why_start_of(t->why, t->answer, t->answer->row);

	if (t->job->phase == PHASE_RUNNING && isfinite(job_end_time(t->job))) {
		prose_sentence(prose, "It reaches its time limit at ");
		add_time(prose, t, job_end_time(t->job));
	} else if (t->wait->cause == CAUSE_NONE) {
		return;
	} else {
		prose_add(prose, " ");
		if (start.basis == START_UNKNOWN)
			add_unknown(prose, t);
		else
			add_known(prose, t, start);
	}
	prose_add(prose, ".");
}
