/* The starvation guard: which job of each partition is lifted, and how far. */
#ifndef CORE_SCORE_GUARD_H
#define CORE_SCORE_GUARD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/model.h"
#include "core/score/scorer.h"

/* A lifted job's priority, unless another is as high. A fixed figure keeps it
 * above jobs that arrive between passes, and fits sprio's SITE. */
#define GUARD_PRIORITY 2000000000U

bool guard_is_wide(const struct scorer *scorer, const struct job *job);

/* Whether the job is eligible, wide and has waited for long enough, by its own
 * clock and by its association's. */
bool guard_is_starved(const struct scorer *scorer, const struct job *job,
		      double now);

/* One pass: begin, offer every row, then adjust the priorities. */
struct guard;

struct guard *guard_create(size_t partition_count);
void guard_destroy(struct guard *guard);
void guard_begin(struct guard *guard);

/* row is the caller's number for this job in this partition. Among equally old
 * jobs the lower row wins. */
void guard_offer(struct guard *guard, const struct scorer *scorer,
		 const struct job *job, double now, size_t row,
		 uint32_t priority);

/* Whether a row is lifted in the partition, and which. */
bool guard_lifted(const struct guard *guard, int partition, size_t *row);

/* The row's priority after lifting. The others change only to make room at the
 * very top of the range. Leave a priority set by hand as it is. */
uint32_t guard_adjust(const struct guard *guard, int partition, size_t row,
		      uint32_t priority);

#endif
