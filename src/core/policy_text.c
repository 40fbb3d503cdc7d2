#include "config.h"

#include "core/policy_text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/setting.h"

#define ITEM_KEY "priority_ticket="
#define ITEM_FORMAT "1"
#define ITEM_END "end" /* shows that a pasted line is whole */
#define PLAIN_BYTES                                                            \
	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"       \
	"_-+*/.:()<>"
#define HEX_DIGITS "0123456789ABCDEF"

typedef void write_pair_f(FILE *out, const char *key, const char *value);

static void write_line(FILE *out, const char *key, const char *value)
{
	const char *quote = !*value || strpbrk(value, " \t\\") ? "\"" : "";

	fprintf(out, "%s=%s", key, quote);
	for (; *value; value++)
		fprintf(out, *value == '#' ? "\\%c" : "%c", *value);
	fprintf(out, "%s\n", quote);
}

static void write_escaped(FILE *out, const char *key, const char *value)
{
	fprintf(out, ";%s=", key);
	for (; *value; value++)
		fprintf(out, strchr(PLAIN_BYTES, *value) ? "%c" : "%%%02X",
			(unsigned char)*value);
}

static void write_settings(FILE *out, const struct policy *policy,
			   write_pair_f *write_pair)
{
	char value[POLICY_TEXT_MAX + 1];
	const struct setting *setting;

	for (size_t i = 0; (setting = setting_at(i)); i++)
		if (setting->file == IN_TICKET_CONF &&
		    policy_get(policy, setting, value))
			write_pair(out, setting->name, value);
}

static char *close_text(FILE *out, char **text)
{
	if (!(ferror(out) | fclose(out)))
		return *text;
	free(*text);
	return NULL;
}

char *policy_file_text(const struct policy *policy)
{
	char *text = NULL;
	size_t length;
	FILE *out = open_memstream(&text, &length);

	if (!out)
		return NULL;
	write_settings(out, policy, write_line);
	return close_text(out, &text);
}

static bool is_ours(const char *item)
{
	return !strncmp(item, ITEM_KEY, strlen(ITEM_KEY));
}

static const char *next_item(const char *item)
{
	item += strcspn(item, ",");
	return item + (*item == ',');
}

char *policy_parameters_make(const char *parameters,
			     const struct policy *policy)
{
	char *text = NULL;
	size_t length;
	FILE *out = open_memstream(&text, &length);

	if (!out)
		return NULL;
	for (const char *item = parameters; item && *item;
	     item = next_item(item))
		if (!is_ours(item))
			fprintf(out, "%.*s,", (int)strcspn(item, ","), item);
	fputs(ITEM_KEY ITEM_FORMAT, out);
	write_settings(out, policy, write_escaped);
	fputs(";" ITEM_END, out);
	return close_text(out, &text);
}

static int unescape(char *text, struct diag *err)
{
	char *out = text;

	for (; *text; text++) {
		char digits[3] = "";

		if (*text != '%') {
			*out++ = *text;
			continue;
		}
		if (strspn(text + 1, HEX_DIGITS) < 2)
			return diag_fail(err, "it is cut short or damaged");
		*out++ = (char)strtol(memcpy(digits, text + 1, 2), NULL, 16);
		text += 2;
	}
	*out = '\0';
	return 0;
}

static int read_pair(struct policy *policy, char *pair, struct diag *err)
{
	const char *key = strsep(&pair, "=");
	const struct setting *setting = setting_find(key);

	if (!pair)
		return diag_fail(err, "it is cut short or damaged");
	if (!setting || setting->file != IN_TICKET_CONF)
		return diag_fail(err, "this release knows no setting '%.60s'",
				 key);
	return unescape(pair, err) ? -1 : policy_set(policy, key, pair, err);
}

static int read_item(struct policy *policy, char *item, struct diag *err)
{
	struct policy changed = *policy;
	const char *format = strsep(&item, ";");

	if (strcmp(format, ITEM_FORMAT) != 0)
		return diag_fail(err, "this release knows no format '%.20s'",
				 format);
	while (item && strchr(item, ';'))
		if (read_pair(&changed, strsep(&item, ";"), err))
			return -1;
	if (!item || strcmp(item, ITEM_END) != 0)
		return diag_fail(err, "it is cut short or damaged");
	*policy = changed;
	return 1;
}

int policy_parameters_read(struct policy *policy, const char *parameters,
			   struct diag *err)
{
	const char *item = parameters;
	char *copy;
	int status;

	while (item && *item && !is_ours(item))
		item = next_item(item);
	if (!item || !*item)
		return 0;
	item += strlen(ITEM_KEY);
	copy = strndup(item, strcspn(item, ","));
	if (!copy)
		return diag_no_memory(err);
	status = read_item(policy, copy, err);
	free(copy);
	return status;
}

const char *policy_first_difference(const struct policy *a,
				    const struct policy *b)
{
	char in_a[POLICY_TEXT_MAX + 1], in_b[POLICY_TEXT_MAX + 1];
	const struct setting *setting;

	for (size_t i = 0; (setting = setting_at(i)); i++)
		if (setting->file == IN_TICKET_CONF &&
		    policy_get(a, setting, in_a) &&
		    policy_get(b, setting, in_b) && strcmp(in_a, in_b) != 0)
			return setting->name;
	return NULL;
}
