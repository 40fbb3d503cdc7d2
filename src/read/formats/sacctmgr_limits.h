/* The columns of sacctmgr's tables that give limits and a QOS's rules. */
#ifndef READ_FORMATS_SACCTMGR_LIMITS_H
#define READ_FORMATS_SACCTMGR_LIMITS_H

#include <stdbool.h>

#include "read/draft/draft.h"
#include "read/table/rows.h"

/* These end a layout's columns. The first name of a limit is one that
 * limit_kind_find() knows. */
/* clang-format off */
#define SHARED_LIMIT_COLUMNS \
	{ "GrpJobs", CELL_WHOLE }, \
	{ "GrpJobsAccrue", CELL_WHOLE }, \
	{ "GrpSubmit|GrpSubmitJobs", CELL_WHOLE }, \
	{ "GrpWall", CELL_ID }, \
	{ "GrpTRES", CELL_TRES }, \
	{ "GrpTRESMins", CELL_TRES }, \
	{ "GrpTRESRunMins", CELL_TRES }, \
	{ "MaxWall|MaxWallDurationPerJob", CELL_ID }, \
	{ "MaxTRES|MaxTRESPerJob", CELL_TRES }, \
	{ "MaxTRESPerNode", CELL_TRES }, \
	{ "MaxTRESMins|MaxTRESMinsPerJob", CELL_TRES }

#define ASSOC_LIMIT_COLUMNS \
	{ "QOS", CELL_WORD }, \
	{ "DefQOS|DefaultQOS", CELL_WORD }, \
	SHARED_LIMIT_COLUMNS, \
	{ "MaxJobs", CELL_WHOLE }, \
	{ "MaxJobsAccrue", CELL_WHOLE }, \
	{ "MaxSubmit|MaxSubmitJobs", CELL_WHOLE }

#define QOS_LIMIT_COLUMNS \
	{ "Flags", CELL_WORD }, \
	{ "LimitFactor", CELL_NUMBER }, \
	{ "Preempt", CELL_WORD }, \
	{ "PreemptMode", CELL_WORD, COLUMN_FILLED }, \
	{ "PreemptExemptTime", CELL_ID }, \
	{ "GraceTime", CELL_ID, COLUMN_FILLED }, \
	SHARED_LIMIT_COLUMNS, \
	{ "MinTRES|MinTRESPerJob", CELL_TRES }, \
	{ "MaxJobsPU|MaxJobsPerUser|MaxJobs", CELL_WHOLE }, \
	{ "MaxJobsPA|MaxJobsPerAccount", CELL_WHOLE }, \
	{ "MaxJobsAccruePU", CELL_WHOLE }, \
	{ "MaxJobsAccruePA", CELL_WHOLE }, \
	{ "MaxSubmitPU|MaxSubmitJobsPerUser|MaxSubmit", CELL_WHOLE }, \
	{ "MaxSubmitPA|MaxSubmitJobsPerAccount", CELL_WHOLE }, \
	{ "MaxTRESPU|MaxTRESPerUser", CELL_TRES }, \
	{ "MaxTRESPA|MaxTRESPerAccount", CELL_TRES }, \
	{ "MaxTRESRunMinsPU", CELL_TRES }, \
	{ "MaxTRESRunMinsPA", CELL_TRES }
/* clang-format on */

/* What to ask sacctmgr for, after format= and the columns of priority. */
#define SHARED_LIMIT_FIELDS                                                    \
	"GrpJobs,GrpJobsAccrue,GrpSubmitJobs,GrpWall,GrpTRES,GrpTRESMins,"     \
	"GrpTRESRunMins,MaxWall,MaxTRES,MaxTRESPerNode,MaxTRESMins"
#define ASSOC_LIMIT_FIELDS                                                     \
	"QOS,DefaultQOS," SHARED_LIMIT_FIELDS                                  \
	",MaxJobs,MaxJobsAccrue,MaxSubmitJobs"
#define QOS_LIMIT_FIELDS                                                       \
	"Flags,LimitFactor,Preempt,PreemptMode,PreemptExemptTime,"             \
	"GraceTime," SHARED_LIMIT_FIELDS                                       \
	",MinTRES,MaxJobsPerUser,MaxJobsPerAccount,MaxJobsAccruePerUser,"      \
	"MaxJobsAccruePerAccount,MaxSubmitJobsPerUser,"                        \
	"MaxSubmitJobsPerAccount,MaxTRESPerUser,MaxTRESPerAccount,"            \
	"MaxTRESRunMinsPerUser,MaxTRESRunMinsPerAccount"

/* The names of an association's row; NULL where the table has no such column.
 */
struct assoc_names {
	const char *cluster, *account, *user, *partition, *parent;
};

/* Take in a row's columns from first on. */
int sacctmgr_read_assoc_limits(struct draft *draft, struct rows *rows,
			       int first, const struct assoc_names *names,
			       struct diag *err);
int sacctmgr_read_qos_limits(struct draft *draft, struct rows *rows, int first,
			     struct qos *qos, struct diag *err);

#endif
