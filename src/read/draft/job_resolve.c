/* From the names in a job's row to its association, partition and QOS. */
#include "config.h"

#include "read/draft/job_rows.h"

#include <stdlib.h>
#include <string.h>

#include "read/draft/cluster.h"
#include "util/array.h"

/* A name that fits more users than this is left to the figures. */
#define CANDIDATES_MAX 20000
#define SHORTEST_STEM 4

enum {
	NONE = -1,
	SEVERAL = -2
};

struct key {
	const char *user, *account, *partition;
	uintptr_t cut;
};

struct linker {
	const struct assoc *assocs;
	int *users; /* sorted by name */
	size_t count;
	bool any_marked;
	struct pool *keys;
	struct name_table answers; /* by the bytes of a key; stored 3 higher */
};

/* The best candidates so far. Slurm prefers one that is tied to the partition,
 * but only among those of one user in one account. */
struct choice {
	const struct key *key;
	int found;
	size_t tried;
};

static unsigned cuts_of(const struct assoc *assoc)
{
	return (name_is_marked(assoc->user) ? CUT_USER : 0) |
	       (name_is_marked(assoc->account) ? CUT_ACCOUNT : 0);
}

static void consider(const struct linker *l, struct choice *choice, int index)
{
	const struct assoc *assoc = &l->assocs[index], *rival;
	const struct key *key = choice->key;
	unsigned cut = cuts_of(assoc);

	if (++choice->tried > CANDIDATES_MAX)
		choice->found = SEVERAL;
	if (choice->found == SEVERAL ||
	    !names_agree(assoc->user, cut & CUT_USER, key->user,
			 key->cut & CUT_USER) ||
	    (key->account &&
	     !names_agree(assoc->account, cut & CUT_ACCOUNT, key->account,
			  key->cut & CUT_ACCOUNT)) ||
	    (assoc->partition && key->partition &&
	     !names_agree(assoc->partition, name_is_marked(assoc->partition),
			  key->partition, key->cut & CUT_PARTITION)))
		return;
	if (choice->found == NONE) {
		choice->found = index;
		return;
	}
	rival = &l->assocs[choice->found];
	if (rival->user != assoc->user || rival->parent != assoc->parent ||
	    (cut & CUT_USER) || !key->partition ||
	    !rival->partition == !assoc->partition)
		choice->found = SEVERAL;
	else if (assoc->partition)
		choice->found = index;
}

/* Consider the users whose names begin with, or are, the first bytes of text.
 */
static void consider_range(const struct linker *l, struct choice *choice,
			   const char *text, size_t length)
{
	size_t low = 0, high = l->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (strncmp(l->assocs[l->users[middle]].user, text, length) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	for (; low < l->count && choice->found != SEVERAL &&
	       !strncmp(l->assocs[l->users[low]].user, text, length);
	     low++)
		consider(l, choice, l->users[low]);
}

static int search(const struct linker *l, const struct key *key)
{
	struct choice choice = { key, NONE, 0 };
	size_t length = strlen(key->user);
	bool cut = key->cut & CUT_USER;
	char stem[LIMIT_NAME_BYTES + 2];

	length -= cut && name_is_marked(key->user);
	consider_range(l, &choice, key->user, length + !cut);
	for (size_t size = SHORTEST_STEM; l->any_marked && size < length;
	     size++) {
		memcpy(stem, key->user, size);
		memcpy(stem + size, "+", 2);
		consider_range(l, &choice, stem, size + 2);
	}
	return choice.found;
}

static int find_assoc(struct linker *l, const struct key *key, int *found)
{
	int known = names_find(&l->answers, 0, (const char *)key, sizeof(*key));
	const char *copy;
	int *place;

	if (known >= 0) {
		*found = known - 3;
		return 0;
	}
	*found = search(l, key);
	copy = pool_text(l->keys, (const char *)key, sizeof(*key));
	place = copy ? names_place(&l->answers, 0, copy, sizeof(*key)) : NULL;
	if (!place)
		return -1;
	*place = *found + 3;
	return 0;
}

static int compare_users(const void *a, const void *b, void *assocs)
{
	const struct assoc *rows = assocs;
	int i = *(const int *)a, j = *(const int *)b;
	int order = strcmp(rows[i].user, rows[j].user);

	return order ? order : i - j;
}

/* All the rows of a job are charged to one association. */
static int link_job(struct linker *l, struct draft *draft, int first)
{
	struct job *jobs = draft->model->jobs;
	int assoc = NONE;

	for (int at = first; at >= 0; at = draft->job_rows[at].next) {
		const struct job_row *row = &draft->job_rows[at];
		struct key key = { jobs[at].user, jobs[at].account,
				   row->partition,
				   row->recorded->cut & ~(unsigned)CUT_TRES };
		int found = NONE;

		if (key.user && find_assoc(l, &key, &found) < 0)
			return -1;
		if (found != NONE)
			assoc = assoc == NONE || assoc == found ? found
								: SEVERAL;
	}
	for (int at = first; at >= 0 && assoc >= 0;
	     at = draft->job_rows[at].next) {
		const struct assoc *charged = &l->assocs[assoc];
		unsigned *cut = &draft->job_rows[at].recorded->cut;

		jobs[at].assoc = assoc;
		job_rows_take_name(&jobs[at].user, cut, charged->user,
				   cuts_of(charged), CUT_USER);
		job_rows_take_name(&jobs[at].account, cut, charged->account,
				   cuts_of(charged), CUT_ACCOUNT);
	}
	return 0;
}

static int link_assocs(struct linker *l, struct draft *draft)
{
	struct model *model = draft->model;
	SCRATCH(bool, follows, model->job_count);
	int status = follows && l->users && l->keys ? 0 : -1;

	for (size_t i = 0; status == 0 && i < model->assoc_count; i++)
		if (model->assocs[i].user) {
			l->users[l->count++] = (int)i;
			l->any_marked |= name_is_marked(model->assocs[i].user);
		}
	if (l->count)
		qsort_r(l->users, l->count, sizeof(int), compare_users,
			model->assocs);
	for (size_t i = 0; status == 0 && i < model->job_count; i++)
		if (draft->job_rows[i].next >= 0)
			follows[draft->job_rows[i].next] = true;
	for (size_t i = 0; status == 0 && l->count && i < model->job_count; i++)
		if (!follows[i])
			status = link_job(l, draft, (int)i);
	return status;
}

/* Whole names go first, so that cut ones can be told by them. */
static int link_named(struct draft *draft, bool cut_ones, struct diag *err)
{
	for (size_t i = 0; i < draft->model->job_count; i++) {
		struct job *job = model_job_in_turn(draft->model, i);
		struct job_row *row = &draft->job_rows[i];
		unsigned *cut = &row->recorded->cut;

		if (row->partition && job->partition < 0 &&
		    (cut_ones || !(*cut & CUT_PARTITION)) &&
		    (job->partition =
			     cluster_resolve(draft, CUT_PARTITION,
					     &row->partition, cut, err)) < 0)
			return origin_wrap(row->recorded->origin, err);
		if (row->qos && job->qos < 0 &&
		    (cut_ones || !(*cut & CUT_QOS)) &&
		    (job->qos = cluster_resolve(draft, CUT_QOS, &row->qos, cut,
						err)) < 0)
			return origin_wrap(row->recorded->origin, err);
	}
	return 0;
}

int job_resolve_all(struct draft *draft, struct diag *err)
{
	struct linker l = {
		.assocs = draft->model->assocs,
		.users = array_create(draft->model->assoc_count, sizeof(int)),
		.keys = pool_create(),
	};
	int status = 0;

	if (link_named(draft, false, err) < 0 ||
	    link_named(draft, true, err) < 0 || spelling_unify(draft, err) < 0)
		status = -1;
	else if (link_assocs(&l, draft) < 0)
		status = diag_no_memory(err);
	free(l.users);
	pool_destroy(l.keys);
	names_release(&l.answers);
	return status;
}
