#include "config.h"

#include "unit.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/setting.h"
#include "read/read.h"

static int add_line(struct model *model, int parent, const char *line)
{
	char name[64], shares[32], usage[32];
	int fields = sscanf(line, "%63s %31s %31s", name, shares, usage);
	bool is_user = name[0] == '@';

	ck_assert_int_ge(fields, 2);
	int index = model_add_assoc(
		model, parent, is_user ? model->assocs[parent].account : name,
		is_user ? name + 1 : NULL);
	ck_assert_int_ge(index, 0);

	struct assoc *assoc = &model->assocs[index];
	assoc->uses_parent = !strcmp(shares, "parent");
	assoc->shares = strtod(shares, NULL);
	assoc->usage = fields == 3 ? strtod(usage, NULL) : NAN;
	return index;
}

static void sum_usage(struct model *model)
{
	double *sum = calloc(model->assoc_count, sizeof(*sum));

	ck_assert_ptr_nonnull(sum);
	for (size_t i = model->assoc_count; i-- > 0;) {
		struct assoc *assoc = &model->assocs[i];

		if (isnan(assoc->usage))
			assoc->usage = sum[i];
		if (i)
			sum[assoc->parent] += assoc->usage;
	}
	free(sum);
}

struct model *unit_tree(const char *text)
{
	struct model *model = model_create();
	char *copy = strdup(text), *rest = copy, *line;
	int path[64] = { 0 };

	ck_assert(model && copy);
	ck_assert_int_eq(model_add_assoc(model, -1, "root", NULL), 0);
	while ((line = strsep(&rest, "\n")) && *line) {
		size_t depth = strspn(line, " ");

		path[depth + 1] = add_line(model, path[depth], line);
	}
	free(copy);
	sum_usage(model);
	return model;
}

int unit_assoc(const struct model *model, const char *name)
{
	for (size_t i = 0; i < model->assoc_count; i++) {
		const struct assoc *assoc = &model->assocs[i];

		if (assoc->user ? *name == '@' && !strcmp(assoc->user, name + 1)
				: !strcmp(assoc->account, name))
			return (int)i;
	}
	ck_abort_msg("no association %s", name);
	return -1;
}

struct policy unit_policy(const char *text)
{
	struct policy policy;
	struct diag err;

	policy_init(&policy);
	if (policy_read(&policy, text, strlen(text), "test", &err))
		ck_abort_msg("%s", err.text);
	return policy;
}

const char *unit_data(const char *name)
{
	static char path[4096];
	const char *top = getenv("TOP_SRCDIR");

	snprintf(path, sizeof(path), "%s/testsuite/data/%s", top ? top : "..",
		 name);
	return path;
}

struct snapshot *unit_read(const char *folder, const char *const *files,
			   size_t count)
{
	struct draft *draft = read_begin();
	struct diag err;

	ck_assert_ptr_nonnull(draft);
	for (size_t i = 0; i < count && files[i]; i++) {
		char file[128];

		snprintf(file, sizeof(file), "%s%s", folder, files[i]);

		const char *path = unit_data(file);
		ck_assert_msg(!read_paths(draft, &path, 1, &err), "%s",
			      err.text);
	}

	struct snapshot *snapshot = read_finish(draft, &err);
	ck_assert_msg(snapshot, "%s", err.text);
	return snapshot;
}

int main(void)
{
	Suite *suite = suite_create("unit");
	TCase *tests = tcase_create("all");

	/* Only a hang should time out, however busy the machine. */
	tcase_set_timeout(tests, 600);
	unit_add_tests(tests);
	suite_add_tcase(suite, tests);

	SRunner *runner = srunner_create(suite);
	srunner_run_all(runner, CK_ENV);
	int failed = srunner_ntests_failed(runner);
	srunner_free(runner);
	return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
