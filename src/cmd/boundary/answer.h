/* A starvation boundary as tables, as JSON and as charts. */
#ifndef CMD_BOUNDARY_ANSWER_H
#define CMD_BOUNDARY_ANSWER_H

#include "cmd/boundary/boundary.h"
#include "render/output/output.h"
#include "render/page/page.h"

/* By enum family, up to a NULL. */
extern const char *const family_names[];

/* In the output's format. */
void render_boundary(struct output *out, const struct boundary *boundary);
void render_boundary_json(struct output *out, const struct boundary *boundary);
void render_boundary_page(struct page *page, const struct boundary *boundary);

#endif
