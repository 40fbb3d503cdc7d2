#include "config.h"

#include "score/job_scan.h"

#include <stdlib.h>
#include <string.h>

#include "util/array.h"
#include "host/idmap.h"
#include "host/prefetch.h"

/* Refused submissions use up ids. */
#define LONGEST_GAP 256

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

/* Without such a plugin the factor changes only by an update. */
static bool has_site_factors(void)
{
	const char *name = slurm_conf.site_factor_plugin;

	return name && strcmp(name, "site_factor/none") != 0;
}

/* A job may start and be requeued between two passes. Of the members that lie
 * near the others, only time_last_active tells. */
static uint32_t mark_of(const job_record_t *job, bool site_factors)
{
	uint64_t sum =
		idmap_mix(job->job_state, (uint64_t)job->time_limit << 32);

	sum = idmap_mix(sum, (uint64_t)job->time_last_active << 32 |
				     job->total_cpus);
	/* Volatile, or GCC reads it in any case, and that misses the cache. */
	if (site_factors)
		sum = idmap_mix(sum,
				*(const volatile uint32_t *)&job->site_factor);
	return (uint32_t)(sum >> (64 - ENTRY_MARK_BITS)) | 1;
}

uint32_t job_scan_mark(const job_record_t *job)
{
	return mark_of(job, has_site_factors());
}

struct call {
	struct job_scan *roster;
	struct pass_jobs *sheet;
	bool site_factors;
	/* On a cache line of their own, since the crew writes them. */
	_Alignas(64) atomic_size_t started;
	atomic_size_t purged;
};

static inline void note_started(struct call *call, job_record_t *job)
{
	if (!IS_JOB_PENDING(job))
		call->roster->started[atomic_fetch_add(&call->started, 1)] =
			job;
}

PREFETCHER prefetch_marked(const struct pass_job *entry, bool site_factors)
{
	prefetch_stream(entry);
	PREFETCH(entry->record, job_record_t, job_id);
	PREFETCH(entry->record, job_record_t, job_state);
	PREFETCH(entry->record, job_record_t, priority);
	PREFETCH(entry->record, job_record_t, time_last_active);
	PREFETCH(entry->record, job_record_t, time_limit);
	PREFETCH(entry->record, job_record_t, total_cpus);
	if (site_factors)
		PREFETCH(entry->record, job_record_t, site_factor);
}

/* Whether the job has one of the priorities that it was given. */
static inline bool follow_priority(struct pass_job *entry,
				   const job_record_t *job)
{
	int row;

	if (job->priority == entry->priority)
		return true;
	row = entry->several ? job_scores_row_with(entry->card, job->priority)
			     : -1;
	if (row < 0)
		return false;
	entry->card->own = (uint32_t)row;
	entry->priority = job->priority;
	return true;
}

static inline void call_one(struct call *call, struct pass_job *entry)
{
	job_record_t *job = find_job_record(entry->id);

	if (!job || job != entry->record ||
	    entry->mark != mark_of(job, call->site_factors) ||
	    !follow_priority(entry, job)) {
		entry->mark = 0;
		entry->record = job;
		entry->pending = job && IS_JOB_PENDING(job);
	}
	if (job)
		note_started(call, job);
	else
		atomic_fetch_add(&call->purged, 1);
}

static void call_known(void *context, size_t first, size_t end)
{
	struct call *call = context;
	struct pass_job *entries = call->sheet->entries;

	for (size_t i = first; i < end; i++) {
		if (i + PREFETCH_NEAR < end)
			prefetch_marked(&entries[i + PREFETCH_NEAR],
					call->site_factors);
		call_one(call, &entries[i]);
	}
}

static void add_new(struct call *call, job_record_t *job)
{
	call->sheet->entries[call->sheet->count++] = pass_job_of(job);
	note_started(call, job);
}

struct search {
	struct call *call;
	struct pass_jobs known;
	size_t wanted;
};

static int add_if_missed(void *item, void *context)
{
	struct search *search = context;
	struct pass_jobs *sheet = search->call->sheet;
	job_record_t *job = item;

	/* A federation takes the id from a job that it has revoked. */
	if (job->job_id == NO_VAL)
		return 0;
	sheet->highest_id = MAX(sheet->highest_id, job->job_id);
	if (sheet->count < search->wanted &&
	    !pass_jobs_find(&search->known, job->job_id))
		add_new(search->call, job);
	return 0;
}

static void search_list(struct call *call, size_t wanted)
{
	struct pass_jobs *sheet = call->sheet;
	struct search search = { call, *sheet, wanted };

	sheet->highest_id = 0;
	list_for_each_ro(job_list, add_if_missed, &search);
	if (sheet->count > search.known.count)
		pass_jobs_sort(sheet);
}

int job_scan_all(struct job_scan *roster, struct pass_jobs *sheet,
		 struct crew *crew)
{
	struct call call = { roster, sheet, has_site_factors() };
	size_t total = (size_t)list_count(job_list), wanted;
	job_record_t *job;

	if (array_reserve(&roster->started, &roster->room,
			  MAX(total, sheet->count) + 1, sizeof(job_record_t *)))
		return -1;
	crew_run(crew, sheet->count, call_known, &call);
	wanted = total + atomic_load(&call.purged);
	if (pass_jobs_reserve(sheet, wanted))
		return -1;
	/* To stay in order, even after an entry that a failed pass has left. */
	if (sheet->count)
		sheet->highest_id = MAX(sheet->highest_id,
					sheet->entries[sheet->count - 1].id);
	while (sheet->count < wanted &&
	       (job = job_scan_next_new(&sheet->highest_id)))
		add_new(&call, job);
	/* Ids have wrapped, or come from another cluster of a federation. */
	if (sheet->count < wanted)
		search_list(&call, wanted);
	roster->count = atomic_load(&call.started);
	return 0;
}

void job_scan_clear(struct job_scan *roster)
{
	free(roster->started);
	*roster = (struct job_scan){ 0 };
}
