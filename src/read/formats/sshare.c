/* sshare as a table. */
#include "config.h"

#include "read/formats/table_format.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "read/draft/tree_listing.h"
#include "util/array.h"
#include "util/units.h"

#define SIX_DECIMALS 1.001e-6

enum {
	ACCOUNT,
	USER,
	PARTITION,
	CLUSTER,
	RAW_SHARES,
	NORM_SHARES,
	RAW_USAGE,
	NORM_USAGE,
	EFFECTIVE_USAGE,
	FAIRSHARE,
	LEVEL_FS,
	TRES_RAW,
	TRES_LIMIT,
	TRES_RUNNING,
	CPU_LIMIT,
	CPU_RUNNING,
	ID,
};

static const struct column columns[] = {
	[ACCOUNT] = { "Account", CELL_WORD, COLUMN_FILLED },
	[USER] = { "User", CELL_WORD, 0 },
	[PARTITION] = { "Partition", CELL_WORD, 0 },
	[CLUSTER] = { "Cluster", CELL_WORD, 0 },
	[RAW_SHARES] = { "RawShares", CELL_SHARES, 0 },
	[NORM_SHARES] = { "NormShares", CELL_FRACTION, 0 },
	[RAW_USAGE] = { "RawUsage", CELL_WHOLE, 0 },
	[NORM_USAGE] = { "NormUsage", CELL_FRACTION, 0 },
	[EFFECTIVE_USAGE] = { "EffectvUsage|EffectiveUsage", CELL_FRACTION, 0 },
	[FAIRSHARE] = { "FairShare", CELL_FRACTION, 0 },
	[LEVEL_FS] = { "LevelFS", CELL_FRACTION, 0 },
	[TRES_RAW] = { "GrpTRESRaw", CELL_TRES, 0 },
	[TRES_LIMIT] = { "GrpTRESMins", CELL_TRES, COLUMN_SPARE },
	[TRES_RUNNING] = { "TRESRunMins", CELL_TRES, COLUMN_SPARE },
	[CPU_LIMIT] = { "GrpCPUMins", CELL_WHOLE, COLUMN_SPARE },
	[CPU_RUNNING] = { "CPURunMins", CELL_WHOLE, COLUMN_SPARE },
	[ID] = { "ID", CELL_WHOLE, COLUMN_SPARE },
};

static bool accepts(const bool *present)
{
	bool figures = false;

	for (int i = RAW_SHARES; i <= TRES_RAW; i++)
		figures |= present[i];
	return figures && (present[ACCOUNT] || present[USER]);
}

static bool is_blank(const char *cell)
{
	return cell && !*cell;
}

static bool is_filled(const char *cell)
{
	return cell && *cell;
}

/* Numbers and words of prose make poor names. */
static int name_doubt(const char *name)
{
	if (!is_filled(name))
		return 0;
	if (strpbrk(name, ":,=()"))
		return DOUBT_UNLIKELY;
	if (cell_fits(name, CELL_FRACTION) && strchr(name, '.'))
		return DOUBT_UNLIKELY;
	return cell_fits(name, CELL_WHOLE) ? 3 : 0;
}

/* Which cells sshare leaves blank depends on the kind of row. */
static int doubt(const char *const *cells)
{
	bool user = is_filled(cells[USER]) || !cells[USER];
	bool root = cells[ACCOUNT] && !is_filled(cells[USER]) &&
		    !strcmp(cells[ACCOUNT], ROOT_ACCOUNT);
	bool parent =
		cells[RAW_SHARES] && !strcasecmp(cells[RAW_SHARES], "parent");
	int unlikely =
		is_blank(cells[NORM_SHARES]) + is_blank(cells[RAW_USAGE]) +
		is_blank(cells[EFFECTIVE_USAGE]) + is_blank(cells[CLUSTER]) +
		is_blank(cells[ID]) + (!user && is_filled(cells[PARTITION]));
	int odd = name_doubt(cells[ACCOUNT]) + name_doubt(cells[USER]) +
		  name_doubt(cells[PARTITION]) + is_filled(cells[CPU_LIMIT]) +
		  2 * is_blank(cells[CPU_RUNNING]);
	bool figures = false;

	for (int i = RAW_SHARES; i <= TRES_RAW; i++)
		figures |= is_filled(cells[i]);
	if (!figures && !root)
		return -1;
	if (root)
		return DOUBT_UNLIKELY * unlikely + odd +
		       is_filled(cells[RAW_SHARES]) +
		       is_filled(cells[NORM_USAGE]) +
		       2 * is_filled(cells[LEVEL_FS]);
	unlikely += is_blank(cells[RAW_SHARES]) + is_blank(cells[NORM_USAGE]) +
		    (is_filled(cells[USER]) && is_blank(cells[FAIRSHARE]));
	if (parent)
		odd += is_filled(cells[LEVEL_FS]);
	else if (is_blank(cells[LEVEL_FS]))
		odd += cells[RAW_SHARES] ? DOUBT_UNLIKELY : 1;
	return DOUBT_UNLIKELY * unlikely + odd;
}

static const struct layout layout = {
	.name = "sshare",
	.command = CLEAN_SSHARE,
	.columns = columns,
	.count = COUNT_OF(columns),
	.accepts = accepts,
	.doubt = doubt,
};

static struct figure *figure_of(struct tree_row *row, int column)
{
	struct recorded_assoc *r = &row->recorded;
	struct figure *const figures[] = {
		&r->norm_shares,     &r->raw_usage, &r->norm_usage,
		&r->effective_usage, &r->fairshare, &r->level_fs,
	};

	return figures[column - NORM_SHARES];
}

static int read_figures(struct rows *rows, struct tree_row *row,
			struct diag *err)
{
	for (int column = NORM_SHARES; column <= LEVEL_FS; column++) {
		struct printed printed;

		if (rows_printed(rows, column, &printed, err) < 0)
			return -1;
		if (printed.value < 0 ||
		    (column == RAW_USAGE && printed.value > (double)UINT64_MAX))
			return rows_fail(rows, column, err,
					 "'%.80s' is out of range",
					 rows_cell(rows, column));
		/* A spreadsheet may give a whole number decimals. */
		if (column == RAW_USAGE &&
		    printed.value == floor(printed.value))
			printed.step = fmax(printed.step, 1);
		*figure_of(row, column) = column == RAW_USAGE
						  ? figure_cut(printed)
						  : figure_rounded(printed);
	}
	return 0;
}

/* It is in minutes, and what follows a cut is unknown. */
static int read_tres_usage(struct draft *draft, const char *text,
			   struct tres_list *list, struct diag *err)
{
	const char *end = text + strlen(text), *at = text;
	char name[RESOURCE_NAME_MAX];
	struct tres_amount *items;
	size_t most = 0;
	double minutes;

	list->complete = end[-1] != '+';
	for (; at < end; at++)
		most += *at == ',';
	most += list->complete;
	items = pool_alloc(draft->model->pool, (most + 1) * sizeof(*items));
	if (!items)
		return diag_no_memory(err);
	list->items = items;
	while (list->count < most) {
		int id = tres_text_next(&text, FIGURES_AMOUNTS, name, &minutes,
					err);

		if (id <= 0)
			return id;
		if ((id = draft_tres_id(draft, name, err)) < 0)
			return -1;
		items[list->count++] =
			(struct tres_amount){ (uint32_t)id,
					      minutes * MINUTE_SECS };
	}
	return 0;
}

static int refuse_nameless(const struct rows *rows, const char *column,
			   struct diag *err)
{
	return rows_fail(rows, -1, err,
			 "without the %s column there is no telling whose row "
			 "this is; use the output of '%s'",
			 column, CLEAN_SSHARE);
}

/* Without the User column, a row that repeats an account is a user's, and is of
 * no use. Returns whether this one is, or -1. */
static int is_nameless_user(struct draft *draft, const struct rows *rows,
			    struct diag *err)
{
	const struct tree_listing *listing = tree_listing_current(draft);
	const char *account = rows_cell(rows, ACCOUNT);
	/* sshare lists an account's users before its accounts. */
	bool repeats =
		listing->count &&
		!strcmp(listing->rows[listing->count - 1].account, account);

	/* It may be sshare -U, which lists users alone. */
	if (!listing->count && is_filled(rows_cell(rows, FAIRSHARE)) &&
	    strcmp(account, ROOT_ACCOUNT) != 0)
		return refuse_nameless(rows, "User", err);
	if (draft_note(
		    draft, err,
		    "%s has no User column, so an account's first row is taken "
		    "as its own, and any further one is left out as a user's.",
		    draft->file) < 0)
		return -1;
	return repeats;
}

static int begin(struct draft *draft, const struct rows *rows, struct diag *err)
{
	unsigned *shows = &draft->snapshot->shows;

	if (!rows_header(rows, ACCOUNT))
		return refuse_nameless(rows, "Account", err);
	for (int column = RAW_SHARES; column <= LEVEL_FS; column++)
		if (rows_header(rows, column) &&
		    strchr(rows_header(rows, column), ' '))
			*shows |= SHOWS_OLD_HEADERS;
	*shows |= rows_header(rows, FAIRSHARE) ? SHOWS_FAIRSHARE : 0;
	*shows |= rows_header(rows, LEVEL_FS) ? SHOWS_LEVEL_FS : 0;
	return tree_listing_begin(draft, LISTING_SHARES, err) ? 0 : -1;
}

/* A spreadsheet drops zeros at the end, which makes a figure seem vaguer than
 * it is. In a column that it has rounded, all have the same length. */
static void restore_zeros(struct tree_listing *listing)
{
	float finest[LEVEL_FS + 1], widest[LEVEL_FS + 1], sharpest = 1;

	for (int column = NORM_SHARES; column <= LEVEL_FS; column++) {
		finest[column] = 1;
		widest[column] = 0;
		for (size_t i = 0; column != RAW_USAGE && i < listing->count;
		     i++) {
			float half =
				figure_of(&listing->rows[i], column)->above;

			if (half > 0 && half < finest[column])
				finest[column] = half;
			widest[column] = fmaxf(widest[column], half);
		}
		sharpest = fminf(sharpest, finest[column]);
	}
	for (int column = NORM_SHARES; column <= LEVEL_FS; column++) {
		if (column == RAW_USAGE || 2 * sharpest > SIX_DECIMALS ||
		    (finest[column] == widest[column] && finest[column] < 0.5))
			continue;
		for (size_t i = 0; i < listing->count; i++) {
			struct figure *figure =
				figure_of(&listing->rows[i], column);

			if (figure->value < 1000 &&
			    2 * figure->above > SIX_DECIMALS)
				figure->below = figure->above = 5e-7F;
		}
	}
}

static int end(struct draft *draft, struct diag *err)
{
	restore_zeros(tree_listing_current(draft));
	return tree_listing_arrange_by_indent(draft, err);
}

static int read_row(struct draft *draft, struct rows *rows,
		    struct table_state *state, struct diag *err)
{
	struct tree_row row = tree_row_unshown(rows_cell(rows, ACCOUNT));
	int nameless;

	if (!state->rows && begin(draft, rows, err) < 0)
		return -1;
	if (!rows_header(rows, USER) &&
	    (nameless = is_nameless_user(draft, rows, err)))
		return nameless < 0 ? -1 : 0;
	row.user = rows_cell(rows, USER);
	/* People put a dash in a blank cell. */
	if (!is_filled(row.user) || !strcmp(row.user, "-"))
		row.user = NULL;
	row.partition = rows_cell(rows, PARTITION);
	row.knows_partition = row.partition != NULL;
	row.indent = rows_indent(rows, ACCOUNT);
	/* A spreadsheet's own row: Slurm keeps account names in lower case. */
	if (!row.user && state->rows &&
	    (!strcmp(row.account, "Total") || !strcmp(row.account, "TOTAL")))
		return 0;
	/* A second root begins a second listing. */
	if (state->rows && tree_row_is_root(&row) &&
	    tree_row_is_root(tree_listing_current(draft)->rows) &&
	    (end(draft, err) < 0 || begin(draft, rows, err) < 0))
		return -1;
	if (tree_row_read_shares(&row, rows_cell(rows, RAW_SHARES), err) < 0)
		return rows_wrap(rows, RAW_SHARES, err);
	if (read_figures(rows, &row, err) < 0)
		return -1;
	if (is_filled(rows_cell(rows, TRES_RAW)) &&
	    read_tres_usage(draft, rows_cell(rows, TRES_RAW), &row.tres_usage,
			    err) < 0)
		return rows_wrap(rows, TRES_RAW, err);
	return tree_listing_add(draft, &row, rows_line(rows), err);
}

const struct table_format sshare_format = { &layout, SEEN_SSHARE, read_row,
					    end };
