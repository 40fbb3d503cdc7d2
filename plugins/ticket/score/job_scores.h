/* One job's scores: its priorities, the columns that sprio is to show, and what
 * it takes to score it again. They are one block, for free().
 *
 * Scores may serve many passes (reuse.h), and sprio reads them while the next
 * pass scores. So the columns that move have two sides: sprio reads the
 * published side, and a pass writes the other. sprio must not read the member
 * own, nor a row's priority. */
#ifndef TICKET_SCORE_JOB_SCORES_H
#define TICKET_SCORE_JOB_SCORES_H

#include <stddef.h>
#include <stdint.h>

#include "copy/cluster_copy.h"

struct score_columns {
	int32_t site[2];
	double age[2], fairshare[2];
	struct lasting_terms lasting;
	/* The points of each weighted TRES, then the formula's kept inputs, and
	 * with turns the two sides of the turn. */
	double more[];
};

struct job_scores {
	uint32_t row_count, own, shape; /* as in struct job_places */
	uint32_t column_bytes;          /* of each row */
	struct score_row {
		int partition : 31;
		bool lifted : 1;   /* by the starvation guard */
		uint32_t priority; /* until it is scored, the present one */
	} rows[];                  /* their columns follow */
};

static inline double *score_columns_inputs(struct score_columns *columns,
					   const struct cluster_copy *cluster)
{
	return columns->more + cluster->weighted_count;
}

static inline double *score_columns_turns(struct score_columns *columns,
					  const struct cluster_copy *cluster)
{
	return score_columns_inputs(columns, cluster) + cluster->kept_inputs;
}

static inline size_t job_scores_column_bytes(const struct cluster_copy *cluster)
{
	return sizeof(struct score_columns) +
	       (cluster->weighted_count + cluster->kept_inputs +
		(cluster->takes_turns ? 2 : 0)) *
		       sizeof(double);
}

static inline size_t job_scores_bytes(const struct cluster_copy *cluster,
				      size_t row_count)
{
	return sizeof(struct job_scores) +
	       row_count * (sizeof(struct score_row) +
			    job_scores_column_bytes(cluster));
}

static inline struct score_columns *
job_scores_columns(struct job_scores *scores, size_t row)
{
	return (struct score_columns *)((char *)&scores
						->rows[scores->row_count] +
					row * scores->column_bytes);
}

/* The first row that has a priority, or -1. The scheduler moves a job's single
 * priority from row to row. */
static inline int job_scores_row_with(const struct job_scores *scores,
				      uint32_t priority)
{
	for (uint32_t i = 0; i < scores->row_count; i++)
		if (scores->rows[i].priority == priority)
			return (int)i;
	return -1;
}

#endif
