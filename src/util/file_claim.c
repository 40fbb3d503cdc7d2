#include "config.h"

#include "util/file_claim.h"

#include <search.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct claim {
	dev_t device;
	ino_t inode;
	bool read, written;
};

static void *claims; /* for tsearch(); kept until the process ends */

static int compare_claims(const void *left, const void *right)
{
	const struct claim *a = left, *b = right;

	if (a->device != b->device)
		return a->device < b->device ? -1 : 1;
	return (a->inode > b->inode) - (a->inode < b->inode);
}

/* A claim that fails still counts, in case its caller carries on. */
static int claim(const struct stat *file, bool to_write, struct diag *err)
{
	struct claim *fresh, **found;

	if (!S_ISREG(file->st_mode))
		return 0;
	fresh = malloc(sizeof(*fresh));
	if (!fresh)
		return diag_no_memory(err);
	*fresh = (struct claim){ file->st_dev, file->st_ino };
	found = tsearch(fresh, &claims, compare_claims);
	if (!found || *found != fresh)
		free(fresh);
	if (!found)
		return diag_no_memory(err);
	(*found)->read |= !to_write;
	(*found)->written |= to_write;
	if ((*found)->read && (*found)->written)
		return diag_fail(err, "this file is an input, and will not be "
				      "overwritten; name another output");
	return 0;
}

int file_claim_input(int fd, struct diag *err)
{
	struct stat file;

	return fstat(fd, &file) < 0 ? 0 : claim(&file, false, err);
}

int file_claim_output(const char *path, struct diag *err)
{
	struct stat file;

	if (strcmp(path, "-") == 0 || stat(path, &file) < 0)
		return 0;
	return claim(&file, true, err) < 0 ? diag_wrap(err, "%s", path) : 0;
}
