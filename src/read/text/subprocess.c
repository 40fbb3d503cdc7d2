#include "config.h"

#include "read/text/subprocess.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "util/array.h"
#include "util/parse.h"

#define DEFAULT_TIMEOUT_SECS 60

extern char **environ; // NOLINT(readability-redundant-declaration)

static double clock_secs(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Variables by which a user filters or reformats Slurm's listings, or sends
 * some of its commands to another cluster. */
static bool is_dropped(const char *variable)
{
	static const char *const starts[] = {
		"TZ=",
		"SLURM_TIME_FORMAT=",
		"SLURM_BITSTR_LEN=",
		"SLURM_CLUSTERS=",
		"SLURM_JSON=",
		"SPRIO_",
		"SQUEUE_",
		"SACCT_",
		"SCONTROL_",
		"SINFO_",
	};

	for (size_t i = 0; i < COUNT_OF(starts); i++)
		if (!strncmp(variable, starts[i], strlen(starts[i])))
			return true;
	return false;
}

static const char **child_environment(const char *time_suffix, char *format,
				      size_t size)
{
	/* Times in UTC that say so, whole lists of array tasks, and no jobs of
	 * other clusters in a federation. */
	const char *const own[] = {
		"TZ=UTC0",          format,          "SLURM_BITSTR_LEN=0",
		"SCONTROL_LOCAL=1", "SPRIO_LOCAL=1", "SQUEUE_LOCAL=1",
		"SACCT_LOCAL=1"
	};
	size_t count = 0, kept = COUNT_OF(own);
	const char **variables;

	snprintf(format, size, "SLURM_TIME_FORMAT=%%FT%%TZ%s", time_suffix);
	while (environ[count])
		count++;
	variables = (const char **)array_create(count + kept + 1,
						sizeof(*variables));
	if (!variables)
		return NULL;
	memcpy((void *)variables, (const void *)own, sizeof(own));
	for (size_t i = 0; i < count; i++)
		if (!is_dropped(environ[i]))
			variables[kept++] = environ[i];
	return variables;
}

/* Returns 0 or an errno. */
static int spawn(pid_t *pid, const char *const *argv, const char *time_suffix,
		 int output, int errors)
{
	posix_spawn_file_actions_t actions;
	char format[64];
	const char **variables =
		child_environment(time_suffix, format, sizeof(format));
	/* posix_spawnp() changes no argument, but is older than const. */
	union {
		const char *const *given;
		char *const *passed;
	} words = { argv }, settings = { variables };
	int code = variables ? posix_spawn_file_actions_init(&actions) : ENOMEM;

	if (!code) {
		if (posix_spawn_file_actions_addopen(
			    &actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0) ||
		    posix_spawn_file_actions_adddup2(&actions, output,
						     STDOUT_FILENO) ||
		    posix_spawn_file_actions_adddup2(&actions, errors,
						     STDERR_FILENO))
			code = ENOMEM;
		else
			code = posix_spawnp(pid, argv[0], &actions, NULL,
					    words.passed, settings.passed);
		posix_spawn_file_actions_destroy(&actions);
	}
	free((void *)variables);
	return code;
}

static void stop(pid_t pid)
{
	kill(pid, SIGKILL);
	waitpid(pid, NULL, 0);
}

/* Kills a child that takes too long or prints too much. */
static int wait_for_end(pid_t pid, int output, double limit_secs, int *status,
			struct diag *err)
{
	double deadline = clock_secs() + limit_secs;
	struct stat written;
	int result = 0;

	while (!result && waitpid(pid, status, WNOHANG) == 0) {
		if (clock_secs() > deadline)
			result = diag_fail(err,
					   "no answer within %g s "
					   "(STICKET_TIMEOUT sets this limit)",
					   limit_secs);
		else if (fstat(output, &written) == 0)
			result = input_check_size((uint64_t)written.st_size,
						  err);
		nanosleep(&(struct timespec){ .tv_nsec = 1000000 }, NULL);
	}
	if (result < 0)
		stop(pid);
	return result;
}

static int fail_with(int errors, struct diag *err)
{
	char said[512];
	ssize_t length = pread(errors, said, sizeof(said), 0);

	for (ssize_t i = 0; i < length; i++)
		if (said[i] == '\n')
			said[i] = ' ';
	while (length > 0 && said[length - 1] == ' ')
		length--;
	return length > 0 ? diag_fail(err, "failed: %.*s", (int)length, said)
			  : diag_fail(err, "failed");
}

/* The command without its long arguments, as a name for messages. */
static void describe(const char *const *argv, char *name, size_t size)
{
	snprintf(name, size, "%s", *argv);
	for (argv++; *argv; argv++) {
		size_t used = strlen(name);

		if (strlen(*argv) < 16)
			snprintf(name + used, size - used, " %s", *argv);
	}
}

static int start(struct subprocess *child, const char *const *argv,
		 const char *time_suffix, struct diag *err)
{
	const char *limit = getenv("STICKET_TIMEOUT");
	pid_t pid;
	int code;

	if (limit && *limit &&
	    (parse_number(limit, &child->limit_secs) < 0 ||
	     child->limit_secs <= 0))
		return diag_fail(err,
				 "STICKET_TIMEOUT must be a number of seconds");
	if ((child->output = input_temporary_file(err)) < 0 ||
	    (child->errors = input_temporary_file(err)) < 0)
		return -1;
	code = spawn(&pid, argv, time_suffix, child->output, child->errors);
	if (code == ENOENT)
		return diag_fail(err, "%s was not found in PATH", argv[0]);
	if (code)
		return diag_fail(err, "cannot be run: %s", strerror(code));
	child->pid = pid;
	return 0;
}

static void close_files(const struct subprocess *child)
{
	if (child->output >= 0)
		close(child->output);
	if (child->errors >= 0)
		close(child->errors);
}

int subprocess_begin(struct subprocess *child, const char *const *argv,
		     const char *time_suffix, struct diag *err)
{
	*child = (struct subprocess){ .output = -1,
				      .errors = -1,
				      .limit_secs = DEFAULT_TIMEOUT_SECS };
	describe(argv, child->name, sizeof(child->name));
	if (start(child, argv, time_suffix, err) == 0)
		return 0;
	close_files(child);
	diag_prefix(err, "%s", child->name);
	return -1;
}

struct input *subprocess_end(struct subprocess *child, struct diag *err)
{
	int status = 0;
	int result = wait_for_end(child->pid, child->output, child->limit_secs,
				  &status, err);

	child->pid = 0;
	if (result == 0 && (!WIFEXITED(status) || WEXITSTATUS(status)))
		result = fail_with(child->errors, err);
	if (result < 0) {
		close_files(child);
		diag_prefix(err, "%s", child->name);
		return NULL;
	}
	close(child->errors);
	return input_from_file(child->name, child->output, err);
}

void subprocess_abandon(struct subprocess *child)
{
	if (!child->pid)
		return;
	stop(child->pid);
	child->pid = 0;
	close_files(child);
}

struct input *subprocess_marked(const char *const *argv,
				const char *time_suffix, struct diag *err)
{
	struct subprocess child;

	return subprocess_begin(&child, argv, time_suffix, err) < 0
		       ? NULL
		       : subprocess_end(&child, err);
}

struct input *subprocess_output(const char *const *argv, struct diag *err)
{
	return subprocess_marked(argv, "", err);
}

const char *subprocess_time(double secs, char text[SUBPROCESS_TIME_MAX])
{
	time_t whole = (time_t)secs;
	struct tm parts;

	if (!gmtime_r(&whole, &parts) ||
	    !strftime(text, SUBPROCESS_TIME_MAX, "%Y-%m-%dT%H:%M:%S", &parts))
		*text = '\0';
	return text;
}
