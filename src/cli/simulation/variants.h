/* From options to the policies that simulate, tune and boundary try. */
#ifndef CLI_SIMULATION_VARIANTS_H
#define CLI_SIMULATION_VARIANTS_H

#include <stddef.h>

#include "cli/command.h"
#include "cli/load.h"
#include "analysis/simulation/simulation.h"
#include "core/snapshot.h"
#include "sim/engine/rules.h"
#include "util/diag.h"

/* The weights where nothing states any. */
#define RECOMMENDED_FAIRSHARE 100000
#define RECOMMENDED_AGE 10000

/* Entries for a command's table of options. */
#define BACKFILL_OPTIONS                                                       \
	{ "backfill", 0, "KIND",                                               \
	  "conservative (default), easy, none or greedy" },                    \
	{                                                                      \
		"depth", 0, "N",                                               \
			"how many jobs conservative backfill plans (500)"      \
	}

/* The input's policy and scheduler, as the options change them: all the steps
 * from here to rules_complete(). */
int rules_from_input(struct rules *rules, const struct loaded *loaded,
		     const struct args *args, struct diag *err);

/* Given rules->policy, set the rest as the snapshot's slurm.conf has it:
 * SchedulerType, bf_window, bf_max_job_test and priority/basic. -1 when memory
 * runs out. */
int rules_follow_site(struct rules *rules, struct snapshot *snapshot);

/* After the policy has changed: order by submission under priority/basic, and
 * by priority once it is another plugin's or has a key of ticket.conf. */
void rules_follow_plugin(struct rules *rules);

/* Apply --order, --backfill and --depth to rules, which holds the defaults. */
int rules_from_args(struct rules *rules, const struct args *args,
		    struct diag *err);

/* Fill in weights: the recommended ones if nothing states any, and for unknown
 * ones a guess, with a note in the snapshot. -1 when memory runs out. */
int rules_complete(struct rules *rules, struct snapshot *snapshot);

struct variants {
	struct variant *at;
	size_t count, room;
	struct limits **limits; /* for each, or NULL: what its rules point to */
};

/* The base and each --vs, each of them under every combination of the values of
 * --sweep. Call variants_release() whatever the result. */
int variants_from_args(struct variants *variants, const struct rules *base,
		       const struct args *args, struct diag *err);

/* Once the workload is built, give each variant the limits that it asks for. */
int variants_edit_limits(struct variants *variants,
			 const struct workload *workload, struct diag *err);

void variants_release(struct variants *variants);

#endif
