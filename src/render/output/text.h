/* Making text from the input safe to show. Names are bytes everywhere else in
 * the program, and are cleaned once, as they are written. */
#ifndef RENDER_OUTPUT_TEXT_H
#define RENDER_OUTPUT_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#include "util/diag.h"

/* Call first. It makes UTF-8 the encoding of the process, whatever the user's
 * locale, which then decides only how the lines of a tree are drawn. */
void text_begin(void);
bool text_terminal_is_utf8(void);

/* Whether text is sure to need no cleaning. */
bool text_is_plain(const char *text);

/* A copy for free() in valid UTF-8, in which unprintable characters, marks that
 * reorder text and stray bytes are spelt out as \xNN. So is the backslash of a
 * \xNN in text: two texts never give the same copy, and cleaning twice is
 * wrong. NULL when memory runs out. */
char *text_clean(const char *text);

/* A formatted text for free(), as it is or cleaned; or NULL. */
char *text_format(const char *format, va_list args) PRINTF_LIKE(1, 0);
char *text_format_clean(const char *format, va_list args) PRINTF_LIKE(1, 0);

/* The columns that the first length bytes take when they are shown. */
size_t text_width(const char *text, size_t length);

/* The rest of text after the characters that fill so many columns. */
const char *text_skip(const char *text, size_t width);

#endif
