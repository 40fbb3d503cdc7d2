/* sacctmgr show qos and show assoc. */
#include "config.h"

#include "read/formats/table_format.h"

#include <math.h>
#include <string.h>

#include "read/draft/cluster.h"
#include "read/draft/tree_listing.h"
#include "read/formats/sacctmgr_limits.h"
#include "util/array.h"

enum {
	QOS_NAME,
	QOS_PRIORITY,
	USAGE_FACTOR,
	USAGE_THRESHOLD,
	QOS_RULES
};

static const struct column qos_columns[] = {
	[QOS_NAME] = { "Name", CELL_WORD, COLUMN_NEEDED | COLUMN_FILLED },
	[QOS_PRIORITY] = { "Priority", CELL_WHOLE, COLUMN_FILLED },
	[USAGE_FACTOR] = { "UsageFactor", CELL_FRACTION, COLUMN_FILLED },
	[USAGE_THRESHOLD] = { "UsageThres|UsageThreshold", CELL_FRACTION, 0 },
	QOS_LIMIT_COLUMNS,
};

static bool any_present(const bool *present, size_t first, size_t end)
{
	return memchr(present + first, true, end - first) != NULL;
}

static bool qos_accepts(const bool *present)
{
	return present[QOS_PRIORITY] || present[USAGE_FACTOR] ||
	       any_present(present, QOS_RULES + 1, COUNT_OF(qos_columns));
}

static const struct layout qos_layout = {
	.name = "sacctmgr show qos",
	.command = "sacctmgr -P show qos",
	.columns = qos_columns,
	.count = COUNT_OF(qos_columns),
	.accepts = qos_accepts,
};

static int read_qos(struct draft *draft, struct rows *rows,
		    struct table_state *state, struct diag *err)
{
	int index =
		cluster_named(draft, CUT_QOS, rows_cell(rows, QOS_NAME), err);
	double values[USAGE_THRESHOLD + 1];
	struct qos *qos;

	(void)state;
	if (index < 0)
		return rows_wrap(rows, QOS_NAME, err);
	for (int column = QOS_PRIORITY; column <= USAGE_THRESHOLD; column++)
		if (rows_number(rows, column, &values[column], err) < 0)
			return -1;
	qos = &draft->model->qoses[index];
	/* Two whose names are cut alike have nothing that is known to be
	 * theirs. */
	if (name_is_marked(qos->name) && !isnan(qos->usage_threshold) &&
	    qos->priority != values[QOS_PRIORITY])
		return rows_fail(
			rows, QOS_NAME, err,
			"two names are cut to %s; use the output of '%s'",
			qos->name, qos_layout.command);
	if (!isnan(values[QOS_PRIORITY]))
		qos->priority = values[QOS_PRIORITY];
	if (!isnan(values[USAGE_FACTOR]))
		qos->usage_factor = values[USAGE_FACTOR];
	if (!isnan(values[USAGE_THRESHOLD]) || isnan(qos->usage_threshold))
		qos->usage_threshold = fmax(values[USAGE_THRESHOLD], 0);
	return sacctmgr_read_qos_limits(draft, rows, QOS_RULES, qos, err);
}

const struct table_format qos_format = { &qos_layout, SEEN_QOS, read_qos,
					 NULL };

enum {
	CLUSTER,
	ACCOUNT,
	USER,
	PARTITION,
	SHARES,
	PRIORITY,
	PARENT,
	ASSOC_RULES
};

static const struct column assoc_columns[] = {
	[CLUSTER] = { "Cluster", CELL_WORD, COLUMN_FILLED },
	[ACCOUNT] = { "Account", CELL_WORD, COLUMN_NEEDED | COLUMN_FILLED },
	[USER] = { "User", CELL_WORD, COLUMN_NEEDED },
	[PARTITION] = { "Partition", CELL_WORD, 0 },
	[SHARES] = { "Share|Shares", CELL_SHARES, COLUMN_FILLED },
	[PRIORITY] = { "Priority", CELL_WHOLE, 0 },
	[PARENT] = { "ParentName|ParName", CELL_WORD, 0 },
	ASSOC_LIMIT_COLUMNS,
};

static bool assoc_accepts(const bool *present)
{
	return present[SHARES] || present[PRIORITY] ||
	       any_present(present, ASSOC_RULES + 2, COUNT_OF(assoc_columns));
}

static const struct layout assoc_layout = {
	.name = "sacctmgr show assoc",
	.command = "sacctmgr -P show assoc",
	.columns = assoc_columns,
	.count = COUNT_OF(assoc_columns),
	.accepts = assoc_accepts,
};

static int end_assocs(struct draft *draft, struct diag *err)
{
	const struct tree_listing *listing;
	bool indented = false;

	if (draft->lists_only_limits)
		return 0;
	listing = tree_listing_current(draft);
	/* Only "tree" indents accounts; plain fixed width aligns them right. */
	for (size_t i = 1; i < listing->count; i++) {
		const struct tree_row *row = &listing->rows[i];

		if (row->parent_name)
			return tree_listing_arrange_by_names(draft, err);
		indented |= row->user && !row[-1].user &&
			    row->account == row[-1].account &&
			    row->indent == row[-1].indent + 1;
	}
	return indented ? tree_listing_arrange_by_indent(draft, err)
			: tree_listing_arrange_by_names(draft, err);
}

static int read_assoc(struct draft *draft, struct rows *rows,
		      struct table_state *state, struct diag *err)
{
	struct tree_row row = tree_row_unshown(rows_cell(rows, ACCOUNT));
	bool first = !state->rows;
	struct assoc_names names = { rows_cell(rows, CLUSTER), row.account,
				     rows_cell(rows, USER),
				     rows_cell(rows, PARTITION),
				     rows_cell(rows, PARENT) };

	if (sacctmgr_read_assoc_limits(draft, rows, ASSOC_RULES, &names, err) <
	    0)
		return -1;
	/* A table of limits alone is no share tree. */
	draft->lists_only_limits = names.parent && !rows_cell(rows, SHARES) &&
				   !rows_cell(rows, PRIORITY);
	if (draft->lists_only_limits)
		return 0;
	row.cluster = rows_cell(rows, CLUSTER);
	if (!first && row.cluster &&
	    strcmp(row.cluster, tree_listing_current(draft)->rows->cluster) !=
		    0) {
		if (end_assocs(draft, err) < 0)
			return -1;
		first = true;
	}
	if (first && !tree_listing_begin(draft, LISTING_ASSOCS, err))
		return -1;
	tree_listing_current(draft)->has_priority =
		rows_cell(rows, PRIORITY) != NULL;
	row.user = rows_cell(rows, USER);
	row.partition = rows_cell(rows, PARTITION);
	row.knows_partition = row.partition != NULL;
	row.parent_name = rows_cell(rows, PARENT);
	row.indent = rows_indent(rows, ACCOUNT);
	if (tree_row_read_shares(&row, rows_cell(rows, SHARES), err) < 0)
		return rows_wrap(rows, SHARES, err);
	if (rows_number(rows, PRIORITY, &row.priority, err) < 0)
		return -1;
	return tree_listing_add(draft, &row, rows_line(rows), err);
}

const struct table_format assoc_format = { &assoc_layout, SEEN_ASSOCS,
					   read_assoc, end_assocs };
