/* From what the inputs say to a model and a policy that score as Slurm
 * recorded, with the basis of each value and a verdict.
 *
 * A printed figure stands for an interval (bounds.h). The fit copies the
 * snapshot's model and policy, and completes the copies in steps, which
 * fit_private.h lists with what each reads and writes:
 *
 *   the tree     tree.c bounds the shares, usage.c the usage at the last pass
 *   fairshare    algorithm.c tries each algorithm: order.c picks a usage,
 *                rounding.c bounds the factors, columns.c compares sshare;
 *                job_groups.c and cut_names.c tie the jobs to the tree
 *                guesses.c drops what the search had to make up
 *   other terms  weights.c infers weights and rules, pass_time.c the time;
 *                jobs.c, sum.c and site.c compare each row of sprio
 *   the verdict  verdict.c weighs the checks that passed and failed
 *
 * Commands go on from the completed model. What it cannot recompute stands in
 * it as recorded. replay.h gives the findings, figure by figure. */
#ifndef FIT_FIT_H
#define FIT_FIT_H

#include <stdbool.h>
#include <stddef.h>

#include "core/model.h"
#include "core/policy.h"
#include "core/snapshot.h"
#include "core/term.h"
#include "fit/bounds.h"
#include "util/diag.h"

#define BIT(number) (1U << (number))

enum verdict {
	VERDICT_MATCH,
	VERDICT_MISMATCH,
	VERDICT_UNDETERMINED
};

const char *verdict_name(enum verdict verdict);

enum basis {
	BASIS_UNKNOWN,
	BASIS_DEFAULT,    /* nothing in the input bears on it */
	BASIS_STATED,     /* an input gives it */
	BASIS_INFERRED,   /* the figures imply it */
	BASIS_ESTIMATED,  /* it rests on a guess at what is not shown */
	BASIS_RECORDED,   /* a result of Slurm's, taken on trust */
	BASIS_RECOMPUTED, /* a result worked out from the inputs */
};

/* "stated", "inferred", ... */
const char *basis_name(enum basis basis);

struct fit_state;

struct fit {
	const struct snapshot *snapshot;
	const struct model *model;   /* a copy of the snapshot's, completed */
	const struct policy *policy; /* likewise */
	enum verdict verdict;

	/* BASIS_DEFAULT when the input does not tell the algorithm. */
	enum basis algorithm;
	/* A bit for each other algorithm that fits just as well. */
	unsigned rivals;
	enum basis dampening;
	/* A weight that stays unknown is NAN in the policy. */
	enum basis weight[TERM_WEIGHTED + 1];
	struct bounds weight_bounds[TERM_WEIGHTED + 1];
	/* What else decides a term: its flags, JobSize, FairShareBy. */
	enum basis rule[TERM_WEIGHTED + 1];
	/* Of model->now, the time of the last pass. It stays NAN when no job
	 * has a time of its own. */
	enum basis now;

	/* The tree leaves associations out. Any factor that is computed anew,
	 * as under another algorithm, is then an estimate. */
	bool partial;
	/* Shares or usage are missing, and were estimated from other columns
	 * where there are any. */
	bool lacks_shares, lacks_usage;

	struct fit_state *state; /* private to src/fit */
};

/* Complete copies of the snapshot's model and policy. Stated settings are kept,
 * even where the figures contradict them. Associations may be added;
 * a job whose names fit several of them keeps assoc -1 unless the
 * figures single one out. What cannot be recomputed becomes given_fairshare
 * and given terms, under model->given_policy. Thin or inconsistent input is no
 * fault: NULL means that memory ran out. The snapshot must outlive the
 * result. */
struct fit *fit_snapshot(const struct snapshot *snapshot, struct diag *err);
void fit_destroy(struct fit *fit);

/* The completed model, for a caller that extends it and is done with the fit.
 */
struct model *fit_model(struct fit *fit);

/* How the fitted model comes by an association's factor, and a job's term. */
enum basis fit_fairshare_basis(const struct fit *fit, int assoc);
enum basis fit_term_basis(const struct fit *fit, size_t job, enum term term);

/* Whether the input gives a setting, or is a whole file that leaves it at its
 * default. If not, and the figures do not imply it, its value is assumed. */
bool fit_knows_setting(const struct fit *fit, const char *name);

/* Whether a term has a weight, and yet sprio shows 0 points for every job. */
bool fit_weighs_in_vain(const struct fit *fit, enum term term);

/* RawShares as the input has it, or NAN. The model may have an estimate. */
double fit_given_shares(const struct fit *fit, int assoc);

/* Whether the input shows enough of an association's parent and siblings for
 * the model's LevelFS to be Slurm's. */
bool fit_knows_level(const struct fit *fit, int assoc);

/* Whether any factor that is computed anew rests on guesses about the tree. */
bool fit_guesses_tree(const struct fit *fit);

/* Whether those are ranks among users of whom some are not shown, so that they
 * keep their order but can be far off. */
bool fit_hides_ranks(const struct fit *fit, const struct policy *policy);

/* Whether fairshare factors under a policy rest on guesses about the tree. */
bool fit_is_estimate(const struct fit *fit, const struct policy *policy);

/* Whether the factors under a policy depend on who waits, and no input tells.
 */
bool fit_lacks_queue(const struct fit *fit, const struct policy *policy);

/* How many user associations Fair Tree's recorded ranks are out of, where the
 * tree is partial; NAN unless the figures tell. */
double fit_ranked_users(const struct fit *fit);

/* Whether an association stands for something that the input does not show. */
bool assoc_is_unseen(const struct assoc *assoc);

#endif
