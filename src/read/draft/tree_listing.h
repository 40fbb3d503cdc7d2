/* One listing of the association tree. Several may cover the same ground. */
#ifndef READ_DRAFT_TREE_LISTING_H
#define READ_DRAFT_TREE_LISTING_H

#include <stdbool.h>
#include <stddef.h>

#include "read/draft/draft.h"

#define ROOT_ACCOUNT "root"

enum tree_listing_kind {
	LISTING_SHARES, /* sshare and pbsfs: these have usage */
	LISTING_DUMP,
	LISTING_ASSOCS,
};

struct tree_row {
	const char *account, *user, *partition;
	const char *parent_name; /* of an account, where the listing says */
	const char *cluster;
	int indent; /* -1 if unknown */
	int parent;
	bool shown;
	bool knows_partition;
	bool uses_parent;
	double shares, priority;
	struct tres_list tres_usage;
	struct recorded_assoc recorded;
};

/* Once arranged, the root is first and parents come before their children. */
struct tree_listing {
	enum tree_listing_kind kind;
	bool has_priority; /* a blank one is then inherited */
	struct tree_row *rows;
	size_t count, room;
};

/* These two return NULL on failure. Earlier results become invalid. */
struct tree_listing *tree_listing_begin(struct draft *draft,
					enum tree_listing_kind kind,
					struct diag *err);
/* Adds a copy, whose names must be the model's. */
struct tree_row *tree_listing_append(struct tree_listing *listing,
				     const struct tree_row *row,
				     struct diag *err);

/* The listing begun last. */
struct tree_listing *tree_listing_current(const struct draft *draft);

/* A row of which nothing is known but its account, and that is not shown. */
struct tree_row tree_row_unshown(const char *account);

/* Add a shown row to the current listing: copy its names, and note cut ones. */
int tree_listing_add(struct draft *draft, struct tree_row *row, size_t line,
		     struct diag *err);

/* Set shares from a number or "parent". */
int tree_row_read_shares(struct tree_row *row, const char *text,
			 struct diag *err);
void tree_row_set_shares(struct tree_row *row, double shares);

bool tree_row_is_root(const struct tree_row *row);
bool tree_row_same_account(const struct tree_row *a, const struct tree_row *b);

/* Arrange the current listing by its parent_names, or by its indentation. */
int tree_listing_arrange_by_names(struct draft *draft, struct diag *err);
int tree_listing_arrange_by_indent(struct draft *draft, struct diag *err);

/* Fail, naming the limit and the row, if it is too deep. */
int tree_listing_check_depth(const struct tree_row *row, size_t depth,
			     struct diag *err);

/* Make the model's tree from the listings of the stated cluster, or with NULL
 * of the first. */
int tree_listings_merge(struct draft *draft, const char *stated,
			struct diag *err);
void tree_listings_release(struct draft *draft);

#endif
