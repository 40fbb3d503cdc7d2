#include "config.h"

#include "cmd/capture/folder.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FILE_PATH_MAX (PATH_MAX + NAME_MAX + 2)

static int check_empty(const char *path, struct diag *err)
{
	DIR *listing = opendir(path);
	const struct dirent *entry;
	bool empty = true;

	if (!listing)
		return diag_fail(err, "%s: %s", path, strerror(errno));
	while (empty && (entry = readdir(listing)))
		empty = !strcmp(entry->d_name, ".") ||
			!strcmp(entry->d_name, "..");
	closedir(listing);
	return empty ? 0
		     : diag_fail(err, "%s is not empty; name a new folder",
				 path);
}

int folder_begin(struct folder *folder, const char *path, bool owner_only,
		 struct diag *err)
{
	folder->path = path;
	folder->owner_only = owner_only;
	folder->count = 0;
	folder->made = mkdir(path, owner_only ? 0700 : 0777) == 0;
	if ((!folder->made && errno != EEXIST) ||
	    !realpath(path, folder->real)) {
		diag_set(err, "%s: %s", path, strerror(errno));
		folder_undo(folder);
		return -1;
	}
	if (!folder->made && check_empty(path, err) < 0)
		return -1;
	/* This fails in another's folder, where the files' own mode must do. */
	if (owner_only)
		chmod(path, 0700);
	return 0;
}

static void remove_last(struct folder *folder)
{
	char path[FILE_PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", folder->real,
		 folder->names[--folder->count]);
	unlink(path);
}

void folder_undo(struct folder *folder)
{
	while (folder->count)
		remove_last(folder);
	if (folder->made)
		rmdir(folder->path);
}

int stream_close(FILE *stream, const char *path, struct diag *err)
{
	bool lost = ferror(stream);

	if (fclose(stream) != 0 || lost)
		return diag_fail(err, "cannot write %s: %s", path,
				 strerror(errno));
	return 0;
}

int folder_add(struct folder *folder, const char *name, bool keep_empty,
	       int (*fill)(FILE *, void *context, struct diag *), void *context,
	       struct diag *err)
{
	char path[FILE_PATH_MAX];
	FILE *stream;
	mode_t mask;
	bool empty;

	snprintf(path, sizeof(path), "%s/%s", folder->real, name);
	if (folder->count == FOLDER_FILES_MAX)
		return diag_fail(err, "%s: too many files", folder->path);
	mask = umask(0077);
	umask(folder->owner_only ? 0077 : mask);
	stream = fopen(path, "wxe");
	umask(mask);
	if (!stream)
		return diag_fail(err, "cannot write %s: %s", path,
				 strerror(errno));
	folder->names[folder->count++] = name;
	if (fill(stream, context, err) < 0) {
		fclose(stream);
		return -1;
	}
	empty = ftell(stream) == 0;
	if (stream_close(stream, path, err) < 0)
		return -1;
	if (empty && !keep_empty)
		remove_last(folder);
	return 0;
}
