#include "config.h"

#include "cli/command.h"

#include "util/array.h"

static const struct command *const commands[] = {
#define GROUP(title)
#define COMMAND(name) &command_##name,
#include "cli/commands.def"
	NULL,
};

const struct command *command_at(size_t index)
{
	return index < COUNT_OF(commands) ? commands[index] : NULL;
}
