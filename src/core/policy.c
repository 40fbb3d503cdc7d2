#include "config.h"

#include "core/policy.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "core/setting.h"

void policy_init(struct policy *policy)
{
	const struct setting *setting;

	memset(policy, 0, sizeof(*policy));
	for (size_t i = 0; (setting = setting_at(i)); i++)
		policy_set(policy, setting->name, setting->fallback, NULL);
	policy->stated = 0;
}

static bool same_fairshare(const struct policy *a, const struct policy *b)
{
	const struct algorithm_traits *traits = algorithm_traits(a->algorithm);

	return a->algorithm == b->algorithm &&
	       !strcmp(a->fairshare_by, b->fairshare_by) &&
	       (!traits->needs_activity || a->active == b->active) &&
	       (!traits->uses_dampening || a->dampening == b->dampening);
}

bool policy_same_rule(const struct policy *a, const struct policy *b,
		      enum term term)
{
	unsigned changed = a->flags ^ b->flags;

	switch (term) {
	case TERM_AGE:
		return a->max_age_secs == b->max_age_secs;
	case TERM_ASSOC:
		return !(changed & FLAG_NO_NORMAL_ASSOC);
	case TERM_FAIRSHARE:
		return same_fairshare(a, b);
	case TERM_JOB_SIZE:
		return a->job_size == b->job_size &&
		       a->favor_small == b->favor_small &&
		       !(changed & FLAG_SMALL_RELATIVE_TO_TIME);
	case TERM_PARTITION:
		return !(changed & FLAG_NO_NORMAL_PART);
	case TERM_QOS:
		return !(changed & FLAG_NO_NORMAL_QOS);
	case TERM_TRES:
		return !(changed & FLAG_NO_NORMAL_TRES) &&
		       isnan(a->weight[term]) == isnan(b->weight[term]) &&
		       !strcasecmp(a->tres_weights, b->tres_weights);
	case TERM_TURN:
		return a->turn_weight == b->turn_weight;
	case TERM_FORMULA:
		return !strcmp(a->formula, b->formula);
	case TERM_LIFT:
		return a->starve_after_secs == b->starve_after_secs &&
		       a->starve_width == b->starve_width;
	default:
		return true;
	}
}
