#include "config.h"

#include "core/lookup.h"

#include <stdlib.h>
#include <string.h>

#include "core/array.h"
#include "core/compare.h"

/* Rows are sorted by user, account and partition; accounts have no user. */
struct lookup {
	const struct assoc *assocs;
	int *order;
	size_t count;
};

/* By the first few of the three names. */
static int compare(const struct assoc *a, const struct assoc *b, int names)
{
	int order = compare_names(a->user, b->user);

	if (!order && names > 1)
		order = compare_names(a->account, b->account);
	if (!order && names > 2)
		order = compare_names(a->partition, b->partition);
	return order;
}

static int compare_rows(const void *a, const void *b, void *assocs)
{
	const struct assoc *rows = assocs;
	int i = *(const int *)a, j = *(const int *)b;
	int order = compare(&rows[i], &rows[j], 3);

	return order ? order : i - j;
}

struct lookup *lookup_create(const struct model *model)
{
	struct lookup *lookup = calloc(1, sizeof(*lookup));
	int *order = array_create(model->assoc_count, sizeof(*order));

	if (!lookup || !order) {
		free(lookup);
		free(order);
		return NULL;
	}
	lookup->assocs = model->assocs;
	lookup->order = order;
	for (size_t i = 0; i < model->assoc_count; i++)
		if (model->assocs[i].kind != KIND_REST)
			order[lookup->count++] = (int)i;
	qsort_r(order, lookup->count, sizeof(*order), compare_rows,
		model->assocs);
	return lookup;
}

void lookup_destroy(struct lookup *lookup)
{
	if (!lookup)
		return;
	free(lookup->order);
	free(lookup);
}

/* The first position whose row compares as at least least against key. */
static size_t bound(const struct lookup *lookup, const struct assoc *key,
		    int names, int least)
{
	size_t low = 0, high = lookup->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (compare(&lookup->assocs[lookup->order[middle]], key,
			    names) < least)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static const int *find(const struct lookup *lookup, const struct assoc *key,
		       int names, size_t *count)
{
	size_t first = bound(lookup, key, names, 0);

	*count = bound(lookup, key, names, 1) - first;
	return lookup->order + first;
}

int lookup_account(const struct lookup *lookup, const char *account)
{
	struct assoc key = { .account = account };
	size_t count;
	const int *found = find(lookup, &key, 2, &count);

	return count ? *found : -1;
}

const int *lookup_user(const struct lookup *lookup, const char *user,
		       const char *account, size_t *count)
{
	struct assoc key = { .account = account, .user = user ? user : "" };

	return find(lookup, &key, account ? 2 : 1, count);
}

int lookup_charged(const struct lookup *lookup, const char *user,
		   const char *account, const char *partition)
{
	struct assoc key = { account, user ? user : "", partition };
	size_t count;
	const int *found = find(lookup, &key, 3, &count);

	if (!count) {
		key.partition = NULL;
		found = find(lookup, &key, 3, &count);
	}
	return count == 1 ? *found : -1;
}
