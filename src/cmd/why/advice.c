/* The third sentence: what would help, and how to do it. */
#include "config.h"

#include "cmd/why/answer.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "render/output/limit_words.h"
#include "util/parse.h"
#include "util/units.h"

/* "gpu" or "gpu:a100", as the job asked. */
static const char *gpu_name(const struct telling *t)
{
	const struct tres_list *gres = &job_rules(t->job)->gres;

	for (uint32_t i = 0; i < gres->count; i++) {
		const char *name = t->model->tres_names[gres->items[i].id];

		if (!strncmp(name, "gres/gpu:", strlen("gres/gpu:")))
			return name + strlen("gres/");
	}
	return "gpu";
}

void remedy_word_option(struct prose *prose, const struct telling *t,
			const struct remedy *remedy)
{
	const char *type = strchr(gpu_name(t), ':');
	double tasks = job_rules(t->job)->tasks;
	char time[DURATION_TEXT_MAX];

	switch (remedy->kind) {
	case REMEDY_GPUS:
		if (job_rules(t->job)->gres_per_node)
			prose_add(prose, "--gres=%s:%.0f", gpu_name(t),
				  remedy->amount / fmax(t->job->nodes, 1));
		else
			prose_add(prose, "--gpus=%s%s%.0f",
				  type ? type + 1 : "", type ? ":" : "",
				  remedy->amount);
		break;
	case REMEDY_CPUS:
		if (tasks < tres_list_get(&t->job->tres,
					  model_find_tres(t->model, "cpu")))
			prose_add(prose, "--cpus-per-task=%.0f",
				  remedy->amount / tasks);
		else
			prose_add(prose, "--ntasks=%.0f", remedy->amount);
		break;
	case REMEDY_NODES:
		prose_add(prose, "--nodes=%.0f --ntasks=%.0f", remedy->amount,
			  tasks / t->job->nodes * remedy->amount);
		break;
	case REMEDY_MEMORY:
		prose_add(prose, "--mem=%.0fM", remedy->amount);
		break;
	case REMEDY_TIME:
		prose_add(prose, "--time=%s",
			  format_duration(remedy->amount, time));
		break;
	case REMEDY_PARTITION:
	case REMEDY_QOS:
	case REMEDY_ACCOUNT:
		prose_add(prose, "--%s=%s",
			  remedy->kind == REMEDY_PARTITION ? "partition"
			  : remedy->kind == REMEDY_QOS     ? "qos"
							   : "account",
			  remedy->name);
		break;
	default:
		break;
	}
}

/* A name comes from the input, and the line is for a shell. */
static void add_quoted(struct prose *prose, const char *text, size_t length)
{
	if (strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
			 "0123456789_.+-:") >= length) {
		prose_add(prose, "%.*s", (int)length, text);
		return;
	}
	prose_add(prose, "'");
	for (size_t i = 0; i < length; i++)
		prose_add(prose, text[i] == '\'' ? "'\\'%c" : "%c", text[i]);
	prose_add(prose, "'");
}

/* An array's own number would change its running tasks too. */
static void add_job_id(struct prose *prose, const struct telling *t)
{
	const char *part = t->job->recorded->listing->part_id;
	const char *id = t->answer->asked_as ? t->answer->asked_as
			 : part              ? part
					     : t->job->id;
	const char *tasks = strchr(id, '_');

	PROSE(whole);
	if (tasks && strpbrk(tasks, "-,%"))
		prose_add(&whole, "%.*s_[%.*s]", (int)(tasks - id), id,
			  (int)strcspn(tasks + 1, "%"), tasks + 1);
	else
		prose_add(&whole, "%s", id);
	add_quoted(prose, whole.text, whole.length);
}

void remedy_word_command(struct prose *prose, const struct telling *t,
			 const struct remedy *remedy)
{
	static const char *const keys[] = {
		[REMEDY_GPUS] = "Gres",
		[REMEDY_TIME] = "TimeLimit",
		[REMEDY_PARTITION] = "Partition",
		[REMEDY_QOS] = "QOS",
		[REMEDY_ACCOUNT] = "Account",
		[REMEDY_ANY_NODE] = "ReqNodeList",
		[REMEDY_DEPENDENCY] = "Dependency",
	};
	char time[DURATION_TEXT_MAX];

	PROSE(value);
	if (!remedy_is_in_place(t->job, remedy->kind))
		return;
	prose_add(prose, remedy->kind == REMEDY_RELEASE
				 ? "scontrol release "
				 : "scontrol update JobId=");
	add_job_id(prose, t);
	if (remedy->kind == REMEDY_RELEASE)
		return;
	prose_add(prose, " %s=", keys[remedy->kind]);
	if (remedy->kind == REMEDY_TIME)
		prose_add(&value, "%s", format_duration(remedy->amount, time));
	else if (remedy->kind == REMEDY_GPUS)
		prose_add(&value, "%s:%.0f", gpu_name(t),
			  remedy->amount / fmax(t->job->nodes, 1));
	else if (remedy->name)
		prose_add(&value, "%s", remedy->name);
	add_quoted(prose, value.text, value.length);
}

static void add_remedy(struct prose *prose, const struct telling *t,
		       const struct remedy *remedy)
{
	static const struct limit_standing of_time = { LIMIT_MAX_WALL };
	static const char *const phrases[] = {
		[REMEDY_GPUS] = "gres/gpu",
		[REMEDY_CPUS] = "cpu",
		[REMEDY_MEMORY] = "mem",
		[REMEDY_NODES] = "node",
		[REMEDY_PARTITION] = "in partition ",
		[REMEDY_QOS] = "under QOS ",
		[REMEDY_ACCOUNT] = "under account ",
		[REMEDY_ANY_NODE] = "without --nodelist",
		[REMEDY_RELEASE] = "if released",
		[REMEDY_DEPENDENCY] = "without the dependency",
	};
	double nodes =
		job_rules(t->job)->gres_per_node ? fmax(t->job->nodes, 1) : 1;

	if (remedy->kind == REMEDY_GPUS)
		prose_add(prose, "with %.0f GPU%s%s", remedy->amount / nodes,
			  remedy->amount == nodes ? "" : "s",
			  nodes > 1 ? " on each node" : "");
	else if (remedy->kind < REMEDY_TIME)
		prose_add(prose, "with %s",
			  word_tres(t->model,
				    model_find_tres(t->model,
						    phrases[remedy->kind]),
				    remedy->amount)
				  .text);
	else if (remedy->kind == REMEDY_TIME)
		prose_add(prose, "with a time limit of %s",
			  word_limit_amount(t->model, &of_time,
					    remedy->amount / MINUTE_SECS)
				  .text);
	else
		prose_add(prose, "%s%s", phrases[remedy->kind],
			  remedy->name ? remedy->name : "");
	if (remedy->preemptible)
		prose_add(prose, " (where it can be preempted)");
}

static void add_no_remedy(struct prose *prose, const struct telling *t)
{
	const struct waits *waits = t->why->waits;

	if (t->wait->cause == CAUSE_NONE ||
	    (t->wait->gate != GATE_OPEN && !t->wait->never) ||
	    t->wait->obstacle == OBSTACLE_NONE ||
	    t->wait->obstacle == OBSTACLE_LICENSES ||
	    (t->wait->obstacle == OBSTACLE_UNKNOWN && t->wait->from_reason) ||
	    t->wait->obstacle == OBSTACLE_OWN_RESERVATION)
		return;
	if (t->answer->tried_all)
		prose_sentence(prose,
			       "No single change of size, time limit, "
			       "partition, QOS or account was found to %s.",
			       wait_competes(t->wait) ? "start it now"
						      : "help");
	else if (!(waits->snapshot->seen & (SEEN_LIVE | SEEN_CAPTURE)))
		prose_sentence(prose,
			       "To learn what would help, run 'sticket "
			       "why %s' on the cluster.",
			       t->job->id);
	else
		prose_sentence(
			prose,
			"Too little can be seen to check what would help.");
}

void why_word_advice(struct prose *prose, const struct telling *t)
{
	static const char *const effects[] = {
		[EFFECT_LATER] = "could start, though not yet",
		[EFFECT_PASSES] = "would pass the limits that can be seen",
		[EFFECT_QUEUES] = "would only have to wait its turn",
		[EFFECT_STARTS] = "would start at once",
	};
	const struct remedy *remedies = t->answer->remedies;
	size_t count = t->answer->remedy_count;

	PROSE(text);
	if (!count) {
		add_no_remedy(prose, t);
		return;
	}
	for (size_t i = 0; i < count; i++) {
		add_remedy(&text, t, &remedies[i]);
		if (i + 1 < count &&
		    remedies[i + 1].effect == remedies[i].effect)
			prose_add(&text,
				  i + 2 < count && remedies[i + 2].effect ==
							   remedies[i].effect
					  ? ", "
					  : " or ");
		else
			prose_add(&text, ", it %s%s",
				  effects[remedies[i].effect],
				  i + 1 < count ? "; " : ".");
	}
	prose_sentence(prose, "%c%s", toupper((unsigned char)*text.text),
		       text.text + !!text.length);
}
