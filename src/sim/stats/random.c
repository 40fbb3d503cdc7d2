#include "config.h"

#include "sim/stats/random.h"

#include <math.h>

#include "util/array.h"

/* Steele, Lea and Flood's SplitMix64, which spreads a poor seed. */
static uint64_t split_mix(uint64_t *state)
{
	uint64_t z = *state += UINT64_C(0x9e3779b97f4a7c15);

	z = (z ^ (z >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
	z = (z ^ (z >> 27)) * UINT64_C(0x94d049bb133111eb);
	return z ^ (z >> 31);
}

void rng_seed(struct rng *rng, uint64_t seed, uint64_t stream)
{
	uint64_t state = split_mix(&seed) ^ stream;

	state = split_mix(&state);
	for (size_t i = 0; i < COUNT_OF(rng->state); i++)
		rng->state[i] = split_mix(&state);
}

static uint64_t rotate(uint64_t bits, int by)
{
	return (bits << by) | (bits >> (64 - by));
}

uint64_t rng_next(struct rng *rng)
{
	uint64_t *s = rng->state;
	uint64_t result = rotate(s[1] * 5, 7) * 9;
	uint64_t shifted = s[1] << 17;

	s[2] ^= s[0];
	s[3] ^= s[1];
	s[1] ^= s[2];
	s[0] ^= s[3];
	s[2] ^= shifted;
	s[3] = rotate(s[3], 45);
	return result;
}

uint64_t rng_below(struct rng *rng, uint64_t bound)
{
	uint64_t surplus = (UINT64_MAX - bound + 1) % bound;
	uint64_t bits = rng_next(rng);

	while (bits < surplus)
		bits = rng_next(rng);
	return bits % bound;
}

double rng_uniform(struct rng *rng)
{
	return ((double)(rng_next(rng) >> 12) + 0.5) * 0x1p-52;
}

double rng_exponential(struct rng *rng, double mean)
{
	return -mean * log(rng_uniform(rng));
}

/* Marsaglia's polar method. */
double rng_normal(struct rng *rng, double mean, double deviation)
{
	double x, square;

	do {
		double y = 2 * rng_uniform(rng) - 1;

		x = 2 * rng_uniform(rng) - 1;
		square = x * x + y * y;
	} while (square >= 1);
	return mean + deviation * x * sqrt(-2 * log(square) / square);
}

/* Marsaglia and Tsang's method, for a shape of 1 or more. */
static double unit_gamma(struct rng *rng, double shape)
{
	double d = shape - 1.0 / 3;
	double c = 1 / sqrt(9 * d);

	for (;;) {
		double x = rng_normal(rng, 0, 1);
		double root = 1 + c * x;
		double v = root * root * root;

		if (v > 0 &&
		    log(rng_uniform(rng)) < x * x / 2 + d * (1 - v + log(v)))
			return d * v;
	}
}

double rng_gamma(struct rng *rng, double shape, double scale)
{
	if (shape >= 1)
		return scale * unit_gamma(rng, shape);

	double boost = pow(rng_uniform(rng), 1 / shape);

	return scale * boost * unit_gamma(rng, shape + 1);
}

size_t rng_weighted(struct rng *rng, const double *weights, size_t count)
{
	double left = 0;
	size_t last = 0;

	for (size_t i = 0; i < count; i++)
		left += weights[i];
	left *= rng_uniform(rng);
	for (size_t i = 0; i < count && left > 0; i++) {
		if (weights[i] > 0)
			last = i;
		left -= weights[i];
	}
	return last;
}

void rng_shuffle(struct rng *rng, void *items, size_t count, size_t size)
{
	unsigned char *bytes = items;

	for (size_t left = count; left > 1; left--) {
		unsigned char *a = bytes + (left - 1) * size;
		unsigned char *b = bytes + rng_below(rng, left) * size;

		for (size_t i = 0; i < size; i++) {
			unsigned char kept = a[i];

			a[i] = b[i];
			b[i] = kept;
		}
	}
}
