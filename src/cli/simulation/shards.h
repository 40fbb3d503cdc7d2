/* A simulation in parts, for a Slurm job array. */
#ifndef CLI_SIMULATION_SHARDS_H
#define CLI_SIMULATION_SHARDS_H

#include <stddef.h>

#include "cli/command.h"
#include "analysis/simulation/simulation.h"
#include "render/output/output.h"
#include "util/diag.h"

#define SHARDS_MAX 100000

/* Read "I/N". */
int shard_parse(const char *text, struct shard *shard, struct diag *err);

/* Write the shard's rows to a file in the folder, which is made if need be. */
int shard_save(const struct simulation *simulation, struct shard shard,
	       const char *folder, struct diag *err);

/* Fill all the rows from the folder. Fails if a shard is missing, damaged or
 * from another simulation. */
int shards_merge(struct simulation *simulation, const char *folder,
		 struct diag *err);

/* Print a batch script that runs this command in so many shards. */
int shards_script(struct output *out, const struct args *args, size_t count,
		  struct diag *err);

#endif
