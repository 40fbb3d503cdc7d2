#include "config.h"

#include <math.h>
#include <time.h>

#include "cli/load.h"
#include "cli/options.h"
#include "cli/page_option.h"
#include "cmd/history/answer.h"
#include "core/limits/rules.h"
#include "read/logs/trace.h"
#include "util/units.h"

#define LIVE_SECS (30 * DAY_SECS)

static const struct option_spec specs[] = {
	{ "trace", 0, "FILE", "a log from sacct -aXDP; may be repeated" },
	{ "column", 0, "FIELD=HEADER", "name a column of a CSV log" },
	{ "from", 0, "TIME",
	  "count from then, as 2026-03-01 (live: 30 days back)" },
	{ "to", 0, "TIME", "count up to then" },
	{ "at", 0, "TIME", "rebuild usage and standings at that moment" },
	{ "by", 0, "account|user", "list users too" },
	{ "measure", 0, "billing|gpu|cpu", "what delivery is measured in" },
	{ "preemptible", 0, "NAME,...", "the QOS and partitions to set apart" },
	PAGE_OPTION,
	{ NULL },
};

static int read_request(struct history_request *request,
			const struct args *args, struct diag *err)
{
	static const char *const levels[] = { "account", "user", NULL };
	int by = 0, unit = UNIT_BILLING;

	*request = (struct history_request){
		.from = NAN,
		.to = NAN,
		.at = NAN,
		.complete_from = NAN,
		.preemptible = args_get(args, "preemptible"),
	};
	if (args_time(args, "from", &request->from, err) ||
	    args_time(args, "to", &request->to, err) ||
	    args_time(args, "at", &request->at, err) ||
	    args_choice(args, "by", levels, &by, err) ||
	    args_choice(args, "measure", share_unit_names, &unit, err))
		return -1;
	/* Only users have a fairshare factor. */
	request->users = by || (!args_get(args, "by") && !isnan(request->at));
	request->unit = unit;
	if (request->from >= (isnan(request->to) ? request->at : request->to))
		return diag_fail(err, "--from must be before --%s",
				 isnan(request->to) ? "at" : "to");
	if (args->input_count && !args_get(args, "trace"))
		return diag_fail(err,
				 "name the log of jobs with --trace FILE; "
				 "sticket-history(1) has the sacct command");
	return 0;
}

/* A saved log may be of another cluster than the live one. */
static int load_tree(struct loaded *loaded, const struct args *args,
		     struct diag *err)
{
	struct snapshot *empty;

	if (args->input_count || !args_get(args, "trace"))
		return load(loaded, args, LOAD_AS_CHANGES, err);
	empty = snapshot_create();
	return empty ? load_fit(loaded, empty, args, LOAD_AS_CHANGES, err)
		     : diag_no_memory(err);
}

static int read_logs(struct trace *trace, const struct args *args,
		     struct diag *err)
{
	size_t cursor = 0;

	trace->keeps_undated = true;
	for (const char *path; (path = args_next(args, "trace", &cursor));) {
		size_t first = trace->count;

		if (load_trace(trace, path, args, err))
			return -1;
		history_close_listing(trace, first, NAN);
	}
	return 0;
}

static int ask_cluster(struct trace *trace, struct history_request *request,
		       const struct loaded *loaded, struct diag *err)
{
	const struct policy *policy = &loaded->changed;
	/* The second that has begun counts too. */
	double now = (double)time(NULL) + 1;
	bool since_reset;

	if (!(loaded->snapshot->seen & SEEN_AS_OPERATOR) &&
	    name_list_has(snapshot_setting(loaded->snapshot, "PrivateData"),
			  "jobs"))
		return diag_fail(err, "PrivateData=jobs hides other people's "
				      "jobs from you; run this as a Slurm "
				      "operator");
	if (request->from >= now || request->at > now)
		return diag_fail(err, "--%s is in the future",
				 request->at > now ? "at" : "from");
	request->to = fmin(isnan(request->to) ? request->at : request->to, now);
	if (isnan(request->from))
		request->from = request->to - LIVE_SECS;
	request->complete_from = request->from;
	if (!isnan(request->at))
		request->complete_from = fmin(
			request->from,
			history_needed_from(policy, request->at, &since_reset));
	if (trace_ask(trace, fmax(request->complete_from, DAY_SECS),
		      fmax(request->to, request->at), err))
		return -1;
	history_close_listing(trace, 0, now);
	return 0;
}

static void fill_page(struct page *page, const void *history)
{
	history_page(page, history);
}

static int run(const struct args *args, struct output *out, struct diag *err)
{
	bool saved = args_get(args, "trace");
	struct trace *trace = trace_create();
	struct history history = { .fit = NULL };
	struct loaded loaded = { NULL };
	struct history_request request;
	int status =
		trace ? read_request(&request, args, err) : diag_no_memory(err);

	if (!status)
		status = load_tree(&loaded, args, err);
	if (!status)
		status = saved ? read_logs(trace, args, err)
			       : ask_cluster(trace, &request, &loaded, err);
	if (!status)
		status = history_measure(&history, trace, loaded.fit,
					 &loaded.changed, &request, err);
	if (!status)
		status = page_option_write(args,
					   "Did each account get its share?",
					   fill_page, &history, err);
	if (!status)
		(out->format == FORMAT_JSON ? history_json
					    : history_print)(out, &history);
	history_release(&history);
	load_release(&loaded);
	trace_destroy(trace);
	return status < 0 ? -1 : STATUS_FINE;
}

const struct command command_history = {
	.name = "history",
	.summary = "Did each account get its share? How did we stand then?",
	.synopsis = "[INPUT...] [--trace FILE] [OPTION...]",
	.examples =
		"sticket history --from 2026-01-01 --to 2026-04-01 -o q1.html\n"
		"sticket history sshare.txt --trace sacct.txt --by user -P\n"
		"sticket history --at 2026-03-10T09:00\n",
	.options = specs,
	.run = run,
};
