/* The results of the checks. */
#ifndef CMD_CHECK_ANSWER_H
#define CMD_CHECK_ANSWER_H

#include "cmd/check/check.h"
#include "render/output/out_json.h"
#include "render/output/output.h"
#include "render/page/page.h"

/* One sentence: how many findings, from how many checks. */
void findings_lead(struct output *out, const struct checks *checks,
		   const struct check_input *input);

/* Each finding with its remedy, and the checks that were not run. With -P, a
 * row for each finding and for each check without one. */
void findings_print(struct output *out, const struct checks *checks);

/* The same on a page. */
void findings_draw(struct page *page, const struct checks *checks);

/* "findings" and "checks". */
void findings_json(struct out_json *json, const struct checks *checks);

#endif
