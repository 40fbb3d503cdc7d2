#include "config.h"

#include "read/formats/sacctmgr_limits.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "read/draft/restrictions.h"

/* The columns before the limits, from the first. */
enum {
	ALLOWED_QOS,
	DEFAULT_QOS,
	ASSOC_LIMITS
};

enum {
	FLAGS,
	LIMIT_FACTOR,
	PREEMPT,
	PREEMPT_MODE,
	EXEMPT_TIME,
	GRACE_TIME,
	QOS_LIMITS
};

static bool has_any(const struct rows *rows, int first, int end)
{
	while (first < end && !rows_cell(rows, first))
		first++;
	return first < end;
}

/* Most of these cells are blank, so without its alignment a row does not say
 * which one a figure is in. A cell that was cut may have lost a limit. */
static const char *defect_of(const struct rows *rows, int first)
{
	if (rows_separator(rows) != ' ')
		return NULL;
	for (int column = first; column < (int)rows_layout(rows)->count;
	     column++) {
		const char *cell = rows_cell(rows, column);

		if (cell && *cell && rows_indent(rows, column) < 0)
			return "has lost its alignment";
		if (cell && name_is_marked(cell))
			return "has cells that are cut short";
	}
	return NULL;
}

static int note_defect(struct draft *draft, const struct rows *rows,
		       const char *defect, struct diag *err)
{
	return draft_note(draft, err,
			  "The table in %s %s, so some limits are not known. "
			  "'%s' prints them whole.",
			  draft->file, defect, rows_layout(rows)->command);
}

static int read_limits(struct draft *draft, struct rows *rows, int first,
		       struct limit_owner *owner, struct diag *err)
{
	const struct layout *layout = rows_layout(rows);
	char name[64];

	for (int column = first; column < (int)layout->count; column++) {
		const char *cell = rows_cell(rows, column);
		const char *names = layout->columns[column].names;

		if (!cell || !*cell)
			continue;
		snprintf(name, sizeof(name), "%.*s", (int)strcspn(names, "|"),
			 names);
		if (restrictions_read_limit(
			    draft, owner,
			    (enum limit_kind)limit_kind_find(name, owner->kind),
			    cell, NULL, err) < 0)
			return rows_wrap(rows, column, err);
	}
	return 0;
}

/* A list of names, which stays as it is unless the cell has a whole one. */
static int keep_list(struct draft *draft, const char *cell, const char **list,
		     struct diag *err)
{
	if (!cell || name_is_marked(cell))
		return 0;
	*list = pool_name(draft->model->pool, cell, strlen(cell));
	return *list ? 0 : diag_no_memory(err);
}

int sacctmgr_read_assoc_limits(struct draft *draft, struct rows *rows,
			       int first, const struct assoc_names *names,
			       struct diag *err)
{
	const char *defect = defect_of(rows, first + ASSOC_LIMITS);
	const char *cluster = names->cluster;
	const char *allowed = rows_cell(rows, first + ALLOWED_QOS);
	const char *usual = rows_cell(rows, first + DEFAULT_QOS);
	struct limits *limits;
	struct limit_owner *owner;
	int parent = -1, index;

	if (!has_any(rows, first + ASSOC_LIMITS, (int)rows_layout(rows)->count))
		return 0;
	if (defect)
		return note_defect(draft, rows, defect, err);
	if (draft_name(draft, &cluster, err) < 0 ||
	    !(limits = restrictions_source(draft, false, cluster, err)) ||
	    (names->parent && *names->parent &&
	     (parent = restrictions_owner(draft, limits, OWNER_ASSOC,
					  names->parent, NULL, NULL, err)) <
		     0) ||
	    (index = restrictions_owner(draft, limits, OWNER_ASSOC,
					names->account, names->user,
					names->partition, err)) < 0)
		return rows_wrap(rows, -1, err);
	limits->lists_assocs = true;
	owner = &limits->owners[index];
	owner->parent = parent;
	if ((allowed && *allowed &&
	     keep_list(draft, allowed, &owner->qos_names, err) < 0) ||
	    (usual && *usual &&
	     keep_list(draft, usual, &owner->default_qos, err) < 0))
		return -1;
	return read_limits(draft, rows, first + ASSOC_LIMITS, owner, err);
}

static int read_rules(struct draft *draft, struct rows *rows, int first,
		      struct qos *qos, struct diag *err)
{
	struct qos_rules *rules =
		pool_alloc(draft->model->pool, sizeof(*rules));
	double factor, exempt_secs, grace_secs;

	if (!rules)
		return diag_no_memory(err);
	*rules = qos->rules ? *qos->rules : *qos_rules(draft->model, -1);
	qos->rules = rules;
	rules->flags |=
		name_list_bits(rows_cell(rows, first + FLAGS), qos_flag_names);
	if (rows_cell(rows, first + PREEMPT_MODE))
		preemption_parse(rows_cell(rows, first + PREEMPT_MODE),
				 &rules->preemption);
	if (rows_number(rows, first + LIMIT_FACTOR, &factor, err) < 0)
		return -1;
	if (factor > 0)
		rules->limit_factor = factor;
	if (rows_duration(rows, first + EXEMPT_TIME, &exempt_secs, NULL) == 0 &&
	    !isnan(exempt_secs))
		rules->exempt_secs = exempt_secs;
	if (rows_duration(rows, first + GRACE_TIME, &grace_secs, NULL) == 0 &&
	    isfinite(grace_secs))
		rules->preemption.grace_secs = grace_secs;
	return keep_list(draft, rows_cell(rows, first + PREEMPT),
			 &rules->preempts, err);
}

int sacctmgr_read_qos_limits(struct draft *draft, struct rows *rows, int first,
			     struct qos *qos, struct diag *err)
{
	const char *defect = defect_of(rows, first + QOS_LIMITS);
	struct limits *limits;
	int index;

	if (has_any(rows, first, first + QOS_LIMITS) &&
	    read_rules(draft, rows, first, qos, err) < 0)
		return -1;
	if (!has_any(rows, first + QOS_LIMITS, (int)rows_layout(rows)->count))
		return 0;
	if (defect)
		return note_defect(draft, rows, defect, err);
	if (!(limits = restrictions_source(draft, false, NULL, err)) ||
	    (index = restrictions_owner(draft, limits, OWNER_QOS, qos->name,
					NULL, NULL, err)) < 0)
		return rows_wrap(rows, -1, err);
	limits->lists_qoses = true;
	return read_limits(draft, rows, first + QOS_LIMITS,
			   &limits->owners[index], err);
}
