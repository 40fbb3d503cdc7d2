/* Slurm's associations and QOS into a model, and standings back. Each function
 * takes the association manager's locks itself. */
#ifndef TICKET_COPY_ASSOC_COPY_H
#define TICKET_COPY_ASSOC_COPY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "copy/cluster_copy.h"

/* Returns -1 when memory runs out. */
int assoc_copy_make(struct cluster_copy *cluster);

/* Copy only the usage again. False if the tree's fingerprint has changed. */
bool assoc_copy_renew(struct cluster_copy *cluster);

/* Put the copy's standings where sshare finds them. */
void assoc_copy_publish(const struct cluster_copy *cluster);

/* A hash that changes when an association or a QOS comes, goes, or changes in
 * more than its usage and limits. A cluster copy keeps that of its own tree. */
uint64_t assoc_copy_fingerprint(void);

#endif
