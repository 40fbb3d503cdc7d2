#include "config.h"

#include "cli/complete.h"

#include <string.h>
#include <strings.h>

#include "cli/command.h"
#include "cli/options.h"
#include "core/setting.h"
#include "util/array.h"

/* The word being typed. What stands before tail is settled. */
struct typed {
	FILE *stream;
	const char *word, *tail;
};

static void offer(const struct typed *typed, const char *name, size_t length,
		  const char *suffix)
{
	size_t given = strlen(typed->tail);

	if (given <= length && strncasecmp(name, typed->tail, given) == 0)
		fprintf(typed->stream, "%.*s%.*s%s\n",
			(int)(typed->tail - typed->word), typed->word,
			(int)length, name, suffix);
}

static void offer_name(const struct typed *typed, const char *name)
{
	offer(typed, name, strlen(name), "");
}

static void pass_commas(struct typed *typed)
{
	const char *comma = strrchr(typed->tail, ',');

	if (comma)
		typed->tail = comma + 1;
}

static void complete_setting(struct typed typed)
{
	size_t length = strcspn(typed.tail, "=");
	const struct setting *setting;

	for (size_t i = 0; (setting = setting_at(i)); i++) {
		if (!typed.tail[length]) {
			offer(&typed, setting->name, strlen(setting->name),
			      "=");
		} else if (strlen(setting->name) == length &&
			   strncasecmp(setting->name, typed.tail, length) ==
				   0) {
			typed.tail += length + 1;
			pass_commas(&typed);
			for (const char *const *word = setting->words;
			     word && *word; word++)
				offer_name(&typed, *word);
			return;
		}
	}
}

/* An option's argument is known by its name in --help. */
static bool complete_argument(struct typed typed,
			      const struct option_spec *spec)
{
	const char *argument = spec->argument;

	if (strstr(argument, "FILE") || strstr(argument, "DIR"))
		return false;
	if (strncmp(argument, "KEY=", strlen("KEY=")) == 0) {
		complete_setting(typed);
		return true;
	}
	pass_commas(&typed);
	for (size_t i = 0; spec->value_at && spec->value_at(i); i++)
		offer_name(&typed, spec->value_at(i));
	for (const char *word = argument; strchr(argument, '|') && *word;) {
		size_t length = strcspn(word, "|");

		offer(&typed, word, length, "");
		word += length + (word[length] != '\0');
	}
	return true;
}

static void complete_option(struct typed typed, const struct command *command)
{
	const struct option_spec *lists[] = { command->options,
					      common_options };

	if (strncmp(typed.word, "--", 2) != 0)
		typed.word = "--";
	typed.tail = typed.word + 2;
	for (size_t i = 0; i < COUNT_OF(lists); i++)
		for (const struct option_spec *spec = lists[i];
		     spec && spec->name; spec++)
			offer_name(&typed, spec->name);
}

static bool complete_after(struct typed typed, const struct command *command,
			   const char *previous)
{
	const struct option_spec *spec = NULL;
	const char *equals = strchr(typed.word, '=');

	if (previous[0] == '-' && previous[1] && !strchr(previous, '='))
		spec = args_find_option(command, previous, NULL);
	if (spec && spec->argument && (previous[1] == '-' || !previous[2]))
		return complete_argument(typed, spec);
	if (typed.word[0] != '-')
		return false;
	if (!equals) {
		complete_option(typed, command);
		return true;
	}
	spec = args_find_option(command, typed.word, NULL);
	typed.tail = equals + 1;
	return !spec || !spec->argument || complete_argument(typed, spec);
}

bool complete_words(FILE *stream, int count, char **words)
{
	const char *word = count > 0 ? words[count - 1] : "";
	struct typed typed = { stream, word, word };
	const struct command *command;

	for (size_t i = 0; (command = command_at(i)); i++) {
		if (count <= 1)
			offer_name(&typed, command->name);
		else if (strcmp(command->name, words[0]) == 0)
			return complete_after(typed, command, words[count - 2]);
	}
	if (count <= 1 && word[0] == '-') {
		offer_name(&typed, "--help");
		offer_name(&typed, "--version");
	}
	return true;
}
