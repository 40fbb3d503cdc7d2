/* The steps of history_measure(), in their order. Those that take no err return
 * -1 when memory runs out. */
#ifndef CMD_HISTORY_HISTORY_PRIVATE_H
#define CMD_HISTORY_HISTORY_PRIVATE_H

#include "cmd/history/history.h"

int history_clean_log(struct history *history, struct trace *trace,
		      struct diag *err);
int history_place_runs(struct history *history, struct diag *err);
int history_add_up(struct history *history, struct diag *err);
int history_time_waiting(struct history *history);
int history_rebuild(struct history *history, struct diag *err);
int history_order_rows(struct history *history);

/* A job of the trace at one of its times. */
struct job_event {
	double time;
	size_t job;
};

/* The jobs for which time_of gives a number, sorted by it, for free(). */
struct job_event *history_events(const struct history *history,
				 double (*time_of)(const struct history *,
						   size_t job),
				 size_t *count);

/* What a run holds, as a mean over any time that it was suspended. */
double history_amount(const struct trace_job *job, enum share_unit unit);

/* What a second of a run adds to usage, before its QOS's UsageFactor. */
double history_charge(const struct history *history,
		      const struct trace_job *job);

#endif
