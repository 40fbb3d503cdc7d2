#include "config.h"

#include "cmd/boundary/answer.h"

#include <math.h>

#include "render/output/out_json.h"

static void put_list(struct out_json *json, const char *key,
		     const double *values, size_t count)
{
	out_json_array(json, key);
	for (size_t i = 0; i < count; i++)
		out_json_number(json, NULL, values[i]);
	out_json_close(json);
}

static void put_class(struct out_json *json, const struct boundary_spec *spec,
		      const struct boundary_class *class)
{
	out_json_number(json, "alpha", class->alpha);
	out_json_number(json, "alpha_low", class->bounds.low);
	out_json_number(json, "alpha_high", class->bounds.high);
	out_json_number(json, "jobs", class->jobs);
	put_list(json, "response", class->response, spec->horizon_count);
}

static void put_cell(struct out_json *json, const struct boundary_spec *spec,
		     const struct boundary_cell *cell)
{
	put_class(json, spec, boundary_large(cell));
	out_json_string(json, "verdict", fate_name(cell->fate));
	put_list(json, "flow", cell->flow, spec->horizon_count);
	put_list(json, "background_response", cell->other_response,
		 spec->horizon_count);
	out_json_number(json, "theta", cell->theta);
	out_json_number(json, "concurrency", cell->concurrency);
	out_json_number(json, "utilization", cell->utilization);
	out_json_array(json, "classes");
	for (size_t i = 0; i < cell->mix.count; i++) {
		out_json_object(json, NULL);
		out_json_number(json, "width",
				cell->mix.widths[i] / spec->mixture.pool);
		out_json_number(json, "frequency", cell->mix.odds[i]);
		put_class(json, spec, &cell->classes[i]);
		out_json_string(json, "verdict",
				fate_name(cell->classes[i].fate));
		out_json_close(json);
	}
	out_json_close(json);
}

static void put_spec(struct out_json *json, const struct boundary_spec *spec)
{
	const struct mixture_spec *mixture = &spec->mixture;

	out_json_number(json, "pool", mixture->pool);
	out_json_number(json, "load", mixture->load);
	out_json_number(json, "concurrency", mixture->concurrency);
	out_json_number(json, "frequency", mixture->frequency);
	out_json_number(json, "mean_run_secs", mixture->mean_run_secs);
	out_json_string(json, "background", family_names[mixture->family]);
	out_json_string(json, "order", order_names[spec->rules.order]);
	out_json_string(json, "backfill",
			spec->rules.order == ORDER_SRPT
				? NULL
				: backfill_names[spec->rules.backfill]);
	out_json_number(json, "seeds", (double)spec->seed_count);
	out_json_array(json, "horizons");
	for (size_t i = 0; i < spec->horizon_count; i++)
		out_json_number(json, NULL, (double)(spec->jobs << i));
	out_json_close(json);
}

void render_boundary_json(struct output *out, const struct boundary *boundary)
{
	const struct boundary_spec *spec = boundary->spec;
	struct out_json *json = out_json_begin(out);
	double width = boundary->large.width;

	out_json_number(json, "boundary", width);
	out_json_number(json, "boundary_low", boundary->large.bounds.low);
	out_json_number(json, "boundary_high", boundary->large.bounds.high);
	out_json_string(json, "off_the_grid",
			!isinf(width) ? NULL
			: width < 0   ? "below"
				      : "above");
	out_json_number(json, "any_class_boundary", boundary->any.width);
	out_json_number(json, "any_class_boundary_low",
			boundary->any.bounds.low);
	out_json_number(json, "any_class_boundary_high",
			boundary->any.bounds.high);
	put_spec(json, spec);
	out_json_array(json, "cells");
	for (size_t i = 0; i < spec->cell_count; i++) {
		out_json_object(json, NULL);
		out_json_number(json, "width", spec->widths[i]);
		put_cell(json, spec, &boundary->cells[i]);
		out_json_close(json);
	}
	out_json_close(json);
	out_json_end(json);
}
