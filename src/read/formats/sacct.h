/* Rows of sacct, with any choice of columns. */
#ifndef READ_FORMATS_SACCT_H
#define READ_FORMATS_SACCT_H

#include <stdbool.h>

#include "read/table/rows.h"
#include "util/diag.h"

/* For rows_create(). */
extern const struct layout sacct_layout;

#define SACCT_ID_MAX 128

/* What is absent or unknown is NULL or NAN. Texts last until the next row. */
struct sacct_row {
	char id[SACCT_ID_MAX]; /* the job's, on a step too: "12", "12_3" */
	const char *step;      /* "batch", "0", ...; NULL on a job's own row */
	const char *raw_id;    /* JobIDRaw, as printed */
	const char *cluster, *user, *account, *partition, *qos, *name;
	const char *state; /* as printed: "CANCELLED by 0" */
	double submit_time, eligible_time, start_time, end_time;
	bool absolute;                  /* see cell_time_is_absolute() */
	bool lists_eligible, lists_end; /* the listing has the column */
	double elapsed_secs;
	double time_limit_secs;    /* INFINITY when unlimited */
	double cpus, nodes, tasks; /* allocated, or else requested */
	double priority;
	double req_mem_mib;
	char req_mem_per; /* 'c' for each CPU, 'n' for each node, 0 in all */
	double max_rss_mib;
	const char *req_tres, *alloc_tres;
	const char *usage_tres; /* TRESUsageInTot */
};

/* Read the current row, whose layout must be sacct_layout. */
int sacct_read(struct rows *rows, struct sacct_row *row, struct diag *err);

/* Whether the row's state begins with this word. */
bool sacct_state_is(const struct sacct_row *row, const char *state);

/* One amount of a TRES list, which may be NULL; NAN if it is not there. Sizes
 * come in MiB. One without a unit is multiplied by bare: 1 suits req_tres and
 * alloc_tres, MIB_PER_BYTE the sizes in usage_tres. */
double sacct_tres(const char *list, const char *name, double bare);

/* Elapsed, or else from start to end. */
double sacct_run_secs(const struct sacct_row *row);

#define SACCT_GPU_TYPE_MAX 64

/* The GPUs in a TRES list, which may count them in all, by type or both; NAN if
 * it has none. type, unless NULL, gets their one type, or "". */
double sacct_gpus(const char *list, char type[SACCT_GPU_TYPE_MAX]);

#endif
