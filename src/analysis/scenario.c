#include "config.h"

#include "analysis/scenario.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/conf.h"
#include "core/setting.h"
#include "util/array.h"
#include "util/parse.h"
#include "util/suggest.h"

#define ITEM_MAX 512
#define USAGE_MAX 1e30
#define NICE_MAX 2147483645.0
#define COUNT_MAX 1e6

static const struct {
	const char *option, *key;
} kinds[CHANGE_KIND_COUNT] = {
	[CHANGE_SETTING] = { "set", NULL },
	[CHANGE_SHARES] = { "shares", "Shares" },
	[CHANGE_USAGE] = { "usage", "Usage" },
	[CHANGE_ADD_ACCOUNT] = { "add-account", "AddAccount" },
	[CHANGE_ADD_USER] = { "add-user", "AddUser" },
	[CHANGE_REMOVE] = { "remove", "Remove" },
	[CHANGE_ADD_JOB] = { "add-job", "AddJob" },
	[CHANGE_REMOVE_JOB] = { "remove-job", "RemoveJob" },
	[CHANGE_HOLD] = { "hold", "Hold" },
	[CHANGE_RELEASE] = { "release", "Release" },
	[CHANGE_CHARGE] = { "charge", "Charge" },
	[CHANGE_LIMIT] = { "limit", "Limit" },
};

const char *change_option(enum change_kind kind)
{
	return kinds[kind].option;
}

void scenario_release(struct scenario *scenario)
{
	free(scenario->changes);
	pool_destroy(scenario->pool);
	*scenario = (struct scenario){ 0 };
}

/* A change while it is read. */
struct change_reader {
	struct change change;
	struct pool *pool;
	char tres[4 * ITEM_MAX];
	struct diag *err;
};

static int keep(struct change_reader *reader, const char **field,
		const char *text)
{
	*field = pool_text(reader->pool, text, strlen(text));
	return *field ? 0 : diag_no_memory(reader->err);
}

static int read_whole(struct change_reader *reader, const char *key,
		      const char *text, double least, double most,
		      double *value)
{
	if (parse_number(text, value) < 0 || *value != floor(*value) ||
	    *value < least || *value > most)
		return diag_fail(reader->err,
				 "%s must be a whole number from %.0f to %.0f, "
				 "not '%s'",
				 key, least, most, text);
	return 0;
}

/* Only a figure that exists already can be raised or lowered. */
static bool is_relative(const struct change *change, const char *text)
{
	return (change->kind == CHANGE_SHARES ||
		change->kind == CHANGE_USAGE) &&
	       (text[0] == '+' || text[0] == '-');
}

static int read_shares(struct change_reader *reader, const char *text)
{
	reader->change.uses_parent = !strcasecmp(text, "parent");
	if (reader->change.uses_parent)
		return 0;
	reader->change.relative = is_relative(&reader->change, text);
	return read_whole(reader, "shares, unless 'parent',", text,
			  reader->change.relative ? -SHARES_MAX : 0, SHARES_MAX,
			  &reader->change.shares);
}

static int read_usage(struct change_reader *reader, const char *text)
{
	struct change *change = &reader->change;
	size_t length = parse_number_prefix(text, &change->usage);

	change->percent = !strcmp(text + length, "%");
	change->relative = is_relative(change, text);
	if (!length || (text[length] && !change->percent) ||
	    (change->usage < 0 && !change->relative) ||
	    fabs(change->usage) > USAGE_MAX)
		return diag_fail(reader->err,
				 "usage must be a figure like sshare's "
				 "RawUsage, or a percentage of the present "
				 "one, not '%s'",
				 text);
	return 0;
}

static int read_time(struct change_reader *reader, const char *key,
		     const char *text, double *secs)
{
	if (parse_duration(text, secs) < 0 || isinf(*secs))
		return diag_fail(reader->err,
				 "%s must be a time such as 90, 12:00:00 or "
				 "2-0, not '%s'",
				 key, text);
	return 0;
}

static int read_state(struct change_reader *reader, const char *text)
{
	static const char *const words[] = { [PHASE_ELIGIBLE] = "eligible",
					     [PHASE_DEFERRED] = "dependent",
					     [PHASE_HELD] = "held" };

	for (size_t i = 0; i < COUNT_OF(words); i++)
		if (!strcasecmp(text, words[i])) {
			reader->change.phase = (enum job_phase)i;
			return 0;
		}
	return diag_fail(reader->err,
			 "state must be eligible, dependent or held, not '%s'",
			 text);
}

/* The TRES that a key asks for, or NULL. */
static const char *tres_of_key(const char *key)
{
	static const char *const names[][2] = {
		{ "cpus", "cpu" }, { "nodes", "node" }, { "gpus", "gres/gpu" },
		{ "cpu", "cpu" },  { "node", "node" },  { "gpu", "gres/gpu" },
		{ "mem", "mem" }
	};

	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (!strcasecmp(key, names[i][0]))
			return names[i][1];
	return strchr(key, '/') ? key : NULL;
}

static int read_tres(struct change_reader *reader, const char *name,
		     const char *value)
{
	size_t used = strlen(reader->tres), room = sizeof(reader->tres) - used;
	int length = snprintf(reader->tres + used, room, "%s=%s,", name, value);

	if (length < 0 || (size_t)length >= room)
		return diag_fail(reader->err, "too many resources");
	return 0;
}

static const char *const *keys_of(enum change_kind kind)
{
	static const char *const assoc[] = { "shares", "usage", NULL };
	static const char *const job[] = { "partition", "qos",   "cpus", "gpus",
					   "mem",       "nodes", "time", "id",
					   "state",     "age",   "nice", NULL };
	static const char *const charge[] = { "partition", "qos",   "cpus",
					      "gpus",      "mem",   "nodes",
					      "time",      "count", NULL };

	if (kind == CHANGE_ADD_JOB)
		return job;
	return kind == CHANGE_CHARGE ? charge : assoc;
}

static int read_detail(struct change_reader *reader, const char *key,
		       const char *value)
{
	struct change *change = &reader->change;

	if ((change->kind == CHANGE_ADD_JOB || change->kind == CHANGE_CHARGE) &&
	    tres_of_key(key))
		return read_tres(reader, tres_of_key(key), value);
	if (suggest_choose(keys_of(change->kind), key, reader->err) < 0)
		return -1;
	if (!strcasecmp(key, "shares"))
		return read_shares(reader, value);
	if (!strcasecmp(key, "usage"))
		return read_usage(reader, value);
	if (!strcasecmp(key, "partition"))
		return keep(reader, &change->partition, value);
	if (!strcasecmp(key, "qos"))
		return keep(reader, &change->qos, value);
	if (!strcasecmp(key, "id"))
		return keep(reader, &change->id, value);
	if (!strcasecmp(key, "state"))
		return read_state(reader, value);
	if (!strcasecmp(key, "time"))
		return read_time(reader, key, value, &change->time_secs);
	if (!strcasecmp(key, "age"))
		return read_time(reader, key, value, &change->age_secs);
	if (!strcasecmp(key, "nice"))
		return read_whole(reader, key, value, -NICE_MAX, NICE_MAX,
				  &change->nice);
	return read_whole(reader, key, value, 1, COUNT_MAX, &change->count);
}

/* NAME[,KEY=VALUE...] */
static int read_details(struct change_reader *reader, const char *text)
{
	char item[ITEM_MAX];
	int more = parse_list_item(&text, item, sizeof(item));

	if (more <= 0 || !item[0] || strchr(item, '='))
		return diag_fail(reader->err, "expected NAME[,KEY=VALUE...]");
	if (keep(reader, &reader->change.name, item) < 0)
		return -1;
	while ((more = parse_list_item(&text, item, sizeof(item))) > 0) {
		char *equals = strchr(item, '=');

		if (!equals || !equals[1])
			return diag_fail(reader->err,
					 "expected KEY=VALUE, not '%s'", item);
		*equals = '\0';
		if (read_detail(reader, item, equals + 1) < 0)
			return -1;
	}
	if (more < 0)
		return diag_fail(reader->err, "an item is too long");
	if (reader->change.kind == CHANGE_CHARGE &&
	    isnan(reader->change.time_secs))
		return diag_fail(reader->err,
				 "say how long the job runs, with time=");
	return keep(reader, &reader->change.tres, reader->tres);
}

/* NAME=VALUE */
static int read_assignment(struct change_reader *reader, const char *text)
{
	struct change *change = &reader->change;
	const char *equals = strrchr(text, '=');

	if (!equals || equals == text)
		return diag_fail(reader->err, "expected NAME=VALUE, not '%s'",
				 text);
	change->name = pool_text(reader->pool, text, (size_t)(equals - text));
	if (!change->name)
		return diag_no_memory(reader->err);
	return change->kind == CHANGE_SHARES ? read_shares(reader, equals + 1)
					     : read_usage(reader, equals + 1);
}

static int read_change(struct change_reader *reader, const char *text)
{
	switch (reader->change.kind) {
	case CHANGE_SHARES:
	case CHANGE_USAGE:
		return read_assignment(reader, text);
	case CHANGE_ADD_ACCOUNT:
	case CHANGE_ADD_USER:
	case CHANGE_ADD_JOB:
	case CHANGE_CHARGE:
		return read_details(reader, text);
	default:
		return keep(reader, &reader->change.name, text);
	}
}

static int append(struct scenario *scenario, enum change_kind kind,
		  const char *text, const char *origin, struct diag *err)
{
	struct change_reader reader = { .change = { .kind = kind,
						    .shares = 1,
						    .time_secs = NAN,
						    .count = 1 },
					.err = err };

	if (!scenario->pool)
		scenario->pool = pool_create();
	reader.pool = scenario->pool;
	if (!scenario->pool || ARRAY_RESERVE(scenario->changes, scenario->room,
					     scenario->count + 1) < 0)
		return diag_no_memory(err);
	if (keep(&reader, &reader.change.text, text) < 0 ||
	    keep(&reader, &reader.change.origin, origin) < 0 ||
	    read_change(&reader, text) < 0)
		return -1;
	scenario->changes[scenario->count++] = reader.change;
	return 0;
}

int scenario_add(struct scenario *scenario, enum change_kind kind,
		 const char *text, const char *origin, struct diag *err)
{
	if (append(scenario, kind, text, origin, err) < 0)
		return diag_wrap(err, "%s", origin);
	return 0;
}

int scenario_set_policy(const struct scenario *scenario, struct policy *policy,
			struct diag *err)
{
	for (size_t i = 0; i < scenario->count; i++) {
		const struct change *change = &scenario->changes[i];

		if (change->kind == CHANGE_SETTING &&
		    policy_assign(policy, change->text, err) < 0)
			return diag_wrap(err, "%s", change->origin);
	}
	return 0;
}

struct file_reader {
	struct scenario *scenario;
	const char *name;
	bool versioned;
};

static int read_version(const struct conf_entry *entry, struct diag *err)
{
	double version;

	if (strcasecmp(entry->key, "Scenario") != 0 ||
	    parse_number(entry->value, &version) < 0)
		return diag_fail(err, "a scenario file begins with Scenario=%d",
				 SCENARIO_VERSION);
	if (version != SCENARIO_VERSION)
		return diag_fail(err,
				 "this sticket reads Scenario=%d, not "
				 "Scenario=%s",
				 SCENARIO_VERSION, entry->value);
	return 0;
}

static int read_entry(const struct conf_entry *entry, void *context,
		      struct diag *err)
{
	struct file_reader *reader = context;
	struct suggestion near = { .typed = entry->key };
	char origin[ITEM_MAX], assignment[POLICY_TEXT_MAX + ITEM_MAX];

	if (!reader->versioned) {
		reader->versioned = true;
		return read_version(entry, err);
	}
	snprintf(origin, sizeof(origin), "%s:%zu", reader->name, entry->line);
	for (int kind = CHANGE_SHARES; kind < CHANGE_KIND_COUNT; kind++) {
		if (!strcasecmp(entry->key, kinds[kind].key))
			return append(reader->scenario, (enum change_kind)kind,
				      entry->value, origin, err);
		suggest_offer(&near, kinds[kind].key);
	}
	if (!setting_find(entry->key)) {
		for (size_t i = 0; setting_at(i); i++)
			suggest_offer(&near, setting_at(i)->name);
		return diag_fail(err, "unknown key '%s'%s", entry->key,
				 suggest_text(&near));
	}
	/* A value that is cut here is still too long for policy_assign(). */
	snprintf(assignment, sizeof(assignment), "%s=%s", entry->key,
		 entry->value);
	return append(reader->scenario, CHANGE_SETTING, assignment, origin,
		      err);
}

int scenario_read(struct scenario *scenario, const char *text, size_t length,
		  const char *name, struct diag *err)
{
	struct file_reader reader = { scenario, name, false };

	if (conf_parse(text, length, name, read_entry, &reader, err) < 0)
		return -1;
	if (!reader.versioned)
		return diag_fail(err,
				 "%s: a scenario file begins with Scenario=%d",
				 name, SCENARIO_VERSION);
	return 0;
}
