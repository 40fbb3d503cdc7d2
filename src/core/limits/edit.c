/* Changing a limit, from a text such as vision:GrpTRES=gres/gpu=8. */
#include "config.h"

#include "core/limits/limits.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "util/parse.h"
#include "util/suggest.h"
#include "util/units.h"

#define FORM "OWNER:LIMIT=VALUE, such as vision:GrpTRES=gres/gpu=8"

enum {
	NAMES_ACCOUNT = 1 << 0,
	NAMES_USER = 1 << 1,
	NAMES_QOS = 1 << 2,
};

struct limit_edit {
	struct limits *limits;
	const struct model *model;
	unsigned kinds; /* what the owner may be */
	bool all;
	const char *owner, *account, *limit, *value;
	size_t changed;
};

static const char *after_kind(const char *text, unsigned *kinds)
{
	static const char *const words[] = { "account=", "user=", "qos=" };

	for (unsigned i = 0; i < 3; i++)
		if (!strncasecmp(text, words[i], strlen(words[i]))) {
			*kinds = 1U << i;
			return text + strlen(words[i]);
		}
	*kinds = NAMES_ACCOUNT | NAMES_USER | NAMES_QOS;
	return text;
}

bool limits_is_edit(const char *text)
{
	unsigned kinds;

	text = after_kind(text, &kinds);
	return text[strcspn(text, ":=")] == ':';
}

/* Give every association and QOS of the model an owner. */
static int add_model(struct limits *limits, const struct model *model)
{
	for (size_t i = 0; i < model->assoc_count; i++) {
		const struct assoc *assoc = &model->assocs[i];
		int index;

		if (assoc->kind == KIND_REST)
			continue;
		index = limits_add(limits, OWNER_ASSOC, assoc->account,
				   assoc->user, assoc->partition);
		if (index < 0)
			return -1;
		if (limits->owners[index].parent < 0 && assoc->parent >= 0)
			limits->owners[index].parent = limits_find(
				limits, OWNER_ASSOC,
				model->assocs[assoc->parent].account, NULL,
				NULL);
		if (limits->owners[index].parent == index)
			limits->owners[index].parent = -1;
	}
	for (size_t i = 0; i < model->qos_count; i++)
		if (limits_add(limits, OWNER_QOS, model->qoses[i].name, NULL,
			       NULL) < 0)
			return -1;
	return limits_add(limits, OWNER_QOS, "normal", NULL, NULL) < 0 ? -1 : 0;
}

/* The NAMES_ bit by which the edit names an owner, or 0. */
static unsigned naming(const struct limit_edit *edit,
		       const struct limit_owner *owner)
{
	unsigned kind = owner->kind == OWNER_QOS ? NAMES_QOS
			: owner->user            ? NAMES_USER
						 : NAMES_ACCOUNT;

	if (edit->all)
		return kind & edit->kinds;
	if (strcmp(owner->user ? owner->user : owner->name, edit->owner) != 0 ||
	    (edit->account && strcmp(owner->name, edit->account) != 0))
		return 0;
	return kind & edit->kinds;
}

static int check_owner(struct limit_edit *edit, struct diag *err)
{
	struct suggestion suggestion = { .typed = edit->owner };
	unsigned found = 0;

	for (size_t i = 0; i < edit->limits->owner_count; i++) {
		const struct limit_owner *owner = &edit->limits->owners[i];

		found |= naming(edit, owner);
		suggest_offer(&suggestion,
			      owner->user ? owner->user : owner->name);
	}
	if (!found && edit->account)
		return diag_fail(err, "account '%s' has no user '%s'",
				 edit->account, edit->owner);
	if (!found && !edit->all && !strcasecmp(edit->owner, "all")) {
		edit->all = true;
		return 0;
	}
	if (!found)
		return diag_fail(err, "no account, user or QOS is named '%s'%s",
				 edit->owner, suggest_text(&suggestion));
	if (found & (found - 1))
		return diag_fail(err,
				 "'%s' names more than one of an account, a "
				 "user and a QOS; put account=, user= or qos= "
				 "before it",
				 edit->owner);
	edit->kinds = found;
	return 0;
}

static int check_limit(const struct limit_edit *edit, struct diag *err)
{
	struct suggestion suggestion = { .typed = edit->limit };
	bool of_assoc = limit_kind_find(edit->limit, OWNER_ASSOC) >= 0;
	bool of_qos = limit_kind_find(edit->limit, OWNER_QOS) >= 0;

	if ((of_qos && (edit->kinds & NAMES_QOS)) ||
	    (of_assoc && edit->kinds != NAMES_QOS))
		return 0;
	if (of_assoc || of_qos)
		return diag_fail(err, "only %s can have %s",
				 of_qos ? "a QOS" : "an account or a user",
				 edit->limit);
	for (int kind = 0; kind < LIMIT_KIND_COUNT; kind++)
		if (limit_types[kind].stage != STAGE_PARTITION)
			suggest_offer(&suggestion, limit_types[kind].name);
	return diag_fail(err, "'%s' is not a limit of an account or a QOS%s",
			 edit->limit, suggest_text(&suggestion));
}

static bool removes(const char *value)
{
	return !strcasecmp(value, "none") || !strcmp(value, "-1") ||
	       !strcasecmp(value, "unlimited");
}

static int change(struct limit_edit *edit, struct limit_owner *owner,
		  struct limit limit, struct diag *err)
{
	if (limit.allowed < 0)
		return diag_fail(err, "a limit cannot be negative");
	if (isnan(limit_get(owner, limit.kind, limit.tres)) &&
	    (edit->all || isnan(limit.allowed)))
		return 0;
	edit->changed++;
	return limit_set(owner, limit.kind, limit.tres, floor(limit.allowed)) <
			       0
		       ? diag_no_memory(err)
		       : 0;
}

/* One NAME=FIGURE of a list of TRES, which is cut up in place. */
static int read_tres(const struct model *model, char *item, struct limit *limit,
		     struct diag *err)
{
	char name[RESOURCE_NAME_MAX], *figure = strchr(item, '=');
	struct suggestion suggestion = { .typed = item };
	const char *cursor = item;

	limit->allowed = NAN;
	if ((!figure || !removes(figure + 1)) &&
	    tres_text_next(&cursor, FIGURES_AMOUNTS, name, &limit->allowed,
			   err) < 0)
		return -1;
	if (figure)
		*figure = '\0';
	limit->tres = model_find_tres(model, item);
	if (limit->tres >= 0)
		return 0;
	snprintf(name, sizeof(name), "gres/%.200s", item);
	if (model_find_tres(model, name) >= 0)
		return diag_fail(err,
				 "no TRES is named '%s'; did you mean '%s'?",
				 item, name);
	for (size_t i = 0; i < model->tres_count; i++)
		suggest_offer(&suggestion, model->tres_names[i]);
	return diag_fail(err, "no TRES is named '%s'%s", item,
			 suggest_text(&suggestion));
}

static int change_tres(struct limit_edit *edit, struct limit_owner *owner,
		       struct limit limit, struct diag *err)
{
	const char *cursor = edit->value;
	char item[RESOURCE_NAME_MAX];
	int found;

	if (removes(cursor)) {
		for (limit.tres = 0; limit.tres < (int)edit->model->tres_count;
		     limit.tres++)
			if (change(edit, owner, limit, err) < 0)
				return -1;
		return 0;
	}
	while ((found = parse_list_item(&cursor, item, sizeof(item))) > 0)
		if (read_tres(edit->model, item, &limit, err) < 0 ||
		    change(edit, owner, limit, err) < 0)
			return -1;
	return found ? diag_fail(err, "a TRES name is too long") : 0;
}

static int change_owner(struct limit_edit *edit, struct limit_owner *owner,
			struct diag *err)
{
	int kind = limit_kind_find(edit->limit, owner->kind);
	struct limit limit = { (enum limit_kind)kind, -1, NAN };

	if (kind < 0)
		return 0;
	if (limit_types[kind].of_tres)
		return change_tres(edit, owner, limit, err);
	if (removes(edit->value))
		return change(edit, owner, limit, err);
	if (kind == LIMIT_GRP_WALL || kind == LIMIT_MAX_WALL) {
		if (parse_duration(edit->value, &limit.allowed) < 0)
			return diag_fail(err, "'%s' is not a time such as 2-0",
					 edit->value);
		limit.allowed = ceil(limit.allowed / MINUTE_SECS);
	} else if (parse_number(edit->value, &limit.allowed) < 0) {
		return diag_fail(err, "'%s' is not a number", edit->value);
	}
	return change(edit, owner, limit, err);
}

/* text is cut up in place. */
static int apply(struct limit_edit *edit, char *text, struct diag *err)
{
	char *owner = text + (after_kind(text, &edit->kinds) - text);
	char *limit = strchr(owner, ':');
	char *value = limit ? strchr(limit, '=') : NULL, *slash;

	if (!value || !value[1] || limit == owner)
		return diag_fail(err, "expected " FORM);
	*limit++ = *value++ = '\0';
	edit->owner = owner;
	edit->limit = limit;
	edit->value = value;
	if ((slash = strchr(owner, '/'))) {
		*slash = '\0';
		edit->account = owner;
		edit->owner = slash + 1;
		edit->kinds = NAMES_USER;
	}
	if (add_model(edit->limits, edit->model) < 0)
		return diag_no_memory(err);
	if (check_owner(edit, err) < 0 || check_limit(edit, err) < 0)
		return -1;
	for (size_t i = 0; i < edit->limits->owner_count; i++)
		if (naming(edit, &edit->limits->owners[i]) &&
		    change_owner(edit, &edit->limits->owners[i], err) < 0)
			return -1;
	if (!edit->changed)
		return diag_fail(err, "the input shows no such %s that %s sets",
				 limit, edit->all ? "anybody" : edit->owner);
	edit->limits->enforce |= ENFORCE_LIMITS;
	return 0;
}

int limits_edit(struct limits *limits, const struct model *model,
		const char *text, struct diag *err)
{
	struct limit_edit edit = { limits, model };
	char *copy = strdup(text);
	int status = copy ? apply(&edit, copy, err) : diag_no_memory(err);

	free(copy);
	return status < 0 ? diag_wrap(err, "%s", text) : 0;
}
