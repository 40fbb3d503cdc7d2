#include "config.h"

#include "cmd/why/gather.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "read/live_focus.h"
#include "render/output/prose.h"

/* In a long queue, so many jobs are looked up one by one. */
#define LOOKUPS_MAX 8

struct gathering {
	struct gathered *result;
	const struct why_query *query;
	struct live_focus *focus;
	size_t lookups;
};

void gathered_release(struct gathered *gathered)
{
	why_destroy(gathered->why);
	snapshot_destroy(gathered->snapshot);
	gathered->why = NULL;
	gathered->snapshot = NULL;
}

/* Answer again, from all that has been listed so far. */
static int refresh(struct gathering *g, struct diag *err)
{
	struct gathered *result = g->result;

	gathered_release(result);
	result->snapshot = live_focus_snapshot(g->focus, err);
	if (result->snapshot)
		result->why = why_create(result->snapshot, g->query, err);
	return result->why ? 0 : -1;
}

/* scontrol takes a task, but no list of tasks. */
static int look_up(struct gathering *g, const char *id, struct diag *err)
{
	size_t number = strspn(id, "0123456789");
	char plain[64];

	snprintf(plain, sizeof(plain), "%.*s",
		 (int)(strpbrk(id, "[*") ? number : strlen(id)), id);
	return live_focus_job(g->focus, plain, err);
}

static int list_own_jobs(struct gathering *g, struct diag *err)
{
	const struct why_query *query = g->query;

	if (!query->id_count)
		return live_focus_jobs(g->focus,
				       (struct job_filter){ query->user }, err);
	for (size_t i = 0; i < query->id_count; i++) {
		int found = look_up(g, query->ids[i], err);

		if (found == 0)
			return diag_fail(err,
					 "Slurm shows you no job %s%s; if it "
					 "has ended, 'sacct -j %s' tells how",
					 query->ids[i],
					 live_focus_hides(g->focus, "jobs")
						 ? ", and hides other people's "
						   "(PrivateData)"
						 : "",
					 query->ids[i]);
		if (found < 0)
			return -1;
	}
	return 0;
}

static int list_rules(struct gathering *g, struct diag *err)
{
	const struct why *why = g->result->why;

	PROSE(users);
	for (size_t i = 0; i < why->answer_count; i++) {
		const char *user =
			why->waits->model->jobs[why->answers[i].row].user;

		if (user && !name_list_has(users.text, user))
			prose_add(&users, "%s%s", users.length ? "," : "",
				  user);
	}
	if (live_focus_limits(g->focus, users.length ? users.text : NULL, err) <
	    0)
		return -1;
	return live_focus_nodes(g->focus, err);
}

/* Where limits are enforced, each QOS counts its jobs. */
static bool is_short(const struct snapshot *snapshot)
{
	const struct limits *limits = snapshot->limits;
	double jobs = 0;

	if (snapshot->seen & SEEN_SPRIO)
		jobs = (double)snapshot->model->job_count;
	for (size_t i = 0; limits && i < limits->owner_count; i++)
		if (limits->owners[i].kind == OWNER_QOS)
			jobs = fmax(jobs, limit_use_get(&limits->owners[i].use,
							USE_SUBMITTED, -1));
	return jobs > 0 && jobs <= SHORT_QUEUE;
}

static int list_everything(struct gathering *g, struct diag *err)
{
	g->result->whole = true;
	if (live_focus_all_jobs(g->focus, err) < 0 ||
	    (!(g->result->snapshot->seen & SEEN_SPRIO) &&
	     live_focus_priorities(g->focus, err) < 0))
		return -1;
	return refresh(g, err);
}

/* What one answer needs from a long queue. */
enum {
	NEEDS_QUEUE = 1 << 0,
	NEEDS_RUNNING = 1 << 1,
	NEEDS_OWN_RUNNING = 1 << 2,
};

static unsigned needs_of(const struct waits *waits, size_t row)
{
	const struct wait *wait = &waits->rows[row];
	const struct limit_type *type = &limit_types[wait->limit.kind];

	if (wait->gate == GATE_THROTTLE)
		return NEEDS_OWN_RUNNING;
	if (wait->gate != GATE_OPEN || wait->never)
		return 0;
	if (wait_competes(wait))
		return NEEDS_QUEUE;
	if (wait->sight &&
	    (type->scope == SCOPE_USER || type->scope == SCOPE_ASSOC))
		return NEEDS_OWN_RUNNING;
	return wait->sight || wait->obstacle == OBSTACLE_LICENSES
		       ? NEEDS_RUNNING
		       : 0;
}

static int look_up_related(struct gathering *g, const struct job *job,
			   struct diag *err)
{
	const struct job_rules *rules = job_rules(job);

	/* squeue's outline lacks an array's throttle and the excluded nodes. */
	if (!g->query->id_count && g->lookups++ < LOOKUPS_MAX &&
	    look_up(g, job->id, err) < 0)
		return -1;
	for (size_t i = 0; i < rules->dependency_count; i++)
		if (rules->dependencies[i].job && g->lookups++ < LOOKUPS_MAX &&
		    look_up(g, rules->dependencies[i].job, err) < 0)
			return -1;
	return 0;
}

/* The account whose jobs are all that one answer needs; or NULL. Other limits,
 * and those whose use has to be summed, need every running job. */
static const char *only_account(const struct why *why)
{
	const struct wait *wait = &why->waits->rows[why->answers[0].row];
	const struct limit_standing *limit = &wait->limit;

	if (why->answer_count > 1 || wait->sight != SIGHT_CHECKED ||
	    !limit->recorded || limit->owner_kind != OWNER_ASSOC ||
	    (limit->kind != LIMIT_GRP_JOBS && limit->kind != LIMIT_GRP_TRES))
		return NULL;
	return why->waits->snapshot->limits->owners[limit->owner].name;
}

static int list_running(struct gathering *g, const char *user, struct diag *err)
{
	const char *account = user ? NULL : only_account(g->result->why);

	return account ? live_focus_account(g->focus,
					    g->result->snapshot->limits,
					    account, true, err)
		       : live_focus_jobs(g->focus,
					 (struct job_filter){ user, true },
					 err);
}

static int list_needed(struct gathering *g, struct diag *err)
{
	const struct why *why = g->result->why;
	const char *user = NULL;
	unsigned needs = 0;

	for (size_t i = 0; i < why->answer_count; i++) {
		const struct job *job =
			&why->waits->model->jobs[why->answers[i].row];
		unsigned own = needs_of(why->waits, why->answers[i].row);

		if (own == NEEDS_OWN_RUNNING && user && user != job->user)
			own = NEEDS_RUNNING;
		else if (own == NEEDS_OWN_RUNNING)
			user = job->user;
		needs |= own;
		if (look_up_related(g, job, err) < 0)
			return -1;
	}
	if (needs & NEEDS_RUNNING)
		user = NULL;
	if (((needs & NEEDS_RUNNING) || (user && g->query->id_count)) &&
	    list_running(g, user, err) < 0)
		return -1;
	if ((needs & NEEDS_QUEUE) && live_focus_priorities(g->focus, err) < 0)
		return -1;
	return needs || g->lookups ? refresh(g, err) : 0;
}

static bool any_waits(const struct why *why)
{
	for (size_t i = 0; i < why->answer_count; i++)
		if (why->waits->rows[why->answers[i].row].cause != CAUSE_NONE)
			return true;
	return false;
}

/* As far as Slurm's reasons tell, before any limit is known. */
static bool any_needs_queue(const struct why *why)
{
	for (size_t i = 0; i < why->answer_count; i++)
		if (needs_of(why->waits, why->answers[i].row) & NEEDS_QUEUE)
			return true;
	return false;
}

static int take_steps(struct gathering *g, struct diag *err)
{
	if (list_own_jobs(g, err) < 0 || refresh(g, err) < 0)
		return -1;
	if (!any_waits(g->result->why))
		return 0;
	if (any_needs_queue(g->result->why))
		live_focus_expect_priorities(g->focus);
	if (list_rules(g, err) < 0 || refresh(g, err) < 0)
		return -1;
	if (!is_short(g->result->snapshot) && list_needed(g, err) < 0)
		return -1;
	return is_short(g->result->snapshot) ? list_everything(g, err) : 0;
}

int gather(struct gathered *gathered, const struct why_query *query,
	   struct diag *err)
{
	struct gathering g = { gathered, query, live_focus_create(err) };
	int status = g.focus ? take_steps(&g, err) : -1;

	live_focus_destroy(g.focus);
	return status;
}
