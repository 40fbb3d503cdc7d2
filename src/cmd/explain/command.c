#include "config.h"

#include "cli/command.h"
#include "cli/load.h"
#include "cli/options.h"
#include "cmd/explain/answer.h"
#include "cmd/explain/explain.h"

static const struct option_spec options[] = {
	{ "job", 'j', "ID", "the job to explain" },
	{ "user", 'u', "NAME", "the user, or ACCOUNT/, to explain" },
	{ "vs", 0, "ID|NAME", "the job or user to compare it with" },
	{ "partition", 'p', "NAME", "in this partition" },
	{ 0 },
};

static int answer(const struct loaded *loaded, const struct args *args,
		  struct output *out, struct diag *err)
{
	const char *job = args_get(args, "job");
	struct explain_query query = {
		.of_job = job,
		.subject = job ? job : args_get(args, "user"),
		.rival = args_get(args, "vs"),
		.partition = args_get(args, "partition"),
		.as_recorded = !load_has_settings(args)
	};
	struct explanation *explanation;

	if (load_check_partition(loaded->fit->model, &loaded->changed, args,
				 err) < 0)
		return -1;
	explanation =
		explain_create(loaded->fit, &loaded->changed, &query, err);
	if (!explanation)
		return -1;
	explain_render(out, explanation);
	explain_destroy(explanation);
	return STATUS_FINE;
}

static int run(const struct args *args, struct output *out, struct diag *err)
{
	struct loaded loaded;
	int result;

	if (!args_get(args, "job") == !args_get(args, "user"))
		return diag_fail(
			err, "explain needs either --job ID or --user NAME");
	result = load(&loaded, args, LOAD_AS_CHANGES, err);
	if (result == 0)
		result = answer(&loaded, args, out, err);
	load_release(&loaded);
	return result;
}

const struct command command_explain = {
	.name = "explain",
	.summary = "Why this priority? Why behind that one?",
	.synopsis = "[INPUT...] (--job ID [--vs ID] | --user NAME [--vs NAME])",
	.examples = "sticket explain --job 4711\n"
		    "sticket explain sprio.txt --job 4711 --vs 4690\n"
		    "sticket explain sshare.txt --user geo/ana --vs bob\n"
		    "sticket explain --user alice --set Algorithm=spread\n",
	.options = options,
	.run = run,
};
