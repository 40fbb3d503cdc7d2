/* How a job's request meets the nodes of its partition.
 *
 * Slurm may spread a job unevenly, in ways that listings do not show. So "it
 * cannot fit" rests on sums that every spread must meet, and "it fits now" on
 * finding an even spread. */
#include "config.h"

#include "analysis/wait/wait_private.h"

#include <math.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/array.h"
#include "util/compare.h"

#define FEATURES_MAX 256

/* Each hurdle is cleared by fewer nodes than the one before. */
enum hurdle {
	HURDLE_SUITS,
	HURDLE_UP,
	HURDLE_UNRESERVED,
	HURDLE_COUNT,
};

enum {
	MARK_EXCLUDED = 1 << 0,
	MARK_REQUIRED = 1 << 1,
	MARK_RESERVED = 1 << 2,
	MARK_OWN = 1 << 3, /* in the job's reservation */
	MARK_WANTED = 1 << 4,
};

/* Features such as "a&b" or "a|b". A harder expression passes any node. */
static bool has_features(const struct host *host, const char *wanted)
{
	bool any = wanted && strchr(wanted, '|');
	char name[FEATURES_MAX];

	if (!wanted || strpbrk(wanted, "[]()*!") ||
	    (any && strpbrk(wanted, "&,")))
		return true;
	while (*wanted) {
		int length = (int)strcspn(wanted, "&,|");

		snprintf(name, sizeof(name), "%.*s", length, wanted);
		if (name_list_has(host->features, name) == any)
			return any;
		wanted += length + !!wanted[length];
	}
	return !any;
}

static bool is_gpu(const struct model *model, uint32_t tres)
{
	const char *name = model->tres_names[tres];

	return !strncmp(name, "gres/gpu", 8) && (!name[8] || name[8] == ':');
}

/* What a host has of a generic resource, in all or free. */
static double gres_of(const struct waits *waits, const struct host *host,
		      int tres, bool now)
{
	const struct wait_state *state = waits->state;
	double has = fmax(tres_list_get(&host->gres_list, tres), 0);

	if (!now || has == 0 || host->state->used_cpus == 0)
		return has;
	if (!state->tracked[tres] && is_gpu(waits->model, (uint32_t)tres))
		tres = state->gpu;
	return tres >= 0 && state->tracked[tres] && host->state->used.complete
		       ? has - tres_list_get(&host->state->used, tres)
		       : 0;
}

/* Entry i of a job's generic resources. Its GPUs are job->gpus, which a changed
 * job has apart from its rules. Returns false past the last. */
static bool gres_asked(const struct waits *waits, const struct job *job,
		       uint32_t i, struct tres_amount *asked)
{
	const struct tres_list *list = &job_rules(job)->gres;

	if (!list->count) {
		*asked = (struct tres_amount){ (uint32_t)waits->state->gpu,
					       job->gpus };
		return i == 0 && job->gpus > 0 && waits->state->gpu >= 0;
	}
	if (i >= list->count)
		return false;
	*asked = list->items[i];
	if (is_gpu(waits->model, asked->id))
		asked->amount = fmin(asked->amount, job->gpus);
	return true;
}

static double cpus_asked(const struct waits *waits, const struct job *job)
{
	double cpus = tres_list_get(&job->tres, waits->state->cpu);

	return fmax(fmax(cpus > 0 ? cpus : job->cpus, 1),
		    job->gpus * job_rules(job)->gpu_cpus);
}

static double mem_asked(const struct waits *waits, const struct job *job)
{
	return waits->state->counts_memory
		       ? fmax(tres_list_get(&job->tres, waits->state->mem), 0)
		       : 0;
}

static bool has_even_part(const struct waits *waits, const struct job *job,
			  const struct host *host)
{
	const struct job_rules *rules = job_rules(job);
	double nodes = fmax(job->nodes, 1);
	double cpus = ceil(cpus_asked(waits, job) / nodes);
	double threads =
		waits->state->whole_cores ? fmax(host->threads_per_core, 1) : 1;
	struct tres_amount gres;

	if (job->whole_nodes || waits->state->whole_nodes ||
	    partition_rules(waits->model, job->partition)->exclusive) {
		if (host->state->used_cpus > 0)
			return false;
	}
	cpus = ceil(cpus / threads) * threads;
	for (uint32_t i = 0; gres_asked(waits, job, i, &gres); i++)
		if (gres_of(waits, host, (int)gres.id, true) <
		    ceil(gres.amount / nodes))
			return false;
	return host->cpus - host->state->used_cpus >= cpus &&
	       (!waits->state->counts_memory ||
		host->mem_mib - host->state->used_mem_mib >=
			fmax(mem_asked(waits, job) / nodes,
			     cpus * rules->cpu_mem_mib));
}

bool nodes_suit(const struct waits *waits, const struct job *job,
		const struct host *host, bool now)
{
	const struct job_rules *rules = job_rules(job);
	double nodes = fmax(job->nodes, 1);
	struct tres_amount gres;

	if (host->cpus < fmin(rules->node_cpus, cpus_asked(waits, job)) ||
	    (host->mem_mib > 1 &&
	     host->mem_mib <
		     fmin(rules->node_mem_mib, mem_asked(waits, job))) ||
	    !has_features(host, rules->features))
		return false;
	for (uint32_t i = 0; gres_asked(waits, job, i, &gres); i++)
		if (gres_of(waits, host, (int)gres.id, false) <
		    (rules->gres_per_node ? floor(gres.amount / nodes) : 1))
			return false;
	return !now || (host->state && !(host->state->flags & HOST_UNUSABLE) &&
			has_even_part(waits, job, host));
}

/* Some nodes, summed up. */
struct node_sum {
	double nodes, required, cpus, gpus, most_cpus, most_gpus;
};

static void sum_add(struct node_sum *sum, double cpus, double gpus,
		    bool required)
{
	sum->nodes++;
	sum->required += required;
	sum->cpus += cpus;
	sum->gpus += gpus;
	sum->most_cpus = fmax(sum->most_cpus, cpus);
	sum->most_gpus = fmax(sum->most_gpus, gpus);
}

static bool sum_holds(const struct waits *waits, const struct job *job,
		      const struct node_sum *sum)
{
	const struct job_rules *rules = job_rules(job);
	double most = rules->max_nodes > 0 ? rules->max_nodes : sum->nodes;

	return sum->nodes >= fmax(job->nodes, 1) &&
	       sum->required >= rules->required.count &&
	       fmin(sum->cpus, most * sum->most_cpus) >=
		       cpus_asked(waits, job) &&
	       !(waits->state->gpu >= 0 &&
		 fmin(sum->gpus, most * sum->most_gpus) < job->gpus);
}

double job_least_secs(const struct job *job)
{
	double least = job_rules(job)->min_time_secs;

	return least > 0 ? fmin(least, job->time_limit_secs)
			 : job->time_limit_secs;
}

static void mark(const struct waits *waits, const struct host_set *set,
		 unsigned char flag)
{
	for (uint32_t i = 0; i < set->count; i++)
		waits->state->marks[set->at[i]] |= flag;
}

/* Of a job that would start at a time. */
static bool keeps_out(const struct job *job,
		      const struct reservation *reservation, double start)
{
	bool may_use = (reservation->flags & RESERVATION_MAGNETIC) &&
		       (name_list_has(reservation->users, job->user) ||
			name_list_has(reservation->accounts, job->account));

	return !may_use && reservation->cores == 0 &&
	       !(reservation->flags & RESERVATION_ANY_NODES) &&
	       reservation->end_time > start &&
	       reservation->start_time < start + fmax(job_least_secs(job), 0);
}

/* Returns the job's own reservation, or -1. */
static int mark_hosts(const struct waits *waits, const struct job *job,
		      double start)
{
	const struct snapshot *snapshot = waits->snapshot;
	const struct job_rules *rules = job_rules(job);
	int own = -1;

	memset(waits->state->marks, 0, snapshot->host_count);
	mark(waits, &rules->excluded, MARK_EXCLUDED);
	mark(waits, &rules->required, MARK_REQUIRED);
	for (size_t i = 0; i < snapshot->reservation_count; i++) {
		const struct reservation *reservation =
			&snapshot->reservations[i];

		if (name_list_has(rules->reservation, reservation->name)) {
			own = (int)i;
			mark(waits, &reservation->hosts, MARK_OWN);
		} else if (!rules->reservation &&
			   keeps_out(job, reservation, start)) {
			mark(waits, &reservation->hosts, MARK_RESERVED);
		}
	}
	return own;
}

/* The first to begin of those that keep a job off a node that suits it. */
static int first_in_the_way(const struct waits *waits, const struct job *job)
{
	const struct snapshot *snapshot = waits->snapshot;
	const struct host_set *hosts =
		&partition_rules(waits->model, job->partition)->hosts;
	bool required = job_rules(job)->required.count;
	int first = -1;

	for (size_t i = 0; i < snapshot->reservation_count; i++) {
		const struct reservation *r = &snapshot->reservations[i];

		if (!keeps_out(job, r, waits->now) ||
		    (first >= 0 &&
		     r->start_time >= snapshot->reservations[first].start_time))
			continue;
		memset(waits->state->marks, 0, snapshot->host_count);
		mark(waits, &r->hosts, MARK_RESERVED);
		mark(waits, &job_rules(job)->required, MARK_REQUIRED);
		for (uint32_t h = 0; h < hosts->count && first != (int)i; h++) {
			unsigned marks = waits->state->marks[hosts->at[h]];

			if ((marks & MARK_RESERVED) &&
			    (!required || (marks & MARK_REQUIRED)) &&
			    nodes_suit(waits, job,
				       &snapshot->hosts[hosts->at[h]], false))
				first = (int)i;
		}
	}
	return first;
}

static void widen(double range[2], double value)
{
	range[0] = range[0] > 0 ? fmin(range[0], value) : value;
	range[1] = fmax(range[1], value);
}

struct tally {
	struct node_survey survey;
	struct node_sum sums[HURDLE_COUNT];
	double free, free_required;
	bool states_known, any_reserved;
	int own; /* the job's reservation, or -1 */
};

static void tally_host(const struct waits *waits, const struct job *job,
		       const struct host *host, unsigned marks, struct tally *t)
{
	double gpus = gres_of(waits, host, waits->state->gpu, false);
	bool required = marks & MARK_REQUIRED;

	widen(t->survey.cpus, host->cpus);
	widen(t->survey.threads, host->threads_per_core);
	widen(t->survey.mem_mib, host->mem_mib);
	t->states_known |= host->state != NULL;
	sum_add(&t->sums[HURDLE_SUITS], host->cpus, gpus, required);
	if (host->state && (host->state->flags & HOST_UNUSABLE))
		return;
	sum_add(&t->sums[HURDLE_UP], host->cpus, gpus, required);
	t->any_reserved |= marks & MARK_RESERVED;
	/* The state tells of a reservation that is itself hidden. */
	if ((marks & MARK_RESERVED) ||
	    (host->state && !job_rules(job)->reservation &&
	     !waits->snapshot->reservation_count &&
	     (host->state->flags & (HOST_RESERVED | HOST_MAINTENANCE))))
		return;
	sum_add(&t->sums[HURDLE_UNRESERVED], host->cpus, gpus, required);
	if (host->state && has_even_part(waits, job, host) &&
	    ((marks & MARK_OWN) || !(host->state->flags & HOST_RESERVED))) {
		t->free++;
		t->free_required += required;
	}
}

static bool is_confined(const struct waits *waits, int own)
{
	const struct reservation *all = waits->snapshot->reservations;

	return own >= 0 && all[own].hosts.count &&
	       !(all[own].flags & RESERVATION_FLEX);
}

static struct tally tally_hosts(const struct waits *waits,
				const struct job *job, double start)
{
	const struct host_set *hosts =
		&partition_rules(waits->model, job->partition)->hosts;
	struct tally t = { { OBSTACLE_UNKNOWN, -1 },
			   .own = mark_hosts(waits, job, start) };

	for (uint32_t i = 0; i < hosts->count; i++) {
		const struct host *host = &waits->snapshot->hosts[hosts->at[i]];
		unsigned marks = waits->state->marks[hosts->at[i]];

		if (!(marks & MARK_EXCLUDED) &&
		    (!is_confined(waits, t.own) || (marks & MARK_OWN)) &&
		    nodes_suit(waits, job, host, false))
			tally_host(waits, job, host, marks, &t);
	}
	return t;
}

/* The first reservation at whose end no other is in a job's way; or -1. */
static int last_in_the_way(const struct waits *waits, const struct job *job)
{
	const struct reservation *all = waits->snapshot->reservations;
	int found = -1;

	for (int i = 0; i < (int)waits->snapshot->reservation_count; i++) {
		struct tally t;

		if (!(all[i].end_time > waits->now) ||
		    (found >= 0 && all[i].end_time >= all[found].end_time))
			continue;
		t = tally_hosts(waits, job, all[i].end_time);
		if (sum_holds(waits, job, &t.sums[HURDLE_UNRESERVED]))
			found = i;
	}
	return found;
}

static struct node_survey make_survey(const struct waits *waits,
				      const struct job *job)
{
	static const enum wait_obstacle at_hurdle[HURDLE_COUNT] = {
		OBSTACLE_NO_SUCH_NODES, OBSTACLE_NODES_DOWN,
		OBSTACLE_RESERVED_NODES
	};
	const struct snapshot *snapshot = waits->snapshot;
	const struct host_set *hosts =
		&partition_rules(waits->model, job->partition)->hosts;
	struct tally t = tally_hosts(waits, job, waits->now);

	if (t.states_known)
		t.survey.obstacle =
			t.free >= fmax(job->nodes, 1) &&
					t.free_required >=
						job_rules(job)->required.count
				? OBSTACLE_NONE
				: OBSTACLE_BUSY_NODES;
	/* The size of the cluster is known only if no node is missing. */
	for (int h = HURDLE_COUNT; h-- > 0 && snapshot->node_group_count;)
		if (hosts->count && !sum_holds(waits, job, &t.sums[h]))
			t.survey.obstacle = at_hurdle[h];
	if (t.any_reserved)
		t.survey.reservation =
			t.survey.obstacle == OBSTACLE_RESERVED_NODES
				? last_in_the_way(waits, job)
				: first_in_the_way(waits, job);
	if (is_confined(waits, t.own) &&
	    t.survey.obstacle != OBSTACLE_NO_SUCH_NODES &&
	    snapshot->reservations[t.own].start_time > waits->now) {
		t.survey.obstacle = OBSTACLE_OWN_RESERVATION;
		t.survey.reservation = t.own;
	}
	return t.survey;
}

void nodes_mark_wanted(struct waits *waits, const struct job *job)
{
	const struct host_set *hosts =
		&partition_rules(waits->model, job->partition)->hosts;
	unsigned char *marks = waits->state->marks;
	unsigned needed = is_confined(waits, mark_hosts(waits, job, waits->now))
				  ? MARK_OWN
				  : 0;

	if (job_rules(job)->required.count >= fmax(job->nodes, 1))
		needed |= MARK_REQUIRED;
	for (uint32_t i = 0; i < hosts->count; i++) {
		const struct host *host = &waits->snapshot->hosts[hosts->at[i]];

		if ((marks[hosts->at[i]] &
		     (needed | MARK_EXCLUDED | MARK_RESERVED)) == needed &&
		    !(host->state && (host->state->flags & HOST_UNUSABLE)) &&
		    nodes_suit(waits, job, host, false) &&
		    !nodes_suit(waits, job, host, true))
			marks[hosts->at[i]] |= MARK_WANTED;
	}
	for (size_t i = 0; i < waits->snapshot->host_count; i++)
		marks[i] &= MARK_WANTED;
}

/* All that a survey depends on. The readers share equal texts and lists. */
struct survey_key {
	const void *pointers[7];
	double figures[13];
};

struct kept_survey {
	struct survey_key key;
	struct node_survey survey;
};

static int compare_keys(const void *left, const void *right)
{
	const struct survey_key *a = left, *b = right;
	int order = memcmp((const void *)a->pointers, (const void *)b->pointers,
			   sizeof(a->pointers));

	for (size_t i = 0; !order && i < COUNT_OF(a->figures); i++)
		order = compare_numbers(a->figures[i], b->figures[i]);
	return order;
}

static struct survey_key key_of(const struct waits *waits,
				const struct job *job)
{
	const struct job_rules *rules = job_rules(job);
	bool in_the_way = false;
	bool magnetic = false;

	for (size_t i = 0; i < waits->snapshot->reservation_count; i++) {
		const struct reservation *r = &waits->snapshot->reservations[i];

		in_the_way |= r->start_time < waits->now + job_least_secs(job);
		magnetic |= r->flags & RESERVATION_MAGNETIC;
	}
	return (struct survey_key){
		{ rules->features, rules->reservation, rules->required.text,
		  rules->excluded.text, rules->gres.items,
		  magnetic ? job->user : NULL, magnetic ? job->account : NULL },
		{ job->partition, job->nodes, job->gpus, cpus_asked(waits, job),
		  mem_asked(waits, job), job->whole_nodes, rules->gres_per_node,
		  rules->max_nodes, rules->node_cpus, rules->cpu_mem_mib,
		  rules->node_mem_mib, rules->gpu_cpus,
		  in_the_way ? job_least_secs(job) : -1 },
	};
}

struct node_survey nodes_survey(struct waits *waits, const struct job *job)
{
	struct kept_survey made = { key_of(waits, job) }, *kept;
	void *found = tfind(&made, &waits->state->surveys, compare_keys);

	if (found)
		return (*(struct kept_survey **)found)->survey;
	made.survey = make_survey(waits, job);
	/* Without memory to keep it, it is only made again. */
	if ((kept = malloc(sizeof(*kept)))) {
		*kept = made;
		if (!tsearch(kept, &waits->state->surveys, compare_keys))
			free(kept);
	}
	return made.survey;
}

void nodes_forget(struct waits *waits)
{
	tdestroy(waits->state->surveys, free);
}

bool waits_share_nodes(struct waits *waits, int partition, int other)
{
	const struct host_set *a =
		&partition_rules(waits->model, partition)->hosts;
	const struct host_set *b = &partition_rules(waits->model, other)->hosts;
	signed char *known;

	if (partition == other || partition < 0 || other < 0)
		return partition == other;
	if (!a->count || !b->count)
		return a->text && !compare_names(a->text, b->text);
	known = &waits->state->overlaps[(size_t)partition *
						waits->model->partition_count +
					(size_t)other];
	if (!*known) {
		*known = -1;
		memset(waits->state->marks, 0, waits->snapshot->host_count);
		mark(waits, a, MARK_OWN);
		for (uint32_t i = 0; i < b->count; i++)
			if (waits->state->marks[b->at[i]])
				*known = 1;
	}
	return *known > 0;
}

const struct host *waits_down_node(struct waits *waits, size_t row,
				   size_t *count)
{
	const struct job *job = &waits->model->jobs[row];
	const struct job_rules *rules = job_rules(job);
	const struct host_set *sets[] = {
		&rules->required,
		&partition_rules(waits->model, job->partition)->hosts
	};
	const struct host *first = NULL;

	*count = 0;
	for (size_t s = 0; s < COUNT_OF(sets) && !first; s++)
		for (uint32_t i = 0; i < sets[s]->count; i++) {
			const struct host *host =
				&waits->snapshot->hosts[sets[s]->at[i]];

			if (!host->state ||
			    !(host->state->flags & HOST_UNUSABLE) ||
			    !nodes_suit(waits, job, host, false))
				continue;
			first = first ? first : host;
			++*count;
		}
	return first;
}
