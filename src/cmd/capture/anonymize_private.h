/* What anonymize.c and anonymize_rules.c share. */
#ifndef CMD_CAPTURE_ANONYMIZE_PRIVATE_H
#define CMD_CAPTURE_ANONYMIZE_PRIVATE_H

#include "cmd/capture/alias.h"
#include "core/snapshot.h"
#include "read/text/lines.h"

struct renaming {
	struct aliases aliases;
	struct snapshot *snapshot;
	size_t hosts_named;
	struct buffer list;
	unsigned long first, last; /* the run of hosts that list still lacks */
};

/* Add to the list, and take it as a text of the pool's; NULL if it is empty. */
void renaming_add(struct renaming *r, const char *text);
const char *renaming_take(struct renaming *r);

/* A list that cannot be read, such as one that was cut, is dropped. */
void rename_host_list(struct renaming *r, const char **list);

/* Afterwards the snapshot's limits can be saved, but not searched. */
void rename_rules(struct renaming *r);

#endif
