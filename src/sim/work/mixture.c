#include "config.h"

#include "sim/work/mixture.h"

#include <math.h>

#define THETA_MAX 80
/* A background so near its narrowest class is no mixture any more. */
#define LEAST_MEAN 1.05
/* The mean of 1, 2, 4 and 8 with weights that fall by 0.4. */
#define MULTIPLES_MEAN (2.952 / 1.624)

static void choose_family(const struct mixture_spec *spec, double mean,
			  struct classes *classes)
{
	bool powers = spec->family == FAMILY_POWERS;
	double width = powers ? 1 : fmax(round(mean / MULTIPLES_MEAN), 1);
	double widest = powers ? spec->pool / 4 : fmin(8 * width, spec->pool);

	*classes = spec->observed;
	if (spec->family == FAMILY_TRACE)
		return;
	for (classes->count = 0; width <= widest; classes->count++) {
		classes->widths[classes->count] = width;
		classes->odds[classes->count] = 1;
		width *= 2;
	}
}

/* The classes with their weights tilted, and scaled to add up to 1. */
static struct classes tilt(struct classes classes, double theta)
{
	double sum = 0;

	for (size_t i = 0; i < classes.count; i++) {
		classes.odds[i] *= pow(theta, (double)i);
		sum += classes.odds[i];
	}
	for (size_t i = 0; i < classes.count; i++)
		classes.odds[i] /= sum;
	return classes;
}

static double mean_width(struct classes classes)
{
	double mean = 0;

	for (size_t i = 0; i < classes.count; i++)
		mean += classes.odds[i] * classes.widths[i];
	return mean;
}

double mixture_solve(const struct mixture_spec *spec, double width,
		     struct classes *classes)
{
	double overall = spec->load * spec->pool / spec->concurrency;
	double mean =
		(overall - spec->frequency * width) / (1 - spec->frequency);
	double low = 0, high = THETA_MAX;

	choose_family(spec, mean, classes);
	if (!classes->count || mean < LEAST_MEAN * classes->widths[0] ||
	    mean > mean_width(tilt(*classes, high)))
		return NAN;
	for (int i = 0; i < 64; i++) {
		double middle = (low + high) / 2;

		if (mean_width(tilt(*classes, middle)) < mean)
			low = middle;
		else
			high = middle;
	}
	*classes = tilt(*classes, high);
	for (size_t i = 0; i < classes->count; i++)
		classes->odds[i] *= 1 - spec->frequency;
	classes->widths[classes->count] = width;
	classes->odds[classes->count++] = spec->frequency;
	return high;
}

/* Each class that has jobs gets their mean width. */
static void gather_classes(struct classes *classes, const double *secs,
			   const double *work)
{
	classes->count = 0;
	for (size_t i = 0; i < MIXTURE_CLASSES_MAX; i++) {
		if (secs[i] == 0)
			continue;
		classes->widths[classes->count] = round(work[i] / secs[i]);
		classes->odds[classes->count++] = secs[i];
	}
}

int mixture_from_trace(struct mixture_spec *spec, const struct trace *trace,
		       bool gpus, struct diag *err)
{
	double secs[MIXTURE_CLASSES_MAX] = { 0 };
	double work[MIXTURE_CLASSES_MAX] = { 0 };
	double all_secs = 0, all_work = 0, large_secs = 0, jobs = 0;
	double first = INFINITY, last = -INFINITY;

	for (size_t i = 0; i < trace->count; i++) {
		const struct trace_job *job = &trace->jobs[i];
		double width = ceil(gpus ? job->gpus : job->cpus);

		if (!(job->run_secs > 0 && width >= 1 && width <= spec->pool))
			continue;
		jobs++;
		all_secs += job->run_secs;
		all_work += job->run_secs * width;
		first = fmin(first, job->submit_time);
		last = fmax(last, job->submit_time);
		if (2 * width >= spec->pool) {
			large_secs += job->run_secs;
			continue;
		}
		secs[ilogb(width)] += job->run_secs;
		work[ilogb(width)] += job->run_secs * width;
	}
	if (!(last > first))
		return diag_fail(err, "the trace has too few jobs that fit the "
				      "pool, or they all come at once");
	gather_classes(&spec->observed, secs, work);
	spec->family = FAMILY_TRACE;
	spec->load = all_work / (last - first) / spec->pool;
	spec->concurrency = all_secs / (last - first);
	spec->frequency = large_secs / all_secs;
	spec->mean_run_secs = all_secs / jobs;
	return 0;
}
