/* Summaries of samples. Too small a sample gives NAN. */
#ifndef SIM_STATS_STATS_H
#define SIM_STATS_STATS_H

#include <stdbool.h>
#include <stddef.h>

#include "sim/stats/random.h"

struct confidence_interval {
	double low, high;
};

double stats_mean(const double *values, size_t count);

/* The sample's standard deviation, with count - 1 degrees of freedom. */
double stats_deviation(const double *values, size_t count);

/* Half the width of the mean's 95% confidence interval, by Student's t. */
double stats_margin(const double *values, size_t count);

/* Ascending, with NAN last. */
void stats_sort(double *values, size_t count);

/* The value that sorting would put at index. None may be NAN. Moves it there,
 * with no greater value before it and no less behind. */
double stats_select(double *values, size_t count, size_t index);

/* The quantile at fraction (0 to 1), interpolated between neighbours as R and
 * NumPy do by default. */
double stats_quantile(const double *sorted, size_t count, double fraction);

struct box {
	double low, q1, median, q3, high; /* low and high end the whiskers */
};

/* The quartiles of values, with whiskers to the extremes; NAN if there are
 * none. Sorts them, and leaves out those that are NAN. */
struct box box_of(double *values, size_t count);

/* Spearman's rank correlation, in which tied values share their mean rank. Both
 * arrays are replaced by their ranks. NAN if either is all one value, or when
 * memory runs out. */
double stats_rank_correlation(double *x, double *y, size_t count);

/* The least-squares slope of y against x. */
double stats_slope(const double *x, const double *y, size_t count);

/* A percentile bootstrap. statistic() is called with count indices below count,
 * drawn with replacement, so one that is drawn twice counts twice. The interval
 * holds the given part (0.9, say) of its values, and is NAN if any of them is.
 * Returns -1 when memory runs out. */
int stats_bootstrap(struct rng *rng, size_t count, double confidence,
		    double (*statistic)(const size_t *picks, size_t count,
					const void *context),
		    const void *context, struct confidence_interval *bounds);

#endif
