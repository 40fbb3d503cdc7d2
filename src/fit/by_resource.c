/* Partitions that rank on the usage of one TRES, by FairShareBy. */
#include "config.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/setting.h"
#include "fit/fit_private.h"
#include "util/array.h"

/* GrpTRESRaw is cut to whole minutes. */
#define TRES_USAGE_UNIT 60
/* The most TRES that are tried where FairShareBy is not given. */
#define TRES_TRIED_MAX 32

/* The TRES of each partition, or RANK_RAW_USAGE. For free(). */
static int *partition_tres(const struct fit *fit)
{
	const struct model *model = fit->model;
	const char *cursor = fit->policy->fairshare_by;
	int *tres = array_create(model->partition_count, sizeof(*tres));
	struct fairshare_by entry;

	for (size_t i = 0; tres && i < model->partition_count; i++)
		tres[i] = RANK_RAW_USAGE;
	while (tres && fairshare_by_next(&cursor, &entry, NULL) > 0) {
		int partition = model_find_partition(model, entry.partition);

		if (partition >= 0 && tres[partition] == RANK_RAW_USAGE)
			tres[partition] = model_find_tres(model, entry.tres);
	}
	return tres;
}

static int partition_of(const struct fit *fit, const struct job_group *group)
{
	return fit->model->jobs[group->job].partition;
}

int fit_mark_by_resource(struct fit *fit)
{
	int *tres = partition_tres(fit);

	if (!tres)
		return -1;
	for (size_t i = 0; i < fit->state->group_count; i++) {
		struct job_group *group = &fit->state->groups[i];
		int partition = partition_of(fit, group);

		group->by_resource =
			partition >= 0 && tres[partition] != RANK_RAW_USAGE;
	}
	free(tres);
	return 0;
}

/* Make a copy of the fit rank on a TRES in place of RawUsage. */
static void swap_usage(struct fit *twin, int tres)
{
	for (size_t i = 0; i < twin->model->assoc_count; i++) {
		struct assoc *assoc = &twin->state->model->assocs[i];
		struct assoc_fit *fitted = &twin->state->tree[i];

		assoc->usage = tres_list_get(&assoc->tres_usage, tres);
		fitted->usage =
			(struct bounds){ assoc->usage,
					 assoc->usage + TRES_USAGE_UNIT };
		assoc->recorded = NULL; /* its figures are of RawUsage */
		fitted->printed_usage = assoc->usage;
		fitted->tie = -1;
		fitted->best = NAN;
	}
}

/* Nodes whose factor_bounds is that of a ranking on the TRES; unknown if the
 * input lacks its usage. For free(). */
static struct assoc_fit *rank_on(const struct fit *fit, int tres)
{
	size_t count = fit->model->assoc_count;
	struct fit_state state = *fit->state;
	struct fit twin = *fit;
	SCRATCH(bool, active, count);
	struct rank_options options = {
		fit->policy->algorithm,
		fit->policy->dampening,
		fit->policy->weight[TERM_FAIRSHARE],
		RANK_RAW_USAGE,
		active,
	};

	twin.state = &state;
	twin.model = state.model = model_copy(fit->model);
	state.ranking = state.model ? ranking_create(state.model) : NULL;
	ARRAY_CREATE(state.tree, count);

	bool ready = active && state.ranking && state.tree;
	if (ready) {
		memcpy(state.tree, fit->state->tree,
		       count * sizeof(*state.tree));
		fit_mark_active(fit, active);
		swap_usage(&twin, tres);
	}
	if (!ready || fit_rounding(&twin, &options, bounds_unknown())) {
		free(state.tree);
		state.tree = NULL;
	}
	ranking_destroy(state.ranking);
	model_destroy(state.model);
	return state.tree;
}

struct tally {
	size_t groups, misses;
};

/* How each partition's groups fare under some factors. */
static void tally_groups(const struct fit *fit, const struct assoc_fit *tree,
			 struct tally *tallies)
{
	memset(tallies, 0, fit->model->partition_count * sizeof(*tallies));
	for (size_t i = 0; i < fit->state->group_count; i++) {
		const struct job_group *group = &fit->state->groups[i];
		int partition = partition_of(fit, group);

		if (partition < 0 || group->assoc < 0 ||
		    !bounds_known(group->points) ||
		    !bounds_known(tree[group->assoc].factor_bounds))
			continue;
		tallies[partition].groups++;
		tallies[partition].misses +=
			!job_group_fits(group, tree[group->assoc].factor_bounds,
					fit->policy->weight[TERM_FAIRSHARE]);
	}
}

static bool has_usage(const struct model *model, int tres)
{
	return tres >= 0 &&
	       !isnan(tres_list_get(&model->assocs[0].tres_usage, tres));
}

static void add_to_setting(struct fit *fit, size_t partition, int tres)
{
	char *setting = fit->state->policy->fairshare_by;
	size_t length = strlen(setting), room = POLICY_TEXT_MAX + 1 - length;
	int added =
		snprintf(setting + length, room, "%s%s:%s", length ? "," : "",
			 fit->model->partitions[partition].name,
			 fit->model->tres_names[tres]);
	const char *cursor = setting + length + (length > 0);
	struct fairshare_by entry;

	if (added < 0 || (size_t)added >= room ||
	    fairshare_by_next(&cursor, &entry, NULL) < 1 || *cursor)
		setting[length] = '\0';
	else
		fit->rule[TERM_FAIRSHARE] = BASIS_INFERRED;
}

/* Find a TRES for each partition that RawUsage does not explain, and clear its
 * misses. */
static int infer_setting(struct fit *fit, struct tally *raw,
			 struct tally *tried)
{
	const struct model *model = fit->model;

	for (int tres = 0;
	     (size_t)tres < model->tres_count && tres < TRES_TRIED_MAX;
	     tres++) {
		if (!(tres_list_get(&model->assocs[0].tres_usage, tres) > 0))
			continue;

		struct assoc_fit *tree = rank_on(fit, tres);
		if (!tree)
			return -1;
		tally_groups(fit, tree, tried);
		free(tree);
		for (size_t i = 0; i < model->partition_count; i++) {
			if (2 * raw[i].misses < raw[i].groups ||
			    !raw[i].misses || !tried[i].groups ||
			    tried[i].misses)
				continue;
			add_to_setting(fit, i, tres);
			raw[i].misses = 0;
		}
	}
	return 0;
}

/* Without ticket.conf, a partition that mostly disagrees with sshare has been
 * given FairShareBy: find its TRES, or else take its points as recorded. */
static int spot_resources(struct fit *fit)
{
	size_t count = fit->model->partition_count, misses = 0;
	SCRATCH(struct tally, raw, 2 * count);

	if (!raw)
		return -1;
	tally_groups(fit, fit->state->tree, raw);
	for (size_t i = 0; i < count; i++)
		misses += raw[i].misses;

	int result = misses ? infer_setting(fit, raw, raw + count) : 0;
	for (size_t i = 0; misses && i < fit->state->group_count; i++) {
		struct job_group *group = &fit->state->groups[i];
		int partition = partition_of(fit, group);

		if (partition >= 0 && raw[partition].misses &&
		    2 * raw[partition].misses >= raw[partition].groups) {
			group->factor_bounds = bounds_unknown();
			fit->state->found.unranked_groups++;
		}
	}
	return result ? -1 : fit_mark_by_resource(fit);
}

static int rank_partitions(struct fit *fit, int *partitions, int tres)
{
	struct assoc_fit *tree = NULL;

	if (has_usage(fit->model, tres) && !fit->partial &&
	    !(tree = rank_on(fit, tres)))
		return -1;
	for (size_t i = 0; i < fit->state->group_count; i++) {
		struct job_group *group = &fit->state->groups[i];

		if (!group->by_resource ||
		    partitions[partition_of(fit, group)] != tres)
			continue;
		group->factor_bounds =
			tree && group->assoc >= 0
				? tree[group->assoc].factor_bounds
				: bounds_unknown();
		fit->state->found.lacks_tres_usage |= !tree;
	}
	for (size_t i = 0; i < fit->model->partition_count; i++)
		if (partitions[i] == tres)
			partitions[i] = RANK_RAW_USAGE;
	free(tree);
	return 0;
}

int fit_by_resource(struct fit *fit)
{
	if (fit->state->found.lacks_conf && spot_resources(fit))
		return -1;

	int *partitions = partition_tres(fit);
	int result = partitions ? 0 : -1;
	for (size_t i = 0; !result && i < fit->model->partition_count; i++)
		if (partitions[i] != RANK_RAW_USAGE)
			result =
				rank_partitions(fit, partitions, partitions[i]);
	free(partitions);
	return result;
}
