/* The sentences that open an answer: who starves, wins and loses, what was not
 * simulated, and how far the log bears the model out. */
#include "config.h"

#include "render/simulation/answer.h"

#include <math.h>

#include "util/array.h"

#define LABELS_NAMED_MAX 3

static const struct {
	const char *name;
	size_t group, index; /* a measure of that group, or else a total */
} waits[] = {
	{ "the mean wait", GROUP_ALL, MEASURE_MEAN_WAIT },
	{ "the wait of a user's first job", SIZE_MAX, TOTAL_FIRST_JOB_WAIT },
	{ "the wait of light accounts", GROUP_LIGHT, MEASURE_MEAN_WAIT },
	{ "the wait of wide jobs", GROUP_WIDE, MEASURE_MEAN_WAIT },
	{ "the longest wait", GROUP_ALL, MEASURE_MAX_WAIT },
};

static size_t wait_index(size_t wait)
{
	return waits[wait].group == SIZE_MAX
		       ? waits[wait].index
		       : measure_index(waits[wait].group, waits[wait].index);
}

static struct phrase span_of(const struct simulation *simulation,
			     size_t variant, size_t index)
{
	return word_span(simulation_estimate(simulation, variant, index).mean);
}

static const char *label_of(const struct simulation *simulation, size_t variant)
{
	const char *label = simulation->variants[variant].label;

	return variant || simulation->variants[0].step_at ? label
							  : "the baseline";
}

static void say_starved(struct prose *prose,
			const struct simulation *simulation,
			const struct starvation *starved)
{
	char buffer[GROUP_LABEL_MAX];
	const char *who =
		simulation_assoc_label(simulation, starved->assoc, buffer);

	prose_sentence(prose, "Under %s, %s starves: ",
		       label_of(simulation, starved->variant), who);
	if (isinf(starved->wait_secs)) {
		prose_add(
			prose,
			"a limit keeps %.0f job%s of this user or others from "
			"ever starting that can start under %s.",
			starved->stuck_jobs,
			prose_plural((size_t)starved->stuck_jobs),
			label_of(simulation, starved->other));
		return;
	}
	prose_add(prose, "the longest wait is %s",
		  word_span(starved->wait_secs).text);
	if (starved->other != starved->variant)
		prose_add(prose, ", against %s under %s",
			  word_span(starved->other_secs).text,
			  label_of(simulation, starved->other));
	prose_add(prose, ".");
	if (starved->remedy[0])
		prose_sentence(
			prose,
			"Setting %s ends that: the longest wait is then %s.",
			starved->remedy, word_span(starved->remedy_secs).text);
	else if (starved->tried_remedies)
		prose_sentence(prose, "Neither more weight for age nor the "
				      "starvation guard ends that.");
}

static void say_others_starve(struct prose *prose, const struct simulated *of)
{
	size_t count = of->comparison->starved_count - 1;

	if (count > LABELS_NAMED_MAX) {
		prose_sentence(prose,
			       "Somebody starves under %zu more policies.",
			       count);
		return;
	}
	prose_sentence(prose, "Somebody also starves under ");
	for (size_t i = 0; i < count; i++)
		prose_add(prose, "%s%s", prose_joint(i, count),
			  label_of(of->simulation,
				   of->comparison->starved[i + 1].variant));
	prose_add(prose, ".");
}

/* Returns whether any wait moves that way. */
static bool say_changes(struct prose *prose, const struct simulated *of,
			int direction, const char *opening)
{
	const struct simulation *simulation = of->simulation;
	size_t rival = of->comparison->rival, moved[COUNT_OF(waits)], count = 0;

	for (size_t i = 0; i < COUNT_OF(waits); i++)
		if (comparison_change(simulation, rival, wait_index(i)) ==
		    direction)
			moved[count++] = i;
	for (size_t i = 0; i < count; i++)
		prose_add(
			prose, "%s%s%s from %s to %s", i ? "" : opening,
			prose_joint(i, count), waits[moved[i]].name,
			span_of(simulation, 0, wait_index(moved[i])).text,
			span_of(simulation, rival, wait_index(moved[i])).text);
	return count;
}

static void say_owner(struct prose *prose, const struct simulated *of,
		      size_t group, const char *verb)
{
	size_t index = measure_index(group, MEASURE_MEAN_WAIT);
	char label[GROUP_LABEL_MAX];

	if (group != GROUP_ALL)
		prose_sentence(
			prose,
			"%s %s most: the mean wait there goes from %s to %s.",
			simulation_group_label(of->simulation, group, label),
			verb, span_of(of->simulation, 0, index).text,
			span_of(of->simulation, of->comparison->rival, index)
				.text);
}

void simulation_say_outcome(struct prose *prose, const struct simulated *of)
{
	const struct simulation *simulation = of->simulation;
	const struct policy_comparison *comparison = of->comparison;

	if (simulation->variant_count < 2)
		return;
	if (comparison->starved_count)
		say_starved(prose, simulation, comparison->starved);
	if (comparison->starved_count > 1)
		say_others_starve(prose, of);

	const char *rival = label_of(simulation, comparison->rival);

	if (simulation->variant_count > 2)
		prose_sentence(prose,
			       "Of the %zu other policies%s, %s has the "
			       "shortest mean wait.",
			       simulation->variant_count - 1,
			       comparison->starved_count
				       ? ", leaving aside any that starve"
				       : "",
			       rival);
	prose_sentence(prose, "Against %s%s, %s", label_of(simulation, 0),
		       simulation->run_count == 1 ? " and in this one run" : "",
		       rival);

	bool wins = say_changes(prose, of, -1, " cuts ");

	if (!say_changes(prose, of, 1, wins ? "; it raises " : " raises "))
		prose_add(prose, wins ? "; no overall wait clearly rises"
				      : " makes no clear difference to the "
					"overall waits");
	prose_add(prose, ".");
	say_owner(prose, of, comparison->winner, "wins");
	say_owner(prose, of, comparison->loser, "loses");
}

void simulation_say_unfollowed(struct prose *prose,
			       const struct workload *workload)
{
	for (size_t i = 0; i < workload->unfollowed_count; i++)
		prose_add(prose, "%s%s%s",
			  i ? "; " : "The simulation does not follow: ",
			  workload->unfollowed[i],
			  i + 1 == workload->unfollowed_count ? "." : "");
}

void simulation_say_trust(struct prose *prose,
			  const struct simulation *simulation)
{
	static const char *const advice[] = {
		[TRUST_GOOD] =
			"The model fits this site well: its waits can be "
			"taken as estimates.",
		[TRUST_FAIR] = "The model fits this site roughly: trust which "
			       "policy does better, but not the hours.",
		[TRUST_POOR] =
			"The model fits this site poorly, so do not rely "
			"on these figures: check the cluster, the policy "
			"and the limits against those that ran.",
		[TRUST_UNTESTED] =
			"The log has too few jobs, or too little waiting, "
			"to tell how far the model can be trusted.",
	};
	size_t index = measure_index(GROUP_ALL, MEASURE_MEAN_WAIT);

	if (!simulation->recorded)
		return;

	double agreement = simulation_value(simulation, 0, 0, TOTAL_AGREEMENT);

	prose_add(prose, "The log records a mean wait of %s, and %s gives %s",
		  word_span(simulation->recorded[index]).text,
		  simulation->variant_count > 1 ? label_of(simulation, 0)
						: "the simulation",
		  span_of(simulation, 0, index).text);
	if (!isnan(agreement))
		prose_add(prose, "; job by job their rank correlation is %.2f",
			  agreement);
	prose_add(prose, ". %s", advice[simulation_trust(simulation)]);
}
