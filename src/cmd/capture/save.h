/* Writing a snapshot in Slurm's own formats, so that reading gives it back.
 * Only what the snapshot holds is written: no job name, comment or path.
 *
 * command.c saves a live cluster's listings as Slurm printed them, unless they
 * are to be changed. Otherwise it reads the inputs into a snapshot, lets
 * anonymize.c rename it with the aliases of alias.c, and writes it with the
 * functions below. Either way folder.c makes the files, all or none, and the
 * manifest comes last. answer.c says what was saved. */
#ifndef CMD_CAPTURE_SAVE_H
#define CMD_CAPTURE_SAVE_H

#include <stdio.h>

#include "core/limits/rules.h"
#include "core/snapshot.h"

/* Each writes nothing if the snapshot has nothing for it, and returns -1 when
 * memory runs out. The snapshot must not have been fitted. */
int save_sshare(FILE *out, const struct snapshot *snapshot);
int save_assocs(FILE *out, const struct snapshot *snapshot);
int save_sprio(FILE *out, const struct snapshot *snapshot);
int save_jobs(FILE *out, const struct snapshot *snapshot);
int save_partitions(FILE *out, const struct snapshot *snapshot);
int save_nodes(FILE *out, const struct snapshot *snapshot);
int save_qos(FILE *out, const struct snapshot *snapshot);
int save_config(FILE *out, const struct snapshot *snapshot);
int save_ticket_conf(FILE *out, const struct snapshot *snapshot);
int save_limits(FILE *out, const struct snapshot *snapshot);
int save_reservations(FILE *out, const struct snapshot *snapshot);

/* Further pairs for a record. */
void save_partition_rules(FILE *out, const struct partition_rules *rules);
void save_host_state(FILE *out, const struct model *model,
		     const struct host_state *state);
void save_job_rules(FILE *out, const struct model *model,
		    const struct job *job);

/* Further cells for a QOS's row, under these headings and perhaps Preempt. */
#define QOS_RULE_HEADINGS                                                      \
	"|Flags|LimitFactor|PreemptMode|PreemptExemptTime|GraceTime"
void save_qos_rules(FILE *out, const struct qos_rules *rules, bool preempts);

/* The names that singletons wait on, of which so many are told apart. */
#define SERIES_MAX 256

struct job_series {
	uint32_t keys[SERIES_MAX];
	size_t count;
};

void job_series_find(struct job_series *series, const struct model *model);

/* A number from 1 in place of such a name; 0 for any other. */
size_t job_series_of(const struct job_series *series, const struct job *job);

/* "cpu=4,mem=2048", with each amount times scale. */
void save_tres(FILE *out, const struct model *model,
	       const struct tres_list *list, double scale);

/* As Slurm prints a time in UTC; "Unknown" if it is not finite. */
void save_time(FILE *out, double secs);

/* A cell that may hold a | or a quote. */
void save_cell(FILE *out, int indent, const char *text, bool mark_as_cut);

/* " KEY=TEXT", unless the text is NULL or empty. */
void save_text_pair(FILE *out, const char *key, const char *text);

/* The manifest: with the snapshot's times, and what the listings
 * cannot say. */
void save_manifest(FILE *out, const struct snapshot *snapshot);

/* A further line for it, if the listings are rewritten. */
void save_conflict(FILE *out, const struct snapshot *snapshot);

#endif
