#include "config.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/command.h"
#include "cli/options.h"
#include "cli/page_option.h"
#include "cli/workers.h"
#include "cmd/place/answer.h"
#include "read/logs/task_times.h"
#include "util/file_claim.h"

#define INSTANCES_MAX 100000

static const struct option_spec options[] = {
	{ "cpus", 0, "M", "how many tasks can run on CPUs at once" },
	{ "gpus", 0, "K", "how many can run on GPUs at once" },
	{ "lists", 0, "DIR",
	  "write DIR/cpu.txt and DIR/gpu.txt, for job arrays" },
	PAGE_OPTION,
	{ "study", 0, NULL, "compare the algorithms on random costs" },
	{ "instances", 0, "N", "the study's instances of each setting (100)" },
	{ "seed", 0, "S", "the study's seed (1)" },
	WORKERS_OPTION,
	{ NULL },
};

static int refuse_options(const struct args *args, const char *const *names,
			  const char *why, struct diag *err)
{
	for (; *names; names++)
		if (args_get(args, *names))
			return diag_fail(err, "--%s %s", *names, why);
	return 0;
}

static void fill_study(struct page *page, const void *study)
{
	render_place_study_page(page, study);
}

static void fill_placement(struct page *page, const void *view)
{
	render_placement_page(page, view);
}

static int run_study(const struct args *args, struct output *out,
		     struct diag *err)
{
	static const char *const others[] = { "cpus", "gpus", "lists", NULL };
	struct place_study study = { .seed = 1 };
	uint64_t instances = 100;
	struct workers workers;

	if (args->input_count)
		return diag_fail(
			err, "--study draws its own tasks, and takes no input");
	if (refuse_options(args, others, "does not go with --study", err) ||
	    args_count(args, "instances", 1, INSTANCES_MAX, &instances, err) ||
	    args_count(args, "seed", 0, UINT32_MAX, &study.seed, err) ||
	    workers_from_args(&workers, args, err))
		return -1;
	study.instances = instances;
	if (place_study_run(&study, &workers, err))
		return -1;

	int status = page_option_write(args, "Placement algorithms compared",
				       fill_study, &study, err);
	if (!status)
		render_place_study(out, &study);
	return status < 0 ? -1 : STATUS_FINE;
}

static int write_lists(const struct args *args, const struct place_view *view,
		       struct diag *err)
{
	const char *folder = args_get(args, "lists");
	char paths[PLACE_KINDS][PATH_MAX];

	if (mkdir(folder, 0777) && errno != EEXIST)
		return diag_fail(err, "%s: %s", folder, strerror(errno));
	for (enum place_kind kind = 0; kind < PLACE_KINDS; kind++) {
		if (snprintf(paths[kind], PATH_MAX, "%s/%s.txt", folder,
			     place_kind_name(kind)) >= PATH_MAX)
			return diag_fail(err, "--lists: the path is too long");
		if (file_claim_output(paths[kind], err) < 0)
			return -1;
	}
	for (enum place_kind kind = 0; kind < PLACE_KINDS; kind++)
		if (render_task_list(paths[kind], view, kind, err))
			return -1;
	return 0;
}

static void show_arrays(struct output *out, const char *folder,
			const struct place_view *view)
{
	output_paragraph(
		out,
		"With a script that runs the task on line $SLURM_ARRAY_TASK_ID "
		"of the list it is given, submit in %s:",
		folder);
	for (enum place_kind kind = 0; kind < PLACE_KINDS; kind++)
		if (view->result->tasks_on[kind])
			output_literal(
				out,
				"sbatch --array=1-%zu%%%zu %sSCRIPT %s.txt",
				view->result->tasks_on[kind],
				view->problem->processors[kind],
				kind == PLACE_GPU ? "--gpus=1 " : "",
				place_kind_name(kind));
}

static int run(const struct args *args, struct output *out, struct diag *err)
{
	static const char *const others[] = { "instances", "seed", NULL };
	const char *folder = args_get(args, "lists");
	uint64_t cpus = 0, gpus = 0;
	struct task_times times;

	if (args_get(args, "study"))
		return run_study(args, out, err);
	if (refuse_options(args, others, "needs --study", err) ||
	    args_count(args, "cpus", 1, PLACE_PROCESSORS_MAX, &cpus, err) ||
	    args_count(args, "gpus", 1, PLACE_PROCESSORS_MAX, &gpus, err))
		return -1;
	if (!args->input_count || !cpus || !gpus)
		return diag_fail(err, "place needs a file of tasks, --cpus and "
				      "--gpus; or --study");

	int status =
		task_times_read(&times, args->inputs, args->input_count, err);
	struct place_problem problem = { { times.cpu, times.gpu },
					 times.count,
					 { cpus, gpus } };
	struct placement result = { 0 };
	struct place_view view = { &times, &problem, &result };

	if (!status)
		status = place_compare(&problem, &result, err);
	if (!status && folder)
		status = write_lists(args, &view, err);
	if (!status)
		status = page_option_write(args, "Tasks on CPUs and GPUs",
					   fill_placement, &view, err);
	if (!status)
		render_placement(out, &view);
	if (!status && folder)
		show_arrays(out, folder, &view);
	placement_release(&result);
	task_times_release(&times);
	return status < 0 ? -1 : STATUS_FINE;
}

const struct command command_place = {
	.name = "place",
	.summary = "Which of these tasks belong on CPUs, which on GPUs?",
	.synopsis = "TASKS... --cpus M --gpus K | --study",
	.examples = "sticket place tasks.csv --cpus 16 --gpus 4 --lists arrays "
		    "-o gantt.html\n"
		    "sticket place --study -o study.html\n",
	.options = options,
	.run = run,
};
