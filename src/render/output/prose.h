/* Sentences put together from parts, and figures as they read in them. */
#ifndef RENDER_OUTPUT_PROSE_H
#define RENDER_OUTPUT_PROSE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdarg.h>

#include "core/term.h"
#include "util/diag.h"

/* A text of any length. It must not be copied, and each addition may move
 * text. */
struct prose {
	const char *text; /* never NULL */
	size_t length;
	FILE *stream;
	char *buffer;
};

/* Declare an empty prose that is freed when it goes out of scope. */
#define PROSE(name)                                                            \
	struct prose name                                                      \
		__attribute__((cleanup(prose_release))) = { .text = "" }

void prose_release(struct prose *prose);

/* Whether memory ran out in any prose so far; main() reports it. */
bool prose_failed(void);

void prose_add(struct prose *prose, const char *format, ...) PRINTF_LIKE(2, 3);
void prose_vadd(struct prose *prose, const char *format, va_list args)
	PRINTF_LIKE(2, 0);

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
	char text[64];
};

/* Any short text; what does not fit is cut. */
struct phrase word_format(const char *format, ...) PRINTF_LIKE(1, 2);

/* Six decimals, as in sshare; more where those would hide a small value. */
struct phrase word_factor(double factor);

/* A fraction as a percentage, never rounded to 0% or to 100%. */
struct phrase word_percent(double fraction);

/* "0.25", "12.5", "1,204,000" */
struct phrase word_amount(double amount);

/* "1st", "22nd" */
struct phrase word_ordinal(size_t place);

/* "1 job", "80 jobs (2519 tasks)" */
struct phrase word_jobs(size_t jobs, size_t tasks);

/* "40 minutes", "9.3 days" */
struct phrase word_span(double secs);

/* "7-00:00:00", as Slurm writes it. */
struct phrase word_duration(double secs);

/* "2026-03-01 14:05", in local time. */
struct phrase word_date(double time);

#endif
