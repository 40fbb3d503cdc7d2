/* Preloaded into slurmctld, this lets a test move its clocks, or stop them.
 *
 * The file that CLOCK_SHIM names holds three figures of 20 characters each. The
 * first two are the seconds to add to the time of day, and to the time since
 * boot: adding to both lets time pass; adding to the first alone is a clock
 * that jumps. The third, unless 0, is the time at which both clocks stand. */
#include "config.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#define FIGURE_BYTES 20
#define NSECS 1000000000L

/* Deadlines on the steady clock are far smaller than this. */
#define TIME_OF_DAY_LEAST 1000000000

#define EXPORTED __attribute__((visibility("default")))

enum figure {
	WALL_AHEAD,
	STEADY_AHEAD,
	STOPPED_AT,
	FIGURE_COUNT
};

static const char *figures;
static int (*real_timedwait)(pthread_cond_t *, pthread_mutex_t *,
			     const struct timespec *);

/* When priority/multifactor's thread last woke. */
static time_t decay_woke;

static time_t figure(enum figure which)
{
	return figures ? strtol(figures + (size_t)which * FIGURE_BYTES, NULL,
				10)
		       : 0;
}

/* The scheduler runs only once its microsecond is over. So a stopped clock
 * creeps, by less than a second in an hour. */
static long creep_nsecs(void)
{
	static time_t began;
	struct timespec now = { 0 };

	syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
	if (!began)
		began = now.tv_sec;
	return ((now.tv_sec - began) * NSECS + now.tv_nsec) / 4000 % NSECS;
}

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
	map = mmap(NULL, (size_t)FIGURE_COUNT * FIGURE_BYTES, PROT_READ,
		   MAP_SHARED, fd, 0);
	if (map != MAP_FAILED)
		figures = map;
	close(fd);
	decay_woke = time(NULL);
}

/* The real time, a while from now. */
static struct timespec real_time_in(clockid_t clock, time_t secs, long nsecs)
{
	struct timespec then = { 0 };

	syscall(SYS_clock_gettime, clock, &then);
	nsecs += then.tv_nsec + NSECS;
	return (struct timespec){ then.tv_sec + secs + nsecs / NSECS - 1,
				  nsecs % NSECS };
}

static int is_thread(const char *wanted)
{
	char name[16] = "";

	prctl(PR_GET_NAME, name, 0, 0, 0);
	return !strcmp(name, wanted);
}

/* priority/multifactor makes one pass when a stopped clock is a minute on. */
static int wait_for_a_move(pthread_cond_t *cond, pthread_mutex_t *mutex)
{
	int result = ETIMEDOUT;

	while (result == ETIMEDOUT && time(NULL) < decay_woke + 60) {
		struct timespec soon =
			real_time_in(CLOCK_REALTIME, 0, NSECS / 10);

		result = real_timedwait(cond, mutex, &soon);
	}
	if (result == ETIMEDOUT)
		decay_woke = time(NULL);
	return result;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

EXPORTED int clock_gettime(clockid_t clock, struct timespec *now)
{
	if (syscall(SYS_clock_gettime, clock, now))
		return -1;
	if (clock != CLOCK_REALTIME && clock != CLOCK_BOOTTIME)
		return 0;
	if (figure(STOPPED_AT))
		*now = (struct timespec){ figure(STOPPED_AT), creep_nsecs() };
	now->tv_sec +=
		figure(clock == CLOCK_REALTIME ? WALL_AHEAD : STEADY_AHEAD);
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

/* slurmctld looks for work after ten such sleeps. */
EXPORTED int usleep(useconds_t usecs)
{
	long nsecs = (long)usecs * (figure(STOPPED_AT) ? 200 : 1000);

	return nanosleep(&(struct timespec){ nsecs / NSECS, nsecs % NSECS },
			 NULL);
}

/* The plugins' threads soon see a stopped clock move. Other waits take their
 * real time, however the clock moves meanwhile. */
EXPORTED int pthread_cond_timedwait(pthread_cond_t *restrict cond,
				    pthread_mutex_t *restrict mutex,
				    const struct timespec *restrict until)
{
	struct timespec now = { 0 }, real;

	if (figure(STOPPED_AT) && is_thread("ticket")) {
		real = real_time_in(CLOCK_MONOTONIC, 0, NSECS / 10);
		return real_timedwait(cond, mutex, &real);
	}
	if (until->tv_sec < TIME_OF_DAY_LEAST)
		return real_timedwait(cond, mutex, until);
	if (figure(STOPPED_AT) && is_thread("decay"))
		return wait_for_a_move(cond, mutex);
	clock_gettime(CLOCK_REALTIME, &now);
	real = real_time_in(CLOCK_REALTIME, until->tv_sec - now.tv_sec,
			    until->tv_nsec - now.tv_nsec);
	return real_timedwait(cond, mutex, &real);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
