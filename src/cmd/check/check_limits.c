/* Checks of the limits of associations and QOS. */
#include "config.h"

#include "cmd/check/checker.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/limits/book.h"
#include "core/limits/rules.h"
#include "util/array.h"
#include "util/compare.h"
#include "analysis/wait/race.h"
#include "render/output/limit_words.h"

#define NEEDS_LIMITS "the limits (scontrol -o show assoc_mgr)"

/* The limits that Slurm enforces, or NULL. */
static const struct limits *enforced_limits(struct checker *c)
{
	const struct limits *limits = c->input->limits;

	if (!limits || !limits->lists_assocs || !limits->lists_qoses)
		checker_lacks(c, NEEDS_LIMITS);
	return limits && (limits->enforce & ENFORCE_LIMITS) ? limits : NULL;
}

static const char *owner_text(struct checker *c,
			      const struct limit_owner *owner)
{
	if (owner->user)
		return checker_text(c, "user %s/%s", owner->name, owner->user);
	return checker_text(c, "%s %s",
			    owner->kind == OWNER_QOS ? "QOS" : "account",
			    owner->name);
}

/* "GrpTRES=gres/gpu=8 of account vision" */
static const char *limit_text(struct checker *c,
			      const struct limit_owner *owner,
			      const struct limit *limit)
{
	return checker_text(
		c, "%s=%s%s%.0f of %s", limit_types[limit->kind].name,
		limit->tres < 0 ? "" : c->model->tres_names[limit->tres],
		limit->tres < 0 ? "" : "=", limit->allowed,
		owner_text(c, owner));
}

/* Whether a limit caps the TRES that are held at one time. */
static bool caps_holding(const struct limit *limit)
{
	const struct limit_type *type = &limit_types[limit->kind];

	return !type->is_minimum &&
	       (type->measure == USE_TRES || type->measure == USE_JOB_TRES);
}

/* At least what the cluster has of a TRES: partitions may share nodes. NAN if
 * unknown, or if it is not a TRES of nodes. */
static double cluster_most(struct checker *c, int tres)
{
	const char *name = tres < 0 ? "" : c->model->tres_names[tres];
	double sum = 0;

	if ((strcmp(name, "cpu") != 0 && strcmp(name, "node") != 0 &&
	     strncmp(name, "gres/", strlen("gres/")) != 0) ||
	    !checker_has_partitions(c))
		return NAN;
	for (size_t i = 0; i < c->model->partition_count; i++)
		sum += tres_list_get(&c->model->partitions[i].tres, tres);
	return sum;
}

static void seek_contradiction(struct checker *c,
			       const struct limit_owner *owner,
			       const struct limit *least)
{
	const char *rival = NULL;

	for (size_t i = 0; !rival && i < owner->limit_count; i++) {
		const struct limit *most = &owner->limits[i];

		if (caps_holding(most) && most->tres == least->tres &&
		    most->allowed < least->allowed)
			rival = limit_text(c, owner, most);
	}
	if (!rival && cluster_most(c, least->tres) < least->allowed)
		rival = "what the cluster has";
	if (rival) {
		checker_find(c, "%s is above %s, so no job can meet it.",
			     limit_text(c, owner, least), rival);
		checker_remedy(c, "Change one of the two with sacctmgr.");
	}
}

void check_limit_met(struct checker *c)
{
	const struct limits *limits = enforced_limits(c);

	for (size_t i = 0; limits && i < limits->owner_count; i++) {
		const struct limit_owner *owner = &limits->owners[i];

		for (size_t k = 0; k < owner->limit_count; k++)
			if (limit_types[owner->limits[k].kind].is_minimum)
				seek_contradiction(c, owner, &owner->limits[k]);
	}
}

/* The partitions' own limits count here too, so no listing of limits is needed
 * to find something. */
void check_limit_jobs(struct checker *c)
{
	struct name_list jobs = { 0 };
	struct race race;
	PROSE(first);

	enforced_limits(c);
	if (!(c->input->snapshot->seen & SEEN_JOBS))
		checker_lacks(c, NEEDS_JOBS);
	c->failed |= race_begin(&race, c->input->snapshot, c->model,
				c->input->limits) < 0;
	for (size_t i = 0; !c->failed && i < c->model->job_count; i++) {
		const struct wait *wait = &race.waits->rows[i];

		if (race.waits->best[i] != i || !wait->never ||
		    wait->sight != SIGHT_CHECKED ||
		    wait->limit.fit != FITS_NEVER)
			continue;
		names_add(&jobs,
			  checker_text(c, "%s",
				       job_name_of(&c->model->jobs[i]).text));
		if (jobs.count > 1)
			continue;
		prose_add(&first, "Job %s asks for %s, but ", jobs.shown[0],
			  word_limit_amount(c->model, &wait->limit,
					    wait->limit.requested)
				  .text);
		prose_limit(&first, race.waits, &wait->limit);
	}
	race_release(&race);
	if (jobs.count > 0) {
		checker_find(c, "%s.%s%s%s", first.text,
			     jobs.count > 1 ? " In all, jobs " : " It",
			     jobs.count > 1 ? names_text(c, &jobs) : "",
			     " would wait for ever.");
		checker_remedy(c, "Tell the owners; 'sticket why JOB' says "
				  "what would help. To refuse such jobs when "
				  "they are submitted, give the QOS the flag "
				  "DenyOnLimit, and set EnforcePartLimits.");
	}
}

/* Why jobs can never hold as much as a limit allows; or NULL. An inherited Max
 * is a default for many accounts, and need not suit each. */
static const char *tighter_bound(struct checker *c, const struct limits *limits,
				 const struct limit_owner *owner,
				 const struct limit *limit)
{
	const struct limit_owner *above = owner;

	if (limit->kind != LIMIT_GRP_TRES && owner->kind != OWNER_QOS)
		return NULL;
	if (caps_holding(limit) && cluster_most(c, limit->tres) > 0 &&
	    cluster_most(c, limit->tres) < limit->allowed)
		return "the whole cluster";
	for (int depth = 0; above->parent >= 0 && depth < LIMIT_DEPTH;
	     depth++) {
		struct limit bound = { LIMIT_GRP_TRES, limit->tres };

		above = &limits->owners[above->parent];
		bound.allowed = limit_get(above, bound.kind, bound.tres);
		if (bound.allowed < limit->allowed)
			return limit_text(c, above, &bound);
	}
	return NULL;
}

void check_limit_reach(struct checker *c)
{
	const struct limits *limits = enforced_limits(c);
	struct name_list found = { 0 };

	for (size_t i = 0; limits && i < limits->owner_count; i++) {
		const struct limit_owner *owner = &limits->owners[i];

		for (size_t k = 0; k < owner->limit_count; k++) {
			const struct limit *limit = &owner->limits[k];
			const char *bound =
				tighter_bound(c, limits, owner, limit);

			if (bound)
				names_add(&found,
					  checker_text(
						  c, "%s (above %s)",
						  limit_text(c, owner, limit),
						  bound));
		}
	}
	if (found.count > 0) {
		checker_find(c,
			     "Jobs can never reach %s. Users are told of more "
			     "than they can have.",
			     names_text(c, &found));
		checker_remedy(c, "Lower or remove each with sacctmgr, or "
				  "raise the limit above it.");
	}
}

/* One limit of a QOS, and the tighter ones that it has been seen to replace. */
struct override {
	int qos;
	struct limit limit;
	struct name_list replaced;
};

struct search {
	struct checker *c;
	const struct limits *limits;
	struct limit_book *book;
	struct override *overrides;
	size_t count, room;
	bool *told; /* for each owner and kind of limit */
};

static void add_override(struct search *search,
			 const struct limit_standing *winner, int owner,
			 const struct limit *limit)
{
	bool *told =
		&search->told[(size_t)owner * LIMIT_KIND_COUNT + limit->kind];
	size_t at = 0;

	if (*told)
		return;
	*told = true;
	while (at < search->count &&
	       (search->overrides[at].qos != winner->owner ||
		search->overrides[at].limit.kind != winner->kind ||
		search->overrides[at].limit.tres != winner->tres))
		at++;
	if (ARRAY_RESERVE(search->overrides, search->room, at + 1) < 0) {
		search->c->failed = true;
		return;
	}
	if (at == search->count)
		search->overrides[search->count++] =
			(struct override){ winner->owner,
					   { winner->kind, winner->tres,
					     winner->allowed } };
	names_add(&search->overrides[at].replaced,
		  limit_text(search->c, &search->limits->owners[owner], limit));
}

/* The QOS's limit that a chain has in place of an owner's, if it lacks that. A
 * QOS's count of jobs for each user or account stands for an association's. */
static bool find_winner(struct limit_chain *chain, int owner,
			const struct limit *limit,
			struct limit_standing *winner)
{
	const struct limit_type *type = &limit_types[limit->kind];
	bool found = false;

	for (size_t i = 0; i < limit_chain_count(chain); i++) {
		struct limit_standing at =
			limit_chain_standing(chain, i, NULL, 0);
		const struct limit_type *other = &limit_types[at.kind];

		if (at.owner_kind == OWNER_PARTITION || at.tres != limit->tres)
			continue;
		if (at.owner == owner && at.kind == limit->kind)
			return false;
		if (!found && at.owner_kind == OWNER_QOS &&
		    (at.kind == limit->kind ||
		     (type->scope == SCOPE_ASSOC && !type->of_tres &&
		      other->scope != SCOPE_GROUP &&
		      other->measure == type->measure))) {
			*winner = at;
			found = true;
		}
	}
	return found;
}

/* Note the limits of an owner in whose place a chain has a looser one. */
static void compare_owner(struct search *search, struct limit_chain *chain,
			  int owner)
{
	const struct limit_owner *from = &search->limits->owners[owner];

	for (size_t i = 0; i < from->limit_count; i++) {
		const struct limit *limit = &from->limits[i];
		struct limit_standing winner = { 0 };

		if (find_winner(chain, owner, limit, &winner) &&
		    (limit_types[limit->kind].is_minimum
			     ? winner.allowed < limit->allowed
			     : winner.allowed > limit->allowed))
			add_override(search, &winner, owner, limit);
	}
}

static bool sets_limits(const struct limits *limits, int owner)
{
	return owner >= 0 && limits->owners[owner].limit_count > 0;
}

static void try_kind_of_job(struct search *search, int user, int partition,
			    int qos)
{
	const struct limits *limits = search->limits;
	const struct model *model = search->c->model;
	const struct partition_rules *rules = partition_rules(model, partition);
	const char *name = model->qoses[qos].name;
	const int qoses[] = {
		limits_find(limits, OWNER_QOS, name, NULL, NULL),
		limits_find(limits, OWNER_QOS, rules->qos, NULL, NULL),
	};
	struct limit_chain *chain;

	if (!sets_limits(limits, qoses[0]) && !sets_limits(limits, qoses[1]))
		return;
	if ((rules->allow_qos && !name_list_has(rules->allow_qos, name)) ||
	    name_list_has(rules->deny_qos, name))
		return;
	chain = limit_book_chain(search->book, limits->owners[user].name,
				 limits->owners[user].user, partition, qos);
	search->c->failed |= !chain;
	for (size_t i = 0; chain && i < COUNT_OF(qoses); i++)
		if (qoses[i] >= 0)
			compare_owner(search, chain, qoses[i]);
	for (int at = user, depth = 0; chain && at >= 0 && depth <= LIMIT_DEPTH;
	     at = limits->owners[at].parent, depth++)
		compare_owner(search, chain, at);
}

/* Whether a user's jobs meet the limits that those of the one before it do. */
static bool is_like_last(const struct limit_owner *user)
{
	const struct limit_owner *last = user - 1;

	if (!last->user || last->parent != user->parent ||
	    last->limit_count != user->limit_count ||
	    compare_names(last->qos_names, user->qos_names) != 0)
		return false;
	for (size_t i = 0; i < user->limit_count; i++)
		if (limit_get(last, user->limits[i].kind,
			      user->limits[i].tres) != user->limits[i].allowed)
			return false;
	return true;
}

static void try_user(struct search *search, int user)
{
	const struct limit_owner *owner = &search->limits->owners[user];
	const struct model *model = search->c->model;

	for (int qos = 0; qos < (int)model->qos_count; qos++) {
		if (owner->qos_names &&
		    !name_list_has(owner->qos_names, model->qoses[qos].name))
			continue;
		if (!model->partition_count)
			try_kind_of_job(search, user, -1, qos);
		for (int at = 0; at < (int)model->partition_count; at++)
			if (checker_runs_jobs(search->c, at))
				try_kind_of_job(search, user, at, qos);
	}
}

static void tell_override(const struct search *search,
			  const struct override *override)
{
	struct checker *c = search->c;

	checker_find(c,
		     "%s switches off the tighter %s. Slurm tests only the "
		     "first QOS that sets a limit, the partition's before the "
		     "job's, and then no association's.",
		     limit_text(c, &search->limits->owners[override->qos],
				&override->limit),
		     names_text(c, &override->replaced));
	checker_remedy(c, "If that is not meant, remove the QOS's limit. Its "
			  "MaxTRESPerUser and MaxTRESPerAccount apply beside "
			  "an account's GrpTRES.");
}

void check_limit_off(struct checker *c)
{
	struct search search = { c, enforced_limits(c) };

	if (!search.limits)
		return;
	checker_has_partitions(c);
	search.book =
		limit_book_create(search.limits, c->model, BOOK_IDLE, 0, 0);
	search.told = array_create(search.limits->owner_count,
				   LIMIT_KIND_COUNT * sizeof(bool));
	c->failed |= !search.book || !search.told;
	for (size_t i = 0; !c->failed && i < search.limits->owner_count; i++) {
		const struct limit_owner *owner = &search.limits->owners[i];

		if (owner->user && (i == 0 || !is_like_last(owner)))
			try_user(&search, (int)i);
	}
	for (size_t i = 0; i < search.count; i++)
		tell_override(&search, &search.overrides[i]);
	free(search.overrides);
	free(search.told);
	limit_book_destroy(search.book);
}
