/* Preloaded into slurmctld, this times either priority plugin from outside.
 *
 * PASS_PROBE names a folder. Whenever the number in its file "wanted" changes,
 * the plugin's thread is woken with cold caches and with its clocks, and its
 * alone, set to that time. When it waits again, a line of JSON is appended to
 * "passes". */
#include "config.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))
#define SECOND 1000000000L
#define POLL_NSECS (SECOND / 50)
#define LARGER_THAN_CACHES ((size_t)256 << 20)

static struct {
	int (*clock_gettime)(clockid_t, struct timespec *);
	int (*timedwait)(pthread_cond_t *, pthread_mutex_t *,
			 const struct timespec *);
	int (*rdlock)(pthread_rwlock_t *);
	int (*wrlock)(pthread_rwlock_t *);
	int (*unlock)(pthread_rwlock_t *);
	time_t (*time)(time_t *);
} real;

/* Only the plugin's thread uses these. Times are in nanoseconds. */
static struct {
	pthread_rwlock_t *job_lock;
	bool learning, timing, writing;
	int64_t wanted, shift;
	int64_t began, began_cpu, saving_cpu;
	int64_t locked_at, longest_read, longest_write;
	int64_t locked_cpu, longest_cpu[2]; /* by writing */
} pass;

static __thread __attribute__((tls_model("initial-exec"))) bool is_plugin;

__attribute__((constructor)) static void start(void)
{
	void *timedwait =
		dlvsym(RTLD_NEXT, "pthread_cond_timedwait", "GLIBC_2.3.2");

	real.timedwait = timedwait ? timedwait
				   : dlsym(RTLD_NEXT, "pthread_cond_timedwait");
	real.clock_gettime = dlsym(RTLD_NEXT, "clock_gettime");
	real.rdlock = dlsym(RTLD_NEXT, "pthread_rwlock_rdlock");
	real.wrlock = dlsym(RTLD_NEXT, "pthread_rwlock_wrlock");
	real.unlock = dlsym(RTLD_NEXT, "pthread_rwlock_unlock");
	real.time = dlsym(RTLD_NEXT, "time");
}

static int64_t nsecs(clockid_t clock)
{
	struct timespec now = { 0 };

	real.clock_gettime(clock, &now);
	return now.tv_sec * SECOND + now.tv_nsec;
}

static struct timespec timespec_of(int64_t time)
{
	return (struct timespec){ time / SECOND, time % SECOND };
}

static FILE *open_ours(const char *name, const char *mode)
{
	char path[4096];

	snprintf(path, sizeof(path), "%s/%s", getenv("PASS_PROBE"), name);
	return fopen(path, mode);
}

static int64_t read_wanted(void)
{
	FILE *file = open_ours("wanted", "r");
	char line[32];
	int64_t wanted = pass.wanted;

	if (file && fgets(line, sizeof(line), file))
		wanted = strtoll(line, NULL, 10);
	if (file)
		fclose(file);
	return wanted;
}

/* slurmctld keeps its locks to itself, so take the job lock and watch. */
static void find_job_lock(void)
{
	struct locks {
		int conf, job, node, part, fed;
	} locks = { .job = 1 };
	void (*lock)(struct locks) = dlsym(RTLD_DEFAULT, "lock_slurmctld");
	void (*unlock)(struct locks) = dlsym(RTLD_DEFAULT, "unlock_slurmctld");

	pass.learning = true;
	lock(locks);
	pass.learning = false;
	unlock(locks);
}

/* Real passes are minutes apart. */
static void flush_caches(void)
{
	static volatile char *memory;

	if (!memory)
		memory = mmap(NULL, LARGER_THAN_CACHES, PROT_READ | PROT_WRITE,
			      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (memory == MAP_FAILED)
		abort();
	for (size_t i = 0; i < LARGER_THAN_CACHES; i += 64)
		memory[i]++;
}

static void begin_pass(int64_t wanted)
{
	if (!pass.job_lock)
		find_job_lock();
	flush_caches();
	pass.wanted = wanted;
	pass.shift = wanted * SECOND - nsecs(CLOCK_REALTIME);
	pass.saving_cpu = pass.longest_read = pass.longest_write = 0;
	pass.longest_cpu[0] = pass.longest_cpu[1] = 0;
	pass.timing = true;
	pass.began = nsecs(CLOCK_MONOTONIC);
	pass.began_cpu = nsecs(CLOCK_THREAD_CPUTIME_ID);
}

static void end_pass(void)
{
	int64_t cpu = nsecs(CLOCK_THREAD_CPUTIME_ID),
		ended = nsecs(CLOCK_MONOTONIC);
	int64_t saving = pass.saving_cpu ? pass.saving_cpu : cpu;
	struct mallinfo2 heap = mallinfo2();
	FILE *file = open_ours("passes", "a");

	pass.timing = false;
	if (!file)
		abort();
	fprintf(file,
		"{\"cpu_ms\": %f, \"save_ms\": %f, \"read_hold_ms\": %f, "
		"\"write_hold_ms\": %f, \"heap_bytes\": %zu, \"began\": %f, "
		"\"ended\": %f, \"read_hold_cpu_ms\": %f, "
		"\"write_hold_cpu_ms\": %f}\n",
		(double)(saving - pass.began_cpu) / 1e6,
		(double)(cpu - saving) / 1e6, (double)pass.longest_read / 1e6,
		(double)pass.longest_write / 1e6, heap.uordblks + heap.hblkhd,
		(double)pass.began / 1e6, (double)ended / 1e6,
		(double)pass.longest_cpu[0] / 1e6,
		(double)pass.longest_cpu[1] / 1e6);
	fclose(file);
}

/* multifactor's deadlines are times of day, and ours are on the steady clock.
 */
static int wait_for_order(pthread_cond_t *cond, pthread_mutex_t *mutex,
			  const struct timespec *until)
{
	clockid_t clock =
		until->tv_sec > SECOND ? CLOCK_REALTIME : CLOCK_MONOTONIC;
	int64_t wanted;

	while ((wanted = read_wanted()) == pass.wanted) {
		struct timespec soon = timespec_of(nsecs(clock) + POLL_NSECS);

		if (real.timedwait(cond, mutex, &soon) != ETIMEDOUT)
			return 0;
		/* Until the first order, the plugin starts up as it likes. */
		if (!wanted && soon.tv_sec >= until->tv_sec)
			return ETIMEDOUT;
	}
	pthread_mutex_unlock(mutex);
	begin_pass(wanted);
	pthread_mutex_lock(mutex);
	return ETIMEDOUT;
}

EXPORTED int pthread_cond_timedwait(pthread_cond_t *restrict cond,
				    pthread_mutex_t *restrict mutex,
				    const struct timespec *restrict until)
{
	char name[16] = "";

	prctl(PR_GET_NAME, name);
	is_plugin = !strcmp(name, "decay") || !strcmp(name, "ticket");
	if (!is_plugin)
		return real.timedwait(cond, mutex, until);
	if (pass.timing)
		end_pass();
	return wait_for_order(cond, mutex, until);
}

static int note_lock(int result, pthread_rwlock_t *lock, bool writing)
{
	if (is_plugin && pass.learning)
		pass.job_lock = lock;
	if (is_plugin && lock == pass.job_lock) {
		pass.writing = writing;
		pass.locked_cpu = nsecs(CLOCK_THREAD_CPUTIME_ID);
		pass.locked_at = nsecs(CLOCK_MONOTONIC);
	}
	return result;
}

EXPORTED int pthread_rwlock_rdlock(pthread_rwlock_t *lock)
{
	return note_lock(real.rdlock(lock), lock, false);
}

EXPORTED int pthread_rwlock_wrlock(pthread_rwlock_t *lock)
{
	return note_lock(real.wrlock(lock), lock, true);
}

EXPORTED int pthread_rwlock_unlock(pthread_rwlock_t *lock)
{
	if (is_plugin && lock == pass.job_lock) {
		int64_t held = nsecs(CLOCK_MONOTONIC) - pass.locked_at;
		int64_t *longest =
			pass.writing ? &pass.longest_write : &pass.longest_read;

		if (held > *longest)
			*longest = held;
		held = nsecs(CLOCK_THREAD_CPUTIME_ID) - pass.locked_cpu;
		if (held > pass.longest_cpu[pass.writing])
			pass.longest_cpu[pass.writing] = held;
	}
	return real.unlock(lock);
}

/* Both plugins save last, so saving begins with the first file created. */
EXPORTED int open(const char *path, int flags, ...)
{
	mode_t mode = 0;
	va_list args;

	if (flags & O_CREAT) {
		va_start(args, flags);
		mode = va_arg(args, mode_t);
		va_end(args);
		if (is_plugin && pass.timing && !pass.saving_cpu)
			pass.saving_cpu = nsecs(CLOCK_THREAD_CPUTIME_ID);
	}
	return openat(AT_FDCWD, path, flags, mode);
}

EXPORTED int creat(const char *path, mode_t mode)
{
	return open(path, O_CREAT | O_WRONLY | O_TRUNC, mode);
}

EXPORTED int clock_gettime(clockid_t clock, struct timespec *now)
{
	if (!is_plugin || (clock != CLOCK_REALTIME && clock != CLOCK_BOOTTIME))
		return real.clock_gettime(clock, now);
	*now = timespec_of(nsecs(clock) + pass.shift);
	return 0;
}

/* It must stay as cheap as the real one, which is read from a coarse clock. */
EXPORTED time_t time(time_t *now)
{
	if (!is_plugin || !pass.wanted)
		return real.time(now);

	time_t shifted = (nsecs(CLOCK_REALTIME_COARSE) + pass.shift) / SECOND;
	if (shifted < pass.wanted)
		shifted = pass.wanted;
	if (now)
		*now = shifted;
	return shifted;
}
