/* The first sentence: why the job waits. */
#include "config.h"

#include "cmd/why/answer.h"

#include <math.h>
#include <string.h>

#include "analysis/queue.h"
#include "render/output/limit_words.h"
#include "util/compare.h"

/* A sentence names so many jobs, and counts the rest. */
#define JOBS_NAMED 3

static void add_whose(struct prose *prose, const struct why *why,
		      const struct job *job)
{
	if (job->user && !compare_names(job->user, why->query.caller))
		prose_add(prose, "your ");
	else if (job->user)
		prose_add(prose, "%s's ", job->user);
}

void prose_whose_job(struct prose *prose, const struct why *why, size_t row)
{
	const struct job *job = &why->waits->model->jobs[row];

	add_whose(prose, why, job);
	prose_add(prose, "job %s", job_name_of(job).text);
}

void why_word_jobs(struct prose *prose, const struct telling *t,
		   const struct job_rows_found *jobs)
{
	const struct job *all = t->model->jobs;
	size_t named = jobs->count > JOBS_NAMED ? JOBS_NAMED - 1 : jobs->count;

	for (size_t i = 0; i < named; i++) {
		const struct job *job = &all[jobs->rows[i]];
		bool follows = i && job->user &&
			       job->user == all[jobs->rows[i - 1]].user;

		prose_add(prose, "%s",
			  prose_joint(i, named + (named < jobs->count)));
		if (!follows) {
			add_whose(prose, t->why, job);
			prose_add(prose,
				  i + 1 < named && job->user &&
						  job->user ==
							  all[jobs->rows[i + 1]]
								  .user
					  ? "jobs "
					  : "job ");
		}
		prose_add(prose, "%s", job_name_of(job).text);
	}
	if (named < jobs->count)
		prose_add(prose, " and %zu more", jobs->count - named);
}

const char *why_partition(const struct telling *t)
{
	return t->job->partition < 0
		       ? "(unknown)"
		       : t->model->partitions[t->job->partition].name;
}

static void add_size(struct prose *prose, const struct telling *t)
{
	const struct job_rules *rules = job_rules(t->job);
	const struct model *model = t->model;

	if (t->job->whole_nodes || t->job->nodes > 1)
		prose_add(prose, "%.0f %snode%s%s", t->job->nodes,
			  t->job->whole_nodes ? "whole " : "",
			  t->job->nodes == 1 ? "" : "s",
			  t->job->gpus > 0 || !t->job->whole_nodes ? " with "
								   : "");
	if (t->job->gpus > 0)
		prose_add(prose, "%.0f GPU%s", t->job->gpus,
			  t->job->gpus == 1 ? "" : "s");
	else if (!t->job->whole_nodes && t->job->cpus > 0)
		prose_add(prose, "%.0f CPU%s", t->job->cpus,
			  t->job->cpus == 1 ? "" : "s");
	else if (!t->job->whole_nodes)
		prose_add(prose, "its request");
	if (rules->node_mem_mib > 0)
		prose_add(prose, " and %s%s",
			  word_tres(model, model_find_tres(model, "mem"),
				    rules->node_mem_mib)
				  .text,
			  t->job->nodes > 1 ? " on each" : "");
	if (rules->features)
		prose_add(prose, " (--constraint=%s)", rules->features);
	if (rules->required.text)
		prose_add(prose, " on %s", rules->required.text);
}

/* What follows "can never start as it is: ". */
static void add_hopeless(struct prose *prose, const struct telling *t)
{
	const struct partition_rules *rules =
		partition_rules(t->model, t->job->partition);
	const char *qos =
		t->job->qos < 0 ? NULL : t->model->qoses[t->job->qos].name;

	if (t->wait->sight) {
		why_word_limit(prose, t);
	} else if (t->wait->obstacle == OBSTACLE_NO_SUCH_NODES) {
		prose_add(prose, "partition %s cannot provide ",
			  why_partition(t));
		add_size(prose, t);
	} else if (t->wait->obstacle != OBSTACLE_PARTITION_CLOSED ||
		   t->wait->from_reason) {
		why_word_reason(prose, t);
	} else if (qos &&
		   (rules->allow_qos ? !name_list_has(rules->allow_qos, qos)
				     : name_list_has(rules->deny_qos, qos))) {
		prose_add(prose, "partition %s is closed to QOS %s",
			  why_partition(t), qos);
	} else {
		prose_add(prose, "partition %s is closed to account %s",
			  why_partition(t), t->job->account);
	}
}

static void add_dependency(struct prose *prose, const struct dependency *d)
{
	static const char *const goals[DEPENDENCY_KIND_COUNT] = {
		[AFTER_START] = "start",
		[AFTER_ANY] = "end",
		[AFTER_OK] = "succeed",
		[AFTER_NOT_OK] = "fail",
		[AFTER_CORRESPONDING] = "succeed, task by task",
		[AFTER_BURST_BUFFER] = "end and stage out",
	};
	int length = d->job ? (int)strlen(d->job) : 0;

	if (!d->job)
		prose_add(prose,
			  "its user's earlier jobs of the same name to end");
	else if (strchr(d->job, '*'))
		prose_add(prose, "array %.*s to %s", length - 2, d->job,
			  goals[d->kind]);
	else
		prose_add(prose, "job %s to %s", d->job, goals[d->kind]);
	if (d->delay_secs > 0)
		prose_add(prose, ", plus %s", word_span(d->delay_secs).text);
}

static void add_dependencies(struct prose *prose, const struct telling *t)
{
	const struct job_rules *rules = job_rules(t->job);
	size_t count = rules->dependency_count;
	size_t named = count > JOBS_NAMED ? JOBS_NAMED - 1 : count;

	for (size_t i = 0; i < count && t->wait->never_met; i++)
		if (rules->dependencies[i].failed) {
			add_dependency(prose, &rules->dependencies[i]);
			prose_add(prose, ", which can no longer happen");
			return;
		}
	for (size_t i = 0; i < named; i++) {
		prose_add(prose, !i                      ? ""
				 : rules->any_dependency ? " or for "
							 : " and for ");
		add_dependency(prose, &rules->dependencies[i]);
	}
	if (named < count)
		prose_add(prose, " %s for %zu more",
			  rules->any_dependency ? "or" : "and", count - named);
	if (!count)
		prose_add(prose, "another job");
	if (t->wait->never_met)
		prose_add(prose, ", which can never happen");
	else if (count == 1 && t->answer->holders.count == 1 &&
		 t->model->jobs[t->answer->holders.rows[0]].phase <
			 PHASE_RUNNING)
		prose_add(prose, ", and that has not started yet");
}

static void add_hold(struct prose *prose, const struct telling *t)
{
	const char *reason = t->job->recorded->listing->reason;

	if (!compare_names(reason, "JobHeldUser")) {
		prose_add(prose, "is held");
	} else if (!compare_names(reason, "JobHeldAdmin")) {
		prose_add(prose, "is held by an administrator");
	} else {
		prose_add(prose, "is held: ");
		why_word_reason(prose, t);
	}
}

static void add_gate(struct prose *prose, const struct telling *t)
{
	double throttle = why_throttle(t);

	if (t->wait->gate == GATE_HELD) {
		add_hold(prose, t);
	} else if (t->wait->gate == GATE_DEPENDENCY) {
		prose_add(prose,
			  t->wait->never_met
				  ? "can never start as it is: it waits for "
				  : "waits for ");
		add_dependencies(prose, t);
	} else if (t->wait->gate == GATE_BEGIN_TIME) {
		prose_add(prose, "waits for its begin time");
		if (isfinite(t->job->eligible_time) &&
		    why_start_of(t->why, t->answer, t->answer->row).basis !=
			    START_BEGIN_TIME)
			prose_add(prose, ", %s",
				  word_time(t->why->waits->snapshot,
					    t->job->eligible_time)
					  .text);
	} else if (throttle > 0) {
		prose_add(prose,
			  "waits because its array may run only %.0f task%s at "
			  "once (%%%.0f)",
			  throttle, throttle == 1 ? "" : "s", throttle);
	} else {
		prose_add(prose,
			  "waits because its array runs as many tasks as "
			  "it may at once");
	}
	if (t->wait->never && !t->wait->never_met &&
	    t->wait->obstacle != OBSTACLE_UNKNOWN) {
		prose_add(prose,
			  ", and after that it can never start as it is: ");
		add_hopeless(prose, t);
	}
}

static void add_term(struct prose *prose, const struct telling *t)
{
	static const char *const meanings[TERM_COUNT] = {
		[TERM_AGE] = "age (time spent waiting)",
		[TERM_ASSOC] = "the priority set for their account",
		[TERM_FAIRSHARE] =
			"fairshare (having used less of their share lately)",
		[TERM_PARTITION] = "their partition's priority",
		[TERM_TRES] = "the resources that they ask for",
		[TERM_SITE] = "this site's own points (sprio's SITE)",
		[TERM_NICE] = "their nice value",
	};
	const struct jobs_ahead *ahead = &t->answer->ahead;
	size_t count = ahead->by_term[ahead->costliest];

	if (count == ahead->jobs.count)
		prose_add(prose, count == 1 ? "that job leads" : "they lead");
	else
		prose_add(prose, "%zu of them lead%s", count,
			  count == 1 ? "s" : "");
	if (ahead->costliest == TERM_SITE &&
	    t->why->waits->snapshot->policy.turn_weight > 0)
		prose_add(prose,
			  " mostly on this site's own points, among them turns "
			  "for those who hold less (sprio's SITE)");
	else
		prose_add(prose, " mostly on %s",
			  meanings[ahead->costliest]
				  ? meanings[ahead->costliest]
				  : prose_term(ahead->costliest));
}

static void add_jobs_ahead(struct prose *prose, const struct telling *t)
{
	const struct jobs_ahead *ahead = &t->answer->ahead;
	size_t count = ahead->jobs.count;
	const char *joint = "; ";

	prose_add(prose, "waits its turn in partition %s", why_partition(t));
	if (!count) {
		prose_add(prose, ", behind jobs of higher priority that %s",
			  t->why->waits->jobs_hidden ? "you may not see"
			  : t->why->waits->knows_queue
				  ? "Slurm saw at its last look"
				  : "are not shown");
		return;
	}
	prose_add(prose, ", behind ");
	if (count == 1)
		prose_whose_job(prose, t->why, ahead->jobs.rows[0]);
	else
		prose_add(prose, "%zu jobs", count);
	if (count > 1 && ahead->own)
		prose_add(prose, " (%zu of them %s)", ahead->own,
			  compare_names(t->job->user, t->why->query.caller)
				  ? "the same user's"
				  : "yours");
	if (!t->why->waits->knows_queue)
		prose_add(prose, " and perhaps others that %s",
			  t->why->waits->jobs_hidden ? "you may not see"
						     : "are not shown");
	if (ahead->by_tier) {
		if (ahead->by_tier == count)
			prose_add(prose, count == 1 ? "; that job waits"
						    : "; they wait");
		else
			prose_add(prose, "; %zu of them wait%s", ahead->by_tier,
				  ahead->by_tier == 1 ? "s" : "");
		prose_add(prose,
			  " in partition %s, which shares its nodes and goes "
			  "first (a higher PriorityTier)",
			  t->model->partitions[ahead->tier_partition].name);
		joint = ", and ";
	}
	if (ahead->costliest != TERM_COUNT) {
		prose_add(prose, "%s", joint);
		add_term(prose, t);
	} else if (!ahead->by_tier &&
		   job_recorded_priority(
			   &t->model->jobs[ahead->jobs.rows[0]]) ==
			   job_recorded_priority(t->job)) {
		prose_add(prose, ", submitted earlier with the same priority");
	}
}

static void add_down_nodes(struct prose *prose, const struct telling *t)
{
	size_t count;
	const struct host *host =
		waits_down_node(t->why->waits, t->answer->row, &count);

	if (!host) {
		const char *reason = t->job->recorded->listing->reason;
		const char *names = reason ? strstr(reason, "Nodes:") : NULL;

		if (names && names[strlen("Nodes:")])
			prose_add(prose, "Slurm names %s",
				  names + strlen("Nodes:"));
		else
			why_word_reason(prose, t);
		return;
	}
	prose_add(prose, "%s is %s", host->name,
		  host->state->flags & HOST_DOWN ? "down" : "drained");
	if (host->state->reason)
		prose_add(prose, " (\"%s\")", host->state->reason);
	if (count > 1)
		prose_add(prose, ", as %s %zu more", count == 2 ? "is" : "are",
			  count - 1);
}

static void add_busy_nodes(struct prose *prose, const struct telling *t)
{
	size_t down;

	prose_add(prose, "is next in partition %s, and waits for ",
		  why_partition(t));
	add_size(prose, t);
	prose_add(prose, " to come free");
	if (t->answer->holders.count) {
		prose_add(prose, "; the nodes that would do are in use by ");
		why_word_jobs(prose, t, &t->answer->holders);
	}
	if (waits_down_node(t->why->waits, t->answer->row, &down)) {
		prose_add(prose, ", and ");
		add_down_nodes(prose, t);
	}
	if (t->wait->reservation >= 0 && !t->wait->nodes_free)
		prose_add(prose, ", and reservation %s keeps it off others",
			  t->why->waits->snapshot
				  ->reservations[t->wait->reservation]
				  .name);
}

static void add_reservation(struct prose *prose, const struct telling *t)
{
	const struct snapshot *snapshot = t->why->waits->snapshot;
	const struct reservation *r =
		t->wait->reservation < 0
			? NULL
			: &snapshot->reservations[t->wait->reservation];
	const char *own = job_rules(t->job)->reservation;

	if (t->wait->obstacle == OBSTACLE_OWN_RESERVATION)
		prose_add(prose, "waits for %sreservation%s%s%s",
			  own ? "" : "a ", own ? " " : "", own ? own : "",
			  own ? " to begin" : "");
	else if (!r)
		prose_add(prose, "waits because the nodes that it needs are "
				 "reserved, now or before it would end");
	else if (r->start_time > t->why->waits->now)
		prose_add(prose,
			  "waits because its time limit would run into "
			  "%sreservation %s, which takes its nodes from %s",
			  r->flags & RESERVATION_MAINT ? "the maintenance "
						       : "",
			  r->name, word_time(snapshot, r->start_time).text);
	else
		prose_add(prose, "waits because %sreservation %s has its nodes",
			  r->flags & RESERVATION_MAINT ? "the maintenance "
						       : "",
			  r->name);
}

static void add_unknown(struct prose *prose, const struct telling *t)
{
	if (!t->wait->from_reason && t->why->waits->knows_queue) {
		prose_add(prose,
			  "is first in partition %s, whose nodes are not shown",
			  why_partition(t));
		return;
	}
	prose_add(prose, "waits: ");
	if (t->wait->from_reason)
		why_word_reason(prose, t);
	else
		prose_add(prose, "Slurm has given no reason yet");
}

static void add_obstacle(struct prose *prose, const struct telling *t)
{
	switch (t->wait->obstacle) {
	case OBSTACLE_NONE:
		prose_add(prose,
			  "has nothing in its way that the listings show");
		break;
	case OBSTACLE_BUSY_NODES:
		add_busy_nodes(prose, t);
		break;
	case OBSTACLE_JOBS_AHEAD:
		add_jobs_ahead(prose, t);
		break;
	case OBSTACLE_LICENSES:
		prose_add(prose, "waits for licences");
		if (job_rules(t->job)->licenses)
			prose_add(prose, " (%s)", job_rules(t->job)->licenses);
		prose_add(prose, t->answer->holders.count ? ", held by " : "");
		why_word_jobs(prose, t, &t->answer->holders);
		break;
	case OBSTACLE_LIMIT:
		prose_add(prose, "waits for a limit: ");
		why_word_limit(prose, t);
		break;
	case OBSTACLE_RESERVED_NODES:
	case OBSTACLE_OWN_RESERVATION:
		add_reservation(prose, t);
		break;
	case OBSTACLE_NODES_DOWN:
		prose_add(prose, "needs nodes that take no jobs at present: ");
		add_down_nodes(prose, t);
		break;
	case OBSTACLE_PARTITION_DOWN:
		prose_add(prose,
			  "waits because partition %s is down, and starts "
			  "no jobs",
			  why_partition(t));
		break;
	default:
		add_unknown(prose, t);
	}
}

void why_word_cause(struct prose *prose, const struct telling *t)
{
	const struct job_listing *listing = t->job->recorded->listing;
	double others =
		t->answer->tasks -
		(t->answer->asked_as ? 1 : (double)job_task_count(t->job));

	prose_sentence(
		prose, "Job %s",
		why_name(t->why, t->answer->row, t->answer->asked_as).text);
	if (!t->why->query.user && !t->why->query.id_count && t->job->user)
		prose_add(prose, " of %s", t->job->user);
	if (others == 1 && t->answer->second != SIZE_MAX)
		prose_add(prose, ", like job %s,",
			  job_name_of(&t->model->jobs[t->answer->second]).text);
	else if (others > 0)
		prose_add(prose, ", like %.0f more,", others);
	prose_add(prose, " ");
	if (t->job->phase == PHASE_FINISHED) {
		prose_add(prose, "has ended");
	} else if (t->job->phase == PHASE_RUNNING) {
		prose_add(prose, "is not waiting: it %s",
			  job_rules(t->job)->suspended ? "is suspended"
						       : "runs");
		if (listing->hosts)
			prose_add(prose, " on %s", listing->hosts);
	} else if (t->wait->gate != GATE_OPEN) {
		add_gate(prose, t);
	} else if (t->wait->never) {
		prose_add(prose, "can never start as it is: ");
		add_hopeless(prose, t);
	} else {
		add_obstacle(prose, t);
	}
	prose_add(prose, ".");
}
