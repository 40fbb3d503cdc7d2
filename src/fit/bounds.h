/* Closed intervals: all that a rounded figure says of the true one. */
#ifndef FIT_BOUNDS_H
#define FIT_BOUNDS_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

#include "core/snapshot.h"

/* Both ends are NAN when nothing is known. */
struct span {
	double low, high;
};

static inline struct span span_point(double value)
{
	return (struct span){ value, value };
}

static inline struct span span_unknown(void)
{
	return span_point(NAN);
}

/* A shade wider than the figure: its margins are floats, and its value went
 * through a few doubles. */
static inline struct span span_of(struct figure figure)
{
	const double margin = 1 + 1e-6, noise = fabs(figure.value) * 1e-13;

	if (!isfinite(figure.value))
		return span_point(figure.value);
	return (struct span){ figure.value - figure.below * margin - noise,
			      figure.value + figure.above * margin + noise };
}

static inline bool span_known(struct span span)
{
	return !isnan(span.low) && !isnan(span.high);
}

static inline double span_middle(struct span span)
{
	return span.low == span.high ? span.low : span.low / 2 + span.high / 2;
}

/* Both are false of an unknown span. */
static inline bool span_holds(struct span span, double value)
{
	return span.low <= value && value <= span.high;
}

static inline bool span_meets(struct span a, struct span b)
{
	return a.low <= b.high && b.low <= a.high;
}

/* Cut a span down to what it shares with another. Returns false, and leaves it,
 * when they share nothing. An unknown span rules nothing out. */
static inline bool span_narrow(struct span *span, struct span by)
{
	if (!span_known(by))
		return true;
	if (span_known(*span) && !span_meets(*span, by))
		return false;
	span->low = span->low > by.low ? span->low : by.low;
	span->high = span->high < by.high ? span->high : by.high;
	return true;
}

/* The least span that holds both; an unknown end gives way to the other. */
static inline struct span span_join(struct span a, struct span b)
{
	return (struct span){ a.low < b.low || isnan(b.low) ? a.low : b.low,
			      a.high > b.high || isnan(b.high) ? a.high
							       : b.high };
}

static inline struct span span_widen(struct span span, double margin)
{
	return (struct span){ span.low - margin, span.high + margin };
}

static inline struct span span_plus(struct span a, struct span b)
{
	return (struct span){ a.low + b.low, a.high + b.high };
}

static inline struct span span_minus(struct span a, struct span b)
{
	return (struct span){ a.low - b.high, a.high - b.low };
}

/* Of quantities that are never negative. */
static inline struct span span_times(struct span a, struct span b)
{
	if (!span_known(a) || !span_known(b))
		return span_unknown();
	return (struct span){ a.low <= 0 || b.low <= 0 ? 0 : a.low * b.low,
			      a.high <= 0 || b.high <= 0 ? 0
							 : a.high * b.high };
}

/* Likewise. */
struct span span_over(struct span a, struct span b);

/* The whole numbers in a span; unknown if it has none. */
struct span span_whole(struct span span);

/* The whole number with the most trailing zeros, as a person would choose a
 * weight; the nearest one if the span holds none. */
double span_roundest(struct span span);

/* By their low ends, which must be known. */
void span_sort(struct span *spans, size_t count);

/* The stretch that most of the spans share, so that one wrong figure cannot
 * move an estimate. Unknown ones have no say. Takes the ends of the spans
 * apart, and leaves them in disorder. */
struct span span_consensus(struct span *spans, size_t count);

#endif
