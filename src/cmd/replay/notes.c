/* What is odd about an input, and what else to ask its sender for. */
#include "config.h"

#include "cmd/replay/answer.h"

#include <math.h>
#include <string.h>

#include "analysis/lookup.h"
#include "core/setting.h"
#include "render/output/prose.h"

static const struct {
	const char *id, *message;
} quirks[QUIRK_COUNT] = {
	[QUIRK_FIRST_PASS] = { "first_pass",
			       "This is a known quirk of Slurm: "
			       "DEPTH_OBLIVIOUS is wrong on the first pass "
			       "after slurmctld starts. "
			       "Take the figures again after the next "
			       "PriorityCalcPeriod." },
	[QUIRK_STALE_LAYOUT] = { "stale_layout",
				 "This is a known quirk of Slurm: after a "
				 "reconfiguration from Fair Tree to "
				 "NO_FAIR_TREE the normalised "
				 "shares stay those of Fair Tree until "
				 "slurmctld is restarted." },
	[QUIRK_STALE_SHARES] = { "stale_shares",
				 "Between passes sshare shows new shares "
				 "beside the old LevelFS and FairShare, so "
				 "shares were probably "
				 "changed after the last PriorityCalcPeriod." },
	[QUIRK_UNRANKED] = { "unranked_users",
			     "Fair Tree never ranks a user 0, so the users "
			     "that show 0 were probably added after the last "
			     "PriorityCalcPeriod." },
	[QUIRK_ROOT_PARENT] = { "parent_under_root",
				"For a Fairshare=parent user just under the "
				"root, sshare shows a factor from the user's "
				"own usage, while "
				"the jobs get the root's. That is a quirk of "
				"Slurm; both figures were checked." },
	[QUIRK_GROWN] = { "usage_since_pass",
			  "Jobs have ended since the last pass: RawUsage "
			  "counts them, and the other columns do not yet. The "
			  "factors "
			  "were recomputed from the usage at the pass." },
	[QUIRK_RAISED_CPUS] = { "raised_cpus",
				"The size of some jobs goes by other CPUs than "
				"they ask for, as once the scheduler has "
				"looked at an --exclusive or GPU job, or one "
				"on cores of several threads. No listing shows "
				"that count, so their JOBSIZE is taken as "
				"recorded." },
	[QUIRK_UPDATED] = { "updated_since_pass",
			    "Some jobs were scored after the last pass, as "
			    "when they are changed; their AGE is taken as "
			    "recorded." },
	[QUIRK_TURNS_MOVED] = { "turns_since_pass",
				"Some turns are not those of the queue as "
				"listed. Each start, end or submission moves "
				"the turns of others some seconds later, so "
				"they are taken as recorded." },
	[QUIRK_CHANGED] = { "changed_while_listed",
			    "Some jobs changed between sprio and scontrol, so "
			    "their terms are taken as sprio shows them." },
	[QUIRK_NO_NORMAL_ALL] = { "no_normal_all",
				  "'scontrol show config' prints NO_NORMAL_ALL "
				  "when only some of those flags are set; the "
				  "figures show which." },
	[QUIRK_WRAPPED] = { "wrapped_priority",
			    "This release of sprio prints a negative sum as an "
			    "unsigned number." },
	[QUIRK_OVERFLOW] = { "overflow", "Some sums pass 2^32 - 1. sprio "
					 "prints them whole, but the jobs all "
					 "get 4294967295 and so tie." },
};

const char *quirk_id(enum quirk quirk)
{
	return quirks[quirk].id;
}

const char *quirk_message(enum quirk quirk)
{
	return quirks[quirk].message;
}

static void note_partial(struct notes *to, const struct replay *replay)
{
	const struct fit *fit = replay->fit;
	const struct ranking *ranking =
		scorer_ranking(replay->scores->scorer, -1);
	PROSE(prose);
	size_t named = 0, count = 0;

	for (size_t i = 0; i < fit->model->assoc_count; i++)
		count += !fit->lacks_shares &&
			 !isnan(fit->model->assocs[i].shares) &&
			 fit->model->assocs[i].kind == KIND_REST;
	prose_add(&prose, "The tree is partial");
	for (size_t i = 0;
	     i < fit->model->assoc_count && named < count && named < 3; i++) {
		const struct assoc *rest = &fit->model->assocs[i];

		if (rest->kind != KIND_REST || isnan(rest->shares))
			continue;

		double total = rest->shares;
		size_t members;
		const int *member =
			ranking_children(ranking, rest->parent, &members);
		for (size_t k = 0; k < members; k++)
			if (member[k] != (int)i &&
			    !fit->model->assocs[member[k]].uses_parent)
				total += fit->model->assocs[member[k]].shares;
		prose_add(&prose,
			  "%s under %s the rows shown hold %.0f of %s%.0f "
			  "shares (%.6f)",
			  named++ ? ";" : ":",
			  rest->parent || fit->model->assocs[0].recorded
				  ? lookup_label(fit->model, rest->parent).text
				  : "the unseen top",
			  total - rest->shares,
			  replay->assocs[i].shares.low <
					  replay->assocs[i].shares.high
				  ? "about "
				  : "",
			  total, 1 - rest->shares / total);
	}
	if (named < count)
		prose_add(&prose, "; and so on in %zu more", count - named);
	if (count)
		prose_add(&prose, ". What is left out of an account counts as "
				  "one further member, and results that rest "
				  "on it are marked as estimated");
	notes_add(to, "%s.", prose.text);
}

/* The longest run of rows with the same names. */
static size_t count_twins(const struct model *model, int *first)
{
	size_t longest = 1;

	for (size_t i = 1, run = 1; i < model->assoc_count; i++) {
		const struct assoc *a = &model->assocs[i - 1],
				   *b = &model->assocs[i];
		bool twin = a->user && b->user && a->parent == b->parent &&
			    !a->partition && !b->partition &&
			    !(b->recorded && (b->recorded->cut & CUT_USER)) &&
			    !strcmp(a->user, b->user);

		run = twin ? run + 1 : 1;
		if (run > longest) {
			longest = run;
			*first = (int)i;
		}
	}
	return longest;
}

static void note_faded(struct notes *to, const struct replay *replay)
{
	const struct fit *fit = replay->fit;

	for (size_t i = 0; i < fit->model->assoc_count; i++) {
		double level_fs =
			share_figure(&fit->model->assocs[i], SHARE_LEVEL_FS)
				.value;

		if (replay->assocs[i].usage == 0 && level_fs > 0 &&
		    isfinite(level_fs)) {
			notes_add(
				to,
				"%s has RawUsage 0 but a finite LevelFS: "
				"decayed usage under 1 is cut to 0 when it is "
				"printed.",
				lookup_label(fit->model, (int)i).text);
			return;
		}
	}
}

static void note_tree(struct notes *to, const struct replay *replay)
{
	const struct fit *fit = replay->fit;
	int twin;
	size_t twins = count_twins(fit->model, &twin);

	if (fit->partial)
		note_partial(to, replay);
	if (!isnan(replay->found.user_count))
		notes_add(to,
			  "The factors are ranks in steps of 1/%.0f, so the "
			  "cluster probably has %.0f user associations.",
			  replay->found.user_count, replay->found.user_count);
	if (fit->lacks_shares || fit->lacks_usage)
		notes_add(to,
			  "%s absent, so a what-if cannot be computed exactly.",
			  fit->lacks_shares ? "Shares are" : "Usage is");
	if (twins > 1)
		notes_add(to,
			  "The %zu rows of %s are per-partition associations, "
			  "and "
			  "are kept apart; 'sshare -m' shows their partitions.",
			  twins, lookup_label(fit->model, twin).text);
	note_faded(to, replay);
	if (replay->found.own_tickets)
		notes_add(to,
			  "Under Slurm's own ticket algorithm the FairShare "
			  "of sshare is not the factor that jobs get; both "
			  "were recomputed.");
	if (fit->weight[TERM_FAIRSHARE] == BASIS_ESTIMATED)
		notes_add(
			to,
			"The cluster's best user may not be shown, so only the "
			"ratios of the fairshare points can be checked. They "
			"are "
			"scaled to the highest, %.0f; the weight is at least "
			"that.",
			fit->policy->weight[TERM_FAIRSHARE]);
}

static void note_names(struct notes *to, const struct replay *replay)
{
	const struct fit *fit = replay->fit;

	for (size_t i = 0; i < fit->model->job_count; i++) {
		const struct job *job = &fit->model->jobs[i];

		if (replay->jobs[i].owner_inferred && job->user &&
		    !replay->jobs[i].missed) {
			notes_add(
				to,
				"Where a job's names fit several associations, "
				"the figures chose: '%s' in job %s is %s.",
				job->user, job->id ? job->id : "?",
				lookup_label(fit->model, job->assoc).text);
			break;
		}
	}
	if (replay->found.ambiguous)
		notes_add(
			to,
			"Some jobs fit several associations equally; their "
			"fairshare is taken as recorded. --map can name them.");
}

/* The first job whose TRES had to be worked out from its priority, or -1. */
static long first_cut_tres(const struct fit *fit)
{
	for (size_t i = 0; i < fit->model->job_count; i++) {
		const struct recorded_job *row = fit->model->jobs[i].recorded;

		if (row && (row->cut & CUT_TRES) &&
		    fit_term_basis(fit, i, TERM_TRES) != BASIS_RECOMPUTED)
			return (long)i;
	}
	return -1;
}

static void note_cut_tres(struct notes *to, const struct replay *replay)
{
	long first = first_cut_tres(replay->fit);

	if (first < 0)
		return;

	const struct job *job = &replay->fit->model->jobs[first];
	double hidden = replay->scores->jobs[first].points[TERM_TRES];
	for (size_t k = 0; k < job->recorded->tres_count; k++)
		hidden -= fmax(job->recorded->tres[k].points.value, 0);
	if (hidden >= 0.5)
		notes_add(
			to,
			"sprio has cut the TRES column: what follows, such as "
			"the GPU term, is cut off, not zero. For job %s the "
			"priority "
			"leaves about %.0f points for it.",
			job->id ? job->id : "?", hidden);
}

static size_t count_inferred_nice(const struct fit *fit)
{
	size_t count = 0;

	for (size_t i = 0; i < fit->model->job_count; i++)
		count += fit_term_basis(fit, i, TERM_NICE) == BASIS_INFERRED;
	return count;
}

static void note_jobs(struct notes *to, const struct replay *replay)
{
	const struct findings *found = &replay->found;
	size_t niced = count_inferred_nice(replay->fit);

	if (niced)
		notes_add(to,
			  "The columns of %zu job%s do not add up to PRIORITY. "
			  "That is put down to NICE, which only 'sprio -l' "
			  "shows.",
			  niced, prose_plural(niced));
	note_names(to, replay);
	note_cut_tres(to, replay);
	for (int term = 0; term <= TERM_TRES; term++)
		if (found->demoted[term] &&
		    found->doubt != DOUBT_HIDDEN_HIGHEST)
			notes_add(to,
				  "The %s term follows from no rule that the "
				  "input allows, and its settings are not all "
				  "given; it is "
				  "taken as recorded.",
				  prose_term(term));
	if (found->lifted_jobs)
		notes_add(
			to,
			"The starvation guard has lifted %zu job%s; the lift, "
			"in SITE, is taken as recorded.",
			found->lifted_jobs, prose_plural(found->lifted_jobs));
	if (found->own_sites)
		notes_add(
			to,
			"%zu job%s more or fewer points than the policy gives, "
			"which is put down to a site factor.",
			found->own_sites,
			found->own_sites == 1 ? " has" : "s have");
}

void replay_say_notes(struct notes *to, const struct replay *replay)
{
	const struct fit *fit = replay->fit;

	for (size_t i = 0; i < fit->snapshot->note_count; i++)
		notes_add(to, "%s", fit->snapshot->notes[i]);
	for (int quirk = QUIRK_STALE_SHARES; quirk < QUIRK_COUNT; quirk++)
		if (replay->found.quirks[quirk] && quirk != QUIRK_WRAPPED)
			notes_add(to, "%s", quirk_message(quirk));
	if (fit->model->assoc_count)
		note_tree(to, replay);
	note_jobs(to, replay);
	notes_on_assumed(to, fit);
}

static void want(struct notes *to, const char *command, const char *reason)
{
	if (to->json) {
		out_json_object(to->json, NULL);
		out_json_string(to->json, "command", command);
		out_json_string(to->json, "reason", reason);
		out_json_close(to->json);
		return;
	}
	if (!to->started)
		output_paragraph(to->out,
				 "To check more, ask for the output of these, "
				 "or of 'sticket capture -o DIR':");
	output_item(to->out, "%s, for %s", command, reason);
	to->started = true;
}

/* A bit for each term that some job has points of, which were not recomputed.
 */
static unsigned terms_taken(const struct fit *fit, bool *listed)
{
	unsigned terms = 0;

	for (size_t i = 0; i < fit->model->job_count; i++) {
		const struct job *job = model_job_in_turn(fit->model, i);

		*listed = *listed || (job->recorded && job->recorded->in_sprio);
		if (!job->given || !job_is_scored(job, fit->policy))
			continue;
		for (int term = 0; term <= TERM_TRES; term++)
			if (job->given->points[term] >= 0.5)
				terms |= BIT(term);
	}
	return terms;
}

void replay_say_wants(struct notes *to, const struct replay *replay)
{
	const struct fit *fit = replay->fit;
	const struct findings *found = &replay->found;
	bool listed = false;
	unsigned taken = terms_taken(fit, &listed);
	int twin;

	if (replay->pbs)
		return;
	if (found->doubt == DOUBT_TREE_CHANGED ||
	    replay->found.quirks[QUIRK_FIRST_PASS])
		want(to, "sshare -a -l -m -P",
		     "the same figures after the next pass");
	else if (found->doubt == DOUBT_JOBS_ENDED)
		want(to, "sshare -a -l -m -P",
		     "the whole tree, just after a pass");
	else if (!found->has_columns || fit->partial || fit->lacks_shares ||
		 fit->lacks_usage || count_twins(fit->model, &twin) > 1)
		want(to, "sshare -a -l -m -P",
		     "the whole tree, with partitions and uncut names");
	if (found->doubt == DOUBT_OTHER_PASS ||
	    found->doubt == DOUBT_QUEUE_MOVED)
		want(to, "sticket capture -o DIR", "listings of one moment");
	if (found->lacks_tres_usage || found->unranked_groups)
		want(to, "sshare -a -m -P -o Account,User,Partition,GrpTRESRaw",
		     "the usage that FairShareBy ranks on");
	if (!listed && !(fit->snapshot->seen & SEEN_SPRIO))
		want(to, "sprio -l", "the priorities of the jobs");
	if (first_cut_tres(fit) >= 0)
		want(to, "sprio -o '%i|%r|%u|%Y|%200T'",
		     "the whole TRES column");
	if (!policy_stated(fit->policy, "PriorityType"))
		want(to, "scontrol show config",
		     "the algorithm, the weights and the flags");
	if (found->lacks_conf && (found->unranked_groups ||
				  replay->found.missed || found->lifted_jobs))
		want(to, "cat ticket.conf", "the policy of priority/ticket");
	if (taken & (BIT(TERM_AGE) | BIT(TERM_JOB_SIZE) | BIT(TERM_TRES) |
		     BIT(TERM_QOS)) ||
	    found->strays || found->ambiguous ||
	    found->doubt == DOUBT_HIDDEN_JOBS)
		want(to, "scontrol -o show job",
		     "each job's account, age and size");
	if (taken & (BIT(TERM_PARTITION) | BIT(TERM_TRES) | BIT(TERM_JOB_SIZE)))
		want(to, "scontrol -a -o show partition; scontrol -o show node",
		     "the partitions' factors and the cluster's size");
	if (taken & BIT(TERM_QOS))
		want(to, "sacctmgr -P show qos", "the priorities of the QOS");
	if (taken & BIT(TERM_ASSOC))
		want(to, "sacctmgr -P show assoc",
		     "the priorities of the associations");
}
