/* From the indentation of a listing to a tree. */
#include "config.h"

#include "read/draft/tree_listing.h"

#include <stdlib.h>
#include <string.h>

#include "read/draft/tree_by_usage.h"

struct walk {
	struct view out;
	bool indented;
	int last;              /* the account met last */
	struct names accounts; /* those that have a row */
	struct names unshown;  /* those known only from their users' rows */
	const struct branch *stray; /* a row that is not below its account's */
};

/* A user is one blank deeper than its account, and the root is outermost. */
static bool is_indented(const struct view *view)
{
	const struct branch *account = NULL, *root = NULL;
	bool confirmed = false, level_with_root = false;

	for (size_t i = 0; i < view->count; i++) {
		const struct branch *row = &view->branches[i];

		if (row->indent < 0)
			return false;
		if (!row->user) {
			level_with_root |= root && row->indent <= root->indent;
			root = branch_is_root(row) ? row : root;
			account = row;
		} else if (account && !strcmp(account->account, row->account)) {
			/* Pasting often trims the very first row. */
			if (row->indent != account->indent + 1 &&
			    account != root)
				return false;
			confirmed |= row->indent == account->indent + 1;
		} else if (account && branch_same_account(account, row)) {
			confirmed |= row->indent == account->indent + 1;
		}
	}
	return account && (confirmed || (root && !level_with_root));
}

static int append(struct walk *walk, struct branch row, int parent,
		  struct diag *err)
{
	size_t depth = 0;

	row.parent = parent;
	for (int at = parent; at >= 0; at = walk->out.branches[at].parent)
		depth++;
	if (view_check_depth(&row, depth, err) < 0 ||
	    !view_append(&walk->out, &row, err))
		return -1;
	return (int)walk->out.count - 1;
}

static int place_account(struct walk *walk, const struct branch *row,
			 struct diag *err)
{
	int parent = walk->indented ? walk->last : 0;

	while (parent > 0 && walk->out.branches[parent].indent >= row->indent)
		parent = walk->out.branches[parent].parent;
	/* Rows that were filtered out leave a step of more than one blank. */
	while (walk->indented && parent >= 0 &&
	       walk->out.branches[parent].shown + (parent > 0) > 0 &&
	       walk->out.branches[parent].indent + 1 < row->indent) {
		struct branch gap = branch_unshown(UNSHOWN_ACCOUNT);

		gap.indent = walk->out.branches[parent].indent + 1;
		gap.recorded.origin = row->recorded.origin;
		parent = append(walk, gap, parent, err);
	}
	return walk->last = parent < 0 ? -1 : append(walk, *row, parent, err);
}

static int place_unshown(struct walk *walk, const struct branch *user,
			 struct diag *err)
{
	struct branch account = branch_unshown(user->account);
	int *place = names_place(&walk->unshown, 0, user->account,
				 strlen(user->account));

	if (!place)
		return diag_no_memory(err);
	account.indent = user->indent - 1;
	account.recorded.origin = user->recorded.origin;
	account.recorded.cut = user->recorded.cut & CUT_ACCOUNT;
	if (*place < 0)
		*place = place_account(walk, &account, err);
	return *place;
}

static int place_user(struct walk *walk, const struct branch *row,
		      struct diag *err)
{
	int parent = -1;

	/* Where cut names collide, the depth decides. */
	for (int at = walk->last; at >= 0; at = walk->out.branches[at].parent) {
		const struct branch *account = &walk->out.branches[at];

		if (branch_same_account(account, row) &&
		    (parent < 0 ||
		     (walk->indented && account->indent + 1 == row->indent)))
			parent = at;
	}
	if (parent < 0 && !(row->recorded.cut & CUT_ACCOUNT) &&
	    names_find(&walk->accounts, 0, row->account,
		       strlen(row->account)) >= 0) {
		walk->stray = row;
		return 0;
	}
	if (parent < 0)
		parent = place_unshown(walk, row, err);
	return parent < 0 ? -1 : append(walk, *row, parent, err);
}

static int list_accounts(struct walk *walk, const struct view *view,
			 struct diag *err)
{
	for (size_t i = 0; i < view->count; i++) {
		const struct branch *row = &view->branches[i];
		int *place;

		if (row->user)
			continue;
		place = names_place(&walk->accounts, 0, row->account,
				    strlen(row->account));
		if (!place)
			return diag_no_memory(err);
		if (*place >= 0 && !(row->recorded.cut & CUT_ACCOUNT))
			return origin_fail(
				row->recorded.origin, err,
				"account %s has a row on line %zu already",
				row->account,
				view->branches[*place].recorded.origin.line);
		*place = (int)i;
		if (i && branch_is_root(row))
			walk->stray = row;
	}
	return 0;
}

static int walk_rows(struct walk *walk, const struct view *view,
		     struct diag *err)
{
	const struct branch *rows = view->branches;
	bool has_root = branch_is_root(rows);

	if (list_accounts(walk, view, err) < 0 ||
	    append(walk, has_root ? *rows : branch_unshown(ROOT_ACCOUNT), -1,
		   err) < 0)
		return -1;
	/* Its own user shows where a trimmed root stood. */
	if (has_root && view->count > 1 && rows[1].user &&
	    branch_same_account(rows, rows + 1))
		walk->out.branches[0].indent = rows[1].indent - 1;
	for (size_t i = has_root; i < view->count && !walk->stray; i++)
		if ((rows[i].user ? place_user(walk, &rows[i], err)
				  : place_account(walk, &rows[i], err)) < 0)
			return -1;
	return 0;
}

/* A sorted table is still a tree if all its accounts are on one level. */
static int arrange_sorted(struct draft *draft, const struct branch *stray,
			  struct diag *err)
{
	const struct view *view = view_current(draft);
	int level = -1;

	for (size_t i = 0; i < view->count; i++) {
		const struct branch *row = &view->branches[i];

		if (row->user || branch_is_root(row))
			continue;
		if ((level >= 0 && row->indent != level) || row->recorded.cut)
			return origin_fail(
				stray->recorded.origin, err,
				"the rows are not in the order of the "
				"tree, so there is no telling which "
				"account is inside which; use the "
				"output of '%s', as it is",
				CLEAN_SSHARE);
		level = row->indent;
	}
	if (level <= 0 &&
	    draft_note(
		    draft, err,
		    "The rows of %s are neither indented nor in the order of "
		    "the tree, so every account is taken to be directly under "
		    "the root. '%s' shows the nesting.",
		    draft->file, CLEAN_SSHARE) < 0)
		return -1;
	return view_arrange_by_names(draft, err);
}

static int nest(struct draft *draft, struct view *view, struct diag *err)
{
	const struct branch *assumed = NULL;

	if (view->kind != VIEW_SHARES)
		return 0;
	draft->snapshot->shows |= SHOWS_NO_NESTING;
	if (nest_by_figures(view, &assumed, err) < 0)
		return -1;
	if (!assumed)
		return 0;
	return draft_note(
		draft, err,
		"The tree in %s is not indented, so %s is taken to be "
		"directly under the root. '%s' shows the nesting.",
		draft->file, assumed->account, CLEAN_SSHARE);
}

int view_arrange_by_indent(struct draft *draft, struct diag *err)
{
	struct view *view = view_current(draft);
	struct walk walk = { .out = { view->kind, view->has_priority },
			     .indented = is_indented(view) };
	int status = view->count ? walk_rows(&walk, view, err) : 0;

	names_release(&walk.accounts);
	names_release(&walk.unshown);
	if (status < 0 || walk.stray) {
		free(walk.out.branches);
		return status < 0 ? -1 : arrange_sorted(draft, walk.stray, err);
	}
	free(view->branches);
	*view = walk.out;
	return walk.indented || !view->count ? 0 : nest(draft, view, err);
}
