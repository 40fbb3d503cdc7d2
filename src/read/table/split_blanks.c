/* Rows whose cells are parted by blanks. A blank cell leaves no word, so words
 * go to fields by position where that works, and else by what they can be. */
#include "config.h"

#include "read/table/split.h"

#include <limits.h>
#include <string.h>

#define TEXT_WORDS_MAX 8
#define WORDS_MAX (2 * (FIELDS_MAX + TEXT_WORDS_MAX))
#define NAMES_IN_A_ROW 4
#define LINE_AHEAD 512
#define SEARCH_STEPS 20000
#define NO_DEAL INT_MAX

struct words {
	const struct table_header *header;
	char *text[WORDS_MAX];
	size_t start[WORDS_MAX], end[WORDS_MAX];
	size_t count;
	bool all; /* the text has no more */
};

/* Field i has the words from first[i] up to first[i + 1]. */
struct deal {
	unsigned short first[FIELDS_MAX + 1];
};

struct search {
	const struct words *words;
	bool open_end;   /* words may be left over */
	bool look_ahead; /* prefer those that begin another row */
	size_t steps;
	struct deal deal, best;
	int least_doubt;
	bool ambiguous;
};

static bool is_blank(char c)
{
	return c == ' ' || c == '\t';
}

/* Take no more than two rows' worth: a whole table may be on this line. */
static int cut_up(struct words *words, struct buffer *copy, const char *text,
		  struct diag *err)
{
	size_t most = 2 * (words->header->count + TEXT_WORDS_MAX), at = 0;
	size_t sure = strnlen(text, LINE_AHEAD), count = 0;

	for (;; count++) {
		/* Most of a table is blanks. */
		while (at + 4 <= sure && !memcmp(text + at, "    ", 4))
			at += 4;
		while (is_blank(text[at]))
			at++;
		if (!text[at] || count == most)
			break;
		words->start[count] = at;
		while ((unsigned char)text[at] > ' ')
			at++;
		words->end[count] = at;
	}
	words->count = count;
	words->all = !text[at];
	copy->length = 0;
	if (buffer_add(copy, text, at, err) < 0)
		return -1;
	for (size_t i = 0; i < words->count; i++) {
		words->text[i] = copy->text + words->start[i];
		copy->text[words->end[i]] = '\0';
	}
	return 0;
}

static void fill_cells(const char **cells, const struct words *words,
		       const struct deal *deal)
{
	const struct table_header *header = words->header;

	split_clear(cells, header);
	for (size_t i = 0; i < header->count; i++)
		if (header->fields[i].index >= 0 &&
		    deal->first[i] < deal->first[i + 1])
			cells[header->fields[i].index] =
				words->text[deal->first[i]];
}

static int doubt_of(const struct words *words, const struct deal *deal)
{
	const struct layout *layout = words->header->layout;
	const char *cells[LAYOUT_COLUMNS_MAX];
	int doubt;

	fill_cells(cells, words, deal);
	if (split_unfilled(cells, words->header))
		return NO_DEAL;
	doubt = layout->doubt ? layout->doubt(cells) : 0;
	return doubt < 0 ? NO_DEAL : doubt;
}

/* The usual case: a word for each field, but perhaps for a last list. */
static bool deal_in_order(const struct words *words, struct deal *deal)
{
	const struct table_header *header = words->header;
	size_t count = words->count;

	if (count != header->count &&
	    (count + 1 != header->count ||
	     header->fields[count].column->type != CELL_TRES))
		return false;
	for (size_t i = 0; i < count; i++) {
		const struct column *column = header->fields[i].column;

		if ((column->type == CELL_TEXT &&
		     !header->layout->fills_cells) ||
		    !(cell_fits(words->text[i], column->type) ||
		      ((column->flags & COLUMN_SUMMED) &&
		       cell_fits(words->text[i], CELL_WHOLE))))
			return false;
		deal->first[i] = (unsigned short)i;
	}
	deal->first[count] = deal->first[header->count] = (unsigned short)count;
	return doubt_of(words, deal) == 0;
}

/* Whether a word stands under field i. One that is too long for its field
 * pushes the rest of the row to the right, by *shift. */
static bool stands_under(const struct words *words, size_t word, size_t i,
			 size_t *shift)
{
	const struct table_header *header = words->header;
	const struct header_field *field = &header->fields[i];
	size_t start = words->start[word] - *shift;
	size_t end = words->end[word] - *shift;
	size_t left = i ? field[-1].end + 1 : 0;
	bool last = i + 1 == header->count;

	if (end == field->end || (!header->ruled && start == field->start))
		return true;
	if (field->column->type == CELL_TEXT)
		return start >= left && (last || end < field[1].start);
	if (end < field->end)
		return !i || (header->ruled && start >= field->start);
	if (start != left || !split_is_numeric(field->column->type))
		return false;
	*shift += end - field->end;
	return true;
}

static bool deal_by_position(const struct words *words, struct deal *deal)
{
	const struct table_header *header = words->header;
	size_t word = 0, shift = 0;

	for (size_t i = 0; i < header->count; i++) {
		enum cell_type type = header->fields[i].column->type;

		deal->first[i] = (unsigned short)word;
		while (word < words->count &&
		       (word == deal->first[i] || type == CELL_TEXT) &&
		       stands_under(words, word, i, &shift)) {
			/* Under its heading, any number will do. */
			if (!cell_fits(words->text[word], type) &&
			    !(type == CELL_FRACTION &&
			      cell_fits(words->text[word], CELL_NUMBER)))
				return false;
			word++;
		}
	}
	deal->first[header->count] = (unsigned short)word;
	return word == words->count && words->all;
}

/* Whether two deals differ in a cell that anybody reads. */
static bool deals_differ(const struct table_header *header,
			 const struct deal *a, const struct deal *b)
{
	for (size_t i = 0; i < header->count; i++) {
		const struct header_field *field = &header->fields[i];
		bool blank = a->first[i] == a->first[i + 1];

		if (field->index < 0 || (field->column->flags & COLUMN_SPARE))
			continue;
		if (blank != (b->first[i] == b->first[i + 1]) ||
		    (!blank && a->first[i] != b->first[i]))
			return true;
	}
	return false;
}

static void search_from(struct search *search, size_t i, size_t word);

/* What it costs that the next row, or else prose, begins at word. */
static int doubt_of_rest(struct search *outer, size_t word)
{
	enum {
		PROSE_FOLLOWS = 1000
	};
	struct search search = { .words = outer->words,
				 .open_end = true,
				 .steps = outer->steps,
				 .least_doubt = NO_DEAL };

	if (word == outer->words->count)
		return 0;
	search_from(&search, 0, word);
	outer->steps = search.steps;
	if (search.least_doubt != NO_DEAL)
		return search.least_doubt;
	/* A figure left over is a sign that the row ended too soon. */
	return PROSE_FOLLOWS *
	       (1 + (cell_fits(outer->words->text[word], CELL_NUMBER) ||
		     cell_fits(outer->words->text[word], CELL_TRES)));
}

static bool ends_unlisted(const struct table_header *header)
{
	return header->fields[header->count - 1].index < 0;
}

static bool may_end_early(const struct table_header *header)
{
	return ends_unlisted(header) ||
	       header->fields[header->count - 1].column->type == CELL_TRES;
}

/* Columns that are not listed take any word, even those of the next row. */
static bool may_swallow_rows(const struct search *search, size_t end)
{
	const struct table_header *header = search->words->header;

	return search->look_ahead && ends_unlisted(header) &&
	       search->best.first[header->count] != end;
}

static void weigh(struct search *search, size_t word)
{
	const struct words *words = search->words;
	int doubt;

	if (word == search->deal.first[0] ||
	    (!search->open_end && (word < words->count || !words->all)))
		return;
	doubt = doubt_of(words, &search->deal);
	if (doubt >= DOUBT_UNLIKELY)
		return;
	if (search->look_ahead)
		doubt += doubt_of_rest(search, word);
	if (doubt < search->least_doubt) {
		search->least_doubt = doubt;
		search->best = search->deal;
		search->ambiguous = false;
	} else if (doubt == search->least_doubt) {
		search->ambiguous |= deals_differ(words->header, &search->best,
						  &search->deal) ||
				     may_swallow_rows(search, word);
	}
}

/* Try each way to fill the fields from i on. It goes as deep as there are
 * fields, twice over when it looks ahead. */
static void search_from(struct search *search, size_t i, size_t word)
{
	const struct words *words = search->words;
	const struct column *column;
	size_t most;

	if (++search->steps > SEARCH_STEPS)
		return;
	search->deal.first[i] = (unsigned short)word;
	if (i == words->header->count) {
		weigh(search, word);
		return;
	}
	column = words->header->fields[i].column;
	most = column->type == CELL_TEXT ? TEXT_WORDS_MAX : 1;
	if (word < words->count && *words->header->fields[i].heading &&
	    cell_fits(words->text[word], column->type))
		for (size_t n = 1; n <= most && word + n <= words->count; n++)
			search_from(search, i + 1, word + n);
	if (!(column->flags & (COLUMN_FILLED | COLUMN_PRINTED)))
		search_from(search, i + 1, word);
}

/* Whether the first words hold at least half the numbers that a row has. */
static bool looks_like_row(const struct words *words)
{
	const struct table_header *header = words->header;
	size_t wanted = 0, found = 0, dated = 0;

	for (size_t i = 0; i < header->count; i++) {
		wanted += split_is_numeric(header->fields[i].column->type);
		found += i < words->count &&
			 cell_fits(words->text[i], CELL_NUMBER);
		dated += i < words->count &&
			 cell_fits(words->text[i], CELL_ID) &&
			 strchr(words->text[i], ':');
	}
	if (dated && header->fields[0].column->type == CELL_ID &&
	    cell_fits(words->text[0], CELL_ID) &&
	    !strpbrk(words->text[0], ":-") && 2 * words->count >= header->count)
		return true;
	if (words->count && header->fields[0].column->type == CELL_ID &&
	    cell_fits(words->text[0], CELL_WHOLE) && found >= 2)
		return true;
	return found && found * 2 >= wanted &&
	       (wanted > 4 || words->count <= header->count + 1);
}

/* More words without a digit than a row has names, and a third of all. */
static bool is_sentence(const struct words *words)
{
	size_t plain = 0;

	for (size_t i = 0; i < words->header->count; i++)
		if (words->header->fields[i].column->type == CELL_TEXT)
			return false;
	for (size_t i = 0; i < words->count; i++)
		plain += !strpbrk(words->text[i], "0123456789");
	return plain > NAMES_IN_A_ROW && 3 * plain >= words->count;
}

/* Name the word that is to blame, if it can be told. */
static void explain(const struct words *words, struct diag *err)
{
	const struct table_header *header = words->header;

	for (size_t word = 0; word < words->count; word++)
		for (size_t i = 0; i < header->count; i++) {
			const struct header_field *field = &header->fields[i];

			if ((words->count == header->count
				     ? i != word
				     : words->end[word] != field->end) ||
			    cell_fits(words->text[word], field->column->type))
				continue;
			diag_set(
				err, "%s: '%.80s' is not %s", field->heading,
				words->text[word],
				field->column->type == CELL_TRES
					? "a list of TRES"
					: "a number of the kind that it holds");
			return;
		}
	diag_set(err, "this row does not fit the %zu columns of its header",
		 header->count);
}

static enum split_result deal_by_search(const struct words *words, bool flowing,
					struct deal *deal, struct diag *err)
{
	struct search search = { .words = words,
				 .open_end = flowing,
				 .look_ahead = flowing,
				 .least_doubt = NO_DEAL };

	search_from(&search, 0, 0);
	if (search.least_doubt != NO_DEAL && !search.ambiguous &&
	    search.steps <= SEARCH_STEPS) {
		*deal = search.best;
		return SPLIT_ROW;
	}
	search.ambiguous |= search.steps > SEARCH_STEPS;
	if (!flowing && !search.ambiguous && is_sentence(words))
		return SPLIT_PROSE;
	if (!looks_like_row(words) &&
	    !(search.ambiguous && flowing && may_end_early(words->header)))
		return SPLIT_PROSE;
	if (search.ambiguous)
		diag_set(err,
			 "the cells of this row are out of line, and there "
			 "is no telling which are blank");
	else
		explain(words, err);
	return SPLIT_BAD;
}

static void accept(struct split *split, const struct words *words,
		   const struct deal *deal, bool flowing)
{
	const struct table_header *header = words->header;

	fill_cells(split->cells, words, deal);
	for (size_t i = 0; i < header->count; i++) {
		const struct header_field *field = &header->fields[i];
		size_t first = deal->first[i], left = i ? field[-1].end : 0;

		if (field->index < 0)
			continue;
		for (size_t word = first + 1; word < deal->first[i + 1]; word++)
			split->copy.text[words->end[word - 1]] = ' ';
		split->indent[field->index] = -1;
		if (!flowing && first < deal->first[i + 1] &&
		    words->start[first] >= left)
			split->indent[field->index] =
				(int)(words->start[first] - left);
	}
	split->taken = words->end[deal->first[header->count] - 1];
}

enum split_result split_blanks(struct split *split,
			       const struct table_header *header,
			       const char *text, bool flowing, struct diag *err)
{
	enum split_result result = SPLIT_ROW;
	struct words words;
	struct deal deal;

	words.header = header;
	if (cut_up(&words, &split->copy, text, err) < 0)
		return SPLIT_FAILED;
	if (!words.count)
		return SPLIT_PROSE;
	if (header->by_position) {
		if (!deal_by_position(&words, &deal) ||
		    doubt_of(&words, &deal) == NO_DEAL)
			return SPLIT_PROSE;
	} else if (flowing ||
		   !(deal_in_order(&words, &deal) ||
		     (words.count > 1 && deal_by_position(&words, &deal) &&
		      doubt_of(&words, &deal) != NO_DEAL)))
		result = deal_by_search(&words, flowing, &deal, err);
	if (result == SPLIT_ROW)
		accept(split, &words, &deal, flowing);
	return result;
}
