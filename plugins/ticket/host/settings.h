/* The running policy: slurm.conf's priority settings and ticket.conf. */
#ifndef TICKET_HOST_SETTINGS_H
#define TICKET_HOST_SETTINGS_H

#include <limits.h>
#include <stdbool.h>

#include "core/policy.h"

struct settings {
	struct policy policy;
	char state_folder[PATH_MAX];
	bool from_file;   /* a ticket.conf gave the policy, now or earlier */
	bool was_guarded; /* the policy before it had a starvation guard */
};

/* Read both files. A ticket.conf that is bad, or has gone missing, is logged
 * and gives way to the last good one; without any, this returns -1. slurm_conf
 * must hold still. */
int settings_start(void);

/* The same in a running controller, where it cannot fail. Takes the
 * configuration lock. */
void settings_reload(void);

/* Take up slurm_conf alone, under the caller's configuration lock. */
void settings_refresh(void);

/* Have 'scontrol show config' show the policy: see core/policy_text.h. Takes
 * the configuration lock. */
void settings_tell_clients(const struct policy *policy);

/* A copy, from any thread and under any lock. */
void settings_get(struct settings *settings);

#endif
