/* The notes under a what-if. */
#include "config.h"

#include "cmd/whatif/answer.h"

#include <math.h>
#include <string.h>

#include "core/setting.h"

/* Another algorithm has another scale, which the weights may not suit. */
static void note_on_scale(struct notes *notes, const struct whatif *whatif)
{
	const double *before = whatif->spread[BEFORE];
	const double *after = whatif->spread[AFTER];

	if (whatif->policy[BEFORE].algorithm == whatif->policy[AFTER].algorithm)
		return;
	for (enum term term = 0; term <= TERM_TRES; term++)
		if (before[TERM_FAIRSHARE] > before[term] &&
		    after[TERM_FAIRSHARE] < after[term] &&
		    after[term] <= before[term])
			notes_add(
				notes,
				"Fairshare now parts two jobs by at most %.0f "
				"points (it was %.0f), and %s by %.0f. Raise "
				"PriorityWeightFairshare if fairshare is to "
				"decide.",
				after[TERM_FAIRSHARE], before[TERM_FAIRSHARE],
				prose_term(term), after[term]);
}

static void note_on_weights(struct notes *notes, const struct whatif *whatif)
{
	const struct policy *policy = whatif->policy;

	for (enum term term = 0; term < TERM_WEIGHTED; term++)
		if (policy[AFTER].weight[term] == 0 &&
		    !policy[AFTER].formula[0] &&
		    !policy_same_rule(&policy[BEFORE], &policy[AFTER], term))
			notes_add(notes,
				  "%s is 0, so the new rule for %s changes no "
				  "priority.",
				  setting_of_weight(term)->name,
				  prose_term(term));
}

/* The rows of one job stand together. */
static bool has_job_of_several_rows(const struct model *model)
{
	for (size_t i = 1; i < model->job_count; i++)
		if (model->jobs[i].phase < PHASE_RUNNING &&
		    !strcmp(model->jobs[i].id, model->jobs[i - 1].id))
			return true;
	return false;
}

static void note_on_jobs(struct notes *notes, const struct whatif *whatif)
{
	const struct policy *after = &whatif->policy[AFTER];

	if (has_job_of_several_rows(whatif->model[AFTER]))
		notes_add(notes, "A job that waits in several partitions has a "
				 "row and a place in each.");
	if (whatif->lifted ||
	    (isfinite(after->starve_after_secs) && whatif->jobs.count &&
	     !whatif->missing.jobs[TERM_LIFT]))
		notes_add(notes, "The starvation guard lifts %zu job%s.",
			  whatif->lifted, prose_plural(whatif->lifted));
	if (whatif->formula_faults)
		notes_add(
			notes,
			"The formula fails, and so counts as 0, for %zu job%s.",
			whatif->formula_faults,
			prose_plural(whatif->formula_faults));
	if (whatif->overflows)
		notes_add(notes,
			  "The sum passes the highest priority, and is cut to "
			  "it, for %zu job%s.",
			  whatif->overflows, prose_plural(whatif->overflows));
	if (whatif->jobs.changed && (after->flags & FLAG_INCR_ONLY))
		notes_add(notes, "Under INCR_ONLY a queued job keeps its "
				 "priority where these figures are lower.");
	if (!whatif->model[AFTER]->job_count &&
	    (after->formula[0] || after->turn_weight > 0 ||
	     after->job_size != SIZE_SLURM ||
	     isfinite(after->starve_after_secs)))
		notes_add(notes, "Formula, JobSize, TurnWeight and StarveAfter "
				 "act on jobs, "
				 "and the input has none; supply 'scontrol -o "
				 "show job', or use --add-job.");
}

static void note_on_assumptions(struct notes *notes,
				const struct whatif_answer *answer)
{
	const struct whatif *whatif = answer->whatif;
	const struct policy *policy = whatif->policy;

	if (answer->solution && answer->solution->waiting_assumed)
		notes_add(notes,
			  "Under ticket only those who wait hold tickets, "
			  "so both are taken to have waiting jobs.");
	else if (algorithm_traits(policy[AFTER].algorithm)->needs_activity &&
		 !whatif->has_queue && whatif->orders->users.count)
		notes_add(notes, "Under ticket only users with a waiting job "
				 "hold tickets, and the input shows none; "
				 "supply 'sprio -l', or use --add-job.");
	if (whatif->edit.charged > 0)
		notes_add(
			notes,
			"The planned work adds %.0f to RawUsage%s, all at once "
			"and with everybody else standing still.",
			whatif->edit.charged,
			whatif->edit.billing_assumed
				? " (CPU-seconds, as the input has no "
				  "TRESBillingWeights)"
				: "");
	if (policy[BEFORE].half_life_secs != policy[AFTER].half_life_secs ||
	    policy[BEFORE].reset != policy[AFTER].reset)
		notes_add(notes,
			  "A new half-life or reset period acts on usage "
			  "from then on; 'sticket forecast' shows how.");
}

static void note_on_limits(struct notes *notes, const struct whatif *whatif)
{
	bool untested = false;

	for (size_t i = 0; i < whatif->edit.planned_count; i++)
		untested |= whatif->plans[i].fate == PLAN_UNTESTED;
	if (untested || (whatif->new_limits && !whatif->limits[BEFORE]))
		notes_add(notes, "The input does not show every limit and its "
				 "use, so one "
				 "may stop a job unseen; 'scontrol -o show "
				 "assoc_mgr' would tell.");
	if (whatif->freed.count > 1)
		notes_add(notes,
			  "Each freed job has room by itself. Those that "
			  "start first may fill the limit again.");
}

static void note_on_turns(struct notes *notes, const struct whatif *whatif)
{
	if (whatif->policy[AFTER].turn_weight > 0 && whatif->counts.changed)
		notes_add(notes, "Turns follow what is running, so they change "
				 "with each job that starts or ends; "
				 "'sticket simulate' shows the waits that come "
				 "of that.");
}

void whatif_notes(struct notes *notes, const struct whatif_answer *answer)
{
	notes_on_fairshare_by(notes, answer->fit->model,
			      &answer->whatif->policy[AFTER]);
	notes_on_needs(notes, &answer->whatif->missing);
	note_on_scale(notes, answer->whatif);
	note_on_weights(notes, answer->whatif);
	note_on_jobs(notes, answer->whatif);
	note_on_limits(notes, answer->whatif);
	note_on_turns(notes, answer->whatif);
	note_on_assumptions(notes, answer);
	if (whatif_is_estimate(answer) &&
	    !answer->whatif->orders->users.unknown)
		notes_on_estimate(notes, answer->fit);
	notes_on_input(notes, answer->fit);
}
