/* What an explanation says in words of the tree. */
#include "config.h"

#include "cmd/explain/answer.h"

#include <math.h>

#include "render/output/algorithm_prose.h"

/* sshare prints six decimals. */
#define FACTOR_ROUNDING 1e-6

/* "has used 2.6 times its share" and the like. */
static void add_service(struct prose *prose, const struct model *model,
			const struct path_step *step)
{
	const struct assoc *assoc = &model->assocs[step->assoc];
	const char *whose = assoc->user ? "their" : "its";
	double level_fs = step->standing.level_fs;

	if (assoc->uses_parent)
		prose_add(prose, "stands for %s account (Fairshare=parent)",
			  whose);
	else if (level_fs == 0 && !(assoc->shares > 0))
		prose_add(prose, "has no shares");
	else if (isinf(level_fs))
		prose_add(prose, "has used nothing");
	else if (level_fs > 1000)
		prose_add(prose, "has used next to nothing");
	else if (level_fs >= 10)
		prose_add(prose, "has used 1/%.3g of %s share", level_fs,
			  whose);
	else if (level_fs >= 1)
		prose_add(prose, "has used %s of %s share",
			  word_percent(1 / level_fs).text, whose);
	else
		prose_add(prose, "has used %.*f times %s share",
			  level_fs > 0.5 ? 2 : 1, 1 / level_fs, whose);
}

/* Under Fair Tree the factor is a rank over the number of users. */
static void add_rank(struct prose *prose, const struct explanation *explanation,
		     const struct explained *side)
{
	const struct model *model = explanation->model;
	double users = 0, rank;

	for (size_t i = 0; i < model->assoc_count; i++)
		if (model->assocs[i].kind != KIND_ACCOUNT)
			users += model->assocs[i].users;
	if (explanation->fit->partial)
		users = fit_ranked_users(explanation->fit);
	rank = round(side->factor * users);
	if (side->factor == 1)
		prose_add(prose, ", the highest rank");
	else if (fabs(rank / users - side->factor) < FACTOR_ROUNDING)
		prose_add(prose,
			  ", as %.0f of %s%.0f user associations rank higher",
			  users - rank,
			  explanation->fit->partial ? "what appear to be " : "",
			  users);
	else
		prose_add(prose, ", as %s of the user associations rank higher",
			  word_percent(1 - side->factor).text);
}

static void add_factor(struct prose *prose,
		       const struct explanation *explanation,
		       const struct explained *side)
{
	const struct position_entry *waiting = &side->among_waiting;

	prose_add(prose, " a fairshare factor of %s",
		  word_factor(side->factor).text);
	if (explanation->traits->counts_users && side->factor > 0)
		add_rank(prose, explanation, side);
	else if (waiting->competes)
		prose_add(prose, ", %s of %zu waiting user%s",
			  word_ordinal(waiting->place).text, waiting->field,
			  prose_plural(waiting->field));
	else if (side->among_all.field > 1 &&
		 !explanation->traits->needs_activity)
		prose_add(prose, ", %s of the %zu user%s in the input",
			  word_ordinal(side->among_all.place).text,
			  side->among_all.field,
			  prose_plural(side->among_all.field));
}

/* The most over-served account above the last step, or NULL. */
static const struct path_step *worst_account(const struct model *model,
					     const struct path *path)
{
	const struct path_step *worst = NULL;

	for (size_t i = 1; i + 1 < path->count; i++) {
		const struct path_step *step = &path->steps[i];

		if (!assoc_is_unseen(&model->assocs[step->assoc]) &&
		    step->standing.level_fs <
			    (worst ? worst->standing.level_fs : 1))
			worst = step;
	}
	return worst;
}

/* Whether some of what ranks above the last step is hidden. */
static bool hidden_above(const struct path *path)
{
	for (size_t i = 1; i + 1 < path->count; i++)
		if (path->steps[i].rivals_unseen)
			return true;
	return false;
}

/* Under classic's rule the factor itself tells how well a row was served. */
static void add_service_by_factor(struct opening *words,
				  const struct explanation *explanation,
				  const struct path *path)
{
	const struct model *model = explanation->model;

	for (size_t i = path->count; i-- > 1;) {
		struct path_step step = path->steps[i];
		struct prose *prose;

		if (!isnan(step.standing.level_fs) ||
		    !(step.standing.factor > 0) ||
		    !explanation->traits->uses_dampening)
			continue;
		step.standing.level_fs = 1 / (explanation->policy->dampening *
					      log2(1 / step.standing.factor));
		prose = opening_next(words);
		prose_sentence(prose, "With the accounts above counted in, %s ",
			       lookup_label(model, step.assoc).text);
		add_service(prose, model, &step);
		prose_add(prose, ".");
		return;
	}
}

void explain_word_burden(struct prose *prose,
			 const struct explanation *explanation,
			 const struct explained *side)
{
	const struct model *model = explanation->model;
	const struct path *path = &side->path;

	/* The highest level decides most. */
	for (size_t i = 1; i < path->count; i++) {
		const struct path_step *step = &path->steps[i];
		const struct assoc *assoc = &model->assocs[step->assoc];

		if (assoc_is_unseen(assoc) || !(step->standing.level_fs < 1))
			continue;
		prose_add(prose, ", as %s%s ", assoc->user ? "" : "account ",
			  lookup_label(model, step->assoc).text);
		add_service(prose, model, step);
		return;
	}
}

static void add_cause(struct opening *words,
		      const struct explanation *explanation,
		      const struct explained *side)
{
	const struct model *model = explanation->model;
	const struct path *path = &side->path;
	const struct path_step *own = &path->steps[path->count - 1];
	const struct path_step *worst = worst_account(model, path);
	bool first = own->place == 1 && path->count > 2 && side->factor < 1 &&
		     (!own->rivals_unseen || isinf(own->standing.level_fs));
	const struct assoc *assoc = &model->assocs[own->assoc];
	struct prose *prose;

	if (isnan(own->standing.level_fs))
		return;
	prose = opening_next(words);
	prose_sentence(prose, "Within %s, %s ",
		       lookup_label(model, assoc->parent).text,
		       assoc->user ? assoc->user : assoc->account);
	add_service(prose, model, own);
	if (worst) {
		prose_add(prose, ", %s account %s ",
			  own->standing.level_fs >= 1 ? "but" : "and",
			  lookup_label(model, worst->assoc).text);
		add_service(prose, model, worst);
	}
	if (first && explanation->traits->orders_siblings)
		prose_add(prose, "; the rank is decided higher in the tree%s",
			  hidden_above(path) ? ", which the input does not show"
					     : "");
	else if (own->rivals_unseen && own->rivals == 1 &&
		 explanation->traits->orders_siblings)
		prose_add(prose, "; the other members, who may have used still "
				 "less, are not shown");
	prose_add(prose, ".");
}

void explain_word_standing(struct opening *words,
			   const struct explanation *explanation,
			   const struct explained *side)
{
	const struct model *model = explanation->model;
	bool account = model->assocs[side->assoc].kind == KIND_ACCOUNT;
	const char *meaning =
		algorithm_prose(explanation->policy->algorithm)->meaning;
	struct prose *prose = opening_next(words);

	prose_sentence(prose, "%s%s has", account ? "Account " : "",
		       side->name.text);
	if (!isnan(side->if_waiting))
		prose_add(prose,
			  " no waiting job, and so under ticket no "
			  "tickets; with one the fairshare factor would be %s",
			  word_factor(side->if_waiting).text);
	else if (!isnan(side->factor))
		add_factor(prose, explanation, side);
	else if (account && explanation->traits->counts_users)
		prose_add(prose, " no factor of its own under fair_tree");
	else
		prose_add(prose,
			  " a fairshare factor that this input does not tell; "
			  "supply %s",
			  missing_input_for_tree(model));
	prose_add(prose, ".");
	add_cause(words, explanation, side);
	add_service_by_factor(words, explanation, &side->path);
	if (explanation->traits->counts_users && side->factor == 0)
		prose_sentence(opening_next(words),
			       "Fair Tree never ranks a user 0, so this one "
			       "was probably "
			       "added after the last PriorityCalcPeriod.");
	else if (meaning && !account && !isnan(side->factor))
		prose_sentence(&words->reasons, "%s", meaning);
	if (words->room > 0 && !account && side->among_all.place > 1 &&
	    !explanation->fit->partial)
		prose_sentence(opening_next(words),
			       "'sticket forecast --user %s' tells when that "
			       "improves.",
			       side->name.text);
}

/* The two sides of a fork; the one with the higher factor is first. */
struct fork {
	const struct explained *side[2];
	const struct path_step *step[2];
	const char *name[2];
	struct label branch[2];
};

static void add_branches(struct prose *prose, const struct model *model,
			 const struct ranking *ranking, const struct fork *fork)
{
	int parent = ranking_parent(ranking, fork->step[0]->assoc);

	if (parent > 0)
		prose_sentence(prose, "They part within account %s, where ",
			       lookup_label(model, parent).text);
	else
		prose_sentence(prose,
			       "They part at the top of the tree, where ");
	for (int i = 0; i < 2; i++) {
		const struct path_step *step = fork->step[i];

		prose_add(prose, "%s%s%s ", i ? " and " : "",
			  model->assocs[step->assoc].user ? "" : "account ",
			  fork->branch[i].text);
		add_service(prose, model, step);
	}
	prose_add(prose, ".");
}

static double own_usage(const struct explained *side)
{
	return side->path.steps[side->path.count - 1].usage;
}

static void add_strict_rule(struct prose *prose, const char *algorithm,
			    const struct fork *fork)
{
	prose_sentence(prose,
		       "Under %s everyone on the less-served side comes first, "
		       "whatever their own usage",
		       algorithm);
	if (own_usage(fork->side[0]) > own_usage(fork->side[1]))
		prose_add(prose, ", though %s has used more than %s",
			  fork->name[0], fork->name[1]);
	prose_add(prose, ".");
}

static void add_ticket_rule(struct prose *prose, const struct fork *fork)
{
	const struct path_step *const *step = fork->step;
	double both = step[0]->standing.tickets + step[1]->standing.tickets;

	for (int i = 0; i < 2; i++)
		if (!fork->side[i]->among_waiting.competes &&
		    !isnan(fork->side[i]->if_waiting)) {
			prose_sentence(
				prose,
				"%s has no waiting job, and under ticket "
				"only those who wait hold tickets.",
				fork->name[i]);
			return;
		}
	if (!(both > 0))
		return;
	prose_sentence(prose,
		       "Under ticket, %s gets %s of their tickets for %zu "
		       "waiting user%s, and %s gets %s for %zu.",
		       fork->branch[0].text,
		       word_percent(step[0]->standing.tickets / both).text,
		       step[0]->waiting_users,
		       prose_plural(step[0]->waiting_users),
		       fork->branch[1].text,
		       word_percent(step[1]->standing.tickets / both).text,
		       step[1]->waiting_users);
	if (step[0]->standing.tickets < step[1]->standing.tickets)
		prose_sentence(
			prose,
			"Tickets are split among those who wait, so %s "
			"ends up with more than %s, against the order of "
			"the accounts.",
			fork->name[0], fork->name[1]);
}

static void add_rule(struct prose *prose, const struct explanation *explanation,
		     const struct fork *fork)
{
	enum algorithm algorithm = explanation->policy->algorithm;
	double first = fork->step[0]->standing.level_fs;
	double second = fork->step[1]->standing.level_fs;
	bool deeper = fork->step[0]->assoc != fork->side[0]->assoc ||
		      fork->step[1]->assoc != fork->side[1]->assoc;

	if (explanation->traits->needs_activity)
		add_ticket_rule(prose, fork);
	else if (!deeper || !(fork->side[0]->factor > fork->side[1]->factor))
		return;
	else if (!explanation->traits->orders_siblings && first < second)
		prose_sentence(
			prose,
			"%s is ahead all the same, as %s weighs a user's "
			"own usage along with the account's.",
			fork->name[0], algorithm_name(algorithm));
	else if (explanation->traits->orders_siblings && first > second)
		add_strict_rule(prose, algorithm_name(algorithm), fork);
	else if (explanation->traits->orders_siblings && first == second)
		prose_sentence(prose, "That is a tie, which %s.",
			       algorithm_prose(algorithm)->tie);
}

void explain_word_fork(struct opening *words,
		       const struct explanation *explanation)
{
	const struct model *model = explanation->model;
	const struct lead *outcome = &explanation->outcome;
	const struct explained *sides = explanation->sides;
	int ahead = outcome->by_jobs ? sides[1].factor > sides[0].factor
				     : outcome->winner == 1;
	struct fork fork;

	if (outcome->fork[0] < 0)
		return;
	for (int i = 0; i < 2; i++) {
		int at = i ? !ahead : ahead;

		fork.side[i] = &sides[at];
		fork.step[i] = path_step_of(&sides[at].path, outcome->fork[at]);
		fork.name[i] = sides[at].name.text;
		fork.branch[i] = lookup_label(model, outcome->fork[at]);
		if (isnan(fork.step[i]->standing.level_fs))
			return;
	}
	if (outcome->by_jobs && fork.side[0]->factor > fork.side[1]->factor)
		prose_sentence(
			&words->reasons,
			"In fairshare %s has %s and %s has %s.", fork.name[0],
			word_factor(fork.side[0]->factor).text, fork.name[1],
			word_factor(fork.side[1]->factor).text);
	add_branches(opening_next(words), model,
		     scorer_ranking(explanation->scores->scorer, -1), &fork);
	/* The rule of tickets takes two sentences. */
	add_rule(explanation->traits->needs_activity ? &words->reasons
						     : opening_next(words),
		 explanation, &fork);
}
