/* The mixture and the interpolation, against the published study's figures. */
#include "config.h"

#include "unit.h"

#include <math.h>

#include "cmd/boundary/boundary.h"

static const double cells[][2] = {
	{ 0.002, 128 }, { 0.002, 256 }, { 0.02, 192 }, { 0.02, 256 }
};

static const struct {
	double unit, thetas[4];
} rows[] = {
	{ 12, { 1.093848, 1.086766, 1.005278, 0.970271 } },
	{ 8, { 0.896865, 0.889835, 0.800589, 0.760583 } },
	{ 4, { 0.671784, 0.661921, 0.498158, 0.378387 } },
};

static struct mixture_spec spec_of(double mean_width, double frequency)
{
	return (struct mixture_spec){ .pool = 256,
				      .load = 0.85,
				      .concurrency = 0.85 * 256 / mean_width,
				      .frequency = frequency };
}

START_TEST(theta_is_the_studys)
{
	struct mixture_spec spec =
		spec_of(rows[_i / 4].unit * 2.952 / 1.624, cells[_i % 4][0]);
	struct classes classes;

	ck_assert_double_eq_tol(
		mixture_solve(&spec, cells[_i % 4][1], &classes),
		rows[_i / 4].thetas[_i % 4], 1e-6);
	ck_assert_uint_eq(classes.count, 8);
	ck_assert_double_eq(classes.widths[6], 64);
}
END_TEST

START_TEST(multiples_keep_the_concurrency)
{
	struct mixture_spec spec = spec_of(21.812808, 0.002);
	struct classes classes;
	double mean = 0;

	spec.family = FAMILY_MULTIPLES;
	ck_assert_double_eq_tol(mixture_solve(&spec, 128, &classes), 0.4, 0.02);
	ck_assert_double_eq(classes.widths[0], 12);
	ck_assert_double_eq(classes.widths[3], 96);
	for (size_t i = 0; i < classes.count; i++)
		mean += classes.odds[i] * classes.widths[i];
	ck_assert_double_eq_tol(mean, 21.812808, 1e-9);
}
END_TEST

START_TEST(some_cells_are_infeasible)
{
	struct mixture_spec narrow = spec_of(7.270936, 0.05);
	struct mixture_spec wide = spec_of(100, 0.02);
	struct classes classes;

	ck_assert_double_nan(mixture_solve(&narrow, 128, &classes));
	ck_assert_double_nan(mixture_solve(&wide, 128, &classes));
}
END_TEST

START_TEST(boundary_is_the_first_crossing)
{
	const double widths[] = { 0.5, 0.625, 0.6875, 0.75, 0.8125, 0.875, 1 };
	const double study[] = { 0.03, 0.03, 0.21, 0.75, 0.85, 0.92, 0.97 };
	const double ragged[] = { 0, NAN, 1, 0, 1 };

	ck_assert_double_eq_tol(boundary_crossing(widths, study, 7), 0.721,
				5e-4);
	ck_assert_double_eq(boundary_crossing(widths, ragged, 5), 0.59375);
	ck_assert(boundary_crossing(widths, study, 3) == INFINITY);
	ck_assert(boundary_crossing(widths, study + 3, 4) == -INFINITY);
	ck_assert_double_nan(boundary_crossing(widths, ragged + 1, 1));
}
END_TEST

void unit_add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, theta_is_the_studys, 0, 12);
	tcase_add_test(tests, multiples_keep_the_concurrency);
	tcase_add_test(tests, some_cells_are_infeasible);
	tcase_add_test(tests, boundary_is_the_first_crossing);
}
