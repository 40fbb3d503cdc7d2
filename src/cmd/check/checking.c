#include "config.h"

#include "cmd/check/checking.h"

#include <string.h>
#include <strings.h>

#include "cli/options.h"
#include "core/setting.h"
#include "fit/fit.h"
#include "util/parse.h"

static int ignore_list(struct check_input *input, const char *list,
		       struct diag *err)
{
	char id[64];
	int more;

	while ((more = parse_list_item(&list, id, sizeof(id))) > 0) {
		int check = check_find(id, err);

		if (check < 0)
			return diag_wrap(err, "--ignore");
		input->ignore[check] = true;
	}
	return more < 0 ? diag_fail(err, "--ignore: an id is too long") : 0;
}

static void use_policy(struct check_input *input, const struct loaded *loaded,
		       const struct policy *policy)
{
	input->policy = policy;
	input->algorithm_known = loaded->fit->algorithm != BASIS_DEFAULT ||
				 policy_stated(policy, "Algorithm") ||
				 policy->plugin != loaded->own.plugin ||
				 (policy_stated(policy, "PriorityType") &&
				  policy_stated(policy, "PriorityFlags"));
}

void checking_change(struct check_input *input, const struct loaded *loaded,
		     const struct policy *policy)
{
	input->old = &loaded->own;
	use_policy(input, loaded, policy);
}

int checking_prepare(struct check_input *input, const struct loaded *loaded,
		     const struct args *args, struct diag *err)
{
	size_t cursor = 0;
	const char *list;

	*input = (struct check_input){ .snapshot = loaded->snapshot,
				       .model = loaded->fit->model,
				       .fit = loaded->fit,
				       .limits = loaded->snapshot->limits };
	if (load_has_settings(args))
		checking_change(input, loaded, &loaded->changed);
	else
		use_policy(input, loaded, &loaded->own);
	while ((list = args_next(args, "set", &cursor)))
		input->type_set |= !strncasecmp(
			list, "PriorityType=", strlen("PriorityType="));
	cursor = 0;
	while ((list = args_next(args, "ignore", &cursor)))
		if (ignore_list(input, list, err) < 0)
			return -1;
	return 0;
}

const char *checking_id_at(size_t index)
{
	return index < CHECK_COUNT ? check_kind((enum check_id)index)->id
				   : NULL;
}
