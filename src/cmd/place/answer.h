/* Showing a placement of tasks, and the study of the algorithms. */
#ifndef CMD_PLACE_ANSWER_H
#define CMD_PLACE_ANSWER_H

#include "cmd/place/place.h"
#include "cmd/place/study.h"
#include "read/logs/task_times.h"
#include "render/output/output.h"
#include "render/page/page.h"

struct place_view {
	const struct task_times *times;
	const struct place_problem *problem;
	const struct placement *result;
};

/* "cpu" or "gpu". */
const char *place_kind_name(enum place_kind kind);

void render_placement(struct output *out, const struct place_view *view);
void render_placement_page(struct page *page, const struct place_view *view);

/* Write the names of one kind's tasks, one a line, in the order of starting. */
int render_task_list(const char *path, const struct place_view *view,
		     enum place_kind kind, struct diag *err);

/* Say which steps of the algorithms are not the published ones. */
void render_place_provenance(struct output *out);

void render_place_study(struct output *out, const struct place_study *study);
void render_place_study_page(struct page *page,
			     const struct place_study *study);

#endif
