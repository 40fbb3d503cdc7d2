/* sshare --json. It takes some 8 KB an association, so each is cut out of the
 * text and parsed by itself. */
#include "config.h"

#include "read/formats/line_format.h"

#include <float.h>
#include <json.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "read/draft/tree_listing.h"
#include "read/text/encoding.h"

#define SHARE_BYTES_MAX ((size_t)1 << 20)
#define NO_VALUE 4294967294.0

struct json_state {
	size_t depth;      /* of brackets; 0 outside a document */
	size_t list_depth; /* inside the list of shares, or 0 */
	bool in_string, escaped;
	char key[8]; /* the start of the last string */
	size_t key_length;
	struct buffer share;
	size_t share_line;
	bool has_view;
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
	char plain[ENCODING_GROWTH * (LIMIT_NAME_BYTES + 1) + 1];

	*name = NULL;
	if (!text)
		return 0;
	plain[encoding_scrub(text, strnlen(text, LIMIT_NAME_BYTES + 1),
			     plain)] = '\0';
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

static int read_share(struct line_formats *scan, json_object *share,
		      struct diag *err)
{
	struct tree_row row = tree_row_unshown(NULL);
	struct draft *draft = scan->draft;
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
	return tree_listing_add(draft, &row, scan->json->share_line, err) < 0
		       ? -2
		       : 0;
}

static int end_share(struct line_formats *scan, struct diag *err)
{
	struct json_state *json = scan->json;
	struct origin origin = { scan->draft->file, json->share_line };
	enum json_tokener_error error;
	json_object *share;
	int status;

	if (!json->has_view &&
	    (line_formats_end_tree(scan, err) < 0 ||
	     !tree_listing_begin(scan->draft, VIEW_SHARES, err)))
		return -1;
	json->has_view = true;
	share = json_tokener_parse_verbose(json->share.text, &error);
	json->share.length = 0;
	if (!share)
		return origin_fail(origin, err,
				   "this association is not valid JSON: %s",
				   json_tokener_error_desc(error));
	status = read_share(scan, share, err);
	json_object_put(share);
	return status == -1 ? origin_wrap(origin, err) : status < 0 ? -1 : 0;
}

/* Outside Fair Tree there are no levels, and before 25.11 no factors either,
 * but both are given as 0. */
static int end_list(struct line_formats *scan, struct diag *err)
{
	struct snapshot *snapshot = scan->draft->snapshot;
	struct tree_listing *view = tree_listing_current(scan->draft);
	bool factors = false, levels = false;

	scan->json->has_view = false;
	for (size_t i = 0; i < view->count; i++) {
		factors |= view->branches[i].recorded.fairshare.value > 0;
		levels |= view->branches[i].recorded.level_fs.value > 0;
	}
	for (size_t i = 0; i < view->count; i++) {
		if (!factors)
			view->branches[i].recorded.fairshare.value = NAN;
		if (!levels)
			view->branches[i].recorded.level_fs.value = NAN;
	}
	snapshot->seen |= SEEN_SSHARE | SEEN_SSHARE_JSON;
	snapshot->shows |=
		(factors ? SHOWS_FAIRSHARE : 0) | (levels ? SHOWS_LEVEL_FS : 0);
	scan->listings++;
	return tree_listing_arrange_by_names(scan->draft, err);
}

static void follow_string(struct json_state *json, char c)
{
	if (!json->escaped && c == '"')
		json->in_string = false;
	else if (json->key_length < sizeof(json->key))
		json->key[json->key_length++] = c;
	json->escaped = !json->escaped && c == '\\';
}

static int add_text(struct line_formats *scan, const char *start,
		    const char *end, struct diag *err)
{
	struct json_state *json = scan->json;

	if (json->share.length + (size_t)(end - start) > SHARE_BYTES_MAX)
		return diag_fail(
			err,
			"%s:%zu: this association is past the limit of 1 MiB",
			scan->draft->file, json->share_line);
	return buffer_add(&json->share, start, (size_t)(end - start), err);
}

static bool in_share(const struct json_state *json)
{
	return json->list_depth && json->depth > json->list_depth;
}

static int follow(struct line_formats *scan, const struct offered_line *line,
		  struct diag *err)
{
	struct json_state *json = scan->json;
	const char *start = line->text, *at;

	for (at = start; *at; at++) {
		if (json->in_string) {
			follow_string(json, *at);
		} else if (*at == '"') {
			json->in_string = true;
			json->key_length = 0;
		} else if (*at == '{' || *at == '[') {
			if (json->list_depth &&
			    json->depth == json->list_depth) {
				start = at;
				json->share_line = line->number;
			}
			json->depth++;
			if (*at == '[' && !json->list_depth &&
			    json->key_length == 6 &&
			    !memcmp(json->key, "shares", 6))
				json->list_depth = json->depth;
		} else if ((*at == '}' || *at == ']') && json->depth) {
			json->depth--;
			if (json->list_depth &&
			    json->depth == json->list_depth &&
			    (add_text(scan, start, at + 1, err) < 0 ||
			     end_share(scan, err) < 0))
				return -1;
			if (json->depth < json->list_depth) {
				json->list_depth = 0;
				if (json->has_view && end_list(scan, err) < 0)
					return -1;
			}
		}
	}
	json->in_string = false;
	return in_share(json) ? add_text(scan, start, at, err) : 0;
}

int json_line(struct line_formats *scan, const struct offered_line *line,
	      struct diag *err)
{
	const char *text = line->text;

	if (!(scan->json && scan->json->depth) &&
	    (*text != '{' || !strchr("\"", text[1 + strspn(text + 1, " ")])))
		return 0;
	/* A listing that a tool has put in a string is another reader's. */
	if (scan->json && !scan->json->list_depth && !strchr("{}[]", *text) &&
	    !strchr(text, '"'))
		return 0;
	if (dump_end(scan, err) < 0)
		return -1;
	if (!scan->json && !(scan->json = calloc(1, sizeof(*scan->json))))
		return diag_no_memory(err);
	return follow(scan, line, err) < 0 ? -1 : 1;
}

int json_end(struct line_formats *scan, struct diag *err)
{
	if (scan->json && scan->json->list_depth)
		return diag_fail(
			err,
			"%s:%zu: the JSON breaks off; use the output of "
			"'sshare -a --json', as it is",
			scan->draft->file, input_line_number(scan->input));
	return 0;
}

void json_release(struct line_formats *scan)
{
	if (scan->json)
		free(scan->json->share.text);
	free(scan->json);
}
