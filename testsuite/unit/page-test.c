#include "config.h"

#include "render/page/page.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "render/chart/chart.h"
#include "unit.h"
#include "render/output/prose.h"
#include "render/output/text.h"

#define MANY 200000

static const char nasty[] = "<x y='\"&\x1b\xff>";
static const char escaped[] = "&lt;x y=&#39;&quot;&amp;\\x1b\\xff&gt;";

static struct page *begin(const char *title)
{
	struct page *page = page_create(title, NULL);

	ck_assert_ptr_nonnull(page);
	return page;
}

/* The saved page, valid until the next call. */
static const char *finish(struct page *page)
{
	static char text[1 << 20];
	char path[] = "page-test.XXXXXX";
	FILE *file;

	ck_assert_int_eq(close(mkstemp(path)), 0);
	ck_assert_int_eq(page_save(page, path, NULL), 0);
	page_destroy(page);
	file = fopen(path, "r");
	ck_assert_ptr_nonnull(file);
	text[fread(text, 1, sizeof(text) - 1, file)] = '\0';
	ck_assert_msg(feof(file), "the page is too long");
	fclose(file);
	unlink(path);
	return text;
}

static size_t occurrences(const char *text, const char *part)
{
	size_t count = 0;

	for (; (text = strstr(text, part)); text++)
		count++;
	return count;
}

/* An attribute of the n-th rectangle. */
static double rect(const char *text, int n, const char *attribute)
{
	for (; n >= 0; n--) {
		text = strstr(text + 1, "<rect");
		ck_assert_ptr_nonnull(text);
	}
	text = strstr(text, attribute);
	ck_assert_ptr_nonnull(text);
	return strtod(text + strlen(attribute) + 2, NULL);
}

START_TEST(prose_and_tables_are_escaped)
{
	const struct table_column column = { nasty, COLUMN_TREE, false };
	struct page *page = begin(nasty);
	struct output *out = page_output(page);
	struct table *table;
	const char *text;

	page_section(page, "%s", nasty);
	page_heading(page, "%s", nasty);
	page_figure(page, nasty, "%s", nasty);
	page_box(page, TONE_BAD, "%s", nasty);
	page_fold(page, "%s", nasty);
	page_note(page, "%s", nasty);
	output_paragraph(out, "%s", nasty);
	output_heading(out, TONE_GOOD, "%s", nasty);
	output_item(out, "%s", nasty);
	output_literal(out, "%s", nasty);
	table = table_begin(out, &column, 1);
	table_row(table);
	table_text(table, nasty);
	table_end(table);
	text = finish(page);
	ck_assert_ptr_null(strstr(text, "<x"));
	/* The title and the section each appear twice. */
	ck_assert_uint_eq(occurrences(text, escaped), 16);
	ck_assert_ptr_nonnull(strstr(text, "</details>\n</aside>\n</main>"));
}
END_TEST

START_TEST(charts_are_escaped_and_survive_unknowns)
{
	static const char long_label[] =
		"<x <x <x <x <x <x <x <x <x <x <x <x <x "
		"<x <x <x <x <x <x <x <x <x <x <x <x";
	const char *const names[] = { nasty, long_label, NULL };
	const double v[] = { 1, NAN, -3 }, w[] = { 2, INFINITY, 0 };
	const struct chart_rule rule = { nasty, 1, _i };
	const struct chart chart = {
		nasty, nasty, { nasty, .log = _i }, { nasty, .log = _i },
		&rule, 1
	};
	const struct chart_rows rows = { names, 3 };
	const struct line_series line = {
		nasty, LINE_WITH_POINTS, v, w, v, w, names, 3
	};
	const struct cdf_series cdfs[] = { { nasty, v, NULL, 3 },
					   { nasty, NULL, NULL, 0 } };
	const struct bar_series bars[] = { { nasty, v, v, w },
					   { nasty, v, NULL, NULL } };
	const struct box boxes[] = { { 1, 2, 3, 4, 5 }, { .low = NAN }, { 0 } };
	const struct interval intervals[] = { { 0, 1, 9, 0, nasty },
					      { 7, 1, 2, 0, NULL },
					      { 1, NAN, 2, 99, NULL } };
	struct page *page = begin("charts");
	const char *text;

	chart_lines(page, &chart, &line, 1);
	chart_cdf(page, &chart, cdfs, 2);
	chart_bars(page, &chart, &rows, bars, 2);
	chart_stacks(page, &chart, &rows, bars, 2);
	chart_boxes(page, &chart, &rows, &(struct box_series){ nasty, boxes },
		    1);
	chart_intervals(page, &chart, &rows, intervals, 3, names, 2);
	chart_bars(page, &chart, &(struct chart_rows){ 0 }, NULL, 0);
	text = finish(page);
	ck_assert_uint_eq(occurrences(text, "</svg>"), 7);
	ck_assert_ptr_null(strstr(text, "<x"));
	ck_assert_ptr_null(strstr(text, "nan"));
	ck_assert_ptr_null(strstr(text, "inf\""));
}
END_TEST

START_TEST(stacks_go_end_to_end_from_zero)
{
	const double a = 10, b = -20, c = 30;
	const struct bar_series series[] = { { .values = &a },
					     { .values = &b },
					     { .values = &c } };
	const char *label = "row";
	struct page *page = begin("stacks");
	const char *text;
	double zero, ten;

	chart_stacks(page, &(struct chart){ 0 },
		     &(struct chart_rows){ &label, 1 }, series, 3);
	text = finish(page);
	zero = rect(text, 0, " x");
	ten = rect(text, 0, "width");
	ck_assert_double_gt(ten, 100);
	ck_assert_double_eq_tol(rect(text, 1, " x"), zero - 2 * ten, 0.3);
	ck_assert_double_eq_tol(rect(text, 2, " x"), zero + ten, 0.3);
	ck_assert_double_eq_tol(rect(text, 2, "width"), 3 * ten, 0.3);
}
END_TEST

START_TEST(a_distribution_steps_by_weight)
{
	const double values[] = { 10, 0 }, weights[] = { 1, 3 };
	struct page *page = begin("cdf");

	chart_cdf(page, &(struct chart){ 0 },
		  &(struct cdf_series){ NULL, values, weights, 2 }, 1);
	/* 0% is at 310 and 100% at 10, so 75% is at 85. */
	ck_assert_ptr_nonnull(
		strstr(finish(page), "L84.0 85.0L864.0 85.0L864.0 10.0\""));
}
END_TEST

START_TEST(much_data_makes_a_small_page)
{
	static double x[MANY], y[MANY];
	static struct interval intervals[MANY];
	const struct line_series noise = { .x = x, .y = y, .count = MANY };
	const struct line_series dots = {
		.style = LINE_POINTS_ONLY, .x = x, .y = x, .count = MANY
	};
	const char *label = "row";
	struct page *page = begin("many");
	const struct chart chart = { 0 };

	for (int i = 0; i < MANY; i++) {
		x[i] = i;
		y[i] = sin(i);
		intervals[i] = (struct interval){ .start = i, .end = i + 1 };
	}
	chart_lines(page, &chart, &noise, 1);
	chart_lines(page, &chart, &dots, 1);
	chart_intervals(page, &chart, &(struct chart_rows){ &label, 1 },
			intervals, MANY, NULL, 0);
	ck_assert_uint_lt(strlen(finish(page)), 250000);
}
END_TEST

START_TEST(a_long_table_is_cut_with_a_count)
{
	const struct table_column column = { "n", COLUMN_NUMBER, false };
	struct page *page = begin("table");
	struct table *table;
	const char *text;

	page_output(page)->all_rows = _i;
	table = table_begin(page_output(page), &column, 1);
	for (int i = 0; i < TABLE_ROWS_SHOWN + 5; i++) {
		table_row(table);
		table_number(table, i, 0);
		if (i == 7)
			table_tone(table, TONE_BAD);
	}
	table_end(table);
	text = finish(page);
	ck_assert_uint_eq(occurrences(text, "<td"), TABLE_ROWS_SHOWN + 5 * _i);
	ck_assert_uint_eq(occurrences(text, "and 5 more"), !_i);
	ck_assert_ptr_nonnull(
		strstr(text, "<tr><td class=\"n bad\">7</td></tr>"));
}
END_TEST

START_TEST(a_box_has_the_quartiles_of_the_known)
{
	double values[] = { 9, NAN, 1, 5, 3, 7 };
	struct box box = box_of(values, COUNT_OF(values));

	ck_assert(box.low == 1 && box.q1 == 3 && box.median == 5 &&
		  box.q3 == 7 && box.high == 9);
	ck_assert_double_nan(box_of(values, 0).median);
}
END_TEST

START_TEST(prose_is_never_cut)
{
	PROSE(prose);

	ck_assert_str_eq(prose.text, "");
	for (int i = 0; i < 10000; i++)
		prose_sentence(&prose, "%04d", i);
	ck_assert_uint_eq(strlen(prose.text), 49999);
	ck_assert_str_eq(prose.text + prose.length - 9, "9998 9999");
}
END_TEST

START_TEST(no_two_texts_are_cleaned_alike)
{
	static const char *const pairs[][2] = {
		{ "\x8aimon", "\\x8aimon" },
		{ "\\x8aimon", "\\x5cx8aimon" },
		{ "DOM\\xavier", "DOM\\xavier" },
		{ "j\xc3\xb6rg\xc3", "j\xc3\xb6rg\\xc3" },
		{ "\xed\xa0\x80", "\\xed\\xa0\\x80" },
		{ "\xf4\x90\x80\x80", "\\xf4\\x90\\x80\\x80" },
		{ "\xe2\x80\xa8", "\\xe2\\x80\\xa8" },
	};

	text_begin();
	for (size_t i = 0; i < COUNT_OF(pairs); i++) {
		char *clean = text_clean(pairs[i][0]);

		ck_assert_str_eq(clean, pairs[i][1]);
		free(clean);
	}
}
END_TEST

void unit_add_tests(TCase *tests)
{
	tcase_add_test(tests, prose_is_never_cut);
	tcase_add_test(tests, no_two_texts_are_cleaned_alike);
	tcase_add_test(tests, prose_and_tables_are_escaped);
	tcase_add_loop_test(tests, charts_are_escaped_and_survive_unknowns, 0,
			    2);
	tcase_add_test(tests, stacks_go_end_to_end_from_zero);
	tcase_add_test(tests, a_distribution_steps_by_weight);
	tcase_add_test(tests, much_data_makes_a_small_page);
	tcase_add_loop_test(tests, a_long_table_is_cut_with_a_count, 0, 2);
	tcase_add_test(tests, a_box_has_the_quartiles_of_the_known);
}
