#include "config.h"

#include "analysis/missing_input.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "core/setting.h"

#define JOBS "'scontrol -o show job'"
#define PARTITIONS "'scontrol -o show partition'"

static const char *const remedies[TERM_COUNT] = {
	[TERM_AGE] = "the jobs' times, from " JOBS,
	[TERM_ASSOC] = "the associations' priorities, from 'sacctmgr -P show "
		       "assoc format=account,user,partition,priority'",
	[TERM_FAIRSHARE] = "each job's account, from " JOBS,
	[TERM_JOB_SIZE] = "the jobs' resources and the partitions' sizes, "
			  "from " JOBS " and " PARTITIONS,
	[TERM_PARTITION] = "the partitions' factors, from " PARTITIONS,
	[TERM_QOS] = "each job's QOS and its priority, from " JOBS
		     " and 'sacctmgr -P show qos'",
	[TERM_TRES] = "the jobs' resources and the partitions' sizes, "
		      "from " JOBS " and " PARTITIONS,
	[TERM_SITE] = "the SITE column of 'sprio -l'",
	[TERM_NICE] = "the NICE column of 'sprio -l'",
	[TERM_TURN] = "all waiting and running jobs and the partitions' sizes, "
		      "from " JOBS " and " PARTITIONS,
	[TERM_FORMULA] = "the figures that it names, from " JOBS ", " PARTITIONS
			 " and 'sshare -a -l -m -P'",
	[TERM_LIFT] = "the jobs' times and resources and the partitions' "
		      "sizes, from " JOBS " and " PARTITIONS,
};

bool missing_input_tres_usage(const struct policy *policy,
			      const char *partition,
			      char tres[RESOURCE_NAME_MAX])
{
	const char *cursor = policy->fairshare_by;
	struct fairshare_by entry;

	while (partition && fairshare_by_next(&cursor, &entry, NULL) > 0)
		if (!strcmp(entry.partition, partition)) {
			snprintf(tres, RESOURCE_NAME_MAX, "%s", entry.tres);
			return true;
		}
	return false;
}

static bool has_sshare_rows(const struct model *model)
{
	for (size_t i = 0; i < model->assoc_count; i++)
		if (model->assocs[i].recorded)
			return true;
	return false;
}

const char *missing_input_for_tree(const struct model *model)
{
	if (!model->assoc_count)
		return "the account tree, from 'sshare -a -l -m -P'";
	if (!model->assocs[0].recorded && has_sshare_rows(model))
		return "the whole tree, from 'sshare -a -l -m -P'";
	for (size_t i = 1; i < model->assoc_count; i++)
		if (isnan(model->assocs[i].shares) &&
		    !model->assocs[i].uses_parent)
			return "the shares (RawShares) of the whole tree, "
			       "from 'sshare -a -l -m -P'";
	for (size_t i = 0; i < model->assoc_count; i++)
		if (isnan(model->assocs[i].usage))
			return "the usage (RawUsage) of the whole tree, from "
			       "'sshare -a -l -m -P'";
	return "the usage of each TRES, from 'sshare -a -m -P -o "
	       "Account,User,Partition,RawShares,RawUsage,GrpTRESRaw'";
}

static const char *remedy_for(const struct model *model, const struct job *job,
			      const struct policy *policy, enum term term)
{
	if (term == TERM_FAIRSHARE && !model->assoc_count)
		return missing_input_for_tree(model);
	if (term <= TERM_TRES && isnan(policy->weight[term]))
		return "the weights, from 'sprio -w' or with --set";
	if (term == TERM_FAIRSHARE && job->assoc >= 0)
		return missing_input_for_tree(model);
	return remedies[term];
}

static bool may_be_starved(const struct model *model,
			   const struct scorer *scorer, const struct job *job)
{
	const struct policy *policy = scorer_policy(scorer);
	double size = scorer_size(scorer, job, SIZE_DOMINANT);
	double waited = model->now - job->eligible_time;

	if (isinf(policy->starve_after_secs) || job->phase != PHASE_ELIGIBLE ||
	    size < policy->starve_width || waited < policy->starve_after_secs)
		return false;
	return isnan(size) || isnan(waited);
}

void missing_input_find(struct missing_input *missing,
			const struct model *model, const struct scores *scores)
{
	const struct policy *policy = scorer_policy(scores->scorer);

	*missing = (struct missing_input){ 0 };
	for (size_t i = 0; i < model->job_count; i++) {
		const struct job *job = &model->jobs[i];

		if (!job_is_listed(job, policy))
			continue;
		for (enum term term = 0; term < TERM_COUNT; term++) {
			bool unknown =
				isnan(scores->jobs[i].points[term]) ||
				(term == TERM_LIFT &&
				 may_be_starved(model, scores->scorer, job));

			if (unknown && !missing->jobs[term]++)
				missing->remedy[term] =
					remedy_for(model, job, policy, term);
		}
	}
}
