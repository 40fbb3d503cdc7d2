#include "config.h"

#include "core/setting.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/conf.h"
#include "core/setting_value.h"
#include "util/array.h"
#include "util/suggest.h"

#define AT(field) offsetof(struct policy, field)
#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define WEIGHT(name, term, help)                                               \
	{                                                                      \
		name, IN_SLURM_CONF, "0", help, VALUE_WEIGHT, AT(weight[term]) \
	}

static const struct setting rows[] = {
	{ "Algorithm", IN_TICKET_CONF, "spread", "the fairshare algorithm",
	  VALUE_CHOICE, AT(algorithm), algorithm_names },
	{ "Active", IN_TICKET_CONF, "eligible", "which jobs count under ticket",
	  VALUE_CHOICE, AT(active), WORDS("eligible", "pending") },
	{ "FairShareBy", IN_TICKET_CONF, "none",
	  "PARTITION:TRES,... that rank on one resource", VALUE_FAIRSHARE_BY,
	  AT(fairshare_by) },
	{ "JobSize", IN_TICKET_CONF, "slurm", "what makes a job large",
	  VALUE_CHOICE, AT(job_size),
	  WORDS("slurm", "gpu", "dominant", "billing") },
	{ "TurnWeight", IN_TICKET_CONF, "0",
	  "points for a job whose owners hold nothing", VALUE_WEIGHT,
	  AT(turn_weight) },
	{ "Formula", IN_TICKET_CONF, "none",
	  "an expression added to the priority", VALUE_FORMULA, AT(formula) },
	{ "StarveAfter", IN_TICKET_CONF, "off",
	  "the wait after which a wide job is lifted", VALUE_DURATION_OR_OFF,
	  AT(starve_after_secs) },
	{ "StarveWidth", IN_TICKET_CONF, "0.25",
	  "the fraction from which a job is wide", VALUE_FRACTION,
	  AT(starve_width) },
	{ "PriorityType", IN_SLURM_CONF, "priority/ticket", "the plugin",
	  VALUE_CHOICE, AT(plugin),
	  WORDS("priority/ticket", "priority/multifactor", "priority/basic") },
	{ "PriorityFlags", IN_SLURM_CONF, "", "Slurm's flags, with commas",
	  VALUE_FLAGS, AT(flags), flag_words },
	WEIGHT("PriorityWeightAge", TERM_AGE, "points for the longest wait"),
	WEIGHT("PriorityWeightAssoc", TERM_ASSOC,
	       "points for the best association"),
	WEIGHT("PriorityWeightFairshare", TERM_FAIRSHARE,
	       "points for the best fairshare"),
	WEIGHT("PriorityWeightJobSize", TERM_JOB_SIZE,
	       "points for the largest job"),
	WEIGHT("PriorityWeightPartition", TERM_PARTITION,
	       "points for the best partition"),
	WEIGHT("PriorityWeightQOS", TERM_QOS, "points for the best QOS"),
	{ "PriorityWeightTRES", IN_SLURM_CONF, "",
	  "TRES=POINTS,... for a whole partition", VALUE_TRES_WEIGHTS,
	  AT(tres_weights) },
	{ "PriorityMaxAge", IN_SLURM_CONF, "7-0",
	  "the wait that earns all age points", VALUE_DURATION,
	  AT(max_age_secs) },
	{ "PriorityFavorSmall", IN_SLURM_CONF, "no",
	  "whether small jobs get the size points", VALUE_YES_NO,
	  AT(favor_small), WORDS("no", "yes") },
	{ "PriorityDecayHalfLife", IN_SLURM_CONF, "7-0",
	  "the time in which usage halves", VALUE_DURATION,
	  AT(half_life_secs) },
	{ "PriorityCalcPeriod", IN_SLURM_CONF, "5", "the time between passes",
	  VALUE_DURATION, AT(calc_period_secs) },
	{ "PriorityUsageResetPeriod", IN_SLURM_CONF, "NONE",
	  "when usage is cleared", VALUE_CHOICE, AT(reset),
	  WORDS("NONE", "NOW", "DAILY", "WEEKLY", "MONTHLY", "QUARTERLY",
		"YEARLY") },
	{ "FairShareDampeningFactor", IN_SLURM_CONF, "1",
	  "softens classic and depth_oblivious", VALUE_DAMPENING,
	  AT(dampening) },
};

_Static_assert(COUNT_OF(rows) <= 32, "policy.stated has a bit for each row");
_Static_assert(sizeof(enum algorithm) == sizeof(int), "choices are ints");

const struct setting *setting_at(size_t index)
{
	return index < COUNT_OF(rows) ? &rows[index] : NULL;
}

const struct setting *setting_find(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(rows); i++)
		if (!strcasecmp(rows[i].name, name))
			return &rows[i];
	return NULL;
}

const struct setting *setting_of_weight(enum term term)
{
	return setting_find("PriorityWeightAge") + term;
}

bool policy_stated(const struct policy *policy, const char *key)
{
	const struct setting *setting = setting_find(key);

	return setting && (policy->stated >> (setting - rows) & 1);
}

void policy_unstate(struct policy *policy, const char *key)
{
	const struct setting *setting = setting_find(key);

	if (setting)
		policy->stated &= ~(1U << (setting - rows));
}

static int refuse_key(const char *key, struct diag *err)
{
	struct suggestion near = { .typed = key };

	for (size_t i = 0; i < COUNT_OF(rows); i++)
		suggest_offer(&near, rows[i].name);
	return diag_fail(err, "unknown setting '%.60s'%s", key,
			 suggest_text(&near));
}

void policy_follow_flags(struct policy *policy)
{
	if (!policy_stated(policy, "Algorithm"))
		policy->algorithm =
			policy->plugin == RUNS_MULTIFACTOR
				? algorithm_from_flags(policy->flags)
				: algorithm_default(policy->flags);
}

int policy_set(struct policy *policy, const char *key, const char *value,
	       struct diag *err)
{
	const struct setting *setting = setting_find(key);

	if (!setting)
		return refuse_key(key, err);

	if (value_parse(setting, value, (char *)policy + setting->offset, err))
		return diag_wrap(err, "%s", setting->name);
	policy->stated |= 1U << (setting - rows);
	if (setting->kind == VALUE_TRES_WEIGHTS)
		policy->weight[TERM_TRES] = 1;
	if (setting->offset == AT(plugin) || setting->offset == AT(flags))
		policy_follow_flags(policy);
	return 0;
}

int policy_assign(struct policy *policy, const char *assignment,
		  struct diag *err)
{
	const char *equals = strchr(assignment, '=');

	if (!equals)
		return diag_fail(err, "expected Key=Value, found '%.60s'",
				 assignment);

	char *key = strdup(assignment);
	if (!key)
		return diag_no_memory(err);

	char *value = key + (equals - assignment);
	*value++ = '\0';
	size_t length = strlen(value);
	if (length >= 2 && *value == '"' &&
	    strchr(value + 1, '"') == value + length - 1) {
		value[length - 1] = '\0';
		value++;
	}

	int status = policy_set(policy, key, value, err);
	free(key);
	return status;
}

const char *policy_get(const struct policy *policy,
		       const struct setting *setting,
		       char buffer[POLICY_TEXT_MAX + 1])
{
	if (setting->kind == VALUE_TRES_WEIGHTS &&
	    isnan(policy->weight[TERM_TRES]))
		return NULL;
	return value_format(setting, (const char *)policy + setting->offset,
			    buffer);
}

static int visit_any(const struct conf_entry *entry, void *policy,
		     struct diag *err)
{
	return policy_set(policy, entry->key, entry->value, err);
}

static int visit_ours(const struct conf_entry *entry, void *policy,
		      struct diag *err)
{
	const struct setting *setting = setting_find(entry->key);

	if (setting && setting->file != IN_TICKET_CONF)
		return diag_fail(err, "%s belongs in slurm.conf",
				 setting->name);
	return visit_any(entry, policy, err);
}

static int read_whole(struct policy *policy, const char *text, size_t length,
		      const char *name, bool ours_only, struct diag *err)
{
	struct policy changed = *policy;

	if (conf_parse(text, length, name, ours_only ? visit_ours : visit_any,
		       &changed, err))
		return -1;
	*policy = changed;
	return 0;
}

int policy_read_ticket_conf(struct policy *policy, const char *text,
			    size_t length, const char *name, struct diag *err)
{
	return read_whole(policy, text, length, name, true, err);
}

int policy_read(struct policy *policy, const char *text, size_t length,
		const char *name, struct diag *err)
{
	return read_whole(policy, text, length, name, false, err);
}
