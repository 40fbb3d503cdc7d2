/* The folder that sticket capture writes: Slurm's own listings, ticket.conf and
 * a manifest in the syntax of slurm.conf. */
#ifndef READ_FORMATS_MANIFEST_H
#define READ_FORMATS_MANIFEST_H

#include "core/snapshot.h"
#include "read/draft/draft.h"
#include "util/diag.h"

#define TICKET_CONF "ticket.conf"
#define CAPTURE_MANIFEST "capture.conf"

#define CAPTURE_FORMAT_KEY "CaptureFormat"
#define CAPTURE_FORMAT 2

/* UTC, or "local" for the wall clock of a site whose zone is not known. */
#define CAPTURE_BASIS_KEY "CaptureTimeBasis"
#define CAPTURE_TAKEN_KEY "CaptureTime"
#define CAPTURE_PASS_KEY "CaptureLastPass"
#define CAPTURE_CPUS_KEY "CaptureCPUs"
#define CAPTURE_NODES_KEY "CaptureNodes"
#define CAPTURE_MOVED_KEY "CaptureQueueMoved"
#define CAPTURE_LOST_KEY "CaptureLostInclude"
#define CAPTURE_PLAIN_KEY "CapturePlainSprio"
#define CAPTURE_CONFLICT_KEY "CaptureConflict"

/* Take in a line of a manifest. Returns 1, 0 if the key is not one of its own,
 * or -1. */
int manifest_take_key(struct draft *draft, const char *key, const char *value,
		      struct diag *err);

/* Once the settings are applied, give those that a capture of an earlier format
 * left out the defaults that they had then. */
int manifest_apply(struct draft *draft, struct diag *err);

#endif
