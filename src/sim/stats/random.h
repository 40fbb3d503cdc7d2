/* Seeded random variates. The same seed gives the same numbers everywhere. */
#ifndef SIM_STATS_RANDOM_H
#define SIM_STATS_RANDOM_H

#include <stddef.h>
#include <stdint.h>

/* Blackman and Vigna's xoshiro256**. Plain data: one for each thread. */
struct rng {
	uint64_t state[4];
};

/* Streams of one seed are independent, so a task that uses its own number as
 * the stream draws the same whichever thread runs it. */
void rng_seed(struct rng *rng, uint64_t seed, uint64_t stream);

uint64_t rng_next(struct rng *rng);

/* From 0 to bound - 1, without bias. bound must not be 0. */
uint64_t rng_below(struct rng *rng, uint64_t bound);

/* Between 0 and 1, and never either. */
double rng_uniform(struct rng *rng);

double rng_exponential(struct rng *rng, double mean);
double rng_normal(struct rng *rng, double mean, double deviation);

/* Its mean is shape * scale. Both must be positive. A shape far below 1 can
 * give 0, by underflow. */
double rng_gamma(struct rng *rng, double shape, double scale);

/* An index drawn in proportion to weights, which must not all be 0. */
size_t rng_weighted(struct rng *rng, const double *weights, size_t count);

/* Put items of the given size in a uniformly random order. */
void rng_shuffle(struct rng *rng, void *items, size_t count, size_t size);

#endif
