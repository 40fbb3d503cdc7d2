/* Text from a file, a gzip file, standard input or a program, line by line in
 * bounded memory.
 *
 * An input can always be rewound: a pipe is first copied to a temporary file,
 * and subprocess.c has a program write to one. zlib unpacks it, and iconv
 * converts it if a byte order mark names its encoding. scrub.c then undoes what
 * terminals and word processors do to a line.
 *
 * lines.c is the layer above, for pasted text. It takes off quotes, Markdown
 * and HTML (html.c), and can look ahead, so that readers can join the lines
 * that wrap.c takes for wrapped. */
#ifndef READ_TEXT_INPUT_H
#define READ_TEXT_INPUT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "util/diag.h"

#define LIMIT_LINE_BYTES ((size_t)64 << 20)

struct input;

/* "-" is standard input. More than LIMIT_INPUT_BYTES is refused. All three
 * return NULL on failure. */
struct input *input_open(const char *path, struct diag *err);
struct input *input_from_memory(const char *name, const void *bytes,
				size_t length, struct diag *err);
/* Takes a regular file over, even when it fails, and reads it from its start.
 */
struct input *input_from_file(const char *name, int fd, struct diag *err);
void input_close(struct input *input);

/* A new file without a name in $TMPDIR, or -1. */
int input_temporary_file(struct diag *err);

/* Fail, naming the limit, if an input of this size is too large. */
int input_check_size(uint64_t size, struct diag *err);

/* The next line, without its end and after scrub_text(). The caller may change
 * it, until the next call. A file with the byte order mark of UTF-16 or UTF-32
 * comes as UTF-8, and any other as the bytes that it has. Returns 1, 0 at the
 * end, or -1. */
int input_line(struct input *input, char **line, size_t *length,
	       struct diag *err);

/* Go back to the first line. Works on standard input too. */
void input_rewind(struct input *input);

/* Show visit each line from the first, as it is in the file, until it returns
 * true. Returns whether it did. The place and the last line are kept. */
bool input_scan(struct input *input, bool (*visit)(const char *, void *),
		void *context);

/* All the lines that are left, each with a newline, for free(). More than most
 * bytes is refused. */
char *input_text(struct input *input, size_t most, size_t *length,
		 struct diag *err);

const char *input_name(const struct input *input);

/* Whether that is its name, after any folders. */
bool input_is_named(const struct input *input, const char *base);

/* Of the line read last, from 1. */
size_t input_line_number(const struct input *input);

/* About how many lines it has, for checking limits. */
size_t input_line_count(const struct input *input);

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
