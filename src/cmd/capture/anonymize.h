/* Replacing the names in a snapshot. */
#ifndef CMD_CAPTURE_ANONYMIZE_H
#define CMD_CAPTURE_ANONYMIZE_H

#include <stdio.h>

#include "core/snapshot.h"
#include "util/diag.h"

/* Rename every user, account, QOS, host and feature but root, in the policy
 * too, and write which is which to key. Partitions are renamed only if one is
 * called after any of those. A cut name stays cut, and fits the same names as
 * before. Notes and settings keep the old names: save.h writes neither. */
int anonymize(struct snapshot *snapshot, FILE *key, struct diag *err);

#endif
