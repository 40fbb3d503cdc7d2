/* The folder that sticket capture writes: Slurm's own listings, ticket.conf and
 * a manifest in the syntax of slurm.conf. */
#ifndef READ_CAPTURE_H
#define READ_CAPTURE_H

#include <stdio.h>

#include "core/diag.h"
#include "core/snapshot.h"
#include "read/draft.h"

#define TICKET_CONF "ticket.conf"
#define CAPTURE_MANIFEST "capture.conf"

#define CAPTURE_FORMAT_KEY "CaptureFormat"
#define CAPTURE_FORMAT 1

/* The manifest: with the snapshot's times, and what the listings of save.h
 * cannot say. */
void capture_write_manifest(FILE *out, const struct snapshot *snapshot);

/* A further line for it, if the listings are rewritten. */
void capture_write_conflict(FILE *out, const struct snapshot *snapshot);

/* Take in a line of a manifest. Returns 1, 0 if the key is not one of its own,
 * or -1. */
int capture_take_key(struct draft *draft, const char *key, const char *value,
		     struct diag *err);

#endif
