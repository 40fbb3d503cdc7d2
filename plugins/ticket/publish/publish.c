#include "config.h"

#include "publish/publish.h"

#include "host/prefetch.h"

struct sweep {
	struct pass_job *entries;
	const struct scoring *scoring;
	atomic_size_t changes, put_off;
};

static bool has_array(const struct pass_job *entry, const job_record_t *job)
{
	return compat_priorities(job, entry->card->row_count) != NULL;
}

/* Holds, starts and 'scontrol top' come without a word to us. A job that has
 * just started may as well take its priority, unless that is a lift. */
static inline bool is_overtaken(const struct pass_job *entry,
				const job_record_t *job,
				const struct scoring *scoring)
{
	return job->priority != entry->before || entry->unsorted ||
	       (entry->reused && entry->several && !has_array(entry, job)) ||
	       (scoring->floor == FLOOR_UNLIFTED &&
		IS_JOB_PENDING(job) != entry->pending);
}

static inline bool needs_new_array(const struct pass_job *entry,
				   const job_record_t *job)
{
	return entry->several &&
	       (!has_array(entry, job) || compat_priorities_outdated(job));
}

PREFETCHER prefetch_target(const struct pass_job *entry)
{
	prefetch_stream(entry);
	if (!entry->changed && !entry->threshold)
		return;
	PREFETCH(entry->record, job_record_t, job_id);
	PREFETCH(entry->record, job_record_t, priority);
	if (entry->several)
		prefetch_array(entry->card,
			       sizeof(*entry->card) +
				       3 * sizeof(struct card_row));
}

/* Once the record has come. */
static inline void prefetch_priorities(const struct pass_job *entry)
{
	const job_record_t *job = entry->several && entry->changed
					  ? find_job_record(entry->id)
					  : NULL;

	if (job)
		compat_priorities_prefetch(job);
}

/* Neighbours mostly share a line of the page table, and the sweep would wait
 * for those lines one by one. */
PREFETCHER prefetch_page_table(const struct pass_job *entries, size_t count)
{
	for (size_t i = 0; i < count; i += 8)
		if (entries[i].changed)
			PREFETCH(entries[i].record, job_record_t, job_id);
}

/* What takes more than a few stores is put off, for the plugin's own thread. */
static void write_plain(void *context, size_t first, size_t end)
{
	struct sweep *sweep = context;
	struct pass_job *entries = sweep->entries;
	size_t changes = 0, put_off = 0;

	prefetch_page_table(entries + first, end - first);
	for (size_t i = first; i < end; i++) {
		struct pass_job *entry = &entries[i];
		job_record_t *job;

		if (i + PREFETCH_NEAR < end)
			prefetch_target(entry + PREFETCH_NEAR);
		if (i + PREFETCH_NEAR / 2 < end)
			prefetch_priorities(entry + PREFETCH_NEAR / 2);
		if ((!entry->changed && !entry->threshold) ||
		    !(job = find_job_record(entry->id)))
			continue;
		if (is_overtaken(entry, job, sweep->scoring) ||
		    needs_new_array(entry, job)) {
			entry->put_off = true;
			put_off++;
			continue;
		}
		job->priority =
			entry->several || entry->threshold
				? pass_job_write(entry, sweep->scoring->side,
						 job)
				: entry->priority;
		changes += entry->changed;
	}
	atomic_fetch_add(&sweep->changes, changes);
	atomic_fetch_add(&sweep->put_off, put_off);
}

size_t publish_jobs(struct pass_jobs *sheet, const struct scoring *scoring,
		    publish_afresh_f *afresh, struct crew *crew)
{
	struct sweep sweep = { .entries = sheet->entries, .scoring = scoring };
	size_t changes, put_off;

	crew_run(crew, sheet->count, write_plain, &sweep);
	changes = atomic_load(&sweep.changes);
	put_off = atomic_load(&sweep.put_off);
	for (struct pass_job *entry = sheet->entries; put_off; entry++) {
		job_record_t *job;

		prefetch_stream(entry);
		if (!entry->put_off)
			continue;
		entry->put_off = false;
		put_off--;
		job = find_job_record(entry->id);
		if (is_overtaken(entry, job, scoring)) {
			changes += afresh(job, scoring);
		} else {
			job->priority =
				pass_job_write(entry, scoring->side, job);
			changes += entry->changed;
		}
	}
	return changes;
}
