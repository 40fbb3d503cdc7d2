#include "config.h"

#include "render/output/notes.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/lookup.h"
#include "core/setting.h"
#include "render/output/prose.h"
#include "render/output/text.h"
#include "util/suggest.h"

void notes_add(struct notes *notes, const char *format, ...)
{
	struct output *out = notes->out;
	va_list args;
	char *text;

	va_start(args, format);
	text = text_format(format, args);
	va_end(args);
	if (!text) {
		out->failed = true;
	} else if (notes->json) {
		out_json_string(notes->json, NULL, text);
	} else if (out->format == FORMAT_PARSABLE) {
		output_complain(text);
	} else {
		if (!notes->started)
			output_paragraph(out, "Notes:");
		output_item(out, "%s", text);
	}
	notes->started = true;
	free(text);
}

static void note_weights(struct notes *notes, const struct fit *fit)
{
	PROSE(list);

	for (enum term term = 0; term < TERM_WEIGHTED; term++)
		if ((fit->weight[term] == BASIS_INFERRED ||
		     fit->weight[term] == BASIS_ESTIMATED) &&
		    fit->policy->weight[term] > 0)
			prose_add(&list, "%s%s=%.0f", list.length ? ", " : "",
				  setting_of_weight(term)->name,
				  fit->policy->weight[term]);
	if (list.length)
		notes_add(
			notes,
			"Inferred from the figures, and perhaps not exact: %s. "
			"'sprio -w' would tell.",
			list.text);
}

void notes_on_assumed(struct notes *notes, const struct fit *fit)
{
	if (fit->policy->weight[TERM_AGE] > 0 && !isnan(fit->model->now) &&
	    fit->rule[TERM_AGE] != BASIS_UNKNOWN &&
	    !fit_knows_setting(fit, "PriorityMaxAge"))
		notes_add(notes, "Ages rest on Slurm's default PriorityMaxAge "
				 "of 7 days, as the input does not give it.");
}

void notes_on_input(struct notes *notes, const struct fit *fit)
{
	const char *name = algorithm_name(fit->policy->algorithm);

	for (size_t i = 0; i < fit->snapshot->note_count; i++)
		notes_add(notes, "%s", fit->snapshot->notes[i]);
	if (fit->verdict == VERDICT_MISMATCH)
		notes_add(notes, "Some of Slurm's figures do not follow from "
				 "the rest of the input, so this answer may be "
				 "off; 'sticket replay' shows which.");
	if (fit->policy->plugin == RUNS_BASIC)
		notes_add(notes,
			  "The cluster runs priority/basic, under which jobs "
			  "go in order of submission. Weights and factors act "
			  "only once PriorityType is changed.");
	note_weights(notes, fit);
	notes_on_assumed(notes, fit);
	if (!fit->model->assoc_count)
		return;
	if (fit->algorithm == BASIS_DEFAULT)
		notes_add(notes,
			  "The input does not tell which algorithm the cluster "
			  "runs; %s is assumed for it. 'scontrol show config' "
			  "would tell.",
			  name);
	else if (fit->rivals)
		notes_add(
			notes,
			"The figures fit %s, which is assumed for the cluster, "
			"but another algorithm fits as well. 'scontrol show "
			"config' would tell.",
			name);
}

void notes_on_estimate(struct notes *notes, const struct fit *fit)
{
	if (fit->lacks_shares || fit->lacks_usage)
		notes_add(notes,
			  "The input lacks %s, so factors cannot be computed "
			  "exactly; supply 'sshare -a -l -m -P'.",
			  fit->lacks_shares ? "shares (RawShares)"
					    : "usage (RawUsage)");
	else if (fit->partial)
		notes_add(
			notes,
			"The factors are estimates: the input shows only part "
			"of the tree, and what an account leaves out counts as "
			"one further member. For exact ones supply 'sshare -a "
			"-l -m -P'.");
}

const char *notes_estimate_lead(const struct fit *fit,
				const struct policy *policy)
{
	if (fit->lacks_shares)
		return "The input has no shares, so these are rough estimates.";
	if (fit_hides_ranks(fit, policy))
		return "These are estimates, in which only the order means "
		       "much: fair_tree "
		       "ranks all users, and the input shows some.";
	return "These are estimates.";
}

void notes_on_fairshare_by(struct notes *notes, const struct model *model,
			   const struct policy *policy)
{
	const char *cursor = policy->fairshare_by;
	struct fairshare_by entry;
	struct diag why;

	while (fairshare_by_next(&cursor, &entry, NULL) > 0) {
		struct suggestion near = { .typed = entry.tres };

		if (model->partition_count &&
		    lookup_partition(model, entry.partition, &why) < 0)
			notes_add(notes, "FairShareBy: %s", why.text);
		if (!model->tres_count ||
		    model_find_tres(model, entry.tres) >= 0)
			continue;
		for (size_t i = 0; i < model->tres_count; i++)
			suggest_offer(&near, model->tres_names[i]);
		notes_add(notes,
			  "FairShareBy: no TRES '%s' in the input, so nobody "
			  "shows any usage of it%s",
			  entry.tres, suggest_text(&near));
	}
}

void notes_on_needs(struct notes *notes, const struct missing_input *needs)
{
	bool told[TERM_COUNT] = { false };

	for (enum term term = 0; term < TERM_COUNT; term++) {
		PROSE(names);

		if (!needs->jobs[term] || told[term])
			continue;
		for (enum term other = term; other < TERM_COUNT; other++) {
			if (needs->jobs[other] != needs->jobs[term] ||
			    strcmp(needs->remedy[other], needs->remedy[term]) !=
				    0)
				continue;
			told[other] = true;
			prose_add(&names, "%s%s", names.length ? ", " : "",
				  prose_term(other));
		}
		notes_add(notes, "Unknown for %zu job%s: %s. Supply %s.",
			  needs->jobs[term], prose_plural(needs->jobs[term]),
			  names.text, needs->remedy[term]);
	}
}
