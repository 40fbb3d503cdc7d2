#include "config.h"

#include "read/draft/stated_settings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/policy_text.h"
#include "core/setting.h"
#include "util/array.h"

#define LIMIT_SETTINGS 100000
#define FAIR_TREE_DEFAULT_SINCE 19

struct stated {
	enum stated_by by;
	const char *key, *value;
	struct origin origin;
};

int stated_add(struct draft *draft, enum stated_by by, const char *key,
	       const char *value, struct origin origin, struct diag *err)
{
	struct pool *pool = draft->model->pool;
	struct stated stated = { by, pool_name(pool, key, strlen(key)),
				 pool_text(pool, value, strlen(value)),
				 origin };

	if (draft->stated_count == LIMIT_SETTINGS)
		return origin_fail(origin, err,
				   "more than the limit of %d settings",
				   LIMIT_SETTINGS);
	if ((!strcasecmp(key, "AccountingStorageTRES") ||
	     !strcasecmp(key, "GresTypes")) &&
	    draft_check_tres_list(value, err) < 0)
		return origin_wrap(origin, err);
	if (!stated.key || !stated.value ||
	    ARRAY_PUSH(draft->stated, draft->stated_count, draft->stated_room,
		       stated) < 0)
		return diag_no_memory(err);
	return 0;
}

const char *stated_last(const struct draft *draft, const char *key)
{
	for (size_t i = draft->stated_count; i-- > 0;)
		if (!strcasecmp(draft->stated[i].key, key))
			return draft->stated[i].value;
	return NULL;
}

static int apply_source(struct draft *draft, enum stated_by by,
			struct policy *policy, struct diag *err)
{
	for (size_t i = 0; i < draft->stated_count; i++) {
		const struct stated *stated = &draft->stated[i];

		if (stated->by != by)
			continue;
		if ((by == BY_SLURM_CONF || by == BY_CONFIG) &&
		    snapshot_add_setting(draft->snapshot, stated->key,
					 stated->value) < 0)
			return diag_no_memory(err);
		if (setting_find(stated->key) &&
		    policy_set(policy, stated->key, stated->value, err) < 0)
			return origin_wrap(stated->origin, err);
	}
	return 0;
}

/* What a slurm.conf leaves out has Slurm's default. A few of its lines, quoted
 * in a message, leave out more than that. */
static int apply_defaults(struct draft *draft, struct diag *err)
{
	struct policy *policy = &draft->snapshot->policy;

	if ((draft->snapshot->seen & SEEN_LOST_INCLUDE) ||
	    (!draft->slurm_conf && !policy_stated(policy, "PriorityType")))
		return 0;
	if (!policy_stated(policy, "PriorityType") &&
	    policy_set(policy, "PriorityType", "priority/multifactor", err) < 0)
		return -1;
	if (!draft->slurm_conf && (draft->snapshot->seen & SEEN_SPRIO))
		return 0;
	for (int term = 0; term <= TERM_TRES; term++)
		if (isnan(policy->weight[term]) &&
		    policy_set(policy, setting_of_weight(term)->name,
			       term == TERM_TRES ? "" : "0", err) < 0)
			return -1;
	return 0;
}

/* Until 19.05 it took a flag to get Fair Tree, not to avoid it. */
static void apply_old_default(struct snapshot *snapshot)
{
	const char *version = snapshot_setting(snapshot, "SLURM_VERSION");
	const char *flags = snapshot_setting(snapshot, "PriorityFlags");
	struct policy *policy = &snapshot->policy;
	long major = version ? strtol(version, NULL, 10) : 0;
	bool old = major ? major < FAIR_TREE_DEFAULT_SINCE
			 : snapshot->shows & SHOWS_OLD_HEADERS;

	if (old && policy->plugin == RUNS_MULTIFACTOR &&
	    policy->algorithm == ALGORITHM_FAIR_TREE &&
	    !(flags && strcasestr(flags, "FAIR_TREE"))) {
		policy->flags |= FLAG_NO_FAIR_TREE;
		policy->algorithm = algorithm_from_flags(policy->flags);
	}
}

/* A ticket.conf had no part in figures that another plugin made. */
static int apply_ticket_conf(struct draft *draft, struct diag *err)
{
	struct snapshot *snapshot = draft->snapshot;
	struct policy unused = snapshot->policy;

	if (!(snapshot->seen & SEEN_TICKET_CONF) ||
	    snapshot->policy.plugin == RUNS_TICKET ||
	    !(snapshot->seen & (SEEN_SSHARE | SEEN_SPRIO)))
		return apply_source(draft, BY_TICKET_CONF, &snapshot->policy,
				    err);
	if (apply_source(draft, BY_TICKET_CONF, &unused, err) < 0)
		return -1;
	snapshot->seen &= ~(unsigned)SEEN_TICKET_CONF;
	snapshot->seen |= SEEN_UNUSED_TICKET_CONF;
	return draft_note(draft, err,
			  "The cluster does not run priority/ticket, so its "
			  "ticket.conf is not used. To try it, give it with "
			  "--policy.");
}

static const char *config_parameters(const struct draft *draft)
{
	for (size_t i = draft->stated_count; i-- > 0;)
		if (draft->stated[i].by == BY_CONFIG &&
		    !strcasecmp(draft->stated[i].key, "PriorityParameters"))
			return draft->stated[i].value;
	return NULL;
}

/* What the controller says that it runs counts for more than any ticket.conf.
 */
static int apply_running_policy(struct draft *draft, struct diag *err)
{
	struct snapshot *snapshot = draft->snapshot;
	struct policy by_file = snapshot->policy;
	bool has_file = snapshot->seen & SEEN_TICKET_CONF;
	const char *key;
	struct diag why;
	int told;

	if (snapshot->policy.plugin != RUNS_TICKET)
		return 0;
	told = policy_parameters_read(&snapshot->policy,
				      config_parameters(draft), &why);
	if (told < 0)
		return draft_note(draft, err,
				  "The policy that the controller tells in "
				  "PriorityParameters cannot be read: %s.",
				  why.text);
	snapshot->seen |= told ? SEEN_TICKET_CONF : 0;
	key = policy_first_difference(&by_file, &snapshot->policy);
	return has_file && key ? draft_note(draft, err, STATED_FILE_DIFFERS,
					    "ticket.conf", key)
			       : 0;
}

int stated_apply(struct draft *draft, struct diag *err)
{
	struct policy *policy = &draft->snapshot->policy;

	if (apply_source(draft, BY_SLURM_CONF, policy, err) < 0 ||
	    ((draft->snapshot->seen & SEEN_SLURM_CONF) &&
	     apply_defaults(draft, err) < 0) ||
	    apply_source(draft, BY_SPRIO, policy, err) < 0 ||
	    apply_source(draft, BY_CONFIG, policy, err) < 0)
		return -1;
	apply_old_default(draft->snapshot);
	if (apply_ticket_conf(draft, err) < 0)
		return -1;
	return apply_running_policy(draft, err);
}
