/* The axes of a chart: range, round ticks and their labels. */
#ifndef RENDER_CHART_AXIS_H
#define RENDER_CHART_AXIS_H

#include <stdbool.h>
#include <stddef.h>

#include "render/output/prose.h"

enum axis_unit {
	AXIS_PLAIN,   /* 0.25, 1500, 20k, 3M */
	AXIS_PERCENT, /* a fraction, shown as 25% */
	AXIS_SECONDS, /* shown as 30 s, 2 h, 7 d */
	AXIS_DATE,    /* seconds since 1970, in local time; needs a range */
};

/* What the caller asks for. A cleared one is linear and fits the data. */
struct axis {
	const char *label;
	enum axis_unit unit;
	bool log;        /* values of 0 and less are drawn at its low end */
	bool from_zero;  /* a linear axis reaches 0; bars always do */
	double min, max; /* a fixed range, if max > min */
};

#define SCALE_TICKS_MAX 16

/* An axis fitted to data: begin, offer every value, finish, then place. */
struct scale {
	struct axis axis;
	double low, high;
	double from, to; /* the positions of low and high */
	double ticks[SCALE_TICKS_MAX];
	size_t tick_count;
};

void scale_begin(struct scale *scale, const struct axis *axis);

/* Values that are not finite are ignored. */
void scale_offer(struct scale *scale, double value);

/* Widen the range to round figures, and choose at most about `ticks` ticks. */
void scale_finish(struct scale *scale, double from, double to, int ticks);

/* Always between from and to: what is out of range, or NAN, is at an end. */
double scale_place(const struct scale *scale, double value);

/* The label of a tick, exact enough to tell it from its neighbours. */
struct phrase scale_tick_text(const struct scale *scale, size_t tick);

/* Any value, to three or four digits. */
struct phrase axis_text(enum axis_unit unit, double value);

#endif
