/* A log of jobs, as the readers hand it to the simulator. */
#ifndef CORE_TRACE_H
#define CORE_TRACE_H

#include <stddef.h>

#include "util/pool.h"

/* NULL and NAN are unknown. */
struct trace_job {
	const char *id, *user, *account, *partition, *qos;
	double submit_time; /* always known */
	double start_time;
	double run_secs, limit_secs;
	double cpus, mem_mib, gpus, nodes; /* for the whole job */
	double billing;
};

struct trace {
	struct trace_job *jobs; /* in the order of the input */
	size_t count, room;
	double processors; /* the machine's, if the log says; or else 0 */
	/* The unit of its times, if that had to be guessed. */
	const char *guessed_unit;
	struct pool *pool; /* holds the names */
};

#endif
