/* Closed intervals: all that a rounded figure says of the true one. */
#ifndef FIT_BOUNDS_H
#define FIT_BOUNDS_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

#include "core/snapshot.h"

/* Both ends are NAN when nothing is known. */
struct bounds {
	double low, high;
};

static inline struct bounds bounds_point(double value)
{
	return (struct bounds){ value, value };
}

static inline struct bounds bounds_unknown(void)
{
	return bounds_point(NAN);
}

/* A shade wider than the figure: its margins are floats, and its value went
 * through a few doubles. */
static inline struct bounds bounds_of(struct figure figure)
{
	const double margin = 1 + 1e-6, noise = fabs(figure.value) * 1e-13;

	if (!isfinite(figure.value))
		return bounds_point(figure.value);
	return (struct bounds){ figure.value - figure.below * margin - noise,
				figure.value + figure.above * margin + noise };
}

static inline bool bounds_known(struct bounds bounds)
{
	return !isnan(bounds.low) && !isnan(bounds.high);
}

static inline double bounds_middle(struct bounds bounds)
{
	return bounds.low == bounds.high ? bounds.low
					 : bounds.low / 2 + bounds.high / 2;
}

/* Both are false of unknown bounds. */
static inline bool bounds_holds(struct bounds bounds, double value)
{
	return bounds.low <= value && value <= bounds.high;
}

static inline bool bounds_meets(struct bounds a, struct bounds b)
{
	return a.low <= b.high && b.low <= a.high;
}

/* Cut bounds down to what they share with others. Returns false, and leaves
 * them, when they share nothing. Unknown bounds rule nothing out. */
static inline bool bounds_narrow(struct bounds *bounds, struct bounds by)
{
	if (!bounds_known(by))
		return true;
	if (bounds_known(*bounds) && !bounds_meets(*bounds, by))
		return false;
	bounds->low = bounds->low > by.low ? bounds->low : by.low;
	bounds->high = bounds->high < by.high ? bounds->high : by.high;
	return true;
}

/* The least bounds that hold both; an unknown end gives way to the other. */
static inline struct bounds bounds_join(struct bounds a, struct bounds b)
{
	return (struct bounds){ a.low < b.low || isnan(b.low) ? a.low : b.low,
				a.high > b.high || isnan(b.high) ? a.high
								 : b.high };
}

static inline struct bounds bounds_widen(struct bounds bounds, double margin)
{
	return (struct bounds){ bounds.low - margin, bounds.high + margin };
}

static inline struct bounds bounds_plus(struct bounds a, struct bounds b)
{
	return (struct bounds){ a.low + b.low, a.high + b.high };
}

static inline struct bounds bounds_minus(struct bounds a, struct bounds b)
{
	return (struct bounds){ a.low - b.high, a.high - b.low };
}

/* Of quantities that are never negative. */
static inline struct bounds bounds_times(struct bounds a, struct bounds b)
{
	if (!bounds_known(a) || !bounds_known(b))
		return bounds_unknown();
	return (struct bounds){ a.low <= 0 || b.low <= 0 ? 0 : a.low * b.low,
				a.high <= 0 || b.high <= 0 ? 0
							   : a.high * b.high };
}

/* By a number of either sign. */
static inline struct bounds bounds_scale(struct bounds bounds, double by)
{
	if (by == 0 && bounds_known(bounds))
		return bounds_point(0);
	return by < 0 ? (struct bounds){ bounds.high * by, bounds.low * by }
		      : (struct bounds){ bounds.low * by, bounds.high * by };
}

/* Of quantities that are never negative. */
struct bounds bounds_over(struct bounds a, struct bounds b);

/* The whole numbers in bounds; unknown if they hold none. */
struct bounds bounds_whole(struct bounds bounds);

/* The whole number with the most trailing zeros, as a person would choose a
 * weight; the nearest one if the bounds hold none. */
double bounds_roundest(struct bounds bounds);

/* By their low ends, which must be known. */
void bounds_sort(struct bounds *list, size_t count);

/* The stretch that most of the bounds share, so that one wrong figure cannot
 * move an estimate. Unknown ones have no say. Takes the ends of the bounds
 * apart, and leaves them in disorder. */
struct bounds bounds_consensus(struct bounds *list, size_t count);

#endif
