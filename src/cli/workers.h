/* --threads and the progress bar, for commands that use all cores. */
#ifndef CLI_WORKERS_H
#define CLI_WORKERS_H

#include "cli/command.h"
#include "sim/stats/parallel.h"
#include "util/diag.h"

/* An entry for a command's table of options. */
#define WORKERS_OPTION                                                         \
	{                                                                      \
		"threads", 0, "N", "use N threads (default: every core)"       \
	}

/* The bar is drawn on standard error, if that is a terminal. */
int workers_from_args(struct workers *workers, const struct args *args,
		      struct diag *err);

#endif
