/* Preloaded into slurmctld, this lets a test move its clocks.
 *
 * The file that CLOCK_SHIM names holds two figures of 20 characters each: the
 * seconds to add to the time of day, and to the time since boot. Adding to both
 * lets time pass; adding to the first alone is a clock that jumps. */
#include "config.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#define FIGURE_BYTES 20

/* Deadlines on the steady clock are far smaller than this. */
#define TIME_OF_DAY_LEAST 1000000000

#define EXPORTED __attribute__((visibility("default")))

static const char *figures;
static int (*real_timedwait)(pthread_cond_t *, pthread_mutex_t *,
			     const struct timespec *);

__attribute__((constructor)) static void start(void)
{
	const char *path = getenv("CLOCK_SHIM");
	int fd = path ? open(path, O_RDONLY) : -1;
	void *found =
		dlvsym(RTLD_NEXT, "pthread_cond_timedwait", "GLIBC_2.3.2");
	void *map;

	real_timedwait =
		found ? found : dlsym(RTLD_NEXT, "pthread_cond_timedwait");
	if (fd < 0)
		return;
	map = mmap(NULL, (size_t)2 * FIGURE_BYTES, PROT_READ, MAP_SHARED, fd,
		   0);
	if (map != MAP_FAILED)
		figures = map;
	close(fd);
}

static time_t offset_secs(clockid_t clock)
{
	if (figures && clock == CLOCK_REALTIME)
		return strtol(figures, NULL, 10);
	if (figures && clock == CLOCK_BOOTTIME)
		return strtol(figures + FIGURE_BYTES, NULL, 10);
	return 0;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

EXPORTED int clock_gettime(clockid_t clock, struct timespec *now)
{
	if (syscall(SYS_clock_gettime, clock, now))
		return -1;
	now->tv_sec += offset_secs(clock);
	return 0;
}

EXPORTED int gettimeofday(struct timeval *restrict now, void *restrict zone)
{
	struct timespec exact = { 0 };

	(void)zone;
	clock_gettime(CLOCK_REALTIME, &exact);
	*now = (struct timeval){ exact.tv_sec, exact.tv_nsec / 1000 };
	return 0;
}

EXPORTED time_t time(time_t *now)
{
	struct timespec exact = { 0 };

	clock_gettime(CLOCK_REALTIME, &exact);
	if (now)
		*now = exact.tv_sec;
	return exact.tv_sec;
}

/* A wait that has begun is not cut short when the clock moves. */
EXPORTED int pthread_cond_timedwait(pthread_cond_t *restrict cond,
				    pthread_mutex_t *restrict mutex,
				    const struct timespec *restrict until)
{
	struct timespec real = *until;

	if (real.tv_sec >= TIME_OF_DAY_LEAST)
		real.tv_sec -= offset_secs(CLOCK_REALTIME);
	return real_timedwait(cond, mutex, &real);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
