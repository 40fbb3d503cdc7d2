/* Where results go. src/render writes them, and knows no command.
 *
 * A command gets one struct output, in the format that the user chose. Text is
 * made of the paragraphs and lists below and of tables (table.h). With -P the
 * same calls print the tables alone, and with page_output() (page/page.h) they
 * write HTML, so one function serves all three. JSON is written apart, with
 * out_json.h; scores_json.h has the keys that several commands share.
 *
 * prose.h builds sentences from parts, and notes.h lists the caveats under an
 * answer in every format. chart/chart.h draws SVG into a page, and file.h
 * writes whatever goes to a file.
 *
 * Callers pass names from the input as they are: each writer escapes them, with
 * text.h. When memory runs out a writer sets failed and does nothing more, so
 * callers check no results. */
#ifndef RENDER_OUTPUT_OUTPUT_H
#define RENDER_OUTPUT_OUTPUT_H

#include <stdbool.h>
#include <stdio.h>

#include "util/diag.h"

enum format {
	FORMAT_TEXT,
	FORMAT_PARSABLE,
	FORMAT_JSON
};

enum tone {
	TONE_GOOD,
	TONE_WARNING,
	TONE_BAD
};

struct output {
	FILE *stream;
	enum format format;
	bool html; /* FORMAT_TEXT, written as the body of a page */
	bool colour;
	bool all_rows; /* --all: do not cut long tables */
	bool started;  /* the next block needs a blank line before it */
	bool failed;   /* memory ran out; main() reports it */
};

/* Prose appears in FORMAT_TEXT only. It is wrapped, and passes through
 * text_clean(), so names from the input are safe in it. */

/* A paragraph, after a blank line. */
void output_paragraph(struct output *out, const char *format, ...)
	PRINTF_LIKE(2, 3);

/* A line that heads a block, in colour where that is on. */
void output_heading(struct output *out, enum tone tone, const char *format, ...)
	PRINTF_LIKE(3, 4);

/* An item of a list, straight under the last block. */
void output_item(struct output *out, const char *format, ...) PRINTF_LIKE(2, 3);

/* A line to copy, such as a command: indented and never wrapped. */
void output_literal(struct output *out, const char *format, ...)
	PRINTF_LIKE(2, 3);

/* A line on standard error, after the name of the program. */
void output_complain(const char *text);

/* The blank line that parts two blocks. */
void output_break(struct output *out);

#endif
