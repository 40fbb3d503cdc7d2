/* What a history says in words. */
#include "config.h"

#include "cmd/history/answer.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "analysis/lookup.h"
#include "core/setting.h"

/* How many accounts a sentence names. */
#define NAMED_MAX 3

/* A log whose users have less of today's usage than this is suspect. */
#define LOGGED_ENOUGH 0.5

/* So is one whose jobs span less of the period than this. */
#define SPANNED_ENOUGH 0.9

const char *history_verdict_words(enum share_verdict verdict)
{
	static const char *const words[] = {
		[SHARE_GOT] = "got its share",
		[SHARE_ASKED_FOR_LESS] = "asked for less",
		[SHARE_GIVEN_LESS] = "was given less",
	};

	return words[verdict];
}

const char *history_unit_words(enum share_unit unit)
{
	static const char *const words[] = { "billing", "GPU-hours",
					     "CPU-hours" };

	return words[unit];
}

bool history_is_party(const struct history *history, int row)
{
	return !assoc_is_unseen(&history->model->assocs[row]) &&
	       (history->rows[row].entitled > 0 ||
		history->rows[row].delivered > 0);
}

static size_t count_verdicts(const struct history *history,
			     enum share_verdict verdict)
{
	size_t count = 0;

	for (size_t i = 0; i < history->top.count; i++)
		count +=
			history_is_party(history, history->top.items[i]) &&
			history->rows[history->top.items[i]].verdict == verdict;
	return count;
}

static void tell_shortfall(struct prose *lead, const struct history *history,
			   int at)
{
	const struct history_row *row = &history->rows[at];

	prose_add(lead, "%s (%s for a share of %s",
		  lookup_label(history->model, at).text,
		  word_percent(row->delivered).text,
		  word_percent(row->entitled).text);
	if (row->verdict == SHARE_GIVEN_LESS)
		prose_add(lead, ", waiting under it for %s",
			  word_span(row->waited_under_share_secs).text);
	prose_add(lead, ")");
}

static void tell_verdict(struct prose *lead, const struct history *history,
			 enum share_verdict verdict, const char *opening)
{
	size_t count = count_verdicts(history, verdict), told = 0;
	size_t parts = count > NAMED_MAX ? NAMED_MAX + 1 : count;

	if (!count)
		return;
	prose_sentence(lead, "%s", opening);
	for (size_t i = 0; i < history->top.count && told < NAMED_MAX; i++) {
		int row = history->top.items[i];

		if (!history_is_party(history, row) ||
		    history->rows[row].verdict != verdict)
			continue;
		prose_add(lead, "%s", prose_joint(told++, parts));
		tell_shortfall(lead, history, row);
	}
	if (count > told)
		prose_add(lead, " and %zu more", count - told);
	prose_add(lead, ".");
}

static void tell_hours(struct prose *lead, const struct history *history)
{
	const double *hours = history->rows[0].hours;
	bool gpus = hours[UNIT_GPU] > 0, cpus = hours[UNIT_CPU] > 0;

	prose_sentence(lead, "From %s to %s jobs used ",
		       word_date(history->request.from).text,
		       word_date(history->request.to).text);
	if (gpus)
		prose_add(lead, "%s GPU-hours%s",
			  word_amount(hours[UNIT_GPU]).text,
			  cpus ? " and " : "");
	if (cpus)
		prose_add(lead, "%s CPU-hours",
			  word_amount(hours[UNIT_CPU]).text);
	prose_add(lead, gpus || cpus ? "." : "nothing.");
}

static bool lacks_users(const struct history *history)
{
	return history->unlogged_usage > 1 - LOGGED_ENOUGH;
}

/* Whether a saved log may leave out a good part of the period. */
static bool lacks_days(const struct history *history)
{
	const struct history_request *request = &history->request;

	return isnan(request->complete_from) &&
	       fmin(request->to, history->log_to) -
			       fmax(request->from, history->log_from) <
		       SPANNED_ENOUGH * (request->to - request->from);
}

static size_t count_judged(const struct history *history)
{
	size_t count = 0;

	for (size_t i = 0; i < history->top.count; i++) {
		int at = history->top.items[i];

		count += history_is_party(history, at) &&
			 history->rows[at].entitled > 0 &&
			 !isnan(history->rows[at].delivered);
	}
	return count;
}

static void tell_unjudged(struct prose *lead, const struct history *history)
{
	const struct history_row *root = &history->rows[0];

	if (!isnan(root->delivered))
		prose_sentence(lead,
			       "The input has %s shares, so what each account "
			       "was entitled to is unknown.",
			       history->today_count ? "too few" : "no");
	else if (root->hours[UNIT_CPU] > 0 || root->hours[UNIT_GPU] > 0)
		prose_sentence(lead,
			       "Ordinary work has no %s, so nothing can be set "
			       "against the shares; see --measure.",
			       history_unit_words(history->request.unit));
}

void history_lead(struct prose *lead, const struct history *history)
{
	size_t got = count_verdicts(history, SHARE_GOT);
	size_t judged = count_judged(history);

	tell_hours(lead, history);
	if (lacks_days(history))
		prose_sentence(lead, "But the log's jobs span only %s to %s.",
			       word_date(history->log_from).text,
			       word_date(history->log_to).text);
	if (!judged) {
		tell_unjudged(lead, history);
		return;
	}
	prose_sentence(lead, "By %s, %zu of %zu top-level account%s got %s.",
		       history_unit_words(history->request.unit), got, judged,
		       prose_plural(judged),
		       got == 1 ? "its share" : "their share");
	tell_verdict(lead, history, SHARE_GIVEN_LESS, "Given less: ");
	tell_verdict(lead, history, SHARE_ASKED_FOR_LESS, "Asked for less: ");
	if (lacks_users(history))
		prose_sentence(lead,
			       "The log may be incomplete; see the notes.");
}

static void tell_reach(struct prose *lead, const struct history *history)
{
	const struct past_standings *past = &history->past;

	if (isinf(past->needed_from))
		prose_sentence(lead,
			       "Usage here neither decays nor is reset, so "
			       "the log must reach back to when "
			       "accounting began");
	else
		prose_sentence(lead,
			       "For that the log must reach back to %s, %s",
			       word_date(past->needed_from).text,
			       past->since_reset ? "the last reset"
						 : "seven half-lives earlier");
	if (past->log_is_short && history->log_from <= past->needed_from)
		prose_add(lead,
			  "; it has no job that ended before %s, and any that "
			  "did is missing from these figures.",
			  word_date(history->first_end).text);
	else if (past->log_is_short)
		prose_add(lead,
			  "; its first job started on %s, and whatever ran "
			  "before is missing from these figures.",
			  word_date(history->log_from).text);
	else
		prose_add(lead, ", and it does.");
}

void history_past_lead(struct prose *lead, const struct history *history)
{
	prose_sentence(lead,
		       "These are the usage and the standings on %s under %s, "
		       "rebuilt from the log with today's shares and accounts.",
		       word_date(history->request.at).text,
		       algorithm_name(history->policy->algorithm));
	tell_reach(lead, history);
	if (history->request.at > history->log_to &&
	    isnan(history->request.complete_from))
		prose_sentence(lead,
			       "The log ends on %s, and nothing is taken "
			       "to have run after that.",
			       word_date(history->log_to).text);
}

/* A name in --preemptible that set nothing apart may be mistyped. */
static void note_unmet(struct notes *notes, const struct history *history)
{
	const char *name = history->request.preemptible;

	while (name && *name && strcmp(name, "none") != 0) {
		size_t length = strcspn(name, ","), i = 0;

		while (i < history->apart_count &&
		       (strncasecmp(history->apart[i], name, length) != 0 ||
			history->apart[i][length]))
			i++;
		if (i == history->apart_count)
			notes_add(notes,
				  "--preemptible: no job of the log has the "
				  "QOS or partition '%.*s'.",
				  (int)length, name);
		name += length + (name[length] == ',');
	}
}

static void note_apart(struct notes *notes, const struct history *history)
{
	PROSE(names);

	note_unmet(notes, history);
	for (size_t i = 0; i < history->apart_count; i++)
		prose_add(&names, "%s%s", prose_joint(i, history->apart_count),
			  history->apart[i]);
	if (history->apart_count)
		notes_add(notes,
			  "Work in %s is preemptible. It counts in the hours, "
			  "but not in the shares delivered or the waits.",
			  names.text);
	if (history->preempted && !history->request.preemptible)
		notes_add(notes,
			  "%zu run%s that count%s as ordinary work ended by "
			  "preemption. --preemptible names the QOS or "
			  "partitions to set apart.",
			  history->preempted, prose_plural(history->preempted),
			  history->preempted == 1 ? "s" : "");
}

static void note_log(struct notes *notes, const struct history *history)
{
	if (lacks_users(history))
		notes_add(notes,
			  "Users with %s of today's usage have no job in the "
			  "log. Unless they did not run then, list it again "
			  "with sacct -a, as an operator.",
			  word_percent(history->unlogged_usage).text);
	if (history->running)
		notes_add(notes,
			  "%zu job%s had not ended, and count%s up to when the "
			  "log was listed.",
			  history->running, prose_plural(history->running),
			  history->running == 1 ? "s" : "");
	if (!history->knows_waits)
		notes_add(notes, "The waits are unknown, and with them whether "
				 "an account asked for less or was given less: "
				 "sacct needs the column Eligible.");
	else if (history->trace->undated_count)
		notes_add(notes,
			  "Left out of the waits, for want of a time of "
			  "submission: %zu job%s.",
			  history->trace->undated_count,
			  prose_plural(history->trace->undated_count));
	if (history->trace->guessed_unit)
		notes_add(notes, "The log's times were taken for %s.",
			  history->trace->guessed_unit);
	if (history->unplaced)
		notes_add(notes,
			  "Left out, for want of a start time: %zu job%s.",
			  history->unplaced, prose_plural(history->unplaced));
	if (history->unbilled)
		notes_add(notes,
			  "The log has no billing for %zu job%s, so CPUs stand "
			  "for it, or GPUs where it has no CPUs either. That "
			  "is wrong under TRESBillingWeights; sacct has the "
			  "billing in AllocTRES.",
			  history->unbilled, prose_plural(history->unbilled));
	if (isnan(history->rows[0].hours[UNIT_GPU]))
		notes_add(notes, "GPU-hours are unknown: sacct shows them in "
				 "AllocTRES, if AccountingStorageTRES has "
				 "gres/gpu.");
}

static void note_tree(struct notes *notes, const struct history *history)
{
	size_t gone = 0;

	if (!history->today_count) {
		notes_add(notes,
			  "For shares, give the output of sshare -a -l -m "
			  "-P too.");
		return;
	}
	for (size_t i = history->today_count; i < history->model->assoc_count;
	     i++)
		gone += !history->model->assocs[i].user;
	notes_add(notes,
		  "Entitlements are today's shares, as parts of the whole "
		  "cluster. %s of one counts as getting it. An account waits "
		  "under its share while it has a job waiting, for whatever "
		  "reason, and holds less than its part of all that is in use.",
		  word_percent(SHARE_ENOUGH).text);
	if (gone)
		notes_add(notes,
			  "The tree lacks %zu account%s of the log, so "
			  "what they were entitled to is unknown.",
			  gone, prose_plural(gone));
	if (fit_guesses_tree(history->fit))
		notes_on_estimate(notes, history->fit);
}

void history_notes(struct notes *notes, const struct history *history)
{
	note_log(notes, history);
	note_apart(notes, history);
	note_tree(notes, history);
	if (!history->past.model)
		return;
	if (!policy_stated(history->policy, "PriorityDecayHalfLife") &&
	    !fit_knows_setting(history->fit, "PriorityDecayHalfLife"))
		notes_add(
			notes,
			"The input does not give PriorityDecayHalfLife, so %s "
			"is assumed; --set says otherwise.",
			word_span(history->policy->half_life_secs).text);
	if (history->past.unknown_qos)
		notes_add(notes,
			  "The input does not give the UsageFactor of the QOS "
			  "%s, so 1 is assumed; sacctmgr -P show qos has it.",
			  history->past.unknown_qos);
	notes_on_input(notes, history->fit);
}
