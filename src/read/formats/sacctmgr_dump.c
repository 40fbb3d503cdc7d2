/* sacctmgr dump, however its lines were broken or run together. */
#include "config.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "read/draft/pairs.h"
#include "read/draft/tree_listing.h"
#include "read/formats/line_format.h"
#include "util/array.h"

/* That of the examples in the comment with which Slurm begins the file. */
#define SAMPLE_CLUSTER "cluster_name"

/* Cut off the next part of 'name':Key=Value:..., without its quotes. */
static char *next_part(char **cursor)
{
	char *part = *cursor, *at = part, *out = part, quote = '\0';

	for (; *at && (quote || *at != ':'); at++)
		if (*at == quote || (!quote && (*at == '\'' || *at == '"')))
			quote = (char)(quote ? '\0' : *at);
		else
			*out++ = *at;
	*cursor = at + (*at == ':');
	while (out > part && out[-1] == ' ')
		out--;
	*out = '\0';
	return part;
}

static int read_options(struct tree_row *row, char *text, struct diag *err)
{
	row->shares = 1;
	while (*text) {
		char *key = next_part(&text), *value = strchr(key, '=');
		struct printed printed;
		char mark = '.';

		if (!value && !*text && isupper((unsigned char)*key))
			return diag_fail(
				err,
				"this line breaks off at '%.40s'; use the file "
				"of 'sacctmgr dump', as it is",
				key);
		if (!value)
			continue;
		*value++ = '\0';
		if (!strcasecmp(key, "Partition"))
			row->partition = value;
		if (!strcasecmp(key, "Fairshare") &&
		    tree_row_read_shares(row, value, err) < 0)
			return diag_wrap(err, "%s", key);
		if (strcasecmp(key, "Priority") != 0)
			continue;
		if (cell_number(value, CELL_WHOLE, &mark, &printed, err) < 0)
			return diag_wrap(err, "%s", key);
		row->priority = printed.value;
	}
	return 0;
}

enum dump_kind {
	DUMP_CLUSTER,
	DUMP_PARENT,
	DUMP_ACCOUNT,
	DUMP_USER,
	DUMP_NONE
};

/* The kind of "User - " that begins a text, and its length. */
static enum dump_kind dump_kind_of(const char *text, size_t *length)
{
	static const char *const heads[] = { "Cluster", "Parent", "Account",
					     "User" };

	for (size_t i = 0; i < COUNT_OF(heads); i++) {
		const char *at = text + strlen(heads[i]);

		if ((*text | 0x20) != (*heads[i] | 0x20) ||
		    strncasecmp(text, heads[i], strlen(heads[i])) != 0)
			continue;
		at += strspn(at, " ");
		if (*at != '-')
			break;
		*length = (size_t)(at + 1 + strspn(at + 1, " ") - text);
		return (enum dump_kind)i;
	}
	return DUMP_NONE;
}

/* How far it is to the next entry with a name in quotes, or to the end. */
static size_t next_entry(const char *text)
{
	size_t at = 0, length;

	for (; text[at]; at++)
		if (isupper((unsigned char)text[at]) &&
		    dump_kind_of(text + at, &length) != DUMP_NONE &&
		    text[at + length] == '\'' && text[at + length + 1] != ':')
			break;
	return at;
}

static bool in_dump(const struct line_reader *reader)
{
	return reader->in_tree &&
	       tree_listing_current(reader->draft)->kind == LISTING_DUMP;
}

static int begin_dump(struct line_reader *reader, struct diag *err)
{
	if (line_reader_end_tree(reader, err) < 0 ||
	    !tree_listing_begin(reader->draft, LISTING_DUMP, err))
		return -1;
	tree_listing_current(reader->draft)->has_priority = true;
	reader->draft->snapshot->seen |= SEEN_ASSOCS;
	reader->listings++;
	reader->in_tree = true;
	reader->dump_parent = ROOT_ACCOUNT;
	return 0;
}

static int read_entry(struct line_reader *reader, enum dump_kind kind,
		      char *text, struct diag *err)
{
	struct origin origin = { reader->draft->file, reader->entry.line };
	const char *name = next_part(&text);
	struct tree_row row;

	if (kind == DUMP_CLUSTER)
		reader->in_dump_sample = !strcmp(name, SAMPLE_CLUSTER);
	if (reader->in_dump_sample)
		return 0;
	if ((kind == DUMP_CLUSTER || !in_dump(reader)) &&
	    begin_dump(reader, err) < 0)
		return -1;
	if (draft_name(reader->draft, &name, err) < 0)
		return origin_wrap(origin, err);
	if (!name)
		return origin_fail(origin, err, "the name is blank");
	if (kind == DUMP_PARENT) {
		reader->dump_parent = name;
		return 0;
	}
	if (kind == DUMP_CLUSTER)
		reader->dump_cluster = name;
	row = tree_row_unshown(kind == DUMP_ACCOUNT ? name
						    : reader->dump_parent);
	row.user = kind == DUMP_USER ? name : NULL;
	row.parent_name = reader->dump_parent;
	row.cluster = reader->dump_cluster;
	row.knows_partition = true;
	if (read_options(&row, text, err) < 0)
		return origin_wrap(origin, err);
	return tree_listing_add(reader->draft, &row, origin.line, err);
}

int dump_end(struct line_reader *reader, struct diag *err)
{
	char *text = reader->entry.text.text;
	size_t head = 0;
	enum dump_kind kind = reader->entry.text.length
				      ? dump_kind_of(text, &head)
				      : DUMP_NONE;

	reader->entry.text.length = 0;
	while (kind != DUMP_NONE) {
		char *own = text + head, *next = own + next_entry(own);
		enum dump_kind next_kind = dump_kind_of(next, &head);

		*next = '\0';
		if (read_entry(reader, kind, own, err) < 0)
			return -1;
		kind = next_kind;
		text = next;
	}
	return 0;
}

/* Whether an entry begins at the second word, be it only with its first. */
static bool has_head_next(const char *text)
{
	static const char *const heads[] = { " User", " Account", " Parent" };

	text += strcspn(text, " ");
	for (size_t i = 0; i < COUNT_OF(heads); i++)
		if (text_begins_with(text, heads[i])) {
			text += strlen(heads[i]);
			return strchr("-", text[strspn(text, " ")]);
		}
	return false;
}

static bool ends_with_head(const char *text, const char *end)
{
	const char *word = end;

	while (word > text && isalpha((unsigned char)word[-1]))
		word--;
	return word > text && has_head_next(word - 1);
}

/* Whether an entry stops before its name or inside quotes. */
static bool breaks_off(const struct buffer *entry)
{
	const char *end = entry->text + entry->length, *at;

	while (end > entry->text && end[-1] == ' ')
		end--;
	for (at = end;
	     at > entry->text && end - at < WRAP_MOST && at[-1] != '\'';)
		at--;
	return strchr("-:=", end[-1]) || ends_with_head(entry->text, end) ||
	       (at > entry->text + 1 && at[-1] == '\'' && strchr("= ", at[-2]));
}

/* Blanks mean nothing in what is read, so the parts are simply put together. */
static bool continues_entry(const struct record *entry,
			    const struct offered_line *line, const char *text)
{
	if (!entry->text.length || line->number != entry->last_line + 1 ||
	    !wrap_may_continue(&entry->wrap, text) ||
	    (line->commented && !entry->commented))
		return false;
	if (breaks_off(&entry->text) || strstr(text, "='") ||
	    strstr(text, "':") || strstr(text, "- '") || *text == '\'' ||
	    *text == ':')
		return true;
	if (!wrap_is_full(&entry->wrap) ||
	    !(is_one_word(text) || has_head_next(text)))
		return false;
	return isalpha((unsigned char)
			       entry->text.text[entry->text.length - 1]) ||
	       (!pairs_key_length(text) &&
		(wrap_is_stump(text) || has_head_next(text)));
}

/* A dump that was quoted with # has them before all lines, the Cluster too. */
static bool begins_entry(const struct line_reader *reader,
			 const struct offered_line *line, const char *text)
{
	size_t head;
	enum dump_kind kind = dump_kind_of(text, &head);
	bool under_way = in_dump(reader) || reader->entry.text.length;

	if (kind == DUMP_NONE)
		return false;
	if (line->commented && !(under_way && reader->entry.commented))
		return kind == DUMP_CLUSTER && !under_way && text[head] == '\'';
	return text[head] == '\'' || (text[head - 1] == ' ' && under_way) ||
	       (!text[head] && (under_way || kind == DUMP_CLUSTER));
}

/* A dump may follow its comment, or prose, on one line. */
static char *inner_start(const struct offered_line *line)
{
	for (char *at = line->text; (at = strstr(at, " Cluster")); at++) {
		const char *after = at + strlen(" Cluster");

		after += strspn(after, " -");
		if (*after == '\'' || !*after)
			return !line->commented || after[next_entry(after)]
				       ? at + 1
				       : NULL;
	}
	return NULL;
}

static int dump_line(struct line_reader *reader,
		     const struct offered_line *line, struct diag *err)
{
	struct record *entry = &reader->entry;
	const char *text = record_text_of(entry, line);
	bool stump = entry->text.length && wrap_is_full(&entry->wrap) &&
		     isdigit((unsigned char)*text);
	bool begins = !stump && begins_entry(reader, line, line->text);
	struct offered_line rest = *line;

	if (!begins && continues_entry(entry, line, text))
		return record_add(entry, "", text, line, err);
	if (!begins) {
		rest.text = inner_start(line);
		rest.commented = false;
	}
	if (dump_end(reader, err) < 0 ||
	    (rest.text && record_begin(entry, RECORD_NONE, &rest, err) < 0))
		return -1;
	reader->in_dump_sample |=
		strstr(line->text, "'" SAMPLE_CLUSTER "'") != NULL;
	return begins || (rest.text && strchr(rest.text, '\''));
}

static void release(struct line_reader *reader)
{
	buffer_release(&reader->entry.text);
}

const struct line_format dump_format = { true, dump_line, dump_end, release };
