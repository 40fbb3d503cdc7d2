#include "config.h"

#include "core/score/turns.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "util/array.h"

#define INSERTION_SORT_MAX 8

struct turn_job {
	struct job_demand demand;
	double factor; /* the sum over the levels, until the last */
};

/* A job's place in a line. */
struct place {
	double load; /* held / due, at the level below */
	double total;
	uint32_t id, index;
};

/* An association's line, within the places of one partition. It covers the
 * lines of its members. */
struct line {
	uint32_t count, end;
	uint32_t levels; /* from the top account down to here */
};

struct turns {
	struct turn_job *jobs;
	/* As added, with those of a partition brought together by a run. */
	struct place *places, *spare;
	struct line *lines; /* for each association */
	uint32_t *ends;     /* of each partition's places */
	size_t count, job_room, place_room, spare_room, line_room, end_room;
};

struct turns *turns_create(void)
{
	return calloc(1, sizeof(struct turns));
}

void turns_destroy(struct turns *turns)
{
	if (!turns)
		return;
	free(turns->jobs);
	free(turns->places);
	free(turns->spare);
	free(turns->lines);
	free(turns->ends);
	free(turns);
}

void turns_begin(struct turns *turns)
{
	turns->count = 0;
}

int turns_add(struct turns *turns, const struct job_demand *job, double total,
	      uint32_t id)
{
	size_t at = turns->count;

	if ((at == turns->job_room || at == turns->place_room) &&
	    (array_reserve(&turns->jobs, &turns->job_room, at + 1,
			   sizeof(*turns->jobs)) ||
	     array_reserve(&turns->places, &turns->place_room, at + 1,
			   sizeof(*turns->places))))
		return -1;
	turns->jobs[at] = (struct turn_job){ *job };
	turns->places[at] = (struct place){ 0, total, id, (uint32_t)at };
	turns->count++;
	return 0;
}

static inline bool precedes(const struct place *a, const struct place *b)
{
	if (a->load != b->load)
		return a->load < b->load;
	if (a->total != b->total)
		return a->total > b->total;
	return a->id != b->id ? a->id < b->id : a->index < b->index;
}

static void insertion_sort(struct place *places, size_t count)
{
	for (size_t i = 1; i < count; i++) {
		struct place place = places[i];
		size_t at = i;

		for (; at && precedes(&place, &places[at - 1]); at--)
			places[at] = places[at - 1];
		places[at] = place;
	}
}

/* Not qsort(): a line is a few sorted lines end to end, which this passes over,
 * and a pass has some milliseconds for 100,000 jobs. */
static void merge_sort(struct place *places, size_t count, struct place *left)
{
	size_t half = count / 2;

	if (count <= INSERTION_SORT_MAX) {
		insertion_sort(places, count);
		return;
	}
	merge_sort(places, half, left);
	merge_sort(places + half, count - half, left);
	if (precedes(&places[half - 1], &places[half]))
		return;
	memcpy(left, places, half * sizeof(*left));
	for (size_t i = 0, j = half, out = 0; i < half;)
		if (j < count && precedes(&places[j], &left[i]))
			places[out++] = places[j++];
		else
			places[out++] = left[i++];
}

/* Give each job of a sorted line its part of the turn at that level. */
static void walk_line(struct turn_job *jobs, struct place *places, size_t count,
		      struct holding holding)
{
	double held = holding.running;

	for (size_t i = 0; i < count; i++) {
		struct turn_job *job = &jobs[places[i].index];
		double middle = held + demand_half_array(&job->demand);

		held += job->demand.size * job->demand.tasks;
		if (holding.due > 0) {
			places[i].load = middle / holding.due;
			job->factor += holding.due / (holding.due + middle);
		} else {
			/* Without a due it is last, and gets no turn. */
			places[i].load = INFINITY;
			job->factor = holding.due == 0 ? -INFINITY : NAN;
		}
	}
}

/* Copy a partition's places from from to to, so that each association's are
 * together. */
static void lay_out_lines(struct turns *turns, const struct demand *demand,
			  const struct place *from, struct place *to,
			  size_t count)
{
	size_t assocs = demand_model(demand)->assoc_count;
	const int *parents = demand_parents(demand);
	struct line *lines = turns->lines;

	memset(lines, 0, assocs * sizeof(*lines));
	for (size_t i = 0; i < count; i++)
		lines[turns->jobs[from[i].index].demand.assoc].count++;
	for (size_t i = assocs - 1; i > 0; i--)
		lines[parents[i]].count += lines[i].count;
	/* end starts at the line's beginning, and moves as the line fills. */
	for (size_t i = 1; i < assocs; i++) {
		lines[i].end = lines[parents[i]].end;
		lines[i].levels = lines[parents[i]].levels + 1;
		lines[parents[i]].end += lines[i].count;
	}
	for (size_t i = 0; i < count; i++)
		to[lines[turns->jobs[from[i].index].demand.assoc].end++] =
			from[i];
}

static void line_up(struct turns *turns, const struct demand *demand,
		    int partition, size_t first, size_t count)
{
	struct place *places = turns->places + first;
	struct place *spare = turns->spare + first;

	lay_out_lines(turns, demand, spare, places, count);
	for (size_t i = demand_model(demand)->assoc_count - 1; i > 0; i--) {
		const struct line *line = &turns->lines[i];
		struct place *own = places + line->end - line->count;

		if (!line->count)
			continue;
		merge_sort(own, line->count, spare);
		walk_line(turns->jobs, own, line->count,
			  demand_holding(demand, (int)i, partition));
	}
	for (size_t i = 0; i < count; i++) {
		struct turn_job *job = &turns->jobs[places[i].index];

		job->factor =
			job->factor < 0
				? 0
				: job->factor / turns->lines[job->demand.assoc]
							.levels;
	}
}

static bool has_place(const struct job_demand *job)
{
	return job->phase == PHASE_ELIGIBLE && demand_takes_part(job);
}

/* Copy the places to spare by partition, and settle the jobs that have none. */
static void split_by_partition(struct turns *turns, const struct demand *demand)
{
	size_t partitions = demand_model(demand)->partition_count;
	uint32_t *ends = turns->ends;

	memset(ends, 0, (partitions + 1) * sizeof(*ends));
	for (size_t i = 0; i < turns->count; i++) {
		struct turn_job *job = &turns->jobs[i];

		if (has_place(&job->demand))
			ends[job->demand.partition + 1]++;
		else
			job->factor = demand_next_turn(demand, &job->demand);
	}
	for (size_t i = 1; i < partitions; i++)
		ends[i] += ends[i - 1];
	for (size_t i = 0; i < turns->count; i++)
		if (has_place(&turns->jobs[i].demand))
			turns->spare[ends[turns->jobs[i].demand.partition]++] =
				turns->places[i];
}

int turns_run(struct turns *turns, const struct demand *demand)
{
	const struct model *model = demand_model(demand);
	size_t first = 0;

	if (array_reserve(&turns->spare, &turns->spare_room, turns->count + 1,
			  sizeof(*turns->spare)) ||
	    array_reserve(&turns->lines, &turns->line_room,
			  model->assoc_count + 1, sizeof(*turns->lines)) ||
	    array_reserve(&turns->ends, &turns->end_room,
			  model->partition_count + 1, sizeof(*turns->ends)))
		return -1;
	split_by_partition(turns, demand);
	for (size_t i = 0; i < model->partition_count; i++) {
		if (turns->ends[i] > first)
			line_up(turns, demand, (int)i, first,
				turns->ends[i] - first);
		first = turns->ends[i];
	}
	return 0;
}

double turns_factor(const struct turns *turns, size_t index)
{
	return turns->jobs[index].factor;
}
