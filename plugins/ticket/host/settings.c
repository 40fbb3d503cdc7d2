#include "config.h"

#include "host/settings.h"

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "host/compat.h"
#include "util/array.h"
#include "core/policy_text.h"
#include "core/setting.h"
#include "host/disk.h"

#define CONF_MAX_BYTES ((size_t)1 << 20)

/* After a line that gives the format's version, the last good ticket.conf with
 * every setting stated; or nothing, if the site has never had such a file. */
#define KEPT_NAME "priority_ticket_policy"
#define KEPT_HEADER "# priority/ticket policy, format 1\n"
#define KEPT_HEADER_BYTES (sizeof(KEPT_HEADER) - 1)

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct settings current;

/* Keeps two reloads from writing the kept copy at once. */
static pthread_mutex_t reloading = PTHREAD_MUTEX_INITIALIZER;

static unsigned read_flags(void)
{
	static const struct {
		unsigned slurm, ours;
	} flags[] = {
		{ PRIORITY_FLAGS_ACCRUE_ALWAYS, FLAG_ACCRUE_ALWAYS },
		{ PRIORITY_FLAGS_CALCULATE_RUNNING, FLAG_CALCULATE_RUNNING },
		{ PRIORITY_FLAGS_DEPTH_OBLIVIOUS, FLAG_DEPTH_OBLIVIOUS },
		{ PRIORITY_FLAGS_INCR_ONLY, FLAG_INCR_ONLY },
		{ PRIORITY_FLAGS_MAX_TRES, FLAG_MAX_TRES },
		{ PRIORITY_FLAGS_MAX_TRES_GRES, FLAG_MAX_TRES_GRES },
		{ PRIORITY_FLAGS_NO_NORMAL_ASSOC, FLAG_NO_NORMAL_ASSOC },
		{ PRIORITY_FLAGS_NO_NORMAL_PART, FLAG_NO_NORMAL_PART },
		{ PRIORITY_FLAGS_NO_NORMAL_QOS, FLAG_NO_NORMAL_QOS },
		{ PRIORITY_FLAGS_NO_NORMAL_TRES, FLAG_NO_NORMAL_TRES },
		{ PRIORITY_FLAGS_SIZE_RELATIVE, FLAG_SMALL_RELATIVE_TO_TIME },
	};
	unsigned result = 0;

	for (size_t i = 0; i < COUNT_OF(flags); i++)
		if (slurm_conf.priority_flags & flags[i].slurm)
			result |= flags[i].ours;
	if (!(slurm_conf.priority_flags & PRIORITY_FLAGS_FAIR_TREE))
		result |= FLAG_NO_FAIR_TREE;
	return result;
}

static enum reset_period read_reset(void)
{
	switch (slurm_conf.priority_reset_period) {
	case PRIORITY_RESET_NOW:
		return RESET_NOW;
	case PRIORITY_RESET_DAILY:
		return RESET_DAILY;
	case PRIORITY_RESET_WEEKLY:
		return RESET_WEEKLY;
	case PRIORITY_RESET_MONTHLY:
		return RESET_MONTHLY;
	case PRIORITY_RESET_QUARTERLY:
		return RESET_QUARTERLY;
	case PRIORITY_RESET_YEARLY:
		return RESET_YEARLY;
	default:
		return RESET_NONE;
	}
}

static void read_weights(struct policy *policy)
{
	bool database = slurm_with_slurmdbd();
	struct diag err;

	policy->weight[TERM_AGE] =
		database ? slurm_conf.priority_weight_age : 0;
	policy->weight[TERM_ASSOC] = slurm_conf.priority_weight_assoc;
	policy->weight[TERM_FAIRSHARE] =
		database ? slurm_conf.priority_weight_fs : 0;
	policy->weight[TERM_JOB_SIZE] = slurm_conf.priority_weight_js;
	policy->weight[TERM_PARTITION] = slurm_conf.priority_weight_part;
	policy->weight[TERM_QOS] = slurm_conf.priority_weight_qos;
	policy->tres_weights[0] = '\0';
	if (slurm_conf.priority_weight_tres &&
	    policy_set(policy, "PriorityWeightTRES",
		       slurm_conf.priority_weight_tres, &err))
		say_error("slurm.conf: %s; ignoring it", err.text);
}

static void read_slurm_conf_into(struct settings *settings)
{
	struct policy *policy = &settings->policy;

	read_weights(policy);
	policy->flags = read_flags();
	policy_follow_flags(policy);
	policy->favor_small = slurm_conf.priority_favor_small;
	policy->max_age_secs = slurm_conf.priority_max_age;
	policy->half_life_secs = slurm_conf.priority_decay_hl;
	policy->calc_period_secs = slurm_conf.priority_calc_period;
	policy->reset = read_reset();
	policy->dampening = slurm_conf.fs_dampening_factor;
	(void)snprintf(settings->state_folder, sizeof(settings->state_folder),
		       "%s", slurm_conf.state_save_location);
}

static char *read_kept(const char *folder, char path[PATH_MAX], size_t *length)
{
	return disk_read(disk_path(path, folder, KEPT_NAME),
			 KEPT_HEADER_BYTES + CONF_MAX_BYTES, length);
}

static void keep(const struct settings *settings)
{
	char path[PATH_MAX], *copy = NULL;
	size_t length = 0;
	char *old = read_kept(settings->state_folder, path, &length);
	char *text = policy_file_text(&settings->policy);

	if (!text || asprintf(&copy, KEPT_HEADER "%s",
			      settings->from_file ? text : "") < 0)
		copy = NULL;
	if (!copy || ((!old || strcmp(old, copy) != 0) &&
		      disk_replace(settings->state_folder, KEPT_NAME, copy,
				   strlen(copy))))
		say_error("cannot save %s: %m", path);
	free(copy);
	free(text);
	free(old);
}

static int parse_kept(struct settings *settings, const char *text,
		      size_t length, const char *path, struct diag *err)
{
	struct policy *policy = &settings->policy;

	if (strncmp(text, KEPT_HEADER, KEPT_HEADER_BYTES) != 0)
		return diag_fail(err, "%s: unknown format", path);
	settings->from_file = length > KEPT_HEADER_BYTES;
	if (policy_read_ticket_conf(policy, text + KEPT_HEADER_BYTES,
				    length - KEPT_HEADER_BYTES, path, err))
		return -1;
	/* Release 0.1.0 kept the file as it was, and ran its own default. */
	if (settings->from_file && !policy_stated(policy, "Algorithm"))
		return policy_set(policy, "Algorithm", "strict", err);
	return 0;
}

enum outcome {
	READ_GOOD,
	READ_MISSING,
	READ_BAD, /* err has the cause */
};

static enum outcome failure_to_read(const char *path, struct diag *err)
{
	int cause = errno;

	diag_set(err, "%s: %s", path, slurm_strerror(cause));
	return cause == ENOENT ? READ_MISSING : READ_BAD;
}

static enum outcome apply_kept(struct settings *settings, struct diag *err)
{
	char path[PATH_MAX];
	size_t length = 0;
	char *text = read_kept(settings->state_folder, path, &length);
	int status;

	if (!text)
		return failure_to_read(path, err);
	status = parse_kept(settings, text, length, path, err);
	free(text);
	return status ? READ_BAD : READ_GOOD;
}

static enum outcome apply_ticket_conf(struct settings *settings,
				      const char *path, struct diag *err)
{
	size_t length = 0;
	char *text = disk_read(path, CONF_MAX_BYTES + 1, &length);
	int status;

	if (!text)
		return failure_to_read(path, err);
	status = length > CONF_MAX_BYTES
			 ? diag_fail(err, "%s: larger than 1 MiB", path)
			 : policy_read_ticket_conf(&settings->policy, text,
						   length, path, err);
	free(text);
	settings->from_file = !status;
	return status ? READ_BAD : READ_GOOD;
}

/* Add ticket.conf's part to the settings, or else the last good policy. Returns
 * -1 when there is neither. expected says that the file was there before. */
static int load(struct settings *settings, const char *path, bool expected)
{
	struct settings kept = *settings;
	struct diag file_fault, kept_fault;
	enum outcome file = apply_ticket_conf(settings, path, &file_fault);
	enum outcome last = apply_kept(&kept, &kept_fault);
	bool never_had_one = !expected && last != READ_BAD && !kept.from_file;

	settings->was_guarded = kept.was_guarded =
		isfinite(kept.policy.starve_after_secs);
	if (file == READ_GOOD || (file == READ_MISSING && never_had_one)) {
		keep(settings);
		return 0;
	}
	say_error("%s%s", file_fault.text,
		  file == READ_MISSING
			  ? "; for the defaults, leave an empty file"
			  : "");
	if (last == READ_BAD)
		say_error("%s", kept_fault.text);
	if (last != READ_GOOD || (expected && !kept.from_file))
		return -1;
	say_error("keeping the last good policy");
	*settings = kept;
	return 0;
}

static void announce(const struct policy *policy)
{
	const char *name = algorithm_name(policy->algorithm);

	say_info("Algorithm=%s", name);
	if ((policy->flags & FLAG_NO_FAIR_TREE) &&
	    policy->algorithm != ALGORITHM_CLASSIC &&
	    policy->algorithm != ALGORITHM_DEPTH_OBLIVIOUS)
		say_error("sshare cannot show the FairShare of Algorithm=%s "
			  "while PriorityFlags has NO_FAIR_TREE or "
			  "DEPTH_OBLIVIOUS; remove the flag",
			  name);
	if (!slurm_with_slurmdbd() &&
	    (slurm_conf.priority_weight_age || slurm_conf.priority_weight_fs))
		say_error("without slurmdbd, PriorityWeightAge and "
			  "PriorityWeightFairshare count as 0");
}

static void install(const struct settings *settings)
{
	pthread_mutex_lock(&mutex);
	current = *settings;
	pthread_mutex_unlock(&mutex);
	announce(&settings->policy);
}

/* slurm.conf's part of the settings; returns ticket.conf's path for xfree(). */
static char *begin(struct settings *settings)
{
	*settings = (struct settings){ 0 };
	policy_init(&settings->policy);
	read_slurm_conf_into(settings);
	return get_extra_conf_path("ticket.conf");
}

int settings_start(void)
{
	struct settings settings;
	char *path = begin(&settings);
	int status = load(&settings, path, false);

	xfree(path);
	if (status) {
		say_error("there is no earlier good policy to fall back on");
		return -1;
	}
	install(&settings);
	return 0;
}

void settings_reload(void)
{
	slurmctld_lock_t locks = { .conf = READ_LOCK };
	struct settings settings;
	bool expected;
	char *path;

	pthread_mutex_lock(&reloading);
	lock_slurmctld(locks);
	settings_refresh();
	settings_get(&settings);
	expected = settings.from_file;
	path = begin(&settings);
	unlock_slurmctld(locks);
	if (load(&settings, path, expected))
		say_error("keeping the last good policy");
	else
		install(&settings);
	pthread_mutex_unlock(&reloading);
	xfree(path);
}

/* Returns whether PriorityParameters tells the policy. Under the write lock it
 * is made to. */
static bool tell(const struct policy *policy, lock_level_t level)
{
	slurmctld_lock_t locks = { .conf = level };
	char *text;
	bool told;

	lock_slurmctld(locks);
	text = policy_parameters_make(slurm_conf.priority_params, policy);
	told = !text || !xstrcmp(text, slurm_conf.priority_params);
	if (!told && level == WRITE_LOCK) {
		xfree(slurm_conf.priority_params);
		slurm_conf.priority_params = xstrdup(text);
	}
	unlock_slurmctld(locks);
	free(text);
	return told;
}

void settings_tell_clients(const struct policy *policy)
{
	if (!tell(policy, READ_LOCK))
		tell(policy, WRITE_LOCK);
}

void settings_refresh(void)
{
	pthread_mutex_lock(&mutex);
	read_slurm_conf_into(&current);
	pthread_mutex_unlock(&mutex);
}

void settings_get(struct settings *settings)
{
	pthread_mutex_lock(&mutex);
	*settings = current;
	pthread_mutex_unlock(&mutex);
}
