#include "config.h"

#include "usage/accounting.h"

#include <stdlib.h>

#include "util/array.h"
#include "core/decay.h"
#include "host/idmap.h"
#include "host/prefetch.h"
#include "usage/state.h"
#include "usage/usage.h"

/* slurmctld's mark, in end_time_exp, on a job whose end has been charged. */
#define ENDED ((time_t)NO_VAL)

/* One run of a job. It outlives clock jumps, which the job's own times do not.
 */
struct meter {
	time_t start_time; /* tells it from other runs of the same job */
	time_t charged;
	int64_t released_secs; /* of its time limit */
};

struct meters {
	struct meter *items;
	size_t count, room;
	struct idmap by_job;
};

static struct accounting {
	struct stamp stamp;
	struct meters meters;
	double half_life_secs;
	struct fading fading; /* from an update until it is finished */
	/* Until the first update, the usage to restore; then that to save. */
	struct state state;
	bool updated, unfinished, unsaved;
	/* Of the records in that usage, and of those in Slurm's files. */
	uint64_t census, census_dumped;
	/* usage_digest() as we left the usage, and whether somebody else has
	 * changed the usage since it was last kept for saving. */
	uint64_t digest;
	bool edited;
} accounting;

static void meters_clear(struct meters *meters)
{
	free(meters->items);
	idmap_clear(&meters->by_job);
	*meters = (struct meters){ 0 };
}

static int meters_reserve(struct meters *meters, size_t count)
{
	if (array_reserve(&meters->items, &meters->room, count + 1,
			  sizeof(*meters->items)))
		return -1;
	return idmap_reserve(&meters->by_job, count + 1);
}

static void meters_put(struct meters *meters, const job_record_t *job,
		       time_t charged, int64_t released_secs)
{
	if (meters_reserve(meters, meters->count) ||
	    idmap_put(&meters->by_job, job->job_id, (int)meters->count))
		return;
	meters->items[meters->count++] =
		(struct meter){ job->start_time, charged, released_secs };
}

static struct meter meter_of(const job_record_t *job)
{
	int at = idmap_get(&accounting.meters.by_job, job->job_id);

	if (at >= 0 &&
	    accounting.meters.items[at].start_time == job->start_time)
		return accounting.meters.items[at];
	return (struct meter){
		job->start_time,
		MAX(job->start_time, accounting.stamp.charged.wall), 0
	};
}

void accounting_release(void)
{
	meters_clear(&accounting.meters);
	state_clear(&accounting.state);
}

void accounting_open(const struct settings *settings)
{
	accounting_release();
	accounting =
		(struct accounting){ .half_life_secs =
					     settings->policy.half_life_secs };
	state_read(&accounting.state, settings, &accounting.stamp);
}

static int64_t limit_secs(const job_record_t *job)
{
	return (int64_t)job->time_limit * 60;
}

static void charge(job_record_t *job, time_t until, int64_t run_secs)
{
	time_t from = meter_of(job).charged;
	struct charge charge = { .run_secs = run_secs };

	/* No job is believed to have overrun its limit by a doubtful clock. */
	if (accounting.stamp.gap_in_doubt)
		until = MIN(until, job->start_time + limit_secs(job));
	if (until > from) {
		charge.secs = difftime(until, from);
		charge.faded_secs =
			decay_charge(accounting.half_life_secs, charge.secs);
		charge.billing = calc_job_billable_tres(job, from, true);
	}
	if (until <= from && !run_secs)
		return;
	if (accounting.unfinished)
		usage_fade_for(&accounting.fading, job);
	usage_charge(job, &charge);
}

/* The present as the clock of the last update would have it, had it not been
 * moved. */
static time_t steady_now(struct clock_reading now)
{
	return MAX(accounting.stamp.charged.wall,
		   now.wall - clock_jump_secs(accounting.stamp.charged, now));
}

static void note_edits(void)
{
	accounting.edited |= accounting.digest != usage_digest();
}

bool accounting_is_edited(void)
{
	bool edited;

	usage_lock();
	note_edits();
	edited = accounting.updated && accounting.edited;
	usage_unlock();
	return edited;
}

void accounting_end_job(job_record_t *job)
{
	struct clock_reading now = clock_moment();
	time_t until;

	if (job->end_time_exp == ENDED)
		return;
	usage_lock();
	if (compat_is_submission_trial(job)) {
		usage_release_partition(job, limit_secs(job));
		usage_unlock();
		return;
	}
	note_edits();
	until = steady_now(now);
	/* Backfill tries the limits with runs that end as they start. */
	if (job->end_time == job->start_time)
		until = 0;
	else if (job->end_time && job->end_time < now.wall)
		until -= now.wall - job->end_time;
	charge(job, until,
	       MIN(0, meter_of(job).released_secs - limit_secs(job)));
	/* It goes on, and slurmctld counts its whole limit again. */
	if (IS_JOB_RESIZING(job))
		meters_put(&accounting.meters, job,
			   MAX(until, meter_of(job).charged), 0);
	accounting.digest = usage_digest();
	usage_unlock();
	job->end_time_exp = ENDED;
}

static void doubt_clock(time_t jump_secs)
{
	struct stamp *stamp = &accounting.stamp;

	if (jump_secs) {
		say_error("the clock jumped by %+lld s; usage goes by the time "
			  "that really passed",
			  (long long)jump_secs);
		stamp->doubt_secs += jump_secs;
		stamp->doubt_ends = clock_steady_secs() + DOUBT_SECS;
	} else if (clock_steady_secs() >= stamp->doubt_ends) {
		stamp->decayed -=
			MAX(0, MIN(stamp->undecayed_secs, stamp->doubt_secs));
		stamp->doubt_secs = stamp->undecayed_secs = 0;
	}
}

static bool reset_is_due(enum reset_period period, time_t now, bool restarted)
{
	struct stamp *stamp = &accounting.stamp;
	time_t believed = now - MAX(0, stamp->doubt_secs);
	time_t next = decay_next_reset(period, stamp->reset_checked);
	bool due = period == RESET_NOW ? restarted : next && next <= believed;

	if (due) {
		say_info("resetting all usage");
		stamp->last_reset = believed;
		stamp->undecayed_secs = 0;
	}
	/* Should a clock go back over midnight, one reset is enough; should it
	 * go back further and stay there, the later times were wrong. */
	if (believed > stamp->reset_checked ||
	    (!stamp->doubt_secs &&
	     believed < stamp->reset_checked - DOUBT_SECS))
		stamp->reset_checked = believed;
	return due;
}

static bool restore(void)
{
	if (accounting.updated || !accounting.state.count)
		return false;
	if (usage_restore(&accounting.state)) {
		say_error("cannot restore the usage of the last pass");
		return false;
	}
	say_info("the last shutdown was not clean; usage is restored from the "
		 "last pass");
	meters_clear(&accounting.meters);
	return true;
}

struct update {
	time_t until; /* by the old clock */
	time_t now;   /* by the new one */
	bool restored;
	struct meters meters;
};

static void update_meter(struct update *update, job_record_t *job)
{
	bool ended = job->end_time_exp == ENDED;
	int64_t released_secs;

	if (!job->start_time || !job->tres_alloc_cnt)
		return;
	if (IS_JOB_FINISHED(job)) {
		/* Unless limits are enforced nobody tells us of ends; and what
		 * was charged since restored usage was saved is gone. */
		if (!ended || update->restored) {
			charge(job, MIN(job->end_time, update->until), 0);
			meters_put(&update->meters, job, job->end_time, 0);
		}
		return;
	}
	if (ended)
		return;
	if (IS_JOB_POWER_UP_NODE(job)) {
		charge(job, 0, limit_secs(job));
		return;
	}
	released_secs =
		MAX(0, MIN(update->now - job->start_time, limit_secs(job)));
	charge(job, update->until, limit_secs(job) - released_secs);
	meters_put(&update->meters, job, update->now, released_secs);
}

PREFETCHER prefetch_record(const job_record_t *job)
{
	PREFETCH(job, job_record_t, assoc_ptr);
	PREFETCH(job, job_record_t, billable_tres);
	PREFETCH(job, job_record_t, end_time_exp);
	PREFETCH(job, job_record_t, job_id);
	PREFETCH(job, job_record_t, job_state);
	PREFETCH(job, job_record_t, part_ptr);
	PREFETCH(job, job_record_t, qos_ptr);
	PREFETCH(job, job_record_t, resize_time);
	PREFETCH(job, job_record_t, start_time);
	PREFETCH(job, job_record_t, time_limit);
	PREFETCH(job, job_record_t, tres_alloc_cnt);
}

/* Nothing says that the association of a job that has ended is still there. */
static bool has_live_assoc(const job_record_t *job)
{
	return IS_JOB_RUNNING(job) && job->assoc_ptr;
}

/* Each job passes four stages, this many jobs apart, before it is charged. */
#define STAGE ((size_t)2)

/* For the jobs that follow the first of count. */
PREFETCHER prefetch_jobs(const struct update *update, job_record_t *const *jobs,
			 size_t count)
{
	if (4 * STAGE < count)
		prefetch_record(jobs[4 * STAGE]);
	if (3 * STAGE < count) {
		const job_record_t *job = jobs[3 * STAGE];

		prefetch_assoc(job->assoc_ptr);
		prefetch_array(job->tres_alloc_cnt,
			       g_tres_count * sizeof(uint64_t));
		idmap_prefetch(&accounting.meters.by_job, job->job_id);
		idmap_prefetch(&update->meters.by_job, job->job_id);
		idmap_prefetch(&accounting.fading.done,
			       (uintptr_t)job->assoc_ptr);
	}
	if (2 * STAGE < count && has_live_assoc(jobs[2 * STAGE]))
		prefetch_usage(jobs[2 * STAGE]->assoc_ptr);
	if (STAGE < count && has_live_assoc(jobs[STAGE]))
		prefetch_tres_usage(jobs[STAGE]->assoc_ptr);
}

int accounting_update(const struct policy *policy, job_record_t *const *jobs,
		      size_t count, bool restarted)
{
	struct update update = { 0 };
	struct stamp *stamp = &accounting.stamp;
	struct clock_reading now;
	time_t jump_secs;

	usage_lock();
	if (!assoc_mgr_root_assoc)
		return 0;
	if (meters_reserve(&update.meters, count)) {
		meters_clear(&update.meters);
		return -1;
	}
	now = clock_moment();
	jump_secs = clock_jump_secs(stamp->charged, now);
	update.until = steady_now(now);
	update.now = jump_secs ? now.wall : update.until;
	update.restored = restore();
	accounting.half_life_secs = policy->half_life_secs;
	doubt_clock(jump_secs);
	usage_fade_begin(
		&accounting.fading,
		decay_factor(policy->half_life_secs,
			     MAX(0, difftime(update.until, stamp->decayed))),
		reset_is_due(policy->reset, update.now, restarted));
	accounting.unfinished = true;
	for (size_t i = 0; i < count; i++) {
		prefetch_jobs(&update, jobs + i, count - i);
		update_meter(&update, jobs[i]);
	}
	meters_clear(&accounting.meters);
	accounting.meters = update.meters;
	stamp->charged = (struct clock_reading){ update.now, now.offset_secs };
	stamp->decayed = update.now;
	stamp->gap_in_doubt = false;
	accounting.updated = true;
	return 0;
}

void accounting_finish(void)
{
	if (accounting.unfinished) {
		state_begin(&accounting.state, &accounting.stamp, false);
		accounting.census = usage_fade_and_save(&accounting.fading,
							&accounting.state);
		accounting.unfinished = false;
		accounting.unsaved = true;
		accounting.digest = usage_digest();
		accounting.edited = false;
	}
	usage_unlock();
}

void accounting_save(const char *folder)
{
	if (accounting.unsaved)
		state_write(&accounting.state, folder);
	accounting.unsaved = false;
	/* A controller that starts without slurmdbd knows only the records in
	 * Slurm's files, so the usage of any others could not be restored. */
	if (accounting.census != accounting.census_dumped &&
	    !dump_assoc_mgr_state())
		accounting.census_dumped = accounting.census;
}

void accounting_close(const char *folder)
{
	if (!accounting.updated)
		return;
	accounting_save(folder);
	if (dump_assoc_mgr_state())
		return;
	state_begin(&accounting.state, &accounting.stamp, true);
	state_write(&accounting.state, folder);
}
