#include "config.h"

#include "cmd/capture/anonymize.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "cmd/capture/anonymize_private.h"
#include "core/formula/token.h"
#include "core/limits/rules.h"
#include "core/setting.h"
#include "read/draft/cluster.h"
#include "read/draft/draft.h"
#include "read/draft/hostlist.h"
#include "read/text/lines.h"
#include "util/array.h"
#include "util/parse.h"

#define HOSTS_NAMED_MAX (20 * (size_t)LIMIT_NODES)

void renaming_add(struct renaming *r, const char *text)
{
	r->aliases.failed |= buffer_add(&r->list, text, strlen(text), NULL) < 0;
}

const char *renaming_take(struct renaming *r)
{
	const char *list = r->list.length
				   ? pool_name(r->aliases.pool, r->list.text,
					       r->list.length)
				   : NULL;

	r->aliases.failed |= r->list.length && !list;
	r->list.length = 0;
	return list;
}

static void end_run(struct renaming *r, const char *after)
{
	char text[64];

	snprintf(text, sizeof(text), "%s%04lu", r->list.length ? "" : "host[",
		 r->first);
	renaming_add(r, text);
	snprintf(text, sizeof(text), "-%04lu", r->last);
	renaming_add(r, r->last > r->first ? text : "");
	renaming_add(r, after);
}

static bool has_too_many_hosts(const struct renaming *r)
{
	return r->hosts_named > HOSTS_NAMED_MAX ||
	       r->aliases.counts[ALIAS_HOST] > 2 * LIMIT_NODES;
}

static int add_host(const char *name, void *context, struct diag *err)
{
	struct renaming *r = context;
	const char *alias =
		alias_of(&r->aliases, ALIAS_HOST, name, strlen(name));
	unsigned long number;

	(void)err;
	r->hosts_named++;
	if (r->aliases.failed || has_too_many_hosts(r) ||
	    strncmp(alias, "host", strlen("host")) != 0)
		return -1;
	number = strtoul(alias + strlen("host"), NULL, 10);
	if (r->first && number != r->last + 1)
		end_run(r, ",");
	if (!r->first || number != r->last + 1)
		r->first = number;
	r->last = number;
	return 0;
}

void rename_host_list(struct renaming *r, const char **list)
{
	if (name_list_has(*list, "ALL")) {
		*list = "ALL";
		return;
	}
	r->first = 0;
	if (*list && hostlist_each(*list, add_host, r, NULL) == 0 && r->first)
		end_run(r, "]");
	else
		r->list.length = 0;
	*list = renaming_take(r);
}

/* Sites name features after those who paid for the nodes. */
static void rename_features(struct renaming *r, const char **features)
{
	char item[RESOURCE_NAME_MAX];

	while (*features && parse_list_item(features, item, sizeof(item)) > 0) {
		for (char *at = item; *at; at++)
			*at = (char)tolower((unsigned char)*at);
		renaming_add(r, r->list.length ? "," : "");
		renaming_add(r, alias_of(&r->aliases, ALIAS_FEATURE, item,
					 strlen(item)));
	}
	*features = renaming_take(r);
}

/* A node's "gpu:a100:4(S:0)", or the bare names of GresTypes. */
static void rename_gres(struct renaming *r, const char **list)
{
	char name[RESOURCE_NAME_MAX], figure[32];
	double count;

	while (*list && cluster_next_gres(list, name, &count)) {
		const char *alias =
			alias_of_tres(&r->aliases, name, strlen(name));

		snprintf(figure, sizeof(figure), ":%.15g", count);
		renaming_add(r, r->list.length ? "," : "");
		renaming_add(r, *alias ? alias + strlen("gres/") : "");
		renaming_add(r, count == 1 ? "" : figure);
	}
	*list = renaming_take(r);
}

/* Add "cpu,gres/gpu:a100", or the same with "=FIGURE" after each. */
static void add_tres_list(struct renaming *r, const char *list)
{
	char item[2 * RESOURCE_NAME_MAX];

	while (parse_list_item(&list, item, sizeof(item)) > 0) {
		size_t length = strcspn(item, "=");

		renaming_add(r, r->list.length ? "," : "");
		renaming_add(r, alias_of_tres(&r->aliases, item, length));
		renaming_add(r, item + length);
	}
}

/* Of the settings that save_config() writes, those with a site's own words. */
static void rename_setting(struct renaming *r, struct snapshot_setting *setting)
{
	if (cell_is_unknown(setting->value))
		return;
	if (!strcasecmp(setting->key, "GresTypes")) {
		rename_gres(r, &setting->value);
	} else if (!strcasecmp(setting->key, "AccountingStorageTRES")) {
		add_tres_list(r, setting->value);
		setting->value = renaming_take(r);
	} else if (!strcasecmp(setting->key, "PrioritySiteFactorPlugin") &&
		   strcmp(setting->value, "site_factor/none") != 0) {
		setting->value = "site_factor/site";
	}
	setting->value = setting->value ? setting->value : "";
}

static void rename_resources(struct renaming *r)
{
	struct snapshot *snapshot = r->snapshot;
	const char **names = (const char **)draft_writable(
		(const void *)snapshot->model->tres_names);

	for (size_t i = 0; i < snapshot->model->tres_count; i++)
		names[i] =
			alias_of_tres(&r->aliases, names[i], strlen(names[i]));
	for (size_t i = 0; i < snapshot->host_count; i++)
		rename_gres(r, &snapshot->hosts[i].gres);
	for (size_t i = 0; i < snapshot->setting_count; i++)
		rename_setting(r, &snapshot->settings[i]);
}

static int rename_hosts(struct renaming *r, struct diag *err)
{
	struct snapshot *snapshot = r->snapshot;
	const struct model *model = snapshot->model;

	/* Nodes first, so that neighbours stay neighbours in the lists. */
	for (size_t i = 0; i < snapshot->host_count; i++)
		alias_replace(&r->aliases, ALIAS_HOST, &snapshot->hosts[i].name,
			      false);
	for (size_t i = 0; i < snapshot->host_count; i++) {
		rename_host_list(r, &snapshot->hosts[i].members);
		rename_features(r, &snapshot->hosts[i].features);
	}
	for (size_t i = 0; i < model->partition_count; i++)
		rename_host_list(r, &snapshot->partition_hosts[i]);
	for (size_t i = 0; i < model->job_count; i++) {
		struct recorded_job *recorded =
			draft_writable(model->jobs[i].recorded);
		struct job_listing *own;

		if (!recorded->listing->hosts)
			continue;
		own = pool_alloc(r->aliases.pool, sizeof(*own));
		if (!own)
			return diag_no_memory(err);
		*own = *recorded->listing;
		rename_host_list(r, &own->hosts);
		recorded->listing = own;
	}
	if (has_too_many_hosts(r))
		return diag_fail(err, "the lists of hosts are past the limit "
				      "on the nodes that they may name in all");
	return 0;
}

static void rename_people(struct renaming *r)
{
	struct model *model = r->snapshot->model;
	struct aliases *aliases = &r->aliases;

	for (size_t i = 0; i < model->assoc_count; i++) {
		alias_replace(aliases, ALIAS_ACCOUNT, &model->assocs[i].account,
			      false);
		alias_replace(aliases, ALIAS_USER, &model->assocs[i].user,
			      false);
	}
	for (size_t i = 0; i < model->job_count; i++) {
		struct job *job = &model->jobs[i];

		alias_replace(aliases, ALIAS_ACCOUNT, &job->account,
			      job->recorded->cut & CUT_ACCOUNT);
		alias_replace(aliases, ALIAS_USER, &job->user,
			      job->recorded->cut & CUT_USER);
	}
	for (size_t i = 0; i < model->qos_count; i++)
		alias_replace(aliases, ALIAS_QOS, &model->qoses[i].name, false);
}

static void rename_partitions(struct renaming *r)
{
	struct model *model = r->snapshot->model;
	SCRATCH(bool, cut, model->partition_count);

	r->aliases.failed |= !cut;
	for (size_t i = 0; cut && i < model->job_count; i++)
		if (model->jobs[i].partition >= 0 &&
		    (model->jobs[i].recorded->cut & CUT_PARTITION))
			cut[model->jobs[i].partition] = true;
	for (size_t i = 0; cut && i < model->partition_count; i++)
		alias_replace(&r->aliases, ALIAS_PARTITION,
			      &model->partitions[i].name, cut[i]);
	for (size_t i = 0; i < model->assoc_count; i++)
		alias_replace(&r->aliases, ALIAS_PARTITION,
			      &model->assocs[i].partition, false);
}

static void gather_and_rename(struct renaming *r,
			      void (*rename_all)(struct renaming *))
{
	r->aliases.gathering = true;
	rename_all(r);
	r->aliases.gathering = false;
	rename_all(r);
}

static int replace_setting(struct renaming *r, const char *key, char *value,
			   struct diag *err)
{
	const char *text = renaming_take(r);

	if (text && strlen(text) > POLICY_TEXT_MAX)
		return diag_fail(err, "with other names, %s is too long", key);
	snprintf(value, POLICY_TEXT_MAX + 1, "%s", text ? text : "");
	return 0;
}

static int rename_in_fairshare_by(struct renaming *r, char *value,
				  struct diag *err)
{
	struct fairshare_by entry;

	for (const char *cursor = value;
	     fairshare_by_next(&cursor, &entry, NULL) > 0;) {
		renaming_add(r, r->list.length ? "," : "");
		renaming_add(r, alias_of(&r->aliases, ALIAS_PARTITION,
					 entry.partition,
					 strlen(entry.partition)));
		renaming_add(r, ":");
		renaming_add(r, alias_of_tres(&r->aliases, entry.tres,
					      strlen(entry.tres)));
	}
	return replace_setting(r, "FairShareBy", value, err);
}

/* What a word of the formula tests, or else what the last one did. */
static enum alias_kind kind_tested(const struct token *token,
				   enum alias_kind last)
{
	for (int kind = 0; kind <= ALIAS_PARTITION; kind++)
		if (token_is(token, alias_kind_name(kind)))
			return kind;
	if (token_is(token, "tres"))
		return ALIAS_RESOURCE;
	return token_is(token, "queue") ? ALIAS_PARTITION : last;
}

static int rename_in_formula(struct renaming *r, char *formula,
			     struct diag *err)
{
	enum alias_kind kind = ALIAS_ACCOUNT;
	const char *copied = formula;

	for (struct token token = token_first(formula); token.kind != TOKEN_END;
	     token = token_after(&token)) {
		size_t quote = token.kind == TOKEN_STRING;
		const char *name = token.text + quote;
		size_t length = token.length - 2 * quote;

		kind = kind_tested(&token, kind);
		if (!(quote && token.length > 2) && token.kind != TOKEN_TRES)
			continue;
		r->aliases.failed |=
			buffer_add(&r->list, copied, (size_t)(name - copied),
				   NULL) < 0;
		renaming_add(
			r, quote && kind != ALIAS_RESOURCE
				   ? alias_of(&r->aliases, kind, name, length)
				   : alias_of_tres(&r->aliases, name, length));
		copied = name + length;
	}
	renaming_add(r, copied);
	return replace_setting(r, "the formula", formula, err);
}

int anonymize(struct snapshot *snapshot, FILE *key, struct diag *err)
{
	struct renaming r = { { snapshot->model->pool, key }, snapshot };
	struct policy *policy = &snapshot->policy;
	int status;

	fputs("# sticket capture key, format 1\nKind|Alias|Name\n", key);
	gather_and_rename(&r, rename_people);
	status = rename_hosts(&r, err);
	gather_and_rename(&r, rename_partitions);
	rename_resources(&r);
	rename_rules(&r);
	if (status == 0) {
		add_tres_list(&r, policy->tres_weights);
		status = replace_setting(&r, "PriorityWeightTRES",
					 policy->tres_weights, err);
	}
	if (status == 0)
		status = rename_in_fairshare_by(&r, policy->fairshare_by, err);
	if (status == 0)
		status = rename_in_formula(&r, policy->formula, err);
	aliases_release(&r.aliases);
	buffer_release(&r.list);
	return r.aliases.failed ? diag_no_memory(err) : status;
}
