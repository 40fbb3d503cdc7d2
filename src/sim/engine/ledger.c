#include "config.h"

#include "sim/engine/ledger.h"

#include <math.h>
#include <stdlib.h>

#include "core/decay.h"
#include "util/array.h"

/* A job that is not yet charged in full. */
struct debt {
	int assoc, request;
	double start, end;
};

struct rate {
	double billing, usage_factor;
};

struct ledger {
	const struct workload *workload;
	const struct policy *policy;
	struct model *model;
	double time, next_reset;
	struct rate *rates; /* for each request */
	struct debt *debts;
	size_t debt_count, debt_room;
	/* Every TRES for each association; only FairShareBy needs them. */
	struct tres_amount *tres;
	size_t tres_count;
	int billing_tres;
};

static int keep_tres(struct ledger *ledger)
{
	struct model *model = ledger->model;
	size_t each = model->tres_count;

	ARRAY_CREATE(ledger->tres, model->assoc_count * each);
	if (!ledger->tres)
		return -1;
	ledger->tres_count = model->assoc_count * each;
	ledger->billing_tres = model_find_tres(model, "billing");
	for (size_t i = 0; i < model->assoc_count; i++) {
		struct tres_list *usage = &model->assocs[i].tres_usage;
		struct tres_amount *own = &ledger->tres[i * each];

		for (uint32_t id = 0; id < each; id++)
			own[id] = (struct tres_amount){
				id, fmax(tres_list_get(usage, (int)id), 0)
			};
		*usage = (struct tres_list){ own, (uint32_t)each, true };
	}
	return 0;
}

static void set_rates(struct ledger *ledger)
{
	const struct workload *workload = ledger->workload;

	for (size_t i = 0; i < workload->request_count; i++) {
		const struct sim_request *request = &workload->requests[i];
		int qos = request->ask.qos;
		double factor =
			qos < 0 ? NAN : ledger->model->qoses[qos].usage_factor;

		ledger->rates[i] = (struct rate){
			workload_billing(workload, request,
					 ledger->policy->flags),
			isnan(factor) ? 1 : factor,
		};
	}
}

static void fade(struct ledger *ledger, double factor)
{
	for (size_t i = 0; i < ledger->model->assoc_count; i++)
		ledger->model->assocs[i].usage *= factor;
	for (size_t i = 0; i < ledger->tres_count; i++)
		ledger->tres[i].amount *= factor;
}

struct ledger *ledger_create(const struct workload *workload,
			     const struct policy *policy, struct model *model)
{
	struct ledger *ledger = array_create(1, sizeof(*ledger));

	if (!ledger)
		return NULL;
	ledger->workload = workload;
	ledger->policy = policy;
	ledger->model = model;
	ledger->next_reset = workload_next_reset(workload, policy, 0);
	ARRAY_CREATE(ledger->rates, workload->request_count);
	if (!ledger->rates || (policy->fairshare_by[0] && keep_tres(ledger))) {
		ledger_destroy(ledger);
		return NULL;
	}
	set_rates(ledger);
	if (policy->reset == RESET_NOW)
		fade(ledger, 0);
	return ledger;
}

void ledger_destroy(struct ledger *ledger)
{
	if (!ledger)
		return;
	free(ledger->rates);
	free(ledger->debts);
	free(ledger->tres);
	free(ledger);
}

int ledger_open(struct ledger *ledger, const struct sim_job *job)
{
	return ARRAY_PUSH(ledger->debts, ledger->debt_count, ledger->debt_room,
			  (struct debt){ job->assoc, job->request, job->start,
					 job->end });
}

void ledger_cut_short(struct ledger *ledger, const struct sim_job *job,
		      double now)
{
	for (size_t i = 0; i < ledger->debt_count; i++) {
		struct debt *debt = &ledger->debts[i];

		if (debt->assoc == job->assoc &&
		    debt->request == job->request &&
		    debt->start == job->start && debt->end == job->end) {
			debt->end = now;
			return;
		}
	}
}

static void charge_tres(struct ledger *ledger, int assoc, int request,
			double secs)
{
	const struct tres_list *held =
		&ledger->workload->requests[request].job.tres;
	struct tres_amount *own =
		&ledger->tres[(size_t)assoc * ledger->model->tres_count];

	for (uint32_t i = 0; i < held->count; i++)
		if ((int)held->items[i].id != ledger->billing_tres)
			own[held->items[i].id].amount +=
				secs * fmax(held->items[i].amount, 0);
	if (ledger->billing_tres >= 0)
		own[ledger->billing_tres].amount +=
			secs * ledger->rates[request].billing;
}

static void charge(struct ledger *ledger, const struct debt *debt, double secs)
{
	const struct rate *rate = &ledger->rates[debt->request];
	struct assoc *assocs = ledger->model->assocs;

	secs *= rate->usage_factor;
	for (int i = debt->assoc; i >= 0; i = assocs[i].parent) {
		assocs[i].usage += secs * rate->billing;
		if (ledger->tres)
			charge_tres(ledger, i, debt->request, secs);
	}
}

void ledger_settle(struct ledger *ledger, double time)
{
	const struct policy *policy = ledger->policy;

	while (ledger->next_reset <= time) {
		fade(ledger, 0);
		ledger->time = ledger->next_reset;
		ledger->next_reset = workload_next_reset(ledger->workload,
							 policy, ledger->time);
	}
	if (time <= ledger->time)
		return;

	double throughout = decay_worth(policy, ledger->time, time, time);
	size_t kept = 0;

	fade(ledger, decay_factor(policy->half_life_secs, time - ledger->time));
	for (size_t i = 0; i < ledger->debt_count; i++) {
		const struct debt *debt = &ledger->debts[i];
		double from = fmax(debt->start, ledger->time);
		double to = fmin(debt->end, time);

		if (from == ledger->time && to == time)
			charge(ledger, debt, throughout);
		else if (to > from)
			charge(ledger, debt,
			       decay_worth(policy, from, to, time));
		if (debt->end > time)
			ledger->debts[kept++] = *debt;
	}
	ledger->debt_count = kept;
	ledger->time = time;
}
