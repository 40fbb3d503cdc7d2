/* The command line of sticket, and what a command is.
 *
 * main.c finds the command in commands.def, has options.c sort the remaining
 * words into inputs and options, chooses the format of the output, and calls
 * the command's run(). It alone prints errors and sets the exit status.
 *
 * A command is a folder, src/cmd/NAME/, whose command.c defines command_NAME,
 * and a line in commands.def. Its table of options is all that the parser,
 * --help (help.c) and shell completion (complete.c) know of it.
 *
 * run() reads its options with options.h. Most commands then call load.h, which
 * reads the inputs or the live cluster, fits them, and applies --policy and
 * --set. The command computes a struct, and writes that through src/render.
 * page_option.h adds -o for a page, and workers.h --threads. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include <stdbool.h>
#include <stddef.h>

#include "render/output/output.h"
#include "util/diag.h"

/* Exit statuses, as for diff. */
enum {
	STATUS_FINE,
	STATUS_FOUND,
	STATUS_TROUBLE
};

struct option_spec {
	const char *name;     /* without the dashes */
	char letter;          /* or 0 */
	const char *argument; /* its name in --help; NULL if it takes none */
	const char *help;
	/* The values that completion offers, NULL past the last; or NULL. */
	const char *(*value_at)(size_t index);
};

struct given_option {
	const struct option_spec *spec;
	const char *value; /* "" for an option without an argument */
};

struct args {
	const char **inputs;
	size_t input_count;
	struct given_option *options; /* in the order given */
	size_t option_count;
};

struct command {
	const char *name;
	const char *summary;
	const char *synopsis; /* what follows the name */
	const char *examples; /* whole lines */
	/* Its own options, up to one without a name; or NULL. */
	const struct option_spec *options;
	/* Returns STATUS_FINE or STATUS_FOUND, or -1 with err set. */
	int (*run)(const struct args *args, struct output *out,
		   struct diag *err);
};

/* cmd/NAME/command.c defines command_NAME. */
#define GROUP(title)
#define COMMAND(name) extern const struct command command_##name;
#include "cli/commands.def"

/* The commands in turn; NULL past the last. */
const struct command *command_at(size_t index);

#endif
