#include "config.h"

#include "cli/workers.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "cli/options.h"

static void draw_bar(const char *title, size_t done, size_t count)
{
	static const char full[] = "########################################";
	const int width = (int)sizeof(full) - 1;
	size_t percent = 100 * done / count;

	if (!title)
		title = "";
	if (done == count)
		fprintf(stderr, "\r%*s\r", width + 8 + (int)strlen(title), "");
	else if (done == 1 || percent != 100 * (done - 1) / count)
		fprintf(stderr, "\r[%-*.*s] %3zu%% %s", width,
			(int)percent * width / 100, full, percent, title);
}

int workers_from_args(struct workers *workers, const struct args *args,
		      struct diag *err)
{
	uint64_t threads = 0;

	if (args_count(args, "threads", 1, PARALLEL_THREADS_MAX, &threads, err))
		return -1;
	*workers = (struct workers){
		.threads = threads,
		.progress = isatty(STDERR_FILENO) ? draw_bar : NULL,
	};
	return 0;
}
