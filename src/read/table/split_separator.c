/* Rows whose cells are parted by a separator. */
#include "config.h"

#include "read/table/split.h"

#include <limits.h>
#include <string.h>

#define PIECES_MAX (4 * (size_t)FIELDS_MAX)
#define SEARCH_STEPS 100000

/* Stands for a delimiter of the user's own; no line has it. */
#define OWN_SEPARATOR '\037'

struct pieces {
	const char *text[PIECES_MAX];
	int indent[PIECES_MAX];
	size_t count;
	size_t filled; /* the count without blank ones at the end */
	bool open_quote;
};

bool split_is_numeric(enum cell_type type)
{
	return type != CELL_TEXT && type != CELL_WORD && type != CELL_WHEN &&
	       type != CELL_TRES;
}

void split_clear(const char **cells, const struct table_header *header)
{
	memcpy(cells, header->blank_row,
	       header->layout->count * sizeof(*cells));
}

const struct header_field *split_unfilled(const char *const *cells,
					  const struct table_header *header)
{
	for (size_t i = 0; i < header->count; i++) {
		const struct header_field *field = &header->fields[i];

		if ((field->column->flags & COLUMN_FILLED) &&
		    !*cells[field->index])
			return field;
	}
	return NULL;
}

/* The quote that closes the one at text, or NULL. */
static char *closing_quote(char *text)
{
	for (text++; (text = strchr(text, '"')) && text[1] == '"';)
		text += 2;
	return text;
}

/* Undouble the quotes from start to end in place. Returns the new end. */
static char *unquote(char *start, const char *end)
{
	char *out = start;

	for (const char *at = start; at < end; at += 1 + (*at == '"'))
		*out++ = *at;
	return out;
}

static void add_piece(struct pieces *pieces, char *start, char *end)
{
	int indent = 0;

	for (; start < end && (*start == ' ' || *start == '\t'); start++)
		indent++;
	while (end > start && (end[-1] == ' ' || end[-1] == '\t'))
		end--;
	*end = '\0';
	pieces->indent[pieces->count] = indent;
	pieces->text[pieces->count++] = start;
	if (*start)
		pieces->filled = pieces->count;
}

static void cut_up(struct pieces *pieces, char *at, char separator)
{
	pieces->count = pieces->filled = 0;
	pieces->open_quote = false;
	for (bool more = true; more && pieces->count < PIECES_MAX;) {
		char *start = at, *close = NULL, *end;

		while (*at == ' ')
			at++;
		/* Slurm quotes nothing, so after | a lone quote is text. */
		if (*at == '"' && !(close = closing_quote(at)))
			pieces->open_quote =
				separator != '|' && separator != OWN_SEPARATOR;
		end = close ? close + 1 + strspn(close + 1, " ") : at;
		if (close && *end && *end != separator) {
			close = NULL;
			end = at;
		}
		while (*end && *end != separator)
			end++;
		more = *end != '\0';
		if (close)
			add_piece(pieces, at + 1, unquote(at + 1, close));
		else
			add_piece(pieces, start, end);
		at = end + 1;
	}
}

static void replace_delimiter(char *text, const char *delimiter)
{
	size_t length = strlen(delimiter);
	char *out = text;

	while (*text)
		if (!strncmp(text, delimiter, length)) {
			*out++ = OWN_SEPARATOR;
			text += length;
		} else {
			*out++ = *text++;
		}
	*out = '\0';
}

/* Whether a piece is a further NAME=FIGURE of the list that ends before it. */
static bool extends_list(const char *list, const char *piece)
{
	size_t name = strcspn(piece, "= ") + 1;

	if (piece[name - 1] != '=' || !strchr(list, '=') || strchr(list, ' ') ||
	    list + strlen(list) + 1 != piece)
		return false;
	for (; list; list = strchr(list, ',') ? strchr(list, ',') + 1 : NULL)
		if (!strncmp(list, piece, name))
			return false;
	return true;
}

/* sacct --delimiter=, does not quote its lists of TRES. */
static void rejoin_lists(struct pieces *pieces, char *text)
{
	size_t kept = 1, blanks = pieces->count - pieces->filled;

	for (size_t i = 1; i < pieces->count; i++)
		if (extends_list(pieces->text[kept - 1], pieces->text[i])) {
			text[pieces->text[i] - text - 1] = ',';
		} else {
			pieces->indent[kept] = pieces->indent[i];
			pieces->text[kept++] = pieces->text[i];
		}
	pieces->count = kept;
	pieces->filled = kept - blanks;
}

/* Lenient, as spreadsheets rewrite numbers; the caller reads them in full. */
static bool piece_fits(const char *text, enum cell_type type)
{
	if (!split_is_numeric(type) || (*text >= '0' && *text <= '9'))
		return true;
	return cell_is_unknown(text) || cell_fits(text, type) ||
	       cell_fits(text, CELL_NUMBER);
}

/* Field i begins with piece first[i], and only that piece of it is kept. With
 * NULL, each has one. Returns whether all fit their types. */
static bool deal(struct split *split, const struct table_header *header,
		 const struct pieces *pieces, const unsigned short *first)
{
	bool fits = true;

	split_clear(split->cells, header);
	for (size_t i = 0; i < header->count; i++) {
		const struct header_field *field = &header->fields[i];
		size_t piece = first ? first[i] : i;

		if (field->index < 0 || piece >= pieces->count)
			continue;
		split->cells[field->index] = pieces->text[piece];
		split->indent[field->index] = pieces->indent[piece];
		fits &= piece_fits(pieces->text[piece], field->column->type);
	}
	return fits;
}

/* The search for the free text that holds the separator. */
struct surplus {
	struct split *split;
	const struct table_header *header;
	const struct pieces *pieces;
	unsigned short first[FIELDS_MAX], best[FIELDS_MAX];
	size_t steps;
	int least_doubt;
	bool ambiguous;
};

static bool may_hold(const struct column *column, const char *text)
{
	if (!*text)
		return !(column->flags & (COLUMN_FILLED | COLUMN_PRINTED)) ||
		       (column->flags & COLUMN_FREE);
	return split_is_numeric(column->type)
		       ? piece_fits(text, column->type)
		       : cell_fits(text, column->type) || cell_is_unknown(text);
}

static void weigh(struct surplus *s)
{
	const struct layout *layout = s->header->layout;
	int doubt;

	deal(s->split, s->header, s->pieces, s->first);
	doubt = layout->doubt ? layout->doubt(s->split->cells) : 0;
	if (doubt >= 0 && doubt < s->least_doubt) {
		s->least_doubt = doubt;
		s->ambiguous = false;
		memcpy(s->best, s->first, sizeof(s->best));
	}
	for (size_t i = 0; doubt == s->least_doubt && i < s->header->count; i++)
		s->ambiguous |=
			s->header->fields[i].index >= 0 &&
			!(s->header->fields[i].column->flags & COLUMN_SPARE) &&
			strcmp(s->pieces->text[s->first[i]],
			       s->pieces->text[s->best[i]]) != 0;
}

/* Try each way to give the fields from i on the pieces from piece on. */
static void search_from(struct surplus *s, size_t i, size_t piece)
{
	const struct header_field *fields = s->header->fields;
	size_t spare = s->pieces->count - piece - (s->header->count - i);

	if (++s->steps > SEARCH_STEPS)
		return;
	if (i == s->header->count) {
		if (!spare)
			weigh(s);
		return;
	}
	s->first[i] = (unsigned short)piece;
	if (!may_hold(fields[i].column, s->pieces->text[piece]))
		return;
	/* Of free texts side by side, the last can take all that they have. */
	if (!(fields[i].column->flags & COLUMN_FREE) ||
	    (i + 1 < s->header->count &&
	     (fields[i + 1].column->flags & COLUMN_FREE)))
		spare = 0;
	for (size_t extra = 0; extra <= spare; extra++)
		search_from(s, i + 1, piece + 1 + extra);
}

/* Free text may hold the separator: fine, if the cells that are read come out
 * the same wherever it is. */
static bool deal_surplus(struct split *split, const struct table_header *header,
			 const struct pieces *pieces)
{
	struct surplus s = { split, header, pieces, .least_doubt = INT_MAX };

	search_from(&s, 0, 0);
	return s.least_doubt != INT_MAX && !s.ambiguous &&
	       s.steps <= SEARCH_STEPS && deal(split, header, pieces, s.best);
}

static bool has_free_text(const struct table_header *header)
{
	for (size_t i = 0; i < header->count; i++)
		if (header->fields[i].column->flags & COLUMN_FREE)
			return true;
	return false;
}

/* Editors trim tabs, and people the columns that do not matter. */
static bool may_end_at(const struct table_header *header, size_t count)
{
	for (size_t i = count; i < header->count; i++)
		if (header->separator != '\t' && header->fields[i].index >= 0 &&
		    !(header->fields[i].column->flags & COLUMN_SPARE))
			return false;
	return true;
}

/* A step of sacct may have no figure but its id and a size: 7.batch, 20M. */
static bool has_number(const struct pieces *pieces)
{
	for (size_t i = 0; i < pieces->count; i++) {
		const char *text = pieces->text[i];

		if (*text && (cell_fits(text, CELL_NUMBER) ||
			      (cell_fits(text, CELL_ID) && !strchr(text, ' '))))
			return true;
	}
	return false;
}

static enum split_result wrong_count(const struct table_header *header,
				     const struct pieces *pieces,
				     struct diag *err)
{
	if (pieces->count < 2 || !has_number(pieces))
		return SPLIT_PROSE;
	diag_set(err, "this row has %zu cells, but the header has %zu",
		 pieces->count, header->count);
	return SPLIT_BAD;
}

/* Deal a row of any length. SPLIT_ROW here says only that the count is fine. */
static enum split_result deal_any(struct split *split,
				  const struct table_header *header,
				  const struct pieces *pieces, struct diag *err)
{
	size_t count = pieces->count;

	if (count > header->count && has_free_text(header) &&
	    (pieces->filled > header->count || header->separator == '|') &&
	    deal_surplus(split, header, pieces))
		return SPLIT_ROW;
	if (pieces->filled > header->count && has_free_text(header) &&
	    wrong_count(header, pieces, err) == SPLIT_BAD) {
		diag_set(err,
			 "this row has %zu cells, but the header has %zu: a "
			 "name, "
			 "comment or the like holds the separator, and there "
			 "is no "
			 "telling where; leave such columns out",
			 count, header->count);
		return SPLIT_BAD;
	}
	if (pieces->filled > header->count)
		return wrong_count(header, pieces, err);
	if (count >= header->count)
		return deal(split, header, pieces, NULL) ? SPLIT_ROW
							 : SPLIT_ODD;
	if (count < 2 || !deal(split, header, pieces, NULL))
		return wrong_count(header, pieces, err);
	if (header->fields[count - 1].column->flags & COLUMN_FREE)
		return SPLIT_OPEN;
	if (!may_end_at(header, count) || !has_number(pieces))
		return wrong_count(header, pieces, err);
	return SPLIT_ROW;
}

enum split_result split_separator(struct split *split,
				  const struct table_header *header,
				  const char *line, struct diag *err)
{
	const struct header_field *blank;
	enum split_result result;
	struct pieces pieces;

	split->taken = strlen(line);
	split->copy.length = 0;
	if (buffer_add(&split->copy, line, split->taken, err) < 0)
		return SPLIT_FAILED;
	if (*header->delimiter)
		replace_delimiter(split->copy.text, header->delimiter);
	cut_up(&pieces, split->copy.text,
	       *header->delimiter ? OWN_SEPARATOR : header->separator);
	if (header->separator == ',' && pieces.count > header->count)
		rejoin_lists(&pieces, split->copy.text);
	if (pieces.open_quote && pieces.count > 1)
		return SPLIT_OPEN;
	result = deal_any(split, header, &pieces, err);
	if (result != SPLIT_ROW && result != SPLIT_ODD)
		return result;
	blank = split_unfilled(split->cells, header);
	if (blank) {
		diag_set(err, "%s is blank", blank->heading);
		return has_number(&pieces) ? SPLIT_BAD : SPLIT_PROSE;
	}
	return has_number(&pieces) ? result : SPLIT_ODD;
}
