/* A pass: account for usage, copy, score, publish. Called with no lock held,
 * from one thread at a time. */
#ifndef TICKET_PASS_H
#define TICKET_PASS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "copy/job_copy.h"
#include "publish/published.h"
#include "score/guard_pass.h"
#include "host/crew.h"
#include "score/guard_history.h"
#include "score/reuse.h"
#include "score/job_scan.h"
#include "host/settings.h"
#include "timing.h"

enum pass_kind {
	PASS_RANKING, /* leaves usage alone */
	PASS_FULL,
	PASS_RESTART, /* a full one after a start or a reconfiguration */
};

/* What is kept from one pass to the next. It starts cleared. */
struct pass {
	struct settings settings;
	struct job_scan roster;
	struct job_copy batch;
	struct reuse reuse;
	struct pass_result draft;
	struct guard_history lifts;
	struct guard_pass contest;
	struct crew crew;
	struct timing timing;
	bool side;    /* of the cards, as last published */
	bool guarded; /* a priority may still hold a lift */

	/* Of the tree that was last published. */
	uint64_t fingerprint;
	size_t assoc_count;
};

/* Returns false when a ranking pass ought to follow: this one failed, or was
 * overtaken by events. */
bool pass_run(struct pass *pass, enum pass_kind kind);

/* Whether a lifted job has started or stopped qualifying. */
bool pass_lifts_ended(struct pass *pass);

/* Charge usage up to now, and close the books. */
void pass_settle(struct pass *pass);

void pass_clear(struct pass *pass);

#endif
