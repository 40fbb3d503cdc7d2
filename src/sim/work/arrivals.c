#include "config.h"

#include "sim/work/arrivals.h"

double arrivals_draw_run(struct rng *rng, double limit_secs)
{
	return limit_secs * (1 + rng_uniform(rng)) / 2;
}
