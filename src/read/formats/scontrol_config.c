/* scontrol show config. */
#include "config.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "core/setting.h"
#include "read/draft/stated_settings.h"
#include "read/formats/line_format.h"
#include "util/units.h"

#define HEAD "Configuration data as of "
#define KEY_WIDTH 23
#define KEY_MAX 64

/* The few keys that are believed with no heading above them, as after grep. */
static bool is_telling_key(const char *key)
{
	return setting_find(key) ? setting_find(key)->file == IN_SLURM_CONF
				 : !strcmp(key, "SLURM_VERSION") ||
					   !strcmp(key, "PriorityParameters");
}

/* If the text begins "Key =", copy the key and return where the sign is. */
static size_t take_key(const char *text, char key[KEY_MAX])
{
	size_t length = 0, gap;

	while (isalnum((unsigned char)text[length]) ||
	       (text[length] && strchr("_[]", text[length])))
		length++;
	gap = strspn(text + length, BLANKS);
	if (!length || length >= KEY_MAX || !gap || text[length + gap] != '=')
		return 0;
	memcpy(key, text, length);
	key[length] = '\0';
	return length + gap;
}

/* How far it is to the next setting, or to the end. */
static size_t next_setting(const char *text)
{
	const char *at = text + strspn(text, BLANKS);
	char key[KEY_MAX];

	while (*at && !(isupper((unsigned char)*at) && take_key(at, key))) {
		at += strcspn(at, BLANKS);
		at += strspn(at, BLANKS);
	}
	return (size_t)(at - text);
}

/* Editors put thousands separators in a weight as in any other number. */
static const char *plain_value(const char *key, const char *value, char *buffer,
			       size_t size)
{
	struct printed printed;
	char mark = '.';

	/* An old scontrol printed this for no flags. */
	if (!strcasecmp(key, "PriorityFlags") && !strcmp(value, "0"))
		return "";
	if (!is_telling_key(key) || !strchr(value, ',') ||
	    !cell_fits(value, CELL_WHOLE) ||
	    cell_number(value, CELL_WHOLE, &mark, &printed, NULL) < 0)
		return value;
	snprintf(buffer, size, "%.0f", printed.value);
	return buffer;
}

int config_read(struct line_reader *reader, char *text, struct diag *err)
{
	struct origin origin = { reader->draft->file, reader->record.line };
	char key[KEY_MAX], number[32];
	bool flows = reader->config_flows;
	size_t sign;

	reader->config_flows = false;
	text += take_key(text, key) ? 0 : next_setting(text);
	while ((sign = take_key(text, key))) {
		char *value = text + sign + 1, *end;

		text = end = value + next_setting(value);
		value += strspn(value, BLANKS);
		/* Prose may have run into the last. */
		if (flows && is_telling_key(key) && value < end)
			end = value + strcspn(value, BLANKS);
		while (end > value && isblank((unsigned char)end[-1]))
			end--;
		if (end > value)
			*end = '\0';
		if (stated_add(reader->draft, BY_CONFIG, key,
			       end > value ? plain_value(key, value, number,
							 sizeof(number))
					   : "",
			       origin, err) < 0)
			return -1;
	}
	return 0;
}

/* "Key      = Value". slurm.conf may have blanks there too, but no padding. */
static bool begins_setting(const struct line_reader *reader,
			   const struct offered_line *line)
{
	char key[KEY_MAX];
	size_t sign = take_key(line->text, key);
	const char *rest;

	if (!sign || reader->in_config)
		return sign;
	/* Several on a line, where the line ends were lost. */
	rest = line->text + sign + 1;
	if (!line->commented && !strchr(rest, '#') &&
	    strstr(rest + next_setting(rest), "Priority"))
		return true;
	if (is_telling_key(key))
		return sign > KEY_WIDTH;
	return sign == KEY_WIDTH + 1 && !line->commented &&
	       (reader->draft->snapshot->seen & SEEN_CONFIG);
}

/* What parts a line from the setting before, if it is more of it; or NULL. */
static const char *seam_before(const struct line_reader *reader,
			       const struct offered_line *line,
			       const char *text)
{
	const struct record *record = &reader->record;
	const char *value;
	char key[KEY_MAX];

	if (record->kind != RECORD_CONFIG ||
	    line->number != record->last_line + 1)
		return NULL;
	if (reader->config_flows && wrap_is_full(&record->wrap) &&
	    record->text.length >= record->wrap.last &&
	    !strchr(record->text.text + record->text.length - record->wrap.last,
		    ' ') &&
	    !take_key(text, key) && *text != '=')
		return "";
	if (reader->config_flows)
		return strstr(text, " =") || *text == '=' ||
				       (is_one_word(text) && !strchr(text, '|'))
			       ? " "
			       : NULL;
	if (!is_one_word(text) || strpbrk(text, "@$|{"))
		return NULL;
	value = strchr(record->text.text, '=') + 1;
	if (!value[strspn(value, BLANKS)])
		return wrap_may_continue(&record->wrap, text) ? "" : NULL;
	return wrap_is_full(&record->wrap) &&
			       (reader->in_config || wrap_is_stump(text) ||
				!text[strspn(text,
					     "ABCDEFGHIJKLMNOPQRSTUVWXYZ,")])
		       ? ""
		       : NULL;
}

static void read_head(struct line_reader *reader, const char *text)
{
	struct draft *draft = reader->draft;
	char time[KEY_MAX];

	text += strlen(HEAD);
	snprintf(time, sizeof(time), "%.*s", (int)strcspn(text, BLANKS), text);
	if (cell_time(text, &(double){ 0 }, NULL) < 0)
		text = time;
	if (!draft->taken_is_absolute || cell_time_is_absolute(text)) {
		cell_time(text, &draft->snapshot->taken_time, NULL);
		draft->taken_is_absolute = cell_time_is_absolute(text);
	}
	reader->in_config = true;
}

int config_line(struct line_reader *reader, const struct offered_line *line,
		struct diag *err)
{
	const char *text = record_text_of(&reader->record, line);
	const char *seam = seam_before(reader, line, text), *rest;
	bool head = text_begins_with(line->text, HEAD);

	if (seam && !head)
		return record_add(&reader->record, seam, text, line, err);
	if (!head && !begins_setting(reader, line))
		return 0;
	if (scontrol_end(reader, err) < 0)
		return -1;
	if (head)
		read_head(reader, line->text);
	rest = head ? line->text : strchr(line->text, '=') + 1;
	reader->config_flows = rest[next_setting(rest)] != '\0';
	if (head && !reader->config_flows)
		return 1;
	reader->listings++;
	reader->draft->snapshot->seen |= SEEN_CONFIG;
	if (record_begin(&reader->record, RECORD_CONFIG, line, err) < 0)
		return -1;
	return reader->config_flows ? LINE_PARTLY_KNOWN : 1;
}
