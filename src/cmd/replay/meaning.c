/* What the figures mean: the things that people who post them are asking. */
#include "config.h"

#include "cmd/replay/answer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/inversion.h"
#include "analysis/lookup.h"
#include "analysis/rerank.h"
#include "render/output/prose.h"
#include "util/array.h"

struct telling {
	struct notes *to;
	const struct replay *replay;
	const struct fit *fit;
	const struct model *model;
	const struct standing *standings;
	/* Of the users who wait, or of all if no job is known; else NAN. */
	double *factors;
	bool queue;
};

/* As sprio shows it, or else as sshare does. */
static struct phrase word_standing(const struct telling *telling, int user)
{
	double weight = telling->fit->policy->weight[TERM_FAIRSHARE];

	if (!telling->queue || !(weight > 0))
		return word_factor(telling->factors[user]);
	return word_format("%.0f", telling->factors[user] * weight);
}

/* The users below an association with a factor under a limit. */
static size_t count_below(const struct telling *telling, int top, double limit,
			  int *named)
{
	size_t count = 0;

	for (int i = top; (size_t)i < telling->model->assoc_count; i++) {
		if (!(telling->factors[i] < limit) ||
		    !lookup_is_within(telling->model, i, top))
			continue;
		if (named && count < NAMED_MAX)
			named[count] = i;
		count++;
	}
	return count;
}

static void tell_service(struct prose *prose, const struct telling *telling,
			 const struct inversion *pair)
{
	const struct assoc *more = &telling->model->assocs[pair->more_served];
	const struct assoc *less = &telling->model->assocs[pair->less_served];
	struct label winner = lookup_label(telling->model, pair->more_served);
	struct label loser = lookup_label(telling->model, pair->less_served);
	double times =
		more->usage * less->shares / (less->usage * more->shares);

	if (!(times >= 1.05 && times < 1e6))
		prose_add(prose,
			  "%s has used more for its shares than %s, so %s "
			  "should come first.",
			  winner.text, loser.text, loser.text);
	else if (more->shares == less->shares)
		prose_add(prose,
			  "%s and %s hold equal shares, and %s has used %.1f "
			  "times as much, so %s should come first.",
			  loser.text, winner.text, winner.text, times,
			  loser.text);
	else
		prose_add(prose,
			  "%s has used %.1f times as much for its shares as "
			  "%s, so %s should come first.",
			  winner.text, times, loser.text, loser.text);
}

static void tell_losers(struct prose *prose, const struct telling *telling,
			const struct inversion *pair)
{
	int losers[NAMED_MAX];
	size_t count = count_below(telling, pair->less_served,
				   telling->factors[pair->winner], losers);
	size_t named = count > NAMED_MAX ? NAMED_MAX - 1 : count;

	prose_sentence(
		prose, "Yet %s (%s%s) outranks ",
		lookup_label(telling->model, pair->winner).text,
		word_standing(telling, pair->winner).text,
		telling->queue &&
				telling->fit->policy->weight[TERM_FAIRSHARE] > 0
			? " fairshare points"
			: "");
	for (size_t k = 0; k < named; k++)
		prose_add(prose, "%s%s (%s)",
			  prose_joint(k, named + (named < count)),
			  lookup_label(telling->model, losers[k]).text,
			  word_standing(telling, losers[k]).text);
	if (named < count)
		prose_add(prose, " and %zu more", count - named);
	prose_add(prose, ".");
}

static void tell_tickets(struct prose *prose, const struct telling *telling,
			 const struct inversion *pair)
{
	struct label more = lookup_label(telling->model, pair->more_served);
	struct label less = lookup_label(telling->model, pair->less_served);
	double won = telling->standings[pair->more_served].tickets,
	       lost = telling->standings[pair->less_served].tickets;
	size_t few = count_below(telling, pair->more_served, INFINITY, NULL);
	size_t many = count_below(telling, pair->less_served, INFINITY, NULL);

	if (won > lost)
		prose_add(
			prose,
			"The reason: the ticket algorithm favours large "
			"accounts, and gives %s %s of the tickets of the two.",
			more.text, word_percent(won / (won + lost)).text);
	else if (lost > 0)
		prose_add(prose,
			  "The reason: %s does get more tickets, %s of those "
			  "of the two, but an account's tickets are split "
			  "among its waiting users, and a user's priority goes "
			  "by the tickets that the user ends up with. "
			  "Those of %s are split %zu ways, while those of %s "
			  "go to %zu user%s.",
			  less.text, word_percent(lost / (won + lost)).text,
			  less.text, many, more.text, few, prose_plural(few));
	prose_sentence(prose,
		       "So each further user who waits lowers the priority of "
		       "the others in that account%s.",
		       telling->fit->policy->active == ACTIVE_PENDING
			       ? ", even if the only job is held"
			       : "");
}

static bool tell_inversion(const struct telling *telling)
{
	enum algorithm algorithm = telling->fit->policy->algorithm;
	PROSE(what);
	PROSE(why);
	size_t count = 0;

	if (algorithm_traits(algorithm)->orders_siblings ||
	    telling->fit->lacks_shares)
		return false;

	struct inversion *found = inversions_find(
		telling->model,
		scorer_ranking(telling->replay->scores->scorer, -1),
		telling->factors, &count);
	telling->to->out->failed |= !found;
	if (found && count) {
		tell_service(&what, telling, found);
		tell_losers(&what, telling, found);
		if (algorithm_traits(algorithm)->needs_activity)
			tell_tickets(&why, telling, found);
		else
			prose_add(&why,
				  "The reason: %s blends a user's own usage "
				  "with the account's, so a light user of a "
				  "busy account "
				  "can pass a heavy user of a quiet one.",
				  algorithm_name(algorithm));
		prose_sentence(
			&why,
			"Under Algorithm=spread or fair_tree every user of %s "
			"would be ahead: 'sticket whatif --set "
			"Algorithm=spread' shows it.",
			lookup_label(telling->model, found->less_served).text);
		replay_say(telling->to, "%s", what.text);
		replay_say(telling->to, "%s", why.text);
	}
	free(found);
	return count > 0;
}

static double level_fs(const struct telling *telling, int assoc)
{
	double recorded =
		share_figure(&telling->model->assocs[assoc], SHARE_LEVEL_FS)
			.value;

	return isnan(recorded) ? telling->standings[assoc].level_fs : recorded;
}

static double printed_usage(const struct telling *telling, int assoc)
{
	return telling->replay->assocs[assoc].usage;
}

/* The lightest user that a much heavier one outranks, by their accounts. */
static void tell_account_order(const struct telling *telling)
{
	const double *factors = telling->factors;
	int heavy = -1, light = -1;

	for (int i = 0; (size_t)i < telling->model->assoc_count; i++)
		if (factors[i] > 0 && (light < 0 ||
				       printed_usage(telling, i) <
					       printed_usage(telling, light) ||
				       (printed_usage(telling, i) ==
						printed_usage(telling, light) &&
					factors[i] < factors[light])))
			light = i;
	for (int i = 0; light >= 0 && (size_t)i < telling->model->assoc_count;
	     i++)
		if (factors[i] > factors[light] &&
		    printed_usage(telling, i) >
			    2 * printed_usage(telling, light) &&
		    (heavy < 0 ||
		     printed_usage(telling, i) > printed_usage(telling, heavy)))
			heavy = i;

	int ahead = heavy, behind = light;
	if (heavy < 0 ||
	    !rerank_fork(scorer_ranking(telling->replay->scores->scorer, -1),
			 &ahead, &behind) ||
	    ahead == heavy ||
	    !(level_fs(telling, ahead) > level_fs(telling, behind)))
		return;
	replay_say(telling->to,
		   "%s (usage %.0f) outranks %s (usage %.0f) because %s ranks "
		   "accounts first: the LevelFS of %s, %.6f, "
		   "is above the %.6f of %s. A user's own usage only counts "
		   "among the members of one account.",
		   lookup_label(telling->model, heavy).text,
		   printed_usage(telling, heavy),
		   lookup_label(telling->model, light).text,
		   printed_usage(telling, light),
		   algorithm_name(telling->fit->policy->algorithm),
		   lookup_label(telling->model, ahead).text,
		   level_fs(telling, ahead), level_fs(telling, behind),
		   lookup_label(telling->model, behind).text);
}

/* A user who is far under the share, and yet has a low factor. */
static void tell_low_rank(const struct telling *telling)
{
	double users = telling->replay->found.user_count;
	PROSE(prose);
	int user = -1;

	for (int i = 0; (size_t)i < telling->model->assoc_count; i++)
		if (telling->factors[i] > 0 && telling->factors[i] < 0.5 &&
		    !telling->model->assocs[i].uses_parent &&
		    level_fs(telling, i) >
			    (user < 0 ? 2 : level_fs(telling, user)))
			user = i;
	if (user < 0)
		return;
	prose_add(&prose, "%s has used ",
		  lookup_label(telling->model, user).text);
	if (printed_usage(telling, user) == 0)
		prose_add(&prose, "nothing (LevelFS %.6g)",
			  level_fs(telling, user));
	else
		prose_add(&prose, "1/%.1f of its share in the account",
			  level_fs(telling, user));
	prose_add(&prose, " and yet has a factor of only %.2f",
		  telling->factors[user]);
	if (!isnan(users))
		prose_add(&prose,
			  ", as %.0f of about %.0f associations rank higher",
			  users * (1 - telling->factors[user]), users);
	prose_add(&prose, ". The factor is a rank, so 0.5 does not mean on "
			  "target, and the rank is decided higher in the tree, "
			  "much of which is not shown.");
	replay_say(telling->to, "%s", prose.text);
}

static int by_user(const void *left, const void *right, void *context)
{
	const struct assoc *assocs = context;
	int a = *(const int *)left, b = *(const int *)right;
	int order = strcmp(assocs[a].user, assocs[b].user);

	return order ? order : a - b;
}

/* The user whose factor depends most on the account that is charged. */
static void tell_two_accounts(const struct telling *telling)
{
	const struct assoc *assocs = telling->model->assocs;
	SCRATCH(int, users, telling->model->assoc_count);
	size_t count = 0;
	double widest = 0.1;
	int a = -1, b = -1;

	telling->to->out->failed |= !users;
	for (int i = 0; users && (size_t)i < telling->model->assoc_count; i++)
		if (!isnan(telling->factors[i]) &&
		    !(assocs[i].recorded &&
		      (assocs[i].recorded->cut & CUT_USER)))
			users[count++] = i;
	if (users)
		qsort_r(users, count, sizeof(*users), by_user, (void *)assocs);
	for (size_t k = 1; k < count; k++) {
		int x = users[k - 1], y = users[k];
		double gap = fabs(telling->factors[x] - telling->factors[y]);

		if (gap > widest && assocs[x].parent != assocs[y].parent &&
		    !strcmp(assocs[x].user, assocs[y].user)) {
			widest = gap;
			a = x;
			b = y;
		}
	}
	if (a >= 0)
		replay_say(telling->to,
			   "%s has more than one association, with a factor of "
			   "%.6f under %s and %.6f under %s: the "
			   "account that a job is charged to decides.",
			   assocs[a].user, telling->factors[a],
			   assocs[a].account, telling->factors[b],
			   assocs[b].account);
}

static void find_factors(struct telling *telling)
{
	const struct model *model = telling->model;
	const struct scorer *scorer = telling->replay->scores->scorer;

	for (size_t i = 0; i < model->assoc_count; i++)
		telling->factors[i] = NAN;
	for (size_t i = 0; i < model->job_count; i++) {
		int assoc = model->jobs[i].assoc;

		if (assoc >= 0 && model->jobs[i].phase == PHASE_ELIGIBLE) {
			telling->factors[assoc] =
				scorer_fairshare(scorer, assoc, -1);
			telling->queue = true;
		}
	}
	for (size_t i = 0; !telling->queue && i < model->assoc_count; i++) {
		double factor = scorer_fairshare(scorer, (int)i, -1);

		/* Under ticket a user who does not wait has none. */
		if (model->assocs[i].kind == KIND_USER &&
		    (factor > 0 ||
		     !algorithm_traits(telling->fit->policy->algorithm)
			      ->needs_activity))
			telling->factors[i] = factor;
	}
}

void replay_say_why(struct notes *to, const struct replay *replay)
{
	const struct fit *fit = replay->fit;
	struct telling telling = {
		to,
		replay,
		fit,
		fit->model,
		ranking_standings(scorer_ranking(replay->scores->scorer, -1)),
		array_create(fit->model->assoc_count, sizeof(double)),
	};
	bool told = false;

	/* Figures that do not hold together explain nothing. */
	to->out->failed |= !telling.factors;
	if (!telling.factors || replay->fit->verdict == VERDICT_MISMATCH) {
		free(telling.factors);
		return;
	}
	find_factors(&telling);
	if (replay_knows_algorithm(replay)) {
		told = tell_inversion(&telling);
		if (algorithm_traits(fit->policy->algorithm)->orders_siblings)
			tell_account_order(&telling);
		if (algorithm_traits(fit->policy->algorithm)->counts_users &&
		    fit->partial)
			tell_low_rank(&telling);
		tell_two_accounts(&telling);
	}
	replay_say_wrapped(to, replay);
	if (!told)
		replay_say_queue(to, replay);
	free(telling.factors);
}
