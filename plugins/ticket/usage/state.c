#include "config.h"

#include "usage/state.h"

#include <endian.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "host/compat.h"
#include "host/disk.h"
#include "host/idmap.h"

#define OWN_NAME "priority_ticket_state"
#define OWN_MAGIC 0x5449434b45545354U /* "TICKETST" */
/* Format 2 has one more word before the checksum, the stamp's undecayed_secs.
 * It is written only while that is not 0. */
#define OWN_FORMAT 1
#define OWN_FORMAT_UNDECAYED 2
#define OWN_MAX_BYTES ((size_t)1 << 31)
#define SHARED_NAME "priority_last_decay_ran"

/* Two controllers' clocks may differ by this much. */
#define SKEW_SECS 60

/* A reboot or a takeover that seems to take longer may be a wrong clock. */
#define LONGEST_BELIEVED_GAP_SECS 3600

/* After these words come the usage and a checksum of all before it. */
enum word {
	AT_MAGIC,
	AT_FORMAT,
	AT_CLOSED,
	AT_CHARGED,
	AT_LAST_RESET,
	AT_RESET_CHECKED,
	AT_BOOT_ID,
	AT_CLOCK_OFFSET,
	AT_DOUBT_SECS,
	AT_DOUBT_ENDS,
	HEAD_WORDS,
};
_Static_assert(HEAD_WORDS == STATE_USAGE_AT, "the usage follows the head");

uint64_t state_word(const struct state *state, size_t at)
{
	return at < state->count ? be64toh(state->words[at]) : 0;
}

double state_real(const struct state *state, size_t at)
{
	uint64_t word = state_word(state, at);
	double value;

	memcpy(&value, &word, sizeof(value));
	return value;
}

void state_clear(struct state *state)
{
	free(state->words);
	*state = (struct state){ 0 };
}

void state_begin(struct state *state, const struct stamp *stamp, bool closed)
{
	state->count = 0;
	state->failed = false;
	state->undecayed_secs = stamp->undecayed_secs;
	state_put(state, OWN_MAGIC);
	state_put(state,
		  stamp->undecayed_secs ? OWN_FORMAT_UNDECAYED : OWN_FORMAT);
	state_put(state, closed);
	state_put(state, (uint64_t)stamp->charged.wall);
	state_put(state, (uint64_t)stamp->last_reset);
	state_put(state, (uint64_t)stamp->reset_checked);
	state_put(state, 0); /* the boot id, read later with no lock held */
	state_put_real(state, stamp->charged.offset_secs);
	state_put(state, (uint64_t)stamp->doubt_secs);
	state_put_real(state, stamp->doubt_ends);
}

static uint64_t checksum(const struct state *state)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < state->count; i++)
		sum = idmap_mix(sum, state_word(state, i));
	return sum;
}

void state_write(struct state *state, const char *folder)
{
	uint64_t shared[2];

	if (state->undecayed_secs)
		state_put(state, (uint64_t)state->undecayed_secs);
	if (!state->failed) {
		state->words[AT_BOOT_ID] = htobe64(clock_boot_id());
		state_put(state, checksum(state));
	}
	if (state->failed) {
		say_error("out of memory: usage is not saved");
		return;
	}
	shared[0] = state->words[AT_CHARGED];
	shared[1] = state->words[AT_LAST_RESET];
	/* Ours first: a later shared stamp means that another plugin ran. */
	if (disk_replace(folder, OWN_NAME, state->words,
			 state->count * sizeof(*state->words)))
		say_error("cannot save %s/" OWN_NAME ": %m", folder);
	if (disk_replace(folder, SHARED_NAME, shared, sizeof(shared)))
		say_error("cannot save %s/" SHARED_NAME ": %m", folder);
}

static void take_undecayed(struct state *state)
{
	if (state_word(state, AT_FORMAT) != OWN_FORMAT_UNDECAYED)
		return;
	state->undecayed_secs = (time_t)state_word(state, state->count - 1);
	state->count--;
}

/* False, with a message unless it is merely missing, if it is of no use. */
static bool read_own(struct state *state, const char *folder)
{
	char path[PATH_MAX];
	size_t length = 0;
	uint64_t sum;

	state->words = (uint64_t *)disk_read(disk_path(path, folder, OWN_NAME),
					     OWN_MAX_BYTES, &length);
	if (!state->words) {
		if (errno != ENOENT)
			say_error("cannot read %s: %m", path);
		return false;
	}
	state->count = state->room = length / sizeof(*state->words);
	if (state_word(state, AT_MAGIC) == OWN_MAGIC &&
	    state_word(state, AT_FORMAT) > OWN_FORMAT_UNDECAYED) {
		say_error("%s is of a later format; ignoring it", path);
		return false;
	}
	if (state->count > HEAD_WORDS) {
		sum = state_word(state, state->count - 1);
		state->count--;
		if (state_word(state, AT_MAGIC) == OWN_MAGIC &&
		    sum == checksum(state)) {
			take_undecayed(state);
			return true;
		}
	}
	say_error("%s is damaged; ignoring it", path);
	return false;
}

/* A big-endian time at an offset: -1 if the file is too short or unreadable,
 * 0 if it is missing. */
static time_t read_time(const char *folder, const char *name, size_t offset)
{
	char path[PATH_MAX];
	uint64_t word = UINT64_MAX;
	size_t length = 0;
	char *data = disk_read(disk_path(path, folder, name),
			       offset + sizeof(word), &length);

	if (!data && errno == ENOENT)
		return 0;
	if (data && length == offset + sizeof(word))
		memcpy(&word, data + offset, sizeof(word));
	free(data);
	return (time_t)be64toh(word);
}

static struct stamp own_stamp(const struct state *state, time_t now)
{
	uint64_t boot_id = clock_boot_id();
	struct stamp stamp = {
		.charged = { (time_t)state_word(state, AT_CHARGED), NAN },
		.last_reset = (time_t)state_word(state, AT_LAST_RESET),
		.reset_checked = (time_t)state_word(state, AT_RESET_CHECKED),
		.doubt_secs = (time_t)state_word(state, AT_DOUBT_SECS),
		.doubt_ends = clock_steady_secs() + DOUBT_SECS,
		.undecayed_secs = state->undecayed_secs,
	};
	double offset = state_real(state, AT_CLOCK_OFFSET);

	if (boot_id && boot_id == state_word(state, AT_BOOT_ID) &&
	    (double)stamp.charged.wall - offset <= clock_steady_secs()) {
		stamp.charged.offset_secs = offset;
		stamp.doubt_ends = state_real(state, AT_DOUBT_ENDS);
	} else if (stamp.charged.wall > now + SKEW_SECS) {
		say_error(
			"the last pass lies in the future; going on from now");
		stamp.doubt_secs += now - stamp.charged.wall;
		stamp.charged.wall = now;
	}
	stamp.decayed = stamp.charged.wall;
	return stamp;
}

/* The stamp for the usage that Slurm saved at a time (0 if unknown), given the
 * shared stamp (0 if there is none to believe). */
static struct stamp slurm_stamp(const char *folder, time_t shared, time_t saved,
				time_t now)
{
	time_t last_reset = read_time(folder, SHARED_NAME, sizeof(uint64_t));
	struct stamp stamp = { .decayed = shared ? shared : now };

	/* A stamp later than the usage is what a crash leaves of multifactor.
	 */
	stamp.charged.wall =
		shared && (!saved || shared < saved) ? shared : saved;
	stamp.charged.offset_secs = NAN;
	stamp.reset_checked = stamp.decayed;
	stamp.last_reset = shared && last_reset > 0 && last_reset <= now
				   ? last_reset
				   : now;
	return stamp;
}

/* slurmctld saves usage by itself, and the last pass is never long before. */
static time_t oldest_sound_stamp(const struct policy *policy, time_t saved,
				 time_t now)
{
	const time_t hour = 3600, year = hour * 24 * 365;

	if (saved <= 0 || saved > now + SKEW_SECS)
		return MAX(1, now - year);
	return MAX(1, saved - 2 * (time_t)policy->calc_period_secs - hour);
}

/* Whether slurmctld has saved usage so long after our file that another plugin
 * must have done the accounting then. */
static bool is_superseded(const struct state *state,
			  const struct policy *policy, time_t saved)
{
	time_t gap = state_word(state, AT_CLOSED)
			     ? 0
			     : (time_t)policy->calc_period_secs;

	return saved - gap - SKEW_SECS > (time_t)state_word(state, AT_CHARGED);
}

/* Across a reboot or a takeover there is no steady clock to tell a long outage
 * from a clock that is ahead. So the gap has to stand for a day, as a jump
 * does, before it resets or decays usage. */
static void doubt_long_gap(struct stamp *stamp, const struct policy *policy,
			   time_t now)
{
	time_t gap = now - stamp->decayed;

	if (!isnan(stamp->charged.offset_secs) ||
	    gap <= LONGEST_BELIEVED_GAP_SECS + (time_t)policy->calc_period_secs)
		return;
	say_error(
		"the last pass seems to lie %lld s back; in case the clock is "
		"wrong, usage decays or is reset for that time only when the "
		"clock has stood for a day",
		(long long)gap);
	stamp->doubt_secs += gap;
	stamp->doubt_ends = clock_steady_secs() + DOUBT_SECS;
	stamp->undecayed_secs += gap;
	stamp->gap_in_doubt = true;
	stamp->decayed = now;
}

void state_read(struct state *state, const struct settings *settings,
		struct stamp *stamp)
{
	const char *folder = settings->state_folder;
	time_t now = time(NULL);
	time_t shared = read_time(folder, SHARED_NAME, 0);
	time_t saved = read_time(folder, "assoc_usage", sizeof(uint16_t));
	time_t oldest = oldest_sound_stamp(&settings->policy, saved, now), own;
	bool is_ours;

	saved = MAX(0, MIN(saved, now));
	state_clear(state);
	own = read_own(state, folder) ? (time_t)state_word(state, AT_CHARGED)
				      : 0;
	if (shared && shared != own &&
	    (shared < oldest || shared > now + SKEW_SECS)) {
		say_error("%s/" SHARED_NAME " is damaged or holds an absurd "
			  "time; ignoring it",
			  folder);
		shared = 0;
	}
	if (!shared && is_superseded(state, &settings->policy, saved))
		own = 0;
	is_ours = own >= oldest && own >= shared;
	*stamp = is_ours ? own_stamp(state, now)
			 : slurm_stamp(folder, shared >= oldest ? shared : 0,
				       saved, now);
	doubt_long_gap(stamp, &settings->policy, now);
	if (!is_ours || state_word(state, AT_CLOSED))
		state_clear(state);
}
