#include "config.h"

#include "render/remarks.h"

#include <stdarg.h>
#include <stdlib.h>

#include "render/prose.h"
#include "render/text.h"

void remark(struct remarks *remarks, const char *format, ...)
{
	struct output *out = remarks->out;
	va_list args;
	char *text;

	va_start(args, format);
	text = text_format(format, args);
	va_end(args);
	if (!text) {
		out->failed = true;
	} else if (remarks->json) {
		emit_string(remarks->json, NULL, text);
	} else if (out->format == FORMAT_PARSABLE) {
		fprintf(stderr, "sticket: %s\n", text);
	} else {
		if (!remarks->started)
			output_paragraph(out, "Notes:");
		output_item(out, "%s", text);
	}
	remarks->started = true;
	free(text);
}

void remark_on_input(struct remarks *remarks, const struct fit *fit)
{
	const char *name = algorithm_name(fit->policy->algorithm);

	for (size_t i = 0; i < fit->snapshot->note_count; i++)
		remark(remarks, "%s", fit->snapshot->notes[i]);
	if (!fit->model->assoc_count)
		return;
	if (fit->algorithm == BASIS_DEFAULT)
		remark(remarks,
		       "The input does not tell which algorithm the cluster "
		       "runs; %s is assumed for it. 'scontrol show config' "
		       "would tell.",
		       name);
	else if (fit->rivals)
		remark(remarks,
		       "The figures fit %s, which is assumed for the cluster, "
		       "but another algorithm fits as well. 'scontrol show "
		       "config' would tell.",
		       name);
}

void remark_on_estimate(struct remarks *remarks, const struct fit *fit,
			const struct policy *policy)
{
	if (fit->lacks_shares || fit->lacks_usage)
		remark(remarks,
		       "The input lacks %s, so factors cannot be computed "
		       "exactly; supply 'sshare -a -l -m -P'.",
		       fit->lacks_shares ? "shares (RawShares)"
					 : "usage (RawUsage)");
	else if (fit_is_estimate(fit, policy))
		remark(remarks,
		       "The factors are estimates: the input shows only part "
		       "of the tree, and what an account leaves out counts as "
		       "one further member. For exact ones supply 'sshare -a "
		       "-l -m -P'.");
}

void remark_on_needs(struct remarks *remarks, const struct needs *needs)
{
	for (enum term term = 0; term < TERM_COUNT; term++)
		if (needs->jobs[term])
			remark(remarks,
			       "The %s term of %zu job%s is unknown; supply "
			       "%s.",
			       prose_term(term), needs->jobs[term],
			       prose_plural(needs->jobs[term]),
			       needs->remedy[term]);
}
