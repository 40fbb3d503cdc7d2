#include "config.h"

#include "read/text/marked.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include "read/text/subprocess.h"

#define SIGNS "=|\"<`\\&"
#define SACCT_COLUMNS_MAX 32

int mark_draw(char mark[MARK_SIZE], struct diag *err)
{
	uint32_t secret;

	if (getrandom(&secret, sizeof(secret), 0) < 0)
		return diag_fail(err, "no random numbers are to be had");
	snprintf(mark, MARK_SIZE, "~%08x", secret);
	return 0;
}

struct rewriting {
	FILE *out;
	const char *mark;
	const struct marked_column *columns;
	size_t count, column;
};

void write_as_text(FILE *out, const char *text, size_t length)
{
	for (size_t i = 0; i < length; i++)
		fputc(text[i] == '\n'          ? ' '
		      : strchr(SIGNS, text[i]) ? '_'
					       : text[i],
		      out);
}

static void write_cell(const struct rewriting *r, const char *text,
		       size_t length)
{
	if (r->columns[r->column].is_text)
		write_as_text(r->out, text, length);
	else
		fwrite(text, 1, length, r->out);
}

static void rewrite_line(struct rewriting *r, const char *line)
{
	const char *end = strstr(line, r->mark);

	/* Between rows only the command itself can speak. */
	if (!r->column && !end) {
		fprintf(r->out, "%s\n", line);
		return;
	}
	fputs(r->column ? " " : r->columns->before, r->out);
	for (; end; end = strstr(line, r->mark)) {
		write_cell(r, line, (size_t)(end - line));
		line = end + strlen(r->mark);
		r->column = (r->column + 1) % r->count;
		fputs(r->column ? r->columns[r->column].before : "\n", r->out);
	}
	write_cell(r, line, strlen(line));
}

struct input *marked_rewrite(const char *name, struct input *input,
			     const char *mark,
			     const struct marked_column *columns, size_t count,
			     struct diag *err)
{
	int fd = input ? input_temporary_file(err) : -1, status = -1;
	struct rewriting r = { fd < 0 ? NULL : fdopen(dup(fd), "w"), mark,
			       columns, count };
	struct input *copy = NULL;
	size_t length;
	char *line;

	while (r.out && (status = input_line(input, &line, &length, err)) > 0)
		rewrite_line(&r, line);
	if (fd >= 0 && (!r.out || (ferror(r.out) | fclose(r.out))))
		status = diag_fail(err, "cannot write a temporary file");
	if (status == 0)
		copy = input_from_file(name, fd, err);
	else if (fd >= 0)
		close(fd);
	input_close(input);
	return copy;
}

struct input *marked_sacct(const char *fields, bool steps, double since,
			   double until, struct diag *err)
{
	char from[SUBPROCESS_TIME_MAX], to[SUBPROCESS_TIME_MAX];
	char mark[MARK_SIZE];
	const char *const argv[] = { "sacct",
				     "-a",
				     "-D",
				     "-p",
				     "--delimiter",
				     mark,
				     "--noconvert",
				     "-S",
				     subprocess_time(since, from),
				     "-E",
				     subprocess_time(until, to),
				     "-o",
				     fields,
				     steps ? NULL : "-X",
				     NULL };
	struct marked_column columns[SACCT_COLUMNS_MAX] = { { fields, "" } };
	size_t count = 1;

	/* Without an association, a job keeps whatever account it named. */
	for (const char *at = fields;
	     count < SACCT_COLUMNS_MAX && (at = strchr(at, ',')); count++) {
		at++;
		columns[count] = (struct marked_column){
			at, "|", !strncmp(at, "Account", strlen("Account"))
		};
	}
	if (mark_draw(mark, err) < 0)
		return NULL;
	return marked_rewrite("sacct", subprocess_output(argv, err), mark,
			      columns, count, err);
}
