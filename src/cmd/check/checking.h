/* What check and report share: from arguments to the checks' input. */
#ifndef CMD_CHECK_CHECKING_H
#define CMD_CHECK_CHECKING_H

#include "cli/command.h"
#include "cli/load.h"
#include "cmd/check/check.h"

/* The ids of the checks in turn; NULL past the last. */
const char *checking_id_at(size_t index);

/* An entry for a command's options. */
#define CHECKING_OPTION                                                        \
	{                                                                      \
		"ignore", 0, "CHECK", "leave out the checks with these ids",   \
			checking_id_at                                         \
	}

/* Describe the loaded snapshot under its changed policy. The caller adds the
 * scores. */
int checking_prepare(struct check_input *input, const struct loaded *loaded,
		     const struct args *args, struct diag *err);

/* Make policy, which must outlive the input, a change from the snapshot's
 * own. */
void checking_change(struct check_input *input, const struct loaded *loaded,
		     const struct policy *policy);

#endif
