/* scontrol show assoc_mgr, with or without -o: the controller's limits, each as
 * LIMIT(USED).
 *
 * An association's record begins with ClusterName= and Account=, and a QOS's
 * with QOS=NAME(ID). A QOS's ends with a block for each account and user that
 * has had a job in it: a name, and then keys such as MaxJobsPU. */
#include "config.h"

#include "read/formats/line_format.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "read/draft/cluster.h"
#include "read/draft/restrictions.h"
#include "util/array.h"
#include "util/units.h"

struct assoc_mgr_state {
	struct limits *limits;
	int owner;              /* of the record under way, or -1 */
	enum limit_scope scope; /* of the blocks under way, or SCOPE_GROUP */
	const char *who; /* the block's user or account, if it is known */
};

/* A word of a line, as a key and a value. */
struct mgr_word {
	char *key, *value;
};

static bool next_word(char **cursor, struct mgr_word *word)
{
	char *at = *cursor + strspn(*cursor, BLANKS);
	char *end = at + strcspn(at, BLANKS "{"), *sign;

	if (!*at)
		return false;
	*cursor = end + !!*end;
	if (end > at && end[-1] == '}')
		end--;
	*end = '\0';
	sign = strchr(at, '=');
	*word = (struct mgr_word){ at, sign ? sign + 1 : end };
	if (sign)
		*sign = '\0';
	return true;
}

/* Cut "ada(1001)" in two. Returns the number, or NULL. */
static char *cut_number(char *text)
{
	char *open = strrchr(text, '(');

	if (!open)
		return NULL;
	*open++ = '\0';
	open[strcspn(open, ")")] = '\0';
	return open;
}

/* Before 23.11 a QOS knows its users by number alone. */
static int note_uid(struct line_reader *reader, const char *uid,
		    struct diag *err)
{
	struct draft *draft = reader->draft;
	int *place;

	if (draft_name(draft, &uid, err) < 0)
		return -1;
	if (!uid)
		return 0;
	place = names_place(&draft->restrictions->uids, 0, uid, strlen(uid));
	if (!place)
		return diag_no_memory(err);
	*place = reader->assoc_mgr->owner;
	return 0;
}

/* Reads up to the Partition= of the record's first line. */
static int begin_assoc(struct line_reader *reader, char **cursor,
		       struct diag *err)
{
	static const char *const keys[] = { "ClusterName", "Account",
					    "UserName", "Partition" };
	struct assoc_mgr_state *state = reader->assoc_mgr;
	char *values[COUNT_OF(keys)], *uid;
	struct mgr_word word;

	for (size_t i = 0; i < COUNT_OF(keys); i++) {
		/* An account's name can hold blanks. */
		char *end = i == 1 ? strstr(*cursor, " UserName=") : NULL;

		if (end) {
			*end = '\0';
			values[i] = strchr(*cursor, '=') + 1;
			*cursor = end + 1;
		} else if (next_word(cursor, &word) &&
			   !strcmp(word.key, keys[i])) {
			values[i] = word.value;
		} else {
			return diag_fail(err, "expected %s=", keys[i]);
		}
	}
	uid = cut_number(values[2]);
	state->owner =
		restrictions_owner(reader->draft, state->limits, OWNER_ASSOC,
				   values[1], values[2], values[3], err);
	state->limits->lists_assocs = true;
	return state->owner < 0 ? -1 : note_uid(reader, uid, err);
}

static int begin_qos(struct line_reader *reader, char **cursor,
		     struct diag *err)
{
	struct assoc_mgr_state *state = reader->assoc_mgr;
	char *name = *cursor + strlen("QOS=");

	*cursor = strchr(name, ')') + 1;
	name[strcspn(name, "(")] = '\0';
	state->owner = restrictions_owner(reader->draft, state->limits,
					  OWNER_QOS, name, NULL, NULL, err);
	state->limits->lists_qoses = true;
	return state->owner < 0 || cluster_named(reader->draft, CUT_QOS, name,
						 err) < 0
		       ? -1
		       : 0;
}

static int begin_block(struct line_reader *reader, char *name, struct diag *err)
{
	struct assoc_mgr_state *state = reader->assoc_mgr;
	struct limit_owner *owner = &state->limits->owners[state->owner];

	state->who = name;
	if (state->scope == SCOPE_USER && !cut_number(name)) {
		int assoc = names_find(&reader->draft->restrictions->uids, 0,
				       name, strlen(name));

		state->who =
			assoc < 0 ? NULL : state->limits->owners[assoc].user;
		owner->uses_left_out |= !state->who;
	}
	if (draft_name(reader->draft, &state->who, err) < 0)
		return -1;
	return !state->who || limit_uses_add(owner, state->scope, state->who)
		       ? 0
		       : diag_no_memory(err);
}

static int set_parent(struct line_reader *reader, char *name, struct diag *err)
{
	struct assoc_mgr_state *state = reader->assoc_mgr;
	int parent;

	cut_number(name);
	if (!*name || state->limits->owners[state->owner].user)
		return 0;
	parent = restrictions_owner(reader->draft, state->limits, OWNER_ASSOC,
				    name, NULL, NULL, err);
	state->limits->owners[state->owner].parent = parent;
	return parent < 0 ? -1 : 0;
}

/* Keys that only a capture writes. Returns 1 if the word has one, 0, or -1. */
static int read_own_key(struct draft *draft, struct limit_owner *owner,
			const struct mgr_word *word, struct diag *err)
{
	const char **text = !strcmp(word->key, "AllowedQOS") ? &owner->qos_names
			    : !strcmp(word->key, "DefaultQOS")
				    ? &owner->default_qos
				    : NULL;

	owner->uses_left_out |= !strcmp(word->key, "UsesLeftOut");
	if (!text)
		return 0;
	*text = pool_name(draft->model->pool, word->value, strlen(word->value));
	return *text ? 1 : diag_no_memory(err);
}

static int read_word(struct line_reader *reader, const struct mgr_word *word,
		     bool is_last, struct diag *err)
{
	struct assoc_mgr_state *state = reader->assoc_mgr;
	struct limit_owner *owner = &state->limits->owners[state->owner];
	int kind = limit_kind_find(word->key, owner->kind);
	struct limit_uses *uses = NULL;

	if (!strcmp(word->key, "ParentAccount"))
		return set_parent(reader, word->value, err);
	if (state->scope != SCOPE_GROUP && kind < 0 && !*word->value &&
	    (is_last || word->value > word->key + strlen(word->key)))
		return begin_block(reader, word->key, err);
	if (kind < 0)
		return read_own_key(reader->draft, owner, word, err);
	if (kind == LIMIT_GRP_JOBS && strchr(word->value, '(')) {
		owner->has_use = true;
		reader->draft->snapshot->seen |= SEEN_LIMIT_USE;
	}
	if (limit_types[kind].scope == SCOPE_GROUP)
		uses = &owner->use;
	else if (limit_types[kind].scope == state->scope && state->who)
		uses = limit_uses_add(owner, state->scope, state->who);
	if (restrictions_read_limit(reader->draft, owner, (enum limit_kind)kind,
				    word->value, uses, err) < 0)
		return diag_wrap(err, "%s", word->key);
	return 0;
}

static int read_words(struct line_reader *reader, char *cursor,
		      struct diag *err)
{
	struct assoc_mgr_state *state = reader->assoc_mgr;
	struct mgr_word word;

	for (;;) {
		cursor += strspn(cursor, BLANKS);
		if (text_begins_with(cursor, "Account Limits") ||
		    text_begins_with(cursor, "User Limits")) {
			state->scope =
				*cursor == 'U' ? SCOPE_USER : SCOPE_ACCOUNT;
			state->who = NULL;
			cursor = strstr(cursor, "Limits") + strlen("Limits");
			cursor += *cursor == '=';
			continue;
		}
		if (text_begins_with(cursor, "No Accounts") ||
		    text_begins_with(cursor, "No Users")) {
			cursor += strlen("No ");
			cursor += strcspn(cursor, BLANKS);
			continue;
		}
		/* A comment is free text, and comes last. */
		if (!next_word(&cursor, &word) || !strcmp(word.key, "Comment"))
			return 0;
		if (read_word(reader, &word, !cursor[strspn(cursor, BLANKS)],
			      err) < 0)
			return -1;
	}
}

static bool is_assoc_head(const char *text)
{
	return text_begins_with(text, "ClusterName=") &&
	       text_begins_with(text + strcspn(text, " "), " Account=") &&
	       strstr(text, " UserName=");
}

static bool is_qos_head(const char *text)
{
	const char *open = text + strcspn(text, "(= ");

	if (!text_begins_with(text, "QOS="))
		return false;
	open += 1 + strcspn(open + 1, "(=");
	return *open == '(' && isdigit((unsigned char)open[1]) &&
	       open[1 + strspn(open + 1, "0123456789")] == ')';
}

static bool is_heading(const char *text)
{
	static const char *const headings[] = {
		"User Records",       "Association Records", "QOS Records",
		"No users currently", "No associations cur", "No QOS currently",
		"UserName=",
	};

	for (size_t i = 0; i < COUNT_OF(headings); i++)
		if (text_begins_with(text, headings[i]))
			return true;
	return false;
}

/* Whether a line belongs to the record under way. */
static bool continues_record(const struct assoc_mgr_state *state,
			     const char *text)
{
	static const char *const starts[] = {
		"Grp",
		"Max",
		"Min",
		"SharesRaw",
		"UsageRaw",
		"Comment=",
		"ParentAccount=",
		"PreemptMode=",
		"Priority=",
		"Account Limits",
		"User Limits",
		"No Accounts",
		"No Users",
	};

	for (size_t i = 0; i < COUNT_OF(starts); i++)
		if (text_begins_with(text, starts[i]))
			return !text_begins_with(text, "MaxJobCount") &&
			       !text_begins_with(text, "MinJobAge");
	return state->scope != SCOPE_GROUP && !text[strcspn(text, " =|,")];
}

static int open_state(struct line_reader *reader, struct diag *err)
{
	if (reader->assoc_mgr)
		return 0;
	reader->assoc_mgr = calloc(1, sizeof(*reader->assoc_mgr));
	if (!reader->assoc_mgr)
		return diag_no_memory(err);
	reader->assoc_mgr->owner = -1;
	reader->assoc_mgr->limits =
		restrictions_source(reader->draft, true, NULL, err);
	return reader->assoc_mgr->limits ? 0 : -1;
}

static int read_line(struct line_reader *reader, char *text, struct diag *err)
{
	struct assoc_mgr_state *state = reader->assoc_mgr;
	bool of_assoc = is_assoc_head(text);

	if (of_assoc || is_qos_head(text)) {
		if (open_state(reader, err) < 0)
			return -1;
		reader->listings++;
		reader->assoc_mgr->scope = SCOPE_GROUP;
		if ((of_assoc ? begin_assoc(reader, &text, err)
			      : begin_qos(reader, &text, err)) < 0)
			return -1;
	} else if (text_begins_with(text, "Current Association Manager")) {
		reader->listings++;
		return open_state(reader, err) < 0 ? -1 : 1;
	} else if (state && is_heading(text)) {
		state->owner = -1;
		return 1;
	} else if (!state || state->owner < 0 || !*text) {
		return 0;
	} else if (!continues_record(state, text)) {
		state->owner = -1;
		return strstr(text, "=N(")
			       ? diag_fail(err, "this line has been "
						"wrapped")
			       : 0;
	}
	return read_words(reader, text, err) < 0 ? -1 : 1;
}

static int assoc_mgr_line(struct line_reader *reader,
			  const struct offered_line *line, struct diag *err)
{
	int known = read_line(reader, line->text, err);
	struct diag cause;

	if (known >= 0)
		return known;
	cause = *err;
	return diag_fail(err,
			 "%s:%zu: %s; use the output of 'scontrol -o show "
			 "assoc_mgr', as it is",
			 reader->draft->file, line->number, cause.text);
}

static void release(struct line_reader *reader)
{
	free(reader->assoc_mgr);
}

const struct line_format assoc_mgr_format = { false, assoc_mgr_line, NULL,
					      release };
