#include "config.h"

#include "cli/simulation/work.h"

#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "cli/options.h"
#include "core/setting.h"
#include "fit/fit.h"
#include "read/logs/trace.h"
#include "sim/work/closures.h"
#include "sim/work/job_import.h"
#include "sim/work/machine_build.h"
#include "sim/work/site.h"
#include "util/array.h"
#include "util/units.h"

#define LOG_DAYS 30

static bool names_its_jobs(const struct args *args)
{
	return args->input_count || args_get(args, "trace") ||
	       args_get(args, "saturate") || args_get(args, "generate") ||
	       args_get(args, "queue");
}

bool work_is_live(const struct args *args)
{
	return !args->input_count && !args_get(args, "generate") &&
	       (!args_get(args, "trace") || args_get(args, "saturate"));
}

int work_check_options(const struct args *args, struct diag *err)
{
	static const char *const clashes[][2] = { { "generate", "trace" },
						  { "generate", "saturate" },
						  { NULL } };
	static const char *const needs[][2] = { { "column", "trace" },
						{ "duration", "saturate" },
						{ "load", "generate" } };

	for (size_t i = 0; i < COUNT_OF(needs); i++)
		if (args_get(args, needs[i][0]) && !args_get(args, needs[i][1]))
			return diag_fail(err, "--%s needs --%s", needs[i][0],
					 needs[i][1]);
	if (args_get(args, "from") && names_its_jobs(args))
		return diag_fail(err,
				 "--from is only for the live cluster's log");
	return args_check_clashes(args, clashes, err);
}

int work_grouping(const struct args *args, enum owner_level *level,
		  double *wide, struct diag *err)
{
	static const char *const levels[] = { "top", "account", "user", NULL };
	int chosen = OWNER_TOP;

	*wide = 0.5;
	if (args_choice(args, "by", levels, &chosen, err))
		return -1;
	*level = chosen;
	return args_number(args, "wide", 0, 1, wide, err);
}

static int read_traces(struct simulated_work *work, const struct args *args,
		       struct diag *err)
{
	size_t cursor = 0;
	const char *text;

	work->trace = trace_create();

	int result = work->trace ? 0 : diag_no_memory(err);

	while (!result && (text = args_next(args, "trace", &cursor)))
		result = load_trace(work->trace, text, args, err);
	if (!result)
		result = trace_check(
			work->trace,
			work->loaded.fit &&
				work->loaded.fit->model->assoc_count,
			err);
	if (!result && work->trace->guessed_unit &&
	    snapshot_note(work->loaded.snapshot,
			  "The trace's times were taken for %s; --column "
			  "submit=:UNIT says otherwise.",
			  work->trace->guessed_unit))
		return diag_no_memory(err);
	return result;
}

static int load_nothing(struct loaded *loaded, const struct args *args,
			struct diag *err)
{
	loaded->snapshot = snapshot_create();
	if (!loaded->snapshot)
		return diag_no_memory(err);
	/* As for any input that does not say what runs. */
	policy_init(&loaded->changed);
	loaded->changed.plugin = RUNS_MULTIFACTOR;
	policy_follow_flags(&loaded->changed);
	return load_apply_settings(&loaded->changed, args, err);
}

/* Inputs describe a cluster, and a log among them is an easy mistake. */
static int suggest_trace(const struct args *args, struct diag *err)
{
	for (size_t i = 0; i < args->input_count; i++) {
		const char *path = args->inputs[i];
		struct trace *trace = NULL;
		struct diag unused;
		struct stat status;

		if (!strncmp(err->text, path, strlen(path)) &&
		    strstr(err->text, ": found no rows") &&
		    stat(path, &status) == 0 && S_ISREG(status.st_mode))
			trace = trace_create();
		if (trace && trace_read(trace, path, NULL, 0, &unused) == 0)
			diag_set(err,
				 "%s: this is a log of jobs, not a listing of "
				 "a cluster; give it as --trace %s",
				 path, path);
		trace_destroy(trace);
	}
	return -1;
}

int work_read(struct simulated_work *work, const struct args *args, bool live,
	      struct diag *err)
{
	*work = (struct simulated_work){ 0 };
	if (args->input_count || live
		    ? load(&work->loaded, args, LOAD_AS_CHANGES, err)
		    : load_nothing(&work->loaded, args, err))
		return suggest_trace(args, err);
	if (work->loaded.fit && work->loaded.fit->partial &&
	    snapshot_note(work->loaded.snapshot,
			  "The share tree is partial. What it leaves out "
			  "counts as one idle sibling, so these results are "
			  "estimates."))
		return diag_no_memory(err);
	return args_get(args, "trace") ? read_traces(work, args, err) : 0;
}

static int note_private_log(struct simulated_work *work, struct diag *err)
{
	return snapshot_note(
		       work->loaded.snapshot,
		       "Jobs are private on this cluster, so unless you are "
		       "an operator the log may hold only your own.")
		       ? diag_no_memory(err)
		       : 0;
}

static int ask_for_log(struct simulated_work *work, const struct args *args,
		       struct diag *err)
{
	double until = (double)time(NULL), since = until - LOG_DAYS * DAY_SECS;

	if (args_time(args, "from", &since, err))
		return -1;
	work->trace = trace_create();
	if (!work->trace)
		return diag_no_memory(err);
	if (trace_ask(work->trace, since, until, err))
		return -1;
	for (size_t i = 0; i < work->trace->count; i++)
		if (work->trace->jobs[i].run_secs > 0 &&
		    !work->trace->jobs[i].running)
			return site_has(work->loaded.snapshot, "PrivateData",
					"jobs")
				       ? note_private_log(work, err)
				       : 0;
	trace_destroy(work->trace);
	work->trace = NULL;
	return 0;
}

int work_fetch_log(struct simulated_work *work, const struct args *args,
		   struct diag *err)
{
	struct snapshot *snapshot = work->loaded.snapshot;

	if (names_its_jobs(args))
		return 0;
	if (!site_has(snapshot, "AccountingStorageType",
		      "accounting_storage/none") &&
	    !site_has(snapshot, "AccountingStorageType", "(null)") &&
	    ask_for_log(work, args, err))
		return -1;
	if (!work->trace &&
	    snapshot_note(snapshot, "The cluster's log has no job that has "
				    "ended, so this is its present queue."))
		return diag_no_memory(err);
	return 0;
}

void work_release(struct simulated_work *work)
{
	workload_destroy(work->workload);
	trace_destroy(work->trace);
	load_release(&work->loaded);
}

static int stated_cluster(struct simulated_work *work, const struct args *args,
			  struct diag *err)
{
	struct pool *pool = work->workload->model->pool;
	struct node_group *groups =
		pool_alloc(pool, args->option_count * sizeof(*groups));
	size_t count = 0, cursor = 0;
	const char *text;

	if (!groups)
		return diag_no_memory(err);
	while ((text = args_next(args, "cluster", &cursor)))
		if (machine_parse(text, pool, &groups[count++], err))
			return diag_wrap(err, "--cluster %.80s", text);
	return machine_build(work->workload, groups, count, work->trace, err);
}

static int build_cluster(struct simulated_work *work, const struct args *args,
			 struct diag *err)
{
	static const struct node_group for_generator = { .nodes = 16,
							 .gpus = 8 };
	const char *billing = args_get(args, "billing");
	struct model *model = work->workload->model;
	struct tres_list weights;
	int result;

	if (args_get(args, "cluster"))
		result = stated_cluster(work, args, err);
	else if (args_get(args, "generate") && !args->input_count)
		result = machine_build(work->workload, &for_generator, 1, NULL,
				       err);
	else
		result = machine_infer(work->workload, work->trace, err);
	if (result || !billing)
		return result;
	if (model_parse_tres(model, billing, FIGURES_WEIGHTS, &weights, err))
		return diag_wrap(err, "--billing");
	for (size_t i = 0; i < model->partition_count; i++)
		model->partitions[i].billing_weights = weights;
	return 0;
}

static int take_jobs(struct simulated_work *work, const struct args *args,
		     struct run_variation *variation, struct diag *err)
{
	struct generator *generator = &variation->generator;
	uint64_t generated = 0;
	double run_secs = HOUR_SECS;

	generator->load = 0.85;
	if (args_count(args, "generate", 1, LIMIT_JOBS, &generated, err) ||
	    args_number(args, "load", 0.01, 100, &generator->load, err) ||
	    args_duration(args, "run-time", &run_secs, err))
		return -1;
	if (run_secs < 1)
		return diag_fail(err, "--run-time must be a second or more");
	generator->jobs = generated;
	generator->mean_run_secs = run_secs;
	if (generated)
		return generator_prepare(generator, work->workload, err);
	if (variation->saturate &&
	    job_import_saturating(work->workload, run_secs, err))
		return -1;
	if (work->trace)
		return job_import_trace(work->workload, work->trace, err);
	return variation->saturate
		       ? 0
		       : job_import_queue(work->workload, run_secs, err);
}

static bool has_waiting_job(const struct job_list *jobs)
{
	for (size_t i = 0; i < jobs->count; i++)
		if (!(jobs->at[i].flags & JOB_RUNNING))
			return true;
	return false;
}

static int check_work(const struct simulated_work *work,
		      const struct run_variation *variation, struct diag *err)
{
	const struct workload *workload = work->workload;
	const size_t *odd = workload->oddities;

	if (variation->generator.jobs || has_waiting_job(&workload->queued) ||
	    (workload->traced.count && !variation->saturate))
		return 0;
	if (!work->trace && !odd[ODD_TOO_WIDE] && !odd[ODD_NO_PARTITION] &&
	    !odd[ODD_NO_SIZE])
		return diag_fail(err, "no eligible job waits in the input; use "
				      "--trace, --saturate or --generate");
	return diag_fail(err,
			 "no job is left to simulate: %zu have no run time, "
			 "%zu ask for none of the cluster's CPUs or GPUs, %zu "
			 "are too wide and %zu have no nodes in their "
			 "partition; see --cluster",
			 odd[ODD_NO_RUN_TIME], odd[ODD_NO_SIZE],
			 odd[ODD_TOO_WIDE], odd[ODD_NO_PARTITION]);
}

/* Leaving a resource out of --cluster is easily done by mistake. */
static int note_uncounted(const struct workload *workload)
{
	for (size_t i = 0; i < workload->request_count; i++)
		if (workload->requests[i].ask.total.of[RESOURCE_GPU] > 0 &&
		    workload->machine.total.of[RESOURCE_GPU] == 0)
			return snapshot_note(workload->snapshot,
					     "Jobs ask for GPUs, but the "
					     "cluster names none, so they are "
					     "not counted.");
	return 0;
}

int work_build(struct simulated_work *work, const struct args *args,
	       const struct policy *slowest, struct run_variation *variation,
	       struct diag *err)
{
	double duration = 0;

	*variation = (struct run_variation){
		.seed = 1, .saturate = args_get(args, "saturate") != NULL
	};
	work->workload = workload_create(
		work->loaded.snapshot, work->loaded.fit
					       ? fit_model(work->loaded.fit)
					       : work->loaded.snapshot->model);
	if (!work->workload)
		return diag_no_memory(err);
	if (args_count(args, "seed", 0, UINT32_MAX, &variation->seed, err) ||
	    args_duration(args, "duration", &duration, err) ||
	    build_cluster(work, args, err))
		return -1;
	if (site_follow(work->workload, work->trace))
		return diag_no_memory(err);
	if (take_jobs(work, args, variation, err) ||
	    check_work(work, variation, err))
		return -1;
	if (closures_add_reservations(work->workload) ||
	    note_uncounted(work->workload))
		return diag_no_memory(err);
	if (!variation->saturate)
		return 0;
	return run_variation_settle(variation, work->workload, slowest,
				    duration, err);
}
