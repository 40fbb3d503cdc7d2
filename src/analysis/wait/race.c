#include "config.h"

#include "analysis/wait/race.h"

#include <stdlib.h>

int race_begin(struct race *race, const struct snapshot *snapshot,
	       const struct model *model, const struct limits *limits)
{
	*race = (struct race){ malloc(sizeof(*race->snapshot)) };
	if (!race->snapshot)
		return -1;
	*race->snapshot = *snapshot;
	/* waits_create() changes neither. */
	race->snapshot->model = (struct model *)model;
	race->snapshot->limits = (struct limits *)limits;
	race->waits = waits_create(race->snapshot);
	return race->waits ? 0 : -1;
}

void race_release(struct race *race)
{
	waits_destroy(race->waits);
	free(race->snapshot);
}

bool race_has(const struct race *race, size_t row)
{
	const struct wait *wait = &race->waits->rows[row];

	return race->waits->model->jobs[row].phase == PHASE_ELIGIBLE &&
	       wait->gate == GATE_OPEN && !wait->never &&
	       wait->obstacle != OBSTACLE_LIMIT;
}

void race_filter(const struct race *race, struct ordered_queue *queue)
{
	size_t kept = 0;

	for (size_t i = 0; i < queue->count; i++)
		if (race_has(race, queue->rows[i]))
			queue->rows[kept++] = queue->rows[i];
	queue->count = kept;
}
