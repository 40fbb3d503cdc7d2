#include "config.h"

#include "guard/starts.h"

#include <math.h>
#include <stdlib.h>

#include "util/array.h"

void lift_starts_note(struct lift_starts *starts, uint32_t assoc_id, time_t now)
{
	int at = idmap_get(&starts->by_assoc, assoc_id);

	if (at < 0) {
		at = (int)starts->count;
		if (!assoc_id ||
		    ARRAY_RESERVE(starts->items, starts->room,
				  starts->count + 1) ||
		    idmap_put(&starts->by_assoc, assoc_id, at))
			return;
		starts->count++;
	}
	starts->items[at] = (struct lift_start){ assoc_id, now };
}

double lift_starts_last(const struct lift_starts *starts, uint32_t assoc_id)
{
	int at = idmap_get(&starts->by_assoc, assoc_id);

	return at < 0 ? -INFINITY : (double)starts->items[at].time;
}

void lift_starts_clear(struct lift_starts *starts)
{
	free(starts->items);
	idmap_clear(&starts->by_assoc);
	*starts = (struct lift_starts){ 0 };
}
