/* What the priorities of a queue mean, where the tree has nothing to add. */
#include "config.h"

#include "cmd/replay/answer.h"

#include <math.h>

#include "analysis/shown_priority.h"
#include "render/output/prose.h"

static bool read_job(const struct replay *replay, size_t i,
		     struct shown_priority *shown)
{
	const struct job *job = &replay->fit->model->jobs[i];

	if (job->phase != PHASE_ELIGIBLE || job->fixed_priority || !job->id ||
	    !job->recorded || !job->recorded->in_sprio)
		return false;
	*shown = shown_priority_of(job, &replay->scores->jobs[i], true);
	return !isnan(shown->priority);
}

/* A shown priority is never above the printed priority, and costs far more. */
static bool prints_at_most(const struct job *job, double priority)
{
	return job->recorded && job->recorded->priority.value <= priority;
}

/* The best job with a priority under a limit, in a partition or in any (-2). */
static bool best_under(const struct replay *replay, int partition, double limit,
		       size_t *job, struct shown_priority *best)
{
	struct shown_priority shown;
	bool found = false;

	for (size_t i = 0; i < replay->fit->model->job_count; i++) {
		const struct job *row =
			model_job_in_turn(replay->fit->model, i);

		if ((partition != -2 && row->partition != partition) ||
		    (found && prints_at_most(row, best->priority)) ||
		    !read_job(replay, i, &shown) || shown.priority >= limit ||
		    (found && shown.priority <= best->priority))
			continue;
		*best = shown;
		*job = i;
		found = true;
	}
	return found;
}

static void tell_lead(struct notes *to, const struct replay *replay)
{
	const struct job *jobs = replay->fit->model->jobs;
	PROSE(prose);
	struct shown_priority lead, next;
	size_t first, second, parts = 0;
	double widest = 0, explained = 0;
	int decisive = 0;

	if (!best_under(replay, -2, INFINITY, &first, &lead) ||
	    !best_under(replay, jobs[first].partition, lead.priority, &second,
			&next))
		return;
	prose_add(&prose,
		  "Job %s has the highest priority. It leads job %s, the next "
		  "in its partition, by %.0f",
		  jobs[first].id, jobs[second].id,
		  lead.priority - next.priority);
	for (int term = 0; term < TERM_COUNT; term++) {
		double gap = shown_priority_gap(&lead, &next, term);

		if (fabs(gap) >= 0.5)
			prose_add(&prose, "%s %.0f from %s",
				  parts++ ? "," : ":", gap, prose_term(term));
		explained += isnan(gap) ? 0 : gap;
		if (gap > widest) {
			widest = gap;
			decisive = term;
		}
	}
	if (lead.priority - next.priority - explained >
	    fmax(widest, TERM_COUNT))
		replay_say(to,
			   "%s. The columns shown do not explain that; 'sprio "
			   "-l' shows every term, nice included.",
			   prose.text);
	else if (parts)
		replay_say(to, "%s. So %s decides.", prose.text,
			   prose_term(decisive));
}

/* The term that looks as if it mattered most, but is the same for all. */
static void tell_idle_term(struct notes *to, const struct replay *replay)
{
	struct bounds points[TERM_COUNT], shares[TERM_COUNT];
	struct shown_priority shown;
	size_t jobs = 0;

	for (int term = 0; term < TERM_COUNT; term++)
		points[term] = shares[term] = bounds_unknown();
	for (size_t i = 0; i < replay->fit->model->job_count; i++) {
		bool open = !jobs;

		if (!read_job(replay, i, &shown))
			continue;
		for (int term = 0; term < TERM_COUNT; term++) {
			points[term] = bounds_join(
				points[term], bounds_point(shown.points[term]));
			shares[term] = bounds_join(
				shares[term], bounds_point(shown_priority_share(
						      &shown, term)));
			open |= points[term].low == points[term].high &&
				shares[term].low > 0.5;
		}
		if (!open)
			return;
		jobs++;
	}
	for (int term = 0; jobs > 1 && term < TERM_COUNT; term++)
		if (points[term].low == points[term].high &&
		    shares[term].low > 0.5 &&
		    shares[term].low < shares[term].high)
			replay_say(to,
				   "The %s term is %.1f%% to %.1f%% of each "
				   "priority, but it is equal for all these "
				   "jobs, so it "
				   "decides nothing.",
				   prose_term(term), 100 * shares[term].low,
				   100 * shares[term].high);
}

void replay_say_wrapped(struct notes *to, const struct replay *replay)
{
	size_t count = replay->found.quirks[QUIRK_WRAPPED], named = 0;
	size_t shown = count > NAMED_MAX ? NAMED_MAX : count;
	PROSE(prose);
	double sum = 0;

	for (size_t i = 0; named < shown; i++) {
		if (!replay->jobs[i].wrapped)
			continue;
		if (!named)
			sum = replay->fit->model->jobs[i]
				      .recorded->priority.value;
		prose_add(&prose, "%s%s", prose_joint(named++, shown),
			  replay->fit->model->jobs[i].id
				  ? replay->fit->model->jobs[i].id
				  : "?");
	}
	if (count)
		replay_say(to,
			   "Job%s %s %s last, not first. Nice is subtracted "
			   "and makes the sum negative; the huge value is an "
			   "unsigned wrap: %.0f - 2^32 = %.0f.",
			   prose_plural(count), prose.text,
			   count == 1 ? "is" : "are", sum,
			   sum - (JOB_PRIORITY_MAX + 1.0));
}

void replay_say_queue(struct notes *to, const struct replay *replay)
{
	if (fit_weighs_in_vain(replay->fit, TERM_FAIRSHARE))
		replay_say(
			to,
			"Fairshare has a weight, yet it gives every job listed "
			"0 points, so it decides nothing. Either the weight is "
			"too small, or all these users have a factor near 0, "
			"as without slurmdbd or without shares; 'sprio -w' and "
			"'sshare -a -l -m -P' tell which.");
	tell_idle_term(to, replay);
	tell_lead(to, replay);
}
