/* What is wrong with a policy. */
#ifndef CMD_CHECK_CHECK_H
#define CMD_CHECK_CHECK_H

#include <stdbool.h>
#include <stddef.h>

#include "core/policy.h"
#include "core/score/scores.h"
#include "core/snapshot.h"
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
	bool ignore[CHECK_COUNT];
};

struct checks {
	struct finding *findings; /* in the order of enum check_id */
	size_t count, room;
	enum check_outcome outcome[CHECK_COUNT];
	const char *needs[CHECK_COUNT]; /* what OUTCOME_NOT_RUN lacked */
	struct pool *pool;
};

/* Call checks_release() whatever the result. */
int checks_run(struct checks *checks, const struct check_input *input,
	       struct diag *err);
void checks_release(struct checks *checks);

size_t checks_with(const struct checks *checks, enum check_outcome outcome);

#endif
