#include "config.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "read/read.h"
#include "unit.h"

#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define FACTORS "snapshots/21-all-factors"
#define LONG_NAMES "snapshots/16-ft-long-names/"

static struct snapshot *snapshot;

/* Each is a path under testsuite/data or, if it has a line end, the text. */
static const struct model *read_all(const char *const *inputs)
{
	struct draft *draft = read_begin();
	struct diag err = { "" };

	for (; *inputs; inputs++) {
		const char *path =
			strchr(*inputs, '\n') ? NULL : unit_data(*inputs);
		struct input *input = input_from_memory("text", *inputs,
							strlen(*inputs), &err);

		ck_assert_msg((path ? read_paths(draft, &path, 1, &err)
				    : read_input(draft, input, &err) - 1) == 0,
			      "%s", err.text);
		input_close(input);
	}
	snapshot_destroy(snapshot);
	snapshot = read_finish(draft, &err);
	ck_assert_msg(snapshot, "%s", err.text);
	return snapshot->model;
}

static const struct job *job_of(const struct model *model, const char *id)
{
	for (size_t i = 0; i < model->job_count; i++)
		if (!strcmp(model->jobs[i].id, id))
			return &model->jobs[i];
	ck_abort_msg("no job %s", id);
	return NULL;
}

static double amount(const struct model *model, const struct tres_list *list,
		     const char *name)
{
	return tres_list_get(list, model_find_tres(model, name));
}

START_TEST(views_of_one_cluster_merge)
{
	const struct model *model = read_all(WORDS(FACTORS));
	const struct job *job = job_of(model, "3");

	ck_assert(model->assoc_count == 12 && model->job_count == 14);
	ck_assert(model->partition_count == 3 && model->qos_count == 4);
	ck_assert(model->cpus == 224 && model->nodes == 4);
	ck_assert(!snapshot->conflict_count && !snapshot->note_count);
	ck_assert_str_eq(model->assocs[job->assoc].user, "bo");
	ck_assert(model->assocs[job->assoc].priority == 50);
	ck_assert(model->qoses[job->qos].priority == 10 && job->gpus == 8);
	ck_assert(job->recorded->points[TERM_TRES].value ==
		  50 + 3 + 15000 + 4000);
	ck_assert(job->recorded->factors[TERM_FAIRSHARE].value == 0.625);
	ck_assert(!job->recorded->cut &&
		  snapshot->policy.weight[TERM_QOS] == 20000);
}
END_TEST

START_TEST(views_that_disagree_are_reported)
{
	read_all(WORDS(
		FACTORS "/sshare-a.txt",
		"Account|User|RawUsage\n astro||610000\n  astro|ada|500001\n"));
	ck_assert_uint_eq(snapshot->conflict_count, 1);
	ck_assert_str_eq(snapshot->conflicts[0].what, "RawUsage of astro/ada");
	ck_assert(snapshot->conflicts[0].origins[1].line == 3 &&
		  snapshot->note_count == 1);
}
END_TEST

START_TEST(partial_views_add_up)
{
	const struct model *model =
		read_all(WORDS("Account|User|RawUsage\na||5\n a|x|5\n",
			       "Account|User|RawUsage\nb|x|7\n"));

	ck_assert_uint_eq(model->assoc_count, 5);
	ck_assert(!model->assocs[0].recorded && !model->assocs[3].recorded);
	ck_assert(model->assocs[4].parent == 3 && model->assocs[4].usage == 7);
}
END_TEST

START_TEST(rows_that_were_filtered_out_leave_a_gap)
{
	const struct model *model = read_all(WORDS(
		"Account|User|RawUsage\nroot||9\n   lab||5\n    lab|x|5\n"));

	ck_assert_uint_eq(model->assoc_count, 5);
	ck_assert_str_eq(model->assocs[2].account, UNSHOWN_ACCOUNT);
	ck_assert(model->assocs[3].parent == 2 && model->assocs[3].recorded);
}
END_TEST

START_TEST(a_cut_name_is_linked_only_where_one_reading_fits)
{
	const struct model *model = read_all(
		WORDS(LONG_NAMES "sshare-a.txt", LONG_NAMES "sprio-l.txt"));

	ck_assert(job_of(model, "1")->assoc < 0 &&
		  job_of(model, "1")->recorded->cut == CUT_USER);
	ck_assert_str_eq(job_of(model, "8")->user, "tencharsxx");
	ck_assert(model->assocs[job_of(model, "9")->assoc].usage == 9000);
	ck_assert(model->assocs[job_of(model, "14")->assoc].uses_parent);

	model = read_all(
		WORDS(LONG_NAMES "sshare-a.txt", LONG_NAMES "jobs.txt"));
	ck_assert(model->assocs[job_of(model, "4")->assoc].usage == 5000);
	ck_assert_str_eq(job_of(model, "16")->account, "2024");
}
END_TEST

START_TEST(a_job_is_charged_to_the_association_of_its_partition)
{
	const struct model *model =
		read_all(WORDS("snapshots/14-ft-partition-assocs"));

	ck_assert(model->assocs[job_of(model, "2")->assoc].usage == 900000);
	ck_assert(model->assocs[job_of(model, "3")->assoc].usage == 5000);
}
END_TEST

START_TEST(a_cut_tres_cell_loses_its_last_entry)
{
	const struct recorded_job *row =
		job_of(read_all(WORDS(FACTORS "/sprio-l.txt")), "1")->recorded;

	ck_assert(row->cut & CUT_TRES && isnan(row->points[TERM_TRES].value));
	ck_assert(row->tres_count == 2 && row->tres[1].points.value == 67);
}
END_TEST

START_TEST(jobs_have_their_phases)
{
	static const struct {
		const char *id;
		enum job_phase phase;
	} jobs[] = { { "1", PHASE_RUNNING },   { "5", PHASE_ELIGIBLE },
		     { "9", PHASE_HELD },      { "11", PHASE_DEFERRED },
		     { "13", PHASE_DEFERRED }, { "17", PHASE_ELIGIBLE } };
	const struct model *model =
		read_all(WORDS(_i ? "snapshots/24-job-states/jobs.txt"
				  : "snapshots/24-job-states/squeue.txt"));

	for (size_t i = 0; i < COUNT_OF(jobs); i++)
		ck_assert_int_eq(job_of(model, jobs[i].id)->phase,
				 jobs[i].phase);
	ck_assert(job_of(model, "18")->blocked && !job_of(model, "3")->blocked);
}
END_TEST

START_TEST(scontrol_records_may_take_many_lines)
{
	const struct model *model = read_all(WORDS(
		"JobId=5 JobName=a Priority=1\n   UserId=ann(1) GroupId=g(1)\n"
		"   Priority=70 Account=lab\n   JobState=PENDING Reason=None\n"
		"   Partition=gpu\n   NumNodes=2 NumCPUs=4\n   "
		"TresPerNode=gres:gpu:a100:3\n\n"
		"PartitionName=gpu\n   Nodes=g1\n   PriorityJobFactor=7\n   "
		"State=UP TotalCPUs=8\n\n"
		"NodeName=g1 Arch=x86_64 CoresPerSocket=4\n   CPUAlloc=0 "
		"CPUTot=8\n"
		"   Gres=gpu:a100:4(S:0-1,3)\n   OS=Linux 6.1 #1 SMP\n   "
		"RealMemory=100\n"));

	ck_assert(model->jobs[0].recorded->listing->real_priority == 70 &&
		  model->jobs[0].gpus == 6);
	ck_assert(model->partitions[0].job_factor == 7 &&
		  model->partitions[0].gpus == 4);
	ck_assert(model->cpus == 8 && model->jobs[0].partition == 0);
}
END_TEST

/* Slurm's own sums, in partitions.txt, are the reference. */
START_TEST(slurm_conf_gives_the_partitions_that_slurm_makes_of_it)
{
	const struct model *slurm = read_all(WORDS(FACTORS "/partitions.txt")),
			   *ours;
	struct snapshot *kept = snapshot;

	snapshot = NULL;
	ours = read_all(WORDS("inputs/slurm.conf"));
	ck_assert(ours->partition_count == 3 && ours->cpus == 224);
	for (size_t i = 0; i < 3; i++) {
		const struct partition *a = &slurm->partitions[i],
				       *b = &ours->partitions[i];

		ck_assert(a->job_factor == b->job_factor && a->tier == b->tier);
		ck_assert(a->max_time_secs == b->max_time_secs &&
			  a->gpus == b->gpus);
		for (size_t t = 0; t < slurm->tres_count; t++)
			ck_assert_double_eq(
				amount(slurm, &a->tres, slurm->tres_names[t]),
				amount(ours, &b->tres, slurm->tres_names[t]));
	}
	ck_assert(snapshot->policy.weight[TERM_AGE] == 1000 &&
		  snapshot->policy.weight[TERM_QOS] == 0);
	snapshot_destroy(kept);
}
END_TEST

START_TEST(settings_quoted_in_a_message_leave_the_rest_unknown)
{
	read_all(WORDS("We have\n> PriorityWeightAge=10\nand nothing else "
		       "matters.\n"));
	ck_assert(snapshot->policy.weight[TERM_AGE] == 10);
	ck_assert(isnan(snapshot->policy.weight[TERM_QOS]));
}
END_TEST

START_TEST(json_and_the_table_give_one_tree)
{
	const struct model *model = read_all(
		WORDS("snapshots/30-v2411-ft-deep/sshare-al.txt",
		      _i ? "snapshots/30-v2411-ft-deep/sshare.json"
			 : "snapshots/30-v2411-ft-deep/sshare-v40.json"));

	ck_assert(model->assoc_count == 29 && !snapshot->conflict_count);
	ck_assert(amount(model, &model->assocs[1].tres_usage, "cpu") == 5100);
	ck_assert(isinf(model->assocs[2].recorded->level_fs.value));
}
END_TEST

START_TEST(tres_usage_is_in_minutes_and_may_be_cut)
{
	const struct model *model = read_all(
		WORDS("Account|User|GrpTRESRaw\nroot||cpu=2,gres/gpu=12+\n"));

	ck_assert(amount(model, &model->assocs[0].tres_usage, "cpu") == 120);
	ck_assert(
		isnan(amount(model, &model->assocs[0].tres_usage, "gres/gpu")));
}
END_TEST

START_TEST(pbsfs_is_a_tree)
{
	const struct model *model = read_all(WORDS("inputs/pbsfs.txt"));

	ck_assert(snapshot->seen == SEEN_PBS && model->assoc_count == 8);
	ck_assert(!strcmp(model->assocs[2].user, "pbsuser3") &&
		  model->assocs[2].parent == 1);
	ck_assert(model->assocs[2].shares == 40 &&
		  model->assocs[2].usage == 1000);
	ck_assert(!model->assocs[7].user &&
		  snapshot->policy.algorithm == ALGORITHM_CLASSIC);
}
END_TEST

START_TEST(names_agree_within_what_a_cut_hides)
{
	ck_assert(names_agree("visitor0", true, "visitor00+", true));
	ck_assert(names_agree("visitor0", true, "visitor0", false));
	ck_assert(names_agree("researche+", true, "researcher_one", false));
	ck_assert(!names_agree("researche+", true, "researcher", false));
	ck_assert(!names_agree("visitor0", false, "visitor008", false));
}
END_TEST

static void forget(void)
{
	snapshot_destroy(snapshot);
	snapshot = NULL;
}

void unit_add_tests(TCase *tests)
{
	tcase_add_checked_fixture(tests, NULL, forget);
	tcase_add_test(tests, views_of_one_cluster_merge);
	tcase_add_test(tests, views_that_disagree_are_reported);
	tcase_add_test(tests, partial_views_add_up);
	tcase_add_test(tests, rows_that_were_filtered_out_leave_a_gap);
	tcase_add_test(tests, a_cut_name_is_linked_only_where_one_reading_fits);
	tcase_add_test(tests,
		       a_job_is_charged_to_the_association_of_its_partition);
	tcase_add_test(tests, a_cut_tres_cell_loses_its_last_entry);
	tcase_add_loop_test(tests, jobs_have_their_phases, 0, 2);
	tcase_add_test(tests, scontrol_records_may_take_many_lines);
	tcase_add_test(tests,
		       slurm_conf_gives_the_partitions_that_slurm_makes_of_it);
	tcase_add_test(tests,
		       settings_quoted_in_a_message_leave_the_rest_unknown);
	tcase_add_loop_test(tests, json_and_the_table_give_one_tree, 0, 2);
	tcase_add_test(tests, tres_usage_is_in_minutes_and_may_be_cut);
	tcase_add_test(tests, pbsfs_is_a_tree);
	tcase_add_test(tests, names_agree_within_what_a_cut_hides);
}
