/* Finding scontrol's records, with or without -o, however their lines were
 * broken or run together. */
#include "config.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "core/setting.h"
#include "read/draft/pairs.h"
#include "read/formats/line_format.h"
#include "util/array.h"

#define NAME_LINES_MAX 16

/* What stands for a line end in a record, until the record is whole. */
#define SEAM "\n"
#define SEAM_OR_NONE                                                           \
	"\r" /* after a full line, with no blank on either side                \
	      */

/* Only a terminal fills nearly every line. */
static bool was_cut_anywhere(const struct record *record)
{
	size_t full = record->full_lines;

	return full >= (record->wrap.widest > 100 ? 2 : 3) &&
	       10 * full >= 7 * (record->lines - 1);
}

/* Whether the word that ends at end has been broken off, to judge by itself. */
static bool is_unfinished(const char *text, const char *end)
{
	const char *word = end, *item = end;
	size_t signs = 0;

	while (word > text && end - word < WRAP_MOST &&
	       !isspace((unsigned char)word[-1]))
		signs += *--word == '=';
	while (item > word && item[-1] != ',' && item[-1] != '=')
		item--;
	if (signs)
		return end[-1] == ',' || (signs > 1 && item[-1] == ',');
	return word < end && isupper((unsigned char)*word);
}

static bool parts_a_word(const char *text, const char *seam)
{
	const char *next = seam + 1;

	/* These follow free text. */
	if (text_begins_with(next, "UserId=") ||
	    text_begins_with(next, "RealMemory="))
		return false;
	return !isupper((unsigned char)*next) || !pairs_key_length(next) ||
	       is_unfinished(text, seam);
}

/* A last line without a key may be the end of the last value. */
static size_t length_with_stump(const struct record *record, bool anywhere)
{
	char *seam = record->text.text + record->sure, *end;

	if (*seam != *SEAM_OR_NONE || record->sure < record->widest_from)
		return record->sure;
	end = seam + 1 + strcspn(seam + 1, SEAM SEAM_OR_NONE);
	*end = '\0';
	return wrap_is_stump(seam + 1) || (anywhere && is_one_word(seam + 1))
		       ? (size_t)(end - record->text.text)
		       : record->sure;
}

static void close_seams(struct record *record)
{
	bool anywhere = was_cut_anywhere(record);
	size_t length = length_with_stump(record, anywhere);
	char *text = record->text.text, *out = text;

	text[length] = '\0';
	for (size_t i = 0; i < length; i++)
		if (text[i] == *SEAM_OR_NONE && i >= record->widest_from &&
		    (anywhere || parts_a_word(text, text + i)))
			text[i] = '\177';
	for (const char *at = text; *at; at++)
		if (*at != '\177')
			*out++ = (char)(*at == *SEAM || *at == *SEAM_OR_NONE
						? ' '
						: *at);
	*out = '\0';
}

/* It was of a slurm.conf after all. */
static int give_back(struct line_reader *reader, struct diag *err)
{
	const struct record *record = &reader->record;
	const char *text = record->text.text,
		   *end = text + length_with_stump(record, true);
	struct buffer whole = { 0 };
	int status = 0;

	for (size_t number = record->line; text < end && status >= 0;
	     number++) {
		size_t length = strcspn(text, SEAM SEAM_OR_NONE);
		struct offered_line line;

		whole.length = 0;
		if (buffer_add(&whole, record->prefix, strlen(record->prefix),
			       err) < 0 ||
		    buffer_add(&whole, " ", record->indent > 0, err) < 0 ||
		    buffer_add(&whole, text, length, err) < 0) {
			status = -1;
			break;
		}
		line = offered_line_of(whole.text, number, true);
		status = slurm_conf_format.line(reader, &line, err);
		text += length + 1;
	}
	buffer_release(&whole);
	return status < 0 ? -1 : 0;
}

int scontrol_end(struct line_reader *reader, struct diag *err)
{
	/* How each kind begins, and a key that shows that it is well under way.
	 */
	static const char *const marks[][2] = {
		[RECORD_JOB] = { " JobId=", " JobState=" },
		[RECORD_PARTITION] = { " PartitionName=", " TotalCPUs=" },
		[RECORD_NODE] = { " NodeName=", " CPUTot=" },
		[RECORD_RESERVATION] = { " ReservationName=", " EndTime=" },
	};
	struct record *record = &reader->record;
	enum record_kind kind = record->kind;
	char *text = record->text.text;

	record->kind = RECORD_NONE;
	if (kind == RECORD_NONE)
		return 0;
	if (kind == RECORD_CONFIG)
		return config_read(reader, text, err);
	if (record->in_doubt && !strstr(text, "TotalNodes=") &&
	    !strstr(text, "TotalCPUs=") && !strstr(text, "CPUTot=") &&
	    !strstr(text, "CPUAlloc="))
		return give_back(reader, err);
	if (record->lines > 1)
		close_seams(record);
	/* Where line ends were lost, it holds many. */
	while (text) {
		char *inside = strstr(text, marks[kind][1]);
		char *next = inside ? strstr(inside, marks[kind][0]) : NULL;

		if (next)
			*next++ = '\0';
		if ((inside || !record->commented) &&
		    scontrol_read_record(reader, kind, text, err) < 0)
			return -1;
		text = next;
	}
	return 0;
}

static const char *second_word(const char *text)
{
	text += strcspn(text, " ");
	return text + strspn(text, " ");
}

/* The first of a node's many lines has nothing else. */
static bool is_node_head(const char *text)
{
	const char *rest = second_word(text);

	if (memchr(text, '[', strcspn(text, " ")))
		return false;
	if (text_begins_with(rest, "Arch="))
		rest = second_word(rest);
	return text_begins_with(rest, "CoresPerSocket=") && is_one_word(rest);
}

/* slurm.conf has lines that begin alike, but not these keys. */
static enum record_kind head_kind(const char *text, bool *in_doubt)
{
	*in_doubt = false;
	if (text_begins_with(text, "JobId="))
		return RECORD_JOB;
	if (text_begins_with(text, "ReservationName="))
		return RECORD_RESERVATION;
	if (text_begins_with(text, "NodeName=")) {
		if (strstr(text, "CPUTot=") || strstr(text, " CPUAlloc="))
			return RECORD_NODE;
		*in_doubt = is_node_head(text);
		return *in_doubt ? RECORD_NODE : RECORD_NONE;
	}
	if (!text_begins_with(text, "PartitionName="))
		return RECORD_NONE;
	if (strstr(text, " TotalCPUs=") ||
	    (is_one_word(text) && !strchr(text, '\\')))
		return RECORD_PARTITION;
	*in_doubt = text_begins_with(second_word(text), "AllowGroups=") &&
		    !strchr(text, '\\');
	return *in_doubt ? RECORD_PARTITION : RECORD_NONE;
}

/* Any line of pairs, but for one that slurm.conf would begin so. */
static bool begins_with_own_key(const char *text)
{
	static const char *const others[] = { "NodeName",       "PartitionName",
					      "NodeSet",        "ClusterName",
					      "SlurmctldHost",  "JobId",
					      "ReservationName" };
	size_t length = pairs_key_length(text);
	char key[64];

	/* A reservation of cores lists them by node. */
	if (!length || strstr(text, " CoreIDs="))
		return length;
	snprintf(key, sizeof(key), "%.*s", (int)length - 1, text);
	for (size_t i = 0; i < COUNT_OF(others); i++)
		if (!strcmp(key, others[i]))
			return false;
	return !setting_find(key);
}

/* The first word with a key, or else the end. */
static const char *first_pair(const char *text)
{
	while (*text && !pairs_key_length(text))
		text = second_word(text);
	return text;
}

static bool follows_without_blank(const struct record *record,
				  const struct offered_line *line,
				  const char *text)
{
	size_t blanks = 0;
	bool indented;

	while (text - blanks > line->whole &&
	       isblank((unsigned char)*(text - blanks - 1)))
		blanks++;
	indented = blanks > (text - blanks > line->whole ? record->indent : 0);

	return line->number == record->last_line + 1 &&
	       wrap_is_full(&record->wrap) && !indented &&
	       record->text.text[record->text.length - 1] != ' ' &&
	       strcspn(text, "@$") >= strcspn(text, " ");
}

/* A job's name can hold line ends, which scontrol prints as they are. */
static bool is_inside_name(const struct record *record,
			   const struct offered_line *line)
{
	return record->kind == RECORD_JOB && record->lines < NAME_LINES_MAX &&
	       strstr(record->text.text, " JobName=") &&
	       !strstr(record->text.text, "UserId=") &&
	       !strstr(record->text.text, "JobState=") &&
	       !text_begins_with(line->text, "JobId=");
}

/* Returns 1 if the line is the record's, 0 if it may be, or -1. *added says
 * whether it is either. */
static int continue_record(struct record *record,
			   const struct offered_line *line, bool *added,
			   struct diag *err)
{
	const char *text = record_text_of(record, line);
	bool tight = follows_without_blank(record, line, text), doubted;
	bool own = line->commented == record->commented &&
		   begins_with_own_key(text);

	if (!own && is_inside_name(record, line)) {
		*added = true;
		if (record_add(record, SEAM, text, line, err) < 0)
			return -1;
		record->sure = record->text.length;
		return strstr(text, " UserId=") != NULL;
	}
	/* As "Array" and "JobId=5" are. */
	own |= tight && pairs_key_length(text) &&
	       !isupper((unsigned char)*text);
	own |= tight && text_begins_with(text, "JobId=") &&
	       is_unfinished(record->text.text,
			     record->text.text + record->text.length) &&
	       record->kind == RECORD_JOB && !strstr(text, " JobName=");
	*added = own || (line->number == record->last_line + 1 &&
			 wrap_may_continue(&record->wrap, text) &&
			 head_kind(line->text, &doubted) == RECORD_NONE &&
			 !pairs_key_length(text) &&
			 record->text.length < record->sure + 2 * WRAP_MOST);
	if (!*added)
		return 0;
	if (!own && !tight)
		text = first_pair(text);
	if (record_add(record, tight ? SEAM_OR_NONE : SEAM, text, line, err) <
	    0)
		return -1;
	if (*first_pair(text))
		record->sure = record->text.length;
	return own;
}

/* The kind of listing that a line says is empty, or 0. */
static unsigned empty_listing(const char *text)
{
	if (text_begins_with(text, "No jobs in the system"))
		return SEEN_JOBS;
	return text_begins_with(text, "No reservations in the system")
		       ? SEEN_RESERVATIONS
		       : 0;
}

static int scontrol_line(struct line_reader *reader,
			 const struct offered_line *line, struct diag *err)
{
	struct record *record = &reader->record;
	int known = config_line(reader, line, err);
	enum record_kind kind;
	bool added = false, in_doubt;

	if (!known && record->kind != RECORD_NONE &&
	    record->kind != RECORD_CONFIG)
		known = continue_record(record, line, &added, err);
	if (known || added)
		return known;
	if (scontrol_end(reader, err) < 0)
		return -1;
	if (empty_listing(line->text)) {
		reader->draft->snapshot->seen |= empty_listing(line->text);
		reader->listings++;
		return 1;
	}
	kind = head_kind(line->text, &in_doubt);
	if (kind == RECORD_NONE)
		return 0;
	if (record_begin(record, kind, line, err) < 0)
		return -1;
	record->in_doubt = in_doubt;
	record->sure = record->text.length;
	return 1;
}

static void release(struct line_reader *reader)
{
	buffer_release(&reader->record.text);
}

const struct line_format scontrol_format = { true, scontrol_line, scontrol_end,
					     release };
