/* --map: the user says what a printed name stands for. */
#ifndef READ_DRAFT_MAP_H
#define READ_DRAFT_MAP_H

#include "util/diag.h"

struct draft;

/* Say what a name stands for: "PRINTED=USER", "PRINTED=ACCOUNT/USER", or a job
 * id before the '='. Checked by read_finish(). */
int read_map(struct draft *draft, const char *rule, struct diag *err);

#endif
