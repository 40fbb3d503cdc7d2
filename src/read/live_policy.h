/* The ticket.conf of a live cluster that runs priority/ticket. */
#ifndef READ_LIVE_POLICY_H
#define READ_LIVE_POLICY_H

#include "read/text/input.h"
#include "util/diag.h"

/* Three values of 'scontrol show config'. */
struct controller_config {
	const char *slurm_conf, *priority_flags, *priority_parameters;
};

/* Set *policy to the policy that the controller says it runs; if it does not
 * say, to the file beside slurm.conf, or else to NULL. note is left empty, or
 * with a sentence for the user. */
int live_policy_open(const struct controller_config *config,
		     struct input **policy, struct diag *note,
		     struct diag *err);

#endif
