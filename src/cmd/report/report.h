/* A cluster's priorities as one page.
 *
 * command.c does the analysis, all of it borrowed: the scores, the findings of
 * check and, if the options ask for them, a what-if and a forecast. After a
 * what-if the whole page shows the cluster as it would be.
 *
 * report.c writes the headline figures and the policy, and calls the sections
 * in turn. Each section_*.c draws one, and draws nothing if the input lacks its
 * data. Charts have at most REPORT_CHART_ROWS rows and tables are cut, so that
 * the page stays small on any cluster. */
#ifndef CMD_REPORT_REPORT_H
#define CMD_REPORT_REPORT_H

#include <stdbool.h>

#include "analysis/lookup.h"
#include "analysis/top_accounts.h"
#include "cmd/check/check.h"
#include "cmd/forecast/answer.h"
#include "cmd/whatif/answer.h"
#include "fit/fit.h"
#include "render/chart/chart.h"
#include "render/page/page.h"
#include "util/diag.h"
#include "analysis/wait/race.h"

struct report {
	const struct fit *fit;
	/* The cluster to show: after the what-if, if there is one. */
	const struct check_input *shown;
	const struct checks *checks;
	const struct race *race;            /* of the cluster that is shown */
	const struct whatif_answer *whatif; /* may be NULL */
	const struct forecast_answer *forecast; /* likewise */

	/* report_draw() sets the rest, for the sections. */
	struct page *page;
	struct output *out;        /* the page's */
	const struct model *model; /* as shown, and so are those below */
	const struct scores *scores;
	const struct scorer *scorer;
	const struct standing *standings; /* on RawUsage */
	struct top_accounts branches;     /* none without a tree */
};

/* Draw a struct report; for page_option_write(). */
void report_draw(struct page *page, const void *result);

/* The sections, for the report's own source files. Like the page's calls, they
 * leave lack of memory to page_save(). */
void report_tree(const struct report *report);
void report_factors(const struct report *report);
void report_gpus(const struct report *report);
void report_limits(const struct report *report);
void report_queue(const struct report *report);
void report_whatif(const struct report *report);
void report_forecast(const struct report *report);

/* Whether a top-level association is only Slurm's own user root, which is in
 * every tree and is no department. */
bool report_is_idle_root(const struct model *model, int assoc);

/* The most rows in one chart. */
#define REPORT_CHART_ROWS 20

/* Rows for a chart, named one by one. Start from a cleared one. */
struct report_rows {
	struct chart_rows rows;
	const char *labels[REPORT_CHART_ROWS];
	struct label texts[REPORT_CHART_ROWS];
	double values[2][REPORT_CHART_ROWS]; /* for report_bars() */
};

/* Returns the new row. There must be room for it. */
size_t report_row(struct report_rows *rows, const char *format, ...)
	PRINTF_LIKE(2, 3);

/* Draw the rows, if there are any, with two named bars each; or, with NULLs,
 * one. */
void report_bars(const struct report *report, const struct chart *chart,
		 const struct report_rows *rows, const char *first,
		 const char *second);

#endif
