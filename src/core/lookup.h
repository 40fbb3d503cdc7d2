/* Finding associations by name, in logarithmic time. */
#ifndef CORE_LOOKUP_H
#define CORE_LOOKUP_H

#include <stddef.h>

#include "core/model.h"

struct lookup;

/* Valid until the model's tree changes. NULL when memory runs out. */
struct lookup *lookup_create(const struct model *model);
void lookup_destroy(struct lookup *lookup);

/* The account's index, or -1. */
int lookup_account(const struct lookup *lookup, const char *account);

/* The indices of a user's associations, ordered by account: all of them, or
 * those in one account if that is not NULL. */
const int *lookup_user(const struct lookup *lookup, const char *user,
		       const char *account, size_t *count);

/* The association that Slurm charges: the one tied to the partition, or else
 * the one tied to none. -1 when there is none, or more than one. */
int lookup_charged(const struct lookup *lookup, const char *user,
		   const char *account, const char *partition);

#endif
