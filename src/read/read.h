/* Reading a cluster's listings, however they were saved, into a snapshot.
 *
 * text/ turns a file, a pipe or a command's output into lines, and takes off
 * the HTML, Markdown or quotes that a paste has put around them.
 *
 * table/ finds headers among those lines and cuts the rows under them into
 * cells. It knows no command of Slurm: a format describes its columns to it.
 *
 * formats/ has a file for each listing. A table_format takes rows (sshare,
 * sprio, squeue, sacct, sacctmgr). Every other line is offered to each
 * line_format in turn (JSON, scontrol, a dump, pbsfs, slurm.conf). The lists of
 * both are in read.c.
 *
 * draft/ keeps what the formats find, each listing apart, so that the order of
 * the inputs does not matter. read_finish() then applies the settings, merges
 * the listings of the tree, and links each job to its association.
 *
 * live.c runs Slurm's commands and reads their output in the same way. logs/
 * reads finished jobs for simulate, slack and place, and uses no draft. */
#ifndef READ_READ_H
#define READ_READ_H

#include <stddef.h>

#include "core/snapshot.h"
#include "read/draft/map.h"
#include "read/text/input.h"
#include "util/diag.h"

/* The parts of a snapshot, until all of them are in. */
struct draft;

struct draft *read_begin(void);
void read_abandon(struct draft *draft);

/* Add all the listings in one input. Returns 1, 0 if it held none, or -1. */
int read_input(struct draft *draft, struct input *input, struct diag *err);

/* Add files, folders and "-". A named file with no listing is refused. */
int read_paths(struct draft *draft, const char *const *paths, size_t count,
	       struct diag *err);

/* Merge the parts. The draft is gone afterwards, whatever the result. */
struct snapshot *read_finish(struct draft *draft, struct diag *err);

#endif
