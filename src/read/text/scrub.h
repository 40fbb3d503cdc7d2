/* Undoing what word processors and terminals put in place of ASCII. */
#ifndef READ_TEXT_SCRUB_H
#define READ_TEXT_SCRUB_H

#include <stddef.h>

/* Take out colour codes and invisible characters, in place. No-break spaces,
 * typographic dashes and quotes become plain ones, and control characters but
 * the tab become '?'. Every other byte stays, whether it is UTF-8 or not.
 * Terminates the text, and returns its new length. */
size_t scrub_text(char *text, size_t length);

#endif
