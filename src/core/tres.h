/* Trackable resources: amounts, weights and billing. */
#ifndef CORE_TRES_H
#define CORE_TRES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "util/diag.h"

#define RESOURCE_NAME_MAX 256

struct tres_amount {
	uint32_t id; /* index into the model's TRES names */
	double amount;
};

/* Borrowed amounts, each id at most once. What a complete list leaves out is
 * 0; what another leaves out is unknown. So a cleared list knows nothing. */
struct tres_list {
	const struct tres_amount *items;
	uint32_t count;
	bool complete;
};

/* The amount, 0 or NAN as above. id may be -1: a TRES the model lacks. */
double tres_list_get(const struct tres_list *list, int id);

/* What a K, M, G, T or P after a figure means. */
enum tres_figures {
	FIGURES_AMOUNTS, /* mem=2G is 2048 (MiB) */
	FIGURES_WEIGHTS, /* mem=2G is 2 for each GiB */
};

/* Read the next NAME=FIGURE of a list such as "cpu=4,mem=8G" and move *cursor
 * past it. The name is lowered. Returns 1, 0 at the end, or -1. */
int tres_text_next(const char **cursor, enum tres_figures figures,
		   char name[RESOURCE_NAME_MAX], double *value,
		   struct diag *err);

/* What amounts are billed under TRESBillingWeights and the PriorityFlags in
 * flags; the CPU count when there are no weights. NAN when unknown. */
double tres_billing(const struct tres_list *amounts,
		    const struct tres_list *weights, const char *const *names,
		    unsigned flags);

#endif
