/* The state files: ours, which holds usage and its time stamp together, and the
 * stamp that we share with priority/multifactor. */
#ifndef TICKET_USAGE_STATE_H
#define TICKET_USAGE_STATE_H

#include <endian.h>
#include <string.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

#include "util/array.h"
#include "host/clock.h"
#include "host/settings.h"

/* A clock that has jumped must stand for this long before it resets usage. */
#define DOUBT_SECS (24 * 60 * 60)

/* How far the accounting has got. */
struct stamp {
	struct clock_reading charged; /* jobs are charged up to here */
	time_t decayed;               /* the usage is decayed up to here */
	time_t last_reset;
	time_t reset_checked; /* no reset is due up to here */
	/* Clock jumps that resets do not believe yet, and the steady time from
	 * which they will. */
	time_t doubt_secs;
	double doubt_ends;
	/* The part of them that may have been an outage: usage decays for it
	 * once it is believed. */
	time_t undecayed_secs;
	bool gap_in_doubt; /* such an outage follows charged */
};

/* The content of our file, as big-endian words. It starts zeroed. */
struct state {
	uint64_t *words;
	size_t count, room;
	time_t undecayed_secs;
	bool failed; /* memory ran out */
};

/* The word at which the usage begins. */
#define STATE_USAGE_AT 10

/* Start again with a stamp. closed says that Slurm's own files hold the usage
 * as it was at the stamp; otherwise the caller appends it. */
void state_begin(struct state *state, const struct stamp *stamp, bool closed);

static inline void state_put(struct state *state, uint64_t word)
{
	if (state->count == state->room &&
	    array_reserve(&state->words, &state->room, state->count + 1,
			  sizeof(word)))
		state->failed = true;
	else
		state->words[state->count++] = htobe64(word);
}

static inline void state_put_real(struct state *state, double value)
{
	uint64_t word;

	memcpy(&word, &value, sizeof(word));
	state_put(state, word);
}

/* Past the end these give 0. */
uint64_t state_word(const struct state *state, size_t at);
double state_real(const struct state *state, size_t at);

/* Write both files; a failure is logged. */
void state_write(struct state *state, const char *folder);

/* Find the stamp to go on from, whatever the files hold. After a crash, state
 * is left with the usage that belongs to the stamp; otherwise it is empty, and
 * the usage that Slurm has loaded stands. */
void state_read(struct state *state, const struct settings *settings,
		struct stamp *stamp);

void state_clear(struct state *state);

#endif
