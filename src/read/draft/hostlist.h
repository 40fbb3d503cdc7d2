/* Slurm's lists of hosts, such as "c[01-16,20],g[1-2]n[1-4]". */
#ifndef READ_DRAFT_HOSTLIST_H
#define READ_DRAFT_HOSTLIST_H

#include "util/diag.h"

/* Call visit with each name in turn, until it fails. */
int hostlist_each(const char *list,
		  int (*visit)(const char *name, void *context, struct diag *),
		  void *context, struct diag *err);

#endif
