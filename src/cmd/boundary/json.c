#include "config.h"

#include "cmd/boundary/answer.h"

#include <math.h>

#include "render/output/out_json.h"

static void put_list(struct emitter *json, const char *key,
		     const double *values, size_t count)
{
	emit_array(json, key);
	for (size_t i = 0; i < count; i++)
		emit_number(json, NULL, values ? values[i] : NAN);
	emit_close(json);
}

/* class may be NULL. */
static void put_class(struct emitter *json, const struct boundary_spec *spec,
		      const struct boundary_class *class)
{
	emit_number(json, "alpha", class ? class->alpha : NAN);
	emit_number(json, "alpha_low", class ? class->bounds.low : NAN);
	emit_number(json, "alpha_high", class ? class->bounds.high : NAN);
	emit_number(json, "jobs", class ? class->jobs : NAN);
	put_list(json, "response", class ? class->response : NULL,
		 spec->horizon_count);
}

static void put_cell(struct emitter *json, const struct boundary_spec *spec,
		     const struct boundary_cell *cell)
{
	put_class(json, spec, boundary_large(cell));
	emit_string(json, "verdict", fate_name(cell->fate));
	put_list(json, "flow", cell->flow, spec->horizon_count);
	put_list(json, "background_response", cell->other_response,
		 spec->horizon_count);
	emit_number(json, "theta", cell->theta);
	emit_number(json, "concurrency", cell->concurrency);
	emit_number(json, "utilization", cell->utilization);
	emit_array(json, "classes");
	for (size_t i = 0; i < cell->mix.count; i++) {
		emit_object(json, NULL);
		emit_number(json, "width",
			    cell->mix.widths[i] / spec->mixture.pool);
		emit_number(json, "frequency", cell->mix.odds[i]);
		put_class(json, spec, &cell->classes[i]);
		emit_string(json, "verdict", fate_name(cell->classes[i].fate));
		emit_close(json);
	}
	emit_close(json);
}

static void put_spec(struct emitter *json, const struct boundary_spec *spec)
{
	const struct mixture_spec *mixture = &spec->mixture;

	emit_number(json, "pool", mixture->pool);
	emit_number(json, "load", mixture->load);
	emit_number(json, "concurrency", mixture->concurrency);
	emit_number(json, "frequency", mixture->frequency);
	emit_number(json, "mean_run_secs", mixture->mean_run_secs);
	emit_string(json, "background", family_names[mixture->family]);
	emit_string(json, "order", order_names[spec->rules.order]);
	emit_string(json, "backfill",
		    spec->rules.order == ORDER_SRPT
			    ? NULL
			    : backfill_names[spec->rules.backfill]);
	emit_number(json, "seeds", (double)spec->seed_count);
	emit_array(json, "horizons");
	for (size_t i = 0; i < spec->horizon_count; i++)
		emit_number(json, NULL, (double)(spec->jobs << i));
	emit_close(json);
}

void render_boundary_json(struct output *out, const struct boundary_spec *spec,
			  const struct boundary *boundary)
{
	struct emitter *json = emit_begin(out);
	double width = boundary->large.width;

	emit_number(json, "boundary", width);
	emit_number(json, "boundary_low", boundary->large.bounds.low);
	emit_number(json, "boundary_high", boundary->large.bounds.high);
	emit_string(json, "off_the_grid",
		    !isinf(width) ? NULL
		    : width < 0   ? "below"
				  : "above");
	emit_number(json, "any_class_boundary", boundary->any.width);
	emit_number(json, "any_class_boundary_low", boundary->any.bounds.low);
	emit_number(json, "any_class_boundary_high", boundary->any.bounds.high);
	put_spec(json, spec);
	emit_array(json, "cells");
	for (size_t i = 0; i < spec->cell_count; i++) {
		emit_object(json, NULL);
		emit_number(json, "width", spec->widths[i]);
		put_cell(json, spec, &boundary->cells[i]);
		emit_close(json);
	}
	emit_close(json);
	emit_end(json);
}
