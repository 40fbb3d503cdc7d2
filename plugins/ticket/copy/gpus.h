/* Counting GPUs where gres/gpu is not among AccountingStorageTRES. */
#ifndef TICKET_COPY_GPUS_H
#define TICKET_COPY_GPUS_H

#include "host/compat.h"

/* The least that a job can get, however it asked. Needs the job lock. */
double gpus_of_job(const job_record_t *job);

/* Needs the node and partition locks. */
double gpus_of_partition(const part_record_t *part);

#endif
