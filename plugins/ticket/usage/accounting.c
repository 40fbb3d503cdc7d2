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

/* An update under way. */
struct update {
	struct clock_reading began;
	/* The meters of the last update, for the jobs that this one has yet to
	 * reach, and its time. Adding the shift puts them on today's clock. */
	struct meters earlier;
	time_t earlier_charged, shift;
	bool charging, restarted, restored;

	/* Run-seconds are given back as they pass, so an error in Slurm's
	 * counters would stay. To notice one, the update adds up what
	 * usage_run_sum() ought to be, give or take a second for each job. That
	 * holds only if nobody else has changed the sum since the update began.
	 */
	uint64_t due_sum, tolerance, last_sum;
	bool disturbed;
};

static struct accounting {
	struct stamp stamp;
	struct meters meters;
	double half_life_secs;
	struct update update;
	/* Until the first update, the usage to restore; then that to save. */
	struct state state;
	bool updated, unsaved;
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
	if (ARRAY_RESERVE(meters->items, meters->room, count + 1))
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

static const struct meter *meters_find(const struct meters *meters,
				       const job_record_t *job)
{
	int at = idmap_get(&meters->by_job, job->job_id);

	return at >= 0 && meters->items[at].start_time == job->start_time
		       ? &meters->items[at]
		       : NULL;
}

static struct meter meter_of(const job_record_t *job)
{
	const struct update *update = &accounting.update;
	const struct meter *found = meters_find(&accounting.meters, job);
	struct meter meter = { job->start_time };

	if (found)
		return *found;
	if (!update->charging) {
		meter.charged =
			MAX(job->start_time, accounting.stamp.charged.wall);
		return meter;
	}
	found = meters_find(&update->earlier, job);
	meter.charged = update->shift +
			(found ? found->charged
			       : MAX(job->start_time, update->earlier_charged));
	if (found && !update->restarted)
		meter.released_secs = found->released_secs;
	return meter;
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

/* Charge a job from its meter up to a time, and leave the limits counting this
 * many seconds of it. */
static void charge(job_record_t *job, struct meter meter, time_t until,
		   int64_t left_secs)
{
	time_t from = meter.charged;
	int64_t counted = MAX(0, limit_secs(job) - meter.released_secs);
	struct charge charge = { .run_secs = left_secs - counted,
				 .earlier_run_secs = counted };

	/* No job is believed to have overrun its limit by a doubtful clock. */
	if (accounting.stamp.gap_in_doubt)
		until = MIN(until, job->start_time + limit_secs(job));
	if (until > from) {
		charge.secs = difftime(until, from);
		charge.faded_secs =
			decay_charge(accounting.half_life_secs, charge.secs);
		charge.billing = calc_job_billable_tres(job, from, true);
	}
	if (until > from || charge.run_secs)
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
	struct meter meter;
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
	meter = meter_of(job);
	charge(job, meter, until, 0);
	/* A job that is resized goes on, and slurmctld counts its whole limit
	 * again. Any other must not be charged again by the update under way.
	 */
	if (IS_JOB_RESIZING(job) || accounting.update.charging)
		meters_put(&accounting.meters, job, MAX(until, meter.charged),
			   0);
	accounting.update.disturbed = true;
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

static bool holds_resources(const job_record_t *job)
{
	return job && job->start_time && job->tres_alloc_cnt &&
	       !IS_JOB_PENDING(job) && !IS_JOB_FINISHED(job) &&
	       job->end_time_exp != ENDED;
}

/* The seconds of its time limit that the limits are to count. */
static int64_t left_secs(const job_record_t *job)
{
	int64_t run = accounting.stamp.charged.wall - job->start_time;

	if (IS_JOB_POWER_UP_NODE(job))
		return limit_secs(job);
	return limit_secs(job) - MAX(0, MIN(run, limit_secs(job)));
}

/* Unless limits are enforced nobody tells us of ends; and what was charged
 * since restored usage was saved is gone. */
static void charge_finished(job_record_t *job)
{
	const struct update *update = &accounting.update;
	time_t now = accounting.stamp.charged.wall;
	time_t end = job->end_time + update->shift;
	struct meter meter;

	if (!job->start_time || !job->tres_alloc_cnt ||
	    (job->end_time_exp == ENDED && !update->restored))
		return;
	meter = meter_of(job);
	meter.released_secs = limit_secs(job);
	charge(job, meter, MIN(end, now), 0);
	meters_put(&accounting.meters, job, end > now ? now : job->end_time, 0);
}

static void charge_running(job_record_t *job)
{
	struct update *update = &accounting.update;
	time_t now = accounting.stamp.charged.wall;
	uint64_t weight = usage_run_weight(job);
	struct meter meter = meter_of(job);
	int64_t left = left_secs(job);

	update->due_sum += weight * (uint64_t)usage_run_secs(job, left);
	update->tolerance += weight;
	if (IS_JOB_POWER_UP_NODE(job))
		return;
	charge(job, meter, now, left);
	/* The job may have started since the update began. */
	if (meter.charged > now)
		now = MAX(now, MIN(meter.charged, time(NULL)));
	meters_put(&accounting.meters, job, now, limit_secs(job) - left);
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
	return job && IS_JOB_RUNNING(job) && job->assoc_ptr;
}

/* Each job passes three stages, this many jobs apart, before it is charged. */
#define STAGE ((size_t)2)

/* For the jobs that follow the first of count. */
PREFETCHER prefetch_jobs(job_record_t *const *jobs, size_t count)
{
	if (3 * STAGE < count && jobs[3 * STAGE]) {
		const job_record_t *job = jobs[3 * STAGE];

		prefetch_assoc(job->assoc_ptr);
		prefetch_array(job->tres_alloc_cnt,
			       g_tres_count * sizeof(uint64_t));
	}
	if (2 * STAGE < count && has_live_assoc(jobs[2 * STAGE]))
		prefetch_usage(jobs[2 * STAGE]->assoc_ptr);
	if (STAGE < count && has_live_assoc(jobs[STAGE]))
		prefetch_tres_usage(jobs[STAGE]->assoc_ptr);
}

/* The jobs that are charged in one hold of the job lock. */
#define SLICE_JOBS 256

static void charge_slice(const struct started_job *started, size_t count)
{
	struct update *update = &accounting.update;
	job_record_t *jobs[SLICE_JOBS];

	for (size_t i = 0; i < count; i++) {
		if (i + PREFETCH_NEAR < count)
			prefetch_record(started[i + PREFETCH_NEAR].record);
		jobs[i] = find_job_record(started[i].id);
	}
	update->disturbed |= usage_run_sum() != update->last_sum;
	for (size_t i = 0; i < count; i++) {
		prefetch_jobs(jobs + i, count - i);
		if (holds_resources(jobs[i]))
			charge_running(jobs[i]);
		else if (jobs[i] && IS_JOB_FINISHED(jobs[i]))
			charge_finished(jobs[i]);
	}
	update->last_sum = usage_run_sum();
}

static bool run_secs_are_wrong(const struct update *update)
{
	uint64_t error = update->last_sum - update->due_sum;

	return !update->disturbed && MIN(error, -error) > update->tolerance;
}

/* This takes one hold for all jobs, but is seldom needed. */
static void recount_run_secs(const struct job_scan *scan)
{
	if (slurm_conf.debug_flags & DEBUG_FLAG_PRIO)
		say_info("counting the run-minutes of all jobs again");
	usage_clear_run_secs();
	for (size_t i = 0; i < scan->count; i++) {
		const job_record_t *job = find_job_record(scan->started[i].id);

		if (holds_resources(job))
			usage_charge(job, &(struct charge){
						  .run_secs = left_secs(job) });
	}
}

static void charge_jobs(const struct job_scan *scan, struct timing *timing)
{
	size_t done = 0;

	do {
		size_t count = MIN(SLICE_JOBS, scan->count - done);

		timing_lock(timing, READ_LOCK);
		usage_lock();
		charge_slice(scan->started + done, count);
		done += count;
		if (done == scan->count &&
		    run_secs_are_wrong(&accounting.update))
			recount_run_secs(scan);
		usage_unlock();
		timing_unlock(timing, READ_LOCK);
	} while (done < scan->count);
}

void accounting_begin(void)
{
	usage_lock();
	accounting.update = (struct update){ .began = clock_moment(),
					     .last_sum = usage_run_sum() };
	usage_unlock();
}

/* Reset or decay the usage, and move the stamp and the meters on. */
static void open_period(const struct policy *policy, struct meters meters,
			bool restarted)
{
	struct update *update = &accounting.update;
	struct stamp *stamp = &accounting.stamp;
	time_t jump_secs = clock_jump_secs(stamp->charged, update->began);
	time_t until = steady_now(update->began); /* by the old clock */
	time_t now = jump_secs ? update->began.wall : until;
	double factor;

	update->restored = restore();
	accounting.half_life_secs = policy->half_life_secs;
	doubt_clock(jump_secs);
	factor = decay_factor(policy->half_life_secs,
			      MAX(0, difftime(until, stamp->decayed)));
	if (reset_is_due(policy->reset, now, restarted))
		usage_reset();
	else
		usage_decay(factor);
	update->earlier = accounting.meters;
	update->earlier_charged = stamp->charged.wall;
	update->shift = now - until;
	update->restarted = restarted;
	update->charging = true;
	accounting.meters = meters;
	stamp->charged =
		(struct clock_reading){ now, update->began.offset_secs };
	stamp->decayed = now;
}

static void close_period(void)
{
	accounting.update.charging = false;
	meters_clear(&accounting.update.earlier);
	accounting.stamp.gap_in_doubt = false;
	state_begin(&accounting.state, &accounting.stamp, false);
	accounting.census = usage_save(&accounting.state);
	accounting.updated = accounting.unsaved = true;
	accounting.digest = usage_digest();
	accounting.edited = false;
}

int accounting_update(const struct policy *policy, const struct job_scan *scan,
		      bool restarted, struct timing *timing)
{
	struct meters meters = { 0 };
	bool has_tree;

	if (meters_reserve(&meters, scan->count)) {
		meters_clear(&meters);
		return -1;
	}
	usage_lock();
	has_tree = assoc_mgr_root_assoc != NULL;
	if (has_tree)
		open_period(policy, meters, restarted);
	usage_unlock();
	if (!has_tree) {
		meters_clear(&meters);
		return 0;
	}
	charge_jobs(scan, timing);
	usage_lock();
	close_period();
	usage_unlock();
	return 0;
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
