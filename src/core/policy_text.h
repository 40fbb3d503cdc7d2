/* The settings of ticket.conf written out in full: as a file, and as the word
 * by which a controller tells its clients what it runs.
 *
 * A priority plugin has no request of its own to answer, but nothing in Slurm
 * parses PriorityParameters, and 'scontrol show config' shows it to everybody.
 * So the plugin adds one item to the site's own, such as
 *
 *   priority_ticket=1;Algorithm=ticket;...;Formula=2%20*%20ngpus;...;end
 *
 * The 1 is the format. Any byte that could end the item or upset a slurm.conf
 * is written as % and two hexadecimal digits, since 'scontrol write config'
 * copies the value. */
#ifndef CORE_POLICY_TEXT_H
#define CORE_POLICY_TEXT_H

#include "core/policy.h"
#include "util/diag.h"

/* A ticket.conf that states every setting, for free(); NULL without memory. */
char *policy_file_text(const struct policy *policy);

/* A value of PriorityParameters, which may be NULL, with the policy in place of
 * any that it had. For free(); NULL without memory. */
char *policy_parameters_make(const char *parameters,
			     const struct policy *policy);

/* Apply the policy that such a value tells, whole or not at all. Returns 1, 0
 * if it tells none, or -1. */
int policy_parameters_read(struct policy *policy, const char *parameters,
			   struct diag *err);

/* The first setting of ticket.conf in which two policies differ, or NULL. */
const char *policy_first_difference(const struct policy *a,
				    const struct policy *b);

#endif
