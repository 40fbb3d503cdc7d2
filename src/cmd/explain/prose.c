/* What an explanation says in words, but for the tree. */
#include "config.h"

#include "cmd/explain/answer.h"

#include <math.h>
#include <string.h>

#define ASSOCS_NAMED 6

const struct policy *explain_policy(const struct explanation *explanation)
{
	return scorer_policy(explanation->scores->scorer);
}

static const struct job *job_of(const struct explanation *explanation,
				const struct explained *side)
{
	return &explanation->fit->model->jobs[side->job];
}

struct label explain_name(const struct explanation *explanation,
			  const struct explained *side)
{
	const struct model *model = explanation->fit->model;

	return side->assoc >= 0
		       ? lookup_label(model, side->assoc)
		       : lookup_owner(model, job_of(explanation, side));
}

const char *explain_partition(const struct explanation *explanation,
			      const struct explained *side)
{
	int partition =
		side->job >= 0 ? job_of(explanation, side)->partition : -1;

	return partition >= 0
		       ? explanation->fit->model->partitions[partition].name
		       : NULL;
}

static void add_wrap(struct prose *prose, const struct explanation *explanation,
		     const struct explained *side)
{
	if (side->shown.wrapped)
		prose_sentence(
			prose,
			"The %.0f shown for job %s is %.0f wrapped around in "
			"an "
			"unsigned number, so it belongs last, not first.",
			job_of(explanation, side)->recorded->priority.value,
			job_of(explanation, side)->id, side->shown.priority);
}

static enum term largest_term(const struct shown_priority *shown)
{
	enum term largest = TERM_COUNT;

	for (enum term term = 0; term < TERM_COUNT; term++)
		if (fabs(shown->points[term]) >
		    (largest == TERM_COUNT ? 0 : fabs(shown->points[largest])))
			largest = term;
	return largest;
}

/* The term in which the job trails the best of its queue most. */
static enum term weakest_term(const struct explained *side)
{
	enum term weakest = TERM_COUNT;
	double widest = 0;

	for (enum term term = 0; term < TERM_COUNT; term++)
		if (side->range[term].most - side->shown.points[term] >
		    widest) {
			widest = side->range[term].most -
				 side->shown.points[term];
			weakest = term;
		}
	return weakest;
}

static void add_idle_term(struct prose *prose, enum term term, double least,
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
	enum term largest = largest_term(shown), weakest = weakest_term(side);

	if (largest == TERM_COUNT)
		return;
	if (is_equal_in_queue(side, largest))
		add_idle_term(prose, largest, side->range[largest].least_share,
			      side->range[largest].most_share,
			      "all in the queue");
	else if (shown->points[largest] > 0)
		prose_sentence(
			prose, "Its largest term is %s, with %.0f points (%s).",
			prose_term(largest), shown->points[largest],
			word_percent(shown_priority_share(shown, largest))
				.text);
	else
		prose_sentence(prose, "Its %s term costs it %.0f points.",
			       prose_term(largest), -shown->points[largest]);
	if (weakest != TERM_COUNT && side->in_queue.place > 1)
		prose_sentence(
			prose,
			"It trails most in %s, with %.0f points where the "
			"best in the queue has %.0f.",
			prose_term(weakest), shown->points[weakest],
			side->range[weakest].most);
}

static void add_place(struct prose *lead, const struct explanation *explanation,
		      const struct explained *side)
{
	const char *partition = explain_partition(explanation, side);
	const struct position_entry *position = &side->in_queue;

	if (position->field == position->competes)
		prose_add(lead, "; the input shows no other eligible job");
	else if (position->competes)
		prose_add(lead, ", which puts it %s of %zu",
			  word_ordinal(position->place).text, position->field);
	else
		prose_add(lead, ", which would put it %s of %zu",
			  word_ordinal(position->place).text,
			  position->field + 1);
	prose_add(lead, " in %s%s.", partition ? "partition " : "the queue",
		  partition ? partition : "");
}

static void word_job(struct explain_words *words,
		     const struct explanation *explanation,
		     const struct explained *side)
{
	const struct job *job = job_of(explanation, side);
	struct label name = explain_name(explanation, side);

	explain_word_obstacle(words->lead, job);
	if (job->phase >= PHASE_HELD)
		return;
	prose_sentence(words->lead, "Job %s%s%s", job->id,
		       name.text[0] ? " of " : "", name.text);
	if (isnan(side->shown.priority)) {
		prose_add(words->lead, " cannot be scored from this input.");
		return;
	}
	prose_add(words->lead, " has priority %.0f", side->shown.priority);
	add_place(words->lead, explanation, side);
	add_wrap(words->lead, explanation, side);
	if (!job->fixed_priority)
		add_terms(words->reasons, side);
}

static void word_assocs(struct prose *lead,
			const struct explanation *explanation)
{
	const struct assoc *assocs = explanation->fit->model->assocs;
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
	prose_add(lead, "%s. The %s decides which of them it gets.",
		  named < count ? ", and so on" : "",
		  one_account ? "partition of a job"
			      : "account that a job is charged to");
}

static void word_user(struct explain_words *words,
		      const struct explanation *explanation)
{
	const struct explained *side = explanation->sides;
	PROSE(lead);
	PROSE(reasons);
	struct explain_words best = { &lead, &reasons };

	if (side->assoc < 0) {
		word_job(words, explanation, side);
		prose_sentence(words->lead,
			       "It is the user's best placed job.");
		return;
	}
	if (explanation->side_count > 1) {
		word_assocs(words->lead, explanation);
		return;
	}
	explain_word_standing(words->lead, explanation, side);
	if (side->job < 0)
		return;
	word_job(&best, explanation, side);
	prose_add(words->reasons, "Its best placed job: %s %s", best.lead->text,
		  best.reasons->text);
}

/* "35183 from age, 16768 from fairshare", widest first; sign picks the side. */
static size_t add_gaps(struct prose *prose, const double *gap, double sign,
		       const char *opening)
{
	bool done[TERM_COUNT] = { false };
	size_t count = 0;

	for (enum term term = 0; term < TERM_COUNT; term++) {
		done[term] = !(sign * gap[term] >= 0.5);
		count += !done[term];
	}
	for (size_t i = 0; i < count; i++) {
		enum term widest = TERM_COUNT;

		for (enum term term = 0; term < TERM_COUNT; term++)
			if (!done[term] &&
			    (widest == TERM_COUNT ||
			     sign * gap[term] > sign * gap[widest]))
				widest = term;
		if (widest == TERM_COUNT)
			break;
		done[widest] = true;
		prose_add(prose, "%s%.0f from %s",
			  i ? prose_joint(i, count) : opening,
			  sign * gap[widest], prose_term(widest));
	}
	return count;
}

static void add_job_name(struct prose *prose,
			 const struct explanation *explanation,
			 const struct explained *side)
{
	struct label name = explain_name(explanation, side);

	prose_add(prose, "%s%s%s%s", job_of(explanation, side)->id,
		  name.text[0] ? " (" : "", name.text, name.text[0] ? ")" : "");
}

static void add_margin(struct prose *lead,
		       const struct explanation *explanation,
		       const struct explained *won,
		       const struct explained *lost)
{
	const struct lead *outcome = &explanation->outcome;

	prose_sentence(lead, "Job ");
	add_job_name(lead, explanation, won);
	prose_add(lead, "%s job ", outcome->winner >= 0 ? " leads" : " and");
	add_job_name(lead, explanation, lost);
	if (!outcome->known) {
		prose_add(lead, " cannot both be scored from this input.");
	} else if (outcome->winner < 0) {
		prose_add(lead,
			  " both have priority %.0f, so the one that was "
			  "submitted first goes first.",
			  won->shown.priority);
	} else {
		prose_add(lead, " by %.0f",
			  won->shown.priority - lost->shown.priority);
		if (outcome->term != TERM_COUNT &&
		    add_gaps(lead, outcome->gap, 1, ": "))
			add_gaps(lead, outcome->gap, -1, ", less ");
		prose_add(lead, ".");
	}
	if (outcome->term != TERM_COUNT)
		prose_sentence(lead, "The %s term decides.",
			       prose_term(outcome->term));
	else if (outcome->unexplained)
		prose_sentence(lead,
			       "The columns shown do not explain that; 'sprio "
			       "-l' shows every term, nice included.");
}

/* Where a sum is out of range, the terms do not add up to the margin. */
static void add_cut(struct prose *lead, const struct explanation *explanation,
		    const struct explained *side)
{
	const struct shown_priority *shown = &side->shown;
	double sum = 0;

	for (enum term term = 0; term < TERM_COUNT; term++)
		sum += shown->points[term];
	if ((shown->priority == 1 && sum < 0) ||
	    (shown->priority == JOB_PRIORITY_MAX && sum > JOB_PRIORITY_MAX))
		prose_sentence(lead,
			       "The terms of job %s add up to %.0f, but no "
			       "priority is %s than %.0f.",
			       job_of(explanation, side)->id, sum,
			       sum < 0 ? "lower" : "higher", shown->priority);
}

static void add_partitions(struct prose *prose,
			   const struct explanation *explanation)
{
	const struct partition *all = explanation->fit->model->partitions;
	int a = job_of(explanation, &explanation->sides[0])->partition;
	int b = job_of(explanation, &explanation->sides[1])->partition;

	if (a < 0 || b < 0 || a == b)
		return;
	prose_sentence(prose,
		       "They wait in different partitions, %s and %s, and "
		       "compete only for nodes that are in both.",
		       all[a].name, all[b].name);
	if (all[a].tier < all[b].tier || all[a].tier > all[b].tier)
		prose_sentence(
			prose,
			"There %s goes first whatever the priorities, as "
			"its PriorityTier is higher.",
			all[all[a].tier > all[b].tier ? a : b].name);
}

static void word_two_jobs(struct explain_words *words,
			  const struct explanation *explanation)
{
	const struct lead *outcome = &explanation->outcome;
	const struct explained *won = &explanation->sides[outcome->winner == 1];
	const struct explained *lost =
		&explanation->sides[outcome->winner != 1];
	enum term largest = largest_term(&won->shown);

	for (int i = 0; i < 2; i++)
		explain_word_obstacle(
			words->lead,
			job_of(explanation, &explanation->sides[i]));
	add_margin(words->lead, explanation, won, lost);
	for (int i = 0; i < 2 && outcome->term != TERM_COUNT; i++)
		add_cut(words->lead, explanation, &explanation->sides[i]);
	add_partitions(words->lead, explanation);
	for (int i = 0; i < 2; i++)
		add_wrap(words->lead, explanation, &explanation->sides[i]);
	if (!explanation->query.of_job)
		prose_sentence(words->lead,
			       "These are the two users' best placed jobs.");
	if (largest != TERM_COUNT && outcome->gap[largest] == 0 &&
	    won->shown.points[largest] > 0)
		add_idle_term(words->reasons, largest,
			      shown_priority_share(&won->shown, largest),
			      shown_priority_share(&lost->shown, largest),
			      "both");
}

static void word_factors(struct prose *lead,
			 const struct explanation *explanation)
{
	const struct lead *outcome = &explanation->outcome;
	const struct explained *won = &explanation->sides[outcome->winner == 1];
	const struct explained *lost =
		&explanation->sides[outcome->winner != 1];
	struct label first = explain_name(explanation, won);
	struct label second = explain_name(explanation, lost);

	if (!outcome->known)
		prose_add(lead, "%s and %s cannot be compared from this input.",
			  first.text, second.text);
	else if (outcome->winner < 0)
		prose_add(lead, "%s and %s are level in fairshare.", first.text,
			  second.text);
	else if (isnan(won->factor) || isnan(lost->factor))
		prose_add(lead, "%s outranks %s in fairshare.", first.text,
			  second.text);
	else
		prose_add(lead,
			  "%s outranks %s in fairshare, with a factor of %s "
			  "against %s.",
			  first.text, second.text,
			  word_factor(won->factor).text,
			  word_factor(lost->factor).text);
}

/* The rest calls a task of an array, or part of a job, by its own job id. */
static void add_job_ids(struct prose *lead,
			const struct explanation *explanation)
{
	const char *names[] = { explanation->query.subject,
				explanation->query.rival };

	for (int i = 0; i < 2 && names[i]; i++) {
		const char *id =
			job_of(explanation, &explanation->sides[i])->id;

		if (strpbrk(names[i], "_+") && strcmp(names[i], id) != 0)
			prose_sentence(lead, "Slurm lists %s under job id %s.",
				       names[i], id);
	}
}

void explain_word(struct explain_words *words,
		  const struct explanation *explanation)
{
	const struct explain_query *query = &explanation->query;

	if (query->of_job)
		add_job_ids(words->lead, explanation);
	if (explanation->outcome.by_jobs) {
		word_two_jobs(words, explanation);
		if (!query->of_job ||
		    explanation->outcome.gap[TERM_FAIRSHARE] != 0)
			explain_word_fork(words->reasons, explanation);
	} else if (query->rival) {
		word_factors(words->lead, explanation);
		explain_word_fork(words->lead, explanation);
	} else if (query->of_job) {
		word_job(words, explanation, explanation->sides);
		if (explanation->sides->assoc >= 0 &&
		    explanation->sides->shown.points[TERM_FAIRSHARE] > 0)
			explain_word_standing(words->reasons, explanation,
					      explanation->sides);
	} else {
		word_user(words, explanation);
	}
	/* Recorded priorities are facts, whatever the tree leaves out. */
	if (explain_is_estimate(explanation) &&
	    !(query->as_recorded &&
	      (query->of_job || explanation->outcome.by_jobs)))
		prose_sentence(
			words->lead, "%s",
			notes_estimate_lead(explanation->fit,
					    explain_policy(explanation)));
}
