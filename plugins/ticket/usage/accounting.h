/* Accounting: what each job has yet to be charged, decay and resets.
 *
 * slurmctld accrues no usage itself. At each full pass, and when a job ends,
 * accounting.c works out how long each job has run since it was last charged,
 * and whether a reset is due. usage.h applies that to Slurm's associations and
 * QOS: their usage, and the run-seconds that limits count. state.h saves the
 * usage together with the time up to which it was charged, so that a crash
 * neither loses usage nor charges it twice.
 *
 * usage_lock() guards all of this, and these functions take it. */
#ifndef TICKET_USAGE_ACCOUNTING_H
#define TICKET_USAGE_ACCOUNTING_H

#include <stdbool.h>
#include <stddef.h>

#include "host/compat.h"
#include "host/settings.h"
#include "score/job_scan.h"
#include "timing.h"

/* Read the state files. Takes no lock, so nothing else may be running. */
void accounting_open(const struct settings *settings);

/* Free everything. */
void accounting_release(void);

/* Fix the time up to which the next update charges. Call it before looking for
 * the jobs. */
void accounting_begin(void);

/* Reset, decay, and charge the jobs, which must be all that the scan has found
 * not pending. restarted says that slurmctld has counted their whole time
 * limits again, and that PriorityUsageResetPeriod=NOW is to act. It takes the
 * job lock for each slice of jobs, so others may start and end meanwhile.
 * Returns -1, with nothing done, when memory runs out. */
int accounting_update(const struct policy *policy, const struct job_scan *scan,
		      bool restarted, struct timing *timing);

/* Write what accounting_update() has kept. Only the updating thread may. */
void accounting_save(const char *folder);

/* Whether usage was set by hand since the last update, as by 'sacctmgr modify
 * ... set RawUsage=0'. A crash would undo that until the next one is saved. */
bool accounting_is_edited(void);

/* Have Slurm save the usage, and note that its files are the ones to trust. */
void accounting_close(const char *folder);

/* Charge the rest of a job that ends or changes size, and give back what is
 * left of its time limit. The caller holds the job write lock. */
void accounting_end_job(job_record_t *job);

#endif
