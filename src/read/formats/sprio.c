/* sprio: plain, -l, -n, -w and -o. */
#include "config.h"

#include "read/formats/table_format.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "core/setting.h"
#include "read/draft/job_rows.h"
#include "read/draft/stated_settings.h"
#include "util/array.h"
#include "util/parse.h"

/* Where sprio cuts, with no mark. */
enum {
	USER_WIDTH = 8,
	PARTITION_WIDTH = 9,
	QOS_WIDTH = 10,
	TRES_WIDTH = 20
};

/* A heading can stand for points, for a factor and for a name, so it recurs. */
enum {
	JOB_ID,
	USER,
	ACCOUNT,
	QOS_NAME,
	CLUSTER,
	PRIORITY,
	PRIORITY_2,
	NICE,
	SITE,
	AGE,
	AGE_2,
	ASSOC,
	ASSOC_2,
	FAIRSHARE,
	FAIRSHARE_2,
	JOB_SIZE,
	JOB_SIZE_2,
	QOS,
	QOS_2,
	PARTITION,
	PARTITION_2,
	PARTITION_3,
	TRES,
	TRES_2,
};

static const struct column columns[] = {
	[JOB_ID] = { "JOBID", CELL_WORD, COLUMN_NEEDED | COLUMN_FILLED },
	[USER] = { "USER", CELL_WORD, 0 },
	[ACCOUNT] = { "ACCOUNT", CELL_WORD, 0 },
	[QOS_NAME] = { "QOSNAME", CELL_WORD, 0 },
	[CLUSTER] = { "CLUSTER", CELL_WORD, COLUMN_SPARE },
	[PRIORITY] = { "PRIORITY", CELL_NUMBER, 0 },
	[PRIORITY_2] = { "PRIORITY", CELL_NUMBER, 0 },
	[NICE] = { "NICE", CELL_WHOLE, 0 },
	[SITE] = { "SITE|ADMIN", CELL_WHOLE, 0 },
	[AGE] = { "AGE", CELL_NUMBER, 0 },
	[AGE_2] = { "AGE", CELL_NUMBER, 0 },
	[ASSOC] = { "ASSOC", CELL_NUMBER, 0 },
	[ASSOC_2] = { "ASSOC", CELL_NUMBER, 0 },
	[FAIRSHARE] = { "FAIRSHARE", CELL_NUMBER, 0 },
	[FAIRSHARE_2] = { "FAIRSHARE", CELL_NUMBER, 0 },
	[JOB_SIZE] = { "JOBSIZE", CELL_NUMBER, 0 },
	[JOB_SIZE_2] = { "JOBSIZE", CELL_NUMBER, 0 },
	[QOS] = { "QOS", CELL_WORD, 0 },
	[QOS_2] = { "QOS", CELL_NUMBER, 0 },
	[PARTITION] = { "PARTITION", CELL_WORD, 0 },
	[PARTITION_2] = { "PARTITION", CELL_WORD, 0 },
	[PARTITION_3] = { "PARTITION", CELL_WORD, 0 },
	[TRES] = { "TRES", CELL_TRES, COLUMN_SUMMED },
	[TRES_2] = { "TRES", CELL_TRES, 0 },
};

static enum term term_of(int column)
{
	static const enum term paired[] = {
		TERM_AGE, TERM_ASSOC, TERM_FAIRSHARE, TERM_JOB_SIZE, TERM_QOS,
	};

	if (column < AGE)
		return column == NICE ? TERM_NICE : TERM_SITE;
	if (column >= PARTITION)
		return column >= TRES ? TERM_TRES : TERM_PARTITION;
	return paired[(column - AGE) / 2];
}

static bool accepts(const bool *present)
{
	return present[PRIORITY] || present[AGE] || present[FAIRSHARE] ||
	       present[JOB_SIZE] || present[SITE] || present[ASSOC];
}

static bool is_weights(const char *id)
{
	return *id == 'W' && !strcmp(id, "Weights");
}

/* A job's row fills every cell but TRES; that of the weights has no names. */
static int doubt(const char *const *cells)
{
	bool weights = is_weights(cells[JOB_ID]);

	if (!weights && !cell_fits(cells[JOB_ID], CELL_ID))
		return -1;
	for (int i = USER; i < TRES; i++) {
		if (!cells[i] || (weights && i == PARTITION))
			continue;
		if (!*cells[i] != (weights && i <= NICE) ||
		    (weights && strchr(cells[i], '=')))
			return -1;
	}
	return 0;
}

static const struct layout layout = {
	.name = "sprio",
	.command = CLEAN_SPRIO,
	.columns = columns,
	.count = COUNT_OF(columns),
	.accepts = accepts,
	.doubt = doubt,
};

/* Only a format of the user's own, with no widths, leaves cells whole. */
static bool may_be_cut(const struct rows *rows, int column, size_t width)
{
	size_t length = strlen(rows_cell(rows, column));

	if (rows_separator(rows) == '|' && rows_indent(rows, JOB_ID) <= 1 &&
	    !rows_place(rows, JOB_ID))
		return false;
	/* Only such a format has points and factors side by side. */
	if (rows_separator(rows) != ' ' && rows_indent(rows, JOB_ID) <= 1 &&
	    rows_cell(rows, AGE_2))
		return false;
	return length == width ||
	       (length > width && rows_separator(rows) == ' ' &&
		rows_indent(rows, column) == 1 &&
		rows_indent(rows, JOB_ID) > 0);
}

static int read_name(struct draft *draft, const struct rows *rows, int column,
		     const char **name, struct diag *err)
{
	*name = rows_cell(rows, column);
	if (*name && **name == '(' && !strcmp(*name, "(null)"))
		*name = NULL;
	return draft_name(draft, name, err) < 0 ? rows_wrap(rows, column, err)
						: 0;
}

static int read_names(struct draft *draft, const struct rows *rows,
		      const int *from, struct sprio_row *row, struct diag *err)
{
	const struct {
		const char **name;
		int column;
		size_t width;
		unsigned flag;
	} names[] = {
		{ &row->user, USER, USER_WIDTH, CUT_USER },
		{ &row->account, ACCOUNT, USER_WIDTH, CUT_ACCOUNT },
		{ &row->partition, from[0], PARTITION_WIDTH, CUT_PARTITION },
		{ &row->qos, from[1], QOS_WIDTH, CUT_QOS },
	};

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		*names[i].name = NULL;
		if (names[i].column < 0)
			continue;
		if (read_name(draft, rows, names[i].column, names[i].name,
			      err) < 0)
			return -1;
		if (*names[i].name &&
		    (name_is_marked(*names[i].name) ||
		     may_be_cut(rows, names[i].column, names[i].width)))
			row->recorded.cut |= names[i].flag;
	}
	return 0;
}

/* The column that names the partition, or -1. A name may be a number. */
static int partition_column(const struct rows *rows)
{
	for (int column = PARTITION; column <= PARTITION_3; column++) {
		const char *cell = rows_cell(rows, column);

		if (cell && *cell && !cell_fits(cell, CELL_ID))
			return column;
	}
	if (rows_cell(rows, PARTITION) &&
	    (rows_place(rows, PARTITION) < rows_place(rows, PRIORITY) ||
	     (rows_cell(rows, PARTITION_2) &&
	      rows_place(rows, PARTITION) == rows_place(rows, JOB_ID) + 1)))
		return PARTITION;
	return -1;
}

static int qos_column(const struct rows *rows)
{
	const char *cell = rows_cell(rows, QOS);

	return cell && *cell && !cell_fits(cell, CELL_ID) &&
			       !rows_cell(rows, QOS_NAME)
		       ? QOS
		       : QOS_NAME;
}

/* A factor has decimals, unless a spreadsheet has dropped them. */
static bool has_decimals(struct printed printed)
{
	return printed.step < 1e-3 ||
	       (printed.step < 1 && printed.value != floor(printed.value));
}

static int read_figure(struct rows *rows, int column, struct printed *printed,
		       struct diag *err)
{
	char mark = '\0';

	/* No factor has three decimals and a whole part: 1,234 is points. */
	if (cell_number(rows_cell(rows, column), CELL_WHOLE, &mark, printed,
			err) < 0)
		return rows_wrap(rows, column, err);
	if (!(fabs(printed->value) < (double)UINT64_MAX))
		return rows_fail(rows, column, err, "'%.80s' is not a number",
				 rows_cell(rows, column));
	return 0;
}

/* With -n it is a fraction of the largest priority, unless set by hand. */
static int read_priority(struct rows *rows, int column,
			 struct table_state *state, struct figure *priority,
			 struct diag *err)
{
	struct printed printed;
	struct figure figure;

	if (read_figure(rows, column, &printed, err) < 0)
		return -1;
	if (has_decimals(printed) && !rows_cell(rows, PRIORITY_2))
		state->factor_columns = ~0U;
	if (has_decimals(printed) &&
	    (printed.value < 2 || printed.value != floor(printed.value))) {
		printed.value *= JOB_PRIORITY_MAX;
		printed.step = fmax(printed.step * JOB_PRIORITY_MAX, 1);
		figure = (struct figure){ floor(printed.value), 0,
					  (float)printed.step + 1 };
	} else {
		printed.step = fmax(printed.step, 1);
		figure = figure_cut(printed);
	}
	figure_merge(priority, &figure);
	return 0;
}

static int read_term(struct rows *rows, int column, struct table_state *state,
		     struct sprio_row *row, struct diag *err)
{
	enum term term = term_of(column);
	struct figure *points = &row->recorded.points[term];
	struct printed printed;

	if (read_figure(rows, column, &printed, err) < 0)
		return -1;
	if (term >= TERM_WEIGHTED) {
		*points = (struct figure){ printed.value, 0, 0 };
		return 0;
	}
	if (has_decimals(printed))
		state->factor_columns |= 1U << column;
	if (!has_decimals(printed) && isnan(points->value) &&
	    (printed.value > 1 || !(state->factor_columns & 1U << column))) {
		printed.step = printed.step > 1 ? printed.step : 1;
		*points = figure_rounded(printed);
		return 0;
	}
	/* Seven decimals elsewhere show that only zeros were dropped here. */
	if (!state->finest_step || printed.step < state->finest_step)
		state->finest_step = printed.step;
	if (printed.value <= 1 && state->finest_step < 1.1e-7)
		printed.step = 1e-7;
	row->factors[term] = figure_rounded(printed);
	if (printed.value >= 100) /* too wide for its column, and so cut */
		row->factors[term].above *= 2;
	row->recorded.factors = row->factors;
	return 0;
}

static void add_tres(struct sprio_row *row, uint32_t id, double value,
		     bool is_factor)
{
	size_t at = 0;

	while (at < row->recorded.tres_count && row->tres[at].id != id)
		at++;
	if (at == row->recorded.tres_count)
		row->tres[row->recorded.tres_count++] = (struct recorded_tres){
			id, { NAN, 0, 0 }, { NAN, 0, 0 }
		};
	if (is_factor)
		row->tres[at].factor = (struct figure){ value, 0.005F, 0.005F };
	else
		row->tres[at].points = (struct figure){ value, 0.5F, 0.5F };
}

/* A cut can fall inside a number, so the last entry before it is not used. */
static int read_tres(struct draft *draft, const struct rows *rows, int column,
		     const struct table_state *state, struct sprio_row *row,
		     struct diag *err)
{
	const char *text = rows_cell(rows, column), *end = text + strlen(text);
	bool cut = *text &&
		   (may_be_cut(rows, column, TRES_WIDTH) || end[-1] == '+');
	bool is_factor =
		strchr(text, '.') ||
		(!*text && (column == TRES_2 || state->factor_columns == ~0U));
	struct figure sum = { 0, 0, 0 };
	struct tres_list list = { 0 };

	if (cell_fits(text, CELL_WHOLE) &&
	    parse_number(text, &sum.value) == 0) {
		/* Each figure that went into it was rounded. */
		row->recorded.points[TERM_TRES] =
			(struct figure){ sum.value, 2, 2 };
		return 0;
	}
	if (cut)
		end = strrchr(text, ',') ? strrchr(text, ',') : text;
	if (end > text &&
	    draft_tres_part(draft, text, (size_t)(end - text), &list, err) < 0)
		return rows_wrap(rows, column, err);
	for (uint32_t i = 0; i < list.count; i++) {
		add_tres(row, list.items[i].id, list.items[i].amount,
			 is_factor);
		sum.value += list.items[i].amount;
		sum.below = sum.above += 0.5F;
	}
	if (cut)
		row->recorded.cut |= CUT_TRES;
	else if (!is_factor)
		row->recorded.points[TERM_TRES] = sum;
	return 0;
}

static int state_weight(struct draft *draft, const struct rows *rows,
			enum term term, const char *value, struct diag *err)
{
	return stated_add(draft, BY_SPRIO, setting_of_weight(term)->name, value,
			  (struct origin){ draft->file, rows_line(rows) }, err);
}

/* sprio -w, by default, leaves out the weights that are 0. */
static int read_weights(struct draft *draft, struct rows *rows,
			struct diag *err)
{
	const char *tres = rows_cell(rows, TRES);
	bool plain = rows_cell(rows, PRIORITY) && !rows_cell(rows, NICE);

	draft->snapshot->seen |= SEEN_SPRIO_WEIGHTS;
	for (int term = 0; plain && term < TERM_WEIGHTED; term++)
		if (state_weight(draft, rows, term, "0", err) < 0)
			return -1;
	for (int column = AGE; column < TRES; column++) {
		char text[32];
		struct printed weight;

		if (!rows_cell(rows, column) || !*rows_cell(rows, column))
			continue;
		if (read_figure(rows, column, &weight, err) < 0)
			return -1;
		snprintf(text, sizeof(text), "%.0f", weight.value);
		if (state_weight(draft, rows, term_of(column), text, err) < 0)
			return -1;
	}
	if (tres ? !may_be_cut(rows, TRES, TRES_WIDTH) : plain)
		return state_weight(draft, rows, TERM_TRES, tres ? tres : "",
				    err);
	return 0;
}

static int read_cells(struct draft *draft, struct rows *rows,
		      struct table_state *state, struct sprio_row *row,
		      struct diag *err)
{
	const int named[] = { partition_column(rows), qos_column(rows) };

	if (read_names(draft, rows, named, row, err) < 0)
		return -1;
	for (int column = PRIORITY; column <= TRES_2; column++) {
		int status;

		if (!rows_cell(rows, column) || column == named[0] ||
		    column == named[1])
			continue;
		if (column >= NICE)
			draft->snapshot->sprio_terms |= 1U << term_of(column);
		if (column < NICE)
			status = read_priority(rows, column, state,
					       &row->recorded.priority, err);
		else if (column < TRES)
			status = read_term(rows, column, state, row, err);
		else
			status =
				read_tres(draft, rows, column, state, row, err);
		if (status < 0)
			return -1;
	}
	return 0;
}

/* A spreadsheet takes it for a number, and may write 2,302,256 or 12.0. */
static const char *plain_id(const char *id, char *buffer, size_t size)
{
	struct printed printed;
	char mark = '\0';

	if (!strpbrk(id, ",.' ") ||
	    cell_number(id, CELL_WHOLE, &mark, &printed, NULL) < 0 ||
	    printed.step > 1 || printed.value != floor(printed.value))
		return id;
	snprintf(buffer, size, "%.0f", printed.value);
	return buffer;
}

static int read_row(struct draft *draft, struct rows *rows,
		    struct table_state *state, struct diag *err)
{
	const struct figure none = { NAN, 0, 0 };
	struct sprio_row row;
	char id[32];

	row.id = plain_id(rows_cell(rows, JOB_ID), id, sizeof(id));
	if (is_weights(row.id))
		return read_weights(draft, rows, err);
	if (!cell_fits(row.id, CELL_ID) || strlen(row.id) > LIMIT_NAME_BYTES)
		return rows_fail(rows, JOB_ID, err, "'%.80s' is not a job id",
				 row.id);
	draft->snapshot->seen |= SEEN_SPRIO;
	if (rows_cell(rows, PRIORITY) && !rows_cell(rows, NICE) &&
	    rows_separator(rows) == ' ' && rows_indent(rows, JOB_ID) > 0)
		draft->snapshot->shows |= SHOWS_PLAIN_SPRIO;
	row.recorded = (struct recorded_job){
		.origin = { draft->file, rows_line(rows) },
		.in_sprio = true,
		.priority = none,
	};
	for (int term = 0; term <= TERM_NICE; term++)
		row.recorded.points[term] = none;
	for (int term = 0; term < TERM_WEIGHTED; term++)
		row.factors[term] = none;
	if (read_cells(draft, rows, state, &row, err) < 0)
		return -1;
	return job_rows_add(draft, &row, err);
}

const struct table_format sprio_format = { &layout, SEEN_SPRIO, read_row,
					   NULL };
