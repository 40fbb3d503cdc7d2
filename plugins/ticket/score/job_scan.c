#include "config.h"

#include "score/job_scan.h"

#include <stdlib.h>
#include <string.h>

#include "util/array.h"
#include "host/idmap.h"
#include "host/prefetch.h"

/* Refused submissions use up ids. */
#define LONGEST_GAP 256

/* For one hold of the job lock. A new job takes some four times as long as a
 * known one, whose address can be prefetched. */
#define SLICE_JOBS 2048
#define SLICE_NEW_JOBS 512

job_record_t *job_scan_next_new(uint32_t *id)
{
	for (uint32_t step = 1; step <= LONGEST_GAP && *id < NO_VAL - step;
	     step++) {
		job_record_t *job = find_job_record(*id + step);

		if (job) {
			*id += step;
			return job;
		}
	}
	return NULL;
}

/* Without a site_factor plugin, a job's site factor changes only by an
 * update. */
static bool has_site_factors(void)
{
	const char *name = slurm_conf.site_factor_plugin;

	return name && strcmp(name, "site_factor/none") != 0;
}

static uint64_t hash_more(const job_record_t *job, enum hash_depth depth,
			  time_t now)
{
	uint64_t sum = record_is_blocked(job);

	if (depth != HASH_DETAILS || !job->details)
		return sum;
	sum = idmap_mix(sum, (uint64_t)record_phase(job, now) << 32 |
				     record_tasks(job));
	sum = idmap_mix(sum, (uint64_t)job->details->accrue_time);
	return idmap_mix(sum, (uint64_t)job->details->begin_time);
}

/* A job may start and be requeued between two passes. Of the members that lie
 * near the others, only time_last_active tells. */
static inline uint32_t hash_job(const job_record_t *job, enum hash_depth depth,
				time_t now, bool site_factors)
{
	uint64_t sum =
		idmap_mix(job->job_state, (uint64_t)job->time_limit << 32);

	sum = idmap_mix(sum, (uint64_t)job->time_last_active << 32 |
				     job->total_cpus);
	/* Volatile, or GCC reads it in any case, and that misses the cache. */
	if (site_factors)
		sum = idmap_mix(sum,
				*(const volatile uint32_t *)&job->site_factor);
	if (depth != HASH_PLAIN)
		sum = idmap_mix(sum, hash_more(job, depth, now));
	return (uint32_t)(sum >> (64 - CHANGE_HASH_BITS)) | 1;
}

uint32_t job_scan_hash(const job_record_t *job, enum hash_depth depth,
		       time_t now)
{
	return hash_job(job, depth, now, has_site_factors());
}

struct scanning {
	struct job_scan *scan;
	struct pass_jobs *jobs;
	bool site_factors;
	time_t now;
	size_t purged;
};

static inline void note_started(struct scanning *scanning, job_record_t *job)
{
	if (!IS_JOB_PENDING(job))
		scanning->scan->started[scanning->scan->count++] =
			(struct started_job){ job->job_id, job };
}

PREFETCHER prefetch_hashed(const struct pass_job *item, bool site_factors)
{
	prefetch_stream(item);
	PREFETCH(item->record, job_record_t, job_id);
	PREFETCH(item->record, job_record_t, job_state);
	PREFETCH(item->record, job_record_t, priority);
	PREFETCH(item->record, job_record_t, time_last_active);
	PREFETCH(item->record, job_record_t, time_limit);
	PREFETCH(item->record, job_record_t, total_cpus);
	if (site_factors)
		PREFETCH(item->record, job_record_t, site_factor);
	if (item->depth == HASH_PLAIN)
		return;
	PREFETCH(item->record, job_record_t, state_reason);
	if (item->depth == HASH_REASON)
		return;
	PREFETCH(item->record, job_record_t, array_recs);
	PREFETCH(item->record, job_record_t, bit_flags);
	PREFETCH(item->record, job_record_t, details);
}

/* Called once the record itself is in the cache. */
PREFETCHER prefetch_details(const struct pass_job *item)
{
	const job_record_t *job =
		item->depth == HASH_DETAILS ? find_job_record(item->id) : NULL;

	if (!job)
		return;
	PREFETCH(job->details, compat_details_t, accrue_time);
	PREFETCH(job->details, compat_details_t, begin_time);
	PREFETCH(job->array_recs, job_array_struct_t, task_cnt);
	PREFETCH(job->array_recs, job_array_struct_t, max_run_tasks);
}

/* Whether the job has one of the priorities that it was given. */
static inline bool follow_priority(struct pass_job *item,
				   const job_record_t *job)
{
	int row;

	if (job->priority == item->priority)
		return true;
	row = item->several ? job_scores_row_with(item->scores, job->priority)
			    : -1;
	if (row < 0)
		return false;
	item->scores->own = (uint32_t)row;
	item->priority = job->priority;
	return true;
}

static inline void scan_one(struct scanning *scanning, struct pass_job *item)
{
	job_record_t *job = find_job_record(item->id);

	if (!job || job != item->record ||
	    item->change_hash != hash_job(job, item->depth, scanning->now,
					  scanning->site_factors) ||
	    !follow_priority(item, job)) {
		item->change_hash = 0;
		item->record = job;
		item->pending = job && IS_JOB_PENDING(job);
	}
	if (job)
		note_started(scanning, job);
	else
		scanning->purged++;
}

static int make_room(struct scanning *scanning, size_t more)
{
	struct job_scan *scan = scanning->scan;
	size_t count = scanning->jobs->count + more + 1;

	if (pass_jobs_reserve(scanning->jobs, count))
		return -1;
	return ARRAY_RESERVE(scan->started, scan->room, count);
}

static void add_new(struct scanning *scanning, job_record_t *job)
{
	scanning->jobs->items[scanning->jobs->count++] = pass_job_of(job);
	note_started(scanning, job);
}

struct search {
	struct scanning *scanning;
	struct pass_jobs known;
};

static int add_if_missed(void *item, void *context)
{
	struct search *search = context;
	struct pass_jobs *jobs = search->scanning->jobs;
	job_record_t *job = item;

	/* A federation takes the id from a job that it has revoked. */
	if (job->job_id == NO_VAL)
		return 0;
	jobs->highest_id = MAX(jobs->highest_id, job->job_id);
	if (!pass_jobs_find(&search->known, job->job_id))
		add_new(search->scanning, job);
	return 0;
}

static void search_list(struct scanning *scanning)
{
	struct pass_jobs *jobs = scanning->jobs;
	struct search search = { scanning, *jobs };

	jobs->highest_id = 0;
	list_for_each_ro(job_list, add_if_missed, &search);
	if (jobs->count > search.known.count)
		pass_jobs_sort(jobs);
}

static int find_new(struct scanning *scanning, struct timing *timing)
{
	struct pass_jobs *jobs = scanning->jobs;
	job_record_t *job;

	/* Keep the ids in order, even after a job that a failed pass has
	 * left. */
	if (jobs->count)
		jobs->highest_id =
			MAX(jobs->highest_id, jobs->items[jobs->count - 1].id);
	for (size_t found = 1; (job = job_scan_next_new(&jobs->highest_id));
	     found++) {
		if (make_room(scanning, 1))
			return -1;
		add_new(scanning, job);
		if (found % SLICE_NEW_JOBS == 0)
			timing_yield(timing, READ_LOCK);
	}
	return 0;
}

int job_scan_all(struct job_scan *scan, struct pass_jobs *jobs,
		 struct timing *timing)
{
	struct scanning scanning = { scan, jobs, has_site_factors(),
				     time(NULL) };
	size_t wanted;

	scan->count = 0;
	if (make_room(&scanning, 0))
		return -1;
	for (size_t i = 0; i < jobs->count; i++) {
		if (i && i % SLICE_JOBS == 0)
			timing_yield(timing, READ_LOCK);
		if (i + PREFETCH_NEAR < jobs->count)
			prefetch_hashed(&jobs->items[i + PREFETCH_NEAR],
					scanning.site_factors);
		if (i + PREFETCH_NEAR / 2 < jobs->count)
			prefetch_details(&jobs->items[i + PREFETCH_NEAR / 2]);
		scan_one(&scanning, &jobs->items[i]);
	}
	if (find_new(&scanning, timing))
		return -1;
	wanted = (size_t)list_count(job_list) + scanning.purged;
	if (jobs->count >= wanted)
		return 0;
	/* Ids have wrapped, or come from another cluster of a federation. */
	if (make_room(&scanning, (size_t)list_count(job_list)))
		return -1;
	search_list(&scanning);
	return 0;
}

void job_scan_clear(struct job_scan *scan)
{
	free(scan->started);
	*scan = (struct job_scan){ 0 };
}
