/* The members of an account whose place in the tree is not shown, as in the
 * output of sshare -A. Their part of the cluster's usage is open, but each E
 * still has a floor, or a ceiling, that its account's E sets. */
#include "config.h"

#include <math.h>

#include "fit/fit_private.h"

/* Half of the least that RawUsage gives, as some may have come since the pass.
 */
static double oblivious_floor(const struct fit *fit, int i)
{
	const struct assoc_fit *fitted = &fit->state->tree[i];
	const struct assoc *account = &fit->model->assocs[fitted->owner];
	struct bounds ratio =
		bounds_over(share_bounds(account, SHARE_EFFECTIVE),
			    share_bounds(account, SHARE_NORM_SHARES));
	struct bounds part =
		bounds_over(fit_raw_usage(fit, (size_t)i),
			    fit_raw_usage(fit, (size_t)fitted->owner));
	double own = part.low / fitted->level_shares.high;

	if (!(own > 0) || !isfinite(ratio.high))
		return 0;
	return fmin(rank_oblivious_ratio(ratio.low, own),
		    rank_oblivious_ratio(ratio.high, own)) *
	       fitted->norm_shares.low / 2;
}

struct bounds fit_nested_effective(const struct fit *fit, int i,
				   enum algorithm algorithm)
{
	const struct assoc *assoc = &fit->model->assocs[i];
	const struct assoc_fit *fitted = &fit->state->tree[i];
	const struct assoc *account = &fit->model->assocs[fitted->owner];
	struct bounds above = share_bounds(account, SHARE_EFFECTIVE);
	struct bounds shares = fitted->level_shares;

	if (!fitted->owner || assoc->uses_parent || !(shares.low > 0) ||
	    !(above.low > 0) || fitted->guessed_shares ||
	    !bounds_known(fitted->shares))
		return bounds_unknown();
	if (algorithm == ALGORITHM_CLASSIC)
		return (struct bounds){ above.low * shares.low, 1 };
	if (algorithm_traits(algorithm)->needs_activity)
		return (struct bounds){ RANK_TICKET_FLOOR * shares.low,
					fmax(above.high, RANK_TICKET_FLOOR) };
	return (struct bounds){ oblivious_floor(fit, i), INFINITY };
}
