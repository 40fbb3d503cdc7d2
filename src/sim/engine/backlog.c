#include "config.h"

#include "sim/engine/backlog.h"

#include <stdlib.h>
#include <string.h>

#include "util/array.h"

int backlog_add_lane(struct backlog *queue, size_t shape)
{
	size_t count = queue->lane_count + 1;

	if (ARRAY_RESERVE(queue->lanes, queue->lane_room, count) ||
	    ARRAY_RESERVE(queue->busy, queue->busy_room, count))
		return -1;
	queue->lanes[queue->lane_count++] =
		(struct backlog_lane){ .shape = shape };
	return 0;
}

void backlog_release(struct backlog *queue)
{
	for (size_t i = 0; i < queue->lane_count; i++)
		free(queue->lanes[i].waiters);
	free(queue->lanes);
	free(queue->busy);
	heap_release(&queue->walk);
	*queue = (struct backlog){ 0 };
}

static bool goes_before(const struct waiter *a, const struct waiter *b)
{
	return a->rank < b->rank ||
	       (a->rank == b->rank && a->serial < b->serial);
}

/* Where waiter belongs among those from the lane's first up to end. */
static size_t place_of(const struct backlog_lane *lane, size_t end,
		       const struct waiter *waiter)
{
	size_t low = lane->first;

	while (low < end) {
		size_t middle = (low + end) / 2;

		if (goes_before(waiter, &lane->waiters[middle]))
			end = middle;
		else
			low = middle + 1;
	}
	return low;
}

static void shift(struct backlog_lane *lane, size_t to, size_t from,
		  size_t count)
{
	if (count)
		memmove(&lane->waiters[to], &lane->waiters[from],
			count * sizeof(*lane->waiters));
}

int backlog_add(struct backlog *queue, size_t index, struct waiter waiter)
{
	struct backlog_lane *lane = &queue->lanes[index];
	size_t count = lane->end - lane->first;

	if (lane->end == lane->room && lane->first >= count) {
		shift(lane, 0, lane->first, count);
		lane->first = 0;
		lane->end = count;
	}
	if (ARRAY_RESERVE(lane->waiters, lane->room, lane->end + 1))
		return -1;

	size_t place = place_of(lane, lane->end, &waiter);

	if (lane->first && place - lane->first < lane->end - place) {
		shift(lane, lane->first - 1, lane->first, place - lane->first);
		lane->first--;
		place--;
	} else {
		shift(lane, place + 1, place, lane->end++ - place);
	}
	lane->waiters[place] = waiter;
	if (!count || waiter.secs < lane->shortest)
		lane->shortest = waiter.secs;
	if (!count) {
		lane->slot = queue->busy_count++;
		queue->busy[lane->slot] = index;
	}
	queue->waiting++;
	return 0;
}

static int in_order(const void *a, const void *b)
{
	return goes_before(b, a) - goes_before(a, b);
}

/* By insertion, as a pass moves few jobs, until that proves the slower way. */
void backlog_sort(struct backlog *queue, size_t index)
{
	struct backlog_lane *lane = &queue->lanes[index];
	size_t count = lane->end - lane->first, moved = 0;

	for (size_t i = lane->first + 1; i < lane->end; i++) {
		struct waiter waiter = lane->waiters[i];

		if (!goes_before(&waiter, &lane->waiters[i - 1]))
			continue;
		if (moved > 100 * count) {
			ARRAY_SORT(&lane->waiters[lane->first], count,
				   in_order);
			return;
		}

		size_t place = place_of(lane, i, &waiter);

		shift(lane, place + 1, place, i - place);
		lane->waiters[place] = waiter;
		moved += i - place;
	}
}

/* An item's id is its job's serial and then its lane. */
static inline struct heap_item item_at(const struct backlog *queue,
				       size_t index, size_t place)
{
	struct waiter *waiter = &queue->lanes[index].waiters[place];

	if (queue->key_of && waiter->epoch != queue->epoch) {
		waiter->key = queue->key_of(queue->context, index, waiter);
		waiter->epoch = queue->epoch;
	}
	_Static_assert(sizeof(size_t) >= 8, "an id holds two 32-bit numbers");
	return (struct heap_item){ queue->key_of ? waiter->key : waiter->rank,
				   (size_t)waiter->serial << 32 | index };
}

static int offer(struct backlog *queue, size_t index)
{
	const struct backlog_lane *lane = &queue->lanes[index];

	if (lane->cursor == lane->end)
		return 0;

	struct heap_item item = item_at(queue, index, lane->cursor);

	return heap_push(&queue->walk, item.key, item.id);
}

int backlog_walk(struct backlog *queue)
{
	queue->walk.count = 0;
	for (size_t i = 0; i < queue->busy_count; i++) {
		struct backlog_lane *lane = &queue->lanes[queue->busy[i]];

		lane->cursor = lane->first;
		if (offer(queue, queue->busy[i]))
			return -1;
	}
	return 0;
}

const struct waiter *backlog_peek(const struct backlog *queue, size_t *index)
{
	if (!queue->walk.count)
		return NULL;
	*index = backlog_walk_lane(queue, 0);
	return &queue->lanes[*index].waiters[queue->lanes[*index].cursor];
}

/* Whether a job of the leading lane goes before the next of every other lane,
 * the best of which is one of the two below the top of the heap. */
static bool leads(const struct backlog *queue, size_t index, size_t place)
{
	struct heap_item item = item_at(queue, index, place);

	for (size_t i = 1; i <= 2 && i < queue->walk.count; i++) {
		const struct heap_item *rival = &queue->walk.items[i];

		if (rival->key < item.key ||
		    (rival->key == item.key && rival->id < item.id))
			return false;
	}
	return true;
}

/* Steps grow until one overshoots, and are then halved. */
size_t backlog_streak(struct backlog *queue, size_t most)
{
	size_t index = backlog_walk_lane(queue, 0);
	const struct backlog_lane *lane = &queue->lanes[index];
	size_t count = 1, step = 1;
	bool growing = true;

	if (most > lane->end - lane->cursor)
		most = lane->end - lane->cursor;
	while (step && count < most) {
		size_t more = count + step < most ? count + step : most;

		if (leads(queue, index, lane->cursor + more - 1)) {
			count = more;
		} else {
			most = more - 1;
			growing = false;
		}
		step = growing ? 4 * step : (most - count + 1) / 2;
	}
	return count;
}

/* The heap has just given up an item, so it has room for one. */
static void move_on(struct backlog *queue, size_t index)
{
	heap_pop(&queue->walk);
	(void)offer(queue, index);
}

void backlog_take(struct backlog *queue)
{
	size_t index = backlog_walk_lane(queue, 0);
	struct backlog_lane *lane = &queue->lanes[index];
	size_t before = lane->cursor - lane->first;
	size_t behind = lane->end - lane->cursor - 1;

	if (behind < before) {
		shift(lane, lane->cursor, lane->cursor + 1, behind);
		lane->end--;
	} else {
		shift(lane, lane->first + 1, lane->first, before);
		lane->first++;
		lane->cursor++;
	}
	if (lane->first == lane->end) {
		size_t last = queue->busy[--queue->busy_count];

		queue->busy[lane->slot] = last;
		queue->lanes[last].slot = lane->slot;
	}
	queue->waiting--;
	move_on(queue, index);
}

void backlog_pass(struct backlog *queue, size_t count, double secs)
{
	size_t index = backlog_walk_lane(queue, 0);
	struct backlog_lane *lane = &queue->lanes[index];

	lane->cursor = secs > lane->shortest ? lane->cursor + count : lane->end;
	while (lane->cursor < lane->end &&
	       lane->waiters[lane->cursor].secs >= secs)
		lane->cursor++;
	move_on(queue, index);
}
