/* The result of a tuning as text, as JSON (json.c) and as a page (page.c). */
#ifndef CMD_TUNE_ANSWER_H
#define CMD_TUNE_ANSWER_H

#include "cmd/tune/tuning.h"
#include "render/simulation/answer.h"

/* In the output's format. */
void tuning_answer(struct output *out, const struct tuning *tuning);
void tuning_page(struct page *page, const struct tuning *tuning);

/* The rest is for those three. sentences.c has the first. */

/* "the longest wait" */
const char *aim_phrase(enum aim aim);

/* What to change, what that gains, who pays and how sure it is; or why nothing
 * is to be changed. */
void tuning_say_outcome(struct prose *prose, const struct tuning *tuning);
void tuning_say_bounds(struct prose *prose, const struct aims *aims);

/* "Algorithm=spread and TurnWeight=200000" */
void tuning_say_changes(struct prose *prose, const struct policy *today,
			const struct policy *new);
void tuning_say_rejection(struct prose *prose, const struct tuning *tuning,
			  const struct rejection *rejection);

/* Adds a sentence if the new points can outweigh a weight of the site's that
 * today's could not. */
void tuning_say_outweighed(struct prose *prose, const struct tuning *tuning);

void tuning_json(struct output *out, const struct tuning *tuning);

/* The parts of the text. */
void tuning_lead(struct output *out, const struct tuning *tuning);
void tuning_tables(struct output *out, const struct tuning *tuning);
void tuning_method(struct output *out, const struct tuning *tuning);

#endif
