/* Sentences put together from parts, and figures as they read in them. */
#ifndef RENDER_OUTPUT_PROSE_H
#define RENDER_OUTPUT_PROSE_H

#include <stddef.h>

#include "core/term.h"
#include "util/diag.h"

/* Start from a cleared one. What does not fit is dropped. */
struct prose {
	char text[4096];
	size_t length;
};

void prose_add(struct prose *prose, const char *format, ...) PRINTF_LIKE(2, 3);

/* The same, after a blank if there is text already. */
void prose_sentence(struct prose *prose, const char *format, ...)
	PRINTF_LIKE(2, 3);

/* What goes before item index of count: "", ", " or " and ". */
const char *prose_joint(size_t index, size_t count);

/* "s" unless count is 1. */
const char *prose_plural(size_t count);

/* "job size" for job_size, and so on. */
const char *prose_term(enum term term);

/* Returned by value, so that several can go into one printf(). A figure that is
 * NAN gives "". */
struct phrase {
	char text[48];
};

/* Six decimals, as in sshare; more where those would hide a small value. */
struct phrase word_factor(double factor);

/* A fraction as a percentage, never rounded to 0% or to 100%. */
struct phrase word_percent(double fraction);

/* "1st", "22nd" */
struct phrase word_ordinal(size_t place);

/* "40 minutes", "9.3 days" */
struct phrase word_span(double secs);

/* "2026-03-01 14:05", in local time. */
struct phrase word_date(double time);

#endif
