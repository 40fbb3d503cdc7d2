#include "config.h"

#include "publish/published.h"

#include <stdlib.h>

#include "util/array.h"
#include "core/score/guard.h"
#include "publish/publish.h"
#include "score/job_scan.h"
#include "host/settings.h"

static struct published {
	struct cluster_copy *cluster;
	struct score_index passed;
	struct pass_jobs recent; /* scored on side 0 */
	struct idmap recent_by_id;
	struct job_copy copy;

	/* The jobs that have changed during the pass under way. */
	bool watching, lost_track;
	uint32_t *changed_ids;
	size_t changed_count, changed_room;
} published;

const struct cluster_copy *published_cluster(void)
{
	return published.cluster;
}

void published_clear(void)
{
	pass_jobs_clear(&published.recent);
	idmap_clear(&published.recent_by_id);
	cluster_copy_destroy(published.cluster);
	score_index_clear(&published.passed);
	job_copy_clear(&published.copy);
	free(published.changed_ids);
	published = (struct published){ 0 };
}

static void carry_activity(struct cluster_copy *cluster,
			   const struct cluster_copy *old)
{
	for (size_t i = 0; i < old->assocs.room; i++) {
		const struct idmap_slot *slot = &old->assocs.slots[i];
		int at = idmap_get(&cluster->assocs, slot->key);

		if (at >= 0 && demand_active(old->demand)[slot->index])
			demand_add(cluster->demand,
				   &(struct job_demand){ at, -1 });
	}
}

/* Copy the cluster for a job that cannot wait for a pass: there has been none,
 * or the job's partition or QOS is new or has changed. */
static void renew_cluster(void)
{
	struct settings settings;
	struct cluster_copy *cluster;

	settings_get(&settings);
	/* The published columns were laid out for the policy of the last
	 * pass. */
	cluster = cluster_copy_begin(published.cluster
					     ? &published.cluster->policy
					     : &settings.policy,
				     NULL);
	if (!cluster || cluster_copy_finish(cluster, NULL)) {
		cluster_copy_destroy(cluster);
		return;
	}
	if (published.cluster)
		carry_activity(cluster, published.cluster);
	scorer_rank(cluster->scorer, cluster->demand);
	cluster_copy_destroy(published.cluster);
	published.cluster = cluster;
}

static bool cluster_has_qos(const slurmdb_qos_rec_t *qos)
{
	int at = idmap_get(&published.cluster->qoses, qos->id);

	return at >= 0 && published.cluster->model->qoses[at].priority ==
				  cluster_copy_priority(qos->priority);
}

static bool cluster_fits(const job_record_t *job)
{
	assoc_mgr_lock_t locks = { .qos = READ_LOCK };
	struct job_places *places = &published.copy.places;
	bool fits = true;

	if (!published.cluster)
		return false;
	if (job_places_list(places, job))
		return true;
	assoc_mgr_lock(&locks);
	for (size_t i = 0; fits && i < places->count; i++) {
		const struct job_place *place = &places->items[i];

		fits = (!place->part ||
			cluster_copy_has_partition(published.cluster,
						   place->part)) &&
		       (!place->qos || cluster_has_qos(place->qos));
	}
	assoc_mgr_unlock(&locks);
	return fits;
}

/* Score a job now, and leave its rows in published.copy. Returns NULL when
 * memory runs out. */
static struct pass_job *score_now(job_record_t *job, time_t now,
				  enum scoring_floor floor)
{
	struct scoring scoring = { published.cluster, now, floor };
	struct pass_job *item = pass_jobs_note(&published.recent, job);

	compat_sort_partitions(job);
	if (!item || job_copy_begin(&published.copy, published.cluster, 1) ||
	    pass_job_copy(item, &published.copy, job, &scoring) ||
	    idmap_put(&published.recent_by_id, job->job_id,
		      (int)(item - published.recent.items)))
		return NULL;
	pass_job_score(item, &published.copy, published.copy.rows, &scoring);
	return item;
}

static void note_change(const job_record_t *job)
{
	if (!published.watching)
		return;
	if (array_reserve(&published.changed_ids, &published.changed_room,
			  published.changed_count + 1, sizeof(uint32_t)))
		published.lost_track = true;
	else
		published.changed_ids[published.changed_count++] = job->job_id;
}

static bool needs_ranking(const job_record_t *job, time_t now)
{
	const struct cluster_copy *cluster = published.cluster;
	const struct job *rows = published.copy.rows;

	if (rows->assoc < 0)
		return job->assoc_ptr != NULL;
	if (cluster->policy.algorithm == ALGORITHM_TICKET &&
	    !demand_active(cluster->demand)[rows->assoc] &&
	    job_counts(rows, &cluster->policy))
		return true;
	for (size_t i = 0;
	     cluster_copy_guards(cluster) && i < published.copy.count; i++)
		if (guard_is_starved(cluster->scorer, &rows[i], (double)now))
			return true;
	return false;
}

uint32_t published_set(job_record_t *job, bool *outdated)
{
	time_t now = time(NULL);
	struct pass_job *item = NULL;

	note_change(job);
	if (job->direct_set_prio && job->priority) {
		pass_jobs_note(&published.recent, job); /* not to be reused */
		compat_priorities_drop(job);
		return job->priority;
	}
	if (!job->details)
		return 0;
	*outdated = !cluster_fits(job);
	if (*outdated)
		renew_cluster();
	if (published.cluster)
		item = score_now(job, now, FLOOR_NONE);
	if (!item || !item->several)
		compat_priorities_drop(job);
	if (!item) {
		/* Last in line until the next pass; 0 would hold it. */
		*outdated = true;
		return 1;
	}
	*outdated |= needs_ranking(job, now);
	item->threshold = true;
	return pass_job_write(item, false, job);
}

static struct job_scores *
scores_by_id(uint32_t id, const struct job_places *places, bool *side)
{
	int at = idmap_get(&published.recent_by_id, id);
	struct job_scores *scores =
		at >= 0 ? published.recent.items[at].scores
			: score_index_find(&published.passed, id);

	*side = at < 0 && published.passed.side;
	if (!scores || scores->shape != places->shape ||
	    scores->row_count != places->count ||
	    scores->column_bytes != job_scores_column_bytes(published.cluster))
		return NULL;
	return scores;
}

struct job_scores *published_job_scores(const job_record_t *job,
					const struct job_places *places,
					bool *side)
{
	struct job_scores *scores = scores_by_id(job->job_id, places, side);

	/* A task that has left its array took the array's priority along. */
	if (!scores && job->array_job_id)
		scores = scores_by_id(job->array_job_id, places, side);
	return scores;
}

bool published_is_recent(uint32_t id)
{
	return idmap_get(&published.recent_by_id, id) >= 0;
}

bool published_scores(const job_record_t *job, const struct scoring *scoring)
{
	if (!job->priority || !job->details || IS_JOB_FINISHED(job) ||
	    IS_JOB_POWER_UP_NODE(job))
		return false;
	return IS_JOB_PENDING(job) ||
	       (scoring->cluster->policy.flags & FLAG_CALCULATE_RUNNING) ||
	       (scoring->floor == FLOOR_UNLIFTED &&
		job->priority >= GUARD_PRIORITY);
}

void published_forbid_reuse(struct pass_jobs *jobs)
{
	for (size_t i = 0; i < published.recent.count; i++) {
		struct pass_job *item =
			pass_jobs_find(jobs, published.recent.items[i].id);

		if (item)
			item->change_hash = 0;
	}
}

void published_watch(void)
{
	published.watching = true;
	published.lost_track = false;
	published.changed_count = 0;
}

/* Returns whether the priority changed. */
static bool publish_afresh(job_record_t *job, const struct scoring *scoring)
{
	struct pass_job *item;

	if (!job || !published_scores(job, scoring) || job->direct_set_prio)
		return false;
	item = score_now(job, time(NULL), scoring->floor);
	if (!item || !(item->changed || item->threshold))
		return false;
	job->priority = pass_job_write(item, false, job);
	return item->changed;
}

static size_t publish_latecomers(struct pass_result *result)
{
	const struct scoring *scoring = &result->scoring;
	uint32_t id = result->jobs.highest_id;
	job_record_t *job;
	size_t changes = 0;

	for (size_t i = 0; i < published.changed_count; i++) {
		struct pass_job *item =
			pass_jobs_find(&result->jobs, published.changed_ids[i]);

		if (item) {
			item->changed = item->threshold = false;
			item->change_hash = 0;
		}
		changes += publish_afresh(
			find_job_record(published.changed_ids[i]), scoring);
	}
	/* Tasks split from an array get new ids, without a call to the
	 * plugin. */
	while ((job = job_scan_next_new(&id)))
		if (!published_is_recent(id))
			changes += publish_afresh(job, scoring);
	return changes;
}

long published_replace(struct pass_result *result)
{
	struct cluster_copy *old_cluster = published.cluster;
	struct score_index old_index = published.passed;
	size_t changes;

	published.watching = false;
	if (published.lost_track ||
	    !cluster_copy_has_all_partitions(result->cluster))
		return -1;
	published.cluster = result->cluster;
	result->cluster = old_cluster;
	published.passed = result->index;
	result->index = old_index;
	result->superseded = published.recent;
	published.recent = (struct pass_jobs){ 0 };
	idmap_clear(&published.recent_by_id);
	changes = publish_latecomers(result);
	changes +=
		publish_jobs(&result->jobs, &result->scoring, publish_afresh);
	/* Once the lock is released, a submission may replace the cluster
	 * copy. */
	result->scoring.cluster = NULL;
	/* Backfill starts over when this moves. */
	if (changes)
		last_job_update = time(NULL);
	return (long)changes;
}
