/* From options to a what-if, for any command that offers one. */
#ifndef CMD_WHATIF_ASK_H
#define CMD_WHATIF_ASK_H

#include <stdbool.h>

#include "analysis/edit.h"
#include "analysis/scenario.h"
#include "cli/command.h"
#include "cli/load.h"
#include "cmd/whatif/answer.h"
#include "cmd/whatif/solve.h"
#include "cmd/whatif/whatif.h"

/* Entries for a table of options. */
/* clang-format off */
#define CHANGE_OPTIONS \
	{"shares", 0, "NAME=[+-]N", "set, raise or lower its shares; or 'parent'"}, \
	{"usage", 0, "NAME=[+-]N[%]", "the same for its RawUsage, or scale that"}, \
	{"add-account", 0, "[PARENT/]NAME", "add an account; may go on ,shares=N,usage=N"}, \
	{"add-user", 0, "ACCOUNT/USER", "add a user; likewise"}, \
	{"remove", 0, "NAME", "remove an account or user, with its jobs"}, \
	{"add-job", 0, "NAME", "queue a job; may go on ,partition=P,gpus=N,..."}, \
	{"remove-job", 0, "ID", "cancel a job"}, \
	{"hold", 0, "ID", "hold a job"}, \
	{"release", 0, "ID", "release a held job"}, \
	{"charge", 0, "NAME,time=T", "charge a planned job; likewise"}, \
	{"limit", 0, "OWNER:LIMIT=VALUE", "change a limit, as in vision:GrpTRES=gres/gpu=8"}, \
	{"scenario", 0, "FILE", "make the changes in a scenario file"}
/* clang-format on */

/* Whether any of CHANGE_OPTIONS was given. */
bool ask_has_changes(const struct args *args);

/* The changes that the options make, and the policy after them: the input's
 * own, then the scenario's settings, then --policy and --set. scenario must be
 * cleared, and released whatever the result. */
int ask_changes(struct scenario *scenario, struct policy *policy,
		const struct loaded *loaded, const struct args *args,
		struct diag *err);

/* Refers to loaded and args. Release it whatever the result. */
struct asked_whatif {
	struct whatif_answer answer; /* the result */
	struct scenario scenario;
	struct whatif *whatif;
	struct solution solution;
};

/* Reads CHANGE_OPTIONS, and --solve with --pass and --partition. */
int ask_whatif(struct asked_whatif *asked, const struct loaded *loaded,
	       const struct args *args, struct diag *err);
void ask_whatif_release(struct asked_whatif *asked);

#endif
