#include "config.h"

#include "cmd/tune/aims.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "util/parse.h"
#include "util/units.h"

/* Slurm takes as long to start a job, so shorter waits count as this. */
#define WAIT_SECS_MIN MINUTE_SECS

#define WAIT_STEP 0.05
#define SHARES_STEP 0.01
#define UTILIZATION_STEP 0.005

const char *const aim_names[AIM_COUNT] = {
	[AIM_FIRST_JOB] = "first-job",
	[AIM_LIGHT] = "light",
	[AIM_WIDE] = "wide",
	[AIM_MEAN] = "mean",
	[AIM_SHARES] = "shares",
	[AIM_LONGEST] = "longest",
	[AIM_UTILIZATION] = "utilization",
};

void aims_init(struct aims *aims)
{
	aims->goal = AIM_FIRST_JOB;
	for (int aim = 0; aim < AIM_COUNT; aim++)
		aims->bounds[aim] = INFINITY;
	aims->bounds[AIM_LONGEST] = 0.5;
	aims->bounds[AIM_WIDE] = 0.25;
	aims->bounds[AIM_SHARES] = 0.03;
	aims->bounds[AIM_UTILIZATION] = 0.02;
}

static int find_aim(const char *name, size_t length)
{
	for (int aim = 0; aim < AIM_COUNT; aim++)
		if (strlen(aim_names[aim]) == length &&
		    !strncasecmp(name, aim_names[aim], length))
			return aim;
	return strncasecmp(name, "utilisation=", length + 1) ? -1
							     : AIM_UTILIZATION;
}

/* The sign is asked for, as 2 could be read as 2% or as twice. */
int aims_set_bound(struct aims *aims, const char *text, struct diag *err)
{
	size_t length = strcspn(text, "=");
	int aim = text[length] ? find_aim(text, length) : -1;
	double percent = INFINITY;

	if (aim < 0)
		return diag_fail(err,
				 "expected NAME=PERCENT, where NAME is "
				 "longest, wide, shares, utilization, mean, "
				 "light or first-job");

	const char *value = text + length + 1;
	size_t used = parse_number_prefix(value, &percent);

	if (!strcasecmp(value, "none"))
		percent = INFINITY;
	else if (!used || strcmp(value + used, "%") != 0 || percent < 0)
		return diag_fail(err, "a bound is a percentage of 0 or more, "
				      "such as 25%%, or none");
	aims->bounds[aim] = percent / 100;
	return 0;
}

bool aim_is_wait(enum aim aim)
{
	return aim != AIM_SHARES && aim != AIM_UTILIZATION;
}

size_t aim_index(const struct simulation *simulation, enum aim aim)
{
	const size_t indices[AIM_COUNT] = {
		[AIM_FIRST_JOB] = TOTAL_FIRST_JOB_WAIT,
		[AIM_LIGHT] = measure_index(GROUP_LIGHT, MEASURE_MEAN_WAIT),
		[AIM_WIDE] = measure_index(GROUP_WIDE, MEASURE_MEAN_WAIT),
		[AIM_MEAN] = measure_index(GROUP_ALL, MEASURE_MEAN_WAIT),
		[AIM_SHARES] = TOTAL_SHARE_ERROR,
		[AIM_LONGEST] = measure_index(GROUP_ALL, MEASURE_MAX_WAIT),
		[AIM_UTILIZATION] =
			TOTAL_UTILIZATION + simulation->workload->leading,
	};

	return indices[aim];
}

double aim_value(const struct simulation *simulation, size_t variant,
		 enum aim aim)
{
	return simulation_estimate(simulation, variant,
				   aim_index(simulation, aim))
		.mean;
}

bool aim_is_negligible(enum aim aim, double value)
{
	return value <= (aim_is_wait(aim) ? WAIT_SECS_MIN : SHARES_STEP);
}

/* The steps in a worsening that is given as bounds are. */
static double steps_of(enum aim aim, double worse)
{
	if (aim_is_wait(aim))
		return log1p(worse) / log1p(WAIT_STEP);
	return worse / (aim == AIM_SHARES ? SHARES_STEP : UTILIZATION_STEP);
}

static double loss(enum aim aim, double before, double after)
{
	if (isnan(before + after))
		return NAN;
	if (aim_is_wait(aim))
		return steps_of(aim,
				fmax(after, WAIT_SECS_MIN) /
						fmax(before, WAIT_SECS_MIN) -
					1);
	return steps_of(aim,
			aim == AIM_SHARES ? after - before : before - after);
}

double aim_loss(const struct simulation *simulation, size_t variant,
		enum aim aim)
{
	return loss(aim, aim_value(simulation, 0, aim),
		    aim_value(simulation, variant, aim));
}

double aim_loss_in_all_runs(const struct simulation *simulation, size_t variant,
			    enum aim aim)
{
	size_t index = aim_index(simulation, aim);
	double sum = 0, weights = 0;

	for (size_t run = 0; run < simulation->run_count; run++) {
		double steps =
			loss(aim, simulation_value(simulation, 0, run, index),
			     simulation_value(simulation, variant, run, index));
		double weight =
			!run && simulation_is_of_log(simulation)
				? fmax((double)simulation->run_count - 1, 1)
				: 1;

		if (isnan(steps))
			continue;
		sum += weight * steps;
		weights += weight;
	}
	return weights > 0 ? sum / weights : NAN;
}

double aims_allowed(const struct aims *aims, enum aim aim)
{
	return steps_of(aim, aims->bounds[aim]);
}

double aims_excess(const struct aims *aims, const struct simulation *simulation,
		   size_t variant, enum aim aim, double part)
{
	double steps = fmax(aim_loss(simulation, variant, aim),
			    aim_loss_in_all_runs(simulation, variant, aim));

	return fmax(steps - part * aims_allowed(aims, aim), 0);
}

bool aims_strand_jobs(const struct simulation *simulation, size_t variant)
{
	for (size_t run = 0; run < simulation->run_count; run++)
		if (simulation_value(simulation, variant, run, TOTAL_STUCK) >
		    simulation_value(simulation, 0, run, TOTAL_STUCK))
			return true;
	return false;
}
