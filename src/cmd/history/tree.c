/* Where each run belongs: its association, and whether it was preemptible. */
#include "config.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "cmd/history/history_private.h"
#include "core/limits/rules.h"
#include "read/draft/draft.h"
#include "util/array.h"
#include "util/compare.h"

/* Slurm's default QOS. */
#define ORDINARY_QOS "normal"

struct named_row {
	const char *account, *user, *partition;
	int row;
};

struct row_finder {
	struct history *history;
	void *names; /* for tsearch(), of struct named_row */
	bool any_cut;
};

static int by_names(const void *left, const void *right)
{
	const struct named_row *a = left, *b = right;
	/* Slurm knows no letter case in accounts. */
	int order = strcasecmp(a->account, b->account);

	if (!order)
		order = compare_names(a->user, b->user);
	return order ? order : compare_names(a->partition, b->partition);
}

static int remember(struct row_finder *finder, struct named_row named)
{
	struct named_row *kept =
		pool_alloc(finder->history->model->pool, sizeof(*kept));

	if (!kept || named.row < 0)
		return -1;
	*kept = named;
	return tsearch(kept, &finder->names, by_names) ? named.row : -1;
}

static int recall(const struct row_finder *finder, struct named_row named)
{
	struct named_row **found = tfind(&named, &finder->names, by_names);

	return found ? (*found)->row : -1;
}

/* The one row of today's tree whose cut names can be these, or -1. */
static int find_cut(const struct row_finder *finder, struct named_row named)
{
	const struct history *history = finder->history;
	int found = -1;

	for (size_t i = 0; finder->any_cut && i < history->today_count; i++) {
		const struct assoc *assoc = &history->model->assocs[i];
		unsigned cut = assoc->recorded ? assoc->recorded->cut : 0;

		if (!cut || !assoc->user != !named.user ||
		    !names_agree(assoc->account, cut & CUT_ACCOUNT,
				 named.account, false) ||
		    (named.user && !names_agree(assoc->user, cut & CUT_USER,
						named.user, false)))
			continue;
		if (found >= 0)
			return -1;
		found = (int)i;
	}
	return found;
}

/* An association that the tree lacks is added without shares. */
static int find_or_add(struct row_finder *finder, int parent,
		       struct named_row named)
{
	struct model *model = finder->history->model;

	if ((named.row = recall(finder, named)) >= 0)
		return named.row;
	if ((named.row = find_cut(finder, named)) < 0) {
		named.row = model_add_assoc(model, parent, named.account,
					    named.user);
		if (named.row >= 0)
			model->assocs[named.row].shares = 0;
	}
	return remember(finder, named);
}

static int row_of(struct row_finder *finder, const struct trace_job *job)
{
	struct named_row named = { job->account, job->user, job->partition };
	int row;

	if (!job->account)
		return 0;
	if ((row = recall(finder, named)) >= 0)
		return row;
	row = find_or_add(finder, 0, (struct named_row){ job->account });
	if (row >= 0 && job->user)
		row = find_or_add(
			finder, row,
			(struct named_row){ job->account, job->user });
	named.row = row;
	return remember(finder, named);
}

static int index_tree(struct row_finder *finder)
{
	struct history *history = finder->history;
	struct model *model = history->model;

	history->today_count = model->assoc_count;
	if (!model->assoc_count && model_add_assoc(model, -1, "root", NULL))
		return -1;
	for (size_t i = 0; i < model->assoc_count; i++) {
		const struct assoc *assoc = &model->assocs[i];

		finder->any_cut |= assoc->recorded && assoc->recorded->cut;
		if (assoc->kind != KIND_REST &&
		    remember(finder, (struct named_row){
					     assoc->account, assoc->user,
					     assoc->partition, (int)i }) < 0)
			return -1;
	}
	return 0;
}

/* Work in the default QOS is ordinary, even where another may preempt it. A QOS
 * that is not charged is for scavenging, whoever may preempt it. */
static bool qos_is_apart(const struct snapshot *snapshot,
			 const struct model *model, int qos)
{
	const char *type = snapshot_setting(snapshot, "PreemptType");
	const char *name = model->qoses[qos].name;

	if (!strcmp(name, ORDINARY_QOS))
		return false;
	if (model->qoses[qos].usage_factor == 0)
		return true;
	for (size_t i = 0; i < model->qos_count; i++)
		if ((!type || strstr(type, "qos")) &&
		    name_list_has(qos_rules(model, (int)i)->preempts, name))
			return true;
	return false;
}

/* Likewise, work in the default partition is ordinary. */
static bool partition_is_apart(const struct snapshot *snapshot,
			       const struct model *model, int partition)
{
	const char *type = snapshot_setting(snapshot, "PreemptType");
	const struct partition_rules *rules = partition_rules(model, partition);

	if (!type || !strstr(type, "partition_prio") || rules->is_default ||
	    rules->preemption.mode == PREEMPT_OFF)
		return false;
	for (size_t i = 0; i < model->partition_count; i++)
		if (model->partitions[i].tier >
		    model->partitions[partition].tier)
			return true;
	return false;
}

/* Each name is judged once: the trace's equal names are one pointer. */
struct judged_name {
	const char *name;
	bool is_qos, apart;
};

struct judged_names {
	struct judged_name *at;
	size_t count, room;
};

static bool judge_name(const struct history *history, const char *name,
		       bool is_qos)
{
	const struct model *model = history->model;
	int index = is_qos ? model_find_qos(model, name)
			   : model_find_partition(model, name);

	if (history->request.preemptible)
		return name_list_has(history->request.preemptible, name);
	return index >= 0 && (is_qos ? qos_is_apart : partition_is_apart)(
				     history->fit->snapshot, model, index);
}

/* 1 if the work of this QOS or partition stands apart, 0 if not, or -1. */
static int is_apart(struct history *history, struct judged_names *names,
		    const char *name, bool is_qos)
{
	struct judged_name judged = { name, is_qos };

	if (!name)
		return 0;
	for (size_t i = 0; i < names->count; i++)
		if (names->at[i].name == name && names->at[i].is_qos == is_qos)
			return names->at[i].apart;
	judged.apart = judge_name(history, name, is_qos);
	if (ARRAY_RESERVE(names->at, names->room, names->count + 1) ||
	    ARRAY_RESERVE(history->apart, history->apart_room,
			  history->apart_count + 1))
		return -1;
	names->at[names->count++] = judged;
	if (judged.apart)
		history->apart[history->apart_count++] = name;
	return judged.apart;
}

static int place_run(struct row_finder *finder, struct judged_names *names,
		     size_t i, struct diag *err)
{
	struct history *history = finder->history;
	const struct trace_job *job = &history->trace->jobs[i];
	int row = row_of(finder, job);
	int apart = is_apart(history, names, job->qos, true);
	/* A job that still waits lists all its partitions. */
	int placed_apart =
		job->partition && !strchr(job->partition, ',')
			? is_apart(history, names, job->partition, false)
			: 0;

	if (row < 0 || apart < 0 || placed_apart < 0)
		return diag_no_memory(err);
	apart |= placed_apart;
	if (history->model->assoc_count > LIMIT_ASSOCS)
		return diag_fail(err, "more than the limit of %d associations",
				 LIMIT_ASSOCS);
	if (names->count > 2 * LIMIT_NAMED)
		return diag_fail(err,
				 "more than the limit of %d partitions or "
				 "QOS",
				 LIMIT_NAMED);
	history->runs[i] = (struct history_run){ row, apart };
	history->preempted += job->preempted && !apart;
	return 0;
}

/* Each name lies in the model's pool. */
static void keep_name(void *named)
{
	(void)named;
}

int history_place_runs(struct history *history, struct diag *err)
{
	struct row_finder finder = { history };
	struct judged_names names = { NULL };
	int status = 0;

	history->model = model_copy(history->fit->model);
	ARRAY_CREATE(history->runs, history->trace->count);
	if (!history->model || !history->runs || index_tree(&finder))
		status = diag_no_memory(err);
	for (size_t i = 0; !status && i < history->trace->count; i++)
		status = place_run(&finder, &names, i, err);
	tdestroy(finder.names, keep_name);
	free(names.at);
	return status;
}

static bool is_shown(const struct history *history, size_t i)
{
	const struct assoc *assoc = &history->model->assocs[i];

	if (i && i < history->today_count && assoc_is_unseen(assoc))
		return false;
	return !assoc->user || history->request.users;
}

int history_order_rows(struct history *history)
{
	const struct assoc *assocs = history->model->assocs;
	size_t count = history->model->assoc_count;
	/* First how many rows each subtree shows, then where its next goes. */
	SCRATCH(size_t, next, count);

	ARRAY_CREATE(history->order, count);
	if (!next || !history->order)
		return -1;
	for (size_t i = count; i-- > 1;) {
		next[i] += is_shown(history, i);
		next[assocs[i].parent] += next[i];
	}
	history->shown_count = next[0] + 1;
	next[0] = 1;
	for (size_t i = 1; i < count; i++) {
		size_t place = next[assocs[i].parent];

		next[assocs[i].parent] += next[i];
		if (is_shown(history, i))
			history->order[place++] = (int)i;
		next[i] = place;
	}
	return 0;
}
