/* One HTML file that needs no network and no script, and reads in light and in
 * dark. Every text given here is escaped. */
#ifndef RENDER_PAGE_PAGE_H
#define RENDER_PAGE_PAGE_H

#include "render/output/output.h"
#include "render/output/table.h"
#include "util/diag.h"

struct page;

/* The page is built in memory. If that runs out at any point the calls do
 * nothing and page_save() fails, so callers check only this one for NULL. */
struct page *page_create(const char *title, struct diag *err);
void page_destroy(struct page *page);

/* Write the page, once, as file_replace() does: whole or not at all. */
int page_save(struct page *page, const char *path, struct diag *err);

/* Prose and tables for the page go through output.h and table.h, as for a
 * terminal: this output has FORMAT_TEXT, so one function can render both. Set
 * its all_rows to keep long tables whole. */
struct output *page_output(struct page *page);

/* Start a section, which is listed at the top of the page. */
void page_section(struct page *page, const char *format, ...) PRINTF_LIKE(2, 3);

/* A heading inside a section. */
void page_heading(struct page *page, const char *format, ...) PRINTF_LIKE(2, 3);

/* Small print. */
void page_note(struct page *page, const char *format, ...) PRINTF_LIKE(2, 3);

/* A headline figure over its label. Those that follow each other share a
 * row. */
void page_figure(struct page *page, const char *label, const char *format, ...)
	PRINTF_LIKE(3, 4);

/* What comes before page_close() stands out in a box. */
void page_box(struct page *page, enum tone tone, const char *format, ...)
	PRINTF_LIKE(3, 4);

/* What comes before page_close() is hidden until the reader opens it. */
void page_fold(struct page *page, const char *format, ...) PRINTF_LIKE(2, 3);

/* End the innermost box or fold. */
void page_close(struct page *page);

#endif
