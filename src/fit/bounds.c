#include "config.h"

#include "fit/bounds.h"

#include <math.h>
#include <stdlib.h>

struct span span_over(struct span a, struct span b)
{
	if (!span_known(a) || !span_known(b))
		return span_unknown();

	struct span result = { 0, INFINITY };
	if (a.low > 0 && isfinite(b.high))
		result.low = b.high > 0 ? a.low / b.high : INFINITY;
	if (b.low > 0 && isfinite(a.high))
		result.high = fmax(a.high, 0) / b.low;
	return result;
}

struct span span_whole(struct span span)
{
	struct span whole = { ceil(span.low), floor(span.high) };

	return whole.low <= whole.high ? whole : span_unknown();
}

double span_roundest(struct span span)
{
	if (span_holds(span, 0))
		return 0;
	if (isinf(span.high))
		return ceil(span.low);
	for (int digits = 18; digits > 0; digits--) {
		double unit = pow(10, digits);
		double nearest = round(span_middle(span) / unit) * unit;

		if (span_holds(span, nearest))
			return nearest;
	}
	return round(span_middle(span));
}

static int by_low(const void *a, const void *b)
{
	const struct span *x = a, *y = b;

	return (x->low > y->low) - (x->low < y->low);
}

void span_sort(struct span *spans, size_t count)
{
	qsort(spans, count, sizeof(*spans), by_low);
}

/* Restore the heap, lowest high end first, of the first count spans. */
static void sink(struct span *heap, size_t count, size_t at)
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
static struct span most_shared(struct span *spans, size_t count)
{
	struct span best = span_unknown();
	size_t most = 0, closed = 0;

	span_sort(spans, count);
	for (size_t i = count / 2; i-- > 0;)
		sink(spans, count, i);
	for (size_t size = count; size-- > 1;) {
		double least = spans[0].high;

		spans[0].high = spans[size].high;
		spans[size].high = least;
		sink(spans, size, 0);
	}
	for (size_t i = 0; i < count; i++) {
		while (closed < i &&
		       spans[count - 1 - closed].high < spans[i].low)
			closed++;
		if (i + 1 - closed > most) {
			most = i + 1 - closed;
			best.low = spans[i].low;
			best.high = spans[count - 1 - closed].high;
		}
	}
	return best;
}

struct span span_consensus(struct span *spans, size_t count)
{
	struct span all = span_unknown();
	size_t known = 0;
	bool agree = true;

	for (size_t i = 0; i < count; i++) {
		if (!span_known(spans[i]))
			continue;
		agree = span_narrow(&all, spans[i]) && agree;
		spans[known++] = spans[i];
	}
	return agree ? all : most_shared(spans, known);
}
