/* The usage of a simulated cluster. Nothing is booked until it is asked for. */
#ifndef SIM_ENGINE_LEDGER_H
#define SIM_ENGINE_LEDGER_H

#include "core/model.h"
#include "core/policy.h"
#include "sim/work/workload.h"

struct ledger;

/* Keep the usage of model, a copy of the workload's. All three must outlive the
 * ledger. NULL when memory runs out. */
struct ledger *ledger_create(const struct workload *workload,
			     const struct policy *policy, struct model *model);
void ledger_destroy(struct ledger *ledger);

/* Take note of a job whose start and end are set. -1 when memory runs out. */
int ledger_open(struct ledger *ledger, const struct sim_job *job);

/* Such a job ends now, before the end that it still has. */
void ledger_cut_short(struct ledger *ledger, const struct sim_job *job,
		      double now);

/* Bring usage to what a pass at this time would find, had there been one every
 * PriorityCalcPeriod. Time never goes back. */
void ledger_settle(struct ledger *ledger, double time);

#endif
