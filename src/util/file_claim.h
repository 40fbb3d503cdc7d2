/* No output may replace a file that this process reads. Each file is claimed
 * for one use or the other, by its device and inode, so links and other
 * spellings of a path make no difference. Whichever claim comes second fails.
 *
 * input_open() and file_replace() make the claims, which is all that a command
 * needs. One that works long may claim its output first, to fail early; main()
 * does so for -o. Not for use by several threads at once. */
#ifndef UTIL_FILE_CLAIM_H
#define UTIL_FILE_CLAIM_H

#include "util/diag.h"

int file_claim_input(int fd, struct diag *err);

/* A path that does not exist, or is no regular file, is always granted. */
int file_claim_output(const char *path, struct diag *err);

#endif
