/* The fairshare term of the jobs. A queue has far fewer owners than jobs, so
 * jobs that say the same are fitted as one claim. */
#include "config.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/setting.h"
#include "fit/fit_detail.h"
#include "util/array.h"

static uint64_t mix(uint64_t hash, uint64_t value)
{
	hash = (hash ^ value) * 0x9e3779b97f4a7c15U;
	return hash ^ hash >> 29;
}

static uint64_t mix_text(uint64_t hash, const char *text)
{
	for (; text && *text; text++)
		hash = mix(hash, (unsigned char)*text);
	return hash;
}

static uint64_t bits_of(double value)
{
	uint64_t bits = 0;

	if (!isnan(value))
		memcpy(&bits, &value, sizeof(bits));
	return bits;
}

/* What makes two claims the same, in one place so as to be compared quickly. */
struct claim_key {
	int assoc, partition;
	uint64_t points, shown;
	const char *user, *account; /* NULL where the association is known */
};

static struct claim_key key_of(const struct owner_factor *claim,
			       const struct job *job)
{
	return (struct claim_key){
		job->assoc,
		job->partition,
		bits_of(claim->points.low),
		bits_of(claim->shown.low),
		job->assoc < 0 ? job->user : NULL,
		job->assoc < 0 ? job->account : NULL,
	};
}

static uint64_t hash_key(const struct claim_key *key)
{
	uint64_t hash =
		mix(mix(0, (uint64_t)key->assoc), (uint64_t)key->partition);

	hash = mix_text(mix_text(hash, key->user), key->account);
	return mix(mix(hash, key->points), key->shown);
}

static bool same_text(const char *a, const char *b)
{
	return a == b || (a && b && !strcmp(a, b));
}

static bool same_key(const struct claim_key *a, const struct claim_key *b)
{
	return a->assoc == b->assoc && a->partition == b->partition &&
	       a->points == b->points && a->shown == b->shown &&
	       same_text(a->user, b->user) && same_text(a->account, b->account);
}

/* A priority set by hand shows no terms. Where no listing says so, that does.
 */
static void spot_fixed_priority(struct job *job)
{
	const struct recorded_job *row = job->recorded;
	int zeros = 0;

	if (!row || !row->in_sprio || row->tres_count ||
	    !(row->priority.value > TERM_COUNT) ||
	    row->priority.value > JOB_PRIORITY_MAX)
		return;
	for (int term = 0; term <= TERM_NICE; term++) {
		if (!isnan(row->points[term].value) &&
		    row->points[term].value != 0)
			return;
		zeros += term < TERM_WEIGHTED && row->points[term].value == 0;
	}
	for (int term = 0; term < TERM_WEIGHTED; term++)
		if (job_factor(job, term).low > 0)
			return;
	if (zeros)
		job->fixed_priority = (uint32_t)row->priority.value;
}

static struct owner_factor claim_of(const struct fit *fit, size_t index)
{
	const struct job *job = &fit->model->jobs[index];
	struct owner_factor claim = { .job = index, .assoc = job->assoc };

	claim.points = claim.shown = claim.factor_span = bounds_unknown();
	if (job_is_current(fit, job)) {
		claim.points = job_points(job, TERM_FAIRSHARE);
		claim.shown = job_factor(job, TERM_FAIRSHARE);
	}
	return claim;
}

/* The claims so far, by their keys. */
struct claim_table {
	uint32_t *slots; /* a claim, from 1 */
	struct claim_key *keys;
	size_t size, key_room, claim_room;
};

static int file_claim(struct fit *fit, struct claim_table *known, size_t job)
{
	struct fit_detail *detail = fit->detail;
	struct owner_factor claim = claim_of(fit, job);
	struct claim_key key = key_of(&claim, &fit->model->jobs[job]);
	size_t at = hash_key(&key) & (known->size - 1);
	size_t count = detail->claim_count;

	if (array_reserve(&detail->claims, &known->claim_room, count + 1,
			  sizeof(claim)) ||
	    array_reserve(&known->keys, &known->key_room, count + 1,
			  sizeof(key)))
		return -1;
	while (known->slots[at] &&
	       !same_key(&key, &known->keys[known->slots[at] - 1]))
		at = (at + 1) & (known->size - 1);
	if (!known->slots[at]) {
		detail->claims[count] = claim;
		known->keys[count] = key;
		known->slots[at] = (uint32_t)++detail->claim_count;
	}
	detail->jobs[job].claim = known->slots[at] - 1;
	return 0;
}

int fit_owner_factors(struct fit *fit)
{
	struct claim_table known = { .size = 1 };
	int result;

	while (known.size < 2 * fit->model->job_count)
		known.size *= 2;
	known.slots = array_create(known.size, sizeof(*known.slots));
	result = known.slots ? 0 : -1;
	for (size_t i = 0; !result && i < fit->model->job_count; i++) {
		spot_fixed_priority(model_job_in_turn(fit->detail->model, i));
		result = file_claim(fit, &known, i);
	}
	free(known.slots);
	free(known.keys);
	return result ? -1 : fit_mark_by_resource(fit);
}

void fit_mark_active(const struct fit *fit, bool *active)
{
	const struct fit_detail *detail = fit->detail;

	/* priority/ticket shows who was active at the pass, whatever has
	 * started or been left out of the listing since. */
	bool shown =
		detail->layout == LAYOUT_LEVEL && !isnan(detail->nodes[0].best);
	for (size_t i = 0; i < fit->model->assoc_count; i++)
		active[i] = shown && fit->model->assocs[i].kind == KIND_USER &&
			    detail->nodes[i].best > 0;
	for (size_t i = 0; i < fit->model->job_count; i++) {
		const struct job *job = model_job_in_turn(fit->model, i);
		int assoc = detail->claims[detail->jobs[i].claim].assoc;
		bool counts =
			detail->layout == LAYOUT_CLUSTER &&
					!policy_stated(fit->policy, "Active")
				? job->phase <= PHASE_HELD
				: job_counts(job, fit->policy);

		if (assoc >= 0 && counts)
			active[assoc] = true;
	}
}

bool owner_factor_fits(const struct owner_factor *claim, struct bounds factor,
		       double weight)
{
	if (weight != 0 && !bounds_narrow(&factor, claim->shown))
		return false;

	struct bounds points = bounds_times(factor, bounds_point(weight));
	return bounds_narrow(&points, claim->points);
}

static struct bounds factor_of(const struct fit *fit,
			       const struct owner_factor *claim)
{
	if (claim->assoc < 0 || claim->by_resource)
		return bounds_unknown();
	return fit->detail->nodes[claim->assoc].factor_span;
}

/* Slurm 2.6 scales to the best user of the cluster, who may not be shown. */
static bool scale_is_open(const struct fit *fit)
{
	return fit->partial && fit->detail->layout == LAYOUT_CLUSTER &&
	       fit->detail->tried == ALGORITHM_TICKET;
}

struct bounds fit_owner_weight(const struct fit *fit, size_t *misses)
{
	const struct fit_detail *detail = fit->detail;
	struct bounds weights = fit->weight_span[TERM_FAIRSHARE];

	if (fit->weight[TERM_FAIRSHARE] != BASIS_STATED || scale_is_open(fit)) {
		for (size_t i = 0; i < detail->claim_count; i++) {
			struct bounds factor =
				factor_of(fit, &detail->claims[i]);

			if (!scale_is_open(fit) &&
			    detail->claims[i].shown.low > 0)
				bounds_narrow(&factor, detail->claims[i].shown);
			detail->scratch[i] =
				bounds_over(detail->claims[i].points, factor);
		}
		weights =
			bounds_consensus(detail->scratch, detail->claim_count);
	}

	double weight = scale_is_open(fit) ? bounds_middle(weights)
					   : bounds_roundest(weights);
	*misses = 0;
	for (size_t i = 0; i < detail->claim_count; i++) {
		struct owner_factor claim = detail->claims[i];

		if (scale_is_open(fit))
			claim.shown = bounds_unknown();
		*misses += !owner_factor_fits(&claim, factor_of(fit, &claim),
					      weight);
	}
	return weights;
}

/* The weight that the points show is the true one times the factor of the best
 * user shown. Unless the weight is given, only their product is known. */
static void scale_tickets(struct fit *fit, struct bounds weights)
{
	struct fit_detail *detail = fit->detail;

	for (size_t i = 0; i < detail->claim_count; i++)
		detail->scratch[i] = bounds_over(detail->claims[i].points,
						 detail->claims[i].shown);
	fit_infer_weight(
		fit, TERM_FAIRSHARE,
		bounds_consensus(detail->scratch, detail->claim_count));
	if (fit->weight[TERM_FAIRSHARE] == BASIS_UNKNOWN &&
	    isfinite(weights.high)) {
		fit_infer_weight(fit, TERM_FAIRSHARE, weights);
		fit->weight[TERM_FAIRSHARE] = BASIS_ESTIMATED;
	}

	double weight = fit->policy->weight[TERM_FAIRSHARE];
	if (!(weight > 0) || !isfinite(weights.high) ||
	    bounds_holds(weights, weight))
		return;

	double scale = bounds_middle(weights) / weight;
	if (fit->weight[TERM_FAIRSHARE] != BASIS_ESTIMATED)
		scale = fmin(scale, 1);
	for (size_t i = 0; i < fit->model->assoc_count; i++) {
		detail->nodes[i].factor *= scale;
		detail->nodes[i].factor_span = bounds_times(
			detail->nodes[i].factor_span, bounds_point(scale));
	}
}

static int settle_weight(struct fit *fit)
{
	size_t misses;
	struct bounds weights = fit_owner_weight(fit, &misses);

	if (scale_is_open(fit)) {
		scale_tickets(fit, weights);
		return 0;
	}
	fit_infer_weight(fit, TERM_FAIRSHARE, weights);
	if (!fit->model->assoc_count)
		return 0;
	if (fit_resolve_names(fit))
		return -1;
	fit_infer_weight(fit, TERM_FAIRSHARE, fit_owner_weight(fit, &misses));
	return 0;
}

/* Tickets depend on every waiting user, so one who cannot be placed in the tree
 * leaves all of them open. */
static bool tickets_are_open(const struct fit *fit)
{
	const struct fit_detail *detail = fit->detail;

	if (fit->policy->algorithm != ALGORITHM_TICKET ||
	    (detail->layout == LAYOUT_LEVEL && !isnan(detail->nodes[0].best)))
		return false;
	for (size_t i = 0; i < detail->claim_count; i++)
		if (detail->claims[i].assoc < 0 &&
		    bounds_known(detail->claims[i].points))
			return true;
	return false;
}

static void weigh_claims(struct fit *fit)
{
	struct fit_detail *detail = fit->detail;
	double weight = fit->policy->weight[TERM_FAIRSHARE];
	bool open = fit->model->assoc_count && tickets_are_open(fit);

	for (size_t i = 0; i < detail->claim_count; i++) {
		struct owner_factor *claim = &detail->claims[i];
		const struct job *job = &fit->model->jobs[claim->job];

		if (claim->assoc < 0)
			continue;
		if (owner_factor_fits(claim, claim->factor_span, weight)) {
			detail->claim_evidence +=
				claim->points.low > 0 &&
				bounds_known(claim->factor_span) &&
				detail->nodes[claim->assoc].basis !=
					BASIS_RECORDED &&
				(job->user || !claim->inferred);
		} else if (open || (fit->partial && !job->account &&
				    !scale_is_open(fit))) {
			claim->factor_span = bounds_unknown();
			detail->strays++;
		}
	}
}

/* Under Active=pending a user whose jobs are all held still has tickets. */
static void settle_active(struct fit *fit)
{
	struct policy *policy = fit->detail->policy;
	bool *eligible =
		array_create(fit->model->assoc_count, sizeof(*eligible));
	bool pending = fit->detail->layout == LAYOUT_CLUSTER &&
		       fit->detail->has_columns;

	for (size_t i = 0; eligible && i < fit->model->job_count; i++)
		if (fit->model->jobs[i].assoc >= 0 &&
		    fit->model->jobs[i].phase == PHASE_ELIGIBLE)
			eligible[fit->model->jobs[i].assoc] = true;
	for (size_t i = 0; eligible && i < fit->model->job_count; i++) {
		const struct job *job = model_job_in_turn(fit->model, i);

		pending |= job->assoc >= 0 && job->phase <= PHASE_HELD &&
			   !eligible[job->assoc] &&
			   fit->detail->nodes[job->assoc].best > 0;
	}
	free(eligible);
	if (pending) {
		policy->active = ACTIVE_PENDING;
		fit->rule[TERM_FAIRSHARE] = BASIS_INFERRED;
	}
}

/* Wherever the model would not come to the factor by itself. */
static int give_factors(struct fit *fit)
{
	struct scorer *scorer = fit_scorer(fit, fit->policy);

	if (!scorer)
		return -1;
	for (int i = 0; (size_t)i < fit->model->assoc_count; i++) {
		const struct assoc_fit *node = &fit->detail->nodes[i];

		if (!isnan(node->factor) &&
		    (node->basis == BASIS_RECORDED ||
		     !(fabs(scorer_fairshare(scorer, i, -1) - node->factor) <
		       1e-12)))
			fit->detail->model->assocs[i].given_fairshare =
				node->factor;
	}
	scorer_destroy(scorer);
	return 0;
}

static bool weight_rests_on_one_job(const struct fit *fit)
{
	const struct fit_detail *detail = fit->detail;
	size_t count = 0;

	for (size_t i = 0; count < 2 && i < fit->model->job_count; i++) {
		const struct owner_factor *claim =
			&detail->claims[detail->jobs[i].claim];

		count += claim->points.low > 0 &&
			 (claim->factor_span.low > 0 || claim->shown.low > 0);
	}
	return count == 1 && fit->weight[TERM_FAIRSHARE] != BASIS_STATED;
}

int fit_fairshare(struct fit *fit)
{
	struct fit_detail *detail = fit->detail;

	if (settle_weight(fit))
		return -1;
	for (size_t i = 0; i < detail->claim_count; i++) {
		struct owner_factor *claim = &detail->claims[i];

		claim->factor_span = factor_of(fit, claim);
		claim->basis = fit_fairshare_basis(fit, claim->assoc);
	}
	for (size_t i = 0; i < fit->model->job_count; i++)
		detail->model->jobs[i].assoc =
			detail->claims[detail->jobs[i].claim].assoc;
	detail->self_made[TERM_FAIRSHARE] = weight_rests_on_one_job(fit);
	if (!fit->model->assoc_count)
		return 0;
	if (fit->policy->algorithm == ALGORITHM_TICKET &&
	    !policy_stated(fit->policy, "Active"))
		settle_active(fit);
	if (fit_by_resource(fit))
		return -1;
	weigh_claims(fit);
	return fit_drop_empty_rests(fit) ? -1 : give_factors(fit);
}
