/* Changes that would help a job. Each is tried on a copy of the job, against
 * the limits, the nodes and the queue as they are. */
#include "config.h"

#include "cmd/why/why.h"

#include <math.h>
#include <string.h>

#include "util/compare.h"
#include "util/units.h"

#define TRES_MAX 32

/* Time passes between the answer and the change. */
#define MARGIN_SECS (5 * MINUTE_SECS)

/* A job that is so far back may not be reached by backfill. */
#define BACKFILL_DEPTH 100

/* So many other partitions, QOS and accounts of each kind are offered. */
#define MOVES_MAX 2

struct trying {
	struct why *why;
	struct why_answer *answer;
	struct waits *waits;
	const struct job *job;
	const struct wait *wait;
	enum remedy_effect wanted; /* anything less is no help */
	bool failed;
};

bool remedy_is_in_place(const struct job *job, enum remedy_kind kind)
{
	const struct job_rules *rules = job_rules(job);

	return kind >= REMEDY_TIME ||
	       (kind == REMEDY_GPUS && rules->gres_per_node &&
		rules->gres.count == 1 && rules->gpu_cpus == 0 &&
		rules->gpu_mem_mib == 0);
}

/* Whether a hold, a dependency, a begin time or the other parts of a
 * heterogeneous job outlast a change. */
static bool stays_gated(const struct trying *t, enum remedy_kind kind)
{
	return (t->job->phase == PHASE_HELD && t->wait->gate == GATE_HELD &&
		kind != REMEDY_RELEASE) ||
	       (t->job->phase == PHASE_HELD && kind == REMEDY_DEPENDENCY) ||
	       (job_rules(t->job)->dependency_count &&
		kind != REMEDY_DEPENDENCY) ||
	       (isfinite(t->job->eligible_time) &&
		t->job->eligible_time > t->waits->now + MINUTE_SECS) ||
	       t->wait->gate == GATE_THROTTLE ||
	       strchr(job_name_of(t->job).text, '+');
}

static enum remedy_effect effect_of(struct trying *t, const struct job *job,
				    enum remedy_kind kind)
{
	/* A move meets other limits, which must all be known. */
	bool moves = kind >= REMEDY_PARTITION && kind <= REMEDY_ACCOUNT;
	struct wait wait;

	if (waits_try(t->waits, job,
		      remedy_is_in_place(t->job, kind) ? t->answer->row
						       : SIZE_MAX,
		      &wait) < 0) {
		t->failed = true;
		return EFFECT_NONE;
	}
	if (wait.never || wait.obstacle >= OBSTACLE_NODES_DOWN ||
	    (moves && !wait.limits_known))
		return EFFECT_NONE;
	/* Nothing says that another partition has nodes of the right kind. */
	if (job->partition != t->job->partition &&
	    !t->waits->snapshot->node_group_count)
		return EFFECT_NONE;
	if (wait.obstacle > OBSTACLE_UNKNOWN || stays_gated(t, kind))
		return EFFECT_LATER;
	if (!wait.limits_known)
		return EFFECT_PASSES;
	/* Slurm may see a want of nodes, or a reservation, that we do not. */
	if (wait.obstacle == OBSTACLE_NONE &&
	    !(t->wait->from_reason && wait_competes(t->wait) &&
	      job->partition == t->job->partition) &&
	    !job_rules(job)->licenses && !t->waits->reservations_hidden)
		return EFFECT_STARTS;
	return EFFECT_QUEUES;
}

static void offer(struct trying *t, struct remedy remedy)
{
	struct why_answer *answer = t->answer;

	if (remedy.effect >= t->wanted && answer->remedy_count < REMEDIES_MAX)
		answer->remedies[answer->remedy_count++] = remedy;
}

/* A copy of the job, with its own list of TRES. */
struct resized {
	struct job job;
	struct tres_amount items[TRES_MAX];
};

static bool is_of(const char *tres, enum remedy_kind kind,
		  const struct job_rules *rules)
{
	bool memory = !strcmp(tres, "mem");

	if (kind == REMEDY_NODES)
		return strncmp(tres, "license/", strlen("license/")) != 0;

	if (kind == REMEDY_GPUS)
		return (!strncmp(tres, "gres/gpu", 8) &&
			(!tres[8] || tres[8] == ':')) ||
		       (memory && rules->gpu_mem_mib > 0);
	if (kind == REMEDY_CPUS)
		return !strcmp(tres, "cpu") ||
		       (memory && rules->cpu_mem_mib > 0 &&
			rules->gpu_mem_mib == 0);
	return kind == REMEDY_MEMORY && memory;
}

static double amount_of(const struct trying *t, enum remedy_kind kind)
{
	if (kind == REMEDY_TIME)
		return t->job->time_limit_secs;
	if (kind == REMEDY_GPUS)
		return t->job->gpus;
	if (kind == REMEDY_NODES)
		return t->job->nodes;
	return tres_list_get(
		&t->job->tres,
		model_find_tres(t->waits->model,
				kind == REMEDY_CPUS ? "cpu" : "mem"));
}

static enum remedy_effect effect_with(struct trying *t, enum remedy_kind kind,
				      double amount)
{
	const struct tres_list *tres = &t->job->tres;
	struct resized copy = { *t->job };

	for (uint32_t i = 0; i < tres->count; i++) {
		copy.items[i] = tres->items[i];
		if (is_of(t->waits->model->tres_names[tres->items[i].id], kind,
			  job_rules(t->job)))
			copy.items[i].amount =
				ceil(tres->items[i].amount * amount /
				     amount_of(t, kind));
	}
	copy.job.tres.items = copy.items;
	if (kind == REMEDY_TIME)
		copy.job.time_limit_secs = amount;
	else if (kind == REMEDY_GPUS)
		copy.job.gpus = amount;
	else if (kind == REMEDY_CPUS)
		copy.job.cpus = amount;
	if (kind == REMEDY_NODES) {
		copy.job.gpus *= amount / t->job->nodes;
		copy.job.cpus *= amount / t->job->nodes;
		copy.job.nodes = amount;
	}
	return effect_of(t, &copy.job, kind);
}

/* The most steps, short of what the job has, with so good an effect; or 0. */
static double most_steps(struct trying *t, enum remedy_kind kind, double step,
			 enum remedy_effect wanted)
{
	double good = 0;
	double bad = ceil(fmin(amount_of(t, kind), 365 * DAY_SECS) / step);

	while (bad - good > 1) {
		double middle = floor((good + bad) / 2);

		if (effect_with(t, kind, middle * step) >= wanted)
			good = middle;
		else
			bad = middle;
	}
	return good;
}

/* A time that a person would type, and that is still short enough later on. */
static double round_time(double secs)
{
	double step = secs > 6 * HOUR_SECS ? HOUR_SECS
		      : secs > HOUR_SECS   ? 15 * MINUTE_SECS
					   : 5 * MINUTE_SECS;

	return floor((secs - MARGIN_SECS) / step) * step;
}

static void offer_less(struct trying *t, enum remedy_kind kind, double amount)
{
	if (amount >= (kind == REMEDY_TIME ? MARGIN_SECS : 1))
		offer(t, (struct remedy){ kind, effect_with(t, kind, amount),
					  amount });
}

/* Offer the most with which the job gets on now and, to one that can never
 * start, also the most that it could ever have. */
static void try_less(struct trying *t, enum remedy_kind kind, double step)
{
	double now =
		step * most_steps(t, kind, step,
				  t->wanted > EFFECT_PASSES ? t->wanted
							    : EFFECT_PASSES);
	double ever = t->wait->never
			      ? step * most_steps(t, kind, step, EFFECT_LATER)
			      : 0;

	if (kind == REMEDY_TIME && now != ever) {
		now = round_time(now);
		/* A job with a sliver of its time would be another job. */
		if (now < fmin(t->job->time_limit_secs / 10, HOUR_SECS))
			now = 0;
	}
	offer_less(t, kind, now);
	if (ever > now)
		offer_less(t, kind, ever);
}

/* Free nodes are kept for the jobs ahead, but lent to one that ends in time. */
static void try_backfill(struct trying *t)
{
	const struct jobs_ahead *ahead = &t->answer->ahead;
	const char *scheduler =
		snapshot_setting(t->waits->snapshot, "SchedulerType");
	double secs = round_time(ahead->first_start - t->waits->now);
	struct job shorter = *t->job;
	struct wait wait;

	if (!scheduler || !strstr(scheduler, "backfill") ||
	    stays_gated(t, REMEDY_TIME) || !t->waits->knows_queue ||
	    t->waits->reservations_hidden || !ahead->jobs.count ||
	    ahead->jobs.count > BACKFILL_DEPTH || t->wait->from_reason ||
	    isnan(t->waits->model->jobs[ahead->jobs.rows[0]]
			  .recorded->listing->start_time) ||
	    !(secs >= fmin(t->job->time_limit_secs / 10, HOUR_SECS)) ||
	    !(secs < t->job->time_limit_secs - 2 * MARGIN_SECS))
		return;
	/* One that fits the gap already would take the nodes first. */
	for (size_t i = 0; i < ahead->jobs.count; i++)
		if (t->waits->rows[ahead->jobs.rows[i]].nodes_free &&
		    !(t->waits->model->jobs[ahead->jobs.rows[i]]
			      .time_limit_secs > secs + MARGIN_SECS))
			return;
	shorter.time_limit_secs = secs;
	t->failed |= waits_try(t->waits, &shorter, t->answer->row, &wait) < 0;
	if (!t->failed && wait.nodes_free && wait.limits_known &&
	    wait.obstacle == OBSTACLE_JOBS_AHEAD)
		offer(t, (struct remedy){ REMEDY_TIME, EFFECT_STARTS, secs });
}

static void try_sizes(struct trying *t)
{
	const struct job_rules *rules = job_rules(t->job);
	const char *bound =
		t->wait->sight && t->wait->limit.tres >= 0
			? t->waits->model->tres_names[t->wait->limit.tres]
			: "";
	double nodes = fmax(t->job->nodes, 1);
	bool one_node = nodes == 1 && !t->job->whole_nodes;

	if (t->job->tres.count > TRES_MAX)
		return;
	if (t->job->gpus > nodes && rules->gres.count)
		try_less(t, REMEDY_GPUS, rules->gres_per_node ? nodes : 1);
	if (one_node && rules->tasks > 0 && rules->gpu_cpus == 0 &&
	    (!strcmp(bound, "cpu") || !strcmp(bound, "billing")))
		try_less(t, REMEDY_CPUS,
			 rules->tasks < amount_of(t, REMEDY_CPUS) ? rules->tasks
								  : 1);
	/* Only a job that is the same on each node can shed some. */
	if (nodes > 1 && rules->tasks > 0 && fmod(rules->tasks, nodes) == 0 &&
	    (rules->gres_per_node || !rules->gres.count) &&
	    !rules->required.text)
		try_less(t, REMEDY_NODES, 1);
	if (one_node && !strcmp(bound, "mem") && rules->node_mem_mib > 0)
		try_less(t, REMEDY_MEMORY,
			 rules->node_mem_mib > 8192 ? 1024 : 1);
	if (t->wait->obstacle == OBSTACLE_JOBS_AHEAD)
		try_backfill(t);
	else if (t->job->time_limit_secs > 0)
		try_less(t, REMEDY_TIME, MINUTE_SECS);
}

static const struct limit_owner *assoc_of(const struct waits *waits,
					  const struct job *job)
{
	const struct limits *limits = waits->snapshot->limits;
	int at = limits_assoc_of(limits, job->account, job->user,
				 waits->model->partitions[job->partition].name);

	return at >= 0 && limits->owners[at].user ? &limits->owners[at] : NULL;
}

/* Whether Slurm would take the job so, as far as that can be made sure. */
static bool is_permitted(struct trying *t, const struct job *job)
{
	const struct model *model = t->waits->model;
	const struct partition_rules *rules =
		partition_rules(model, job->partition);
	const struct limit_owner *assoc = assoc_of(t->waits, job);
	struct limit_chain *chain =
		limit_book_chain(t->waits->book, job->account, job->user,
				 job->partition, job->qos);
	double most_mem_mib = fmax(rules->max_cpu_mem_mib * job->cpus,
				   rules->max_node_mem_mib * job->nodes);

	t->failed |= !chain;
	if (job->partition != t->job->partition &&
	    (!model->partitions[job->partition].rules || rules->hidden ||
	     rules->root_only || rules->allow_groups ||
	     rules->needs_reservation || rules->state != PARTITION_UP ||
	     job_rules(job)->required.text || job_rules(job)->reservation ||
	     (most_mem_mib > 0 && amount_of(t, REMEDY_MEMORY) > most_mem_mib)))
		return false;
	if (!t->waits->snapshot->limits)
		return true;
	return chain && assoc && job->qos >= 0 &&
	       name_list_has(assoc->qos_names, model->qoses[job->qos].name) &&
	       !(qos_rules(model, job->qos)->flags &
		 QOS_REQUIRES_RESERVATION) &&
	       limit_room(chain, STAGE_SUBMIT, NULL) >= 1;
}

static bool is_preemptible(struct waits *waits, const struct job *job)
{
	const struct model *model = waits->model;
	const char *type = snapshot_setting(waits->snapshot, "PreemptType");
	struct preemption own =
		partition_rules(model, job->partition)->preemption;

	for (size_t i = 0; type && job->qos >= 0 && i < model->qos_count; i++)
		if (strstr(type, "qos") &&
		    name_list_has(qos_rules(model, (int)i)->preempts,
				  model->qoses[job->qos].name))
			return true;
	for (size_t i = 0; type && i < model->partition_count; i++)
		if (strstr(type, "partition") && own.mode != PREEMPT_OFF &&
		    model->partitions[i].tier >
			    model->partitions[job->partition].tier &&
		    waits_share_nodes(waits, job->partition, (int)i))
			return true;
	return false;
}

static void try_move(struct trying *t, enum remedy_kind kind, const char *name,
		     const struct job *job)
{
	size_t offered = 0;

	for (size_t i = 0; i < t->answer->remedy_count; i++)
		if (t->answer->remedies[i].kind == kind)
			offered += t->answer->remedies[i].name == name
					   ? MOVES_MAX
					   : 1;
	if (offered < MOVES_MAX && is_permitted(t, job))
		offer(t, (struct remedy){
				 kind, effect_of(t, job, kind), NAN, name,
				 is_preemptible(t->waits, job) &&
					 !is_preemptible(t->waits, t->job) });
}

/* A job without GPUs is not sent to nodes that others need for theirs. */
static bool wastes_gpus(const struct trying *t, size_t partition)
{
	const struct partition *all = t->waits->model->partitions;

	return !(t->job->gpus > 0) && all[partition].gpus > 0 &&
	       !(all[t->job->partition].gpus > 0);
}

static void try_moves(struct trying *t)
{
	const struct model *model = t->waits->model;
	const struct limits *limits = t->waits->snapshot->limits;
	struct job job = *t->job;

	for (size_t i = 0; i < model->partition_count; i++) {
		job.partition = (int)i;
		if (job.partition != t->job->partition && !wastes_gpus(t, i))
			try_move(t, REMEDY_PARTITION, model->partitions[i].name,
				 &job);
	}
	job = *t->job;
	for (size_t i = 0; limits && i < model->qos_count; i++) {
		job.qos = (int)i;
		if (job.qos != t->job->qos)
			try_move(t, REMEDY_QOS, model->qoses[i].name, &job);
	}
	job = *t->job;
	for (size_t i = 0; limits && job.user && i < limits->owner_count; i++) {
		job.account = limits->owners[i].name;
		if (!compare_names(limits->owners[i].user, job.user) &&
		    compare_names(job.account, t->job->account) != 0)
			try_move(t, REMEDY_ACCOUNT, job.account, &job);
	}
}

static void try_any_node(struct trying *t)
{
	struct job_rules rules = *job_rules(t->job);
	struct job_listing listing = *t->job->recorded->listing;
	struct recorded_job recorded = *t->job->recorded;
	struct job job = *t->job;

	if (!rules.required.text || !t->waits->snapshot->node_group_count)
		return;
	rules.required = (struct host_set){ NULL };
	listing.rules = &rules;
	recorded.listing = &listing;
	job.recorded = &recorded;
	offer(t, (struct remedy){ REMEDY_ANY_NODE,
				  effect_of(t, &job, REMEDY_ANY_NODE) });
}

/* Only its owner's hold, and a dependency that has failed, are worth undoing.
 */
static void try_opening(struct trying *t)
{
	const char *reason = t->job->recorded->listing->reason;

	t->wanted = EFFECT_LATER;
	if (t->wait->never_met)
		offer(t, (struct remedy){
				 REMEDY_DEPENDENCY,
				 effect_of(t, t->job, REMEDY_DEPENDENCY) });
	else if (!compare_names(reason, "JobHeldUser") &&
		 !job_rules(t->job)->dependency_count)
		offer(t,
		      (struct remedy){ REMEDY_RELEASE,
				       effect_of(t, t->job, REMEDY_RELEASE) });
}

static void sort_best_first(struct why_answer *answer)
{
	for (size_t i = 1; i < answer->remedy_count; i++)
		for (struct remedy *at = &answer->remedies[i];
		     at > answer->remedies && at->effect > at[-1].effect;
		     at--) {
			struct remedy before = at[-1];

			at[-1] = *at;
			*at = before;
		}
}

int remedies_find(struct why *why, struct why_answer *answer)
{
	struct waits *waits = why->waits;
	struct trying t = { why, answer, waits,
			    &waits->model->jobs[answer->row],
			    &waits->rows[answer->row] };
	struct wait as_it_is;

	t.wanted = wait_competes(t.wait) ? EFFECT_STARTS
		   : t.wait->never       ? EFFECT_LATER
					 : EFFECT_PASSES;
	if (t.job->partition < 0 || !t.job->tres.complete)
		return 0;
	if (waits_try(waits, t.job, answer->row, &as_it_is) < 0)
		return -1;
	if (t.wait->never_met ||
	    (t.wait->gate != GATE_OPEN && !t.wait->never)) {
		try_opening(&t);
		return t.failed ? -1 : 0;
	}
	/* What only Slurm's word tells of cannot be shown to give way. */
	if (t.wait->obstacle == OBSTACLE_NONE ||
	    (t.wait->from_reason && !wait_competes(t.wait) &&
	     as_it_is.obstacle != t.wait->obstacle))
		return 0;
	answer->tried_all = as_it_is.limits_known &&
			    (waits->knows_queue || !wait_competes(t.wait)) &&
			    !waits->reservations_hidden &&
			    waits->snapshot->node_group_count;
	try_sizes(&t);
	try_moves(&t);
	try_any_node(&t);
	sort_best_first(answer);
	return t.failed ? -1 : 0;
}
