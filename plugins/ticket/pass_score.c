#include "config.h"

#include "pass_score.h"

#include "util/array.h"
#include "host/prefetch.h"

/* A slice's rows stay in the cache from copying to scoring. */
#define SLICE_JOBS 512

/* Records are asked for well ahead, and what they point to half as far. */
#define LAG (PREFETCH_AHEAD / 2)

/* Some of the jobs that have to be read, as indices into the pass's jobs. */
struct slice {
	const size_t *places;
	size_t count;
};

typedef int visit_f(struct pass *pass, struct pass_job *item,
		    const job_record_t *job);

PREFETCHER prefetch_record(const void *hint)
{
	PREFETCH(hint, job_record_t, array_recs);
	PREFETCH(hint, job_record_t, assoc_id);
	PREFETCH(hint, job_record_t, bit_flags);
	PREFETCH(hint, job_record_t, details);
	PREFETCH(hint, job_record_t, job_id);
	PREFETCH(hint, job_record_t, job_state);
	PREFETCH(hint, job_record_t, part_ptr_list);
	PREFETCH(hint, job_record_t, priority);
	PREFETCH(hint, job_record_t, qos_ptr);
	PREFETCH(hint, job_record_t, site_factor);
	PREFETCH(hint, job_record_t, state_reason);
	PREFETCH(hint, job_record_t, total_cpus);
	PREFETCH(hint, job_record_t, tres_req_cnt);
	PREFETCH(hint, job_record_t, tres_alloc_cnt);
}

PREFETCHER prefetch_parts(const job_record_t *job,
			  const struct cluster_copy *cluster)
{
	PREFETCH(job->details, compat_details_t, accrue_time);
	PREFETCH(job->details, compat_details_t, depend_list);
	PREFETCH(job->details, compat_details_t, max_cpus);
	PREFETCH(job->details, compat_details_t, nice);
	prefetch_array(job->tres_req_cnt,
		       cluster->model->tres_count * sizeof(uint64_t));
	idmap_prefetch(&cluster->assocs, job->assoc_id);
	/* The list's nodes were most likely allocated right after it. */
	prefetch_array(job->part_ptr_list, 256);
}

static struct slice slice_at(const struct reuse *reuse, size_t first)
{
	return (struct slice){ reuse->unread + first,
			       MIN(SLICE_JOBS, reuse->unread_count - first) };
}

/* Visit each job of a slice that is still there, in one hold of the job lock.
 */
static int slice_visit(struct slice slice, struct pass *pass, visit_f *visit)
{
	struct pass_job *items = pass->result.jobs.items;
	const job_record_t *found[LAG] = { 0 };
	int result = 0;

	timing_lock(&pass->timing, READ_LOCK);
	for (size_t i = 0; !result && i < slice.count + LAG; i++) {
		const job_record_t **slot = &found[i % LAG];

		if (i + LAG < slice.count)
			prefetch_record(items[slice.places[i + LAG]].record);
		if (*slot)
			result = visit(pass, &items[slice.places[i - LAG]],
				       *slot);
		*slot = i < slice.count
				? find_job_record(items[slice.places[i]].id)
				: NULL;
		if (*slot)
			prefetch_parts(*slot, pass->result.cluster);
	}
	timing_unlock(&pass->timing, READ_LOCK);
	timing_charge(&pass->timing, STAGE_COPY);
	return result;
}

static int note_activity(struct pass *pass, struct pass_job *item,
			 const job_record_t *job)
{
	struct cluster_copy *cluster = pass->result.cluster;
	struct job_demand row = { idmap_get(&cluster->assocs, job->assoc_id),
				  -1,
				  record_phase(job, pass->result.scoring.now) };

	(void)item;
	return demand_add(cluster->demand, &row);
}

/* Find the associations with jobs that count. */
static void find_activity(struct pass *pass)
{
	const struct pass_jobs *jobs = &pass->result.jobs;
	struct job_demand row = { .partition = -1 };

	for (size_t i = 0; i < pass->reuse.unread_count; i += SLICE_JOBS)
		slice_visit(slice_at(&pass->reuse, i), pass, note_activity);
	for (size_t i = 0; i < jobs->count; i++) {
		const struct pass_job *item = &jobs->items[i];

		if (i + PREFETCH_AHEAD < jobs->count)
			__builtin_prefetch(item[PREFETCH_AHEAD].scores);
		if (!item->reused)
			continue;
		/* Without its size, which turns add later. */
		row.assoc = item->assoc;
		row.phase = job_scores_columns(item->scores, 0)
				    ->lasting.demand.phase;
		demand_add(pass->result.cluster->demand, &row);
	}
}

void pass_rank(struct pass *pass)
{
	struct cluster_copy *cluster = pass->result.cluster;

	if (algorithm_traits(cluster->policy.algorithm)->needs_activity)
		find_activity(pass);
	scorer_rank(cluster->scorer, cluster->demand);
	timing_charge(&pass->timing, STAGE_RANK);
}

static int copy_job(struct pass *pass, struct pass_job *item,
		    const job_record_t *job)
{
	struct job_copy *copy = &pass->copy;
	size_t first_row = copy->count;

	if (pass->result.cluster->takes_turns && !IS_JOB_PENDING(job) &&
	    pass_turns_add_running(copy, job, &pass->result.scoring))
		return -1;
	if (!published_scores(job, &pass->result.scoring))
		return 0;
	if (pass_job_copy(item, copy, job, &pass->result.scoring))
		return -1;
	reuse_prepare(item, job, copy->rows + first_row, &pass->result.scoring);
	return 0;
}

static int score_slice(struct pass *pass, struct slice slice)
{
	struct pass_result *result = &pass->result;
	const struct job *rows = pass->copy.rows;
	int status = 0;

	for (size_t i = 0; i < slice.count; i++) {
		struct pass_job *item = &result->jobs.items[slice.places[i]];

		if (!item->scores)
			continue;
		pass_job_score(item, &pass->copy, rows, &result->scoring);
		if (cluster_copy_guards(result->cluster) &&
		    guard_pass_enter(&pass->guard_pass, item, rows,
				     &result->scoring))
			status = -1;
		rows += item->scores->row_count;
		result->index.slots[slice.places[i]] =
			(struct score_slot){ item->id, item->fixed,
					     item->scores };
		result->read_count++;
	}
	timing_charge(&pass->timing, STAGE_SCORE);
	return status;
}

static int take_turns(struct pass *pass)
{
	if (!pass->turns && !(pass->turns = turns_create()))
		return -1;
	return pass_turns_score(pass->turns, &pass->result.jobs,
				&pass->result.scoring);
}

int pass_score(struct pass *pass)
{
	struct pass_result *result = &pass->result;

	guard_pass_begin(&pass->guard_pass);
	if (ARRAY_RESERVE(result->index.slots, result->index.room,
			  result->jobs.count + 1))
		return -1;
	reuse_score(&result->jobs, &result->index, &result->scoring);
	timing_charge(&pass->timing, STAGE_SCORE);
	for (size_t i = 0; i < pass->reuse.unread_count; i += SLICE_JOBS) {
		struct slice slice = slice_at(&pass->reuse, i);

		if (job_copy_begin(&pass->copy, result->cluster, SLICE_JOBS) ||
		    slice_visit(slice, pass, copy_job) ||
		    score_slice(pass, slice))
			return -1;
	}
	if ((result->cluster->takes_turns && take_turns(pass)) ||
	    guard_pass_decide(&pass->guard_pass, &result->scoring))
		return -1;
	timing_charge(&pass->timing, STAGE_SCORE);
	return 0;
}
