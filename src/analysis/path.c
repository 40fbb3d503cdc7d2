#include "config.h"

#include "analysis/path.h"

#include <math.h>

#include "analysis/lookup.h"
#include "core/snapshot.h"
#include "fit/fit.h"
#include "util/array.h"

static double level_fs_of(const struct path_source *source, int assoc)
{
	const struct recorded_assoc *recorded =
		source->model->assocs[assoc].recorded;

	if (source->as_recorded && source->tres == RANK_RAW_USAGE && recorded &&
	    !isnan(recorded->level_fs.value))
		return recorded->level_fs.value;
	if (!fit_knows_level(source->fit, assoc))
		return NAN;
	return ranking_standings(source->ranking)[assoc].level_fs;
}

/* As the input gives it: the fit refines some figures and guesses others. */
static double usage_of(const struct path_source *source,
		       const struct assoc *row)
{
	if (source->tres != RANK_RAW_USAGE)
		return tres_list_get(&row->tres_usage, source->tres);
	return row->recorded ? row->recorded->raw_usage.value : NAN;
}

static void count_rivals(struct path_step *step,
			 const struct path_source *source)
{
	int parent = ranking_parent(source->ranking, step->assoc);
	const int *rivals;
	size_t count, ahead = 0;

	if (parent < 0)
		return;
	rivals = ranking_children(source->ranking, parent, &count);
	for (size_t i = 0; i < count; i++) {
		if (assoc_is_unseen(&source->model->assocs[rivals[i]])) {
			step->rivals_unseen = true;
			continue;
		}
		step->rivals++;
		ahead += level_fs_of(source, rivals[i]) >
			 step->standing.level_fs;
	}
	step->place = isnan(step->standing.level_fs) ? 0 : ahead + 1;
}

/* Where the model does not come to the recorded factor, the figures behind its
 * own are not Slurm's either. */
static void take_recorded(struct path_step *step, const struct assoc *row,
			  enum algorithm algorithm)
{
	struct standing *standing = &step->standing;

	standing->tickets = standing->band_low = standing->band_high = NAN;
	standing->effective_usage = standing->factor = NAN;
	if (row->recorded && algorithm_traits(algorithm)->uses_dampening) {
		standing->effective_usage =
			row->recorded->effective_usage.value;
		standing->factor = row->recorded->fairshare.value;
	}
}

static struct path_step step_at(const struct path_source *source,
				const struct standing *pbs, int assoc)
{
	const struct model *model = source->model;
	struct path_step step = {
		.assoc = assoc,
		.usage = usage_of(source, &model->assocs[assoc]),
		.standing = ranking_standings(source->ranking)[assoc],
		.perc = pbs[assoc].shares,
		.tree_usage = assoc ? pbs[assoc].effective_usage : NAN,
		.pbs_factor = assoc ? pbs[assoc].factor : NAN
	};

	step.standing.level_fs = assoc ? level_fs_of(source, assoc) : NAN;
	if (source->factor_is_recorded)
		take_recorded(&step, &model->assocs[assoc], source->algorithm);
	count_rivals(&step, source);
	for (size_t i = (size_t)assoc; i < model->assoc_count; i++)
		if (source->waiting[i] && model->assocs[i].kind == KIND_USER)
			step.waiting_users +=
				lookup_is_within(model, (int)i, assoc);
	return step;
}

int path_trace(struct path *path, const struct path_source *source, int assoc)
{
	const struct assoc *assocs = source->model->assocs;
	struct rank_options as_pbs = { .algorithm = ALGORITHM_CLASSIC,
				       .dampening = 1,
				       .tres = source->tres,
				       .pbs = true };
	struct ranking *pbs = ranking_create(source->model);
	size_t count = 0;

	for (int at = assoc; at >= 0; at = assocs[at].parent)
		count++;
	path->steps = pbs ? array_create(count, sizeof(*path->steps)) : NULL;
	if (path->steps) {
		path->count = count;
		ranking_run(pbs, &as_pbs);
		for (int at = assoc; at >= 0; at = assocs[at].parent)
			path->steps[--count] =
				step_at(source, ranking_standings(pbs), at);
	}
	ranking_destroy(pbs);
	return path->steps ? 0 : -1;
}

const struct path_step *path_step_of(const struct path *path, int assoc)
{
	for (size_t i = 0; i < path->count; i++)
		if (path->steps[i].assoc == assoc)
			return &path->steps[i];
	return NULL;
}
