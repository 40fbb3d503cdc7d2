/* The time of day, and the steady clock that shows when it jumps. */
#ifndef TICKET_HOST_CLOCK_H
#define TICKET_HOST_CLOCK_H

#include <stdint.h>
#include <time.h>

struct clock_reading {
	time_t wall;
	/* The time of day less the time since boot, which only a jump changes.
	 * NAN when it is from another boot. */
	double offset_secs;
};

struct clock_reading clock_moment(void);

/* How far the time of day was moved between two moments; 0 if unknown. */
time_t clock_jump_secs(struct clock_reading from, struct clock_reading to);

double clock_steady_secs(void);
double clock_thread_cpu_secs(void);

/* Differs between hosts and between boots; 0 if unknown. */
uint64_t clock_boot_id(void);

#endif
