/* Preloaded into slurmctld, this lets a test stop a pass between its steps.
 *
 * While the folder that GATE_SHIM names exists, the plugin's thread makes a
 * folder "waiting" in it each time it lets go of its last lock, and waits until
 * that is removed. */
#include "config.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

static char waiting[PATH_MAX];
static int (*real_rdlock)(pthread_rwlock_t *);
static int (*real_wrlock)(pthread_rwlock_t *);
static int (*real_unlock)(pthread_rwlock_t *);
static _Thread_local int locks_held;

static void start(void)
{
	const char *gate = getenv("GATE_SHIM");

	if (gate)
		(void)snprintf(waiting, sizeof(waiting), "%s/waiting", gate);
	real_rdlock = dlsym(RTLD_NEXT, "pthread_rwlock_rdlock");
	real_wrlock = dlsym(RTLD_NEXT, "pthread_rwlock_wrlock");
	real_unlock = dlsym(RTLD_NEXT, "pthread_rwlock_unlock");
}

/* Other libraries take locks before any constructor of ours has run. */
static void note_lock(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, start);
	locks_held++;
}

static void wait_at_gate(void)
{
	char name[16] = "";

	prctl(PR_GET_NAME, name, 0, 0, 0);
	if (strcmp(name, "ticket") != 0 || mkdir(waiting, 0700))
		return;
	while (!access(waiting, F_OK))
		usleep(100000);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

EXPORTED int pthread_rwlock_rdlock(pthread_rwlock_t *lock)
{
	note_lock();
	return real_rdlock(lock);
}

EXPORTED int pthread_rwlock_wrlock(pthread_rwlock_t *lock)
{
	note_lock();
	return real_wrlock(lock);
}

EXPORTED int pthread_rwlock_unlock(pthread_rwlock_t *lock)
{
	int result = real_unlock(lock);

	if (!--locks_held)
		wait_at_gate();
	return result;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
