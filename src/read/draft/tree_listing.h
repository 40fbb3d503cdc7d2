/* One listing of the association tree. Several may cover the same ground. */
#ifndef READ_DRAFT_TREE_LISTING_H
#define READ_DRAFT_TREE_LISTING_H

#include <stdbool.h>
#include <stddef.h>

#include "read/draft/draft.h"

#define ROOT_ACCOUNT "root"

enum view_kind {
	VIEW_SHARES, /* sshare and pbsfs: these have usage */
	VIEW_DUMP,
	VIEW_ASSOCS,
};

struct branch {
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
struct view {
	enum view_kind kind;
	bool has_priority; /* a blank one is then inherited */
	struct branch *branches;
	size_t count, room;
};

/* These two return NULL on failure. Earlier results become invalid. */
struct view *view_begin(struct draft *draft, enum view_kind kind,
			struct diag *err);
/* Adds a copy, whose names must be the model's. */
struct branch *view_append(struct view *view, const struct branch *branch,
			   struct diag *err);

/* The view begun last. */
struct view *view_current(const struct draft *draft);

/* A row of which nothing is known but its account, and that is not shown. */
struct branch branch_unshown(const char *account);

/* Add a shown row to the current view: copy its names, and note cut ones. */
int view_add(struct draft *draft, struct branch *branch, size_t line,
	     struct diag *err);

/* Set shares from a number or "parent". */
int branch_read_shares(struct branch *branch, const char *text,
		       struct diag *err);
void branch_set_shares(struct branch *branch, double shares);

bool branch_is_root(const struct branch *branch);
bool branch_same_account(const struct branch *a, const struct branch *b);

/* Arrange the current view by its parent_names, or by its indentation. */
int view_arrange_by_names(struct draft *draft, struct diag *err);
int view_arrange_by_indent(struct draft *draft, struct diag *err);

/* Fail, naming the limit and the row, if it is too deep. */
int view_check_depth(const struct branch *branch, size_t depth,
		     struct diag *err);

/* Make the model's tree from all the views. */
int views_merge(struct draft *draft, const char *cluster, struct diag *err);
void views_release(struct draft *draft);

#endif
