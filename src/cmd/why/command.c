#include "config.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "cli/command.h"
#include "cli/load.h"
#include "cli/options.h"
#include "cmd/why/answer.h"
#include "cmd/why/gather.h"
#include "fit/fit.h"
#include "read/live.h"
#include "read/live_focus.h"
#include "util/array.h"
#include "util/suggest.h"

#define DIGITS "0123456789"
#define IDS_MAX 1000

static const struct option_spec options[] = {
	{ "job", 'j', "ID", "a job to ask about, as JOB is" },
	{ "user", 'u', "NAME", "this user's jobs, in place of your own" },
	{ 0 },
};

/* The words of the command line, sorted into jobs and inputs. */
struct asking {
	struct args args; /* with the inputs alone */
	struct why_query query;
	const char *ids[IDS_MAX];
	char *texts; /* the ids' own, and the user's */
};

/* The length of "12", "12_3", "12_[1-5,7%2]" or "12+1" that begins text. */
static size_t id_length(const char *text)
{
	size_t length = strspn(text, DIGITS);

	if (!length || !text[length] || !strchr("_+", text[length]))
		return length;
	if (text[length + 1] == '[' && strchr(text, ']'))
		return (size_t)(strchr(text, ']') + 1 - text);
	return isdigit((unsigned char)text[length + 1])
		       ? length + 1 + strspn(text + length + 1, DIGITS)
		       : length;
}

static bool is_list_of_ids(const char *text)
{
	size_t length;

	while ((length = id_length(text)) && text[length] == ',')
		text += length + 1;
	return length && !text[length];
}

/* text is cut up in place. */
static int add_ids(struct asking *asking, char *text, struct diag *err)
{
	if (!is_list_of_ids(text))
		return diag_fail(err, "'%s' is not a job id", text);
	for (bool more = true; more;) {
		size_t length = id_length(text);

		if (asking->query.id_count == IDS_MAX)
			return diag_fail(err,
					 "more than the limit of %d jobs; ask "
					 "with --user",
					 IDS_MAX);
		asking->ids[asking->query.id_count++] = text;
		more = text[length];
		text[length] = '\0';
		text += length + 1;
	}
	return 0;
}

static char *copy_to(char **cursor, const char *text)
{
	char *copy = memcpy(*cursor, text, strlen(text) + 1);

	*cursor += strlen(text) + 1;
	return copy;
}

static int sort_words(struct asking *asking, const struct args *args,
		      struct diag *err)
{
	const char *word, *user = args_get(args, "user");
	size_t size = 1, cursor = 0;
	char *texts, *slash;

	for (size_t i = 0; i < args->input_count; i++)
		size += strlen(args->inputs[i]) + 1;
	for (size_t i = 0; i < args->option_count; i++)
		size += strlen(args->options[i].value) + 1;
	asking->args = *args;
	asking->args.input_count = 0;
	asking->args.inputs =
		(const char **)array_create(args->input_count, sizeof(char *));
	if (!(texts = asking->texts = malloc(size)) || !asking->args.inputs)
		return diag_no_memory(err);
	asking->query =
		(struct why_query){ asking->ids, .caller = live_caller() };
	for (size_t i = 0; i < args->input_count; i++)
		if (!is_list_of_ids(args->inputs[i]))
			asking->args.inputs[asking->args.input_count++] =
				args->inputs[i];
		else if (add_ids(asking, copy_to(&texts, args->inputs[i]),
				 err) < 0)
			return -1;
	while ((word = args_next(args, "job", &cursor)))
		if (add_ids(asking, copy_to(&texts, word), err) < 0)
			return diag_wrap(err, "--job");
	if (user && asking->query.id_count)
		return diag_fail(err, "name either jobs or --user, not both");
	if (!user)
		return 0;
	asking->query.user = copy_to(&texts, user);
	if ((slash = strchr(asking->query.user, '/'))) {
		*slash = '\0';
		asking->query.account = asking->query.user;
		asking->query.user = slash + 1;
	}
	return *asking->query.user ? 0 : diag_fail(err, "--user needs a name");
}

static bool knows_user(const struct snapshot *snapshot, const char *user)
{
	const struct model *model = snapshot->model;

	for (size_t i = 0; user && i < model->job_count; i++)
		if (model->jobs[i].user &&
		    names_agree(model->jobs[i].user,
				model->jobs[i].recorded->cut & CUT_USER, user,
				false))
			return true;
	return false;
}

/* A mistyped name must not pass for a user without jobs. */
static int check_user(const struct snapshot *snapshot, const char *user,
		      struct diag *err)
{
	const struct model *model = snapshot->model;
	struct suggestion near = { .typed = user };

	if (!user || knows_user(snapshot, user))
		return 0;
	for (size_t i = 0; i < model->assoc_count + model->job_count; i++) {
		const char *name =
			i < model->assoc_count
				? model->assocs[i].user
				: model->jobs[i - model->assoc_count].user;

		if (name && !strcmp(name, user))
			return 0;
		if (name)
			suggest_offer(&near, name);
	}
	return diag_fail(err, "the input has no user '%s'%s", user,
			 suggest_text(&near));
}

/* Somebody else's paste or capture is asked about as a whole. */
static int answer_saved(struct asking *asking, struct gathered *gathered,
			struct diag *err)
{
	struct why_query *query = &asking->query;
	struct snapshot *snapshot = load_snapshot(&asking->args, err);

	if (!(gathered->snapshot = snapshot) ||
	    load_apply_settings(&snapshot->policy, &asking->args, err) < 0)
		return -1;
	if (!(snapshot->seen &
	      (SEEN_JOBS | SEEN_SQUEUE | SEEN_SPRIO | SEEN_CAPTURE)) &&
	    !snapshot->model->job_count)
		return diag_fail(err,
				 "the input has no jobs; add the output of "
				 "'scontrol show job'");
	if (check_user(snapshot, query->user, err) < 0)
		return -1;
	if (!query->id_count && !query->user &&
	    knows_user(snapshot, query->caller))
		query->user = query->caller;
	gathered->whole = true;
	gathered->why = why_create(snapshot, query, err);
	return gathered->why ? 0 : -1;
}

static int answer_live(struct asking *asking, struct gathered *gathered,
		       struct diag *err)
{
	struct why_query *query = &asking->query;

	if (!query->id_count && !query->user && !(query->user = query->caller))
		return diag_fail(err,
				 "your login name is unknown; give --user");
	if (gather(gathered, query, err) < 0)
		return -1;
	return load_apply_settings(&gathered->snapshot->policy, &asking->args,
				   err);
}

/* The simulator needs the share tree too. Without it there is just no time. */
static struct start_times *simulate(const struct asking *asking,
				    const struct gathered *gathered,
				    struct loaded *loaded)
{
	struct diag ignored;

	if (!gathered->whole || !why_wants_simulation(gathered->why))
		return NULL;
	if (asking->args.input_count) {
		loaded->snapshot = gathered->snapshot;
		loaded->fit = fit_snapshot(loaded->snapshot, &ignored);
		if (loaded->fit)
			loaded->own = *loaded->fit->policy;
	} else if (load(loaded, &asking->args, LOAD_AS_FACTS, &ignored) < 0) {
		return NULL;
	}
	return loaded->fit ? start_times_create(loaded, &ignored) : NULL;
}

static int run(const struct args *args, struct output *out, struct diag *err)
{
	struct asking asking = { .texts = NULL };
	struct gathered gathered = { NULL };
	struct loaded loaded = { NULL };
	struct start_times *times = NULL;
	int status = sort_words(&asking, args, err);

	if (status == 0)
		status = asking.args.input_count
				 ? answer_saved(&asking, &gathered, err)
				 : answer_live(&asking, &gathered, err);
	if (status == 0) {
		gathered.why->simulated = times =
			simulate(&asking, &gathered, &loaded);
		why_render(out, gathered.why);
	}
	start_times_destroy(times);
	if (loaded.snapshot == gathered.snapshot)
		loaded.snapshot = NULL;
	load_release(&loaded);
	gathered_release(&gathered);
	free((void *)asking.args.inputs);
	free(asking.texts);
	return status;
}

const struct command command_why = {
	.name = "why",
	.summary =
		"Why is my job pending, when will it start, what would help?",
	.synopsis = "[INPUT...] [JOB... | --user NAME]",
	.examples = "sticket why\n"
		    "sticket why 4711 4712_3\n"
		    "sticket why --user ana\n"
		    "sticket why scontrol-show-job.txt\n",
	.options = options,
	.run = run,
};
