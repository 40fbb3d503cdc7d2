/* From a command's arguments to a snapshot and its policies. */
#ifndef CLI_LOAD_H
#define CLI_LOAD_H

#include <stdbool.h>

#include "cli/command.h"
#include "core/policy.h"
#include "core/snapshot.h"
#include "util/diag.h"

struct fit;
struct trace;

/* What --policy and --set are to the command. */
enum load_settings {
	LOAD_AS_CHANGES, /* a change to the policy that made the figures */
	LOAD_AS_FACTS,   /* a part of that policy, which the fit is told */
};

struct loaded {
	struct snapshot *snapshot; /* as read */
	struct fit *fit;   /* has the completed model, which commands go by */
	struct policy own; /* the input's, given or inferred */
	struct policy changed; /* own, then --policy, then --set */
};

/* Read the inputs, or the live cluster if there are none, and fit them. Call
 * load_release() whatever the result. */
int load(struct loaded *loaded, const struct args *args,
	 enum load_settings settings, struct diag *err);
void load_release(struct loaded *loaded);

/* The fitting alone. loaded takes over the snapshot; NULL fails, with err as it
 * is. */
int load_fit(struct loaded *loaded, struct snapshot *snapshot,
	     const struct args *args, enum load_settings settings,
	     struct diag *err);

/* Append one log of jobs, with the columns that --column names. */
int load_trace(struct trace *trace, const char *path, const struct args *args,
	       struct diag *err);

/* The reading alone, with --map. The caller destroys the result. */
struct snapshot *load_snapshot(const struct args *args, struct diag *err);

/* Apply each --policy, then each --set. */
int load_apply_settings(struct policy *policy, const struct args *args,
			struct diag *err);

/* The same for one policy file, whatever option named it. */
int load_policy_file(struct policy *policy, const char *path, struct diag *err);

/* Whether --policy or --set was given. */
bool load_has_settings(const struct args *args);

/* Refuse a --partition that neither the model nor FairShareBy has. */
int load_check_partition(const struct model *model, const struct policy *policy,
			 const struct args *args, struct diag *err);

#endif
