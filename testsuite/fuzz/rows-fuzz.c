/* Any text gives rows whose cells can be read or refused, and then ends.
 * Marked cells give lines without a mark. */
#include "config.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "read/formats/sacct.h"
#include "read/text/marked.h"
#include "util/array.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const struct column columns[] = {
	{ "task|Account", CELL_TEXT, COLUMN_FREE },
	{ "cpu|RawUsage", CELL_NUMBER, COLUMN_NEEDED | COLUMN_FILLED },
	{ "gpu|RawShares", CELL_WHOLE, 0 },
	{ "time|User", CELL_WORD, 0 },
};

static const struct layout tasks = { "tasks", NULL, columns,
				     COUNT_OF(columns) };

static void read_cells(struct rows *rows)
{
	struct diag err;
	double value;

	for (int column = 0; column < (int)COUNT_OF(columns); column++) {
		const char *cell = rows_cell(rows, column);

		if (!cell != (rows_place(rows, column) < 0) ||
		    (column == 1 && !(cell && *cell)))
			abort();
		rows_number(rows, column, &value, &err);
		rows_time(rows, column, &value, &err);
		rows_duration(rows, column, &value, &err);
	}
}

static void rewrite_marked(const uint8_t *data, size_t size)
{
	static const struct marked_column cells[] = { { "a", "a ", true },
						      { "b", "=", true } };
	struct diag err = { "" };
	struct input *input = marked_rewrite(
		"fuzz", input_from_memory("fuzz", data, size, &err), "|", cells,
		COUNT_OF(cells), &err);
	size_t length;
	char *line;

	while (input && input_line(input, &line, &length, &err) > 0)
		if (strchr(line, '|'))
			abort();
	input_close(input);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct layout *const layouts[] = { &sacct_layout, &tasks,
							NULL };
	struct diag err = { "" };
	struct input *input = input_from_memory("fuzz", data, size, &err);
	struct rows *rows = input ? rows_create(input, layouts) : NULL;
	struct sacct_row row;

	while (rows && rows_next(rows, &err) > 0) {
		if (rows_layout(rows) == &tasks)
			read_cells(rows);
		else if (sacct_read(rows, &row, &err) == 0)
			sacct_tres(row.usage_tres, "mem", MIB_PER_BYTE);
	}
	rows_destroy(rows);
	input_close(input);
	rewrite_marked(data, size);
	return 0;
}
