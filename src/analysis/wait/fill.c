#include "config.h"

#include "analysis/wait/fill.h"

#include <math.h>

#include "analysis/wait/wait_private.h"
#include "util/array.h"
#include "util/compare.h"

static struct limit_fill fill_of(const struct waits *waits,
				 struct limit_standing limit,
				 const char *account, const char *user)
{
	enum limit_scope scope = limit_types[limit.kind].scope;
	struct limit_fill fill = { limit, waits_owner_name(waits, &limit) };

	if (limit.counter >= 0 && (scope == SCOPE_USER || scope == SCOPE_ASSOC))
		fill.user = user;
	if (limit.counter >= 0 &&
	    (scope == SCOPE_ACCOUNT || scope == SCOPE_ASSOC))
		fill.account = account;
	obstacle_doubt_use(waits, &fill.limit);
	fill.fraction = limit.allowed > 0
				? (fill.limit.used + fill.limit.promised) /
					  limit.allowed
				: NAN;
	return fill;
}

static int append(struct limit_fills *fills, struct limit_fill fill)
{
	return ARRAY_PUSH(fills->items, fills->count, fills->room, fill);
}

static bool is_same(const struct limit_standing *a,
		    const struct limit_standing *b)
{
	return a->kind == b->kind && a->tres == b->tres &&
	       a->owner_kind == b->owner_kind && a->owner == b->owner &&
	       a->counter == b->counter && a->allowed == b->allowed;
}

static bool is_stopped(const struct waits *waits, size_t row)
{
	return waits->best[row] == row && waits->rows[row].gate == GATE_OPEN &&
	       waits->rows[row].sight != SIGHT_NONE;
}

int limit_fills_add(struct waits *waits, const char *account, const char *user,
		    int partition, int qos, struct limit_fills *fills)
{
	struct limit_chain *chain =
		limit_book_chain(waits->book, account, user, partition, qos);

	for (size_t i = 0; chain && i < limit_chain_count(chain); i++) {
		struct limit_fill fill = fill_of(
			waits, limit_chain_standing(chain, i, NULL, waits->now),
			account, user);
		size_t at = 0;

		while (at < fills->count &&
		       !is_same(&fills->items[at].limit, &fill.limit))
			at++;
		if (at < fills->count)
			continue;
		for (size_t row = 0; row < waits->model->job_count; row++)
			fill.waiting +=
				is_stopped(waits, row) &&
				is_same(&waits->rows[row].limit, &fill.limit);
		if (append(fills, fill) < 0)
			return -1;
	}
	return chain ? 0 : -1;
}

/* While all are gathered, a fill stands at the number of its counter. */
static int gather(struct waits *waits, struct limit_chain *chain,
		  const char *account, const char *user,
		  struct limit_fills *fills)
{
	for (size_t i = 0; chain && i < limit_chain_count(chain); i++) {
		struct limit_standing limit =
			limit_chain_standing(chain, i, NULL, waits->now);

		while ((int)fills->count <= limit.counter)
			if (append(fills, (struct limit_fill){ 0 }) < 0)
				return -1;
		if (limit.counter >= 0 && !fills->items[limit.counter].owner)
			fills->items[limit.counter] =
				fill_of(waits, limit, account, user);
	}
	return chain ? 0 : -1;
}

static int by_fullness(const void *left, const void *right)
{
	const struct limit_fill *a = left, *b = right;
	int order = compare_numbers(b->fraction, a->fraction);

	return order ? order : a->limit.counter - b->limit.counter;
}

int limit_fills_all(struct waits *waits, struct limit_fills *fills)
{
	const struct limits *limits = waits->snapshot->limits;
	const struct model *model = waits->model;
	size_t kept = 0;

	for (size_t i = 0; limits && i < model->job_count; i++) {
		int counter = waits->rows[i].limit.counter;

		if (model->jobs[i].phase != PHASE_FINISHED &&
		    gather(waits, waits->state->chains[i],
			   model->jobs[i].account, model->jobs[i].user,
			   fills) < 0)
			return -1;
		if (is_stopped(waits, i) && counter >= 0)
			fills->items[counter].waiting++;
	}
	for (size_t i = 0; limits && i < limits->owner_count; i++) {
		const struct limit_owner *owner = &limits->owners[i];

		if (owner->kind == OWNER_ASSOC && owner->limit_count &&
		    gather(waits,
			   limit_book_chain(waits->book, owner->name,
					    owner->user, -1, -1),
			   owner->name, owner->user, fills) < 0)
			return -1;
	}
	for (size_t i = 0; i < fills->count; i++) {
		const struct limit_fill *fill = &fills->items[i];
		enum limit_scope scope = limit_types[fill->limit.kind].scope;

		if (fill->owner && (fill->user || scope == SCOPE_GROUP ||
				    scope == SCOPE_ACCOUNT))
			fills->items[kept++] = *fill;
	}
	fills->count = kept;
	ARRAY_SORT(fills->items, kept, by_fullness);
	return 0;
}

double limit_fill_rate(const struct waits *waits, const struct limit_fill *fill)
{
	const struct model *model = waits->model;
	double rate = 0;

	for (size_t i = 0; i < waits->state->running_count; i++) {
		size_t row = waits->state->running[i];
		const struct job *job = &model->jobs[row];
		double factor =
			job->qos >= 0 &&
					model->qoses[job->qos].usage_factor >= 0
				? model->qoses[job->qos].usage_factor
				: 1;

		if (limit_chain_feeds(waits->state->chains[row],
				      fill->limit.counter))
			rate += factor *
				(fill->limit.tres < 0
					 ? 1
					 : tres_list_get(&job->tres,
							 fill->limit.tres));
	}
	if (waits->knows_running)
		return rate;
	/* Slurm counts what hidden jobs hold, but not their UsageFactor. */
	return fill->limit.recorded
		       ? limit_use_get(&waits->snapshot->limits
						->owners[fill->limit.owner]
						.use,
				       fill->limit.tres < 0 ? USE_JOBS
							    : USE_TRES,
				       fill->limit.tres)
		       : NAN;
}
