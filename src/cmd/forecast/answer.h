/* A forecast as text or JSON. */
#ifndef CMD_FORECAST_ANSWER_H
#define CMD_FORECAST_ANSWER_H

#include <stdbool.h>

#include "analysis/scenario.h"
#include "cmd/forecast/forecast.h"
#include "fit/fit.h"
#include "render/output/notes.h"
#include "render/output/output.h"
#include "render/output/prose.h"
#include "cmd/forecast/queued.h"
#include "render/output/opening.h"

struct forecast_answer {
	const struct fit *fit;
	const struct forecast *forecast;
	struct queued_work queued;
	const struct forecast *with_queue; /* if that runs too; or NULL */
	const struct scenario *scenario;   /* made at the start; may be empty */
	bool start_assumed;                /* the input has no date */
	bool rates_unknown; /* so the others could not go on as they have */
};

/* The whole answer, in the output's format. */
void forecast_render(struct output *out, const struct forecast_answer *answer);

/* Its parts: the sentences that lead, the table, and the assumptions. */
void forecast_open(struct opening *opening,
		   const struct forecast_answer *answer);
void forecast_table(struct output *out, const struct forecast_answer *answer);
void forecast_notes(struct notes *notes, const struct forecast_answer *answer);

#endif
