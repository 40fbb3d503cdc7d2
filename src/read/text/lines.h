/* The lines of an input as their writer meant them: without HTML or Markdown,
 * and with a look ahead for joining those that were wrapped. */
#ifndef READ_TEXT_LINES_H
#define READ_TEXT_LINES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#include "read/text/input.h"
#include "util/diag.h"

/* A terminated text in a memory stream, which its owner may edit, and cut short
 * by lowering length. Start from zeros, and never move it. */
struct buffer {
	char *text;
	size_t length, size;
	FILE *stream;
};

int buffer_add(struct buffer *buffer, const char *text, size_t length,
	       struct diag *err);
int buffer_set(struct buffer *buffer, const char *text, struct diag *err);
void buffer_release(struct buffer *buffer);

#define LINES_AHEAD 32

/* A line that has been looked at, and is still to be given. */
struct line_copy {
	struct buffer line;
	size_t number;
};

/* Start from { .input = input }. */
struct lines {
	struct input *input;
	size_t line_number; /* of the line given last */
	size_t read_number; /* of the one looked at last */
	bool had_markup;    /* in any line so far */
	bool last_had_markup;
	bool literal; /* give the lines from here on as they are */
	struct line_copy ahead[LINES_AHEAD + 1]; /* a ring */
	size_t first_ahead, ahead_count;
	struct buffer html;
	char *plain;            /* its text */
	struct buffer unfolded; /* rows that shared a line */
	char *next_row; /* the rows that the last line still stands for, or NULL
			 */
	size_t unfolded_line;
};

void lines_release(struct lines *lines);

/* The next line, valid until the next call. Returns 1, 0 at the end, or -1. */
int lines_line(struct lines *lines, char **line, struct diag *err);

/* The line that comes after skipped others, below LINES_AHEAD, without taking
 * it. The line given last becomes invalid. Returns as lines_line() does. */
int lines_peek(struct lines *lines, size_t skipped, const char **line,
	       struct diag *err);

/* If the line just given is a whole table with | between its cells, make
 * lines_line() give its rows in turn. Returns whether it is, or -1. */
int lines_unfold(struct lines *lines, const char *line, struct diag *err);

#define PREFIX_MAX 128

/* The length of the quoting marks and line number that begin a line. */
size_t prefix_length(const char *line);

/* Pass over a beginning like prefix, whatever its numbers and blanks. Returns
 * 0 if the line has none. */
size_t prefix_match(const char *line, const char *prefix);

/* The length of the blanks, and words of dashes, that begin a text. */
size_t ruler_length(const char *text);

/* Whether a line is blank, a ruler, a date or a sign of rows left out. */
bool line_is_filler(const char *line);

/* Whether a line is a shell's prompt, with or without a command. */
bool line_is_prompt(const char *line);

/* Whether a text begins as an object of JSON does. */
bool text_begins_json(const char *text);

/* Blank out each "..." that stands for columns left out. */
void take_out_elisions(char *line);

/* Take out Markdown's **, in place. */
void take_out_bold(char *line);

/* Cut off "<-- this one", and with hash "# this one". */
void take_out_remark(char *line, bool hash);

#endif
