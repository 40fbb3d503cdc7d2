#include "config.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "cli/options.h"
#include "cmd/check/checking.h"
#include "cmd/metrics/metrics.h"
#include "fit/fit.h"
#include "render/output/file.h"
#include "render/output/prose.h"

#define UP_GAUGE "sticket_up"

static const struct option_spec specs[] = {
	{ "output", 'o', "FILE", "replace this file, for node_exporter" },
	{ "no-users", 0, NULL, "leave out the metrics of single users" },
	CHECKING_OPTION,
	{ NULL },
};

static void add_run(struct exposition *metrics, bool succeeded)
{
	metric_begin(metrics, UP_GAUGE, "Whether the cluster could be read.");
	metric_sample(metrics, NULL, succeeded);
	metric_begin(metrics, "sticket_last_run_timestamp_seconds",
		     "When sticket wrote these metrics.");
	metric_sample(metrics, NULL, (double)time(NULL));
}

/* A check that could not run has no sample: it did not pass. */
static void add_findings(struct exposition *metrics,
			 const struct checks *checks)
{
	double found[CHECK_COUNT] = { 0 };

	for (size_t i = 0; i < checks->count; i++)
		found[checks->findings[i].check]++;
	metric_begin(metrics, "sticket_check_findings",
		     "The findings of sticket check.");
	for (enum check_id check = 0; check < CHECK_COUNT; check++) {
		const struct check_kind *kind = check_kind(check);

		if (found[check] || checks->outcome[check] == OUTCOME_PASSED)
			metric_sample(
				metrics,
				LABELS({ "check", kind->id },
				       { "severity",
					 kind->error ? "error" : "warning" }),
				found[check]);
	}
}

static void write_all(struct output *out, const struct metrics_input *input,
		      const struct checks *checks)
{
	struct exposition metrics;

	exposition_begin(&metrics, out);
	add_run(&metrics, input != NULL);
	if (input) {
		metric_begin(&metrics, "sticket_snapshot_timestamp_seconds",
			     "When the cluster stood as these metrics say.");
		if (input->waits->snapshot->seen & SEEN_ABSOLUTE_TIMES)
			metric_sample(&metrics, NULL, input->waits->now);
		metrics_of_tree(&metrics, input);
		metrics_of_queue(&metrics, input);
		add_findings(&metrics, checks);
	}
	exposition_end(&metrics);
}

/* With no input, the file says only that the run failed. */
static int save(const char *path, enum format format,
		const struct metrics_input *input, const struct checks *checks,
		struct diag *err)
{
	struct output out = { .format = format, .all_rows = true };
	char *bytes = NULL;
	size_t length;
	int status;

	if (!(out.stream = open_memstream(&bytes, &length)))
		return diag_no_memory(err);
	write_all(&out, input, checks);
	status = fclose(out.stream) || out.failed || prose_failed()
			 ? diag_no_memory(err)
			 : file_replace(path, bytes, length, err);
	free(bytes);
	return status;
}

/* A run that fails has not met all its inputs, so it replaces only its own. */
static bool may_mark_failed(const char *path)
{
	static const char opening[] = "# HELP " UP_GAUGE " ";
	char found[sizeof(opening)] = "";
	struct stat status;
	FILE *file;

	if (stat(path, &status))
		return errno == ENOENT && strcmp(path, "-") != 0;
	if (!S_ISREG(status.st_mode) || !(file = fopen(path, "re")))
		return false;
	if (!fgets(found, sizeof(found), file))
		found[0] = '\0';
	fclose(file);
	return !strcmp(found, opening);
}

static int measure(const struct args *args, const struct loaded *loaded,
		   struct output *out, struct diag *err)
{
	const char *path = args_get(args, "output");
	struct metrics_input input = {
		.model = loaded->fit->model,
		.trusts_sshare = !load_has_settings(args) &&
				 loaded->fit->verdict != VERDICT_MATCH,
		.users = !args_get(args, "no-users")
	};
	struct checks checks = { 0 };
	struct scores *scores = NULL;
	struct check_input checked;
	int status = -1;

	if (checking_prepare(&checked, loaded, args, err) ||
	    !(scores = scores_create(checked.model, checked.policy, err)))
		goto out;
	input.scores = checked.scores = scores;
	if (checks_run(&checks, &checked, err))
		goto out;
	input.waits = waits_create(loaded->snapshot);
	status = input.waits ? 0 : diag_no_memory(err);
	if (!status && path)
		status = save(path, out->format, &input, &checks, err);
	else if (!status)
		write_all(out, &input, &checks);
out:
	waits_destroy(input.waits);
	checks_release(&checks);
	scores_destroy(scores);
	return status;
}

static int run(const struct args *args, struct output *out, struct diag *err)
{
	const char *path = args_get(args, "output");
	struct loaded loaded;
	struct diag unreported;
	int status = load(&loaded, args, LOAD_AS_CHANGES, err);

	if (!status)
		status = measure(args, &loaded, out, err);
	load_release(&loaded);
	if (status && path && may_mark_failed(path))
		(void)save(path, out->format, NULL, NULL, &unreported);
	return status ? -1 : STATUS_FINE;
}

const struct command command_metrics = {
	.name = "metrics",
	.summary = "The present standing, for Prometheus",
	.synopsis = "[INPUT...] [-o FILE] [OPTION...]",
	.examples = "sticket metrics\n"
		    "sticket metrics --no-users -o textfiles/sticket.prom\n",
	.options = specs,
	.run = run,
};
