#include "config.h"

#include "worker.h"

#include <pthread.h>
#include <sys/prctl.h>

#include "usage/accounting.h"
#include "host/clock.h"
#include "pass.h"
#include "publish/backfill.h"
#include "copy/assoc_copy.h"

/* How often the thread looks at the clock and at the lifted jobs. */
#define TICK_NSECS 1000000000L
#define STANDBY_TICK_NSECS 100000000L

/* The part of the time that ranking passes may take. */
#define RANKING_BUDGET 0.01

/* slurmctld does not announce edits to the tree, so the thread reads the tree
 * at this pace. */
#define ASSOCS_CHECKED_PER_SEC 200

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct worker {
	/* Under the mutex. */
	pthread_cond_t wake;
	bool running, stopping;
	unsigned requests;

	pthread_t thread;
	bool accounting_stale; /* read while giving up control */
	struct pass pass;
	bool has_passed;
	struct clock_reading last_full;
	/* In steady seconds. */
	double next_full, next_ranking, next_tree_check, next_save,
		next_mending;
	time_t part_time;
} worker;

void worker_request(enum pass_request request)
{
	pthread_mutex_lock(&mutex);
	if (worker.running && !(worker.requests & request)) {
		worker.requests |= request;
		pthread_cond_signal(&worker.wake);
	}
	pthread_mutex_unlock(&mutex);
}

/* Take the requests of these kinds, and say whether there were any. */
static bool take(unsigned kinds)
{
	bool any;

	pthread_mutex_lock(&mutex);
	any = worker.requests & kinds;
	worker.requests &= ~kinds;
	pthread_mutex_unlock(&mutex);
	return any;
}

/* Sleep for a tick, unless something can be done now. False when stopping. */
static bool rest(bool in_charge)
{
	unsigned urgent = in_charge ? WANT_RESTART : 0;
	struct timespec until = { 0 };
	bool stopping;

	if (in_charge && clock_steady_secs() >= worker.next_ranking)
		urgent |= WANT_RANKING;
	clock_gettime(CLOCK_MONOTONIC, &until);
	until.tv_nsec += in_charge ? TICK_NSECS : STANDBY_TICK_NSECS;
	until.tv_sec += until.tv_nsec / 1000000000L;
	until.tv_nsec %= 1000000000L;
	pthread_mutex_lock(&mutex);
	if (!worker.stopping && !(worker.requests & urgent))
		pthread_cond_timedwait(&worker.wake, &mutex, &until);
	stopping = worker.stopping;
	pthread_mutex_unlock(&mutex);
	return !stopping;
}

static void plan_tree_check(void)
{
	worker.next_tree_check =
		clock_steady_secs() +
		(double)worker.pass.assoc_count / ASSOCS_CHECKED_PER_SEC;
}

static void run(enum pass_kind kind)
{
	double began = clock_steady_secs(), cpu_secs;
	bool settled;

	if (kind != PASS_RANKING)
		worker.last_full = clock_moment();
	worker.part_time = last_part_update;
	take(WANT_RANKING);
	settled = pass_run(&worker.pass, kind);
	worker.has_passed = true;
	cpu_secs = timing_cpu_secs(&worker.pass.timing);
	plan_tree_check();
	if (kind == PASS_RANKING)
		worker.next_ranking = began + cpu_secs / RANKING_BUDGET;
	else
		worker.next_full =
			began + worker.pass.settings.policy.calc_period_secs;
	if (!settled) {
		worker.next_ranking = MAX(worker.next_ranking, began + 1);
		worker_request(WANT_RANKING);
	}
}

static bool partitions_changed(void)
{
	slurmctld_lock_t locks = { .job = READ_LOCK, .part = READ_LOCK };
	bool changed;

	if (worker.part_time == last_part_update)
		return false;
	lock_slurmctld(locks);
	worker.part_time = last_part_update;
	changed = !published_cluster() ||
		  !cluster_copy_has_all_partitions(published_cluster());
	unlock_slurmctld(locks);
	return changed;
}

static bool tree_changed(void)
{
	if (clock_steady_secs() < worker.next_tree_check)
		return false;
	plan_tree_check();
	return assoc_copy_fingerprint() != worker.pass.fingerprint;
}

/* A crash would undo a change of usage by hand, so it is saved at once. */
static void save_edited_usage(void)
{
	double began = clock_steady_secs();

	if (began < worker.next_save || !accounting_is_edited())
		return;
	pass_save(&worker.pass);
	worker.next_save =
		began + timing_cpu_secs(&worker.pass.timing) / RANKING_BUDGET;
	worker_request(WANT_RANKING);
}

/* Sweeps for undone priorities have a budget of their own, so that they and
 * ranking passes cannot keep each other waiting. */
static void mend_priorities(void)
{
	double began = clock_steady_secs();

	if (began < worker.next_mending || !backfill_needs_mending())
		return;
	pass_mend(&worker.pass);
	worker.next_mending =
		began + timing_cpu_secs(&worker.pass.timing) / RANKING_BUDGET;
}

static void step(void)
{
	double now = clock_steady_secs();

	if (take(WANT_RESTART)) {
		run(PASS_RESTART);
	} else if (now >= worker.next_full ||
		   clock_jump_secs(worker.last_full, clock_moment())) {
		run(PASS_FULL);
	} else {
		save_edited_usage();
		mend_priorities();
		guard_pass_tick(&worker.pass.guard_pass);
		if (partitions_changed() || tree_changed() ||
		    pass_turns_are_stale(&worker.pass))
			worker_request(WANT_RANKING);
		if (now >= worker.next_ranking && take(WANT_RANKING))
			run(PASS_RANKING);
	}
}

static void *work(void *unused)
{
	(void)unused;
	prctl(PR_SET_NAME, "ticket", 0, 0, 0);
	while (rest(compat_in_charge())) {
		if (!compat_in_charge())
			continue;
		if (worker.accounting_stale) {
			settings_reload();
			timing_lock(&worker.pass.timing, WRITE_LOCK);
			settings_get(&worker.pass.settings);
			accounting_open(&worker.pass.settings);
			timing_unlock(&worker.pass.timing, WRITE_LOCK);
			worker.accounting_stale = false;
		}
		step();
	}
	return NULL;
}

int worker_start(void)
{
	pthread_condattr_t steady;
	int cause = 0;

	pthread_mutex_lock(&mutex);
	if (!worker.running) {
		worker = (struct worker){
			.requests = WANT_RESTART,
			.accounting_stale = slurmctld_config.shutdown_time != 0,
		};
		pthread_condattr_init(&steady);
		pthread_condattr_setclock(&steady, CLOCK_MONOTONIC);
		pthread_cond_init(&worker.wake, &steady);
		pthread_condattr_destroy(&steady);
		cause = pthread_create(&worker.thread, NULL, work, NULL);
		worker.running = !cause;
	}
	pthread_mutex_unlock(&mutex);
	if (!cause)
		return 0;
	say_error("cannot start a thread: %s", slurm_strerror(cause));
	return -1;
}

void worker_stop(void)
{
	bool running;

	pthread_mutex_lock(&mutex);
	running = worker.running;
	worker.running = false;
	worker.stopping = true;
	if (running)
		pthread_cond_signal(&worker.wake);
	pthread_mutex_unlock(&mutex);
	if (!running)
		return;
	pthread_join(worker.thread, NULL);
	pthread_cond_destroy(&worker.wake);
	if (worker.has_passed)
		pass_settle(&worker.pass);
	pass_clear(&worker.pass);
}
