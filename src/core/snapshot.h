/* What the inputs say: a model, its policy, and the figures that Slurm
 * printed. Readers fill it and infer nothing. */
#ifndef CORE_SNAPSHOT_H
#define CORE_SNAPSHOT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/diag.h"
#include "core/model.h"
#include "core/policy.h"
#include "core/term.h"

/* The most that sticket reads. The plugin has no limits. */
#define LIMIT_INPUT_BYTES ((size_t)1 << 30)
#define LIMIT_ASSOCS 1000000
#define LIMIT_DEPTH 64
#define LIMIT_JOBS 10000000

/* A printed number. The true one lies in [value - below, value + above]. */
struct figure {
	double value; /* NAN when it was not printed */
	float below, above;
};

struct origin {
	const char *file;
	size_t line;
};

/* Which names may have lost their ends. */
enum {
	CUT_ACCOUNT = 1 << 0,
	CUT_USER = 1 << 1,
	CUT_PARTITION = 1 << 2,
	CUT_QOS = 1 << 3,
	CUT_TRES = 1 << 4, /* the TRES cell: later entries are unknown */
};

/* A row of sshare. An association without one was not shown. */
struct recorded_assoc {
	struct origin origin;
	unsigned cut;
	struct figure norm_shares, raw_usage, norm_usage, effective_usage;
	struct figure fairshare, level_fs;
};

struct recorded_tres {
	uint32_t id;
	struct figure points, factor;
};

/* A row of sprio, and what other listings say of the same job. */
struct recorded_job {
	struct origin origin;
	unsigned cut;
	bool in_sprio;
	struct figure priority; /* sprio's own sum; it can pass 2^32 */
	double real_priority;   /* from scontrol or squeue */
	/* With the sign that sprio prints. TERM_TRES is the sum of tres. */
	struct figure points[TERM_NICE + 1];
	const struct figure *factors; /* TERM_WEIGHTED of them, from sprio -n */
	const struct recorded_tres *tres;
	size_t tres_count;
	const char *reason;
	double submit_time, start_time;
};

struct snapshot_setting {
	const char *key, *value;
};

struct snapshot {
	/* Whenever it has associations the root is among them, shown or not. */
	struct model *model;
	/* As stated. A weight that no input gives is NAN. */
	struct policy policy;

	/* Every line of slurm.conf or scontrol show config. */
	struct snapshot_setting *settings;
	size_t setting_count, setting_room;

	/* Whole sentences that the user should see with any answer. */
	const char **notes;
	size_t note_count, note_room;
};

struct snapshot *snapshot_create(void);
void snapshot_destroy(struct snapshot *snapshot);

/* Records of unknowns, owned by the model. NULL when memory runs out. */
struct recorded_assoc *recorded_assoc_create(struct model *model);
struct recorded_job *recorded_job_create(struct model *model);

/* Both return -1 when memory runs out. A note that is there already is not
 * added again. */
int snapshot_add_setting(struct snapshot *snapshot, const char *key,
			 const char *value);
int snapshot_note(struct snapshot *snapshot, const char *format, ...)
	PRINTF_LIKE(2, 3);

/* The last value of a key in any letter case, or NULL. */
const char *snapshot_setting(const struct snapshot *snapshot, const char *key);

#endif
