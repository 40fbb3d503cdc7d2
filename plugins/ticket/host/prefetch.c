#include "config.h"

#include "host/prefetch.h"

/* A record passes three stages, this many items apart, before its visit. */
#define STAGE ((size_t)8)
#define RING 32

struct line {
	slurmdb_assoc_rec_t *ring[RING];
	size_t count;
	ListForF visit;
	void *context;
	bool with_tres;
};

static slurmdb_assoc_rec_t *behind(const struct line *line, size_t distance)
{
	return line->ring[(line->count - distance) % RING];
}

/* item is NULL to drain the line. */
static int advance(void *item, void *context)
{
	struct line *line = context;
	slurmdb_assoc_rec_t *assoc;

	line->ring[++line->count % RING] = item;
	if (item)
		prefetch_assoc(item);
	if ((assoc = behind(line, STAGE)))
		prefetch_usage(assoc);
	if (line->with_tres && (assoc = behind(line, 2 * STAGE)))
		prefetch_tres_usage(assoc);
	assoc = behind(line, 3 * STAGE);
	return assoc ? line->visit(assoc, line->context) : 0;
}

int prefetch_each_assoc(ListForF visit, void *context, bool with_tres)
{
	struct line line = { .visit = visit,
			     .context = context,
			     .with_tres = with_tres };

	if (assoc_mgr_assoc_list &&
	    list_for_each_ro(assoc_mgr_assoc_list, advance, &line) < 0)
		return -1;
	for (size_t i = 0; i < 3 * STAGE; i++)
		if (advance(NULL, &line) < 0)
			return -1;
	return 0;
}
