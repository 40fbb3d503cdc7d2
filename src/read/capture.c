#include "config.h"

#include "read/capture.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "core/parse.h"
#include "read/cell.h"
#include "read/save.h"

#define TAKEN_KEY "CaptureTime"
#define PASS_KEY "CaptureLastPass"
#define CPUS_KEY "CaptureCPUs"
#define NODES_KEY "CaptureNodes"
#define LOST_KEY "CaptureLostInclude"
#define PLAIN_KEY "CapturePlainSprio"
#define CONFLICT_KEY "CaptureConflict"

/* Rewritten listings hold only the first of two views that disagree. Which row
 * it was would give a name away. */
void capture_write_conflict(FILE *out, const struct snapshot *snapshot)
{
	const struct conflict *conflict = snapshot->conflicts;

	if (snapshot->conflict_count)
		fprintf(out, CONFLICT_KEY "=%.*s,%.17g,%.17g\n",
			(int)strcspn(conflict->what, " "), conflict->what,
			conflict->values[0], conflict->values[1]);
}

void capture_write_manifest(FILE *out, const struct snapshot *snapshot)
{
	const struct model *model = snapshot->model;

	fprintf(out,
		"# Saved by sticket %s. Give it the whole folder.\n%s=%d\n",
		PACKAGE_VERSION, CAPTURE_FORMAT_KEY, CAPTURE_FORMAT);
	fputs(TAKEN_KEY "=", out);
	save_time(out, snapshot->taken_time);
	fputs("\n" PASS_KEY "=", out);
	save_time(out, snapshot->last_pass_time);
	fputc('\n', out);
	if (snapshot->seen & SEEN_NODES && isfinite(model->cpus + model->nodes))
		fprintf(out, CPUS_KEY "=%.0f\n" NODES_KEY "=%.0f\n",
			model->cpus, model->nodes);
	if (snapshot->seen & SEEN_LOST_INCLUDE)
		fputs(LOST_KEY "=yes\n", out);
	if (snapshot->shows & SHOWS_PLAIN_SPRIO)
		fputs(PLAIN_KEY "=yes\n", out);
}

static int take_count(const char *value, double *count, struct diag *err)
{
	if (parse_number(value, count) < 0 || *count < 0)
		return diag_fail(err, "'%.80s' is not a count", value);
	return 1;
}

static int take_conflict(struct draft *draft, const char *value,
			 struct diag *err)
{
	struct conflict conflict = {
		.origins = { { "the capture" },
			     { "a listing that went into it" } }
	};
	char column[32], figure[32];
	bool fits = parse_list_item(&value, column, sizeof(column)) > 0;

	for (int i = 0; fits && i < 2; i++)
		fits = parse_list_item(&value, figure, sizeof(figure)) > 0 &&
		       parse_number(figure, &conflict.values[i]) == 0;
	if (!fits)
		return diag_fail(err, "expected COLUMN,FIGURE,FIGURE");
	return draft_conflict(draft, conflict, column, "one row", err) < 0 ? -1
									   : 1;
}

int capture_take_key(struct draft *draft, const char *key, const char *value,
		     struct diag *err)
{
	struct snapshot *snapshot = draft->snapshot;
	double format;

	if (!strcasecmp(key, TAKEN_KEY))
		return cell_time(value, &snapshot->taken_time, err) < 0 ? -1
									: 1;
	if (!strcasecmp(key, PASS_KEY))
		return cell_time(value, &snapshot->last_pass_time, err) < 0 ? -1
									    : 1;
	if (!strcasecmp(key, CONFLICT_KEY))
		return take_conflict(draft, value, err);
	if (!strcasecmp(key, CPUS_KEY))
		return take_count(value, &snapshot->model->cpus, err);
	if (!strcasecmp(key, NODES_KEY))
		return take_count(value, &snapshot->model->nodes, err);
	if (!strcasecmp(key, PLAIN_KEY) && !strcasecmp(value, "yes"))
		snapshot->shows |= SHOWS_PLAIN_SPRIO;
	if (!strcasecmp(key, LOST_KEY) && !strcasecmp(value, "yes"))
		snapshot->seen |= SEEN_LOST_INCLUDE;
	/* A later release may add keys without a new format. */
	if (strcasecmp(key, CAPTURE_FORMAT_KEY) != 0)
		return !strncasecmp(key, "Capture", strlen("Capture"));
	if (parse_number(value, &format) < 0 || format != CAPTURE_FORMAT)
		return diag_fail(
			err,
			"this capture is of format %.20s, and this sticket "
			"reads format %d; use a newer one",
			value, CAPTURE_FORMAT);
	snapshot->seen |= SEEN_CAPTURE;
	return 1;
}
