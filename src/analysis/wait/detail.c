/* Whom one job waits for, and until when. */
#include "config.h"

#include "analysis/wait/wait_private.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/decay.h"
#include "util/array.h"
#include "util/compare.h"
#include "util/units.h"

#define HORIZON_SECS (5 * 365 * DAY_SECS)

static int found_add(struct job_rows_found *found, size_t row)
{
	return ARRAY_PUSH(found->rows, found->count, found->room, row);
}

static bool is_live_job(const struct waits *waits, size_t row)
{
	return waits->best[row] == row &&
	       waits->model->jobs[row].phase != PHASE_FINISHED;
}

/* A singleton waits for its user's earlier jobs of the same name. */
static int find_namesakes(const struct waits *waits, const struct job *job,
			  struct job_rows_found *found)
{
	size_t end, before = gate_numbered(waits, job_name_of(job).text, &end);

	for (size_t i = 0; job_rules(job)->name_key && i < before; i++) {
		size_t row = waits->state->numbered[i].row;
		const struct job *other = &waits->model->jobs[row];

		if (job_rules(other)->name_key == job_rules(job)->name_key &&
		    !compare_names(other->user, job->user) &&
		    is_live_job(waits, row) && found_add(found, row) < 0)
			return -1;
	}
	return 0;
}

static int find_depended_on(const struct waits *waits, const struct job *job,
			    struct job_rows_found *found)
{
	const struct job_rules *rules = job_rules(job);

	for (size_t d = 0; d < rules->dependency_count; d++) {
		const char *name = rules->dependencies[d].job;
		size_t end = 0,
		       at = name ? gate_numbered(waits, name, &end) : 0;

		if (!name && find_namesakes(waits, job, found) < 0)
			return -1;
		for (; at < end; at++) {
			size_t row = waits->state->numbered[at].row;

			if (is_live_job(waits, row) &&
			    gate_is_named(&waits->model->jobs[row], name) &&
			    found_add(found, row) < 0)
				return -1;
		}
	}
	return 0;
}

static bool shares_license(const char *wanted, const char *held)
{
	for (; wanted && *wanted; wanted += strspn(wanted, ",;|")) {
		size_t length = strcspn(wanted, ":*,;|");

		for (const char *at = held; at && *at;
		     at += strspn(at, ",;|")) {
			if (strcspn(at, ":*,;|") == length &&
			    !strncmp(at, wanted, length))
				return true;
			at += strcspn(at, ",;|");
		}
		wanted += strcspn(wanted, ",;|");
	}
	return false;
}

static bool holds_wanted_node(const struct waits *waits, const struct job *job,
			      const struct job *holder)
{
	const struct host_set *hosts = &job_rules(holder)->hosts;

	for (uint32_t i = 0; i < hosts->count; i++)
		if (waits->state->marks[hosts->at[i]])
			return true;
	return !hosts->count && holder->partition == job->partition;
}

static bool holds_what_is_needed(const struct waits *waits, size_t row,
				 size_t holder)
{
	const struct job *job = &waits->model->jobs[row];
	const struct job *other = &waits->model->jobs[holder];
	const struct wait *wait = &waits->rows[row];

	if (wait->gate == GATE_THROTTLE)
		return strtoull(job_name_of(other).text, NULL, 10) ==
		       strtoull(job_name_of(job).text, NULL, 10);
	if (wait->gate != GATE_OPEN || wait->never)
		return false;
	switch (wait->obstacle) {
	case OBSTACLE_LIMIT:
		return limit_chain_feeds(waits->state->chains[holder],
					 wait->limit.counter) &&
		       (wait->limit.tres < 0 ||
			tres_list_get(&other->tres, wait->limit.tres) != 0);
	case OBSTACLE_LICENSES:
		return shares_license(job_rules(job)->licenses,
				      job_rules(other)->licenses);
	case OBSTACLE_BUSY_NODES:
	case OBSTACLE_JOBS_AHEAD:
		return !wait->nodes_free &&
		       holds_wanted_node(waits, job, other);
	default:
		return false;
	}
}

int waits_for(struct waits *waits, size_t row, struct job_rows_found *found)
{
	const struct wait_state *state = waits->state;
	const struct job *job = &waits->model->jobs[row];

	if (waits->rows[row].cause == CAUSE_NONE)
		return 0;
	if (waits->rows[row].gate == GATE_DEPENDENCY)
		return find_depended_on(waits, job, found);
	nodes_mark_wanted(waits, job);
	for (size_t i = 0; i < state->running_count; i++)
		if (holds_what_is_needed(waits, row, state->running[i]) &&
		    found_add(found, state->running[i]) < 0)
			return -1;
	return 0;
}

bool waits_next_limit(struct waits *waits, size_t row,
		      struct limit_standing *next)
{
	const struct wait *wait = &waits->rows[row];
	struct limit_chain *chain = waits->state->chains[row];
	struct job_ask ask;

	next->fit = FITS_NOW;
	if (wait->sight != SIGHT_CHECKED)
		return false;
	obstacle_ask(waits, &waits->model->jobs[row], false, &ask);
	for (size_t i = 0; i < limit_chain_count(chain); i++) {
		struct limit_standing limit =
			limit_chain_standing(chain, i, &ask.ask, waits->now);

		/* A job may yet share a node that is counted already. */
		if (limit_types[limit.kind].stage >= STAGE_PARTITION &&
		    limit.fit > next->fit &&
		    (limit.fit == FITS_NEVER || limit.tres < 0 ||
		     limit.tres != waits->state->node) &&
		    (limit.kind != wait->limit.kind ||
		     limit.tres != wait->limit.tres ||
		     limit.owner != wait->limit.owner))
			*next = limit;
	}
	return next->fit != FITS_NOW;
}

/* A book of its own, in which the running jobs end one by one. */
struct unwinding {
	struct waits *waits;
	struct limit_book *book;
	struct limit_chain *chain;
	struct job_ask ask;
	double now, next_reset;
};

static bool fits_at(struct unwinding *u, double time)
{
	return limit_test(u->chain, &u->ask.ask, time, NULL) == FITS_NOW;
}

/* Move on to a time, unless the job fits before. Returns whether it does. */
static bool fits_by(struct unwinding *u, double time,
		    struct limit_relief *relief)
{
	double until = fmin(time, u->next_reset);

	if (limit_chain_is_timed(u->chain) && fits_at(u, until)) {
		while (until - u->now > 1) {
			double middle = (u->now + until) / 2;

			*(fits_at(u, middle) ? &until : &u->now) = middle;
		}
		relief->time = ceil(until);
		return true;
	}
	u->now = until;
	if (until < u->next_reset)
		return false;
	limit_book_reset(u->book, until);
	u->next_reset = INFINITY;
	if (!fits_at(u, until))
		return fits_by(u, time, relief);
	relief->by_reset = true;
	relief->time = until;
	return true;
}

static int book_running(struct unwinding *u)
{
	struct waits *waits = u->waits;

	for (size_t i = 0; i < waits->state->running_count; i++) {
		const struct job *job =
			&waits->model->jobs[waits->state->running[i]];
		struct limit_chain *chain = obstacle_chain(waits, u->book, job);
		struct limit_ask held = obstacle_held(waits, job);

		if (!chain || limit_book_find_running(
				      chain, &held,
				      job->recorded->listing->start_time) < 0)
			return -1;
	}
	return 0;
}

static void unwind(struct unwinding *u, struct limit_relief *relief)
{
	struct waits *waits = u->waits;

	for (size_t i = 0; i < waits->state->running_count; i++) {
		size_t row = waits->state->running[i];
		const struct job *job = &waits->model->jobs[row];
		double end = fmax(job_end_time(job), u->now + !i);
		struct limit_ask held = obstacle_held(waits, job);

		if (!isfinite(job_end_time(job)))
			break;
		if (fits_by(u, end, relief))
			return;
		limit_job_end(obstacle_chain(waits, u->book, job), &held,
			      job->recorded->listing->start_time, end);
		if (fits_at(u, end)) {
			relief->time = end;
			relief->ending = row;
			return;
		}
	}
	fits_by(u, u->now + HORIZON_SECS, relief);
}

static size_t count_rivals(const struct waits *waits, size_t row)
{
	size_t rivals = 0;

	for (size_t i = 0; i < waits->model->job_count; i++) {
		const struct wait *other = &waits->rows[i];

		rivals += other->sight == SIGHT_CHECKED &&
			  other->gate == GATE_OPEN && !other->never &&
			  other->limit.counter ==
				  waits->rows[row].limit.counter &&
			  waits->best[i] == i &&
			  wait_compare_rows(waits->model, i, row) < 0;
	}
	return rivals;
}

/* Whether the jobs that are listed make up all that counts in a limit. */
static bool sees_all_holders(struct waits *waits, size_t row)
{
	const struct limit_standing *limit = &waits->rows[row].limit;
	const struct limit_type *type = &limit_types[limit->kind];

	/* Jobs that are hidden hold their part for good, in this book. That
	 * gives a late time or none, but minutes would come out too few. */
	return waits->knows_running || type->scope == SCOPE_USER ||
	       type->scope == SCOPE_ASSOC ||
	       (limit->owner_kind == OWNER_ASSOC &&
		waits->snapshot->limits->owners[limit->owner].user) ||
	       type->measure == USE_TRES || type->measure == USE_JOBS;
}

int waits_relief(struct waits *waits, size_t row, struct limit_relief *relief)
{
	const struct snapshot *snapshot = waits->snapshot;
	const struct wait *wait = &waits->rows[row];
	const struct job *job = &waits->model->jobs[row];
	struct unwinding u = { waits, .now = waits->now };
	int status = -1;

	*relief = (struct limit_relief){ NAN, SIZE_MAX };
	if (wait->sight != SIGHT_CHECKED || wait->never || isnan(waits->now) ||
	    isnan(wait->limit.used) || !sees_all_holders(waits, row))
		return 0;
	if (wait->gate == GATE_OPEN)
		relief->rivals = count_rivals(waits, row);
	u.next_reset = (double)decay_next_reset(snapshot->policy.reset,
						(time_t)waits->now);
	u.next_reset = u.next_reset > 0 ? u.next_reset : INFINITY;
	u.book = limit_book_create(snapshot->limits, waits->model,
				   BOOK_AS_RECORDED,
				   snapshot->policy.half_life_secs, waits->now);
	if (u.book && (u.chain = obstacle_chain(waits, u.book, job)) &&
	    (status = book_running(&u)) == 0) {
		obstacle_ask(waits, job, false, &u.ask);
		unwind(&u, relief);
	}
	limit_book_destroy(u.book);
	return status;
}
