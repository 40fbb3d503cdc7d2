/* How an answer opens: at most three sentences that a researcher can act on,
 * and then a paragraph with the reasons. */
#ifndef RENDER_OUTPUT_OPENING_H
#define RENDER_OUTPUT_OPENING_H

#include "render/output/output.h"
#include "render/output/prose.h"

struct opening {
	struct prose lead, reasons;
	int room; /* the sentences that the lead may yet take */
};

/* Declare an empty one that is freed when it goes out of scope. */
#define OPENING(name)                                                          \
	struct opening name __attribute__((cleanup(                            \
		opening_release))) = { { .text = "" }, { .text = "" }, 3 }

void opening_release(struct opening *opening);

/* Where the next sentence goes: into the lead, until that is full. So write the
 * sentences in the order of their importance. */
struct prose *opening_next(struct opening *opening);

void opening_print(struct output *out, const struct opening *opening);

#endif
