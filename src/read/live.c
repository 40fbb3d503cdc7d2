#include "config.h"

#include "read/live.h"

#include <limits.h>
#include <math.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "read/draft/draft.h"
#include "read/formats/manifest.h"
#include "read/formats/sacctmgr_limits.h"
#include "read/live_jobs.h"
#include "read/live_policy.h"
#include "read/text/subprocess.h"
#include "util/array.h"
#include "util/file_claim.h"

#define ATTEMPTS 3
#define STAMP_FILE "priority_last_decay_ran"
#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })

#define SSHARE_FIELDS                                                          \
	"Account,User,Partition,RawShares,NormShares,RawUsage,NormUsage,"      \
	"EffectvUsage,FairShare,GrpTRESRaw"
#define SPRIO_FIELDS "%i|%r|%u|%Y|%S|%A|%B|%F|%J|%P|%Q|%N|%T|%a"

/* What the configuration says about the other commands. */
struct site {
	char cluster[256], conf[PATH_MAX], state[PATH_MAX], private_data[256];
	char plugin[64], flags[256], storage[64], version[32], user[256];
	char parameters[65536];
};

static void note(struct live *live, const char *what, const char *why)
{
	if (live->note_count < COUNT_OF(live->notes))
		diag_set(&live->notes[live->note_count++], "%s: %s.", what,
			 why);
}

static void drop_parts(struct live *live, size_t kept)
{
	while (live->count > kept)
		input_close(live->parts[--live->count].input);
}

void live_release(struct live *live)
{
	drop_parts(live, 0);
}

static int add_part(struct live *live, const char *file, struct input *input)
{
	if (input)
		live->parts[live->count++] = (struct live_part){ file, input };
	return input ? 0 : -1;
}

static int ask(struct live *live, const char *file, const char *const *argv,
	       struct diag *err)
{
	return add_part(live, file, subprocess_output(argv, err));
}

/* Without it answers are thinner, but not wrong. */
static void ask_optional(struct live *live, const char *file,
			 const char *const *argv)
{
	struct diag why;

	if (ask(live, file, argv, &why) < 0)
		note(live, "A listing is missing", why.text);
}

static int read_site(struct input *input, struct site *site, struct diag *err)
{
#define KEY(key, member)                                                       \
	{                                                                      \
		key " ", site->member, sizeof(site->member)                    \
	}
	const struct {
		const char *key;
		char *value;
		size_t size;
	} wanted[] = {
		KEY("ClusterName", cluster),
		KEY("SLURM_CONF", conf),
		KEY("StateSaveLocation", state),
		KEY("PrivateData", private_data),
		KEY("PriorityType", plugin),
		KEY("PriorityFlags", flags),
		KEY("PriorityParameters", parameters),
		KEY("AccountingStorageType", storage),
		KEY("SLURM_VERSION", version),
		KEY("SlurmUser", user),
	};
#undef KEY
	size_t length;
	char *line;
	int status;

	while ((status = input_line(input, &line, &length, err)) > 0)
		for (size_t i = 0; i < COUNT_OF(wanted); i++)
			if (!strncmp(line, wanted[i].key,
				     strlen(wanted[i].key)) &&
			    strstr(line, "= "))
				snprintf(wanted[i].value, wanted[i].size, "%s",
					 strstr(line, "= ") + 2);
	input_rewind(input);
	return status;
}

/* Both priority plugins begin this file with the time, in network order. */
static double last_pass(const struct site *site)
{
	char path[PATH_MAX + sizeof(STAMP_FILE) + 1];
	unsigned char bytes[8];
	double secs = 0;
	FILE *file;
	bool whole;

	snprintf(path, sizeof(path), "%s/" STAMP_FILE, site->state);
	file = *site->state ? fopen(path, "rbe") : NULL;
	if (!file)
		return NAN;
	whole = file_claim_input(fileno(file), NULL) == 0 &&
		fread(bytes, 1, sizeof(bytes), file) == sizeof(bytes);
	fclose(file);
	for (size_t i = 0; whole && i < sizeof(bytes); i++)
		secs = secs * 256 + bytes[i];
	return secs > 0 && secs < UINT32_MAX ? secs : NAN;
}

static bool same_lines(struct input *a, struct input *b)
{
	char *line[2];
	size_t length[2];
	int more;

	do
		more = input_line(a, &line[0], &length[0], NULL) +
		       input_line(b, &line[1], &length[1], NULL);
	while (more == 2 && !strcmp(line[0], line[1]));
	input_rewind(a);
	return more == 0;
}

static struct input *ask_sshare(const struct site *site, struct diag *err)
{
	bool fair_tree = !strstr(site->flags, "NO_FAIR_TREE") &&
			 !strstr(site->flags, "DEPTH_OBLIVIOUS");

	return subprocess_output(
		WORDS("sshare", "-a", "-m", "-P", "-o",
		      fair_tree ? SSHARE_FIELDS ",LevelFS" : SSHARE_FIELDS),
		err);
}

/* The QOS came to sprio in 23.02, with a row for each QOS later. Its account is
 * not asked for, as that can be any text of the job's owner. */
static int ask_jobs(struct live *live, const struct site *site,
		    struct diag *err)
{
	bool named = strtol(site->version, NULL, 10) >= 23;
	const char *const *sprio =
		WORDS("sprio", "-o", named ? SPRIO_FIELDS "|%n" : SPRIO_FIELDS);
	bool has_sprio = strcmp(site->plugin, "priority/basic") != 0;
	size_t first = live->count;
	struct input *jobs;
	const char *file;

	if (has_sprio && ask(live, "sprio.txt", sprio, err) < 0)
		return -1;
	jobs = live_jobs_ask(
		site->version,
		input_line_count(live->parts[live->count - 1].input), NULL,
		&file, err);
	if (add_part(live, file, jobs) < 0)
		return -1;

	/* On a busy cluster no two listings are of one moment. */
	struct input *again = has_sprio ? subprocess_output(sprio, NULL) : NULL;
	live->queue_moved =
		has_sprio &&
		!(again && same_lines(live->parts[first].input, again));
	input_close(again);
	return 0;
}

/* What a pass changes. Returns whether none fell in between, or -1. */
static int ask_changing(struct live *live, const struct site *site,
			bool has_tree, struct diag *err)
{
	struct input *before = has_tree ? ask_sshare(site, err) : NULL, *after;
	double stamp = last_pass(site);
	bool steady;

	if ((has_tree && add_part(live, "sshare.txt", before) < 0) ||
	    ask_jobs(live, site, err) < 0)
		return -1;
	after = has_tree ? ask_sshare(site, err) : NULL;
	if (has_tree && !after)
		return -1;
	live->last_pass_time = last_pass(site);
	steady = (isnan(stamp) || stamp == live->last_pass_time) &&
		 (!has_tree || same_lines(before, after));
	input_close(after);
	return steady;
}

static int take_ticket_conf(struct live *live, const struct site *site,
			    struct diag *err)
{
	struct controller_config config = { site->conf, site->flags,
					    site->parameters };
	struct diag *note = &live->notes[live->note_count];
	struct input *policy;

	if (strcmp(site->plugin, "priority/ticket") != 0)
		return 0;
	if (live_policy_open(&config, &policy, note, err) < 0)
		return -1;
	live->note_count += *note->text != '\0';
	return policy ? add_part(live, TICKET_CONF, policy) : 0;
}

static void ask_database(struct live *live, const struct site *site)
{
	const char *fields = "format=Cluster,Account,User,Partition,ParentName,"
			     "Share,Priority," ASSOC_LIMIT_FIELDS;
	const char *qos_fields = "format=Name,Priority,UsageFactor,"
				 "UsageThreshold," QOS_LIMIT_FIELDS;
	char cluster[sizeof(site->cluster) + 16];

	snprintf(cluster, sizeof(cluster), "cluster=%s", site->cluster);
	ask_optional(live, "qos.txt",
		     WORDS("sacctmgr", "-P", "show", "qos", qos_fields));
	ask_optional(live, "assoc.txt",
		     WORDS("sacctmgr", "-P", "show", "assoc", cluster, fields));
}

const char *live_caller(void)
{
	static char name[LIMIT_NAME_BYTES + 1];
	const struct passwd *entry = *name ? NULL : getpwuid(geteuid());

	if (entry)
		snprintf(name, sizeof(name), "%s", entry->pw_name);
	return *name ? name : NULL;
}

static bool asks_as_operator(void)
{
	char users[LIMIT_NAME_BYTES + 8], *line;
	struct input *input;
	bool found = false;
	size_t length;

	if (!live_caller())
		return false;
	snprintf(users, sizeof(users), "users=%s", live_caller());
	input = subprocess_output(WORDS("scontrol", "-o", "show", "assoc_mgr",
					"flags=users", users),
				  NULL);
	while (input && input_line(input, &line, &length, NULL) > 0)
		found |= strstr(line, " AdminLevel=Operator") ||
			 strstr(line, " AdminLevel=Admin");
	input_close(input);
	return found;
}

bool live_is_operator(const char *slurm_user, const char *private_data,
		      bool has_database)
{
	const char *uid = strchr(slurm_user, '(');

	return geteuid() == 0 ||
	       (uid && strtoul(uid + 1, NULL, 10) == geteuid()) ||
	       (*private_data && strcmp(private_data, "none") != 0 &&
		has_database && asks_as_operator());
}

int live_take(struct live *live, struct diag *err)
{
	struct site site = { "" };
	size_t lasting;
	bool has_database;
	int steady = 0;

	live->count = live->note_count = 0;
	live->last_pass_time = NAN;
	if (ask(live, "config.txt", WORDS("scontrol", "show", "config"), err) <
	    0)
		return diag_wrap(err,
				 "no input was given, and the live cluster "
				 "cannot be asked");
	if (read_site(live->parts[0].input, &site, err) < 0 ||
	    take_ticket_conf(live, &site, err) < 0)
		return -1;
	has_database = strstr(site.storage, "slurmdbd");
	snprintf(live->private_data, sizeof(live->private_data), "%s",
		 site.private_data);
	live->as_operator =
		live_is_operator(site.user, site.private_data, has_database);
	ask_optional(live, "partitions.txt",
		     WORDS("scontrol", "-a", "-o", "show", "partition"));
	ask_optional(live, "nodes.txt",
		     WORDS("scontrol", "-a", "--future", "-o", "show", "node"));
	if (has_database)
		ask_database(live, &site);
	else
		note(live, "There is no fairshare",
		     "the cluster runs without slurmdbd");
	ask_optional(live, "reservations.txt",
		     WORDS("scontrol", "-o", "show", "reservation"));
	lasting = live->count;
	for (int attempt = 0; attempt < ATTEMPTS && !steady; attempt++) {
		drop_parts(live, lasting);
		steady = ask_changing(live, &site, has_database, err);
	}
	if (has_database && steady >= 0)
		ask_optional(live, "limits.txt",
			     WORDS("scontrol", "-o", "show", "assoc_mgr",
				   "flags=assoc,qos"));
	if (!steady)
		note(live, "The listings may not agree",
		     "usage kept changing while they were taken");
	return steady < 0 ? -1 : 0;
}

/* Under PrivateData=usage, others see their own rows but not the root's. */
static int check_privacy(const struct live *live, struct draft *draft,
			 struct diag *err)
{
	bool hidden = false;

	for (size_t i = 0; i < live->count; i++) {
		struct input *input = live->parts[i].input;
		size_t length;
		char *line;

		if (strcmp(live->parts[i].file, "sshare.txt") != 0)
			continue;
		hidden = true;
		while (hidden && input_line(input, &line, &length, NULL) > 0)
			hidden = strncmp(line, "root||", strlen("root||")) != 0;
		input_rewind(input);
	}
	if (hidden && strstr(live->private_data, "usage"))
		return diag_fail(
			err,
			"PrivateData=usage hides the association tree from "
			"you; run this as a Slurm operator, or ask one for "
			"the folder that 'sticket capture -o DIR' saves");
	if (strstr(live->private_data, "jobs") && !live->as_operator)
		return draft_note(
			draft, err,
			"The cluster has PrivateData=jobs: as you are no "
			"operator, other people's jobs are not shown.");
	return 0;
}

int live_read(struct live *live, struct draft *draft, struct diag *err)
{
	draft->snapshot->seen |= SEEN_LIVE |
				 (live->as_operator ? SEEN_AS_OPERATOR : 0) |
				 (live->queue_moved ? SEEN_QUEUE_MOVED : 0);
	draft->snapshot->last_pass_time = live->last_pass_time;
	if (check_privacy(live, draft, err) < 0)
		return -1;
	for (size_t i = 0; i < live->note_count; i++)
		if (draft_note(draft, err, "%s", live->notes[i].text) < 0)
			return -1;
	for (size_t i = 0; i < live->count; i++) {
		if (read_input(draft, live->parts[i].input, err) < 0)
			return -1;
		input_rewind(live->parts[i].input);
	}
	return 0;
}
