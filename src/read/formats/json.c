#include "config.h"

#include "read/formats/json.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/array.h"
#include "util/parse.h"

#define ITEM_BYTES_MAX ((size_t)16 << 20)
#define KEY_MAX 32

/* The largest 64-bit number, which some builds give for infinity. */
#define AS_GOOD_AS_INFINITE 0x1p64

static const struct json_list *const lists[] = { &json_shares, &json_jobs,
						 &json_nodes,
						 &json_partitions };

struct json_state {
	json_tokener *tokener;
	size_t depth;                 /* of brackets; 0 outside a document */
	char key[KEY_MAX];            /* the last string outside a list */
	const struct json_list *list; /* the one under way, or NULL */
	size_t list_depth, items;
	bool foreign;
	size_t value_bytes; /* what the tokener has had of a value, or 0 */
	size_t value_line;
};

json_object *json_member(json_object *object, const char *path)
{
	while (object && *path) {
		size_t length = strcspn(path, "/");
		char key[KEY_MAX];

		snprintf(key, sizeof(key), "%.*s", (int)length, path);
		if (!json_object_object_get_ex(object, key, &object))
			return NULL;
		path += length + (path[length] == '/');
	}
	return object;
}

double json_number(json_object *value)
{
	double number;

	if (json_object_get_boolean(json_member(value, "infinite")))
		return INFINITY;
	if (json_object_get_boolean(json_member(value, "set")))
		value = json_member(value, "number");
	if (json_object_is_type(value, json_type_string))
		return parse_number(json_object_get_string(value), &number) < 0
			       ? NAN
			       : number;
	if (!json_object_is_type(value, json_type_int) &&
	    !json_object_is_type(value, json_type_double) &&
	    !json_object_is_type(value, json_type_boolean))
		return NAN;
	number = json_object_get_double(value);
	return number >= AS_GOOD_AS_INFINITE ? INFINITY : number;
}

static int add_item(struct line_reader *reader, json_object *item,
		    struct origin origin, struct diag *err)
{
	struct json_state *json = reader->json;

	json->foreign |=
		json->list->foreign && json_member(item, json->list->foreign);
	return json->foreign ? 0
			     : json->list->add(reader, item, json->items++,
					       origin, err);
}

/* A value outside the lists: a string, or the time of the listing. */
static void take_outer(struct line_reader *reader, json_object *value)
{
	struct draft *draft = reader->draft;
	double time = json_object_is_type(value, json_type_object)
			      ? json_number(value)
			      : NAN;

	snprintf(reader->json->key, KEY_MAX, "%s",
		 json_object_is_type(value, json_type_string)
			 ? json_object_get_string(value)
			 : "");
	if (time > 0 && time < JSON_NO_VALUE && !draft->taken_is_absolute) {
		draft->snapshot->taken_time = time;
		draft->taken_is_absolute = true;
	}
}

/* Give the tokener a value, or as much of it as the line has. Returns the bytes
 * that it took, or -1. */
static ssize_t take_value(struct line_reader *reader, const char *text,
			  size_t length, struct diag *err)
{
	struct json_state *json = reader->json;
	struct origin origin = { reader->draft->file, json->value_line };
	json_object *value =
		json_tokener_parse_ex(json->tokener, text, (int)length);
	enum json_tokener_error error = json_tokener_get_error(json->tokener);
	size_t taken = value ? (size_t)json->tokener->char_offset : length;
	int status = 0;

	/* Outside the lists, a string that does not end is prose. */
	if (!json->list && !json->value_bytes && *text == '"')
		error = json_tokener_success;
	json->value_bytes += taken;
	if (error == json_tokener_continue &&
	    json->value_bytes <= ITEM_BYTES_MAX)
		return (ssize_t)taken;
	if (!json->list)
		take_outer(reader, value);
	else if (json->value_bytes > ITEM_BYTES_MAX)
		status = origin_fail(origin, err,
				     "this %s is past the limit of %zu MiB",
				     json->list->item, ITEM_BYTES_MAX >> 20);
	else if (!value)
		status = origin_fail(
			origin, err, "this %s is not valid JSON: %s",
			json->list->item, json_tokener_error_desc(error));
	else
		status = add_item(reader, value, origin, err);
	json_object_put(value);
	json_tokener_reset(json->tokener);
	json->value_bytes = 0;
	return status < 0 ? -1 : (ssize_t)taken;
}

static void open_bracket(struct json_state *json, char bracket)
{
	json->depth++;
	/* sshare has its list inside an object of the same name. */
	for (size_t i = 0; bracket == '[' && !json->list && i < COUNT_OF(lists);
	     i++)
		if (!strcmp(json->key, lists[i]->key) &&
		    (json->depth == 2 || lists[i] == &json_shares)) {
			json->list = lists[i];
			json->list_depth = json->depth;
			json->items = 0;
			json->foreign = false;
		}
}

static int close_bracket(struct line_reader *reader, struct diag *err)
{
	struct json_state *json = reader->json;
	const struct json_list *list = json->list;

	if (json->depth-- != json->list_depth || !list)
		return 0;
	json->list = NULL;
	*json->key = '\0';
	return json->foreign || !list->end
		       ? 0
		       : list->end(reader, json->items, err);
}

static bool begins_value(const struct json_state *json, char c)
{
	if (c == '{')
		return json->list || !strcmp(json->key, "last_update");
	return c == '"' && !json->list;
}

/* Only the brackets around the lists are counted here. */
static int follow(struct line_reader *reader, const struct offered_line *line,
		  struct diag *err)
{
	struct json_state *json = reader->json;
	const char *at = line->text, *end = at + strlen(at);

	for (ssize_t taken = 1; at < end; at += taken) {
		taken = 1;
		if (!json->value_bytes)
			json->value_line = line->number;
		if (json->value_bytes || begins_value(json, *at))
			taken = take_value(reader, at, (size_t)(end - at), err);
		else if (*at == '{' || *at == '[')
			open_bracket(json, *at);
		else if ((*at == '}' || *at == ']') && json->depth &&
			 close_bracket(reader, err) < 0)
			return -1;
		if (taken < 0)
			return -1;
	}
	reader->in_json_list = json->list != NULL;
	return 0;
}

static int json_line(struct line_reader *reader,
		     const struct offered_line *line, struct diag *err)
{
	const char *text = line->text;
	struct json_state *json = reader->json;

	if (!(json && json->depth) && !text_begins_json(text))
		return 0;
	/* A listing that a tool has put in a string is another reader's. */
	if (json && !json->list && !strchr("{}[]", *text) && !strchr(text, '"'))
		return 0;
	if (dump_end(reader, err) < 0)
		return -1;
	if (!json && (json = reader->json = calloc(1, sizeof(*json)))) {
		json->tokener = json_tokener_new();
		diag_set(&reader->draft->unread,
			 "%s:%zu: this JSON is not read; only that of sshare, "
			 "squeue "
			 "and scontrol show job, node and partition is. For "
			 "sacct and sacctmgr, use -P in place of --json",
			 reader->draft->file, line->number);
	}
	if (!json || !json->tokener)
		return diag_no_memory(err);
	return follow(reader, line, err) < 0 ? -1 : 1;
}

static int json_end(struct line_reader *reader, struct diag *err)
{
	if (reader->json && reader->json->list)
		return diag_fail(
			err,
			"%s:%zu: the JSON breaks off; use the output of "
			"'%s', as it is",
			reader->draft->file, input_line_number(reader->input),
			reader->json->list->command);
	return 0;
}

static void json_release(struct line_reader *reader)
{
	if (reader->json && reader->json->tokener)
		json_tokener_free(reader->json->tokener);
	free(reader->json);
}

const struct line_format json_format = { true, json_line, json_end,
					 json_release };
