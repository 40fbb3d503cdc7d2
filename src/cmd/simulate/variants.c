#include "config.h"

#include "cmd/simulate/variants.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "cli/load.h"
#include "cli/options.h"
#include "core/conf.h"
#include "core/setting.h"
#include "util/array.h"

#define RECOMMENDED_FAIRSHARE 100000
#define RECOMMENDED_AGE 10000

int rules_from_args(struct rules *rules, const struct args *args,
		    struct diag *err)
{
	int order = rules->order, backfill = rules->backfill;
	uint64_t depth = RULES_DEPTH;

	if (args_choice(args, "order", order_names, &order, err) ||
	    args_choice(args, "backfill", backfill_names, &backfill, err) ||
	    args_count(args, "depth", 1, LIMIT_JOBS, &depth, err))
		return -1;
	rules->order = order;
	rules->backfill = backfill;
	rules->depth = depth;
	return 0;
}

static bool is_weighted(const struct policy *policy)
{
	for (int term = 0; term <= TERM_TRES; term++)
		if (policy_stated(policy, setting_of_weight(term)->name) ||
		    (term < TERM_TRES && policy->weight[term] > 0))
			return true;
	return policy->formula[0];
}

int rules_complete(struct rules *rules, struct snapshot *snapshot)
{
	struct policy *policy = &rules->policy;
	double *weight = policy->weight;
	bool guessed = false;

	if (!is_weighted(policy)) {
		guessed = isnan(weight[TERM_FAIRSHARE]);
		weight[TERM_FAIRSHARE] = RECOMMENDED_FAIRSHARE;
		weight[TERM_AGE] = RECOMMENDED_AGE;
	}
	for (int term = 0; term < TERM_WEIGHTED; term++) {
		if (!isnan(weight[term]))
			continue;
		guessed = true;
		weight[term] =
			term == TERM_FAIRSHARE ? RECOMMENDED_FAIRSHARE : 0;
	}
	if (isnan(weight[TERM_TRES]))
		weight[TERM_TRES] = 1;
	if (!guessed || rules->order != ORDER_PRIORITY)
		return 0;
	return snapshot_note(
		snapshot, "The input does not give every weight, so some of "
			  "those below are defaults; state them with --set.");
}

static int choose(const char *key, const char *value, const char *const *words,
		  struct diag *err)
{
	for (int i = 0; words[i]; i++)
		if (!strcasecmp(value, words[i]))
			return i;
	return diag_fail(err, "%s is %s, %s, %s or %s, not '%s'", key, words[0],
			 words[1], words[2], words[3], value);
}

static int change(struct rules *rules, const char *key, const char *value,
		  struct diag *err)
{
	bool is_order = !strcasecmp(key, "Order");

	if (!is_order && strcasecmp(key, "Backfill") != 0)
		return policy_set(&rules->policy, key, value, err);

	int index = choose(key, value, is_order ? order_names : backfill_names,
			   err);

	if (index < 0)
		return -1;
	if (is_order)
		rules->order = index;
	else
		rules->backfill = index;
	return 0;
}

static int change_entry(const struct conf_entry *entry, void *rules,
			struct diag *err)
{
	return change(rules, entry->key, entry->value, err);
}

/* A copy of from at the end of the list; NULL on failure. */
static struct variant *append(struct variants *list, const struct variant *from,
			      struct diag *err)
{
	if (list->count >= SIMULATION_VARIANTS_MAX) {
		diag_set(err, "more than the limit of %d policies",
			 SIMULATION_VARIANTS_MAX);
		return NULL;
	}
	if (array_reserve(&list->at, &list->room, list->count + 1,
			  sizeof(*from))) {
		diag_set(err, "out of memory");
		return NULL;
	}
	list->at[list->count] = *from;
	return &list->at[list->count++];
}

static int add_rival(struct variants *list, const struct variant *base,
		     const char *text, struct diag *err)
{
	struct variant *rival = append(list, base, err);

	if (!rival)
		return -1;
	snprintf(rival->label, sizeof(rival->label), "%s", text);
	if (!strchr(text, '='))
		return load_policy_file(&rival->rules.policy, text, err);
	return conf_parse(text, strlen(text), "--vs", change_entry,
			  &rival->rules, err);
}

/* Copy the next value of a sweep. Double quotes protect commas. */
static int next_value(const char **cursor, char value[POLICY_TEXT_MAX + 1],
		      struct diag *err)
{
	const char *text = *cursor;
	size_t length = 0;
	bool quoted = false;

	for (; *text && (quoted || *text != ','); text++) {
		if (length == POLICY_TEXT_MAX)
			return diag_fail(err, "a value is too long");
		if (*text == '"')
			quoted = !quoted;
		else
			value[length++] = *text;
	}
	value[length] = '\0';
	if (quoted || text == *cursor)
		return diag_fail(err, quoted ? "a quote is not closed"
					     : "a value is missing");
	*cursor = *text ? text + 1 : NULL;
	return 0;
}

static void extend_label(struct variant *variant, const char *key,
			 const char *value)
{
	char *label = variant->label;
	size_t size = sizeof(variant->label), used = strlen(label);

	snprintf(label + used, size - used, "%s%.64s=", used ? " " : "", key);
	variant->step_at = used = strlen(label);
	for (; *value && used + 1 < size; value++)
		label[used++] = *value;
	label[used] = '\0';
}

static int sweep_one(struct variants *list, const struct variant *from,
		     const char *key, const char *values, struct diag *err)
{
	char value[POLICY_TEXT_MAX + 1];

	while (values) {
		struct variant *variant = append(list, from, err);

		if (!variant || next_value(&values, value, err) ||
		    change(&variant->rules, key, value, err))
			return -1;
		extend_label(variant, key, value);
	}
	return 0;
}

static int sweep(struct variants *list, const char *text, struct diag *err)
{
	struct variants before = *list;
	size_t length = strcspn(text, "=");
	char key[64];
	int result = 0;

	if (!text[length] || length >= sizeof(key))
		return diag_fail(err, "expected Key=a,b,c");
	snprintf(key, sizeof(key), "%.*s", (int)length, text);
	*list = (struct variants){ 0 };
	for (size_t i = 0; i < before.count && !result; i++)
		result = sweep_one(list, &before.at[i], key, text + length + 1,
				   err);
	free(before.at);
	return result;
}

int variants_from_args(struct variants *variants, const struct rules *base,
		       const struct args *args, struct diag *err)
{
	struct variant first = { .rules = *base };
	const char *text;
	size_t cursor = 0;

	*variants = (struct variants){ 0 };
	if (args_get(args, "vs") || !args_get(args, "sweep"))
		snprintf(first.label, sizeof(first.label), "baseline");
	if (!append(variants, &first, err))
		return -1;
	while ((text = args_next(args, "vs", &cursor)))
		if (add_rival(variants, &first, text, err))
			return -1;
	cursor = 0;
	while ((text = args_next(args, "sweep", &cursor)))
		if (sweep(variants, text, err))
			return diag_wrap(err, "--sweep %.80s", text);
	return 0;
}
