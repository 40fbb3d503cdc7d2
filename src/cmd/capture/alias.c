#include "config.h"

#include "cmd/capture/alias.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/capture/save.h"
#include "read/draft/draft.h"
#include "read/draft/tree_listing.h"
#include "util/array.h"

static const char *const kind_names[ALIAS_KINDS] = {
	"user",    "account",  "qos",  "partition",   "host",
	"feature", "resource", "type", "reservation",
};

/* A whole name, or the stem of a cut one. Whatever fits a stem has an alias
 * that begins with the stem's. */
struct alias_entry {
	const char *alias, *marked_alias;
	bool unmarked; /* a stem that may be the whole name */
	unsigned children;
};

static int entry_of(struct aliases *aliases, struct name_table *names,
		    enum alias_kind kind, const char *name, size_t length)
{
	int *place = names_place(names, (int)kind, name, length);

	if (!place || ARRAY_RESERVE(aliases->entries, aliases->room,
				    aliases->count + 1) < 0) {
		aliases->failed = true;
		return -1;
	}
	if (*place < 0) {
		*place = (int)aliases->count;
		aliases->entries[aliases->count++] =
			(struct alias_entry){ NULL };
	}
	return *place;
}

static void give_alias(struct aliases *aliases, enum alias_kind kind, int index,
		       int stem)
{
	struct alias_entry *entry = &aliases->entries[index];
	char text[LIMIT_NAME_BYTES];
	int length;

	/* No alias may begin another by chance, as 1 begins 10. */
	if (stem < 0)
		length = snprintf(text, sizeof(text) - 1,
				  aliases->counts[kind] < 9999 ||
						  kind == ALIAS_HOST
					  ? "%s%04u"
					  : "%sx%ux",
				  kind_names[kind], aliases->counts[kind] + 1);
	else
		length = snprintf(text, sizeof(text) - 1, "%.900s_%ux",
				  aliases->entries[stem].alias,
				  ++aliases->entries[stem].children);
	aliases->counts[kind] += stem < 0;
	text[length] = '+';
	entry->alias = pool_name(aliases->pool, text, (size_t)length);
	entry->marked_alias =
		pool_name(aliases->pool, text, (size_t)length + 1);
	aliases->failed |= !entry->alias || !entry->marked_alias;
}

/* The longest stem that the name fits, with aliases for all on the way; or -1.
 */
static int fitting_stem(struct aliases *aliases, enum alias_kind kind,
			const char *name, size_t length, bool cut)
{
	int last = -1;

	for (size_t size = 1;
	     aliases->stems.count && size <= length && !aliases->failed;
	     size++) {
		int stem = names_find(&aliases->stems, (int)kind, name, size);

		if (stem < 0 || (!cut && !aliases->entries[stem].unmarked &&
				 length < size + 2))
			continue;
		if (!aliases->entries[stem].alias)
			give_alias(aliases, kind, stem, last);
		last = stem;
	}
	return last;
}

static void write_key(const struct aliases *aliases, enum alias_kind kind,
		      const char *alias, const char *name)
{
	fprintf(aliases->key, "%s|%s|", kind_names[kind], alias);
	save_cell(aliases->key, 0, name, false);
	fputc('\n', aliases->key);
}

void alias_replace(struct aliases *aliases, enum alias_kind kind,
		   const char **name, bool cut)
{
	const char *old = *name;
	bool marked = kind < ALIAS_HOST && name_is_marked(old);
	size_t length, known = aliases->count;
	int stem, index;

	if (!old || aliases->failed || !strcmp(old, UNSHOWN_ACCOUNT) ||
	    (kind <= ALIAS_ACCOUNT && !strcmp(old, ROOT_ACCOUNT)))
		return;
	cut |= marked;
	length = strlen(old) - marked;
	if (aliases->gathering) {
		if (cut && (stem = entry_of(aliases, &aliases->stems, kind, old,
					    length)) >= 0)
			aliases->entries[stem].unmarked |= !marked;
		return;
	}
	index = entry_of(aliases, &aliases->wholes, kind + ALIAS_KINDS * cut,
			 old, strlen(old));
	if (index >= 0 && aliases->count > known) {
		stem = fitting_stem(aliases, kind, old, length, cut);
		if (cut && stem >= 0)
			aliases->entries[index].alias =
				aliases->entries[stem].marked_alias;
		else if (!aliases->failed)
			give_alias(aliases, kind, index, stem);
		if (!aliases->failed)
			write_key(aliases, kind, aliases->entries[index].alias,
				  old);
	}
	if (!aliases->failed)
		*name = aliases->entries[index].alias;
}

const char *alias_of(struct aliases *aliases, enum alias_kind kind,
		     const char *text, size_t length)
{
	const char *name = pool_name(aliases->pool, text, length);

	aliases->failed |= !name;
	alias_replace(aliases, kind, &name, false);
	return name ? name : "";
}

static bool is_one_of(const char *text, size_t length, const char *const *words)
{
	for (; *words; words++)
		if (strlen(*words) == length && !strncmp(text, *words, length))
			return true;
	return false;
}

const char *alias_of_tres(struct aliases *aliases, const char *text,
			  size_t length)
{
	static const char *const slurms_own[] = {
		"billing",  "cpu",         "energy",       "mem",
		"node",     "pages",       "vmem",         "fs/disk",
		"gres/gpu", "gres/gpumem", "gres/gpuutil", "gres/mps",
		"gres/nic", "gres/shard",  NULL,
	};
	static const char *const families[] = { "bb/", "fs/",      "gres/",
						"ic/", "license/", NULL };
	char name[RESOURCE_NAME_MAX], alias[RESOURCE_NAME_MAX];
	const char *type, *kept;
	size_t family, own;

	snprintf(name, sizeof(name), "%.*s", (int)length, text);
	for (char *at = name; *at; at++)
		*at = (char)tolower((unsigned char)*at);
	family = strcspn(name, "/") + 1;
	family = name[family - 1] && is_one_of(name, family, families) ? family
								       : 0;
	own = strncmp(name, "gres/", family) ? strlen(name)
					     : strcspn(name, ":");
	type = name + own;
	if (is_one_of(name, own, slurms_own))
		family = own;
	kept = family < own ? alias_of(aliases, ALIAS_RESOURCE, name + family,
				       own - family)
			    : "";
	snprintf(alias, sizeof(alias), "%.*s%s%s%s", (int)family, name, kept,
		 *type ? ":" : "",
		 *type ? alias_of(aliases, ALIAS_TYPE, type + 1,
				  strlen(type + 1))
		       : "");
	kept = pool_name(aliases->pool, alias, strlen(alias));
	aliases->failed |= !kept;
	return kept ? kept : "";
}

const char *alias_kind_name(enum alias_kind kind)
{
	return kind_names[kind];
}

void aliases_release(struct aliases *aliases)
{
	names_release(&aliases->wholes);
	names_release(&aliases->stems);
	free(aliases->entries);
}
