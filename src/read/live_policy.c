#include "config.h"

#include "read/live_policy.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/policy_text.h"
#include "core/setting.h"
#include "read/draft/stated_settings.h"
#include "read/formats/manifest.h"
#include "read/formats/slurm_conf.h"

/* Returns false if slurm_conf names no folder. */
static bool path_beside(char path[PATH_MAX], const char *slurm_conf)
{
	const char *slash = slurm_conf ? strrchr(slurm_conf, '/') : NULL;

	return slash &&
	       snprintf(path, PATH_MAX, "%.*s" TICKET_CONF,
			(int)(slash - slurm_conf + 1), slurm_conf) < PATH_MAX;
}

static int read_file(struct policy *policy, const char *path, struct diag *err)
{
	struct input *input = input_open(path, err);
	size_t length;
	char *text = input ? input_text(input, LIMIT_CONF_BYTES, &length, err)
			   : NULL;
	int status =
		text ? policy_read_ticket_conf(policy, text, length, path, err)
		     : -1;

	free(text);
	input_close(input);
	return status;
}

/* Only controllers need the file, so a host without one gets no note. */
static void compare_local_file(const struct controller_config *config,
			       const struct policy *running, struct diag *note)
{
	char path[PATH_MAX];
	struct policy local;
	struct diag why;
	const char *key;

	if ((!path_beside(path, getenv("SLURM_CONF")) &&
	     !path_beside(path, config->slurm_conf)) ||
	    access(path, R_OK) != 0)
		return;
	policy_init(&local);
	/* Without Algorithm, the flags choose it. */
	policy_set(&local, "PriorityFlags", config->priority_flags, NULL);
	if (read_file(&local, path, &why))
		diag_set(note,
			 "%.200s differs from the policy that the controller "
			 "runs, which is the one used here, and could not be "
			 "loaded: %.600s.",
			 path, why.text);
	else if ((key = policy_first_difference(&local, running)))
		diag_set(note, STATED_FILE_DIFFERS, path, key);
}

static struct input *input_of(const struct policy *policy, struct diag *err)
{
	char *text = policy_file_text(policy);
	struct input *input = NULL;

	if (text)
		input = input_from_memory(TICKET_CONF, text, strlen(text), err);
	else
		diag_set(err, "out of memory");
	free(text);
	return input;
}

/* For a controller that has yet to make its first pass, or runs release 0.1.0.
 */
static int open_file(const char *slurm_conf, struct input **policy,
		     struct diag *note, struct diag *err)
{
	char path[PATH_MAX];

	if (path_beside(path, slurm_conf) && access(path, R_OK) == 0) {
		*policy = input_open(path, err);
		return *policy ? 0 : -1;
	}
	diag_set(note, "The controller does not tell its policy, and its "
		       "ticket.conf cannot be read from here: if it has one, "
		       "give a copy with --policy.");
	return 0;
}

int live_policy_open(const struct controller_config *config,
		     struct input **policy, struct diag *note, struct diag *err)
{
	struct policy running;

	*policy = NULL;
	note->text[0] = '\0';
	policy_init(&running);
	if (policy_parameters_read(&running, config->priority_parameters,
				   NULL) != 1)
		return open_file(config->slurm_conf, policy, note, err);
	compare_local_file(config, &running, note);
	*policy = input_of(&running, err);
	return *policy ? 0 : -1;
}
