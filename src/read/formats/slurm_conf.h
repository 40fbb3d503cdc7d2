/* The parts of the reader of slurm.conf and ticket.conf. conf_lines.c finds
 * their lines in a text, conf_wrap.c mends those that were broken, conf_flow.c
 * tells whether they have run together, and slurm_conf.c reads the result. */
#ifndef READ_FORMATS_SLURM_CONF_H
#define READ_FORMATS_SLURM_CONF_H

#include <stdbool.h>
#include <stddef.h>

#include "read/formats/line_format.h"

#define LIMIT_CONF_BYTES ((size_t)16 << 20)

/* What a message tells people to use in place of a damaged slurm.conf. */
#define CLEAN_CONF                                                             \
	"use the output of 'scontrol show config', or the file as it is"

enum key_kind {
	KEY_OTHER,
	KEY_RECORD,  /* begins the line of nodes or of a partition */
	KEY_MEMBER,  /* only such a line has it, and it bears on priorities */
	KEY_DETAIL,  /* only such a line has it */
	KEY_CLUSTER, /* every whole slurm.conf has one */
	KEY_SLURM,   /* a priority setting of slurm.conf */
	KEY_GLOBAL,  /* another that is sure to have a line of its own */
	KEY_TICKET,
};

/* Of the key that begins a text, in any letter case. */
enum key_kind conf_key_kind(const char *text);

/* The same, but KEY_OTHER unless = follows. */
enum key_kind conf_pair_kind(const char *text);

/* Whether Slurm takes the key only at the start of a line. */
bool conf_key_leads(enum key_kind kind);

/* Whether a text begins as a line of these files does. */
bool conf_is_line(const char *text);

/* The length of a text up to its comment. */
size_t conf_live_length(const char *text);

/* The start of the word after the one at text, or else the end. */
const char *conf_next_word(const char *text);

/* A line that later ones may still add to. Start from zeros. */
struct conf_line {
	struct buffer text; /* without its comment */
	size_t first, last; /* line numbers; 0 if there is no line */
	bool commented_out; /* text is what followed the # */
	bool in_comment;    /* its last piece ended in one */
	bool tight;       /* that piece has no marks but >, and no blank last */
	size_t quoting;   /* the length of those marks */
	struct wrap wrap; /* of all lines so far */
	size_t full_lines;
};

enum seam {
	SEAM_NONE,     /* a line of its own */
	SEAM_BLANK,    /* broken off between words */
	SEAM_TIGHT,    /* broken off inside one */
	SEAM_DOUBTFUL, /* either that, or prose */
};

/* How next belongs to the line before it. *tail is what it would add. */
enum seam conf_seam(const struct conf_line *line,
		    const struct offered_line *next, const char **tail);

/* The signs that lines have run together. Start from zeros. */
struct conf_flow {
	size_t joined_line;  /* the first that Slurm would take for several */
	size_t hiding_line;  /* the first with a setting inside a comment */
	size_t amid_line;    /* the same, with other words before the setting */
	size_t crowded_line; /* the first with more than a comment would have */
	size_t after_line; /* the first with a setting right after a comment */
	size_t last_line, last_length;
	bool in_comment; /* the last line ended in one, or in its overflow */
	bool has_short_line; /* one that reflowing would have filled */
};

void conf_flow_note(struct conf_flow *flow, const struct offered_line *line);

/* The line where a comment may have swallowed settings, or 0. *sure says that
 * line ends were lost beyond doubt. */
size_t conf_flow_loss(const struct conf_flow *flow, bool *sure);

/* Add the settings, nodes and partitions of a text, with its includes. If
 * strict, only ticket.conf's and the priority settings may appear. */
int slurm_conf_parse(struct draft *draft, const char *text, size_t length,
		     const char *file, bool strict, struct diag *err);

/* Note that a file is being read. Returns whether it was before, or -1. */
int slurm_conf_mark_read(struct draft *draft, const char *path);

#endif
