#include "config.h"

#include <stdio.h>

#include "cli/command.h"
#include "cli/load.h"
#include "cli/options.h"
#include "cli/page_option.h"
#include "cmd/check/answer.h"
#include "cmd/check/checking.h"
#include "cmd/forecast/ask.h"
#include "cmd/report/report.h"
#include "cmd/whatif/ask.h"
#include "render/output/out_json.h"
#include "util/array.h"

static const struct option_spec options[] = {
	{ "output", 'o', "FILE", "write the page here; - is standard output" },
	CHECKING_OPTION,
	CHANGE_OPTIONS,
	FORECAST_OPTIONS,
	{ NULL },
};

/* All that a report refers to. */
struct work {
	struct loaded loaded;
	struct asked_whatif whatif;
	struct asked_forecast forecast;
	struct scores *scores; /* unless the what-if has them */
	struct check_input shown;
	struct checks checks;
	struct race race;
	struct report report;
};

static int check_usage(const struct args *args, struct diag *err)
{
	static const struct option_spec forecast[] = { FORECAST_OPTIONS };

	if (!args_get(args, "output"))
		return diag_fail(err, "report needs -o FILE.html");
	for (size_t i = 0; i < COUNT_OF(forecast); i++)
		if (args_get(args, forecast[i].name) && !args_get(args, "user"))
			return diag_fail(err, "--%s goes with --user NAME",
					 forecast[i].name);
	return 0;
}

static int make_changes(struct work *work, const struct args *args,
			struct diag *err)
{
	const struct whatif *whatif;

	if (ask_whatif(&work->whatif, &work->loaded, args, err) < 0)
		return -1;
	whatif = work->whatif.whatif;
	work->report.whatif = &work->whatif.answer;
	work->shown.model = whatif->model[AFTER];
	work->shown.limits = whatif->limits[AFTER];
	work->shown.scores = whatif->scores[AFTER];
	checking_change(&work->shown, &work->loaded, &whatif->policy[AFTER]);
	return 0;
}

static int analyse(struct work *work, const struct args *args, struct diag *err)
{
	struct check_input *shown = &work->shown;

	if (load(&work->loaded, args, LOAD_AS_CHANGES, err) < 0 ||
	    checking_prepare(shown, &work->loaded, args, err) < 0)
		return -1;
	/* With configuration files alone, nobody can move. */
	if (ask_has_changes(args) ||
	    (shown->old &&
	     shown->model->assoc_count + shown->model->job_count > 0)) {
		if (make_changes(work, args, err) < 0)
			return -1;
	} else {
		work->scores = scores_create(shown->model, shown->policy, err);
		if (!work->scores)
			return -1;
		shown->scores = work->scores;
	}
	if (args_get(args, "user")) {
		if (ask_forecast(&work->forecast, &work->loaded, args, err) < 0)
			return -1;
		work->report.forecast = &work->forecast.answer;
	}
	work->report.fit = work->loaded.fit;
	work->report.shown = shown;
	work->report.checks = &work->checks;
	work->report.race = &work->race;
	if (race_begin(&work->race, shown->snapshot, shown->model,
		       shown->limits) < 0)
		return diag_no_memory(err);
	return checks_run(&work->checks, shown, err);
}

static void tell(struct output *out, const struct work *work, const char *path)
{
	if (out->format == FORMAT_JSON) {
		struct out_json *json = out_json_begin(out);

		out_json_string(json, "file", path);
		findings_json(json, &work->checks);
		out_json_end(json);
	} else if (out->format == FORMAT_PARSABLE) {
		findings_print(out, &work->checks);
	} else {
		output_paragraph(out, "Wrote %s, with %zu finding%s.", path,
				 work->checks.count,
				 prose_plural(work->checks.count));
	}
}

static int run(const struct args *args, struct output *out, struct diag *err)
{
	struct work work = { 0 };
	int status = -1;

	if (check_usage(args, err) == 0 && analyse(&work, args, err) == 0) {
		const char *cluster =
			snapshot_setting(work.shown.snapshot, "ClusterName");
		char title[160];

		snprintf(title, sizeof(title), "Job priorities%s%.100s",
			 cluster ? " on " : "", cluster ? cluster : "");
		status = page_option_write(args, title, report_draw,
					   &work.report, err);
	}
	if (status == 0)
		tell(out, &work, args_get(args, "output"));
	race_release(&work.race);
	checks_release(&work.checks);
	scores_destroy(work.scores);
	ask_forecast_release(&work.forecast);
	ask_whatif_release(&work.whatif);
	load_release(&work.loaded);
	return status < 0 ? -1 : STATUS_FINE;
}

const struct command command_report = {
	.name = "report",
	.summary = "The findings, shares and queue, as one page with charts",
	.synopsis = "[INPUT...] -o FILE.html [CHANGE...] [--user NAME]",
	.examples =
		"sticket report -o priorities.html\n"
		"sticket report snapshot/ -o plan.html --set Algorithm=spread\n"
		"sticket report snapshot/ -o ada.html --user ada --target "
		"0.5\n",
	.options = options,
	.run = run,
};
