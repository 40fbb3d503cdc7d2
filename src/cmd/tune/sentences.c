#include "config.h"

#include "cmd/tune/answer.h"

#include <math.h>

#include "util/array.h"

const char *aim_phrase(enum aim aim)
{
	static const char *const phrases[AIM_COUNT] = {
		[AIM_FIRST_JOB] = "the wait of a user's first job",
		[AIM_LIGHT] = "the wait of light accounts",
		[AIM_WIDE] = "the wait of wide jobs",
		[AIM_MEAN] = "the mean wait",
		[AIM_SHARES] = "the share error",
		[AIM_LONGEST] = "the longest wait",
		[AIM_UTILIZATION] = "utilisation",
	};

	return phrases[aim];
}

static struct phrase word_figure(enum aim aim, double value)
{
	if (aim_is_wait(aim))
		return word_span(value);
	return aim == AIM_SHARES ? word_amount(round(1000 * value) / 1000)
				 : word_percent(value);
}

static void say_move(struct prose *prose, enum aim aim, double before,
		     double after)
{
	prose_add(prose, "from %s to %s", word_figure(aim, before).text,
		  word_figure(aim, after).text);
}

static const char *unseen_work(const struct tuning *tuning)
{
	return tuning_is_of_log(tuning) ? "the later half of the log"
					: "fresh runs";
}

void tuning_say_changes(struct prose *prose, const struct policy *today,
			const struct policy *new)
{
	size_t count = policy_change_count(today, new), said = 0;
	const struct setting *setting;
	char value[POLICY_TEXT_MAX + 1];

	for (size_t i = 0; (setting = setting_at(i)); i++)
		if (policy_changes(today, new, setting))
			prose_add(prose, "%s%s=%s", prose_joint(said++, count),
				  setting->name,
				  *policy_get(new, setting, value) ? value
								   : "\"\"");
}

static void say_costs(struct prose *prose, const struct tuning *tuning)
{
	const struct simulation *judged = &tuning->judged;
	size_t loser = tuning->comparison.loser, count = 0, said = 0;
	char label[GROUP_LABEL_MAX];

	for (int aim = 0; aim < AIM_COUNT; aim++)
		count += aim_loss(judged, 1, aim) >= 1;
	prose_sentence(prose,
		       count ? "The price: "
			     : "No other overall figure gets noticeably worse");
	for (int aim = 0; aim < AIM_COUNT; aim++) {
		if (!(aim_loss(judged, 1, aim) >= 1))
			continue;
		prose_add(prose, "%s%s %s", prose_joint(said, count),
			  aim_phrase(aim), said ? "" : "goes ");
		say_move(prose, aim, aim_value(judged, 0, aim),
			 aim_value(judged, 1, aim));
		said++;
	}
	if (loser != GROUP_ALL) {
		size_t index = measure_index(loser, MEASURE_MEAN_WAIT);

		prose_add(prose, "; %s pays most, with a mean wait that goes ",
			  simulation_group_label(judged, loser, label));
		say_move(prose, AIM_MEAN,
			 simulation_estimate(judged, 0, index).mean,
			 simulation_estimate(judged, 1, index).mean);
	}
	prose_add(prose, ".");
}

static void say_certainty(struct prose *prose, const struct tuning *tuning)
{
	const struct simulation *judged = &tuning->judged;
	enum aim goal = tuning->aims.goal;
	struct estimate by =
		simulation_difference(judged, 1, aim_index(judged, goal));

	if (judged->run_count == 1)
		prose_sentence(prose, "That is one run, which could be chance");
	else
		prose_sentence(
			prose,
			"The gain shows in %zu of %zu runs, and is sure to "
			"within %s either way",
			tuning_runs_won(tuning), judged->run_count,
			word_figure(goal, by.margin).text);
	if (tuning->whole.recorded &&
	    simulation_trust(&tuning->whole) == TRUST_POOR)
		prose_add(prose,
			  "; but the model fits this site's recorded waits "
			  "poorly, so do not rely on it");
	prose_add(prose, ".");
}

static void say_improvement(struct prose *prose, const struct tuning *tuning)
{
	const struct policy *today = &tuning->pair[0].rules.policy;
	const struct policy *new = &tuning->pair[1].rules.policy;
	enum aim goal = tuning->aims.goal;
	double before = aim_value(&tuning->judged, 0, goal);
	double after = aim_value(&tuning->judged, 1, goal);

	prose_sentence(prose, new->plugin == today->plugin
				      ? "Set "
				      : "With priority/ticket, set ");
	tuning_say_changes(prose, today, new);
	prose_add(prose,
		  ". On %s, which the search did not see, that cuts %s by "
		  "%.0f%%, ",
		  unseen_work(tuning), aim_phrase(goal),
		  100 * (1 - after / before));
	say_move(prose, goal, before, after);
	prose_add(prose, ".");
	say_costs(prose, tuning);
	say_certainty(prose, tuning);
}

static void say_no_figure(struct prose *prose, const struct tuning *tuning)
{
	static const char *const lacks[AIM_GOAL_COUNT] = {
		[AIM_FIRST_JOB] = "every job comes while its user has another",
		[AIM_LIGHT] = "no job comes from a light account",
		[AIM_WIDE] = "no job is wide; see --wide",
		[AIM_MEAN] = "no job starts",
		[AIM_SHARES] = "no two accounts always wait; see --saturate",
	};

	prose_sentence(prose,
		       "Keep today's policy, or choose another --goal: %s "
		       "cannot be measured on %s, where %s.",
		       aim_phrase(tuning->aims.goal),
		       tuning_is_of_log(tuning) ? unseen_work(tuning)
						: "this work",
		       lacks[tuning->aims.goal]);
}

static void say_nothing_beats(struct prose *prose, const struct tuning *tuning)
{
	size_t tried = tuning->search.simulation.variant_count - 1;

	prose_sentence(prose,
		       "Keep today's policy: nothing beats it on %s within "
		       "the bounds.",
		       aim_phrase(tuning->aims.goal));
	if (tuning->outcome == OUTCOME_NONE_FOUND)
		prose_sentence(prose,
			       "None of the %zu policies that were tried "
			       "both gains enough and keeps them.",
			       tried);
	else
		prose_sentence(
			prose,
			"Of %zu policies, those that did best in the search "
			"failed on work that it had not seen.",
			tried);
}

void tuning_say_outcome(struct prose *prose, const struct tuning *tuning)
{
	const struct simulation *all =
		tuning_is_of_log(tuning) ? &tuning->whole : &tuning->judged;
	enum aim goal = tuning->aims.goal;

	switch (tuning->outcome) {
	case OUTCOME_IMPROVED:
		say_improvement(prose, tuning);
		return;
	case OUTCOME_NO_QUEUE:
		prose_sentence(prose,
			       "Nothing is to be gained: these jobs form no "
			       "queue to speak of. Their mean wait under "
			       "today's policy is %s.",
			       word_span(aim_value(all, 0, AIM_MEAN)).text);
		break;
	case OUTCOME_NO_NEED:
		prose_sentence(
			prose,
			"No gain could be shown: under today's policy "
			"%s is only %s%s.",
			aim_phrase(goal),
			word_figure(goal, aim_value(&tuning->judged, 0, goal))
				.text,
			tuning_is_of_log(tuning)
				? " in the later half of the log, where a "
				  "choice would be judged"
				: "");
		break;
	case OUTCOME_NO_FIGURE:
		say_no_figure(prose, tuning);
		return;
	case OUTCOME_TOO_SHORT:
		prose_sentence(prose,
			       "Keep today's policy, or give a longer log: the "
			       "search needs %d jobs, and its judgement %d "
			       "more that come later.",
			       TUNING_JOBS_MIN, TUNING_JOBS_MIN);
		return;
	case OUTCOME_TOO_QUIET:
		prose_sentence(
			prose,
			"Keep today's policy, or give more work: in the part "
			"that the search saw, %s is too small or too rare to "
			"tell policies apart.",
			aim_phrase(goal));
		return;
	default:
		say_nothing_beats(prose, tuning);
	}
	if (tuning->whole.recorded &&
	    simulation_trust(&tuning->whole) == TRUST_POOR)
		prose_sentence(prose, "But the model fits this site's recorded "
				      "waits poorly, so do not rely on that.");
}

void tuning_say_bounds(struct prose *prose, const struct aims *aims)
{
	size_t count = 0, said = 0;

	for (int aim = 0; aim < AIM_COUNT; aim++)
		count += isfinite(aims->bounds[aim]) != 0;
	prose_sentence(prose, count ? "Against today's, a policy may worsen "
				    : "No figure has a bound");
	for (int aim = 0; aim < AIM_COUNT; aim++) {
		double bound = aims->bounds[aim];

		if (isfinite(bound))
			prose_add(prose, "%s%s by %g%s",
				  prose_joint(said++, count), aim_phrase(aim),
				  aim == AIM_SHARES ? bound : 100 * bound,
				  aim_is_wait(aim)    ? "%"
				  : aim == AIM_SHARES ? ""
						      : " points");
	}
	prose_add(prose, count ? " at most; --bound moves these bounds." : ".");
}

void tuning_say_rejection(struct prose *prose, const struct tuning *tuning,
			  const struct rejection *rejection)
{
	prose_sentence(prose, "Rejected: ");
	tuning_say_changes(
		prose, &tuning->pair[0].rules.policy,
		&tuning->search.variants[rejection->variant].rules.policy);
	if (rejection->cause == REJECTED_STRANDS_JOBS) {
		prose_add(prose, ", as more jobs would never start.");
	} else if (rejection->in_resamples) {
		prose_add(prose, ", as %s passes its bound over all the runs.",
			  aim_phrase(rejection->aim));
	} else if (isnan(rejection->after)) {
		prose_add(prose, ", as %s cannot be measured then.",
			  aim_phrase(rejection->aim));
	} else {
		prose_add(prose, ", as %s%s goes ",
			  rejection->in_whole_log ? "over the whole log " : "",
			  aim_phrase(rejection->aim));
		say_move(prose, rejection->aim, rejection->before,
			 rejection->after);
		prose_add(prose, rejection->cause == REJECTED_BOUND
					 ? ", past its bound."
					 : ", which is no sure gain.");
	}
}

static double searched_points(const struct policy *policy)
{
	return policy->weight[TERM_FAIRSHARE] + policy->weight[TERM_AGE] +
	       policy->weight[TERM_JOB_SIZE] + policy->turn_weight;
}

void tuning_say_outweighed(struct prose *prose, const struct tuning *tuning)
{
	static const enum term kept[] = { TERM_QOS, TERM_PARTITION,
					  TERM_ASSOC };
	const struct policy *today = &tuning->pair[0].rules.policy;
	double points = searched_points(
		&tuning->pair[tuning_after(tuning)].rules.policy);

	for (size_t i = 0; i < COUNT_OF(kept); i++)
		if (today->weight[kept[i]] > searched_points(today) &&
		    today->weight[kept[i]] <= points)
			prose_sentence(
				prose,
				"%s outweighs fairshare, age, size and "
				"turns together today, and no longer would.",
				setting_of_weight(kept[i])->name);
}
