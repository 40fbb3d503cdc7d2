/* The JSON keys that commands which score a snapshot have in common. */
#ifndef RENDER_OUTPUT_SCORES_JSON_H
#define RENDER_OUTPUT_SCORES_JSON_H

#include <stddef.h>

#include "core/model.h"
#include "core/score/scores.h"
#include "fit/fit.h"
#include "render/output/out_json.h"

struct scores_json {
	const struct fit *fit;
	/* The fitted model, or a changed copy of it. */
	const struct model *model;
	const struct scores *scores;
	/* Each may be NULL. They add keys to the item of one row. */
	void (*assoc_keys)(struct out_json *json, size_t assoc,
			   const void *context);
	void (*job_keys)(struct out_json *json, size_t job,
			 const void *context);
	const void *context;
	bool reranked; /* a change has voided the recorded factors */
};

/* "algorithm", as scored, and "estimate". */
void scores_json_algorithm(struct out_json *json,
			   const struct scores_json *source);

/* "associations", without those that stand for unseen ones. */
void scores_json_assocs(struct out_json *json,
			const struct scores_json *source);

/* "jobs": the rows that sprio lists, or would. */
void scores_json_jobs(struct out_json *json, const struct scores_json *source);

/* Whether a row is among those. */
bool scores_json_lists_job(const struct scores_json *source, size_t job);

#endif
