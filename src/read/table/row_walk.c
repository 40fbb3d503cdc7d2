#include "config.h"

#include "read/table/row_walk.h"

static int walk_one(struct input *input, bool in_folder, void *context,
		    struct diag *err)
{
	struct row_walk *walk = context;
	struct rows *rows = rows_create(input, walk->layouts);
	size_t line;
	int status;

	if (!rows)
		return diag_no_memory(err);
	if (walk->keeps_markup)
		rows_keep_markup(rows);
	while ((status = rows_next(rows, err)) > 0 &&
	       (status = walk->visit(rows, walk->context, err)) == 0)
		;

	size_t passed = rows_passed_over(rows, &line);
	if (passed && !walk->lines_passed)
		diag_set(&walk->first_passed, "%s:%zu", input_name(input),
			 line);
	walk->lines_passed += passed;
	if (!status && !rows_table_count(rows)) {
		walk->files_passed++;
		if (!in_folder && !(status = rows_refuse_json(rows, err)))
			status = diag_fail(err,
					   "%s: no table found; expected %s",
					   input_name(input), walk->wanted);
	}
	rows_destroy(rows);
	return status;
}

int row_walk_input(struct row_walk *walk, struct input *input, struct diag *err)
{
	return walk_one(input, false, walk, err);
}

int row_walk_paths(struct row_walk *walk, const char *const *paths,
		   size_t count, struct diag *err)
{
	return input_each(paths, count, walk_one, walk, err);
}
