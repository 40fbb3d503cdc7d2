/* From options to a scenario and a what-if. */
#include "config.h"

#include "cmd/whatif/ask.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/lookup.h"
#include "cli/options.h"
#include "read/text/input.h"

#define SCENARIO_BYTES_MAX ((size_t)1 << 20)

/* CHANGE_KIND_COUNT for an option that is not a change. */
static enum change_kind kind_of(const struct given_option *option)
{
	enum change_kind kind = CHANGE_SHARES;

	while (kind < CHANGE_KIND_COUNT &&
	       strcmp(option->spec->name, change_option(kind)) != 0)
		kind++;
	return kind;
}

bool ask_has_changes(const struct args *args)
{
	for (size_t i = 0; i < args->option_count; i++)
		if (kind_of(&args->options[i]) != CHANGE_KIND_COUNT)
			return true;
	return args_get(args, "scenario");
}

static int read_scenario(struct scenario *scenario, const char *path,
			 struct diag *err)
{
	struct input *input = input_open(path, err);
	size_t length = 0;
	char *text = input ? input_text(input, SCENARIO_BYTES_MAX, &length, err)
			   : NULL;
	int result =
		text ? scenario_read(scenario, text, length, path, err) : -1;

	free(text);
	input_close(input);
	return result;
}

static int take_option(struct scenario *scenario,
		       const struct given_option *option, struct diag *err)
{
	enum change_kind kind = kind_of(option);
	char origin[32];

	if (!strcmp(option->spec->name, "scenario"))
		return read_scenario(scenario, option->value, err);
	if (kind == CHANGE_KIND_COUNT)
		return 0;
	snprintf(origin, sizeof(origin), "--%s", option->spec->name);
	return scenario_add(scenario, kind, option->value, origin, err);
}

int ask_changes(struct scenario *scenario, struct policy *policy,
		const struct loaded *loaded, const struct args *args,
		struct diag *err)
{
	bool has_settings = false;

	for (size_t i = 0; i < args->option_count; i++)
		if (take_option(scenario, &args->options[i], err) < 0)
			return -1;
	for (size_t i = 0; i < scenario->count; i++)
		has_settings |= scenario->changes[i].kind == CHANGE_SETTING;
	*policy = has_settings ? loaded->own : loaded->changed;
	if (!has_settings)
		return 0;
	if (scenario_set_policy(scenario, policy, err) < 0)
		return -1;
	return load_apply_settings(policy, args, err);
}

static int solve(struct asked_whatif *asked, const struct args *args,
		 struct diag *err)
{
	const struct model *model = asked->whatif->model[AFTER];
	const struct policy *policy = &asked->whatif->policy[AFTER];

	if (!args_get(args, "pass"))
		return diag_fail(err, "--solve needs --pass NAME");
	if (load_check_partition(model, policy, args, err) < 0)
		return -1;
	asked->answer.solution = &asked->solution;
	return solve_shares(&asked->solution, model, policy,
			    args_get(args, "solve"), args_get(args, "pass"),
			    args_get(args, "partition"), err);
}

int ask_whatif(struct asked_whatif *asked, const struct loaded *loaded,
	       const struct args *args, struct diag *err)
{
	const struct model *model = loaded->fit->model;
	struct policy policy;

	*asked = (struct asked_whatif){ .answer.fit = loaded->fit };
	if (!model->assoc_count && !model->job_count)
		return diag_fail(err, "the input has neither a tree nor jobs; "
				      "add the output of 'sshare -a -l -m -P' "
				      "or of 'sprio -l'");
	if (ask_changes(&asked->scenario, &policy, loaded, args, err) < 0)
		return -1;
	asked->whatif = whatif_create(loaded->snapshot, model, &loaded->own,
				      &policy, &asked->scenario, err);
	asked->answer.whatif = asked->whatif;
	if (!asked->whatif)
		return -1;
	return args_get(args, "solve") ? solve(asked, args, err) : 0;
}

void ask_whatif_release(struct asked_whatif *asked)
{
	whatif_destroy(asked->whatif);
	scenario_release(&asked->scenario);
}
