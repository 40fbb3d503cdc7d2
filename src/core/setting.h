/* Policies as text: the one table of settings, and what reads it. */
#ifndef CORE_SETTING_H
#define CORE_SETTING_H

#include <stdbool.h>
#include <stddef.h>

#include "core/policy.h"
#include "util/diag.h"

enum setting_file {
	IN_TICKET_CONF,
	IN_SLURM_CONF
};

enum value_kind {
	VALUE_CHOICE, /* an enum, numbered as the setting's words */
	VALUE_YES_NO,
	VALUE_FLAGS,
	VALUE_WEIGHT,
	VALUE_DAMPENING,
	VALUE_FRACTION,
	VALUE_DURATION,
	VALUE_DURATION_OR_OFF,
	VALUE_FAIRSHARE_BY,
	VALUE_FORMULA,
	VALUE_TRES_WEIGHTS,
};

struct setting {
	const char *name;
	enum setting_file file;
	const char *fallback; /* the default, as text */
	const char *help;
	enum value_kind kind;
	size_t offset;            /* in struct policy */
	const char *const *words; /* the choices up to a NULL, if it has any */
};

/* The settings in turn; NULL past the last. */
const struct setting *setting_at(size_t index);

/* By name, in any letter case; NULL if there is none. */
const struct setting *setting_find(const char *name);

/* The PriorityWeight setting of a term up to TERM_TRES. */
const struct setting *setting_of_weight(enum term term);

/* Change one setting of either file. A bad key or value is refused with a
 * suggestion, and changes nothing. Until Algorithm is stated it follows
 * PriorityType and PriorityFlags. */
int policy_set(struct policy *policy, const char *key, const char *value,
	       struct diag *err);

/* Do that following, after a change to policy->flags or policy->plugin. */
void policy_follow_flags(struct policy *policy);

/* Like policy_set(), from "Key=Value"; the value may be in double quotes. */
int policy_assign(struct policy *policy, const char *assignment,
		  struct diag *err);

/* Whether the named setting went through policy_set(). */
bool policy_stated(const struct policy *policy, const char *key);

/* Keep a setting's value, as one that was only assumed. */
void policy_unstate(struct policy *policy, const char *key);

/* A setting's value as policy_set() reads it. Returns buffer, or NULL when the
 * value is unknown. */
const char *policy_get(const struct policy *policy,
		       const struct setting *setting,
		       char buffer[POLICY_TEXT_MAX + 1]);

/* Apply the text of a ticket.conf, whole or not at all. The message has name,
 * line and cause. Settings of slurm.conf are refused. */
int policy_read_ticket_conf(struct policy *policy, const char *text,
			    size_t length, const char *name, struct diag *err);

/* The same for a policy file, which may hold the settings of both files. */
int policy_read(struct policy *policy, const char *text, size_t length,
		const char *name, struct diag *err);

/* Read the next PARTITION:TRES of FairShareBy. Returns 1, 0 at the end, or
 * -1. The names point into item. */
struct fairshare_by {
	char item[512];
	const char *partition;
	const char *tres;
};
int fairshare_by_next(const char **cursor, struct fairshare_by *entry,
		      struct diag *err);

#endif
