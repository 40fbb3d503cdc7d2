/* What the Check programs share. */
#ifndef UNIT_UNIT_H
#define UNIT_UNIT_H

#include <check.h>

#include "core/model.h"
#include "core/policy.h"
#include "core/snapshot.h"
#include "util/array.h"

/* Each program defines this; main() runs the tests that it adds. */
void unit_add_tests(TCase *tests);

/* A tree from lines of "NAME SHARES USAGE", indented one blank for each level
 * under the root. A user's name starts with '@', and SHARES may be "parent".
 * An account without USAGE gets the sum of its children's. */
struct model *unit_tree(const char *text);

/* The index of "account" or "@user". */
int unit_assoc(const struct model *model, const char *name);

/* The default policy with some lines of a policy file. */
struct policy unit_policy(const char *text);

/* A path under testsuite/data, valid until the next call. */
const char *unit_data(const char *name);

/* Read files of a folder there, whose name ends in a slash. NULL ends them
 * early. */
struct snapshot *unit_read(const char *folder, const char *const *files,
			   size_t count);

#endif
