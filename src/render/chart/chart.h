/* Charts for a page, as inline SVG. NAN is unknown, and is left out. The n-th
 * series has the same colour in every chart, and a legend appears when there is
 * more than one. However many points or intervals are given, no more are drawn
 * than the eye can tell apart; rows are all drawn, so keep them to about 60. */
#ifndef RENDER_CHART_CHART_H
#define RENDER_CHART_CHART_H

#include <stdbool.h>
#include <stddef.h>

#include "render/chart/axis.h"
#include "render/page/page.h"
#include "sim/stats/stats.h"

/* A dashed line across the chart: a bound, a target. */
struct chart_rule {
	const char *label;
	double value;
	bool on_y; /* a level of y; otherwise a place on x */
};

struct chart {
	const char *title;
	const char *caption; /* how to read it; may be NULL */
	struct axis x, y;
	const struct chart_rule *rules;
	size_t rule_count;
	bool low; /* less high, to stand among several like it */
};

enum line_style {
	LINE_PLAIN,
	LINE_WITH_POINTS,
	LINE_POINTS_ONLY,
	LINE_STEPS, /* y holds until the next x */
};

struct line_series {
	const char *name;
	enum line_style style;
	const double *x, *y;
	const double *low, *high;  /* error bars on y; both or neither */
	const char *const *labels; /* to show over each point; may be NULL */
	size_t count;
	size_t named; /* so many first points have their labels beside them */
};

void chart_lines(struct page *page, const struct chart *chart,
		 const struct line_series *series, size_t count);

struct cdf_series {
	const char *name;
	const double *values;  /* in any order */
	const double *weights; /* NULL: all alike */
	size_t count;
};

/* The part of each series that is at or below x. Only the label of y is read.
 */
void chart_cdf(struct page *page, const struct chart *chart,
	       const struct cdf_series *series, size_t count);

/* The charts below have a labelled row for each category, from the top down.
 * Values run along x, and y is not read. */
struct chart_rows {
	const char *const *labels;
	size_t count;
};

struct bar_series {
	const char *name;
	const double *values;     /* one for each row */
	const double *low, *high; /* error bars, if grouped; both or neither */
};

/* The series side by side in each row. */
void chart_bars(struct page *page, const struct chart *chart,
		const struct chart_rows *rows, const struct bar_series *series,
		size_t count);

/* The series end to end, negative values to the left of 0, and their sum. A
 * series that is 0 throughout stays out of the legend. */
void chart_stacks(struct page *page, const struct chart *chart,
		  const struct chart_rows *rows,
		  const struct bar_series *series, size_t count);

struct box_series {
	const char *name;
	const struct box *boxes; /* one for each row */
};

void chart_boxes(struct page *page, const struct chart *chart,
		 const struct chart_rows *rows, const struct box_series *series,
		 size_t count);

struct interval {
	size_t row;
	double start, end;
	size_t kind;       /* chooses the colour */
	const char *label; /* written on it, if it fits; may be NULL */
};

/* A Gantt chart, or bands. kinds names the colours for the legend; without it
 * (NULL, 0) they only tell neighbours apart. */
void chart_intervals(struct page *page, const struct chart *chart,
		     const struct chart_rows *rows,
		     const struct interval *intervals, size_t count,
		     const char *const *kinds, size_t kind_count);

#endif
