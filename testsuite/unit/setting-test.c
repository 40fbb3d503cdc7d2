#include "config.h"

#include <math.h>
#include <string.h>

#include "core/setting.h"
#include "unit.h"
#include "util/parse.h"

/* A file, a key, and the value that it then has. */
static const char *const accepted[][3] = {
	{ "", "Algorithm", "spread" },
	{ "", "TurnWeight", "0" },
	{ "", "StarveAfter", "off" },
	{ "", "StarveWidth", "0.25" },
	{ "", "PriorityDecayHalfLife", "7-00:00:00" },
	{ "\xef\xbb\xbf ALGORITHM = Fair_Tree # Algorithm=ticket\r\n",
	  "Algorithm", "fair_tree" },
	{ "Algorithm=ticket\nAlgorithm=classic", "Algorithm", "classic" },
	{ "Formula=\"1 + \\\n2\" JobSize=gpu", "Formula", "1 + 2" },
	{ "Formula=\"qos == 'a\\#b'\"", "Formula", "qos == 'a#b'" },
	{ "Formula=1\nFormula=none", "Formula", "" },
	{ "StarveAfter=90", "StarveAfter", "01:30:00" },
	{ "StarveAfter=0:20", "StarveAfter", "00:00:20" },
	{ "StarveAfter=1-2", "StarveAfter", "1-02:00:00" },
	{ "StarveAfter=1-2:03", "StarveAfter", "1-02:03:00" },
	{ "PriorityMaxAge=0:20", "PriorityMaxAge", "00:01:00" },
	{ "PriorityFlags=fair_tree,no_normal_all", "PriorityFlags",
	  "NO_NORMAL_ASSOC,NO_NORMAL_PART,NO_NORMAL_QOS,NO_NORMAL_TRES" },
	{ "PriorityWeightTRES=(null)", "PriorityWeightTRES", "" },
	{ "PriorityWeightQOS=4294967295", "PriorityWeightQOS", "4294967295" },
	{ "PriorityFlags=NO_FAIR_TREE", "Algorithm", "classic" },
	{ "PriorityFlags=NO_FAIR_TREE,DEPTH_OBLIVIOUS", "Algorithm",
	  "depth_oblivious" },
	{ "PriorityFlags=NO_FAIR_TREE PriorityFlags=INCR_ONLY", "Algorithm",
	  "spread" },
	{ "Algorithm=strict PriorityFlags=NO_FAIR_TREE", "Algorithm",
	  "strict" },
	{ "PriorityType=priority/multifactor", "Algorithm", "fair_tree" },
	{ "PriorityFlags=NO_FAIR_TREE PriorityType=priority/multifactor",
	  "Algorithm", "classic" },
	{ "PriorityType=priority/multifactor PriorityFlags=DEPTH_OBLIVIOUS",
	  "Algorithm", "depth_oblivious" },
	{ "Algorithm=ticket PriorityType=priority/multifactor", "Algorithm",
	  "ticket" },
};

START_TEST(settings_are_read)
{
	struct policy policy = unit_policy(accepted[_i][0]);
	char buffer[POLICY_TEXT_MAX + 1];

	ck_assert_str_eq(
		policy_get(&policy, setting_find(accepted[_i][1]), buffer),
		accepted[_i][2]);
}
END_TEST

static const char *const refused[][2] = {
	{ "\n\nAlgoritm=strict",
	  "t.conf:4: unknown setting 'Algoritm'; did you mean 'Algorithm'?" },
	{ "Algorithm=fairtree", "did you mean 'fair_tree'?" },
	{ "PriorityWeightAge=1", "belongs in slurm.conf" },
	{ "Formula=1+ 2", "in double quotes" },
	{ "Formula=\"1", "never closed" },
	{ "Formula=2^3", "t.conf:2: Formula: column 2" },
	{ "StarveWidth=25", "fraction from 0 to 1" },
	{ "StarveAfter=2h", "is not a time" },
	{ "StarveAfter=1:2:3:4", "is not a time" },
	{ "FairShareBy=gpu", "expected PARTITION:TRES" },
	{ "FairShareBy=gpu:gpu", "is not a TRES" },
	{ "FairShareBy=a:cpu,a:mem", "named twice" },
	{ "strict", "expected Key=Value" },
};

START_TEST(a_bad_file_changes_nothing)
{
	struct policy policy = unit_policy("");
	struct diag err = { "" };
	char text[256];

	stpcpy(stpcpy(text, "JobSize=gpu\n"), refused[_i][0]);
	ck_assert_int_eq(policy_read_ticket_conf(&policy, text, strlen(text),
						 "t.conf", &err),
			 -1);
	ck_assert_msg(strstr(err.text, refused[_i][1]), "got: %s", err.text);
	ck_assert_int_eq(policy.job_size, SIZE_SLURM);
}
END_TEST

START_TEST(weights_follow_the_order_of_terms)
{
	for (int term = 0; term < TERM_WEIGHTED; term++) {
		struct policy policy = unit_policy("");

		ck_assert_int_eq(policy_set(&policy,
					    setting_of_weight(term)->name, "7",
					    NULL),
				 0);
		ck_assert_double_eq(policy.weight[term], 7);
	}
	ck_assert_str_eq(setting_of_weight(TERM_TRES)->name,
			 "PriorityWeightTRES");
}
END_TEST

START_TEST(numbers_are_read_as_the_compiler_reads_them)
{
	static const struct {
		const char *text;
		double value;
	} numbers[] = {
		{ "0.000159", 0.000159 },
		{ "2.2500e+04", 22500 },
		{ "-6181868410096", -6181868410096 },
		{ "0.30000000000000004", 0.30000000000000004 },
		{ "1e-320", 1e-320 },
		{ "100000000000000000000000000000000000000000000000000", 1e50 },
	};
	static const char *const bad[] = { "",    ".",     "1e", "0x10", "inf",
					   "nan", "1e999", " 1", "1,5" };
	double value;

	for (size_t i = 0; i < COUNT_OF(numbers); i++) {
		ck_assert_int_eq(parse_number(numbers[i].text, &value), 0);
		ck_assert_double_eq(value, numbers[i].value);
	}
	for (size_t i = 0; i < COUNT_OF(bad); i++)
		ck_assert_int_eq(parse_number(bad[i], &value), -1);
}
END_TEST

void unit_add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, settings_are_read, 0, COUNT_OF(accepted));
	tcase_add_loop_test(tests, a_bad_file_changes_nothing, 0,
			    COUNT_OF(refused));
	tcase_add_test(tests, weights_follow_the_order_of_terms);
	tcase_add_test(tests, numbers_are_read_as_the_compiler_reads_them);
}
