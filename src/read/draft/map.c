#include "config.h"

#include "read/draft/map.h"

#include <string.h>

#include "read/draft/job_rows.h"
#include "util/array.h"

struct map_rule {
	const char *text;
	const char *printed;
	const char *account; /* or NULL */
	const char *name;
	bool names_user; /* it has been applied to a job's user */
};

int read_map(struct draft *draft, const char *text, struct diag *err)
{
	struct pool *pool = draft->model->pool;
	const char *equals = strchr(text, '='), *slash = strrchr(text, '/');
	struct map_rule rule = { .text = text };

	if (!equals || equals == text || !equals[1] ||
	    (slash && (slash <= equals + 1 || !slash[1])))
		return diag_fail(
			err,
			"--map: '%s' is not CUT=NAME, CUT=ACCOUNT/USER "
			"or JOBID=ACCOUNT/USER",
			text);
	rule.name = slash ? slash + 1 : equals + 1;
	if (draft_name(draft, &rule.text, err) < 0 ||
	    draft_name(draft, &rule.name, err) < 0)
		return diag_wrap(err, "--map");
	rule.printed = pool_name(pool, text, (size_t)(equals - text));
	if (slash)
		rule.account = pool_name(pool, equals + 1,
					 (size_t)(slash - equals - 1));
	if (!rule.printed || (slash && !rule.account) ||
	    ARRAY_PUSH(draft->rules, draft->rule_count, draft->rule_room,
		       rule) < 0)
		return diag_no_memory(err);
	return 0;
}

static void uncut(struct model *model, struct assoc *assoc, unsigned flag)
{
	struct recorded_assoc *copy;

	/* Short of memory the flag stays, which only makes answers wary. */
	if (assoc->recorded && (copy = recorded_assoc_create(model))) {
		*copy = *assoc->recorded;
		copy->cut &= ~flag;
		assoc->recorded = copy;
	}
}

/* Rename the one row of the tree that was printed so. Returns how many were. */
static size_t map_tree(struct model *model, const struct map_rule *rule)
{
	struct assoc *found = NULL;
	size_t count = 0;

	for (size_t i = 0;
	     name_is_marked(rule->printed) && i < model->assoc_count; i++) {
		struct assoc *assoc = &model->assocs[i];

		if ((assoc->user ? assoc->user : assoc->account) ==
			    rule->printed &&
		    (!rule->account ||
		     (assoc->user && names_agree(assoc->account,
						 name_is_marked(assoc->account),
						 rule->account, false)))) {
			found = assoc;
			count++;
		}
	}
	if (count == 1 && found->user) {
		found->user = rule->name;
		uncut(model, found, CUT_USER);
	}
	for (size_t i = 0; count == 1 && !found->user && i < model->assoc_count;
	     i++) {
		struct assoc *assoc = &model->assocs[i];

		if (assoc == found ||
		    (assoc->user && &model->assocs[assoc->parent] == found)) {
			assoc->account = rule->name;
			uncut(model, assoc, CUT_ACCOUNT);
		}
	}
	return count;
}

static bool rename_cut(const struct map_rule *rule, const char **name,
		       unsigned *cut, unsigned flag)
{
	if (*name != rule->printed || rule->account || !(*cut & flag))
		return false;
	*name = rule->name;
	*cut &= ~flag;
	return true;
}

static bool names_job(const struct map_rule *rule, const struct job *job)
{
	return !strcmp(job->id, rule->printed);
}

static bool map_job(struct map_rule *rule, struct job *job, struct job_row *row)
{
	unsigned *cut = &row->recorded->cut;
	bool used = rename_cut(rule, &job->account, cut, CUT_ACCOUNT);

	used |= rename_cut(rule, &row->partition, cut, CUT_PARTITION);
	used |= rename_cut(rule, &row->qos, cut, CUT_QOS);
	if (job->user != rule->printed && !names_job(rule, job))
		return used;
	job->user = rule->name;
	*cut &= ~(unsigned)CUT_USER;
	*cut |= name_is_marked(rule->name) ? CUT_USER : 0;
	if (rule->account) {
		job->account = rule->account;
		*cut &= ~(unsigned)CUT_ACCOUNT;
		*cut |= name_is_marked(rule->account) ? CUT_ACCOUNT : 0;
	}
	return rule->names_user = true;
}

int map_apply(struct draft *draft, struct diag *err)
{
	struct model *model = draft->model;

	for (size_t r = 0; r < draft->rule_count; r++) {
		struct map_rule *rule = &draft->rules[r];
		size_t rows = map_tree(model, rule);
		bool used = rows == 1;

		for (size_t i = 0; i < model->job_count; i++)
			used |= map_job(rule, &model->jobs[i],
					&draft->job_rows[i]);
		if (!used && rows)
			return diag_fail(err,
					 "--map %s: %zu rows of the tree are "
					 "printed so; "
					 "use the output of '%s'",
					 rule->text, rows, CLEAN_SSHARE);
		if (!used)
			return diag_fail(err,
					 "--map %s: the input has no job or "
					 "cut name '%s'",
					 rule->text, rule->printed);
	}
	return 0;
}

static bool tree_has(const struct model *model, const struct map_rule *rule)
{
	for (size_t i = 0; i < model->assoc_count; i++) {
		const struct assoc *assoc = &model->assocs[i];

		if (assoc->user &&
		    names_agree(assoc->user, name_is_marked(assoc->user),
				rule->name, name_is_marked(rule->name)) &&
		    (!rule->account ||
		     names_agree(assoc->account, name_is_marked(assoc->account),
				 rule->account, name_is_marked(rule->account))))
			return true;
	}
	return false;
}

int map_check(struct draft *draft, struct diag *err)
{
	for (size_t r = 0; r < draft->rule_count; r++) {
		const struct map_rule *rule = &draft->rules[r];

		if (rule->names_user && draft->model->assoc_count &&
		    !tree_has(draft->model, rule))
			return diag_fail(err,
					 "--map %s: the tree has no such user",
					 rule->text);
	}
	return 0;
}
