#include "config.h"

#include "cmd/replay/answer.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/lookup.h"
#include "core/setting.h"
#include "render/output/prose.h"
#include "render/output/text.h"
#include "util/array.h"

void replay_say(struct notes *to, const char *format, ...)
{
	va_list args;

	va_start(args, format);

	char *text = text_format(format, args);
	va_end(args);
	if (!text)
		to->out->failed = true;
	else if (to->json)
		out_json_string(to->json, NULL, text);
	else
		output_paragraph(to->out, "%s", text);
	free(text);
}

bool replay_knows_algorithm(const struct replay *replay)
{
	return replay->fit->algorithm != BASIS_DEFAULT;
}

static enum basis basis_of_rule(const struct fit *fit, const char *name,
				enum term first, enum term last)
{
	for (enum term term = first; term <= last; term++)
		if (fit->rule[term] == BASIS_INFERRED)
			return BASIS_INFERRED;
	return policy_stated(fit->policy, name) ? BASIS_STATED : BASIS_DEFAULT;
}

/* BASIS_DEFAULT for one that is not worth showing. */
static enum basis basis_of(const struct replay *replay,
			   const struct setting *setting, struct bounds *bounds)
{
	const struct fit *fit = replay->fit;
	const struct policy *policy = fit->policy;
	const char *name = setting->name;

	for (int term = 0; term <= TERM_TRES; term++) {
		if (setting != setting_of_weight(term))
			continue;
		if (fit->weight[term] != BASIS_STATED)
			*bounds = fit->weight_bounds[term];
		return policy->weight[term] == 0 || replay->found.absent[term]
			       ? BASIS_DEFAULT
			       : fit->weight[term];
	}
	if (!strcmp(name, "Algorithm"))
		return fit->algorithm;
	if (!strcmp(name, "FairShareDampeningFactor"))
		return algorithm_traits(policy->algorithm)->uses_dampening
			       ? fit->dampening
			       : BASIS_DEFAULT;
	if ((!strcmp(name, "Active") && policy->active == ACTIVE_PENDING) ||
	    (!strcmp(name, "FairShareBy") && *policy->fairshare_by))
		return policy_stated(policy, name) ? BASIS_STATED
						   : BASIS_INFERRED;
	if ((!strcmp(name, "JobSize") && policy->job_size != SIZE_SLURM) ||
	    (!strcmp(name, "PriorityFavorSmall") && policy->favor_small))
		return policy_stated(policy, name) ? BASIS_STATED
						   : BASIS_INFERRED;
	if (!strcmp(name, "PriorityFlags") && policy->flags)
		return policy_stated(policy, name)
			       ? basis_of_rule(fit, name, TERM_PARTITION,
					       TERM_TRES)
			       : BASIS_INFERRED;
	if ((!strcmp(name, "Formula") && *policy->formula) ||
	    (!strcmp(name, "StarveAfter") &&
	     isfinite(policy->starve_after_secs)) ||
	    (!strcmp(name, "TurnWeight") && policy->turn_weight != 0) ||
	    (!strcmp(name, "PriorityMaxAge") && policy->weight[TERM_AGE] > 0))
		return policy_stated(policy, name) ? BASIS_STATED
						   : BASIS_DEFAULT;
	return BASIS_DEFAULT;
}

bool replay_next_setting(const struct replay *replay, size_t *cursor,
			 struct fitted_setting *fitted)
{
	const struct setting *setting;

	while ((setting = setting_at((*cursor)++))) {
		fitted->bounds = bounds_unknown();
		fitted->name = setting->name;
		fitted->basis = basis_of(replay, setting, &fitted->bounds);
		if (fitted->basis != BASIS_DEFAULT &&
		    policy_get(replay->fit->policy, setting, fitted->value) &&
		    *fitted->value)
			return true;
	}
	return false;
}

static void name_rivals(struct prose *prose, unsigned rivals)
{
	size_t count = 0, named = 0;

	for (int algorithm = 0; algorithm < ALGORITHM_COUNT; algorithm++)
		count += (rivals & BIT(algorithm)) != 0;
	if (!count)
		return;
	prose_sentence(prose, "They cannot tell it from ");
	for (int algorithm = 0; algorithm < ALGORITHM_COUNT; algorithm++)
		if (rivals & BIT(algorithm))
			prose_add(prose, "%s%s", prose_joint(named++, count),
				  algorithm_name(algorithm));
	prose_add(prose, ", which fit%s just as well.", count == 1 ? "s" : "");
}

static void say_match(struct prose *prose, const struct replay *replay)
{
	const struct fit *fit = replay->fit;
	const char *algorithm = algorithm_name(fit->policy->algorithm);

	if (replay->pbs)
		prose_add(prose,
			  "Each Perc follows from the shares. The tree usage "
			  "and the factor below are those of PBS's formula.");
	else if (replay->found.order_only)
		prose_add(prose,
			  "The users stand in the order that %s gives them. "
			  "Their factors depend on users who are "
			  "not shown, and are taken as recorded.",
			  algorithm);
	else if (replay->found.proves_algorithm)
		prose_add(prose,
			  "These numbers follow from this tree under the %s "
			  "algorithm.",
			  algorithm);
	else
		prose_add(prose, "These priorities follow from the jobs and "
				 "the settings.");
	prose_sentence(prose,
		       "All %zu figures that could be checked agree within "
		       "their rounding.",
		       replay->found.checked);
	name_rivals(prose, fit->rivals);
}

static void name_first_miss(struct prose *prose, const struct replay *replay)
{
	const struct model *model = replay->fit->model;
	struct comparison miss = { .name = "" };

	for (size_t i = 0; !miss.missed && i < model->assoc_count; i++)
		for (int figure = 0; !miss.missed && figure < SHARE_FIGURES;
		     figure++)
			if ((miss = replay_share(replay, i, figure)).missed)
				prose_sentence(
					prose, "The %s of %s",
					figure == SHARE_ORDER ? "best FairShare"
							      : miss.name,
					lookup_label(model, (int)i).text);
	for (size_t i = 0; !miss.missed && i < model->job_count; i++)
		for (int figure = 0; !miss.missed && replay->jobs[i].missed &&
				     figure < JOB_FIGURES;
		     figure++)
			if ((miss = replay_job(replay, i, figure)).missed)
				prose_sentence(
					prose, "The %s of job %s", miss.name,
					model->jobs[i].id ? model->jobs[i].id
							  : "?");
	if (!isnan(miss.recorded + miss.recomputed) &&
	    miss.recorded != miss.recomputed)
		prose_add(prose,
			  " is %.*f, where the rest of the input gives %s%.*f.",
			  miss.decimals > 1 ? miss.decimals : 0, miss.recorded,
			  !strcmp(miss.name, "Order") ? "at most " : "",
			  miss.decimals, miss.recomputed);
	else
		prose_add(prose, " does not fit the rest of the input.");
}

static void name_conflict(struct prose *prose, const struct conflict *conflict)
{
	prose_add(prose,
		  "The listings contradict each other: the %s is %.10g in %s "
		  "and %.10g in %s. If they were taken at different times, "
		  "replay one of them alone. ",
		  conflict->what, conflict->values[0],
		  conflict->origins[0].file, conflict->values[1],
		  conflict->origins[1].file);
}

static void say_mismatch(struct prose *prose, const struct replay *replay)
{
	const struct fit *fit = replay->fit;

	if (fit->snapshot->conflict_count)
		name_conflict(prose, fit->snapshot->conflicts);
	if (!replay->found.missed)
		return;

	prose_add(prose, "%zu of %zu figures %s not follow from the rest",
		  replay->found.missed, replay->found.checked,
		  replay->found.missed == 1 ? "does" : "do");
	if (replay_knows_algorithm(replay))
		prose_add(prose, " under %s%s",
			  algorithm_name(fit->policy->algorithm),
			  fit->algorithm == BASIS_STATED
				  ? ""
				  : ", the algorithm that comes closest");
	prose_add(prose, ".");
	name_first_miss(prose, replay);
	for (int quirk = QUIRK_FIRST_PASS; quirk <= QUIRK_STALE_LAYOUT; quirk++)
		if (replay->found.quirks[quirk])
			prose_sentence(prose, "%s", quirk_message(quirk));
}

static const char *const doubts[DOUBT_COUNT] = {
	[DOUBT_BASIC] = "The cluster runs priority/basic, which goes by the "
			"time of submission alone",
	[DOUBT_TREE_CHANGED] =
		"The tree seems to have changed since the last pass",
	[DOUBT_JOBS_ENDED] = "The results follow from RawUsage only if jobs "
			     "have ended since the last pass, and the columns "
			     "are too few to confirm that",
	[DOUBT_MORE_USERS] =
		"The factors are ranks among more users than the tree shows",
	[DOUBT_STRAY_JOBS] = "Some jobs do not fit the part of the tree that "
			     "is shown, and may belong to another part",
	[DOUBT_OTHER_USAGE] =
		"The jobs of a partition do not rank as sshare shows, as under "
		"FairShareBy, and ticket.conf is not among the inputs",
	[DOUBT_UNSEEN_PARENT] =
		"The figures do not follow unless some rows have "
		"Fairshare=parent, which only RawShares shows",
	[DOUBT_OTHER_PASS] =
		"sshare agrees with itself and so does sprio, but their "
		"fairshare differs, as when a pass falls between the two",
	[DOUBT_HIDDEN_JOBS] = "The fairshare points fit only if more users "
			      "wait than sprio lists, as with a held job or "
			      "one that sprio was told to leave out",
	[DOUBT_HIDDEN_HIGHEST] =
		"The points of partitions, QOS or associations are all lower "
		"than those shown would give, as when the one with the highest "
		"priority is hidden",
	[DOUBT_SET_BY_HAND] =
		"A job shows no terms, as when its priority is set by hand, "
		"and yet has the very priority that it would get",
	[DOUBT_QUEUE_MOVED] = "Most jobs changed while the listings were taken",
	[DOUBT_OTHER_TURNS] =
		"Most turns are not those of the queue as listed, and nothing "
		"shows that it has just changed; some jobs may be hidden, or "
		"TurnWeight be another",
	[DOUBT_NO_TREE] = "There is no share tree to recompute fairshare from",
	[DOUBT_NO_RESULTS] =
		"The input has no results of Slurm's to compare with",
	[DOUBT_HIDDEN_USERS] = "The factors depend on users who are not shown",
	[DOUBT_FEW_FIGURES] = "Too few figures depend on the algorithm to tell "
			      "whether they follow from it",
};

static void say_undetermined(struct prose *prose, const struct replay *replay)
{
	prose_add(prose, "%s.", doubts[replay->found.doubt]);
	if (replay->found.checked && !replay->found.missed)
		prose_sentence(prose,
			       "What could be checked (%zu figure%s) agrees.",
			       replay->found.checked,
			       prose_plural(replay->found.checked));
	if (replay->fit->algorithm == BASIS_INFERRED) {
		prose_sentence(prose, "The columns look like those of %s.",
			       algorithm_name(replay->fit->policy->algorithm));
		name_rivals(prose, replay->fit->rivals);
	}
}

void replay_say_verdict(struct notes *to, const struct replay *replay)
{
	PROSE(prose);

	prose_add(&prose, "Verdict: %s. ", verdict_name(replay->fit->verdict));
	if (replay->fit->verdict == VERDICT_MATCH)
		say_match(&prose, replay);
	else if (replay->fit->verdict == VERDICT_MISMATCH)
		say_mismatch(&prose, replay);
	else
		say_undetermined(&prose, replay);
	replay_say(to, "%s", prose.text);
}

void replay_render(struct output *out, const struct replay *replay)
{
	struct notes notes = { .out = out };

	if (out->format == FORMAT_JSON) {
		replay_json(out, replay);
		return;
	}
	if (out->format == FORMAT_TEXT) {
		replay_say_verdict(&notes, replay);
		replay_say_why(&notes, replay);
	} else {
		notes_add(&notes, "verdict: %s",
			  verdict_name(replay->fit->verdict));
	}
	replay_print_tables(out, replay);
	replay_say_notes(&notes, replay);
	if (out->format == FORMAT_TEXT)
		replay_say_wants(&(struct notes){ .out = out }, replay);
}
