/* What the readers of job logs share. */
#ifndef READ_LOGS_TRACE_PRIVATE_H
#define READ_LOGS_TRACE_PRIVATE_H

#include "read/logs/trace.h"
#include "read/table/rows.h"
#include "read/text/input.h"

/* Beyond these a figure is taken for a mistake. */
#define TRACE_SECS_MAX 1e11
#define TRACE_AMOUNT_MAX 1e12

extern const struct trace_job trace_unknown_job;

/* Append a job with copies of its names, of which empty ones are unknown. One
 * without a time of submission is counted; see undated_count. */
int trace_add(struct trace *trace, struct trace_job job, struct diag *err);

/* Returns 1 if the input was SWF, 0 if it is something else, or -1. */
int trace_read_swf(struct trace *trace, struct input *input, struct diag *err);

/* Append the current row, whose layout is sacct_layout. */
int trace_add_sacct(struct trace *trace, struct rows *rows, struct diag *err);

/* The reader of tables with named columns. */
struct trace_table;

struct trace_table *trace_table_create(const char *const *rules, size_t count,
				       struct diag *err);
void trace_table_destroy(struct trace_table *table);
const struct layout *trace_table_layout(const struct trace_table *table);
int trace_table_add(struct trace_table *table, struct trace *trace,
		    struct rows *rows, struct diag *err);

/* Bring the times of the jobs from first on to seconds. */
int trace_table_finish(const struct trace_table *table, struct trace *trace,
		       size_t first, struct diag *err);

#endif
