/* A log of jobs, as the readers hand it to the simulator. */
#ifndef CORE_TRACE_H
#define CORE_TRACE_H

#include <stdbool.h>
#include <stddef.h>

#include "util/pool.h"

/* One run of a job: a requeued job has one for each, with the same id. NULL and
 * NAN are unknown. */
struct trace_job {
	const char *id, *user, *account, *partition, *qos;
	const char *tres;   /* AllocTRES; equal lists have one address */
	double submit_time; /* when it became eligible, if the log says; known
			     */
	double start_time, end_time;
	double run_secs, limit_secs;
	double cpus, mem_mib, gpus, nodes; /* for the whole job */
	double billing;
	float held_secs; /* from its submission until it became eligible */
	bool running, preempted;
	bool resized;        /* it ended only to go on at another size */
	bool continues;      /* it is what went on, and so did not wait */
	bool undated;        /* submit_time only repeats its start */
	bool untimed;        /* run_secs is only its end less its start */
	bool never_eligible; /* sacct's Eligible is Unknown */
	bool wall_clock;     /* its times had no zone, and were read as UTC */
};

struct trace {
	struct trace_job *jobs; /* in the order of the input */
	size_t count, room;
	/* Rows that have no time of submission. They are left out, unless they
	 * have a start and the caller has set keeps_undated. */
	size_t undated_count;
	bool keeps_undated;
	bool has_steps;    /* their rows are passed over */
	double processors; /* the machine's, if the log says; or else 0 */
	/* The unit of its times, if that had to be guessed. */
	const char *guessed_unit;
	/* The first two clusters that it names, or NULL. */
	const char *clusters[2];
	/* Where sacct first cut a cell to fit its column, or NULL. */
	const char *cut_cell;
	struct pool *pool; /* holds the names */
};

#endif
