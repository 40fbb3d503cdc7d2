#include "config.h"

#include "cmd/check/checker.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "render/output/prose.h"
#include "util/array.h"
#include "util/parse.h"
#include "render/output/text.h"
#include "core/limits/rules.h"
#include "core/setting.h"

PRINTF_LIKE(2, 0)
static const char *keep_text(struct checker *c, const char *format,
			     va_list args)
{
	char *made = text_format(format, args);
	const char *text =
		made ? pool_text(c->result->pool, made, strlen(made)) : NULL;

	free(made);
	c->failed |= !text;
	return text ? text : "";
}

const char *checker_text(struct checker *c, const char *format, ...)
{
	const char *text;
	va_list args;

	va_start(args, format);
	text = keep_text(c, format, args);
	va_end(args);
	return text;
}

void checker_find(struct checker *c, const char *format, ...)
{
	struct checks *result = c->result;
	va_list args;

	if (ARRAY_RESERVE(result->findings, result->room, result->count + 1) <
	    0) {
		c->failed = true;
		return;
	}
	va_start(args, format);
	result->findings[result->count++] =
		(struct finding){ c->current, keep_text(c, format, args) };
	va_end(args);
	result->outcome[c->current] = OUTCOME_FOUND;
	result->needs[c->current] = NULL;
}

void checker_remedy(struct checker *c, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	if (!c->failed)
		c->result->findings[c->result->count - 1].remedy =
			keep_text(c, format, args);
	va_end(args);
}

void checker_lacks(struct checker *c, const char *what)
{
	if (c->result->outcome[c->current] != OUTCOME_PASSED)
		return;
	c->result->outcome[c->current] = OUTCOME_NOT_RUN;
	c->result->needs[c->current] = what;
}

bool checker_weighs(struct checker *c, enum term term)
{
	if (isnan(c->policy->weight[term]))
		checker_lacks(c, NEEDS_CONFIG);
	return c->policy->weight[term] > 0;
}

bool checker_formula_reads(const struct checker *c, enum formula_source source)
{
	for (size_t i = 0; i < c->read_count; i++)
		if (c->reads[i].source == source)
			return true;
	return false;
}

bool checker_uses_fairshare(struct checker *c)
{
	return checker_formula_reads(c, INPUT_FAIRSHARE) ||
	       checker_formula_reads(c, INPUT_FAIRSHARE_FACTOR) ||
	       checker_formula_reads(c, INPUT_FAIRSHARE_TREE_USAGE) ||
	       checker_weighs(c, TERM_FAIRSHARE);
}

bool checker_has_tree(struct checker *c)
{
	const struct standing *standings =
		ranking_standings(scorer_ranking(c->scorer, -1));

	if (c->model->assoc_count < 2 || isnan(standings[1].usage)) {
		checker_lacks(c, NEEDS_TREE);
		return false;
	}
	if (!c->input->algorithm_known)
		checker_lacks(c, "the algorithm (--set Algorithm=NAME)");
	return c->input->algorithm_known;
}

bool checker_has_partitions(struct checker *c)
{
	unsigned seen = c->input->snapshot->seen;
	bool some_lost = (seen & SEEN_LOST_INCLUDE) && !(seen & SEEN_CONFIG);

	for (size_t i = 0; !some_lost && i < c->model->partition_count; i++)
		if (!isnan(c->model->partitions[i].tier))
			return true;
	checker_lacks(c, NEEDS_PARTITIONS);
	return false;
}

bool checker_has_qos(struct checker *c)
{
	for (size_t i = 0; i < c->model->qos_count; i++)
		if (!isnan(c->model->qoses[i].usage_factor))
			return true;
	checker_lacks(c, NEEDS_QOS);
	return false;
}

/* Every slurm.conf names its controller; an excerpt seldom does. */
static bool has_whole_config(const struct snapshot *snapshot)
{
	if (snapshot_setting(snapshot, "SlurmctldHost[0]"))
		return true; /* as scontrol has it */
	return !(snapshot->seen & SEEN_LOST_INCLUDE) &&
	       (snapshot_setting(snapshot, "SlurmctldHost") ||
		snapshot_setting(snapshot, "ControlMachine"));
}

const char *checker_setting(struct checker *c, const char *key)
{
	const char *value = snapshot_setting(c->input->snapshot, key);

	if (value)
		return strcmp(value, "(null)") == 0 ? "" : value;
	if (has_whole_config(c->input->snapshot))
		return "";
	checker_lacks(c, NEEDS_CONFIG);
	return NULL;
}

double checker_parameter(struct checker *c, const char *key, const char *name)
{
	const char *list = checker_setting(c, key);
	size_t length = strlen(name);
	char item[1024];
	double value;

	while (list && parse_list_item(&list, item, sizeof(item)) > 0)
		if (strncasecmp(item, name, length) == 0 &&
		    item[length] == '=' &&
		    parse_number(item + length + 1, &value) == 0)
			return value;
	return 0;
}

bool checker_knows(const struct checker *c, const char *key)
{
	return policy_stated(c->policy, key) ||
	       fit_knows_setting(c->input->fit, key);
}

bool checker_needs(struct checker *c, const char *key)
{
	if (!checker_knows(c, key))
		checker_lacks(c, NEEDS_CONFIG);
	return checker_knows(c, key);
}

bool checker_lacks_accounting(struct checker *c)
{
	const char *storage;

	if (c->model->assoc_count > 1)
		return false;
	storage = checker_setting(c, "AccountingStorageType");
	return storage && (!storage[0] || strstr(storage, "/none"));
}

bool checker_runs_jobs(const struct checker *c, int partition)
{
	enum partition_state state =
		partition_rules(c->model, partition)->state;

	return state != PARTITION_DOWN && state != PARTITION_INACTIVE;
}

const char *checker_set_remedy(struct checker *c, const char *setting)
{
	bool ours = c->policy->plugin == RUNS_TICKET &&
		    policy_stated(c->policy, "PriorityType");

	return checker_text(c, "%s %s in ticket.conf.",
			    ours ? "Set" : "With priority/ticket, set",
			    setting);
}

void names_add(struct name_list *names, const char *name)
{
	if (names->count < NAMES_SHOWN)
		names->shown[names->count] = name;
	names->count++;
}

const char *names_text(struct checker *c, const struct name_list *names)
{
	const char *text = names->shown[0];

	for (size_t i = 1; i < names->count && i < NAMES_SHOWN; i++)
		text = checker_text(c, "%s%s%s", text,
				    prose_joint(i, names->count),
				    names->shown[i]);
	if (names->count > NAMES_SHOWN)
		text = checker_text(c, "%s and %zu more", text,
				    names->count - NAMES_SHOWN);
	return text;
}
