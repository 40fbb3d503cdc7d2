/* sshare --json. It takes some 8 KB an association, so they are parsed one at a
 * time. */
#include "config.h"

#include "read/formats/line_format.h"

#include <float.h>
#include <json.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "read/draft/tree_listing.h"
#include "read/text/scrub.h"

#define SHARE_BYTES_MAX ((size_t)1 << 20)
#define NO_VALUE 4294967294.0

struct json_state {
	size_t depth;      /* of brackets; 0 outside a document */
	size_t list_depth; /* inside the list of shares, or 0 */
	json_tokener *tokener;
	size_t value_bytes; /* what it has had of a value under way, or 0 */
	size_t share_line;
	bool after_key; /* the last string was "shares" */
	bool has_listing;
};

static json_object *member(json_object *object, const char *key)
{
	json_object *value = NULL;

	return json_object_object_get_ex(object, key, &value) ? value : NULL;
}

static const char *text_of(json_object *object, const char *key)
{
	json_object *value = member(object, key);

	return json_object_is_type(value, json_type_string)
		       ? json_object_get_string(value)
		       : NULL;
}

/* Bare, or as {set, infinite, number}. */
static double number_of(json_object *value)
{
	double number;

	if (json_object_get_boolean(member(value, "infinite")))
		return INFINITY;
	if (json_object_get_boolean(member(value, "set")))
		value = member(value, "number");
	if (!json_object_is_type(value, json_type_int) &&
	    !json_object_is_type(value, json_type_double))
		return NAN;
	number = json_object_get_double(value);
	return number >= DBL_MAX ? INFINITY : number;
}

/* Slurm's own sums differ from ours in the last digits. */
static struct figure figure_of(json_object *value)
{
	double number = number_of(value);
	float slack = isfinite(number)
			      ? (float)(fmin(fabs(number), 1e30) * 1e-7) + 1e-9F
			      : 0;

	return (struct figure){ number == NO_VALUE || number < 0 ? NAN : number,
				slack, slack };
}

/* JSON can spell out characters that the input layer would have replaced. */
static int read_name(struct draft *draft, json_object *share, const char *key,
		     const char **name, struct diag *err)
{
	const char *text = text_of(share, key);
	char plain[LIMIT_NAME_BYTES + 2];

	*name = NULL;
	if (!text)
		return 0;
	snprintf(plain, sizeof(plain), "%s", text);
	scrub_text(plain, strlen(plain));
	*name = plain;
	if (draft_name(draft, name, err) == 0)
		return 0;
	*name = NULL;
	return -1;
}

static int read_tres(struct draft *draft, json_object *list,
		     struct tree_row *row, struct diag *err)
{
	struct tres_amount *items;
	size_t count;

	if (!json_object_is_type(list, json_type_array))
		return 0;
	count = json_object_array_length(list);
	items = pool_alloc(draft->model->pool, (count + 1) * sizeof(*items));
	if (!items)
		return diag_no_memory(err);
	row->tres_usage = (struct tres_list){ items, 0, true };
	for (size_t i = 0; i < count; i++) {
		json_object *entry = json_object_array_get_idx(list, i);
		double amount = number_of(member(entry, "value"));
		const char *name;
		int id;

		if (read_name(draft, entry, "name", &name, err) < 0)
			return -1;
		if (!name || !isfinite(amount) || amount < 0)
			continue;
		if ((id = draft_tres_id(draft, name, err)) < 0)
			return -1;
		items[row->tres_usage.count++] =
			(struct tres_amount){ (uint32_t)id, amount };
	}
	return 0;
}

static void read_figures(json_object *share, struct tree_row *row)
{
	struct recorded_assoc *r = &row->recorded;
	json_object *fairshare = member(share, "fairshare");
	double shares = number_of(member(share, "shares"));
	double usage = number_of(member(share, "usage"));

	tree_row_set_shares(row,
			    shares >= 0 && shares < NO_VALUE ? shares : NAN);
	r->raw_usage = figure_cut((struct printed){
		usage >= 0 && isfinite(usage) ? usage : NAN, 1 });
	r->norm_shares = figure_of(member(share, "shares_normalized"));
	r->norm_usage = figure_of(member(share, "usage_normalized"));
	r->effective_usage = figure_of(member(share, "effective_usage"));
	r->fairshare = figure_of(member(fairshare, "factor"));
	r->level_fs = figure_of(member(fairshare, "level"));
	/* The table has blanks or zeros for these. */
	if (!row->user && r->fairshare.value == 0)
		r->fairshare.value = NAN;
	if (row->uses_parent)
		r->level_fs.value = NAN;
	if (r->norm_shares.value < 1e-9)
		r->norm_shares.value = 0;
}

static int read_share(struct line_reader *reader, json_object *share,
		      struct diag *err)
{
	struct tree_row row = tree_row_unshown(NULL);
	struct draft *draft = reader->draft;
	json_object *type = member(share, "type");
	const char *name, *parent;

	if (read_name(draft, share, "name", &name, err) < 0 ||
	    read_name(draft, share, "parent", &parent, err) < 0 ||
	    read_name(draft, share, "partition", &row.partition, err) < 0 ||
	    read_tres(draft, member(member(share, "tres"), "usage"), &row,
		      err) < 0)
		return -1;
	if (!name || !type)
		return diag_fail(err,
				 "this association has no name or no type");
	row.user =
		strstr(json_object_to_json_string(type), "USER") ? name : NULL;
	row.account = row.user ? parent : name;
	row.parent_name = parent;
	row.knows_partition = true;
	if (!row.account)
		return diag_fail(err, "this user has no parent");
	read_figures(share, &row);
	return tree_listing_add(draft, &row, reader->json->share_line, err) < 0
		       ? -2
		       : 0;
}

static int add_share(struct line_reader *reader, json_object *share,
		     struct diag *err)
{
	struct json_state *json = reader->json;
	struct origin origin = { reader->draft->file, json->share_line };
	int status;

	if (!json->has_listing &&
	    (line_reader_end_tree(reader, err) < 0 ||
	     !tree_listing_begin(reader->draft, LISTING_SHARES, err)))
		return -1;
	json->has_listing = true;
	status = read_share(reader, share, err);
	return status == -1 ? origin_wrap(origin, err) : status < 0 ? -1 : 0;
}

/* Outside Fair Tree there are no levels, and before 25.11 no factors either,
 * but both are given as 0. */
static int end_list(struct line_reader *reader, struct diag *err)
{
	struct snapshot *snapshot = reader->draft->snapshot;
	struct tree_listing *listing = tree_listing_current(reader->draft);
	bool factors = false, levels = false;

	reader->json->has_listing = false;
	for (size_t i = 0; i < listing->count; i++) {
		factors |= listing->rows[i].recorded.fairshare.value > 0;
		levels |= listing->rows[i].recorded.level_fs.value > 0;
	}
	for (size_t i = 0; i < listing->count; i++) {
		if (!factors)
			listing->rows[i].recorded.fairshare.value = NAN;
		if (!levels)
			listing->rows[i].recorded.level_fs.value = NAN;
	}
	snapshot->seen |= SEEN_SSHARE | SEEN_SSHARE_JSON;
	snapshot->shows |=
		(factors ? SHOWS_FAIRSHARE : 0) | (levels ? SHOWS_LEVEL_FS : 0);
	reader->listings++;
	return tree_listing_arrange_by_names(reader->draft, err);
}

/* Give the tokener a string, or an item of the list, or as much of it as the
 * line has. Returns the bytes that it took, or -1. */
static ssize_t take_value(struct line_reader *reader, const char *text,
			  size_t length, struct diag *err)
{
	struct json_state *json = reader->json;
	struct origin origin = { reader->draft->file, json->share_line };
	json_object *value =
		json_tokener_parse_ex(json->tokener, text, (int)length);
	enum json_tokener_error error = json_tokener_get_error(json->tokener);
	size_t taken = (size_t)json->tokener->char_offset;
	int status = 0;

	json->value_bytes += taken;
	if (!json->list_depth)
		json->after_key =
			value &&
			!strcmp(json_object_get_string(value), "shares");
	else if (json->value_bytes > SHARE_BYTES_MAX)
		status = origin_fail(
			origin, err,
			"this association is past the limit of 1 MiB");
	else if (error == json_tokener_continue)
		return (ssize_t)length;
	else if (!value)
		status = origin_fail(origin, err,
				     "this association is not valid JSON: %s",
				     json_tokener_error_desc(error));
	else
		status = add_share(reader, value, err);
	json_object_put(value);
	json_tokener_reset(json->tokener);
	json->value_bytes = 0;
	return status < 0 ? -1 : (ssize_t)(value ? taken : length);
}

/* Only the brackets around the list are counted here, so that the tokener holds
 * one item at a time. */
static int follow(struct line_reader *reader, const struct offered_line *line,
		  struct diag *err)
{
	struct json_state *json = reader->json;
	const char *at = line->text, *end = at + strlen(at);

	for (ssize_t taken; at < end; at += taken) {
		taken = 1;
		if (!json->value_bytes)
			json->share_line = line->number;
		if (json->value_bytes ||
		    *at == (json->list_depth ? '{' : '"')) {
			taken = take_value(reader, at, (size_t)(end - at), err);
			if (taken < 0)
				return -1;
		} else if (*at == '{' || *at == '[') {
			json->depth++;
			if (*at == '[' && json->after_key && !json->list_depth)
				json->list_depth = json->depth;
		} else if ((*at == '}' || *at == ']') && json->depth &&
			   json->depth-- == json->list_depth) {
			json->list_depth = 0;
			if (json->has_listing && end_list(reader, err) < 0)
				return -1;
		}
	}
	return 0;
}

static int json_line(struct line_reader *reader,
		     const struct offered_line *line, struct diag *err)
{
	const char *text = line->text;

	if (!(reader->json && reader->json->depth) &&
	    (*text != '{' || !strchr("\"", text[1 + strspn(text + 1, " ")])))
		return 0;
	/* A listing that a tool has put in a string is another reader's. */
	if (reader->json && !reader->json->list_depth &&
	    !strchr("{}[]", *text) && !strchr(text, '"'))
		return 0;
	if (dump_end(reader, err) < 0)
		return -1;
	if (!reader->json && (reader->json = calloc(1, sizeof(*reader->json))))
		reader->json->tokener = json_tokener_new();
	if (!reader->json || !reader->json->tokener)
		return diag_no_memory(err);
	return follow(reader, line, err) < 0 ? -1 : 1;
}

static int json_end(struct line_reader *reader, struct diag *err)
{
	if (reader->json && reader->json->list_depth)
		return diag_fail(
			err,
			"%s:%zu: the JSON breaks off; use the output of "
			"'sshare -a --json', as it is",
			reader->draft->file, input_line_number(reader->input));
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
