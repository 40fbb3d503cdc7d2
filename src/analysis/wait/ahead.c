/* The jobs ahead of a job, among those that compete for its nodes.
 *
 * Nothing here walks the queue in the scheduler's order: in a long one, that
 * would mostly wait for memory. */
#include "config.h"

#include "analysis/wait/wait_private.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "util/array.h"
#include "util/compare.h"

/* A row's place in the scheduler's order. */
struct place {
	double tier, priority;
	unsigned long long number;
	size_t row;
};

/* The first two rows of a line of jobs, as a job is not ahead of itself. */
struct front {
	struct place places[2];
	size_t count;
};

static double tier_of(const struct model *model, const struct job *job)
{
	return job->partition >= 0 &&
			       !isnan(model->partitions[job->partition].tier)
		       ? model->partitions[job->partition].tier
		       : 1;
}

static struct place place_of(const struct model *model, size_t row)
{
	const struct job *job = &model->jobs[row];

	return (struct place){ tier_of(model, job), job_recorded_priority(job),
			       strtoull(job->id, NULL, 10), row };
}

static int by_place(const void *left, const void *right)
{
	const struct place *a = left, *b = right;
	int order = compare_numbers(b->tier, a->tier);

	if (!order)
		order = compare_numbers(b->priority, a->priority);
	return order ? order
		     : (a->number > b->number) - (a->number < b->number);
}

int wait_compare_rows(const struct model *model, size_t first, size_t second)
{
	struct place a = place_of(model, first), b = place_of(model, second);

	return by_place(&a, &b);
}

static bool are_rivals(struct waits *waits, const struct job *a,
		       const struct job *b)
{
	return !compare_names(job_rules(a)->reservation,
			      job_rules(b)->reservation) &&
	       waits_share_nodes(waits, a->partition, b->partition) &&
	       compare_names(a->id, b->id) != 0;
}

/* Each partition has a line of jobs, and so has each reservation. Unknown
 * partitions share the first line, and unknown reservations the last. */
static size_t line_count(const struct waits *waits)
{
	return waits->model->partition_count +
	       waits->snapshot->reservation_count + 2;
}

static size_t line_of(const struct waits *waits, const struct job *job)
{
	const char *name = job_rules(job)->reservation;
	size_t at = 0;

	if (!name)
		return (size_t)job->partition + 1;
	while (at < waits->snapshot->reservation_count &&
	       strcmp(waits->snapshot->reservations[at].name, name) != 0)
		at++;
	return waits->model->partition_count + 1 + at;
}

/* Where a job has several rows, the best counts. */
static void front_add(const struct waits *waits, struct front *front,
		      struct place place)
{
	const struct job *jobs = waits->model->jobs;
	struct place *first = &front->places[0], *second = &front->places[1];

	if (front->count == 2 && by_place(&place, second) >= 0)
		return;
	if (!front->count) {
		front->places[front->count++] = place;
	} else if (!strcmp(jobs[place.row].id, jobs[first->row].id)) {
		*first = by_place(&place, first) < 0 ? place : *first;
	} else {
		*second = by_place(&place, first) < 0 ? *first : place;
		*first = by_place(&place, first) < 0 ? place : *first;
		front->count = 2;
	}
}

/* Whether a rival of a job comes before a place. */
static bool is_behind(struct waits *waits, const struct job *job,
		      struct place place)
{
	size_t own = line_of(waits, job), count = line_count(waits);

	/* Its own line nearly always has one. */
	for (size_t line = own; line < own + count; line++) {
		const struct front *front = &waits->state->fronts[line % count];

		for (size_t i = 0; i < front->count; i++)
			if (by_place(&front->places[i], &place) < 0 &&
			    are_rivals(
				    waits, job,
				    &waits->model->jobs[front->places[i].row]))
				return true;
	}
	return false;
}

/* Where the listing shows no job ahead or no want of nodes, Slurm may see more.
 */
static void settle(const struct waits *waits, struct wait *wait,
		   const struct job *job, bool behind)
{
	enum wait_obstacle said = reason_of(job).obstacle;

	if (behind) {
		wait->obstacle = OBSTACLE_JOBS_AHEAD;
	} else if ((said == OBSTACLE_JOBS_AHEAD &&
		    (!waits->knows_queue ||
		     wait->obstacle != OBSTACLE_BUSY_NODES)) ||
		   (said == OBSTACLE_BUSY_NODES &&
		    wait->obstacle != OBSTACLE_BUSY_NODES)) {
		wait->obstacle = said;
		wait->from_reason = true;
	}
	wait->cause = wait_cause_of(wait);
}

int ahead_settle(struct waits *waits)
{
	const struct model *model = waits->model;
	struct front *fronts = array_create(line_count(waits), sizeof(*fronts));

	if (!(waits->state->fronts = fronts))
		return -1;
	for (size_t i = 0; i < model->job_count; i++)
		if (wait_competes(&waits->rows[i]))
			front_add(waits,
				  &fronts[line_of(waits, &model->jobs[i])],
				  place_of(model, i));
	for (size_t i = 0; i < model->job_count; i++) {
		const struct job *job = &model->jobs[i];

		if (wait_competes(&waits->rows[i]))
			settle(waits, &waits->rows[i], job,
			       !isnan(job_recorded_priority(job)) &&
				       is_behind(waits, job,
						 place_of(model, i)));
	}
	return 0;
}

static bool keeps_place(const struct job *job, const struct job *like)
{
	return like->partition == job->partition && like->qos == job->qos &&
	       like->account == job->account && job_recorded_priority(like) > 0;
}

bool ahead_has_rival(struct waits *waits, const struct job *job,
		     size_t like_row)
{
	const struct model *model = waits->model;
	struct place last_in_tier = { nextafter(tier_of(model, job),
						-INFINITY) };

	return is_behind(
		waits, job,
		like_row != SIZE_MAX && keeps_place(job, &model->jobs[like_row])
			? place_of(model, like_row)
			: last_in_tier);
}

/* The term by which a job leads another most, or TERM_COUNT. */
static enum term leading_term(const struct job *leader, const struct job *job)
{
	enum term best = TERM_COUNT;
	double widest = 0;

	for (enum term term = 0; term <= TERM_NICE; term++) {
		double gap = leader->recorded->points[term].value -
			     job->recorded->points[term].value;

		gap = term == TERM_NICE ? -gap : gap;
		if (gap > widest) {
			widest = gap;
			best = term;
		}
	}
	return best;
}

static void count_ahead(const struct model *model, const struct job *job,
			const struct job *leader, struct jobs_ahead *ahead)
{
	enum term term = leading_term(leader, job);

	ahead->own += job->user && !compare_names(leader->user, job->user);
	ahead->elsewhere += leader->partition != job->partition;
	ahead->first_start =
		fmin(ahead->first_start, leader->recorded->listing->start_time);
	if (leader->partition != job->partition &&
	    model->partitions[leader->partition].tier >
		    model->partitions[job->partition].tier) {
		if (!ahead->by_tier++ ||
		    model->partitions[leader->partition].tier >
			    model->partitions[ahead->tier_partition].tier)
			ahead->tier_partition = leader->partition;
	} else if (term != TERM_COUNT) {
		ahead->by_term[term]++;
		if (ahead->costliest == TERM_COUNT ||
		    ahead->by_term[term] > ahead->by_term[ahead->costliest])
			ahead->costliest = term;
	}
}

/* The best place of each job that comes before a row. slots, which is for the
 * rows that speak for jobs, has 1 more than the index of that place. */
static size_t find_places(struct waits *waits, size_t row, struct place *places,
			  size_t *slots)
{
	const struct model *model = waits->model;
	struct place own = place_of(model, row);
	size_t count = 0;

	for (size_t i = 0; i < model->job_count; i++) {
		size_t *slot = &slots[waits->best[i]];
		struct place place;

		if (!wait_competes(&waits->rows[i]))
			continue;
		place = place_of(model, i);
		if (by_place(&place, &own) >= 0 ||
		    !are_rivals(waits, &model->jobs[row], &model->jobs[i]))
			continue;
		if (!*slot)
			places[(*slot = ++count) - 1] = place;
		else if (by_place(&place, &places[*slot - 1]) < 0)
			places[*slot - 1] = place;
	}
	return count;
}

int waits_ahead(struct waits *waits, size_t row, struct jobs_ahead *ahead)
{
	const struct model *model = waits->model;
	SCRATCH(struct place, places, model->job_count);
	SCRATCH(size_t, rows, model->job_count);
	size_t count =
		places && rows ? find_places(waits, row, places, rows) : 0;
	int status;

	*ahead = (struct jobs_ahead){ .tier_partition = -1,
				      .costliest = TERM_COUNT,
				      .first_start = NAN };
	status = places && rows ? ARRAY_RESERVE(ahead->jobs.rows,
						ahead->jobs.room, count)
				: -1;
	if (status == 0) {
		for (size_t i = 0; i < count; i++)
			count_ahead(model, &model->jobs[row],
				    &model->jobs[places[i].row], ahead);
		ARRAY_SORT(places, count, by_place);
		for (size_t i = 0; i < count; i++)
			ahead->jobs.rows[ahead->jobs.count++] = places[i].row;
	}
	return status;
}
