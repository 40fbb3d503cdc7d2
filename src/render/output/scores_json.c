#include "config.h"

#include "render/output/scores_json.h"

#include <math.h>
#include <string.h>

void scores_json_algorithm(struct out_json *json,
			   const struct scores_json *source)
{
	const struct policy *policy = scorer_policy(source->scores->scorer);

	out_json_string(json, "algorithm", algorithm_name(policy->algorithm));
	out_json_bool(json, "estimate",
		      source->reranked ? fit_guesses_tree(source->fit)
				       : fit_is_estimate(source->fit, policy));
}

/* The fit may have refined or estimated a figure. Unless it was changed since,
 * show it as the input has it. */
static struct assoc as_given(const struct scores_json *source, size_t i)
{
	const struct model *input = source->fit->snapshot->model;
	const struct assoc *fitted = source->fit->model->assocs;
	struct assoc assoc = source->model->assocs[i];

	if (i >= input->assoc_count || assoc.recorded != fitted[i].recorded)
		return assoc;
	if (assoc.usage == fitted[i].usage)
		assoc.usage = input->assocs[i].usage;
	if (assoc.shares == fitted[i].shares)
		assoc.shares = input->assocs[i].shares;
	return assoc;
}

static void write_assoc(struct out_json *json, const struct scores_json *source,
			size_t i)
{
	const struct assoc *assoc = &source->model->assocs[i];
	const struct scorer *scorer = source->scores->scorer;
	bool unknown = !source->model->job_count &&
		       fit_lacks_queue(source->fit, scorer_policy(scorer));

	out_json_string(json, "account", assoc->account);
	out_json_string(json, "user", assoc->user);
	out_json_string(json, "partition", assoc->partition);
	out_json_string(json, "parent",
			i ? source->model->assocs[assoc->parent].account
			  : NULL);
	out_json_number(json, "raw_shares",
			assoc->uses_parent ? NAN : as_given(source, i).shares);
	out_json_bool(json, "uses_parent", assoc->uses_parent);
	out_json_number(json, "raw_usage", as_given(source, i).usage);
	out_json_number(json, "fairshare",
			unknown ? NAN : scorer_fairshare(scorer, (int)i, -1));
	out_json_number(json, "recorded_fairshare",
			assoc->recorded ? assoc->recorded->fairshare.value
					: NAN);
}

void scores_json_assocs(struct out_json *json, const struct scores_json *source)
{
	out_json_array(json, "associations");
	for (size_t i = 0; i < source->model->assoc_count; i++) {
		const struct assoc *assoc = &source->model->assocs[i];

		if (assoc_is_unseen(assoc) || (!i && !assoc->recorded))
			continue;
		out_json_object(json, NULL);
		write_assoc(json, source, i);
		if (source->assoc_keys)
			source->assoc_keys(json, i, source->context);
		out_json_close(json);
	}
	out_json_close(json);
}

bool scores_json_lists_job(const struct scores_json *source, size_t job)
{
	const struct job *row = &source->model->jobs[job];

	return job_is_listed(row, scorer_policy(source->scores->scorer)) ||
	       (row->recorded && row->recorded->in_sprio);
}

/* Either listing may have cut it. */
static const char *longer_name(const char *a, const char *b)
{
	return !a || (b && strlen(b) > strlen(a)) ? b : a;
}

static void write_job(struct out_json *json, const struct scores_json *source,
		      size_t i)
{
	const struct model *model = source->model;
	const struct job *job = &model->jobs[i];
	const struct assoc *assoc =
		job->assoc < 0 ? NULL : &model->assocs[job->assoc];
	const struct terms *terms = &source->scores->jobs[i];

	out_json_string(json, "id", job->id);
	out_json_string(json, "partition",
			model_partition_name(model, job->partition));
	out_json_string(json, "user",
			longer_name(job->user, assoc ? assoc->user : NULL));
	out_json_string(
		json, "account",
		longer_name(job->account, assoc ? assoc->account : NULL));
	out_json_number(json, "priority",
			isnan(terms->total) ? NAN : (double)terms->priority);
	out_json_number(json, "recorded_priority", job_recorded_priority(job));
	out_json_object(json, "factors");
	for (int term = 0; term < TERM_COUNT; term++)
		out_json_number(json, term_name(term),
				terms_shown(terms, term));
	out_json_close(json);
}

void scores_json_jobs(struct out_json *json, const struct scores_json *source)
{
	out_json_array(json, "jobs");
	for (size_t i = 0; i < source->model->job_count; i++) {
		if (!scores_json_lists_job(source, i))
			continue;
		out_json_object(json, NULL);
		write_job(json, source, i);
		if (source->job_keys)
			source->job_keys(json, i, source->context);
		out_json_close(json);
	}
	out_json_close(json);
}
