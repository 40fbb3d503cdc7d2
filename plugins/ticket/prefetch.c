#include "config.h"

#include "prefetch.h"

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
	if (item) {
		PREFETCH(item, slurmdb_assoc_rec_t, id);
		PREFETCH(item, slurmdb_assoc_rec_t, leaf_usage);
		PREFETCH(item, slurmdb_assoc_rec_t, parent_id);
		PREFETCH(item, slurmdb_assoc_rec_t, shares_raw);
		PREFETCH(item, slurmdb_assoc_rec_t, usage);
		PREFETCH(item, slurmdb_assoc_rec_t, user);
	}
	if ((assoc = behind(line, STAGE)))
		prefetch_array(assoc->usage, sizeof(*assoc->usage));
	if (line->with_tres && (assoc = behind(line, 2 * STAGE))) {
		const slurmdb_assoc_usage_t *usage = assoc->usage;

		prefetch_array(usage->usage_tres_raw,
			       usage->tres_cnt * sizeof(long double));
		prefetch_array(usage->grp_used_tres_run_secs,
			       usage->tres_cnt * sizeof(uint64_t));
	}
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
