/* Writing the file that the user named. */
#ifndef RENDER_OUTPUT_FILE_H
#define RENDER_OUTPUT_FILE_H

#include <stddef.h>

#include "util/diag.h"

/* Give path these bytes, whole or not at all: a failure leaves what was there.
 * An existing file keeps its permissions, and a symbolic link its target. "-"
 * is standard output; a pipe or a device is written to, never replaced. A
 * file that the process has read is refused. */
int file_replace(const char *path, const char *bytes, size_t length,
		 struct diag *err);

#endif
