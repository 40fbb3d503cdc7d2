/* Listings of Slurm's commands in which a secret mark follows each cell.
 *
 * Slurm quotes nothing, so a job's name can hold any separator, and line ends.
 * It cannot hold a mark that was drawn just before the command ran. */
#ifndef READ_TEXT_MARKED_H
#define READ_TEXT_MARKED_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#include "read/text/input.h"
#include "util/diag.h"

#define MARK_SIZE 12

struct marked_column {
	const char *field;  /* as the command names it */
	const char *before; /* what to write before its cells */
	bool is_text;       /* a user can choose it */
};

int mark_draw(char mark[MARK_SIZE], struct diag *err);

/* Write a user's text on one line, and without the signs that mean something to
 * a reader. */
void write_as_text(FILE *out, const char *text, size_t length);

/* A copy with one line for each row, and users' text written so. Closes input,
 * which may be NULL after a failure. Returns NULL on failure. */
struct input *marked_rewrite(const char *name, struct input *input,
			     const char *mark,
			     const struct marked_column *columns, size_t count,
			     struct diag *err);

/* What sacct -P prints of all users' runs between two times, with their steps
 * or without. fields are parted by commas, and begin with JobID. */
struct input *marked_sacct(const char *fields, bool steps, double since,
			   double until, struct diag *err);

#endif
