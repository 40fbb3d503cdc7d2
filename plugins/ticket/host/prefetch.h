/* Asking for memory before it is needed: a pass mostly waits for it. */
#ifndef TICKET_HOST_PREFETCH_H
#define TICKET_HOST_PREFETCH_H

#include "host/compat.h"

/* How many jobs ahead a loop asks for memory. One that does little but wait for
 * Slurm's records is quicker with fewer. */
#define PREFETCH_AHEAD 16
#define PREFETCH_NEAR 8

/* Ask for a member of a record that may have been freed. Nothing is read. */
#define PREFETCH(record, type, member)                                         \
	__builtin_prefetch((const char *)(record) + offsetof(type, member))

/* For a function that only prefetches: GCC drops a call that has no effect. */
#define PREFETCHER static inline __attribute__((always_inline)) void

/* The hardware follows a stream only to the end of each page. */
PREFETCHER prefetch_stream(const void *at)
{
	__builtin_prefetch((const char *)at + 1024);
}

/* An array of Slurm's, with the size that is stored before it. */
PREFETCHER prefetch_array(const void *array, size_t bytes)
{
	const char *start = array;

	if (!array)
		return;
	for (size_t at = 0; at < bytes + sizeof(size_t); at += 64)
		__builtin_prefetch(start - sizeof(size_t) + at);
	__builtin_prefetch(start + bytes - 1);
}

/* An association, in three steps: each reads what the one before asked for. */
PREFETCHER prefetch_assoc(const slurmdb_assoc_rec_t *assoc)
{
	PREFETCH(assoc, slurmdb_assoc_rec_t, id);
	PREFETCH(assoc, slurmdb_assoc_rec_t, leaf_usage);
	PREFETCH(assoc, slurmdb_assoc_rec_t, parent_id);
	PREFETCH(assoc, slurmdb_assoc_rec_t, shares_raw);
	PREFETCH(assoc, slurmdb_assoc_rec_t, usage);
	PREFETCH(assoc, slurmdb_assoc_rec_t, user);
}

PREFETCHER prefetch_usage(const slurmdb_assoc_rec_t *assoc)
{
	prefetch_array(assoc->usage, sizeof(*assoc->usage));
}

PREFETCHER prefetch_tres_usage(const slurmdb_assoc_rec_t *assoc)
{
	const slurmdb_assoc_usage_t *usage = assoc->usage;

	prefetch_array(usage->usage_tres_raw,
		       usage->tres_cnt * sizeof(long double));
	prefetch_array(usage->grp_used_tres_run_secs,
		       usage->tres_cnt * sizeof(uint64_t));
}

/* Visit every association as list_for_each_ro() would, with each record and its
 * usage asked for ahead; with_tres adds the usage of each TRES. Returns -1 once
 * a visit has failed. Needs the association lock. */
int prefetch_each_assoc(ListForF visit, void *context, bool with_tres);

#endif
