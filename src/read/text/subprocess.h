/* Running one of Slurm's commands. */
#ifndef READ_TEXT_SUBPROCESS_H
#define READ_TEXT_SUBPROCESS_H

#include "read/text/input.h"
#include "util/diag.h"

/* What the program argv[0], found along PATH, prints. No shell takes part. It
 * runs in UTC and without the variables that change Slurm's formats, and is
 * killed after $STICKET_TIMEOUT seconds, 60 by default. Returns NULL when it is
 * missing, too slow or fails, with what it said in err. */
struct input *subprocess_output(const char *const *argv, struct diag *err);

#endif
