/* The one way that text gets into a page. Private to src/render. */
#ifndef RENDER_OUTPUT_HTML_H
#define RENDER_OUTPUT_HTML_H

#include <stdarg.h>

#include "render/output/output.h"
#include "render/output/table.h"
#include "util/diag.h"

/* Write text so that it is safe between tags and in a quoted attribute, in HTML
 * and in SVG. It passes through text_clean(). NULL writes nothing. */
void html_text(struct output *out, const char *text);

/* Formatted text between two pieces of markup, which are written as given. */
void html_element(struct output *out, const char *open, const char *close,
		  const char *format, ...) PRINTF_LIKE(4, 5);
void html_velement(struct output *out, const char *open, const char *close,
		   const char *format, va_list args) PRINTF_LIKE(4, 0);

/* The class that colours text in a tone. */
const char *html_tone_class(enum tone tone);

/* The markup of a table. The caller puts <tr> around each row's cells. class
 * may be NULL. */
void html_table_begin(struct output *out, const struct table_column *columns,
		      size_t count);
void html_table_cell(struct output *out, enum column_kind kind, size_t depth,
		     const char *class, const char *text);
void html_table_end(struct output *out);

/* Series take the classes k0 to k10 in turn. */
#define HTML_COLOURS 11

/* The style sheet of every page. */
extern const char *const html_style[];

#endif
