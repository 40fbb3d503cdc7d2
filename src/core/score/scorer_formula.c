#include "config.h"

#include "core/score/scorer_private.h"

#include <math.h>
#include <string.h>

#include "util/array.h"

_Static_assert((int)INPUT_QOS == (int)TERM_QOS, "factors are read by index");

static bool reads_tree(enum formula_source source)
{
	return source >= INPUT_FAIRSHARE_PERC &&
	       source <= INPUT_FAIRSHARE_FACTOR;
}

static int bind_input(const struct model *model,
		      const struct formula_input *input)
{
	switch (input->source) {
	case INPUT_TRES:
		return model_find_tres(model, input->name);
	case INPUT_IS_PARTITION:
		return model_find_partition(model, input->name);
	case INPUT_IS_QOS:
		return model_find_qos(model, input->name);
	default:
		return -1;
	}
}

int scorer_bind_formula(struct scorer *scorer, struct diag *err)
{
	size_t count;

	if (!*scorer->policy.formula)
		return 0;
	scorer->formula = formula_compile(scorer->policy.formula, err);
	if (!scorer->formula)
		return diag_wrap(err, "Formula");

	const struct formula_input *inputs =
		formula_inputs(scorer->formula, &count);
	ARRAY_CREATE(scorer->formula_ids, count);
	if (!scorer->formula_ids)
		return diag_no_memory(err);
	for (size_t i = 0; i < count; i++) {
		scorer->formula_ids[i] = bind_input(scorer->model, &inputs[i]);
		if (reads_tree(inputs[i].source))
			scorer->formula_reads_tree = true;
		if (inputs[i].source == INPUT_TURN)
			scorer->takes_turns = true;
	}
	return 0;
}

static double tree_value(const struct scorer *scorer,
			 const struct job_demand *job,
			 enum formula_source source)
{
	if (job->assoc < 0)
		return NAN;

	const struct usage_ranking *basis =
		scorer_partition(scorer, job->partition)->basis;
	const struct standing *standing =
		&ranking_standings(basis->classic)[job->assoc];
	if (source == INPUT_FAIRSHARE_PERC)
		return standing->shares;
	if (source == INPUT_FAIRSHARE_FACTOR || isnan(standing->factor))
		return standing->factor;
	return standing->effective_usage;
}

static double accrue_type(const struct job *job)
{
	static const double types[] = {
		[PHASE_ELIGIBLE] = 2, [PHASE_DEFERRED] = 1, [PHASE_HELD] = 1,
		[PHASE_RUNNING] = 3,  [PHASE_FINISHED] = 4,
	};

	return types[job->phase];
}

static double is_account(const struct scorer *scorer, const struct job *job,
			 const char *name)
{
	const char *account =
		job->assoc < 0 ? job->account
			       : scorer->model->assocs[job->assoc].account;

	return account ? (double)!strcmp(account, name) : NAN;
}

/* NAN for an input that moves. */
static double lasting_input(const struct scorer *scorer, const struct job *job,
			    const struct terms *terms,
			    const struct formula_input *input, int id)
{
	switch (input->source) {
	case INPUT_ASSOC:
	case INPUT_JOB_SIZE:
	case INPUT_PARTITION:
	case INPUT_QOS:
		return terms->factor[input->source];
	case INPUT_JOB_PRIORITY:
		return terms->points[TERM_NICE];
	case INPUT_QUEUE_PRIORITY:
		return job->partition < 0
			       ? NAN
			       : scorer->model->partitions[job->partition]
					 .job_factor;
	case INPUT_ACCRUE_TYPE:
		return accrue_type(job);
	case INPUT_WALLTIME: /* as in PBS, what was not asked for is 0 */
		return isinf(job->time_limit_secs) ? 0 : job->time_limit_secs;
	case INPUT_NCPUS:
		return scorer_amount(job, scorer->cpu, job->cpus);
	case INPUT_NGPUS:
		return job->gpus;
	case INPUT_NODECT:
		return scorer_amount(job, scorer->node, job->nodes);
	case INPUT_MEM:
		return tres_list_get(&job->tres, scorer->mem) * 1024;
	case INPUT_TRES:
		return tres_list_get(&job->tres, id);
	case INPUT_IS_PARTITION:
		return job->partition < 0 ? NAN
					  : (double)(job->partition == id);
	case INPUT_IS_QOS:
		return job->qos < 0 ? NAN : (double)(job->qos == id);
	case INPUT_IS_ACCOUNT:
		return is_account(scorer, job, input->name);
	default:
		return NAN;
	}
}

size_t scorer_formula_input_count(const struct scorer *scorer)
{
	size_t count = 0;

	if (scorer->formula)
		formula_inputs(scorer->formula, &count);
	return count;
}

void scorer_keep_inputs(const struct scorer *scorer, const struct job *job,
			const struct terms *terms, double *kept)
{
	size_t count;
	const struct formula_input *inputs =
		formula_inputs(scorer->formula, &count);

	for (size_t i = 0; i < count; i++)
		kept[i] = lasting_input(scorer, job, terms, &inputs[i],
					scorer->formula_ids[i]);
}

static double input_now(const struct scorer *scorer,
			const struct lasting_terms *lasting, double now,
			const struct terms *terms, enum formula_source source,
			double kept)
{
	switch (source) {
	case INPUT_AGE:
	case INPUT_FAIRSHARE:
		return terms->factor[source];
	case INPUT_TURN:
		return terms->turn;
	case INPUT_ELIGIBLE_TIME:
		return scorer_waited(lasting, now);
	default:
		return reads_tree(source)
			       ? tree_value(scorer, &lasting->demand, source)
			       : kept;
	}
}

void scorer_apply_formula(const struct scorer *scorer,
			  const struct lasting_terms *lasting,
			  const double *kept, double now, struct terms *terms)
{
	size_t count;
	const struct formula_input *inputs =
		formula_inputs(scorer->formula, &count);
	double values[FORMULA_INPUTS_MAX];
	bool unknown = false;

	for (size_t i = 0; i < count; i++) {
		values[i] = input_now(scorer, lasting, now, terms,
				      inputs[i].source, kept[i]);
		unknown |= isnan(values[i]);
	}
	if (unknown)
		terms->points[TERM_FORMULA] = NAN;
	else
		terms->formula_failed = !formula_evaluate(
			scorer->formula, values, &terms->points[TERM_FORMULA]);
}
