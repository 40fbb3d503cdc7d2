/* Checks for what defeats the starvation guard, and lies outside it. */
#include "config.h"

#include "cmd/check/checker.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "core/limits/rules.h"
#include "render/output/prose.h"
#include "util/units.h"

/* Backfill's own default and maximum. */
#define WINDOW_DEFAULT_SECS DAY_SECS
#define WINDOW_MOST_SECS (30 * DAY_SECS)

static bool guard_is_on(const struct checker *c)
{
	return isfinite(c->policy->starve_after_secs);
}

void check_guard_window(struct checker *c)
{
	const char *scheduler;
	struct longest longest;
	double window;

	if (!guard_is_on(c) || !checker_setting(c, "SchedulerParameters"))
		return;
	/* Without backfill nothing passes the first job at all. */
	scheduler = checker_setting(c, "SchedulerType");
	if (scheduler && strstr(scheduler, "builtin"))
		return;
	window = MINUTE_SECS *
		 checker_parameter(c, "SchedulerParameters", "bf_window");
	if (!(window > 0) || window > WINDOW_MOST_SECS)
		window = WINDOW_DEFAULT_SECS;
	longest = checker_longest_limit(c);
	if (longest.secs <= window)
		return;
	checker_find(
		c,
		"Backfill looks %s ahead (bf_window), but %s %s is %s. While "
		"jobs that long hold the nodes, nothing is reserved for the "
		"job that StarveAfter lifts, and small jobs keep passing it.",
		word_duration(window).text, longest.kind, longest.name,
		word_duration(longest.secs).text);
	checker_remedy(
		c, "%s",
		longest.secs > WINDOW_MOST_SECS
			? "Shorten the time limits to 30 days, the most that "
			  "backfill can look ahead, and set bf_window=43200 in "
			  "SchedulerParameters."
			: checker_text(
				  c,
				  "Set bf_window=%.0f in SchedulerParameters, "
				  "and raise bf_resolution in step.",
				  ceil(longest.secs / MINUTE_SECS)));
}

static const char *priority_mode(struct checker *c,
				 const struct preemption *preemption,
				 const char *kind, const char *name)
{
	if (!preemption->within && !preemption->by_priority)
		return NULL;
	return checker_text(c, "PreemptMode=%s in %s%s",
			    preemption->within ? "WITHIN" : "PRIORITY", kind,
			    name);
}

const char *checker_priority_preemption(struct checker *c)
{
	const char *type = checker_setting(c, "PreemptType"), *mode, *found;
	struct preemption cluster = { 0 };
	bool by_qos;

	if (!type || !type[0] || strcasecmp(type, "preempt/none") == 0)
		return NULL;
	mode = checker_setting(c, "PreemptMode");
	preemption_parse(mode ? mode : "", &cluster);
	by_qos = strcasecmp(type, "preempt/qos") == 0;
	cluster.within &= by_qos;
	found = priority_mode(c, &cluster, "slurm.conf", "");
	for (int i = 0; by_qos && !found && i < (int)c->model->qos_count; i++)
		found = priority_mode(c, &qos_rules(c->model, i)->preemption,
				      "QOS ", c->model->qoses[i].name);
	for (int i = 0; !by_qos && !found && i < (int)c->model->partition_count;
	     i++)
		found = priority_mode(
			c, &partition_rules(c->model, i)->preemption,
			"partition ", c->model->partitions[i].name);
	if (by_qos && !found &&
	    !qos_rules(c->model, c->model->qos_count ? 0 : -1)->preempts)
		checker_lacks(c, NEEDS_QOS);
	return found;
}

void check_guard_preempts(struct checker *c)
{
	const char *mode =
		guard_is_on(c) ? checker_priority_preemption(c) : NULL;

	if (mode) {
		checker_find(c,
			     "%s preempts by job priority. The job that "
			     "StarveAfter lifts outranks all others, so it "
			     "stops running jobs instead of waiting for them, "
			     "and can be stopped in turn once it runs.",
			     mode);
		checker_remedy(c, "Preempt only between QOS or partitions, or "
				  "take StarveAfter out of ticket.conf.");
	}
}
