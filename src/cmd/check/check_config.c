/* Checks that the settings agree with each other and with the cluster. */
#include "config.h"

#include "cmd/check/checker.h"

#include <math.h>
#include <string.h>

#include "core/limits/limits.h"
#include "core/limits/rules.h"
#include "core/setting.h"
#include "util/parse.h"
#include "util/suggest.h"
#include "util/units.h"

/* Whether a policy asks for more than the stock plugins can do. */
static bool needs_our_plugin(const struct policy *policy)
{
	bool stock_algorithm =
		policy->plugin == RUNS_BASIC
			? !policy_stated(policy, "Algorithm")
			: policy->algorithm ==
				  algorithm_from_flags(policy->flags);

	return !stock_algorithm || policy->fairshare_by[0] ||
	       policy->job_size != SIZE_SLURM || policy->formula[0] ||
	       policy->turn_weight > 0 || isfinite(policy->starve_after_secs);
}

/* Only the files count here: to try a setting is not to have forgotten the
 * plugin. */
void check_plugin(struct checker *c)
{
	const struct snapshot *snapshot = c->input->snapshot;

	if (!(snapshot->seen & SEEN_UNUSED_TICKET_CONF) &&
	    !((snapshot->seen & SEEN_TICKET_CONF) &&
	      needs_our_plugin(&snapshot->policy)))
		return;
	if (!policy_stated(c->policy, "PriorityType")) {
		checker_lacks(c, NEEDS_CONFIG);
	} else if (c->policy->plugin != RUNS_TICKET) {
		checker_find(c,
			     "There is a ticket.conf, but PriorityType is not "
			     "priority/ticket, so slurmctld never reads it.");
		checker_remedy(c, "Set PriorityType=priority/ticket in "
				  "slurm.conf and restart slurmctld.");
	}
}

void check_flags(struct checker *c)
{
	const struct policy *policy = c->policy;
	unsigned flags = policy->flags;

	if (policy->plugin != RUNS_TICKET && !needs_our_plugin(policy))
		return;
	if (!(flags & (FLAG_NO_FAIR_TREE | FLAG_DEPTH_OBLIVIOUS))) {
		if (!policy_stated(policy, "PriorityFlags"))
			checker_setting(c, "PriorityFlags");
		return;
	}
	if (policy->algorithm == algorithm_from_flags(flags))
		return;
	/* The flags may have been inferred, from a release that had neither. */
	if (!policy_stated(policy, "PriorityFlags")) {
		checker_lacks(c, NEEDS_CONFIG);
		return;
	}
	checker_find(c,
		     "PriorityFlags has %s, but Algorithm is %s. With this "
		     "flag sshare works out a FairShare column of its own, "
		     "which is not the factor that jobs get.",
		     flags & FLAG_DEPTH_OBLIVIOUS ? "DEPTH_OBLIVIOUS"
						  : "NO_FAIR_TREE",
		     algorithm_name(policy->algorithm));
	checker_remedy(c,
		       "Take the flag out of PriorityFlags. Or take Algorithm "
		       "out of ticket.conf, to run %s as the flag says.",
		       algorithm_name(algorithm_from_flags(flags)));
}

static void find_unknown(struct checker *c, const char *setting,
			 const char *kind, struct suggestion *near)
{
	bool is_tres = strcmp(kind, "TRES") == 0;

	checker_find(c, "%s names the %s '%s', which the cluster does not %s%s",
		     setting, kind, near->typed, is_tres ? "track" : "have",
		     near->best ? suggest_text(near) : ".");
	checker_remedy(c, "Correct the name, or %s.",
		       is_tres ? "add it to AccountingStorageTRES"
			       : "take it out");
}

static void want_tres(struct checker *c, const char *setting, const char *name)
{
	static const char always[] =
		"cpu,mem,energy,node,billing,fs/disk,vmem,pages";
	struct suggestion near = { .typed = name };
	char item[RESOURCE_NAME_MAX];
	const char *tracked;

	if (name_list_has(always, name))
		return;
	tracked = checker_setting(c, "AccountingStorageTRES");
	if (!tracked || name_list_has(tracked, name))
		return;
	tracked = checker_text(c, "%s,%s", always, tracked);
	while (parse_list_item(&tracked, item, sizeof(item)) > 0)
		suggest_offer(&near, checker_text(c, "%s", item));
	find_unknown(c, setting, "TRES", &near);
}

static void want_partition(struct checker *c, const char *setting,
			   const char *name)
{
	struct suggestion near = { .typed = name };

	if (model_find_partition(c->model, name) >= 0 ||
	    !checker_has_partitions(c))
		return;
	for (size_t i = 0; i < c->model->partition_count; i++)
		suggest_offer(&near, c->model->partitions[i].name);
	find_unknown(c, setting, "partition", &near);
}

static void want_qos(struct checker *c, const char *name)
{
	struct suggestion near = { .typed = name };

	if (model_find_qos(c->model, name) >= 0 || !checker_has_qos(c))
		return;
	for (size_t i = 0; i < c->model->qos_count; i++)
		suggest_offer(&near, c->model->qoses[i].name);
	find_unknown(c, "Formula", "QOS", &near);
}

static void want_account(struct checker *c, const char *name)
{
	struct suggestion near = { .typed = name };
	bool whole = c->model->assoc_count > 0;

	for (size_t i = 0; i < c->model->assoc_count; i++) {
		const struct assoc *assoc = &c->model->assocs[i];

		if (assoc->kind == KIND_REST ||
		    (assoc->recorded && assoc->recorded->cut & CUT_ACCOUNT))
			whole = false;
		if (assoc->kind != KIND_ACCOUNT)
			continue;
		if (strcmp(assoc->account, name) == 0)
			return;
		suggest_offer(&near, assoc->account);
	}
	if (whole)
		find_unknown(c, "Formula", "account", &near);
	else
		checker_lacks(c, "the whole tree (sshare -alP)");
}

static void want_input(struct checker *c, const struct formula_input *input)
{
	if (input->source == INPUT_TRES)
		want_tres(c, "Formula", input->name);
	else if (input->source == INPUT_IS_PARTITION)
		want_partition(c, "Formula", input->name);
	else if (input->source == INPUT_IS_QOS)
		want_qos(c, input->name);
	else if (input->source == INPUT_IS_ACCOUNT)
		want_account(c, input->name);
}

void check_names(struct checker *c)
{
	const char *cursor = c->policy->fairshare_by;
	char name[RESOURCE_NAME_MAX];
	struct fairshare_by entry;
	double weight;

	while (fairshare_by_next(&cursor, &entry, NULL) > 0) {
		want_partition(c, "FairShareBy", entry.partition);
		want_tres(c, "FairShareBy", entry.tres);
	}
	for (size_t i = 0; i < c->read_count; i++)
		want_input(c, &c->reads[i]);
	cursor = c->policy->tres_weights;
	while (tres_text_next(&cursor, FIGURES_WEIGHTS, name, &weight, NULL) >
	       0)
		want_tres(c, "PriorityWeightTRES", name);
}

void check_formula(struct checker *c)
{
	struct name_list failed = { 0 };
	size_t tried = 0;

	if (!c->policy->formula[0])
		return;
	for (size_t i = 0; i < c->model->job_count; i++) {
		const struct terms *terms = &c->input->scores->jobs[i];

		if (!job_is_scored(&c->model->jobs[i], c->policy))
			continue;
		tried += !isnan(terms->points[TERM_FORMULA]);
		if (terms->formula_failed)
			names_add(&failed, c->model->jobs[i].id);
	}
	if (tried == 0)
		checker_lacks(c, NEEDS_JOBS);
	if (failed.count == 0)
		return;
	checker_find(c,
		     "Formula meets an arithmetic fault, such as a division by "
		     "zero, and counts as 0 for job%s %s.",
		     failed.count > 1 ? "s" : "", names_text(c, &failed));
	checker_remedy(c, "Guard the operation, as in 'ncpus / ngpus if ngpus "
			  "> 0 else 0'.");
}

static const char *describe_loss(struct checker *c)
{
	const char *period = "PriorityCalcPeriod";

	if (checker_knows(c, period))
		period =
			checker_text(c, "%g minutes",
				     c->policy->calc_period_secs / MINUTE_SECS);
	if (c->policy->plugin == RUNS_TICKET)
		return checker_text(
			c,
			"A job's last interval (up to %s) is charged only at "
			"the next pass, and never if the job was requeued, or "
			"purged after MinJobAge.",
			period);
	return checker_text(
		c,
		"The last interval of every job is never charged, and a job "
		"that fits between two passes (%s) is free.%s",
		period,
		c->policy->fairshare_by[0]
			? " No usage is kept by TRES either, so FairShareBy "
			  "would start with nothing to rank on."
			: "");
}

void check_limits(struct checker *c)
{
	const char *enforce, *storage;

	if (!checker_uses_fairshare(c))
		return;
	enforce = checker_setting(c, "AccountingStorageEnforce");
	if (!enforce || (enforce[0] &&
			 (enforcement_of(c->input->snapshot) & ENFORCE_LIMITS)))
		return;
	/* Without accounting there is a worse fault, which is told elsewhere.
	 */
	storage = enforce[0] ? "slurmdbd"
			     : checker_setting(c, "AccountingStorageType");
	if (!storage || !strstr(storage, "slurmdbd"))
		return;
	checker_find(c,
		     "AccountingStorageEnforce lacks 'limits', so Slurm does "
		     "not tell the priority plugin when a job ends. %s",
		     describe_loss(c));
	checker_remedy(c, "Add limits to AccountingStorageEnforce. That also "
			  "enforces any limit already in the database, and "
			  "refuses users without an association.");
}
