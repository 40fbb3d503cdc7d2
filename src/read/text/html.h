/* The text that a browser would show for pasted HTML. */
#ifndef READ_TEXT_HTML_H
#define READ_TEXT_HTML_H

#include <stdbool.h>

/* Whether a line has a tag that HTML knows, or an entity such as &gt;. */
bool html_is_in(const char *line);

/* Whether a line leaves a table's row open, given whether one was before. */
bool html_row_is_open(const char *line, bool was_open);

/* For free(), or NULL when memory runs out. Each line break, block and row of a
 * table ends a line, and a | ends each cell. */
char *html_to_text(const char *html);

#endif
