#include "config.h"

#include "read/live_focus.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "read/draft/restrictions.h"
#include "read/formats/sacctmgr_limits.h"
#include "read/live.h"
#include "read/live_jobs.h"
#include "read/read.h"
#include "read/text/lines.h"
#include "read/text/subprocess.h"
#include "util/array.h"

#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })

#define ARGUMENT_BYTES 100000

struct focus_part {
	struct input *input;
	bool in_full; /* it is read last, to replace an outline */
};

struct live_focus {
	struct snapshot
		*config; /* of the configuration alone, with our notes */
	struct focus_part *parts;
	size_t count, room;
	struct subprocess sprio; /* if it was begun ahead of its turn */
	bool is_operator;
	bool has_running, has_waiting;
};

static int keep(struct live_focus *focus, struct input *input, bool in_full,
		struct diag *err)
{
	if (!input)
		return -1;
	if (ARRAY_RESERVE(focus->parts, focus->room, focus->count + 1) < 0) {
		input_close(input);
		return diag_no_memory(err);
	}
	focus->parts[focus->count++] = (struct focus_part){ input, in_full };
	return 0;
}

static const char *setting(const struct live_focus *focus, const char *key)
{
	const char *value = snapshot_setting(focus->config, key);

	return value ? value : "";
}

bool live_focus_hides(const struct live_focus *focus, const char *what)
{
	return !focus->is_operator &&
	       name_list_has(setting(focus, "PrivateData"), what);
}

static bool hides_people(const struct live_focus *focus)
{
	return live_focus_hides(focus, "jobs") ||
	       live_focus_hides(focus, "usage") ||
	       live_focus_hides(focus, "users") ||
	       live_focus_hides(focus, "accounts");
}

static bool has_database(const struct live_focus *focus)
{
	return strstr(setting(focus, "AccountingStorageType"), "slurmdbd");
}

/* A refusal leaves a note, and thinner answers. */
static int keep_optional(struct live_focus *focus, struct input *input,
			 const struct diag *why, struct diag *err)
{
	if (input)
		return keep(focus, input, false, err);
	return snapshot_note(focus->config, "A listing is missing: %s.",
			     why->text) < 0
		       ? diag_no_memory(err)
		       : 0;
}

static int ask_optional(struct live_focus *focus, const char *const *argv,
			struct diag *err)
{
	struct diag why;

	return keep_optional(focus, subprocess_output(argv, &why), &why, err);
}

static int read_parts(const struct live_focus *focus, struct draft *draft,
		      struct diag *err)
{
	for (int in_full = 0; in_full < 2; in_full++)
		for (size_t i = 0; i < focus->count; i++) {
			if (focus->parts[i].in_full != in_full)
				continue;
			if (read_input(draft, focus->parts[i].input, err) < 0)
				return -1;
			input_rewind(focus->parts[i].input);
		}
	return 0;
}

static int describe(const struct live_focus *focus, struct draft *draft)
{
	const struct snapshot *config = focus->config;

	draft->snapshot->seen |=
		SEEN_LIVE | (focus->is_operator ? SEEN_AS_OPERATOR : 0) |
		(focus->has_running ? 0 : SEEN_NOT_ALL_RUNNING) |
		(focus->has_waiting ? 0 : SEEN_NOT_ALL_WAITING);
	for (size_t i = 0; config && i < config->note_count; i++)
		if (snapshot_note(draft->snapshot, "%s", config->notes[i]) < 0)
			return -1;
	if (!config || !hides_people(focus))
		return 0;
	if (!restrictions_of(draft))
		return -1;
	draft->restrictions->viewer = live_caller() ? live_caller() : "";
	return 0;
}

struct snapshot *live_focus_snapshot(struct live_focus *focus, struct diag *err)
{
	struct draft *draft = read_begin();

	if (!draft || describe(focus, draft) < 0)
		(void)diag_no_memory(err);
	else if (read_parts(focus, draft, err) == 0)
		return read_finish(draft, err);
	read_abandon(draft);
	return NULL;
}

struct live_focus *live_focus_create(struct diag *err)
{
	struct live_focus *focus = calloc(1, sizeof(*focus));

	if (!focus) {
		(void)diag_no_memory(err);
		return NULL;
	}
	if (keep(focus,
		 subprocess_output(WORDS("scontrol", "show", "config"), err),
		 false, err) < 0)
		diag_prefix(err, "no input was given, and the live cluster "
				 "cannot be asked");
	else
		focus->config = live_focus_snapshot(focus, err);
	if (!focus->config) {
		live_focus_destroy(focus);
		return NULL;
	}
	focus->is_operator = live_is_operator(setting(focus, "SlurmUser"),
					      setting(focus, "PrivateData"),
					      has_database(focus));
	return focus;
}

void live_focus_destroy(struct live_focus *focus)
{
	if (!focus)
		return;
	subprocess_abandon(&focus->sprio);
	for (size_t i = 0; i < focus->count; i++)
		input_close(focus->parts[i].input);
	free(focus->parts);
	snapshot_destroy(focus->config);
	free(focus);
}

int live_focus_job(struct live_focus *focus, const char *id, struct diag *err)
{
	struct input *input = live_jobs_ask(setting(focus, "SLURM_VERSION"), 1,
					    id, NULL, err);

	if (!input && (strstr(err->text, "Invalid job id") ||
		       strstr(err->text, "not found") ||
		       strstr(err->text, "Access/permission")))
		return 0;
	return keep(focus, input, true, err) < 0 ? -1 : 1;
}

int live_focus_all_jobs(struct live_focus *focus, struct diag *err)
{
	struct input *input = live_jobs_ask(setting(focus, "SLURM_VERSION"),
					    SIZE_MAX, NULL, NULL, err);
	size_t kept = 0;

	/* An outline can merge the records of an array, and is now too old. */
	for (size_t i = 0; input && i < focus->count; i++)
		if (focus->parts[i].in_full ||
		    !strcmp(input_name(focus->parts[i].input), "squeue"))
			input_close(focus->parts[i].input);
		else
			focus->parts[kept++] = focus->parts[i];
	focus->count = input ? kept : focus->count;
	focus->has_running = focus->has_waiting = true;
	return keep(focus, input, true, err);
}

int live_focus_jobs(struct live_focus *focus, struct job_filter filter,
		    struct diag *err)
{
	const char *option = filter.user ? "-u" : filter.accounts ? "-A" : NULL;
	struct input *listing = live_jobs_list(
		setting(focus, "SLURM_VERSION"),
		filter.running ? "R,S,CF" : "PD,R,S,CF", option,
		filter.user ? filter.user : filter.accounts, err);

	focus->has_running |= !option;
	focus->has_waiting |= !option && !filter.running;
	return keep(focus, listing, false, err);
}

static int add_name(struct buffer *list, const char *name, struct diag *err)
{
	return buffer_add(list, ",", 1, err) < 0
		       ? -1
		       : buffer_add(list, name, strlen(name), err);
}

int live_focus_account(struct live_focus *focus, const struct limits *limits,
		       const char *top, bool running, struct diag *err)
{
	struct buffer names = { 0 };
	int status = buffer_add(&names, top, strlen(top), err);

	for (size_t i = 0; status == 0 && limits && i < limits->owner_count;
	     i++) {
		const struct limit_owner *owner = &limits->owners[i];
		int above = owner->user ? -1 : owner->parent;

		while (above >= 0 &&
		       strcmp(limits->owners[above].name, top) != 0)
			above = limits->owners[above].parent;
		if (above >= 0)
			status = add_name(&names, owner->name, err);
	}
	if (status == 0)
		status = live_focus_jobs(
			focus,
			(struct job_filter){ NULL, running,
					     names.length < ARGUMENT_BYTES
						     ? names.text
						     : NULL },
			err);
	buffer_release(&names);
	return status;
}

static int ask_assocs(struct live_focus *focus, const char *users,
		      struct diag *err)
{
	const char *fields = "format=Cluster,Account,User,Partition,"
			     "ParentName," ASSOC_LIMIT_FIELDS;
	char cluster[LIMIT_NAME_BYTES];

	snprintf(cluster, sizeof(cluster), "cluster=%s",
		 setting(focus, "ClusterName"));
	return ask_optional(focus,
			    WORDS("sacctmgr", "-P", "show", "assoc", cluster,
				  fields, users),
			    err);
}

/* The controller lists every account to anybody, unless usage is private. Ask
 * it only for those that the database has been willing to list. */
static int ask_use(struct live_focus *focus, const char *users, bool filtered,
		   struct diag *err)
{
	struct snapshot *listed =
		filtered ? live_focus_snapshot(focus, err) : NULL;
	const struct limits *limits = listed ? listed->limits : NULL;
	struct buffer accounts = { 0 };
	int status = filtered && !listed
			     ? -1
			     : buffer_add(&accounts, "accounts=root",
					  strlen("accounts=root"), err);

	for (size_t i = 0; status == 0 && limits && i < limits->owner_count;
	     i++) {
		const struct limit_owner *owner = &limits->owners[i];

		if (owner->kind == OWNER_ASSOC && !owner->user)
			status = add_name(&accounts, owner->name, err);
	}
	/* A database that lists more than a command line holds hides none. */
	filtered &= accounts.length < ARGUMENT_BYTES;
	if (status == 0)
		status = ask_optional(focus,
				      WORDS("scontrol", "-o", "show",
					    "assoc_mgr", "flags=assoc,qos",
					    filtered ? accounts.text : users,
					    filtered ? users : NULL),
				      err);
	buffer_release(&accounts);
	snapshot_destroy(listed);
	return status;
}

int live_focus_limits(struct live_focus *focus, const char *names,
		      struct diag *err)
{
	const char *qos_fields = "format=Name,Priority,UsageFactor,"
				 "UsageThreshold," QOS_LIMIT_FIELDS;
	bool hides_usage = live_focus_hides(focus, "usage");
	bool filtered = !hides_usage && (live_focus_hides(focus, "users") ||
					 live_focus_hides(focus, "accounts"));
	char *users = NULL;
	int status = -1;

	if (!live_focus_hides(focus, "partitions") &&
	    ask_optional(focus,
			 WORDS("scontrol", "-a", "-o", "show", "partition"),
			 err) < 0)
		return -1;
	if (!has_database(focus))
		return 0;
	if (live_focus_hides(focus, "users") && live_caller())
		names = live_caller();
	if (names && asprintf(&users, "users=%s", names) < 0)
		return diag_no_memory(err);
	/* Where the controller hides the accounts, the database may still list
	 * their limits. A blank user asks for the accounts' rows. */
	if (ask_optional(focus,
			 WORDS("sacctmgr", "-P", "show", "qos", qos_fields),
			 err) == 0 &&
	    ask_assocs(focus, users, err) == 0 &&
	    (!users || !(hides_usage || filtered) ||
	     ask_assocs(focus, "users=\"\"", err) == 0))
		status = ask_use(focus, users, filtered, err);
	free(users);
	return status;
}

int live_focus_nodes(struct live_focus *focus, struct diag *err)
{
	if (!live_focus_hides(focus, "nodes") &&
	    ask_optional(focus, WORDS("scontrol", "-a", "-o", "show", "node"),
			 err) < 0)
		return -1;
	return ask_optional(
		focus, WORDS("scontrol", "-o", "show", "reservation"), err);
}

static int begin_sprio(struct live_focus *focus, struct diag *err)
{
	/* Account and QOS came to sprio in 23.02. Unless associations are
	 * enforced, the account can be any text of the job's owner. */
	bool named = strcmp(setting(focus, "SLURM_VERSION"), "23") > 0 &&
		     name_list_has(setting(focus, "AccountingStorageEnforce"),
				   "associations");
	const struct policy *policy = &focus->config->policy;
	char fields[64] = "%i|%r|%u|%Y|%S|%N";
	size_t length = strlen(fields);

	/* In a long queue each column costs time, and most weights are 0. */
	for (int term = 0; term <= TERM_TRES; term++)
		if (term == TERM_TRES ? *policy->tres_weights
				      : policy->weight[term] != 0)
			length += (size_t)snprintf(fields + length,
						   sizeof(fields) - length,
						   "|%%%c", "ABFJPQT"[term]);
	snprintf(fields + length, sizeof(fields) - length, "%s",
		 named ? "|%o|%n" : "");
	return subprocess_begin(&focus->sprio, WORDS("sprio", "-o", fields), "",
				err);
}

void live_focus_expect_priorities(struct live_focus *focus)
{
	struct diag told_later;

	if (focus->config->policy.plugin != RUNS_BASIC && !focus->sprio.pid)
		(void)begin_sprio(focus, &told_later);
}

int live_focus_priorities(struct live_focus *focus, struct diag *err)
{
	struct input *listing = NULL;
	struct diag why;

	if (focus->config->policy.plugin == RUNS_BASIC)
		return focus->has_waiting
			       ? 0
			       : live_focus_jobs(focus,
						 (struct job_filter){ 0 }, err);
	if (focus->sprio.pid || begin_sprio(focus, &why) == 0)
		listing = subprocess_end(&focus->sprio, &why);
	focus->has_waiting |= listing != NULL;
	return keep_optional(focus, listing, &why, err);
}
