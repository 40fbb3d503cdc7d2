#include "config.h"

#include "render/output/limit_words.h"

#include <math.h>
#include <string.h>
#include <time.h>

#include "util/array.h"

#define MIB_PER_GIB 1024.0

static const char *tres_name(const struct model *model, int tres)
{
	return tres < 0 ? "" : model->tres_names[tres];
}

/* What one of a TRES is called. */
static struct phrase unit_of(const char *name)
{
	static const char *const units[][2] = {
		{ "cpu", "CPU" },
		{ "node", "node" },
		{ "gres/gpu", "GPU" },
		{ "mem", "GiB" },
		{ "billing", "billing unit" },
		{ "", "unit" },
	};
	struct phrase unit;

	for (size_t i = 0; i < COUNT_OF(units); i++)
		if (!strcmp(name, units[i][0])) {
			snprintf(unit.text, sizeof(unit.text), "%s",
				 units[i][1]);
			return unit;
		}
	if (!strncmp(name, "gres/gpu:", strlen("gres/gpu:")))
		snprintf(unit.text, sizeof(unit.text), "%.20s GPU",
			 strchr(name, ':') + 1);
	else if (!strncmp(name, "license/", strlen("license/")))
		snprintf(unit.text, sizeof(unit.text), "%.16s licence",
			 strchr(name, '/') + 1);
	else
		snprintf(unit.text, sizeof(unit.text), "%.19s unit", name);
	return unit;
}

/* With one decimal below a hundred, and two below one. */
static double shortened(double value)
{
	double scale = value < 1 ? 100 : value < 100 ? 10 : 1;

	return round(value * scale) / scale;
}

struct phrase word_tres(const struct model *model, int tres, double amount)
{
	const char *name = tres_name(model, tres);
	struct phrase word;

	if (!strcmp(name, "mem"))
		snprintf(word.text, sizeof(word.text), "%.12g %s of memory",
			 amount < MIB_PER_GIB
				 ? amount
				 : round(amount / MIB_PER_GIB * 100) / 100,
			 amount < MIB_PER_GIB ? "MiB" : "GiB");
	else
		snprintf(word.text, sizeof(word.text), "%.12g %.24s%s", amount,
			 unit_of(name).text, amount == 1 ? "" : "s");
	return word;
}

static struct phrase word_tres_hours(const char *name, double mins)
{
	double hours =
		shortened(mins / 60 / (strcmp(name, "mem") ? 1 : MIB_PER_GIB));
	struct phrase word;

	snprintf(word.text, sizeof(word.text), "%.12g %.22s-hour%s", hours,
		 strcmp(name, "billing") ? unit_of(name).text : "billing",
		 hours == 1 ? "" : "s");
	return word;
}

/* Exact, so that a job just over a limit does not look equal to it. */
static struct phrase word_minutes(double mins)
{
	static const struct {
		const char *name;
		double mins;
	} units[] = { { "day", 1440 }, { "hour", 60 }, { "minute", 1 } };
	struct phrase word = { "unlimited time" };
	size_t length = 0;

	for (size_t i = 0; i < 3 && mins < 1e10; i++) {
		double count = floor(mins / units[i].mins);

		mins -= count * units[i].mins;
		if (count > 0 || (i == 2 && !length))
			length += (size_t)snprintf(
				word.text + length, sizeof(word.text) - length,
				"%s%.0f %s%s", length ? " " : "", count,
				units[i].name, count == 1 ? "" : "s");
	}
	return word;
}

struct phrase word_limit_amount(const struct model *model,
				const struct limit_standing *limit,
				double amount)
{
	const char *noun = "job";
	struct phrase word = { "" };

	if (isnan(amount))
		return word;
	switch (limit_types[limit->kind].measure) {
	case USE_TRES:
	case USE_JOB_TRES:
	case USE_JOB_TRES_PER_NODE:
		return word_tres(model, limit->tres, amount);
	case USE_RUN_MINS:
	case USE_SPENT_MINS:
	case USE_JOB_TRES_MINS:
		if (isinf(amount))
			return word_minutes(amount);
		return word_tres_hours(tres_name(model, limit->tres), amount);
	case USE_WALL:
	case USE_JOB_WALL:
		return word_minutes(amount);
	case USE_JOB_NODES:
		noun = "node";
		break;
	default:
		break;
	}
	snprintf(word.text, sizeof(word.text), "%.12g %s%s", amount, noun,
		 amount == 1 ? "" : "s");
	return word;
}

/* By measure: what an owner may do, and how a table names it. */
static const struct {
	const char *verb, *after, *subject;
} measures[] = {
	[USE_SUBMITTED] = { "have", " waiting or running", "jobs submitted" },
	[USE_ACCRUING] = { "have", " gaining age at once", "jobs gaining age" },
	[USE_JOBS] = { "run", " at once", "jobs running" },
	[USE_WALL] = { "run jobs for", " in all", "run time in all" },
	[USE_TRES] = { "hold", " at once", "at once" },
	[USE_RUN_MINS] = { "have", " booked by running jobs",
			   "booked at once" },
	[USE_SPENT_MINS] = { "use", " in all", "in all" },
	[USE_JOB_WALL] = { "", "", "time of a job" },
	[USE_JOB_NODES] = { "", "", "nodes of a job" },
	[USE_JOB_TRES] = { "", "", "of a job" },
	[USE_JOB_TRES_MINS] = { "", "", "of a job" },
	[USE_JOB_TRES_PER_NODE] = { "", " on each node", "of a job, per node" },
};

/* "GPUs", "memory", "CPU-hours", "jobs" */
static struct phrase word_counted(const struct model *model,
				  const struct limit_standing *limit)
{
	const struct limit_type *type = &limit_types[limit->kind];
	const char *name = tres_name(model, limit->tres);
	bool in_hours = type->measure == USE_RUN_MINS ||
			type->measure == USE_SPENT_MINS ||
			type->measure == USE_JOB_TRES_MINS;
	struct phrase word = { "memory" };

	if (!type->of_tres)
		return type->measure == USE_WALL ? (struct phrase){ "time" }
						 : (struct phrase){ "jobs" };
	if (limit->tres < 0)
		return in_hours ? (struct phrase){ "resource-hours" }
				: (struct phrase){ "resources" };
	if (in_hours || strcmp(name, "mem") != 0)
		snprintf(word.text, sizeof(word.text), "%.24s%s",
			 in_hours && !strcmp(name, "billing")
				 ? name
				 : unit_of(name).text,
			 in_hours ? "-hours" : "s");
	return word;
}

struct phrase word_limit_subject(const struct model *model,
				 const struct limit_standing *limit)
{
	const struct limit_type *type = &limit_types[limit->kind];
	struct phrase word;

	snprintf(word.text, sizeof(word.text), "%s%.32s%s%.18s",
		 type->is_minimum ? "least " : "",
		 type->of_tres ? word_counted(model, limit).text : "",
		 type->of_tres ? " " : "", measures[type->measure].subject);
	return word;
}

static const struct limit_owner *user_owner(const struct waits *waits,
					    const struct limit_standing *limit)
{
	const struct limit_owner *owner =
		limit->owner_kind == OWNER_ASSOC && limit->owner >= 0
			? &waits->snapshot->limits->owners[limit->owner]
			: NULL;

	return owner && owner->user ? owner : NULL;
}

static const char *owner_noun(const struct waits *waits,
			      const struct limit_standing *limit)
{
	if (limit->owner_kind == OWNER_ASSOC)
		return user_owner(waits, limit) ? "user" : "account";
	return limit->owner_kind == OWNER_QOS ? "QOS" : "partition";
}

void prose_limit_owner(struct prose *prose, const struct waits *waits,
		       const struct limit_standing *limit)
{
	const struct limit_owner *user = user_owner(waits, limit);

	if (limit->owner < 0) {
		prose_add(prose, "%s",
			  limit->owner_kind == OWNER_ASSOC
				  ? "its account or user"
			  : limit->owner_kind == OWNER_QOS ? "a QOS"
							   : "a partition");
		return;
	}
	prose_add(prose, "%s %s", owner_noun(waits, limit),
		  waits_owner_name(waits, limit));
	if (user)
		prose_add(prose, " in account %s", user->name);
	if (user && user->partition)
		prose_add(prose, " and partition %s", user->partition);
}

void prose_limit(struct prose *prose, const struct waits *waits,
		 const struct limit_standing *limit)
{
	const struct limit_type *type = &limit_types[limit->kind];

	prose_limit_owner(prose, waits, limit);
	if (type->measure >= USE_SHARED_COUNT)
		prose_add(prose, type->is_minimum
					 ? " takes only jobs of at least"
					 : " allows a job at most");
	else if (type->scope == SCOPE_GROUP || user_owner(waits, limit))
		prose_add(prose, " may %s", measures[type->measure].verb);
	else
		prose_add(prose, " lets each %s %s",
			  type->scope == SCOPE_ACCOUNT ? "account" : "user",
			  measures[type->measure].verb);
	prose_add(prose, " %s%s (%s)",
		  word_limit_amount(waits->model, limit, limit->allowed).text,
		  measures[type->measure].after, type->name);
}

void prose_unseen_limit(struct prose *prose, const struct waits *waits,
			const struct limit_standing *limit)
{
	const struct limit_type *type = &limit_types[limit->kind];

	prose_limit_owner(prose, waits, limit);
	prose_add(prose, " has a limit on the ");
	if (type->measure >= USE_SHARED_COUNT)
		prose_add(prose, "%s",
			  word_limit_subject(waits->model, limit).text);
	else
		prose_add(prose, "%s that %s may %s%s",
			  word_counted(waits->model, limit).text,
			  type->scope == SCOPE_GROUP     ? "it"
			  : type->scope == SCOPE_ACCOUNT ? "each account"
							 : "each user",
			  measures[type->measure].verb,
			  measures[type->measure].after);
	prose_add(prose, " (%s)", type->name);
}

void limit_json(struct out_json *json, const struct waits *waits,
		const struct limit_standing *limit)
{
	const char *noun = owner_noun(waits, limit);

	out_json_string(json, "name", limit_types[limit->kind].name);
	out_json_string(json, "owner", waits_owner_name(waits, limit));
	out_json_string(json, "owner_kind",
			limit->owner_kind == OWNER_QOS ? "qos"
			: limit->owner_kind == OWNER_ASSOC && limit->owner < 0
				? NULL
				: noun);
	out_json_string(json, "tres",
			limit->tres < 0 ? NULL
					: tres_name(waits->model, limit->tres));
	out_json_number(json, "allowed", limit->allowed);
	out_json_number(json, "used", limit->used);
	out_json_number(json, "promised", limit->promised);
}

struct phrase word_time(const struct snapshot *snapshot, double time)
{
	struct phrase word = { "" };
	time_t moment = fabs(time) < 1e11 ? (time_t)time : 0;
	struct tm date;

	if (snapshot->seen & SEEN_ABSOLUTE_TIMES)
		return word_date(time);
	if (moment && gmtime_r(&moment, &date))
		strftime(word.text, sizeof(word.text), "%Y-%m-%d %H:%M", &date);
	return word;
}

void notes_on_privacy(struct notes *notes, const struct waits *waits)
{
	const struct snapshot *snapshot = waits->snapshot;
	const char *words = snapshot_setting(snapshot, "PrivateData");
	static const char *const hidden[][2] = {
		{ "usage", "the usage of accounts and other users" },
		{ "partitions", "the partitions" },
		{ "nodes", "the nodes" },
		{ "reservations", "the reservations" },
	};
	const char *found[COUNT_OF(hidden) + 1];
	size_t count = 0;

	PROSE(list);
	if (waits->jobs_hidden)
		found[count++] = "other people's jobs";
	for (size_t i = 0; i < COUNT_OF(hidden); i++)
		if (name_list_has(words, hidden[i][0]) &&
		    (snapshot->seen & SEEN_LIVE) &&
		    !(snapshot->seen & SEEN_AS_OPERATOR))
			found[count++] = hidden[i][1];
	for (size_t i = 0; i < count; i++)
		prose_add(&list, "%s%s", prose_joint(i, count), found[i]);
	if (count)
		notes_add(notes,
			  "This cluster hides from you %s (PrivateData).",
			  list.text);
}
