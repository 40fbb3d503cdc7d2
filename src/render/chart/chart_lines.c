/* Charts with two axes: lines, points and distributions. */
#include "config.h"

#include "render/chart/chart.h"

#include <math.h>
#include <stdlib.h>

#include "render/chart/canvas.h"
#include "render/output/html.h"
#include "util/array.h"

/* Only the first point in each square of this many pixels is drawn. */
#define CELL 3
#define CELLS ((size_t)CANVAS_WIDTH / CELL + 1)

/* Draws a curve. Of the points in one column of pixels it keeps the first, the
 * extremes and the last, which look the same as all of them. */
struct pen {
	FILE *svg;
	bool down;
	size_t held; /* the points in this column after the first */
	double column, least, most, x, y;
};

static void pen_flush(struct pen *pen)
{
	if (pen->held > 1)
		fprintf(pen->svg, "V%.1fV%.1f", pen->least, pen->most);
	if (pen->held > 0)
		fprintf(pen->svg, "L%.1f %.1f", pen->x, pen->y);
	pen->held = 0;
}

static void pen_to(struct pen *pen, double x, double y)
{
	if (pen->down && floor(x) == pen->column) {
		pen->held++;
		pen->least = fmin(pen->least, y);
		pen->most = fmax(pen->most, y);
	} else {
		pen_flush(pen);
		fprintf(pen->svg, "%c%.1f %.1f", pen->down ? 'L' : 'M', x, y);
		pen->column = floor(x);
		pen->least = pen->most = y;
	}
	pen->down = true;
	pen->x = x;
	pen->y = y;
}

static bool is_known(const struct line_series *series, size_t i)
{
	return !isnan(series->x[i]) && !isnan(series->y[i]);
}

static void draw_curve(struct canvas *canvas, const struct line_series *series)
{
	struct pen pen = { .svg = canvas->svg };

	fputs("<path class=\"curve\" d=\"", canvas->svg);
	for (size_t i = 0; i < series->count; i++) {
		double x = scale_place(&canvas->x, series->x[i]);

		if (!is_known(series, i)) {
			pen.down = false;
			continue;
		}
		if (series->style == LINE_STEPS && pen.down)
			pen_to(&pen, x, pen.y);
		pen_to(&pen, x, scale_place(&canvas->y, series->y[i]));
	}
	pen_flush(&pen);
	fputs("\"/>\n", canvas->svg);
}

static void draw_point(struct canvas *canvas, const struct line_series *series,
		       size_t i, double x, double y)
{
	const char *label = series->labels ? series->labels[i] : series->name;

	if (series->low && !isnan(series->low[i]) && !isnan(series->high[i]))
		canvas_error_bar(canvas, "error", x,
				 scale_place(&canvas->y, series->low[i]), x,
				 scale_place(&canvas->y, series->high[i]));
	if (series->style == LINE_PLAIN || series->style == LINE_STEPS)
		return;
	fprintf(canvas->svg, "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"%s\">", x, y,
		series->count > 300 ? "2" : "3.5");
	html_element(canvas->out, "<title>", "</title></circle>\n",
		     "%s%s%s, %s", label ? label : "", label ? ": " : "",
		     axis_text(canvas->x.axis.unit, series->x[i]).text,
		     axis_text(canvas->y.axis.unit, series->y[i]).text);
}

static void draw_points(struct canvas *canvas, const struct line_series *series)
{
	SCRATCH(bool, taken, CELLS *CELLS);

	if (!taken) {
		canvas->out->failed = true;
		return;
	}
	for (size_t i = 0; i < series->count; i++) {
		double x = scale_place(&canvas->x, series->x[i]);
		double y = scale_place(&canvas->y, series->y[i]);
		size_t cell = (size_t)(y / CELL) * CELLS + (size_t)(x / CELL);

		if (!is_known(series, i) || taken[cell])
			continue;
		taken[cell] = true;
		draw_point(canvas, series, i, x, y);
	}
}

#define NAMES_MAX 8
#define NAME_HEIGHT 13

struct name_box {
	double left, right, y;
};

static bool is_clear(const struct name_box *boxes, size_t count,
		     const struct name_box *box)
{
	for (size_t i = 0; i < count; i++)
		if (fabs(boxes[i].y - box->y) < NAME_HEIGHT &&
		    boxes[i].left < box->right && box->left < boxes[i].right)
			return false;
	return box->left > 0 && box->right < CANVAS_WIDTH;
}

/* Each name goes to the right of its point, or else to the left, or nowhere if
 * it would cover another on both sides. */
static void draw_names(struct canvas *canvas, const struct line_series *series)
{
	struct name_box boxes[NAMES_MAX];
	size_t count = 0;

	for (size_t i = 0; i < series->named && i < NAMES_MAX; i++) {
		double x = scale_place(&canvas->x, series->x[i]);
		double y = scale_place(&canvas->y, series->y[i]);
		double width = CANVAS_LETTER *
			       (double)canvas_letters(series->labels[i]);
		struct name_box right = { x + 7, x + 7 + width, y };
		struct name_box left = { x - 7 - width, x - 7, y };

		if (is_clear(boxes, count, &right)) {
			canvas_text(canvas, "halo", right.left, y,
				    series->labels[i]);
			boxes[count++] = right;
		} else if (is_clear(boxes, count, &left)) {
			canvas_text(canvas, "end halo", left.right, y,
				    series->labels[i]);
			boxes[count++] = left;
		}
	}
}

static void offer_series(struct canvas *canvas,
			 const struct line_series *series)
{
	for (size_t i = 0; i < series->count; i++) {
		if (!is_known(series, i))
			continue;
		scale_offer(&canvas->x, series->x[i]);
		scale_offer(&canvas->y, series->y[i]);
		if (series->low) {
			scale_offer(&canvas->y, series->low[i]);
			scale_offer(&canvas->y, series->high[i]);
		}
	}
}

void chart_lines(struct page *page, const struct chart *chart,
		 const struct line_series *series, size_t count)
{
	struct canvas canvas;

	canvas_begin(&canvas, page, chart);
	for (size_t k = 0; k < count; k++) {
		if (count > 1)
			canvas_legend(&canvas, k, series[k].name);
		offer_series(&canvas, &series[k]);
	}
	canvas_axes(&canvas, NULL, 0);
	for (size_t k = 0; k < count; k++) {
		canvas_kind(&canvas, k);
		if (series[k].style != LINE_POINTS_ONLY)
			draw_curve(&canvas, &series[k]);
		draw_points(&canvas, &series[k]);
		canvas_end_kind(&canvas);
		draw_names(&canvas, &series[k]);
	}
	canvas_end(&canvas);
}

struct sample {
	double value, weight;
};

static int by_value(const void *left, const void *right)
{
	const struct sample *a = left, *b = right;

	return (a->value > b->value) - (a->value < b->value);
}

/* Make the steps of a distribution in figures, which has room for two times one
 * more than its values. */
static void accumulate(const struct cdf_series *series, struct sample *samples,
		       double *figures, struct line_series *line)
{
	double *x = figures, *y = figures + series->count + 1;
	double total = 0, sum = 0;
	size_t count = 0;

	for (size_t i = 0; i < series->count; i++) {
		double weight = series->weights ? series->weights[i] : 1;

		if (isnan(series->values[i]) || !(weight > 0))
			continue;
		samples[count++] = (struct sample){ series->values[i], weight };
		total += weight;
	}
	ARRAY_SORT(samples, count, by_value);
	x[0] = samples[0].value;
	for (size_t i = 0; i < count; i++) {
		sum += samples[i].weight;
		x[i + 1] = samples[i].value;
		y[i + 1] = sum / total;
	}
	*line = (struct line_series){ .name = series->name,
				      .style = LINE_STEPS,
				      .x = x,
				      .y = y,
				      .count = count > 0 ? count + 1 : 0 };
}

void chart_cdf(struct page *page, const struct chart *chart,
	       const struct cdf_series *series, size_t count)
{
	SCRATCH(struct line_series, lines, count);
	struct chart steps = *chart;
	struct sample *samples;
	double *figures;
	size_t room = 0;

	for (size_t k = 0; k < count; k++)
		room += series[k].count + 1;
	ARRAY_CREATE(samples, room);
	figures = array_create(room, 2 * sizeof(*figures));
	if (lines && samples && figures) {
		room = 0;
		for (size_t k = 0; k < count; k++) {
			accumulate(&series[k], samples, figures + 2 * room,
				   &lines[k]);
			room += series[k].count + 1;
		}
		steps.y = (struct axis){ .label = chart->y.label,
					 .unit = AXIS_PERCENT,
					 .max = 1 };
		chart_lines(page, &steps, lines, count);
	} else {
		page_output(page)->failed = true;
	}
	free(figures);
	free(samples);
}
