/* The working state that the steps of a fit share, and the steps. */
#ifndef FIT_FIT_PRIVATE_H
#define FIT_FIT_PRIVATE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/rank/rank.h"
#include "core/score/scorer.h"
#include "fit/bounds.h"
#include "fit/fit.h"
#include "fit/replay.h"

/* The most that the root's usage may have grown since the last pass where the
 * figures cannot show whose jobs did it: six periods of five minutes, under a
 * half-life of a week. */
#define UNSEEN_GROWTH 2e-3
/* With this part of the usage, a row hardly moves its own ratio by more. */
#define DOMINANT 0.99

/* What NormShares and EffectvUsage are parts of: the siblings' under Fair Tree
 * and priority/ticket, the cluster's under stock Slurm's other algorithms. */
enum sshare_dialect {
	DIALECT_LEVEL,
	DIALECT_CLUSTER
};

/* How many ratios of usages do not follow from RawUsage, each taken alone. */
enum oddness {
	ODD_NONE,
	ODD_WRONG, /* at most one, and no job that has ended can excuse it */
	ODD_LONE,  /* one, which is excusable */
	ODD_SEVERAL,
};

/* What is known of one association. Its owner is its nearest ancestor that is
 * not Fairshare=parent. */
struct assoc_fit {
	int owner;
	int rest; /* the KIND_REST among its children, or -1 */
	unsigned depth;
	struct bounds shares;       /* unknown where they are a mere guess */
	struct bounds level_shares; /* s */
	struct bounds norm_shares;  /* S */
	struct bounds usage;        /* at the last pass */
	double printed_usage;       /* as the input has it */
	/* The input does not show how it hangs from the root. */
	bool loose;
	/* It may have members who are not shown, and no figure has their
	 * shares. */
	bool open_level;
	bool childless; /* an account that shows no member */
	/* No figure bounds them: they are there only to let the fit go on. */
	bool guessed_shares, guessed_usage;
	/* Some member has both shares of its own and usage that shows. */
	bool has_earner;
	/* The first of the siblings that it ties with, or -1. */
	int tie;
	/* The highest and lowest FairShare recorded for a user at or below it.
	 */
	double best, worst;

	/* Under the algorithm that was tried last. */
	double factor;
	struct bounds factor_bounds, effective_bounds;
	enum basis basis;
	double recomputed[SHARE_FIGURES]; /* for SHARE_ORDER, the sibling */
	/* A bit for each share_figure. */
	unsigned char checked, missed;
	unsigned char excusable; /* a job that has ended may move it alone */
	unsigned char unproven;  /* it tells of what is not shown */
};

/* The jobs of one owner in one partition that show the same fairshare. */
struct job_group {
	size_t job; /* the first of them */
	int assoc;
	bool by_resource;    /* its partition is in FairShareBy */
	bool inferred;       /* the figures singled the association out */
	unsigned char basis; /* that of the association's factor */
	struct bounds points, shown; /* sprio's column, and that of sprio -n */
	/* Unknown when the points must be taken as recorded. */
	struct bounds factor_bounds;
};

struct job_fit {
	uint32_t group;
	uint16_t checked, missed; /* a bit for each figure */
	unsigned char basis[TERM_COUNT];
	bool wrapped; /* PRIORITY is a negative sum, printed without a sign */
	bool set_by_hand; /* nothing else explains that it shows no terms */
	bool own_site;    /* only a site factor explains its priority */
};

/* One way to account for the fairshare figures, and how well it does. */
struct theory {
	enum algorithm algorithm;
	double dampening;
	struct bounds separation; /* the weight, if it splits bands */
	/* The factors are taken as recorded, and at most their order checked.
	 */
	bool as_recorded;
	size_t misses;
	size_t evidence; /* checks passed that could well have failed */
};

/* Each member stands under the step that sets it. */
struct fit_state {
	/* The fit's own copies, which every step may complete. */
	struct model *model;
	struct policy *policy, *given_policy;
	struct assoc_fit *tree; /* one for each association */
	struct job_fit *jobs;   /* one for each job */
	struct bounds *scratch; /* room for one of each association or job */
	struct findings found;  /* any step adds what it comes across */
	unsigned doubts;        /* likewise: a bit for each enum doubt */

	/* fit_tree() */
	struct ranking *ranking;
	enum sshare_dialect dialect;
	bool has_childless; /* an account shows no member */
	bool blind; /* some shares or usage are bounded by no figure at all */

	/* fit_usage() */
	/* In the level dialect EffectvUsage may be E, as priority/ticket has it
	 * under the algorithms that have one. */
	bool may_show_e;
	size_t grown; /* users and accounts charged since the last pass */
	/* The figures agree only if some were, and do not prove it. */
	bool drifted;
	enum oddness odd;
	bool quiet; /* the listing of jobs shows that none has ended */

	/* fit_group_jobs() */
	struct job_group *groups;
	size_t group_count;

	/* fit_algorithm() */
	enum algorithm tried; /* the one that the tree is under */
	struct theory theory;
	bool other_fits; /* the stated one fails, and another accounts for it
			    all */
	bool miscounted; /* the ranks count users of whom no row shows a trace
			  */

	/* fit_fairshare() */
	size_t group_evidence;

	/* fit_rules() */
	struct bounds now;
	double latest_event; /* the last time that any job's record names */
	/* A term's weight, its rule or the time rests on the one job that has
	 * it. */
	bool self_made[TERM_WEIGHTED + 1];
	bool shown[TERM_WEIGHTED + 1]; /* sprio has the term of some job */
	bool tested[TERM_WEIGHTED +
		    1]; /* and with points, which test its rule */
	bool all_raw;   /* PriorityFlags came with NO_NORMAL_ALL */
	size_t term_evidence;
};

/* The steps, in their order. All read the snapshot, and what earlier steps
 * wrote. Those that return int give -1 when memory runs out. */

/* Reads RawShares, NormShares and LevelFS. Writes each row's shares, and adds
 * to the model what a partial tree leaves out. */
int fit_tree(struct fit *fit);
/* Reads RawUsage and the ratios of usage. Writes the bounds of each usage at
 * the last pass, and checks the columns that need no algorithm. */
int fit_usage(struct fit *fit);
/* Reads sprio's FAIRSHARE. Writes the groups, and priorities set by hand. */
int fit_group_jobs(struct fit *fit);
/* Reads FairShare and the groups. Writes the algorithm into the policy, a usage
 * into each row of the model, and each row's factor and checks. */
int fit_algorithm(struct fit *fit);
/* Reads the checks that failed. If a change since the pass would fail just
 * those, withdraws them, takes the factors as recorded and writes the doubt. */
int fit_since_pass(struct fit *fit);
/* Reads which shares and usages are guesses. Makes them unknown in the model,
 * and with them every factor that is not recorded. */
void fit_forget_guesses(struct fit *fit);
/* Reads the factors and the groups. Writes the weight of fairshare, each job's
 * association, and the factors that the model cannot recompute. */
int fit_fairshare(struct fit *fit);
/* Reads sprio's other columns. Writes their weights and rules into the policy,
 * and the time of the pass into the model. */
int fit_rules(struct fit *fit);
/* Reads the finished policy. Writes each job's checks, nice and site, and the
 * terms that the model cannot recompute. */
int fit_jobs(struct fit *fit);
/* Reads all the checks. Writes the counts, the quirks and the verdict. */
void fit_judge(struct fit *fit);

/* Parts of these steps. */

/* Remove each rest that was only there for the doubt whether there is one. */
int fit_drop_empty_rests(struct fit *fit);

/* Whether PriorityType is stated, and names this plugin. */
bool policy_runs(const struct policy *policy, enum priority_plugin plugin);

/* The bounds of share_figure(). */
struct bounds share_bounds(const struct assoc *assoc, enum share_figure which);

/* Usage over the owner's, and over the root's, as the row itself gives them. */
struct bounds printed_level_usage(const struct fit *fit, int assoc);
struct bounds printed_norm_usage(const struct fit *fit, int assoc);

/* RawUsage as printed; without it, anything. */
struct bounds fit_raw_usage(const struct fit *fit, size_t assoc);

/* A row's usage over an ancestor's is at most 1, unless RawUsage says so. */
struct bounds fit_cap_part(const struct fit *fit, int assoc, int whole,
			   struct bounds part);

/* Set quiet and odd, and excusable in the rows. */
void fit_find_odd(struct fit *fit);

/* Whether the rows are too small a part of an unseen root to show in NormUsage,
 * so that any of their usage may have come since the pass. */
bool fit_lacks_scale(const struct fit *fit);

/* Whether one account has so much of the usage that, without NormUsage, a job
 * of its own could move any one E or factor alone. */
bool fit_has_dominant(const struct fit *fit);

/* Whether the misses of the theory that was tried last are of the kind that
 * jobs which ended since the pass leave behind. */
bool fit_may_have_drifted(struct fit *fit);

/* Whether each FairShare that was missed follows from its row's own E. */
bool fit_factors_follow_from_e(const struct fit *fit);

/* Whether listings of one moment show ended jobs of all who have grown. */
bool fit_saw_jobs_end(const struct fit *fit);

/* Let every usage have been less at the pass, and check the columns anew. */
void fit_allow_drift(struct fit *fit);

/* Give the model a usage for each association within its bounds: where the
 * algorithm orders siblings, one that orders and ties siblings as recorded if
 * it can. */
int fit_place_usage(struct fit *fit, enum algorithm algorithm);

/* After a run of fair_tree: move accounts without users to where the ranks show
 * that Slurm visited them. Returns whether to run it again, or -1. */
int fit_place_empty_accounts(struct fit *fit);

/* Before bands are split: give a trace of usage to those that show none, where
 * the factors say so. */
int fit_tell_idle(struct fit *fit, const struct rank_options *options);

/* The nearest ratio whose product with any usual shares is exact. */
double exact_ratio(double ratio);

/* Rank, and bound each factor and effective usage over the rows' bounds. */
int fit_rounding(struct fit *fit, const struct rank_options *options,
		 struct bounds separation);

/* Check the columns that no algorithm has a part in. */
void fit_check_columns(struct fit *fit);

/* Let the FairShare of a row stand for its factor. */
void fit_take_as_recorded(struct fit *fit, int assoc);

/* What E can be for a member of an account whose own place is not shown. */
struct bounds fit_nested_effective(const struct fit *fit, int assoc,
				   enum algorithm algorithm);

/* Try a theory on sshare's figures: fills in its counts, and the rows. */
int fit_try(struct fit *fit, struct theory *theory);

/* Check that siblings rank by usage per share, and count into the theory. */
int fit_check_order(struct fit *fit, struct theory *theory);

/* Whether some siblings do not rank by usage per share; -1 without memory. */
int fit_order_is_broken(const struct fit *fit);

/* The least count of users that makes each FairShare a whole rank; NAN when
 * only chance would. */
double fit_user_count(const struct fit *fit);

/* How many different FairShare figures lie between 0 and 1, up to a few dozen.
 */
size_t fit_distinct_factors(const struct fit *fit);

/* The users whose FairShare is 0, if all of them are without usage. */
size_t fit_count_unranked(const struct fit *fit);

/* Try each association that a cut name could be, under Slurm 2.6's tickets. */
int fit_ticket_names(struct fit *fit, const struct rank_options *options,
		     bool *active);

/* Mark the associations that have a job that counts, as the groups have it. */
void fit_mark_active(const struct fit *fit, bool *active);

/* The weights that fit the groups, given the rows' factors; and how many
 * groups the best of them leaves unexplained. */
struct bounds fit_group_weight(const struct fit *fit, size_t *misses);

/* Give each group without an association the one that fits, if only one does.
 * Finds the weight too, if it is unknown and only one round figure will do. */
int fit_resolve_names(struct fit *fit);

/* After fit_rounding() under tickets: let the bounds allow for users who wait
 * with a factor too small to print. */
int fit_allow_faint_users(struct fit *fit, const struct rank_options *options);

/* Why groups can honestly show other points than the tree gives them: the
 * doubt, DOUBT_COUNT if they cannot, or -1. */
int fit_groups_cause(const struct fit *fit);

/* Whether jobs that no listing shows could have moved the tickets so; or -1. */
int fit_hidden_jobs_explain(const struct fit *fit);

/* Whether a job is charged to every ancestor, as far as RawUsage shows.
 * Leaves in scratch what the members of each account have together. */
bool fit_accounts_cover_members(struct fit *fit);

/* Set by_resource in the groups. */
int fit_mark_by_resource(struct fit *fit);

/* Rank the partitions of FairShareBy, stated or inferred, on their TRES. */
int fit_by_resource(struct fit *fit);

/* Whether a group's figures follow from a factor and a weight. */
bool job_group_fits(const struct job_group *group, struct bounds factor,
		    double weight);

/* The priority of a job that has 0 in every column of sprio; 0 for any other.
 */
uint32_t job_bare_priority(const struct job *job);

/* Whether a job can have a site factor that no column shows. */
bool job_may_hide_site(const struct fit *fit, const struct job_fit *result);

/* Whether a job may be charged to an account that the tree does not show. */
bool job_may_be_stray(const struct fit *fit, const struct job *job);

/* Whether it has such a row and no priority is shown, which may be set by hand.
 */
bool job_is_blank(const struct job *job);

/* Whether a pass still brings the job's figures up to date. */
bool job_is_current(const struct fit *fit, const struct job *job);

/* Find the time of the last pass, from the ages. */
void fit_time(struct fit *fit);

/* The times at which a job had the age that is recorded for it. */
struct bounds fit_implied_time(const struct fit *fit, const struct job *job);

/* The most seconds between two passes, with room for a slow one. */
double fit_pass_gap(const struct fit *fit);

/* The times of the last pass that the ages allow. */
struct bounds fit_pass_time(const struct fit *fit);

/* Note a weight that the figures imply, unless they allow any. */
void fit_infer_weight(struct fit *fit, enum term term, struct bounds weights);

/* A scorer of the fitted model, ranked. NULL when memory runs out. */
struct scorer *fit_scorer(const struct fit *fit, const struct policy *policy);

/* What sprio printed of a job's term, and sprio -n. */
static inline struct bounds job_points(const struct job *job, enum term term)
{
	return job->recorded ? bounds_of(job->recorded->points[term])
			     : bounds_unknown();
}

static inline struct bounds job_factor(const struct job *job, enum term term)
{
	if (term >= TERM_WEIGHTED || !job->recorded || !job->recorded->factors)
		return bounds_unknown();
	return bounds_of(job->recorded->factors[term]);
}

/* The least that one TRES adds: nothing, unless its weight is negative. */
static inline double tres_part_floor(const struct recorded_tres *part)
{
	double low = bounds_of(part->points).low;

	return part->points.value < 0 ? low : fmax(low, 0);
}

/* A recomputed value, with room for the noise of floating point. */
static inline struct bounds bounds_computed(double value)
{
	return bounds_widen(bounds_point(value), fabs(value) * 1e-12);
}

#endif
