#include "config.h"

#include "cmd/metrics/exposition.h"

#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "render/output/prose.h"
#include "render/output/text.h"
#include "util/array.h"

void exposition_begin(struct exposition *metrics, struct output *out)
{
	static const struct table_column columns[] = {
		{ "NAME", COLUMN_TEXT },
		{ "LABELS", COLUMN_TEXT },
		{ "VALUE", COLUMN_NUMBER },
	};

	*metrics = (struct exposition){ .out = out };
	if (out->format == FORMAT_PARSABLE)
		metrics->table = table_begin(out, columns, COUNT_OF(columns));
	if (out->format == FORMAT_JSON) {
		metrics->json = out_json_begin(out);
		out_json_array(metrics->json, "metrics");
	}
}

void exposition_end(struct exposition *metrics)
{
	metric_begin(metrics, NULL, NULL);
	if (metrics->out->format == FORMAT_PARSABLE)
		table_end(metrics->table);
	if (metrics->out->format == FORMAT_JSON) {
		out_json_close(metrics->json);
		out_json_end(metrics->json);
	}
}

void metric_begin(struct exposition *metrics, const char *name,
		  const char *help)
{
	tdestroy(metrics->series, free);
	metrics->series = NULL;
	metrics->name = name;
	metrics->help = help;
}

static bool is_set(const struct metric_label *label)
{
	return label->value && *label->value;
}

/* Cleaning leaves valid UTF-8 without line ends, so two escapes remain. */
static int add_label(struct prose *text, const struct metric_label *label)
{
	char *value = text_clean(label->value);

	if (!value)
		return -1;
	prose_add(text, "%s%s=\"", text->length ? "," : "", label->name);
	for (const char *at = value; *at;) {
		int plain = (int)strcspn(at, "\\\"");

		prose_add(text, "%.*s", plain, at);
		at += plain;
		if (*at)
			prose_add(text, "\\%c", *at++);
	}
	prose_add(text, "\"");
	free(value);
	return 0;
}

static int by_text(const void *a, const void *b)
{
	return strcmp(a, b);
}

/* The labels as text, until the next gauge; NULL if it has had them. */
static const char *new_series(struct exposition *metrics,
			      const struct metric_label *labels)
{
	char *copy, **kept;
	PROSE(text);

	for (; labels && labels->name; labels++)
		if (is_set(labels) && add_label(&text, labels))
			metrics->out->failed = true;
	copy = strdup(text.text);
	kept = copy ? tsearch(copy, &metrics->series, by_text) : NULL;
	metrics->out->failed |= !kept;
	if (kept && *kept == copy)
		return copy;
	free(copy);
	return NULL;
}

static void add_to_json(struct exposition *metrics,
			const struct metric_label *labels, double value)
{
	out_json_object(metrics->json, NULL);
	out_json_string(metrics->json, "name", metrics->name);
	out_json_object(metrics->json, "labels");
	for (; labels && labels->name; labels++)
		if (is_set(labels))
			out_json_string(metrics->json, labels->name,
					labels->value);
	out_json_close(metrics->json);
	out_json_number(metrics->json, "value", value);
	out_json_close(metrics->json);
}

void metric_sample(struct exposition *metrics,
		   const struct metric_label *labels, double value)
{
	const char *series =
		isfinite(value) ? new_series(metrics, labels) : NULL;
	FILE *stream = metrics->out->stream;

	if (!series)
		return;
	if (metrics->out->format == FORMAT_JSON) {
		add_to_json(metrics, labels, value);
	} else if (metrics->out->format == FORMAT_PARSABLE) {
		table_row(metrics->table);
		table_text(metrics->table, metrics->name);
		table_text(metrics->table, series);
		table_format(metrics->table, "%.12g", value);
	} else {
		if (metrics->help)
			fprintf(stream, "# HELP %s %s\n# TYPE %s gauge\n",
				metrics->name, metrics->help, metrics->name);
		metrics->help = NULL;
		fprintf(stream, "%s%s%s%s %.12g\n", metrics->name,
			*series ? "{" : "", series, *series ? "}" : "", value);
	}
}
