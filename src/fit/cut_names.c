/* Telling from the figures whose a job is, when its names are cut or missing.
 */
#include "config.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "fit/fit_private.h"
#include "util/array.h"

/* A group that would take more comparisons than this is left as recorded. */
#define SCAN_MAX 512
/* Under Slurm 2.6's tickets: the most names that are tried in every
 * combination, and the most rows that are ranked in doing so. */
#define TICKET_NAMES_MAX 12
#define TICKET_CHOICES_MAX 64
#define TICKET_WORK_MAX 2e7

struct entry {
	const char *user;
	double factor;
	int assoc;
};

struct directory {
	const struct fit *fit;
	struct entry *by_name, *by_factor;
	size_t count, ranked;
	size_t shortest_cut; /* among the tree's user names */
	double reach; /* from a factor to the farthest end of its bounds */
};

struct range {
	const struct entry *first;
	size_t count;
};

static int compare_names(const void *a, const void *b)
{
	const struct entry *x = a, *y = b;
	int order = strcmp(x->user, y->user);

	return order ? order : x->assoc - y->assoc;
}

static int compare_factors(const void *a, const void *b)
{
	const struct entry *x = a, *y = b;

	return (x->factor > y->factor) - (x->factor < y->factor);
}

static unsigned cuts_of(const struct assoc *assoc)
{
	return assoc->recorded ? assoc->recorded->cut : 0;
}

/* Of the part of a name that is sure, without the mark of a cut. */
static size_t stem_length(const char *name, bool cut)
{
	size_t length = strlen(name);

	return length - (cut && length && name[length - 1] == '+');
}

static int directory_open(struct directory *directory, const struct fit *fit)
{
	size_t count = fit->model->assoc_count;

	*directory = (struct directory){ .fit = fit, .shortest_cut = SIZE_MAX };
	ARRAY_CREATE(directory->by_name, 2 * count);
	if (!directory->by_name)
		return -1;
	directory->by_factor = directory->by_name + count;
	for (size_t i = 0; i < count; i++) {
		const struct assoc *assoc = &fit->model->assocs[i];
		const struct assoc_fit *fitted = &fit->state->tree[i];
		struct entry entry = { assoc->user, fitted->factor, (int)i };

		if (assoc->kind != KIND_USER)
			continue;
		directory->by_name[directory->count++] = entry;
		if (!isnan(fitted->factor))
			directory->by_factor[directory->ranked++] = entry;
		if ((cuts_of(assoc) & CUT_USER) &&
		    stem_length(assoc->user, true) < directory->shortest_cut)
			directory->shortest_cut =
				stem_length(assoc->user, true);
		directory->reach =
			fmax(directory->reach,
			     fmax(fitted->factor_bounds.high - fitted->factor,
				  fitted->factor - fitted->factor_bounds.low));
	}
	ARRAY_SORT(directory->by_name, directory->count, compare_names);
	ARRAY_SORT(directory->by_factor, directory->ranked, compare_factors);
	return 0;
}

static bool names_fit(const char *a, bool a_cut, const char *b, bool b_cut)
{
	return !a || !b || a == b || names_agree(a, a_cut, b, b_cut);
}

static bool could_own(const struct model *model, const struct assoc *assoc,
		      const struct job *job)
{
	unsigned cut = job->recorded ? job->recorded->cut : 0,
		 own = cuts_of(assoc);
	const char *partition =
		job->partition < 0 ? NULL
				   : model->partitions[job->partition].name;

	return names_fit(assoc->user, own & CUT_USER, job->user,
			 cut & CUT_USER) &&
	       names_fit(assoc->account, own & CUT_ACCOUNT, job->account,
			 cut & CUT_ACCOUNT) &&
	       names_fit(assoc->partition, own & CUT_PARTITION, partition,
			 cut & CUT_PARTITION);
}

/* How many names sort before a prefix, or with after, do not sort after it. */
static size_t names_before(const struct directory *directory,
			   const char *prefix, size_t length, bool after)
{
	size_t low = 0, high = directory->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (strncmp(directory->by_name[middle].user, prefix, length) <
		    (int)after)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static struct range by_name(const struct directory *directory,
			    const struct job *job)
{
	if (!job->user)
		return (struct range){ directory->by_name, directory->count };

	bool cut = job->recorded && (job->recorded->cut & CUT_USER);
	size_t length = stem_length(job->user, cut) + !cut;
	if (length > directory->shortest_cut)
		length = directory->shortest_cut;

	size_t first = names_before(directory, job->user, length, false);
	return (struct range){
		directory->by_name + first,
		names_before(directory, job->user, length, true) - first
	};
}

static size_t factors_below(const struct directory *directory, double factor)
{
	size_t low = 0, high = directory->ranked;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (directory->by_factor[middle].factor < factor)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static struct range by_factor(const struct directory *directory,
			      struct bounds factor)
{
	factor = bounds_widen(factor, directory->reach + 1e-9);

	size_t first = factors_below(directory, factor.low);
	return (struct range){ directory->by_factor + first,
			       factors_below(directory, factor.high) - first };
}

struct owners {
	size_t count; /* 2 stands for more, or for too many to look at */
	int found, nearest;
};

/* Those whose names and factor both fit a group. */
static struct owners find_owners(const struct directory *directory,
				 const struct job_group *group, double weight)
{
	const struct fit *fit = directory->fit;
	const struct job *job = &fit->model->jobs[group->job];
	struct bounds factor = bounds_over(group->points, bounds_point(weight));
	struct range range = by_name(directory, job);
	struct owners owners = { 0, -1, -1 };
	double least = INFINITY;

	bounds_narrow(&factor, group->shown);
	if (range.count > 16 && isfinite(factor.high)) {
		struct range near = by_factor(directory, factor);

		range = near.count < range.count ? near : range;
	}
	for (size_t k = 0; k < range.count && owners.count < 2; k++) {
		const struct entry *entry = &range.first[k];
		double gap = fabs(entry->factor - bounds_middle(factor));

		if (k == SCAN_MAX)
			return (struct owners){ 2, -1, -1 };
		if (!could_own(fit->model, &fit->model->assocs[entry->assoc],
			       job))
			continue;
		if (gap < least) {
			least = gap;
			owners.nearest = entry->assoc;
		}
		if (job_group_fits(group,
				   fit->state->tree[entry->assoc].factor_bounds,
				   weight)) {
			owners.found = entry->assoc;
			owners.count++;
		}
	}
	return owners;
}

static bool is_open(const struct job_group *group)
{
	return group->assoc < 0 && !group->by_resource &&
	       (bounds_known(group->points) || bounds_known(group->shown));
}

static bool weight_places_all(const struct directory *directory, double weight)
{
	const struct fit_state *state = directory->fit->state;
	bool any = false;

	for (size_t i = 0; i < state->group_count; i++) {
		if (!is_open(&state->groups[i]))
			continue;
		if (!find_owners(directory, &state->groups[i], weight).count)
			return false;
		any |= state->groups[i].points.low > 0;
	}
	return any;
}

/* The one round weight under which every job has an owner, or NAN. */
static double only_round_weight(const struct directory *directory)
{
	static const double leads[] = { 1, 2, 5 };
	double found = NAN;

	for (int digits = 2; digits <= 9; digits++) {
		for (size_t k = 0; k < COUNT_OF(leads); k++) {
			double weight = leads[k] * pow(10, digits);

			if (!weight_places_all(directory, weight))
				continue;
			if (!isnan(found))
				return NAN;
			found = weight;
		}
	}
	return found;
}

static bool has_open_groups(const struct fit_state *state)
{
	for (size_t i = 0; i < state->group_count; i++)
		if (is_open(&state->groups[i]))
			return true;
	return false;
}

static void resolve(struct fit *fit, const struct directory *directory,
		    struct job_group *group)
{
	bool named = fit->model->jobs[group->job].user;
	struct owners owners = find_owners(directory, group,
					   fit->policy->weight[TERM_FAIRSHARE]);

	/* In a whole tree a named job that nobody fits is a mismatch. */
	if (owners.count == 1 && (named || !fit->partial))
		group->assoc = owners.found;
	else if (!owners.count && named && !fit->partial)
		group->assoc = owners.nearest;
	group->inferred = group->assoc >= 0;
	fit->state->found.ambiguous += named && owners.count > 1;
}

int fit_resolve_names(struct fit *fit)
{
	struct fit_state *state = fit->state;
	struct directory directory;

	if (!has_open_groups(state))
		return 0;
	if (directory_open(&directory, fit))
		return -1;
	if (fit->weight[TERM_FAIRSHARE] == BASIS_UNKNOWN && !fit->partial)
		fit_infer_weight(fit, TERM_FAIRSHARE,
				 bounds_point(only_round_weight(&directory)));
	for (size_t i = 0; i < state->group_count; i++)
		if (is_open(&state->groups[i]))
			resolve(fit, &directory, &state->groups[i]);
	free(directory.by_name);
	return 0;
}

/* A group, and the associations that its names allow. */
struct dial {
	struct job_group *group;
	int choices[TICKET_CHOICES_MAX];
	size_t count, at, best;
	bool ambiguous;
};

/* Returns how many dials there are; 0 if they have too many settings. */
static size_t set_up_dials(const struct directory *directory,
			   struct dial *dials)
{
	const struct fit *fit = directory->fit;
	double work = (double)(fit->model->assoc_count + fit->model->job_count);
	size_t count = 0;

	for (size_t i = 0; i < fit->state->group_count; i++) {
		struct dial dial = { .group = &fit->state->groups[i] };
		const struct job *job = &fit->model->jobs[dial.group->job];
		struct range range = by_name(directory, job);

		if (!is_open(dial.group))
			continue;
		if (range.count > TICKET_CHOICES_MAX ||
		    count == TICKET_NAMES_MAX)
			return 0;
		for (size_t k = 0; k < range.count; k++)
			if (could_own(fit->model,
				      &fit->model->assocs[range.first[k].assoc],
				      job))
				dial.choices[dial.count++] =
					range.first[k].assoc;
		if (dial.count) {
			work *= (double)dial.count;
			dials[count++] = dial;
		}
	}
	return work <= TICKET_WORK_MAX ? count : 0;
}

/* How far the groups' points are from one multiple of the factors. */
static double ticket_misfit(struct fit *fit, const struct rank_options *options,
			    bool *active)
{
	const struct fit_state *state = fit->state;
	double points = 0, factors = 0, misfit = 0;

	fit_mark_active(fit, active);
	ranking_run(state->ranking, options);

	const struct standing *standings = ranking_standings(state->ranking);
	for (int round = 0; round < 2; round++) {
		for (size_t i = 0; i < state->group_count; i++) {
			const struct job_group *group = &state->groups[i];
			double shown = bounds_middle(bounds_known(group->points)
							     ? group->points
							     : group->shown);

			if (group->assoc < 0 || isnan(shown))
				continue;
			if (round) {
				misfit += fabs(shown / points -
					       standings[group->assoc].factor /
						       factors);
			} else {
				points += shown;
				factors += standings[group->assoc].factor;
			}
		}
	}
	return isnan(misfit) ? 2 : misfit;
}

static bool turn(struct dial *dials, size_t count)
{
	for (size_t k = 0; k < count; k++) {
		if (++dials[k].at < dials[k].count)
			return true;
		dials[k].at = 0;
	}
	return false;
}

int fit_ticket_names(struct fit *fit, const struct rank_options *options,
		     bool *active)
{
	struct dial dials[TICKET_NAMES_MAX];
	struct directory directory;
	double least = INFINITY;

	if (!has_open_groups(fit->state))
		return 0;
	if (directory_open(&directory, fit))
		return -1;

	size_t count = set_up_dials(&directory, dials);
	free(directory.by_name);
	for (bool more = count > 0; more; more = turn(dials, count)) {
		for (size_t k = 0; k < count; k++)
			dials[k].group->assoc = dials[k].choices[dials[k].at];

		double misfit = ticket_misfit(fit, options, active);
		bool as_good = fabs(misfit - least) < 1e-6;
		for (size_t k = 0; k < count && (as_good || misfit < least);
		     k++) {
			dials[k].ambiguous =
				as_good && (dials[k].ambiguous ||
					    dials[k].at != dials[k].best);
			if (!as_good)
				dials[k].best = dials[k].at;
		}
		least = fmin(least, misfit);
	}
	for (size_t k = 0; k < count; k++) {
		dials[k].group->inferred = !dials[k].ambiguous;
		dials[k].group->assoc =
			dials[k].ambiguous ? -1
					   : dials[k].choices[dials[k].best];
	}
	return 0;
}
