/* The jobs of a draft. sprio's rows go straight into the model; what other
 * listings say of a job is kept aside, and applied to its rows at the end. */
#ifndef READ_DRAFT_JOB_ROWS_H
#define READ_DRAFT_JOB_ROWS_H

#include <stdbool.h>
#include <stddef.h>

#include "read/draft/draft.h"

/* What goes with each of the model's jobs until the draft is finished. */
struct job_row {
	struct recorded_job *recorded;
	const char *partition, *qos; /* as printed */
	int next;                    /* the job's next row, or -1 */
	int table;                   /* the last that had this row */
};

/* A row of sprio. Its names are the model's. */
struct sprio_row {
	const char *id, *user, *account, *partition, *qos;
	struct recorded_job recorded;
	struct figure factors[TERM_WEIGHTED];
	struct recorded_tres tres[LIMIT_TRES];
};

/* Add a row, or merge it into the same row of an earlier table. */
int job_rows_add(struct draft *draft, const struct sprio_row *row,
		 struct diag *err);

/* The first row of a job, or -1. */
int job_rows_first(const struct draft *draft, const char *id);

/* Make a row for a job that sprio does not list. Returns its index or -1. */
int job_rows_new(struct draft *draft, const char *id, struct diag *err);

/* Replace a name that is missing or cut by a better one. */
void job_rows_take_name(const char **name, unsigned *cut, const char *other,
			unsigned other_cut, unsigned flag);

/* A later one is believed before an earlier. */
enum job_source {
	FROM_SACCT,
	FROM_SQUEUE,
	FROM_SCONTROL
};

struct job_details {
	enum job_source source;
	struct job job;
	const char *partitions, *qoses; /* parted by commas */
	const char *reason, *hosts;
	const char *part_id; /* as in struct job_listing; the model's */
	double priority, submit_time, start_time;
	bool absolute; /* of all its times; see cell_time_is_absolute() */
	float spread_cpus;
	const struct job_rules *rules;
	struct origin origin;
	unsigned cut;
};

struct job_details job_details_unknown(enum job_source source);

/* Set phase and blocked from a state, long or short, and the reason and
 * priority that the job has. Returns false for a word that is no state. */
bool job_details_set_state(struct job_details *details, const char *state);

/* Set tres, and with it cpus, nodes and gpus. */
int job_details_set_tres(struct draft *draft, struct job_details *details,
			 const char *text, struct diag *err);

/* Keep a copy, with copies of its names. */
int job_details_add(struct draft *draft, struct job_details *details,
		    size_t line, struct diag *err);

/* If any time of the draft is absolute, make them all so. */
void job_details_settle_times(struct draft *draft);

/* Apply them all to the model's jobs. */
int job_details_apply(struct draft *draft, struct diag *err);

/* Give each job its association, partition and QOS, where names decide. */
int job_resolve_all(struct draft *draft, struct diag *err);

/* Apply --map to the tree and the jobs, before they are linked. */
int map_apply(struct draft *draft, struct diag *err);

/* Once they are, check that it led somewhere. */
int map_check(struct draft *draft, struct diag *err);

#endif
