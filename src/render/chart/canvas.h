/* What all charts share: the figure, its legend, axes and rules. Private to
 * src/render. A chart is drawn in this order: canvas_begin(), canvas_legend()
 * and scale_offer() for its data, canvas_axes(), its marks, canvas_end(). */
#ifndef RENDER_CHART_CANVAS_H
#define RENDER_CHART_CANVAS_H

#include <stddef.h>
#include <stdio.h>

#include "render/chart/axis.h"
#include "render/chart/chart.h"
#include "render/output/output.h"

/* Positions are in pixels at the page's full width. */
#define CANVAS_WIDTH 920
/* Wide enough for most letters of a label. */
#define CANVAS_LETTER 6.8

struct canvas {
	struct output *out;
	FILE *svg;
	const struct chart *chart;
	struct scale x, y;
	const struct chart_rows *rows; /* in place of y, or NULL */
	double row_height;
	double left, right, top, bottom; /* of the area for marks */
};

void canvas_begin(struct canvas *canvas, struct page *page,
		  const struct chart *chart);

/* Name a colour. NULL adds nothing. */
void canvas_legend(struct canvas *canvas, size_t kind, const char *name);

/* Fit the scales and draw them. With rows, they take the place of y. */
void canvas_axes(struct canvas *canvas, const struct chart_rows *rows,
		 double row_height);

void canvas_end(struct canvas *canvas);

/* The marks up to canvas_end_kind() have the colour of this series. */
void canvas_kind(struct canvas *canvas, size_t kind);
void canvas_end_kind(struct canvas *canvas);

/* Text that is centred on y. style is a list of classes. */
void canvas_text(struct canvas *canvas, const char *style, double x, double y,
		 const char *text);

/* The same for a figure on the x axis. */
void canvas_value(struct canvas *canvas, const char *style, double x, double y,
		  double value);

/* A straight line. */
void canvas_line(struct canvas *canvas, const char *style, double x1, double y1,
		 double x2, double y2);

/* A level or upright line with a cap at each end. */
void canvas_error_bar(struct canvas *canvas, const char *style, double x1,
		      double y1, double x2, double y2);

/* The width of a label, which may be NULL, in letters. */
size_t canvas_letters(const char *text);

#endif
