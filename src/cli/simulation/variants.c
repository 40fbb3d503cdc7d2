#include "config.h"

#include "cli/simulation/variants.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "cli/options.h"
#include "core/conf.h"
#include "core/setting.h"
#include "sim/work/site.h"
#include "util/array.h"
#include "util/parse.h"
#include "util/units.h"

/* Slurm's default. */
#define WINDOW_MINUTES 1440

static bool is_basic(const struct policy *policy)
{
	const struct setting *setting;

	for (size_t i = 0; (setting = setting_at(i)); i++)
		if (setting->file == IN_TICKET_CONF &&
		    policy_stated(policy, setting->name))
			return false;
	return policy->plugin == RUNS_BASIC;
}

void rules_follow_plugin(struct rules *rules)
{
	if (rules->order != ORDER_PRIORITY && !rules->by_tier)
		return;
	rules->by_tier = is_basic(&rules->policy);
	rules->order = rules->by_tier ? ORDER_FIFO : ORDER_PRIORITY;
}

static void set_order(struct rules *rules, enum order order)
{
	rules->order = order;
	rules->by_tier = false;
	if (order == ORDER_PRIORITY && rules->policy.plugin == RUNS_BASIC)
		rules->policy.plugin = RUNS_MULTIFACTOR;
}

/* Where slurm.conf names no PriorityType and nothing else tells, take the
 * likely one. Slurm 23.11 changed the default, and dropped select/cons_res. */
static int policy_guess_plugin(struct policy *policy, struct snapshot *snapshot,
			       const struct args *args)
{
	bool old = site_has(snapshot, "SelectType", "select/cons_res");
	size_t cursor = 0;
	const char *text;

	while ((text = args_next(args, "set", &cursor)))
		if (strcasestr(text, "PriorityType"))
			return 0;
	if ((snapshot->seen & (SEEN_SLURM_CONF | SEEN_SSHARE | SEEN_SPRIO)) !=
		    SEEN_SLURM_CONF ||
	    snapshot_setting(snapshot, "PriorityType") ||
	    policy->plugin != RUNS_MULTIFACTOR)
		return 0;
	if (old)
		policy->plugin = RUNS_BASIC;
	return snapshot_note(
		snapshot,
		"slurm.conf names no PriorityType, so the order depends on the "
		"release: priority/basic up to Slurm 23.02, and "
		"priority/multifactor from 23.11. This takes the %s; --set "
		"PriorityType=... says otherwise.",
		old ? "first, as select/cons_res is that old" : "second");
}

int rules_follow_site(struct rules *rules, struct snapshot *snapshot)
{
	rules->order = ORDER_PRIORITY;
	rules->backfill =
		site_has(snapshot, "SchedulerType", "sched/builtin") ||
				site_parameter(snapshot, "bf_interval", 0) < 0
			? BACKFILL_NONE
			: BACKFILL_CONSERVATIVE;
	rules->depth = (size_t)fmin(
		fmax(site_parameter(snapshot, "bf_max_job_test", RULES_DEPTH),
		     1),
		LIMIT_JOBS);
	if (site_is_configured(snapshot))
		rules->window_secs =
			MINUTE_SECS *
			site_parameter(snapshot, "bf_window", WINDOW_MINUTES);
	rules_follow_plugin(rules);
	if (!rules->by_tier)
		return 0;
	return snapshot_note(snapshot,
			     "Under priority/basic jobs go in order of "
			     "submission, and the weights do nothing.");
}

int rules_from_args(struct rules *rules, const struct args *args,
		    struct diag *err)
{
	int order = rules->order, backfill = rules->backfill;
	uint64_t depth = rules->depth ? rules->depth : RULES_DEPTH;

	if (args_choice(args, "order", order_names, &order, err) ||
	    args_choice(args, "backfill", backfill_names, &backfill, err) ||
	    args_count(args, "depth", 1, LIMIT_JOBS, &depth, err))
		return -1;
	if (args_get(args, "order"))
		set_order(rules, order);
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

int rules_from_input(struct rules *rules, const struct loaded *loaded,
		     const struct args *args, struct diag *err)
{
	*rules = (struct rules){ .policy = loaded->changed };
	if (policy_guess_plugin(&rules->policy, loaded->snapshot, args) ||
	    rules_follow_site(rules, loaded->snapshot))
		return diag_no_memory(err);
	if (rules_from_args(rules, args, err))
		return -1;
	return rules_complete(rules, loaded->snapshot) ? diag_no_memory(err)
						       : 0;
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

static int change_limit(struct variant *variant, const char *edit,
			struct diag *err)
{
	size_t used = strlen(variant->limit_edits);
	size_t room = sizeof(variant->limit_edits) - used;

	if ((size_t)snprintf(variant->limit_edits + used, room, "%s\n", edit) >=
	    room)
		return diag_fail(err, "one policy changes too many limits");
	return 0;
}

static int change_backfill(struct rules *rules, const char *key,
			   const char *value, struct diag *err)
{
	double number;

	if (parse_number(value, &number) || number < 1 || number > LIMIT_JOBS)
		return diag_fail(err, "%s is a number from 1 to %d, not '%s'",
				 key, LIMIT_JOBS, value);
	if (!strcasecmp(key, "bf_window"))
		rules->window_secs = number * MINUTE_SECS;
	else
		rules->depth = (size_t)number;
	return 0;
}

static int change(struct variant *variant, const char *key, const char *value,
		  struct diag *err)
{
	struct rules *rules = &variant->rules;
	bool is_order = !strcasecmp(key, "Order");
	char edit[sizeof(variant->limit_edits)];

	snprintf(edit, sizeof(edit), "%s=%.900s", key, value);
	if (!setting_find(key) && limits_is_edit(edit))
		return change_limit(variant, edit, err);
	if (!strcasecmp(key, "bf_window") ||
	    !strcasecmp(key, "bf_max_job_test"))
		return change_backfill(rules, key, value, err);
	if (!is_order && strcasecmp(key, "Backfill") != 0)
		return policy_set(&rules->policy, key, value, err);

	int index = choose(key, value, is_order ? order_names : backfill_names,
			   err);

	if (index < 0)
		return -1;
	if (is_order)
		set_order(rules, index);
	else
		rules->backfill = index;
	return 0;
}

static int change_entry(const struct conf_entry *entry, void *variant,
			struct diag *err)
{
	return change(variant, entry->key, entry->value, err);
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
	if (ARRAY_RESERVE(list->at, list->room, list->count + 1)) {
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
	return conf_parse(text, strlen(text), "--vs", change_entry, rival, err);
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

	snprintf(label + used, size - used, "%s%.128s=", used ? " " : "", key);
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
		    change(variant, key, value, err))
			return -1;
		extend_label(variant, key, value);
	}
	return 0;
}

/* The key of a limit runs up to its first value: a:GrpTRES=gres/gpu=4,8. */
static size_t key_length(const char *text)
{
	const char *last = memrchr(text, '=', strcspn(text, ",\""));

	return last && limits_is_edit(text) ? (size_t)(last - text)
					    : strcspn(text, "=");
}

static int sweep(struct variants *list, const char *text, struct diag *err)
{
	struct variants before = *list;
	size_t length = key_length(text);
	char key[128];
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
	while ((text = args_next(args, "limit", &cursor)))
		if (change_limit(&first, text, err))
			return -1;
	cursor = 0;
	if (!append(variants, &first, err))
		return -1;
	while ((text = args_next(args, "vs", &cursor)))
		if (add_rival(variants, &first, text, err))
			return -1;
	cursor = 0;
	while ((text = args_next(args, "sweep", &cursor)))
		if (sweep(variants, text, err))
			return diag_wrap(err, "--sweep %.80s", text);
	for (size_t i = 0; i < variants->count; i++)
		rules_follow_plugin(&variants->at[i].rules);
	return 0;
}

static int edit_limits(struct limits *limits, const struct model *model,
		       const struct variant *variant, struct diag *err)
{
	char edits[sizeof(variant->limit_edits)], *rest;

	memcpy(edits, variant->limit_edits, sizeof(edits));
	for (const char *edit = strtok_r(edits, "\n", &rest); edit;
	     edit = strtok_r(NULL, "\n", &rest))
		if (limits_edit(limits, model, edit, err))
			return -1;
	return 0;
}

int variants_edit_limits(struct variants *variants,
			 const struct workload *workload, struct diag *err)
{
	ARRAY_CREATE(variants->limits, variants->count);
	if (!variants->limits)
		return diag_no_memory(err);
	for (size_t i = 0; i < variants->count; i++) {
		struct variant *variant = &variants->at[i];

		if (!variant->limit_edits[0])
			continue;
		variants->limits[i] = limits_copy(workload->snapshot->limits);
		if (!variants->limits[i])
			return diag_no_memory(err);
		if (edit_limits(variants->limits[i], workload->model, variant,
				err))
			return -1;
		variant->rules.limits = variants->limits[i];
	}
	return 0;
}

void variants_release(struct variants *variants)
{
	for (size_t i = 0; variants->limits && i < variants->count; i++)
		limits_destroy(variants->limits[i]);
	free(variants->limits);
	free(variants->at);
}
