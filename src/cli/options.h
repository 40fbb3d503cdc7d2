/* Reading the command line. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "cli/command.h"
#include "util/diag.h"

/* The options of every command, up to one without a name. */
extern const struct option_spec common_options[];

/* Sort the words after argv[0], the command's name, into inputs and options.
 * An abbreviated option is refused, so that a new one breaks no script. Call
 * args_release() whatever the result. */
int args_parse(struct args *args, const struct command *command, int argc,
	       char **argv, struct diag *err);
void args_release(struct args *args);

/* The option that a word with a leading dash names; NULL, with a suggestion,
 * if there is none. */
const struct option_spec *args_find_option(const struct command *command,
					   const char *word, struct diag *err);

/* The last value given for an option, or NULL. */
const char *args_get(const struct args *args, const char *name);

/* Each value in turn, from *cursor = 0; NULL after the last. */
const char *args_next(const struct args *args, const char *name,
		      size_t *cursor);

/* Refuse any of these pairs of options. A pair of NULLs ends them. */
int args_check_clashes(const struct args *args, const char *const (*pairs)[2],
		       struct diag *err);

/* These leave the result as it is when the option was not given, and fail with
 * a message that names the option. */
int args_number(const struct args *args, const char *name, double least,
		double most, double *value, struct diag *err);
int args_count(const struct args *args, const char *name, uint64_t least,
	       uint64_t most, uint64_t *value, struct diag *err);
/* In Slurm's time formats, and finite. */
int args_duration(const struct args *args, const char *name, double *secs,
		  struct diag *err);
/* A date, perhaps with a time, in the local zone unless it has its own. */
int args_time(const struct args *args, const char *name, double *secs,
	      struct diag *err);
/* The index among words, which end with NULL. */
int args_choice(const struct args *args, const char *name,
		const char *const *words, int *index, struct diag *err);

#endif
