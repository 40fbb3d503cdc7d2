/* When each association last had a lifted job start. This is not saved, and
 * only the plugin's thread uses it. */
#ifndef TICKET_GUARD_STARTS_H
#define TICKET_GUARD_STARTS_H

#include <stddef.h>
#include <stdint.h>
#include <time.h>

#include "host/idmap.h"

/* Zeroed, it is empty. */
struct lift_starts {
	struct lift_start {
		uint32_t assoc_id;
		time_t time;
	} * items;
	size_t count, room;
	struct idmap by_assoc;
};

void lift_starts_note(struct lift_starts *starts, uint32_t assoc_id,
		      time_t now);

/* -INFINITY if there has been none. */
double lift_starts_last(const struct lift_starts *starts, uint32_t assoc_id);

void lift_starts_clear(struct lift_starts *starts);

#endif
