/* sshare --json. */
#include "config.h"

#include "read/formats/json.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "read/draft/tree_listing.h"
#include "read/text/scrub.h"

static const char *text_of(json_object *object, const char *key)
{
	json_object *value = json_member(object, key);

	return json_object_is_type(value, json_type_string)
		       ? json_object_get_string(value)
		       : NULL;
}

/* Slurm's own sums differ from ours in the last digits. */
static struct figure figure_of(json_object *value)
{
	double number = json_number(value);
	float slack = isfinite(number)
			      ? (float)(fmin(fabs(number), 1e30) * 1e-7) + 1e-9F
			      : 0;

	return (struct figure){ number == JSON_NO_VALUE || number < 0 ? NAN
								      : number,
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
		double amount = json_number(json_member(entry, "value"));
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
	json_object *fairshare = json_member(share, "fairshare");
	double shares = json_number(json_member(share, "shares"));
	double usage = json_number(json_member(share, "usage"));

	tree_row_set_shares(row, shares >= 0 && shares < JSON_NO_VALUE ? shares
								       : NAN);
	r->raw_usage = figure_cut((struct printed){
		usage >= 0 && isfinite(usage) ? usage : NAN, 1 });
	r->norm_shares = figure_of(json_member(share, "shares_normalized"));
	r->norm_usage = figure_of(json_member(share, "usage_normalized"));
	r->effective_usage = figure_of(json_member(share, "effective_usage"));
	r->fairshare = figure_of(json_member(fairshare, "factor"));
	r->level_fs = figure_of(json_member(fairshare, "level"));
	/* The table has blanks or zeros for these. */
	if (!row->user && r->fairshare.value == 0)
		r->fairshare.value = NAN;
	if (row->uses_parent)
		r->level_fs.value = NAN;
	if (r->norm_shares.value < 1e-9)
		r->norm_shares.value = 0;
}

static int read_share(struct draft *draft, json_object *share,
		      struct tree_row *row, struct diag *err)
{
	json_object *type = json_member(share, "type");
	const char *name, *parent;

	if (read_name(draft, share, "name", &name, err) < 0 ||
	    read_name(draft, share, "parent", &parent, err) < 0 ||
	    read_name(draft, share, "partition", &row->partition, err) < 0 ||
	    read_tres(draft, json_member(share, "tres/usage"), row, err) < 0)
		return -1;
	if (!name || !type)
		return diag_fail(err,
				 "this association has no name or no type");
	row->user =
		strstr(json_object_to_json_string(type), "USER") ? name : NULL;
	row->account = row->user ? parent : name;
	row->parent_name = parent;
	row->knows_partition = true;
	if (!row->account)
		return diag_fail(err, "this user has no parent");
	read_figures(share, row);
	return 0;
}

static int add_share(struct line_reader *reader, json_object *share,
		     size_t index, struct origin origin, struct diag *err)
{
	struct tree_row row = tree_row_unshown(NULL);

	if (!index && (line_reader_end_tree(reader, err) < 0 ||
		       !tree_listing_begin(reader->draft, LISTING_SHARES, err)))
		return -1;
	if (read_share(reader->draft, share, &row, err) < 0)
		return origin_wrap(origin, err);
	return tree_listing_add(reader->draft, &row, origin.line, err);
}

/* Outside Fair Tree there are no levels, and before 25.11 no factors either,
 * but both are given as 0. */
static int end_shares(struct line_reader *reader, size_t count,
		      struct diag *err)
{
	struct snapshot *snapshot = reader->draft->snapshot;
	struct tree_listing *listing;
	bool factors = false, levels = false;

	if (!count)
		return 0;
	listing = tree_listing_current(reader->draft);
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

const struct json_list json_shares = { "shares",           "association",
				       "sshare -a --json", NULL,
				       add_share,          end_shares };
