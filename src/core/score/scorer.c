#include "config.h"

#include "core/score/scorer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/score/scorer_private.h"
#include "core/setting.h"
#include "util/array.h"

static int allocate(struct scorer *scorer)
{
	const struct model *model = scorer->model;
	size_t partitions = model->partition_count, tres = model->tres_count;

	ARRAY_CREATE(scorer->bases, partitions + 1);
	ARRAY_CREATE(scorer->partitions, partitions);
	ARRAY_CREATE(scorer->tres_totals, (partitions + 1) * tres);
	ARRAY_CREATE(scorer->qos_factors, model->qos_count);
	ARRAY_CREATE(scorer->assoc_factors, model->assoc_count);
	ARRAY_CREATE(scorer->tres_weights, tres);
	ARRAY_CREATE(scorer->is_gres, tres);
	return scorer->bases && scorer->partitions && scorer->tres_totals &&
			       scorer->qos_factors && scorer->assoc_factors &&
			       scorer->tres_weights && scorer->is_gres
		       ? 0
		       : -1;
}

void scorer_destroy(struct scorer *scorer)
{
	if (!scorer)
		return;
	for (size_t i = 0; i < scorer->basis_count; i++) {
		ranking_destroy(scorer->bases[i].ranking);
		ranking_destroy(scorer->bases[i].classic);
		free(scorer->bases[i].factors);
	}
	free(scorer->bases);
	free(scorer->partitions);
	free(scorer->tres_totals);
	free(scorer->qos_factors);
	free(scorer->assoc_factors);
	free(scorer->tres_weights);
	free(scorer->is_gres);
	formula_destroy(scorer->formula);
	free(scorer->formula_ids);
	free(scorer);
}

/* Find or add. NULL when memory runs out. */
static const struct usage_ranking *basis_for(struct scorer *scorer, int tres)
{
	for (size_t i = 0; i < scorer->basis_count; i++)
		if (scorer->bases[i].tres == tres)
			return &scorer->bases[i];

	struct usage_ranking *basis = &scorer->bases[scorer->basis_count++];
	basis->tres = tres;
	basis->ranking = ranking_create(scorer->model);
	ARRAY_CREATE(basis->factors, scorer->model->assoc_count);
	if (scorer->formula_reads_tree &&
	    !(basis->classic = ranking_create(scorer->model)))
		return NULL;
	return basis->ranking && basis->factors ? basis : NULL;
}

static int bind_bases(struct scorer *scorer, struct diag *err)
{
	const char *cursor = scorer->policy.fairshare_by;
	struct fairshare_by entry;
	int found;

	if (!basis_for(scorer, RANK_RAW_USAGE))
		return diag_no_memory(err);
	while ((found = fairshare_by_next(&cursor, &entry, err)) > 0) {
		int index =
			model_find_partition(scorer->model, entry.partition);

		if (index < 0 ||
		    scorer->partitions[index].basis != scorer->bases)
			continue;
		scorer->partitions[index].basis = basis_for(
			scorer, model_find_tres(scorer->model, entry.tres));
		if (!scorer->partitions[index].basis)
			return diag_no_memory(err);
	}
	return found;
}

static int bind_tres(struct scorer *scorer, struct diag *err)
{
	const struct model *model = scorer->model;
	const char *cursor = scorer->policy.tres_weights;
	char name[RESOURCE_NAME_MAX];
	double weight;
	int found;

	scorer->cpu = model_find_tres(model, "cpu");
	scorer->mem = model_find_tres(model, "mem");
	scorer->node = model_find_tres(model, "node");
	for (size_t i = 0; i < model->tres_count; i++)
		scorer->is_gres[i] = !strncmp(model->tres_names[i], "gres/", 5);
	while ((found = tres_text_next(&cursor, FIGURES_WEIGHTS, name, &weight,
				       err)) > 0) {
		int id = model_find_tres(model, name);

		scorer->weighs_tres |= weight != 0;
		if (id >= 0)
			scorer->tres_weights[id] = weight;
	}
	return found;
}

/* The highest of some priorities, which is unknown if any of them is. */
static double higher(double highest, double priority)
{
	return isnan(priority) || priority > highest ? priority : highest;
}

static double normalised(const struct scorer *scorer, unsigned raw_flag,
			 double priority, double highest)
{
	if ((scorer->policy.flags & raw_flag) || priority == 0)
		return priority;
	return priority / highest;
}

static void bind_partition(struct scorer *scorer, struct bound_partition *bound,
			   const struct partition *partition, size_t row)
{
	const struct model *model = scorer->model;

	bound->basis = scorer->bases;
	bound->cpus = tres_list_get(&partition->tres, scorer->cpu);
	bound->billing =
		tres_billing(&partition->tres, &partition->billing_weights,
			     model->tres_names, scorer->policy.flags);
	bound->tres_totals = scorer->tres_totals + row * model->tres_count;
	for (size_t i = 0; i < model->tres_count; i++)
		bound->tres_totals[i] = partition->tres.complete ? 0 : NAN;
	for (uint32_t i = 0; i < partition->tres.count; i++)
		bound->tres_totals[partition->tres.items[i].id] =
			partition->tres.items[i].amount;
}

static void bind_partitions(struct scorer *scorer)
{
	const struct model *model = scorer->model;
	double highest = 0;

	for (size_t i = 0; i < model->partition_count; i++)
		highest = higher(highest, model->partitions[i].job_factor);
	for (size_t i = 0; i < model->partition_count; i++) {
		bind_partition(scorer, &scorer->partitions[i],
			       &model->partitions[i], i);
		scorer->partitions[i].factor =
			normalised(scorer, FLAG_NO_NORMAL_PART,
				   model->partitions[i].job_factor, highest);
	}
	bind_partition(scorer, &scorer->no_partition,
		       &(struct partition){ NULL }, model->partition_count);
	scorer->no_partition.factor = NAN;
}

static void bind_priorities(struct scorer *scorer)
{
	const struct model *model = scorer->model;
	double highest = 0;

	for (size_t i = 0; i < model->qos_count; i++)
		highest = higher(highest, model->qoses[i].priority);
	for (size_t i = 0; i < model->qos_count; i++)
		scorer->qos_factors[i] =
			normalised(scorer, FLAG_NO_NORMAL_QOS,
				   model->qoses[i].priority, highest);

	/* Accounts that an input only implies must not hide the users'. */
	highest = 0;
	for (size_t i = 0; i < model->assoc_count; i++)
		highest = fmax(highest, model->assocs[i].priority);
	for (size_t i = 0; i < model->assoc_count; i++)
		scorer->assoc_factors[i] =
			normalised(scorer, FLAG_NO_NORMAL_ASSOC,
				   model->assocs[i].priority, highest);
}

static int bind_all(struct scorer *scorer, struct diag *err)
{
	const struct policy *given = scorer->model->given_policy;

	if (allocate(scorer))
		return diag_no_memory(err);
	if (bind_tres(scorer, err) || scorer_bind_formula(scorer, err))
		return -1;
	bind_partitions(scorer);
	bind_priorities(scorer);
	for (int term = 0; term < TERM_COUNT; term++)
		scorer->keeps_given[term] =
			given && policy_same_rule(given, &scorer->policy, term);
	/* Without a tree, nothing shows that a default algorithm is the one
	 * behind the given points. */
	if (given && !scorer->model->assoc_count &&
	    !policy_stated(given, "Algorithm") &&
	    policy_stated(&scorer->policy, "Algorithm"))
		scorer->keeps_given[TERM_FAIRSHARE] = false;
	return bind_bases(scorer, err);
}

struct scorer *scorer_create(const struct model *model,
			     const struct policy *policy, struct diag *err)
{
	struct scorer *scorer = calloc(1, sizeof(*scorer));

	if (!scorer) {
		diag_set(err, "out of memory");
		return NULL;
	}
	scorer->model = model;
	scorer->policy = *policy;
	scorer->takes_turns = policy->turn_weight != 0;
	if (!bind_all(scorer, err))
		return scorer;
	scorer_destroy(scorer);
	return NULL;
}

const struct policy *scorer_policy(const struct scorer *scorer)
{
	return &scorer->policy;
}

const struct model *scorer_model(const struct scorer *scorer)
{
	return scorer->model;
}

bool scorer_takes_turns(const struct scorer *scorer)
{
	return scorer->takes_turns;
}

static void rank_basis(const struct scorer *scorer, struct usage_ranking *basis,
		       const bool *active)
{
	const struct model *model = scorer->model;
	const struct standing *standings = ranking_standings(basis->ranking);
	bool given =
		scorer->keeps_given[TERM_FAIRSHARE] && basis == scorer->bases;
	struct rank_options options = {
		.algorithm = scorer->policy.algorithm,
		.dampening = scorer->policy.dampening,
		.weight = scorer->policy.weight[TERM_FAIRSHARE],
		.tres = basis->tres,
		.active = active,
	};

	ranking_run(basis->ranking, &options);
	for (size_t i = 0; i < model->assoc_count; i++)
		basis->factors[i] =
			given && !isnan(model->assocs[i].given_fairshare)
				? model->assocs[i].given_fairshare
				: standings[i].factor;
	if (basis->classic) {
		options.algorithm = ALGORITHM_CLASSIC;
		options.dampening = 1;
		ranking_run(basis->classic, &options);
	}
}

void scorer_rank(struct scorer *scorer, const struct demand *demand)
{
	const bool *active = demand ? demand_active(demand) : NULL;

	for (size_t i = 0; i < scorer->basis_count; i++)
		rank_basis(scorer, &scorer->bases[i], active);
}

const struct ranking *scorer_ranking(const struct scorer *scorer, int partition)
{
	return scorer_partition(scorer, partition)->basis->ranking;
}

double scorer_tres_weight(const struct scorer *scorer, int tres)
{
	return scorer->tres_weights[tres] * scorer->policy.weight[TERM_TRES];
}
