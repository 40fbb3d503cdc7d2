#include "config.h"

#include "cmd/whatif/whatif.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/whatif/anchor.h"
#include "core/setting.h"
#include "core/snapshot.h"
#include "util/array.h"

enum before_after whatif_moment(const struct move *move)
{
	return move->row[AFTER] >= 0 ? AFTER : BEFORE;
}

/* Drop the recorded fairshare that stands in for a computed one, as it holds
 * only while tree and queue stay as they are. */
static int forget_fairshare(struct model *model)
{
	for (size_t i = 0; i < model->assoc_count; i++)
		model->assocs[i].given_fairshare = NAN;
	for (size_t i = 0; i < model->job_count; i++) {
		struct job *job = &model->jobs[i];
		struct given_terms *given;

		if (!job->given || isnan(job->given->points[TERM_FAIRSHARE]))
			continue;
		given = pool_alloc(model->pool, sizeof(*given));
		if (!given)
			return -1;
		*given = *job->given;
		given->points[TERM_FAIRSHARE] = NAN;
		job->given = given;
	}
	return 0;
}

/* An order for each partition that either policy's FairShareBy names. The
 * models get the partition if they lack it, so that a tree alone is enough. */
static int add_order(struct whatif *whatif, const char *name, size_t *room)
{
	for (int moment = BEFORE; name && moment <= AFTER; moment++) {
		struct model *model = whatif->model[moment];
		int index = model_find_partition(model, name);

		if (index < 0) {
			index = model_add_partition(model, name);
			if (index < 0)
				return -1;
			/* An unknown one would leave all the others' unknown.
			 */
			model->partitions[index].job_factor = 0;
		}
		name = model->partitions[index].name;
	}
	for (size_t i = 1; name && i < whatif->order_count; i++)
		if (!strcmp(whatif->orders[i].partition, name))
			return 0;
	return ARRAY_PUSH(whatif->orders, whatif->order_count, *room,
			  (struct user_order){ .partition = name });
}

static int add_orders(struct whatif *whatif)
{
	struct fairshare_by entry;
	size_t room = 0;

	if (add_order(whatif, NULL, &room) < 0)
		return -1;
	for (int moment = BEFORE; moment <= AFTER; moment++) {
		const char *cursor = whatif->policy[moment].fairshare_by;

		while (fairshare_by_next(&cursor, &entry, NULL) > 0)
			if (add_order(whatif, entry.partition, &room) < 0)
				return -1;
	}
	return 0;
}

/* A move for each row of the original, at its own index, then for each new
 * row. */
static int pair_rows(struct moves *moves, const struct trail *trail,
		     size_t before, size_t after)
{
	static const struct move absent = {
		.row = { -1, -1 }, .at = { { .value = NAN }, { .value = NAN } }
	};

	ARRAY_CREATE(moves->items, before + after);
	if (!moves->items)
		return -1;
	for (moves->count = 0; moves->count < before; moves->count++) {
		moves->items[moves->count] = absent;
		moves->items[moves->count].row[BEFORE] = (int)moves->count;
		moves->items[moves->count].named = true; /* if it stays gone */
	}
	for (size_t i = 0; i < after; i++) {
		int source = trail->rows[i].source;
		struct move *move = source >= 0 ? &moves->items[source]
						: &moves->items[moves->count++];

		if (source < 0)
			*move = absent;
		move->row[AFTER] = (int)i;
		move->named = trail->rows[i].named;
	}
	return 0;
}

static void rate_users(const struct whatif *whatif, struct user_order *order,
		       enum before_after moment, const bool *waiting)
{
	const struct model *model = whatif->model[moment];
	int partition = order->partition
				? model_find_partition(model, order->partition)
				: -1;

	for (size_t i = 0; i < order->users.count; i++) {
		struct move *move = &order->users.items[i];
		int row = move->row[moment];

		if (row < 0)
			continue;
		move->at[moment].competes = !whatif->has_queue || waiting[row];
		move->at[moment].value = scorer_fairshare(
			whatif->scores[moment]->scorer, row, partition);
	}
}

static int fill_order(const struct whatif *whatif, struct user_order *order)
{
	struct moves *users = &order->users;
	size_t kept = 0;

	if (pair_rows(users, &whatif->edit.assocs,
		      whatif->model[BEFORE]->assoc_count,
		      whatif->model[AFTER]->assoc_count) < 0)
		return -1;
	for (size_t i = 0; i < users->count; i++) {
		enum before_after moment = whatif_moment(&users->items[i]);
		int row = users->items[i].row[moment];

		if (whatif->model[moment]->assocs[row].kind == KIND_USER)
			users->items[kept++] = users->items[i];
	}
	users->count = kept;
	for (enum before_after moment = BEFORE; moment <= AFTER; moment++) {
		bool *waiting = position_waiting(whatif->model[moment],
						 &whatif->policy[moment]);

		if (!waiting)
			return -1;
		rate_users(whatif, order, moment, waiting);
		free(waiting);
	}
	return moves_finish(users);
}

static double priority_at(const struct whatif *whatif, enum before_after moment,
			  int row)
{
	const struct job *job = &whatif->model[moment]->jobs[row];
	const struct terms *terms = &whatif->scores[moment]->jobs[row];

	if (job->phase == PHASE_HELD)
		return 0;
	if (!isnan(terms->total))
		return terms->priority;
	return moment == BEFORE && job->recorded ? job->recorded->priority.value
						 : NAN;
}

static int count_jobs(struct whatif *whatif)
{
	size_t before = whatif->model[BEFORE]->job_count;
	SCRATCH(struct job_counts, seen,
		before + whatif->model[AFTER]->job_count);
	struct job_counts *sum = &whatif->counts;

	if (!seen)
		return -1;
	for (size_t i = 0; i < whatif->jobs.count; i++) {
		const struct move *move = &whatif->jobs.items[i];
		enum before_after moment = whatif_moment(move);
		struct job_counts *job =
			&seen[(moment == AFTER ? before : 0) +
			      whatif->race[moment]
				      .waits->best[move->row[moment]]];

		sum->pending += !job->pending++;
		sum->changed += move_changed(move) && !job->changed++;
		sum->climbers += move->overtook && !job->climbers++;
		sum->unknown += moment == AFTER &&
				isnan(move->at[AFTER].value) && !job->unknown++;
	}
	return 0;
}

static int fill_jobs(struct whatif *whatif)
{
	struct moves *jobs = &whatif->jobs;
	size_t kept = 0;

	if (pair_rows(jobs, &whatif->edit.jobs,
		      whatif->model[BEFORE]->job_count,
		      whatif->model[AFTER]->job_count) < 0)
		return -1;
	for (size_t i = 0; i < jobs->count; i++) {
		struct move move = jobs->items[i];
		bool pending = false;

		for (enum before_after moment = BEFORE; moment <= AFTER;
		     moment++) {
			int row = move.row[moment];
			const struct job *job;

			if (row < 0)
				continue;
			job = &whatif->model[moment]->jobs[row];
			pending = job->phase < PHASE_RUNNING;
			move.at[moment] = position_job(
				job, priority_at(whatif, moment, row));
			move.at[moment].competes =
				race_has(&whatif->race[moment], (size_t)row);
		}
		if (pending)
			jobs->items[kept++] = move;
	}
	jobs->count = kept;
	return moves_finish(jobs) < 0 ? -1 : count_jobs(whatif);
}

static void measure_spread(struct whatif *whatif, enum before_after moment)
{
	const struct model *model = whatif->model[moment];

	for (enum term term = 0; term < TERM_COUNT; term++) {
		double least = NAN, most = NAN;

		for (size_t i = 0; i < model->job_count; i++) {
			double points =
				whatif->scores[moment]->jobs[i].points[term];

			if (model->jobs[i].phase != PHASE_ELIGIBLE)
				continue;
			least = fmin(least, points);
			most = fmax(most, points);
		}
		whatif->spread[moment][term] = most - least;
	}
}

static void survey(struct whatif *whatif)
{
	const struct model *model = whatif->model[AFTER];

	for (size_t i = 0; i < model->job_count; i++) {
		const struct terms *terms = &whatif->scores[AFTER]->jobs[i];

		if (!job_is_listed(&model->jobs[i], &whatif->policy[AFTER]))
			continue;
		whatif->lifted += terms->points[TERM_LIFT] > 0;
		whatif->formula_faults += terms->formula_failed;
		whatif->overflows += terms->overflowed;
	}
	for (enum before_after moment = BEFORE; moment <= AFTER; moment++) {
		model = whatif->model[moment];
		for (size_t i = 0; i < model->job_count; i++)
			if (model->jobs[i].assoc >= 0 &&
			    model->jobs[i].phase < PHASE_RUNNING)
				whatif->has_queue = true;
		measure_spread(whatif, moment);
	}
	missing_input_find(&whatif->missing, whatif->model[AFTER],
			   whatif->scores[AFTER]);
}

static bool is_at_limit(const struct waits *waits, size_t row)
{
	return waits->rows[row].obstacle == OBSTACLE_LIMIT;
}

/* Find the jobs that the change frees or stops. That also decides whether they
 * take turns. */
static int compare_limits(struct whatif *whatif)
{
	const struct waits *before = whatif->race[BEFORE].waits;
	const struct waits *after = whatif->race[AFTER].waits;

	for (size_t i = 0; i < after->model->job_count; i++) {
		int source = whatif->edit.jobs.rows[i].source;
		bool is = is_at_limit(after, i);
		struct job_rows_found *list =
			is ? &whatif->stopped : &whatif->freed;

		if (source < 0 || is != is_at_limit(before, (size_t)source))
			whatif->model[AFTER]->jobs[i].blocked = is;
		if (source < 0 || after->best[i] != i ||
		    is == is_at_limit(before, before->best[source]))
			continue;
		if (ARRAY_PUSH(list->rows, list->count, list->room, i) < 0)
			return -1;
	}
	return 0;
}

static int apply_limits(struct whatif *whatif, const struct snapshot *snapshot,
			struct diag *err)
{
	if (edit_limits(&whatif->new_limits, snapshot->limits,
			whatif->model[AFTER], whatif->scenario, err) < 0)
		return -1;
	whatif->limits[BEFORE] = snapshot->limits;
	whatif->limits[AFTER] =
		whatif->new_limits ? whatif->new_limits : snapshot->limits;
	for (enum before_after moment = BEFORE; moment <= AFTER; moment++)
		if (race_begin(&whatif->race[moment], snapshot,
			       whatif->model[moment],
			       whatif->limits[moment]) < 0)
			return diag_no_memory(err);
	whatif->plans = plans_judge(&whatif->edit, &whatif->race[AFTER]);
	return !whatif->plans || compare_limits(whatif) < 0
		       ? diag_no_memory(err)
		       : 0;
}

static int compare(struct whatif *whatif, const struct snapshot *snapshot,
		   struct diag *err)
{
	const struct edit *edit = &whatif->edit;
	bool anchored;

	whatif->reranked = edit->tree_changed ||
			   (edit->jobs_changed && edit->model->assoc_count &&
			    algorithm_traits(whatif->policy[AFTER].algorithm)
				    ->needs_activity);

	if (!whatif->model[BEFORE] || add_orders(whatif) < 0)
		return diag_no_memory(err);
	if (apply_limits(whatif, snapshot, err) < 0)
		return -1;
	anchored = anchor_is_needed(whatif->model[BEFORE]);
	for (enum before_after moment = BEFORE; moment <= AFTER; moment++) {
		/* In a whole tree on both sides, or the way that Slurm broke a
		 * tie would pass for the change's effect. */
		if (whatif->reranked && (moment == AFTER || !anchored) &&
		    forget_fairshare(whatif->model[moment]) < 0)
			return diag_no_memory(err);
		if (whatif->reranked && moment == AFTER && anchored &&
		    policy_same_rule(&whatif->policy[BEFORE],
				     &whatif->policy[AFTER], TERM_FAIRSHARE) &&
		    anchor_factors(whatif->scores[BEFORE]->scorer, edit, err) <
			    0)
			return -1;
		whatif->scores[moment] = scores_create(
			whatif->model[moment], &whatif->policy[moment], err);
		if (!whatif->scores[moment])
			return -1;
	}
	survey(whatif);
	for (size_t i = 0; i < whatif->order_count; i++)
		if (fill_order(whatif, &whatif->orders[i]) < 0)
			return diag_no_memory(err);
	return fill_jobs(whatif) < 0 ? diag_no_memory(err) : 0;
}

struct whatif *whatif_create(const struct snapshot *snapshot,
			     const struct model *model,
			     const struct policy *before,
			     const struct policy *after,
			     const struct scenario *scenario, struct diag *err)
{
	struct whatif *whatif = calloc(1, sizeof(*whatif));

	if (!whatif) {
		(void)diag_no_memory(err);
		return NULL;
	}
	whatif->scenario = scenario;
	whatif->policy[BEFORE] = *before;
	whatif->policy[AFTER] = *after;
	whatif->model[BEFORE] = model_copy(model);
	if (edit_apply(&whatif->edit, model, scenario, after, err) == 0) {
		whatif->model[AFTER] = whatif->edit.model;
		if (compare(whatif, snapshot, err) == 0)
			return whatif;
	}
	whatif_destroy(whatif);
	return NULL;
}

void whatif_destroy(struct whatif *whatif)
{
	if (!whatif)
		return;
	for (size_t i = 0; i < whatif->order_count; i++)
		free(whatif->orders[i].users.items);
	free(whatif->orders);
	free(whatif->jobs.items);
	free(whatif->freed.rows);
	free(whatif->stopped.rows);
	free(whatif->plans);
	race_release(&whatif->race[BEFORE]);
	race_release(&whatif->race[AFTER]);
	limits_destroy(whatif->new_limits);
	scores_destroy(whatif->scores[BEFORE]);
	scores_destroy(whatif->scores[AFTER]);
	model_destroy(whatif->model[BEFORE]);
	edit_release(&whatif->edit);
	free(whatif);
}
