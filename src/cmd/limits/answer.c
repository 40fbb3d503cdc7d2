#include "config.h"

#include "cmd/limits/answer.h"

#include <math.h>
#include <string.h>

#include "render/output/limit_words.h"
#include "render/output/table.h"
#include "util/array.h"
#include "util/compare.h"

/* "QOS gpu (partition a100), each user" */
static void word_owner(struct prose *prose, const struct allowance *a,
		       const struct limit_fill *fill)
{
	const struct model *model = a->waits->model;
	const struct limit_type *type = &limit_types[fill->limit.kind];
	size_t named = 0;

	prose_limit_owner(prose, a->waits, &fill->limit);
	for (size_t i = 0; i < model->partition_count; i++)
		if (fill->limit.owner_kind == OWNER_QOS &&
		    a->open_partitions[i] &&
		    !compare_names(partition_rules(model, (int)i)->qos,
				   fill->owner))
			prose_add(prose, "%s%s", named++ ? "," : " in ",
				  model->partitions[i].name);
	if (type->scope == SCOPE_ACCOUNT && fill->account)
		prose_add(prose, ", for %s", fill->account);
	else if (fill->limit.counter >= 0 && type->scope != SCOPE_GROUP &&
		 compare_names(fill->user, fill->owner) != 0)
		prose_add(prose, ", %s %s",
			  fill->user && !a->query.user ? "for" : "per",
			  fill->user && !a->query.user ? fill->user : "user");
	if (type->scope == SCOPE_ASSOC && fill->account && fill->user &&
	    compare_names(fill->user, fill->owner) != 0 &&
	    compare_names(fill->account, fill->owner) != 0)
		prose_add(prose, " in %s", fill->account);
}

/* The subject's column has the unit, but for memory and time. */
static void add_amount(struct table *table, const struct model *model,
		       const struct limit_standing *limit, double amount)
{
	struct phrase word = word_limit_amount(model, limit, amount);
	enum limit_measure measure = limit_types[limit->kind].measure;
	char *memory = strstr(word.text, " of memory");

	if (memory)
		*memory = '\0';
	else if (measure != USE_WALL && measure != USE_JOB_WALL)
		word.text[strcspn(word.text, " ")] = '\0';
	table_text(table, word.text);
}

static void print_limits(struct output *out, const struct allowance *a)
{
	struct table_column columns[] = {
		{ "Set by" },
		{ "On" },
		{ "Allowed", COLUMN_NUMBER },
		{ "Used", COLUMN_NUMBER },
		{ "Left", COLUMN_NUMBER },
		{ "Runs out", COLUMN_TEXT, true },
		{ "Slurm's name" },
	};
	const struct model *model = a->waits->model;
	struct table *table;

	for (size_t i = 0; i < a->fills.count; i++)
		columns[5].hidden &=
			isnan(allowance_run_out(a, &a->fills.items[i]).time);
	table = table_begin(out, columns, COUNT_OF(columns));
	for (size_t i = 0; i < a->fills.count; i++) {
		const struct limit_fill *fill = &a->fills.items[i];
		const struct limit_standing *limit = &fill->limit;

		PROSE(owner);
		if (!table_row(table))
			continue;
		word_owner(&owner, a, fill);
		table_text(table, owner.text);
		table_text(table, word_limit_subject(model, limit).text);
		add_amount(table, model, limit, limit->allowed);
		add_amount(table, model, limit, limit->used);
		add_amount(table, model, limit,
			   limit->used > limit->allowed
				   ? 0
				   : limit->allowed - limit->used);
		if (fill->fraction >= 1)
			table_tone(table, TONE_BAD);
		table_text(table, word_time(a->waits->snapshot,
					    allowance_run_out(a, fill).time)
					  .text);
		table_text(table, limit_types[limit->kind].name);
	}
	table_end(table);
}

static void print_parsable(struct output *out, const struct allowance *a)
{
	static const struct table_column columns[] = {
		{ "Limit" },   { "Owner" },   { "User" },
		{ "Account" }, { "TRES" },    { "Allowed" },
		{ "Used" },    { "Waiting" }, { "RunsOut" },
	};
	struct table *table = table_begin(out, columns, COUNT_OF(columns));

	for (size_t i = 0; i < a->fills.count && table_row(table); i++) {
		const struct limit_fill *fill = &a->fills.items[i];

		table_text(table, limit_types[fill->limit.kind].name);
		table_text(table, fill->owner);
		table_text(table, fill->user);
		table_text(table, fill->account);
		table_text(table,
			   fill->limit.tres < 0
				   ? NULL
				   : a->waits->model
					     ->tres_names[fill->limit.tres]);
		table_number(table, fill->limit.allowed, 0);
		table_number(table, fill->limit.used, 0);
		table_number(table, (double)fill->waiting, 0);
		table_text(table, word_time(a->waits->snapshot,
					    allowance_run_out(a, fill).time)
					  .text);
	}
	table_end(table);
}

static void word_causes(struct prose *prose, const struct member *member)
{
	static const char *const words[CAUSE_COUNT] = {
		NULL,           "their turn",   "resources",
		"a limit",      "a dependency", "a release",
		"a begin time", "a partition",  "a reservation",
		"other",
	};

	for (int cause = CAUSE_PRIORITY; cause < CAUSE_COUNT; cause++)
		if (member->by_cause[cause] == member->waiting &&
		    member->waiting > 0)
			prose_add(prose, "%s", words[cause]);
		else if (member->by_cause[cause] > 0)
			prose_add(prose, "%s%s (%.0f)",
				  prose->length ? ", " : "", words[cause],
				  member->by_cause[cause]);
	if (member->never > 0)
		prose_add(prose, "%s%.0f can never start",
			  prose->length ? "; " : "", member->never);
}

static void print_members(struct output *out, const struct allowance *a)
{
	const struct table_column columns[] = {
		{ "User" },
		{ "Account" },
		{ "Running", COLUMN_NUMBER },
		{ "GPUs held", COLUMN_TEXT, a->total.gpus == 0 },
		{ "CPUs", COLUMN_NUMBER },
		{ "Waiting", COLUMN_NUMBER },
		{ "GPUs wanted", COLUMN_NUMBER, a->total.waiting_gpus == 0 },
		{ "They wait for", COLUMN_TEXT, a->total.waiting == 0 },
	};
	struct table *table = table_begin(out, columns, COUNT_OF(columns));

	for (size_t i = 0; i < a->member_count; i++) {
		const struct member *member = &a->members[i];

		PROSE(gpus);
		PROSE(causes);
		if (!table_row(table))
			continue;
		prose_gpus_held(&gpus, member);
		word_causes(&causes, member);
		table_text(table, member->user);
		table_text(table, member->account);
		table_number(table, member->running, 0);
		table_text(table, gpus.text);
		table_number(table, member->cpus, 0);
		table_number(table, member->waiting, 0);
		table_number(table, member->waiting_gpus, 0);
		table_text(table, causes.text);
	}
	table_end(table);
}

static void print_prices(struct output *out, const struct allowance *a)
{
	static const struct table_column columns[] = {
		{ "Partition" },
		{ "An hour of" },
		{ "Billing", COLUMN_NUMBER },
	};
	const struct model *model = a->waits->model;
	struct table *table = table_begin(out, columns, COUNT_OF(columns));

	for (size_t i = 0; i < a->price_count; i++) {
		const struct price *price = &a->prices[i];
		bool memory = !strcmp(model->tres_names[price->tres], "mem");

		if (price->repeated || !table_row(table))
			continue;
		table_text(table, model->partitions[price->partition].name);
		table_text(
			table,
			word_tres(model, price->tres, memory ? 1024 : 1).text);
		table_format(table, "%.6g", price->billing);
	}
	table_end(table);
}

static void note_prices(struct notes *notes, const struct allowance *a)
{
	const struct model *model = a->waits->model;
	unsigned flags = a->waits->snapshot->policy.flags;

	if (a->price_count)
		notes_add(notes,
			  "Billing is what counts against fairshare. A job is "
			  "billed %s.",
			  flags & FLAG_MAX_TRES ? "only the dearest of its "
						  "CPUs, memory and GPUs"
			  : flags & FLAG_MAX_TRES_GRES
				  ? "its GPUs, and the dearer of its CPUs and "
				    "memory"
				  : "the sum of what it holds");
	for (size_t i = 0; i < model->qos_count; i++)
		if (a->open_qoses[i] && model->qoses[i].usage_factor == 0)
			notes_add(notes, "Use under QOS %s is free.",
				  model->qoses[i].name);
		else if (a->open_qoses[i] && model->qoses[i].usage_factor > 0 &&
			 model->qoses[i].usage_factor != 1)
			notes_add(notes, "Under QOS %s, use counts %g times.",
				  model->qoses[i].name,
				  model->qoses[i].usage_factor);
}

void allowance_notes(struct notes *notes, const struct allowance *a)
{
	const struct snapshot *snapshot = a->waits->snapshot;

	for (size_t i = 0; i < snapshot->note_count; i++)
		notes_add(notes, "%s", snapshot->notes[i]);
	notes_on_privacy(notes, a->waits);
	if (!(snapshot->seen & (SEEN_LIMIT_USE | SEEN_LIVE)))
		notes_add(notes,
			  "The input lacks %s, which 'scontrol -o show "
			  "assoc_mgr' lists.",
			  snapshot->limits ? "Slurm's own count of what is used"
					   : "the limits and their use");
	for (size_t i = 0; i < a->fills.count; i++) {
		const struct limit_standing *limit = &a->fills.items[i].limit;

		if (limit->promised > 0)
			notes_add(notes,
				  "Of what %s has left, running jobs may still "
				  "use %s; a job starts only if its whole time "
				  "limit fits in the rest.",
				  a->fills.items[i].owner,
				  word_limit_amount(snapshot->model, limit,
						    limit->promised)
					  .text);
	}
	note_prices(notes, a);
}

void allowance_render(struct output *out, const struct allowance *a)
{
	PROSE(lead);
	if (out->format == FORMAT_JSON) {
		allowance_json(out, a);
		return;
	}
	allowance_word_lead(&lead, a);
	if (lead.length)
		output_paragraph(out, "%s", lead.text);
	if (out->format == FORMAT_PARSABLE) {
		print_parsable(out, a);
	} else {
		if (!a->query.user && a->member_count)
			print_members(out, a);
		if (a->fills.count)
			print_limits(out, a);
		if (a->price_count)
			print_prices(out, a);
	}
	allowance_notes(&(struct notes){ out }, a);
}
