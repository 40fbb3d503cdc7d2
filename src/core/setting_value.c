#include "config.h"

#include "core/setting_value.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "core/formula/formula.h"
#include "core/tres.h"
#include "util/parse.h"
#include "util/suggest.h"

#define TEXT_ROOM (POLICY_TEXT_MAX + 1)

/* Word i is bit i, up to the two that have no bit of their own. */
const char *const flag_words[] = {
	"ACCRUE_ALWAYS",   "CALCULATE_RUNNING",
	"DEPTH_OBLIVIOUS", "INCR_ONLY",
	"MAX_TRES",        "MAX_TRES_GRES",
	"NO_FAIR_TREE",    "NO_NORMAL_ASSOC",
	"NO_NORMAL_PART",  "NO_NORMAL_QOS",
	"NO_NORMAL_TRES",  "SMALL_RELATIVE_TO_TIME",
	"TICKET_BASED",    "NO_NORMAL_ALL",
	"FAIR_TREE",       NULL,
};

static void append(char buffer[TEXT_ROOM], const char *glue, const char *word)
{
	size_t used = strlen(buffer);

	snprintf(buffer + used, TEXT_ROOM - used, "%s%s", used ? glue : "",
		 word);
}

static int parse_flags(const char *text, unsigned *field, struct diag *err)
{
	char word[64];
	unsigned flags = 0;
	int found;

	while ((found = parse_list_item(&text, word, sizeof(word))) > 0) {
		int index = suggest_choose(flag_words, word, err);

		if (index < 0)
			return -1;
		if (1U << index <= FLAG_TICKET_BASED)
			flags |= 1U << index;
		else if (!strcasecmp(word, "NO_NORMAL_ALL"))
			flags |= FLAG_NO_NORMAL_ALL;
	}
	if (found)
		return diag_fail(err, "a flag is too long");
	*field = flags;
	return 0;
}

static int parse_yes_no(const char *text, bool *field, struct diag *err)
{
	static const char *const words[] = { "no", "yes", "false", "true",
					     "0",  "1",   NULL };
	int index = suggest_choose(words, text, NULL);

	if (index < 0)
		return diag_fail(err, "'%.60s' is neither yes nor no", text);
	*field = index % 2;
	return 0;
}

static int parse_whole(const char *text, double least, double most,
		       double *field, struct diag *err)
{
	double value;

	if (parse_number(text, &value) || value != floor(value) ||
	    value < least || value > most)
		return diag_fail(
			err, "'%.60s' is not a whole number from %.0f to %.0f",
			text, least, most);
	*field = value;
	return 0;
}

static int parse_fraction(const char *text, double *field, struct diag *err)
{
	double value;

	if (parse_number(text, &value) || value < 0 || value > 1)
		return diag_fail(err, "'%.60s' is not a fraction from 0 to 1",
				 text);
	*field = value;
	return 0;
}

static int parse_time(const char *text, bool may_be_off, double *field,
		      struct diag *err)
{
	double secs = INFINITY;

	if (!(may_be_off && !strcasecmp(text, "off")) &&
	    (parse_duration(text, &secs) || (isinf(secs) && !may_be_off)))
		return diag_fail(err,
				 "'%.60s' is not a time such as 90 (minutes), "
				 "12:00:00 or 7-0%s",
				 text, may_be_off ? ", nor 'off'" : "");
	/* Slurm rounds its own times up to whole minutes. */
	*field = may_be_off ? secs : ceil(secs / 60) * 60;
	return 0;
}

int fairshare_by_next(const char **cursor, struct fairshare_by *entry,
		      struct diag *err)
{
	int found = parse_list_item(cursor, entry->item, sizeof(entry->item));

	if (found <= 0)
		return found ? diag_fail(err, "an entry is too long") : 0;

	char *colon = strchr(entry->item, ':');
	if (!colon || colon == entry->item || !colon[1] ||
	    strpbrk(entry->item, " \t"))
		return diag_fail(err,
				 "expected PARTITION:TRES, such as "
				 "gpu:gres/gpu, found '%.60s'",
				 entry->item);
	*colon = '\0';
	entry->partition = entry->item;
	entry->tres = colon + 1;
	return 1;
}

/* Any TYPE/NAME may exist on some cluster; the bare names are fixed. */
static int check_tres_name(const char *name, struct diag *err)
{
	static const char *const bare[] = { "cpu",     "mem",  "energy", "node",
					    "billing", "vmem", "pages",  NULL };

	if (strchr(name, '/') || suggest_choose(bare, name, NULL) >= 0)
		return 0;
	return diag_fail(err,
			 "'%.60s' is not a TRES, such as cpu, mem, node, "
			 "billing or gres/gpu",
			 name);
}

static int check_fairshare_by(const char *text, struct diag *err)
{
	struct fairshare_by entry, later;
	int found;

	while ((found = fairshare_by_next(&text, &entry, err)) > 0) {
		if (check_tres_name(entry.tres, err))
			return -1;
		for (const char *rest = text;
		     fairshare_by_next(&rest, &later, NULL) > 0;)
			if (!strcmp(entry.partition, later.partition))
				return diag_fail(
					err, "partition '%.60s' is named twice",
					entry.partition);
	}
	return found;
}

static int check_tres_weights(const char *text, struct diag *err)
{
	char name[RESOURCE_NAME_MAX];
	double weight;
	int found;

	while ((found = tres_text_next(&text, FIGURES_WEIGHTS, name, &weight,
				       err)) > 0)
		if (check_tres_name(name, err))
			return -1;
	return found;
}

static int check_formula(const char *text, struct diag *err)
{
	if (!*text)
		return 0;

	struct formula *formula = formula_compile(text, err);
	int status = formula ? 0 : -1;
	formula_destroy(formula);
	return status;
}

static int parse_text(const char *text,
		      int (*check)(const char *, struct diag *), char *field,
		      struct diag *err)
{
	if (!strcasecmp(text, "none"))
		text = "";
	if (strlen(text) > POLICY_TEXT_MAX)
		return diag_fail(err, "longer than the limit of %d bytes",
				 POLICY_TEXT_MAX);
	if (check(text, err))
		return -1;
	memmove(field, text, strlen(text) + 1);
	return 0;
}

static int parse_choice(const char *const *words, const char *text, void *field,
			struct diag *err)
{
	int index = suggest_choose(words, text, err);

	if (index < 0)
		return -1;
	memcpy(field, &index, sizeof(index));
	return 0;
}

int value_parse(const struct setting *setting, const char *text, void *field,
		struct diag *err)
{
	if (!strcmp(text, "(null)")) /* scontrol's word for an empty value */
		text = "";
	switch (setting->kind) {
	case VALUE_CHOICE:
		return parse_choice(setting->words, text, field, err);
	case VALUE_YES_NO:
		return parse_yes_no(text, field, err);
	case VALUE_FLAGS:
		return parse_flags(text, field, err);
	case VALUE_WEIGHT:
		return parse_whole(text, 0, UINT32_MAX, field, err);
	case VALUE_DAMPENING:
		return parse_whole(text, 1, UINT16_MAX, field, err);
	case VALUE_FRACTION:
		return parse_fraction(text, field, err);
	case VALUE_DURATION:
	case VALUE_DURATION_OR_OFF:
		return parse_time(text, setting->kind != VALUE_DURATION, field,
				  err);
	case VALUE_FAIRSHARE_BY:
		return parse_text(text, check_fairshare_by, field, err);
	case VALUE_FORMULA:
		return parse_text(text, check_formula, field, err);
	default:
		return parse_text(text, check_tres_weights, field, err);
	}
}

static const char *format_flags(unsigned flags, char buffer[TEXT_ROOM])
{
	for (unsigned i = 0; 1U << i <= FLAG_TICKET_BASED; i++)
		if (flags & 1U << i)
			append(buffer, ",", flag_words[i]);
	return buffer;
}

static const char *format_number(enum value_kind kind, double value,
				 char buffer[TEXT_ROOM])
{
	if (isnan(value))
		return NULL;
	if (isinf(value))
		append(buffer, "", "off");
	else if (kind == VALUE_DURATION || kind == VALUE_DURATION_OR_OFF)
		format_duration(value, buffer);
	else
		snprintf(buffer, TEXT_ROOM, "%.15g", value);
	return buffer;
}

const char *value_format(const struct setting *setting, const void *field,
			 char buffer[TEXT_ROOM])
{
	int index;

	buffer[0] = '\0';
	switch (setting->kind) {
	case VALUE_CHOICE:
		memcpy(&index, field, sizeof(index));
		append(buffer, "", setting->words[index]);
		return buffer;
	case VALUE_YES_NO:
		append(buffer, "", *(const bool *)field ? "yes" : "no");
		return buffer;
	case VALUE_FLAGS:
		return format_flags(*(const unsigned *)field, buffer);
	case VALUE_FAIRSHARE_BY:
	case VALUE_FORMULA:
	case VALUE_TRES_WEIGHTS:
		append(buffer, "", field);
		return buffer;
	default:
		return format_number(setting->kind, *(const double *)field,
				     buffer);
	}
}
