#include "config.h"

#include "read/draft/tree_listing.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "util/array.h"

/* How Slurm stores Fairshare=parent. */
#define SHARES_OF_PARENT 2147483647.0

struct tree_listing *tree_listing_current(const struct draft *draft)
{
	return &draft->trees[draft->tree_count - 1];
}

struct tree_listing *tree_listing_begin(struct draft *draft,
					enum tree_listing_kind kind,
					struct diag *err)
{
	if (ARRAY_RESERVE(draft->trees, draft->tree_room,
			  draft->tree_count + 1) < 0) {
		diag_set(err, "out of memory");
		return NULL;
	}
	draft->trees[draft->tree_count++] =
		(struct tree_listing){ .kind = kind };
	return tree_listing_current(draft);
}

void tree_listings_release(struct draft *draft)
{
	for (size_t i = 0; i < draft->tree_count; i++)
		free(draft->trees[i].rows);
	free(draft->trees);
	draft->trees = NULL;
	draft->tree_count = draft->tree_room = 0;
}

struct tree_row *tree_listing_append(struct tree_listing *listing,
				     const struct tree_row *row,
				     struct diag *err)
{
	if (draft_check_assocs(listing->count + 1, err) < 0)
		return NULL;
	if (ARRAY_RESERVE(listing->rows, listing->room, listing->count + 1) <
	    0) {
		diag_set(err, "out of memory");
		return NULL;
	}
	listing->rows[listing->count] = *row;
	return &listing->rows[listing->count++];
}

struct tree_row tree_row_unshown(const char *account)
{
	const struct figure none = { NAN, 0, 0 };

	return (struct tree_row){
		.account = account,
		.indent = -1,
		.parent = -1,
		.shares = NAN,
		.priority = NAN,
		.recorded = { { "", 0 },
			      0,
			      none,
			      none,
			      none,
			      none,
			      none,
			      none },
	};
}

int tree_listing_add(struct draft *draft, struct tree_row *row, size_t line,
		     struct diag *err)
{
	struct origin origin = { draft->file, line };

	if (draft_name(draft, &row->account, err) < 0 ||
	    draft_name(draft, &row->user, err) < 0 ||
	    draft_name(draft, &row->partition, err) < 0 ||
	    draft_name(draft, &row->parent_name, err) < 0 ||
	    draft_name(draft, &row->cluster, err) < 0)
		return origin_wrap(origin, err);
	if (!row->account)
		return origin_fail(origin, err, "this row names no account");
	row->shown = true;
	row->recorded.origin = origin;
	row->recorded.cut =
		(name_is_marked(row->account) ? CUT_ACCOUNT : 0) |
		(name_is_marked(row->user) ? CUT_USER : 0) |
		(name_is_marked(row->partition) ? CUT_PARTITION : 0);
	if (!tree_listing_append(tree_listing_current(draft), row, err))
		return origin_wrap(origin, err);
	return 0;
}

void tree_row_set_shares(struct tree_row *row, double shares)
{
	row->uses_parent = shares == SHARES_OF_PARENT;
	row->shares = row->uses_parent ? 0 : shares;
}

int tree_row_read_shares(struct tree_row *row, const char *text,
			 struct diag *err)
{
	struct printed printed = { SHARES_OF_PARENT, 1 };
	char mark = '\0';

	if (text && strcasecmp(text, "parent") != 0 &&
	    cell_number(text, CELL_SHARES, &mark, &printed, err) < 0)
		return -1;
	if (printed.value < 0 || printed.value > UINT32_MAX ||
	    printed.value > floor(printed.value))
		return diag_fail(err, "'%.80s' is not a number of shares",
				 text);
	tree_row_set_shares(row, text ? printed.value : NAN);
	return 0;
}

bool tree_row_is_root(const struct tree_row *row)
{
	return !row->user && !strcmp(row->account, ROOT_ACCOUNT);
}

bool tree_row_same_account(const struct tree_row *a, const struct tree_row *b)
{
	return a->account == b->account ||
	       names_agree(a->account, a->recorded.cut & CUT_ACCOUNT,
			   b->account, b->recorded.cut & CUT_ACCOUNT);
}

int tree_listing_check_depth(const struct tree_row *row, size_t depth,
			     struct diag *err)
{
	if (depth > LIMIT_DEPTH)
		return origin_fail(
			row->recorded.origin, err,
			"the tree's depth is more than the limit of %d",
			LIMIT_DEPTH);
	return 0;
}

struct arranging {
	const struct tree_listing *given;
	struct tree_listing out;
	struct name_table rows;   /* an account's row in given */
	struct name_table placed; /* and in out */
	bool *done;
};

/* Returns the row's new index. Its indent becomes its depth. */
static int put(struct arranging *a, struct tree_row row, int parent,
	       struct diag *err)
{
	int index = (int)a->out.count, *place;

	row.parent = parent;
	row.indent = parent < 0 ? 0 : a->out.rows[parent].indent + 1;
	if (tree_listing_check_depth(&row, (size_t)row.indent, err) < 0 ||
	    !tree_listing_append(&a->out, &row, err))
		return -1;
	if (row.user)
		return index;
	place = names_place(&a->placed, 0, row.account, strlen(row.account));
	if (!place)
		return diag_no_memory(err);
	return *place = index;
}

/* The index of the parent of a row, which is placed first if need be. */
static int place_parent(struct arranging *a, const struct tree_row *child,
			size_t height, struct diag *err)
{
	const char *name = child->user ? child->account : child->parent_name;
	struct tree_row row;
	int index, found;

	if (!name)
		return 0;
	index = names_find(&a->placed, 0, name, strlen(name));
	if (index >= 0)
		return index;
	/* This also ends a circle of parents. */
	if (tree_listing_check_depth(child, height, err) < 0)
		return -1;
	found = names_find(&a->rows, 0, name, strlen(name));
	if (found < 0) {
		row = tree_row_unshown(name);
		row.recorded.cut = name_is_marked(name) ? CUT_ACCOUNT : 0;
		return put(a, row, 0, err);
	}
	a->done[found] = true;
	index = place_parent(a, &a->given->rows[found], height + 1, err);
	return index < 0 ? -1 : put(a, a->given->rows[found], index, err);
}

static int arrange(struct arranging *a, struct diag *err)
{
	const struct tree_row *rows = a->given->rows;
	struct tree_row root = tree_row_unshown(ROOT_ACCOUNT);

	for (size_t i = a->given->count; i-- > 0;) {
		int *place;

		if (rows[i].user)
			continue;
		place = names_place(&a->rows, 0, rows[i].account,
				    strlen(rows[i].account));
		if (!place)
			return diag_no_memory(err);
		*place = (int)i;
		if ((a->done[i] = tree_row_is_root(&rows[i])))
			root = rows[i];
	}
	if (put(a, root, -1, err) < 0)
		return -1;
	for (size_t i = 0; i < a->given->count; i++) {
		int parent = a->done[i] ? 0 : place_parent(a, &rows[i], 1, err);

		if (parent < 0 ||
		    (!a->done[i] && put(a, rows[i], parent, err) < 0))
			return -1;
	}
	return 0;
}

int tree_listing_arrange_by_names(struct draft *draft, struct diag *err)
{
	struct tree_listing *listing = tree_listing_current(draft);
	struct arranging a = {
		.given = listing,
		.out = { listing->kind, listing->has_priority },
		.done = array_create(listing->count, sizeof(bool)),
	};
	int status = a.done ? arrange(&a, err) : diag_no_memory(err);

	free(listing->rows);
	*listing = a.out;
	names_release(&a.rows);
	names_release(&a.placed);
	free(a.done);
	return status;
}
