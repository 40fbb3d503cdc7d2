/* One record of Key=Value pairs, from scontrol or from slurm.conf. */
#ifndef READ_DRAFT_PAIRS_H
#define READ_DRAFT_PAIRS_H

#include <stddef.h>

#include "read/draft/draft.h"

#define PAIRS_MAX 256

struct pair {
	const char *key, *value;
};

struct pairs {
	struct pair items[PAIRS_MAX];
	size_t count;
	struct origin origin;
};

/* The length of the "Key=" that begins text, or 0. */
size_t pairs_key_length(const char *text);

/* Add the pairs of a text, which is cut up in place. scontrol quotes nothing,
 * so a value runs up to the next word that has a key. */
void pairs_split(struct pairs *pairs, char *text);

/* The first value of a key in any letter case, or NULL. */
const char *pairs_get(const struct pairs *pairs, const char *key);

/* The same, but NULL also for a value such as (null) or N/A. */
const char *pairs_known(const struct pairs *pairs, const char *key);

/* These leave the result as it is when the value is not known, and fail with
 * file, line and key. */
int pairs_number(const struct pairs *pairs, const char *key, double *value,
		 struct diag *err);
int pairs_duration(const struct pairs *pairs, const char *key, double *secs,
		   struct diag *err);
int pairs_time(const struct pairs *pairs, const char *key, double *secs,
	       struct diag *err);

/* Put "FILE:LINE: KEY: " before the message in err. Worth -1. */
#define pairs_wrap(pairs, key, err)                                            \
	(diag_prefix(err, "%s", key), origin_wrap((pairs)->origin, err))

#endif
