/* The manifest of a capture. */
#include "config.h"

#include "cmd/capture/save.h"

#include <math.h>
#include <string.h>

#include "read/formats/manifest.h"

/* Rewritten listings hold only the first of two listings that disagree. Which
 * row it was would give a name away. */
void save_conflict(FILE *out, const struct snapshot *snapshot)
{
	const struct conflict *conflict = snapshot->conflicts;

	if (snapshot->conflict_count)
		fprintf(out, CAPTURE_CONFLICT_KEY "=%.*s,%.17g,%.17g\n",
			(int)strcspn(conflict->what, " "), conflict->what,
			conflict->values[0], conflict->values[1]);
}

void save_manifest(FILE *out, const struct snapshot *snapshot)
{
	const struct model *model = snapshot->model;

	fprintf(out,
		"# Saved by sticket %s. Give it the whole folder.\n%s=%d\n",
		PACKAGE_VERSION, CAPTURE_FORMAT_KEY, CAPTURE_FORMAT);
	fprintf(out, CAPTURE_BASIS_KEY "=%s\n",
		snapshot->seen & SEEN_ABSOLUTE_TIMES ? "UTC" : "local");
	fputs(CAPTURE_TAKEN_KEY "=", out);
	save_time(out, snapshot->taken_time);
	fputs("\n" CAPTURE_PASS_KEY "=", out);
	save_time(out, snapshot->last_pass_time);
	fputc('\n', out);
	if (snapshot->seen & SEEN_NODES && isfinite(model->cpus + model->nodes))
		fprintf(out,
			CAPTURE_CPUS_KEY "=%.0f\n" CAPTURE_NODES_KEY "=%.0f\n",
			model->cpus, model->nodes);
	if (snapshot->seen & SEEN_QUEUE_MOVED)
		fputs(CAPTURE_MOVED_KEY "=yes\n", out);
	if (snapshot->seen & SEEN_LOST_INCLUDE)
		fputs(CAPTURE_LOST_KEY "=yes\n", out);
	if (snapshot->shows & SHOWS_PLAIN_SPRIO)
		fputs(CAPTURE_PLAIN_KEY "=yes\n", out);
}
