/* Job logs: sacct's output, the Standard Workload Format, or a table with named
 * columns. */
#ifndef READ_LOGS_TRACE_H
#define READ_LOGS_TRACE_H

#include <stddef.h>

#include "core/trace.h"
#include "util/diag.h"

/* NULL when memory runs out. */
struct trace *trace_create(void);
void trace_destroy(struct trace *trace);

/* Append the jobs of one file, or of "-". Each of the rules reads
 * "FIELD=HEADER[:UNIT]" and names a column of a table; with no HEADER the field
 * is not read, unless a UNIT is given. */
int trace_read(struct trace *trace, const char *path, const char *const *rules,
	       size_t rule_count, struct diag *err);

/* Append every run of all users' jobs between two times, from the live sacct.
 * That there are none is no error. */
int trace_ask(struct trace *trace, double since, double until,
	      struct diag *err);

/* Refuse a log whose jobs cannot be put down to their owners: one with cells
 * that sacct cut, or one of several clusters beside the share tree of one. */
int trace_check(const struct trace *trace, bool with_tree, struct diag *err);

#endif
