#include "config.h"

#include "core/limits/limits.h"

#include <limits.h>
#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/limits/rules.h"
#include "util/array.h"
#include "util/compare.h"

/* An entry of the search tree over the owners. */
struct owner_key {
	enum owner_kind kind;
	const char *name, *user, *partition;
	int owner;
};

/* Slurm ignores letter case in all names but those of users. */
static int compare_folded(const char *a, const char *b)
{
	return a && b && a != b ? strcasecmp(a, b) : compare_names(a, b);
}

static int compare_keys(const void *left, const void *right)
{
	const struct owner_key *a = left, *b = right;
	int order = (int)a->kind - (int)b->kind;

	if (!order)
		order = compare_folded(a->name, b->name);
	if (!order)
		order = compare_names(a->user, b->user);
	return order ? order : compare_folded(a->partition, b->partition);
}

struct limits *limits_create(void)
{
	struct limits *limits = calloc(1, sizeof(*limits));

	if (limits)
		limits->enforce = ENFORCE_LIMITS | ENFORCE_QOS;
	return limits;
}

static void free_uses(struct limit_uses *uses, size_t count)
{
	for (size_t i = 0; i < count; i++)
		free(uses[i].items);
	free(uses);
}

void limits_destroy(struct limits *limits)
{
	if (!limits)
		return;
	for (size_t i = 0; i < limits->owner_count; i++) {
		struct limit_owner *owner = &limits->owners[i];

		free(owner->limits);
		free(owner->use.items);
		free_uses(owner->users, owner->user_count);
		free_uses(owner->accounts, owner->account_count);
	}
	tdestroy(limits->index, free);
	free(limits->owners);
	free(limits);
}

void snapshot_set_limits(struct snapshot *snapshot, struct limits *limits)
{
	limits_destroy(snapshot->limits);
	snapshot->limits = limits;
	snapshot->destroy_limits = limits_destroy;
}

unsigned enforcement_of(const struct snapshot *snapshot)
{
	const char *words =
		snapshot_setting(snapshot, "AccountingStorageEnforce");
	bool all = name_list_has(words, "all");
	bool safe = all || name_list_has(words, "safe");
	bool limits =
		name_list_has(words, "limits") || name_list_has(words, "2");

	if (!words && !(snapshot->seen & SEEN_SLURM_CONF))
		return ENFORCE_LIMITS | ENFORCE_QOS;
	return (safe ? ENFORCE_SAFE : 0) |
	       (safe || limits ? ENFORCE_LIMITS : 0) |
	       (all || name_list_has(words, "qos") ? ENFORCE_QOS : 0);
}

static int copy_uses(struct limit_owner *copy, enum limit_scope scope,
		     const struct limit_uses *uses, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct limit_uses *to =
			limit_uses_add(copy, scope, uses[i].name);

		if (!to)
			return -1;
		for (size_t u = 0; u < uses[i].count; u++) {
			const struct limit_use *use = &uses[i].items[u];

			if (limit_use_set(to, use->measure, use->tres,
					  use->amount) < 0)
				return -1;
		}
	}
	return 0;
}

static int copy_owner(struct limits *limits, const struct limit_owner *owner)
{
	int index = limits_add(limits, owner->kind, owner->name, owner->user,
			       owner->partition);
	struct limit_owner *copy;

	if (index < 0)
		return -1;
	copy = &limits->owners[index];
	copy->parent = owner->parent;
	copy->qos_names = owner->qos_names;
	copy->default_qos = owner->default_qos;
	copy->has_use = owner->has_use;
	copy->uses_left_out = owner->uses_left_out;
	for (size_t i = 0; i < owner->limit_count; i++)
		if (limit_set(copy, owner->limits[i].kind,
			      owner->limits[i].tres,
			      owner->limits[i].allowed) < 0)
			return -1;
	if (copy_uses(copy, SCOPE_GROUP, &owner->use, 1) < 0 ||
	    copy_uses(copy, SCOPE_USER, owner->users, owner->user_count) < 0)
		return -1;
	return copy_uses(copy, SCOPE_ACCOUNT, owner->accounts,
			 owner->account_count);
}

struct limits *limits_copy(const struct limits *limits)
{
	struct limits *copy = limits_create();

	if (!copy || !limits)
		return copy;
	copy->enforce = limits->enforce;
	copy->lists_assocs = limits->lists_assocs;
	copy->lists_qoses = limits->lists_qoses;
	for (size_t i = 0; i < limits->owner_count; i++)
		if (copy_owner(copy, &limits->owners[i]) < 0) {
			limits_destroy(copy);
			return NULL;
		}
	return copy;
}

int limits_find(const struct limits *limits, enum owner_kind kind,
		const char *name, const char *user, const char *partition)
{
	struct owner_key key = { kind, name, user, partition };
	struct owner_key **found =
		limits ? (struct owner_key **)tfind(&key, &limits->index,
						    compare_keys)
		       : NULL;

	return found ? (*found)->owner : -1;
}

int limits_add(struct limits *limits, enum owner_kind kind, const char *name,
	       const char *user, const char *partition)
{
	int index = limits_find(limits, kind, name, user, partition);
	struct owner_key *key;

	if (index >= 0)
		return index;
	if (limits->owner_count == INT_MAX ||
	    ARRAY_RESERVE(limits->owners, limits->owner_room,
			  limits->owner_count + 1) < 0 ||
	    !(key = malloc(sizeof(*key))))
		return -1;
	index = (int)limits->owner_count;
	*key = (struct owner_key){ kind, name, user, partition, index };
	if (!tsearch(key, &limits->index, compare_keys)) {
		free(key);
		return -1;
	}
	limits->owners[limits->owner_count++] =
		(struct limit_owner){ kind, name, user, partition, -1 };
	return index;
}

int limits_assoc_of(const struct limits *limits, const char *account,
		    const char *user, const char *partition)
{
	int index = limits_find(limits, OWNER_ASSOC, account, user, partition);

	if (index < 0)
		index = limits_find(limits, OWNER_ASSOC, account, user, NULL);
	if (index < 0)
		index = limits_find(limits, OWNER_ASSOC, account, NULL, NULL);
	return index;
}

/* Where a limit is, or belongs: they are kept in Slurm's order of testing. */
static size_t place_of(const struct limit_owner *owner, enum limit_kind kind,
		       int tres, bool *found)
{
	const struct limit *limits = owner->limits;
	size_t at = 0;

	while (at < owner->limit_count &&
	       (limits[at].kind < kind ||
		(limits[at].kind == kind && limits[at].tres < tres)))
		at++;
	*found = at < owner->limit_count && limits[at].kind == kind &&
		 limits[at].tres == tres;
	return at;
}

double limit_get(const struct limit_owner *owner, enum limit_kind kind,
		 int tres)
{
	bool found;
	size_t at = place_of(owner, kind, tres, &found);

	return found ? owner->limits[at].allowed : NAN;
}

int limit_set(struct limit_owner *owner, enum limit_kind kind, int tres,
	      double allowed)
{
	const size_t size = sizeof(*owner->limits);
	bool found;
	size_t at = place_of(owner, kind, tres, &found);

	if (isnan(allowed)) {
		if (found)
			memmove(owner->limits + at, owner->limits + at + 1,
				(--owner->limit_count - at) * size);
		return 0;
	}
	if (!found) {
		if (array_reserve(&owner->limits, &owner->limit_room,
				  owner->limit_count + 1, size) < 0)
			return -1;
		memmove(owner->limits + at + 1, owner->limits + at,
			(owner->limit_count++ - at) * size);
	}
	owner->limits[at] = (struct limit){ kind, tres, allowed };
	return 0;
}

/* The first of some uses, which are in order of name, that is not before it. */
static size_t first_from(const struct limit_uses *uses, size_t count,
			 const char *name)
{
	size_t low = 0;

	while (low < count) {
		size_t middle = low + (count - low) / 2;

		if (compare_names(uses[middle].name, name) < 0)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

const struct limit_uses *limit_uses_find(const struct limit_owner *owner,
					 enum limit_scope scope,
					 const char *name)
{
	bool of_user = scope == SCOPE_USER;
	const struct limit_uses *uses =
		of_user ? owner->users : owner->accounts;
	size_t count = of_user ? owner->user_count : owner->account_count, at;

	if (scope == SCOPE_GROUP || scope == SCOPE_ASSOC)
		return &owner->use;
	at = first_from(uses, count, name);
	return at < count && !compare_names(uses[at].name, name) ? &uses[at]
								 : NULL;
}

struct limit_uses *limit_uses_add(struct limit_owner *owner,
				  enum limit_scope scope, const char *name)
{
	bool of_user = scope == SCOPE_USER;
	struct limit_uses **uses = of_user ? &owner->users : &owner->accounts;
	size_t *count = of_user ? &owner->user_count : &owner->account_count;
	size_t at;

	if (scope == SCOPE_GROUP || scope == SCOPE_ASSOC)
		return &owner->use;
	at = first_from(*uses, *count, name);
	if (at < *count && !compare_names((*uses)[at].name, name))
		return *uses + at;
	if (ARRAY_RESERVE(*uses,
			  *(of_user ? &owner->user_room : &owner->account_room),
			  *count + 1) < 0)
		return NULL;
	memmove(*uses + at + 1, *uses + at, ((*count)++ - at) * sizeof(**uses));
	(*uses)[at] = (struct limit_uses){ name };
	return *uses + at;
}

static struct limit_use *find_use(const struct limit_uses *uses,
				  enum limit_measure measure, int tres)
{
	for (size_t i = 0; uses && i < uses->count; i++)
		if (uses->items[i].measure == measure &&
		    uses->items[i].tres == tres)
			return &uses->items[i];
	return NULL;
}

double limit_use_get(const struct limit_uses *uses, enum limit_measure measure,
		     int tres)
{
	const struct limit_use *use = find_use(uses, measure, tres);

	return use ? use->amount : 0;
}

int limit_use_set(struct limit_uses *uses, enum limit_measure measure, int tres,
		  double amount)
{
	struct limit_use *use = find_use(uses, measure, tres);

	if (!use && amount == 0)
		return 0;
	if (!use) {
		if (ARRAY_RESERVE(uses->items, uses->room, uses->count + 1) < 0)
			return -1;
		use = &uses->items[uses->count++];
	}
	*use = (struct limit_use){ measure, tres, amount };
	return 0;
}
