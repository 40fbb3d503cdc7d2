#include "config.h"

#include "sim/stats/stats.h"

#include <math.h>
#include <stdlib.h>

#include "util/array.h"

#define BOOTSTRAP_ROUNDS 1000

double stats_mean(const double *values, size_t count)
{
	double sum = 0;

	for (size_t i = 0; i < count; i++)
		sum += values[i];
	return count ? sum / (double)count : NAN;
}

double stats_deviation(const double *values, size_t count)
{
	double mean = stats_mean(values, count);
	double sum = 0;

	for (size_t i = 0; i < count; i++)
		sum += (values[i] - mean) * (values[i] - mean);
	return count > 1 ? sqrt(sum / (double)(count - 1)) : NAN;
}

/* The 97.5% point of Student's t: past the table, Fisher's series, which is
 * good to three decimals there. */
static double student(size_t freedom)
{
	static const double table[] = { NAN,    12.7062, 4.3027, 3.1824,
					2.7764, 2.5706,  2.4469, 2.3646 };
	double n = (double)freedom;

	if (freedom < COUNT_OF(table))
		return table[freedom];
	return 1.959964 + (2.372271 + (2.822499 + 2.55585 / n) / n) / n;
}

double stats_margin(const double *values, size_t count)
{
	if (count < 2)
		return NAN;
	return student(count - 1) * stats_deviation(values, count) /
	       sqrt((double)count);
}

static int ascending(const void *left, const void *right)
{
	double a = *(const double *)left, b = *(const double *)right;

	if (isnan(a) || isnan(b))
		return !!isnan(a) - !!isnan(b);
	return (a > b) - (a < b);
}

void stats_sort(double *values, size_t count)
{
	ARRAY_SORT(values, count, ascending);
}

/* Hoare's selection. Values equal to the pivot are set apart, as many often
 * are. With qsort() a deep backlog takes 15% more instructions, and
 * testsuite/bench/simulate-speed has none to spare. */
double stats_select(double *values, size_t count, size_t index)
{
	size_t low = 0, high = count;

	for (;;) {
		double pivot = values[(low + high) / 2];
		size_t less = low, more = high;

		for (size_t i = low; i < more;) {
			double value = values[i];

			if (value < pivot) {
				values[i++] = values[less];
				values[less++] = value;
			} else if (value > pivot) {
				values[i] = values[--more];
				values[more] = value;
			} else {
				i++;
			}
		}
		if (index >= less && index < more)
			return pivot;
		if (index < less)
			high = less;
		else
			low = more;
	}
}

double stats_quantile(const double *sorted, size_t count, double fraction)
{
	if (!count)
		return NAN;

	double position = fraction * (double)(count - 1);
	size_t below = (size_t)position;
	double part = position - (double)below;

	if (part == 0 || sorted[below] == sorted[below + 1])
		return sorted[below];
	return (1 - part) * sorted[below] + part * sorted[below + 1];
}

struct box box_of(double *values, size_t count)
{
	stats_sort(values, count);
	while (count > 0 && isnan(values[count - 1]))
		count--;
	return (struct box){ stats_quantile(values, count, 0),
			     stats_quantile(values, count, 0.25),
			     stats_quantile(values, count, 0.5),
			     stats_quantile(values, count, 0.75),
			     stats_quantile(values, count, 1) };
}

double stats_slope(const double *x, const double *y, size_t count)
{
	double mean_x = stats_mean(x, count), mean_y = stats_mean(y, count);
	double product = 0, square = 0;

	for (size_t i = 0; i < count; i++) {
		product += (x[i] - mean_x) * (y[i] - mean_y);
		square += (x[i] - mean_x) * (x[i] - mean_x);
	}
	return square > 0 ? product / square : NAN;
}

static int by_target(const void *left, const void *right)
{
	return ascending(*(double *const *)left, *(double *const *)right);
}

static void rank(double *values, double **order, size_t count)
{
	for (size_t i = 0; i < count; i++)
		order[i] = &values[i];
	ARRAY_SORT(order, count, by_target);
	for (size_t first = 0, end = 0; first < count;) {
		while (end < count && !ascending(order[end], order[first]))
			end++;
		for (double mean = (double)(first + end) / 2; first < end;
		     first++)
			*order[first] = mean;
	}
}

double stats_rank_correlation(double *x, double *y, size_t count)
{
	double **order = array_create(count, sizeof(*order));

	if (!order)
		return NAN;
	rank(x, order, count);
	rank(y, order, count);
	free(order);

	double spread = stats_deviation(y, count);

	return spread > 0 ? stats_slope(x, y, count) *
				    stats_deviation(x, count) / spread
			  : NAN;
}

int stats_bootstrap(struct rng *rng, size_t count, double confidence,
		    double (*statistic)(const size_t *picks, size_t count,
					const void *context),
		    const void *context, struct confidence_interval *bounds)
{
	double values[BOOTSTRAP_ROUNDS];
	double tail = (1 - confidence) / 2;

	*bounds = (struct confidence_interval){ NAN, NAN };
	if (count < 2)
		return 0;

	SCRATCH(size_t, picks, count);

	if (!picks)
		return -1;
	for (size_t round = 0; round < BOOTSTRAP_ROUNDS; round++) {
		for (size_t i = 0; i < count; i++)
			picks[i] = rng_below(rng, count);
		values[round] = statistic(picks, count, context);
	}
	stats_sort(values, BOOTSTRAP_ROUNDS);
	if (isnan(values[BOOTSTRAP_ROUNDS - 1]))
		return 0;
	bounds->low = stats_quantile(values, BOOTSTRAP_ROUNDS, tail);
	bounds->high = stats_quantile(values, BOOTSTRAP_ROUNDS, 1 - tail);
	return 0;
}
