#include "config.h"

#include "read/draft/draft.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "util/array.h"

#define CONFLICT_NOTES 3

int draft_name(struct draft *draft, const char **name, struct diag *err)
{
	size_t length = *name ? strlen(*name) : 0;

	if (length > LIMIT_NAME_BYTES)
		return diag_fail(err,
				 "the name '%.20s...' is longer than the limit "
				 "of %d bytes",
				 *name, LIMIT_NAME_BYTES);
	*name = length ? pool_name(draft->model->pool, *name, length) : NULL;
	return length && !*name ? diag_no_memory(err) : 0;
}

int draft_check_tres_count(size_t count, struct diag *err)
{
	if (count > LIMIT_TRES)
		return diag_fail(err, "more than the limit of %d kinds of TRES",
				 LIMIT_TRES);
	return 0;
}

int draft_check_tres_list(const char *list, struct diag *err)
{
	size_t count = 1;

	for (; list && (list = strchr(list, ',')); list++)
		count++;
	return draft_check_tres_count(count, err);
}

int draft_check_assocs(size_t count, struct diag *err)
{
	if (count > LIMIT_ASSOCS)
		return diag_fail(
			err, "more than the limit of %d,000,000 associations",
			LIMIT_ASSOCS / 1000000);
	return 0;
}

int draft_check_jobs(size_t count, struct diag *err)
{
	if (count > LIMIT_JOBS)
		return diag_fail(err, "more than the limit of %d,000,000 jobs",
				 LIMIT_JOBS / 1000000);
	return 0;
}

int draft_tres_id(struct draft *draft, const char *name, struct diag *err)
{
	int id = model_find_tres(draft->model, name);

	if (id >= 0)
		return id;
	if (draft_check_tres_count(draft->model->tres_count + 1, err) < 0)
		return -1;
	id = model_add_tres(draft->model, name);
	return id < 0 ? diag_no_memory(err) : id;
}

int draft_tres(struct draft *draft, const char *text, struct tres_list *list,
	       struct diag *err)
{
	return draft_tres_part(draft, text, strlen(text), list, err);
}

int draft_tres_part(struct draft *draft, const char *text, size_t length,
		    struct tres_list *list, struct diag *err)
{
	size_t items = 0;
	int known = names_find(&draft->tres_texts, 0, text, length), *place;

	if (known >= 0) {
		*list = draft->tres_lists[known];
		return 0;
	}
	for (size_t i = 0; i < length; i++)
		items += text[i] == '=';
	text = pool_text(draft->model->pool, text, length);
	if (!text)
		return diag_no_memory(err);
	if (draft_check_tres_count(items, err) < 0 ||
	    model_parse_tres(draft->model, text, FIGURES_AMOUNTS, list, err) <
		    0 ||
	    draft_check_tres_count(draft->model->tres_count, err) < 0)
		return -1;
	if (ARRAY_RESERVE(draft->tres_lists, draft->tres_list_room,
			  draft->tres_list_count + 1) < 0 ||
	    !(place = names_place(&draft->tres_texts, 0, text, length)))
		return diag_no_memory(err);
	*place = (int)draft->tres_list_count;
	draft->tres_lists[draft->tres_list_count++] = *list;
	return 0;
}

bool name_is_marked(const char *name)
{
	return name && *name && name[1] && name[strlen(name) - 1] == '+';
}

struct figure figure_rounded(struct printed printed)
{
	float half = (float)(printed.step / 2);

	return (struct figure){ printed.value, half, half };
}

struct figure figure_cut(struct printed printed)
{
	/* Only a spreadsheet leaves off whole digits, and it rounds. */
	if (printed.step > 1)
		return figure_rounded(printed);
	if (printed.value < 0)
		return (struct figure){ printed.value, (float)printed.step, 0 };
	return (struct figure){ printed.value, 0, (float)printed.step };
}

bool figures_agree(const struct figure *a, const struct figure *b)
{
	const struct figure *low = a->value < b->value ? a : b;
	const struct figure *high = low == a ? b : a;
	double reach = (double)low->above + (double)high->below;

	if (isnan(a->value) || isnan(b->value) || a->value == b->value)
		return true;
	/* Neighbours that only touch are two printings, not one. */
	if (low->below == high->below && low->above == high->above)
		return high->value - low->value < reach * 0.999;
	return high->value - low->value <= reach * 1.001;
}

bool figure_merge(struct figure *kept, const struct figure *other)
{
	if (!figures_agree(kept, other))
		return false;
	if (isnan(kept->value) ||
	    (!isnan(other->value) &&
	     other->below + other->above < kept->below + kept->above))
		*kept = *other;
	return true;
}

int draft_conflict(struct draft *draft, struct conflict conflict,
		   const char *column, const char *subject, struct diag *err)
{
	struct snapshot *snapshot = draft->snapshot;
	size_t count = snapshot->conflict_count++;
	char what[256];

	if (count >= CONFLICTS_KEPT)
		return 0;
	snprintf(what, sizeof(what), "%s of %s", column, subject);
	conflict.what = pool_text(draft->model->pool, what, strlen(what));
	if (!conflict.what)
		return diag_no_memory(err);
	snapshot->conflicts[count] = conflict;
	if (!conflict.origins[0].line)
		return draft_note(
			draft, err,
			"The listings that went into this capture "
			"disagreed. It has the figures of the first.");
	if (count >= CONFLICT_NOTES)
		return draft_note(
			draft, err,
			"More figures differ between the listings. "
			"They may have been taken at different times; "
			"sticket capture takes them together.");
	return draft_note(draft, err,
			  "The listings disagree: %s is %.12g in %s:%zu, but "
			  "%.12g in %s:%zu. The first is used.",
			  what, conflict.values[0], conflict.origins[0].file,
			  conflict.origins[0].line, conflict.values[1],
			  conflict.origins[1].file, conflict.origins[1].line);
}

void *draft_writable(const void *pointer)
{
	void *same;

	memcpy((void *)&same, (const void *)&pointer, sizeof(same));
	return same;
}
