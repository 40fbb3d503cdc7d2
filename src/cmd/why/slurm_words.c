/* Slurm's reasons in words, where the cause cannot be worked out again. */
#include "config.h"

#include "cmd/why/answer.h"

#include <string.h>

#include "util/array.h"

/* Each is the start of a reason, and a clause about the job. */
static const char *const meanings[][2] = {
	{ "AccountingPolicy", "it is over a limit of its account or QOS" },
	{ "AccountNotAllowed", "its partition is closed to its account" },
	{ "Association", "it is over a limit of its account or user" },
	{ "BadConstraints", "no nodes can meet its request" },
	{ "BurstBuffer", "its burst buffer is not ready" },
	{ "Cleaning", "Slurm is still cleaning up after its last run" },
	{ "Constraints",
	  "no nodes with the features that it needs are available" },
	{ "DeadLine", "it cannot end by its deadline" },
	{ "FedJobLock",
	  "another cluster of the federation may be starting it" },
	{ "FrontEndDown", "no front end node is up" },
	{ "InvalidAccount",
	  "its account is gone, or its user is no longer in it" },
	{ "InvalidQOS", "its QOS is gone, or its user may no longer use it" },
	{ "job requeued in", "it was requeued with a hold" },
	{ "JobHoldMaxRequeue", "it has been requeued too often" },
	{ "JobLaunchFailure", "its launch failed" },
	{ "launch failed", "its launch failed on a node" },
	{ "MaxMemPerLimit",
	  "it asks for more memory than its partition allows" },
	{ "MaxPoweredUpNodes", "as many nodes are powered up as may be" },
	{ "MpiPortsBusy", "the ports for MPI are all in use" },
	{ "NodeDown", "a node that it needs is down" },
	{ "PartitionConfig", "its partition cannot meet its request" },
	{ "Power", "there is not enough power to spare" },
	{ "Prolog", "the cluster's prolog script is still running" },
	{ "QOSJobLimit", "it is over a limit of its QOS" },
	{ "QOSNotAllowed", "its partition is closed to its QOS" },
	{ "QOSResourceLimit", "it is over a limit of its QOS" },
	{ "QOSTimeLimit", "it is over a limit of its QOS" },
	{ "QOSUsageThreshold",
	  "its account has used too much lately for its QOS" },
	{ "ReservationDeleted", "its reservation was deleted" },
	{ "ReservationInvalid",
	  "its reservation does not exist or is closed to it" },
	{ "SchedDefer", "the scheduler has not looked at it yet" },
	{ "user env retrieval", "its user's environment could not be loaded" },
};

void why_word_reason(struct prose *prose, const struct telling *t)
{
	const char *reason = t->job->recorded->listing->reason;

	PROSE(text);
	if (!reason) {
		prose_add(prose, "Slurm gives no reason");
		return;
	}
	/* scontrol prints free text with underscores for its blanks. */
	for (; *reason; reason++)
		prose_add(&text, "%c", *reason == '_' ? ' ' : *reason);
	for (size_t i = 0; i < COUNT_OF(meanings); i++)
		if (!strncmp(text.text, meanings[i][0],
			     strlen(meanings[i][0]))) {
			prose_add(prose, "%s (%s)", meanings[i][1], text.text);
			return;
		}
	prose_add(prose, "Slurm says \"%s\"", text.text);
}
