/* Sharing a sweep over the jobs among a few short-lived threads.
 *
 * Each of Slurm's job records lies on a page of its own, and a core translates
 * only so many addresses at once. So more cores shorten a hold of the job lock,
 * during which most of slurmctld's threads wait anyway. The helpers work under
 * the caller's locks, and may neither lock nor allocate. */
#ifndef TICKET_HOST_CREW_H
#define TICKET_HOST_CREW_H

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stddef.h>

#define CREW_HELPERS_MAX 3

typedef void crew_work_f(void *context, size_t first, size_t end);

/* A cleared one is idle. */
struct crew {
	crew_work_f *work;
	void *context;
	size_t count;
	atomic_size_t next, done;
	atomic_llong cpu_nsecs;
	cpu_set_t cpus; /* on which the caller may run */
	pthread_t helpers[CREW_HELPERS_MAX];
	size_t helper_count;
};

/* Call work for stretches that cover 0 to count, and return when all are done.
 * The caller works too, and does it all if no helper comes. */
void crew_run(struct crew *crew, size_t count, crew_work_f *work,
	      void *context);

/* Wait for the helpers to end, and leave the crew idle. One may not even have
 * begun, so hold no lock. Returns their CPU time. */
double crew_dismiss(struct crew *crew);

#endif
