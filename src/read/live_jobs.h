/* The jobs of the live cluster, in a form that no user's text can disturb. */
#ifndef READ_LIVE_JOBS_H
#define READ_LIVE_JOBS_H

#include <stddef.h>

#include "read/text/input.h"
#include "util/diag.h"

/* version is SLURM_VERSION, and waiting about how many jobs wait. id names one
 * job, or is NULL for all. *file, if asked for, is set to the listing's name in
 * a capture. Returns NULL on failure. */
struct input *live_jobs_ask(const char *version, size_t waiting, const char *id,
			    const char **file, struct diag *err);

/* squeue's jobs in some states, as scontrol's records. option is a filter such
 * as "-u" with its value, or NULL. Returns NULL on failure. */
struct input *live_jobs_list(const char *version, const char *states,
			     const char *option, const char *value,
			     struct diag *err);

#endif
