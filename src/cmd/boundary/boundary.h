/* How wide a job can be before a policy starves it. A class starves when its
 * mean response time T grows with the number of jobs H that are run:
 * alpha = d log T / d log H is 0 once it has settled, and 1 if it grows in
 * step.
 *
 * boundary.c lays out the grid of widths, each with its mixture of jobs
 * (sim/work/mixture.h), and fits alpha to the samples. runs.c takes those, by
 * running the engine for each width, seed and H. answer.c and json.c show the
 * result. */
#ifndef CMD_BOUNDARY_BOUNDARY_H
#define CMD_BOUNDARY_BOUNDARY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "sim/engine/rules.h"
#include "sim/stats/parallel.h"
#include "sim/stats/stats.h"
#include "sim/work/mixture.h"
#include "util/diag.h"

#define BOUNDARY_CELLS_MAX 32
#define BOUNDARY_HORIZONS_MAX 8
#define BOUNDARY_SEEDS_MAX 1000
#define BOUNDARY_ALPHA 0.5
#define BOUNDARY_CONFIDENCE 0.9
#define BOUNDARY_BACKLOG_MAX 60000

struct boundary_spec {
	struct mixture_spec mixture;
	struct rules rules;
	/* Of the large class, as ascending fractions of the pool. */
	double widths[BOUNDARY_CELLS_MAX];
	size_t cell_count;
	size_t jobs; /* of the first horizon; each other has twice the last */
	size_t horizon_count, seed_count;
	uint64_t seed;
	/* Among whom the background is dealt; the large class has one more.
	 * With 0 each job has a user of its own. */
	size_t users;
};

/* From the best to the worst. */
enum fate {
	FATE_STABLE,
	FATE_UNDECIDED, /* the interval spans BOUNDARY_ALPHA */
	FATE_STARVES,
	FATE_OVERLOADED, /* a run's backlog passed BOUNDARY_BACKLOG_MAX */
	FATE_INFEASIBLE, /* no background gives this load and concurrency */
};

const char *fate_name(enum fate fate);

/* NAN is unknown. Times are in mean run times. */
struct boundary_class {
	double jobs; /* measured in a run of the first horizon */
	double response[BOUNDARY_HORIZONS_MAX];
	double alpha;
	struct confidence_interval bounds; /* over resampled seeds */
	enum fate fate;
};

struct boundary_cell {
	double theta;
	struct classes mix;
	struct boundary_class classes[MIXTURE_CLASSES_MAX]; /* as in mix */
	size_t worst; /* the class with the highest alpha, of those judged */
	/* The worst of the large class's, and of those with jobs enough. */
	enum fate fate;
	/* The large jobs that ended by the last arrival, of those that came. */
	double flow[BOUNDARY_HORIZONS_MAX];
	double other_response[BOUNDARY_HORIZONS_MAX]; /* of the background */
	double concurrency, utilization;              /* at the first horizon */
};

/* Where alpha first rises through BOUNDARY_ALPHA: -INFINITY before the first
 * width, INFINITY past the last, NAN if it cannot be told. */
struct crossing {
	double width;
	struct confidence_interval bounds;
};

struct boundary {
	const struct boundary_spec *spec;
	struct boundary_cell cells[BOUNDARY_CELLS_MAX];
	struct crossing large, any; /* of the large class, and of the worst */
};

/* For free(); the spec must outlive it. NULL on failure. */
struct boundary *boundary_find(const struct boundary_spec *spec,
			       const struct workers *workers, struct diag *err);

/* The cell's large class; if it is infeasible, one of unknowns. */
const struct boundary_class *boundary_large(const struct boundary_cell *cell);

/* The crossing of alphas against ascending widths. NAN alphas are passed over.
 */
double boundary_crossing(const double *widths, const double *alphas,
			 size_t count);

#endif
