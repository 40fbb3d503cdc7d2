/* Aliases for names: one name always gets the same, and no two get one. */
#ifndef CMD_CAPTURE_ALIAS_H
#define CMD_CAPTURE_ALIAS_H

#include <stdbool.h>
#include <stdio.h>

#include "read/draft/names.h"
#include "util/pool.h"

enum alias_kind {
	ALIAS_USER,
	ALIAS_ACCOUNT,
	ALIAS_QOS,
	ALIAS_PARTITION,
	ALIAS_HOST,
	ALIAS_FEATURE,
	ALIAS_RESOURCE, /* a licence, or a generic resource other than gpu */
	ALIAS_TYPE,     /* of a generic resource */
	ALIAS_RESERVATION,
	ALIAS_KINDS
};

/* Start from { pool, key }. Each new alias gets a line in key. */
struct aliases {
	struct pool *pool;
	FILE *key;
	bool gathering; /* a first round, which only collects the cut names */
	bool failed;    /* memory ran out */
	struct name_table wholes, stems;
	struct alias_entry *entries;
	size_t count, room;
	unsigned counts[ALIAS_KINDS];
};

void aliases_release(struct aliases *aliases);

/* "user", "account" and so on, with which its aliases begin. */
const char *alias_kind_name(enum alias_kind kind);

/* Replace *name, which must outlive the aliases. NULL and root stay. A cut name
 * stays cut, and fits the same names as before. Hosts are numbered from
 * host0001. */
void alias_replace(struct aliases *aliases, enum alias_kind kind,
		   const char **name, bool cut);

/* The alias of the first length bytes of a text, which need not last. */
const char *alias_of(struct aliases *aliases, enum alias_kind kind,
		     const char *text, size_t length);

/* The same for the name of a TRES, in any letter case. The parts that Slurm
 * defines stay: gres/gpu:a100 becomes gres/gpu:type0001. */
const char *alias_of_tres(struct aliases *aliases, const char *text,
			  size_t length);

#endif
