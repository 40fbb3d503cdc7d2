/* A simulation in parts, for a Slurm job array. */
#ifndef CLI_SIMULATION_SHARDS_H
#define CLI_SIMULATION_SHARDS_H

#include <stdbool.h>

#include "cli/command.h"
#include "analysis/simulation/simulation.h"
#include "render/output/output.h"
#include "util/diag.h"

/* Entries for a command's table of options. */
#define SHARDS_OPTIONS                                                         \
	{ "batch", 0, "N",                                                     \
	  "print a batch script for a job array of N shards" },                \
		{ "shard", 0, "I/N", "run one part and save it" },             \
		{ "merge", 0, NULL, "give the results of the saved parts" },   \
	{                                                                      \
		"shard-dir", 0, "DIR", "where they are saved (sticket-shards)" \
	}

bool shards_are_asked_for(const struct args *args);

/* Refuse options that clash, and inputs that cannot be read twice. */
int shards_check_options(const struct args *args, struct diag *err);

/* Do as the options say: print a batch script that runs this command in shards,
 * run one shard and save its rows, fill all rows from the saved shards, or run
 * the whole simulation. Returns 1 if it then has all its rows, 0 if not, or -1.
 * A merge fails if a shard is missing, damaged or from another simulation. */
int shards_run(struct simulation *simulation, const char *command,
	       const struct args *args, const struct workers *workers,
	       struct output *out, struct diag *err);

#endif
