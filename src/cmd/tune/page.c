#include "config.h"

#include "cmd/tune/answer.h"

#include <math.h>
#include <stdio.h>

#include "render/chart/chart.h"
#include "util/array.h"

enum kind {
	KIND_TODAY,
	KIND_CHOSEN,
	KIND_WITHIN,
	KIND_BEYOND,
	KIND_COUNT
};

static enum kind kind_of(const struct tuning *tuning, size_t variant)
{
	if (!variant)
		return KIND_TODAY;
	if (variant == tuning->choice)
		return KIND_CHOSEN;
	return search_keeps_bounds(&tuning->search, variant) ? KIND_WITHIN
							     : KIND_BEYOND;
}

/* Whether a policy's point would cover today's or the chosen one's. */
static bool hides_named(const struct tuning *tuning, size_t variant,
			enum aim cost)
{
	const struct simulation *tried = &tuning->search.simulation;
	const size_t named[] = { 0, tuning->choice };
	enum aim goal = tuning->aims.goal;

	for (size_t i = 0; i < COUNT_OF(named); i++)
		if (aim_value(tried, variant, cost) ==
			    aim_value(tried, named[i], cost) &&
		    aim_value(tried, variant, goal) ==
			    aim_value(tried, named[i], goal))
			return true;
	return false;
}

static struct axis axis_of(enum aim aim)
{
	return (struct axis){ .label = aim_phrase(aim),
			      .unit = aim_is_wait(aim) ? AXIS_SECONDS
						       : AXIS_PLAIN };
}

/* values has room for two figures of every policy. */
static void draw_trade(struct page *page, const struct tuning *tuning,
		       enum aim cost, double *values)
{
	static const char *const names[] = { "today", "tuned",
					     "within the bounds",
					     "past a bound" };
	const struct simulation *tried = &tuning->search.simulation;
	double *x = values, *y = values + tried->variant_count;
	double today = aim_value(tried, 0, cost),
	       bound = tuning->aims.bounds[cost];
	const struct chart_rule rule = { "bound", aim_is_wait(cost)
							  ? today * (1 + bound)
							  : today + bound };
	char title[96];
	const struct chart chart = {
		.title = title,
		.caption = "Each point is a policy, on the work that the "
			   "search saw. "
			   "Lower and further left is better.",
		.x = axis_of(cost),
		.y = axis_of(tuning->aims.goal),
		.rules = &rule,
		.rule_count = isfinite(bound) != 0,
	};
	struct line_series series[KIND_COUNT];

	if (isnan(today) || cost == tuning->aims.goal)
		return;
	snprintf(title, sizeof(title), "The gain against %s", aim_phrase(cost));
	for (enum kind kind = 0; kind < KIND_COUNT; kind++) {
		struct line_series *own = &series[kind];

		*own = (struct line_series){ names[kind], LINE_POINTS_ONLY, x,
					     y };
		for (size_t v = 0; v < tried->variant_count; v++) {
			if (kind_of(tuning, v) != kind ||
			    (kind > KIND_CHOSEN &&
			     hides_named(tuning, v, cost)))
				continue;
			*x++ = aim_value(tried, v, cost);
			*y++ = aim_value(tried, v, tuning->aims.goal);
			own->count++;
		}
		if (kind <= KIND_CHOSEN) {
			own->labels = &names[kind];
			own->named = own->count;
		}
		if (!own->count)
			own->name = NULL;
	}
	chart_lines(page, &chart, series, KIND_COUNT);
}

static void trade_section(struct page *page, const struct tuning *tuning)
{
	static const enum aim costs[] = { AIM_LONGEST, AIM_WIDE, AIM_MEAN,
					  AIM_SHARES };
	SCRATCH(double, values, 2 * tuning->search.simulation.variant_count);

	page_section(page, "The trade-off");
	page_output(page)->failed |= !values;
	for (size_t i = 0; values && i < COUNT_OF(costs); i++)
		draw_trade(page, tuning, costs[i], values);
}

void tuning_page(struct page *page, const struct tuning *tuning)
{
	page_section(page, "Summary");
	tuning_lead(page_output(page), tuning);
	tuning_tables(page_output(page), tuning);
	if (tuning_has_searched(tuning))
		trade_section(page, tuning);
	simulation_group_section(page, &tuning->judged, false);
	simulation_group_section(page, &tuning->judged, true);
	page_section(page, "Method");
	tuning_method(page_output(page), tuning);
}
