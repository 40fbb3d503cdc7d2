/* A history as text, as JSON and as a page. */
#ifndef CMD_HISTORY_ANSWER_H
#define CMD_HISTORY_ANSWER_H

#include "cmd/history/history.h"
#include "render/output/notes.h"
#include "render/output/prose.h"
#include "render/page/page.h"

void history_print(struct output *out, const struct history *history);
void history_json(struct output *out, const struct history *history);
void history_page(struct page *page, const struct history *history);

/* What the three share. */

/* The opening sentences: on the period, and on the moment of --at. */
void history_lead(struct prose *lead, const struct history *history);
void history_past_lead(struct prose *lead, const struct history *history);
void history_notes(struct notes *notes, const struct history *history);

/* "got its share", and so on; NULL if unknown. */
const char *history_verdict_words(enum share_verdict verdict);

/* "billing", "GPU-hours" or "CPU-hours" */
const char *history_unit_words(enum share_unit unit);

/* Whether a top-level association is one to speak of. */
bool history_is_party(const struct history *history, int row);

/* Which columns a table has. */
enum {
	HISTORY_SHARES = 1 << 0,
	HISTORY_HOURS = 1 << 1,
	HISTORY_WAITS = 1 << 2,
};

void history_table(struct output *out, const struct history *history,
		   unsigned parts);
void history_past_table(struct output *out, const struct history *history);

#endif
