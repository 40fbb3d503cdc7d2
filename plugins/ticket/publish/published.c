#include "config.h"

#include "publish/published.h"

#include <stdlib.h>

#include "util/array.h"
#include "core/score/guard.h"
#include "guard/lifts.h"
#include "publish/backfill.h"
#include "score/job_scan.h"
#include "score/pass_turns.h"
#include "host/settings.h"

/* What one pass has published, and the jobs that were scored since. */
struct edition {
	struct cluster_copy *cluster;
	struct score_index passed;
	struct pass_jobs recent; /* scored on side 0 */
	struct idmap recent_by_id;
};

static struct published {
	struct edition current;
	struct job_copy copy;
	time_t aged; /* as in the last pass's scoring */

	/* While a pass publishes: its edition, which has the associations of
	 * the holds that are done. */
	struct edition next;
	const struct publish_plan *plan;
	size_t holds_done;

	/* The jobs that have changed during the pass under way. */
	bool watching, lost_track;
	uint32_t *changed_ids;
	size_t changed_count, changed_room;
} published;

static struct edition *edition_of(const job_record_t *job)
{
	int assoc;

	if (!published.plan)
		return &published.current;
	assoc = idmap_get(&published.next.cluster->assocs, job->assoc_id);
	return publish_hold_of(published.plan, assoc) < published.holds_done
		       ? &published.next
		       : &published.current;
}

const struct cluster_copy *published_cluster(void)
{
	return published.current.cluster;
}

void published_clear(void)
{
	pass_jobs_clear(&published.current.recent);
	idmap_clear(&published.current.recent_by_id);
	cluster_copy_destroy(published.current.cluster);
	score_index_clear(&published.current.passed);
	job_copy_clear(&published.copy);
	free(published.changed_ids);
	published = (struct published){ 0 };
	backfill_clear();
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
static void renew_cluster(struct edition *edition)
{
	struct settings settings;
	struct cluster_copy *cluster;

	settings_get(&settings);
	/* The published columns were laid out for the policy of the last
	 * pass. */
	cluster = cluster_copy_begin(
		edition->cluster ? &edition->cluster->policy : &settings.policy,
		NULL);
	if (!cluster || cluster_copy_finish(cluster, NULL)) {
		cluster_copy_destroy(cluster);
		return;
	}
	if (edition->cluster)
		carry_activity(cluster, edition->cluster);
	scorer_rank(cluster->scorer, cluster->demand);
	cluster_copy_destroy(edition->cluster);
	edition->cluster = cluster;
}

static bool cluster_has_qos(const struct edition *edition,
			    const slurmdb_qos_rec_t *qos)
{
	int at = idmap_get(&edition->cluster->qoses, qos->id);

	return at >= 0 && edition->cluster->model->qoses[at].priority ==
				  cluster_copy_priority(qos->priority);
}

static bool cluster_fits(const struct edition *edition, const job_record_t *job)
{
	assoc_mgr_lock_t locks = { .qos = READ_LOCK };
	struct job_places *places = &published.copy.places;
	bool fits = true;

	if (!edition->cluster)
		return false;
	if (job_places_list(places, job))
		return true;
	assoc_mgr_lock(&locks);
	for (size_t i = 0; fits && i < places->count; i++) {
		const struct job_place *place = &places->items[i];

		fits = (!place->part ||
			cluster_copy_has_partition(edition->cluster,
						   place->part)) &&
		       (!place->qos || cluster_has_qos(edition, place->qos));
	}
	assoc_mgr_unlock(&locks);
	return fits;
}

/* Score a job now, and leave its rows in published.copy. Returns NULL when
 * memory runs out. */
static struct pass_job *score_now(struct edition *edition, job_record_t *job,
				  time_t aged, enum scoring_floor floor)
{
	struct scoring scoring = { edition->cluster, time(NULL), aged, floor };
	struct job_scores *earlier = NULL;
	struct pass_job *item;
	bool side = false;

	lifts_before_scoring(job);
	item = pass_jobs_note(&edition->recent, job);
	compat_sort_partitions(job);
	if (!item || job_copy_begin(&published.copy, edition->cluster, 1) ||
	    pass_job_copy(item, &published.copy, job, &scoring))
		return NULL;
	if (edition->cluster->takes_turns)
		earlier = published_job_scores(job, &published.copy.places,
					       &side);
	if (idmap_put(&edition->recent_by_id, job->job_id,
		      (int)(item - edition->recent.items)))
		return NULL;
	pass_job_score(item, &published.copy, published.copy.rows, &scoring);
	if (edition->cluster->takes_turns)
		pass_turns_score_one(item, earlier, side, &scoring);
	return item;
}

static void note_change(const job_record_t *job)
{
	if (!published.watching)
		return;
	if (ARRAY_RESERVE(published.changed_ids, published.changed_room,
			  published.changed_count + 1))
		published.lost_track = true;
	else
		published.changed_ids[published.changed_count++] = job->job_id;
}

static bool needs_ranking(const struct cluster_copy *cluster,
			  const job_record_t *job, time_t now)
{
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

static uint32_t set_job(job_record_t *job, time_t aged, bool *outdated)
{
	time_t now = time(NULL);
	struct edition *edition = edition_of(job);
	struct pass_job *item = NULL;

	note_change(job);
	backfill_note_set(job);
	if (job->direct_set_prio && job->priority) {
		pass_jobs_note(&edition->recent, job); /* not to be reused */
		compat_priorities_drop(job);
		return job->priority;
	}
	if (!job->details)
		return 0;
	*outdated = !cluster_fits(edition, job);
	/* The pass that is publishing still needs its copy. */
	if (*outdated && edition != &published.next)
		renew_cluster(edition);
	if (edition->cluster)
		item = score_now(edition, job, aged, FLOOR_NONE);
	if (!item || !item->several)
		compat_priorities_drop(job);
	if (!item) {
		/* Last in line until the next pass; 0 would hold it. */
		*outdated = true;
		return 1;
	}
	*outdated |= needs_ranking(edition->cluster, job, now);
	item->threshold = true;
	return pass_job_write(item, false, job);
}

uint32_t published_set(job_record_t *job, bool *outdated)
{
	return set_job(job, time(NULL), outdated);
}

void published_rescore(job_record_t *job)
{
	bool outdated;

	if (!job->priority || IS_JOB_FINISHED(job))
		return;
	job->priority = set_job(job, published.aged, &outdated);
	backfill_note_changes(false);
}

static struct job_scores *scores_by_id(const struct edition *edition,
				       uint32_t id, bool *side)
{
	int at = idmap_get(&edition->recent_by_id, id);

	*side = at < 0 && edition->passed.side;
	return at >= 0 ? edition->recent.items[at].scores
		       : score_index_find(&edition->passed, id);
}

struct job_scores *published_latest(const job_record_t *job)
{
	bool side;

	return scores_by_id(edition_of(job), job->job_id, &side);
}

static struct job_scores *if_fitting(struct job_scores *scores,
				     const struct job_places *places,
				     const struct cluster_copy *cluster)
{
	if (!scores || scores->shape != places->shape ||
	    scores->row_count != places->count ||
	    scores->column_bytes != job_scores_column_bytes(cluster))
		return NULL;
	return scores;
}

struct job_scores *published_job_scores(const job_record_t *job,
					const struct job_places *places,
					bool *side)
{
	const struct edition *edition = edition_of(job);
	struct job_scores *scores =
		if_fitting(scores_by_id(edition, job->job_id, side), places,
			   edition->cluster);

	/* A task that has left its array took the array's priority along. */
	if (!scores && job->array_job_id)
		scores = if_fitting(
			scores_by_id(edition, job->array_job_id, side), places,
			edition->cluster);
	return scores;
}

bool published_is_recent(uint32_t id)
{
	return idmap_get(&published.current.recent_by_id, id) >= 0;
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
	for (size_t i = 0; i < published.current.recent.count; i++) {
		struct pass_job *item = pass_jobs_find(
			jobs, published.current.recent.items[i].id);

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
	item = score_now(&published.next, job, scoring->aged, scoring->floor);
	if (!item || !(item->changed || item->threshold))
		return false;
	job->priority = pass_job_write(item, false, job);
	return item->changed;
}

/* Score again the jobs that have changed since the pass read them, as far as
 * their holds have come, and keep the pass from writing any of them. */
static size_t publish_latecomers(struct pass_result *result)
{
	size_t changes = 0, kept = 0;
	job_record_t *job;

	/* Tasks split from an array get new ids, without a call to the
	 * plugin. */
	while ((job = job_scan_next_new(&result->highest_id)))
		note_change(job);
	for (size_t i = 0; i < published.changed_count; i++) {
		uint32_t id = published.changed_ids[i];
		struct pass_job *item = pass_jobs_find(&result->jobs, id);

		if (item) {
			item->changed = item->threshold = false;
			item->change_hash = 0;
		}
		job = find_job_record(id);
		if (job && edition_of(job) == &published.next)
			changes += publish_afresh(job, &result->scoring);
		else if (job)
			published.changed_ids[kept++] = id;
	}
	published.changed_count = kept;
	return changes;
}

/* Whether the two editions could not stand side by side. */
static bool changes_policy(const struct cluster_copy *old,
			   const struct cluster_copy *new)
{
	return !old || old->policy_hash != new->policy_hash;
}

static size_t publish_holds(struct pass_result *result, struct timing *timing)
{
	bool at_once = changes_policy(published_cluster(), result->cluster);
	size_t total = 0;

	for (size_t hold = 0; hold < result->plan.hold_count; hold++) {
		size_t changes;

		if (hold && !at_once)
			timing_yield(timing, WRITE_LOCK);
		published.holds_done = hold + 1;
		changes = publish_latecomers(result);
		changes += publish_hold(&result->plan, hold, &result->jobs,
					&result->scoring, publish_afresh);
		if (changes)
			backfill_note_changes(result->urgent);
		total += changes;
	}
	return total;
}

long published_replace(struct pass_result *result, struct timing *timing)
{
	struct edition *old = &published.current;
	size_t changes;

	if (published.lost_track ||
	    !cluster_copy_has_all_partitions(result->cluster)) {
		published.watching = false;
		return -1;
	}
	published.next = (struct edition){ result->cluster, result->index };
	published.plan = &result->plan;
	published.aged = result->scoring.aged;
	result->highest_id = result->jobs.highest_id;
	changes = publish_holds(result, timing);
	published.plan = NULL;
	published.watching = false;

	result->cluster = old->cluster;
	result->index = old->passed;
	result->superseded = old->recent;
	idmap_clear(&old->recent_by_id);
	published.current = published.next;
	/* Once the lock is released, a submission may replace the cluster
	 * copy. */
	result->scoring.cluster = NULL;
	return (long)changes;
}
