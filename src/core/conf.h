/* The syntax of slurm.conf, which ticket.conf shares. */
#ifndef CORE_CONF_H
#define CORE_CONF_H

#include <stddef.h>

#include "util/diag.h"

/* One Key=Value, valid during the call. "Include FILE" arrives with the key
 * "Include". */
struct conf_entry {
	const char *key;
	const char *value;
	size_t line;     /* where its line, with continuations, begins */
	size_t position; /* 0 for the first pair on the line */
};

/* Call visit for each pair in text. Understands comments, \#, double quotes
 * and continued lines. Stops at the first fault or failed visit, with
 * "NAME:LINE: " before the cause. */
int conf_parse(const char *text, size_t length, const char *name,
	       int (*visit)(const struct conf_entry *, void *, struct diag *),
	       void *context, struct diag *err);

#endif
