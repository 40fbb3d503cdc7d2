#include "config.h"

#include <stdlib.h>

#include "core/decay.h"
#include "unit.h"

START_TEST(usage_halves_in_a_half_life)
{
	/* exp(-0.693), not quite a half. */
	ck_assert_double_eq_tol(decay_factor(604800, 604800), 0.500073, 1e-6);
	ck_assert_double_eq(decay_factor(0, 1e9), 1);
	ck_assert_double_eq(decay_factor(60, -100), 1);
	ck_assert_double_eq(decay_charge_steady(0, 300, 9000), 9000);
}
END_TEST

START_TEST(a_steady_charge_is_the_sum_of_its_passes)
{
	double usage = 0;

	for (int pass = 0; pass < 50; pass++)
		usage = usage * decay_factor(3600, 300) +
			decay_charge(3600, 300);
	ck_assert_double_eq_tol(decay_charge_steady(3600, 300, 15000), usage,
				1e-6);
}
END_TEST

/* Central European time; the epochs are from date(1). */
static const struct {
	enum reset_period period;
	time_t after, next;
} resets[] = {
	/* 2026-03-29 00:00 to 2026-03-30, a day of 23 hours */
	{ RESET_DAILY, 1774738800, 1774821600 },
	/* 2026-12-25 12:00 to 2026-12-27 */
	{ RESET_WEEKLY, 1798196400, 1798326000 },
	/* 2026-12-27 00:00 to 2027-01-03 */
	{ RESET_WEEKLY, 1798326000, 1798930800 },
	/* 2026-01-31 23:00 to 2026-02-01 */
	{ RESET_MONTHLY, 1769896800, 1769900400 },
	/* 2026-05-15 12:00 to 2026-07-01 */
	{ RESET_QUARTERLY, 1778839200, 1782856800 },
	/* 2026-10-01 00:00 to 2027-01-01 */
	{ RESET_QUARTERLY, 1790805600, 1798758000 },
	/* 2026-05-15 12:00 to 2027-01-01 */
	{ RESET_YEARLY, 1778839200, 1798758000 },
	{ RESET_NONE, 1000, 0 },
};

START_TEST(resets_fall_on_local_midnight)
{
	setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
	tzset();
	ck_assert_int_eq(decay_next_reset(resets[_i].period, resets[_i].after),
			 resets[_i].next);
}
END_TEST

void unit_add_tests(TCase *tests)
{
	tcase_add_test(tests, usage_halves_in_a_half_life);
	tcase_add_test(tests, a_steady_charge_is_the_sum_of_its_passes);
	tcase_add_loop_test(tests, resets_fall_on_local_midnight, 0,
			    COUNT_OF(resets));
}
