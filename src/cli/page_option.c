#include "config.h"

#include "cli/page_option.h"

#include <string.h>

#include "cli/options.h"

int page_option_write(const struct args *args, const char *title,
		      void (*fill)(struct page *page, const void *result),
		      const void *result, struct diag *err)
{
	const char *path = args_get(args, "output");

	if (!path)
		return 0;

	bool on_stdout = !strcmp(path, "-");
	if (on_stdout &&
	    (args_get(args, "json") || args_get(args, "parsable2")))
		return diag_fail(err, "with -o -, standard output has no room "
				      "for --json or -P");

	struct page *page = page_create(title, err);
	if (!page)
		return -1;
	page_output(page)->all_rows = args_get(args, "all");
	fill(page, result);

	int status = page_save(page, path, err);
	page_destroy(page);
	return status ? -1 : on_stdout;
}
