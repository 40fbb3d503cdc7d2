#include "config.h"

#include <stdlib.h>
#include <string.h>

#include "core/policy_text.h"
#include "core/setting.h"
#include "unit.h"

static const char *const files[] = {
	"",
	"Algorithm=classic Active=pending JobSize=gpu",
	"FairShareBy=gpu:gres/gpu,cpu:cpu StarveAfter=1-2:03:04",
	"StarveAfter=0 StarveWidth=0.333333333333",
	"Formula=\"max(1, ngpus % 2) if qos == 'a\\#b;\xc3\xb6' else 0\"",
};

static struct policy policy_from(const char *text)
{
	struct policy policy;
	struct diag err;

	policy_init(&policy);
	ck_assert_msg(!policy_read_ticket_conf(&policy, text, strlen(text),
					       "file", &err),
		      "%s", err.text);
	return policy;
}

static void assert_same(const struct policy *a, const struct policy *b)
{
	ck_assert(a->algorithm == b->algorithm && a->active == b->active &&
		  a->job_size == b->job_size);
	ck_assert(a->starve_after_secs == b->starve_after_secs &&
		  a->starve_width == b->starve_width);
	ck_assert_str_eq(a->formula, b->formula);
	ck_assert_str_eq(a->fairshare_by, b->fairshare_by);
}

START_TEST(a_written_file_reads_back)
{
	struct policy policy = policy_from(files[_i]);
	char *text = policy_file_text(&policy);
	struct policy again = policy_from(text);

	assert_same(&policy, &again);
	ck_assert(policy_stated(&again, "Algorithm"));
	free(text);
}
END_TEST

START_TEST(a_told_policy_replaces_every_setting)
{
	struct policy policy = policy_from(files[_i]);
	struct policy heard = policy_from(
		"Algorithm=ticket Formula=7 StarveAfter=9 FairShareBy=a:cpu");
	char *text = policy_parameters_make(NULL, &policy);

	ck_assert_ptr_null(strpbrk(text, " \t#\"'\\,"));
	ck_assert_int_eq(policy_parameters_read(&heard, text, NULL), 1);
	assert_same(&policy, &heard);
	free(text);
}
END_TEST

START_TEST(the_sites_own_parameters_stay)
{
	static const char begins[] =
		"a=1,b,priority_ticket=1;Algorithm=classic;";
	struct policy policy = policy_from("Algorithm=classic");
	char *text = policy_parameters_make(
		"a=1,priority_ticket=1;Algorithm=ticket;end,b", &policy);
	char *again = policy_parameters_make(text, &policy);

	ck_assert_mem_eq(text, begins, strlen(begins));
	ck_assert_str_eq(again, text);
	free(text);
	free(again);
}
END_TEST

static const struct {
	const char *parameters;
	int result;
} heard[] = {
	{ NULL, 0 },
	{ "(null)", 0 },
	{ "my_priority_ticket=1;JobSize=gpu;end", 0 },
	{ "x,priority_ticket=1;JobSize=gp%75;end,y", 1 },
	{ "priority_ticket=1", -1 },
	{ "priority_ticket=1;JobSize=gpu", -1 },
	{ "priority_ticket=1;JobSize=gpu;Formula=1%2;end", -1 },
	{ "priority_ticket=1;JobSize=gpu;Later=1;end", -1 },
	{ "priority_ticket=1;JobSize=gpu;PriorityWeightAge=1;end", -1 },
	{ "priority_ticket=2;JobSize=gpu;end", -1 },
};

START_TEST(only_a_whole_policy_is_believed)
{
	struct policy policy = policy_from("");

	ck_assert_int_eq(
		policy_parameters_read(&policy, heard[_i].parameters, NULL),
		heard[_i].result);
	ck_assert_int_eq(policy.job_size,
			 heard[_i].result == 1 ? SIZE_GPU : SIZE_SLURM);
}
END_TEST

void unit_add_tests(TCase *tests)
{
	tcase_add_loop_test(tests, a_written_file_reads_back, 0,
			    COUNT_OF(files));
	tcase_add_loop_test(tests, a_told_policy_replaces_every_setting, 0,
			    COUNT_OF(files));
	tcase_add_test(tests, the_sites_own_parameters_stay);
	tcase_add_loop_test(tests, only_a_whole_policy_is_believed, 0,
			    COUNT_OF(heard));
}
