/* What Fair Tree's factors tell of the users that an input does not show: each
 * factor is a whole rank over the count of all users. */
#include "config.h"

#include <math.h>

#include "fit/fit_private.h"

/* Six decimals cannot tell ranks among more users than this from chance. */
#define USERS_MAX 200000
/* So many factors are enough to tell the count. */
#define SAMPLE 32

struct sample {
	struct bounds factors[SAMPLE];
	size_t count, users;
};

static bool is_rank(struct bounds factor, double users)
{
	return ceil(factor.low * users) <= factor.high * users;
}

static void take_sample(const struct fit *fit, struct sample *sample)
{
	for (size_t i = 0; i < fit->model->assoc_count; i++) {
		const struct assoc *assoc = &fit->model->assocs[i];
		struct bounds factor = share_bounds(assoc, SHARE_FAIRSHARE);
		size_t k = 0;

		if (assoc->kind != KIND_USER || !(factor.low > 0))
			continue;
		sample->users++;
		while (k < sample->count &&
		       sample->factors[k].low != factor.low)
			k++;
		if (k == sample->count && k < SAMPLE && factor.high < 1)
			sample->factors[sample->count++] = factor;
	}
}

/* A lone factor fits many counts. Where the user holds the default of one
 * share, so most likely do the siblings that are not shown. */
static double users_by_shares(const struct fit *fit)
{
	double users = 1; /* root */

	for (size_t i = 0; i < fit->model->assoc_count; i++) {
		const struct assoc *assoc = &fit->model->assocs[i];
		int rest = i ? fit->state->tree[fit->state->tree[i].owner].rest
			     : -1;

		if (assoc->kind == KIND_USER && assoc->shares == 1 && rest >= 0)
			users = fmax(users,
				     fit->model->assocs[rest].shares + 2);
	}
	return users;
}

/* Clusters of many thousand users are rare, and steps of one point between
 * bands look like their ranks, so such a count needs more proof. */
static bool is_telling(double chance, double users)
{
	return chance < 0.05 * fmin(pow(1000 / users, 2), 1);
}

double fit_user_count(const struct fit *fit)
{
	struct sample sample = { .count = 0 };

	take_sample(fit, &sample);
	if (!sample.count)
		return NAN;

	double least = fmax((double)sample.users,
			    sample.count == 1 ? users_by_shares(fit) : 1);
	for (long users = (long)fmin(least, USERS_MAX); users < USERS_MAX;
	     users++) {
		double chance = (double)users - least + 1;
		size_t k = 0;

		for (; k < sample.count &&
		       is_rank(sample.factors[k], (double)users);
		     k++)
			chance *= (double)users * (sample.factors[k].high -
						   sample.factors[k].low);
		if (k == sample.count)
			return is_telling(chance, (double)users) ? (double)users
								 : NAN;
	}
	return NAN;
}

size_t fit_distinct_factors(const struct fit *fit)
{
	struct sample sample = { .count = 0 };

	take_sample(fit, &sample);
	return sample.count;
}

size_t fit_count_unranked(const struct fit *fit)
{
	size_t unranked = 0;

	for (size_t i = 0; i < fit->model->assoc_count; i++) {
		const struct assoc *assoc = &fit->model->assocs[i];

		if (assoc->kind != KIND_USER ||
		    share_figure(assoc, SHARE_FAIRSHARE).value != 0)
			continue;
		if (fit->state->tree[i].printed_usage > 0)
			return 0;
		unranked++;
	}
	return unranked;
}
