#include "config.h"

#include "core/score/turns.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/score/turns_private.h"
#include "util/array.h"

struct turn_job {
	struct job_demand demand;
	uint64_t total, serial; /* as in struct turn_place */
};

/* An association's line, within the places of one partition. It covers the
 * lines of its members. */
struct turn_line {
	uint32_t count, end;
};

struct turns {
	struct turn_job *jobs; /* as they were added */
	size_t count, job_room;

	/* Sized by each run. The first two have room for every job. */
	double *factors;
	uint32_t *by_partition; /* indices of jobs */
	uint32_t *ends;         /* of each partition, in by_partition */
	struct turn_line *lines;
	size_t factor_room, index_room, end_room, line_room;

	/* For the partition at hand. */
	struct turn_place *places, *spare;
	uint32_t *runs;
	size_t place_room, spare_room, run_room;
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
	free(turns->factors);
	free(turns->by_partition);
	free(turns->ends);
	free(turns->lines);
	free(turns->places);
	free(turns->spare);
	free(turns->runs);
	free(turns);
}

void turns_begin(struct turns *turns)
{
	turns->count = 0;
}

/* A whole number that rises with the value. */
static uint64_t sort_key(double value)
{
	uint64_t bits;

	value += 0; /* -0 becomes 0 */
	memcpy(&bits, &value, sizeof(bits));
	return bits >> 63 ? ~bits : bits | UINT64_C(1) << 63;
}

int turns_add(struct turns *turns, const struct job_demand *job, double total,
	      uint32_t id)
{
	size_t at = turns->count;

	if (at == turns->job_room &&
	    ARRAY_RESERVE(turns->jobs, turns->job_room, at + 1))
		return -1;
	turns->jobs[turns->count++] =
		(struct turn_job){ *job, ~sort_key(total),
				   (uint64_t)id << 32 | at };
	return 0;
}

/* Give each job of a sorted line its part of the turn at that level. */
static void walk_line(struct turn_place *places, size_t count,
		      struct holding holding)
{
	double held = holding.running;

	for (struct turn_place *place = places; place < places + count;
	     place++) {
		double middle = held + place->half_array;

		held += place->amount;
		place->levels++;
		if (holding.due > 0) {
			place->load = sort_key(middle / holding.due);
			place->sum += holding.due / (holding.due + middle);
		} else {
			/* Without a due it is last, and gets no turn. */
			place->load = UINT64_MAX;
			place->sum = holding.due == 0 ? -INFINITY : NAN;
		}
	}
}

/* Give some jobs their places, so that each association's are together. */
static void lay_out_lines(struct turns *turns, const struct demand *demand,
			  const uint32_t *indices, size_t count)
{
	size_t assocs = demand_model(demand)->assoc_count;
	const int *parents = demand_parents(demand);
	struct turn_line *lines = turns->lines;

	memset(lines, 0, assocs * sizeof(*lines));
	for (size_t i = 0; i < count; i++)
		lines[turns->jobs[indices[i]].demand.assoc].count++;
	for (size_t i = assocs - 1; i > 0; i--)
		lines[parents[i]].count += lines[i].count;
	/* end starts at the line's beginning, and moves as the line fills. */
	for (size_t i = 1; i < assocs; i++) {
		lines[i].end = lines[parents[i]].end;
		lines[parents[i]].end += lines[i].count;
	}
	for (size_t i = 0; i < count; i++) {
		const struct turn_job *job = &turns->jobs[indices[i]];

		turns->places[lines[job->demand.assoc].end++] =
			(struct turn_place){
				.total = job->total,
				.serial = job->serial,
				.amount = job->demand.size * job->demand.tasks,
				.half_array = demand_half_array(&job->demand),
			};
	}
}

static int line_up(struct turns *turns, const struct demand *demand,
		   int partition, const uint32_t *indices, size_t count)
{
	if (ARRAY_RESERVE(turns->places, turns->place_room, count) ||
	    ARRAY_RESERVE(turns->spare, turns->spare_room, count) ||
	    ARRAY_RESERVE(turns->runs, turns->run_room, count + 1))
		return -1;
	lay_out_lines(turns, demand, indices, count);
	/* Members come before their account. */
	for (size_t i = demand_model(demand)->assoc_count - 1; i > 0; i--) {
		struct turn_line line = turns->lines[i];
		struct turn_place *own = turns->places + line.end - line.count;

		if (!line.count)
			continue;
		turns_sort(own, line.count, turns->spare, turns->runs);
		walk_line(own, line.count,
			  demand_holding(demand, (int)i, partition));
	}
	for (size_t i = 0; i < count; i++) {
		const struct turn_place *place = &turns->places[i];

		turns->factors[(uint32_t)place->serial] =
			place->sum < 0 ? 0 : place->sum / place->levels;
	}
	return 0;
}

static bool has_place(const struct job_demand *job)
{
	return job->phase == PHASE_ELIGIBLE && demand_takes_part(job);
}

/* List the jobs that have a place by partition, and settle the others. */
static void split_by_partition(struct turns *turns, const struct demand *demand)
{
	size_t partitions = demand_model(demand)->partition_count;
	uint32_t *ends = turns->ends;

	memset(ends, 0, (partitions + 1) * sizeof(*ends));
	for (size_t i = 0; i < turns->count; i++) {
		const struct job_demand *job = &turns->jobs[i].demand;

		if (has_place(job))
			ends[job->partition + 1]++;
		else
			turns->factors[i] = demand_next_turn(demand, job);
	}
	for (size_t i = 1; i < partitions; i++)
		ends[i] += ends[i - 1];
	for (uint32_t i = 0; i < turns->count; i++)
		if (has_place(&turns->jobs[i].demand))
			turns->by_partition
				[ends[turns->jobs[i].demand.partition]++] = i;
}

int turns_run(struct turns *turns, const struct demand *demand)
{
	const struct model *model = demand_model(demand);
	size_t first = 0;

	if (ARRAY_RESERVE(turns->factors, turns->factor_room,
			  turns->count + 1) ||
	    ARRAY_RESERVE(turns->by_partition, turns->index_room,
			  turns->count + 1) ||
	    ARRAY_RESERVE(turns->lines, turns->line_room,
			  model->assoc_count + 1) ||
	    ARRAY_RESERVE(turns->ends, turns->end_room,
			  model->partition_count + 1))
		return -1;
	split_by_partition(turns, demand);
	for (size_t i = 0; i < model->partition_count; first = turns->ends[i++])
		if (turns->ends[i] > first &&
		    line_up(turns, demand, (int)i, turns->by_partition + first,
			    turns->ends[i] - first))
			return -1;
	return 0;
}

double turns_factor(const struct turns *turns, size_t index)
{
	return turns->factors[index];
}
