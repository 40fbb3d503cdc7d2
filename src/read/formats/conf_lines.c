/* Finding slurm.conf and ticket.conf, whole or as lines quoted in a message,
 * and the manifest of a capture, which has their syntax. */
#include "config.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/conf.h"
#include "read/formats/manifest.h"
#include "read/formats/slurm_conf.h"
#include "util/units.h"

/* The lines of an input that have the syntax, each on its own line number. */
struct conf_text {
	struct buffer text;
	size_t lines;
	struct conf_line open;
	struct conf_flow flow;
	struct buffer doubtful; /* the first line that does not parse */
	size_t lost_line;       /* the first such with a key that matters */
	size_t stump_line;      /* the first that may be the end of a value */
	/* The setting that is likeliest to be the wrapped end of a comment, and
	 * the width that it would have needed there. */
	size_t spilt_line, spilt_width;
	size_t first_known; /* the first line with a key that only these have */
	size_t cluster_names;
	bool has_prose, wrapped, has_slurm_key, has_ticket_key, whole;
};

struct conf_state {
	struct conf_text plain;
	/* The lines behind "# " or a time. They count only as a whole file. */
	struct conf_text behind;
	bool behind_hash;
	size_t hashed_line; /* of a "#ClusterName=" */
};

static void classify(struct conf_text *conf, const char *text, size_t number)
{
	enum key_kind kind = conf_key_kind(text);

	conf->whole |= kind == KEY_CLUSTER;
	conf->cluster_names +=
		kind == KEY_CLUSTER && !strncasecmp(text, "Cl", 2);
	conf->has_slurm_key |= conf_key_leads(kind) && kind != KEY_GLOBAL;
	conf->has_ticket_key |= kind == KEY_TICKET;
	if (!conf->first_known &&
	    (conf->has_slurm_key || conf->has_ticket_key ||
	     (strcspn(text, BLANKS "=") == strlen(CAPTURE_FORMAT_KEY) &&
	      !strncasecmp(text, CAPTURE_FORMAT_KEY,
			   strlen(CAPTURE_FORMAT_KEY)))))
		conf->first_known = number;
}

static int ignore_entry(const struct conf_entry *entry, void *context,
			struct diag *err)
{
	(void)entry, (void)context, (void)err;
	return 0;
}

/* Add a text after enough blank lines to keep its number. */
static int add_at(struct buffer *out, size_t *lines, const struct buffer *text,
		  size_t number, struct diag *err)
{
	for (; *lines + 1 < number; ++*lines)
		if (buffer_add(out, "\n", 1, err) < 0)
			return -1;
	for (const char *at = text->text; at; at = strchr(at + 1, '\n'))
		++*lines;
	if (buffer_add(out, text->text, text->length, err) < 0)
		return -1;
	return buffer_add(out, "\n", 1, err);
}

static int close_line(struct conf_text *conf, struct diag *err)
{
	struct conf_line *open = &conf->open;
	const struct buffer *text = &open->text;
	enum key_kind kind;
	size_t none = 0;
	bool empty = !open->last || open->commented_out;

	open->last = 0;
	if (empty)
		return 0;
	if (strstr(text->text, "\\\n") ||
	    !conf_parse(text->text, text->length, "", ignore_entry, NULL,
			NULL)) {
		classify(conf, text->text, open->first);
		return add_at(&conf->text, &conf->lines, text, open->first,
			      err);
	}
	/* It is prose, or else a fault: the rest of the input will tell. */
	kind = conf_key_kind(text->text);
	if (!conf->lost_line && (kind == KEY_RECORD || kind == KEY_SLURM))
		conf->lost_line = open->first;
	return conf->doubtful.text
		       ? 0
		       : add_at(&conf->doubtful, &none, text, open->first, err);
}

/* As a terminal showed it, with the marks that quoting has added since. */
static size_t width_of(const char *text)
{
	size_t quoting = strspn(text, "> ") * (*text == '>'), width = 0;

	for (text += quoting; *text; text++)
		width += *text == '\t' ? 8 - width % 8 : (*text & 0xc0) != 0x80;
	return quoting + width;
}

static int add_piece(struct conf_line *open, const char *seam, const char *text,
		     const struct offered_line *line, struct diag *err)
{
	size_t length = conf_live_length(text), width = width_of(line->whole);

	open->in_comment = text[length];
	while (length && isblank((unsigned char)text[length - 1]))
		length--;
	open->last = line->number;
	open->quoting = *line->whole == '>' ? strspn(line->whole, "> ") : 0;
	open->tight =
		width &&
		!isblank((unsigned char)line->whole[strlen(line->whole) - 1]) &&
		(*seam || open->text.length || open->commented_out ||
		 line->marks <= open->quoting);
	if (width > open->wrap.widest)
		open->full_lines = 0;
	wrap_note(&open->wrap, width);
	open->full_lines += wrap_is_full(&open->wrap);
	if (buffer_add(&open->text, seam, strlen(seam), err) < 0)
		return -1;
	return buffer_add(&open->text, text, length, err);
}

static bool is_continued(const struct conf_line *open)
{
	return open->last && !open->commented_out && open->text.length &&
	       open->text.text[open->text.length - 1] == '\\';
}

/* A wrapped comment goes on with no # of its own. */
static void note_overflow(struct conf_text *conf,
			  const struct offered_line *line)
{
	const struct conf_line *open = &conf->open;
	enum key_kind kind = conf_pair_kind(line->text);
	size_t width = conf->flow.last_length + 1 + strcspn(line->text, BLANKS);
	bool may_be = conf->flow.in_comment &&
		      conf->flow.last_line + 1 == line->number &&
		      width > WRAP_LEAST;

	if (line->commented || !*line->text)
		return;
	if (line->labelled || !conf_is_line(line->text)) {
		conf->wrapped |= may_be && open->wrap.widest <= WRAP_MOST;
		conf->has_prose |= !may_be;
	} else if (may_be && (kind == KEY_SLURM || kind == KEY_RECORD) &&
		   width > conf->spilt_width) {
		conf->spilt_width = width;
		conf->spilt_line = line->number;
	}
}

/* Returns whether the line is more of the open one, or -1. */
static int extend_line(struct conf_text *conf, const struct offered_line *line,
		       struct diag *err)
{
	struct conf_line *open = &conf->open;
	const char *tail = line->text;
	enum seam seam;

	if (is_continued(open) && !line->commented)
		return add_piece(open, "\n", tail, line, err) < 0 ? -1 : 1;
	seam = conf_seam(open, line, &tail);
	if (seam == SEAM_DOUBTFUL && !conf->stump_line && !open->commented_out)
		conf->stump_line = line->number;
	if (seam != SEAM_BLANK && seam != SEAM_TIGHT)
		return 0;
	conf->wrapped = true;
	return add_piece(open, seam == SEAM_BLANK ? " " : "", tail, line, err) <
			       0
		       ? -1
		       : 1;
}

/* Returns 1 if the line is of the file and no comment, 0 if not, or -1. */
static int take_line(struct conf_text *conf, const struct offered_line *line,
		     const char *file, struct diag *err)
{
	struct conf_line *open = &conf->open;
	int status;

	if (conf->text.length + open->text.length + strlen(line->text) +
		    line->number >
	    LIMIT_CONF_BYTES + conf->lines)
		return conf->first_known && conf_is_line(line->text) &&
				       !line->commented && !line->labelled
			       ? diag_fail(err,
					   "%s: more than the limit of %zu "
					   "MiB of settings",
					   file, LIMIT_CONF_BYTES >> 20)
			       : 0;
	status = extend_line(conf, line, err);
	if (status)
		return status;
	note_overflow(conf, line);
	/* The daemons' logs quote settings, both present and past. */
	if (line->labelled)
		return 0;
	conf_flow_note(&conf->flow, line);
	if (close_line(conf, err) < 0)
		return -1;
	if (!line->commented && !conf_is_line(line->text))
		return 0;
	open->text.length = 0;
	open->first = line->number;
	open->commented_out = line->commented;
	if (add_piece(open, "", line->text, line, err) < 0)
		return -1;
	return !line->commented;
}

/* Take a line as it would be without its time, or else its first "# ". */
static int take_behind(struct line_reader *reader,
		       const struct offered_line *line, struct diag *err)
{
	struct offered_line bare = *line;
	char *hash = line->labelled ? NULL : strchr(line->whole, '#');

	if (hash && !isblank((unsigned char)hash[1])) {
		if (conf_pair_kind(line->text) == KEY_CLUSTER)
			reader->conf->hashed_line = line->number;
		return 0;
	}
	if (hash)
		bare = offered_line_of(hash + 2, line->number, false);
	bare.labelled = false;
	reader->conf->behind_hash |= hash && !bare.commented;
	return take_line(&reader->conf->behind, &bare, reader->draft->file,
			 err);
}

static int slurm_conf_line(struct line_reader *reader,
			   const struct offered_line *line, struct diag *err)
{
	int status;

	/* scontrol's reader holds it, and gives it back with its record. */
	if (reader->record.kind && reader->record.in_doubt &&
	    reader->record.last_line == line->number &&
	    !conf_is_line(line->text))
		return 0;
	if (!reader->conf && !(reader->conf = calloc(1, sizeof(*reader->conf))))
		return diag_no_memory(err);
	status =
		take_line(&reader->conf->plain, line, reader->draft->file, err);
	reader->has_settings |= status > 0;
	if (status || !(line->commented || line->labelled)) {
		reader->conf->behind.has_prose = true;
		return status;
	}
	return take_behind(reader, line, err) < 0 ? -1 : 0;
}

/* Among other listings, which may do without it, the loss is only a note. */
static int check_flow(struct line_reader *reader, struct conf_text *conf,
		      struct diag *err)
{
	struct draft *draft = reader->draft;
	bool sure;
	size_t line = conf_flow_loss(&conf->flow, &sure);
	struct diag loss;

	if (!line)
		return 0;
	diag_set(&loss,
		 "%s:%zu: this slurm.conf %s lost its line ends, so there is "
		 "no telling where its comments end; " CLEAN_CONF,
		 draft->file, line, sure ? "has" : "may have");
	conf->whole = false;
	if (sure && !reader->listings)
		return diag_fail(err, "%s", loss.text);
	if (sure || conf->has_slurm_key)
		return draft_note(draft, err, "%s.", loss.text);
	draft->unread = loss;
	return 0;
}

static int note_doubts(struct draft *draft, const struct conf_text *conf,
		       struct diag *err)
{
	if (conf->lost_line &&
	    draft_note(draft, err,
		       "%s:%zu begins like a line of slurm.conf, and was left "
		       "out: not all of it is Key=Value.",
		       draft->file, conf->lost_line) < 0)
		return -1;
	if (conf->stump_line &&
	    draft_note(draft, err,
		       "%s:%zu was left out, but may be the end of the value "
		       "above it; if so, " CLEAN_CONF ".",
		       draft->file, conf->stump_line) < 0)
		return -1;
	if (!conf->wrapped || conf->spilt_width <= conf->open.wrap.widest)
		return 0;
	return draft_note(
		draft, err,
		"%s:%zu was read, but lines were wrapped and it may "
		"be the end of the comment above it; if so, " CLEAN_CONF ".",
		draft->file, conf->spilt_line);
}

static int read_text(struct line_reader *reader, const struct conf_text *conf,
		     struct diag *err)
{
	bool alone = !reader->prose_line;
	struct draft *draft = reader->draft;
	bool ticket_conf = conf->has_ticket_key && !conf->has_slurm_key &&
			   !reader->listings;
	int before;

	if (conf->doubtful.text && alone && !reader->listings)
		return conf_parse(conf->doubtful.text, conf->doubtful.length,
				  draft->file, ignore_entry, NULL, err);
	if (note_doubts(draft, conf, err) < 0)
		return -1;
	reader->listings++;
	if (ticket_conf && !alone && !reader->prose_first)
		return ticket_conf_read(draft, reader->input, err);
	/* In a folder, a file may have come in through an Include already. */
	before = slurm_conf_mark_read(draft, draft->file);
	if (before)
		return before < 0 ? diag_no_memory(err) : 0;
	if (conf->whole && (alone || !conf->has_prose))
		draft->slurm_conf = draft->file;
	if (draft->slurm_conf == draft->file ||
	    input_is_named(reader->input, "slurm.conf"))
		draft->beside_ticket_conf = draft->file;
	return slurm_conf_parse(draft, conf->text.text, conf->text.length,
				draft->file, ticket_conf && alone, err);
}

/* A few such lines are commented out, or a daemon's log. So may be a whole file
 * that lies among others, or one that is there twice. */
static int read_behind(struct line_reader *reader, struct diag *err)
{
	struct draft *draft = reader->draft;
	struct conf_text *conf = &reader->conf->behind;
	const char *mark =
		reader->conf->behind_hash ? "'# '" : "a time or label";
	bool whole = conf->whole && conf->first_known < conf->lines;

	if (!whole || conf->cluster_names > 1 ||
	    (draft->in_folder &&
	     !input_is_named(reader->input, "slurm.conf"))) {
		diag_set(&draft->unread,
			 "%s:%zu: these lines of slurm.conf stand behind %s, "
			 "so there is no telling whether they are in force, "
			 "and they were left out; " CLEAN_CONF,
			 draft->file, conf->first_known, mark);
		return whole ? draft_note(draft, err, "%s.", draft->unread.text)
			     : 0;
	}
	if (check_flow(reader, conf, err) < 0 ||
	    (reader->conf->behind_hash &&
	     draft_note(draft, err,
			"%s:%zu: a whole slurm.conf stands behind '# ', and "
			"was read without it.",
			draft->file, conf->first_known) < 0))
		return -1;
	return read_text(reader, conf, err);
}

static int slurm_conf_end(struct line_reader *reader, struct diag *err)
{
	struct conf_state *conf = reader->conf;

	if (!conf)
		return 0;
	if (close_line(&conf->plain, err) < 0 ||
	    close_line(&conf->behind, err) < 0)
		return -1;
	if (!conf->plain.first_known && conf->behind.has_slurm_key &&
	    !conf->plain.flow.crowded_line)
		return read_behind(reader, err);
	if (conf->hashed_line)
		diag_set(&reader->draft->unread,
			 "%s:%zu: every setting of this slurm.conf is "
			 "commented out; " CLEAN_CONF,
			 reader->draft->file, conf->hashed_line);
	if (check_flow(reader, &conf->plain, err) < 0)
		return -1;
	return conf->plain.first_known ? read_text(reader, &conf->plain, err)
				       : 0;
}

static void release_text(struct conf_text *conf)
{
	buffer_release(&conf->text);
	buffer_release(&conf->open.text);
	buffer_release(&conf->doubtful);
}

static void slurm_conf_release(struct line_reader *reader)
{
	if (!reader->conf)
		return;
	release_text(&reader->conf->plain);
	release_text(&reader->conf->behind);
	free(reader->conf);
}

const struct line_format slurm_conf_format = { true, slurm_conf_line,
					       slurm_conf_end,
					       slurm_conf_release };
