#include "config.h"

#include "analysis/edit.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/lookup.h"
#include "core/snapshot.h"
#include "util/array.h"

static int trail_begin(struct trail *trail, size_t count)
{
	if (ARRAY_RESERVE(trail->rows, trail->room, count + 1) < 0)
		return -1;
	for (size_t i = 0; i < count; i++)
		trail->rows[i] = (struct trail_row){ (int)i, false };
	return 0;
}

int edit_note_new(struct trail *trail, int index, struct diag *err)
{
	if (index < 0 ||
	    ARRAY_RESERVE(trail->rows, trail->room, (size_t)index + 1) < 0)
		return diag_no_memory(err);
	trail->rows[index] = (struct trail_row){ -1, true };
	return 0;
}

/* Replace a borrowed list with one that has times * more added. What the list
 * did not know stays unknown. */
static int add_tres(struct pool *pool, struct tres_list *list,
		    const struct tres_list *more, double times)
{
	struct tres_amount *items;
	uint32_t count = list->count;

	if (!count && !list->complete)
		return 0;
	items = pool_alloc(pool,
			   ((size_t)count + more->count + 1) * sizeof(*items));
	if (!items)
		return -1;
	for (uint32_t i = 0; i < count; i++)
		items[i] = list->items[i];
	for (uint32_t i = 0; i < more->count; i++) {
		uint32_t at = 0;

		while (at < count && items[at].id != more->items[i].id)
			at++;
		if (at == count && !list->complete)
			continue;
		if (at == count)
			items[count++].id = more->items[i].id;
		items[at].amount = fmax(
			0, items[at].amount + times * more->items[i].amount);
	}
	list->items = items;
	list->count = count;
	return 0;
}

int edit_add_usage(struct edit *edit, int assoc, double usage,
		   const struct tres_list *tres, double secs, struct diag *err)
{
	struct model *model = edit->model;

	for (; assoc >= 0; assoc = model->assocs[assoc].parent) {
		struct assoc *row = &model->assocs[assoc];

		row->usage += usage;
		if (row->usage < 0)
			row->usage = 0;
		if (add_tres(model->pool, &row->tres_usage, tres, secs) < 0)
			return diag_no_memory(err);
	}
	edit->tree_changed = true;
	return 0;
}

/* Scale the usage of all below an account, of every TRES alike. */
static int scale_below(struct model *model, int top, double ratio)
{
	for (size_t i = (size_t)top + 1; i < model->assoc_count; i++) {
		struct assoc *row = &model->assocs[i];
		struct tres_list own = row->tres_usage;

		if (!lookup_is_within(model, (int)i, top))
			continue;
		row->usage *= ratio;
		if (add_tres(model->pool, &row->tres_usage, &own, ratio - 1) <
		    0)
			return -1;
	}
	return 0;
}

static int set_usage(struct edit *edit, int assoc, const struct change *change,
		     struct diag *err)
{
	struct model *model = edit->model;
	struct tres_list own = model->assocs[assoc].tres_usage;
	double old = model->assocs[assoc].usage;
	double usage =
		(change->relative ? old : 0) +
		(change->percent ? old * change->usage / 100 : change->usage);
	double ratio = old > 0 ? usage / old : 1;

	if (isnan(old))
		return diag_fail(err,
				 "the input does not show the usage of %s; "
				 "add the output of 'sshare -a -l -m -P'",
				 lookup_label(model, assoc).text);
	if (usage < 0)
		return diag_fail(err, "%s has a usage of only %.0f",
				 lookup_label(model, assoc).text, old);
	if (scale_below(model, assoc, ratio) < 0)
		return diag_no_memory(err);
	if (edit_add_usage(edit, assoc, usage - old, &own, ratio - 1, err) < 0)
		return -1;
	model->assocs[assoc].usage = usage; /* without the sum's rounding */
	return 0;
}

static int set_shares(struct edit *edit, int assoc, const struct change *change,
		      struct diag *err)
{
	struct assoc *row = &edit->model->assocs[assoc];
	struct label name = lookup_label(edit->model, assoc);
	double shares = change->shares + (change->relative ? row->shares : 0);

	if (assoc == 0)
		return diag_fail(err, "the root has no shares");
	if (change->relative && (row->uses_parent || isnan(shares)))
		return diag_fail(
			err, "%s %s; give the figure without a sign", name.text,
			row->uses_parent
				? "has Fairshare=parent"
				: "has shares that the input does not show");
	if (shares < 0 || shares > SHARES_MAX)
		return diag_fail(err,
				 "%s has %.0f shares, and cannot have %.0f",
				 name.text, row->shares, shares);
	row->shares = shares;
	row->uses_parent = change->uses_parent;
	edit->tree_changed = true;
	return 0;
}

static int change_figure(struct edit *edit, const struct change *change,
			 struct diag *err)
{
	int assoc = lookup_assoc(edit->model, change->name, PREFER_ACCOUNT,
				 NULL, err);

	if (assoc < 0)
		return -1;
	edit->assocs.rows[assoc].named = true;
	if (change->kind == CHANGE_USAGE)
		return set_usage(edit, assoc, change, err);
	return set_shares(edit, assoc, change, err);
}

/* The account that PARENT/NAME goes into; without a slash, the root. */
static int find_parent(const struct model *model, const char *name,
		       struct diag *err)
{
	const char *slash = strchr(name, '/');
	struct label account;
	int parent, depth = 0;

	if (!slash && model->assoc_count)
		return 0;
	snprintf(account.text, sizeof(account.text), "%.*s",
		 slash ? (int)(slash - name) + 1 : (int)strlen(name), name);
	parent = lookup_assoc(model, account.text, PREFER_ACCOUNT, NULL, err);
	for (int at = parent; at > 0; at = model->assocs[at].parent)
		if (++depth >= LIMIT_DEPTH)
			return diag_fail(err, "a tree has at most %d levels",
					 LIMIT_DEPTH);
	return parent;
}

static bool is_taken(const struct model *model, int parent, const char *name,
		     bool user)
{
	for (size_t i = 0; i < model->assoc_count; i++) {
		const struct assoc *row = &model->assocs[i];

		if (user ? row->user && row->parent == parent &&
				    !row->partition && !strcmp(row->user, name)
			 : row->kind == KIND_ACCOUNT &&
				    !strcmp(row->account, name))
			return true;
	}
	return false;
}

static int add_assoc(struct edit *edit, const struct change *change,
		     struct diag *err)
{
	struct model *model = edit->model;
	bool user = change->kind == CHANGE_ADD_USER;
	const char *slash = strchr(change->name, '/');
	const char *name = slash ? slash + 1 : change->name;
	struct assoc *row;
	int parent, index;

	if ((user && !slash) || !name[0] || strpbrk(name, "/:"))
		return diag_fail(err, "expected %s, not '%s'",
				 user ? "ACCOUNT/USER" : "[PARENT/]ACCOUNT",
				 change->name);
	parent = find_parent(model, change->name, err);
	if (parent < 0)
		return -1;
	if (is_taken(model, parent, name, user))
		return diag_fail(err, "'%s' exists already", change->name);
	index = model_add_assoc(model, parent,
				user ? model->assocs[parent].account : name,
				user ? name : NULL);
	if (edit_note_new(&edit->assocs, index, err) < 0)
		return -1;
	row = &model->assocs[index];
	row->shares = change->shares;
	row->uses_parent = change->uses_parent;
	row->usage = 0;
	row->tres_usage.complete = true;
	row->priority = model->assocs[parent].priority;
	return set_usage(edit, index, change, err);
}

/* Close the gaps. moved has -1 for each row that goes, and gets the others' new
 * indices. Accounts keep the usage of those that go, as in Slurm. */
static void drop_assocs(struct edit *edit, int *moved)
{
	struct model *model = edit->model;
	size_t kept = 1;

	for (size_t i = 1; i < model->assoc_count; i++) {
		int parent = moved[model->assocs[i].parent];

		if (moved[i] < 0 || parent < 0) {
			moved[i] = -1;
			continue;
		}
		model->assocs[kept] = model->assocs[i];
		model->assocs[kept].parent = parent;
		edit->assocs.rows[kept] = edit->assocs.rows[i];
		moved[i] = (int)kept++;
	}
	model->assoc_count = kept;
	for (size_t i = 0; i < model->job_count; i++) {
		struct job *job = &model->jobs[i];

		if (job->assoc < 0)
			continue;
		job->assoc = moved[job->assoc];
		if (job->assoc < 0)
			job->id = NULL;
	}
	edit_sweep_jobs(edit);
	edit->tree_changed = true;
}

static int remove_assocs(struct edit *edit, const struct change *change,
			 struct diag *err)
{
	SCRATCH(int, moved, edit->model->assoc_count);
	struct matches found = { 0 };
	int result = moved ? lookup_all(edit->model, change->name,
					PREFER_ACCOUNT, &found, err)
			   : diag_no_memory(err);

	for (size_t i = 0; result == 0 && i < found.count; i++)
		moved[found.items[i]] = -1;
	if (result == 0 && moved[0] < 0)
		result = diag_fail(err, "the root cannot be removed");
	if (result == 0)
		drop_assocs(edit, moved);
	free(found.items);
	return result;
}

static int make_change(struct edit *edit, const struct change *change,
		       const struct policy *policy, struct diag *err)
{
	switch (change->kind) {
	case CHANGE_SETTING:
	case CHANGE_LIMIT:
		return 0;
	case CHANGE_SHARES:
	case CHANGE_USAGE:
		return change_figure(edit, change, err);
	case CHANGE_ADD_ACCOUNT:
	case CHANGE_ADD_USER:
		return add_assoc(edit, change, err);
	case CHANGE_REMOVE:
		return remove_assocs(edit, change, err);
	default:
		return edit_job(edit, change, policy, err);
	}
}

int edit_apply(struct edit *edit, const struct model *original,
	       const struct scenario *scenario, const struct policy *policy,
	       struct diag *err)
{
	*edit = (struct edit){ .model = model_copy(original) };
	if (!edit->model ||
	    trail_begin(&edit->assocs, original->assoc_count) < 0 ||
	    trail_begin(&edit->jobs, original->job_count) < 0)
		return diag_no_memory(err);
	for (size_t i = 0; i < scenario->count; i++)
		if (make_change(edit, &scenario->changes[i], policy, err) < 0)
			return diag_wrap(err, "%s",
					 scenario->changes[i].origin);
	for (size_t i = 1; i < edit->model->assoc_count; i++)
		if (edit->assocs.rows[edit->model->assocs[i].parent].named)
			edit->assocs.rows[i].named = true;
	return 0;
}

void edit_release(struct edit *edit)
{
	model_destroy(edit->model);
	free(edit->assocs.rows);
	free(edit->jobs.rows);
	free(edit->planned);
}

int edit_limits(struct limits **copy, const struct limits *original,
		const struct model *model, const struct scenario *scenario,
		struct diag *err)
{
	for (size_t i = 0; i < scenario->count; i++) {
		const struct change *change = &scenario->changes[i];

		if (change->kind != CHANGE_LIMIT)
			continue;
		if (!*copy && !(*copy = limits_copy(original)))
			return diag_no_memory(err);
		if (limits_edit(*copy, model, change->text, err) < 0)
			return diag_wrap(err, "%s", change->origin);
	}
	return 0;
}
