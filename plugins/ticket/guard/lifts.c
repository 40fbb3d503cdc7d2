#include "config.h"

#include "guard/lifts.h"

#include <stdlib.h>
#include <string.h>

#include "core/score/guard.h"
#include "guard/runnable.h"
#include "guard/top.h"
#include "publish/published.h"
#include "util/array.h"

enum lift_state {
	LIFT_WAITING,
	/* It runs, and would be preempted back without the lift. */
	LIFT_RUNNING,
	LIFT_ENDED,
};

struct lift {
	uint32_t job_id;
	char *partition;
	enum lift_state state;
	uint32_t nice; /* as the job last had it by right */
	bool topped;   /* 'scontrol top' may have moved it */
};

static struct lifts {
	struct lift *items;
	size_t count, room;
	/* The highest ordinary priority, as of the last review and as of now.
	 */
	uint32_t below, highest;
} lifts;

#define FOR_EACH_LIFT(name)                                                    \
	for (struct lift * (name) = lifts.items;                               \
	     lifts.count && (name) < lifts.items + lifts.count; (name)++)

static bool covers(const struct lift *lift, const struct job *row,
		   const struct scorer *scorer, time_t now)
{
	struct job holder = *row;

	if (lift->state == LIFT_RUNNING)
		return row->phase == PHASE_RUNNING;
	if (lift->state != LIFT_WAITING || row->partition < 0 ||
	    strcmp(scorer_model(scorer)->partitions[row->partition].name,
		   lift->partition) != 0)
		return false;
	holder.lift = LIFT_HELD;
	return guard_has_claim(scorer, &holder, (double)now);
}

bool lifts_cover(uint32_t job_id, const struct job *row,
		 const struct scorer *scorer, time_t now)
{
	FOR_EACH_LIFT (lift)
		if (lift->job_id == job_id && covers(lift, row, scorer, now))
			return true;
	return false;
}

uint32_t lifts_priority(void)
{
	return guard_lift_above(lifts.below);
}

bool lifts_exist(void)
{
	return lifts.count > 0;
}

bool lifts_taken(const char *partition)
{
	FOR_EACH_LIFT (lift)
		if (lift->state == LIFT_WAITING &&
		    !strcmp(lift->partition, partition))
			return true;
	return false;
}

/* Whether the scheduler would find the job lifted in the partition. */
static bool is_written(const struct lift *lift, const job_record_t *job)
{
	struct job_places places = { 0 };
	const uint32_t *array = NULL;
	bool written;

	if (!job->part_ptr_list || !IS_JOB_PENDING(job))
		return job->priority == lifts_priority();
	if (!job_places_list(&places, job))
		array = compat_priorities(job, places.count);
	written = array != NULL;
	for (size_t i = 0; written && i < places.count; i++)
		written = array[i] == lifts_priority() ||
			  strcmp(places.items[i].part->name, lift->partition) !=
				  0;
	free(places.items);
	return written;
}

/* Returns false if scoring will not lift the job, which has changed. */
static bool write_lift(const struct lift *lift, job_record_t *job)
{
	if (is_written(lift, job))
		return true;
	published_rescore(job);
	return is_written(lift, job);
}

static void end_lift(struct lift *lift, job_record_t *job)
{
	lift->state = LIFT_ENDED;
	published_rescore(job);
}

static struct lift *add_lift(const job_record_t *job, const char *partition,
			     enum lift_state state)
{
	struct lift added = { .job_id = job->job_id,
			      .partition = strdup(partition),
			      .state = state,
			      .nice = job->details->nice };

	if (!added.partition ||
	    ARRAY_RESERVE(lifts.items, lifts.room, lifts.count + 1)) {
		free(added.partition);
		return NULL;
	}
	lifts.items[lifts.count] = added;
	return &lifts.items[lifts.count++];
}

uint32_t lifts_give(job_record_t *job, const char *partition, bool verify)
{
	struct lift *lift;

	/* All tasks that wait in one record would start at its priority. */
	if (compat_is_array_head(job))
		compat_split_array(job);
	lift = add_lift(job, partition, LIFT_WAITING);
	if (!lift)
		return 0;
	published_rescore(job);
	if (!verify || is_written(lift, job))
		return job->job_id;
	end_lift(lift, job);
	return 0;
}

/* Whether a waiting job could preempt this one for having a higher priority. */
static bool yields_to_priority(const job_record_t *job)
{
	assoc_mgr_lock_t locks = { .qos = READ_LOCK };
	unsigned modes = slurm_conf.preempt_mode;

	if (job->part_ptr && job->part_ptr->preempt_mode != NO_VAL16)
		modes |= job->part_ptr->preempt_mode;
	assoc_mgr_lock(&locks);
	if (job->qos_ptr && job->qos_ptr->preempt_mode != NO_VAL16)
		modes |= job->qos_ptr->preempt_mode;
	assoc_mgr_unlock(&locks);
	return modes & (PREEMPT_MODE_WITHIN | PREEMPT_MODE_PRIORITY);
}

static bool may_keep_running(const job_record_t *job, const char *partition)
{
	return !IS_JOB_PENDING(job) && !IS_JOB_FINISHED(job) &&
	       !job->direct_set_prio && job->part_ptr &&
	       !strcmp(job->part_ptr->name, partition) &&
	       yields_to_priority(job);
}

void lifts_adopt(job_record_t *job)
{
	if (job->part_ptr && may_keep_running(job, job->part_ptr->name) &&
	    add_lift(job, job->part_ptr->name, LIFT_RUNNING))
		published_rescore(job);
}

static bool is_topped(const struct lift *lift, const job_record_t *job)
{
	return lift->state == LIFT_WAITING && job && job->details &&
	       (lift->topped || job->details->nice != lift->nice);
}

static void review_waiting(struct lift *lift, job_record_t *job,
			   struct lift_starts *starts)
{
	time_t now = time(NULL);

	if (is_topped(lift, job)) {
		top_undo(job, lift->nice);
		lift->topped = false;
		lift->nice = job->details->nice;
	}
	if (IS_JOB_PENDING(job)) {
		if (job->direct_set_prio ||
		    runnable_in(job, lift->partition, now) != RUNNABLE_YES ||
		    !write_lift(lift, job))
			end_lift(lift, job);
		return;
	}
	if (job->tres_alloc_cnt)
		lift_starts_note(starts, job->assoc_id, now);
	lift->state = LIFT_RUNNING;
}

static void review(struct lift *lift, struct lift_starts *starts)
{
	job_record_t *job = find_job_record(lift->job_id);

	if (!job || !job->details)
		lift->state = LIFT_ENDED;
	if (lift->state == LIFT_WAITING)
		review_waiting(lift, job, starts);
	if (lift->state == LIFT_RUNNING &&
	    !(may_keep_running(job, lift->partition) && write_lift(lift, job)))
		end_lift(lift, job);
}

void lifts_review(struct lift_starts *starts)
{
	size_t kept = 0;

	lifts.below = lifts.highest;
	FOR_EACH_LIFT (lift)
		review(lift, starts);
	for (size_t i = 0; i < lifts.count; i++)
		if (lifts.items[i].state == LIFT_ENDED)
			free(lifts.items[i].partition);
		else
			lifts.items[kept++] = lifts.items[i];
	lifts.count = kept;
}

void lifts_end_all(void)
{
	FOR_EACH_LIFT (lift)
		if (lift->state != LIFT_ENDED && find_job_record(lift->job_id))
			end_lift(lift, find_job_record(lift->job_id));
}

void lifts_stay_above(uint32_t highest)
{
	lifts.highest = highest;
}

/* An update that sets the holder's nice leaves its priority alone, and one that
 * sets its priority clears its nice. 'scontrol top' changes both. */
static void judge_nice(struct lift *lift, job_record_t *job)
{
	uint32_t *nice = &job->details->nice;
	bool moved = job->priority != lifts_priority();

	lift->topped |= moved;
	if (moved && *nice != NICE_OFFSET)
		*nice = lift->nice;
	lift->nice = *nice;
}

void lifts_before_scoring(job_record_t *job)
{
	FOR_EACH_LIFT (lift) {
		job_record_t *holder = find_job_record(lift->job_id);

		if (!is_topped(lift, holder))
			continue;
		if (holder != job)
			top_restore(job, holder);
		else if (job->details->nice != lift->nice)
			judge_nice(lift, job);
	}
}

void lifts_after_update(const job_record_t *job, uint32_t priority)
{
	if (IS_JOB_PENDING(job) && priority != lifts_priority())
		lifts.highest = MAX(lifts.highest, priority);
}

void lifts_clear(void)
{
	FOR_EACH_LIFT (lift)
		free(lift->partition);
	free(lifts.items);
	lifts = (struct lifts){ 0 };
}
