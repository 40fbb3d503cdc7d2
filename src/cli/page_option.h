/* -o FILE, for commands that write a page besides their usual output. */
#ifndef CLI_PAGE_OPTION_H
#define CLI_PAGE_OPTION_H

#include "cli/command.h"
#include "render/page/page.h"

/* An entry for a command's table of options. */
#define PAGE_OPTION                                                            \
	{                                                                      \
		"output", 'o', "FILE", "also write an HTML page with charts"   \
	}

/* If the option was given, make a page, have it filled, and save it. Returns
 * 0, -1, or 1 if the page went to standard output, which then has no room for
 * the usual output. */
int page_option_write(const struct args *args, const char *title,
		      void (*fill)(struct page *page, const void *result),
		      const void *result, struct diag *err);

#endif
