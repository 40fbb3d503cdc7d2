#include "config.h"

#include "cmd/whatif/moves.h"

#include <math.h>

#include "util/array.h"

#define ROUNDING 1e-12

double move_place(const struct move *move, enum before_after moment)
{
	const struct position_entry *at = &move->at[moment];

	return at->competes && at->place ? (double)at->place : NAN;
}

static bool in_race(const struct move *move)
{
	return !isnan(move_place(move, BEFORE) + move_place(move, AFTER));
}

/* From 0 to 1; 0 when a value is unknown. */
static double relative_change(const struct move *move)
{
	double before = move->at[BEFORE].value, after = move->at[AFTER].value;

	if (isnan(before) || isnan(after) || before == after)
		return 0;
	return fabs(after - before) / fmax(fabs(before), fabs(after));
}

bool move_changed(const struct move *move)
{
	return relative_change(move) > ROUNDING;
}

bool move_overtakes(const struct move *a, const struct move *b)
{
	return a->at[AFTER].group == b->at[AFTER].group &&
	       move_place(a, BEFORE) > move_place(b, BEFORE) &&
	       move_place(a, AFTER) < move_place(b, AFTER);
}

static int place_all(struct moves *moves, enum before_after moment)
{
	SCRATCH(struct position_entry, positions, moves->count);
	int result;

	if (!positions)
		return -1;
	for (size_t i = 0; i < moves->count; i++)
		positions[i] = moves->items[i].at[moment];
	result = position_place(positions, moves->count);
	for (size_t i = 0; i < moves->count; i++)
		moves->items[i].at[moment] = positions[i];
	return result;
}

/* Those in the race first, by group, by earlier place, then by later place. */
static int compare_start(const void *left, const void *right)
{
	const struct move *a = left, *b = right;

	if (in_race(a) != in_race(b))
		return in_race(a) ? -1 : 1;
	if (a->at[AFTER].group != b->at[AFTER].group)
		return a->at[AFTER].group < b->at[AFTER].group ? -1 : 1;
	for (int moment = BEFORE; moment <= AFTER; moment++)
		if (a->at[moment].place != b->at[moment].place)
			return a->at[moment].place < b->at[moment].place ? -1
									 : 1;
	return 0;
}

static size_t lowest_bit(size_t number)
{
	return number & (~number + 1);
}

/* Each move of one group overtook those that come earlier in the list and end
 * in a worse place. A Fenwick tree over the later places counts them. */
static int count_group(struct move *items, size_t count)
{
	size_t places = items[0].at[AFTER].field;
	SCRATCH(size_t, seen, places + 1);

	if (!seen)
		return -1;
	for (size_t i = 0; i < count; i++) {
		size_t place = items[i].at[AFTER].place;

		items[i].overtook = i;
		for (size_t at = place; at; at -= lowest_bit(at))
			items[i].overtook -= seen[at];
		for (size_t at = place; at <= places; at += lowest_bit(at))
			seen[at]++;
	}
	return 0;
}

static int count_overtaken(struct moves *moves)
{
	struct move *items = moves->items;
	size_t end = 0;

	ARRAY_SORT(items, moves->count, compare_start);
	for (size_t start = 0; start < moves->count && in_race(&items[start]);
	     start = end) {
		while (end < moves->count && in_race(&items[end]) &&
		       items[end].at[AFTER].group ==
			       items[start].at[AFTER].group)
			end++;
		if (count_group(items + start, end - start) < 0)
			return -1;
	}
	return 0;
}

/* Joining or leaving the race counts as the largest move. */
static double places_moved(const struct move *move)
{
	const struct position_entry *before = &move->at[BEFORE],
				    *after = &move->at[AFTER];

	if (before->competes != after->competes)
		return INFINITY;
	if (!in_race(move))
		return before->competes ? 0 : -1;
	return fabs((double)before->place - (double)after->place);
}

static int compare_size(const void *left, const void *right)
{
	const struct move *a = left, *b = right;

	if (places_moved(a) != places_moved(b))
		return places_moved(a) > places_moved(b) ? -1 : 1;
	if (relative_change(a) != relative_change(b))
		return relative_change(a) > relative_change(b) ? -1 : 1;
	if (a->row[AFTER] != b->row[AFTER])
		return a->row[AFTER] < b->row[AFTER] ? -1 : 1;
	return a->row[BEFORE] - b->row[BEFORE];
}

int moves_finish(struct moves *moves)
{
	if (place_all(moves, BEFORE) < 0 || place_all(moves, AFTER) < 0 ||
	    count_overtaken(moves) < 0)
		return -1;
	ARRAY_SORT(moves->items, moves->count, compare_size);
	for (size_t i = 0; i < moves->count; i++) {
		const struct move *move = &moves->items[i];

		moves->changed += move_changed(move);
		moves->climbers += move->overtook > 0;
		moves->unknown +=
			move->row[AFTER] >= 0 && isnan(move->at[AFTER].value);
	}
	return 0;
}

static bool selected_before(const struct move *a, const struct move *b,
			    bool by_place)
{
	if (by_place || a->overtook == b->overtook)
		return a->at[AFTER].place < b->at[AFTER].place;
	return a->overtook > b->overtook;
}

size_t moves_select(const struct moves *moves, const struct move *by,
		    const struct move **best, size_t most)
{
	size_t count = 0;

	for (size_t i = 0; i < moves->count; i++) {
		const struct move *move = &moves->items[i];
		size_t at = count;

		if (by ? !move_overtakes(by, move) : !move->overtook)
			continue;
		for (; at && selected_before(move, best[at - 1], by != NULL);
		     at--)
			if (at < most)
				best[at] = best[at - 1];
		if (at < most)
			best[at] = move;
		count += count < most;
	}
	return count;
}
