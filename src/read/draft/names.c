#include "config.h"

#include "read/draft/names.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

struct name_entry {
	const char *name;
	size_t length;
	int scope, index;
};

void names_release(struct name_table *names)
{
	tdestroy(names->root, free);
	*names = (struct name_table){ 0 };
}

static int compare_entries(const void *left, const void *right)
{
	const struct name_entry *a = left, *b = right;

	if (a->scope != b->scope)
		return a->scope < b->scope ? -1 : 1;
	if (a->length != b->length)
		return a->length < b->length ? -1 : 1;
	return memcmp(a->name, b->name, a->length);
}

int *names_place(struct name_table *names, int scope, const char *name,
		 size_t length)
{
	struct name_entry *entry = malloc(sizeof(*entry)), **found;

	if (!entry)
		return NULL;
	*entry = (struct name_entry){ name, length, scope, -1 };
	found = (struct name_entry **)tsearch(entry, &names->root,
					      compare_entries);
	if (found && *found == entry)
		names->count++;
	else
		free(entry);
	return found ? &(*found)->index : NULL;
}

int names_find(const struct name_table *names, int scope, const char *name,
	       size_t length)
{
	struct name_entry key = { name, length, scope };
	struct name_entry **found = (struct name_entry **)tfind(
		&key, &names->root, compare_entries);

	return found ? (*found)->index : -1;
}
