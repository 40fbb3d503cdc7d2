#include "config.h"

#include "core/decay.h"

#include <math.h>

double decay_factor(double half_life_secs, double secs)
{
	if (!(half_life_secs > 0) || !(secs > 0))
		return 1;
	return pow(fmax(1 - 0.693 / half_life_secs, 0), secs);
}

double decay_charge(double half_life_secs, double secs)
{
	return secs * decay_factor(half_life_secs, secs);
}

double decay_charge_steady(double half_life_secs, double period_secs,
			   double secs)
{
	double kept = decay_factor(half_life_secs, period_secs);

	if (kept == 1 || secs <= period_secs)
		return decay_charge(half_life_secs, secs);
	/* A geometric series, one term for each pass. */
	return decay_charge(half_life_secs, period_secs) *
	       (1 - decay_factor(half_life_secs, secs)) / (1 - kept);
}

double decay_worth(const struct policy *policy, double from, double to,
		   double time)
{
	double secs = decay_charge_steady(policy->half_life_secs,
					  policy->calc_period_secs, to - from);

	if (to == time)
		return secs;
	return secs * decay_factor(policy->half_life_secs, time - to);
}

time_t decay_next_reset(enum reset_period period, time_t after)
{
	struct tm date;
	int months = period == RESET_YEARLY      ? 12
		     : period == RESET_QUARTERLY ? 3
						 : 1;

	if (period < RESET_DAILY || !localtime_r(&after, &date))
		return 0;
	if (period == RESET_DAILY) {
		date.tm_mday++;
	} else if (period == RESET_WEEKLY) {
		date.tm_mday += 7 - date.tm_wday;
	} else {
		date.tm_mday = 1;
		date.tm_mon += months - date.tm_mon % months;
	}
	date.tm_hour = date.tm_min = date.tm_sec = 0;
	date.tm_isdst = -1;

	time_t next = mktime(&date);
	return next > after ? next : 0;
}
