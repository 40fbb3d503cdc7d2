/* The file of -o: the recommended policy, as --policy reads it. */
#ifndef CMD_TUNE_POLICY_FILE_H
#define CMD_TUNE_POLICY_FILE_H

#include "cmd/tune/tuning.h"

/* A whole ticket.conf, and then the lines for slurm.conf if any change. Without
 * an improvement it is today's policy. The path is as for file_replace(). */
int tuning_write_policy(const struct tuning *tuning, const char *path,
			struct diag *err);

#endif
