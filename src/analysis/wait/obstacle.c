/* What stops one job in one partition, the jobs ahead aside. */
#include "config.h"

#include "analysis/wait/wait_private.h"

#include <math.h>
#include <string.h>

#include "util/compare.h"
#include "util/units.h"

static void ask_set(struct job_ask *ask, int tres, double amount)
{
	uint32_t at = 0;

	while (at < ask->ask.tres.count && ask->items[at].id != (uint32_t)tres)
		at++;
	if (tres < 0 || at == ASK_TRES_MAX || isnan(amount))
		return;
	ask->items[at] = (struct tres_amount){ (uint32_t)tres, amount };
	ask->ask.tres.count += at == ask->ask.tres.count;
}

static double cpus_allocated(const struct waits *waits, const struct job *job,
			     const struct node_survey *survey, bool largest)
{
	const struct partition_rules *partition =
		partition_rules(waits->model, job->partition);
	const struct job_rules *rules = job_rules(job);
	double nodes = fmax(job->nodes, 1);
	double cpus = tres_list_get(&job->tres, waits->state->cpu);
	double threads = fmax(survey->threads[largest], 1);

	if ((job->whole_nodes || partition->exclusive ||
	     waits->state->whole_nodes) &&
	    survey->cpus[largest] > 0)
		return fmax(cpus, nodes * survey->cpus[largest]);
	cpus = fmax(cpus, job->gpus * rules->gpu_cpus);
	if (rules->node_cpus <= 1)
		cpus = fmax(cpus, job->gpus * partition->gpu_cpus);
	if (!waits->state->whole_cores)
		return cpus;
	/* Each node gives whole cores, and at least the job's least for a node.
	 */
	if (largest || rules->node_cpus * nodes >= cpus)
		return nodes * threads * ceil(cpus / nodes / threads);
	return threads * fmax(nodes * ceil(fmax(rules->node_cpus, 1) / threads),
			      ceil(cpus / threads));
}

void obstacle_ask(struct waits *waits, const struct job *job, bool largest,
		  struct job_ask *ask)
{
	const struct wait_state *state = waits->state;
	const struct job_rules *rules = job_rules(job);
	struct node_survey survey = nodes_survey(waits, job);
	double cpus;

	ask->ask = (struct limit_ask){ { ask->items, 0, job->tres.complete },
				       job_least_secs(job) };
	for (uint32_t i = 0; i < job->tres.count; i++)
		ask_set(ask, (int)job->tres.items[i].id,
			job->tres.items[i].amount);
	if (job->nodes > 0)
		ask_set(ask, state->node, job->nodes);
	if (!job->tres.complete)
		return;
	cpus = cpus_allocated(waits, job, &survey, largest);
	ask_set(ask, state->cpu, cpus);
	if (rules->cpu_mem_mib > 0 && rules->gpu_mem_mib == 0)
		ask_set(ask, state->mem, cpus * rules->cpu_mem_mib);
	if (job->partition >= 0)
		ask_set(ask, state->billing,
			floor(tres_billing(
				&ask->ask.tres,
				&waits->model->partitions[job->partition]
					 .billing_weights,
				waits->model->tres_names,
				waits->snapshot->policy.flags)));
}

struct limit_ask obstacle_held(const struct waits *waits, const struct job *job)
{
	const struct host_set *hosts = &job_rules(job)->hosts;

	for (uint32_t i = 0; i < hosts->count; i++)
		waits->state->nodes[i] = hosts->at[i];
	return (struct limit_ask){ job->tres, job->time_limit_secs,
				   hosts->count ? waits->state->nodes : NULL,
				   hosts->count };
}

struct limit_chain *obstacle_chain(struct waits *waits, struct limit_book *book,
				   const struct job *job)
{
	struct limit_chain *chain = limit_book_chain(
		book, job->account, job->user, job->partition, job->qos);

	waits->state->failed |= !chain;
	return chain;
}

/* A node counts once, so a job that can join a node of the group adds none. */
static void share_nodes(struct waits *waits, const struct job *job, int counter,
			struct limit_ask *ask)
{
	const struct host_set *hosts =
		&partition_rules(waits->model, job->partition)->hosts;
	size_t *nodes = waits->state->nodes, count = 0;
	size_t wanted = (size_t)fmax(job->nodes, 1);

	if (wanted > hosts->count)
		return;
	for (uint32_t i = 0; i < hosts->count && count < wanted; i++)
		if (limit_book_counts_node(waits->book, counter,
					   hosts->at[i]) &&
		    nodes_suit(waits, job,
			       &waits->snapshot->hosts[hosts->at[i]], true))
			nodes[count++] = hosts->at[i];
	/* The others are numbered past the last host. */
	for (; count < wanted; count++)
		nodes[count] = waits->snapshot->host_count + count;
	ask->nodes = nodes;
	ask->node_count = count;
}

/* An allocation that neither decays nor is reset stays spent. */
static bool is_spent_for_good(const struct waits *waits,
			      const struct limit_standing *limit)
{
	const struct policy *policy = &waits->snapshot->policy;
	bool safe = waits->snapshot->limits->enforce & ENFORCE_SAFE;
	int qos = limit->owner_kind == OWNER_QOS
			  ? model_find_qos(waits->model,
					   waits_owner_name(waits, limit))
			  : -1;

	if (!(qos_rules(waits->model, qos)->flags & QOS_NO_DECAY) &&
	    (policy->half_life_secs != 0 || policy->reset >= RESET_DAILY))
		return false;
	return limit->used >= limit->allowed ||
	       (safe && limit->used + limit->requested > limit->allowed);
}

void obstacle_doubt_use(const struct waits *waits, struct limit_standing *limit)
{
	enum limit_measure measure = limit_types[limit->kind].measure;

	if (!limit->recorded && (!waits->knows_running || measure == USE_WALL ||
				 measure == USE_SPENT_MINS ||
				 (measure < USE_JOBS && !waits->knows_queue)))
		limit->used = limit->promised = NAN;
}

/* Of the limits that fail, prefer one that can never be met, and then the one
 * that Slurm names. */
static void find_limit(struct waits *waits, const struct job *job,
		       struct limit_chain *chain, bool largest,
		       struct wait *wait)
{
	struct slurm_reason reason = reason_of(job);
	struct job_ask ask;
	int worst = 0;

	obstacle_ask(waits, job, largest, &ask);
	for (size_t i = 0; i < limit_chain_count(chain); i++) {
		struct limit_standing limit =
			limit_chain_standing(chain, i, &ask.ask, waits->now);
		enum limit_measure measure = limit_types[limit.kind].measure;
		int rank;

		if (limit_types[limit.kind].stage < STAGE_PARTITION)
			continue;
		if (limit.fit == FITS_LATER && measure == USE_TRES &&
		    limit.tres == waits->state->node) {
			share_nodes(waits, job, limit.counter, &ask.ask);
			limit = limit_chain_standing(chain, i, &ask.ask,
						     waits->now);
		}
		if (limit.fit == FITS_LATER &&
		    (measure == USE_WALL || measure == USE_SPENT_MINS) &&
		    is_spent_for_good(waits, &limit))
			limit.fit = FITS_NEVER;
		rank = 2 * (int)limit.fit +
		       (limit.fit &&
			reason_names(&reason, waits->model, &limit));
		if (rank > worst) {
			worst = rank;
			wait->limit = limit;
			wait->sight = SIGHT_CHECKED;
		}
	}
}

static bool lets_in(const char *allowed, const char *denied, const char *name)
{
	return !name || (allowed ? name_list_has(allowed, name)
				 : !name_list_has(denied, name));
}

/* From 23.02 on, an account that is let in brings its sub-accounts. */
static bool lets_account_in(const struct waits *waits,
			    const struct partition_rules *rules,
			    const char *account)
{
	const struct limits *limits = waits->snapshot->limits;
	const char *version =
		snapshot_setting(waits->snapshot, "SLURM_VERSION");
	int at = limits_find(limits, OWNER_ASSOC, account, NULL, NULL);

	if (!rules->allow_accounts || (version && strcmp(version, "23") < 0))
		at = -1;
	for (; at >= 0; at = limits->owners[at].parent)
		if (name_list_has(rules->allow_accounts,
				  limits->owners[at].name))
			return true;
	return lets_in(rules->allow_accounts, rules->deny_accounts, account);
}

bool waits_partition_is_closed(const struct waits *waits, const struct job *job)
{
	const struct partition_rules *rules =
		partition_rules(waits->model, job->partition);

	return ((rules->allow_accounts || rules->deny_accounts) &&
		!lets_account_in(waits, rules, job->account)) ||
	       !lets_in(rules->allow_qos, rules->deny_qos,
			job->qos < 0 ? NULL
				     : waits->model->qoses[job->qos].name);
}

/* Without the partition's QOS, and the job's, it is not known which limits
 * are switched off. */
static bool knows_precedence(const struct waits *waits, const struct job *job)
{
	const struct limits *limits = waits->snapshot->limits;

	return limits && limits->lists_qoses && job->qos >= 0 &&
	       job->partition >= 0 &&
	       waits->model->partitions[job->partition].rules;
}

struct wait obstacle_find(struct waits *waits, const struct job *job,
			  struct limit_chain *chain, bool largest)
{
	enum partition_state state =
		partition_rules(waits->model, job->partition)->state;
	struct node_survey survey = nodes_survey(waits, job);
	struct slurm_reason reason = reason_of(job);
	struct wait wait = { .obstacle = survey.obstacle,
			     .reservation = survey.reservation };
	/* Of a job that only sprio lists, too little is known. */
	bool sized = job->tres.complete || job->nodes > 0;

	if (sized)
		find_limit(waits, job, chain, largest, &wait);
	else
		wait.obstacle = OBSTACLE_UNKNOWN;
	wait.nodes_free = wait.obstacle == OBSTACLE_NONE;
	if (wait.sight && wait.limit.owner_kind != OWNER_PARTITION &&
	    !knows_precedence(waits, job) && !largest &&
	    reason.obstacle != OBSTACLE_NONE &&
	    !reason_names(&reason, waits->model, &wait.limit))
		wait.sight = SIGHT_NONE;
	if (wait.sight && wait.limit.fit == FITS_NEVER) {
		wait.obstacle = OBSTACLE_LIMIT;
		wait.never = true;
	} else if (waits_partition_is_closed(waits, job) &&
		   (largest ||
		    (reason.obstacle != OBSTACLE_JOBS_AHEAD &&
		     reason.obstacle != OBSTACLE_BUSY_NODES) ||
		    waits->snapshot->limits)) {
		wait.obstacle = OBSTACLE_PARTITION_CLOSED;
	} else if (wait.obstacle != OBSTACLE_NO_SUCH_NODES) {
		if (state == PARTITION_DOWN || state == PARTITION_INACTIVE)
			wait.obstacle = OBSTACLE_PARTITION_DOWN;
		else if (wait.sight)
			wait.obstacle = OBSTACLE_LIMIT;
	}
	wait.never |= wait.obstacle >= OBSTACLE_PARTITION_CLOSED;
	if (wait.obstacle != OBSTACLE_LIMIT)
		wait.sight = SIGHT_NONE;
	else
		obstacle_doubt_use(waits, &wait.limit);
	return wait;
}

/* Whether every limit of a job's is listed, up to the root. */
static bool knows_limits(const struct waits *waits, const struct job *job)
{
	const struct limits *limits = waits->snapshot->limits;
	int at = limits_assoc_of(
		limits, job->account, job->user,
		job->partition < 0
			? NULL
			: waits->model->partitions[job->partition].name);

	if (!knows_precedence(waits, job) || !job->tres.complete || at < 0 ||
	    !limits->owners[at].user || !limits->owners[at].has_use)
		return false;
	while (limits->owners[at].parent >= 0)
		at = limits->owners[at].parent;
	return !strcmp(limits->owners[at].name, "root");
}

bool obstacle_knows_limits(const struct waits *waits, const struct job *job,
			   struct limit_chain *chain)
{
	if (!(enforcement_of(waits->snapshot) & ENFORCE_LIMITS))
		return true;
	for (size_t i = 0; i < limit_chain_count(chain); i++) {
		struct limit_standing limit =
			limit_chain_standing(chain, i, NULL, waits->now);

		obstacle_doubt_use(waits, &limit);
		if (limit.counter >= 0 && isnan(limit.used) &&
		    limit_types[limit.kind].stage != STAGE_ACCRUE)
			return false;
	}
	return knows_limits(waits, job);
}

/* Whether a standing that shows room can be trusted against Slurm's word. What
 * a job gets of CPUs, memory and nodes depends on where it lands. */
static bool is_exact(const struct waits *waits,
		     const struct limit_standing *limit)
{
	struct limit_standing doubted = *limit;

	obstacle_doubt_use(waits, &doubted);
	return (limit->counter < 0 || !isnan(doubted.used)) &&
	       !isnan(limit->requested) &&
	       (limit->tres < 0 ||
		(!strncmp(waits->model->tres_names[limit->tres], "gres/", 5) &&
		 limit->kind != LIMIT_MAX_TRES_PER_NODE));
}

static double room_of(const struct limit_standing *limit)
{
	return (limit->allowed - fmax(limit->used, 0) - limit->promised -
		fmax(limit->requested, 0)) /
	       fmax(limit->allowed, 1);
}

/* Where the partitions are hidden, any QOS may be the partition's. Of those
 * whose limit of the named kind stops the job, take the mildest. */
static void presume_partition_qos(struct waits *waits, const struct job *job,
				  const struct slurm_reason *reason,
				  const struct limit_ask *ask,
				  struct wait *wait)
{
	struct job other = *job;

	for (other.qos = 0; other.qos < (int)waits->model->qos_count;
	     other.qos++) {
		struct limit_chain *chain =
			obstacle_chain(waits, waits->book, &other);

		for (size_t i = 0; chain && i < limit_chain_count(chain); i++) {
			struct limit_standing limit =
				limit_chain_standing(chain, i, ask, waits->now);

			if (!limit.fit ||
			    !reason_names(reason, waits->model, &limit) ||
			    (wait->sight && wait->limit.fit &&
			     room_of(&limit) <= room_of(&wait->limit)))
				continue;
			wait->limit = limit;
			wait->sight = SIGHT_PRESUMED;
		}
	}
}

/* What a reason and the job itself tell of a limit. */
static struct limit_standing named_limit(const struct waits *waits,
					 const struct job *job,
					 const struct slurm_reason *reason,
					 bool only_row)
{
	enum limit_measure measure = limit_types[reason->kind].measure;
	struct limit_standing limit = {
		.kind = (enum limit_kind)reason->kind,
		.tres = -1,
		.owner_kind = reason->owner_kind,
		.owner = reason->owner_kind == OWNER_PARTITION && only_row
				 ? job->partition
				 : -1,
		.allowed = NAN,
		.used = NAN,
		.promised = NAN,
		.requested = NAN,
		.fit = FITS_LATER,
		.counter = -1,
	};

	if (reason->tres && strcmp(reason->tres, "gres/") != 0)
		limit.tres = model_find_tres(waits->model, reason->tres);
	else if (reason->tres && job->gpus > 0)
		limit.tres = waits->state->gpu;
	if (measure == USE_JOB_WALL)
		limit.requested = ceil(job->time_limit_secs / MINUTE_SECS);
	else if (measure == USE_JOB_NODES)
		limit.requested = job->nodes;
	else if (limit.tres >= 0 &&
		 (measure == USE_TRES || measure == USE_JOB_TRES))
		limit.requested = tres_list_get(&job->tres, limit.tres);
	return limit;
}

/* Slurm names a kind of limit that none of the figures shows to be full. */
static void heed_limit(struct waits *waits, size_t row,
		       const struct slurm_reason *reason, bool only_row)
{
	const struct job *job = &waits->model->jobs[row];
	struct limit_chain *chain = waits->state->chains[row];
	struct wait *wait = &waits->rows[row];
	bool knows_partition = job->partition >= 0 &&
			       waits->model->partitions[job->partition].rules;
	bool complete = reason->owner_kind == OWNER_PARTITION
				? reason->kind == LIMIT_PARTITION_MAX_TIME &&
					  knows_partition &&
					  !isnan(job->time_limit_secs)
				: knows_limits(waits, job);
	struct job_ask ask;

	obstacle_ask(waits, job, true, &ask);
	for (size_t i = 0; i < limit_chain_count(chain); i++) {
		struct limit_standing limit =
			limit_chain_standing(chain, i, &ask.ask, waits->now);

		if (!reason_names(reason, waits->model, &limit) ||
		    is_exact(waits, &limit) ||
		    (wait->sight && room_of(&limit) >= room_of(&wait->limit)))
			continue;
		wait->limit = limit;
		wait->sight = SIGHT_PRESUMED;
	}
	if (!knows_partition && reason->owner_kind == OWNER_QOS)
		presume_partition_qos(waits, job, reason, &ask.ask, wait);
	wait->stale_reason = complete && !wait->sight;
	if (wait->stale_reason)
		return;
	if (!wait->sight) {
		wait->sight = SIGHT_NAMED;
		wait->limit = named_limit(waits, job, reason, only_row);
	}
	obstacle_doubt_use(waits, &wait->limit);
	wait->obstacle = OBSTACLE_LIMIT;
	wait->from_reason = true;
	wait->never = only_row &&
		      (reason->never ||
		       (!knows_partition && wait->limit.fit == FITS_NEVER));
	wait->never_unsure =
		!wait->never && (reason->never || wait->sight == SIGHT_NAMED);
}

void obstacle_heed(struct waits *waits, size_t row,
		   const struct slurm_reason *reason, bool only_row)
{
	struct wait *wait = &waits->rows[row];
	bool nodes_known = wait->obstacle != OBSTACLE_UNKNOWN;

	if (wait->obstacle > OBSTACLE_UNKNOWN)
		return;
	if (reason->obstacle == OBSTACLE_LIMIT) {
		heed_limit(waits, row, reason, only_row);
		return;
	}
	/* Slurm also says so of nodes that are busy while others are down or
	 * reserved. */
	if (reason->obstacle < OBSTACLE_UNKNOWN ||
	    (nodes_known &&
	     (reason->obstacle == OBSTACLE_NODES_DOWN ||
	      (reason->obstacle == OBSTACLE_RESERVED_NODES &&
	       !wait->nodes_free)) &&
	     !waits->reservations_hidden))
		return;
	wait->obstacle = reason->obstacle;
	wait->from_reason = true;
	wait->never = reason->never && only_row;
	wait->never_unsure = reason->never && !only_row;
}
