#include "config.h"

#include "usage/usage.h"

#include <string.h>

#include "host/idmap.h"
#include "host/prefetch.h"

/* Associations and QOS keep the same figures in different structures. */
struct tally {
	long double *raw;
	double *wall;
	long double *tres;
	uint64_t *run_secs;
	size_t tres_count;
};

#define TALLY(usage)                                                           \
	((struct tally){ &(usage)->usage_raw, &(usage)->grp_used_wall,         \
			 (usage)->usage_tres_raw,                              \
			 (usage)->grp_used_tres_run_secs, (usage)->tres_cnt })

static assoc_mgr_lock_t locks = { .assoc = WRITE_LOCK,
				  .qos = WRITE_LOCK,
				  .tres = READ_LOCK };

void usage_lock(void)
{
	assoc_mgr_lock(&locks);
}

void usage_unlock(void)
{
	assoc_mgr_unlock(&locks);
}

static void for_each(compat_list_t *list, ListForF visit, void *context)
{
	if (list)
		list_for_each_ro(list, visit, context);
}

static void scale(struct tally tally, double factor)
{
	*tally.raw *= factor;
	*tally.wall *= factor;
	/* Most are 0, and a long double is slow to store. */
	for (size_t i = 0; i < tally.tres_count; i++)
		if (tally.tres[i] != 0)
			tally.tres[i] *= factor;
}

/* An account's leaf usage is that of its deleted users. */
static int scale_assoc(void *item, void *context)
{
	slurmdb_assoc_rec_t *assoc = item;
	double factor = *(const double *)context;

	scale(TALLY(assoc->usage), factor);
	if (assoc->leaf_usage && assoc->leaf_usage != assoc->usage)
		scale(TALLY(assoc->leaf_usage), factor);
	return 0;
}

static int decay_qos(void *item, void *factor)
{
	slurmdb_qos_rec_t *qos = item;

	if (!(qos->flags & QOS_FLAG_NO_DECAY))
		scale(TALLY(qos->usage), *(const double *)factor);
	return 0;
}

void usage_decay(double factor)
{
	if (factor == 1)
		return;
	prefetch_each_assoc(scale_assoc, &factor, true);
	for_each(assoc_mgr_qos_list, decay_qos, &factor);
}

static int reset_qos(void *item, void *unused)
{
	slurmdb_qos_rec_t *qos = item;

	(void)unused;
	scale(TALLY(qos->usage), 0);
	return 0;
}

void usage_reset(void)
{
	usage_decay(0);
	for_each(assoc_mgr_qos_list, reset_qos, NULL);
}

static void clear_run_secs(struct tally tally)
{
	memset(tally.run_secs, 0, tally.tres_count * sizeof(*tally.run_secs));
}

static int clear_assoc_run_secs(void *item, void *unused)
{
	slurmdb_assoc_rec_t *assoc = item;

	(void)unused;
	clear_run_secs(TALLY(assoc->usage));
	return 0;
}

static int clear_qos_run_secs(void *item, void *unused)
{
	slurmdb_qos_rec_t *qos = item;

	(void)unused;
	clear_run_secs(TALLY(qos->usage));
	compat_qos_clear_run_secs(qos);
	return 0;
}

void usage_clear_run_secs(void)
{
	for_each(assoc_mgr_assoc_list, clear_assoc_run_secs, NULL);
	for_each(assoc_mgr_qos_list, clear_qos_run_secs, NULL);
}

/* A charge with its UsageFactor applied, and the job's allocation. */
struct bill {
	struct charge charge;
	const uint64_t *counts;
	size_t tres_count;
};

static uint64_t billed_count(const struct bill *bill, size_t tres)
{
	if (tres == TRES_ARRAY_ENERGY || bill->counts[tres] == NO_CONSUME_VAL64)
		return 0;
	return bill->counts[tres];
}

static void add_usage(struct tally tally, const struct bill *bill, double secs)
{
	*tally.raw += secs * bill->charge.billing;
	*tally.wall += secs;
	for (size_t i = 0; i < bill->tres_count && i < tally.tres_count; i++)
		if (billed_count(bill, i))
			tally.tres[i] += (long double)secs * bill->counts[i];
}

static void add_run_secs(uint64_t *counters, const struct bill *bill)
{
	int64_t secs = bill->charge.run_secs;
	size_t count = compat_length(counters, sizeof(*counters));

	for (size_t i = 0; secs && i < bill->tres_count && i < count; i++) {
		uint64_t change = billed_count(bill, i) *
				  (uint64_t)(secs < 0 ? -secs : secs);

		if (secs > 0)
			counters[i] += change;
		else
			counters[i] -= MIN(change, counters[i]);
	}
}

static void charge_qos(slurmdb_qos_rec_t *qos, const job_record_t *job,
		       const struct bill *bill)
{
	uint64_t *counters[2];
	size_t count = 0;

	add_usage(TALLY(qos->usage), bill,
		  qos->flags & QOS_FLAG_NO_DECAY ? bill->charge.secs
						 : bill->charge.faded_secs);
	add_run_secs(qos->usage->grp_used_tres_run_secs, bill);
	if (bill->charge.run_secs)
		count = compat_qos_run_secs(qos, job, counters);
	for (size_t i = 0; i < count; i++)
		add_run_secs(counters[i], bill);
}

static slurmdb_assoc_usage_t *leaf_of(slurmdb_assoc_rec_t *assoc)
{
	if (!assoc->leaf_usage)
		assoc->leaf_usage =
			assoc->user
				? assoc->usage
				: slurmdb_create_assoc_usage((int)g_tres_count);
	return assoc->leaf_usage;
}

static void charge_assoc(slurmdb_assoc_rec_t *assoc, const struct bill *bill)
{
	/* A deleted user's job falls to the account. Only leaf usage is saved.
	 */
	if (leaf_of(assoc) != assoc->usage)
		add_usage(TALLY(assoc->leaf_usage), bill,
			  bill->charge.faded_secs);
	for (; assoc; assoc = assoc->usage->parent_assoc_ptr) {
		add_usage(TALLY(assoc->usage), bill, bill->charge.faded_secs);
		add_run_secs(assoc->usage->grp_used_tres_run_secs, bill);
	}
}

static int has_qos_id(void *item, void *id)
{
	return ((const slurmdb_qos_rec_t *)item)->id == *(const uint32_t *)id;
}

/* slurmctld does not look up the QOS of a job that it recovers as finished. */
static slurmdb_qos_rec_t *qos_of(const job_record_t *job)
{
	uint32_t id = job->qos_id;

	if (job->qos_ptr || !assoc_mgr_qos_list)
		return job->qos_ptr;
	return list_find_first(assoc_mgr_qos_list, has_qos_id, &id);
}

static int64_t factored_run_secs(const slurmdb_qos_rec_t *qos, int64_t secs)
{
	if (!(accounting_enforce & ACCOUNTING_ENFORCE_LIMITS))
		return 0;
	if (!qos || !(qos->usage_factor >= 0))
		return secs;
	return (int64_t)MAX(-0x1p61,
			    MIN(0x1p61, (double)secs * qos->usage_factor));
}

int64_t usage_run_secs(const job_record_t *job, int64_t secs)
{
	return factored_run_secs(qos_of(job), secs);
}

static struct bill bill_of(const job_record_t *job,
			   const slurmdb_qos_rec_t *qos,
			   const struct charge *charge)
{
	struct bill bill = {
		.charge = *charge,
		.counts = job->tres_alloc_cnt,
		.tres_count =
			compat_length(job->tres_alloc_cnt, sizeof(uint64_t)),
	};

	if (qos && qos->usage_factor >= 0) {
		bill.charge.secs *= qos->usage_factor;
		bill.charge.faded_secs *= qos->usage_factor;
	}
	bill.charge.run_secs =
		factored_run_secs(qos,
				  charge->earlier_run_secs + charge->run_secs) -
		factored_run_secs(qos, charge->earlier_run_secs);
	return bill;
}

static void charge_partition(const job_record_t *job,
			     const slurmdb_qos_rec_t *qos,
			     const struct bill *bill)
{
	if (job->part_ptr && job->part_ptr->qos_ptr &&
	    job->part_ptr->qos_ptr != qos)
		charge_qos(job->part_ptr->qos_ptr, job, bill);
}

void usage_release_partition(const job_record_t *job, int64_t run_secs)
{
	const slurmdb_qos_rec_t *qos = qos_of(job);
	struct bill bill =
		bill_of(job, qos, &(struct charge){ .run_secs = -run_secs });

	charge_partition(job, qos, &bill);
}

void usage_charge(const job_record_t *job, const struct charge *charge)
{
	slurmdb_qos_rec_t *qos = qos_of(job);
	struct bill bill = bill_of(job, qos, charge);

	if (qos)
		charge_qos(qos, job, &bill);
	charge_partition(job, qos, &bill);
	if (job->assoc_ptr)
		charge_assoc(job->assoc_ptr, &bill);
}

static uint64_t sum_run_secs(struct tally tally)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < tally.tres_count; i++)
		sum += tally.run_secs[i];
	return sum;
}

/* The root weighs 1, so seconds that are with the wrong QOS show in the sum. */
static uint64_t qos_weight(const slurmdb_qos_rec_t *qos)
{
	return qos ? (uint64_t)qos->id + 1 : 0;
}

static int add_qos_run_secs(void *item, void *sum)
{
	slurmdb_qos_rec_t *qos = item;

	*(uint64_t *)sum += qos_weight(qos) * sum_run_secs(TALLY(qos->usage));
	return 0;
}

uint64_t usage_run_sum(void)
{
	uint64_t sum = 0;

	if (assoc_mgr_root_assoc)
		sum = sum_run_secs(TALLY(assoc_mgr_root_assoc->usage));
	for_each(assoc_mgr_qos_list, add_qos_run_secs, &sum);
	return sum;
}

uint64_t usage_run_weight(const job_record_t *job)
{
	const slurmdb_qos_rec_t *qos = qos_of(job);
	struct bill bill = bill_of(job, qos, &(struct charge){ 0 });
	uint64_t weight = (job->assoc_ptr != NULL) + qos_weight(qos), count = 0;

	if (job->part_ptr && job->part_ptr->qos_ptr != qos)
		weight += qos_weight(job->part_ptr->qos_ptr);
	for (size_t i = 0; i < bill.tres_count; i++)
		count += billed_count(&bill, i);
	return weight * count;
}

static uint64_t mix_usage(uint64_t key, double usage)
{
	uint64_t word;

	memcpy(&word, &usage, sizeof(word));
	return idmap_mix(key, word);
}

static int digest_qos(void *item, void *context)
{
	const slurmdb_qos_rec_t *qos = item;
	uint64_t *sum = context;

	if (qos->usage->usage_raw != 0)
		*sum += mix_usage(qos->id, (double)qos->usage->usage_raw);
	return 0;
}

uint64_t usage_digest(void)
{
	const slurmdb_assoc_rec_t *root = assoc_mgr_root_assoc;
	uint64_t sum = 0;

	if (root)
		sum = mix_usage(mix_usage(0, (double)root->usage->usage_raw),
				root->usage->grp_used_wall);
	for_each(assoc_mgr_qos_list, digest_qos, &sum);
	return sum;
}

/* Saved usage is the count of TRES, their ids, and records of one size: key,
 * raw usage, wall time and each TRES. A key is an id, with this bit for a QOS.
 */
#define KEY_QOS ((uint64_t)1 << 32)
#define RECORD_HEAD_WORDS 3

static void save_tally(struct state *state, uint64_t key, struct tally tally)
{
	if (*tally.raw == 0 && *tally.wall == 0)
		return;
	state_put(state, key);
	state_put_real(state, (double)*tally.raw);
	state_put_real(state, *tally.wall);
	for (size_t i = 0; i < g_tres_count; i++)
		state_put_real(state, i < tally.tres_count
					      ? (double)tally.tres[i]
					      : 0);
}

struct saving {
	struct state *state;
	uint64_t census;
};

static void count_record(struct saving *saving, uint64_t key)
{
	saving->census += idmap_mix(0, key);
}

static int save_assoc(void *item, void *context)
{
	slurmdb_assoc_rec_t *assoc = item;
	struct saving *saving = context;

	count_record(saving, assoc->id);
	if (assoc->leaf_usage)
		save_tally(saving->state, assoc->id, TALLY(assoc->leaf_usage));
	return 0;
}

static int save_qos(void *item, void *context)
{
	slurmdb_qos_rec_t *qos = item;
	struct saving *saving = context;

	count_record(saving, KEY_QOS | qos->id);
	save_tally(saving->state, KEY_QOS | qos->id, TALLY(qos->usage));
	return 0;
}

uint64_t usage_save(struct state *state)
{
	struct saving saving = { state };

	state_put(state, g_tres_count);
	for (size_t i = 0; i < g_tres_count; i++)
		state_put(state, assoc_mgr_tres_array[i]->id);
	prefetch_each_assoc(save_assoc, &saving, true);
	for_each(assoc_mgr_qos_list, save_qos, &saving);
	return saving.census;
}

struct saved {
	const struct state *state;
	struct idmap records, columns; /* by key, and by TRES id */
};

static void add_saved(struct tally tally, const struct saved *saved, int record)
{
	size_t at = (size_t)record;

	*tally.raw += state_real(saved->state, at + 1);
	*tally.wall += state_real(saved->state, at + 2);
	for (size_t i = 0; i < tally.tres_count && i < g_tres_count; i++) {
		int column =
			idmap_get(&saved->columns, assoc_mgr_tres_array[i]->id);

		if (column >= 0)
			tally.tres[i] += state_real(saved->state,
						    at + RECORD_HEAD_WORDS +
							    (size_t)column);
	}
}

static int restore_assoc(void *item, void *context)
{
	slurmdb_assoc_rec_t *assoc = item;
	const struct saved *saved = context;
	int record = idmap_get(&saved->records, assoc->id);

	if (record < 0)
		return 0;
	if (leaf_of(assoc) != assoc->usage)
		add_saved(TALLY(assoc->leaf_usage), saved, record);
	for (; assoc; assoc = assoc->usage->parent_assoc_ptr)
		add_saved(TALLY(assoc->usage), saved, record);
	return 0;
}

static int restore_qos(void *item, void *context)
{
	slurmdb_qos_rec_t *qos = item;
	const struct saved *saved = context;
	int record = idmap_get(&saved->records, KEY_QOS | qos->id);

	if (record >= 0)
		add_saved(TALLY(qos->usage), saved, record);
	return 0;
}

static int index_saved(struct saved *saved)
{
	const struct state *state = saved->state;
	size_t at = STATE_USAGE_AT;
	uint64_t tres_count = state_word(state, at++);

	if (tres_count > state->count)
		return -1;
	for (size_t i = 0; i < tres_count; i++)
		if (idmap_put(&saved->columns, state_word(state, at++), (int)i))
			return -1;
	for (; at < state->count; at += RECORD_HEAD_WORDS + tres_count)
		if (idmap_put(&saved->records, state_word(state, at), (int)at))
			return -1;
	return 0;
}

int usage_restore(const struct state *state)
{
	struct saved saved = { .state = state };
	int result = index_saved(&saved);

	if (!result) {
		usage_reset();
		for_each(assoc_mgr_assoc_list, restore_assoc, &saved);
		for_each(assoc_mgr_qos_list, restore_qos, &saved);
	}
	idmap_clear(&saved.records);
	idmap_clear(&saved.columns);
	return result;
}
