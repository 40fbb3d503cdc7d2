/* The kinds of limit, and the names that sacctmgr and scontrol give them. */
#include "config.h"

#include "core/limits/limits.h"

#include <strings.h>

#include "util/array.h"

enum {
	ASSOC = 1 << OWNER_ASSOC,
	QOS = 1 << OWNER_QOS,
	PARTITION = 1 << OWNER_PARTITION,
};

/* clang-format off */
const struct limit_type limit_types[LIMIT_KIND_COUNT] = {
	[LIMIT_GRP_SUBMIT] = { "GrpSubmitJobs", { "GrpSubmit" },
		STAGE_SUBMIT, USE_SUBMITTED, SCOPE_GROUP, ASSOC | QOS },
	[LIMIT_MAX_SUBMIT_PER_ACCOUNT] = { "MaxSubmitJobsPerAccount",
		{ "MaxSubmitJobsPA", "MaxSubmitPA" },
		STAGE_SUBMIT, USE_SUBMITTED, SCOPE_ACCOUNT, QOS },
	[LIMIT_MAX_SUBMIT_PER_USER] = { "MaxSubmitJobsPerUser",
		{ "MaxSubmitJobsPU", "MaxSubmitPU", "MaxSubmitJobs" },
		STAGE_SUBMIT, USE_SUBMITTED, SCOPE_USER, QOS },
	[LIMIT_MAX_SUBMIT] = { "MaxSubmitJobs", { "MaxSubmit" },
		STAGE_SUBMIT, USE_SUBMITTED, SCOPE_ASSOC, ASSOC },

	[LIMIT_GRP_ACCRUE] = { "GrpJobsAccrue", { NULL },
		STAGE_ACCRUE, USE_ACCRUING, SCOPE_GROUP, ASSOC | QOS },
	[LIMIT_MAX_ACCRUE_PER_ACCOUNT] = { "MaxJobsAccruePerAccount",
		{ "MaxJobsAccruePA" },
		STAGE_ACCRUE, USE_ACCRUING, SCOPE_ACCOUNT, QOS },
	[LIMIT_MAX_ACCRUE_PER_USER] = { "MaxJobsAccruePerUser",
		{ "MaxJobsAccruePU" },
		STAGE_ACCRUE, USE_ACCRUING, SCOPE_USER, QOS },
	[LIMIT_MAX_ACCRUE] = { "MaxJobsAccrue", { NULL },
		STAGE_ACCRUE, USE_ACCRUING, SCOPE_ASSOC, ASSOC },

	[LIMIT_PARTITION_MAX_NODES] = { "MaxNodes", { NULL },
		STAGE_PARTITION, USE_JOB_NODES, SCOPE_GROUP, PARTITION },
	[LIMIT_PARTITION_MIN_NODES] = { "MinNodes", { NULL },
		STAGE_PARTITION, USE_JOB_NODES, SCOPE_GROUP, PARTITION,
		.is_minimum = true },
	[LIMIT_PARTITION_MAX_TIME] = { "MaxTime", { NULL },
		STAGE_PARTITION, USE_JOB_WALL, SCOPE_GROUP, PARTITION },

	[LIMIT_GRP_JOBS] = { "GrpJobs", { NULL },
		STAGE_BEFORE_NODES, USE_JOBS, SCOPE_GROUP, ASSOC | QOS },
	[LIMIT_GRP_WALL] = { "GrpWall", { NULL },
		STAGE_BEFORE_NODES, USE_WALL, SCOPE_GROUP, ASSOC | QOS },
	[LIMIT_MAX_JOBS_PER_ACCOUNT] = { "MaxJobsPerAccount", { "MaxJobsPA" },
		STAGE_BEFORE_NODES, USE_JOBS, SCOPE_ACCOUNT, QOS },
	[LIMIT_MAX_JOBS_PER_USER] = { "MaxJobsPerUser",
		{ "MaxJobsPU", "MaxJobs" },
		STAGE_BEFORE_NODES, USE_JOBS, SCOPE_USER, QOS },
	[LIMIT_MAX_JOBS] = { "MaxJobs", { NULL },
		STAGE_BEFORE_NODES, USE_JOBS, SCOPE_ASSOC, ASSOC },
	[LIMIT_MAX_WALL] = { "MaxWall",
		{ "MaxWallDurationPerJob", "MaxWallPJ" },
		STAGE_BEFORE_NODES, USE_JOB_WALL, SCOPE_ASSOC, ASSOC | QOS },

	[LIMIT_GRP_TRES_MINS] = { "GrpTRESMins", { NULL },
		STAGE_AFTER_NODES, USE_SPENT_MINS, SCOPE_GROUP, ASSOC | QOS,
		true },
	[LIMIT_GRP_TRES] = { "GrpTRES", { NULL },
		STAGE_AFTER_NODES, USE_TRES, SCOPE_GROUP, ASSOC | QOS,
		true },
	[LIMIT_GRP_TRES_RUN_MINS] = { "GrpTRESRunMins", { NULL },
		STAGE_AFTER_NODES, USE_RUN_MINS, SCOPE_GROUP, ASSOC | QOS,
		true },
	[LIMIT_MAX_TRES_MINS] = { "MaxTRESMins",
		{ "MaxTRESMinsPerJob", "MaxTRESMinsPJ" },
		STAGE_AFTER_NODES, USE_JOB_TRES_MINS, SCOPE_ASSOC,
		ASSOC | QOS, true },
	[LIMIT_MAX_TRES] = { "MaxTRES", { "MaxTRESPerJob", "MaxTRESPJ" },
		STAGE_AFTER_NODES, USE_JOB_TRES, SCOPE_ASSOC, ASSOC | QOS,
		true },
	[LIMIT_MAX_TRES_PER_NODE] = { "MaxTRESPerNode", { "MaxTRESPN" },
		STAGE_AFTER_NODES, USE_JOB_TRES_PER_NODE, SCOPE_ASSOC,
		ASSOC | QOS, true },
	[LIMIT_MIN_TRES] = { "MinTRES", { "MinTRESPerJob", "MinTRESPJ" },
		STAGE_AFTER_NODES, USE_JOB_TRES, SCOPE_ASSOC, QOS, true,
		.is_minimum = true },
	[LIMIT_MAX_TRES_PER_ACCOUNT] = { "MaxTRESPerAccount", { "MaxTRESPA" },
		STAGE_AFTER_NODES, USE_TRES, SCOPE_ACCOUNT, QOS, true },
	[LIMIT_MAX_TRES_PER_USER] = { "MaxTRESPerUser", { "MaxTRESPU" },
		STAGE_AFTER_NODES, USE_TRES, SCOPE_USER, QOS, true },
	[LIMIT_MAX_RUN_MINS_PER_ACCOUNT] = { "MaxTRESRunMinsPerAccount",
		{ "MaxTRESRunMinsPA" },
		STAGE_AFTER_NODES, USE_RUN_MINS, SCOPE_ACCOUNT, QOS, true },
	[LIMIT_MAX_RUN_MINS_PER_USER] = { "MaxTRESRunMinsPerUser",
		{ "MaxTRESRunMinsPU" },
		STAGE_AFTER_NODES, USE_RUN_MINS, SCOPE_USER, QOS, true },
};
/* clang-format on */

static bool goes_by(const struct limit_type *type, const char *name)
{
	for (size_t i = 0; i < COUNT_OF(type->other_names); i++)
		if (type->other_names[i] &&
		    !strcasecmp(type->other_names[i], name))
			return true;
	return !strcasecmp(type->name, name);
}

int limit_kind_find(const char *name, enum owner_kind owner)
{
	for (int kind = 0; kind < LIMIT_KIND_COUNT; kind++)
		if ((limit_types[kind].owners & 1U << owner) &&
		    goes_by(&limit_types[kind], name))
			return kind;
	return -1;
}
