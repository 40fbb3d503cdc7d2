/* Whether rounding alone can account for an input, without the fit's help. */
#ifndef UNIT_WITNESS_H
#define UNIT_WITNESS_H

#include "fit/replay.h"

/* Search for usages that would print as each RawUsage does, and a weight, from
 * which the core's ranking comes to every figure of the input. The input is as
 * it was read. honest is the replay of the same input
 * before it was changed; it gives the policy, the jobs' associations and those
 * of their terms that do not depend on usage. only, unless NULL, is the one
 * recorded row whose figures count; the weight then stays as it was. */
bool witness_exists(const struct snapshot *input, const struct replay *honest,
		    const void *only);

#endif
