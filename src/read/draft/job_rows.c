#include "config.h"

#include "read/draft/job_rows.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "util/array.h"

/* No job has more partitions and QOS; this bounds the search for a row. */
#define ROWS_OF_A_JOB 256
#define NEIGHBOURS 8
#define PRIORITY_WRAP 4294967296.0

/* As numbers, where they are. Above 0 if a comes later. */
static int compare_ids(const char *a, const char *b)
{
	size_t lengths[] = { strlen(a), strlen(b) };

	if (lengths[0] != lengths[1])
		return lengths[0] > lengths[1] ? 1 : -1;
	return memcmp(a, b, lengths[0]);
}

static int index_row(struct draft *draft, int row)
{
	const char *id = draft->model->jobs[row].id;
	int *first = names_place(&draft->job_ids, 0, id, strlen(id));

	if (first && *first < 0)
		*first = row;
	return first ? 0 : -1;
}

/* sprio lists jobs by id. While the rows come so they can be searched as they
 * are, and a table of ids would take a tenth of the time to read them. */
static int index_unless_sorted(struct draft *draft, int added)
{
	const struct job *jobs = draft->model->jobs;
	int from = draft->job_ids.count ? added : 0;

	if (!from &&
	    (!added || compare_ids(jobs[added].id, jobs[added - 1].id) >= 0))
		return 0;
	for (; from <= added; from++)
		if (index_row(draft, from) < 0)
			return -1;
	return 0;
}

int job_rows_first(const struct draft *draft, const char *id)
{
	const struct job *jobs = draft->model->jobs;
	size_t low = 0, high = draft->model->job_count;

	if (draft->job_ids.count)
		return names_find(&draft->job_ids, 0, id, strlen(id));
	if (!high || compare_ids(id, jobs[high - 1].id) > 0)
		return -1;
	while (low < high) {
		size_t middle = (low + high) / 2;

		if (compare_ids(jobs[middle].id, id) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return compare_ids(jobs[low].id, id) ? -1 : (int)low;
}

static int add_row(struct draft *draft, const char *id, int first,
		   struct diag *err)
{
	struct model *model = draft->model;
	struct recorded_job *recorded;
	int index;

	if (draft_check_jobs(model->job_count + 1, err) < 0)
		return -1;
	if (ARRAY_RESERVE(draft->job_rows, draft->job_row_room,
			  model->job_count + 1) < 0 ||
	    !(recorded = recorded_job_create(model)) ||
	    (index = model_add_job(model, id)) < 0 ||
	    index_unless_sorted(draft, index) < 0)
		return diag_no_memory(err);
	model->jobs[index].recorded = recorded;
	draft->job_rows[index] =
		(struct job_row){ .recorded = recorded, .next = -1 };
	if (first < 0)
		return index;
	for (int at = first, steps = 0;; at = draft->job_rows[at].next)
		if (draft->job_rows[at].next < 0 || ++steps == ROWS_OF_A_JOB) {
			draft->job_rows[index].next = draft->job_rows[at].next;
			return draft->job_rows[at].next = index;
		}
}

int job_rows_new(struct draft *draft, const char *id, struct diag *err)
{
	return add_row(draft, id, job_rows_first(draft, id), err);
}

void job_rows_take_name(const char **name, unsigned *cut, const char *other,
			unsigned other_cut, unsigned flag)
{
	if (!other || (*name && !(*cut & flag)) ||
	    (*name && (other_cut & flag) && strlen(other) <= strlen(*name)))
		return;
	*name = other;
	*cut = (*cut & ~flag) | (other_cut & flag);
}

static bool may_be(const char *a, unsigned a_cut, const char *b, unsigned b_cut,
		   unsigned flag)
{
	return !a || !b || a == b ||
	       names_agree(a, a_cut & flag, b, b_cut & flag);
}

/* The same row of an earlier table, or -1. */
static int find_row(const struct draft *draft, int at,
		    const struct sprio_row *row)
{
	unsigned cut = row->recorded.cut;
	int found = -1;

	for (int steps = 0; at >= 0 && steps < ROWS_OF_A_JOB; steps++) {
		const struct job_row *known = &draft->job_rows[at];

		if (known->table != draft->table &&
		    may_be(known->partition, known->recorded->cut,
			   row->partition, cut, CUT_PARTITION) &&
		    may_be(known->qos, known->recorded->cut, row->qos, cut,
			   CUT_QOS)) {
			/* Sorting may have changed the order of a job's rows.
			 */
			if (figures_agree(&known->recorded->priority,
					  &row->recorded.priority))
				return at;
			found = found < 0 ? at : found;
		}
		at = known->next;
	}
	return found;
}

struct merge {
	struct draft *draft;
	struct recorded_job *known;
	const struct sprio_row *row;
};

static int merge_figure(const struct merge *m, struct figure *kept,
			const struct figure *other, const char *column,
			struct diag *err)
{
	struct conflict conflict;
	char subject[64];

	if (figure_merge(kept, other))
		return 0;
	/* Old releases print a negative priority with or without its sign. */
	if (fabs(kept->value - other->value) == PRIORITY_WRAP)
		return 0;
	conflict = (struct conflict){
		.origins = { m->known->origin, m->row->recorded.origin },
		.values = { kept->value, other->value },
	};
	snprintf(subject, sizeof(subject), "job %s", m->row->id);
	return draft_conflict(m->draft, conflict, column, subject, err);
}

static int merge_factors(const struct merge *m, struct diag *err)
{
	const struct sprio_row *row = m->row;
	struct figure *factors = draft_writable(m->known->factors);

	if (!row->recorded.factors)
		return 0;
	if (!factors) {
		factors =
			pool_alloc(m->draft->model->pool, sizeof(row->factors));
		if (!factors)
			return diag_no_memory(err);
		m->known->factors =
			memcpy(factors, row->factors, sizeof(row->factors));
	}
	for (int term = 0; term < TERM_WEIGHTED; term++)
		if (merge_figure(m, &factors[term], &row->factors[term],
				 term_name(term), err) < 0)
			return -1;
	return 0;
}

static size_t tres_place(const struct recorded_job *known, uint32_t id)
{
	size_t at = 0;

	while (at < known->tres_count && known->tres[at].id != id)
		at++;
	return at;
}

static int merge_tres(const struct merge *m, struct diag *err)
{
	struct recorded_job *known = m->known;
	struct recorded_tres *tres = NULL;
	size_t count = known->tres_count;

	for (size_t i = 0; i < m->row->recorded.tres_count; i++)
		count += tres_place(known, m->row->tres[i].id) ==
			 known->tres_count;
	/* Never in place: rows share their lists. */
	if (m->row->recorded.tres_count) {
		tres = pool_alloc(m->draft->model->pool, count * sizeof(*tres));
		if (!tres)
			return diag_no_memory(err);
		if (known->tres_count)
			memcpy(tres, known->tres,
			       known->tres_count * sizeof(*tres));
		known->tres = tres;
	}
	for (size_t i = 0; tres && i < m->row->recorded.tres_count; i++) {
		const struct recorded_tres *other = &m->row->tres[i];
		const char *name = m->draft->model->tres_names[other->id];
		size_t at = tres_place(known, other->id);

		if (at == known->tres_count)
			tres[known->tres_count++] = *other;
		else if (merge_figure(m, &tres[at].points, &other->points, name,
				      err) < 0 ||
			 merge_figure(m, &tres[at].factor, &other->factor, name,
				      err) < 0)
			return -1;
	}
	return 0;
}

static bool same_figure(struct figure a, struct figure b)
{
	return (a.value == b.value || (isnan(a.value) && isnan(b.value))) &&
	       a.below == b.below && a.above == b.above;
}

static bool has_same_tres(const struct recorded_job *known,
			  const struct sprio_row *row)
{
	if (known->tres_count != row->recorded.tres_count)
		return false;
	for (size_t i = 0; i < known->tres_count; i++)
		if (known->tres[i].id != row->tres[i].id ||
		    !same_figure(known->tres[i].points, row->tres[i].points) ||
		    !same_figure(known->tres[i].factor, row->tres[i].factor))
			return false;
	return true;
}

/* Neighbours often ask for the same, and their lists are a tenth of the memory.
 */
static bool share_tres(const struct merge *m, int index)
{
	for (int at = index - 1; at >= 0 && at >= index - NEIGHBOURS; at--) {
		const struct recorded_job *other =
			m->draft->job_rows[at].recorded;

		if (!m->known->tres_count && has_same_tres(other, m->row)) {
			m->known->tres = other->tres;
			m->known->tres_count = other->tres_count;
			return true;
		}
	}
	return false;
}

static int merge_figures(const struct merge *m, struct diag *err)
{
	const struct recorded_job *other = &m->row->recorded;
	struct recorded_job *known = m->known;

	if (merge_figure(m, &known->priority, &other->priority, "priority",
			 err) < 0)
		return -1;
	for (int term = 0; term <= TERM_NICE; term++)
		if (merge_figure(m, &known->points[term], &other->points[term],
				 term_name(term), err) < 0)
			return -1;
	return merge_factors(m, err);
}

int job_rows_add(struct draft *draft, const struct sprio_row *row,
		 struct diag *err)
{
	unsigned cut = row->recorded.cut;
	struct merge m = { draft, NULL, row };
	struct job_row *extra;
	struct job *job;
	int first = job_rows_first(draft, row->id);
	int index = find_row(draft, first, row);

	if (index < 0 && (index = add_row(draft, row->id, first, err)) < 0)
		return origin_wrap(row->recorded.origin, err);
	job = &draft->model->jobs[index];
	extra = &draft->job_rows[index];
	extra->table = draft->table;
	m.known = extra->recorded;
	if (!m.known->in_sprio) {
		const struct job_listing *listing = m.known->listing;

		*m.known = row->recorded;
		m.known->listing = listing;
		m.known->factors = NULL;
		m.known->tres_count = 0;
		if (merge_factors(&m, err) < 0)
			return -1;
	} else if (merge_figures(&m, err) < 0) {
		return -1;
	}
	job_rows_take_name(&job->user, &m.known->cut, row->user, cut, CUT_USER);
	job_rows_take_name(&job->account, &m.known->cut, row->account, cut,
			   CUT_ACCOUNT);
	job_rows_take_name(&extra->partition, &m.known->cut, row->partition,
			   cut, CUT_PARTITION);
	job_rows_take_name(&extra->qos, &m.known->cut, row->qos, cut, CUT_QOS);
	m.known->cut |= cut & CUT_TRES;
	if (!isnan(m.known->points[TERM_TRES].value))
		m.known->cut &= ~(unsigned)CUT_TRES;
	job->site = m.known->points[TERM_SITE].value;
	job->nice = m.known->points[TERM_NICE].value;
	return share_tres(&m, index) ? 0 : merge_tres(&m, err);
}
