#include "config.h"

#include "render/output/out_json.h"

#include <json.h>
#include <math.h>
#include <stdlib.h>

#include "render/output/text.h"

#define SCHEMA 1
#define DEPTH_MAX 16

/* The top object and the arrays in it are only punctuation, which is printed
 * here. json-c builds and prints each value inside them. */
struct out_json {
	struct output *out;
	bool in_top_array;
	bool first; /* no comma is due */
	struct json_object *open[DEPTH_MAX];
	size_t depth;
};

/* key is NULL in an array, and otherwise a plain word of ours. */
static void print_prefix(struct out_json *json, const char *key)
{
	FILE *stream = json->out->stream;

	fputs(json->first ? "\n  " : ",\n  ", stream);
	json->first = false;
	if (json->in_top_array)
		fputs("  ", stream);
	else
		fprintf(stream, "\"%s\": ", key);
}

static void print_value(struct out_json *json, struct json_object *value)
{
	const char *text = json_object_to_json_string_ext(
		value, JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE);

	if (text)
		fputs(text, json->out->stream);
	json->out->failed |= !text;
	json_object_put(value);
}

/* Takes value, where NULL is JSON's null. */
static void add(struct out_json *json, const char *key,
		struct json_object *value)
{
	if (!json->depth) {
		print_prefix(json, key);
		print_value(json, value);
		return;
	}

	struct json_object *parent = json->open[json->depth - 1];
	if (json_object_is_type(parent, json_type_array)
		    ? json_object_array_add(parent, value)
		    : json_object_object_add(parent, key, value)) {
		json_object_put(value);
		json->out->failed = true;
	}
}

static bool is_sound(const struct out_json *json)
{
	return json && !json->out->failed;
}

static void add_made(struct out_json *json, const char *key,
		     struct json_object *value)
{
	if (value)
		add(json, key, value);
	json->out->failed |= !value;
}

static void open_container(struct out_json *json, const char *key,
			   struct json_object *container)
{
	if (!container || json->depth == DEPTH_MAX) {
		json_object_put(container);
		json->out->failed = true;
		return;
	}
	if (json->depth)
		add(json, key, container);
	else
		print_prefix(json, key);
	if (is_sound(json))
		json->open[json->depth++] = container;
}

struct out_json *out_json_begin(struct output *out)
{
	struct out_json *json = calloc(1, sizeof(*json));

	if (!json) {
		out->failed = true;
		return NULL;
	}
	json->out = out;
	json->first = true;
	fputc('{', out->stream);
	out_json_number(json, "schema", SCHEMA);
	return json;
}

void out_json_end(struct out_json *json)
{
	if (!json)
		return;
	while (is_sound(json) && (json->depth || json->in_top_array))
		out_json_close(json);
	if (json->depth)
		json_object_put(json->open[0]);
	if (is_sound(json))
		fputs("\n}\n", json->out->stream);
	free(json);
}

void out_json_object(struct out_json *json, const char *key)
{
	if (is_sound(json))
		open_container(json, key, json_object_new_object());
}

void out_json_array(struct out_json *json, const char *key)
{
	if (!is_sound(json))
		return;
	if (json->depth || json->in_top_array) {
		open_container(json, key, json_object_new_array());
		return;
	}
	print_prefix(json, key);
	fputc('[', json->out->stream);
	json->in_top_array = json->first = true;
}

void out_json_close(struct out_json *json)
{
	if (!is_sound(json))
		return;
	if (json->depth) {
		if (!--json->depth)
			print_value(json, json->open[0]);
		return;
	}
	fputs(json->first ? "]" : "\n  ]", json->out->stream);
	json->in_top_array = json->first = false;
}

void out_json_string(struct out_json *json, const char *key, const char *text)
{
	if (!is_sound(json))
		return;
	if (!text) {
		add(json, key, NULL);
		return;
	}

	char *clean = text_clean(text);
	add_made(json, key, clean ? json_object_new_string(clean) : NULL);
	free(clean);
}

/* With the fewer digits, where they read back the same. */
static struct json_object *new_number(double value)
{
	char text[32];

	if (value == floor(value) && fabs(value) < 0x1p53)
		return json_object_new_int64((int64_t)value);
	snprintf(text, sizeof(text), "%.15g", value);
	if (strtod(text, NULL) != value)
		snprintf(text, sizeof(text), "%.17g", value);
	return json_object_new_double_s(value, text);
}

void out_json_number(struct out_json *json, const char *key, double value)
{
	if (!is_sound(json))
		return;
	if (isfinite(value))
		add_made(json, key, new_number(value));
	else
		add(json, key, NULL);
}

void out_json_bool(struct out_json *json, const char *key, bool value)
{
	if (is_sound(json))
		add_made(json, key, json_object_new_boolean(value));
}
