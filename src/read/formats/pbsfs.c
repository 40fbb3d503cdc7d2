/* The table that PBS's pbsfs prints. A node with children is taken for an
 * account, and any other for a user. */
#include "config.h"

#include "read/formats/line_format.h"

#include <math.h>
#include <string.h>

#include "read/draft/stated_settings.h"
#include "read/draft/tree_listing.h"
#include "util/array.h"
#include "util/parse.h"

enum {
	GROUP,
	OWN_GROUP,
	SHARES,
	USAGE,
	PERCENT,
	FIGURES
};

static int read_figures(const char *text, double *figures, struct diag *err)
{
	static const char *const labels[FIGURES] = { "Grp:", "cgrp:", "Shares:",
						     "Usage:", "Perc:" };

	for (int i = 0; i < FIGURES; i++) {
		size_t length;

		text = strstr(text, labels[i]);
		if (!text)
			return diag_fail(err, "this row of pbsfs has no %s",
					 labels[i]);
		text += strlen(labels[i]);
		text += strspn(text, " \t");
		length = parse_number_prefix(text, &figures[i]);
		if (!length ||
		    fabs(figures[i]) > (i == USAGE ? 1e19 : INT32_MAX) ||
		    (text[length] && !strchr(" \t%", text[length])))
			return diag_fail(err, "%s is not followed by a number",
					 labels[i]);
	}
	return 0;
}

/* PBS's fairshare is Slurm's classic algorithm. */
static int begin(struct line_reader *reader, struct origin origin,
		 struct diag *err)
{
	if (line_reader_end_tree(reader, err) < 0 ||
	    !tree_listing_begin(reader->draft, LISTING_SHARES, err))
		return -1;
	names_release(&reader->pbs_groups);
	reader->draft->snapshot->seen |= SEEN_PBS;
	reader->listings++;
	reader->in_tree = true;
	return stated_add(reader->draft, BY_CONFIG, "Algorithm", "classic",
			  origin, err);
}

/* Make the row with this id an account, and return its name. */
static const char *group_name(struct line_reader *reader, double id)
{
	int index = names_find(&reader->pbs_groups, (int)id, "", 0);
	struct tree_row *group;

	if (index < 0)
		return NULL;
	group = &tree_listing_current(reader->draft)->rows[index];
	if (group->user) {
		group->parent_name = group->account;
		group->account = group->user;
		group->user = NULL;
	}
	return group->account;
}

static int add_row(struct line_reader *reader, const char *name,
		   const double *figures, struct origin origin,
		   struct diag *err)
{
	bool root = figures[GROUP] < 0;
	struct tree_row row = tree_row_unshown(
		root ? ROOT_ACCOUNT : group_name(reader, figures[GROUP]));
	int *place;

	if (!row.account)
		return origin_fail(
			origin, err,
			"no row above has the group %.0f; give the whole "
			"output of pbsfs",
			figures[GROUP]);
	if (figures[USAGE] < 0 || (!root && figures[SHARES] < 0))
		return origin_fail(origin, err,
				   "shares and usage cannot be negative");
	row.user = root ? NULL : name;
	row.knows_partition = true;
	row.shares = root ? NAN : figures[SHARES];
	row.recorded.raw_usage =
		figure_rounded((struct printed){ figures[USAGE], 1 });
	/* PBS keeps the percentage in single precision. */
	row.recorded.norm_shares = figure_rounded(
		(struct printed){ figures[PERCENT] / 100, 1.05e-5 });
	place = names_place(&reader->pbs_groups, (int)figures[OWN_GROUP], "",
			    0);
	if (!place)
		return diag_no_memory(err);
	*place = (int)tree_listing_current(reader->draft)->count;
	if (tree_listing_add(reader->draft, &row, origin.line, err) < 0)
		return -1;
	if (figures[GROUP] == 0 && !strcmp(name, "unknown"))
		group_name(reader, figures[OWN_GROUP]);
	return 0;
}

static int pbsfs_line(struct line_reader *reader,
		      const struct offered_line *line, struct diag *err)
{
	struct origin origin = { reader->draft->file, line->number };
	char *name = line->text, *end = strstr(name, " Grp:");
	double figures[FIGURES];

	if (!end || !strstr(end, "cgrp:"))
		return 0;
	if (read_figures(end, figures, err) < 0)
		return origin_wrap(origin, err);
	while (end > name && strchr(" \t:", end[-1]))
		end--;
	*end = '\0';
	if ((figures[GROUP] < 0 || !reader->in_tree ||
	     tree_listing_current(reader->draft)->kind != LISTING_SHARES) &&
	    begin(reader, origin, err) < 0)
		return -1;
	return add_row(reader, name, figures, origin, err) < 0 ? -1 : 1;
}

static void release(struct line_reader *reader)
{
	names_release(&reader->pbs_groups);
}

const struct line_format pbsfs_format = { false, pbsfs_line,
					  line_reader_end_tree, release };
