/* The stages of slack_measure(). Each takes pointers to the jobs that ran to an
 * end, and may reorder them. */
#ifndef CMD_SLACK_SLACK_PRIVATE_H
#define CMD_SLACK_SLACK_PRIVATE_H

#include "cmd/slack/slack.h"

/* By cluster, id and times. 0 if they are one run, seen twice. */
int slack_compare_runs(const struct job_memory *a, const struct job_memory *b);

/* Draw the sample, and sum up each group and all. */
int slack_group_jobs(struct slack *slack, struct slack_job **jobs, size_t count,
		     struct diag *err);

int slack_find_offenders(struct slack *slack, struct slack_job **jobs,
			 size_t count, struct diag *err);

#endif
