#include "config.h"

#include "read/text/subprocess.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "read/text/spool.h"
#include "util/array.h"
#include "util/parse.h"

#define DEFAULT_TIMEOUT_SECS 60

extern char **environ; // NOLINT(readability-redundant-declaration)

enum {
	OUTPUT,
	ERRORS,
	STREAMS
};

struct child {
	pid_t pid;
	struct pollfd streams[STREAMS];
	double limit_secs, deadline;
	struct spool *output;
	char errors[512];
};

static double clock_secs(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Variables by which a user filters or reformats Slurm's listings. */
static bool is_dropped(const char *variable)
{
	static const char *const starts[] = {
		"TZ=",         "SLURM_TIME_FORMAT=",
		"SLURM_JSON=", "SPRIO_",
		"SQUEUE_",     "SACCT_",
		"SCONTROL_",
	};

	for (size_t i = 0; i < COUNT_OF(starts); i++)
		if (!strncmp(variable, starts[i], strlen(starts[i])))
			return true;
	return false;
}

static char **child_environment(void)
{
	static char utc[] = "TZ=UTC0";
	size_t count = 0, kept = 0;
	char **variables;

	while (environ[count])
		count++;
	variables = (char **)array_create(count + 2, sizeof(*variables));
	if (!variables)
		return NULL;
	for (size_t i = 0; i < count; i++)
		if (!is_dropped(environ[i]))
			variables[kept++] = environ[i];
	variables[kept] = utc;
	return variables;
}

/* Returns 0 or an errno. */
static int spawn(struct child *child, const char *const *argv, const int *ends)
{
	posix_spawn_file_actions_t actions;
	char **variables = child_environment();
	/* posix_spawnp() changes no argument, but is older than const. */
	union {
		const char *const *given;
		char *const *passed;
	} words = { argv };
	int code = variables ? posix_spawn_file_actions_init(&actions) : ENOMEM;

	if (!code) {
		if (posix_spawn_file_actions_addopen(
			    &actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0) ||
		    posix_spawn_file_actions_adddup2(&actions, ends[OUTPUT],
						     STDOUT_FILENO) ||
		    posix_spawn_file_actions_adddup2(&actions, ends[ERRORS],
						     STDERR_FILENO))
			code = ENOMEM;
		else
			code = posix_spawnp(&child->pid, argv[0], &actions,
					    NULL, words.passed, variables);
		posix_spawn_file_actions_destroy(&actions);
	}
	free((void *)variables);
	return code;
}

static int start(struct child *child, const char *const *argv, struct diag *err)
{
	int ends[STREAMS] = { -1, -1 }, code = 0;

	for (int i = 0; i < STREAMS && !code; i++) {
		int pair[2];

		if (pipe(pair) < 0) {
			code = errno;
			break;
		}
		fcntl(pair[0], F_SETFD, FD_CLOEXEC);
		fcntl(pair[1], F_SETFD, FD_CLOEXEC);
		child->streams[i].fd = pair[0];
		ends[i] = pair[1];
	}
	if (!code)
		code = spawn(child, argv, ends);
	for (int i = 0; i < STREAMS; i++)
		if (ends[i] >= 0)
			close(ends[i]);
	if (!code)
		return 0;
	child->pid = 0;
	if (code == ENOENT)
		return diag_fail(err, "%s was not found in PATH", argv[0]);
	return diag_fail(err, "cannot be run: %s", strerror(code));
}

static int drain(struct child *child, int stream, struct diag *err)
{
	char buffer[1 << 16];
	size_t kept = strlen(child->errors);
	ssize_t got = read(child->streams[stream].fd, buffer, sizeof(buffer));

	if (got <= 0) {
		close(child->streams[stream].fd);
		child->streams[stream].fd = -1;
		return 0;
	}
	if (stream == OUTPUT)
		return spool_add(child->output, buffer, (size_t)got, err);
	for (ssize_t i = 0; i < got && kept + 1 < sizeof(child->errors); i++)
		child->errors[kept++] =
			(char)(buffer[i] == '\n' ? ' ' : buffer[i]);
	return 0;
}

static int wait_for_end(struct child *child, int *status, struct diag *err)
{
	for (;;) {
		bool open = child->streams[OUTPUT].fd >= 0 ||
			    child->streams[ERRORS].fd >= 0;

		if (!open && waitpid(child->pid, status, WNOHANG) != 0) {
			child->pid = 0;
			return 0;
		}
		if (clock_secs() > child->deadline)
			return diag_fail(
				err,
				"no answer within %g s (STICKET_TIMEOUT "
				"sets this limit)",
				child->limit_secs);
		if (poll(child->streams, STREAMS, open ? 100 : 1) <= 0)
			continue;
		for (int i = 0; i < STREAMS; i++)
			if (child->streams[i].revents &&
			    drain(child, i, err) < 0)
				return -1;
	}
}

static int run(struct child *child, const char *const *argv, struct diag *err)
{
	const char *limit = getenv("STICKET_TIMEOUT");
	size_t length;
	int status = 0;

	if (limit && *limit &&
	    (parse_number(limit, &child->limit_secs) < 0 ||
	     child->limit_secs <= 0))
		return diag_fail(err,
				 "STICKET_TIMEOUT must be a number of seconds");
	if (!child->output)
		return diag_no_memory(err);
	child->deadline = clock_secs() + child->limit_secs;
	if (start(child, argv, err) < 0 ||
	    wait_for_end(child, &status, err) < 0)
		return -1;
	if (WIFEXITED(status) && !WEXITSTATUS(status))
		return 0;
	for (length = strlen(child->errors);
	     length && child->errors[length - 1] == ' ';)
		length--;
	return diag_fail(err, "failed%s%.*s", length ? ": " : "", (int)length,
			 child->errors);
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

struct input *subprocess_output(const char *const *argv, struct diag *err)
{
	struct child child = {
		.streams = { { -1, POLLIN, 0 }, { -1, POLLIN, 0 } },
		.limit_secs = DEFAULT_TIMEOUT_SECS,
		.output = spool_create(),
	};
	int status = run(&child, argv, err);
	char name[80];

	if (child.pid > 0) {
		kill(child.pid, SIGKILL);
		waitpid(child.pid, NULL, 0);
	}
	for (int i = 0; i < STREAMS; i++)
		if (child.streams[i].fd >= 0)
			close(child.streams[i].fd);
	describe(argv, name, sizeof(name));
	if (status == 0)
		return input_from_spool(name, child.output, err);
	spool_destroy(child.output);
	diag_prefix(err, "%s", name);
	return NULL;
}
