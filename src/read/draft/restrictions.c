/* The limits of a draft: reading one, and merging their sources. */
#include "config.h"

#include "read/draft/restrictions.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "util/array.h"
#include "util/compare.h"
#include "util/parse.h"
#include "util/units.h"

#define CLUSTERS_MAX 1000

struct restrictions *restrictions_of(struct draft *draft)
{
	if (!draft->restrictions)
		draft->restrictions = calloc(1, sizeof(*draft->restrictions));
	return draft->restrictions;
}

void restrictions_destroy(struct restrictions *restrictions)
{
	if (!restrictions)
		return;
	for (size_t i = 0; i < restrictions->source_count; i++)
		limits_destroy(restrictions->sources[i].limits);
	free(restrictions->sources);
	free(restrictions->reservations);
	names_release(&restrictions->uids);
	free(restrictions);
}

struct limits *restrictions_source(struct draft *draft, bool from_controller,
				   const char *cluster, struct diag *err)
{
	struct restrictions *r = restrictions_of(draft);
	struct limit_source source = { from_controller, cluster };

	for (size_t i = 0; r && i < r->source_count; i++)
		if (r->sources[i].from_controller == from_controller &&
		    r->sources[i].cluster == cluster)
			return r->sources[i].limits;
	if (r && r->source_count == CLUSTERS_MAX) {
		diag_set(err, "more than the limit of %d clusters",
			 CLUSTERS_MAX);
		return NULL;
	}
	if (!r ||
	    ARRAY_RESERVE(r->sources, r->source_room, r->source_count + 1) <
		    0 ||
	    !(source.limits = limits_create())) {
		(void)diag_no_memory(err);
		return NULL;
	}
	r->sources[r->source_count++] = source;
	return source.limits;
}

int restrictions_owner(struct draft *draft, struct limits *limits,
		       enum owner_kind kind, const char *name, const char *user,
		       const char *partition, struct diag *err)
{
	int index;

	if (draft_name(draft, &name, err) < 0 ||
	    draft_name(draft, &user, err) < 0 ||
	    draft_name(draft, &partition, err) < 0 ||
	    draft_check_assocs(limits->owner_count, err) < 0)
		return -1;
	if (!name)
		return diag_fail(err, "the name is blank");
	index = limits_add(limits, kind, name, user, partition);
	return index < 0 ? diag_no_memory(err) : index;
}

/* "8(7)", cut up in place into "8" and the use, which stays 0 without one. */
static int split_use(char *figure, double *used, struct diag *err)
{
	char *open = strchr(figure, '(');
	size_t length = open ? parse_number_prefix(open + 1, used) : 0;

	if (!open)
		return 0;
	if (!length || strcmp(open + 1 + length, ")") != 0 || !(*used >= 0) ||
	    isinf(*used))
		return diag_fail(err, "'%.80s' is not LIMIT(USED)", figure);
	*open = '\0';
	return 0;
}

static bool is_unset(const char *figure)
{
	return !strcmp(figure, "N") || !strcmp(figure, "-1") ||
	       cell_is_unknown(figure);
}

/* An item of a limit's text, which is cut up in place. */
static int read_figure(char *item, enum limit_kind kind, double *allowed,
		       double *used, struct diag *err)
{
	char *figure = limit_types[kind].of_tres ? strchr(item, '=') : item;
	char name[RESOURCE_NAME_MAX], mark = '.';
	const char *cursor = item;
	struct printed printed;

	if (!figure || split_use(figure += figure > item, used, err) < 0)
		return figure ? -1
			      : diag_fail(err,
					  "expected TRES=NUMBER, found '%.80s'",
					  item);
	if (is_unset(figure))
		return 0;
	if (limit_types[kind].of_tres)
		return tres_text_next(&cursor, FIGURES_AMOUNTS, name, allowed,
				      err) < 0
			       ? -1
			       : 0;
	if (kind == LIMIT_GRP_WALL || kind == LIMIT_MAX_WALL) {
		if (cell_duration(figure, allowed, err) < 0)
			return -1;
		*allowed = ceil(*allowed / MINUTE_SECS);
		return 0;
	}
	if (cell_number(figure, CELL_WHOLE, &mark, &printed, err) < 0)
		return -1;
	*allowed = printed.value;
	return 0;
}

static int read_item(struct draft *draft, struct limit_owner *owner,
		     enum limit_kind kind, char *item, struct limit_uses *uses,
		     struct diag *err)
{
	enum limit_measure measure = limit_types[kind].measure;
	double allowed = NAN, used = 0;
	int tres = -1;

	if (read_figure(item, kind, &allowed, &used, err) < 0)
		return -1;
	if (allowed < 0)
		return diag_fail(err, "a limit cannot be negative");
	if (!isfinite(allowed) && used == 0)
		return 0;
	if (limit_types[kind].of_tres) {
		item[strcspn(item, "=")] = '\0';
		if ((tres = draft_tres_id(draft, item, err)) < 0)
			return -1;
	}
	if ((isfinite(allowed) &&
	     limit_set(owner, kind, tres, floor(allowed)) < 0) ||
	    (uses && used > 0 && measure < USE_SHARED_COUNT &&
	     limit_use_set(uses, measure, tres, used) < 0))
		return diag_no_memory(err);
	return 0;
}

int restrictions_read_limit(struct draft *draft, struct limit_owner *owner,
			    enum limit_kind kind, const char *text,
			    struct limit_uses *uses, struct diag *err)
{
	char item[RESOURCE_NAME_MAX];
	int found;

	if (cell_is_unknown(text))
		return 0;
	if (!limit_types[kind].of_tres) {
		snprintf(item, sizeof(item), "%s", text);
		return read_item(draft, owner, kind, item, uses, err);
	}
	while ((found = parse_list_item(&text, item, sizeof(item))) > 0)
		if (read_item(draft, owner, kind, item, uses, err) < 0)
			return -1;
	return found ? diag_fail(err, "a TRES name is too long") : 0;
}

/* Add what the database lists to what the controller does. */
static int merge_owner(struct limits *limits, const struct limits *database,
		       const struct limit_owner *from)
{
	const struct limit_owner *above =
		from->parent < 0 ? NULL : &database->owners[from->parent];
	int parent =
		above ? limits_add(limits, OWNER_ASSOC, above->name, NULL, NULL)
		      : -1;
	int index = limits_add(limits, from->kind, from->name, from->user,
			       from->partition);
	struct limit_owner *owner;

	if (index < 0 || (above && parent < 0))
		return -1;
	owner = &limits->owners[index];
	if (owner->parent < 0)
		owner->parent = parent;
	if (from->qos_names)
		owner->qos_names = from->qos_names;
	if (from->default_qos)
		owner->default_qos = from->default_qos;
	for (size_t i = 0; i < from->limit_count; i++) {
		const struct limit *limit = &from->limits[i];

		if (isnan(limit_get(owner, limit->kind, limit->tres)) &&
		    limit_set(owner, limit->kind, limit->tres, limit->allowed) <
			    0)
			return -1;
	}
	return 0;
}

/* The cluster whose rows of the database count. */
static const char *own_cluster(const struct draft *draft)
{
	const struct restrictions *r = draft->restrictions;
	const char *named = snapshot_setting(draft->snapshot, "ClusterName");
	const char *first = NULL;

	for (size_t i = 0; i < r->source_count; i++) {
		const char *cluster = r->sources[i].cluster;

		if (cluster && named && !strcasecmp(cluster, named))
			return cluster;
		first = first ? first : cluster;
	}
	return first;
}

static int merge_sources(const struct draft *draft, struct limits *limits)
{
	const struct restrictions *r = draft->restrictions;
	const char *cluster = own_cluster(draft);

	for (size_t i = 0; i < r->source_count; i++) {
		const struct limits *from = r->sources[i].limits;

		if (!from ||
		    (r->sources[i].cluster && r->sources[i].cluster != cluster))
			continue;
		limits->lists_assocs |= from->lists_assocs;
		limits->lists_qoses |= from->lists_qoses;
		for (size_t o = 0; o < from->owner_count; o++)
			if (merge_owner(limits, from, &from->owners[o]) < 0)
				return -1;
	}
	return 0;
}

/* A user is under the account, and an account where the share tree has it. */
static int link_parents(struct limits *limits, const struct model *model)
{
	for (size_t i = 0; i < limits->owner_count; i++) {
		int parent =
			limits->owners[i].user
				? limits_add(limits, OWNER_ASSOC,
					     limits->owners[i].name, NULL, NULL)
				: limits->owners[i].parent;

		if (limits->owners[i].user && parent < 0)
			return -1;
		limits->owners[i].parent = parent;
	}
	for (size_t i = 1; i < model->assoc_count; i++) {
		const struct assoc *assoc = &model->assocs[i];
		int index = assoc->kind != KIND_ACCOUNT
				    ? -1
				    : limits_find(limits, OWNER_ASSOC,
						  assoc->account, NULL, NULL);

		if (index >= 0 && limits->owners[index].parent < 0)
			limits->owners[index].parent = limits_find(
				limits, OWNER_ASSOC,
				model->assocs[assoc->parent].account, NULL,
				NULL);
	}
	return 0;
}

static int check_depth(const struct limits *limits, struct diag *err)
{
	for (size_t i = 0; i < limits->owner_count; i++) {
		int depth = 0;

		for (int at = limits->owners[i].parent; at >= 0;
		     at = limits->owners[at].parent)
			if (++depth > LIMIT_DEPTH)
				return diag_fail(
					err,
					"in the listing of limits, account %s "
					"is its own ancestor, or is past the "
					"limit of %d levels",
					limits->owners[i].name, LIMIT_DEPTH);
	}
	return 0;
}

static double inherited(const struct limits *limits, int from,
			const struct limit *limit)
{
	double allowed = NAN;

	for (; from >= 0 && isnan(allowed); from = limits->owners[from].parent)
		allowed = limit_get(&limits->owners[from], limit->kind,
				    limit->tres);
	return allowed;
}

/* Slurm lists an inherited Max limit on every row. Leave it with the owner who
 * set it, which is the one to ask and the one to change. */
static void drop_inherited(struct limits *limits)
{
	for (size_t i = 0; i < limits->owner_count; i++) {
		struct limit_owner *owner = &limits->owners[i];

		for (size_t l = owner->limit_count; l-- > 0;) {
			struct limit limit = owner->limits[l];

			if (limit_types[limit.kind].scope == SCOPE_ASSOC &&
			    inherited(limits, owner->parent, &limit) ==
				    limit.allowed)
				limit_set(owner, limit.kind, limit.tres, NAN);
		}
	}
}

static bool is_member(const struct limits *limits, const char *account,
		      const char *user)
{
	for (size_t i = 0; i < limits->owner_count; i++)
		if (!compare_names(limits->owners[i].user, user) &&
		    !compare_names(limits->owners[i].name, account))
			return true;
	return false;
}

static void keep_own_uses(const struct limits *limits, struct limit_uses *uses,
			  size_t *count, bool of_accounts, const char *viewer)
{
	size_t kept = 0;

	for (size_t i = 0; i < *count; i++)
		if (of_accounts ? is_member(limits, uses[i].name, viewer)
				: !compare_names(uses[i].name, viewer))
			uses[kept++] = uses[i];
		else
			free(uses[i].items);
	*count = kept;
}

/* Slurm lists everybody's use of a QOS, whatever PrivateData says. */
static void hide_others(struct limits *limits, const char *viewer)
{
	for (size_t i = 0; i < limits->owner_count; i++) {
		struct limit_owner *owner = &limits->owners[i];

		if (owner->user && strcmp(owner->user, viewer) != 0) {
			owner->has_use = false;
			owner->use.count = 0;
		}
		if (owner->kind != OWNER_QOS)
			continue;
		owner->uses_left_out = true;
		keep_own_uses(limits, owner->users, &owner->user_count, false,
			      viewer);
		keep_own_uses(limits, owner->accounts, &owner->account_count,
			      true, viewer);
	}
}

void restrictions_settle_times(struct restrictions *restrictions)
{
	for (size_t i = 0; restrictions && !restrictions->absolute &&
			   i < restrictions->reservation_count;
	     i++) {
		struct reservation *r = &restrictions->reservations[i];

		r->start_time = time_from_wall_clock(r->start_time);
		r->end_time = time_from_wall_clock(r->end_time);
	}
}

int restrictions_finish(struct draft *draft, struct diag *err)
{
	struct restrictions *r = draft->restrictions;
	struct limits *limits = NULL;

	if (!r || !r->source_count)
		return 0;
	for (size_t i = 0; i < r->source_count; i++)
		if (r->sources[i].from_controller) {
			limits = r->sources[i].limits;
			r->sources[i].limits = NULL;
		}
	if (!limits && !(limits = limits_create()))
		return diag_no_memory(err);
	snapshot_set_limits(draft->snapshot, limits);
	limits->enforce = enforcement_of(draft->snapshot);
	if (merge_sources(draft, limits) < 0 ||
	    link_parents(limits, draft->model) < 0)
		return diag_no_memory(err);
	if (check_depth(limits, err) < 0)
		return -1;
	drop_inherited(limits);
	if (r->viewer)
		hide_others(limits, r->viewer);
	return 0;
}
