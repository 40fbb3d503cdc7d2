/* The thread that runs the passes. */
#ifndef TICKET_WORKER_H
#define TICKET_WORKER_H

/* Start the thread without waiting for it, so any lock may be held. Returns -1
 * on failure, which is logged. */
int worker_start(void);

/* Join the thread, then charge and save usage. No lock may be held. */
void worker_stop(void);

enum pass_request {
	/* A ranking pass, as soon as such passes are within their budget. */
	WANT_RANKING = 1 << 0,
	/* A full pass at once, for a new configuration. */
	WANT_RESTART = 1 << 1,
};

/* From any thread and under any lock. */
void worker_request(enum pass_request request);

#endif
