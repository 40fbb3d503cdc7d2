/* What the single checks share. Private to check*.c. */
#ifndef CMD_CHECK_CHECKER_H
#define CMD_CHECK_CHECKER_H

#include <stdbool.h>
#include <stddef.h>

#include "cmd/check/check.h"
#include "core/formula/formula.h"

struct checker {
	const struct check_input *input;
	const struct model *model;
	const struct policy *policy;
	const struct algorithm_traits *traits;
	const struct scorer *scorer;
	const struct formula_input *reads; /* the formula's inputs */
	size_t read_count;

	struct checks *result;
	enum check_id current;
	bool failed; /* memory ran out */
};

/* Each either finds something, says what it lacks, or passes in silence. */
#define CHECK(name, id, error, summary) void check_##name(struct checker *c);
#include "cmd/check/checks.def"
#undef CHECK

/* Fill in the advice. */
void checker_advise(struct checker *c);

/* Text that lives as long as the result. */
const char *checker_text(struct checker *c, const char *format, ...)
	PRINTF_LIKE(2, 3);

/* Report a finding, and then its remedy, in whole sentences. */
void checker_find(struct checker *c, const char *format, ...) PRINTF_LIKE(2, 3);
void checker_remedy(struct checker *c, const char *format, ...)
	PRINTF_LIKE(2, 3);

/* Note an input that the check could not do without. what must outlive the
 * result; the first one is kept. */
void checker_lacks(struct checker *c, const char *what);

#define NEEDS_CONFIG "all of slurm.conf (or scontrol show config)"
#define NEEDS_PARTITIONS "the partitions (scontrol show partition)"
#define NEEDS_NODES "the nodes (scontrol show node)"
#define NEEDS_QOS "the QOS table (sacctmgr -P show qos)"
#define NEEDS_TREE "shares and usage (sshare -al)"
#define NEEDS_JOBS "the waiting jobs (scontrol show job)"

/* Whether a term is known to weigh anything. If its weight is unknown, the
 * check lacks it. */
bool checker_weighs(struct checker *c, enum term term);

/* The same for fairshare, by its weight or through the formula. */
bool checker_uses_fairshare(struct checker *c);

bool checker_formula_reads(const struct checker *c, enum formula_source source);

/* Whether the tree can be ranked; if not, the check lacks it. */
bool checker_has_tree(struct checker *c);

/* Whether the input lists all partitions, or all QOS, and not just those that
 * its jobs are in. If not, the check lacks them. */
bool checker_has_partitions(struct checker *c);
bool checker_has_qos(struct checker *c);

/* A value from slurm.conf: "" if it is known not to be set. NULL if the input
 * does not say, and the check lacks it. */
const char *checker_setting(struct checker *c, const char *key);

/* The figure of NAME=FIGURE in a setting that is a list, such as
 * SchedulerParameters; 0 if it is not there. */
double checker_parameter(struct checker *c, const char *key, const char *name);

/* Whether the policy's value of a setting is more than a guess: it is stated,
 * or the whole configuration leaves it out. checker_needs() also makes the
 * check lack it otherwise. */
bool checker_knows(const struct checker *c, const char *key);
bool checker_needs(struct checker *c, const char *key);

/* Whether the input shows that the cluster keeps no accounts. */
bool checker_lacks_accounting(struct checker *c);

/* Whether a partition can start jobs: it is neither down nor inactive. */
bool checker_runs_jobs(const struct checker *c, int partition);

/* The longest time limit of any partition or job; 0 seconds if none is known.
 */
struct longest {
	double secs;
	const char *kind, *name; /* "the MaxTime of partition", "gpu" */
};

struct longest checker_longest_limit(struct checker *c);

/* The priorities of all partitions, QOS or associations, the last with or
 * without the accounts. NAN if none is known. */
struct priority_range {
	double least, most;
	size_t unknown;
};
struct priority_range checker_priorities(const struct model *model,
					 enum term term, bool accounts);

/* The setting that lets a job preempt by its priority, in words; or NULL. */
const char *checker_priority_preemption(struct checker *c);

/* A remedy: to put a setting into ticket.conf, and to install the plugin if the
 * cluster runs another. */
const char *checker_set_remedy(struct checker *c, const char *setting);

/* "a, b, c and 2 more". Start from a cleared one. */
#define NAMES_SHOWN 4
struct name_list {
	const char *shown[NAMES_SHOWN];
	size_t count;
};

void names_add(struct name_list *names, const char *name);
const char *names_text(struct checker *c, const struct name_list *names);

#endif
