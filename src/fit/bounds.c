#include "config.h"

#include "fit/bounds.h"

#include <math.h>
#include <stdlib.h>

struct bounds bounds_over(struct bounds a, struct bounds b)
{
	if (!bounds_known(a) || !bounds_known(b))
		return bounds_unknown();

	struct bounds result = { 0, INFINITY };
	if (a.low > 0 && isfinite(b.high))
		result.low = b.high > 0 ? a.low / b.high : INFINITY;
	if (b.low > 0 && isfinite(a.high))
		result.high = fmax(a.high, 0) / b.low;
	return result;
}

struct bounds bounds_whole(struct bounds bounds)
{
	struct bounds whole = { ceil(bounds.low), floor(bounds.high) };

	return whole.low <= whole.high ? whole : bounds_unknown();
}

double bounds_roundest(struct bounds bounds)
{
	if (bounds_holds(bounds, 0))
		return 0;
	if (isinf(bounds.high))
		return ceil(bounds.low);
	for (int digits = 18; digits > 0; digits--) {
		double unit = pow(10, digits);
		double nearest = round(bounds_middle(bounds) / unit) * unit;

		if (bounds_holds(bounds, nearest))
			return nearest;
	}
	return round(bounds_middle(bounds));
}

static int by_low(const void *a, const void *b)
{
	const struct bounds *x = a, *y = b;

	return (x->low > y->low) - (x->low < y->low);
}

void bounds_sort(struct bounds *list, size_t count)
{
	qsort(list, count, sizeof(*list), by_low);
}

/* Restore the heap, lowest high end first, of the first count bounds. */
static void sink(struct bounds *heap, size_t count, size_t at)
{
	for (size_t child; (child = 2 * at + 1) < count; at = child) {
		if (child + 1 < count &&
		    heap[child + 1].high < heap[child].high)
			child++;
		if (heap[at].high <= heap[child].high)
			return;

		double high = heap[at].high;
		heap[at].high = heap[child].high;
		heap[child].high = high;
	}
}

/* Sweep the low ends upwards, and the high ends after them. Those are sorted in
 * place by a heap sort, which leaves the highest first. */
static struct bounds most_shared(struct bounds *list, size_t count)
{
	struct bounds best = bounds_unknown();
	size_t most = 0, closed = 0;

	bounds_sort(list, count);
	for (size_t i = count / 2; i-- > 0;)
		sink(list, count, i);
	for (size_t size = count; size-- > 1;) {
		double least = list[0].high;

		list[0].high = list[size].high;
		list[size].high = least;
		sink(list, size, 0);
	}
	for (size_t i = 0; i < count; i++) {
		while (closed < i &&
		       list[count - 1 - closed].high < list[i].low)
			closed++;
		if (i + 1 - closed > most) {
			most = i + 1 - closed;
			best.low = list[i].low;
			best.high = list[count - 1 - closed].high;
		}
	}
	return best;
}

struct bounds bounds_consensus(struct bounds *list, size_t count)
{
	struct bounds all = bounds_unknown();
	size_t known = 0;
	bool agree = true;

	for (size_t i = 0; i < count; i++) {
		if (!bounds_known(list[i]))
			continue;
		agree = bounds_narrow(&all, list[i]) && agree;
		list[known++] = list[i];
	}
	return agree ? all : most_shared(list, known);
}
