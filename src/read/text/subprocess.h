/* Running one of Slurm's commands. */
#ifndef READ_TEXT_SUBPROCESS_H
#define READ_TEXT_SUBPROCESS_H

#include <sys/types.h>

#include "read/text/input.h"
#include "util/diag.h"

/* What the program argv[0], found along PATH, prints. No shell takes part. It
 * runs without the user's variables that change Slurm's listings, prints times
 * as 2026-03-01T14:00:00Z, and is
 * killed after $STICKET_TIMEOUT seconds, 60 by default. Returns NULL when it is
 * missing, too slow or fails, with what it said in err. */
struct input *subprocess_output(const char *const *argv, struct diag *err);

/* The same, with a suffix of up to 11 letters after each time. */
struct input *subprocess_marked(const char *const *argv,
				const char *time_suffix, struct diag *err);

/* A program that runs while the caller does something else. */
struct subprocess {
	pid_t pid; /* 0 unless it has begun and not yet been ended */
	int output, errors;
	double limit_secs;
	char name[80];
};

/* subprocess_marked() in two steps. A child that has begun must be ended or
 * abandoned; to abandon any other does nothing. */
int subprocess_begin(struct subprocess *child, const char *const *argv,
		     const char *time_suffix, struct diag *err);
struct input *subprocess_end(struct subprocess *child, struct diag *err);
void subprocess_abandon(struct subprocess *child);

#define SUBPROCESS_TIME_MAX 32

/* A time as such a program reads it in an argument. Returns text. */
const char *subprocess_time(double secs, char text[SUBPROCESS_TIME_MAX]);

#endif
