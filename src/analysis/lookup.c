#include "config.h"

#include "analysis/lookup.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/array_tasks.h"
#include "util/array.h"
#include "util/suggest.h"

#define CHOICES_SHOWN 5

/* The parts of a name; NULL matches anything. */
struct pattern {
	char text[512];
	const char *account, *user, *partition;
	bool account_only;
	bool cut; /* accept a name that ends in + for a longer one */
};

static int pattern_parse(struct pattern *pattern, const char *name,
			 struct diag *err)
{
	char *slash, *colon;

	*pattern = (struct pattern){ .user = pattern->text };
	if (strlen(name) >= sizeof(pattern->text))
		return diag_fail(err, "the name '%.40s...' is too long", name);
	snprintf(pattern->text, sizeof(pattern->text), "%s", name);
	colon = strrchr(pattern->text, ':');
	if (colon) {
		*colon = '\0';
		pattern->partition = colon + 1;
	}
	slash = strchr(pattern->text, '/');
	if (slash) {
		*slash = '\0';
		pattern->account = pattern->text;
		pattern->user = slash + 1;
		pattern->account_only = !slash[1];
	}
	return 0;
}

static bool name_fits(const char *known, const char *typed, bool cut)
{
	size_t length = known ? strlen(known) : 0;

	if (!typed)
		return true;
	if (!known)
		return false;
	if (cut && length > 1 && known[length - 1] == '+')
		return !strncmp(known, typed, length - 1);
	return !strcmp(known, typed);
}

static bool assoc_fits(const struct assoc *assoc, const struct pattern *pattern,
		       enum assoc_kind kind)
{
	const char *account = pattern->account;

	if (assoc->kind != kind ||
	    !name_fits(assoc->partition, pattern->partition, false))
		return false;
	if (kind == KIND_USER)
		return !pattern->account_only &&
		       name_fits(assoc->user, pattern->user, pattern->cut) &&
		       name_fits(assoc->account, account, pattern->cut);
	if (account && !pattern->account_only)
		return false;
	return name_fits(assoc->account, account ? account : pattern->user,
			 pattern->cut);
}

static int add_match(struct matches *found, size_t index, struct diag *err)
{
	if (ARRAY_PUSH(found->items, found->count, found->room, (int)index) < 0)
		return diag_no_memory(err);
	return 0;
}

static int refuse_name(const struct model *model, const char *name,
		       const struct pattern *pattern, struct diag *err)
{
	struct suggestion near = { .typed = pattern->account_only
						    ? pattern->account
						    : pattern->user };
	int best = -1;

	if (!model->assoc_count)
		return diag_fail(err,
				 "'%s' cannot be looked up, as the input has "
				 "no account tree; add the output of "
				 "'sshare -a -l -m -P'",
				 name);
	for (size_t i = 0; i < model->assoc_count; i++) {
		const struct assoc *assoc = &model->assocs[i];
		size_t distance = near.distance;

		if (assoc->kind == KIND_REST)
			continue;
		suggest_offer(&near,
			      assoc->user ? assoc->user : assoc->account);
		if (near.best && (best < 0 || near.distance < distance))
			best = (int)i;
	}
	if (best < 0)
		return diag_fail(err, "no user or account '%s' in the input",
				 name);
	return diag_fail(err,
			 "no user or account '%s' in the input; did you mean "
			 "'%s'?",
			 name, lookup_label(model, best).text);
}

int lookup_all(const struct model *model, const char *name,
	       enum lookup_prefer prefer, struct matches *found,
	       struct diag *err)
{
	struct pattern pattern;

	if (pattern_parse(&pattern, name, err) < 0)
		return -1;
	/* The preferred kind, then the other; then both with cut names. */
	for (int round = 0; round < 4 && !found->count; round++) {
		bool users = (round % 2 == 0) == (prefer == PREFER_USER);

		pattern.cut = round >= 2;
		for (size_t i = 0; i < model->assoc_count; i++)
			if (assoc_fits(&model->assocs[i], &pattern,
				       users ? KIND_USER : KIND_ACCOUNT) &&
			    add_match(found, i, err) < 0)
				return -1;
	}
	return found->count ? 0 : refuse_name(model, name, &pattern, err);
}

/* The association that is charged in the partition, if all are of one account
 * and just one is; otherwise -1. */
static int pick_charged(const struct model *model, const struct matches *found,
			const char *partition)
{
	int parent = model->assocs[found->items[0]].parent;
	int tied = -1, untied = -1;

	for (size_t i = 0; i < found->count; i++) {
		const struct assoc *assoc = &model->assocs[found->items[i]];

		if (assoc->parent != parent ||
		    (!assoc->partition && untied >= 0))
			return -1;
		if (!assoc->partition)
			untied = found->items[i];
		else if (partition && !strcmp(assoc->partition, partition))
			tied = found->items[i];
	}
	return tied >= 0 ? tied : untied;
}

static int refuse_several(const struct model *model, const char *name,
			  const struct matches *found, struct diag *err)
{
	char list[CHOICES_SHOWN * (sizeof(struct label) + 2)] = "";
	size_t used = 0;

	if (!strcmp(lookup_label(model, found->items[0]).text,
		    lookup_label(model, found->items[1]).text))
		return diag_fail(err,
				 "'%s' fits %zu rows that the input does not "
				 "tell apart; 'sshare -a -l -m -P' shows full "
				 "names and partitions",
				 name, found->count);
	for (size_t i = 0; i < found->count && i < CHOICES_SHOWN; i++)
		used += (size_t)snprintf(
			list + used, sizeof(list) - used, "%s%s", i ? ", " : "",
			lookup_label(model, found->items[i]).text);
	return diag_fail(err, "'%s' has %zu associations; name one: %s%s", name,
			 found->count, list,
			 found->count > CHOICES_SHOWN ? ", ..." : "");
}

int lookup_assoc(const struct model *model, const char *name,
		 enum lookup_prefer prefer, const char *partition,
		 struct diag *err)
{
	struct matches found = { 0 };
	int index = -1;

	if (lookup_all(model, name, prefer, &found, err) == 0) {
		index = found.count == 1
				? found.items[0]
				: pick_charged(model, &found, partition);
		if (index < 0)
			refuse_several(model, name, &found, err);
	}
	free(found.items);
	return index;
}

/* sprio lists no tasks, and scontrol cuts a long list of them. */
static bool may_hold_task(const struct job *job, const char *id)
{
	struct array_tasks tasks = array_tasks_of(job);
	size_t length = strlen(job->id);

	return (!tasks.array || tasks.cut) && !strncmp(id, job->id, length) &&
	       id[length] == '_';
}

int lookup_job(const struct model *model, const char *id, struct matches *found,
	       struct diag *err)
{
	struct suggestion near = { .typed = id };
	size_t length = strlen(id);

	if (!model->job_count)
		return diag_fail(err,
				 "job %s cannot be looked up, as the input "
				 "has no jobs; add the output of 'sprio -l'",
				 id);
	for (int array = 0; array <= 1 && !found->count; array++)
		for (size_t i = 0; i < model->job_count; i++) {
			const char *known = model->jobs[i].id;

			if (!strncmp(known, id, length) &&
			    known[length] == (array ? '_' : '\0') &&
			    add_match(found, i, err) < 0)
				return -1;
		}
	if (found->count)
		return 0;
	for (size_t i = 0; i < model->job_count; i++)
		if (array_tasks_include(&model->jobs[i], id) &&
		    add_match(found, i, err) < 0)
			return -1;
	if (found->count)
		return 0;
	for (size_t i = 0; i < model->job_count; i++) {
		if (may_hold_task(&model->jobs[i], id))
			return diag_fail(err,
					 "the input does not show task %s; if "
					 "it waits with the rest of its array, "
					 "it is part of job %s",
					 id, model->jobs[i].id);
		suggest_offer(&near, model->jobs[i].id);
	}
	return diag_fail(err,
			 "no job %s in the input (sprio leaves out held, "
			 "dependent and running jobs, which 'scontrol -o show "
			 "job' lists)%s",
			 id, suggest_text(&near));
}

int lookup_jobs_of(const struct model *model, const char *name,
		   struct matches *found, struct diag *err)
{
	struct pattern pattern;

	if (pattern_parse(&pattern, name, NULL) < 0)
		return 0;
	for (size_t i = 0; i < model->job_count; i++) {
		const struct job *job = &model->jobs[i];

		if (name_fits(job->user, pattern.user, true) &&
		    (!job->account ||
		     name_fits(job->account, pattern.account, true)) &&
		    add_match(found, i, err) < 0)
			return -1;
	}
	return 0;
}

int lookup_partition(const struct model *model, const char *name,
		     struct diag *err)
{
	struct suggestion near = { .typed = name };
	int index = model_find_partition(model, name);

	if (index >= 0)
		return index;
	for (size_t i = 0; i < model->partition_count; i++)
		suggest_offer(&near, model->partitions[i].name);
	return diag_fail(err, "no partition '%s' in the input%s", name,
			 suggest_text(&near));
}

static struct label make_label(const char *account, const char *user,
			       const char *partition)
{
	struct label label;

	snprintf(label.text, sizeof(label.text), "%s%s%s%s%s",
		 account ? account : "", account && user ? "/" : "",
		 user ? user : "", partition ? ":" : "",
		 partition ? partition : "");
	return label;
}

struct label lookup_label(const struct model *model, int assoc)
{
	const struct assoc *row = &model->assocs[assoc];

	if (row->kind == KIND_REST)
		return make_label(model->assocs[row->parent].account,
				  "(not shown)", NULL);
	return make_label(row->account, row->user, row->partition);
}

struct label lookup_owner(const struct model *model, const struct job *job)
{
	if (job->assoc >= 0)
		return lookup_label(model, job->assoc);
	return make_label(job->account, job->user, NULL);
}

bool lookup_is_within(const struct model *model, int assoc, int top)
{
	while (assoc > top)
		assoc = model->assocs[assoc].parent;
	return assoc == top;
}
