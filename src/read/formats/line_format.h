/* The formats that are not tables. Each is offered the lines that the table
 * reader has no use for.
 *
 * read.c takes the quoting marks off such a line, and offers it to each
 * line_format until one knows it. A format keeps what it has under way in the
 * line_reader, because a record may take many lines. It adds the record to the
 * draft when the next one begins, or when the input ends.
 *
 * To add a listing of this kind, define a line_format and list it in read.c.
 * Tables have a table_format (table_format.h) in the same way. */
#ifndef READ_FORMATS_LINE_FORMAT_H
#define READ_FORMATS_LINE_FORMAT_H

#include <stdbool.h>
#include <stddef.h>

#include "read/draft/draft.h"
#include "read/text/input.h"
#include "read/text/lines.h"
#include "read/text/wrap.h"

struct json_state;
struct conf_state;
struct pairs;

enum record_kind {
	RECORD_NONE,
	RECORD_JOB,
	RECORD_PARTITION,
	RECORD_NODE,
	RECORD_RESERVATION,
	RECORD_CONFIG, /* one setting, or all that have lost their line ends */
};

/* A record of scontrol's or an entry of a dump, which may take many lines. */
struct record {
	enum record_kind kind;
	struct buffer text;
	size_t line, last_line;
	struct wrap wrap;
	/* How its first line began. */
	char prefix[PREFIX_MAX];
	bool commented;
	size_t indent;
	bool in_doubt; /* it may be of a slurm.conf */
	size_t sure;   /* the length without last lines that may be prose */
	size_t lines, full_lines;
	size_t widest_from; /* where the first of the full lines ends */
};

/* The reading of one input. Start from zeros but for the first two. */
struct line_reader {
	struct draft *draft;
	struct input *input;
	size_t listings;   /* about how many it has held */
	size_t prose_line; /* the first that nobody knew, or 0 */
	bool prose_first;  /* it came before any setting */
	bool has_settings;
	size_t ruler_line; /* the last that had only dashes, or 0 */

	struct record record, entry;
	bool in_config, config_flows;

	/* A tree whose rows are still coming, by sacctmgr dump or by pbsfs. */
	bool in_tree;
	bool in_dump_sample; /* the examples with which a dump begins */
	const char *dump_cluster, *dump_parent;
	struct name_table pbs_groups;

	struct assoc_mgr_state *assoc_mgr;
	struct json_state *json;
	bool in_json_list; /* all lines are then the JSON's, as they are */
	struct conf_state *conf;
};

/* A line, as it is and without quoting marks, line number, stamp and
 * indentation. */
struct offered_line {
	char *whole, *text;
	bool commented; /* one of the marks was # */
	bool labelled;  /* a time, or a word of prose, came before it */
	size_t marks;   /* their length */
	size_t indent;  /* the blanks before text */
	size_t number;
};

/* With stamped, what a log puts before its lines counts as marks too. */
struct offered_line offered_line_of(char *whole, size_t number, bool stamped);

bool text_begins_with(const char *text, const char *start);

/* Begin a record with a line. */
int record_begin(struct record *record, enum record_kind kind,
		 const struct offered_line *line, struct diag *err);

/* A further line without the marks of the first. Where that had none, what
 * looks like them is the end of a word. */
const char *record_text_of(const struct record *record,
			   const struct offered_line *line);

/* Add such a text, after seam. */
int record_add(struct record *record, const char *seam, const char *text,
	       const struct offered_line *line, struct diag *err);

/* Refuse a line that holds listings of several kinds. Of other damage that no
 * reader mends, leave the cause in the draft's unread. */
int damage_check(struct line_reader *reader, const struct offered_line *line,
		 struct diag *err);

struct line_format {
	bool stamped; /* see offered_line_of() */
	/* Returns 1 if the line was its own, 0 if not, or -1. */
	int (*line)(struct line_reader *reader, const struct offered_line *line,
		    struct diag *err);
	/* At the end of the input: finish what is under way. May be NULL. */
	int (*end)(struct line_reader *reader, struct diag *err);
	/* Free its part of the reader, whatever the result. May be NULL. */
	void (*release)(struct line_reader *reader);
};

extern const struct line_format json_format, scontrol_format, dump_format;
extern const struct line_format pbsfs_format, slurm_conf_format;
extern const struct line_format assoc_mgr_format;

/* Another listing begins: finish the record, the entry of a dump, or the tree
 * that is under way, if any. */
int scontrol_end(struct line_reader *reader, struct diag *err);
int dump_end(struct line_reader *reader, struct diag *err);
int line_reader_end_tree(struct line_reader *reader, struct diag *err);

/* The parts of scontrol's reader. The texts are cut up in place. */
int scontrol_read_record(struct line_reader *reader, enum record_kind kind,
			 char *text, struct diag *err);
int scontrol_read_pairs(struct line_reader *reader, enum record_kind kind,
			const struct pairs *pairs, struct diag *err);
int config_line(struct line_reader *reader, const struct offered_line *line,
		struct diag *err);
int config_read(struct line_reader *reader, char *text, struct diag *err);

/* Read a whole input as a ticket.conf, refusing all that is not. */
int ticket_conf_read(struct draft *draft, struct input *input,
		     struct diag *err);

/* If a slurm.conf says priority/ticket, read the ticket.conf beside it. */
int ticket_conf_find(struct draft *draft, struct diag *err);

#endif
