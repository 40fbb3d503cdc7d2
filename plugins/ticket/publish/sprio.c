#include "config.h"

#include "publish/sprio.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "publish/published.h"

struct answer {
	uid_t uid;
	bool sees_all;
	struct sprio_filter filter;
	time_t now;
	const struct cluster_copy *cluster;
	compat_list_t *rows;
	struct job_places places;
	struct job_scores *scores; /* of the current job; NULL if it has none */
	bool side;
	/* To score a job that has no published scores. */
	struct job_copy copy;
	struct pass_job item;
};

static int is_same_id(void *item, void *key)
{
	return *(const uint32_t *)item == *(const uint32_t *)key;
}

static bool lets_id(compat_list_t *ids, uint32_t id)
{
	return !ids || list_find_first(ids, is_same_id, &id);
}

static bool lets_name(const char *names, const char *name)
{
	if (!names)
		return true;
	while (*names) {
		size_t length = strcspn(names, ",");

		if (!strncmp(names, name, length) && !name[length])
			return true;
		names += length + (names[length] == ',');
	}
	return false;
}

static bool is_listed(const job_record_t *job, time_t now)
{
	uint32_t flags = slurm_conf.priority_flags;
	time_t since;

	if (!job->priority || !job->details || IS_JOB_REVOKED(job) ||
	    IS_JOB_FINISHED(job))
		return false;
	if (!IS_JOB_PENDING(job) && !(flags & PRIORITY_FLAGS_CALCULATE_RUNNING))
		return false;
	since = flags & PRIORITY_FLAGS_ACCRUE_ALWAYS ? job->details->submit_time
						     : job->details->begin_time;
	return since && since <= now;
}

/* Nothing else enforces PrivateData=jobs for sprio. */
static bool may_see(const struct answer *answer, const job_record_t *job)
{
	if (answer->sees_all || job->user_id == answer->uid)
		return true;
	if (slurm_mcs_get_privatedata())
		return !mcs_g_check_mcs_label(answer->uid, job->mcs_label,
					      false);
	return compat_is_coordinator(answer->uid, job->account);
}

static void find_scores(struct answer *answer, const job_record_t *job)
{
	struct scoring scoring = { answer->cluster, answer->now, answer->now,
				   FLOOR_NONE };
	struct job_copy *copy = &answer->copy;

	answer->scores = NULL;
	if (job->direct_set_prio || !answer->cluster)
		return;
	answer->scores =
		published_job_scores(job, &answer->places, &answer->side);
	if (answer->scores || job_copy_begin(copy, answer->cluster, 1))
		return;
	free(answer->item.scores);
	if (pass_job_copy(&answer->item, copy, job, &scoring))
		return;
	pass_job_score(&answer->item, copy, copy->rows, &scoring);
	if (answer->cluster->takes_turns)
		pass_job_score_again(&answer->item, &scoring);
	answer->scores = answer->item.scores;
	answer->side = scoring.side;
}

static void fill_factors(compat_factors_t *factors,
			 const struct cluster_copy *cluster,
			 const struct score_columns *columns, bool side)
{
	factors->priority_age = columns->age[side];
	factors->priority_assoc = points_or_zero(columns->lasting.assoc);
	factors->priority_fs = columns->fairshare[side];
	factors->priority_js = points_or_zero(columns->lasting.job_size);
	factors->priority_part = points_or_zero(columns->lasting.partition);
	factors->priority_qos = points_or_zero(columns->lasting.qos);
	for (size_t i = 0; i < cluster->weighted_count; i++) {
		int tres = cluster->weighted[i];

		factors->priority_tres[tres] = columns->more[i];
		factors->tres_weights[tres] = cluster->tres_weights[tres];
	}
}

/* sprio never sees the priority. This is the sum that it prints, step for step,
 * but for its floor of 1. */
static double sum_shown(const compat_factors_t *factors, double site)
{
	double sum = factors->priority_age + factors->priority_assoc +
		     factors->priority_fs + factors->priority_js +
		     factors->priority_part + factors->priority_qos + site -
		     ((double)factors->nice - NICE_OFFSET);

	for (uint32_t i = 0; i < factors->tres_cnt; i++)
		sum += factors->priority_tres[i];
	return floor(sum);
}

/* Put into SITE whatever makes the columns add up to the real priority: a lift,
 * a floor kept by INCR_ONLY, a cut at 32 bits. False if SITE cannot hold it. */
static bool settle_site(compat_factors_t *factors, double site,
			uint32_t priority)
{
	double shown;

	factors->priority_site = (uint32_t)(site + NICE_OFFSET);
	shown = sum_shown(factors, site);
	if (fmax(shown, 1) == priority)
		return true;
	site += priority - shown;
	if (!(fabs(site) < NICE_OFFSET) || sum_shown(factors, site) != priority)
		return false;
	factors->priority_site = (uint32_t)(site + NICE_OFFSET);
	return true;
}

static void add_row(struct answer *answer, const job_record_t *job, size_t at,
		    uint32_t priority)
{
	const struct job_place *place = &answer->places.items[at];
	const struct score_columns *columns =
		answer->scores ? job_scores_columns(answer->scores, at) : NULL;
	const struct cluster_copy *cluster = answer->cluster;
	size_t tres_count = columns && cluster->weighted_count
				    ? cluster->model->tres_count
				    : 0;
	compat_factors_t *factors;
	priority_factors_object_t *row = compat_sprio_row(
		job, place->part->name, place->qos, tres_count, &factors);

	if (columns) {
		factors->nice = job->details->nice;
		fill_factors(factors, cluster, columns, answer->side);
	}
	if (!columns ||
	    !settle_site(factors, columns->site[answer->side], priority))
		row->direct_prio = priority;
	if (!answer->rows)
		answer->rows = list_create(xfree_ptr);
	list_append(answer->rows, row);
}

static int add_job(void *item, void *context)
{
	const job_record_t *job = item;
	struct answer *answer = context;
	const struct job_places *places = &answer->places;
	const uint32_t *array = NULL;

	if (!is_listed(job, answer->now) ||
	    !lets_id(answer->filter.job_ids, job->job_id) ||
	    !lets_id(answer->filter.uids, job->user_id) ||
	    !may_see(answer, job) || job_places_list(&answer->places, job))
		return 0;
	find_scores(answer, job);
	if (places->several)
		array = compat_priorities(job, places->count);
	for (size_t i = 0; i < places->count; i++) {
		const struct job_place *place = &places->items[i];

		if (place->part &&
		    lets_name(answer->filter.partitions, place->part->name))
			add_row(answer, job, i,
				array && array[i] ? array[i] : job->priority);
	}
	return 0;
}

compat_list_t *sprio_list(uid_t uid, struct sprio_filter filter)
{
	struct answer answer = {
		.uid = uid,
		.sees_all = !(slurm_conf.private_data & PRIVATE_DATA_JOBS) ||
			    validate_operator(uid),
		.filter = filter,
		.now = time(NULL),
		.cluster = published_cluster(),
	};

	if (job_list)
		list_for_each_ro(job_list, add_job, &answer);
	free(answer.places.items);
	job_copy_clear(&answer.copy);
	free(answer.item.scores);
	return answer.rows;
}
