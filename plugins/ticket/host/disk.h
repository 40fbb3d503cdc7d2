/* Whole files. Failures return NULL or -1 and set errno. */
#ifndef TICKET_HOST_DISK_H
#define TICKET_HOST_DISK_H

#include <limits.h>
#include <stddef.h>

/* FOLDER/NAME. A path that is too long becomes one that cannot be opened. */
const char *disk_path(char path[PATH_MAX], const char *folder,
		      const char *name);

/* Up to limit bytes from the start of a regular file and a NUL, for free(). */
char *disk_read(const char *path, size_t limit, size_t *length);

/* After a crash at any moment the file has the old content or the new. */
int disk_replace(const char *folder, const char *name, const void *data,
		 size_t length);

#endif
