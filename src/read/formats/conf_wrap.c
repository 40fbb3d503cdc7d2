/* Where a mail client or a terminal has broken a line of slurm.conf. No line
 * that Slurm would take passes for the rest of another. */
#include "config.h"

#include <ctype.h>
#include <string.h>

#include "read/draft/pairs.h"
#include "read/formats/slurm_conf.h"
#include "util/units.h"

#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define LOOK_BACK 4096

static const char *last_word(const struct buffer *text)
{
	const char *end = text->text + text->length, *word = end;

	while (word > text->text && end - word < LOOK_BACK &&
	       !isspace((unsigned char)word[-1]))
		word--;
	return word;
}

static bool has_open_quote(const struct buffer *text)
{
	size_t from = text->length > LOOK_BACK ? text->length - LOOK_BACK : 0;
	const char *quote = strrchr(text->text + from, '"');

	return quote && quote > text->text && quote[-1] == '=';
}

/* Whether a word is plainly only the start of a pair, or of a list. */
static bool is_unfinished(const char *word)
{
	const char *value = strchr(word, '='), *item = strrchr(word, ',');

	if (!value || strchr(",=", word[strlen(word) - 1]))
		return *word;
	return strcasestr(word, "Weight") && strcasestr(word, "TRES") &&
	       !strchr(item > value ? item : value + 1, '=');
}

/* Whether a text is all pairs, and one of them only a record has. */
static bool has_members(const char *text)
{
	const char *end = text + conf_live_length(text);
	bool found = false;

	for (; text < end && *text != '\\'; text = conf_next_word(text)) {
		enum key_kind kind = conf_pair_kind(text);

		if (!pairs_key_length(text) && !found)
			return false;
		found |= kind == KEY_MEMBER || kind == KEY_DETAIL;
	}
	return found;
}

static enum seam seam_in_word(const struct conf_line *line, const char *tail,
			      bool record)
{
	const char *word = last_word(&line->text), *rest = conf_next_word(tail);
	size_t length = strcspn(tail, BLANKS);

	if (has_open_quote(&line->text) ||
	    (is_unfinished(word) && (record || strchr(word, '='))))
		return SEAM_TIGHT;
	if (!strchr(word, '='))
		return SEAM_NONE;
	if (conf_is_line(tail))
		return strcspn(tail, BLANKS "=") < 3 ||
				       (strchr(word, ',') &&
					!isupper((unsigned char)*tail) &&
					conf_pair_kind(tail) == KEY_OTHER)
			       ? SEAM_TIGHT
			       : SEAM_NONE;
	if (wrap_is_stump(tail) || (*rest == '\\' && !rest[1]) ||
	    (record && pairs_key_length(rest)))
		return SEAM_TIGHT;
	if ((*rest && *rest != '#') || strcspn(tail, "@$>|") < length)
		return SEAM_NONE;
	if (line->full_lines > 1 || strspn(tail, CAPITALS ",]\"") == length)
		return SEAM_TIGHT;
	return islower((unsigned char)*tail) &&
			       isalpha((unsigned char)word[strlen(word) - 1])
		       ? SEAM_DOUBTFUL
		       : SEAM_NONE;
}

enum seam conf_seam(const struct conf_line *line,
		    const struct offered_line *next, const char **tail)
{
	enum seam seam = SEAM_NONE;
	bool record;

	if (!line->last || line->last + 1 != next->number || line->in_comment)
		return SEAM_NONE;
	record = conf_pair_kind(line->text.text) == KEY_RECORD;
	if (conf_key_leads(conf_pair_kind(next->text)) ||
	    conf_pair_kind(next->text) == KEY_TICKET ||
	    (line->commented_out && !record))
		return SEAM_NONE;
	*tail = next->whole + line->quoting;
	if (line->tight && wrap_is_full(&line->wrap) &&
	    strspn(next->whole, "> ") == line->quoting && **tail != '#' &&
	    **tail != '\t')
		seam = seam_in_word(line, *tail, record);
	if (seam != SEAM_NONE || next->commented)
		return seam;
	*tail = next->text;
	if (!wrap_may_continue(&line->wrap, *tail))
		return SEAM_NONE;
	return !strcmp(*tail, "\\") || has_open_quote(&line->text) ||
			       (record && has_members(*tail))
		       ? SEAM_BLANK
		       : SEAM_NONE;
}
