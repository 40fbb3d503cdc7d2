/* What a job waits for, when that is not priority. */
#include "config.h"

#include "cmd/explain/answer.h"

#include <string.h>

/* What keeps a job from starting, whatever its priority; NULL if nothing. */
static const char *obstacle_of(const struct job *job, const char *reason)
{
	switch (job->phase) {
	case PHASE_HELD:
		return "is held, and will not start until it is released";
	case PHASE_DEFERRED:
		if (reason && !strcmp(reason, "BeginTime"))
			return "waits for its begin time, not for priority";
		if (reason && !strcmp(reason, "DependencyNeverSatisfied"))
			return "has a dependency that can never be met, and "
			       "will not start";
		return reason && strcmp(reason, "Dependency") != 0
			       ? "is not eligible to start yet"
			       : "waits for a dependency, not for priority";
	case PHASE_RUNNING:
		return "is running, so its priority no longer matters";
	case PHASE_FINISHED:
		return "has ended";
	default:
		return job->blocked ? "waits for a limit, not for priority"
				    : NULL;
	}
}

void explain_word_obstacle(struct prose *lead, const struct job *job)
{
	const char *reason =
		job->recorded ? job->recorded->listing->reason : NULL;
	const char *obstacle;

	if (reason && (!reason[0] || !strcmp(reason, "None")))
		reason = NULL;
	obstacle = obstacle_of(job, reason);
	if (obstacle && reason && job->phase < PHASE_RUNNING)
		prose_sentence(lead, "Job %s %s (%s).", job->id, obstacle,
			       reason);
	else if (obstacle)
		prose_sentence(lead, "Job %s %s.", job->id, obstacle);
	else if (reason && strcmp(reason, "Priority") != 0 &&
		 strcmp(reason, "Resources") != 0)
		prose_sentence(lead,
			       "Slurm gives %s, not priority, as the "
			       "reason why job %s waits.",
			       reason, job->id);
	if (job->fixed_priority)
		prose_sentence(lead,
			       "The priority of job %s was set by hand, so no "
			       "term counts.",
			       job->id);
}
