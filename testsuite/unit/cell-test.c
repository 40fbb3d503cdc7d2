#include "config.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "read/draft/hostlist.h"
#include "read/table/cell.h"
#include "read/text/scrub.h"
#include "unit.h"

static const struct {
	const char *text;
	enum cell_type type;
	char mark;
	double value, step; /* a step of -1: refused */
} numbers[] = {
	{ "0.406123", CELL_FRACTION, 0, 0.406123, 1e-6 },
	{ "0,406123", CELL_FRACTION, 0, 0.406123, 1e-6 },
	{ "2.2500e+04", CELL_FRACTION, 0, 22500, 1 },
	{ "4,07464E+09", CELL_WHOLE, 0, 4074640000, 1e4 },
	{ "6181868410096", CELL_WHOLE, 0, 6181868410096, 1 },
	{ "1,234", CELL_WHOLE, 0, 1234, 1 },
	{ "1.234.567", CELL_WHOLE, 0, 1234567, 1 },
	{ "1 234 567", CELL_WHOLE, 0, 1234567, 1 },
	{ "1,468.763590", CELL_FRACTION, 0, 1468.76359, 1e-6 },
	{ "1.468,76", CELL_NUMBER, 0, 1468.76, 0.01 },
	{ "1,234", CELL_NUMBER, ',', 1.234, 1e-3 },
	{ "1,234", CELL_NUMBER, '.', 1234, 1 },
	{ "-750", CELL_WHOLE, 0, -750, 1 },
	{ "1,234", CELL_NUMBER, 0, 0, -1 },
	{ "12,34,567", CELL_WHOLE, 0, 0, -1 },
	{ "12x", CELL_WHOLE, 0, 0, -1 },
	{ "1e999", CELL_NUMBER, 0, 0, -1 },
};

START_TEST(numbers_keep_their_precision)
{
	struct printed printed;
	char mark = numbers[_i].mark;
	int status = cell_number(numbers[_i].text, numbers[_i].type, &mark,
				 &printed, NULL);

	ck_assert_int_eq(status, numbers[_i].step < 0 ? -1 : 0);
	if (status < 0)
		return;
	ck_assert_double_eq(printed.value, numbers[_i].value);
	ck_assert_double_eq_tol(printed.step / numbers[_i].step, 1, 1e-9);
}
END_TEST

/* The seconds are from date -u -d TEXT +%s; -1 is refused. */
static const struct {
	const char *text;
	double secs;
} times[] = {
	{ "2026-12-25T10:19:28", 1798193968 },
	{ "2026/12/25 10:19", 1798193940 },
	{ "2026-12-25 10:19:28 PM", 1798237168 },
	{ "2026-12-25T11:19:28+01:00", 1798193968 },
	{ "2024-02-29", 1709164800 },
	{ "1798193968", 1798193968 },
	{ "4 Mar 2026", 1772582400 },
	{ "04.03.2026", 1772582400 },
	{ "March 4, 2026 1:00 PM", 1772629200 },
	{ "Wed Mar  4 13:00:00 2026", 1772629200 },
	{ "25/12/2026 10:19", 1798193940 },
	{ "12/25/2026 10:19", 1798193940 },
	{ "2026-12-25T10:19:28.5Z", 1798193968.5 },
	{ "04.03.26", -1 },
	{ "2023-02-29", -1 },
	{ "01/02/2024 10:00", -1 },
	{ "2026-12-25T25:00:00", -1 },
};

START_TEST(times_are_read_without_guessing)
{
	double secs;

	if (cell_time(times[_i].text, &secs, NULL) < 0)
		secs = -1;
	ck_assert_double_eq(secs, times[_i].secs);
}
END_TEST

START_TEST(durations_and_sizes)
{
	double value;

	ck_assert(!cell_duration("1-02:03:04", &value, NULL) && value == 93784);
	ck_assert(!cell_duration("01:02.500", &value, NULL) && value == 62.5);
	ck_assert(!cell_duration("Partition_Limit", &value, NULL) &&
		  isnan(value));
	ck_assert_int_eq(cell_duration("1.5", &value, NULL), -1);
	ck_assert(!cell_size("62.50G", 1, &value, NULL) && value == 64000);
	ck_assert(!cell_size("512K", 1, &value, NULL) && value == 0.5);
	ck_assert(!cell_size("2097152", MIB_PER_BYTE, &value, NULL) &&
		  value == 2);
	ck_assert_int_eq(cell_size("4X", 1, &value, NULL), -1);
}
END_TEST

static const char *const scrubbed[][2] = {
	{ "\033[01;31mada\033[m\033[K", "ada" },
	{ "a\033]0;title\007b", "a?]0;title?b" },
	{ "a\302\2332Jb", "a?2Jb" },
	{ "\357\273\277a\302\240b\240c", "a b\240c" },
	{ "jos\351 jos\303\251", "jos\351 jos\303\251" },
	{ "a\342\200\256b\tc",
	  "ab\tc" }, // NOLINT(misc-misleading-bidirectional)
};

START_TEST(lines_become_plain_text)
{
	const char *text = scrubbed[_i][0];
	char out[128];

	snprintf(out, sizeof(out), "%s", text);
	scrub_text(out, strlen(out));
	ck_assert_str_eq(out, scrubbed[_i][1]);
}
END_TEST

static int join(const char *name, void *context, struct diag *err)
{
	struct diag *joined = context, before = *joined;

	(void)err;
	diag_set(joined, "%s %s", before.text, name);
	return 0;
}

START_TEST(host_lists_expand)
{
	struct diag names = { "" };

	ck_assert_int_eq(
		hostlist_each("c[08-10,7],x,r[1-2]n[1,3]", join, &names, NULL),
		0);
	ck_assert_str_eq(names.text, " c08 c09 c10 c7 x r1n1 r1n3 r2n1 r2n3");
	ck_assert_int_eq(hostlist_each("c[3-1]", join, &names, NULL), -1);
	ck_assert_int_eq(hostlist_each("c[1", join, &names, NULL), -1);
}
END_TEST

void unit_add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, numbers_keep_their_precision, 0,
			    COUNT_OF(numbers));
	tcase_add_loop_test(tests, times_are_read_without_guessing, 0,
			    COUNT_OF(times));
	tcase_add_test(tests, durations_and_sizes);
	tcase_add_loop_test(tests, lines_become_plain_text, 0,
			    COUNT_OF(scrubbed));
	tcase_add_test(tests, host_lists_expand);
}
