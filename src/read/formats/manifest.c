#include "config.h"

#include "read/formats/manifest.h"

#include <string.h>
#include <strings.h>

#include "core/setting.h"
#include "read/table/cell.h"
#include "util/parse.h"

static int take_count(const char *value, double *count, struct diag *err)
{
	if (parse_number(value, count) < 0 || *count < 0)
		return diag_fail(err, "'%.80s' is not a count", value);
	return 1;
}

static int take_basis(struct draft *draft, const char *value, struct diag *err)
{
	if (!strcasecmp(value, "UTC"))
		draft->in_utc = true;
	else if (strcasecmp(value, "local") != 0)
		return diag_fail(err, "'%.80s' is neither UTC nor local",
				 value);
	return 1;
}

static int take_conflict(struct draft *draft, const char *value,
			 struct diag *err)
{
	struct conflict conflict = {
		.origins = { { "the capture" },
			     { "a listing that went into it" } }
	};
	char column[32], figure[32];
	bool fits = parse_list_item(&value, column, sizeof(column)) > 0;

	for (int i = 0; fits && i < 2; i++)
		fits = parse_list_item(&value, figure, sizeof(figure)) > 0 &&
		       parse_number(figure, &conflict.values[i]) == 0;
	if (!fits)
		return diag_fail(err, "expected COLUMN,FIGURE,FIGURE");
	return draft_conflict(draft, conflict, column, "one row", err) < 0 ? -1
									   : 1;
}

int manifest_take_key(struct draft *draft, const char *key, const char *value,
		      struct diag *err)
{
	struct snapshot *snapshot = draft->snapshot;
	double format;

	if (!strcasecmp(key, CAPTURE_BASIS_KEY))
		return take_basis(draft, value, err);
	if (!strcasecmp(key, CAPTURE_TAKEN_KEY))
		return cell_time(value, &snapshot->taken_time, err) < 0 ? -1
									: 1;
	if (!strcasecmp(key, CAPTURE_PASS_KEY))
		return cell_time(value, &snapshot->last_pass_time, err) < 0 ? -1
									    : 1;
	if (!strcasecmp(key, CAPTURE_CONFLICT_KEY))
		return take_conflict(draft, value, err);
	if (!strcasecmp(key, CAPTURE_CPUS_KEY))
		return take_count(value, &snapshot->model->cpus, err);
	if (!strcasecmp(key, CAPTURE_NODES_KEY))
		return take_count(value, &snapshot->model->nodes, err);
	if (!strcasecmp(key, CAPTURE_PLAIN_KEY) && !strcasecmp(value, "yes"))
		snapshot->shows |= SHOWS_PLAIN_SPRIO;
	if (!strcasecmp(key, CAPTURE_MOVED_KEY) && !strcasecmp(value, "yes"))
		snapshot->seen |= SEEN_QUEUE_MOVED;
	if (!strcasecmp(key, CAPTURE_LOST_KEY) && !strcasecmp(value, "yes"))
		snapshot->seen |= SEEN_LOST_INCLUDE;
	/* A later release may add keys without a new format. */
	if (strcasecmp(key, CAPTURE_FORMAT_KEY) != 0)
		return !strncasecmp(key, "Capture", strlen("Capture"));
	if (parse_number(value, &format) < 0 || format < 1 ||
	    format > CAPTURE_FORMAT)
		return diag_fail(
			err,
			"this capture is of format %.20s, and this sticket "
			"reads up to format %d; use a newer one",
			value, CAPTURE_FORMAT);
	snapshot->seen |= SEEN_CAPTURE;
	draft->capture_format = (int)format;
	draft->in_utc |= format == 1;
	return 1;
}

int manifest_apply(struct draft *draft, struct diag *err)
{
	struct policy *policy = &draft->snapshot->policy;

	if (draft->capture_format != 1 || policy->plugin != RUNS_TICKET ||
	    policy_stated(policy, "Algorithm") ||
	    !policy_stated(policy, "PriorityType"))
		return 0;
	if (draft->snapshot->seen & SEEN_TICKET_CONF)
		return policy_set(policy, "Algorithm", "strict", err);
	/* The controller may have had a ticket.conf, which figures can tell. */
	policy->algorithm = ALGORITHM_STRICT;
	return 0;
}
