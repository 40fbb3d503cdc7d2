/* A comment ends with its line, so a slurm.conf that has been reflowed cannot
 * be mended. Sound ones are full of settings that were commented out, which
 * prove nothing by themselves. */
#include "config.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "read/draft/pairs.h"
#include "read/formats/slurm_conf.h"
#include "util/units.h"

#define CROWD 4

/* Slurm takes one setting, or one record, from each line. */
static bool is_joined(const char *text, const char *end)
{
	bool alone = conf_key_leads(conf_pair_kind(text)) &&
		     conf_pair_kind(text) != KEY_RECORD;

	for (const char *at = conf_next_word(text); at < end;
	     at = conf_next_word(at))
		if (conf_key_leads(conf_pair_kind(at)) ||
		    (alone && pairs_key_length(at) && !strchr(",=", at[-2])))
			return true;
	return false;
}

static bool is_include(const char *word)
{
	const char *path = conf_next_word(word);
	size_t length = strcspn(path, BLANKS);

	return !strncasecmp(word, "Include ", strlen("Include ")) &&
	       length > 5 && !strncmp(path + length - 5, ".conf", 5);
}

/* "#Key=Value" is commented out wherever its line began, and a comment that
 * repeats the key of its own line is about that. */
static void note_hidden(struct conf_flow *flow, const struct offered_line *line,
			const char *comment)
{
	const char *first = comment + strspn(comment, "#" BLANKS);
	size_t count = 0, own = pairs_key_length(line->text);

	for (const char *at = comment; *at; at = conf_next_word(at)) {
		if (!(conf_key_leads(conf_pair_kind(at)) || is_include(at)) ||
		    (own && !line->commented &&
		     conf_pair_kind(at) != KEY_RECORD &&
		     !strncasecmp(at, line->text, own)))
			continue;
		count++;
		if (!flow->hiding_line)
			flow->hiding_line = line->number;
		if (!flow->amid_line && at > first)
			flow->amid_line = line->number;
	}
	if (!flow->crowded_line &&
	    (count >= CROWD || (count > 1 && strlen(comment) > WRAP_MOST)))
		flow->crowded_line = line->number;
}

void conf_flow_note(struct conf_flow *flow, const struct offered_line *line)
{
	const char *text =
		line->commented ? strchr(line->whole, '#') : line->text;
	const char *comment = text + conf_live_length(text);
	bool follows = flow->last_line && flow->last_line + 1 == line->number;
	bool live = conf_is_line(text);
	bool overflow = follows && flow->in_comment && !live && *text != '#';

	if (!live && !overflow && *text != '#')
		return;
	if (follows && !isblank((unsigned char)*line->whole) &&
	    flow->last_length + 1 + strcspn(text, BLANKS) < WRAP_LEAST - 10)
		flow->has_short_line = true;
	if (live && !flow->joined_line && is_joined(text, comment))
		flow->joined_line = line->number;
	if (follows && flow->in_comment && !flow->after_line &&
	    conf_key_leads(conf_pair_kind(text)))
		flow->after_line = line->number;
	note_hidden(flow, line, overflow ? text : comment);
	flow->in_comment = *comment || overflow;
	flow->last_line = line->number;
	flow->last_length = strlen(line->whole);
}

size_t conf_flow_loss(const struct conf_flow *flow, bool *sure)
{
	*sure = flow->crowded_line ||
		(flow->joined_line &&
		 (flow->amid_line || !flow->has_short_line));
	if (flow->crowded_line)
		return flow->crowded_line;
	if (!flow->joined_line)
		return flow->has_short_line ? 0 : flow->amid_line;
	if (flow->hiding_line)
		return flow->amid_line ? flow->amid_line : flow->hiding_line;
	return flow->has_short_line ? 0 : flow->after_line;
}
