/* Showing memory slack. */
#ifndef CMD_SLACK_ANSWER_H
#define CMD_SLACK_ANSWER_H

#include "cmd/slack/slack.h"
#include "render/output/out_json.h"
#include "render/output/output.h"
#include "render/output/prose.h"
#include "render/output/table.h"
#include "render/page/page.h"
#include "util/units.h"

/* In any format. JSON always has each job; the tables do if each_job is set. */
void render_slack(struct output *out, const struct slack *slack, bool each_job);
void render_slack_page(struct page *page, const struct slack *slack);

/* The rest is shared by the formats. */

#define GIB_HOURS(mib_secs) ((mib_secs) / (1024 * HOUR_SECS))

struct slack_label {
	const char *key;  /* for programs */
	const char *text; /* for people */
};

const struct slack_label *slack_fate_label(enum slack_fate fate);
const struct slack_label *slack_advice_label(enum slack_advice advice);

/* NAN if no job's state is known. */
double slack_oom_rate(const struct slack_group *group);

/* How the jobs were chosen, then each caution, to the one of these that is set.
 */
struct slack_notes {
	struct output *out;
	struct table *table;
	struct out_json *json; /* with an open array */
};
void slack_notes(const struct slack_notes *to, const struct slack *slack);

void render_slack_json(struct output *out, const struct slack *slack);

#endif
