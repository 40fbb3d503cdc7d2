/* What the readers of Slurm's formats share. Each adds to a draft, in whatever
 * order the inputs come, and read_finish() then makes one snapshot of it:
 *
 * 1. stated_settings.c applies the settings, with the controller's own word
 *    after that of slurm.conf.
 * 2. node.c and cluster.c add the nodes up into partitions.
 * 3. tree_merge.c makes one tree of all its listings. Each was arranged when it
 *    ended: by its parents' names (tree_listing.c), its indentation
 *    (tree_by_indent.c) or, where that is lost, its figures (tree_by_usage.c).
 * 4. job_details.c joins what scontrol, squeue and sacct say of a job to its
 *    rows of sprio (job_rows.c).
 * 5. map.c completes cut names from --map, and job_resolve.c links each job to
 *    its association, partition and QOS. */
#ifndef READ_DRAFT_DRAFT_H
#define READ_DRAFT_DRAFT_H

#include <stdbool.h>
#include <stddef.h>

#include "core/snapshot.h"
#include "read/draft/names.h"
#include "read/table/rows.h"
#include "util/diag.h"

#define LIMIT_NAME_BYTES 1024
#define LIMIT_TRES 1000   /* kinds */
#define LIMIT_NAMED 10000 /* partitions, and QOS */
#define LIMIT_NODES 1000000

#define CLEAN_SSHARE "sshare -a -l -m -P"
#define CLEAN_SPRIO "sprio -o \"%i|%r|%u|%Y|%S|%A|%B|%F|%J|%P|%Q|%N|%T\""

struct map_rule;
struct tree_listing;
struct job_row;
struct job_details;
struct stated;
struct draft_node;
struct partition_source;

struct draft {
	struct snapshot *snapshot;
	struct model *model;
	const char *file;    /* the input being read, in the model's pool */
	int table;           /* counts the tables of all inputs */
	const char *cluster; /* from a "CLUSTER:" line */
	bool in_folder;      /* the input was not asked for by name */
	int capture_format;  /* or 0 */
	bool in_utc;         /* so are the times that name no zone */
	bool taken_is_absolute;
	struct diag
		side_fault; /* of the first row of a side listing left out */
	size_t side_faults;
	struct diag unread; /* why it may have given nothing, or empty */

	struct tree_listing *trees;
	size_t tree_count, tree_room;

	struct job_row *job_rows; /* beside the model's jobs */
	size_t job_row_room;
	struct name_table job_ids; /* empty while the ids rise */
	struct job_details *details;
	size_t detail_count, detail_room;
	struct name_table detail_ids;

	struct stated *stated;
	size_t stated_count, stated_room;
	struct name_table conf_files;
	const char *slurm_conf;         /* the path of a whole one */
	const char *beside_ticket_conf; /* that, or a file of that name */
	bool lacks_node_groups; /* there was no room to list their partitions */

	struct draft_node *nodes;
	size_t nodes_named; /* repeats included */
	size_t node_count, node_room;
	struct name_table node_names;
	struct partition_source *sources; /* beside the model's partitions */
	size_t source_room;
	struct name_table partition_names, qos_names;

	struct tres_list *tres_lists;
	size_t tres_list_count, tres_list_room;
	struct name_table tres_texts;

	bool lists_only_limits; /* the table of associations under way does */
	struct restrictions *restrictions; /* NULL until there are some */

	struct map_rule *rules;
	size_t rule_count, rule_room;
};

/* Replace *name by the model's copy; an empty name or NULL becomes NULL. */
int draft_name(struct draft *draft, const char **name, struct diag *err);

/* A complete list of amounts; equal texts share one. */
int draft_tres(struct draft *draft, const char *text, struct tres_list *list,
	       struct diag *err);

/* The same for the first length bytes of a text. */
int draft_tres_part(struct draft *draft, const char *text, size_t length,
		    struct tres_list *list, struct diag *err);

/* The index of a TRES, which is added if it is new; or -1. */
int draft_tres_id(struct draft *draft, const char *name, struct diag *err);
int draft_check_tres_count(size_t count, struct diag *err);

/* The same for the items of a list, which may be NULL. */
int draft_check_tres_list(const char *list, struct diag *err);

/* Fail, naming the limit, if there are too many. */
int draft_check_assocs(size_t count, struct diag *err);
int draft_check_jobs(size_t count, struct diag *err);

/* What a snapshot's records point to is the readers' own, and theirs to change.
 */
void *draft_writable(const void *pointer);

/* Whether a name ends in Slurm's mark of a cut one. */
bool name_is_marked(const char *name);

/* A figure that was rounded, or cut, to its last digit. */
struct figure figure_rounded(struct printed printed);
struct figure figure_cut(struct printed printed);

/* Whether both could stand for one number. An unknown one agrees with any. */
bool figures_agree(const struct figure *a, const struct figure *b);

/* Keep the sharper of two listings of a figure. Returns false, leaving *kept as
 * it is, if they disagree. */
bool figure_merge(struct figure *kept, const struct figure *other);

/* Record such a disagreement, about "COLUMN of SUBJECT". One that a capture
 * hands down has origins without lines. */
int draft_conflict(struct draft *draft, struct conflict conflict,
		   const char *column, const char *subject, struct diag *err);

/* snapshot_note() with a failure message. */
#define draft_note(draft, err, ...)                                            \
	(snapshot_note((draft)->snapshot, __VA_ARGS__) < 0                     \
		 ? diag_no_memory(err)                                         \
		 : 0)

/* Put "FILE:LINE: " before the message in err. Worth -1. */
#define origin_wrap(origin, err)                                               \
	diag_wrap(err, "%s:%zu", (origin).file, (origin).line)
#define origin_fail(origin, err, ...)                                          \
	(diag_set(err, __VA_ARGS__), origin_wrap(origin, err))

#endif
