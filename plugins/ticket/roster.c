#include "config.h"

#include "roster.h"

#include <stdlib.h>

#include "core/array.h"

/* Refused submissions use up ids. */
#define LONGEST_GAP 256

job_record_t *roster_next_new(uint32_t *id)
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

static void add(struct roster *roster, job_record_t *job)
{
	roster->jobs[roster->count++] = (struct roster_job){ job->job_id, job };
	if (!IS_JOB_PENDING(job))
		roster->started[roster->started_count++] = job;
}

static void drop_purged(struct roster *roster)
{
	size_t count = roster->count;

	roster->count = roster->started_count = 0;
	for (size_t i = 0; i < count; i++) {
		job_record_t *job;

		if (i + PREFETCH_AHEAD < count) {
			const void *hint =
				roster->jobs[i + PREFETCH_AHEAD].hint;

			PREFETCH(hint, job_record_t, job_id);
			PREFETCH(hint, job_record_t, job_state);
		}
		job = find_job_record(roster->jobs[i].id);
		if (job)
			add(roster, job);
	}
}

static int add_listed(void *item, void *context)
{
	struct roster *roster = context;
	job_record_t *job = item;

	/* A federation takes the id from a job that it has revoked. */
	if (job->job_id != NO_VAL)
		add(roster, job);
	return 0;
}

static int compare_ids(const void *a, const void *b)
{
	const struct roster_job *x = a, *y = b;

	return (x->id > y->id) - (x->id < y->id);
}

static void start_afresh(struct roster *roster)
{
	roster->count = roster->started_count = 0;
	list_for_each_ro(job_list, add_listed, roster);
	qsort(roster->jobs, roster->count, sizeof(*roster->jobs), compare_ids);
	roster->highest_id =
		roster->count ? roster->jobs[roster->count - 1].id : 0;
}

int roster_refresh(struct roster *roster)
{
	size_t total = (size_t)list_count(job_list);
	job_record_t *job;

	if (array_reserve(&roster->jobs, &roster->room, total + 1,
			  sizeof(*roster->jobs)) ||
	    array_reserve(&roster->started, &roster->started_room, total + 1,
			  sizeof(job_record_t *)))
		return -1;
	drop_purged(roster);
	while (roster->count < total &&
	       (job = roster_next_new(&roster->highest_id)))
		add(roster, job);
	/* Ids have wrapped, or come from another cluster of a federation. */
	if (roster->count != total)
		start_afresh(roster);
	return 0;
}

void roster_clear(struct roster *roster)
{
	free(roster->jobs);
	free(roster->started);
	*roster = (struct roster){ 0 };
}
