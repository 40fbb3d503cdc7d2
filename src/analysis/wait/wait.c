/* Every job's wait: putting the parts together. */
#include "config.h"

#include "analysis/wait/wait_private.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/queue.h"
#include "util/array.h"
#include "util/compare.h"

const char *wait_cause_name(enum wait_cause cause)
{
	static const char *const names[CAUSE_COUNT] = {
		NULL,   "priority",   "resources", "limit",       "dependency",
		"held", "begin_time", "partition", "reservation", "other",
	};

	return names[cause];
}

bool wait_competes(const struct wait *wait)
{
	return wait->cause != CAUSE_NONE && wait->gate == GATE_OPEN &&
	       !wait->never &&
	       (wait->obstacle < OBSTACLE_UNKNOWN ||
		(wait->obstacle == OBSTACLE_UNKNOWN && !wait->from_reason));
}

enum wait_cause wait_cause_of(const struct wait *wait)
{
	static const enum wait_cause of_gate[] = {
		[GATE_HELD] = CAUSE_HELD,
		[GATE_DEPENDENCY] = CAUSE_DEPENDENCY,
		[GATE_BEGIN_TIME] = CAUSE_BEGIN_TIME,
		[GATE_THROTTLE] = CAUSE_LIMIT,
	};
	static const enum wait_cause of_obstacle[] = {
		[OBSTACLE_NONE] = CAUSE_OTHER,
		[OBSTACLE_BUSY_NODES] = CAUSE_RESOURCES,
		[OBSTACLE_JOBS_AHEAD] = CAUSE_PRIORITY,
		[OBSTACLE_UNKNOWN] = CAUSE_OTHER,
		[OBSTACLE_LICENSES] = CAUSE_RESOURCES,
		[OBSTACLE_LIMIT] = CAUSE_LIMIT,
		[OBSTACLE_RESERVED_NODES] = CAUSE_RESERVATION,
		[OBSTACLE_OWN_RESERVATION] = CAUSE_RESERVATION,
		[OBSTACLE_NODES_DOWN] = CAUSE_RESOURCES,
		[OBSTACLE_PARTITION_DOWN] = CAUSE_PARTITION,
		[OBSTACLE_PARTITION_CLOSED] = CAUSE_PARTITION,
		[OBSTACLE_NO_SUCH_NODES] = CAUSE_PARTITION,
	};

	if (wait->gate != GATE_OPEN)
		return of_gate[wait->gate];
	if (wait->sight && wait->limit.owner_kind == OWNER_PARTITION)
		return CAUSE_PARTITION;
	return of_obstacle[wait->obstacle];
}

const char *waits_owner_name(const struct waits *waits,
			     const struct limit_standing *limit)
{
	const struct limit_owner *owner;

	if (limit->owner < 0)
		return NULL;
	if (limit->owner_kind == OWNER_PARTITION)
		return waits->model->partitions[limit->owner].name;
	owner = &waits->snapshot->limits->owners[limit->owner];
	return owner->user ? owner->user : owner->name;
}

double job_end_time(const struct job *job)
{
	return job->recorded ? job->recorded->listing->start_time +
				       job->time_limit_secs
			     : NAN;
}

static int by_end(const void *a, const void *b, void *waits)
{
	const struct job *jobs = ((struct waits *)waits)->model->jobs;
	size_t x = *(const size_t *)a, y = *(const size_t *)b;
	int order = compare_numbers(fmin(job_end_time(&jobs[x]), INFINITY),
				    fmin(job_end_time(&jobs[y]), INFINITY));

	return order ? order : (x > y) - (x < y);
}

static int by_number(const void *left, const void *right)
{
	const struct numbered_row *a = left, *b = right;
	int order;

	if (a->number != b->number)
		return a->number < b->number ? -1 : 1;
	order = strcmp(a->id, b->id);
	return order ? order : (a->row > b->row) - (a->row < b->row);
}

static void number_rows(struct waits *waits)
{
	const struct model *model = waits->model;
	struct wait_state *state = waits->state;

	for (size_t i = 0; i < model->job_count; i++) {
		const struct job *job = &model->jobs[i];
		const char *part =
			job->recorded ? job->recorded->listing->part_id : NULL;

		state->numbered[i] = (struct numbered_row){
			strtoull(part ? part : job->id, NULL, 10), job->id, i
		};
		waits->best[i] = i;
	}
	ARRAY_SORT(state->numbered, model->job_count, by_number);
	for (size_t i = 0; i < model->job_count; i++) {
		const struct numbered_row *at = &state->numbered[i];

		if (i && !strcmp(at->id, at[-1].id))
			waits->best[at->row] = waits->best[at[-1].row];
		else if (model->jobs[at->row].phase == PHASE_RUNNING)
			state->running[state->running_count++] = at->row;
	}
	qsort_r(state->running, state->running_count, sizeof(size_t), by_end,
		waits);
}

/* Operators see every job. In a saved input, that shows in the jobs: they are
 * of several users, and account for all the CPUs in use. */
static bool are_jobs_hidden(const struct waits *waits)
{
	const struct snapshot *snapshot = waits->snapshot;
	const struct model *model = waits->model;
	bool several = false;
	double unexplained = 0;

	if (!name_list_has(snapshot_setting(snapshot, "PrivateData"), "jobs") ||
	    (snapshot->seen & SEEN_AS_OPERATOR))
		return false;
	if (snapshot->seen & SEEN_LIVE)
		return true;
	for (size_t i = 0; i < snapshot->host_count; i++)
		if (snapshot->hosts[i].state)
			unexplained += snapshot->hosts[i].state->used_cpus;
	for (size_t i = 0; i < waits->state->running_count; i++)
		unexplained -=
			fmax(model->jobs[waits->state->running[i]].cpus, 0);
	for (size_t i = 1; i < model->job_count; i++)
		several |= compare_names(model->jobs[i].user,
					 model->jobs[0].user) != 0;
	return !several || unexplained > 0;
}

static void learn_cluster(struct waits *waits)
{
	const struct snapshot *snapshot = waits->snapshot;
	const struct model *model = waits->model;
	const char *select = snapshot_setting(snapshot, "SelectType");
	const char *units = snapshot_setting(snapshot, "SelectTypeParameters");
	const char *tracked =
		snapshot_setting(snapshot, "AccountingStorageTRES");
	struct wait_state *state = waits->state;
	bool whole = snapshot->seen & (SEEN_LIVE | SEEN_CAPTURE);

	state->cpu = model_find_tres(model, "cpu");
	state->mem = model_find_tres(model, "mem");
	state->node = model_find_tres(model, "node");
	state->billing = model_find_tres(model, "billing");
	state->gpu = model_find_tres(model, "gres/gpu");
	state->whole_nodes = select && strcasestr(select, "linear");
	state->whole_cores = units && !strcasestr(units, "CR_CPU");
	state->counts_memory = !units || strcasestr(units, "MEMORY");
	for (size_t i = 0; i < model->tres_count; i++)
		state->tracked[i] =
			name_list_has(tracked, model->tres_names[i]);
	waits->now = snapshot->taken_time;
	waits->jobs_hidden = are_jobs_hidden(waits);
	waits->reservations_hidden =
		!(snapshot->seen & SEEN_RESERVATIONS) ||
		(!(snapshot->seen & SEEN_AS_OPERATOR) &&
		 name_list_has(snapshot_setting(snapshot, "PrivateData"),
			       "reservations"));
	waits->knows_running = !waits->jobs_hidden &&
			       !(snapshot->seen & SEEN_NOT_ALL_RUNNING) &&
			       (whole || state->running_count);
	waits->knows_queue = !waits->jobs_hidden &&
			     !(snapshot->seen & SEEN_NOT_ALL_WAITING) &&
			     (whole || (snapshot->seen & SEEN_SPRIO));
}

/* Tell the book of every job, for the counters that Slurm did not list. */
static int fill_book(struct waits *waits)
{
	const struct model *model = waits->model;

	for (size_t i = 0; i < model->job_count; i++) {
		const struct job *job = &model->jobs[i];
		struct limit_chain *chain;
		struct limit_ask held;

		if (job->phase == PHASE_FINISHED)
			continue;
		if (!(chain = obstacle_chain(waits, waits->book, job)))
			return -1;
		waits->state->chains[i] = chain;
		if (waits->best[i] != i || limit_chain_is_free(chain))
			continue;
		limit_count_jobs(chain, USE_SUBMITTED,
				 (double)job_task_count(job), true);
		if (job->phase != PHASE_RUNNING) {
			limit_count_jobs(chain, USE_ACCRUING,
					 isfinite(job->accrue_time), true);
			continue;
		}
		held = obstacle_held(waits, job);
		if (limit_book_find_running(
			    chain, &held, job->recorded->listing->start_time) <
		    0)
			return -1;
	}
	return 0;
}

static bool explains(const struct waits *waits, const struct wait *wait,
		     const struct slurm_reason *reason)
{
	return wait->obstacle == reason->obstacle &&
	       (!wait->sight ||
		reason_names(reason, waits->model, &wait->limit));
}

/* A job that is first, but whose nodes are not listed, is as good as next. */
static enum wait_obstacle severity(const struct wait *wait)
{
	return wait->obstacle == OBSTACLE_UNKNOWN && !wait->from_reason
		       ? OBSTACLE_BUSY_NODES
		       : wait->obstacle;
}

static bool fares_better(const struct waits *waits, size_t row, size_t other)
{
	const struct wait *a = &waits->rows[row], *b = &waits->rows[other];

	if (a->never != b->never)
		return b->never;
	if (severity(a) != severity(b))
		return severity(a) < severity(b);
	return wait_compare_rows(waits->model, row, other) < 0;
}

static void choose_best(struct waits *waits, const struct numbered_row *rows,
			size_t count)
{
	size_t best = rows[0].row;

	for (size_t i = 1; i < count; i++)
		if (fares_better(waits, rows[i].row, best))
			best = rows[i].row;
	for (size_t i = 0; i < count; i++)
		waits->best[rows[i].row] = best;
}

/* Slurm's reason is of any one of a job's rows, so if one of them accounts for
 * it the others are free of it. */
static void find_job(struct waits *waits, const struct numbered_row *rows,
		     size_t count)
{
	const struct job *jobs = waits->model->jobs;
	struct slurm_reason reason = reason_of(&jobs[rows[0].row]);
	bool explained = false;

	for (size_t i = 0; i < count; i++) {
		size_t row = rows[i].row;

		waits->rows[row] = obstacle_find(
			waits, &jobs[row], waits->state->chains[row], false);
		explained |= explains(waits, &waits->rows[row], &reason) &&
			     reason.obstacle != OBSTACLE_UNKNOWN;
	}
	for (size_t i = 0; i < count; i++) {
		struct wait *wait = &waits->rows[rows[i].row];

		if (!explained)
			obstacle_heed(waits, rows[i].row, &reason, count == 1);
		gate_find(waits, rows[i].row, wait);
		wait->cause = wait_cause_of(wait);
	}
	choose_best(waits, rows, count);
}

static void each_waiting_job(struct waits *waits,
			     void (*visit)(struct waits *,
					   const struct numbered_row *, size_t))
{
	const struct numbered_row *rows = waits->state->numbered;
	size_t count = waits->model->job_count;

	for (size_t first = 0, end; first < count; first = end) {
		for (end = first + 1;
		     end < count && !strcmp(rows[end].id, rows[first].id);)
			end++;
		if (waits->model->jobs[rows[first].row].phase < PHASE_RUNNING)
			visit(waits, rows + first, end - first);
	}
}

static bool allocate(struct waits *waits)
{
	const struct model *model = waits->model;
	size_t rows = model->job_count, hosts = waits->snapshot->host_count;
	struct wait_state *state = calloc(1, sizeof(*state));

	waits->state = state;
	return state &&
	       (waits->rows = array_create(rows, sizeof(struct wait))) &&
	       (waits->best = array_create(rows, sizeof(size_t))) &&
	       (state->numbered =
			array_create(rows, sizeof(*state->numbered))) &&

	       (state->running = array_create(rows, sizeof(size_t))) &&
	       (state->chains = (struct limit_chain **)array_create(
			rows, sizeof(struct limit_chain *))) &&
	       (state->tracked =
			array_create(model->tres_count, sizeof(bool))) &&
	       (state->marks = array_create(hosts, 1)) &&
	       (state->nodes = array_create(hosts, sizeof(size_t))) &&
	       (state->overlaps = array_create(model->partition_count,
					       model->partition_count + 1));
}

static int work_out(struct waits *waits)
{
	const struct snapshot *snapshot = waits->snapshot;

	number_rows(waits);
	learn_cluster(waits);
	waits->book = limit_book_create(
		snapshot->limits, waits->model, BOOK_AS_RECORDED,
		snapshot->policy.half_life_secs, waits->now);
	if (!waits->book || fill_book(waits) < 0)
		return -1;
	each_waiting_job(waits, find_job);
	if (ahead_settle(waits) < 0)
		return -1;
	each_waiting_job(waits, choose_best);
	return 0;
}

struct waits *waits_create(const struct snapshot *snapshot)
{
	struct waits *waits = calloc(1, sizeof(*waits));

	if (!waits)
		return NULL;
	waits->snapshot = snapshot;
	waits->model = snapshot->model;
	if (allocate(waits) && work_out(waits) == 0)
		return waits;
	waits_destroy(waits);
	return NULL;
}

void waits_destroy(struct waits *waits)
{
	struct wait_state *state = waits ? waits->state : NULL;

	if (state) {
		nodes_forget(waits);
		free(state->numbered);
		free(state->fronts);
		free(state->running);
		free((void *)state->chains);
		free(state->tracked);
		free(state->marks);
		free(state->nodes);
		free(state->overlaps);
		free(state);
		limit_book_destroy(waits->book);
		free(waits->rows);
		free(waits->best);
	}
	free(waits);
}

int waits_try(struct waits *waits, const struct job *job, size_t like_row,
	      struct wait *wait)
{
	struct limit_chain *chain = obstacle_chain(waits, waits->book, job);

	if (!chain)
		return -1;
	*wait = obstacle_find(waits, job, chain, true);
	if (wait->obstacle <= OBSTACLE_UNKNOWN &&
	    ahead_has_rival(waits, job, like_row))
		wait->obstacle = OBSTACLE_JOBS_AHEAD;
	else if (wait->obstacle == OBSTACLE_NONE && !waits->knows_queue)
		wait->obstacle = OBSTACLE_UNKNOWN;
	wait->limits_known = obstacle_knows_limits(waits, job, chain);
	wait->cause = wait_cause_of(wait);
	return 0;
}
