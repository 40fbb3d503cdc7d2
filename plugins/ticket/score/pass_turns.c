#include "config.h"

#include "score/pass_turns.h"

#include "host/prefetch.h"

int pass_turns_add_running(struct job_copy *copy, const job_record_t *job,
			   const struct scoring *scoring)
{
	const struct cluster_copy *cluster = scoring->cluster;
	size_t count = copy->count, amount_count = copy->amount_count;
	struct job_demand demand;

	if (record_phase(job, scoring->now) != PHASE_RUNNING)
		return 0;
	if (job_copy_add(copy, cluster, job, scoring->now))
		return -1;
	demand = scorer_demand(cluster->scorer,
			       &copy->rows[count + copy->places.own]);
	copy->count = count;
	copy->amount_count = amount_count;
	return demand_add(cluster->demand, &demand);
}

static bool has_terms(const struct pass_job *item)
{
	return item->scores && !item->fixed;
}

/* By then a job's scores, which are asked for first, are in the cache. */
#define DEMAND_AHEAD (PREFETCH_AHEAD / 4)

static void prefetch_demand(const struct pass_job *item,
			    const struct cluster_copy *cluster)
{
	for (size_t i = 0; has_terms(item) && i < item->scores->row_count; i++)
		demand_prefetch(
			cluster->demand,
			&job_scores_columns(item->scores, i)->lasting.demand);
}

static int join_lines(struct turns *turns, const struct pass_job *item,
		      const struct scoring *scoring)
{
	const struct cluster_copy *cluster = scoring->cluster;

	for (size_t i = 0; i < item->scores->row_count; i++) {
		struct score_columns *columns =
			job_scores_columns(item->scores, i);
		const struct job_demand *demand = &columns->lasting.demand;
		struct terms terms;

		scorer_job_again(cluster->scorer, &columns->lasting,
				 score_columns_inputs(columns, cluster),
				 (double)scoring->aged, TURN_FIRST, &terms);
		terms_drop_unknown(&terms);
		if ((item->pending && demand_add(cluster->demand, demand)) ||
		    turns_add(turns, demand, terms.total, item->id))
			return -1;
	}
	return 0;
}

int pass_turns_score(struct turns *turns, struct pass_jobs *jobs,
		     struct scoring *scoring)
{
	const struct cluster_copy *cluster = scoring->cluster;
	size_t next = 0;

	turns_begin(turns);
	for (size_t i = 0; i < jobs->count; i++) {
		pass_jobs_prefetch(jobs, i, cluster);
		if (i + DEMAND_AHEAD < jobs->count)
			prefetch_demand(&jobs->items[i + DEMAND_AHEAD],
					cluster);
		if (has_terms(&jobs->items[i]) &&
		    join_lines(turns, &jobs->items[i], scoring))
			return -1;
	}
	if (turns_run(turns, cluster->demand))
		return -1;
	for (size_t i = 0; i < jobs->count; i++) {
		struct pass_job *item = &jobs->items[i];

		pass_jobs_prefetch(jobs, i, cluster);
		if (!has_terms(item))
			continue;
		for (size_t k = 0; k < item->scores->row_count; k++)
			score_columns_turns(job_scores_columns(item->scores, k),
					    cluster)[scoring->side] =
				turns_factor(turns, next++);
		pass_job_score_again(item, scoring);
	}
	return 0;
}

static bool keeps_place(const struct job_demand *was,
			const struct job_demand *is)
{
	return was->phase == is->phase && was->assoc == is->assoc;
}

void pass_turns_score_one(struct pass_job *item, struct job_scores *earlier,
			  bool side, struct scoring *scoring)
{
	const struct cluster_copy *cluster = scoring->cluster;

	if (!has_terms(item))
		return;
	for (size_t i = 0; i < item->scores->row_count; i++) {
		struct score_columns *columns =
			job_scores_columns(item->scores, i);
		struct score_columns *old =
			earlier ? job_scores_columns(earlier, i) : NULL;
		const struct job_demand *demand = &columns->lasting.demand;
		double *turn =
			&score_columns_turns(columns, cluster)[scoring->side];

		if (old && keeps_place(&old->lasting.demand, demand)) {
			*turn = score_columns_turns(old, cluster)[side];
			continue;
		}
		*turn = demand_next_turn(cluster->demand, demand);
		/* Without memory, the next job gets as good a turn as this. */
		if (item->pending)
			(void)demand_add(cluster->demand, demand);
	}
	pass_job_score_again(item, scoring);
}
