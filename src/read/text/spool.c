#include "config.h"

#include "read/text/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/snapshot.h"
#include "util/array.h"

#define MEMORY_MAX ((size_t)4 << 20)

struct spool {
	int fd; /* -1 while the bytes are in memory */
	char *bytes;
	size_t room;
	uint64_t size;
};

struct spool *spool_create(void)
{
	struct spool *spool = calloc(1, sizeof(*spool));

	if (spool)
		spool->fd = -1;
	return spool;
}

void spool_destroy(struct spool *spool)
{
	if (!spool)
		return;
	if (spool->fd >= 0)
		close(spool->fd);
	free(spool->bytes);
	free(spool);
}

int spool_check_size(uint64_t size, struct diag *err)
{
	if (size > LIMIT_INPUT_BYTES)
		return diag_fail(err,
				 "larger than the limit of %zu GiB an input",
				 LIMIT_INPUT_BYTES >> 30);
	return 0;
}

/* A regular file takes less than it is given only when there is no more room.
 */
static int append(int fd, const char *bytes, size_t length, struct diag *err)
{
	ssize_t done = length ? write(fd, bytes, length) : 0;

	if (done == (ssize_t)length)
		return 0;
	return diag_fail(err, "cannot write a temporary file: %s",
			 strerror(done < 0 ? errno : ENOSPC));
}

static int spill(struct spool *spool, struct diag *err)
{
	const char *folder = getenv("TMPDIR");
	char path[PATH_MAX];

	if (!folder || !*folder)
		folder = "/tmp";
	snprintf(path, sizeof(path), "%s/sticket.XXXXXX", folder);
	spool->fd = mkstemp(path);
	if (spool->fd < 0)
		return diag_fail(err, "cannot make a temporary file in %s: %s",
				 folder, strerror(errno));
	unlink(path);
	fcntl(spool->fd, F_SETFD, FD_CLOEXEC);
	if (append(spool->fd, spool->bytes, spool->size, err) < 0)
		return -1;
	free(spool->bytes);
	spool->bytes = NULL;
	return 0;
}

int spool_add(struct spool *spool, const void *bytes, size_t length,
	      struct diag *err)
{
	uint64_t size = spool->size + length;

	if (spool_check_size(size, err) < 0)
		return -1;
	if (spool->fd < 0 && size > MEMORY_MAX && spill(spool, err) < 0)
		return -1;
	if (spool->fd >= 0) {
		if (append(spool->fd, bytes, length, err) < 0)
			return -1;
	} else if (length) {
		if (array_reserve(&spool->bytes, &spool->room, size, 1) < 0)
			return diag_no_memory(err);
		memcpy(spool->bytes + spool->size, bytes, length);
	}
	spool->size = size;
	return 0;
}

static int take_in(struct spool *spool, int fd, struct diag *err)
{
	char buffer[1 << 16];
	struct stat status;
	ssize_t got;

	/* Files under /proc say that they are empty. */
	if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode) &&
	    status.st_size > 0 && lseek(fd, 0, SEEK_CUR) == 0) {
		spool->size = (uint64_t)status.st_size;
		spool->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
		return spool->fd < 0 ? diag_fail(err, "%s", strerror(errno))
				     : 0;
	}
	while ((got = read(fd, buffer, sizeof(buffer))) > 0)
		if (spool_add(spool, buffer, (size_t)got, err) < 0)
			return -1;
	return got < 0 ? diag_fail(err, "%s", strerror(errno)) : 0;
}

struct spool *spool_from_fd(int fd, struct diag *err)
{
	struct spool *spool = spool_create();

	if ((spool ? take_in(spool, fd, err) : diag_no_memory(err)) < 0) {
		spool_destroy(spool);
		return NULL;
	}
	return spool;
}

uint64_t spool_size(const struct spool *spool)
{
	return spool->size;
}

ssize_t spool_read(const struct spool *spool, uint64_t offset, void *buffer,
		   size_t size, struct diag *err)
{
	ssize_t got;

	if (offset >= spool->size)
		return 0;
	if (size > spool->size - offset)
		size = spool->size - offset;
	if (spool->fd < 0) {
		memcpy(buffer, spool->bytes + offset, size);
		return (ssize_t)size;
	}
	got = pread(spool->fd, buffer, size, (off_t)offset);
	return got < 0 ? diag_fail(err, "%s", strerror(errno)) : got;
}
