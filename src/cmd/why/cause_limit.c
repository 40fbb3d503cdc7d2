/* The limit that stops a job: whose it is, who fills it, and what the job adds.
 */
#include "config.h"

#include "cmd/why/answer.h"

#include <math.h>
#include <string.h>

#include "render/output/limit_words.h"
#include "util/compare.h"

static enum limit_measure measure_of(const struct telling *t)
{
	return limit_types[t->wait->limit.kind].measure;
}

static bool is_allocation(const struct telling *t)
{
	return measure_of(t) == USE_WALL || measure_of(t) == USE_SPENT_MINS;
}

static struct phrase word_amount_of(const struct telling *t, double amount)
{
	return word_limit_amount(t->model, &t->wait->limit, amount);
}

static bool request_counts(const struct telling *t)
{
	if (isnan(t->wait->limit.requested))
		return false;
	if (is_allocation(t))
		return t->why->waits->snapshot->limits->enforce & ENFORCE_SAFE;
	return measure_of(t) != USE_JOBS;
}

/* Whole cores and whole nodes can make a job larger than it asked to be. */
static void add_request(struct prose *prose, const struct telling *t)
{
	const struct limit_standing *limit = &t->wait->limit;
	enum limit_measure measure = measure_of(t);
	const char *verb = "asks for";

	if (measure == USE_RUN_MINS || measure == USE_SPENT_MINS ||
	    measure == USE_JOB_TRES_MINS)
		verb = "could use";
	else if (limit->tres >= 0 &&
		 limit->requested * (measure == USE_JOB_TRES_PER_NODE
					     ? t->job->nodes
					     : 1) >
			 tres_list_get(&t->job->tres, limit->tres))
		verb = "would be given";
	prose_add(prose, ", and the job %s %s%s", verb,
		  word_amount_of(t, limit->requested).text,
		  measure == USE_JOB_TRES_PER_NODE ? " on each" : "");
}

/* The part of the use that no job which is listed accounts for. */
static double unlisted_part(const struct telling *t)
{
	const struct job_rows_found *holders = &t->answer->holders;
	const struct limit_standing *limit = &t->wait->limit;
	double left = limit->used;

	if (measure_of(t) == USE_RUN_MINS)
		return holders->count ? NAN : left;
	for (size_t i = 0; i < holders->count; i++)
		left -= limit->tres < 0
				? 1
				: tres_list_get(
					  &t->model->jobs[holders->rows[i]]
						   .tres,
					  limit->tres);
	return left;
}

static void add_holders(struct prose *prose, const struct telling *t)
{
	const struct job_rows_found *holders = &t->answer->holders;
	bool unlisted = t->why->waits->jobs_hidden && !is_allocation(t) &&
			unlisted_part(t) > 0;

	if (!holders->count && !unlisted)
		return;
	prose_add(prose, is_allocation(t) ? " for " : " by ");
	why_word_jobs(prose, t, holders);
	if (unlisted)
		prose_add(prose, "%sjobs that you may not see",
			  holders->count ? " and by " : "");
}

static void add_use(struct prose *prose, const struct telling *t)
{
	const struct limit_standing *limit = &t->wait->limit;
	struct phrase used = word_amount_of(t, limit->used);
	bool one =
		!strncmp(used.text, "1 ", 2) || strstr(used.text, " of memory");

	if (isnan(limit->used)) {
		prose_add(prose, "how much of that is taken is %s",
			  t->why->waits->snapshot->seen & SEEN_LIVE
				  ? "hidden from you"
				  : "not in the input");
		return;
	}
	if (measure_of(t) == USE_JOBS)
		prose_add(prose, "%.0f place%s", limit->used, one ? "" : "s");
	else
		prose_add(prose, "%s", used.text);
	prose_add(prose, " %s %s", one ? "is" : "are",
		  is_allocation(t) ? "used up" : "taken");
	if (limit->promised > 0)
		prose_add(prose, " and %s set aside",
			  word_amount_of(t, limit->promised).text);
	if (!is_allocation(t) || limit->promised > 0)
		add_holders(prose, t);
}

void why_word_limit(struct prose *prose, const struct telling *t)
{
	const struct waits *waits = t->why->waits;
	const struct limit_standing *limit = &t->wait->limit;
	bool counts = request_counts(t);

	if (t->wait->sight == SIGHT_PRESUMED)
		prose_add(prose, "most likely ");
	if (limit->owner_kind == OWNER_QOS && limit->owner >= 0 &&
	    !compare_names(waits_owner_name(waits, limit),
			   partition_rules(t->model, t->job->partition)->qos))
		prose_add(prose, "in partition %s, ", why_partition(t));
	if (t->wait->sight == SIGHT_NAMED)
		prose_unseen_limit(prose, waits, limit);
	else
		prose_limit(prose, waits, limit);
	if (limit->counter >= 0 && limit->allowed > 0 &&
	    !(counts && limit->requested > limit->allowed)) {
		prose_add(prose, counts ? ", " : ", and ");
		add_use(prose, t);
	}
	if (counts)
		add_request(prose, t);
}
