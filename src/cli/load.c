#include "config.h"

#include "cli/load.h"

#include <string.h>

#include <stdlib.h>

#include "analysis/lookup.h"
#include "analysis/missing_input.h"
#include "cli/options.h"
#include "core/setting.h"
#include "fit/fit.h"
#include "read/live.h"
#include "read/logs/trace.h"
#include "read/read.h"
#include "util/array.h"

#define POLICY_FILE_MAX ((size_t)1 << 20)

int load_policy_file(struct policy *policy, const char *path, struct diag *err)
{
	struct input *input = input_open(path, err);
	size_t length;
	char *text =
		input ? input_text(input, POLICY_FILE_MAX, &length, err) : NULL;
	int status =
		text ? policy_read(policy, text, length, input_name(input), err)
		     : -1;

	free(text);
	input_close(input);
	return status;
}

int load_apply_settings(struct policy *policy, const struct args *args,
			struct diag *err)
{
	const char *value;
	size_t cursor = 0;

	while ((value = args_next(args, "policy", &cursor)))
		if (load_policy_file(policy, value, err) < 0)
			return -1;
	for (cursor = 0; (value = args_next(args, "set", &cursor));)
		if (policy_assign(policy, value, err) < 0)
			return diag_wrap(err, "--set");
	return 0;
}

bool load_has_settings(const struct args *args)
{
	return args_get(args, "policy") || args_get(args, "set");
}

static int read_cluster(struct draft *draft, struct diag *err)
{
	struct live live;
	int status = live_take(&live, err);

	if (status == 0)
		status = live_read(&live, draft, err);
	live_release(&live);
	return status;
}

struct snapshot *load_snapshot(const struct args *args, struct diag *err)
{
	struct draft *draft = read_begin();
	int status = draft ? 0 : diag_no_memory(err);
	const char *rule;
	size_t cursor = 0;

	while (status == 0 && (rule = args_next(args, "map", &cursor)))
		status = read_map(draft, rule, err);
	if (status == 0)
		status = args->input_count ? read_paths(draft, args->inputs,
							args->input_count, err)
					   : read_cluster(draft, err);
	if (status == 0)
		return read_finish(draft, err);
	read_abandon(draft);
	return NULL;
}

int load_fit(struct loaded *loaded, struct snapshot *snapshot,
	     const struct args *args, enum load_settings settings,
	     struct diag *err)
{
	loaded->fit = NULL;
	loaded->snapshot = snapshot;
	if (!loaded->snapshot ||
	    (settings == LOAD_AS_FACTS &&
	     load_apply_settings(&loaded->snapshot->policy, args, err) < 0))
		return -1;
	loaded->fit = fit_snapshot(loaded->snapshot, err);
	if (!loaded->fit)
		return -1;
	loaded->changed = loaded->own = *loaded->fit->policy;
	if (settings == LOAD_AS_FACTS)
		return 0;
	return load_apply_settings(&loaded->changed, args, err);
}

int load(struct loaded *loaded, const struct args *args,
	 enum load_settings settings, struct diag *err)
{
	return load_fit(loaded, load_snapshot(args, err), args, settings, err);
}

int load_trace(struct trace *trace, const char *path, const struct args *args,
	       struct diag *err)
{
	const char **rules =
		array_create(args->option_count + 1, sizeof(*rules));
	size_t count = 0, cursor = 0;
	int status;

	if (!rules)
		return diag_no_memory(err);
	while ((rules[count] = args_next(args, "column", &cursor)))
		count++;
	status = trace_read(trace, path, rules, count, err);
	free(rules);
	return status;
}

void load_release(struct loaded *loaded)
{
	fit_destroy(loaded->fit);
	snapshot_destroy(loaded->snapshot);
	loaded->fit = NULL;
	loaded->snapshot = NULL;
}

int load_check_partition(const struct model *model, const struct policy *policy,
			 const struct args *args, struct diag *err)
{
	const char *partition = args_get(args, "partition");
	char tres[RESOURCE_NAME_MAX];

	if (!partition || missing_input_tres_usage(policy, partition, tres))
		return 0;
	for (size_t i = 0; i < model->assoc_count; i++)
		if (model->assocs[i].partition &&
		    !strcmp(model->assocs[i].partition, partition))
			return 0;
	return lookup_partition(model, partition, err) < 0 ? -1 : 0;
}
