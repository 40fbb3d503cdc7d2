/* When the jobs that wait will start, if no more come and each runs to its time
 * limit: one run of the snapshot's queue under its own policy. */
#ifndef CMD_SIMULATE_START_TIME_H
#define CMD_SIMULATE_START_TIME_H

#include "cli/load.h"
#include "util/diag.h"

struct start_times;

/* loaded is left as it is. An input that is too thin to tell, as it lacks the
 * nodes, the time or some running jobs, gives a result with no times. */
struct start_times *start_times_create(const struct loaded *loaded,
				       struct diag *err);
void start_times_destroy(struct start_times *times);

/* For a job's id, a task's ("12_3") or an array's, whose first task to start
 * counts. In seconds since 1970; NAN if it is unknown or the job never starts.
 */
double start_time_of(const struct start_times *times, const char *id);

/* The phrases for what the run could not follow, in turn; NULL past the last.
 */
const char *start_times_unfollowed(const struct start_times *times, size_t i);

#endif
