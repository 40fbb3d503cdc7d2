/* The notes under an answer: a list in text, "notes" in JSON, and standard
 * error with -P, where they would spoil the table. */
#ifndef RENDER_OUTPUT_NOTES_H
#define RENDER_OUTPUT_NOTES_H

#include <stdbool.h>

#include "analysis/missing_input.h"
#include "fit/fit.h"
#include "render/output/out_json.h"
#include "render/output/output.h"

struct notes {
	struct output *out;
	struct out_json *json; /* with an open array; NULL unless in JSON */
	bool started;
};

void notes_add(struct notes *notes, const char *format, ...) PRINTF_LIKE(2, 3);

/* What the readers noted, and how far the input's own policy is known. */
void notes_on_input(struct notes *notes, const struct fit *fit);

/* The defaults that stand in for settings which the input does not give. */
void notes_on_assumed(struct notes *notes, const struct fit *fit);

/* Why factors that are computed anew are estimates, if they are. */
void notes_on_estimate(struct notes *notes, const struct fit *fit);

/* The sentence that ends a lead whose factors are estimates under a policy. */
const char *notes_estimate_lead(const struct fit *fit,
				const struct policy *policy);

/* The names in FairShareBy that the model, which has such names, lacks. */
void notes_on_fairshare_by(struct notes *notes, const struct model *model,
			   const struct policy *policy);

/* A note for each term that some job lacks. */
void notes_on_needs(struct notes *notes, const struct missing_input *needs);

#endif
