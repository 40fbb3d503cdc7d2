/* The opening sentences: what is held, what binds, and what will run out. */
#include "config.h"

#include "cmd/limits/answer.h"

#include <math.h>

#include "render/output/limit_words.h"
#include "util/compare.h"

void prose_gpus_held(struct prose *prose, const struct member *member)
{
	for (size_t i = 0; i < member->kind_count; i++)
		prose_add(prose, "%s%.0f %s%s", i ? ", " : "",
			  member->kinds[i].count,
			  member->kinds[i].is_type ? "" : "in ",
			  member->kinds[i].kind);
}

static void word_waiting(struct prose *lead, const struct member *total)
{
	double limited = total->by_cause[CAUSE_LIMIT];

	if (total->waiting > 0)
		prose_add(lead, "; %.0f %s", total->waiting,
			  total->waiting == 1 ? "job waits" : "jobs wait");
	if (limited > 0)
		prose_add(lead, ", %.0f of them for a limit", limited);
	if (total->never > 0)
		prose_add(lead, ", and %.0f can never start", total->never);
}

static void word_holdings(struct prose *lead, const struct allowance *a)
{
	const struct member *total = &a->total;
	bool you =
		a->query.user && !compare_names(a->query.user, a->query.caller);

	if (!(a->waits->snapshot->seen &
	      (SEEN_JOBS | SEEN_SQUEUE | SEEN_LIVE)) ||
	    (a->waits->jobs_hidden && !you && !a->member_count))
		return;
	if (!(a->waits->snapshot->seen & (SEEN_LIVE | SEEN_CAPTURE)))
		prose_add(lead, "In the input, %s%s",
			  a->query.user ? "" : "account ",
			  you             ? "you"
			  : a->query.user ? a->query.user
					  : a->query.account);
	else if (a->query.user)
		prose_add(lead, "%s", you ? "You" : a->query.user);
	else if (a->waits->jobs_hidden)
		prose_add(lead, "As far as you may see, account %s",
			  a->query.account);
	else
		prose_add(lead, "Account %s", a->query.account);
	if (total->running == 0)
		prose_add(lead, " %s no job running", you ? "have" : "has");
	else
		prose_add(lead, " hold%s ", you ? "" : "s");
	if (total->gpus > 0) {
		prose_add(lead, "%.0f GPU%s", total->gpus,
			  total->gpus == 1 ? "" : "s");
		prose_add(lead, total->kind_count ? " (" : "");
		prose_gpus_held(lead, total);
		prose_add(lead, total->kind_count ? ") and " : " and ");
	}
	if (total->running > 0)
		prose_add(lead, "%.0f CPU%s in %.0f job%s", total->cpus,
			  total->cpus == 1 ? "" : "s", total->running,
			  total->running == 1 ? "" : "s");
	word_waiting(lead, total);
	prose_add(lead, ".");
}

static const struct limit_fill *fullest(const struct allowance *a,
					bool of_allocations)
{
	const struct limit_fill *found = NULL;

	for (size_t i = 0; i < a->fills.count; i++) {
		const struct limit_fill *fill = &a->fills.items[i];

		if (allowance_is_allocation(fill) == of_allocations &&
		    limit_types[fill->limit.kind].stage != STAGE_ACCRUE &&
		    fill->fraction >= 0 &&
		    (!found || fill->fraction > found->fraction))
			found = fill;
	}
	return found;
}

static void word_fullest(struct prose *lead, const struct allowance *a)
{
	const struct limit_fill *fill = fullest(a, false);
	double left = fill ? fill->limit.allowed - fill->limit.used : NAN;

	if (!fill || fill->fraction == 0)
		return;
	prose_sentence(lead, "The fullest limit: ");
	prose_limit(lead, a->waits, &fill->limit);
	if (left > 0)
		prose_add(lead, ", which leaves room for %s.",
			  word_limit_amount(a->waits->model, &fill->limit, left)
				  .text);
	else
		prose_add(lead, ", which leaves no room.");
}

static void word_allocation(struct prose *lead, const struct allowance *a)
{
	const struct snapshot *snapshot = a->waits->snapshot;
	const struct limit_fill *fill = fullest(a, true);
	const struct limit_standing *limit;
	struct run_out out;

	if (!fill)
		return;
	limit = &fill->limit;
	out = allowance_run_out(a, fill);
	prose_sentence(
		lead, "Of the %s allocated to ",
		word_limit_amount(snapshot->model, limit, limit->allowed).text);
	prose_limit_owner(lead, a->waits, limit);
	if (limit->used >= limit->allowed) {
		prose_add(lead, ", nothing is left.");
		return;
	}
	prose_add(lead, ", %s are left",
		  word_limit_amount(snapshot->model, limit,
				    limit->allowed - limit->used)
			  .text);
	if (!isnan(out.time))
		prose_add(lead,
			  ", which at the present rate last until %s (%s)",
			  word_time(snapshot, out.time).text,
			  word_span(out.time - a->waits->now).text);
	else if (!isnan(out.reset_time))
		prose_add(lead,
			  ", which at the present rate outlast the reset of %s",
			  word_time(snapshot, out.reset_time).text);
	else if (out.rate > 0 && !isnan(a->waits->now))
		prose_add(lead, ", which will not run out at the present rate, "
				"as past use fades");
	prose_add(lead, ".");
}

void allowance_word_lead(struct prose *lead, const struct allowance *a)
{
	const struct snapshot *snapshot = a->waits->snapshot;
	bool any = false;

	for (size_t i = 0; i < a->fills.count; i++)
		any |= a->fills.items[i].limit.owner_kind != OWNER_PARTITION;
	word_holdings(lead, a);
	if (!(enforcement_of(snapshot) & ENFORCE_LIMITS))
		prose_sentence(lead,
			       "This cluster enforces no limits of accounts "
			       "or QOS.");
	else if (!snapshot->limits)
		prose_sentence(lead,
			       "The limits of accounts and QOS are unknown, "
			       "as the input lacks them.");
	else if (a->subject_unlisted)
		prose_sentence(lead, "The limits of %s%s are not shown.",
			       a->query.user ? "" : "account ",
			       a->query.user ? a->query.user
					     : a->query.account);
	else if (!any)
		prose_sentence(
			lead, "No limit of an account or a QOS applies%s.",
			snapshot->limits->lists_assocs &&
					snapshot->limits->lists_qoses &&
					(snapshot->seen &
					 (SEEN_PARTITIONS | SEEN_SLURM_CONF))
				? ""
				: ", as far as can be seen");
	word_fullest(lead, a);
	word_allocation(lead, a);
}
