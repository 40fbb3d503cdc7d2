/* From the indentation of a listing to a tree. */
#include "config.h"

#include "read/draft/tree_listing.h"

#include <stdlib.h>
#include <string.h>

#include "read/draft/tree_by_usage.h"

struct walk {
	struct tree_listing out;
	bool indented;
	int last;                   /* the account met last */
	struct name_table accounts; /* those that have a row */
	struct name_table unshown; /* those known only from their users' rows */
	const struct tree_row
		*stray; /* a row that is not below its account's */
};

/* A user is one blank deeper than its account, and the root is outermost. */
static bool is_indented(const struct tree_listing *listing)
{
	const struct tree_row *account = NULL, *root = NULL;
	bool confirmed = false, level_with_root = false;

	for (size_t i = 0; i < listing->count; i++) {
		const struct tree_row *row = &listing->rows[i];

		if (row->indent < 0)
			return false;
		if (!row->user) {
			level_with_root |= root && row->indent <= root->indent;
			root = tree_row_is_root(row) ? row : root;
			account = row;
		} else if (account && !strcmp(account->account, row->account)) {
			/* Pasting often trims the very first row. */
			if (row->indent != account->indent + 1 &&
			    account != root)
				return false;
			confirmed |= row->indent == account->indent + 1;
		} else if (account && tree_row_same_account(account, row)) {
			confirmed |= row->indent == account->indent + 1;
		}
	}
	return account && (confirmed || (root && !level_with_root));
}

static int append(struct walk *walk, struct tree_row row, int parent,
		  struct diag *err)
{
	size_t depth = 0;

	row.parent = parent;
	for (int at = parent; at >= 0; at = walk->out.rows[at].parent)
		depth++;
	if (tree_listing_check_depth(&row, depth, err) < 0 ||
	    !tree_listing_append(&walk->out, &row, err))
		return -1;
	return (int)walk->out.count - 1;
}

static int place_account(struct walk *walk, const struct tree_row *row,
			 struct diag *err)
{
	int parent = walk->indented ? walk->last : 0;

	while (parent > 0 && walk->out.rows[parent].indent >= row->indent)
		parent = walk->out.rows[parent].parent;
	/* Rows that were filtered out leave a step of more than one blank. */
	while (walk->indented && parent >= 0 &&
	       walk->out.rows[parent].shown + (parent > 0) > 0 &&
	       walk->out.rows[parent].indent + 1 < row->indent) {
		struct tree_row gap = tree_row_unshown(UNSHOWN_ACCOUNT);

		gap.indent = walk->out.rows[parent].indent + 1;
		gap.recorded.origin = row->recorded.origin;
		parent = append(walk, gap, parent, err);
	}
	return walk->last = parent < 0 ? -1 : append(walk, *row, parent, err);
}

static int place_unshown(struct walk *walk, const struct tree_row *user,
			 struct diag *err)
{
	struct tree_row account = tree_row_unshown(user->account);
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

static int place_user(struct walk *walk, const struct tree_row *row,
		      struct diag *err)
{
	int parent = -1;

	/* Where cut names collide, the depth decides. */
	for (int at = walk->last; at >= 0; at = walk->out.rows[at].parent) {
		const struct tree_row *account = &walk->out.rows[at];

		if (tree_row_same_account(account, row) &&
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

static int list_accounts(struct walk *walk, const struct tree_listing *listing,
			 struct diag *err)
{
	for (size_t i = 0; i < listing->count; i++) {
		const struct tree_row *row = &listing->rows[i];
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
				listing->rows[*place].recorded.origin.line);
		*place = (int)i;
		if (i && tree_row_is_root(row))
			walk->stray = row;
	}
	return 0;
}

static int walk_rows(struct walk *walk, const struct tree_listing *listing,
		     struct diag *err)
{
	const struct tree_row *rows = listing->rows;
	bool has_root = tree_row_is_root(rows);

	if (list_accounts(walk, listing, err) < 0 ||
	    append(walk, has_root ? *rows : tree_row_unshown(ROOT_ACCOUNT), -1,
		   err) < 0)
		return -1;
	/* Its own user shows where a trimmed root stood. */
	if (has_root && listing->count > 1 && rows[1].user &&
	    tree_row_same_account(rows, rows + 1))
		walk->out.rows[0].indent = rows[1].indent - 1;
	for (size_t i = has_root; i < listing->count && !walk->stray; i++)
		if ((rows[i].user ? place_user(walk, &rows[i], err)
				  : place_account(walk, &rows[i], err)) < 0)
			return -1;
	return 0;
}

/* A sorted table is still a tree if all its accounts are on one level. */
static int arrange_sorted(struct draft *draft, const struct tree_row *stray,
			  struct diag *err)
{
	const struct tree_listing *listing = tree_listing_current(draft);
	int level = -1;

	for (size_t i = 0; i < listing->count; i++) {
		const struct tree_row *row = &listing->rows[i];

		if (row->user || tree_row_is_root(row))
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
	return tree_listing_arrange_by_names(draft, err);
}

static int nest(struct draft *draft, struct tree_listing *listing,
		struct diag *err)
{
	const struct tree_row *assumed = NULL;

	if (listing->kind != LISTING_SHARES)
		return 0;
	draft->snapshot->shows |= SHOWS_NO_NESTING;
	if (tree_listing_nest_by_usage(listing, &assumed, err) < 0)
		return -1;
	if (!assumed)
		return 0;
	return draft_note(
		draft, err,
		"The tree in %s is not indented, so %s is taken to be "
		"directly under the root. '%s' shows the nesting.",
		draft->file, assumed->account, CLEAN_SSHARE);
}

int tree_listing_arrange_by_indent(struct draft *draft, struct diag *err)
{
	struct tree_listing *listing = tree_listing_current(draft);
	struct walk walk = { .out = { listing->kind, listing->has_priority },
			     .indented = is_indented(listing) };
	int status = listing->count ? walk_rows(&walk, listing, err) : 0;

	names_release(&walk.accounts);
	names_release(&walk.unshown);
	if (status < 0 || walk.stray) {
		free(walk.out.rows);
		return status < 0 ? -1 : arrange_sorted(draft, walk.stray, err);
	}
	free(listing->rows);
	*listing = walk.out;
	return walk.indented || !listing->count ? 0 : nest(draft, listing, err);
}
