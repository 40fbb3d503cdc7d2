/* Which limits apply to a kind of job: Slurm's order of precedence. */
#include "config.h"

#include "core/limits/book_private.h"

#include <math.h>
#include <search.h>
#include <stdlib.h>

#include "core/limits/rules.h"
#include "core/snapshot.h"
#include "util/array.h"
#include "util/compare.h"
#include "util/units.h"

struct limit_book *limit_book_create(const struct limits *limits,
				     const struct model *model,
				     enum book_opening opening,
				     double half_life_secs, double now)
{
	struct limit_book *book = malloc(sizeof(*book));

	if (limits && !(limits->enforce & ENFORCE_LIMITS))
		limits = NULL;
	if (book)
		*book = (struct limit_book){
			.limits = limits,
			.model = model,
			.opening = opening,
			.half_life_secs = half_life_secs,
			.opening_time = now,
			.safe = limits && (limits->enforce & ENFORCE_SAFE),
			.node_tres = model_find_tres(model, "node"),
		};
	return book;
}

static void free_chain(void *pointer)
{
	struct limit_chain *chain = pointer;

	free(chain->links);
	free((void *)chain->counters);
	free(chain);
}

static void free_counter(void *pointer)
{
	struct limit_counter *counter = pointer;

	free(counter->node_jobs);
	free(counter);
}

void limit_book_destroy(struct limit_book *book)
{
	if (!book)
		return;
	tdestroy(book->chains, free_chain);
	tdestroy(book->counters, free_counter);
	free((void *)book->numbered);
	free(book);
}

static int compare_counters(const void *left, const void *right)
{
	const struct limit_counter *a = left, *b = right;

	if (a->owner != b->owner)
		return a->owner - b->owner;
	if (a->kind != b->kind)
		return (int)a->kind - (int)b->kind;
	return a->tres != b->tres ? a->tres - b->tres
				  : compare_names(a->who, b->who);
}

/* Only the use of those whose own associations are not listed is ever left out
 * of a QOS, so for a listed user none is. */
static void open_counter(const struct limit_book *book,
			 struct limit_counter *counter, bool user_listed)
{
	const struct limit_type *type = &limit_types[counter->kind];
	const struct limit_owner *owner = &book->limits->owners[counter->owner];
	const struct limit_uses *uses =
		limit_uses_find(owner, type->scope, counter->who);
	double amount = limit_use_get(uses, type->measure, counter->tres);
	int qos = owner->kind == OWNER_QOS
			  ? model_find_qos(book->model, owner->name)
			  : -1;

	counter->measure = type->measure;
	counter->never_resets =
		qos_rules(book->model, qos)->flags & QOS_NO_DECAY;
	counter->half_life_secs =
		counter->never_resets ? 0 : book->half_life_secs;
	counter->spent_time = book->opening_time;
	/* An account's row says nothing of one user's association. */
	counter->recorded = book->opening == BOOK_AS_RECORDED &&
			    owner->has_use &&
			    (uses || user_listed || !owner->uses_left_out) &&
			    !(type->scope == SCOPE_ASSOC && counter->who);
	if (type->measure == USE_WALL || type->measure == USE_SPENT_MINS)
		counter->spent_mins =
			book->was_reset && !counter->never_resets ? 0 : amount;
	else if (counter->recorded)
		counter->held = amount;
	counter->opening_run_mins =
		limit_use_get(uses, USE_RUN_MINS, counter->tres);
}

static struct limit_counter *
counter_for(struct limit_book *book, struct limit_counter key, bool user_listed)
{
	struct limit_counter *counter;
	void *found = tfind(&key, &book->counters, compare_counters);

	if (found)
		return *(struct limit_counter **)found;
	if (ARRAY_RESERVE(book->numbered, book->counter_room,
			  book->counter_count + 1) < 0 ||
	    !(counter = malloc(sizeof(*counter))))
		return NULL;
	*counter = key;
	if (!tsearch(counter, &book->counters, compare_counters)) {
		free(counter);
		return NULL;
	}
	open_counter(book, counter, user_listed);
	counter->number = (int)book->counter_count;
	return book->numbered[book->counter_count++] = counter;
}

/* A chain's owners, while it is being built. */
struct builder {
	struct limit_chain *chain;
	const struct limits *limits;
	int job_qos;   /* in the model */
	int qoses[2];  /* in the model, in order of precedence */
	int owners[2]; /* the same among the limits' owners */
	int assoc;
	double limit_factor;
};

static double usage_factor(const struct model *model, int qos)
{
	return qos >= 0 && model->qoses[qos].usage_factor >= 0
		       ? model->qoses[qos].usage_factor
		       : 1;
}

static double time_scale(const struct model *model, int qos)
{
	return qos_rules(model, qos)->flags & QOS_USAGE_FACTOR_SAFE
		       ? usage_factor(model, qos)
		       : 1;
}

static int add_link(struct limit_chain *chain, struct limit_link link)
{
	enum limit_measure measure = limit_types[link.kind].measure;

	if (ARRAY_PUSH(chain->links, chain->link_count, chain->link_room,
		       link) < 0)
		return -1;
	chain->timed |= measure == USE_WALL || measure == USE_RUN_MINS ||
			measure == USE_SPENT_MINS;
	return 0;
}

static int add_counter(struct builder *b, struct limit_link *link)
{
	struct limit_chain *chain = b->chain;
	const struct limit_owner *assoc =
		b->assoc < 0 ? NULL : &b->limits->owners[b->assoc];
	struct limit_counter key = { link->owner, link->tres, link->kind };

	switch (limit_types[link->kind].scope) {
	case SCOPE_ASSOC:
		key.owner = b->assoc;
		key.who = b->limits->owners[b->assoc].user ? NULL : chain->user;
		break;
	case SCOPE_USER:
		key.who = chain->user;
		break;
	case SCOPE_ACCOUNT:
		key.who = chain->account;
		break;
	case SCOPE_GROUP:
		break;
	}
	if (!(link->counter =
		      counter_for(chain->book, key,
				  assoc && assoc->user && assoc->has_use)) ||
	    ARRAY_PUSH(chain->counters, chain->counter_count,
		       chain->counter_room, link->counter) < 0)
		return -1;
	return 0;
}

/* The kind that stands for all which switch each other off across QOS and
 * association. */
static enum limit_kind assoc_kind_of(enum limit_kind kind)
{
	switch (kind) {
	case LIMIT_MAX_JOBS_PER_ACCOUNT:
	case LIMIT_MAX_JOBS_PER_USER:
		return LIMIT_MAX_JOBS;
	case LIMIT_MAX_SUBMIT_PER_ACCOUNT:
	case LIMIT_MAX_SUBMIT_PER_USER:
		return LIMIT_MAX_SUBMIT;
	default:
		return kind;
	}
}

/* Whether a link that the chain has already takes the place of this one. */
static bool is_switched_off(const struct limit_chain *chain,
			    const struct limit_link *link)
{
	enum limit_stage stage = limit_types[link->kind].stage;

	for (size_t i = 0; i < chain->link_count; i++) {
		const struct limit_link *first = &chain->links[i];

		if (stage == STAGE_ACCRUE &&
		    limit_types[first->kind].stage == stage)
			return true;
		if (first->owner_kind == OWNER_QOS &&
		    first->tres == link->tres &&
		    (first->kind == link->kind ||
		     assoc_kind_of(first->kind) == link->kind))
			return true;
	}
	return false;
}

/* Whether an association nearer to the job has its own value for a limit. */
static bool is_overridden(const struct builder *b, int owner,
			  const struct limit *limit)
{
	const struct limit_owner *owners = b->limits->owners;

	if (owners[owner].kind != OWNER_ASSOC ||
	    limit_types[limit->kind].scope != SCOPE_ASSOC)
		return false;
	for (int at = b->assoc; at != owner; at = owners[at].parent)
		if (!isnan(limit_get(&owners[at], limit->kind, limit->tres)))
			return true;
	return false;
}

/* Add one owner's limits of a stage. qos is the owner if that is a QOS, and
 * else the job's. */
static int add_limits(struct builder *b, int owner, int qos,
		      enum limit_stage stage)
{
	const struct limit_owner *from = &b->limits->owners[owner];
	const struct model *model = b->chain->book->model;

	for (size_t i = 0; i < from->limit_count; i++) {
		const struct limit *limit = &from->limits[i];
		struct limit_link link = {
			limit->kind,
			limit->tres,
			owner,
			from->kind,
			limit->allowed,
			time_scale(model, stage == STAGE_AFTER_NODES
						  ? b->job_qos
						  : qos),
			usage_factor(model, qos) == 0,
		};

		if (limit_types[link.kind].stage != stage ||
		    is_overridden(b, owner, limit))
			continue;
		if (from->kind == OWNER_ASSOC && b->limit_factor > 0 &&
		    (link.kind == LIMIT_GRP_TRES ||
		     link.kind == LIMIT_MAX_TRES))
			link.allowed = floor(link.allowed * b->limit_factor);
		if (limit_types[link.kind].measure < USE_SHARED_COUNT &&
		    add_counter(b, &link) < 0)
			return -1;
		if (!is_switched_off(b->chain, &link) &&
		    add_link(b->chain, link) < 0)
			return -1;
	}
	return 0;
}

static int add_stage(struct builder *b, enum limit_stage stage)
{
	for (int i = 0; i < 2; i++)
		if (b->owners[i] >= 0 &&
		    (stage != STAGE_ACCRUE || b->qoses[i] == b->job_qos) &&
		    add_limits(b, b->owners[i], b->qoses[i], stage) < 0)
			return -1;
	for (int at = b->assoc, depth = 0; at >= 0 && depth <= LIMIT_DEPTH;
	     at = b->limits->owners[at].parent, depth++)
		if (add_limits(b, at, b->job_qos, stage) < 0)
			return -1;
	return 0;
}

static int add_partition_limits(const struct builder *b)
{
	struct limit_chain *chain = b->chain;
	const struct model *model = chain->book->model;
	const struct partition_rules *rules =
		partition_rules(model, chain->partition);
	const struct {
		enum limit_kind kind;
		double allowed;
		unsigned lifted_by;
	} own[] = {
		{ LIMIT_PARTITION_MAX_NODES, rules->max_nodes,
		  QOS_PARTITION_MAX_NODES },
		{ LIMIT_PARTITION_MIN_NODES,
		  rules->min_nodes > 1 ? rules->min_nodes : NAN,
		  QOS_PARTITION_MIN_NODES },
		{ LIMIT_PARTITION_MAX_TIME,
		  ceil(model->partitions[chain->partition].max_time_secs /
		       MINUTE_SECS),
		  QOS_PARTITION_TIME_LIMIT },
	};

	for (size_t i = 0; i < COUNT_OF(own); i++)
		if (isfinite(own[i].allowed) &&
		    !(qos_rules(model, b->job_qos)->flags & own[i].lifted_by) &&
		    add_link(chain,
			     (struct limit_link){
				     own[i].kind, -1, chain->partition,
				     OWNER_PARTITION, own[i].allowed, 1 }) < 0)
			return -1;
	return 0;
}

/* A job that names no QOS gets its association's default. */
static const char *job_qos_name(const struct builder *b)
{
	if (b->chain->qos >= 0)
		return b->chain->book->model->qoses[b->chain->qos].name;
	return b->assoc >= 0 && b->limits->owners[b->assoc].default_qos
		       ? b->limits->owners[b->assoc].default_qos
		       : "normal";
}

static void find_owners(struct builder *b)
{
	const struct limit_chain *chain = b->chain;
	const struct model *model = chain->book->model;
	const char *names[2];
	bool job_first;

	b->assoc = limits_assoc_of(
		b->limits, chain->account, chain->user,
		chain->partition < 0
			? NULL
			: model->partitions[chain->partition].name);
	b->job_qos = model_find_qos(model, job_qos_name(b));
	job_first = qos_rules(model, b->job_qos)->flags & QOS_OVER_PART_QOS;
	names[!job_first] = job_qos_name(b);
	names[job_first] = partition_rules(model, chain->partition)->qos;
	if (!compare_names(names[0], names[1]))
		names[1] = NULL;
	b->limit_factor = NAN;
	for (int i = 0; i < 2; i++) {
		b->qoses[i] = names[i] ? model_find_qos(model, names[i]) : -1;
		b->owners[i] =
			limits_find(b->limits, OWNER_QOS, names[i], NULL, NULL);
		if (isnan(b->limit_factor))
			b->limit_factor =
				qos_rules(model, b->qoses[i])->limit_factor;
	}
}

static int build_chain(struct limit_chain *chain)
{
	struct builder b = { chain, chain->book->limits };

	find_owners(&b);
	chain->usage_factor = usage_factor(chain->book->model, b.job_qos);
	if (add_stage(&b, STAGE_SUBMIT) < 0 || add_stage(&b, STAGE_ACCRUE) < 0)
		return -1;
	chain->first_stopper = chain->link_count;
	if ((chain->partition >= 0 && add_partition_limits(&b) < 0) ||
	    add_stage(&b, STAGE_BEFORE_NODES) < 0)
		return -1;
	return add_stage(&b, STAGE_AFTER_NODES);
}

static int compare_chains(const void *left, const void *right)
{
	const struct limit_chain *a = left, *b = right;
	int order = a->partition != b->partition ? a->partition - b->partition
						 : a->qos - b->qos;

	if (!order)
		order = compare_names(a->user, b->user);
	return order ? order : compare_names(a->account, b->account);
}

struct limit_chain *limit_book_chain(struct limit_book *book,
				     const char *account, const char *user,
				     int partition, int qos)
{
	struct limit_chain key = { account, user, partition, qos, book },
			   *chain;
	void *found = tfind(&key, &book->chains, compare_chains);

	if (found)
		return *(struct limit_chain **)found;
	if (!(chain = malloc(sizeof(*chain))))
		return NULL;
	*chain = key;
	if (build_chain(chain) == 0 &&
	    tsearch(chain, &book->chains, compare_chains))
		return chain;
	free_chain(chain);
	return NULL;
}
