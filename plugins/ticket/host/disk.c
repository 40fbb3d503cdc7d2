#include "config.h"

#include "host/disk.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

const char *disk_path(char path[PATH_MAX], const char *folder, const char *name)
{
	if (snprintf(path, PATH_MAX, "%s/%s", folder, name) >= PATH_MAX)
		path[0] = '\0';
	return path;
}

static void close_quietly(int fd)
{
	int cause = errno;

	close(fd);
	errno = cause;
}

static char *read_open(int fd, size_t limit, size_t *length)
{
	struct stat status;
	char *data;

	if (fstat(fd, &status))
		return NULL;
	if (!S_ISREG(status.st_mode)) {
		errno = S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
		return NULL;
	}
	if ((size_t)status.st_size < limit && status.st_size > 0)
		limit = (size_t)status.st_size;
	else if (!status.st_size && limit > BUFSIZ)
		limit = BUFSIZ; /* files in /proc claim to be empty */
	data = calloc(limit + 1, 1);
	for (*length = 0; data && *length < limit;) {
		ssize_t got = read(fd, data + *length, limit - *length);

		if (got > 0) {
			*length += (size_t)got;
		} else if (!got) {
			break;
		} else if (errno != EINTR) {
			free(data);
			return NULL;
		}
	}
	return data;
}

char *disk_read(const char *path, size_t limit, size_t *length)
{
	/* A pipe in the file's place must not stall the controller. */
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	char *data;

	if (fd < 0)
		return NULL;
	data = read_open(fd, limit, length);
	close_quietly(fd);
	return data;
}

static int write_through(const char *path, const char *data, size_t length)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);

	if (fd < 0)
		return -1;
	while (length) {
		ssize_t put = write(fd, data, length);

		if (put < 0 && errno == EINTR)
			continue;
		if (put <= 0)
			break;
		data += put;
		length -= (size_t)put;
	}
	if (length || fsync(fd)) {
		close_quietly(fd);
		return -1;
	}
	return close(fd);
}

int disk_replace(const char *folder, const char *name, const void *data,
		 size_t length)
{
	char path[PATH_MAX], result[PATH_MAX + sizeof(".new")];
	int fd;

	if (!*disk_path(path, folder, name)) {
		errno = ENAMETOOLONG;
		return -1;
	}
	(void)snprintf(result, sizeof(result), "%s.new", path);
	if (write_through(result, data, length) || rename(result, path)) {
		int cause = errno;

		unlink(result);
		errno = cause;
		return -1;
	}
	/* Keeps the order of two replacements across a power cut. */
	fd = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd >= 0) {
		fsync(fd);
		close(fd);
	}
	return 0;
}
