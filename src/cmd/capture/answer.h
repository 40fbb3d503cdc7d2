/* What sticket capture says when it is done. */
#ifndef CMD_CAPTURE_ANSWER_H
#define CMD_CAPTURE_ANSWER_H

#include <stdbool.h>
#include <stddef.h>

#include "core/snapshot.h"
#include "render/output/output.h"

struct capture_summary {
	const char *folder;
	const char *key; /* NULL unless the names were replaced */
	bool verbatim;   /* the files are as Slurm printed them */
	const char *const *files;
	size_t file_count;
	size_t assoc_count, job_count, note_count;
};

/* Set the last three, before a fit adds to the snapshot. */
void capture_count(struct capture_summary *summary,
		   const struct snapshot *snapshot);

void render_capture(struct output *out, const struct capture_summary *summary,
		    const struct snapshot *snapshot);

#endif
