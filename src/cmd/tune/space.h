/* The policies that the search can try. Each knob has a few levels, of which 0
 * leaves today's policy as it is. Weights are tried as parts of the fairshare
 * weight, which stays; so do the weights of QOS, partitions and associations,
 * which are a site's own decisions. */
#ifndef CMD_TUNE_SPACE_H
#define CMD_TUNE_SPACE_H

#include <stdbool.h>
#include <stddef.h>

#include "core/setting.h"
#include "sim/engine/rules.h"
#include "sim/stats/random.h"
#include "sim/work/workload.h"
#include "util/diag.h"

enum knob {
	KNOB_ALGORITHM,
	KNOB_AGE,
	KNOB_TURNS,
	KNOB_SIZE,
	KNOB_FAIRSHARE_BY,
	KNOB_GUARD,
	KNOB_COUNT,
};

struct point {
	unsigned char level[KNOB_COUNT];
};

struct space {
	struct rules today;
	size_t levels[KNOB_COUNT];
	double fairshare; /* today's weight, or one to begin with */
	double wide;
	char by_gpus[POLICY_TEXT_MAX + 1]; /* a value for FairShareBy */
};

/* wide is the part of a partition from which a job counts as wide. */
void space_init(struct space *space, const struct rules *today,
		const struct workload *workload, double wide);

/* The point of the recommended policy for GPUs. */
struct point space_recommended(const struct space *space);

struct point space_draw(const struct space *space, struct rng *rng);

/* The rules at a point. */
int space_rules(const struct space *space, struct point point,
		struct rules *rules, struct diag *err);

/* Whether a setting must be written to get from one policy to the other, but
 * for PriorityType. Where that changes, so does the default of Algorithm. */
bool policy_changes(const struct policy *today, const struct policy *new,
		    const struct setting *setting);
size_t policy_change_count(const struct policy *today,
			   const struct policy *new);

/* Whether priority/multifactor could not run a policy. */
bool policy_needs_plugin(const struct policy *policy);

#endif
