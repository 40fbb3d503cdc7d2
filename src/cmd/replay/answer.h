/* sticket replay: do these numbers follow from this tree?
 *
 * The work is the fit's. command.c loads the input, with --set and --policy as
 * facts, and hands struct replay (fit/replay.h) to these parts:
 *
 *   answer.c   the verdict in words, and which settings to show
 *   meaning.c  what the tree means for those who wait
 *   queue.c    what the priorities mean, where the tree adds nothing
 *   tables.c   recorded beside recomputed
 *   notes.c    what is odd about the input, and what else to ask for
 *   json.c     all of that as one object */
#ifndef CMD_REPLAY_ANSWER_H
#define CMD_REPLAY_ANSWER_H

#include <stddef.h>

#include "fit/replay.h"
#include "render/output/notes.h"
#include "render/output/out_json.h"
#include "render/output/output.h"

/* The most users or jobs that one sentence names. */
#define NAMED_MAX 4

void replay_render(struct output *out, const struct replay *replay);

/* The parts of it. Prose goes to the open array of to->json if there is one. */

/* The verdict in words. */
void replay_say_verdict(struct notes *to, const struct replay *replay);

/* What the figures mean for those who wait. */
void replay_say_why(struct notes *to, const struct replay *replay);

/* Two parts of that: priorities that wrapped around, and why the first job is
 * first. */
void replay_say_wrapped(struct notes *to, const struct replay *replay);
void replay_say_queue(struct notes *to, const struct replay *replay);

/* What is odd about the input, and what was inferred from it. */
void replay_say_notes(struct notes *to, const struct replay *replay);

/* The commands whose output would let more be checked. */
void replay_say_wants(struct notes *to, const struct replay *replay);

/* A paragraph. With -P it is dropped. */
void replay_say(struct notes *to, const char *format, ...) PRINTF_LIKE(2, 3);

/* A quirk's name in JSON, and its sentence. */
const char *quirk_id(enum quirk quirk);
const char *quirk_message(enum quirk quirk);

/* A setting that bears on the figures. */
struct fitted_setting {
	const char *name;
	char value[POLICY_TEXT_MAX + 1];
	enum basis basis;
	struct bounds
		bounds; /* of the values that fit; unknown unless inferred */
};

/* Each in turn, from *cursor = 0; false after the last. */
bool replay_next_setting(const struct replay *replay, size_t *cursor,
			 struct fitted_setting *setting);

/* Whether anything in the input tells or tests the algorithm. */
bool replay_knows_algorithm(const struct replay *replay);

void replay_print_tables(struct output *out, const struct replay *replay);
void replay_json(struct output *out, const struct replay *replay);

#endif
