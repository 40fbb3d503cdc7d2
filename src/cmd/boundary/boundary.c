#include "config.h"

#include "cmd/boundary/boundary.h"

#include <math.h>
#include <stdlib.h>

#include "cmd/boundary/runs.h"
#include "util/array.h"

/* A class with fewer in a run is shown, but its alpha is mostly noise. */
#define JUDGED_JOBS_MIN 8
#define WORST_CLASS SIZE_MAX

struct evidence {
	const struct boundary_spec *spec;
	const struct boundary_cell *cells;
	const struct boundary_run *samples;
	const size_t *all_seeds;
	/* What a statistic is about. */
	size_t cell, class;
};

const char *fate_name(enum fate fate)
{
	static const char *const names[] = { "stable", "undecided", "starves",
					     "overloaded", "infeasible" };

	return names[fate];
}

const struct boundary_class *boundary_large(const struct boundary_cell *cell)
{
	static const struct boundary_class unknown = {
		.jobs = NAN,
		.response = { NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN },
		.alpha = NAN,
		.bounds = { NAN, NAN },
	};

	return isnan(cell->theta) ? &unknown
				  : &cell->classes[cell->mix.count - 1];
}

double boundary_crossing(const double *widths, const double *alphas,
			 size_t count)
{
	size_t last = count;

	for (size_t i = 0; i < count; i++) {
		if (isnan(alphas[i]))
			continue;
		if (alphas[i] < BOUNDARY_ALPHA) {
			last = i;
			continue;
		}
		if (last == count)
			return -INFINITY;
		return widths[last] + (widths[i] - widths[last]) *
					      (BOUNDARY_ALPHA - alphas[last]) /
					      (alphas[i] - alphas[last]);
	}
	return last == count ? NAN : INFINITY;
}

static const struct boundary_run *samples_of(const struct evidence *evidence,
					     size_t horizon)
{
	return &evidence->samples[sample_index(evidence->spec, evidence->cell,
					       horizon, 0)];
}

/* The mean of one figure over some seeds, of those that know it. first is that
 * figure in the first seed's sample. */
static double mean_over(const double *first, const size_t *seeds, size_t count)
{
	double sum = 0, known = 0;

	for (size_t i = 0; i < count; i++) {
		const void *figure = (const char *)first +
				     seeds[i] * sizeof(struct boundary_run);
		double value = *(const double *)figure;

		if (!isnan(value)) {
			sum += value;
			known++;
		}
	}
	return known ? sum / known : NAN;
}

static double mean_of(const struct evidence *evidence, const double *first)
{
	return mean_over(first, evidence->all_seeds,
			 evidence->spec->seed_count);
}

static double alpha_over(const size_t *seeds, size_t count, const void *context)
{
	const struct evidence *evidence = context;
	double x[BOUNDARY_HORIZONS_MAX], y[BOUNDARY_HORIZONS_MAX];

	for (size_t i = 0; i < evidence->spec->horizon_count; i++) {
		x[i] = (double)i;
		y[i] = log2(mean_over(
			&samples_of(evidence, i)->response[evidence->class],
			seeds, count));
	}
	return stats_slope(x, y, evidence->spec->horizon_count);
}

static bool is_judged(const struct boundary_class *class)
{
	return class->jobs >= JUDGED_JOBS_MIN && !isnan(class->alpha);
}

/* A run that overloads grows at least in step. */
static double cell_alpha(struct evidence evidence, const size_t *seeds,
			 size_t count)
{
	const struct boundary_cell *cell = &evidence.cells[evidence.cell];
	double alpha = NAN;

	if (cell->fate >= FATE_OVERLOADED)
		return cell->fate == FATE_OVERLOADED ? 1 : NAN;

	size_t first = evidence.class == WORST_CLASS ? 0 : cell->mix.count - 1;

	for (size_t i = first; i < cell->mix.count; i++) {
		evidence.class = i;
		if (is_judged(&cell->classes[i]))
			alpha = fmax(alpha,
				     alpha_over(seeds, count, &evidence));
	}
	return alpha;
}

static double crossing_over(const size_t *seeds, size_t count,
			    const void *context)
{
	struct evidence evidence = *(const struct evidence *)context;
	const struct boundary_spec *spec = evidence.spec;
	double alphas[BOUNDARY_CELLS_MAX];

	for (size_t i = 0; i < spec->cell_count; i++) {
		evidence.cell = i;
		alphas[i] = cell_alpha(evidence, seeds, count);
	}
	return boundary_crossing(spec->widths, alphas, spec->cell_count);
}

static int estimate(const struct evidence *evidence,
		    double (*statistic)(const size_t *, size_t, const void *),
		    double *value, struct confidence_interval *bounds)
{
	size_t count = evidence->spec->seed_count;
	struct rng rng;

	rng_seed(&rng, evidence->spec->seed, UINT64_MAX);
	*value = statistic(evidence->all_seeds, count, evidence);
	return stats_bootstrap(&rng, count, BOUNDARY_CONFIDENCE, statistic,
			       evidence, bounds);
}

static int judge_class(const struct evidence *evidence,
		       struct boundary_class *class)
{
	size_t index = evidence->class;

	class->jobs = mean_of(evidence, &samples_of(evidence, 0)->jobs[index]);
	for (size_t i = 0; i < evidence->spec->horizon_count; i++)
		class->response[i] = mean_of(
			evidence, &samples_of(evidence, i)->response[index]);
	if (estimate(evidence, alpha_over, &class->alpha, &class->bounds))
		return -1;
	class->fate = FATE_UNDECIDED;
	if (is_judged(class) && class->bounds.high < BOUNDARY_ALPHA)
		class->fate = FATE_STABLE;
	if (is_judged(class) && class->bounds.low > BOUNDARY_ALPHA)
		class->fate = FATE_STARVES;
	return 0;
}

static bool is_overloaded(const struct evidence *evidence)
{
	const struct boundary_spec *spec = evidence->spec;
	const struct boundary_run *samples = samples_of(evidence, 0);

	for (size_t i = 0; i < spec->horizon_count * spec->seed_count; i++)
		if (samples[i].overloaded)
			return true;
	return false;
}

/* Runs that were stopped would bias the others, so none of them counts. */
static void forget(struct boundary_run *samples, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct boundary_run *sample = &samples[i];

		for (size_t k = 0; k < MIXTURE_CLASSES_MAX; k++)
			sample->jobs[k] = sample->response[k] = NAN;
		sample->other_response = sample->flow = NAN;
		sample->concurrency = sample->utilization = NAN;
	}
}

static int judge_cell(struct evidence *evidence, struct boundary_cell *cell)
{
	const struct boundary_run *first = samples_of(evidence, 0);

	for (size_t i = 0; i < evidence->spec->horizon_count; i++) {
		const struct boundary_run *samples = samples_of(evidence, i);

		cell->flow[i] = mean_of(evidence, &samples->flow);
		cell->other_response[i] =
			mean_of(evidence, &samples->other_response);
	}
	cell->concurrency = mean_of(evidence, &first->concurrency);
	cell->utilization = mean_of(evidence, &first->utilization);
	for (size_t i = cell->mix.count; i--;) {
		struct boundary_class *class = &cell->classes[i];
		bool large = i + 1 == cell->mix.count;

		evidence->class = i;
		if (judge_class(evidence, class))
			return -1;
		if (!large && !is_judged(class))
			continue;
		if (large ||
		    !(class->alpha <= cell->classes[cell->worst].alpha))
			cell->worst = i;
		if (class->fate > cell->fate)
			cell->fate = class->fate;
	}
	return 0;
}

static int judge(struct boundary *boundary, struct evidence *evidence,
		 struct boundary_run *samples)
{
	const struct boundary_spec *spec = evidence->spec;

	for (size_t i = 0; i < spec->cell_count; i++) {
		struct boundary_cell *cell = &boundary->cells[i];

		evidence->cell = i;
		if (isnan(cell->theta))
			cell->fate = FATE_INFEASIBLE;
		else if (is_overloaded(evidence))
			cell->fate = FATE_OVERLOADED;
		if (cell->fate >= FATE_OVERLOADED)
			forget(&samples[sample_index(spec, i, 0, 0)],
			       spec->horizon_count * spec->seed_count);
		if (judge_cell(evidence, cell))
			return -1;
	}
	evidence->class = 0;
	if (estimate(evidence, crossing_over, &boundary->large.width,
		     &boundary->large.bounds))
		return -1;
	evidence->class = WORST_CLASS;
	return estimate(evidence, crossing_over, &boundary->any.width,
			&boundary->any.bounds);
}

static int solve_cells(const struct boundary_spec *spec,
		       struct boundary_cell *cells, struct diag *err)
{
	const struct mixture_spec *mixture = &spec->mixture;
	bool any = false;

	for (size_t i = 0; i < spec->cell_count; i++) {
		double width = fmax(round(spec->widths[i] * mixture->pool), 1);

		cells[i].theta = mixture_solve(mixture, width, &cells[i].mix);
		if (isnan(cells[i].theta))
			cells[i].mix.count = 0;
		any |= cells[i].mix.count > 0;
	}
	if (any)
		return 0;
	return diag_fail(err,
			 "no background of this family gives jobs the mean "
			 "width of %.3g that load and concurrency ask for; "
			 "change --concurrency, --frequency or --background",
			 mixture->load * mixture->pool / mixture->concurrency);
}

struct boundary *boundary_find(const struct boundary_spec *spec,
			       const struct workers *workers, struct diag *err)
{
	struct boundary *boundary = array_create(1, sizeof(*boundary));
	SCRATCH(struct boundary_run, samples,
		sample_index(spec, spec->cell_count, 0, 0));
	size_t seeds[BOUNDARY_SEEDS_MAX] = { 0 };
	struct evidence evidence = { spec, NULL, samples, seeds, 0, 0 };
	int result = boundary && samples ? 0 : diag_no_memory(err);

	for (size_t i = 0; i < spec->seed_count; i++)
		seeds[i] = i;
	if (!result) {
		boundary->spec = spec;
		evidence.cells = boundary->cells;
		result = solve_cells(spec, boundary->cells, err) ||
			 boundary_run(spec, boundary->cells, workers, samples,
				      err);
	}
	if (!result && judge(boundary, &evidence, samples))
		result = diag_no_memory(err);
	if (!result)
		return boundary;
	free(boundary);
	return NULL;
}
