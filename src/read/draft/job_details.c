/* What scontrol, squeue and sacct say of jobs. */
#include "config.h"

#include "read/draft/job_rows.h"

#include <math.h>
#include <string.h>

#include "core/array_tasks.h"
#include "core/limits/rules.h"
#include "read/draft/cluster.h"
#include "read/draft/restrictions.h"
#include "util/array.h"
#include "util/parse.h"

#define NAMES_OF_A_JOB 256

struct job_details job_details_unknown(enum job_source source)
{
	struct job_details details = { .source = source };

	job_init(&details.job);
	details.priority = details.submit_time = details.start_time = NAN;
	return details;
}

static bool begins_with_any(const char *text, const char *const *starts)
{
	for (; text && *starts; starts++)
		if (!strncmp(text, *starts, strlen(*starts)))
			return true;
	return false;
}

static bool has_word(const char *list, const char *word, size_t length)
{
	for (; *list; list += strspn(list, " ")) {
		size_t size = strcspn(list, " ");

		/* Fixed width cuts the long ones. */
		if ((size == length || (length >= 8 && size > length)) &&
		    !strncmp(list, word, length))
			return true;
		list += size;
	}
	return false;
}

static void refine_pending(struct job_details *details)
{
	static const char *const held[] = { "JobHeld", NULL };
	static const char *const deferred[] = { "Dependency", "BeginTime",
						NULL };
	static const char *const limits[] = {
		"Assoc",          "QOS",           "Max",
		"PartitionTime",  "PartitionNode", "PartitionConfig",
		"JobArrayTask",   "Invalid",       "BadConstraints",
		"AccountNotAllo", "AccountingPol", NULL,
	};
	/* What a higher priority can cure. "Nodes required for job are DOWN..."
	 * stands for Resources. */
	static const char *const curable[] = { "None",      "Priority",
					       "Resources", "Licenses",
					       "Nodes",     NULL };

	if (details->priority == 0 || begins_with_any(details->reason, held))
		details->job.phase = PHASE_HELD;
	else if (begins_with_any(details->reason, deferred) ||
		 isinf(details->job.eligible_time))
		details->job.phase = PHASE_DEFERRED;
	details->job.blocked = begins_with_any(details->reason, limits);
	details->job.stalled =
		!details->job.blocked && details->job.phase == PHASE_ELIGIBLE &&
		details->reason && !begins_with_any(details->reason, curable);
}

bool job_details_set_state(struct job_details *details, const char *state)
{
	static const char *const states[] = {
		[PHASE_ELIGIBLE] =
			"PENDING PD REQUEUED RQ REQUEUE_FED RF EXPEDITING",
		[PHASE_DEFERRED] = "",
		[PHASE_HELD] =
			"REQUEUE_HOLD RH RESV_DEL_HOLD RD SPECIAL_EXIT SE",
		[PHASE_RUNNING] =
			"RUNNING R SUSPENDED S CONFIGURING CF RESIZING RS "
			"SIGNALING SI STOPPED ST",
		[PHASE_FINISHED] =
			"COMPLETED CD COMPLETING CG CANCELLED CA FAILED F "
			"TIMEOUT TO NODE_FAIL NF PREEMPTED PR BOOT_FAIL BF "
			"DEADLINE DL OUT_OF_MEMORY OOM REVOKED RV "
			"STAGE_OUT SO",
	};
	size_t length = strcspn(state, " +");

	for (size_t phase = 0; phase < COUNT_OF(states); phase++)
		if (has_word(states[phase], state, length)) {
			details->job.phase = (enum job_phase)phase;
			if (phase == PHASE_ELIGIBLE)
				refine_pending(details);
			return true;
		}
	details->job.phase = PHASE_FINISHED;
	return false;
}

int job_details_set_tres(struct draft *draft, struct job_details *details,
			 const char *text, struct diag *err)
{
	struct job *job = &details->job;
	double cpus, nodes;

	if (!text || cell_is_unknown(text) || name_is_marked(text))
		return 0;
	if (draft_tres(draft, text, &job->tres, err) < 0)
		return -1;
	cpus = tres_list_get(&job->tres, model_find_tres(draft->model, "cpu"));
	nodes = tres_list_get(&job->tres,
			      model_find_tres(draft->model, "node"));
	if (!(job->cpus > 0) && cpus > 0)
		job->cpus = cpus;
	if (nodes > 0)
		job->nodes = nodes;
	job->gpus = cluster_gpus(draft->model, &job->tres);
	return 0;
}

int job_details_add(struct draft *draft, struct job_details *details,
		    size_t line, struct diag *err)
{
	struct job *job = &details->job;
	int *place;

	details->origin = (struct origin){ draft->file, line };
	if (draft_check_jobs(draft->detail_count + 1, err) < 0 ||
	    draft_name(draft, &job->id, err) < 0 ||
	    draft_name(draft, &job->user, err) < 0 ||
	    draft_name(draft, &job->account, err) < 0 ||
	    draft_name(draft, &details->partitions, err) < 0 ||
	    draft_name(draft, &details->qoses, err) < 0 ||
	    draft_name(draft, &details->reason, err) < 0)
		return origin_wrap(details->origin, err);
	if (details->hosts &&
	    !(details->hosts = pool_name(draft->model->pool, details->hosts,
					 strlen(details->hosts))))
		return diag_no_memory(err);
	details->cut |=
		(name_is_marked(job->user) ? CUT_USER : 0) |
		(name_is_marked(job->account) ? CUT_ACCOUNT : 0) |
		(name_is_marked(details->partitions) ? CUT_PARTITION : 0) |
		(name_is_marked(details->qoses) ? CUT_QOS : 0);
	if (ARRAY_RESERVE(draft->details, draft->detail_room,
			  draft->detail_count + 1) < 0 ||
	    !(place = names_place(&draft->detail_ids, 0, job->id,
				  strlen(job->id))))
		return diag_no_memory(err);
	if (*place < 0)
		*place = (int)draft->detail_count++;
	else if (draft->details[*place].source > details->source)
		return 0;
	/* Some JSON does not tell which jobs take whole nodes. */
	else if (details->spread_cpus == 0)
		details->spread_cpus = draft->details[*place].spread_cpus;
	draft->details[*place] = *details;
	return 0;
}

/* Complete a row's name from the one entry of a list that it can be. */
static int take_from_list(struct draft *draft, const char **name, unsigned *cut,
			  const char *list, unsigned list_cut, unsigned flag,
			  struct diag *err)
{
	char item[LIMIT_NAME_BYTES + 1];
	const char *only = NULL;
	unsigned only_cut = 0;

	if (!list || (*name && !(*cut & flag)))
		return 0;
	while (parse_list_item(&list, item, sizeof(item)) > 0) {
		unsigned item_cut = *list ? 0 : list_cut & flag;

		if (*name && !names_agree(*name, true, item, item_cut))
			continue;
		if (only)
			return 0;
		only = item;
		only_cut = item_cut;
		if (draft_name(draft, &only, err) < 0)
			return -1;
	}
	job_rows_take_name(name, cut, only, only_cut, flag);
	return 0;
}

static int apply_to_row(struct draft *draft, const struct job_details *details,
			const struct job_listing *listing, int index,
			struct diag *err)
{
	struct job *job = &draft->model->jobs[index], before = *job;
	struct job_row *row = &draft->job_rows[index];
	struct recorded_job *recorded = row->recorded;

	*job = details->job;
	job->id = before.id;
	job->user = before.user;
	job->account = before.account;
	job->recorded = recorded;
	job->site = isnan(job->site) ? before.site : job->site;
	job->nice = isnan(job->nice) ? before.nice : job->nice;
	job_rows_take_name(&job->user, &recorded->cut, details->job.user,
			   details->cut, CUT_USER);
	job_rows_take_name(&job->account, &recorded->cut, details->job.account,
			   details->cut, CUT_ACCOUNT);
	recorded->listing = listing;
	recorded->spread_cpus = details->spread_cpus;
	job->whole_nodes = isinf(details->spread_cpus);
	job->tasks = array_tasks_at_once(job);
	if (take_from_list(draft, &row->partition, &recorded->cut,
			   details->partitions, details->cut, CUT_PARTITION,
			   err) < 0)
		return -1;
	return take_from_list(draft, &row->qos, &recorded->cut, details->qoses,
			      details->cut, CUT_QOS, err);
}

/* As sprio would have them: one for each partition. */
static int add_rows(struct draft *draft, const struct job_details *details,
		    struct diag *err)
{
	const char *list = details->partitions ? details->partitions : "";
	char item[LIMIT_NAME_BYTES + 1] = "";

	for (int count = 0; count < NAMES_OF_A_JOB; count++) {
		int index;
		struct job_row *row;

		if (parse_list_item(&list, item, sizeof(item)) <= 0 && count)
			break;
		index = job_rows_new(draft, details->job.id, err);
		if (index < 0)
			return origin_wrap(details->origin, err);
		row = &draft->job_rows[index];
		row->partition = item;
		row->recorded->origin = details->origin;
		row->recorded->cut = *list ? 0 : details->cut & CUT_PARTITION;
		if (draft_name(draft, &row->partition, err) < 0)
			return -1;
	}
	return 0;
}

/* squeue and sacct call an array's task 5_3, and the others by a number of its
 * own, so it would count twice. */
static bool is_listed_elsewhere(const struct draft *draft,
				const struct job_details *details)
{
	unsigned seen = draft->snapshot->seen;

	/* The database lags, and remembers jobs that the controller has lost.
	 */
	if (details->source == FROM_SACCT && (seen & (SEEN_JOBS | SEEN_SQUEUE)))
		return true;
	return strchr(details->job.id, '_') &&
	       ((seen & SEEN_JOBS) ||
		((seen & SEEN_SPRIO) && details->job.phase == PHASE_ELIGIBLE));
}

static const struct job_listing *keep_listing(struct draft *draft,
					      const struct job_details *details)
{
	struct job_listing *listing =
		pool_alloc(draft->model->pool, sizeof(*listing));

	if (listing)
		*listing = (struct job_listing){
			.real_priority = details->priority,
			.reason = details->reason,
			.part_id = details->part_id,
			.hosts = details->hosts,
			.submit_time = details->submit_time,
			.start_time = details->start_time,
			.rules = details->rules,
		};
	return listing;
}

void job_details_settle_times(struct draft *draft)
{
	struct snapshot *snapshot = draft->snapshot;
	bool absolute = draft->in_utc || draft->taken_is_absolute;

	for (size_t i = 0; i < draft->detail_count; i++)
		absolute |= draft->details[i].absolute;
	snapshot->seen |= absolute ? SEEN_ABSOLUTE_TIMES : 0;
	if (!absolute || draft->in_utc)
		return;
	if (!draft->taken_is_absolute)
		snapshot->taken_time =
			time_from_wall_clock(snapshot->taken_time);
	snapshot->last_pass_time =
		time_from_wall_clock(snapshot->last_pass_time);
	restrictions_settle_times(draft->restrictions);
	for (size_t i = 0; i < draft->detail_count; i++) {
		struct job_details *details = &draft->details[i];
		double *times[] = { &details->submit_time, &details->start_time,
				    &details->job.eligible_time,
				    &details->job.accrue_time };

		for (size_t k = 0; !details->absolute && k < COUNT_OF(times);
		     k++)
			*times[k] = time_from_wall_clock(*times[k]);
	}
}

/* A user can end the path of StdOut with what reads as a request for GPUs.
 * Where Slurm counts GPUs among the TRES, a job that has none there asked for
 * none. */
static void drop_false_gpus(const struct model *model,
			    struct job_details *details)
{
	struct job_rules *rules = draft_writable(details->rules);

	if (details->source != FROM_SCONTROL || !details->job.tres.complete ||
	    !(details->job.gpus > 0) ||
	    cluster_gpus(model, &details->job.tres) > 0)
		return;
	details->job.gpus = 0;
	if (rules) {
		rules->gres = (struct tres_list){ NULL };
		rules->gres_per_node = false;
		rules->gpu_mem_mib = rules->gpu_cpus = 0;
	}
}

int job_details_apply(struct draft *draft, struct diag *err)
{
	bool counts_gpus = name_list_has(
		snapshot_setting(draft->snapshot, "AccountingStorageTRES"),
		"gres/gpu");

	for (size_t i = 0; counts_gpus && i < draft->detail_count; i++)
		drop_false_gpus(draft->model, &draft->details[i]);
	for (size_t i = 0; i < draft->detail_count; i++) {
		const struct job_details *details = &draft->details[i];
		const char *id = details->job.id;
		const struct job_listing *listing =
			keep_listing(draft, details);
		int at = job_rows_first(draft, id);

		if (!listing)
			return diag_no_memory(err);
		if (at < 0 && !is_listed_elsewhere(draft, details)) {
			at = (int)draft->model->job_count;
			if (add_rows(draft, details, err) < 0)
				return -1;
		}
		for (; at >= 0; at = draft->job_rows[at].next)
			if (apply_to_row(draft, details, listing, at, err) < 0)
				return -1;
	}
	return 0;
}
