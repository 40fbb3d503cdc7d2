#include "config.h"

#include "core/snapshot.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "util/array.h"

static const struct figure unprinted = { NAN, 0, 0 };

struct snapshot *snapshot_create(void)
{
	struct snapshot *snapshot = calloc(1, sizeof(*snapshot));

	if (!snapshot)
		return NULL;
	snapshot->model = model_create();
	if (!snapshot->model) {
		free(snapshot);
		return NULL;
	}
	snapshot->taken_time = snapshot->last_pass_time = NAN;
	policy_init(&snapshot->policy);
	for (int term = 0; term <= TERM_TRES; term++)
		snapshot->policy.weight[term] = NAN;
	return snapshot;
}

void snapshot_destroy(struct snapshot *snapshot)
{
	if (!snapshot)
		return;
	if (snapshot->limits)
		snapshot->destroy_limits(snapshot->limits);
	model_destroy(snapshot->model);
	free(snapshot->settings);
	free(snapshot->node_groups);
	free(snapshot->notes);
	free(snapshot);
}

struct recorded_assoc *recorded_assoc_create(struct model *model)
{
	struct recorded_assoc *row = pool_alloc(model->pool, sizeof(*row));

	if (!row)
		return NULL;
	row->norm_shares = row->raw_usage = row->norm_usage = unprinted;
	row->effective_usage = row->fairshare = row->level_fs = unprinted;
	return row;
}

struct recorded_job *recorded_job_create(struct model *model)
{
	static const struct job_listing unlisted = { .real_priority = NAN,
						     .submit_time = NAN,
						     .start_time = NAN };
	struct recorded_job *row = pool_alloc(model->pool, sizeof(*row));

	if (!row)
		return NULL;
	row->priority = unprinted;
	for (size_t i = 0; i < COUNT_OF(row->points); i++)
		row->points[i] = unprinted;
	row->listing = &unlisted;
	return row;
}

double job_recorded_priority(const struct job *job)
{
	if (!job->recorded)
		return NAN;
	return isnan(job->recorded->priority.value)
		       ? job->recorded->listing->real_priority
		       : job->recorded->priority.value;
}

int snapshot_add_setting(struct snapshot *snapshot, const char *key,
			 const char *value)
{
	struct pool *pool = snapshot->model->pool;
	struct snapshot_setting setting = {
		pool_name(pool, key, strlen(key)),
		pool_text(pool, value, strlen(value)),
	};

	if (!setting.key || !setting.value ||
	    ARRAY_PUSH(snapshot->settings, snapshot->setting_count,
		       snapshot->setting_room, setting) < 0)
		return -1;
	return 0;
}

int snapshot_note(struct snapshot *snapshot, const char *format, ...)
{
	char text[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	for (size_t i = 0; i < snapshot->note_count; i++)
		if (!strcmp(snapshot->notes[i], text))
			return 0;

	const char *note = pool_text(snapshot->model->pool, text, strlen(text));
	if (!note || ARRAY_PUSH(snapshot->notes, snapshot->note_count,
				snapshot->note_room, note) < 0)
		return -1;
	return 0;
}

const char *snapshot_setting(const struct snapshot *snapshot, const char *key)
{
	for (size_t i = snapshot->setting_count; i-- > 0;)
		if (!strcasecmp(snapshot->settings[i].key, key))
			return snapshot->settings[i].value;
	return NULL;
}

/* What is known of a name: how it begins, and how long it can be. */
struct stem {
	size_t length, least, most;
};

static struct stem stem_of(const char *name, bool cut)
{
	size_t length = strlen(name);

	/* The mark takes the place of at least two letters. */
	if (cut && length && name[length - 1] == '+')
		return (struct stem){ length - 1, length + 1, SIZE_MAX };
	return (struct stem){ length, length, cut ? SIZE_MAX : length };
}

bool names_agree(const char *a, bool a_cut, const char *b, bool b_cut)
{
	struct stem x = stem_of(a, a_cut), y = stem_of(b, b_cut);

	return x.least <= y.most && y.least <= x.most &&
	       !memcmp(a, b, x.length < y.length ? x.length : y.length);
}
