/* What a policy is judged by: one figure that is to fall, and bounds on how
 * much worse than today's the others may get. In every simulation here today's
 * policy is the first. */
#ifndef CMD_TUNE_AIMS_H
#define CMD_TUNE_AIMS_H

#include <stdbool.h>
#include <stddef.h>

#include "analysis/simulation/simulation.h"
#include "util/diag.h"

enum aim {
	AIM_FIRST_JOB,
	AIM_LIGHT,
	AIM_WIDE,
	AIM_MEAN,
	AIM_SHARES,
	AIM_GOAL_COUNT, /* those above can be the goal */
	AIM_LONGEST = AIM_GOAL_COUNT,
	AIM_UTILIZATION,
	AIM_COUNT,
};

struct aims {
	enum aim goal;
	/* For a wait, the part of today's that may be added to it; otherwise
	 * the difference itself. INFINITY for no bound. */
	double bounds[AIM_COUNT];
};

/* The words of --goal and --bound, by enum aim. */
extern const char *const aim_names[AIM_COUNT];

void aims_init(struct aims *aims);

/* Apply NAME=PERCENT or NAME=none. */
int aims_set_bound(struct aims *aims, const char *text, struct diag *err);

bool aim_is_wait(enum aim aim);

/* Where a simulation's rows have the figure. */
size_t aim_index(const struct simulation *simulation, enum aim aim);

/* The figure as simulate gives it. */
double aim_value(const struct simulation *simulation, size_t variant,
		 enum aim aim);

/* Whether a figure is so small that no policy could gain on it. */
bool aim_is_negligible(enum aim aim, double value);

/* How much worse than today's a policy is, in steps that are just worth a
 * mention: 5% of a wait, 0.01 of share error, half a point of utilisation. NAN
 * if either lacks the figure. The first goes by aim_value(). The second takes
 * in every run, and gives a log as much weight as all its resamples. */
double aim_loss(const struct simulation *simulation, size_t variant,
		enum aim aim);
double aim_loss_in_all_runs(const struct simulation *simulation, size_t variant,
			    enum aim aim);

/* The figure's bound, in steps. */
double aims_allowed(const struct aims *aims, enum aim aim);

/* By how many steps either loss passes this part of the figure's bound, or 0.
 */
double aims_excess(const struct aims *aims, const struct simulation *simulation,
		   size_t variant, enum aim aim, double part);

/* Whether in some run more jobs never start than under today's policy. */
bool aims_strand_jobs(const struct simulation *simulation, size_t variant);

#endif
