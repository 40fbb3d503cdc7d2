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

/* Text that lives as long as the result. */
const char *checker_text(struct checker *c, const char *format, ...)
	PRINTF_LIKE(2, 3);

void checker_find(struct checker *c, const char *message, const char *remedy);

/* Note an input that the check could not do without. what must outlive the
 * result; the first one is kept. */
void checker_lacks(struct checker *c, const char *what);

#define NEEDS_CONFIG "all of slurm.conf (or scontrol show config)"
#define NEEDS_PARTITIONS "the partitions (scontrol show partition)"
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

/* Whether a comma-separated list has this word, in any letter case. */
bool checker_list_has(const char *list, const char *word);

/* "a, b, c and 2 more". Start from a cleared one. */
#define NAMES_SHOWN 4
struct name_list {
	const char *shown[NAMES_SHOWN];
	size_t count;
};

void names_add(struct name_list *names, const char *name);
const char *names_text(struct checker *c, const struct name_list *names);

#endif
