/* Charts with a row for each category: bars, boxes and intervals. */
#include "config.h"

#include "render/chart/chart.h"

#include <math.h>
#include <stdlib.h>

#include "render/chart/canvas.h"
#include "render/output/html.h"
#include "util/array.h"

#define ROW_GAP 7

/* The stretch of a row that one series takes. */
struct lane {
	double top, height, middle;
};

static double row_height_for(size_t lanes)
{
	return ROW_GAP + (lanes > 1 ? 13.0 * (double)lanes : 16);
}

static struct lane lane_of(const struct canvas *canvas, size_t row, size_t lane,
			   size_t lanes)
{
	double height = (canvas->row_height - ROW_GAP) / (double)lanes;
	double top = canvas->top + canvas->row_height * (double)row +
		     ROW_GAP / 2.0 + height * (double)lane;

	return (struct lane){ top, height - 1, top + (height - 1) / 2 };
}

/* Start a rectangle between two values; the caller adds its title and ends it.
 * However narrow, it stays visible. */
static void open_block(struct canvas *canvas, const char *style,
		       struct lane lane, double from, double to)
{
	double a = scale_place(&canvas->x, from),
	       b = scale_place(&canvas->x, to);

	fprintf(canvas->svg,
		"<rect class=\"%s\" x=\"%.1f\" y=\"%.1f\" width=\"%.1f\" "
		"height=\"%.1f\">",
		style, fmin(a, b), lane.top, fmax(fabs(b - a), 1), lane.height);
}

static void draw_bar(struct canvas *canvas, struct lane lane, const char *name,
		     double from, double value)
{
	if (value == 0)
		return;
	open_block(canvas, "", lane, from, from + value);
	html_element(canvas->out, "<title>", "</title></rect>\n", "%s%s%s",
		     name ? name : "", name ? ": " : "",
		     axis_text(canvas->x.axis.unit, value).text);
}

static void draw_grouped(struct canvas *canvas, const struct bar_series *series,
			 size_t row, struct lane lane)
{
	double value = series->values[row];
	double end = scale_place(&canvas->x, fmax(value, 0));

	if (isnan(value))
		return;
	draw_bar(canvas, lane, series->name, 0, value);
	if (series->low && !isnan(series->low[row] + series->high[row])) {
		double high = scale_place(&canvas->x, series->high[row]);

		canvas_error_bar(canvas, "error ink",
				 scale_place(&canvas->x, series->low[row]),
				 lane.middle, high, lane.middle);
		end = fmax(end, high);
	}
	canvas_value(canvas, "tick", end + 5, lane.middle, value);
}

static void offer_bars(struct canvas *canvas, const struct bar_series *series,
		       size_t rows)
{
	for (size_t row = 0; row < rows; row++) {
		scale_offer(&canvas->x, series->values[row]);
		if (series->low) {
			scale_offer(&canvas->x, series->low[row]);
			scale_offer(&canvas->x, series->high[row]);
		}
	}
}

void chart_bars(struct page *page, const struct chart *chart,
		const struct chart_rows *rows, const struct bar_series *series,
		size_t count)
{
	struct canvas canvas;

	canvas_begin(&canvas, page, chart);
	scale_offer(&canvas.x, 0);
	for (size_t k = 0; k < count; k++) {
		if (count > 1)
			canvas_legend(&canvas, k, series[k].name);
		offer_bars(&canvas, &series[k], rows->count);
	}
	canvas_axes(&canvas, rows, row_height_for(count));
	for (size_t k = 0; k < count; k++) {
		canvas_kind(&canvas, k);
		for (size_t row = 0; row < rows->count; row++)
			draw_grouped(&canvas, &series[k], row,
				     lane_of(&canvas, row, k, count));
		canvas_end_kind(&canvas);
	}
	canvas_end(&canvas);
}

/* The sum of a row's values on one side of 0, over the first count series. */
static double stack_end(const struct bar_series *series, size_t count,
			size_t row, bool negative)
{
	double sum = 0;

	for (size_t k = 0; k < count; k++) {
		double value = series[k].values[row];

		if (negative ? value < 0 : value > 0)
			sum += value;
	}
	return sum;
}

static bool has_values(const struct bar_series *series, size_t rows)
{
	for (size_t row = 0; row < rows; row++)
		if (fabs(series->values[row]) > 0)
			return true;
	return false;
}

static void draw_stacked(struct canvas *canvas, const struct bar_series *series,
			 size_t k)
{
	canvas_kind(canvas, k);
	for (size_t row = 0; row < canvas->rows->count; row++) {
		double value = series[k].values[row];

		if (!isnan(value))
			draw_bar(canvas, lane_of(canvas, row, 0, 1),
				 series[k].name,
				 stack_end(series, k, row, value < 0), value);
	}
	canvas_end_kind(canvas);
}

void chart_stacks(struct page *page, const struct chart *chart,
		  const struct chart_rows *rows,
		  const struct bar_series *series, size_t count)
{
	struct canvas canvas;

	canvas_begin(&canvas, page, chart);
	for (size_t k = 0; k < count; k++)
		if (count > 1 && has_values(&series[k], rows->count))
			canvas_legend(&canvas, k, series[k].name);
	for (size_t row = 0; row < rows->count; row++) {
		scale_offer(&canvas.x, stack_end(series, count, row, true));
		scale_offer(&canvas.x, stack_end(series, count, row, false));
	}
	canvas_axes(&canvas, rows, row_height_for(1));
	for (size_t k = 0; k < count; k++)
		draw_stacked(&canvas, series, k);
	for (size_t row = 0; row < rows->count; row++) {
		double end = stack_end(series, count, row, false);

		canvas_value(&canvas, "tick", scale_place(&canvas.x, end) + 5,
			     lane_of(&canvas, row, 0, 1).middle,
			     end + stack_end(series, count, row, true));
	}
	canvas_end(&canvas);
}

static void draw_box(struct canvas *canvas, const struct box *box,
		     struct lane lane)
{
	enum axis_unit unit = canvas->x.axis.unit;
	double median = scale_place(&canvas->x, box->median);

	if (isnan(box->low + box->q1 + box->median + box->q3 + box->high))
		return;
	canvas_error_bar(canvas, "error", scale_place(&canvas->x, box->low),
			 lane.middle, scale_place(&canvas->x, box->high),
			 lane.middle);
	open_block(canvas, "hollow", lane, box->q1, box->q3);
	html_element(canvas->out, "<title>", "</title></rect>\n",
		     "median %s, quartiles %s to %s",
		     axis_text(unit, box->median).text,
		     axis_text(unit, box->q1).text,
		     axis_text(unit, box->q3).text);
	canvas_line(canvas, "curve ink", median, lane.top, median,
		    lane.top + lane.height);
}

void chart_boxes(struct page *page, const struct chart *chart,
		 const struct chart_rows *rows, const struct box_series *series,
		 size_t count)
{
	struct canvas canvas;

	canvas_begin(&canvas, page, chart);
	for (size_t k = 0; k < count; k++) {
		if (count > 1)
			canvas_legend(&canvas, k, series[k].name);
		for (size_t row = 0; row < rows->count; row++) {
			scale_offer(&canvas.x, series[k].boxes[row].low);
			scale_offer(&canvas.x, series[k].boxes[row].high);
		}
	}
	canvas_axes(&canvas, rows, row_height_for(count));
	for (size_t row = 1; count > 1 && row < rows->count; row++) {
		double y = canvas.top + canvas.row_height * (double)row;

		canvas_line(&canvas, "zero", canvas.left, y, canvas.right, y);
	}
	for (size_t k = 0; k < count; k++) {
		canvas_kind(&canvas, k);
		for (size_t row = 0; row < rows->count; row++)
			draw_box(&canvas, &series[k].boxes[row],
				 lane_of(&canvas, row, k, count));
		canvas_end_kind(&canvas);
	}
	canvas_end(&canvas);
}

/* taken has a flag for each pixel of each row. An interval within one pixel is
 * drawn only if it is the first there. */
static void draw_interval(struct canvas *canvas, const struct interval *item,
			  bool *taken)
{
	struct lane lane = lane_of(canvas, item->row, 0, 1);
	double from = scale_place(&canvas->x, item->start);
	double width = scale_place(&canvas->x, item->end) - from;

	taken += item->row * CANVAS_WIDTH + (size_t)from;
	if (width < 1 && *taken)
		return;
	*taken = true;
	canvas_kind(canvas, item->kind);
	open_block(canvas, width > 4 ? "parted" : "", lane, item->start,
		   item->end);
	html_element(canvas->out, "<title>", "</title></rect>\n",
		     "%s%s%s to %s", item->label ? item->label : "",
		     item->label ? ": " : "",
		     axis_text(canvas->x.axis.unit, item->start).text,
		     axis_text(canvas->x.axis.unit, item->end).text);
	if (CANVAS_LETTER * (double)canvas_letters(item->label) + 6 < width)
		canvas_text(canvas, "on middle", from + width / 2, lane.middle,
			    item->label);
	canvas_end_kind(canvas);
}

void chart_intervals(struct page *page, const struct chart *chart,
		     const struct chart_rows *rows,
		     const struct interval *intervals, size_t count,
		     const char *const *kinds, size_t kind_count)
{
	bool *taken = array_create(rows->count, CANVAS_WIDTH * sizeof(*taken));
	struct canvas canvas;

	if (!taken) {
		page_output(page)->failed = true;
		return;
	}
	canvas_begin(&canvas, page, chart);
	for (size_t k = 0; k < kind_count; k++)
		canvas_legend(&canvas, k, kinds[k]);
	for (size_t i = 0; i < count; i++) {
		scale_offer(&canvas.x, intervals[i].start);
		scale_offer(&canvas.x, intervals[i].end);
	}
	canvas_axes(&canvas, rows, row_height_for(1) + 3);
	for (size_t i = 0; i < count; i++)
		if (intervals[i].row < rows->count &&
		    intervals[i].end >= intervals[i].start)
			draw_interval(&canvas, &intervals[i], taken);
	canvas_end(&canvas);
	free(taken);
}
