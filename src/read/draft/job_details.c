/* What scontrol, squeue and sacct say of jobs. */
#include "config.h"

#include "read/draft/job_rows.h"

#include <math.h>
#include <string.h>

#include "read/draft/cluster.h"
#include "util/array.h"
#include "util/parse.h"

#define NAMES_OF_A_JOB 256

struct job_details job_details_unknown(enum job_source source)
{
	struct job_details listed = { .source = source };

	job_init(&listed.job);
	listed.priority = listed.submit_time = listed.start_time = NAN;
	return listed;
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

static void refine_pending(struct job_details *listed)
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

	if (listed->priority == 0 || begins_with_any(listed->reason, held))
		listed->job.phase = PHASE_HELD;
	else if (begins_with_any(listed->reason, deferred) ||
		 isinf(listed->job.eligible_time))
		listed->job.phase = PHASE_DEFERRED;
	listed->job.blocked = begins_with_any(listed->reason, limits);
}

bool job_details_set_state(struct job_details *listed, const char *state)
{
	static const char *const states[] = {
		[PHASE_ELIGIBLE] = "PENDING PD REQUEUED RQ REQUEUE_FED RF",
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
			listed->job.phase = (enum job_phase)phase;
			if (phase == PHASE_ELIGIBLE)
				refine_pending(listed);
			return true;
		}
	listed->job.phase = PHASE_FINISHED;
	return false;
}

int job_details_set_tres(struct draft *draft, struct job_details *listed,
			 const char *text, struct diag *err)
{
	struct job *job = &listed->job;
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

int job_details_add(struct draft *draft, struct job_details *listed,
		    size_t line, struct diag *err)
{
	struct job *job = &listed->job;
	int *place;

	listed->origin = (struct origin){ draft->file, line };
	if (draft_check_jobs(draft->listed_count + 1, err) < 0 ||
	    draft_name(draft, &job->id, err) < 0 ||
	    draft_name(draft, &job->user, err) < 0 ||
	    draft_name(draft, &job->account, err) < 0 ||
	    draft_name(draft, &listed->partitions, err) < 0 ||
	    draft_name(draft, &listed->qoses, err) < 0 ||
	    draft_name(draft, &listed->part_id, err) < 0 ||
	    draft_name(draft, &listed->reason, err) < 0)
		return origin_wrap(listed->origin, err);
	if (listed->hosts &&
	    !(listed->hosts = pool_name(draft->model->pool, listed->hosts,
					strlen(listed->hosts))))
		return diag_no_memory(err);
	listed->cut |=
		(name_is_marked(job->user) ? CUT_USER : 0) |
		(name_is_marked(job->account) ? CUT_ACCOUNT : 0) |
		(name_is_marked(listed->partitions) ? CUT_PARTITION : 0) |
		(name_is_marked(listed->qoses) ? CUT_QOS : 0);
	if (array_reserve(&draft->listed, &draft->listed_room,
			  draft->listed_count + 1, sizeof(*listed)) < 0 ||
	    !(place = names_place(&draft->listed_ids, 0, job->id,
				  strlen(job->id))))
		return diag_no_memory(err);
	if (*place < 0)
		*place = (int)draft->listed_count++;
	else if (draft->listed[*place].source > listed->source)
		return 0;
	draft->listed[*place] = *listed;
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

static int apply_to_row(struct draft *draft, const struct job_details *listed,
			const struct job_listing *listing, int index,
			struct diag *err)
{
	struct job *job = &draft->model->jobs[index], before = *job;
	struct job_row *row = &draft->job_rows[index];
	struct recorded_job *recorded = row->recorded;

	*job = listed->job;
	job->id = before.id;
	job->user = before.user;
	job->account = before.account;
	job->recorded = recorded;
	job->site = isnan(job->site) ? before.site : job->site;
	job->nice = isnan(job->nice) ? before.nice : job->nice;
	job_rows_take_name(&job->user, &recorded->cut, listed->job.user,
			   listed->cut, CUT_USER);
	job_rows_take_name(&job->account, &recorded->cut, listed->job.account,
			   listed->cut, CUT_ACCOUNT);
	recorded->listing = listing;
	recorded->spread_cpus = listed->spread_cpus;
	if (take_from_list(draft, &row->partition, &recorded->cut,
			   listed->partitions, listed->cut, CUT_PARTITION,
			   err) < 0)
		return -1;
	return take_from_list(draft, &row->qos, &recorded->cut, listed->qoses,
			      listed->cut, CUT_QOS, err);
}

/* As sprio would have them: one for each partition. */
static int add_rows(struct draft *draft, const struct job_details *listed,
		    struct diag *err)
{
	const char *list = listed->partitions ? listed->partitions : "";
	char item[LIMIT_NAME_BYTES + 1] = "";

	for (int count = 0; count < NAMES_OF_A_JOB; count++) {
		int index;
		struct job_row *row;

		if (parse_list_item(&list, item, sizeof(item)) <= 0 && count)
			break;
		index = job_rows_new(draft, listed->job.id, err);
		if (index < 0)
			return origin_wrap(listed->origin, err);
		row = &draft->job_rows[index];
		row->partition = item;
		row->recorded->origin = listed->origin;
		row->recorded->cut = *list ? 0 : listed->cut & CUT_PARTITION;
		if (draft_name(draft, &row->partition, err) < 0)
			return -1;
	}
	return 0;
}

/* squeue and sacct call an array's task 5_3, and the others by a number of its
 * own, so it would count twice. */
static bool is_listed_elsewhere(const struct draft *draft,
				const struct job_details *listed)
{
	unsigned seen = draft->snapshot->seen;

	/* The database lags, and remembers jobs that the controller has lost.
	 */
	if (listed->source == FROM_SACCT && (seen & (SEEN_JOBS | SEEN_SQUEUE)))
		return true;
	return strchr(listed->job.id, '_') &&
	       ((seen & SEEN_JOBS) ||
		((seen & SEEN_SPRIO) && listed->job.phase == PHASE_ELIGIBLE));
}

static const struct job_listing *keep_listing(struct draft *draft,
					      const struct job_details *listed)
{
	struct job_listing *listing =
		pool_alloc(draft->model->pool, sizeof(*listing));

	if (listing)
		*listing = (struct job_listing){
			.real_priority = listed->priority,
			.reason = listed->reason,
			.part_id = listed->part_id,
			.hosts = listed->hosts,
			.submit_time = listed->submit_time,
			.start_time = listed->start_time,
		};
	return listing;
}

int job_details_apply(struct draft *draft, struct diag *err)
{
	for (size_t i = 0; i < draft->listed_count; i++) {
		const struct job_details *listed = &draft->listed[i];
		const char *id = listed->job.id;
		const struct job_listing *listing = keep_listing(draft, listed);
		int at;

		if (!listing)
			return diag_no_memory(err);
		if (job_rows_first(draft, id, &at, err) < 0)
			return -1;
		if (at < 0 && !is_listed_elsewhere(draft, listed)) {
			at = (int)draft->model->job_count;
			if (add_rows(draft, listed, err) < 0)
				return -1;
		}
		for (; at >= 0; at = draft->job_rows[at].next)
			if (apply_to_row(draft, listed, listing, at, err) < 0)
				return -1;
	}
	return 0;
}
