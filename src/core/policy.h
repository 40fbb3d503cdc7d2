/* The settings of ticket.conf and the priority settings of slurm.conf. */
#ifndef CORE_POLICY_H
#define CORE_POLICY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/algorithm.h"
#include "core/term.h"
#include "util/diag.h"

enum active_rule {
	ACTIVE_ELIGIBLE,
	ACTIVE_PENDING
};

enum size_rule {
	SIZE_SLURM,
	SIZE_GPU,
	SIZE_DOMINANT,
	SIZE_BILLING
};

enum reset_period {
	RESET_NONE,
	RESET_NOW,
	RESET_DAILY,
	RESET_WEEKLY,
	RESET_MONTHLY,
	RESET_QUARTERLY,
	RESET_YEARLY,
};

enum priority_plugin {
	RUNS_TICKET,
	RUNS_MULTIFACTOR,
	RUNS_BASIC
};

/* PriorityFlags. */
enum {
	FLAG_ACCRUE_ALWAYS = 1 << 0,
	FLAG_CALCULATE_RUNNING = 1 << 1,
	FLAG_DEPTH_OBLIVIOUS = 1 << 2,
	FLAG_INCR_ONLY = 1 << 3,
	FLAG_MAX_TRES = 1 << 4,
	FLAG_MAX_TRES_GRES = 1 << 5,
	FLAG_NO_FAIR_TREE = 1 << 6,
	FLAG_NO_NORMAL_ASSOC = 1 << 7,
	FLAG_NO_NORMAL_PART = 1 << 8,
	FLAG_NO_NORMAL_QOS = 1 << 9,
	FLAG_NO_NORMAL_TRES = 1 << 10,
	FLAG_SMALL_RELATIVE_TO_TIME = 1 << 11,
	FLAG_TICKET_BASED = 1 << 12, /* Slurm 2.5 to 14.11 */
	FLAG_NO_NORMAL_ALL = FLAG_NO_NORMAL_ASSOC | FLAG_NO_NORMAL_PART |
			     FLAG_NO_NORMAL_QOS | FLAG_NO_NORMAL_TRES,
};

#define POLICY_TEXT_MAX 4096

/* Plain data: copy it by assignment. */
struct policy {
	enum algorithm algorithm;
	enum active_rule active;
	enum size_rule job_size;
	double turn_weight;
	double starve_after_secs; /* INFINITY when the guard is off */
	double starve_width;

	enum priority_plugin plugin;
	unsigned flags;
	/* NAN is unknown. weight[TERM_TRES] is 1, or NAN when tres_weights is
	 * unknown. */
	double weight[TERM_WEIGHTED + 1];
	bool favor_small;
	double max_age_secs;
	double half_life_secs; /* 0: no decay */
	double calc_period_secs;
	enum reset_period reset;
	double dampening;

	/* A bit for each setting that went through policy_set(). */
	uint32_t stated;

	char fairshare_by[POLICY_TEXT_MAX + 1];
	char formula[POLICY_TEXT_MAX + 1];
	char tres_weights[POLICY_TEXT_MAX + 1];
};

/* Our defaults and Slurm's: spread, every weight 0, a half-life of 7 days. */
void policy_init(struct policy *policy);

/* Whether two policies give a term the same value before its weight. */
bool policy_same_rule(const struct policy *a, const struct policy *b,
		      enum term term);

/* The priority that a job takes when a pass computes another: under INCR_ONLY
 * it never falls. */
static inline uint32_t policy_next_priority(const struct policy *policy,
					    uint32_t current, uint32_t computed)
{
	bool keep = (policy->flags & FLAG_INCR_ONLY) && current > computed;

	return keep ? current : computed;
}

#endif
