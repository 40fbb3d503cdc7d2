#include "config.h"

#include "util/diag.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void diag_set(struct diag *err, const char *format, ...)
{
	va_list args;
	struct diag fresh; /* an argument may be err's old text */

	if (!err)
		return;
	va_start(args, format);
	vsnprintf(fresh.text, sizeof(fresh.text), format, args);
	va_end(args);
	memcpy(err->text, fresh.text, strlen(fresh.text) + 1);
}

void diag_prefix(struct diag *err, const char *format, ...)
{
	va_list args;
	char context[sizeof(err->text) / 2];

	if (!err)
		return;
	va_start(args, format);
	vsnprintf(context, sizeof(context), format, args);
	va_end(args);
	diag_set(err, "%s: %s", context, err->text);
}
