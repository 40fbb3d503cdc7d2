/* The settings that the inputs state. */
#ifndef READ_DRAFT_STATED_SETTINGS_H
#define READ_DRAFT_STATED_SETTINGS_H

#include "read/draft/draft.h"

/* A later source overrides an earlier one. */
enum stated_by {
	BY_SLURM_CONF,
	BY_SPRIO,
	BY_CONFIG,
	BY_TICKET_CONF
};

/* A note, with the name of a file and that of a setting. */
#define STATED_FILE_DIFFERS                                                    \
	"%.200s differs in %s from the policy that the controller runs, "      \
	"which is the one used here. To try the file, give it with --policy."

int stated_add(struct draft *draft, enum stated_by by, const char *key,
	       const char *value, struct origin origin, struct diag *err);

/* The value that was given last, or NULL. */
const char *stated_last(const struct draft *draft, const char *key);

/* Fill the snapshot's settings and policy. */
int stated_apply(struct draft *draft, struct diag *err);

#endif
