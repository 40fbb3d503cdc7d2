#include "config.h"

#include "cmd/check/check.h"

#include <stdlib.h>
#include <string.h>

#include "cmd/check/checker.h"
#include "util/suggest.h"

static const struct check_kind kinds[] = {
#define CHECK(name, id, error, summary) { id, error, summary },
#include "cmd/check/checks.def"
#undef CHECK
};

static void (*const functions[])(struct checker *) = {
#define CHECK(name, id, error, summary) check_##name,
#include "cmd/check/checks.def"
#undef CHECK
};

const struct check_kind *check_kind(enum check_id check)
{
	return &kinds[check];
}

int check_find(const char *id, struct diag *err)
{
	struct suggestion near = { .typed = id };

	for (int i = 0; i < CHECK_COUNT; i++) {
		if (strcmp(id, kinds[i].id) == 0)
			return i;
		suggest_offer(&near, kinds[i].id);
	}
	return diag_fail(err, "no check is called '%s'%s", id,
			 suggest_text(&near));
}

/* priority/basic has no terms, so the checks of those do not apply to it. */
static bool holds_under_basic(enum check_id check)
{
	return check == CHECK_plugin || check == CHECK_basic ||
	       check == CHECK_weights || check == CHECK_limit_met ||
	       check == CHECK_limit_off || check == CHECK_limit_reach ||
	       check == CHECK_limit_jobs;
}

static void run_each(struct checker *c)
{
	for (int i = 0; i < CHECK_COUNT; i++) {
		c->current = (enum check_id)i;
		if (c->input->ignore[i])
			c->result->outcome[i] = OUTCOME_IGNORED;
		else if (c->policy->plugin != RUNS_BASIC ||
			 holds_under_basic(c->current))
			functions[i](c);
	}
}

int checks_run(struct checks *checks, const struct check_input *input,
	       struct diag *err)
{
	struct checker c = { .input = input,
			     .model = input->model,
			     .policy = input->policy,
			     .traits =
				     algorithm_traits(input->policy->algorithm),
			     .scorer = input->scores->scorer,
			     .result = checks };
	struct formula *formula = NULL;

	*checks = (struct checks){ .pool = pool_create() };
	if (!checks->pool)
		return diag_no_memory(err);
	if (c.policy->formula[0]) {
		formula = formula_compile(c.policy->formula, err);
		if (!formula)
			return -1;
		c.reads = formula_inputs(formula, &c.read_count);
	}
	run_each(&c);
	checker_advise(&c);
	formula_destroy(formula);
	return c.failed ? diag_no_memory(err) : 0;
}

void checks_release(struct checks *checks)
{
	free(checks->findings);
	pool_destroy(checks->pool);
}

size_t checks_with(const struct checks *checks, enum check_outcome outcome)
{
	size_t count = 0;

	for (int i = 0; i < CHECK_COUNT; i++)
		count += checks->outcome[i] == outcome;
	return count;
}
