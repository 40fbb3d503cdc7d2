#include "config.h"

#include "render/output/scores_json.h"

#include <math.h>
#include <string.h>

void scored_emit_algorithm(struct emitter *json, const struct scored *scored)
{
	const struct policy *policy = scorer_policy(scored->scores->scorer);

	emit_string(json, "algorithm", algorithm_name(policy->algorithm));
	emit_bool(json, "estimate",
		  scored->reranked ? fit_guesses_tree(scored->fit)
				   : fit_is_estimate(scored->fit, policy));
}

/* The fit may have refined a usage within its rounding, or gone back to that
 * of the last pass. Unless it was changed since, show it as it was printed. */
static double raw_usage(const struct scored *scored, size_t i)
{
	const struct model *fitted = scored->fit->model;
	const struct assoc *assoc = &scored->model->assocs[i];

	if (i < fitted->assoc_count &&
	    assoc->usage == fitted->assocs[i].usage && assoc->recorded &&
	    !isnan(assoc->recorded->raw_usage.value))
		return assoc->recorded->raw_usage.value;
	return assoc->usage;
}

static void emit_assoc(struct emitter *json, const struct scored *scored,
		       size_t i)
{
	const struct assoc *assoc = &scored->model->assocs[i];
	const struct scorer *scorer = scored->scores->scorer;
	bool unknown = !scored->model->job_count &&
		       fit_lacks_queue(scored->fit, scorer_policy(scorer));

	emit_string(json, "account", assoc->account);
	emit_string(json, "user", assoc->user);
	emit_string(json, "partition", assoc->partition);
	emit_string(json, "parent",
		    i ? scored->model->assocs[assoc->parent].account : NULL);
	emit_number(json, "raw_shares",
		    assoc->uses_parent ? NAN : assoc->shares);
	emit_bool(json, "uses_parent", assoc->uses_parent);
	emit_number(json, "raw_usage", raw_usage(scored, i));
	emit_number(json, "fairshare",
		    unknown ? NAN : scorer_fairshare(scorer, (int)i, -1));
	emit_number(json, "recorded_fairshare",
		    assoc->recorded ? assoc->recorded->fairshare.value : NAN);
}

void scored_emit_assocs(struct emitter *json, const struct scored *scored)
{
	emit_array(json, "associations");
	for (size_t i = 0; i < scored->model->assoc_count; i++) {
		const struct assoc *assoc = &scored->model->assocs[i];

		if (assoc_is_unseen(assoc) || (!i && !assoc->recorded))
			continue;
		emit_object(json, NULL);
		emit_assoc(json, scored, i);
		if (scored->assoc_keys)
			scored->assoc_keys(json, i, scored->context);
		emit_close(json);
	}
	emit_close(json);
}

bool scored_lists_job(const struct scored *scored, size_t job)
{
	const struct job *row = &scored->model->jobs[job];

	return job_is_listed(row, scorer_policy(scored->scores->scorer)) ||
	       (row->recorded && row->recorded->in_sprio);
}

double scored_recorded_priority(const struct job *job)
{
	if (!job->recorded)
		return NAN;
	return isnan(job->recorded->priority.value)
		       ? job->recorded->listing->real_priority
		       : job->recorded->priority.value;
}

/* Either listing may have cut it. */
static const char *longer_name(const char *a, const char *b)
{
	return !a || (b && strlen(b) > strlen(a)) ? b : a;
}

static void emit_job(struct emitter *json, const struct scored *scored,
		     size_t i)
{
	const struct model *model = scored->model;
	const struct job *job = &model->jobs[i];
	const struct assoc *assoc =
		job->assoc < 0 ? NULL : &model->assocs[job->assoc];
	const struct terms *terms = &scored->scores->jobs[i];

	emit_string(json, "id", job->id);
	emit_string(json, "partition",
		    job->partition < 0
			    ? NULL
			    : model->partitions[job->partition].name);
	emit_string(json, "user",
		    longer_name(job->user, assoc ? assoc->user : NULL));
	emit_string(json, "account",
		    longer_name(job->account, assoc ? assoc->account : NULL));
	emit_number(json, "priority",
		    isnan(terms->total) ? NAN : (double)terms->priority);
	emit_number(json, "recorded_priority", scored_recorded_priority(job));
	emit_object(json, "factors");
	for (int term = 0; term < TERM_COUNT; term++)
		emit_number(json, term_name(term), terms_shown(terms, term));
	emit_close(json);
}

void scored_emit_jobs(struct emitter *json, const struct scored *scored)
{
	emit_array(json, "jobs");
	for (size_t i = 0; i < scored->model->job_count; i++) {
		if (!scored_lists_job(scored, i))
			continue;
		emit_object(json, NULL);
		emit_job(json, scored, i);
		if (scored->job_keys)
			scored->job_keys(json, i, scored->context);
		emit_close(json);
	}
	emit_close(json);
}
