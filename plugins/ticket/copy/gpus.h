/* Counting GPUs where gres/gpu is not among AccountingStorageTRES. */
#ifndef TICKET_COPY_GPUS_H
#define TICKET_COPY_GPUS_H

#include "host/compat.h"

/* The least that a job can get, however it asked. Needs the job lock. */
double gpus_of_job(const job_record_t *job);

/* The same for one request of any generic resource. */
double gres_wanted(const gres_job_state_t *ask,
		   const compat_details_t *details);

/* Needs the node and partition locks. */
double gpus_of_partition(const part_record_t *part);

#endif
