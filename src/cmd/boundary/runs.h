/* The runs behind a boundary. */
#ifndef CMD_BOUNDARY_RUNS_H
#define CMD_BOUNDARY_RUNS_H

#include "cmd/boundary/boundary.h"

/* What one run came to. NAN is unknown. */
struct boundary_run {
	double jobs[MIXTURE_CLASSES_MAX], response[MIXTURE_CLASSES_MAX];
	double other_response, flow, concurrency, utilization;
	bool overloaded;
};

/* Where a run's sample is kept. */
static inline size_t sample_index(const struct boundary_spec *spec, size_t cell,
				  size_t horizon, size_t seed)
{
	return (cell * spec->horizon_count + horizon) * spec->seed_count + seed;
}

/* Fill the samples of every cell that has a theta. */
int boundary_run(const struct boundary_spec *spec,
		 const struct boundary_cell *cells,
		 const struct workers *workers, struct boundary_run *samples,
		 struct diag *err);

#endif
