/* Slurm's reasons for a waiting job. */
#include "config.h"

#include "analysis/wait/wait_private.h"

#include <string.h>
#include <strings.h>

#include "util/array.h"

static bool take(const char **text, const char *start)
{
	bool found = !strncasecmp(*text, start, strlen(start));

	*text += found ? strlen(start) : 0;
	return found;
}

static const char *take_tres(const char **text)
{
	static const char *const words[][2] = {
		{ "Cpu", "cpu" },       { "Memory", "mem" },
		{ "Mem", "mem" },       { "Node", "node" },
		{ "GRES", "gres/" },    { "License", "license/" },
		{ "BB", "bb/" },        { "Billing", "billing" },
		{ "Energy", "energy" }, { "Unknown", "" },
	};

	for (size_t i = 0; i < COUNT_OF(words); i++)
		if (take(text, words[i][0]))
			return words[i][1];
	return NULL;
}

/* Such a reason is an owner, Grp, Max or Min, a TRES or none, and an ending. */
static void read_limit(const char *text, struct slurm_reason *reason)
{
	static const struct {
		const char *start, *ending;
		bool of_tres;
		enum limit_kind kind;
	} forms[] = {
		{ "Grp", "RunMin", true, LIMIT_GRP_TRES_RUN_MINS },
		{ "Grp", "Min", true, LIMIT_GRP_TRES_MINS },
		{ "Grp", "", true, LIMIT_GRP_TRES },
		{ "Grp", "Job", false, LIMIT_GRP_JOBS },
		{ "Grp", "Wall", false, LIMIT_GRP_WALL },
		{ "Grp", "Submit", false, LIMIT_GRP_SUBMIT },
		{ "Min", "", true, LIMIT_MIN_TRES },
		{ "Max", "RunMinsPerUser", true, LIMIT_MAX_RUN_MINS_PER_USER },
		{ "Max", "RunMinsPerAcc", true,
		  LIMIT_MAX_RUN_MINS_PER_ACCOUNT },
		{ "Max", "Min", true, LIMIT_MAX_TRES_MINS },
		{ "Max", "PerJob", true, LIMIT_MAX_TRES },
		{ "Max", "PerNode", true, LIMIT_MAX_TRES_PER_NODE },
		{ "Max", "PerUser", true, LIMIT_MAX_TRES_PER_USER },
		{ "Max", "PerAcc", true, LIMIT_MAX_TRES_PER_ACCOUNT },
		{ "Max", "JobsPerUser", false, LIMIT_MAX_JOBS_PER_USER },
		{ "Max", "JobsPerAcc", false, LIMIT_MAX_JOBS_PER_ACCOUNT },
		{ "Max", "Jobs", false, LIMIT_MAX_JOBS },
		{ "Max", "Wall", false, LIMIT_MAX_WALL },
	};

	reason->owner_kind = take(&text, "Assoc") ? OWNER_ASSOC : OWNER_QOS;
	take(&text, "QOS");
	for (size_t i = 0; i < COUNT_OF(forms); i++) {
		const char *rest = text, *tres;

		if (!take(&rest, forms[i].start))
			continue;
		tres = take_tres(&rest);
		if (!!tres != forms[i].of_tres || !take(&rest, forms[i].ending))
			continue;
		reason->obstacle = OBSTACLE_LIMIT;
		reason->kind = (int)forms[i].kind;
		reason->tres = tres;
		reason->never =
			limit_types[forms[i].kind].measure >= USE_SHARED_COUNT;
		return;
	}
}

/* Free text has blanks in squeue, and underscores in scontrol. */
static bool begins(const char *text, const char *start)
{
	while (*start && (*text == *start || (*text == '_' && *start == ' ')))
		text++, start++;
	return !*start;
}

struct slurm_reason reason_of(const struct job *job)
{
	static const struct {
		const char *start;
		struct slurm_reason reason;
	} known[] = {
#define GATE(gate, never) { gate, OBSTACLE_NONE, never, -1 }
#define OBSTACLE(obstacle, never)                                              \
	{                                                                      \
		GATE_OPEN, obstacle, never, -1                                 \
	}
#define PARTITION(kind)                                                        \
	{                                                                      \
		GATE_OPEN, OBSTACLE_LIMIT, true, kind, OWNER_PARTITION         \
	}
		{ "None", OBSTACLE(OBSTACLE_NONE, false) },
		{ "Priority", OBSTACLE(OBSTACLE_JOBS_AHEAD, false) },
		{ "Resources", OBSTACLE(OBSTACLE_BUSY_NODES, false) },
		{ "Nodes", OBSTACLE(OBSTACLE_BUSY_NODES, false) },
		{ "JobHeld", GATE(GATE_HELD, false) },
		{ "JobHoldMax", GATE(GATE_HELD, false) },
		{ "job requeued in", GATE(GATE_HELD, false) },
		{ "launch failed", GATE(GATE_HELD, false) },
		{ "user env retrieval", GATE(GATE_HELD, false) },
		{ "DependencyNever", GATE(GATE_DEPENDENCY, true) },
		{ "Dependency", GATE(GATE_DEPENDENCY, false) },
		{ "BeginTime", GATE(GATE_BEGIN_TIME, false) },
		{ "JobArrayTask", GATE(GATE_THROTTLE, false) },
		{ "Licenses", OBSTACLE(OBSTACLE_LICENSES, false) },
		{ "ReservationDeleted", OBSTACLE(OBSTACLE_UNKNOWN, true) },
		{ "ReservationInvalid", OBSTACLE(OBSTACLE_UNKNOWN, true) },
		{ "Reservation", OBSTACLE(OBSTACLE_OWN_RESERVATION, false) },
		{ "ReqNodeNotAvail, Reserved",
		  OBSTACLE(OBSTACLE_RESERVED_NODES, false) },
		{ "ReqNodeNotAvail", OBSTACLE(OBSTACLE_NODES_DOWN, false) },
		{ "NodeDown", OBSTACLE(OBSTACLE_NODES_DOWN, false) },
		{ "BadConstraints", OBSTACLE(OBSTACLE_NO_SUCH_NODES, true) },
		{ "PartitionConfig", OBSTACLE(OBSTACLE_NO_SUCH_NODES, true) },
		{ "PartitionDown", OBSTACLE(OBSTACLE_PARTITION_DOWN, false) },
		{ "PartitionInactive",
		  OBSTACLE(OBSTACLE_PARTITION_DOWN, false) },
		{ "PartitionTime", PARTITION(LIMIT_PARTITION_MAX_TIME) },
		{ "PartitionNode", PARTITION(LIMIT_PARTITION_MAX_NODES) },
		{ "AccountNotAllowed",
		  OBSTACLE(OBSTACLE_PARTITION_CLOSED, true) },
		{ "QOSNotAllowed", OBSTACLE(OBSTACLE_PARTITION_CLOSED, true) },
		{ "Job's account not",
		  OBSTACLE(OBSTACLE_PARTITION_CLOSED, true) },
		{ "Job's QOS not", OBSTACLE(OBSTACLE_PARTITION_CLOSED, true) },
		{ "Invalid", OBSTACLE(OBSTACLE_UNKNOWN, true) },
		{ "MaxMemPerLimit", OBSTACLE(OBSTACLE_UNKNOWN, true) },
	};
	const char *text =
		job->recorded ? job->recorded->listing->reason : NULL;
	struct slurm_reason reason = OBSTACLE(OBSTACLE_UNKNOWN, false);

	if (!text || !*text)
		return known[0].reason;
	for (size_t i = 0; i < COUNT_OF(known); i++)
		if (begins(text, known[i].start))
			return known[i].reason;
	read_limit(text, &reason);
	return reason;
}

bool reason_names(const struct slurm_reason *reason, const struct model *model,
		  const struct limit_standing *limit)
{
	if (reason->kind == LIMIT_PARTITION_MAX_NODES &&
	    limit->kind == LIMIT_PARTITION_MIN_NODES)
		return true;
	return reason->kind == (int)limit->kind &&
	       reason->owner_kind == limit->owner_kind &&
	       (!reason->tres || limit->tres < 0 ||
		!strncmp(model->tres_names[limit->tres], reason->tres,
			 strlen(reason->tres)));
}
