/* The readers of job logs, of task times and of footprints each refuse a text
 * with a reason, or give what their headers promise. */
#include "config.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "read/logs/job_memory.h"
#include "read/logs/task_times.h"
#include "read/logs/trace.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool holds)
{
	if (!holds)
		abort();
}

static void check_name(const char *name)
{
	require(!name || !strpbrk(name, "\033\n\177"));
}

static void read_trace(const char *path, size_t rule_count)
{
	static const char *const rules[] = { "submit=t:ms", "mem=:G" };
	struct trace *trace = trace_create();
	struct diag err = { "" };

	require(trace);
	if (trace_read(trace, path, rules, rule_count, &err) < 0) {
		require(*err.text);
		trace->count = 0;
	}
	for (size_t i = 0; i < trace->count; i++) {
		const struct trace_job *job = &trace->jobs[i];

		require(isfinite(job->submit_time));
		require(!isinf(job->cpus) && !isinf(job->gpus) &&
			!isinf(job->mem_mib) && !isinf(job->nodes));
		check_name(job->id);
		check_name(job->user);
		check_name(job->account);
	}
	trace_destroy(trace);
}

static void read_task_times(const char *path)
{
	struct task_times times;
	struct diag err = { "" };
	int status = task_times_read(&times, &path, 1, &err);

	require(status < 0 ? *err.text != '\0' : times.count > 0);
	for (size_t i = 0; status == 0 && i < times.count; i++) {
		require(times.cpu[i] > 0 && times.gpu[i] > 0);
		require(isfinite(times.cpu[i]) || isfinite(times.gpu[i]));
		check_name(times.names[i]);
		for (size_t other = 0; other < i; other++)
			require(strcmp(times.names[i], times.names[other]) !=
				0);
	}
	task_times_release(&times);
}

static void read_footprints(const char *path)
{
	struct memory_log found;
	struct diag err = { "" };
	int status = memory_log_read(&found, &path, 1, &err);

	require(status == 0 || *err.text);
	for (size_t i = 0; status == 0 && i < found.count; i++) {
		const struct job_memory *job = &found.jobs[i];

		require(job->id && job->peak_mib >= 0 &&
			isfinite(job->peak_mib));
		check_name(job->id);
		check_name(job->user);
		check_name(job->name);
	}
	memory_log_release(&found);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	int fd = memfd_create("fuzz", 0);
	char path[64];

	require(fd >= 0 && write(fd, data, size) == (ssize_t)size);
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	read_trace(path, 0);
	read_trace(path, 2);
	read_task_times(path);
	read_footprints(path);
	close(fd);
	return 0;
}
