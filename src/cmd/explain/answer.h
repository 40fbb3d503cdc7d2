/* An explanation as text or JSON. */
#ifndef CMD_EXPLAIN_ANSWER_H
#define CMD_EXPLAIN_ANSWER_H

#include "analysis/lookup.h"
#include "cmd/explain/explain.h"
#include "render/output/notes.h"
#include "render/output/output.h"
#include "render/output/prose.h"

/* The whole answer, in the output's format. */
void explain_render(struct output *out, const struct explanation *explanation);

/* The rest is shared by this renderer's own source files. */

/* The sentences that lead, and those that give the reasons. */
struct explain_words {
	struct prose *lead, *reasons;
};

void explain_word(struct explain_words *words,
		  const struct explanation *explanation);

/* A hold, a dependency, a limit or a priority set by hand, if there is one. */
void explain_word_obstacle(struct prose *lead, const struct job *job);

/* Sentences on the tree: why one side stands where it does, and where and how
 * the paths of two sides part. */
void explain_word_standing(struct prose *prose,
			   const struct explanation *explanation,
			   const struct explained *side);
void explain_word_fork(struct prose *prose,
		       const struct explanation *explanation);

void explain_notes(struct notes *notes, const struct explanation *explanation);
void explain_json(struct output *out, const struct explanation *explanation,
		  const struct explain_words *words);

/* Whether the factors shown rest on guesses about the tree. */
bool explain_is_estimate(const struct explanation *explanation);

const struct policy *explain_policy(const struct explanation *explanation);

/* The user or account of a side, and the partition of its job or NULL. */
struct label explain_name(const struct explanation *explanation,
			  const struct explained *side);
const char *explain_partition(const struct explanation *explanation,
			      const struct explained *side);

#endif
