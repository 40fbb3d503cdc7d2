/* Limits, and amounts under them, in a researcher's words. */
#ifndef RENDER_OUTPUT_LIMIT_WORDS_H
#define RENDER_OUTPUT_LIMIT_WORDS_H

#include "analysis/wait/wait.h"
#include "render/output/notes.h"
#include "render/output/out_json.h"
#include "render/output/prose.h"

/* "8 GPUs", "1 a100 GPU", "64 GiB of memory" */
struct phrase word_tres(const struct model *model, int tres, double amount);

/* An amount in a limit's unit: that, or "3 jobs", "2 days", "500 GPU-hours". */
struct phrase word_limit_amount(const struct model *model,
				const struct limit_standing *limit,
				double amount);

/* "GPUs at once", "time of a job": what a limit bounds, for a table. */
struct phrase word_limit_subject(const struct model *model,
				 const struct limit_standing *limit);

/* "account vision", "user ada in account vision", "QOS short" */
void prose_limit_owner(struct prose *prose, const struct waits *waits,
		       const struct limit_standing *limit);

/* "account vision may hold 8 GPUs at once (GrpTRES)" */
void prose_limit(struct prose *prose, const struct waits *waits,
		 const struct limit_standing *limit);

/* "a QOS has a limit on the GPUs that each user may hold at once (...)" */
void prose_unseen_limit(struct prose *prose, const struct waits *waits,
			const struct limit_standing *limit);

/* The keys name, owner, owner_kind, tres, allowed, used and promised, into an
 * open object. */
void limit_json(struct out_json *json, const struct waits *waits,
		const struct limit_standing *limit);

/* "2026-03-01 14:05": in local time if the snapshot's times are absolute, and
 * else as its listings have them. */
struct phrase word_time(const struct snapshot *snapshot, double time);

/* A note on what PrivateData keeps from the user, if anything. */
void notes_on_privacy(struct notes *notes, const struct waits *waits);

#endif
