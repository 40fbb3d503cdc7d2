#include "config.h"

#include "render/chart/axis.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "unit.h"

static struct scale fitted(struct axis axis, double a, double b)
{
	struct scale scale;

	scale_begin(&scale, &axis);
	scale_offer(&scale, a);
	scale_offer(&scale, b);
	scale_finish(&scale, 100, 200, 6);
	return scale;
}

static const struct {
	struct axis axis;
	double low, high;
	const char *ticks;
} cases[] = {
	{ { 0 }, 0.3, 9.2, "0,2,4,6,8,10," },
	{ { 0 }, -0.3, 0.1, "-0.3,-0.2,-0.1,0,0.1," },
	{ { 0 }, 1000001, 1000004, "1.000001M,1.000002M,1.000003M,1.000004M," },
	{ { .from_zero = true }, 31000, 38000, "0,10k,20k,30k,40k," },
	{ { .unit = AXIS_PERCENT, .max = 1 }, 7, 9, "0,20%,40%,60%,80%,100%," },
	{ { .unit = AXIS_SECONDS },
	  0,
	  7000,
	  "0,30 min,60 min,90 min,120 min," },
	{ { .unit = AXIS_SECONDS }, 0, 700000, "0,2 d,4 d,6 d,8 d,10 d," },
	{ { .log = true }, 3, 40, "2,5,10,20,50," },
	{ { .log = true }, 0.2, 30000, "1,10,100,1000,10k," },
	{ { .unit = AXIS_SECONDS, .log = true },
	  700,
	  7000,
	  "10 min,30 min,1 h,2 h," },
};

START_TEST(ticks_are_round)
{
	struct scale scale =
		fitted(cases[_i].axis, cases[_i].low, cases[_i].high);
	char all[512] = "";

	for (size_t i = 0; i < scale.tick_count; i++)
		snprintf(all + strlen(all), sizeof(all) - strlen(all), "%s,",
			 scale_tick_text(&scale, i).text);
	ck_assert_str_eq(all, cases[_i].ticks);
}
END_TEST

START_TEST(values_are_placed_in_proportion)
{
	struct scale linear = fitted((struct axis){ 0 }, 0, 10);
	struct scale log = fitted((struct axis){ .log = true }, 1, 100);

	ck_assert_double_eq_tol(scale_place(&linear, 2.5), 125, 1e-9);
	ck_assert_double_eq_tol(scale_place(&log, 10), 150, 1e-9);
	ck_assert_double_eq(scale_place(&log, 0), 100);
}
END_TEST

START_TEST(no_range_leads_off_the_chart)
{
	static const double odd[] = { NAN,       -INFINITY, -DBL_MAX, -1,
				      0,         5e-324,    1e-100,   1,
				      1 + 1e-15, 86400,     1e100,    DBL_MAX,
				      INFINITY };
	struct axis axis = { .log = _i % 2, .unit = (enum axis_unit)(_i / 2) };

	for (size_t a = 0; a < COUNT_OF(odd); a++) {
		for (size_t b = 0; b < COUNT_OF(odd); b++) {
			struct scale scale = fitted(axis, odd[a], odd[b]);
			double at = scale_place(&scale, odd[a]);

			ck_assert_msg(at >= 100 && at <= 200 &&
					      scale.tick_count > 0,
				      "%g to %g", odd[a], odd[b]);
		}
	}
}
END_TEST

void unit_add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, ticks_are_round, 0, COUNT_OF(cases));
	tcase_add_test(tests, values_are_placed_in_proportion);
	tcase_add_loop_test(tests, no_range_leads_off_the_chart, 0, 6);
}
