/* The names in limits, reservations and the rules of jobs and partitions. */
#include "config.h"

#include "cmd/capture/anonymize_private.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "core/limits/limits.h"
#include "core/limits/rules.h"
#include "read/draft/draft.h"

/* Replace each name of a list or an expression. The signs between them stay,
 * and so does a count after : or *. Slurm ignores letter case but in the names
 * of users and reservations. */
static void rename_words(struct renaming *r, enum alias_kind kind,
			 const char **text)
{
	const char *signs = kind >= ALIAS_FEATURE && kind != ALIAS_RESERVATION
				    ? ",;&|:*![]()"
				    : ",";
	char word[LIMIT_NAME_BYTES + 1];

	for (const char *at = *text; at && *at;) {
		size_t length = strcspn(at, signs);
		bool is_sign = !length || (*at == '-' && kind <= ALIAS_ACCOUNT);
		bool is_count = at > *text && strchr(":*", at[-1]) &&
				strspn(at, "0123456789") == length;

		length = is_sign ? 1 : length;
		snprintf(word, sizeof(word), "%.*s", (int)length, at);
		for (char *c = word;
		     *c && kind != ALIAS_USER && kind != ALIAS_RESERVATION; c++)
			*c = (char)tolower((unsigned char)*c);
		renaming_add(r, is_sign || is_count
					? word
					: alias_of(&r->aliases, kind, word,
						   strlen(word)));
		at += length;
	}
	if (*text && **text)
		*text = renaming_take(r);
}

static void rename_uses(struct renaming *r, enum alias_kind kind,
			struct limit_uses *uses, size_t count)
{
	for (size_t i = 0; i < count; i++)
		alias_replace(&r->aliases, kind, &uses[i].name, false);
}

static void rename_owner(struct renaming *r, struct limit_owner *owner)
{
	alias_replace(&r->aliases,
		      owner->kind == OWNER_QOS ? ALIAS_QOS : ALIAS_ACCOUNT,
		      &owner->name, false);
	alias_replace(&r->aliases, ALIAS_USER, &owner->user, false);
	alias_replace(&r->aliases, ALIAS_PARTITION, &owner->partition, false);
	rename_words(r, ALIAS_QOS, &owner->qos_names);
	rename_words(r, ALIAS_QOS, &owner->default_qos);
	rename_uses(r, ALIAS_USER, owner->users, owner->user_count);
	rename_uses(r, ALIAS_ACCOUNT, owner->accounts, owner->account_count);
}

static void rename_partition(struct renaming *r, struct partition_rules *rules)
{
	rename_words(r, ALIAS_QOS, &rules->qos);
	rename_words(r, ALIAS_QOS, &rules->allow_qos);
	rename_words(r, ALIAS_QOS, &rules->deny_qos);
	rename_words(r, ALIAS_ACCOUNT, &rules->allow_accounts);
	rename_words(r, ALIAS_ACCOUNT, &rules->deny_accounts);
	rules->allow_groups = rules->allow_groups ? "some" : NULL;
}

/* The rows of a job share its rules, so each gets a copy to rename. */
static void rename_job(struct renaming *r, struct recorded_job *recorded)
{
	const struct job_rules *had = recorded->listing->rules;
	struct job_listing *listing;
	struct job_rules *rules;

	if (!had || !(had->reservation || had->features || had->licenses ||
		      had->required.text || had->excluded.text))
		return;
	listing = pool_alloc(r->aliases.pool, sizeof(*listing));
	rules = pool_alloc(r->aliases.pool, sizeof(*rules));
	r->aliases.failed |= !listing || !rules;
	if (r->aliases.failed)
		return;
	*rules = *had;
	*listing = *recorded->listing;
	listing->rules = rules;
	recorded->listing = listing;
	rename_words(r, ALIAS_RESERVATION, &rules->reservation);
	rename_words(r, ALIAS_FEATURE, &rules->features);
	rename_words(r, ALIAS_RESOURCE, &rules->licenses);
	rename_host_list(r, &rules->required.text);
	rename_host_list(r, &rules->excluded.text);
}

static void rename_reservation(struct renaming *r,
			       struct reservation *reservation)
{
	alias_replace(&r->aliases, ALIAS_RESERVATION, &reservation->name,
		      false);
	alias_replace(&r->aliases, ALIAS_PARTITION, &reservation->partition,
		      false);
	rename_host_list(r, &reservation->hosts.text);
	rename_words(r, ALIAS_USER, &reservation->users);
	rename_words(r, ALIAS_ACCOUNT, &reservation->accounts);
}

void rename_rules(struct renaming *r)
{
	const struct snapshot *snapshot = r->snapshot;
	const struct model *model = snapshot->model;

	for (size_t i = 0;
	     snapshot->limits && i < snapshot->limits->owner_count; i++)
		rename_owner(r, &snapshot->limits->owners[i]);
	for (size_t i = 0; i < model->partition_count; i++)
		if (model->partitions[i].rules)
			rename_partition(
				r, draft_writable(model->partitions[i].rules));
	for (size_t i = 0; i < model->qos_count; i++) {
		struct qos_rules *rules = draft_writable(model->qoses[i].rules);

		if (rules)
			rename_words(r, ALIAS_QOS, &rules->preempts);
	}
	for (size_t i = 0; i < model->job_count; i++)
		rename_job(r, draft_writable(model->jobs[i].recorded));
	for (size_t i = 0; i < snapshot->reservation_count; i++)
		rename_reservation(r,
				   draft_writable(&snapshot->reservations[i]));
	for (size_t i = 0; i < snapshot->host_count; i++) {
		struct host_state *state =
			draft_writable(snapshot->hosts[i].state);

		if (state)
			state->reason = NULL;
	}
}
