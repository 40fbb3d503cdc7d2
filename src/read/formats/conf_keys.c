/* The words of slurm.conf. */
#include "config.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "core/setting.h"
#include "read/formats/slurm_conf.h"
#include "util/array.h"
#include "util/units.h"

#define KEY_CHARS                                                              \
	"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"

/* A blank stands on both sides of each. */
static const char *const keys[] = {
	[KEY_RECORD] = " DownNodes NodeName NodeSet PartitionName ",
	[KEY_MEMBER] = " Boards CoresPerSocket CPUs Feature Features Gres "
		       "MaxTime Nodes Priority PriorityJobFactor PriorityTier "
		       "Procs RealMemory Sockets SocketsPerBoard "
		       "ThreadsPerCore TRESBillingWeights ",
	[KEY_DETAIL] = " AllocNodes AllowAccounts AllowGroups AllowQos "
		       "CoreSpecCount Default DefaultTime DenyAccounts DenyQos "
		       "ExclusiveUser GraceTime Hidden LLN MaxCPUsPerNode "
		       "MaxNodes MemSpecLimit MinNodes NodeAddr NodeHostname "
		       "OverSubscribe QOS Reason RootOnly Shared State TmpDisk "
		       "Weight ",
	[KEY_CLUSTER] = " ClusterName ControlMachine SlurmctldHost ",
	[KEY_GLOBAL] = " AccountingStorageEnforce AccountingStorageHost "
		       "AccountingStorageTRES AccountingStorageType AuthType "
		       "GresTypes JobAcctGatherType MpiDefault PreemptType "
		       "ProctrackType ReturnToService SchedulerParameters "
		       "SchedulerType SelectType SlurmctldPort SlurmdPort "
		       "SlurmUser StateSaveLocation TaskPlugin ",
};

enum key_kind conf_key_kind(const char *text)
{
	size_t length = strspn(text, KEY_CHARS);
	const struct setting *setting;
	char key[40];

	if (!length || length + 3 > sizeof(key))
		return KEY_OTHER;
	snprintf(key, sizeof(key), " %.*s ", (int)length, text);
	for (size_t kind = 0; kind < COUNT_OF(keys); kind++)
		if (keys[kind] && strcasestr(keys[kind], key))
			return (enum key_kind)kind;
	key[length + 1] = '\0';
	setting = setting_find(key + 1);
	if (!setting)
		return KEY_OTHER;
	return setting->file == IN_SLURM_CONF ? KEY_SLURM : KEY_TICKET;
}

enum key_kind conf_pair_kind(const char *text)
{
	const char *after = text + strspn(text, KEY_CHARS);

	return after[strspn(after, BLANKS)] == '=' ? conf_key_kind(text)
						   : KEY_OTHER;
}

bool conf_key_leads(enum key_kind kind)
{
	return kind == KEY_RECORD || kind == KEY_CLUSTER || kind == KEY_SLURM ||
	       kind == KEY_GLOBAL;
}

static bool key_is(const char *text, size_t length, const char *key)
{
	return strlen(key) == length && !strncasecmp(text, key, length);
}

/* Prose can begin "Key=Value" too. gres.conf has NodeName lines of its own. */
bool conf_is_line(const char *text)
{
	size_t length = strspn(text, KEY_CHARS);
	const char *after = text + length + strspn(text + length, BLANKS);

	if (key_is(text, length, "Include") && after > text + length) {
		const char *end = after + strcspn(after, BLANKS "#");

		return end > after && strchr("#", end[strspn(end, BLANKS)]);
	}
	if (!length || *after != '=')
		return false;
	return !key_is(text, length, "NodeName") ||
	       !(strcasestr(text, " Name=") ||
		 strcasestr(text, " AutoDetect="));
}

size_t conf_live_length(const char *text)
{
	size_t length = strcspn(text, "#");

	while (text[length] && length && text[length - 1] == '\\')
		length += 1 + strcspn(text + length + 1, "#");
	return length;
}

const char *conf_next_word(const char *text)
{
	text += strcspn(text, BLANKS);
	return text + strspn(text, BLANKS);
}
