/* Testing a job against its chain of limits, and counting its use. */
#include "config.h"

#include "core/limits/book_private.h"

#include <math.h>
#include <string.h>

#include "core/decay.h"
#include "util/array.h"
#include "util/units.h"

/* Slurm plans a job without a time limit as if it took a year. */
#define LONGEST_SECS (365 * DAY_SECS)

/* What sums of fractions may fall short of a whole minute by. */
#define SLACK_MINS 1e-6

static double spent_mins(const struct limit_counter *counter, double now)
{
	double secs = now - counter->spent_time, kept;

	if (!(secs > 0))
		return counter->spent_mins;
	kept = decay_factor(counter->half_life_secs, secs);
	return counter->spent_mins * kept +
	       counter->rate / MINUTE_SECS *
		       (kept < 1 ? secs * (kept - 1) / log(kept) : secs);
}

static double run_mins(const struct limit_book *book,
		       const struct limit_counter *counter, double now)
{
	if (counter->recorded && !(now > book->opening_time))
		return counter->opening_run_mins;
	return fmax(counter->due - counter->rate * now, 0) / MINUTE_SECS;
}

static bool counts_nodes(const struct limit_book *book,
			 const struct limit_counter *counter)
{
	return counter->measure == USE_TRES && counter->tres == book->node_tres;
}

/* The nodes of an ask on which none of a counter's jobs is. */
static double new_nodes(const struct limit_counter *counter,
			const struct limit_ask *ask)
{
	double count = 0;

	for (size_t i = 0; i < ask->node_count; i++)
		count += ask->nodes[i] >= counter->node_room ||
			 !counter->node_jobs[ask->nodes[i]];
	return count;
}

static double requested(const struct limit_book *book,
			const struct limit_link *link,
			const struct limit_ask *ask)
{
	double amount =
		link->tres < 0 ? 1 : tres_list_get(&ask->tres, link->tres);

	switch (limit_types[link->kind].measure) {
	case USE_JOB_NODES:
		return tres_list_get(&ask->tres, book->node_tres);
	case USE_JOB_TRES_PER_NODE:
		return floor(
			amount /
			fmax(tres_list_get(&ask->tres, book->node_tres), 1));
	case USE_WALL:
	case USE_RUN_MINS:
	case USE_SPENT_MINS:
	case USE_JOB_WALL:
	case USE_JOB_TRES_MINS:
		if (amount == 0 || link->time_scale == 0)
			return 0;
		return amount * floor(ceil(ask->time_limit_secs / MINUTE_SECS) *
				      link->time_scale);
	default:
		return amount;
	}
}

/* An allocation: without "safe" any job may start until it is spent. */
static enum limit_fit fit_allocation(const struct limit_standing *s, bool safe)
{
	if (s->kind != LIMIT_GRP_WALL && !(s->requested > 0))
		return FITS_NOW;
	if (s->allowed <= 0 || (safe && s->requested > s->allowed))
		return FITS_NEVER;
	return s->used >= s->allowed ||
			       (safe && s->used + s->promised + s->requested >
						s->allowed)
		       ? FITS_LATER
		       : FITS_NOW;
}

static void stand_shared(const struct limit_book *book,
			 const struct limit_link *link,
			 const struct limit_ask *ask, double now,
			 struct limit_standing *s)
{
	const struct limit_counter *counter = link->counter;
	double added = s->requested;

	s->counter = counter->number;
	s->recorded = counter->recorded;
	if (counter->measure == USE_WALL) {
		s->used = floor(spent_mins(counter, now) + SLACK_MINS);
		s->fit = fit_allocation(s, book->safe);
		return;
	}
	if (counter->measure == USE_SPENT_MINS) {
		s->used =
			link->minutes_free
				? 0
				: floor(spent_mins(counter, now) + SLACK_MINS);
		if (book->safe && !link->minutes_free)
			s->promised = floor(run_mins(book, counter, now) +
					    SLACK_MINS);
		s->fit = fit_allocation(s, book->safe);
		return;
	}
	s->used = counter->measure != USE_RUN_MINS ? counter->held
		  : link->minutes_free
			  ? 0
			  : floor(run_mins(book, counter, now) + SLACK_MINS);
	if (ask->nodes && counts_nodes(book, counter))
		added = new_nodes(counter, ask);
	if (s->requested > s->allowed)
		s->fit = FITS_NEVER;
	else if (added > 0 && s->used + added > s->allowed)
		s->fit = FITS_LATER;
}

static struct limit_standing stand(const struct limit_book *book,
				   const struct limit_link *link,
				   const struct limit_ask *ask, double now)
{
	struct limit_standing s = {
		.kind = link->kind,
		.tres = link->tres,
		.owner_kind = link->owner_kind,
		.owner = link->owner,
		.allowed = link->allowed,
		.used = NAN,
		.requested = requested(book, link, ask),
		.counter = -1,
	};

	if (link->counter)
		stand_shared(book, link, ask, now, &s);
	else if (limit_types[link->kind].is_minimum ? s.requested < s.allowed
						    : s.requested > s.allowed)
		s.fit = FITS_NEVER;
	return s;
}

enum limit_fit limit_test(struct limit_chain *chain,
			  const struct limit_ask *ask, double now,
			  struct limit_standing *stop)
{
	enum limit_fit worst = FITS_NOW;

	for (size_t i = chain->first_stopper;
	     i < chain->link_count && worst != FITS_NEVER; i++) {
		struct limit_standing standing =
			stand(chain->book, &chain->links[i], ask, now);

		if (standing.fit <= worst)
			continue;
		worst = standing.fit;
		if (stop)
			*stop = standing;
	}
	return worst;
}

size_t limit_chain_count(const struct limit_chain *chain)
{
	return chain->link_count;
}

struct limit_standing limit_chain_standing(struct limit_chain *chain, size_t i,
					   const struct limit_ask *ask,
					   double now)
{
	static const struct limit_ask nothing = { .tres.complete = true };

	return stand(chain->book, &chain->links[i], ask ? ask : &nothing, now);
}

bool limit_chain_is_free(const struct limit_chain *chain)
{
	return !chain->link_count && !chain->counter_count;
}

bool limit_chain_is_timed(const struct limit_chain *chain)
{
	return chain->timed;
}

bool limit_chain_feeds(const struct limit_chain *chain, int counter)
{
	for (size_t i = 0; i < chain->counter_count; i++)
		if (chain->counters[i]->number == counter)
			return true;
	return false;
}

bool limit_book_counts_node(const struct limit_book *book, int number,
			    size_t node)
{
	const struct limit_counter *counter = book->numbered[number];

	return node < counter->node_room && counter->node_jobs[node];
}

static int make_node_room(struct limit_counter *counter,
			  const struct limit_ask *ask)
{
	size_t had = counter->node_room, needed = had;

	for (size_t i = 0; i < ask->node_count; i++)
		if (ask->nodes[i] >= needed)
			needed = ask->nodes[i] + 1;
	if (needed == had)
		return 0;
	if (ARRAY_RESERVE(counter->node_jobs, counter->node_room, needed) < 0)
		return -1;
	memset(counter->node_jobs + had, 0,
	       (counter->node_room - had) * sizeof(uint32_t));
	return 0;
}

/* Put a job on its nodes or take it off. Returns how many it has to itself. */
static double move_nodes(struct limit_counter *counter,
			 const struct limit_ask *ask, int sign)
{
	double alone = 0;

	for (size_t i = 0; i < ask->node_count; i++) {
		uint32_t *jobs = &counter->node_jobs[ask->nodes[i]];

		alone += sign > 0 ? (*jobs)++ == 0 : --*jobs == 0;
	}
	return alone;
}

/* A job that starts (sign 1) or ends (-1). */
struct booking {
	const struct limit_ask *ask;
	double start_time, now;
	int sign;
	bool found; /* it is part of what was recorded */
};

static int book_counter(const struct limit_chain *chain,
			struct limit_counter *counter, const struct booking *b)
{
	double amount = counter->tres < 0
				? 1
				: tres_list_get(&b->ask->tres, counter->tres);
	double rate = b->sign * amount * chain->usage_factor;

	if (!(amount > 0))
		return 0;
	if (counter->measure == USE_JOBS || counter->measure == USE_TRES) {
		if (b->ask->nodes && counts_nodes(chain->book, counter)) {
			if (make_node_room(counter, b->ask) < 0)
				return -1;
			amount = move_nodes(counter, b->ask, b->sign);
		}
		if (!(b->found && counter->recorded))
			counter->held =
				fmax(counter->held + b->sign * amount, 0);
		return 0;
	}
	counter->spent_mins = spent_mins(counter, b->now);
	counter->spent_time = b->now;
	counter->rate += rate;
	counter->due += rate * (b->start_time +
				fmin(b->ask->time_limit_secs, LONGEST_SECS));
	if (b->sign > 0)
		counter->running++;
	else if (counter->running && --counter->running == 0)
		counter->rate = counter->due = 0;
	return 0;
}

static int book_job(struct limit_chain *chain, struct booking booking)
{
	for (size_t i = 0; i < chain->counter_count; i++)
		if (chain->counters[i]->measure >= USE_JOBS &&
		    book_counter(chain, chain->counters[i], &booking) < 0)
			return -1;
	return 0;
}

int limit_job_start(struct limit_chain *chain, const struct limit_ask *ask,
		    double start_time, double now)
{
	return book_job(chain, (struct booking){ ask, start_time, now, 1 });
}

void limit_job_end(struct limit_chain *chain, const struct limit_ask *ask,
		   double start_time, double now)
{
	book_job(chain, (struct booking){ ask, start_time, now, -1 });
}

int limit_book_find_running(struct limit_chain *chain,
			    const struct limit_ask *ask, double start_time)
{
	return book_job(chain,
			(struct booking){ ask, start_time,
					  chain->book->opening_time, 1, true });
}

void limit_count_jobs(struct limit_chain *chain, enum limit_measure measure,
		      double jobs, bool only_unrecorded)
{
	for (size_t i = 0; i < chain->counter_count; i++) {
		struct limit_counter *counter = chain->counters[i];

		if (counter->measure == measure &&
		    !(only_unrecorded && counter->recorded))
			counter->held = fmax(counter->held + jobs, 0);
	}
}

double limit_room(struct limit_chain *chain, enum limit_stage stage,
		  struct limit_standing *stop)
{
	double room = INFINITY;

	for (size_t i = 0; i < chain->first_stopper; i++) {
		const struct limit_link *link = &chain->links[i];

		if (limit_types[link->kind].stage != stage ||
		    link->allowed - link->counter->held >= room)
			continue;
		room = link->allowed - link->counter->held;
		if (stop)
			*stop = limit_chain_standing(chain, i, NULL, NAN);
	}
	return fmax(room, 0);
}

void limit_book_reset(struct limit_book *book, double now)
{
	for (size_t i = 0; i < book->counter_count; i++)
		if (!book->numbered[i]->never_resets) {
			book->numbered[i]->spent_mins = 0;
			book->numbered[i]->spent_time = now;
		}
	book->was_reset = true;
}
