#include "config.h"

#include "cli/options.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <assert.h>
#include <getopt.h>
#include <stdio.h>

#include "read/table/cell.h"
#include "util/array.h"
#include "util/parse.h"
#include "util/suggest.h"

const struct option_spec common_options[] = {
	{ "set", 0, "KEY=VALUE",
	  "change a setting of ticket.conf or slurm.conf" },
	{ "policy", 0, "FILE", "take settings from a file" },
	{ "map", 0, "CUT=NAME", "say which name a cut one stands for" },
	{ "json", 0, NULL, "print one JSON object" },
	{ "parsable2", 'P', NULL, "print tables only, with | between cells" },
	{ "all", 0, NULL, "do not cut long tables" },
	{ "help", 'h', NULL, "show this help" },
	{ "version", 'V', NULL, "show the version" },
	{ NULL },
};

static bool matches(const struct option_spec *spec, const char *word)
{
	if (word[1] != '-')
		return word[1] == spec->letter && (spec->argument || !word[2]);

	size_t length = strcspn(word + 2, "=");
	return length == strlen(spec->name) &&
	       !strncmp(word + 2, spec->name, length);
}

const struct option_spec *args_find_option(const struct command *command,
					   const char *word, struct diag *err)
{
	const struct option_spec *lists[] = { command->options,
					      common_options };
	char name[64];
	struct suggestion near = { .typed = name };

	snprintf(name, sizeof(name), "%s", word + strspn(word, "-"));
	name[strcspn(name, "=")] = '\0';
	for (size_t i = 0; i < COUNT_OF(lists); i++)
		for (const struct option_spec *spec = lists[i];
		     spec && spec->name; spec++) {
			if (matches(spec, word))
				return spec;
			suggest_offer(&near, spec->name);
		}
	if (near.best)
		diag_set(err, "unknown option '%.60s'; did you mean '--%s'?",
			 word, near.best);
	else
		diag_set(err, "unknown option '%.60s'; see 'sticket %s --help'",
			 word, command->name);
	return NULL;
}

/* getopt_long() returns this plus the index of an option without a letter. */
#define FIRST_CODE 256
#define OPTIONS_MAX 64

/* A command's options in getopt_long()'s form. */
struct getopt_tables {
	const struct option_spec *specs[OPTIONS_MAX];
	struct option names[OPTIONS_MAX + 1];
	char letters[2 * OPTIONS_MAX + 3];
	int count;
};

static void add_options(struct getopt_tables *to,
			const struct option_spec *spec)
{
	for (; spec && spec->name; spec++, to->count++) {
		assert(to->count < OPTIONS_MAX);
		to->specs[to->count] = spec;
		to->names[to->count] = (struct option){
			spec->name, spec->argument != NULL, NULL,
			spec->letter ? spec->letter : FIRST_CODE + to->count
		};
		if (spec->letter)
			sprintf(strchr(to->letters, '\0'), "%c%s", spec->letter,
				spec->argument ? ":" : "");
	}
}

/* code is what getopt_long() made of word. */
static int take_option(struct args *args, const struct command *command,
		       const struct getopt_tables *tables, int code,
		       const char *word, struct diag *err)
{
	const struct option_spec *spec = NULL;
	int meant = code == '?' || code == ':' ? optopt : code;

	for (int i = 0; !spec && i < tables->count; i++)
		if (tables->names[i].val == meant)
			spec = tables->specs[i];
	if (!spec || (word[1] == '-' && !matches(spec, word))) {
		args_find_option(command, word, err);
		return -1;
	}
	if (code == '?')
		return diag_fail(err, "--%s takes no value", spec->name);
	if (code == ':')
		return diag_fail(err, "--%s needs %s", spec->name,
				 spec->argument);
	args->options[args->option_count++] =
		(struct given_option){ spec, optarg ? optarg : "" };
	return 0;
}

int args_parse(struct args *args, const struct command *command, int argc,
	       char **argv, struct diag *err)
{
	/* Keep inputs in their place, and leave the messages to us. */
	struct getopt_tables tables = { .letters = "-:" };
	size_t room = 0;
	int code;

	add_options(&tables, command->options);
	add_options(&tables, common_options);
	*args = (struct args){ .inputs = array_create((size_t)argc,
						      sizeof(*args->inputs)) };
	optind = 0;
	for (int at = 1; (code = getopt_long(argc, argv, tables.letters,
					     tables.names, NULL)) != -1;
	     at = optind) {
		if (!args->inputs || ARRAY_RESERVE(args->options, room,
						   args->option_count + 1) < 0)
			return diag_no_memory(err);
		if (code == 1)
			args->inputs[args->input_count++] = optarg;
		else if (take_option(args, command, &tables, code, argv[at],
				     err) < 0)
			return -1;
	}
	while (args->inputs && optind < argc)
		args->inputs[args->input_count++] = argv[optind++];
	return args->inputs ? 0 : diag_no_memory(err);
}

void args_release(struct args *args)
{
	free(args->inputs);
	free(args->options);
}

const char *args_next(const struct args *args, const char *name, size_t *cursor)
{
	while (*cursor < args->option_count) {
		const struct given_option *option = &args->options[(*cursor)++];

		if (!strcmp(option->spec->name, name))
			return option->value;
	}
	return NULL;
}

const char *args_get(const struct args *args, const char *name)
{
	const char *last = NULL, *value;

	for (size_t cursor = 0; (value = args_next(args, name, &cursor));)
		last = value;
	return last;
}

int args_number(const struct args *args, const char *name, double least,
		double most, double *value, struct diag *err)
{
	const char *text = args_get(args, name);
	double number;

	if (!text)
		return 0;
	if (parse_number(text, &number) || number < least || number > most)
		return diag_fail(err,
				 "--%s: '%.60s' is not a number from %g to %g",
				 name, text, least, most);
	*value = number;
	return 0;
}

int args_count(const struct args *args, const char *name, uint64_t least,
	       uint64_t most, uint64_t *value, struct diag *err)
{
	const char *text = args_get(args, name);

	if (!text)
		return 0;
	errno = 0;

	uint64_t count = strtoumax(text, NULL, 10);
	if (!*text || text[strspn(text, "0123456789")] || errno ||
	    count < least || count > most)
		return diag_fail(
			err,
			"--%s: '%.60s' is not a whole number from %" PRIu64
			" to %" PRIu64,
			name, text, least, most);
	*value = count;
	return 0;
}

int args_duration(const struct args *args, const char *name, double *secs,
		  struct diag *err)
{
	const char *text = args_get(args, name);
	double value;

	if (!text)
		return 0;
	if (parse_duration(text, &value) || isinf(value))
		return diag_fail(err,
				 "--%s: '%.60s' is not a time such as 90 "
				 "(minutes), 12:00:00 or 7-0",
				 name, text);
	*secs = value;
	return 0;
}

int args_time(const struct args *args, const char *name, double *secs,
	      struct diag *err)
{
	const char *text = args_get(args, name);
	double unused;

	/* A bare number is more likely a slip than seconds since 1970. */
	if (text && ((strlen(text) < 9 && !parse_number(text, &unused)) ||
		     cell_time_as(text, true, secs, NULL) ||
		     !(*secs >= 0 && *secs < UINT32_MAX)))
		return diag_fail(err,
				 "--%s: '%.60s' is not a time such as "
				 "2026-03-01 or 2026-03-01T14:00",
				 name, text);
	return 0;
}

int args_choice(const struct args *args, const char *name,
		const char *const *words, int *index, struct diag *err)
{
	const char *text = args_get(args, name);

	if (!text)
		return 0;

	int found = suggest_choose(words, text, err);
	if (found < 0)
		return diag_wrap(err, "--%s", name);
	*index = found;
	return 0;
}

int args_check_clashes(const struct args *args, const char *const (*pairs)[2],
		       struct diag *err)
{
	for (size_t i = 0; pairs[i][0]; i++)
		if (args_get(args, pairs[i][0]) && args_get(args, pairs[i][1]))
			return diag_fail(err, "--%s cannot be used with --%s",
					 pairs[i][0], pairs[i][1]);
	return 0;
}
