#include "config.h"

#include "host/crew.h"

#include "host/clock.h"
#include "host/compat.h"

#define STRETCH ((size_t)1024)

/* A thread takes about as long to start as a stretch or two to do. */
#define STRETCHES_PER_HELPER 4

/* Time enough for a helper that is running to end its stretch. */
#define SPIN_SECS 200e-6

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t finished = PTHREAD_COND_INITIALIZER;

static void take_stretches(struct crew *crew)
{
	size_t first;

	while ((first = atomic_fetch_add(&crew->next, STRETCH)) < crew->count) {
		size_t length = MIN(STRETCH, crew->count - first);

		crew->work(crew->context, first, first + length);
		atomic_fetch_add(&crew->done, length);
	}
}

static void *help(void *context)
{
	struct crew *crew = context;

	/* Should it be preempted, it can take the caller's processor. */
	sched_setaffinity(0, sizeof(crew->cpus), &crew->cpus);
	take_stretches(crew);
	pthread_mutex_lock(&mutex);
	pthread_cond_broadcast(&finished);
	pthread_mutex_unlock(&mutex);
	atomic_fetch_add(&crew->cpu_nsecs,
			 (long long)(clock_thread_cpu_secs() * 1e9));
	return NULL;
}

/* Left to itself, the kernel may queue a new thread behind its creator. */
static void start_helpers(struct crew *crew, size_t wanted)
{
	int own = sched_getcpu();
	pthread_attr_t elsewhere;
	cpu_set_t others;

	if (own < 0 || sched_getaffinity(0, sizeof(crew->cpus), &crew->cpus) ||
	    pthread_attr_init(&elsewhere))
		return;
	others = crew->cpus;
	CPU_CLR((size_t)own, &others);
	wanted = MIN(wanted, (size_t)CPU_COUNT(&others));
	if (pthread_attr_setaffinity_np(&elsewhere, sizeof(others), &others))
		wanted = 0;
	while (crew->helper_count < wanted &&
	       !pthread_create(&crew->helpers[crew->helper_count], &elsewhere,
			       help, crew))
		crew->helper_count++;
	pthread_attr_destroy(&elsewhere);
}

/* A caller that sleeps may have to queue for a processor, its locks held. */
static void wait_for_helpers(struct crew *crew)
{
	double patience = clock_steady_secs() + SPIN_SECS;

	do {
		if (atomic_load(&crew->done) == crew->count)
			return;
	} while (clock_steady_secs() < patience);
	pthread_mutex_lock(&mutex);
	while (atomic_load(&crew->done) < crew->count)
		pthread_cond_wait(&finished, &mutex);
	pthread_mutex_unlock(&mutex);
}

void crew_run(struct crew *crew, size_t count, crew_work_f *work, void *context)
{
	size_t wanted =
		MIN(CREW_HELPERS_MAX, count / STRETCH / STRETCHES_PER_HELPER);

	crew->work = work;
	crew->context = context;
	crew->count = count;
	if (wanted && !compat_checks_lock_owner())
		start_helpers(crew, wanted);
	take_stretches(crew);
	wait_for_helpers(crew);
}

double crew_dismiss(struct crew *crew)
{
	double cpu_secs;

	for (size_t i = 0; i < crew->helper_count; i++)
		pthread_join(crew->helpers[i], NULL);
	cpu_secs = (double)atomic_load(&crew->cpu_nsecs) / 1e9;
	*crew = (struct crew){ 0 };
	return cpu_secs;
}
