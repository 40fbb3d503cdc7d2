/* What a subcommand is, and the arguments that it gets. */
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
#define COMMAND(name) extern const struct command command_##name;
#include "cli/commands.def"
#undef COMMAND

/* The commands in turn; NULL past the last. */
const struct command *command_at(size_t index);

#endif
