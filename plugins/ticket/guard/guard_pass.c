#include "config.h"

#include "guard/guard_pass.h"

#include <stdlib.h>
#include <string.h>

#include "core/score/guard.h"
#include "guard/lifts.h"
#include "guard/runnable.h"
#include "host/clock.h"
#include "util/array.h"

/* After this much CPU time the guard lets go of the locks, and takes them anew.
 */
#define HOLD_CPU_SECS 0.001

/* The CPU time that it may take in each tick, on average. */
#define TICK_CPU_SECS 0.01

/* Where no claim could run, this many are tried again on each tick. The others
 * wait for the next pass. */
#define RETRIED_CLAIMS 8

struct claim {
	struct guard_claim rank;
	uint32_t job_id; /* 0 once it has lapsed */
	int partition;
	bool running; /* it was lifted, and started, before a restart */
};

/* The claims of one partition. */
struct claim_line {
	char *partition;
	size_t first, end;
	size_t next, stop; /* those that are yet to be tried for a free lift */
};

static const slurmctld_lock_t scheduler_locks = { .conf = READ_LOCK,
						  .job = WRITE_LOCK,
						  .node = READ_LOCK,
						  .part = READ_LOCK,
						  .fed = READ_LOCK };

void guard_pass_begin(struct guard_pass *guard)
{
	for (size_t i = 0; i < guard->line_count; i++)
		free(guard->lines[i].partition);
	free(guard->lines);
	guard->lines = NULL;
	guard->claim_count = guard->line_count = 0;
}

int guard_pass_enter(struct guard_pass *guard, const struct pass_job *item,
		     const struct job *rows, const struct scoring *scoring)
{
	/* After a restart only its priority shows who held a lift. */
	bool held = !guard->has_decided && item->before >= GUARD_PRIORITY;

	for (size_t i = 0; i < item->scores->row_count; i++) {
		struct job row = rows[i];

		if (held || item->scores->rows[i].lifted)
			row.lift = LIFT_HELD;
		if (!guard_has_claim(scoring->cluster->scorer, &row,
				     (double)scoring->now) ||
		    (row.phase == PHASE_RUNNING && !held))
			continue;
		if (ARRAY_PUSH(guard->claims, guard->claim_count,
			       guard->claim_room,
			       (struct claim){ guard_claim_of(&row, item->id),
					       item->id, row.partition,
					       row.phase == PHASE_RUNNING }) <
		    0)
			return -1;
	}
	return 0;
}

static int compare_claims(const void *first, const void *second)
{
	const struct claim *a = first, *b = second;

	if (a->partition != b->partition)
		return a->partition < b->partition ? -1 : 1;
	return guard_claim_compare(&a->rank, &b->rank);
}

static int form_lines(struct guard_pass *guard, const struct model *model)
{
	const struct claim *claims = guard->claims;
	size_t end = 0;

	if (!guard->claim_count)
		return 0;
	ARRAY_SORT(guard->claims, guard->claim_count, compare_claims);
	ARRAY_CREATE(guard->lines, model->partition_count);
	while (guard->lines && end < guard->claim_count) {
		size_t first = end;
		int partition = claims[first].partition;
		char *name = strdup(model->partitions[partition].name);

		if (!name)
			return -1;
		while (end < guard->claim_count &&
		       claims[end].partition == partition)
			end++;
		guard->lines[guard->line_count++] =
			(struct claim_line){ name, first, end, first, end };
	}
	return guard->lines ? 0 : -1;
}

/* A task that has left its array for an earlier lift goes before the rest. */
static job_record_t *split_task(const struct guard_pass *guard,
				const struct claim_line *line,
				const struct claim *head)
{
	for (const struct claim *claim = head + 1;
	     claim < guard->claims + line->end &&
	     claim->rank.eligible_time == head->rank.eligible_time;
	     claim++) {
		job_record_t *job = find_job_record(claim->job_id);

		if (job && job->array_job_id == head->job_id &&
		    IS_JOB_PENDING(job) && job->priority &&
		    !job->direct_set_prio)
			return job;
	}
	return NULL;
}

/* Whether the job is still as the pass saw it. */
static bool stands(const struct claim *claim, const job_record_t *job)
{
	/* slurmctld splits off the tasks that need a burst buffer by itself. */
	return job && job->details && IS_JOB_PENDING(job) &&
	       !(job->burst_buffer && compat_is_array_head(job)) &&
	       !job->direct_set_prio &&
	       (double)job->details->begin_time == claim->rank.eligible_time;
}

/* Returns whether the claim got the lift. */
static bool try_claim(struct guard_pass *guard, const struct claim_line *line,
		      struct claim *claim, bool published)
{
	job_record_t *job =
		claim->job_id ? find_job_record(claim->job_id) : NULL;
	enum runnable verdict = RUNNABLE_NOT_HERE;
	time_t now = time(NULL);

	if (job && compat_is_array_head(job) && split_task(guard, line, claim))
		job = split_task(guard, line, claim);
	if (stands(claim, job) &&
	    (claim->rank.holds ||
	     guard_has_waited(guard->starve_after_secs,
			      lift_starts_last(&guard->starts, job->assoc_id),
			      (double)now)))
		verdict = runnable_in(job, line->partition, now);
	if (verdict == RUNNABLE_NOT_NOW)
		return false;
	claim->rank.holds = false;
	claim->job_id = verdict == RUNNABLE_YES
				? lifts_give(job, line->partition, published)
				: 0;
	return claim->job_id != 0;
}

/* Returns false if the time is up before the line is dealt with. */
static bool serve_line(struct guard_pass *guard, struct claim_line *line,
		       bool published, double until_cpu_secs)
{
	bool taken = lifts_taken(line->partition);

	while (!taken && line->next < line->stop) {
		taken = try_claim(guard, line, &guard->claims[line->next++],
				  published);
		if (!taken && clock_thread_cpu_secs() > until_cpu_secs)
			return false;
	}
	/* When this lift comes free, all claims are tried. */
	line->next = line->first;
	line->stop = line->first;
	for (size_t live = 0;
	     line->stop < line->end && (taken || live < RETRIED_CLAIMS);
	     line->stop++)
		live += guard->claims[line->stop].job_id != 0;
	return true;
}

/* Takes over the caller's hold of the scheduler's locks, and ends it. */
static void serve_lines(struct guard_pass *guard, bool published)
{
	double until = clock_thread_cpu_secs() + HOLD_CPU_SECS;

	for (size_t i = 0; i < guard->line_count; i++) {
		while (!serve_line(guard, &guard->lines[i], published, until)) {
			unlock_slurmctld(scheduler_locks);
			lock_slurmctld(scheduler_locks);
			until = clock_thread_cpu_secs() + HOLD_CPU_SECS;
		}
	}
	unlock_slurmctld(scheduler_locks);
}

static void adopt_running(const struct guard_pass *guard)
{
	for (size_t i = 0; i < guard->claim_count; i++) {
		const struct claim *claim = &guard->claims[i];

		if (claim->running && find_job_record(claim->job_id))
			lifts_adopt(find_job_record(claim->job_id));
	}
}

int guard_pass_decide(struct guard_pass *guard, const struct scoring *scoring)
{
	bool on = cluster_copy_guards(scoring->cluster);

	if (form_lines(guard, scoring->cluster->model))
		return -1;
	guard->starve_after_secs = scoring->cluster->policy.starve_after_secs;
	guard->has_decided = true;
	if (!guard->line_count && !lifts_exist())
		return 0;
	lock_slurmctld(scheduler_locks);
	if (!on)
		lifts_end_all();
	lifts_stay_above(scoring->highest);
	lifts_review(&guard->starts);
	adopt_running(guard);
	serve_lines(guard, false);
	return 0;
}

void guard_pass_tick(struct guard_pass *guard)
{
	double began = clock_thread_cpu_secs();

	if (guard->resting_ticks) {
		guard->resting_ticks--;
		return;
	}
	if (!guard->line_count && !lifts_exist())
		return;
	lock_slurmctld(scheduler_locks);
	lifts_review(&guard->starts);
	serve_lines(guard, true);
	guard->resting_ticks =
		(unsigned)((clock_thread_cpu_secs() - began) / TICK_CPU_SECS);
}

void guard_pass_clear(struct guard_pass *guard)
{
	guard_pass_begin(guard);
	free(guard->claims);
	lift_starts_clear(&guard->starts);
	*guard = (struct guard_pass){ 0 };
}
