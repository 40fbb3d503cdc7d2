#include "config.h"

#include "copy/job_copy.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "util/array.h"
#include "copy/gpus.h"

struct listing {
	struct job_places *places;
	const job_record_t *job;
	part_record_t *part;
};

static inline int add_place(void *qos, void *context)
{
	struct listing *listing = context;
	struct job_places *places = listing->places;
	uint64_t sum = places->shape ^ (uintptr_t)listing->part;

	if (places->count == places->room &&
	    ARRAY_RESERVE(places->items, places->room, places->count + 1))
		return -1;
	if (listing->part == listing->job->part_ptr &&
	    qos == listing->job->qos_ptr)
		places->own = places->count;
	places->items[places->count++] =
		(struct job_place){ listing->part, qos };
	sum = (sum * 31 + (uintptr_t)qos) * 0x9e3779b97f4a7c15U;
	places->shape = (uint32_t)(sum >> 32);
	return 0;
}

static inline int add_places_in(void *part, void *context)
{
	struct listing *listing = context;
	compat_list_t *qoses = compat_job_qos_list(listing->job);

	listing->part = part;
	if (qoses)
		return list_for_each_ro(qoses, add_place, listing) < 0 ? -1 : 0;
	return add_place(listing->job->qos_ptr, listing);
}

int job_places_list(struct job_places *places, const job_record_t *job)
{
	struct listing listing = { places, job, job->part_ptr };

	places->count = places->own = places->shape = 0;
	if (job->part_ptr_list ? list_for_each_ro(job->part_ptr_list,
						  add_places_in, &listing) < 0
			       : add_places_in(job->part_ptr, &listing) < 0)
		return -1;
	places->several = places->count &&
			  (job->part_ptr_list || compat_job_qos_list(job));
	return places->count ? 0 : add_place(job->qos_ptr, &listing);
}

static bool is_dependent(const job_record_t *job)
{
	const compat_details_t *details = job->details;

	if ((job->bit_flags & JOB_DEPENDENT) ||
	    job->state_reason == WAIT_DEPENDENCY ||
	    job->state_reason == WAIT_DEP_INVALID)
		return true;
	/* The scheduler has yet to look at a new array or a released job. */
	return !details->begin_time && details->depend_list &&
	       !list_is_empty(details->depend_list);
}

static enum job_phase phase_unheld(const job_record_t *job, time_t now)
{
	if (IS_JOB_FINISHED(job) || !job->details)
		return PHASE_FINISHED;
	if (!IS_JOB_PENDING(job))
		return PHASE_RUNNING;
	if (job->details->begin_time > now || is_dependent(job) ||
	    IS_JOB_REVOKED(job))
		return PHASE_DEFERRED;
	return PHASE_ELIGIBLE;
}

enum job_phase record_phase(const job_record_t *job, time_t now)
{
	enum job_phase phase = phase_unheld(job, now);

	return phase < PHASE_HELD && !job->priority ? PHASE_HELD : phase;
}

/* Limits have hundreds of reasons, and more with each release; so name those
 * that a higher priority can cure. */
bool record_is_blocked(const job_record_t *job)
{
	switch (job->state_reason) {
	case WAIT_NO_REASON:
	case WAIT_PRIORITY:
	case WAIT_RESOURCES:
	case WAIT_LICENSES:
		return false;
	default:
		return true;
	}
}

int job_copy_begin(struct job_copy *copy, const struct cluster_copy *cluster,
		   size_t jobs)
{
	copy->count = copy->amount_count = 0;
	if (copy->names) {
		pool_destroy(copy->names);
		copy->names = NULL;
	}
	if (ARRAY_RESERVE(copy->tres_parts, copy->tres_part_room,
			  cluster->model->tres_count + 1))
		return -1;
	/* Rows point into the amounts, so that array cannot grow later. */
	return ARRAY_RESERVE(copy->amounts, copy->amount_room,
			     jobs * cluster->model->tres_count + 1);
}

static struct tres_list read_tres(struct job_copy *copy,
				  const struct cluster_copy *cluster,
				  const job_record_t *job)
{
	const uint64_t *held = job->tres_alloc_cnt, *asked = job->tres_req_cnt;
	size_t held_count = compat_length(held, sizeof(*held));
	size_t asked_count = compat_length(asked, sizeof(*asked));
	struct tres_amount *items = copy->amounts + copy->amount_count;
	uint32_t count = 0;

	/* When slurmdbd returns, pending jobs get an allocation of nothing. */
	if (held_count && !held[TRES_ARRAY_CPU])
		held_count = 0;
	/* Without a branch on the amounts, which no predictor would learn. */
	for (uint32_t i = 0; i < cluster->model->tres_count; i++) {
		uint64_t amount = i < held_count ? held[i] : NO_CONSUME_VAL64;

		if (amount == NO_CONSUME_VAL64)
			amount = i < asked_count ? asked[i] : 0;
		items[count] =
			(struct tres_amount){ i, (double)(int64_t)amount };
		count += (int64_t)amount > 0;
	}
	copy->amount_count += count;
	return (struct tres_list){ items, count, true };
}

static double read_cpus(const job_record_t *job)
{
	if (job->total_cpus)
		return job->total_cpus;
	return job->details->max_cpus != NO_VAL ? job->details->max_cpus
						: job->details->min_cpus;
}

static double time_or_never(time_t when)
{
	return when ? (double)when : INFINITY;
}

/* Only a formula asks for the account's name. */
static int read_account(struct job_copy *copy,
			const struct cluster_copy *cluster,
			const job_record_t *job, struct job *row)
{
	if (row->assoc >= 0) {
		row->account = cluster->model->assocs[row->assoc].account;
		return 0;
	}
	if (!job->account)
		return 0;
	if (!copy->names)
		copy->names = pool_create();
	if (copy->names)
		row->account = pool_name(copy->names, job->account,
					 strlen(job->account));
	return row->account ? 0 : -1;
}

/* By --exclusive, or by its partition's OverSubscribe=EXCLUSIVE. */
static bool takes_whole_nodes(const job_record_t *job)
{
	const compat_details_t *details = job->details;

	if (details->share_res <= 1)
		return !details->share_res;
	if (details->whole_node)
		return details->whole_node != WHOLE_NODE_USER &&
		       details->whole_node != WHOLE_NODE_MCS;
	return job->part_ptr && !job->part_ptr->max_share;
}

uint32_t record_tasks(const job_record_t *job)
{
	const job_array_struct_t *array = job->array_recs;

	if (!array)
		return 1;
	return array->max_run_tasks ? MIN(array->task_cnt, array->max_run_tasks)
				    : array->task_cnt;
}

static int read_job(struct job_copy *copy, const struct cluster_copy *cluster,
		    const job_record_t *job, time_t now, struct job *row)
{
	const compat_details_t *details = job->details;

	*row = (struct job){
		.assoc = idmap_get(&cluster->assocs, job->assoc_id),
		.qos = idmap_get(&cluster->qoses, job->qos_id),
		.phase = phase_unheld(job, now),
		.blocked = record_is_blocked(job),
		.fixed_priority = job->direct_set_prio ? job->priority : 0,
		.tres = read_tres(copy, cluster, job),
		.cpus = read_cpus(job),
		.nodes = details->min_nodes,
		.time_limit_secs = job->time_limit == INFINITE
					   ? INFINITY
					   : 60.0 * job->time_limit,
		.accrue_time = time_or_never(details->accrue_time),
		.eligible_time = time_or_never(details->begin_time),
		.site = (double)job->site_factor - NICE_OFFSET,
		.nice = (double)details->nice - NICE_OFFSET,
	};
	if (cluster->needs_gpus) {
		row->whole_nodes = takes_whole_nodes(job);
		row->tasks = record_tasks(job);
		row->gpus = tres_list_get(&row->tres, cluster->gpu_tres);
		if (row->gpus == 0)
			row->gpus = gpus_of_job(job);
	}
	return cluster->policy.formula[0]
		       ? read_account(copy, cluster, job, row)
		       : 0;
}

int job_copy_add(struct job_copy *copy, const struct cluster_copy *cluster,
		 const job_record_t *job, time_t now)
{
	const struct job_places *places = &copy->places;
	struct job *rows;

	if (job_places_list(&copy->places, job) ||
	    (copy->count + places->count > copy->room &&
	     ARRAY_RESERVE(copy->rows, copy->room,
			   copy->count + places->count)))
		return -1;
	rows = copy->rows + copy->count;
	if (read_job(copy, cluster, job, now, rows))
		return -1;
	for (size_t i = 0; i < places->count; i++) {
		const struct job_place *place = &places->items[i];
		struct job *row = &rows[i];

		if (i)
			*row = rows[0];
		row->partition = cluster_copy_partition(cluster, place->part);
		if (compat_job_qos_list(job) && place->qos)
			row->qos = idmap_get(&cluster->qoses, place->qos->id);
		if (job->time_limit == NO_VAL && row->partition >= 0)
			row->time_limit_secs =
				cluster->model->partitions[row->partition]
					.max_time_secs;
	}
	copy->count += places->count;
	return 0;
}

void job_copy_clear(struct job_copy *copy)
{
	free(copy->rows);
	free(copy->amounts);
	free(copy->tres_parts);
	free(copy->places.items);
	if (copy->names)
		pool_destroy(copy->names);
	*copy = (struct job_copy){ 0 };
}
