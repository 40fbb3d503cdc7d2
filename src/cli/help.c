#include "config.h"

#include "cli/help.h"

#include <string.h>

#include "cli/options.h"
#include "core/setting.h"

#define HELP_COLUMN 26

static void print_entry(FILE *stream, const char *name, const char *help)
{
	if (strlen(name) >= HELP_COLUMN)
		fprintf(stream, "  %s\n  %*s%s\n", name, HELP_COLUMN, "", help);
	else
		fprintf(stream, "  %-*s%s\n", HELP_COLUMN, name, help);
}

static void print_options(FILE *stream, const char *title,
			  const struct option_spec *spec)
{
	char name[128];

	if (spec && spec->name)
		fprintf(stream, "\n%s:\n", title);
	for (; spec && spec->name; spec++) {
		char letter[] = { '-', spec->letter, ',', ' ', '\0' };

		snprintf(name, sizeof(name), "%s--%s%s%s",
			 spec->letter ? letter : "", spec->name,
			 spec->argument ? " " : "",
			 spec->argument ? spec->argument : "");
		print_entry(stream, name, spec->help);
	}
}

static void print_commands(FILE *stream)
{
#define GROUP(title) fputs("\n" title ":\n", stream);
#define COMMAND(id) fprintf(stream, "  %-10s%s\n", #id, command_##id.summary);
#include "cli/commands.def"
}

void help_overview(FILE *stream)
{
	const struct setting *setting;

	fputs("Usage: sticket COMMAND [INPUT...] [OPTION...]\n\n"
	      "Replay, explain and simulate the priorities of Slurm jobs. An "
	      "INPUT is a file,\n"
	      "a folder, a gzip file or -; with none, sticket asks the live "
	      "cluster.\n",
	      stream);
	print_commands(stream);
	print_options(stream, "Options", common_options);
	fputs("\nSettings, for --set and --policy:\n", stream);
	for (size_t i = 0; (setting = setting_at(i)); i++)
		print_entry(stream, setting->name, setting->help);
	fputs("\nExamples:\n"
	      "  sticket replay sshare.txt sprio.txt\n"
	      "  sticket whatif --set PriorityWeightAge=1000\n"
	      "\nExit status: 0 fine, 1 a mismatch or a finding, 2 bad usage "
	      "or bad input.\n"
	      "See 'sticket COMMAND --help', sticket(1) and ticket.conf(5).\n",
	      stream);
}

void help_command(FILE *stream, const struct command *command)
{
	fprintf(stream, "Usage: sticket %s %s\n\n%s\n", command->name,
		command->synopsis, command->summary);
	print_options(stream, "Options", command->options);
	print_options(stream, "Common options", common_options);
	fputs("\nExamples:\n", stream);
	for (const char *line = command->examples; *line;) {
		line += strspn(line, " ");

		int length = (int)strcspn(line, "\n");
		fprintf(stream, "  %.*s\n", length, line);
		line += length + (line[length] != '\0');
	}
}
