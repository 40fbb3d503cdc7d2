#include "config.h"

#include "roster.h"

#include <stdlib.h>
#include <string.h>

#include "core/array.h"
#include "idmap.h"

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

/* Without such a plugin the factor changes only by an update. */
static bool has_site_factors(void)
{
	const char *name = slurm_conf.site_factor_plugin;

	return name && strcmp(name, "site_factor/none") != 0;
}

static uint32_t mark_of(const job_record_t *job, bool site_factors)
{
	uint64_t sum =
		idmap_mix(job->job_state, (uint64_t)job->time_limit << 32);

	sum = idmap_mix(sum, job->total_cpus);
	if (site_factors)
		sum = idmap_mix(sum, job->site_factor);
	return (uint32_t)sum | 1;
}

uint32_t roster_mark(const job_record_t *job)
{
	return mark_of(job, has_site_factors());
}

static inline void add(struct roster *roster, job_record_t *job)
{
	roster->jobs[roster->count++] =
		(struct roster_job){ job->job_id, job->priority,
				     mark_of(job, roster->site_factors), job };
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

			prefetch_stream(&roster->jobs[i + PREFETCH_AHEAD]);
			PREFETCH(hint, job_record_t, job_id);
			PREFETCH(hint, job_record_t, job_state);
			PREFETCH(hint, job_record_t, priority);
			PREFETCH(hint, job_record_t, time_limit);
			PREFETCH(hint, job_record_t, total_cpus);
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
	roster->site_factors = has_site_factors();
	drop_purged(roster);
	while (roster->count < total &&
	       (job = roster_next_new(&roster->highest_id)))
		add(roster, job);
	/* Ids have wrapped, or come from another cluster of a federation. */
	if (roster->count != total)
		start_afresh(roster);
	return 0;
}

void roster_unmark(struct roster *roster, uint32_t id)
{
	struct roster_job key = { .id = id };
	struct roster_job *found = bsearch(&key, roster->jobs, roster->count,
					   sizeof(key), compare_ids);

	if (found)
		found->mark = 0;
}

void roster_clear(struct roster *roster)
{
	free(roster->jobs);
	free(roster->started);
	*roster = (struct roster){ 0 };
}
