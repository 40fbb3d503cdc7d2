#include "config.h"

#include "analysis/measure.h"

#include <stdlib.h>

#include "sim/stats/stats.h"
#include "util/array.h"

#define LIGHT_PART 0.1

/* Of one association, with all below it. */
struct tally {
	bool busy, saturates;
	double work;
	int parent; /* as the ranking has it */
	size_t busy_children;
	double busy_shares; /* of its children */
	double entitled;
};

size_t grouping_width_class(const struct workload *workload,
			    const struct sim_request *request)
{
	double width = request->ask.total.of[workload->leading];

	return width > 1 ? (size_t)ilogb(width - 1) + 2 : (size_t)width;
}

static int tally_work(struct grouping *grouping,
		      const struct workload *workload,
		      const struct run_variation *variation,
		      struct tally *tallies)
{
	struct arrivals arrivals;
	int result = run_variation_draw(variation, workload, 0, &arrivals);

	for (size_t i = 0; i < arrivals.jobs.count; i++) {
		const struct sim_job *job = &arrivals.jobs.at[i];
		struct tally *tally = &tallies[job->assoc];

		tally->busy = true;
		tally->saturates |= !!(job->flags & JOB_RENEWS);
		tally->work +=
			job->run_secs *
			workload_billing(workload,
					 &workload->requests[job->request], 0);
	}
	job_list_release(&arrivals.jobs);
	for (size_t i = 0; i < variation->generator.user_count; i++)
		tallies[variation->generator.users[i]].busy = true;
	for (size_t i = 0; i < workload->request_count; i++) {
		size_t class =
			grouping_width_class(workload, &workload->requests[i]);

		if (class >= grouping->width_count)
			grouping->width_count = class + 1;
	}
	return result;
}

/* A Fairshare=parent user has no shares, and is counted as if it had one. */
static double shares_of(const struct assoc *assoc)
{
	return assoc->uses_parent ? 1 : assoc->shares;
}

static void tally_tree(const struct model *model, struct tally *tallies)
{
	for (size_t i = model->assoc_count - 1; i > 0; i--) {
		struct tally *own = &tallies[i];

		own->parent = model_ordinary_parent(model, (int)i);
		if (!own->busy)
			continue;

		struct tally *parent = &tallies[own->parent];

		parent->busy = true;
		parent->saturates |= own->saturates;
		parent->work += own->work;
		parent->busy_children++;
		parent->busy_shares += shares_of(&model->assocs[i]);
	}

	tallies[0].entitled = 1;
	for (size_t i = 1; i < model->assoc_count; i++) {
		const struct tally *parent = &tallies[tallies[i].parent];
		double part = parent->busy_shares > 0
				      ? shares_of(&model->assocs[i]) /
						parent->busy_shares
				      : 1 / (double)parent->busy_children;

		if (tallies[i].busy)
			tallies[i].entitled = parent->entitled * part;
	}
}

static void find_tops(struct grouping *grouping, const struct model *model,
		      const struct tally *tallies)
{
	int above = 0;

	for (size_t i = 0; i < model->assoc_count; i++) {
		struct membership *member = &grouping->members[i];

		*member = (struct membership){ -1, -1, false };
		if (!i || !tallies[i].busy)
			continue;
		if (tallies[i].parent != above) {
			member->top = grouping->members[tallies[i].parent].top;
		} else if (tallies[above].busy_children == 1 &&
			   tallies[i].busy_children) {
			above = (int)i;
		} else {
			member->top = (int)grouping->top_count;
			grouping->tops[grouping->top_count++] =
				(struct owner){ (int)i, tallies[i].entitled };
		}
	}
}

static void find_owners(struct grouping *grouping, const struct model *model,
			const struct tally *tallies, enum owner_level level)
{
	for (size_t i = 0; i < model->assoc_count; i++) {
		struct membership *member = &grouping->members[i];
		int assoc = (int)i;

		if (member->top < 0 || tallies[i].busy_children)
			continue;
		if (level == OWNER_TOP)
			assoc = grouping->tops[member->top].assoc;
		else if (level == OWNER_ACCOUNT)
			assoc = model->assocs[i].parent;

		int *owner = &grouping->members[assoc].owner;

		if (*owner < 0) {
			*owner = (int)grouping->owner_count++;
			grouping->owners[*owner].assoc = assoc;
		}
		grouping->owners[*owner].entitled += tallies[i].entitled;
		member->owner = *owner;
	}
}

/* The work of the heaviest account that is still light. */
static double light_limit(const struct grouping *grouping,
			  const struct tally *tallies, double *works)
{
	double sum = 0, limit = -1;

	for (size_t i = 0; i < grouping->top_count; i++)
		works[i] = tallies[grouping->tops[i].assoc].work;
	stats_sort(works, grouping->top_count);
	for (size_t i = 0; i < grouping->top_count; i++) {
		sum += works[i];
		if (sum <= LIGHT_PART * tallies[0].work)
			limit = works[i];
	}
	return limit;
}

static int find_light(struct grouping *grouping, const struct model *model,
		      const struct tally *tallies)
{
	SCRATCH(double, works, grouping->top_count);

	if (!works)
		return -1;

	double limit = light_limit(grouping, tallies, works);

	for (size_t i = 0; i < model->assoc_count; i++) {
		struct membership *member = &grouping->members[i];

		if (member->top < 0)
			continue;

		const struct tally *top =
			&tallies[grouping->tops[member->top].assoc];

		member->light = tallies[0].saturates ? !top->saturates
						     : top->work <= limit;
	}
	return 0;
}

int grouping_init(struct grouping *grouping, const struct workload *workload,
		  const struct run_variation *variation, enum owner_level level,
		  double wide)
{
	const struct model *model = workload->model;
	size_t count = model->assoc_count;
	SCRATCH(struct tally, tallies, count);
	int result = -1;

	*grouping = (struct grouping){
		.owners = array_create(count, sizeof(struct owner)),
		.tops = array_create(count, sizeof(struct owner)),
		.members = array_create(count, sizeof(struct membership)),
		.wide = wide,
	};
	if (tallies && grouping->owners && grouping->tops &&
	    grouping->members &&
	    !tally_work(grouping, workload, variation, tallies)) {
		tally_tree(model, tallies);
		find_tops(grouping, model, tallies);
		find_owners(grouping, model, tallies, level);
		result = find_light(grouping, model, tallies);
	}
	return result;
}

void grouping_release(struct grouping *grouping)
{
	free(grouping->owners);
	free(grouping->tops);
	free(grouping->members);
	*grouping = (struct grouping){ 0 };
}
