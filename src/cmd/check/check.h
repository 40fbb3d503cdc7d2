/* What is wrong with a policy.
 *
 * checks.def lists the checks. checks_run() calls the function of each, in
 * check_*.c, with a struct checker (checker.h): the snapshot, the policy to
 * judge, and the scores under it. A check reports findings, each with a remedy,
 * or names the input that it lacks, or passes in silence. It never takes a
 * default for a setting that the input may merely have left out.
 *
 * checking.c makes the checks' input from a command's arguments, and answer.c
 * writes the result as text, as JSON and into a page; report uses both too. A
 * new check takes a line in checks.def, a function, and an entry in the man
 * page. */
#ifndef CMD_CHECK_CHECK_H
#define CMD_CHECK_CHECK_H

#include <stdbool.h>
#include <stddef.h>

#include "core/policy.h"
#include "core/score/scores.h"
#include "core/snapshot.h"
#include "fit/fit.h"
#include "util/diag.h"
#include "util/pool.h"

enum check_id {
#define CHECK(name, id, error, summary) CHECK_##name,
#include "cmd/check/checks.def"
#undef CHECK
	CHECK_COUNT,
};

struct check_kind {
	const char *id;
	bool error; /* a setting does not do what it says; else a warning */
	const char *summary;
};

const struct check_kind *check_kind(enum check_id check);

/* By its stable id; -1, with a suggestion, if there is none. */
int check_find(const char *id, struct diag *err);

struct finding {
	enum check_id check;
	const char *message, *remedy; /* whole sentences */
};

enum check_outcome {
	OUTCOME_PASSED, /* or it does not apply to this policy */
	OUTCOME_FOUND,
	OUTCOME_NOT_RUN, /* the input is too thin to run all of it */
	OUTCOME_IGNORED,
};

struct check_input {
	const struct snapshot *snapshot;
	const struct model *model; /* the snapshot's, or a changed copy */
	const struct policy *policy;
	const struct policy *old;    /* what it replaces; NULL if nothing */
	const struct scores *scores; /* of model under policy */
	bool algorithm_known;        /* it is more than a default */
	bool type_set;               /* --set gives PriorityType */
	bool ignore[CHECK_COUNT];
	const struct fit *fit;       /* of the snapshot */
	const struct limits *limits; /* its, or a changed copy; or NULL */
};

#define ADVICE_MAX 4

struct checks {
	struct finding *findings; /* in the order of enum check_id */
	size_t count, room;
	enum check_outcome outcome[CHECK_COUNT];
	const char *needs[CHECK_COUNT]; /* what OUTCOME_NOT_RUN lacked */
	/* On a cluster with GPUs, the settings of the recommended policy that
	 * this one lacks, as Key=Value. They are advice, and no findings. */
	const char *advice[ADVICE_MAX];
	size_t advice_count;
	struct pool *pool;
};

/* Call checks_release() whatever the result. */
int checks_run(struct checks *checks, const struct check_input *input,
	       struct diag *err);
void checks_release(struct checks *checks);

size_t checks_with(const struct checks *checks, enum check_outcome outcome);

#endif
