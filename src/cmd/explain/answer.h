/* An explanation as text or JSON. */
#ifndef CMD_EXPLAIN_ANSWER_H
#define CMD_EXPLAIN_ANSWER_H

#include "analysis/lookup.h"
#include "cmd/explain/explain.h"
#include "render/output/notes.h"
#include "render/output/output.h"
#include "render/output/prose.h"
#include "render/output/opening.h"

/* The whole answer, in the output's format. */
void explain_render(struct output *out, const struct explanation *explanation);

/* The rest is shared by this renderer's own source files. */

void explain_word(struct opening *words, const struct explanation *explanation);

/* A hold, a dependency, a limit or a priority set by hand, if there is one. */
void explain_word_obstacle(struct opening *words,
			   const struct explanation *explanation,
			   const struct explained *side);

/* When a waiting job may start, and where to learn more. */
void explain_word_outlook(struct opening *words,
			  const struct explanation *explanation,
			  const struct explained *side);

/* Who leads, of two jobs or of two associations, and why. */
void explain_word_pair(struct opening *words,
		       const struct explanation *explanation);

/* What those share with the sentences on one job. */
enum term explain_largest_term(const struct shown_priority *shown);
void explain_word_idle_term(struct prose *prose, enum term term, double least,
			    double most, const char *for_whom);
void explain_word_wrap(struct opening *words, const struct explained *side);
void explain_word_turn(struct prose *prose,
		       const struct explanation *explanation,
		       const struct explained *side);

/* Sentences on the tree: why one side stands where it does, and where and how
 * the paths of two sides part. */
void explain_word_standing(struct opening *words,
			   const struct explanation *explanation,
			   const struct explained *side);
void explain_word_fork(struct opening *words,
		       const struct explanation *explanation);

/* ", as account X has used 2.7 times its share": the most over-served on a
 * side's path, if any is. */
void explain_word_burden(struct prose *prose,
			 const struct explanation *explanation,
			 const struct explained *side);

void explain_notes(struct notes *notes, const struct explanation *explanation);
void explain_json(struct output *out, const struct explanation *explanation,
		  const struct opening *words);

/* Whether the factors shown rest on guesses about the tree. */
bool explain_is_estimate(const struct explanation *explanation);

/* Whether a waiting job has terms that are unknown, and sprio would show. */
bool explain_needs_sprio(const struct explanation *explanation,
			 const struct explained *side);

#endif
