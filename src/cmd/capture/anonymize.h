/* Replacing the names in a snapshot. */
#ifndef CMD_CAPTURE_ANONYMIZE_H
#define CMD_CAPTURE_ANONYMIZE_H

#include <stdio.h>

#include "core/snapshot.h"
#include "util/diag.h"

/* Replace every name that a site chose, in the policy too, and write which is
 * which to key. A cut name stays cut, and fits the same names as before. Notes,
 * and the settings that save.h does not write, keep the old names. */
int anonymize(struct snapshot *snapshot, FILE *key, struct diag *err);

#endif
