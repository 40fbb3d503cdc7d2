/* The answer of sticket limits, in words, in tables and as JSON. */
#ifndef CMD_LIMITS_ANSWER_H
#define CMD_LIMITS_ANSWER_H

#include "cmd/limits/allowance.h"
#include "render/output/notes.h"
#include "render/output/output.h"
#include "render/output/prose.h"

void allowance_render(struct output *out, const struct allowance *allowance);

/* The rest is shared by the command's own source files. */
void allowance_word_lead(struct prose *lead, const struct allowance *allowance);
void allowance_notes(struct notes *notes, const struct allowance *allowance);
void allowance_json(struct output *out, const struct allowance *allowance);

/* "4 a100, 3 h100" */
void prose_gpus_held(struct prose *prose, const struct member *member);

#endif
