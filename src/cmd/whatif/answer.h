/* A what-if, and a what-if solved backwards, as text or JSON. */
#ifndef CMD_WHATIF_ANSWER_H
#define CMD_WHATIF_ANSWER_H

#include "analysis/lookup.h"
#include "cmd/whatif/solve.h"
#include "cmd/whatif/whatif.h"
#include "fit/fit.h"
#include "render/output/notes.h"
#include "render/output/output.h"
#include "render/output/prose.h"
#include "render/output/opening.h"

struct whatif_answer {
	const struct fit *fit;
	const struct whatif *whatif;
	/* For the model after the change; NULL if none was asked for. */
	const struct solution *solution;
};

/* The whole answer, in the output's format. */
void whatif_render(struct output *out, const struct whatif_answer *answer);

/* Its parts: the sentences that lead, the tables, the notes, and the JSON
 * object. */
void whatif_open(struct opening *opening, const struct whatif_answer *answer);
void whatif_tables(struct output *out, const struct whatif *whatif);
void whatif_notes(struct notes *notes, const struct whatif_answer *answer);
void whatif_json(struct output *out, const struct whatif_answer *answer);

/* Parts of the opening: the planned jobs that a limit stops, or the others; and
 * the end of a sentence on the waiting jobs that are freed or stopped. */
void whatif_word_plans(struct opening *opening, const struct whatif *whatif,
		       bool stopped);
void whatif_word_limits(struct prose *prose, const struct whatif *whatif);

/* Whether the factors rest on guesses about the tree. */
bool whatif_is_estimate(const struct whatif_answer *answer);

/* False when the news is all in the jobs. */
bool whatif_order_matters(const struct whatif *whatif,
			  const struct user_order *order);

/* The user, or the job's id, that a move is about. */
const char *whatif_job_id(const struct whatif *whatif, const struct move *move);
struct label whatif_user(const struct whatif *whatif, const struct move *move);

/* "A, B and C", to follow "With": the scenario's changes, and the settings in
 * which two policies differ. Returns how many there are. */
size_t whatif_describe(struct prose *prose, const struct scenario *scenario,
		       const struct policy *before, const struct policy *after);

#endif
