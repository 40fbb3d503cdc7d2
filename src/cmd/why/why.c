#include "config.h"

#include "cmd/why/why.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/lookup.h"
#include "analysis/queue.h"
#include "util/array.h"
#include "util/compare.h"
#include "util/units.h"

static int add_job(struct why *why, size_t row, const char *asked_as,
		   bool *taken)
{
	row = why->waits->best[row];
	if (taken[row])
		return 0;
	taken[row] = true;
	return ARRAY_PUSH(why->jobs, why->job_count, why->job_room,
			  (struct why_job){ row, asked_as });
}

static bool is_in_array(const struct job *job, const char *number,
			size_t length)
{
	const char *part = job->recorded->listing->part_id;

	return part && !strncmp(part, number, length) &&
	       (part[length] == '_' || part[length] == '+');
}

/* The number of an array stands for all its tasks that wait. */
static int pick_array(struct why *why, const char *id, bool *taken, bool *any)
{
	const struct model *model = why->waits->model;
	size_t length = strspn(id, "0123456789");

	if (id[length] && id[length + 1] != '[')
		return 0;
	for (size_t i = 0; i < model->job_count; i++) {
		if (model->jobs[i].phase >= PHASE_RUNNING ||
		    !is_in_array(&model->jobs[i], id, length))
			continue;
		*any = true;
		if (add_job(why, i, NULL, taken) < 0)
			return -1;
	}
	return 0;
}

static int pick_id(struct why *why, const char *id, bool *taken,
		   struct diag *err)
{
	struct matches found = { 0 };
	bool any = false;
	int status =
		pick_array(why, id, taken, &any) < 0 ? diag_no_memory(err) : 0;

	if (status == 0 && !any)
		status = lookup_job(why->waits->model, id, &found, err);
	for (size_t i = 0; status == 0 && i < found.count; i++)
		if (add_job(why, (size_t)found.items[i],
			    strpbrk(id, "_+") ? id : NULL, taken) < 0)
			status = diag_no_memory(err);
	free(found.items);
	return status;
}

static int pick_jobs(struct why *why, bool *taken, struct diag *err)
{
	const struct why_query *query = &why->query;
	const struct model *model = why->waits->model;

	for (size_t i = 0; i < query->id_count; i++)
		if (pick_id(why, query->ids[i], taken, err) < 0)
			return -1;
	for (size_t i = 0; !query->id_count && i < model->job_count; i++) {
		const struct job *job = &model->jobs[i];

		if ((query->user &&
		     !(job->user &&
		       names_agree(job->user, job->recorded->cut & CUT_USER,
				   query->user, false))) ||
		    (query->account &&
		     compare_names(job->account, query->account) != 0))
			continue;
		why->running +=
			job->phase == PHASE_RUNNING && why->waits->best[i] == i;
		if (job->phase < PHASE_RUNNING &&
		    add_job(why, i, NULL, taken) < 0)
			return diag_no_memory(err);
	}
	return 0;
}

#define LIKENESS 18

/* Jobs are alike if they ask for the same and wait for the same. The first of
 * such jobs may wait for nodes and the others for it. */
static void likeness_of(const struct waits *waits, size_t row,
			double key[LIKENESS])
{
	const struct job *job = &waits->model->jobs[row];
	const struct wait *wait = &waits->rows[row];
	const double all[LIKENESS] = {
		wait->cause == CAUSE_NONE ? (double)row : -1,
		wait->gate,
		wait_competes(wait) ? 0 : wait->obstacle,
		wait->never + 2 * wait->never_met,
		wait->sight ? (double)wait->limit.kind : -1,
		wait->sight ? wait->limit.owner : -1,
		wait->sight ? wait->limit.tres : -1,
		wait->gate == GATE_THROTTLE
			? strtod(job_name_of(job).text, NULL)
		: wait->gate == GATE_BEGIN_TIME ? job->eligible_time
						: 0,
		job->partition,
		job->qos,
		job->time_limit_secs,
		job->nodes,
		job->cpus,
		job->gpus,
		tres_list_get(&job->tres, model_find_tres(waits->model, "mem")),
		job->whole_nodes,
		wait->reservation,
		wait->gate == GATE_OPEN && isinf(job->accrue_time),
	};

	memcpy(key, all, sizeof(all));
}

static int compare_likeness(const struct waits *waits, size_t a, size_t b)
{
	const struct job *x = &waits->model->jobs[a],
			 *y = &waits->model->jobs[b];
	const char *const texts[][2] = {
		{ x->user, y->user },
		{ x->account, y->account },
		{ job_rules(x)->features, job_rules(y)->features },
		{ job_rules(x)->required.text, job_rules(y)->required.text },
		{ waits->rows[a].gate == GATE_HELD
			  ? x->recorded->listing->reason
			  : NULL,
		  waits->rows[b].gate == GATE_HELD
			  ? y->recorded->listing->reason
			  : NULL },
	};
	double keys[2][LIKENESS];
	int order = 0;

	likeness_of(waits, a, keys[0]);
	likeness_of(waits, b, keys[1]);
	for (size_t i = 0; !order && i < LIKENESS; i++)
		order = compare_numbers(keys[0][i], keys[1][i]);
	for (size_t i = 0; !order && i < COUNT_OF(texts); i++)
		order = compare_names(texts[i][0], texts[i][1]);
	return order;
}

/* By array and task, as their owner numbers them. */
static int compare_ids(const struct model *model, size_t a, size_t b)
{
	struct job_name names[2] = { job_name_of(&model->jobs[a]),
				     job_name_of(&model->jobs[b]) };

	return strverscmp(names[0].text, names[1].text);
}

static int by_likeness(const void *left, const void *right, void *context)
{
	const struct waits *waits = context;
	const struct why_job *a = left, *b = right;
	int order = compare_likeness(waits, a->row, b->row);

	if (!order && wait_competes(&waits->rows[a->row]))
		order = wait_compare_rows(waits->model, a->row, b->row);
	return order ? order : compare_ids(waits->model, a->row, b->row);
}

/* Jobs that will never start come first, as only they need their owner. */
static int by_lead(const void *left, const void *right, void *context)
{
	const struct why *why = context;
	const struct why_job *a = left, *b = right;
	size_t x = why->answers[a->answer].row, y = why->answers[b->answer].row;
	int order = why->waits->rows[y].never - why->waits->rows[x].never;

	if (x == y)
		return by_likeness(left, right, why->waits);
	return order ? order : compare_ids(why->waits->model, x, y);
}

static void number_answers(struct why *why)
{
	const struct job *jobs = why->waits->model->jobs;

	why->answer_count = 0;
	for (size_t i = 0; i < why->job_count; i++) {
		struct why_job *job = &why->jobs[i];

		if (!i || compare_likeness(why->waits, job[-1].row, job->row))
			why->answers[why->answer_count++] =
				(struct why_answer){ job->row, job->asked_as,
						     SIZE_MAX };
		else if (why->answers[job[-1].answer].second == SIZE_MAX)
			why->answers[job[-1].answer].second = job->row;
		job->answer = why->answer_count - 1;
		why->answers[job->answer].tasks +=
			job->asked_as ? 1
				      : (double)job_task_count(&jobs[job->row]);
	}
}

static int group_jobs(struct why *why)
{
	ARRAY_CREATE(why->answers, why->job_count);
	if (!why->answers || !why->job_count)
		return why->answers ? 0 : -1;
	qsort_r(why->jobs, why->job_count, sizeof(*why->jobs), by_likeness,
		why->waits);
	number_answers(why);
	qsort_r(why->jobs, why->job_count, sizeof(*why->jobs), by_lead, why);
	number_answers(why);
	return 0;
}

struct why *why_create(const struct snapshot *snapshot,
		       const struct why_query *query, struct diag *err)
{
	struct why *why = calloc(1, sizeof(*why));
	SCRATCH(bool, taken, snapshot->model->job_count);
	int status = why && taken && (why->waits = waits_create(snapshot))
			     ? 0
			     : diag_no_memory(err);

	if (status == 0) {
		why->query = *query;
		status = pick_jobs(why, taken, err);
	}
	if (status == 0 && group_jobs(why) < 0)
		status = diag_no_memory(err);
	if (status == 0)
		return why;
	why_destroy(why);
	return NULL;
}

void why_destroy(struct why *why)
{
	if (!why)
		return;
	for (size_t i = 0; i < why->answer_count; i++) {
		free(why->answers[i].holders.rows);
		free(why->answers[i].ahead.jobs.rows);
	}
	free(why->answers);
	free(why->jobs);
	waits_destroy(why->waits);
	free(why);
}

static int find_accrue_limit(struct waits *waits, struct why_answer *answer)
{
	const struct job *job = &waits->model->jobs[answer->row];
	struct limit_chain *chain = limit_book_chain(
		waits->book, job->account, job->user, job->partition, job->qos);

	answer->is_not_ageing =
		chain && waits->rows[answer->row].gate == GATE_OPEN &&
		isinf(job->accrue_time) &&
		limit_room(chain, STAGE_ACCRUE, &answer->accrue_limit) == 0;
	return chain ? 0 : -1;
}

int why_examine(struct why *why, struct why_answer *answer, bool in_full)
{
	struct waits *waits = why->waits;
	const struct wait *wait = &waits->rows[answer->row];

	if (answer->examined)
		return 0;
	answer->examined = true;
	answer->in_full = in_full;
	answer->relief = (struct limit_relief){ NAN, SIZE_MAX };
	if (wait->cause == CAUSE_NONE)
		return 0;
	if (waits_for(waits, answer->row, &answer->holders) < 0 ||
	    waits_relief(waits, answer->row, &answer->relief) < 0 ||
	    (in_full && wait_competes(wait) &&
	     waits_ahead(waits, answer->row, &answer->ahead) < 0) ||
	    find_accrue_limit(waits, answer) < 0)
		return -1;
	return in_full ? remedies_find(why, answer) : 0;
}

/* An estimate that lies in the past is left over from an earlier plan. Those of
 * sched/builtin take no account of limits, and line such jobs up one by one. */
static double slurm_estimate(const struct waits *waits, size_t row)
{
	const struct wait *wait = &waits->rows[row];
	const char *scheduler =
		snapshot_setting(waits->snapshot, "SchedulerType");
	double start = waits->model->jobs[row].recorded->listing->start_time;

	if (start < waits->now - MINUTE_SECS || wait->never ||
	    (wait->gate != GATE_OPEN && wait->gate != GATE_THROTTLE) ||
	    (wait->sight && scheduler && strstr(scheduler, "builtin")))
		return NAN;
	return start;
}

/* When the first, or the last, of some jobs ends; NAN unless all run. */
static double end_of(const struct model *model,
		     const struct job_rows_found *jobs, bool last)
{
	double end = NAN;

	for (size_t i = 0; i < jobs->count; i++) {
		const struct job *job = &model->jobs[jobs->rows[i]];

		if (job->phase != PHASE_RUNNING || !isfinite(job_end_time(job)))
			return NAN;
		end = last ? fmax(end, job_end_time(job))
			   : fmin(end, job_end_time(job));
	}
	return end;
}

static bool waits_only_for_ends(const struct job_rules *rules, size_t found)
{
	for (size_t i = 0; i < rules->dependency_count; i++)
		if (rules->dependencies[i].kind == AFTER_START)
			return false;
	return found >= rules->dependency_count;
}

/* When what stops the job now gives way. */
static struct why_start earliest_start(const struct why *why,
				       const struct why_answer *answer)
{
	const struct waits *waits = why->waits;
	const struct job *job = &waits->model->jobs[answer->row];
	const struct wait *wait = &waits->rows[answer->row];
	const struct job_rules *rules = job_rules(job);
	const struct reservation *reservation =
		wait->reservation < 0
			? NULL
			: &waits->snapshot->reservations[wait->reservation];

	if (wait->gate == GATE_BEGIN_TIME)
		return (struct why_start){ job->eligible_time,
					   START_BEGIN_TIME };
	if ((wait->gate == GATE_DEPENDENCY &&
	     waits_only_for_ends(rules, answer->holders.count)) ||
	    wait->gate == GATE_THROTTLE)
		return (struct why_start){
			end_of(waits->model, &answer->holders,
			       wait->gate == GATE_DEPENDENCY &&
				       !rules->any_dependency),
			START_OTHER_JOBS
		};
	if (wait->gate != GATE_OPEN)
		return (struct why_start){ NAN };
	if (reservation && wait->obstacle == OBSTACLE_RESERVED_NODES &&
	    !(reservation->flags & RESERVATION_TIME_FLOAT))
		return (struct why_start){ reservation->end_time,
					   START_RESERVATION };
	if (reservation && wait->obstacle == OBSTACLE_OWN_RESERVATION)
		return (struct why_start){ reservation->start_time,
					   START_RESERVATION };
	return (struct why_start){ answer->relief.time, START_LIMIT };
}

/* The simulator knows neither licences nor when a node comes back. */
static bool can_be_simulated(const struct waits *waits, size_t row)
{
	const struct wait *wait = &waits->rows[row];

	return !wait->never && wait->gate != GATE_HELD && !wait->from_reason &&
	       wait->cause != CAUSE_NONE &&
	       (wait->obstacle == OBSTACLE_BUSY_NODES ||
		wait->obstacle == OBSTACLE_JOBS_AHEAD ||
		wait->obstacle == OBSTACLE_LIMIT ||
		(wait->obstacle == OBSTACLE_NONE && wait->gate != GATE_OPEN));
}

struct why_start why_start_of(const struct why *why,
			      const struct why_answer *answer, size_t row)
{
	const struct waits *waits = why->waits;
	const struct wait *wait = &waits->rows[row];
	struct why_start earliest = earliest_start(why, answer);
	struct why_start start = { slurm_estimate(waits, row), START_SLURM };

	if (wait->never || wait->cause == CAUSE_NONE)
		return (struct why_start){ NAN };
	if (wait->gate == GATE_DEPENDENCY && row != answer->row)
		earliest.time = NAN;
	/* Backfill dates a job by its nodes, even one that a limit on TRES will
	 * go on stopping. */
	if (wait->sight && isnan(earliest.time))
		return (struct why_start){ NAN };
	/* Where both agree, the obstacle's end says more of the basis. */
	if (fabs(start.time - earliest.time) <= MINUTE_SECS)
		return earliest;
	if (isfinite(start.time) && !(start.time < earliest.time))
		return start;
	start = (struct why_start){ NAN, START_SIMULATED };
	if (why->simulated && can_be_simulated(waits, row))
		start.time = start_time_of(why->simulated,
					   waits->model->jobs[row].id);
	/* A start at once, for a job that cannot, shows that the simulator's
	 * nodes are too simple for it. */
	if (start.time > fmax(earliest.time, waits->now) + 5 * MINUTE_SECS)
		return start;
	return isfinite(earliest.time) ? earliest : (struct why_start){ NAN };
}

bool why_wants_simulation(const struct why *why)
{
	const struct waits *waits = why->waits;

	for (size_t i = 0; i < why->answer_count; i++)
		if (can_be_simulated(waits, why->answers[i].row) &&
		    isnan(slurm_estimate(waits, why->answers[i].row)))
			return waits->knows_running && waits->knows_queue &&
			       !isnan(waits->now);
	return false;
}
