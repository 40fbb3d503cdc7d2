#include "config.h"

#include "cli/command.h"
#include "cli/load.h"
#include "cmd/check/answer.h"
#include "cmd/check/check.h"
#include "cmd/check/checking.h"
#include "fit/fit.h"
#include "render/output/notes.h"
#include "render/output/out_json.h"

static void add_notes(struct notes *notes, const struct fit *fit,
		      const struct check_input *input)
{
	if (fit->lacks_shares || fit->lacks_usage ||
	    fit_is_estimate(fit, input->policy))
		notes_on_estimate(notes, fit);
	notes_on_input(notes, fit);
}

static void print(struct output *out, const struct checks *checks,
		  const struct check_input *input, const struct fit *fit)
{
	struct notes notes = { .out = out };
	struct out_json *json;

	if (out->format != FORMAT_JSON) {
		findings_lead(out, checks, input);
		findings_print(out, checks);
		add_notes(&notes, fit, input);
		return;
	}
	json = notes.json = out_json_begin(out);
	out_json_string(json, "algorithm",
			input->algorithm_known
				? algorithm_name(input->policy->algorithm)
				: NULL);
	out_json_bool(json, "estimate", fit_is_estimate(fit, input->policy));
	findings_json(json, checks);
	out_json_array(json, "notes");
	add_notes(&notes, fit, input);
	out_json_close(json);
	out_json_end(json);
}

static int run(const struct args *args, struct output *out, struct diag *err)
{
	struct checks checks = { 0 };
	struct scores *scores = NULL;
	struct check_input input;
	struct loaded loaded;
	int status = -1;

	if (load(&loaded, args, LOAD_AS_CHANGES, err) < 0 ||
	    checking_prepare(&input, &loaded, args, err) < 0)
		goto out;
	input.scores = scores = scores_create(input.model, input.policy, err);
	if (!scores || checks_run(&checks, &input, err) < 0)
		goto out;
	print(out, &checks, &input, loaded.fit);
	status = checks.count > 0 ? STATUS_FOUND : STATUS_FINE;
out:
	checks_release(&checks);
	scores_destroy(scores);
	load_release(&loaded);
	return status;
}

const struct command command_check = {
	.name = "check",
	.summary = "What is wrong with this policy?",
	.synopsis = "[INPUT...] [OPTION...]",
	.examples = "sticket check snapshot/\n"
		    "sticket check slurm.conf ticket.conf\n"
		    "sticket check snapshot/ --set Algorithm=spread\n"
		    "sticket check snapshot/ --ignore gpus-unsized --json\n",
	.options = (const struct option_spec[]){ CHECKING_OPTION, { NULL } },
	.run = run,
};
