/* Writing gauges: in Prometheus's text format, or with -P and --json as a table
 * and an array. If memory runs out, out->failed is set. */
#ifndef CMD_METRICS_EXPOSITION_H
#define CMD_METRICS_EXPOSITION_H

#include "render/output/out_json.h"
#include "render/output/table.h"

/* A label without a value is left out. A list ends with one without a name. */
struct metric_label {
	const char *name, *value;
};

#define LABELS(...) ((const struct metric_label[]){ __VA_ARGS__, { NULL } })

struct exposition {
	struct output *out;
	struct table *table;
	struct out_json *json;
	const char *name, *help; /* help is NULL once it is written */
	void *series;            /* the gauge's labels so far, for tsearch() */
};

void exposition_begin(struct exposition *metrics, struct output *out);
void exposition_end(struct exposition *metrics);

/* Start a gauge. It appears only if it gets a sample. */
void metric_begin(struct exposition *metrics, const char *name,
		  const char *help);

/* labels may be NULL. A value that is not finite is unknown, and left out. So
 * are labels that the gauge has had, as cut names can give: Prometheus refuses
 * a series that comes twice. */
void metric_sample(struct exposition *metrics,
		   const struct metric_label *labels, double value);

#endif
