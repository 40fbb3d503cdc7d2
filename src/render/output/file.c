#include "config.h"

#include "render/output/file.h"
#include "util/file_claim.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The functions below return 0, or the errno of what failed. */

static int write_all(int fd, const char *bytes, size_t length)
{
	while (length > 0) {
		ssize_t written = write(fd, bytes, length);

		if (written < 0 && errno == EINTR)
			continue;
		if (written < 0)
			return errno;
		bytes += written;
		length -= (size_t)written;
	}
	return 0;
}

static int close_after(int fd, int fault)
{
	return close(fd) < 0 && !fault ? errno : fault;
}

static int write_in_place(const char *path, const char *bytes, size_t length)
{
	int fd = open(path, O_WRONLY | O_NOCTTY | O_CLOEXEC);

	return fd < 0 ? errno : close_after(fd, write_all(fd, bytes, length));
}

static int write_beside(const char *path, mode_t mode, const char *bytes,
			size_t length)
{
	char draft[PATH_MAX];
	int fault, fd;

	if (snprintf(draft, sizeof(draft), "%s.XXXXXX", path) >= PATH_MAX)
		return ENAMETOOLONG;
	fd = mkstemp(draft);
	if (fd < 0)
		return errno;
	fault = write_all(fd, bytes, length);
	if (!fault && (fchmod(fd, mode) < 0 || fsync(fd) < 0))
		fault = errno;
	fault = close_after(fd, fault);
	if (!fault && rename(draft, path) < 0)
		fault = errno;
	if (fault)
		unlink(draft);
	return fault;
}

static mode_t mode_of_new_file(void)
{
	mode_t mask = umask(0);

	umask(mask);
	return 0666 & ~mask;
}

static int write_path(const char *path, const char *bytes, size_t length)
{
	char target[PATH_MAX];
	struct stat old;

	if (stat(path, &old) < 0)
		return errno == ENOENT ? write_beside(path, mode_of_new_file(),
						      bytes, length)
				       : errno;
	if (!S_ISREG(old.st_mode))
		return write_in_place(path, bytes, length);
	/* Renaming would get past a file's own write protection. */
	if (access(path, W_OK) < 0 || !realpath(path, target))
		return errno;
	return write_beside(target, old.st_mode & 0777, bytes, length);
}

int file_replace(const char *path, const char *bytes, size_t length,
		 struct diag *err)
{
	int fault;

	if (file_claim_output(path, err) < 0)
		return -1;
	if (strcmp(path, "-") == 0)
		fault = fflush(stdout)
				? errno
				: write_all(STDOUT_FILENO, bytes, length);
	else
		fault = write_path(path, bytes, length);
	if (fault)
		return diag_fail(err, "cannot write %s: %s", path,
				 strerror(fault));
	return 0;
}
