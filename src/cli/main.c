#include "config.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/complete.h"
#include "cli/help.h"
#include "cli/options.h"
#include "render/output/prose.h"
#include "render/output/text.h"
#include "util/suggest.h"
#include "util/file_claim.h"

static int print_version(void)
{
	puts("sticket " PACKAGE_VERSION);
	return STATUS_FINE;
}

static const struct command *find_command(const char *name, struct diag *err)
{
	struct suggestion near = { .typed = name };
	const struct command *command;

	for (size_t i = 0; (command = command_at(i)); i++) {
		if (!strcmp(command->name, name))
			return command;
		suggest_offer(&near, command->name);
	}
	diag_set(err, "unknown command '%.60s'%s", name,
		 near.best ? suggest_text(&near) : "; see 'sticket --help'");
	return NULL;
}

static bool wants_colour(void)
{
	const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");

	return isatty(STDOUT_FILENO) && !(refusal && *refusal) && terminal &&
	       strcmp(terminal, "dumb") != 0;
}

static int run_command(const struct command *command, const struct args *args,
		       struct diag *err)
{
	struct output out = {
		.stream = stdout,
		.colour = wants_colour(),
		.all_rows = args_get(args, "all"),
	};

	if (args_get(args, "help")) {
		help_command(stdout, command);
		return STATUS_FINE;
	}
	if (args_get(args, "version"))
		return print_version();
	if (args_get(args, "json") && args_get(args, "parsable2"))
		return diag_fail(err, "give --json or -P, not both");
	if (args_get(args, "json"))
		out.format = FORMAT_JSON;
	if (args_get(args, "parsable2"))
		out.format = FORMAT_PARSABLE;

	const char *target = args_get(args, "output");
	if (target && file_claim_output(target, err) < 0)
		return -1;

	int status = command->run(args, &out, err);
	if (status >= 0 && (out.failed || prose_failed()))
		return diag_no_memory(err);
	return status;
}

static int run(int count, char **words, struct diag *err)
{
	struct args args;

	if (!strcmp(*words, "--help") || !strcmp(*words, "-h") ||
	    !strcmp(*words, "help")) {
		help_overview(stdout);
		return STATUS_FINE;
	}
	if (!strcmp(*words, "--version") || !strcmp(*words, "-V"))
		return print_version();
	if (!strcmp(*words, "--complete"))
		return complete_words(stdout, count - 1, words + 1)
			       ? STATUS_FINE
			       : STATUS_FOUND;

	const struct command *command = find_command(*words, err);
	if (!command)
		return -1;

	int status = args_parse(&args, command, count, words, err);
	if (!status)
		status = run_command(command, &args, err);
	args_release(&args);
	return status;
}

int main(int argc, char **argv)
{
	struct diag err = { "" };

	text_begin();
	if (argc < 2) {
		help_overview(stderr);
		return STATUS_TROUBLE;
	}

	int status = run(argc - 1, argv + 1, &err);
	if (fflush(stdout) || ferror(stdout))
		status = diag_fail(&err, "cannot write the output: %s",
				   strerror(errno));
	if (status >= 0)
		return status;
	output_complain(err.text);
	return STATUS_TROUBLE;
}
