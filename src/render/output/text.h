/* Making text from the input safe to show. */
#ifndef RENDER_OUTPUT_TEXT_H
#define RENDER_OUTPUT_TEXT_H

#include <stdarg.h>
#include <stdbool.h>

#include "util/diag.h"

/* Whether text is all printable ASCII, and so needs no cleaning. */
bool text_is_plain(const char *text);

/* A copy for free() in valid UTF-8, in which control characters, marks that
 * reorder text and stray bytes are spelt out as \xNN. NULL when memory runs
 * out. */
char *text_clean(const char *text);

/* The same of a formatted text. */
char *text_format(const char *format, va_list args) PRINTF_LIKE(1, 0);

#endif
