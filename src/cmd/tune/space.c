#include "config.h"

#include "cmd/tune/space.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "cli/simulation/variants.h"
#include "core/policy_text.h"
#include "util/array.h"

/* Three such weights and the site's own still fit a priority. */
#define WEIGHT_MAX 5e8

/* The first two are drawn, and the others tried one change at a time. */
static const enum algorithm algorithms[] = {
	ALGORITHM_SPREAD,  ALGORITHM_FAIR_TREE,       ALGORITHM_STRICT,
	ALGORITHM_CLASSIC, ALGORITHM_DEPTH_OBLIVIOUS,
};
#define ALGORITHMS_DRAWN 2

static const double ages[] = { 0.3, 0.1, 1, 3, 10 };
static const double turns[] = { 2, 0, 0.5, 6 };
static const double sizes[] = { 0.1, 0, 0.5, 2,
				-0.5 }; /* below 0: small first */
static const char *const guards[] = { "off", "12:00:00", "1-0", "3-0" };

/* FairShareBy can matter only where usage is more than GPUs. */
static bool bills_more_than_gpus(const struct workload *workload,
				 unsigned flags)
{
	double rate = NAN;

	for (size_t i = 0; i < workload->request_count; i++) {
		const struct sim_request *request = &workload->requests[i];
		double own = workload_billing(workload, request, flags) /
			     request->ask.total.of[RESOURCE_GPU];

		if (isinf(own) || fabs(own - rate) > 1e-6 * rate)
			return true;
		rate = isnan(own) ? rate : own;
	}
	return false;
}

/* Leaves the text empty if there is nothing to try, or no room to say it. */
static void name_gpu_partitions(char text[POLICY_TEXT_MAX + 1],
				const struct workload *workload)
{
	size_t used = 0;

	for (size_t i = 0; i < workload->machine.partition_count; i++) {
		if (workload->machine.partitions[i].total.of[RESOURCE_GPU] == 0)
			continue;
		used += (size_t)snprintf(text + used,
					 POLICY_TEXT_MAX + 1 - used,
					 "%s%s:gres/gpu", used ? "," : "",
					 workload->model->partitions[i].name);
		if (used > POLICY_TEXT_MAX) {
			text[0] = '\0';
			return;
		}
	}
}

void space_init(struct space *space, const struct rules *today,
		const struct workload *workload, double wide)
{
	struct policy trial = today->policy;
	const double *weight = today->policy.weight;

	*space = (struct space){
		.today = *today,
		.levels = { [KNOB_ALGORITHM] = 1 + COUNT_OF(algorithms),
			    [KNOB_AGE] = 1 + COUNT_OF(ages),
			    [KNOB_TURNS] = 1 + COUNT_OF(turns),
			    [KNOB_SIZE] = 1 + COUNT_OF(sizes),
			    [KNOB_FAIRSHARE_BY] = 1,
			    [KNOB_GUARD] = 1 + COUNT_OF(guards) },
		.fairshare = weight[TERM_FAIRSHARE] > 0 ? weight[TERM_FAIRSHARE]
							: RECOMMENDED_FAIRSHARE,
		.wide = wide,
	};
	if (workload->leading == RESOURCE_GPU &&
	    bills_more_than_gpus(workload, today->policy.flags))
		name_gpu_partitions(space->by_gpus, workload);
	/* A log's partitions can have names that no ticket.conf could hold. */
	if (space->by_gpus[0] &&
	    !policy_set(&trial, "FairShareBy", space->by_gpus, NULL))
		space->levels[KNOB_FAIRSHARE_BY] = 3;
}

struct point space_recommended(const struct space *space)
{
	struct point point;

	for (int knob = 0; knob < KNOB_COUNT; knob++)
		point.level[knob] = space->levels[knob] > 1;
	return point;
}

struct point space_draw(const struct space *space, struct rng *rng)
{
	struct point point;

	for (int knob = 0; knob < KNOB_COUNT; knob++)
		point.level[knob] = (unsigned char)rng_below(
			rng, knob == KNOB_ALGORITHM ? 1 + ALGORITHMS_DRAWN
						    : space->levels[knob]);
	return point;
}

static int set_number(struct policy *policy, const char *key, double value,
		      struct diag *err)
{
	char text[32];

	snprintf(text, sizeof(text), "%.10g", value);
	return policy_set(policy, key, text, err);
}

static int set_weight(const struct space *space, struct policy *policy,
		      const char *key, double part, struct diag *err)
{
	return set_number(policy, key,
			  fmin(round(part * space->fairshare), WEIGHT_MAX),
			  err);
}

/* With the flag of another algorithm, sshare could not show the factor. */
static int set_algorithm(struct policy *policy, enum algorithm algorithm,
			 struct diag *err)
{
	if (algorithm == policy->algorithm)
		return 0;
	policy->flags &= ~(unsigned)(FLAG_NO_FAIR_TREE | FLAG_DEPTH_OBLIVIOUS);
	policy->flags |= algorithm_traits(algorithm)->stock_flag;
	return policy_set(policy, "Algorithm", algorithm_name(algorithm), err);
}

static int set_size(const struct space *space, struct policy *policy,
		    double part, struct diag *err)
{
	if (part != 0) {
		policy->job_size = SIZE_DOMINANT;
		policy->favor_small = part < 0;
	}
	return set_weight(space, policy, "PriorityWeightJobSize", fabs(part),
			  err);
}

static int set_guard(const struct space *space, struct policy *policy,
		     const char *after, struct diag *err)
{
	if (policy_set(policy, "StarveAfter", after, err))
		return -1;
	if (isfinite(policy->starve_after_secs) && space->wide > 0)
		policy->starve_width = fmin(policy->starve_width, space->wide);
	return 0;
}

/* index is the level less 1. */
static int turn_knob(const struct space *space, struct policy *policy,
		     enum knob knob, size_t index, struct diag *err)
{
	switch (knob) {
	case KNOB_ALGORITHM:
		return set_algorithm(policy, algorithms[index], err);
	case KNOB_AGE:
		return set_weight(space, policy, "PriorityWeightAge",
				  ages[index], err);
	case KNOB_TURNS:
		return set_weight(space, policy, "TurnWeight", turns[index],
				  err);
	case KNOB_SIZE:
		return set_size(space, policy, sizes[index], err);
	case KNOB_FAIRSHARE_BY:
		return policy_set(policy, "FairShareBy",
				  index ? "none" : space->by_gpus, err);
	default:
		return set_guard(space, policy, guards[index], err);
	}
}

int space_rules(const struct space *space, struct point point,
		struct rules *rules, struct diag *err)
{
	struct policy *policy = &rules->policy;

	*rules = space->today;
	for (int knob = 0; knob < KNOB_COUNT; knob++)
		if (point.level[knob] &&
		    turn_knob(space, policy, knob, point.level[knob] - 1U, err))
			return -1;
	if (point.level[KNOB_ALGORITHM])
		policy->weight[TERM_FAIRSHARE] = space->fairshare;
	if (!policy_change_count(&space->today.policy, policy)) {
		*rules = space->today;
		return 0;
	}
	if (policy_needs_plugin(policy) || policy->plugin == RUNS_BASIC)
		policy->plugin = RUNS_TICKET;
	rules_follow_plugin(rules);
	return 0;
}

bool policy_changes(const struct policy *today, const struct policy *new,
		    const struct setting *setting)
{
	char before[POLICY_TEXT_MAX + 1], after[POLICY_TEXT_MAX + 1];

	if (!strcmp(setting->name, "Algorithm") &&
	    new->plugin != today->plugin &&new->algorithm !=
		    algorithm_default(new->flags))
		return true;
	return strcmp(setting->name, "PriorityType") != 0 &&
	       policy_get(new, setting, after) &&
	       (!policy_get(today, setting, before) ||
		strcmp(before, after) != 0);
}

size_t policy_change_count(const struct policy *today, const struct policy *new)
{
	const struct setting *setting;
	size_t count = 0;

	for (size_t i = 0; (setting = setting_at(i)); i++)
		count += policy_changes(today, new, setting);
	return count;
}

bool policy_needs_plugin(const struct policy *policy)
{
	struct policy stock;

	policy_init(&stock);
	stock.algorithm = algorithm_from_flags(policy->flags);
	return policy_first_difference(&stock, policy);
}
