/* The prose that belongs to one fairshare algorithm. */
#ifndef RENDER_OUTPUT_ALGORITHM_PROSE_H
#define RENDER_OUTPUT_ALGORITHM_PROSE_H

#include "core/algorithm.h"

struct algorithm_prose {
	/* A few sentences on how a user comes by its factor. */
	const char *summary;
	/* Completes "That is a tie, which ...", if it orders siblings. */
	const char *tie;
	/* How to read a chart of the bands, if it splits them. */
	const char *bands;
	/* A sentence on what one user's factor means, if it is easily misread.
	 */
	const char *meaning;
};

const struct algorithm_prose *algorithm_prose(enum algorithm algorithm);

#endif
