#include "config.h"

#include "host/clock.h"

#include <math.h>
#include <stdlib.h>

#include "host/disk.h"

/* A smaller step is lost in Slurm's whole seconds. */
#define LEAST_JUMP_SECS 2

static double read_secs(clockid_t clock)
{
	struct timespec now = { 0 };

	clock_gettime(clock, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

double clock_steady_secs(void)
{
	/* Counts a suspended host's sleep, during which jobs ran on. */
	return read_secs(CLOCK_BOOTTIME);
}

double clock_thread_cpu_secs(void)
{
	return read_secs(CLOCK_THREAD_CPUTIME_ID);
}

struct clock_reading clock_moment(void)
{
	double steady, wall;

	/* A stall between the two readings would look like a jump. */
	do {
		steady = clock_steady_secs();
		wall = read_secs(CLOCK_REALTIME);
	} while (clock_steady_secs() - steady > LEAST_JUMP_SECS / 4.0);
	return (struct clock_reading){ (time_t)wall, wall - steady };
}

time_t clock_jump_secs(struct clock_reading from, struct clock_reading to)
{
	double jump = to.offset_secs - from.offset_secs;

	return fabs(jump) >= LEAST_JUMP_SECS ? (time_t)round(jump) : 0;
}

uint64_t clock_boot_id(void)
{
	size_t length = 0;
	char *text = disk_read("/proc/sys/kernel/random/boot_id", 64, &length);
	uint64_t id = 0;

	for (size_t i = 0; text && i < length; i++)
		id = id * 131 + (unsigned char)text[i];
	free(text);
	return id;
}
