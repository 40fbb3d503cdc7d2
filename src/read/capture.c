#include "config.h"

#include "read/capture.h"

#include <string.h>
#include <strings.h>

#include "core/parse.h"
#include "read/cell.h"

int capture_take_key(struct snapshot *snapshot, const char *key,
		     const char *value, struct diag *err)
{
	double format;

	if (!strcasecmp(key, CAPTURE_TAKEN_KEY))
		return cell_time(value, &snapshot->taken_time, err) < 0 ? -1
									: 1;
	if (!strcasecmp(key, CAPTURE_PASS_KEY))
		return cell_time(value, &snapshot->last_pass_time, err) < 0 ? -1
									    : 1;
	/* A later release may add keys without a new format. */
	if (strcasecmp(key, CAPTURE_FORMAT_KEY) != 0)
		return !strncasecmp(key, "Capture", strlen("Capture"));
	if (parse_number(value, &format) < 0 || format != CAPTURE_FORMAT)
		return diag_fail(
			err,
			"this capture is of format %.20s, and this sticket "
			"reads format %d; use a newer one",
			value, CAPTURE_FORMAT);
	snapshot->seen |= SEEN_CAPTURE;
	return 1;
}
