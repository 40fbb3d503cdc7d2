/* The text of --help. */
#ifndef CLI_HELP_H
#define CLI_HELP_H

#include <stdio.h>

#include "cli/command.h"

void help_overview(FILE *stream);
void help_command(FILE *stream, const struct command *command);

#endif
