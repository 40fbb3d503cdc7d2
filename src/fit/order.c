/* Choosing a usage within its bounds. Where siblings are ordered, a difference
 * too small to print still decides a rank, so the recorded ranks decide it. */
#include "config.h"

#include <limits.h>
#include <math.h>

#include "fit/fit_private.h"
#include "util/array.h"

/* Ratios that must differ do so by this part, several steps of exact_ratio().
 */
#define STEP 2e-9
/* The usage that is given to the first of those who must have some. */
#define FAINT 1e-12

/* A member of a level, or a run of tied ones, by usage per share. */
struct place {
	int assoc;
	double best, worst;
	struct bounds ratio;
	bool ties; /* with the one before it */
};

double exact_ratio(double ratio)
{
	int exponent;
	double mantissa = frexp(ratio, &exponent);

	return ldexp(round(ldexp(mantissa, 32)), exponent - 32);
}

/* As printed if the other figures allow it, so that equal figures tie. */
static void choose_usage(struct fit *fit, int i)
{
	struct assoc *assocs = fit->state->model->assocs;
	const struct assoc_fit *fitted = &fit->state->tree[i];
	struct bounds bounds = fitted->usage;

	if (!isfinite(bounds.high))
		return;
	if (i > 0) {
		bounds_narrow(
			&bounds,
			bounds_times(
				printed_level_usage(fit, i),
				bounds_point(assocs[fitted->owner].usage)));
		bounds_narrow(&bounds,
			      bounds_times(printed_norm_usage(fit, i),
					   bounds_point(assocs[0].usage)));
	}
	if (bounds_holds(bounds, fitted->printed_usage))
		assocs[i].usage = fitted->printed_usage;
	else
		assocs[i].usage = bounds.low == 0 && fitted->printed_usage > 0
					  ? 0
					  : bounds_middle(bounds);
}

static int descending(double a, double b)
{
	return (a < b) - (a > b);
}

static int by_ratio(const void *a, const void *b)
{
	const struct place *x = a, *y = b;

	return descending(y->ratio.low, x->ratio.low);
}

static int by_rank(const void *a, const void *b)
{
	const struct place *x = a, *y = b;
	int order = descending(x->best, y->best);

	if (!order)
		order = descending(x->worst, y->worst);
	return order ? order : x->assoc - y->assoc;
}

static double ratio_of(const struct assoc *assoc)
{
	return assoc->uses_parent ? 0 : assoc->usage / assoc->shares;
}

/* Give a run of places one ratio above the last, and return it. */
static double settle_run(struct fit *fit, const struct place *run, size_t count,
			 double last)
{
	struct assoc *assocs = fit->state->model->assocs;
	struct bounds room = run->ratio;
	double ratio = ratio_of(&assocs[run->assoc]);
	double faint = FAINT *
		       assocs[fit->state->tree[run->assoc].owner].usage /
		       fmax(assocs[run->assoc].shares, 1);

	/* Members that differ in rank show that their account has usage. */
	if (last == 0 || (last < 0 && count == 1 && run->best > run->worst))
		room.low = fmax(room.low, fmin(faint, room.high * FAINT));
	room.low = fmax(room.low, last * (1 + STEP));
	if (room.low > room.high)
		return last;
	if (count == 1 && bounds_holds(room, ratio))
		return ratio;

	bool as_is = bounds_holds(room, ratio);
	for (size_t k = 1; k < count; k++)
		as_is &= assocs[run[k].assoc].usage ==
				 assocs[run->assoc].usage &&
			 assocs[run[k].assoc].shares ==
				 assocs[run->assoc].shares;
	if (!as_is)
		ratio = exact_ratio(fmin(fmax(ratio, room.low), room.high));
	for (size_t k = 0; k < count; k++) {
		struct assoc *assoc = &assocs[run[k].assoc];

		if (!as_is && !assoc->uses_parent)
			assoc->usage = ratio * assoc->shares;
		fit->state->tree[run[k].assoc].tie =
			count > 1 ? run->assoc : -1;
	}
	return ratio;
}

/* Order places whose ratios overlap as their users were ranked. Two tie when
 * their ranks touch. The first of each run holds the ratios open to all of it.
 */
static void settle_cluster(struct fit *fit, struct place *places, size_t count)
{
	size_t first = 0;
	double ceiling = INFINITY, last = -1, worst = NAN;

	ARRAY_SORT(places, count, by_rank);
	for (size_t k = 0; k < count; k++) {
		places[k].ties =
			places[k].best >= worst &&
			bounds_narrow(&places[first].ratio, places[k].ratio);
		if (!places[k].ties)
			first = k;
		worst = fmin(worst, places[k].worst);
	}
	for (size_t k = count; k-- > 0;) {
		if (places[k].ties)
			continue;
		bounds_narrow(&places[k].ratio, (struct bounds){ 0, ceiling });
		ceiling = places[k].ratio.high * (1 - 2 * STEP);
	}
	for (size_t k = 0, end; k < count; k = end) {
		for (end = k + 1; end < count && places[end].ties;)
			end++;
		last = settle_run(fit, places + k, end - k, last);
	}
}

static struct bounds ratio_bounds(const struct fit *fit, int i)
{
	const struct assoc *assoc = &fit->model->assocs[i];
	const struct assoc_fit *fitted = &fit->state->tree[i];

	if (assoc->uses_parent ||
	    (fitted->usage.high == 0 && assoc->shares > 0))
		return bounds_point(0);
	if (!(assoc->shares > 0))
		return bounds_point(INFINITY);

	struct bounds ratio = bounds_over(fitted->usage, fitted->shares);
	return (struct bounds){ ratio.low * (1 - 4 * STEP),
				ratio.high * (1 + 4 * STEP) };
}

/* The inverse of LevelFS, up to a factor that siblings share. */
static struct bounds served(const struct fit *fit, int i, bool by_level_fs)
{
	const struct assoc *assoc = &fit->model->assocs[i];

	if (!by_level_fs || assoc->uses_parent)
		return ratio_bounds(fit, i);
	return bounds_over(bounds_point(1),
			   share_bounds(assoc, SHARE_LEVEL_FS));
}

/* Those members whose ratio and rank are both known, by their lowest ratio. To
 * check their order, the ratios must be no guesses and the ranks real ones: a
 * user whom Fair Tree has not ranked yet shows 0. */
static size_t list_places(const struct fit *fit, int owner, bool to_check,
			  struct place *places)
{
	bool by_level_fs = to_check && (fit->lacks_shares || fit->lacks_usage);
	size_t count, listed = 0;
	const int *members =
		ranking_children(fit->state->ranking, owner, &count);

	for (size_t k = 0; k < count; k++) {
		const struct assoc_fit *fitted = &fit->state->tree[members[k]];
		struct place place = { members[k], fitted->best, fitted->worst,
				       served(fit, members[k], by_level_fs),
				       false };
		bool ranked =
			to_check ? place.worst > 0 && (owner || !fitted->loose)
				 : !isnan(place.best);

		if (ranked && bounds_known(place.ratio))
			places[listed++] = place;
	}
	ARRAY_SORT(places, listed, by_ratio);
	return listed;
}

static void order_level(struct fit *fit, int owner, struct place *places)
{
	size_t count = list_places(fit, owner, false, places);

	for (size_t k = 0, end; k < count; k = end) {
		double high = places[k].ratio.high;

		for (end = k + 1; end < count && places[end].ratio.low <= high;
		     end++)
			high = fmax(high, places[end].ratio.high);
		if (isfinite(high))
			settle_cluster(fit, places + k, end - k);
		else
			ARRAY_SORT(places + k, end - k, by_rank);
	}
	for (size_t k = 0; k < count; k++)
		fit->state->model->assocs[places[k].assoc].visit_order = (int)k;
}

int fit_place_usage(struct fit *fit, enum algorithm algorithm)
{
	struct model *model = fit->state->model;
	bool ordered = algorithm_traits(algorithm)->orders_siblings;
	SCRATCH(struct place, places, model->assoc_count);

	if (!places)
		return -1;
	for (size_t i = 0; i < model->assoc_count; i++) {
		model->assocs[i].visit_order = INT_MAX;
		fit->state->tree[i].tie = -1;
	}
	for (int i = 0; (size_t)i < model->assoc_count; i++) {
		size_t count;
		const int *members =
			ranking_children(fit->state->ranking, i, &count);

		if (i == 0 || model->assocs[i].uses_parent)
			choose_usage(fit, i);
		for (size_t k = 0; k < count; k++)
			choose_usage(fit, members[k]);
		if (ordered && count)
			order_level(fit, i, places);
	}
	return 0;
}

/* An account that follows an empty one in a tie passes the last user's rank to
 * its own first user. best has the highest factor computed below each row. */
static bool lead_with_empty(struct fit *fit, int owner, const double *best)
{
	const struct standing *standings =
		ranking_standings(fit->state->ranking);
	const struct assoc_fit *tree = fit->state->tree;
	size_t count;
	const int *members =
		ranking_children(fit->state->ranking, owner, &count);
	bool moved = false;

	for (size_t k = 1, first = 0; k < count; k++) {
		int i = members[k], lead = members[first];

		if (standings[i].level_fs != standings[lead].level_fs) {
			first = k;
		} else if (isnan(best[i]) &&
			   tree[lead].best > best[lead] + 1e-6) {
			fit->state->model->assocs[i].visit_order = -1;
			moved = true;
		}
	}
	return moved;
}

int fit_place_empty_accounts(struct fit *fit)
{
	const struct standing *standings =
		ranking_standings(fit->state->ranking);
	const struct assoc *assocs = fit->model->assocs;
	size_t count = fit->model->assoc_count;
	SCRATCH(double, best, count);
	bool moved = false;

	if (!best)
		return -1;
	for (size_t i = 0; i < count; i++)
		best[i] = assocs[i].kind == KIND_ACCOUNT ? NAN
							 : standings[i].factor;
	for (size_t i = count; i-- > 1;)
		best[assocs[i].parent] = fmax(best[assocs[i].parent], best[i]);
	for (size_t i = 0; i < count; i++)
		moved |= lead_with_empty(fit, (int)i, best);
	return moved;
}

static void check_level(struct fit *fit, int owner, struct place *places,
			struct theory *theory)
{
	size_t count = list_places(fit, owner, true, places);
	/* Under an unseen root they need not be siblings at all. */
	bool sure = owner || fit->model->assocs[0].recorded;

	for (size_t k = 1; k < count; k++) {
		const struct place *ahead = &places[k - 1],
				   *behind = &places[k];
		struct assoc_fit *fitted = &fit->state->tree[behind->assoc];
		bool holds = behind->best <= ahead->worst;

		if (ahead->ratio.high >= behind->ratio.low || (!holds && !sure))
			continue;
		fitted->checked |= BIT(SHARE_ORDER);
		fitted->missed |= holds ? 0 : BIT(SHARE_ORDER);
		fitted->recomputed[SHARE_ORDER] = ahead->assoc;
		theory->evidence += behind->best < ahead->worst;
	}
}

int fit_check_order(struct fit *fit, struct theory *theory)
{
	SCRATCH(struct place, places, fit->model->assoc_count);

	if (!places)
		return -1;
	for (size_t i = 0; i < fit->model->assoc_count; i++)
		if (fit->model->assocs[i].kind == KIND_ACCOUNT)
			check_level(fit, (int)i, places, theory);
	return 0;
}

int fit_order_is_broken(const struct fit *fit)
{
	SCRATCH(struct place, places, fit->model->assoc_count);
	int broken = places ? 0 : -1;

	for (int i = 0; !broken && (size_t)i < fit->model->assoc_count; i++) {
		size_t count = list_places(fit, i, true, places);

		for (size_t k = 1; k < count; k++)
			broken |= places[k - 1].ratio.high <
					  places[k].ratio.low &&
				  places[k].best > places[k - 1].worst;
	}
	return broken;
}
