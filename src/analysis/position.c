#include "config.h"

#include "analysis/position.h"

#include <math.h>
#include <stdlib.h>

#include "util/array.h"
#include "util/parse.h"

int position_compare(const struct position_entry *a,
		     const struct position_entry *b)
{
	if (a->group != b->group)
		return a->group < b->group ? -1 : 1;
	if (a->value != b->value)
		return a->value > b->value ? -1 : 1;
	return (a->tie > b->tie) - (a->tie < b->tie);
}

static int compare_positions(const void *left, const void *right)
{
	return position_compare(*(struct position_entry *const *)left,
				*(struct position_entry *const *)right);
}

/* Place the group that begins the sorted list, and return its length. */
static size_t place_group(struct position_entry **order, size_t count)
{
	size_t ahead = 0, end = 0, place = 1;

	for (; end < count && order[end]->group == order[0]->group; end++) {
		if (end && position_compare(order[end - 1], order[end]))
			place = ahead + 1;
		order[end]->place = place;
		ahead += order[end]->competes;
	}
	for (size_t i = 0; i < end; i++)
		order[i]->field = ahead;
	return end;
}

int position_place(struct position_entry *positions, size_t count)
{
	struct position_entry **order =
		array_create(count, sizeof(struct position_entry *));
	size_t known = 0;

	if (!order)
		return -1;
	for (size_t i = 0; i < count; i++) {
		positions[i].place = positions[i].field = 0;
		if (!isnan(positions[i].value))
			order[known++] = &positions[i];
	}
	ARRAY_SORT(order, known, compare_positions);
	for (size_t done = 0; done < known;)
		done += place_group(order + done, known - done);
	free(order);
	return 0;
}

struct position_entry position_job(const struct job *job, double priority)
{
	struct position_entry position = { .group = job->partition,
					   .value = priority,
					   .competes = job->phase ==
						       PHASE_ELIGIBLE };

	/* A job that has no number yet is the newest. */
	if (!parse_number_prefix(job->id, &position.tie))
		position.tie = INFINITY;
	return position;
}

bool *position_waiting(const struct model *model, const struct policy *policy)
{
	bool *waiting = array_create(model->assoc_count, sizeof(*waiting));

	for (size_t i = 0; waiting && i < model->job_count; i++) {
		if (!job_counts(&model->jobs[i], policy))
			continue;
		for (int at = model->jobs[i].assoc; at >= 0 && !waiting[at];
		     at = model->assocs[at].parent)
			waiting[at] = true;
	}
	return waiting;
}
