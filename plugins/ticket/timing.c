#include "config.h"

#include "timing.h"

#include <math.h>

#include "host/clock.h"

#define WAKING_NSECS 50000

void timing_begin(struct timing *timing)
{
	*timing = (struct timing){ .last_cpu_secs = clock_thread_cpu_secs() };
}

void timing_charge(struct timing *timing, enum stage stage)
{
	double now = clock_thread_cpu_secs();

	timing->cpu_secs[stage] += now - timing->last_cpu_secs;
	timing->last_cpu_secs = now;
}

double timing_cpu_secs(const struct timing *timing)
{
	double total = 0;

	for (int stage = 0; stage < STAGE_COUNT; stage++)
		total += timing->cpu_secs[stage];
	return total;
}

static slurmctld_lock_t locks_for(lock_level_t level)
{
	return (slurmctld_lock_t){
		.job = level,
		.node = level == WRITE_LOCK ? READ_LOCK : NO_LOCK,
		.part = READ_LOCK,
	};
}

void timing_lock(struct timing *timing, lock_level_t level)
{
	lock_slurmctld(locks_for(level));
	timing->locked_at = clock_steady_secs();
}

void timing_unlock(struct timing *timing, lock_level_t level)
{
	double *longest = level == WRITE_LOCK ? &timing->longest_write_secs
					      : &timing->longest_read_secs;

	*longest = fmax(*longest, clock_steady_secs() - timing->locked_at);
	unlock_slurmctld(locks_for(level));
}

void timing_yield(struct timing *timing, lock_level_t level)
{
	timing_unlock(timing, level);
	/* A waiting writer gets the lock from a reader. From another writer it
	 * gets it only if it wakes before that one asks again. */
	if (level == WRITE_LOCK)
		nanosleep(&(struct timespec){ 0, WAKING_NSECS }, NULL);
	timing_lock(timing, level);
}

void timing_log(const struct timing *timing, const char *kind, size_t jobs,
		long changes, size_t reused)
{
	double ms[STAGE_COUNT], total = 1e3 * timing_cpu_secs(timing);

	if (!(slurm_conf.debug_flags & DEBUG_FLAG_PRIO))
		return;
	for (int stage = 0; stage < STAGE_COUNT; stage++)
		ms[stage] = 1e3 * timing->cpu_secs[stage];
	say_info("%s pass: jobs=%zu changed=%ld reused=%zu cpu_ms=%.3f "
		 "(find=%.3f "
		 "account=%.3f tree=%.3f rank=%.3f copy=%.3f score=%.3f "
		 "publish=%.3f shares=%.3f save=%.3f) read_hold_ms=%.3f "
		 "write_hold_ms=%.3f",
		 kind, jobs, changes, reused, total, ms[STAGE_FIND],
		 ms[STAGE_ACCOUNT], ms[STAGE_TREE], ms[STAGE_RANK],
		 ms[STAGE_COPY], ms[STAGE_SCORE], ms[STAGE_PUBLISH],
		 ms[STAGE_SHARES], ms[STAGE_SAVE],
		 1e3 * timing->longest_read_secs,
		 1e3 * timing->longest_write_secs);
}
