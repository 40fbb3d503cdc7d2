/* What a job that has not started yet can expect to be billed. */
#ifndef SIM_WORK_BILLING_H
#define SIM_WORK_BILLING_H

#include "core/model.h"

/* As tres_billing() under the partition's weights. Slurm bills the GPUs that it
 * allocates by their type, so a request for GPUs of no type counts as one for
 * the partition's mix. */
double billing_expected(const struct model *model, int partition,
			const struct tres_list *request, unsigned flags);

#endif
