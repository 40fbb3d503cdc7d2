#include "config.h"

#include <math.h>
#include <string.h>

#include "read/formats/sacct.h"
#include "unit.h"

enum {
	TASK,
	CPU,
	GPU
};

static const struct column columns[] = {
	[TASK] = { "task|name", CELL_WORD, COLUMN_FILLED },
	[CPU] = { "cpu_secs|cpu", CELL_NUMBER, COLUMN_NEEDED | COLUMN_FILLED },
	[GPU] = { "gpu", CELL_NUMBER, 0 },
};

static const struct layout tasks = { "tasks", NULL, columns,
				     COUNT_OF(columns) };
static const struct layout *const layouts[] = { &sacct_layout, &tasks, NULL };

/* The rows as "task cpu gpu;", or the message. */
static const char *digest(const char *text)
{
	static struct diag all;
	struct input *input = input_from_memory("t", text, strlen(text), NULL);
	struct rows *rows = rows_create(input, layouts);
	double cpu, gpu;

	all.text[0] = '\0';
	for (struct diag before = all;
	     rows_next(rows, &all) > 0 &&
	     rows_number(rows, CPU, &cpu, &all) == 0 &&
	     rows_number(rows, GPU, &gpu, &all) == 0;
	     before = all)
		diag_set(&all, "%s%s %g %g;", before.text,
			 rows_cell(rows, TASK), cpu, gpu);
	rows_destroy(rows);
	input_close(input);
	return all.text;
}

static const char *const same_table[] = {
	"task,cpu,gpu\na,1.5,2\nb,3000,\n",
	"task,cpu,gpu\r\na,1.5,2\r\nb,3000,",
	"My tasks,,\n,,\n\"Name\",\"CPU "
	"secs\",\"GPU\"\n\"a\",\"1.5\",2\n,,\nb,\"3,000\",\n",
	"gpu;note;task;cpu\n2;\"x;\ny\";a;1,5\n;;b;3.000,0\n",
	"task\tcpu\tgpu\na\t1.5\t2\nb\t3000\n",
	"task|cpu|gpu|\na|1.5|2|\nb|3000||\n",
	"task|cpu|gpu a|1.5|2 b|3000|",
	"| task | cpu | gpu |\n|---|---:|---|\n| a | 1.5 | 2 |\n| b | 3000 | "
	"|\n",
	"<table><tr>\n "
	"<th>task</th><th>cpu</th><th>gpu</th>\n</tr><tr><td>a</td>\n"
	"<td>1.5</td><td>2</td></tr><tr><td>b</td><td>3000</td><td></td></tr></"
	"table>",
	"> task   cpu  gpu\n> ---- ----- ----\n> a      1.5    2\n> b     "
	"3000\nBye\n",
	"9 task cpu gpu\n10 a 1.5 2\n11 b 3000\n",
	"task,cpu,gpu\na,1.5,2\n# a comment\ntask,cpu,gpu\nb,3000,\n",
};

START_TEST(every_form_gives_the_same_rows)
{
	ck_assert_str_eq(digest(same_table[_i]), "a 1.5 2;b 3000 nan;");
}
END_TEST

static const char *const refused[][2] = {
	{ "task,cpu,gpu\na,x,2\n", "t:2: cpu: 'x' is not a number" },
	{ "task,cpu,gpu\na,1,2\nb,1,5,2\n", "t:3: this row has 4 cells" },
	{ "task,cpu,gpu\na,,2\n", "t:2: cpu is blank" },
	{ "task,cpu,gpu\na,1,2\nb,3", "t:3: this row has 2 cells" },
	{ "task,cpu,gpu\na,1,2\nb,\"3,4\n", "t:3: this row does not end" },
	{ "task|cpu|gpu\na|1,500|2\n",
	  "t:2: cpu: in '1,500' the comma may mark" },
	{ "task cpu gpu\na 1 2\nb 1x 2\n", "t:3: cpu: '1x' is not" },
	{ "task cpu gpu\na 1 2\nand also\nb 1x 2\nc 1 2\n",
	  "t:4: cpu: '1x' is not" },
};

START_TEST(a_bad_row_is_refused_with_its_place)
{
	const char *message = digest(refused[_i][0]);

	ck_assert_msg(strstr(message, refused[_i][1]) == message, "%s",
		      message);
}
END_TEST

START_TEST(sacct_tells_steps_from_jobs)
{
	static const char text[] =
		"JobID|JobName|User|State|Start|Elapsed|NNodes|ReqMem|MaxRSS|"
		"AllocTRES\n"
		"7_1|a|b|ann|CANCELLED by "
		"0|1970-01-02T00:00:00|01:00:00|1.50K|2Gc||cpu=4,mem=8G\n"
		"7_1.batch|two\nlines||OUT_OF_ME+|Unknown|00:10|1||2048K|\n";
	struct input *input = input_from_memory("t", text, strlen(text), NULL);
	struct rows *rows = rows_create(input, layouts);
	struct sacct_row row;

	ck_assert(rows_next(rows, NULL) == 1 &&
		  sacct_read(rows, &row, NULL) == 0);
	ck_assert(!strcmp(row.id, "7_1") && !row.step &&
		  !strcmp(row.user, "ann"));
	ck_assert(sacct_state_is(&row, "CANCELLED") &&
		  !sacct_state_is(&row, "CANCELLEDX"));
	ck_assert(row.start_time == 86400 && row.elapsed_secs == 3600 &&
		  row.nodes == 1536);
	ck_assert(row.req_mem_mib == 2048 && row.req_mem_per == 'c');
	ck_assert(sacct_tres(row.alloc_tres, "mem", 1) == 8192);
	ck_assert(isnan(sacct_tres(row.alloc_tres, "me", 1)));

	ck_assert(rows_next(rows, NULL) == 1 &&
		  sacct_read(rows, &row, NULL) == 0);
	ck_assert(!strcmp(row.id, "7_1") && !strcmp(row.step, "batch") &&
		  !row.user);
	ck_assert(sacct_state_is(&row, "OUT_OF_MEMORY"));
	ck_assert(isnan(row.start_time) && row.max_rss_mib == 2);
	ck_assert_int_eq(rows_next(rows, NULL), 0);
	rows_destroy(rows);
	input_close(input);
}
END_TEST

void unit_add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, every_form_gives_the_same_rows, 0,
			    COUNT_OF(same_table));
	tcase_add_loop_test(tests, a_bad_row_is_refused_with_its_place, 0,
			    COUNT_OF(refused));
	tcase_add_test(tests, sacct_tells_steps_from_jobs);
}
