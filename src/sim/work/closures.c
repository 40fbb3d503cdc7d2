#include "config.h"

#include "sim/work/closures.h"

#include <math.h>
#include <string.h>

#include "core/limits/rules.h"
#include "sim/work/site.h"
#include "util/array.h"
#include "util/compare.h"
#include "util/units.h"

#define REPEATS_MAX 60
/* Jobs start and end between two listings, so a smaller part of the CPUs in use
 * that no job accounts for is no sign of hidden ones. */
#define UNEXPLAINED_PART_MIN 0.1

int closures_reservation(const struct workload *workload, const char *name)
{
	const struct snapshot *snapshot = workload->snapshot;

	for (size_t i = 0; name && i < snapshot->reservation_count; i++)
		if (!strcmp(snapshot->reservations[i].name, name))
			return (int)i + 1;
	return 0;
}

static int by_end(const void *left, const void *right)
{
	const struct closure *a = left, *b = right;

	return compare_numbers(a->until, b->until);
}

static void sort_closures(struct workload *workload)
{
	ARRAY_SORT(workload->closures, workload->closure_count, by_end);
}

static int add(struct workload *workload, struct closure closure)
{
	if (!(closure.until > fmax(closure.from, 0)))
		return 0;
	return ARRAY_PUSH(workload->closures, workload->closure_count,
			  workload->closure_room, closure);
}

static double period_of(const struct reservation *reservation)
{
	if (reservation->flags & RESERVATION_HOURLY)
		return HOUR_SECS;
	if (reservation->flags & RESERVATION_DAILY)
		return DAY_SECS;
	return reservation->flags & RESERVATION_WEEKLY ? WEEK_SECS : 0;
}

/* Close a node to others while it is reserved and, if confined, to the
 * reservation's own jobs while it is not. */
static int reserve_node(struct workload *workload, int number, size_t node,
			bool member, bool confined)
{
	const struct reservation *reservation =
		&workload->snapshot->reservations[number - 1];
	const struct amounts *size = &workload->machine.nodes[node];
	struct closure taken = { node, 0, 0, *size, .not_for = number };
	struct closure barred = { node, 0, 0, *size, .only_for = number };
	double period = period_of(reservation);

	if (reservation->cores > 0)
		taken.amounts = (struct amounts){ {
			[RESOURCE_CPU] = ceil(reservation->cores /
					      reservation->hosts.count),
		} };
	for (int i = 0; member && i < (period ? REPEATS_MAX : 1); i++) {
		taken.from = barred.until =
			reservation->start_time - workload->epoch + i * period;
		taken.until =
			reservation->end_time - workload->epoch + i * period;
		if (add(workload, taken) || (confined && add(workload, barred)))
			return -1;
		barred.from = taken.until;
	}
	barred.until = INFINITY;
	return confined ? add(workload, barred) : 0;
}

static bool is_used(const struct workload *workload, int number)
{
	for (size_t i = 0; i < workload->access_count; i++)
		if (workload->accesses[i].reservation == number)
			return true;
	return false;
}

static int add_reservation(struct workload *workload, int number, bool *members)
{
	const struct reservation *reservation =
		&workload->snapshot->reservations[number - 1];
	const struct machine *machine = &workload->machine;
	bool confined = is_used(workload, number) &&
			!(reservation->flags & RESERVATION_FLEX);
	size_t known = 0;

	if (!reservation->hosts.text)
		return 0;
	memset(members, 0, machine->node_count * sizeof(bool));
	for (size_t i = 0; i < reservation->hosts.count; i++) {
		size_t node = workload_node(workload, reservation->hosts.at[i]);

		if (node < machine->node_count) {
			members[node] = true;
			known++;
		}
	}
	if (!known || (reservation->flags &
		       (RESERVATION_TIME_FLOAT | RESERVATION_MAGNETIC)))
		return workload_cannot_follow(workload, "the reservation %.60s",
					      reservation->name);
	if ((reservation->flags &
	     (RESERVATION_WEEKDAY | RESERVATION_WEEKEND)) &&
	    workload_cannot_follow(workload,
				   "the repeats of the reservation %.60s",
				   reservation->name))
		return -1;
	for (size_t node = 0; node < machine->node_count; node++)
		if (reserve_node(workload, number, node, members[node],
				 confined))
			return -1;
	return 0;
}

int closures_add_reservations(struct workload *workload)
{
	SCRATCH(bool, members, workload->machine.node_count);
	int result = members ? 0 : -1;

	for (size_t i = 0; !result && i < workload->snapshot->reservation_count;
	     i++)
		result = add_reservation(workload, (int)i + 1, members);
	sort_closures(workload);
	return result;
}

/* Set unseen to what each node has allocated, and return the CPUs in all. */
static double count_allocated(const struct workload *workload,
			      struct amounts *unseen)
{
	const struct snapshot *snapshot = workload->snapshot;
	int gpu = model_find_tres(workload->model, "gres/gpu");
	double cpus = 0;

	for (size_t i = 0; i < snapshot->host_count; i++) {
		const struct host_state *state = snapshot->hosts[i].state;
		size_t node = workload_node(workload, i);

		if (!state || node >= workload->machine.node_count)
			continue;
		unseen[node] = (struct amounts){ {
			[RESOURCE_CPU] = fmax(state->used_cpus, 0),
			[RESOURCE_MEM] = fmax(state->used_mem_mib, 0),
			[RESOURCE_GPU] =
				fmax(tres_list_get(&state->used, gpu), 0),
		} };
		cpus += unseen[node].of[RESOURCE_CPU];
	}
	return cpus;
}

/* Take the running jobs out of unseen, and return their CPUs. */
static double count_shown(const struct workload *workload,
			  struct amounts *unseen)
{
	double cpus = 0;

	for (size_t i = 0; i < workload->queued.count; i++) {
		const struct sim_job *job = &workload->queued.at[i];
		const struct sim_request *request =
			&workload->requests[job->request];
		const struct shape *shape = &workload->shapes[request->shape];
		const size_t *nodes = job_ties(job)->nodes;

		if (job->flags & JOB_RUNNING)
			cpus += request->ask.total.of[RESOURCE_CPU];
		for (size_t n = 0; nodes && n < shape->nodes; n++)
			amounts_add(
				&unseen[nodes[n]],
				shape_need(shape, &workload->machine, nodes[n]),
				-1);
	}
	return cpus;
}

static int close_unseen(struct workload *workload, const struct amounts *unseen,
			double *secs, double default_secs)
{
	const struct machine *machine = &workload->machine;

	for (size_t i = 0; i < machine->partition_count; i++) {
		const struct node_set *set = &machine->partitions[i];
		double most = workload->model->partitions[i].max_time_secs;

		for (size_t n = 0; n < set->count; n++)
			secs[set->nodes[n]] =
				fmax(secs[set->nodes[n]],
				     isfinite(most) ? most : default_secs);
	}
	for (size_t node = 0; node < machine->node_count; node++) {
		struct closure closure = { .node = node, .until = secs[node] };

		for (int r = 0; r < RESOURCE_COUNT; r++)
			closure.amounts.of[r] =
				fmin(fmax(unseen[node].of[r], 0),
				     machine->nodes[node].of[r]);
		if (closure.amounts.of[RESOURCE_CPU] > 0 &&
		    add(workload, closure))
			return -1;
	}
	sort_closures(workload);
	workload->hides_jobs = true;
	if (workload_cannot_follow(workload,
				   "jobs that the input does not show"))
		return -1;
	return snapshot_note(
		workload->snapshot,
		"The nodes are held by jobs that cannot be seen, and "
		"others may wait unseen. What they hold is taken to "
		"come free at the partition's time limit, so the "
		"start times below are not estimates.");
}

int closures_add_hidden_jobs(struct workload *workload, double default_secs)
{
	size_t count = workload->machine.node_count;
	SCRATCH(struct amounts, unseen, count);
	SCRATCH(double, secs, count);
	int result = unseen && secs ? 0 : -1;

	if (!result) {
		double allocated = count_allocated(workload, unseen);
		double unexplained = allocated - count_shown(workload, unseen);
		bool private =
			site_has(workload->snapshot, "PrivateData", "jobs");

		if (unexplained >
		    (private ? 0 : UNEXPLAINED_PART_MIN * allocated))
			result = close_unseen(workload, unseen, secs,
					      default_secs);
	}
	return result;
}
