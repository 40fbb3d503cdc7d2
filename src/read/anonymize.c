#include "config.h"

#include "read/anonymize.h"

#include <stdlib.h>
#include <string.h>

#include "core/array.h"
#include "core/formula_token.h"
#include "read/draft.h"
#include "read/save.h"
#include "read/view.h"

enum kind {
	USERS,
	ACCOUNTS,
	QOSES,
	KINDS
};

static const char *const kind_names[KINDS] = { "user", "account", "qos" };

/* A whole name, or the stem of a cut one. Whatever fits a stem has an alias
 * that begins with the stem's. */
struct entry {
	const char *alias, *marked_alias;
	bool unmarked; /* a stem that may be the whole name */
	unsigned children;
};

struct renaming {
	struct model *model;
	FILE *key;
	bool gathering; /* the first round only collects the stems */
	struct names wholes, stems;
	struct entry *entries;
	size_t count, room;
	unsigned counts[KINDS];
	bool failed;
};

static int entry_of(struct renaming *r, struct names *names, enum kind kind,
		    const char *name, size_t length)
{
	int *place = names_place(names, (int)kind, name, length);

	if (!place || array_reserve(&r->entries, &r->room, r->count + 1,
				    sizeof(*r->entries)) < 0) {
		r->failed = true;
		return -1;
	}
	if (*place < 0) {
		*place = (int)r->count;
		r->entries[r->count++] = (struct entry){ NULL };
	}
	return *place;
}

static void give_alias(struct renaming *r, enum kind kind, int index, int stem)
{
	struct entry *entry = &r->entries[index];
	char text[LIMIT_NAME_BYTES];
	int length;

	/* No alias may begin another by chance, as 1 begins 10. */
	if (stem < 0)
		length = snprintf(text, sizeof(text) - 1,
				  r->counts[kind] < 9999 ? "%s%04u" : "%sx%ux",
				  kind_names[kind], r->counts[kind] + 1);
	else
		length = snprintf(text, sizeof(text) - 1, "%.900s_%ux",
				  r->entries[stem].alias,
				  ++r->entries[stem].children);
	r->counts[kind] += stem < 0;
	text[length] = '+';
	entry->alias = pool_name(r->model->pool, text, (size_t)length);
	entry->marked_alias =
		pool_name(r->model->pool, text, (size_t)length + 1);
	r->failed |= !entry->alias || !entry->marked_alias;
}

/* The longest stem that the name fits, with aliases for all on the way; or -1.
 */
static int fitting_stem(struct renaming *r, enum kind kind, const char *name,
			size_t length, bool cut)
{
	int last = -1;

	for (size_t size = 1; r->stems.count && size <= length && !r->failed;
	     size++) {
		int stem = names_find(&r->stems, (int)kind, name, size);

		if (stem < 0 ||
		    (!cut && !r->entries[stem].unmarked && length < size + 2))
			continue;
		if (!r->entries[stem].alias)
			give_alias(r, kind, stem, last);
		last = stem;
	}
	return last;
}

static void write_key(const struct renaming *r, enum kind kind,
		      const char *alias, const char *name)
{
	fprintf(r->key, "%s|%s|", kind_names[kind], alias);
	save_cell(r->key, 0, name, false);
	fputc('\n', r->key);
}

static void rename_one(struct renaming *r, enum kind kind, const char **name,
		       bool cut)
{
	const char *old = *name;
	bool marked = name_is_marked(old);
	size_t length, known = r->count;
	int stem, index;

	if (!old || r->failed || !strcmp(old, UNSHOWN_ACCOUNT) ||
	    (kind != QOSES && !strcmp(old, ROOT_ACCOUNT)))
		return;
	cut |= marked;
	length = strlen(old) - marked;
	if (r->gathering) {
		if (cut &&
		    (stem = entry_of(r, &r->stems, kind, old, length)) >= 0)
			r->entries[stem].unmarked |= !marked;
		return;
	}
	index = entry_of(r, &r->wholes, kind + KINDS * cut, old, strlen(old));
	if (index >= 0 && r->count > known) {
		stem = fitting_stem(r, kind, old, length, cut);
		if (cut && stem >= 0)
			r->entries[index].alias = r->entries[stem].marked_alias;
		else if (!r->failed)
			give_alias(r, kind, index, stem);
		if (!r->failed)
			write_key(r, kind, r->entries[index].alias, old);
	}
	if (!r->failed)
		*name = r->entries[index].alias;
}

static void rename_model(struct renaming *r)
{
	struct model *model = r->model;

	for (size_t i = 0; i < model->assoc_count; i++) {
		rename_one(r, ACCOUNTS, &model->assocs[i].account, false);
		rename_one(r, USERS, &model->assocs[i].user, false);
	}
	for (size_t i = 0; i < model->job_count; i++) {
		struct job *job = &model->jobs[i];

		rename_one(r, ACCOUNTS, &job->account,
			   job->recorded->cut & CUT_ACCOUNT);
		rename_one(r, USERS, &job->user, job->recorded->cut & CUT_USER);
	}
	for (size_t i = 0; i < model->qos_count; i++)
		rename_one(r, QOSES, &model->qoses[i].name, false);
}

/* What a word of the formula tests; KINDS for the partition, else -1. */
static int kind_tested(const struct token *token)
{
	for (int kind = 0; kind < KINDS; kind++)
		if (token_is(token, kind_names[kind]))
			return kind;
	return token_is(token, "partition") || token_is(token, "queue") ? KINDS
									: -1;
}

static int rename_in_formula(struct renaming *r, char *formula,
			     struct diag *err)
{
	char out[POLICY_TEXT_MAX + LIMIT_NAME_BYTES + 1];
	const char *copied = formula;
	size_t size = 0;
	int kind = ACCOUNTS;

	for (struct token token = token_first(formula); size <= POLICY_TEXT_MAX;
	     token = token_after(&token)) {

		const char *end = token.text + (token.kind == TOKEN_STRING),
			   *name;

		if (kind_tested(&token) >= 0)
			kind = kind_tested(&token);

		if (token.kind != TOKEN_END &&
		    (token.kind != TOKEN_STRING || kind == KINDS ||
		     token.length <= 2))
			continue;
		name = token.kind == TOKEN_END ? NULL
					       : pool_name(r->model->pool, end,
							   token.length - 2);
		r->failed |= !name && token.kind != TOKEN_END;
		rename_one(r, kind % KINDS, &name, false);
		size += (size_t)snprintf(out + size, sizeof(out) - size,
					 "%.*s%s", (int)(end - copied), copied,
					 name ? name : "");
		if (token.kind == TOKEN_END)
			break;
		copied = token.text + token.length - 1;
	}
	if (size > POLICY_TEXT_MAX)
		return diag_fail(err,
				 "with other names, the formula is too long");
	memcpy(formula, out, size + 1);
	return 0;
}

int anonymize(struct snapshot *snapshot, FILE *key, struct diag *err)
{
	struct renaming r = { snapshot->model, key, .gathering = true };
	int status;

	fputs("# sticket capture key, format 1\nKind|Alias|Name\n", key);
	rename_model(&r);
	r.gathering = false;
	rename_model(&r);
	status = rename_in_formula(&r, snapshot->policy.formula, err);
	names_release(&r.wholes);
	names_release(&r.stems);
	free(r.entries);
	return r.failed ? diag_no_memory(err) : status;
}
