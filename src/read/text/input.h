/* Text from a file, a gzip file, standard input or a program, line by line in
 * bounded memory. */
#ifndef READ_TEXT_INPUT_H
#define READ_TEXT_INPUT_H

#include <stdbool.h>
#include <stddef.h>

#include "util/diag.h"

#define LIMIT_LINE_BYTES ((size_t)64 << 20)

struct input;
struct spool;

/* "-" is standard input. More than LIMIT_INPUT_BYTES is refused. All three
 * return NULL on failure. */
struct input *input_open(const char *path, struct diag *err);
struct input *input_from_memory(const char *name, const void *bytes,
				size_t length, struct diag *err);
/* Takes the spool over, even when it fails. */
struct input *input_from_spool(const char *name, struct spool *spool,
			       struct diag *err);
void input_close(struct input *input);

/* The next line, without its end: the caller may change it, until the next
 * call. Whatever the file's encoding it is valid UTF-8, with plain blanks for
 * no-break ones, and tabs as the only control characters. Returns 1, 0 at the
 * end, or -1. */
int input_line(struct input *input, char **line, size_t *length,
	       struct diag *err);

/* Go back to the first line. Works on standard input too. */
void input_rewind(struct input *input);

/* All the lines that are left, each with a newline, for free(). More than most
 * bytes is refused. */
char *input_text(struct input *input, size_t most, size_t *length,
		 struct diag *err);

const char *input_name(const struct input *input);

/* Whether that is its name, after any folders. */
bool input_is_named(const struct input *input, const char *base);

/* Of the line read last, from 1. */
size_t input_line_number(const struct input *input);

/* About how many lines it has, for checking limits. Call it before reading. */
int input_count_lines(struct input *input, size_t *count, struct diag *err);

/* What it is if it is plainly not text ("a zip file"), or else NULL. */
const char *input_binary_kind(const struct input *input);

/* Call visit with each input that the paths stand for. A folder stands for the
 * regular files in it, in the order of their names; in_folder then says that
 * the user did not name this one, and those that are not text are left out.
 * Stops at the first failure. */
int input_each(const char *const *paths, size_t count,
	       int (*visit)(struct input *, bool in_folder, void *context,
			    struct diag *),
	       void *context, struct diag *err);

#endif
