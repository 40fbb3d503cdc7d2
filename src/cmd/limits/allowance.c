#include "config.h"

#include "cmd/limits/allowance.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/decay.h"
#include "util/array.h"
#include "util/compare.h"
#include "util/suggest.h"
#include "util/units.h"

bool account_is_within(const struct snapshot *snapshot, const char *account,
		       const char *top)
{
	const struct limits *limits = snapshot->limits;
	const struct model *model = snapshot->model;
	int at = limits_find(limits, OWNER_ASSOC, account, NULL, NULL);

	if (!compare_names(account, top))
		return true;
	if (at >= 0) {
		while (at >= 0 && strcmp(limits->owners[at].name, top) != 0)
			at = limits->owners[at].parent;
		return at >= 0;
	}
	for (size_t i = 0; at < 0 && i < model->assoc_count; i++)
		if (!compare_names(model->assocs[i].account, account))
			at = (int)i;
	while (at >= 0 && compare_names(model->assocs[at].account, top) != 0)
		at = model->assocs[at].parent;
	return at >= 0;
}

static bool is_subject(const struct allowance_query *query, const char *account,
		       const char *user)
{
	return !compare_names(user, query->user) &&
	       (!query->account || !compare_names(account, query->account));
}

static bool offer(const struct allowance_query *query, struct suggestion *near,
		  const char *account, const char *user)
{
	if (query->user ? user : account)
		suggest_offer(near, query->user ? user : account);
	return is_subject(query, account, query->user ? user : NULL);
}

static int check_subject(const struct snapshot *snapshot,
			 const struct allowance_query *query, struct diag *err)
{
	const struct limits *limits = snapshot->limits;
	const struct model *model = snapshot->model;
	struct suggestion near = { .typed = query->user ? query->user
							: query->account };
	bool live = snapshot->seen & SEEN_LIVE;
	const char *hidden = snapshot_setting(snapshot, "PrivateData");
	bool private = live && !(snapshot->seen & SEEN_AS_OPERATOR) &&
		       (name_list_has(hidden, "usage") ||
			name_list_has(hidden, "users") ||
			name_list_has(hidden, "accounts"));
	bool found = query->user && !model->assoc_count &&
		     !(limits && limits->lists_assocs) &&
		     (limits || model->partition_count);

	for (size_t i = 0; limits && !found && i < limits->owner_count; i++)
		found = limits->owners[i].kind == OWNER_ASSOC &&
			offer(query, &near, limits->owners[i].name,
			      limits->owners[i].user);
	for (size_t i = 0; !found && i < model->assoc_count; i++)
		found = offer(query, &near, model->assocs[i].account,
			      model->assocs[i].user);
	for (size_t i = 0; !found && i < model->job_count; i++)
		found = offer(query, &near, model->jobs[i].account,
			      model->jobs[i].user);
	if (found)
		return 0;
	if (query->user && query->account)
		return diag_fail(err, "%s no user '%s' in account '%s'",
				 live ? "Slurm shows you" : "the input has",
				 query->user, query->account);
	return diag_fail(err, "%s no %s '%s'%s",
			 live ? "Slurm shows you" : "the input has",
			 query->user ? "user" : "account", near.typed,
			 private ? ", and hides other people's (PrivateData)"
			 : live && query->user ? ""
					       : suggest_text(&near));
}

/* Without the list of its QOS, an association may have any. */
static bool may_use_qos(const struct waits *waits,
			const struct limit_owner *assoc, int qos)
{
	return qos < 0 || !assoc->qos_names ||
	       name_list_has(assoc->qos_names, waits->model->qoses[qos].name);
}

/* A partition counts for an account if it takes one of those below it. */
static bool is_closed(const struct allowance *a, struct job job)
{
	const struct snapshot *snapshot = a->waits->snapshot;
	const struct limits *limits = a->query.user ? NULL : snapshot->limits;
	bool closed = waits_partition_is_closed(a->waits, &job);

	for (size_t i = 0; closed && limits && i < limits->owner_count; i++) {
		job.account = limits->owners[i].name;
		closed = limits->owners[i].kind != OWNER_ASSOC ||
			 limits->owners[i].user ||
			 !account_is_within(snapshot, job.account,
					    a->query.account) ||
			 waits_partition_is_closed(a->waits, &job);
	}
	return closed;
}

static int add_kinds_of_job(struct allowance *a,
			    const struct limit_owner *assoc)
{
	const struct model *model = a->waits->model;
	const struct limits *limits = a->waits->snapshot->limits;
	struct job job;

	job_init(&job);
	job.account = assoc->name;
	job.user = assoc->user;
	for (job.partition = model->partition_count ? 0 : -1;
	     job.partition < (int)model->partition_count; job.partition++)
		for (job.qos = model->qos_count ? 0 : -1;
		     job.qos < (int)model->qos_count; job.qos++) {
			const char *name =
				job.partition < 0
					? NULL
					: model->partitions[job.partition].name;
			int charged = limits_assoc_of(limits, job.account,
						      job.user, name);

			if ((name && limits && charged >= 0 &&
			     &limits->owners[charged] != assoc &&
			     assoc->name) ||
			    !may_use_qos(a->waits, assoc, job.qos) ||
			    is_closed(a, job))
				continue;
			a->open_partitions[job.partition + !name] = true;
			a->open_qoses[job.qos + (job.qos < 0)] = true;
			if (limit_fills_add(a->waits, job.account, job.user,
					    job.partition, job.qos,
					    &a->fills) < 0)
				return -1;
		}
	return 0;
}

/* In an account's view, a limit on each user has no one figure of use. */
static void drop_personal_use(struct limit_fills *fills)
{
	for (size_t i = 0; i < fills->count; i++) {
		struct limit_fill *fill = &fills->items[i];
		enum limit_scope scope = limit_types[fill->limit.kind].scope;

		if (scope == SCOPE_USER || scope == SCOPE_ASSOC)
			fill->limit.used = fill->limit.promised =
				fill->fraction = NAN;
	}
}

/* Whether a limit is of an account's sub-accounts or members, and has no row
 * yet. Of limits on each user, those are shown that stop a job. */
static bool lies_below(const struct allowance *a, const struct limit_fill *fill)
{
	const struct snapshot *snapshot = a->waits->snapshot;
	const struct limit_owner *owner =
		&snapshot->limits->owners[fill->limit.owner];
	const char *account =
		owner->kind == OWNER_QOS ? fill->account : owner->name;

	if (fill->user && !owner->user)
		return fill->waiting && fill->account &&
		       account_is_within(snapshot, fill->account,
					 a->query.account);
	return account &&
	       (owner->user || strcmp(account, a->query.account) != 0) &&
	       account_is_within(snapshot, account, a->query.account);
}

static int add_limits_below(struct allowance *a)
{
	struct limit_fills all = { 0 };
	int status = limit_fills_all(a->waits, &all);

	for (size_t i = 0; status == 0 && i < all.count; i++) {
		const struct limit_fill *fill = &all.items[i];

		if (!lies_below(a, fill))
			continue;
		status = ARRAY_RESERVE(a->fills.items, a->fills.room,
				       a->fills.count + 1);
		if (status == 0)
			a->fills.items[a->fills.count++] = *fill;
	}
	free(all.items);
	return status;
}

static int by_owner(const void *left, const void *right)
{
	const struct limit_fill *a = left, *b = right;
	int order = (int)a->limit.owner_kind - (int)b->limit.owner_kind;

	if (!order)
		order = compare_names(a->owner, b->owner);
	if (!order)
		order = a->limit.owner - b->limit.owner;
	if (!order)
		order = (int)b->limit.kind - (int)a->limit.kind;
	if (!order)
		order = a->limit.tres - b->limit.tres;
	return order ? order : a->limit.counter - b->limit.counter;
}

static int find_limits(struct allowance *a)
{
	const struct limits *limits = a->waits->snapshot->limits;
	bool any = false;

	for (size_t i = 0; limits && i < limits->owner_count; i++) {
		const struct limit_owner *owner = &limits->owners[i];

		if (owner->kind != OWNER_ASSOC ||
		    !is_subject(&a->query, owner->name, owner->user))
			continue;
		any = true;
		if (add_kinds_of_job(a, owner) < 0)
			return -1;
	}
	a->subject_unlisted = !any && limits && limits->lists_assocs;
	if (!any && add_kinds_of_job(a, &(struct limit_owner){
						.name = a->query.account,
						.user = a->query.user }) < 0)
		return -1;
	if (!a->query.user) {
		drop_personal_use(&a->fills);
		if (add_limits_below(a) < 0)
			return -1;
	}
	ARRAY_SORT(a->fills.items, a->fills.count, by_owner);
	return 0;
}

struct allowance *allowance_create(const struct snapshot *snapshot,
				   const struct allowance_query *query,
				   struct diag *err)
{
	const struct model *model = snapshot->model;
	struct allowance *a;

	if (check_subject(snapshot, query, err) < 0)
		return NULL;
	if ((a = calloc(1, sizeof(*a))))
		a->query = *query;
	if (a && (a->waits = waits_create(snapshot)) &&
	    (a->open_partitions =
		     array_create(model->partition_count + 1, sizeof(bool))) &&
	    (a->open_qoses =
		     array_create(model->qos_count + 1, sizeof(bool))) &&
	    find_limits(a) == 0 && prices_find(a) == 0 && members_find(a) == 0)
		return a;
	allowance_destroy(a);
	(void)diag_no_memory(err);
	return NULL;
}

void allowance_destroy(struct allowance *allowance)
{
	if (!allowance)
		return;
	waits_destroy(allowance->waits);
	free(allowance->fills.items);
	free(allowance->open_partitions);
	free(allowance->open_qoses);
	free(allowance->prices);
	free(allowance->members);
	free(allowance);
}

bool allowance_is_allocation(const struct limit_fill *fill)
{
	return fill->limit.kind == LIMIT_GRP_TRES_MINS ||
	       fill->limit.kind == LIMIT_GRP_WALL;
}

/* Use tends to the level at which it fades as fast as it is added to. */
struct run_out allowance_run_out(const struct allowance *allowance,
				 const struct limit_fill *fill)
{
	const struct waits *waits = allowance->waits;
	const struct policy *policy = &waits->snapshot->policy;
	const struct limit_standing *limit = &fill->limit;
	bool kept = limit->owner_kind == OWNER_QOS &&
		    (qos_rules(waits->model,
			       model_find_qos(waits->model, fill->owner))
			     ->flags &
		     QOS_NO_DECAY);
	double fading =
		kept ? 0
		     : -log(decay_factor(policy->half_life_secs, MINUTE_SECS));
	struct run_out out = { NAN, NAN, NAN };
	double mins, level, reset;

	if (!allowance_is_allocation(fill) || isnan(limit->used))
		return out;
	out.rate = limit_fill_rate(waits, fill);
	level = out.rate / fading;
	if (limit->used >= limit->allowed)
		mins = 0;
	else if (fading > 0)
		mins = level > limit->allowed ? log((level - limit->used) /
						    (level - limit->allowed)) /
							fading
					      : INFINITY;
	else
		mins = (limit->allowed - limit->used) / out.rate;
	if (!isfinite(mins) || isnan(waits->now))
		return out;
	reset = kept ? 0
		     : (double)decay_next_reset(policy->reset,
						(time_t)waits->now);
	out.time = floor(waits->now + mins * MINUTE_SECS);
	if (reset > 0 && reset < out.time)
		out = (struct run_out){ out.rate, NAN, reset };
	return out;
}
