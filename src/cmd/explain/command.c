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

static int run(const struct args *args, struct output *out, struct diag *err)
{
	const char *job = args_get(args, "job"), *user = args_get(args, "user");
	struct explain_query query = { .of_job = job,
				       .subject = job ? job : user,
				       .rival = args_get(args, "vs"),
				       .partition = args_get(args, "partition"),
				       .as_recorded =
					       !load_has_settings(args) };
	struct explanation explanation = { 0 };
	struct loaded loaded;
	bool failed;

	if (!job == !user)
		return diag_fail(
			err, "explain needs either --job ID or --user NAME");
	failed =
		load(&loaded, args, LOAD_AS_CHANGES, err) ||
		load_check_partition(loaded.fit->model, &loaded.changed, args,
				     err) ||
		explain(&explanation, loaded.fit, &loaded.changed, &query, err);
	if (!failed)
		explain_render(out, &explanation);
	explain_release(&explanation);
	load_release(&loaded);
	return failed ? -1 : STATUS_FINE;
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
