#include "config.h"

#include <math.h>

#include "core/rank/rank.h"
#include "unit.h"

struct expected {
	const char *name;
	double factor;
};

/* The example of Slurm's manual. The root keeps 0.3 of usage of its own. */
static const char manual_tree[] =
	"A 40\n B 30\n  @1 1 0.2\n C 10\n  @2 1 0.25\n  @3 1 0\n"
	"D 60\n E 25\n  @4 1 0.25\n F 35\n  @5 1 0\n";

/* Expected values for these three are what sshare of Slurm 22.05.8 printed.
 * Tied accounts stand in the order in which Slurm visited them. */
static const char parent_tree[] =
	"@quin parent 2500\n@root 1 0\n"
	"astro 40\n @ada parent 50000\n @bo parent 900000\n @cy 2 200000\n @di "
	"1 10000\n"
	"bio 30\n @kit 2 30000\n genome 3\n  @ivy 1 400000\n  @jo 1 0\n"
	" wetlab parent\n  @ed 1 70000\n  @flo 4 70000\n"
	"  imaging parent\n   @gus 2 5000\n   @hal parent 123456\n"
	"chem 20\n @lu parent 600000\n @max parent 100\n"
	"guests parent\n @ned 5 42000\n @oz parent 8000\n visitors 5\n  @pia 1 "
	"99000\n";

static const char zero_tree[] =
	"@root 1 0\nastro 50\n @ada 0 10000\n @bo 0 0\n @cy 1 30000\n @di 1 0\n"
	"nothing 0\n @kit 0 0\nbio 0\n @ed 1 20000\n @flo 1 0\nchem 50\n @gus "
	"0 5000\n @hal 0 15000\n"
	"empty 25\nidle 10\n @ivy 1 0\n @jo 4 0\n";

static const char tied_tree[] =
	"@pia 10 8000\n@root 1 0\n"
	"chem 20\n @gus 1 4000\n @hal 1 12000\nbio 10\n @ed 1 2000\n @flo 1 "
	"6000\n"
	"astro 10\n @ada 1 1000\n @bo 1 1000\n @cy 2 2000\n @di 1 4000\n"
	"eng 10\n @ivy 1 3000\n @lu 1 9000\n vision 1\n  @jo 1 1000\n  @kit 1 "
	"2000\n"
	"idle1 5\n @max 1 0\n @ned 9 0\nidle2 1\n @oz 1 0\n"
	"near 10\n @quin 1 20000.2\n @rex 1 20000.4\n";

static const struct {
	const char *tree;
	struct rank_options options;
	double root_usage; /* 0: the sum of its children's */
	struct expected expected[12];
} cases[] = {
	/* Of the users' 0.7, user 1 outranks 0.25 and user 4 outranks 0.45. */
	{ manual_tree,
	  { ALGORITHM_SPREAD },
	  1,
	  { { "@1", 0.357143 },
	    { "@2", 0 },
	    { "@3", 0.357143 },
	    { "@4", 0.642857 },
	    { "@5", 1 } } },
	/* Usage takes room whatever the shares, and ties share the low end. */
	{ "@p parent 10\n@x 1 10\n@y 3 30\n@none 0 50\n",
	  { ALGORITHM_SPREAD },
	  0,
	  { { "@p", 0.9 }, { "@x", 0.5 }, { "@y", 0.5 }, { "@none", 0 } } },
	/* Separation parts users 1 and 3, and keeps user 2 above 0. */
	{ manual_tree,
	  { ALGORITHM_SPREAD, 1, 100 },
	  1,
	  { { "@1", 0.357143 }, { "@2", 0.01 }, { "@3", 0.347143 } } },
	{ manual_tree,
	  { ALGORITHM_CLASSIC, 1 },
	  1,
	  { { "@1", 0.408479 },
	    { "@2", 0.022097 },
	    { "@3", 0.125 },
	    { "@4", 0.5 },
	    { "@5", 0.749154 } } },
	{ parent_tree,
	  { ALGORITHM_CLASSIC, 1 },
	  0,
	  { { "@ada", 0.459393 },
	    { "@cy", 0.429598 },
	    { "@ivy", 0.043810 },
	    { "@ed", 0.269035 },
	    { "@hal", 0.535543 },
	    { "wetlab", 0.535543 },
	    { "@ned", 0.798270 },
	    { "@quin", 0.5 } } },
	{ zero_tree,
	  { ALGORITHM_CLASSIC, 1 },
	  0,
	  { { "@ada", 0 },
	    { "@cy", 0.192109 },
	    { "@di", 0.389582 },
	    { "@flo", 0 },
	    { "@jo", 1 } } },
	{ parent_tree,
	  { ALGORITHM_DEPTH_OBLIVIOUS, 2 },
	  0,
	  { { "@di", 0.913684 },
	    { "@kit", 0.906881 },
	    { "genome", 0.497574 },
	    { "@ivy", 0.247580 },
	    { "@jo", 1 },
	    { "@ed", 0.656644 },
	    { "@gus", 0.983841 },
	    { "@hal", 0.731808 } } },
	{ parent_tree,
	  { ALGORITHM_FAIR_TREE },
	  0,
	  { { "@quin", 1 },
	    { "@oz", 1 },
	    { "@ned", 0.833333 },
	    { "@hal", 0.722222 },
	    { "@kit", 0.611111 },
	    { "@jo", 0.444444 },
	    { "@bo", 0.333333 },
	    { "@di", 0.222222 },
	    { "@max", 0.111111 } } },
	{ zero_tree,
	  { ALGORITHM_FAIR_TREE },
	  0,
	  { { "@ivy", 1 },
	    { "@gus", 0.75 },
	    { "@hal", 0.75 },
	    { "@di", 0.583333 },
	    { "@bo", 0.416667 },
	    { "@flo", 0.25 },
	    { "@kit", 0.25 },
	    { "@ed", 0.083333 } } },
	{ tied_tree,
	  { ALGORITHM_FAIR_TREE },
	  0,
	  { { "@oz", 1 },
	    { "@pia", 0.789474 },
	    { "@gus", 0.789474 },
	    { "@ed", 0.684211 },
	    { "@cy", 0.578947 },
	    { "@di", 0.368421 },
	    { "@jo", 0.315789 },
	    { "@kit", 0.210526 },
	    { "@quin", 0.105263 },
	    { "@rex", 0.052632 } } },
	/* Tickets 1/3 and 1/5 make bands [3/8, 1] and [0, 3/8]. The idle user
	 * has its account's top edge, and the one without shares the bottom. */
	{ "a 1\n @x 1 25\n @idle 1 0\nb 1\n @y 1 75\n @none 0 0\n",
	  { ALGORITHM_STRICT },
	  0,
	  { { "@idle", 1 },
	    { "@x", 0.6875 },
	    { "@y", 0.1875 },
	    { "@none", 0 } } },
	/* Far below its share x holds 100u = 0.1 tickets, and y 0.25 / 1.499.
	 */
	{ "@x 1 1\n@y 1 999\n",
	  { ALGORITHM_STRICT },
	  0,
	  { { "@x", 1 - 0.05 / (0.1 + 0.25 / 1.499) } } },
	/* Nobody has tickets: each group of ties gets half. */
	{ "@x 1 0\n@p parent 0\n@z 0 0\n",
	  { ALGORITHM_STRICT },
	  0,
	  { { "@x", 0.75 }, { "@p", 0.75 }, { "@z", 0.25 } } },
	/* Ratios that tie pool their bands. */
	{ "@x 1 100\n@y 3 300\n",
	  { ALGORITHM_STRICT },
	  0,
	  { { "@x", 0.5 }, { "@y", 0.5 } } },
	/* Separation: q and r share the top edge, s and t the bottom one. */
	{ "a 1\n @q 1 0\n @r 0 0\nb 1\n @x 1 9\nc 0\n @s 1 1\n @t 1 2\n",
	  { ALGORITHM_STRICT, 1, 100 },
	  0,
	  { { "@q", 1 },
	    { "@r", 0.99 },
	    { "@x", 0.5 },
	    { "@s", 0.02 },
	    { "@t", 0.01 } } },
	/* Five users in a chain do not fit into four points. */
	{ "a 1\n @q 1 0\n @r 0 0\nb 1\n @x 1 9\nc 0\n @s 1 1\n @t 1 2\n",
	  { ALGORITHM_STRICT, 1, 4 },
	  0,
	  { { "@q", 1 }, { "@r", 1 }, { "@s", 0 }, { "@t", 0 } } },
};

static struct ranking *rank(const struct model *model,
			    struct rank_options options)
{
	struct ranking *ranking = ranking_create(model);

	ck_assert_ptr_nonnull(ranking);
	options.tres = RANK_RAW_USAGE;
	ranking_run(ranking, &options);
	return ranking;
}

START_TEST(reference_factors)
{
	struct model *model = unit_tree(cases[_i].tree);

	if (cases[_i].root_usage)
		model->assocs[0].usage = cases[_i].root_usage;

	struct ranking *ranking = rank(model, cases[_i].options);
	for (const struct expected *e = cases[_i].expected; e->name; e++) {
		double factor =
			ranking_standings(ranking)[unit_assoc(model, e->name)]
				.factor;

		ck_assert_msg(fabs(factor - e->factor) <= 5e-7,
			      "%s has %f, not %f", e->name, factor, e->factor);
	}
	ranking_destroy(ranking);
	model_destroy(model);
}
END_TEST

START_TEST(tickets_split_198_to_802)
{
	struct model *model = unit_tree(manual_tree);
	int two = unit_assoc(model, "@2"), five = unit_assoc(model, "@5");
	bool active[16] = { false };

	model->assocs[0].usage = 1;
	active[two] = active[five] = true;

	struct ranking *ranking =
		rank(model, (struct rank_options){ ALGORITHM_TICKET,
						   .active = active });
	const struct standing *standings = ranking_standings(ranking);
	ck_assert_double_eq_tol(1000 * standings[two].tickets, 198, 0.5);
	ck_assert_double_eq_tol(1000 * standings[five].tickets, 802, 0.5);
	ck_assert_double_eq_tol(standings[two].factor, 198.0 / 802, 1e-3);
	ck_assert_double_eq(standings[five].factor, 1);
	ck_assert_double_eq(standings[unit_assoc(model, "@1")].factor, 0);
	ranking_destroy(ranking);
	model_destroy(model);
}
END_TEST

START_TEST(a_parent_user_holds_its_accounts_tickets)
{
	struct model *model =
		unit_tree("a 1\n @p parent 10\n @x 1 10\n @y 1 30\n");
	const bool active[] = { false, false, true, true, true };
	struct ranking *ranking =
		rank(model, (struct rank_options){ ALGORITHM_TICKET,
						   .active = active });
	const struct standing *standings = ranking_standings(ranking);

	ck_assert_double_eq(standings[2].factor, 1);
	ck_assert_double_eq_tol(standings[3].factor, 0.75, 1e-12);
	ck_assert_double_eq_tol(standings[4].factor, 0.25, 1e-12);
	ranking_destroy(ranking);
	model_destroy(model);
}
END_TEST

/* The two ratios divide to the same double, yet differ. */
START_TEST(strict_compares_without_rounding)
{
	struct model *model = unit_tree("@x 3 1\n@y 1 0.3333333333333333\n");
	struct ranking *ranking =
		rank(model, (struct rank_options){ ALGORITHM_STRICT });

	ck_assert_double_eq(1.0 / 3, model->assocs[2].usage);
	ck_assert_int_gt(ranking_compare(ranking, 1, 2), 0);
	ck_assert_double_lt(ranking_standings(ranking)[1].factor,
			    ranking_standings(ranking)[2].factor);
	ranking_destroy(ranking);
	model_destroy(model);
}
END_TEST

START_TEST(unknown_shares_give_unknown_factors)
{
	struct model *model = unit_tree("@x 1 5\n@y nan 7\n");
	struct ranking *ranking = rank(model, (struct rank_options){ _i, 1 });

	ck_assert_double_nan(ranking_standings(ranking)[1].factor);
	ranking_destroy(ranking);
	model_destroy(model);
}
END_TEST

/* The plugin must take any tree that Slurm does. */
START_TEST(depth_needs_no_stack)
{
	struct model *model = unit_tree("");
	int last = 0;

	model->assocs[0].usage = 1;
	for (int depth = 1; depth <= 100000; depth++) {
		last = model_add_assoc(model, last, "a",
				       depth == 100000 ? "u" : NULL);
		model->assocs[last].shares = model->assocs[last].usage = 1;
	}

	struct ranking *ranking =
		rank(model, (struct rank_options){ _i, 1, 1000 });
	static const double alone[ALGORITHM_COUNT] = { 0.001, 0.5, 0,
						       1,     0.5, 0.5 };
	ck_assert_double_eq_tol(ranking_standings(ranking)[last].factor,
				alone[_i], 1e-9);
	ranking_destroy(ranking);
	model_destroy(model);
}
END_TEST

void unit_add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, reference_factors, 0, COUNT_OF(cases));
	tcase_add_test(tests, tickets_split_198_to_802);
	tcase_add_test(tests, a_parent_user_holds_its_accounts_tickets);
	tcase_add_test(tests, strict_compares_without_rounding);
	tcase_add_loop_test(tests, unknown_shares_give_unknown_factors, 0,
			    ALGORITHM_COUNT);
	tcase_add_loop_test(tests, depth_needs_no_stack, 0, ALGORITHM_COUNT);
}
