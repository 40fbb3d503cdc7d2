/* What check and report share: from arguments to the checks' input. */
#ifndef CLI_CHECKING_H
#define CLI_CHECKING_H

#include "analysis/check.h"
#include "cli/command.h"
#include "cli/load.h"

/* An entry for a command's options. */
#define CHECKING_OPTION                                                        \
	{                                                                      \
		"ignore", 0, "CHECK", "leave out the checks with these ids"    \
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
