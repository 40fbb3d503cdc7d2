/* A merge sort that starts from the sorted runs that it finds, as an account's
 * line is its members' lines end to end. With qsort() a pass of the plugin
 * would not keep to a third of the time of priority/multifactor's. */
#include "config.h"

#include "core/score/turns_private.h"

#include <stdbool.h>
#include <string.h>

/* Shorter runs are made this long by insertion. */
#define RUN_MIN 4

/* Without branches, which would be mispredicted half the time. */
static inline bool precedes(const struct turn_place *a,
			    const struct turn_place *b)
{
	bool by_total = a->total < b->total + (a->serial < b->serial);

	return (a->load < b->load) | ((a->load == b->load) & by_total);
}

/* Returns where the run that begins at first ends. */
static size_t take_run(struct turn_place *places, size_t first, size_t count)
{
	size_t end = first + 1;

	for (; end < count; end++) {
		if (!precedes(&places[end], &places[end - 1]))
			continue;
		if (end - first >= RUN_MIN)
			break;

		struct turn_place place = places[end];
		size_t at = end;
		for (; at > first && precedes(&place, &places[at - 1]); at--)
			places[at] = places[at - 1];
		places[at] = place;
	}
	return end;
}

static void merge(const struct turn_place *left,
		  const struct turn_place *middle, const struct turn_place *end,
		  struct turn_place *out)
{
	const struct turn_place *right = middle;

	while (left < middle && right < end) {
		size_t from_right = precedes(right, left);

		*out++ = left[(size_t)(right - left) * from_right];
		right += from_right;
		left += 1 - from_right;
	}
	while (left < middle)
		*out++ = *left++;
	while (right < end)
		*out++ = *right++;
}

void turns_sort(struct turn_place *places, size_t count,
		struct turn_place *spare, uint32_t *runs)
{
	struct turn_place *from = places, *to = spare;
	size_t run_count = 0;

	/* Run i lies from runs[i] up to runs[i + 1]. */
	for (runs[0] = 0; runs[run_count] < count; run_count++)
		runs[run_count + 1] =
			(uint32_t)take_run(places, runs[run_count], count);
	for (; run_count > 1; run_count = (run_count + 1) / 2) {
		for (size_t i = 0; i < run_count; i += 2) {
			uint32_t end = runs[i + 1 < run_count ? i + 2 : i + 1];

			merge(from + runs[i], from + runs[i + 1], from + end,
			      to + runs[i]);
			runs[i / 2 + 1] = end;
		}
		from = to;
		to = to == spare ? places : spare;
	}
	if (from != places)
		memcpy(places, from, count * sizeof(*places));
}
