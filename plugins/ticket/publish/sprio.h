/* The answer to sprio. */
#ifndef TICKET_PUBLISH_SPRIO_H
#define TICKET_PUBLISH_SPRIO_H

#include "host/compat.h"

/* A member that is NULL filters nothing out. */
struct sprio_filter {
	compat_list_t *job_ids, *uids; /* of uint32_t */
	const char *partitions;        /* names between commas */
};

/* The rows that a user may see, or NULL if there are none. Each adds up to the
 * job's real priority. Needs the job and partition locks. */
compat_list_t *sprio_list(uid_t uid, struct sprio_filter filter);

#endif
