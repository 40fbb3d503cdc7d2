#include "config.h"

#include "guard/runnable.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "copy/gpus.h"
#include "copy/job_copy.h"

/* Backfill plans around a reservation that ends within its window, which is a
 * day by default. A longer one takes its nodes out of service. */
#define BRIEF_RESERVATION_SECS (24 * 60 * 60)

static bool has_qos(const bitstr_t *qoses, const slurmdb_qos_rec_t *qos)
{
	return qos && qos->id < bit_size((bitstr_t *)qoses) &&
	       bit_test((bitstr_t *)qoses, qos->id);
}

static bool is_let_in(const job_record_t *job, struct job_place place)
{
	assoc_mgr_lock_t locks = { .assoc = READ_LOCK, .qos = READ_LOCK };
	part_record_t *part = place.part;
	bool let_in;

	assoc_mgr_lock(&locks);
	let_in = (part->allow_qos_bitstr
			  ? has_qos(part->allow_qos_bitstr, place.qos)
			  : !part->deny_qos_bitstr ||
				    !has_qos(part->deny_qos_bitstr,
					     place.qos)) &&
		 part_policy_valid_acct(part, job->account, NULL) ==
			 SLURM_SUCCESS;
	assoc_mgr_unlock(&locks);
	return let_in;
}

/* These reasons are no echo of an earlier test: the scheduler goes by them. */
static bool is_set_aside(const job_record_t *job)
{
	return job->state_reason == FAIL_ACCOUNT ||
	       job->state_reason == FAIL_QOS ||
	       job->state_reason == FAIL_BURST_BUFFER_OP;
}

static bool is_throttled(const job_record_t *job)
{
	const job_record_t *head =
		job->array_job_id ? find_job_record(job->array_job_id) : NULL;
	const job_array_struct_t *array = head ? head->array_recs : NULL;

	return array && array->max_run_tasks &&
	       array->tot_run_tasks >= array->max_run_tasks;
}

/* Backfill makes room for a job that lacks licences only under bf_licenses. */
static bool has_licences(job_record_t *job, time_t now)
{
	int status = license_job_test(job, now, false);

	return status == SLURM_SUCCESS ||
	       (status == EAGAIN &&
		xstrcasestr(slurm_conf.sched_params, "bf_licenses"));
}

/* total_cpus is what the scheduler last found that the job would be given, as
 * with --exclusive. */
static bool is_within_tres_limits(job_record_t *job)
{
	size_t count = compat_length(job->tres_req_cnt, sizeof(uint64_t));
	uint64_t *asked = xcalloc(MAX(count, g_tres_count), sizeof(*asked));
	bool within;

	if (count)
		memcpy(asked, job->tres_req_cnt, count * sizeof(*asked));
	asked[TRES_ARRAY_CPU] = MAX(asked[TRES_ARRAY_CPU], job->total_cpus);
	within = acct_policy_job_runnable_post_select(job, asked, false);
	xfree(asked);
	return within;
}

/* The tests read the place from the record, and write a reason and the job's
 * size in that partition into it. They may free members too, so a copy of the
 * record would not do. */
static bool is_within_limits(job_record_t *job, struct job_place place)
{
	struct job_place own = { job->part_ptr, job->qos_ptr };
	compat_details_t *details = job->details, before = *details;
	uint32_t reason = job->state_reason;
	char *description = job->state_desc;
	bool within;

	job->part_ptr = place.part;
	job->qos_ptr = place.qos;
	job->state_desc = NULL;
	within = job_limits_check(&job, true) == WAIT_NO_REASON &&
		 acct_policy_job_runnable_pre_select(job, false) &&
		 is_within_tres_limits(job);
	xfree(job->state_desc);
	job->state_desc = description;
	job->state_reason = reason;
	job->part_ptr = own.part;
	job->qos_ptr = own.qos;
	details->cpus_per_task = before.cpus_per_task;
	details->min_cpus = before.min_cpus;
	details->max_cpus = before.max_cpus;
	details->pn_min_cpus = before.pn_min_cpus;
	details->pn_min_memory = before.pn_min_memory;
	return within;
}

/* The nodes that a job may still get. */
struct choice {
	const job_record_t *job;
	bitstr_t *nodes;
	time_t now;
};

static node_record_t *next_chosen(const struct choice *choice, int *at)
{
	node_record_t *node;

	while ((node = next_node(at)) && !bit_test(choice->nodes, *at))
		++*at;
	return node;
}

/* A node that reboots, or only fails to answer, is expected back. */
static void drop_nodes_out_of_service(struct choice *choice)
{
	const node_record_t *node;

	for (int i = 0; (node = next_chosen(choice, &i)); i++)
		if ((IS_NODE_DOWN(node) || IS_NODE_DRAIN(node) ||
		     IS_NODE_FAIL(node) || IS_NODE_FUTURE(node)) &&
		    !bit_test(rs_node_bitmap, i))
			bit_clear(choice->nodes, i);
}

static int drop_reserved_nodes(void *item, void *context)
{
	const slurmctld_resv_t *reservation = item;
	struct choice *choice = context;

	if (reservation->node_bitmap && !reservation->core_bitmap &&
	    reservation->start_time <= choice->now &&
	    reservation->end_time - choice->now > BRIEF_RESERVATION_SECS)
		bit_and_not(choice->nodes, reservation->node_bitmap);
	return 0;
}

static void heed_reservations(struct choice *choice)
{
	const slurmctld_resv_t *own = choice->job->resv_ptr;

	if (!choice->job->resv_name) {
		if (resv_list)
			list_for_each_ro(resv_list, drop_reserved_nodes,
					 choice);
	} else if (own && own->start_time > choice->now) {
		if (!(own->flags & RESERVE_FLAG_FLEX))
			bit_clear_all(choice->nodes);
	} else if (own && own->node_bitmap &&
		   !(own->flags &
		     (RESERVE_FLAG_FLEX | RESERVE_FLAG_ANY_NODES))) {
		bit_and(choice->nodes, own->node_bitmap);
	}
}

/* By size and features, leaving aside what the job merely prefers. */
static bool drop_unfit_nodes(job_record_t *job, bitstr_t *nodes)
{
	compat_details_t *details = job->details;
	compat_list_t *list = details->feature_list_use;
	char *text = details->features_use;
	int status;

	details->feature_list_use = details->feature_list;
	details->features_use = details->features;
	status = job_req_node_filter(job, nodes, true);
	details->feature_list_use = list;
	details->features_use = text;
	return status == SLURM_SUCCESS;
}

/* What the chosen nodes have of one resource. */
struct stock {
	double sum, largest;
};

static void stock_add(struct stock *stock, double amount)
{
	stock->sum += amount;
	stock->largest = fmax(stock->largest, amount);
}

static bool stock_suffices(struct stock stock, const job_record_t *job,
			   double wanted)
{
	uint32_t most_nodes = job->details->max_nodes;

	return stock.sum >= wanted &&
	       (!most_nodes || stock.largest * most_nodes >= wanted);
}

/* Drop the nodes with too little of a generic resource. Returns -1, which ends
 * the walk, if the others lack what the job wants of it. */
static int find_gres(void *item, void *context)
{
	const gres_state_t *gres = item;
	const gres_job_state_t *ask = gres->gres_data;
	struct choice *choice = context;
	struct stock stock = { 0 };
	const node_record_t *node;
	char name[256];

	if (!ask || !gres->gres_name)
		return 0;
	snprintf(name, sizeof(name), "%s%s%s", gres->gres_name,
		 ask->type_name ? ":" : "",
		 ask->type_name ? ask->type_name : "");
	for (int i = 0; (node = next_chosen(choice, &i)); i++) {
		uint64_t has = gres_node_config_cnt(node->gres_list, name);

		if (has < MAX(1, ask->gres_per_node))
			bit_clear(choice->nodes, i);
		else
			stock_add(&stock, (double)has);
	}
	return stock_suffices(stock, choice->job,
			      gres_wanted(ask, choice->job->details))
		       ? 0
		       : -1;
}

static bool nodes_suffice(const struct choice *choice)
{
	const compat_details_t *details = choice->job->details;
	struct stock cpus = { 0 };
	const node_record_t *node;

	if ((uint32_t)bit_set_count(choice->nodes) <
		    MAX(1, details->min_nodes) ||
	    (details->req_node_bitmap &&
	     !bit_super_set(details->req_node_bitmap, choice->nodes)))
		return false;
	for (int i = 0; (node = next_chosen(choice, &i)); i++)
		stock_add(&cpus, node->cpus);
	return stock_suffices(cpus, choice->job, details->min_cpus);
}

static bool has_nodes(job_record_t *job, const part_record_t *part, time_t now)
{
	struct choice choice = { job, NULL, now };
	bool found;

	if (!part->node_bitmap)
		return false;
	choice.nodes = bit_copy(part->node_bitmap);
	if (job->details->exc_node_bitmap)
		bit_and_not(choice.nodes, job->details->exc_node_bitmap);
	drop_nodes_out_of_service(&choice);
	heed_reservations(&choice);
	found = drop_unfit_nodes(job, choice.nodes) &&
		(!job->gres_list_req ||
		 list_for_each_ro(job->gres_list_req, find_gres, &choice) >=
			 0) &&
		nodes_suffice(&choice);
	FREE_NULL_BITMAP(choice.nodes);
	return found;
}

enum runnable runnable_in(job_record_t *job, const char *partition, time_t now)
{
	enum runnable verdict = RUNNABLE_NOT_HERE;
	struct job_places places = { 0 };

	if (record_phase(job, now) != PHASE_ELIGIBLE || is_set_aside(job) ||
	    is_throttled(job) || !has_licences(job, now) ||
	    job_places_list(&places, job)) {
		free(places.items);
		return RUNNABLE_NOT_NOW;
	}
	for (size_t i = 0; verdict != RUNNABLE_YES && i < places.count; i++) {
		struct job_place place = places.items[i];

		if (!place.part || strcmp(place.part->name, partition) != 0 ||
		    !is_let_in(job, place))
			continue;
		verdict = is_within_limits(job, place) &&
					  has_nodes(job, place.part, now)
				  ? RUNNABLE_YES
				  : RUNNABLE_NOT_NOW;
	}
	free(places.items);
	return verdict;
}
