/* Orders for sorting, in which the unknown (NULL, NAN) is equal to itself and
 * comes first. The results are as strcmp()'s. */
#ifndef UTIL_COMPARE_H
#define UTIL_COMPARE_H

#include <math.h>
#include <string.h>

static inline int compare_names(const char *a, const char *b)
{
	if (a == b)
		return 0;
	return a && b ? strcmp(a, b) : !!a - !!b;
}

static inline int compare_numbers(double a, double b)
{
	if (isnan(a) || isnan(b))
		return !isnan(a) - !isnan(b);
	return (a > b) - (a < b);
}

#endif
