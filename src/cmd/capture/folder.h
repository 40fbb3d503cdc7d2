/* A new folder of files, which appears whole or not at all. */
#ifndef CMD_CAPTURE_FOLDER_H
#define CMD_CAPTURE_FOLDER_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#include "util/diag.h"

#define FOLDER_FILES_MAX 16

struct folder {
	const char *path;
	char real[PATH_MAX]; /* absolute, and through no link */
	bool made;           /* it was not there before */
	bool owner_only;
	const char *names[FOLDER_FILES_MAX];
	size_t count;
};

/* The folder must be new or empty. With owner_only, nobody else can read it or
 * its files. */
int folder_begin(struct folder *folder, const char *path, bool owner_only,
		 struct diag *err);

/* Remove all that was made. */
void folder_undo(struct folder *folder);

/* Have fill write a file; it returns 0, or -1 with err set. An empty one is not
 * kept, unless keep_empty says so. name must outlive the folder. */
int folder_add(struct folder *folder, const char *name, bool keep_empty,
	       int (*fill)(FILE *, void *context, struct diag *), void *context,
	       struct diag *err);

/* Close a stream, and fail, naming path, if anything was lost. */
int stream_close(FILE *stream, const char *path, struct diag *err);

#endif
