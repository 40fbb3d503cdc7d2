#include "config.h"

#include <string.h>

#include "cli/command.h"
#include "cli/load.h"
#include "cli/options.h"
#include "cmd/limits/answer.h"
#include "read/live.h"
#include "read/live_focus.h"
#include "util/compare.h"

static const struct option_spec options[] = {
	{ "user", 'u', "NAME", "this user's limits, in place of your own" },
	{ "account", 'A', "NAME", "an account's, and who in it holds what" },
	{ 0 },
};

/* The jobs of an account and of those below it, which its limits have shown. */
static int list_account(struct live_focus *focus, const char *top,
			struct diag *err)
{
	struct snapshot *snapshot = live_focus_snapshot(focus, err);
	int status = snapshot ? live_focus_account(focus, snapshot->limits, top,
						   false, err)
			      : -1;

	snapshot_destroy(snapshot);
	return status;
}

static struct snapshot *ask_cluster(const struct allowance_query *query,
				    struct diag *err)
{
	struct live_focus *focus = live_focus_create(err);
	struct snapshot *snapshot = NULL;

	if (focus && live_focus_limits(focus, query->user, err) == 0 &&
	    (query->user
		     ? live_focus_jobs(focus,
				       (struct job_filter){ query->user }, err)
		     : list_account(focus, query->account, err)) == 0 &&
	    live_focus_jobs(focus, (struct job_filter){ .running = true },
			    err) == 0 &&
	    live_focus_nodes(focus, err) == 0)
		snapshot = live_focus_snapshot(focus, err);
	live_focus_destroy(focus);
	return snapshot;
}

/* The user of all the jobs in somebody's paste or capture; or NULL. */
static const char *only_user(const struct model *model)
{
	for (size_t i = 1; i < model->job_count; i++)
		if (compare_names(model->jobs[i].user, model->jobs[0].user) !=
		    0)
			return NULL;
	return model->job_count ? model->jobs[0].user : NULL;
}

static int answer(const struct args *args, struct allowance_query *query,
		  struct output *out, struct diag *err)
{
	struct snapshot *snapshot = args->input_count ? load_snapshot(args, err)
						      : ask_cluster(query, err);
	struct allowance *allowance = NULL;

	if (snapshot && args->input_count && !args_get(args, "user") &&
	    !query->account && only_user(snapshot->model))
		query->user = only_user(snapshot->model);
	if (snapshot && load_apply_settings(&snapshot->policy, args, err) == 0)
		allowance = allowance_create(snapshot, query, err);
	if (allowance)
		allowance_render(out, allowance);
	allowance_destroy(allowance);
	snapshot_destroy(snapshot);
	return allowance ? STATUS_FINE : -1;
}

static int run(const struct args *args, struct output *out, struct diag *err)
{
	struct allowance_query query = { args_get(args, "user"),
					 args_get(args, "account"),
					 live_caller() };
	const char *slash = query.user ? strchr(query.user, '/') : NULL;

	PROSE(account);
	if (query.user && query.account)
		return diag_fail(err, "give either --user or --account; "
				      "--user ACCOUNT/USER names both");
	if (slash) {
		prose_add(&account, "%.*s", (int)(slash - query.user),
			  query.user);
		query.account = account.text;
		query.user = slash[1] ? slash + 1 : NULL;
	}
	if (!query.user && !query.account && !(query.user = query.caller))
		return diag_fail(err,
				 "your login name is unknown; give --user");
	return answer(args, &query, out, err);
}

const struct command command_limits = {
	.name = "limits",
	.summary = "What may I use, what is left, and what does an hour cost?",
	.synopsis = "[INPUT...] [--user NAME | --account NAME]",
	.examples = "sticket limits\n"
		    "sticket limits --account vision\n",
	.options = options,
	.run = run,
};
