/* What an explanation says in words of two jobs, or of two users. */
#include "config.h"

#include "cmd/explain/answer.h"

#include <math.h>

/* "35183 from age, 16768 from fairshare", widest first; sign picks the side. */
static size_t add_gaps(struct prose *prose, const double *gap, double sign,
		       const char *opening)
{
	enum term order[TERM_COUNT];
	size_t count = 0;

	for (enum term term = 0; term < TERM_COUNT; term++) {
		size_t at = count;

		if (!(sign * gap[term] >= 0.5))
			continue;
		for (; at && sign * gap[order[at - 1]] < sign * gap[term]; at--)
			order[at] = order[at - 1];
		order[at] = term;
		count++;
	}
	for (size_t i = 0; i < count; i++)
		prose_add(prose, "%s%.0f from %s",
			  i ? prose_joint(i, count) : opening,
			  sign * gap[order[i]], prose_term(order[i]));
	return count;
}

static void add_job_name(struct prose *prose, const struct explained *side)
{
	prose_add(prose, "%s", side->job_name.text);
	if (side->name.text[0])
		prose_add(prose, " (%s)", side->name.text);
}

static void add_margin(struct opening *words,
		       const struct explanation *explanation,
		       const struct explained *won,
		       const struct explained *lost)
{
	const struct lead *outcome = &explanation->outcome;
	struct prose *lead = opening_next(words);

	prose_sentence(lead, outcome->by_tier >= 0 ? "In priority alone, job "
						   : "Job ");
	add_job_name(lead, won);
	prose_add(lead, "%s job ", outcome->winner >= 0 ? " leads" : " and");
	add_job_name(lead, lost);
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
	if (outcome->by_tier >= 0)
		return;
	if (outcome->term != TERM_COUNT)
		prose_sentence(opening_next(words), "The %s term decides.",
			       prose_term(outcome->term));
	else if (outcome->unexplained)
		prose_sentence(opening_next(words),
			       "The columns shown do not explain that; 'sprio "
			       "-l' shows every term, nice included.");
}

/* Where a sum is out of range, the terms do not add up to the margin. */
static void add_cut(struct prose *lead, const struct explained *side)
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
			       side->job_name.text, sum,
			       sum < 0 ? "lower" : "higher", shown->priority);
}

static void add_tier(struct opening *words,
		     const struct explanation *explanation)
{
	const struct lead *outcome = &explanation->outcome;

	if (outcome->by_tier >= 0)
		prose_sentence(
			opening_next(words),
			"Job %s goes before job %s whatever the priorities, as "
			"it "
			"waits in partition %s, which has the same nodes and a "
			"higher PriorityTier.",
			explanation->sides[outcome->by_tier].job_name.text,
			explanation->sides[!outcome->by_tier].job_name.text,
			explanation->model->partitions[outcome->tier_partition]
				.name);
}

static void add_partitions(struct opening *words,
			   const struct explanation *explanation)
{
	const struct partition *all = explanation->model->partitions;
	int a = explanation->sides[0].row->partition;
	int b = explanation->sides[1].row->partition;
	struct prose *prose;

	if (a < 0 || b < 0 || a == b || explanation->outcome.by_tier >= 0)
		return;
	prose = opening_next(words);
	prose_sentence(prose,
		       "They wait in different partitions, %s and %s, and "
		       "compete only for nodes that are in both",
		       all[a].name, all[b].name);
	if (all[a].tier < all[b].tier || all[a].tier > all[b].tier)
		prose_add(
			prose,
			"; there %s goes first, as its PriorityTier is higher",
			all[all[a].tier > all[b].tier ? a : b].name);
	prose_add(prose, ".");
}

static void word_two_jobs(struct opening *words,
			  const struct explanation *explanation)
{
	const struct lead *outcome = &explanation->outcome;
	const struct explained *sides = explanation->sides;
	const struct explained *won = &sides[outcome->winner == 1];
	const struct explained *lost = &sides[outcome->winner != 1];
	enum term largest = explain_largest_term(&won->shown);

	for (int i = 0; i < 2; i++)
		explain_word_obstacle(words, explanation, &sides[i]);
	add_tier(words, explanation);
	add_margin(words, explanation, won, lost);
	for (int i = 0; i < 2; i++)
		explain_word_wrap(words, &sides[i]);
	add_partitions(words, explanation);
	for (int i = 0; i < 2 && outcome->term != TERM_COUNT; i++)
		add_cut(&words->reasons, &sides[i]);
	if (!explanation->query.of_job)
		prose_sentence(opening_next(words),
			       "These are the two users' best placed jobs.");
	if (largest != TERM_COUNT && outcome->gap[largest] == 0 &&
	    won->shown.points[largest] > 0)
		explain_word_idle_term(
			&words->reasons, largest,
			shown_priority_share(&won->shown, largest),
			shown_priority_share(&lost->shown, largest), "both");
	if (outcome->term == TERM_TURN)
		explain_word_turn(&words->reasons, explanation, lost);
}

static void word_factors(struct prose *lead,
			 const struct explanation *explanation)
{
	const struct lead *outcome = &explanation->outcome;
	const struct explained *won = &explanation->sides[outcome->winner == 1];
	const struct explained *lost =
		&explanation->sides[outcome->winner != 1];
	const char *first = won->name.text, *second = lost->name.text;

	if (!outcome->known)
		prose_add(lead, "%s and %s cannot be compared from this input.",
			  first, second);
	else if (outcome->winner < 0)
		prose_add(lead, "%s and %s are level in fairshare.", first,
			  second);
	else if (isnan(won->factor) || isnan(lost->factor))
		prose_add(lead, "%s outranks %s in fairshare.", first, second);
	else
		prose_add(lead,
			  "%s outranks %s in fairshare, with a factor of %s "
			  "against %s.",
			  first, second, word_factor(won->factor).text,
			  word_factor(lost->factor).text);
}

void explain_word_pair(struct opening *words,
		       const struct explanation *explanation)
{
	if (!explanation->outcome.by_jobs) {
		word_factors(opening_next(words), explanation);
		explain_word_fork(words, explanation);
		return;
	}
	word_two_jobs(words, explanation);
	words->room = 0;
	if (!explanation->query.of_job ||
	    explanation->outcome.gap[TERM_FAIRSHARE] != 0)
		explain_word_fork(words, explanation);
}
