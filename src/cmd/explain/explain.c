#include "config.h"

#include "cmd/explain/explain.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/lookup.h"
#include "analysis/rerank.h"
#include "util/array.h"

static struct shown_priority read_job(const struct explanation *explanation,
				      size_t row)
{
	return shown_priority_of(&explanation->model->jobs[row],
				 &explanation->scores->jobs[row],
				 explanation->query.as_recorded);
}

static int place_jobs(struct explanation *explanation)
{
	const struct model *model = explanation->model;

	ARRAY_CREATE(explanation->queue, model->job_count);
	if (!explanation->queue ||
	    race_begin(&explanation->race, explanation->fit->snapshot, model,
		       explanation->fit->snapshot->limits) < 0)
		return -1;
	for (size_t i = 0; i < model->job_count; i++) {
		explanation->queue[i] = position_job(
			&model->jobs[i], read_job(explanation, i).priority);
		explanation->queue[i].competes =
			race_has(&explanation->race, i);
	}
	return position_place(explanation->queue, model->job_count);
}

static void widen(struct term_range *range, const struct shown_priority *shown,
		  enum term term)
{
	double share = shown_priority_share(shown, term);

	range->least = fmin(range->least, shown->points[term]);
	range->most = fmax(range->most, shown->points[term]);
	range->least_share = fmin(range->least_share, share);
	range->most_share = fmax(range->most_share, share);
}

static void count_leader(struct explained *side,
			 const struct shown_priority *leader)
{
	enum term widest = TERM_COUNT;
	double most = 0;

	for (enum term term = 0; term < TERM_COUNT; term++) {
		double gap = shown_priority_gap(leader, &side->shown, term);

		if (gap > most) {
			most = gap;
			widest = term;
		}
	}
	if (widest == TERM_COUNT)
		return;
	side->behind_by[widest]++;
	if (side->costliest == TERM_COUNT ||
	    side->behind_by[widest] > side->behind_by[side->costliest])
		side->costliest = widest;
}

/* Whether a job is also in the race in a partition of this tier or higher. */
static bool has_row_from_tier(const struct explanation *explanation,
			      const struct job *job, double tier)
{
	const struct model *model = explanation->model;

	for (size_t i = 0; i < model->job_count; i++) {
		const struct job *row = &model->jobs[i];

		if (explanation->queue[i].competes && row->partition >= 0 &&
		    model->partitions[row->partition].tier >= tier &&
		    !strcmp(row->id, job->id))
			return true;
	}
	return false;
}

/* Count the jobs that a higher tier puts ahead. If the other side's is one of
 * them, that decides between the two. */
static int find_tiers(struct explanation *explanation, struct explained *side)
{
	const struct model *model = explanation->model;
	int other = side == explanation->sides;
	struct jobs_ahead ahead;
	int result =
		waits_ahead(explanation->race.waits, (size_t)side->job, &ahead);

	side->behind_tier = ahead.by_tier;
	side->tier_partition = ahead.tier_partition;
	for (size_t i = 0; explanation->outcome.by_jobs && i < ahead.by_tier;
	     i++) {
		const struct job *leader = &model->jobs[ahead.jobs.rows[i]];

		if (!strcmp(leader->id, explanation->sides[other].row->id) &&
		    !has_row_from_tier(
			    explanation, side->row,
			    model->partitions[leader->partition].tier)) {
			explanation->outcome.by_tier = other;
			explanation->outcome.tier_partition = leader->partition;
		}
	}
	free(ahead.jobs.rows);
	return result;
}

static int describe_job(struct explanation *explanation, struct explained *side)
{
	const struct model *model = explanation->model;
	const struct job *job = side->row;
	const struct wait *wait = &explanation->race.waits->rows[side->job];
	struct position_entry *position = &side->in_queue;

	side->shown = read_job(explanation, (size_t)side->job);
	*position = explanation->queue[side->job];
	side->costliest = TERM_COUNT;
	for (enum term term = 0; term < TERM_COUNT; term++)
		side->range[term] = (struct term_range){ NAN, NAN, NAN, NAN };
	for (size_t i = 0; i < model->job_count; i++) {
		const struct position_entry *rival = &explanation->queue[i];
		struct shown_priority shown;

		if (!rival->competes || rival->group != position->group ||
		    model->jobs[i].fixed_priority)
			continue;
		shown = read_job(explanation, i);
		for (enum term term = 0; term < TERM_COUNT; term++)
			widen(&side->range[term], &shown, term);
		if (position->competes && rival->place &&
		    rival->place < position->place)
			count_leader(side, &shown);
	}
	side->rivals_hidden = position->competes && position->place <= 1 &&
			      wait->obstacle == OBSTACLE_JOBS_AHEAD &&
			      wait->from_reason &&
			      !explanation->race.waits->knows_queue;
	if (!position->competes || side->rivals_hidden)
		position->place = 0;
	if (!position->competes)
		return 0;
	if (explanation->query.as_recorded && job->recorded &&
	    isfinite(job->recorded->listing->start_time) &&
	    !(job->recorded->listing->start_time < model->now))
		side->start = job->recorded->listing->start_time;
	return find_tiers(explanation, side);
}

static void place_user(const struct explanation *explanation,
		       struct explained *side, int partition)
{
	const struct model *model = explanation->model;
	size_t all = 0, waiting = 0;

	if (isnan(side->factor) || model->assocs[side->assoc].kind != KIND_USER)
		return;
	for (size_t i = 0; i < model->assoc_count; i++) {
		double factor = scorer_fairshare(explanation->scores->scorer,
						 (int)i, partition);

		if (model->assocs[i].kind != KIND_USER || isnan(factor))
			continue;
		side->among_all.field++;
		all += factor > side->factor;
		side->among_waiting.field += explanation->waiting[i];
		waiting += explanation->waiting[i] && factor > side->factor;
	}
	side->among_all.place = all + 1;
	side->among_waiting.competes = explanation->waiting[side->assoc];
	side->among_waiting.place = side->among_waiting.field ? waiting + 1 : 0;
}

/* NAN unless a job of its own would change the user's factor. */
static double factor_if_waiting(const struct explanation *explanation,
				int assoc, const char *partition)
{
	const struct model *model = explanation->model;
	double factor = NAN;
	struct rerank rerank;

	if (!explanation->traits->needs_activity ||
	    model->assocs[assoc].kind != KIND_USER)
		return NAN;
	if (rerank_begin(&rerank, model, explanation->policy, partition,
			 NULL) == 0 &&
	    rerank_assume_waiting(&rerank, assoc))
		factor = rerank_run(&rerank)[assoc].factor;
	rerank_release(&rerank);
	return factor;
}

/* The partition whose ranking counts: a user's is RawUsage's unless asked. */
static int partition_of(const struct explanation *explanation,
			const struct explained *side)
{
	const struct model *model = explanation->model;
	const struct explain_query *query = &explanation->query;

	if (query->partition)
		return model_find_partition(model, query->partition);
	if (side->job >= 0 && (query->of_job || explanation->outcome.by_jobs))
		return model->jobs[side->job].partition;
	return -1;
}

static int describe_assoc(const struct explanation *explanation,
			  struct explained *side)
{
	const struct model *model = explanation->model;
	const struct scorer *scorer = explanation->scores->scorer;
	int partition = partition_of(explanation, side);
	const char *name = model_partition_name(model, partition);
	struct path_source source = { model, scorer_ranking(scorer, partition),
				      RANK_RAW_USAGE, explanation->waiting,
				      explanation->query.as_recorded };

	if (missing_input_tres_usage(explanation->policy, name, side->tres))
		source.tres = model_find_tres(model, side->tres);
	source.algorithm = explanation->policy->algorithm;
	source.fit = explanation->fit;
	source.factor_is_recorded =
		source.tres == RANK_RAW_USAGE &&
		fit_fairshare_basis(explanation->fit, side->assoc) ==
			BASIS_RECORDED &&
		policy_same_rule(explanation->fit->policy, explanation->policy,
				 TERM_FAIRSHARE);
	side->factor = scorer_fairshare(scorer, side->assoc, partition);
	side->if_waiting = factor_if_waiting(explanation, side->assoc, name);
	place_user(explanation, side, partition);
	return path_trace(&side->path, &source, side->assoc);
}

static void name_winner(struct lead *outcome, double first, double second)
{
	outcome->known = !isnan(first) && !isnan(second);
	outcome->winner =
		!outcome->known || first == second ? -1 : first < second;
}

/* Slurm stops updating it when the job starts, so today's terms are not its. */
static bool has_stale_priority(const struct job *job,
			       const struct policy *policy)
{
	return job->phase >= PHASE_RUNNING && !job_is_listed(job, policy);
}

static void judge_jobs(struct explanation *explanation)
{
	struct lead *outcome = &explanation->outcome;
	const struct explained *sides = explanation->sides, *won, *lost;
	double unexplained, best = 0;
	bool all_known = true;

	name_winner(outcome, sides[0].shown.priority, sides[1].shown.priority);
	won = &sides[outcome->winner == 1];
	lost = &sides[outcome->winner != 1];
	unexplained = won->shown.priority - lost->shown.priority;
	for (enum term term = 0; term < TERM_COUNT; term++) {
		double gap =
			shown_priority_gap(&won->shown, &lost->shown, term);

		outcome->gap[term] = gap;
		all_known &= !isnan(gap);
		unexplained -= isnan(gap) ? 0 : gap;
		if (gap > best) {
			best = gap;
			outcome->term = term;
		}
	}
	if (outcome->winner < 0 || won->row->fixed_priority ||
	    lost->row->fixed_priority || lost->row->phase == PHASE_HELD ||
	    has_stale_priority(won->row, explanation->policy) ||
	    has_stale_priority(lost->row, explanation->policy)) {
		outcome->term = TERM_COUNT;
	} else if (unexplained > fmax(best, all_known ? TERM_COUNT : 0)) {
		/* That is more than the rounding of the columns. */
		outcome->unexplained = true;
		outcome->term = TERM_COUNT;
	}
}

static double tickets_of(const struct explained *side)
{
	const struct path *path = &side->path;

	return path->count ? path->steps[path->count - 1].standing.tickets
			   : NAN;
}

static void judge_assocs(struct explanation *explanation)
{
	struct lead *outcome = &explanation->outcome;
	const struct explained *sides = explanation->sides;

	name_winner(outcome, sides[0].factor, sides[1].factor);
	/* Under ticket an account's factor stops at 1; its tickets do not. */
	if (outcome->winner < 0 && explanation->traits->needs_activity)
		name_winner(outcome, tickets_of(&sides[0]),
			    tickets_of(&sides[1]));
	/* Fair Tree gives an account no factor, but it does order them. */
	if (!outcome->known && outcome->fork[0] >= 0 &&
	    explanation->traits->counts_users)
		name_winner(outcome,
			    path_step_of(&sides[0].path, outcome->fork[0])
				    ->standing.level_fs,
			    path_step_of(&sides[1].path, outcome->fork[1])
				    ->standing.level_fs);
	for (enum term term = 0; term < TERM_COUNT; term++)
		outcome->gap[term] = NAN;
	if (outcome->winner >= 0)
		outcome->term = TERM_FAIRSHARE;
}

static void judge(struct explanation *explanation)
{
	struct lead *outcome = &explanation->outcome;
	int *fork = outcome->fork;

	fork[0] = explanation->sides[0].assoc;
	fork[1] = explanation->sides[1].assoc;
	if (fork[0] < 0 || fork[1] < 0 ||
	    !rerank_fork(scorer_ranking(explanation->scores->scorer, -1),
			 &fork[0], &fork[1]))
		fork[0] = fork[1] = -1;
	outcome->term = TERM_COUNT;
	if (outcome->by_jobs)
		judge_jobs(explanation);
	else
		judge_assocs(explanation);
}

int explain(struct explanation *explanation, const struct fit *fit,
	    const struct policy *policy, const struct explain_query *query,
	    struct diag *err)
{
	const struct model *model = fit->model;

	*explanation =
		(struct explanation){ *query, fit, model, policy,
				      algorithm_traits(policy->algorithm) };
	explanation->scores = scores_create(model, policy, err);
	if (!explanation->scores)
		return -1;
	explanation->waiting = position_waiting(model, policy);
	if (!explanation->waiting || place_jobs(explanation) < 0)
		return diag_no_memory(err);
	if (explain_choose(explanation, err) < 0)
		return -1;
	explanation->outcome.by_tier = -1;
	explanation->outcome.by_jobs = explanation->query.rival &&
				       explanation->sides[0].job >= 0 &&
				       explanation->sides[1].job >= 0;
	for (size_t i = 0; i < explanation->side_count; i++) {
		struct explained *side = &explanation->sides[i];

		side->factor = side->if_waiting = side->start = NAN;
		if ((side->job >= 0 && describe_job(explanation, side) < 0) ||
		    (side->assoc >= 0 && describe_assoc(explanation, side) < 0))
			return diag_no_memory(err);
	}
	if (explanation->query.rival)
		judge(explanation);
	missing_input_find(&explanation->missing, model, explanation->scores);
	return 0;
}

void explain_release(struct explanation *explanation)
{
	for (size_t i = 0; i < explanation->side_count; i++)
		free(explanation->sides[i].path.steps);
	free(explanation->sides);
	race_release(&explanation->race);
	free(explanation->queue);
	free(explanation->waiting);
	scores_destroy(explanation->scores);
}
