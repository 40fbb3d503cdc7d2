/* The formats that are not tables. Each is offered the lines that the table
 * reader has no use for. */
#ifndef READ_SCAN_H
#define READ_SCAN_H

#include <stdbool.h>
#include <stddef.h>

#include "read/draft.h"
#include "read/feed.h"
#include "read/input.h"

struct json_scan;
struct conf_scan;

enum record_kind {
	RECORD_NONE,
	RECORD_JOB,
	RECORD_PARTITION,
	RECORD_NODE
};

/* The reading of one input. Start from zeros but for the first two. */
struct scan {
	struct draft *draft;
	struct input *input;
	size_t listings;   /* about how many it has held */
	size_t prose_line; /* the first that nobody knew, or 0 */
	bool prose_first;  /* it came before any setting */

	/* A record of scontrol's, which may take many lines. */
	enum record_kind record_kind;
	struct buffer record;
	size_t record_line;
	bool record_commented;
	bool in_config;

	/* A tree whose rows are still coming, by sacctmgr dump or by pbsfs. */
	bool in_tree;
	const char *dump_cluster, *dump_parent;
	struct names pbs_groups;

	struct json_scan *json;
	struct conf_scan *conf;
};

/* A line, as it is and without quoting marks, line number and indentation. */
struct scan_line {
	char *whole, *text;
	bool commented; /* one of the marks was # */
	size_t number;
};

/* Each returns 1 if the line was its own, 0 if not, or -1. */
int json_line(struct scan *scan, const struct scan_line *line,
	      struct diag *err);
int scontrol_line(struct scan *scan, const struct scan_line *line,
		  struct diag *err);
int dump_line(struct scan *scan, const struct scan_line *line,
	      struct diag *err);
int pbsfs_line(struct scan *scan, const struct scan_line *line,
	       struct diag *err);
int slurm_conf_line(struct scan *scan, const struct scan_line *line,
		    struct diag *err);

/* Each finishes what its format has under way, if anything. */
int json_end(struct scan *scan, struct diag *err);
int scontrol_end(struct scan *scan, struct diag *err);
int scan_end_tree(struct scan *scan, struct diag *err);
int slurm_conf_end(struct scan *scan, struct diag *err);

void json_release(struct scan *scan);
void slurm_conf_release(struct scan *scan);

/* Read a whole input as a ticket.conf, refusing all that is not. */
int ticket_conf_read(struct draft *draft, struct input *input,
		     struct diag *err);

/* If a slurm.conf says priority/ticket, read the ticket.conf beside it. */
int ticket_conf_find(struct draft *draft, struct diag *err);

#endif
