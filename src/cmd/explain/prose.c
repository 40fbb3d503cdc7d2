/* What an explanation says in words of one job or one user. */
#include "config.h"

#include "cmd/explain/answer.h"

#include <math.h>
#include <string.h>

#include "core/score/demand.h"

#define ASSOCS_NAMED 6

bool explain_needs_sprio(const struct explanation *explanation,
			 const struct explained *side)
{
	const struct job *job = side->row;
	bool unknown = false;

	for (enum term term = 0; term <= TERM_TRES; term++)
		unknown |= isnan(side->shown.points[term]) != 0;
	return unknown && explanation->query.as_recorded &&
	       job->phase == PHASE_ELIGIBLE && !job->fixed_priority &&
	       !(job->recorded && job->recorded->in_sprio);
}

void explain_word_wrap(struct opening *words, const struct explained *side)
{
	if (side->shown.wrapped)
		prose_sentence(
			opening_next(words),
			"The %.0f shown for job %s is %.0f wrapped around in "
			"an unsigned number, so it belongs last, not first.",
			side->row->recorded->priority.value,
			side->job_name.text, side->shown.priority);
}

void explain_word_turn(struct prose *prose,
		       const struct explanation *explanation,
		       const struct explained *side)
{
	const struct demand *demand = explanation->scores->demand;
	const struct model *model = explanation->model;
	int partition = side->row->partition;
	bool any = false;

	if (!demand || partition < 0 || !side->in_queue.competes)
		return;
	for (int at = side->assoc; at > 0;
	     at = model_ordinary_parent(model, at)) {
		struct holding holding = demand_holding(demand, at, partition);

		if (isnan(holding.due))
			break;
		if (!any)
			prose_sentence(prose,
				       "Turns favour those who hold little of "
				       "partition %s: ",
				       model->partitions[partition].name);
		prose_add(prose, "%s%s%s holds %s, with %s due",
			  any ? "; " : "",
			  model->assocs[at].user ? "" : "account ",
			  lookup_label(model, at).text,
			  word_percent(holding.running).text,
			  word_percent(holding.due).text);
		any = true;
	}
	if (any)
		prose_add(
			prose,
			". Their waiting jobs that come first count as held.");
}

enum term explain_largest_term(const struct shown_priority *shown)
{
	enum term largest = TERM_COUNT;

	for (enum term term = 0; term < TERM_COUNT; term++)
		if (fabs(shown->points[term]) >
		    (largest == TERM_COUNT ? 0 : fabs(shown->points[largest])))
			largest = term;
	return largest;
}

void explain_word_idle_term(struct prose *prose, enum term term, double least,
			    double most, const char *for_whom)
{
	struct phrase low = word_percent(least), high = word_percent(most);

	prose_sentence(prose, "The %s term is %s", prose_term(term), low.text);
	if (strcmp(low.text, high.text) != 0)
		prose_add(prose, " to %s", high.text);
	prose_add(prose,
		  " of each priority but is equal for %s, so it decides "
		  "nothing.",
		  for_whom);
}

static bool is_equal_in_queue(const struct explained *side, enum term term)
{
	const struct term_range *range = &side->range[term];

	return side->in_queue.competes && side->in_queue.field > 1 &&
	       range->least == range->most && range->least > 0;
}

static void add_terms(struct prose *prose, const struct explained *side)
{
	const struct shown_priority *shown = &side->shown;
	enum term largest = explain_largest_term(shown);

	if (largest == TERM_COUNT)
		return;
	if (is_equal_in_queue(side, largest))
		explain_word_idle_term(
			prose, largest, side->range[largest].least_share,
			side->range[largest].most_share, "all in the queue");
	else if (shown->points[largest] > 0)
		prose_sentence(
			prose, "Its largest term is %s, with %.0f points (%s).",
			prose_term(largest), shown->points[largest],
			word_percent(shown_priority_share(shown, largest))
				.text);
	else
		prose_sentence(prose, "Its %s term costs it %.0f points.",
			       prose_term(largest), -shown->points[largest]);
}

static void add_place(struct prose *lead, const struct explanation *explanation,
		      const struct explained *side)
{
	const struct model *model = explanation->model;
	const char *partition = side->partition;
	const struct position_entry *position = &side->in_queue;

	if (!position->competes) {
		prose_add(lead, ", but no place in the race for nodes");
		return;
	}
	if (side->rivals_hidden)
		prose_add(lead,
			  "%s waits behind jobs of higher priority that the "
			  "input does not show,",
			  isnan(side->shown.priority) ? "" : ", and");
	else if (position->field == 1)
		prose_add(lead, "; the input shows no other job in the race");
	else
		prose_add(lead, ", which puts it %s of %zu%s",
			  word_ordinal(position->place).text, position->field,
			  explanation->race.waits->knows_queue ? ""
							       : " jobs shown");
	prose_add(lead, " in %s%s", partition ? "partition " : "the queue",
		  partition ? partition : "");
	if (side->behind_tier)
		prose_add(lead,
			  "; but %zu job%s before it whatever the priorities, "
			  "as partition %s has the same nodes and a higher "
			  "PriorityTier",
			  side->behind_tier,
			  side->behind_tier == 1 ? " goes" : "s go",
			  model->partitions[side->tier_partition].name);
}

/* The term that costs most places. */
static void add_cause(struct opening *words,
		      const struct explanation *explanation,
		      const struct explained *side)
{
	enum term term = side->costliest;
	size_t ahead = side->in_queue.place - 1;
	struct prose *prose;

	if (term == TERM_COUNT)
		return;
	prose = opening_next(words);
	if (ahead == 1)
		prose_sentence(prose, "The one job ahead leads");
	else if (side->behind_by[term] == ahead)
		prose_sentence(prose, "All %zu jobs ahead lead", ahead);
	else
		prose_sentence(prose, "Of the %zu jobs ahead, %zu lead%s",
			       ahead, side->behind_by[term],
			       side->behind_by[term] == 1 ? "s" : "");
	prose_add(prose, " mostly on %s", prose_term(term));
	if (term == TERM_FAIRSHARE)
		explain_word_burden(prose, explanation, side);
	else if (term == TERM_AGE)
		prose_add(prose, ", having waited longer");
	else if (term == TERM_TURN)
		prose_add(prose, ", as their owners hold less of their due");
	prose_add(prose, ".");
}

static void word_job(struct opening *words,
		     const struct explanation *explanation,
		     const struct explained *side)
{
	const struct job *job = side->row;
	const char *owner = side->name.text;
	bool known = !isnan(side->shown.priority);
	struct prose *prose;

	explain_word_obstacle(words, explanation, side);
	if (job->phase >= PHASE_HELD)
		return;
	prose = opening_next(words);
	prose_sentence(prose, "Job %s%s%s", side->job_name.text,
		       owner[0] ? " of " : "", owner);
	if (known)
		prose_add(prose, " has priority %.0f", side->shown.priority);
	if (known || side->rivals_hidden)
		add_place(prose, explanation, side);
	else
		prose_add(prose,
			  " has a priority that this input does not tell");
	prose_add(prose, ".");
	explain_word_wrap(words, side);
	if (!job->fixed_priority)
		add_cause(words, explanation, side);
	explain_word_outlook(words, explanation, side);
	if (job->fixed_priority || !known)
		return;
	add_terms(&words->reasons, side);
	explain_word_turn(&words->reasons, explanation, side);
}

static void word_assocs(struct prose *lead,
			const struct explanation *explanation)
{
	const struct assoc *assocs = explanation->model->assocs;
	size_t count = explanation->side_count;
	size_t named = count < ASSOCS_NAMED ? count : ASSOCS_NAMED;
	bool one_account = true;

	prose_add(lead, "%s has %zu associations, with a fairshare factor of ",
		  explanation->query.subject, count);
	for (size_t i = 0; i < named; i++) {
		const struct explained *side = &explanation->sides[i];
		const struct assoc *assoc = &assocs[side->assoc];

		prose_add(lead, "%s%s under %s%s%s", prose_joint(i, count),
			  isnan(side->factor) ? "unknown size"
					      : word_factor(side->factor).text,
			  assoc->account,
			  assoc->partition ? " in partition " : "",
			  assoc->partition ? assoc->partition : "");
		one_account &= assoc->parent ==
			       assocs[explanation->sides[0].assoc].parent;
	}
	prose_add(lead, "%s. The %s decides which of them the job gets.",
		  named < count ? ", and so on" : "",
		  one_account ? "partition of a job"
			      : "account that a job is charged to");
}

static void word_user(struct opening *words,
		      const struct explanation *explanation)
{
	const struct explained *side = explanation->sides;

	if (side->assoc < 0) {
		word_job(words, explanation, side);
		prose_sentence(&words->reasons,
			       "That is the best placed job of %s.",
			       explanation->query.subject);
		return;
	}
	if (explanation->side_count > 1) {
		word_assocs(&words->lead, explanation);
		return;
	}
	explain_word_standing(words, explanation, side);
	if (side->job < 0)
		return;
	words->room = 0;
	prose_sentence(&words->reasons, "The best placed job of %s is %s.",
		       side->name.text, side->job_name.text);
	word_job(words, explanation, side);
}

void explain_word(struct opening *words, const struct explanation *explanation)
{
	const struct explain_query *query = &explanation->query;
	const struct explained *side = explanation->sides;
	/* Recorded priorities are facts, whatever the tree leaves out. */
	bool estimate = explain_is_estimate(explanation) &&
			!(query->as_recorded &&
			  (query->of_job || explanation->outcome.by_jobs));

	words->room -= estimate;
	if (query->rival) {
		explain_word_pair(words, explanation);
	} else if (query->of_job) {
		word_job(words, explanation, side);
		words->room = 0;
		if (side->assoc >= 0 && side->shown.points[TERM_FAIRSHARE] > 0)
			explain_word_standing(words, explanation, side);
	} else {
		word_user(words, explanation);
	}
	if (estimate)
		prose_sentence(&words->lead, "%s",
			       notes_estimate_lead(explanation->fit,
						   explanation->policy));
}
