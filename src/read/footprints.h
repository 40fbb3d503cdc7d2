/* Jobs' memory from sacct. Steps are folded into their jobs as they are read,
 * so memory grows with the jobs and not with the rows. */
#ifndef READ_FOOTPRINTS_H
#define READ_FOOTPRINTS_H

#include "core/diag.h"
#include "core/footprint.h"

/* Call footprints_release() after either, whatever the result. */
int footprints_read(struct footprints *found, const char *const *paths,
		    size_t count, struct diag *err);

/* The live cluster's jobs between two times. */
int footprints_ask(struct footprints *found, double since, double until,
		   struct diag *err);

void footprints_release(struct footprints *found);

/* The median memory of the live cluster's nodes in MiB, or NAN. */
double footprints_ask_node(void);

#endif
