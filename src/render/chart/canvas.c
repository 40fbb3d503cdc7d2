#include "config.h"

#include "render/chart/canvas.h"

#include <math.h>
#include <stdint.h>

#include "render/output/html.h"
#include "render/output/text.h"

#define PLOT_HEIGHT 300
#define LABEL_LETTERS_MAX 36

void canvas_begin(struct canvas *canvas, struct page *page,
		  const struct chart *chart)
{
	struct output *out = page_output(page);

	*canvas = (struct canvas){ .out = out,
				   .svg = out->stream,
				   .chart = chart };
	scale_begin(&canvas->x, &chart->x);
	scale_begin(&canvas->y, &chart->y);
	for (size_t i = 0; i < chart->rule_count; i++)
		scale_offer(chart->rules[i].on_y ? &canvas->y : &canvas->x,
			    chart->rules[i].value);
	fputs("<figure><figcaption>", canvas->svg);
	html_text(out, chart->title);
	fputs("</figcaption>\n<div class=\"legend\">", canvas->svg);
}

void canvas_legend(struct canvas *canvas, size_t kind, const char *name)
{
	if (!name)
		return;
	fprintf(canvas->svg, "<span><i class=\"k%zu\"></i>",
		kind % HTML_COLOURS);
	html_element(canvas->out, "", "</span>", "%s", name);
}

void canvas_kind(struct canvas *canvas, size_t kind)
{
	fprintf(canvas->svg, "<g class=\"k%zu\">\n", kind % HTML_COLOURS);
}

void canvas_end_kind(struct canvas *canvas)
{
	fputs("</g>\n", canvas->svg);
}

static void open_text(struct canvas *canvas, const char *style, double x,
		      double y)
{
	fprintf(canvas->svg, "<text class=\"%s\" x=\"%.1f\" y=\"%.1f\">", style,
		x, y + 4);
}

void canvas_text(struct canvas *canvas, const char *style, double x, double y,
		 const char *text)
{
	if (!text)
		return;
	open_text(canvas, style, x, y);
	html_element(canvas->out, "", "</text>\n", "%s", text);
}

void canvas_value(struct canvas *canvas, const char *style, double x, double y,
		  double value)
{
	canvas_text(canvas, style, x, y,
		    axis_text(canvas->x.axis.unit, value).text);
}

void canvas_line(struct canvas *canvas, const char *style, double x1, double y1,
		 double x2, double y2)
{
	fprintf(canvas->svg,
		"<path class=\"%s\" d=\"M%.1f %.1fL%.1f %.1f\"/>\n", style, x1,
		y1, x2, y2);
}

void canvas_error_bar(struct canvas *canvas, const char *style, double x1,
		      double y1, double x2, double y2)
{
	const char *cap = y1 == y2 ? "m0 -3v6m0 -3" : "m-3 0h6m-3 0";

	fprintf(canvas->svg,
		"<path class=\"%s\" d=\"M%.1f %.1f%sL%.1f %.1f%s\"/>\n", style,
		x1, y1, cap, x2, y2, cap);
}

size_t canvas_letters(const char *text)
{
	return text ? text_width(text, SIZE_MAX) : 0;
}

/* A long label loses its middle, as names tend to differ at their ends. */
static void draw_row_label(struct canvas *canvas, const char *label, double y)
{
	size_t letters = canvas_letters(label),
	       kept = LABEL_LETTERS_MAX / 2 - 1;

	if (letters <= LABEL_LETTERS_MAX) {
		canvas_text(canvas, "end", canvas->left - 8, y, label);
		return;
	}
	open_text(canvas, "end", canvas->left - 8, y);
	html_element(canvas->out, "", "&#8230;", "%.*s",
		     (int)(text_skip(label, kept) - label), label);
	html_text(canvas->out, text_skip(label, letters - kept));
	html_element(canvas->out, "<title>", "</title></text>\n", "%s", label);
}

static double room_for_rows(const struct chart_rows *rows)
{
	size_t letters = 0;

	for (size_t i = 0; i < rows->count; i++)
		if (canvas_letters(rows->labels[i]) > letters)
			letters = canvas_letters(rows->labels[i]);
	return 20 + CANVAS_LETTER * fmin((double)letters, LABEL_LETTERS_MAX);
}

static void draw_x(struct canvas *canvas)
{
	for (size_t i = 0; i < canvas->x.tick_count; i++) {
		double x = scale_place(&canvas->x, canvas->x.ticks[i]);

		canvas_line(canvas, canvas->x.ticks[i] == 0 ? "zero" : "grid",
			    x, canvas->top, x, canvas->bottom);
		canvas_text(canvas, "tick middle", x, canvas->bottom + 12,
			    scale_tick_text(&canvas->x, i).text);
	}
	canvas_text(canvas, "tick middle", (canvas->left + canvas->right) / 2,
		    canvas->bottom + 31, canvas->x.axis.label);
}

static void draw_y(struct canvas *canvas)
{
	for (size_t i = 0; i < canvas->y.tick_count; i++) {
		double y = scale_place(&canvas->y, canvas->y.ticks[i]);

		canvas_line(canvas, canvas->y.ticks[i] == 0 ? "zero" : "grid",
			    canvas->left, y, canvas->right, y);
		canvas_text(canvas, "tick end", canvas->left - 8, y,
			    scale_tick_text(&canvas->y, i).text);
	}
	fputs("<g transform=\"rotate(-90)\">", canvas->svg);
	canvas_text(canvas, "tick middle", -(canvas->top + canvas->bottom) / 2,
		    9, canvas->y.axis.label);
	fputs("</g>\n", canvas->svg);
}

void canvas_axes(struct canvas *canvas, const struct chart_rows *rows,
		 double row_height)
{
	canvas->rows = rows;
	canvas->row_height = row_height;
	canvas->left = rows ? room_for_rows(rows) : 84;
	canvas->right = CANVAS_WIDTH - 56;
	canvas->top = canvas->chart->rule_count > 0 ? 20 : 10;
	canvas->bottom = canvas->top + (rows ? row_height * (double)rows->count
					: canvas->chart->low ? PLOT_HEIGHT / 2.5
							     : PLOT_HEIGHT);
	scale_finish(&canvas->x, canvas->left, canvas->right, 11);
	scale_finish(&canvas->y, canvas->bottom, canvas->top,
		     canvas->chart->low ? 5 : 8);

	fprintf(canvas->svg,
		"</div>\n<div class=\"wide\"><svg viewBox=\"0 0 %d %.0f\" "
		"role=\"img\" aria-label=\"",
		CANVAS_WIDTH,
		canvas->bottom + (canvas->x.axis.label ? 42 : 24));
	html_text(canvas->out, canvas->chart->title);
	fputs("\">\n", canvas->svg);
	draw_x(canvas);
	if (!rows)
		draw_y(canvas);
	for (size_t i = 0; rows && i < rows->count; i++)
		draw_row_label(canvas, rows->labels[i],
			       canvas->top + row_height * ((double)i + 0.5));
}

static void draw_rule(struct canvas *canvas, const struct chart_rule *rule)
{
	const struct scale *scale = rule->on_y ? &canvas->y : &canvas->x;
	double at = scale_place(scale, rule->value);

	if (!(rule->value >= scale->low && rule->value <= scale->high))
		return;
	if (rule->on_y) {
		canvas_line(canvas, "rule", canvas->left, at, canvas->right,
			    at);
		canvas_text(canvas, "end halo", canvas->right - 4, at - 9,
			    rule->label);
	} else {
		canvas_line(canvas, "rule", at, canvas->top, at,
			    canvas->bottom);
		canvas_text(canvas, "middle", at, canvas->top - 10,
			    rule->label);
	}
}

void canvas_end(struct canvas *canvas)
{
	for (size_t i = 0; i < canvas->chart->rule_count; i++)
		draw_rule(canvas, &canvas->chart->rules[i]);
	fputs("</svg></div>\n", canvas->svg);
	if (canvas->chart->caption)
		html_element(canvas->out, "<p class=\"note\">", "</p>\n", "%s",
			     canvas->chart->caption);
	fputs("</figure>\n", canvas->svg);
}
