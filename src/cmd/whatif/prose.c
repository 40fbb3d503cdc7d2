/* What a what-if says in words. */
#include "config.h"

#include "cmd/whatif/answer.h"

#include <math.h>
#include <string.h>

#include "core/setting.h"

#define CHANGES_NAMED 4

const char *whatif_job_id(const struct whatif *whatif, const struct move *move)
{
	enum before_after moment = whatif_moment(move);

	return whatif->model[moment]->jobs[move->row[moment]].id;
}

struct label whatif_user(const struct whatif *whatif, const struct move *move)
{
	enum before_after moment = whatif_moment(move);

	return lookup_label(whatif->model[moment], move->row[moment]);
}

static void describe_change(struct prose *prose, const struct change *change)
{
	static const char *const around[CHANGE_KIND_COUNT][2] = {
		[CHANGE_ADD_ACCOUNT] = { "a new account ", "" },
		[CHANGE_ADD_USER] = { "a new user ", "" },
		[CHANGE_REMOVE] = { "", " removed" },
		[CHANGE_REMOVE_JOB] = { "job ", " removed" },
		[CHANGE_HOLD] = { "job ", " held" },
		[CHANGE_RELEASE] = { "job ", " released" },
		[CHANGE_CHARGE] = { "planned work charged to ", "" },
		[CHANGE_LIMIT] = { "the limit ", "" },
	};

	if (change->relative)
		prose_add(prose, "the %s of %s %s by %s",
			  change_option(change->kind), change->name,
			  strrchr(change->text, '=')[1] == '+' ? "raised"
							       : "lowered",
			  strrchr(change->text, '=') + 2);
	else if (change->kind == CHANGE_SHARES || change->kind == CHANGE_USAGE)
		prose_add(prose, "the %s of %s at %s",
			  change_option(change->kind), change->name,
			  strrchr(change->text, '=') + 1);
	else if (change->kind == CHANGE_ADD_JOB)
		prose_add(prose, "a %s job of %s",
			  change->phase == PHASE_HELD       ? "held"
			  : change->phase == PHASE_DEFERRED ? "dependent"
							    : "new",
			  change->name);
	else
		prose_add(prose, "%s%s%s", around[change->kind][0],
			  change->name, around[change->kind][1]);
}

/* The value, if it is new or newly stated; otherwise NULL. */
static const char *new_value(const struct setting *setting,
			     const struct policy *before,
			     const struct policy *after,
			     char buffer[POLICY_TEXT_MAX + 1])
{
	char old[POLICY_TEXT_MAX + 1];

	if (!policy_get(after, setting, buffer) ||
	    (policy_get(before, setting, old) && !strcmp(old, buffer) &&
	     policy_stated(before, setting->name) ==
		     policy_stated(after, setting->name)))
		return NULL;
	return buffer;
}

size_t whatif_describe(struct prose *prose, const struct scenario *scenario,
		       const struct policy *before, const struct policy *after)
{
	char value[POLICY_TEXT_MAX + 1];
	size_t count = 0, at = 0;

	for (size_t i = 0; setting_at(i); i++)
		count += new_value(setting_at(i), before, after, value) != NULL;
	for (size_t i = 0; i < scenario->count; i++)
		count += scenario->changes[i].kind != CHANGE_SETTING;
	if (count > CHANGES_NAMED) {
		prose_add(prose, "these %zu changes", count);
		return count;
	}
	for (size_t i = 0; setting_at(i); i++)
		if (new_value(setting_at(i), before, after, value))
			prose_add(prose, "%s%s=%.80s%s",
				  prose_joint(at++, count), setting_at(i)->name,
				  value, strlen(value) > 80 ? "..." : "");
	for (size_t i = 0; i < scenario->count; i++) {
		if (scenario->changes[i].kind == CHANGE_SETTING)
			continue;
		prose_add(prose, "%s", prose_joint(at++, count));
		describe_change(prose, &scenario->changes[i]);
	}
	return count;
}

/* The competitor that moves most, by place or else by value; or NULL. */
static const struct move *largest_move(const struct moves *moves)
{
	for (size_t i = 0; i < moves->count; i++) {
		const struct move *move = &moves->items[i];

		if ((move->at[BEFORE].competes || move->at[AFTER].competes ||
		     move->named) &&
		    move_changed(move))
			return move;
	}
	return NULL;
}

/* The order with most to tell. */
static const struct user_order *leading_order(const struct whatif *whatif)
{
	for (size_t i = whatif->order_count; i-- > 0;)
		if (whatif->orders[i].users.climbers ||
		    whatif->orders[i].users.unknown)
			return &whatif->orders[i];
	for (size_t i = whatif->order_count; i-- > 0;)
		if (largest_move(&whatif->orders[i].users))
			return &whatif->orders[i];
	return whatif->orders;
}

/* Places first, as they mean more to a user than factors do. */
static void add_standings(struct prose *lead, const struct move *move)
{
	const struct position_entry *at = move->at;
	bool placed = at[BEFORE].competes && at[AFTER].competes &&
		      at[BEFORE].place != at[AFTER].place;

	if (placed)
		prose_add(lead, "from %s to %s of %zu (",
			  word_ordinal(at[BEFORE].place).text,
			  word_ordinal(at[AFTER].place).text, at[AFTER].field);
	prose_add(lead, "from a factor of %s to %s%s",
		  word_factor(at[BEFORE].value).text,
		  word_factor(at[AFTER].value).text, placed ? ")" : "");
	if (!placed && at[AFTER].competes)
		prose_add(lead, ", which is %s of %zu",
			  word_ordinal(at[AFTER].place).text, at[AFTER].field);
}

static void add_climbers(struct prose *lead, const struct whatif *whatif,
			 const struct moves *users)
{
	const struct move *best[2], *passed;
	size_t count = moves_select(users, NULL, best, 2);

	if (!count || !moves_select(users, best[0], &passed, 1))
		return;
	prose_add(lead, "%s", whatif_user(whatif, best[0]).text);
	if (users->climbers == 2 && best[0]->overtook == 1 &&
	    move_overtakes(best[1], passed))
		prose_add(lead, " and %s overtake",
			  whatif_user(whatif, best[1]).text);
	else
		prose_add(lead, " overtakes");
	prose_add(lead, " %s", whatif_user(whatif, passed).text);
	if (best[0]->overtook > 1)
		prose_add(lead, " and %zu more", best[0]->overtook - 1);
	prose_add(lead, " in fairshare");
	if (users->climbers > 2)
		prose_add(lead, ", as one of %zu who pass someone",
			  users->climbers);
}

static void add_users(struct prose *lead, const struct whatif *whatif,
		      const struct moves *users)
{
	const struct move *largest = largest_move(users);
	const char *kind = whatif->has_queue ? "waiting user" : "user";

	if (users->climbers)
		add_climbers(lead, whatif, users);
	else if (largest)
		prose_add(lead, "no %s overtakes another in fairshare", kind);
	else
		prose_add(lead, "no %s's fairshare factor moves", kind);
	if (largest) {
		prose_add(lead, "; %s moves most, ",
			  whatif_user(whatif, largest).text);
		add_standings(lead, largest);
	}
}

static bool known_before(const struct moves *moves)
{
	for (size_t i = 0; i < moves->count; i++)
		if (moves->items[i].at[BEFORE].place)
			return true;
	return false;
}

static void add_order(struct prose *lead, const struct whatif *whatif,
		      const struct user_order *order)
{
	if (order->partition)
		prose_add(lead, "in partition %s ", order->partition);
	if (order->users.unknown)
		prose_add(lead,
			  "the fairshare factors cannot be computed: supply %s",
			  missing_input_for_tree(whatif->model[AFTER]));
	else if (algorithm_traits(whatif->policy[AFTER].algorithm)
			 ->needs_activity &&
		 !whatif->has_queue)
		prose_add(lead, "every factor is 0, as the input shows nobody "
				"waiting");
	else if (!known_before(&order->users))
		prose_add(lead, "the fairshare factors are as below; the input "
				"does not tell the earlier ones");
	else
		add_users(lead, whatif, &order->users);
}

static void add_jobs(struct prose *lead, const struct whatif *whatif,
		     bool first)
{
	const struct job_counts *jobs = &whatif->counts;
	size_t unknown = whatif->missing.jobs[TERM_LIFT];

	if (jobs->unknown > unknown)
		unknown = jobs->unknown;
	if (unknown > jobs->pending)
		unknown = jobs->pending;
	if (first)
		prose_add(lead, "of ");
	else
		prose_sentence(lead, "Of ");
	prose_add(lead, "%zu pending job%s, ", jobs->pending,
		  prose_plural(jobs->pending));
	if (!jobs->changed && !unknown)
		prose_add(lead, "none changes priority");
	if (jobs->changed)
		prose_add(lead, "%zu change%s priority and ", jobs->changed,
			  jobs->changed == 1 ? "s" : "");
	if (jobs->changed && jobs->climbers)
		prose_add(lead, "%zu overtake%s another", jobs->climbers,
			  jobs->climbers == 1 ? "s" : "");
	else if (jobs->changed)
		prose_add(lead, "none overtakes another");
	if (unknown)
		prose_add(lead, "%s%zu cannot be scored from this input",
			  jobs->changed ? "; " : "", unknown);
	prose_add(lead, ".");
}

bool whatif_order_matters(const struct whatif *whatif,
			  const struct user_order *order)
{
	const struct moves *users = &order->users;

	return users->count &&
	       (users->unknown || largest_move(users) ||
		whatif->edit.tree_changed || !whatif->jobs.count);
}

static void add_new_jobs(struct opening *opening, const struct whatif *whatif)
{
	size_t named = 0;

	for (size_t i = 0; i < whatif->jobs.count && named < CHANGES_NAMED;
	     i++) {
		const struct move *move = &whatif->jobs.items[i];
		const struct position_entry *position = &move->at[AFTER];

		if (move->at[BEFORE].competes || !move->named ||
		    !position->competes || !position->place)
			continue;
		prose_sentence(
			opening_next(opening),
			"Job %s gets priority %.0f, %s of %zu in its queue.",
			whatif_job_id(whatif, move), position->value,
			word_ordinal(position->place).text, position->field);
		named++;
	}
}

/* lead holds the start of a sentence, which says what was changed. */
static void add_moves(struct opening *opening, struct prose *lead,
		      const struct whatif *whatif,
		      const struct user_order *order)
{
	const struct move *job = largest_move(&whatif->jobs);
	bool users = whatif_order_matters(whatif, order);
	bool limits = whatif->new_limits || whatif->freed.count ||
		      whatif->stopped.count;

	if (limits)
		whatif_word_limits(lead, whatif);
	if (users && limits) {
		lead = opening_next(opening);
		prose_sentence(lead, "Besides, ");
	}
	if (users) {
		add_order(lead, whatif, order);
		prose_add(lead, ".");
	}
	if (!users && !limits)
		add_jobs(lead, whatif, true);
	whatif_word_plans(opening, whatif, false);
	add_new_jobs(opening, whatif);
	if (whatif->jobs.count && (users || limits))
		add_jobs(opening_next(opening), whatif, false);
	if (!users && job)
		prose_sentence(opening_next(opening),
			       "Job %s moves most, from %.0f to %.0f.",
			       whatif_job_id(whatif, job),
			       job->at[BEFORE].value, job->at[AFTER].value);
}

static void add_solution(struct prose *lead, const struct whatif_answer *answer)
{
	const struct solution *solution = answer->solution;
	const struct model *model = answer->whatif->model[AFTER];
	struct label subject = lookup_label(model, solution->subject);
	struct label rival = lookup_label(model, solution->rival);
	double shares = model->assocs[solution->subject].shares;

	if (isnan(solution->shares))
		prose_add(lead, "no number of shares puts %s ahead of %s.",
			  subject.text, rival.text);
	else if (solution->ahead_now)
		prose_add(lead,
			  "%s is ahead of %s already, and stays so with as few "
			  "as %.0f of its %.0f shares.",
			  subject.text, rival.text, solution->shares, shares);
	else
		prose_add(lead, "%s needs %.0f shares to pass %s; it has %.0f.",
			  subject.text, solution->shares, rival.text, shares);
	if (isnan(solution->shares) && solution->fork != solution->subject)
		prose_sentence(lead,
			       "The two part higher in the tree, where the "
			       "shares of account %s count.",
			       lookup_label(model, solution->fork).text);
}

bool whatif_is_estimate(const struct whatif_answer *answer)
{
	if (answer->whatif->reranked || answer->solution)
		return fit_guesses_tree(answer->fit);
	return fit_is_estimate(answer->fit, &answer->whatif->policy[AFTER]);
}

void whatif_open(struct opening *opening, const struct whatif_answer *answer)
{
	const struct whatif *whatif = answer->whatif;
	const struct user_order *order = leading_order(whatif);
	bool estimate = !order->users.unknown && whatif_is_estimate(answer);
	struct prose *lead;
	PROSE(changes);

	/* Keep room for the sentence on what moves, which always leads. */
	opening->room -= 1 + estimate;
	whatif_word_plans(opening, whatif, true);
	lead = &opening->lead;
	if (whatif_describe(&changes, whatif->scenario, &whatif->policy[BEFORE],
			    &whatif->policy[AFTER]))
		prose_sentence(lead, "With %s, ", changes.text);
	else if (answer->solution)
		prose_sentence(lead, "Under %s, ",
			       algorithm_name(whatif->policy[AFTER].algorithm));
	else
		prose_sentence(lead, "With nothing changed, ");
	if (answer->solution)
		add_solution(lead, answer);
	else
		add_moves(opening, lead, whatif, order);
	if (estimate)
		prose_sentence(lead, "%s",
			       notes_estimate_lead(answer->fit,
						   &whatif->policy[AFTER]));
}
