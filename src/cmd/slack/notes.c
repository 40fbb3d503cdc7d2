/* The words that go with the figures of slack. */
#include "config.h"

#include "cmd/slack/answer.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>

const struct slack_label *slack_fate_label(enum slack_fate fate)
{
	static const struct slack_label labels[SLACK_FATES] = {
		[FATE_COUNTED] = { "counted", "counted" },
		[FATE_NO_JOB_ROW] = { "no_job_row", "left out: steps without "
						    "their job's row" },
		[FATE_REPEATED] = { "repeated",
				    "left out: a second copy of a run" },
		[FATE_UNFINISHED] = { "unfinished", "left out: unfinished" },
		[FATE_ODD_STATE] = { "unknown_state",
				     "left out: a State that is not Slurm's" },
		[FATE_OUTSIDE] = { "outside_period",
				   "left out: outside the period" },
		[FATE_NEVER_RAN] = { "never_ran", "left out: never ran" },
		[FATE_SHORT] = { "short", "left out: too short" },
		[FATE_NO_LIMIT] = { "no_limit",
				    "left out: memory limit unknown" },
		[FATE_UNMEASURED] = { "unmeasured",
				      "left out: no memory use recorded" },
		[FATE_SMALL_GROUP] = { "small_group", "left out: group smaller "
						      "than the sample" },
		[FATE_NOT_DRAWN] = { "not_drawn", "left out: not drawn" },
	};

	return &labels[fate];
}

const struct slack_label *slack_advice_label(enum slack_advice advice)
{
	static const struct slack_label labels[] = {
		[ADVICE_LOWER] = { "lower", NULL },
		[ADVICE_KEEP] = { "keep", "keep it" },
		[ADVICE_OUT_OF_MEMORY] = { "out_of_memory",
					   "none: ran out of memory" },
		[ADVICE_UNKNOWN_TASKS] = { "unknown_tasks",
					   "none: needs NTasks" },
		[ADVICE_UNSEEN_NODES] = { "unseen_nodes",
					  "none: one node measured" },
		[ADVICE_UNKNOWN_NODES] = { "unknown_nodes",
					   "none: needs NNodes" },
	};

	return &labels[advice];
}

double slack_oom_rate(const struct slack_group *group)
{
	return group->ended
		       ? (double)group->out_of_memory / (double)group->ended
		       : NAN;
}

PRINTF_LIKE(2, 3)
static void note(const struct slack_notes *to, const char *format, ...)
{
	PROSE(text);
	va_list args;

	va_start(args, format);
	prose_vadd(&text, format, args);
	va_end(args);
	if (to->json)
		out_json_string(to->json, NULL, text.text);
	else if (to->out)
		output_item(to->out, "%s", text.text);
	else if (table_row(to->table))
		table_text(to->table, text.text);
}

static void note_choice(const struct slack_notes *to, const struct slack *slack)
{
	const struct slack_options *options = &slack->options;
	const char *by = slack_by_names[options->by];
	PROSE(how);

	if (options->sample)
		prose_add(&how,
			  "a random sample of %zu%s%s, with seed %" PRIu64
			  ", from the %zu",
			  options->sample, by ? " for each " : "", by ? by : "",
			  options->seed, slack->all.eligible);
	else
		prose_add(&how, "all");
	note(to,
	     "Chosen: %s finished jobs that ran at least %.0f s and have a "
	     "limit and a measured peak. Counted: %zu; left out: %zu.",
	     how.text, options->least_secs, slack->all.counted,
	     slack->input->count - slack->all.counted);
	if (options->sample)
		note(to, "Slack and idle memory are those of the sample alone; "
			 "out-of-memory rates are of whole groups.");
	note(to,
	     "Jobs were not assigned to %s at random, so a difference between "
	     "groups shows no cause.",
	     by ? "their groups" : "accounts, users or partitions");
}

static void note_input(const struct slack_notes *to, const struct slack *slack)
{
	const struct memory_log *input = slack->input;

	if (input->lines_passed)
		note(to,
		     "Lines passed over as not rows of the table: %zu, the "
		     "first at %s.",
		     input->lines_passed, input->first_passed.text);
	if (input->files_passed)
		note(to, "Files passed over as not sacct's output: %zu.",
		     input->files_passed);
	if (slack->fates[FATE_UNMEASURED] && !slack->all.counted)
		note(to, "No use is recorded. It is on the rows of steps, "
			 "which sacct -X omits, in TRESUsageInTot or MaxRSS, "
			 "and needs a JobAcctGatherType in slurm.conf.");
	if (slack->fates[FATE_NO_LIMIT] && !slack->all.counted)
		note(to, "The limit comes from AllocTRES, or from ReqMem with "
			 "NCPUS and NNodes.");
	if (slack->fates[FATE_SHORT] && !slack->all.counted)
		note(to, "--min-elapsed 0 counts short jobs too.");
	if (slack->all.counted && !slack->all.ended)
		note(to,
		     "Without a State column, unfinished jobs and those that "
		     "ran out of memory cannot be told from the rest.");
}

static void note_figures(const struct slack_notes *to,
			 const struct slack *slack)
{
	if (slack->all.counted)
		note(to, "Slack is measured against each job's peak, which may "
			 "include file cache: more was idle at other times.");
	if (slack->over_limit)
		note(to,
		     "Jobs whose peak exceeds their limit, counted with no "
		     "slack: %zu.",
		     slack->over_limit);
	if (slack->estimated)
		note(to,
		     "Jobs whose peak is estimated from the largest task, for "
		     "want of TRESUsageInTot: %zu.",
		     slack->estimated);
	if (slack->unknown_tasks)
		note(to,
		     "Jobs whose peak is that of one task among an unknown "
		     "number, so that their slack is an upper bound: %zu. Add "
		     "NTasks or TRESUsageInTot to sacct's columns.",
		     slack->unknown_tasks);
	if (slack->unseen_nodes)
		note(to,
		     "Jobs on several nodes of which only the first was "
		     "measured, as srun started nothing; their slack may be "
		     "far too high: %zu.",
		     slack->unseen_nodes);
	if (slack->untimed)
		note(to,
		     "Jobs without a run time, and so in neither weighted "
		     "figures nor idle memory: %zu.",
		     slack->untimed);
	if (slack->all.gpu_sized < slack->all.gpu_jobs)
		note(to,
		     "Jobs with GPU figures but no GPU memory slack, which "
		     "needs --gpu-memory and a recorded peak: %zu.",
		     slack->all.gpu_jobs - slack->all.gpu_sized);
}

void slack_notes(const struct slack_notes *to, const struct slack *slack)
{
	note_choice(to, slack);
	note_input(to, slack);
	note_figures(to, slack);
}
