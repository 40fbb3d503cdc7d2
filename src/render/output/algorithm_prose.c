#include "config.h"

#include "render/output/algorithm_prose.h"

/* clang-format off */
#define BANDS \
	"Each band lies inside its account's, in the same colour; further " \
	"right is better. Those who have used nothing take no room, and " \
	"stand at the top of their account's band. "

static const struct algorithm_prose table[ALGORITHM_COUNT] = {
	[ALGORITHM_SPREAD] = {
		"Under spread a user's factor is the part of the cluster's "
		"recent usage that belongs to the users it outranks. Every "
		"user of a less-served account outranks every user of a "
		"more-served one.",
		"leaves each user's standing in its own account to decide",
		BANDS "A band is as wide as its part of all usage, and a user's "
		"factor is the left end of its own.",
		"Under spread the factor is the part of all recent usage that "
		"belongs to the users ranked behind." },
	[ALGORITHM_STRICT] = {
		"Under strict the cluster owns the band from 0 to 1. Each "
		"account hands its band out from the top, least served first, "
		"and a user's factor is the middle of its own. So every user "
		"of a less-served account outranks every user of a "
		"more-served one.",
		"leaves each user's standing in its own account to decide",
		BANDS "A user's factor is the middle of its own band." },
	[ALGORITHM_TICKET] = {
		"Under ticket each account splits its tickets among the "
		"members that have jobs waiting, and a user's factor is its "
		"tickets over the most that any user holds. The more users of "
		"an account wait, the less each of them gets." },
	[ALGORITHM_FAIR_TREE] = {
		"Under fair_tree users are ranked account by account, least "
		"served first, and a user's factor is its rank over the "
		"number of users.",
		"fair_tree breaks by Slurm's internal order",
		.meaning = "Under fair_tree the factor is only a rank: 0.5 "
			   "does not mean \"on target\"." },
	[ALGORITHM_CLASSIC] = {
		"Under classic a user's factor halves each time its usage, "
		"blended with its account's, grows by its shares: 0.5 is "
		"exactly served." },
	[ALGORITHM_DEPTH_OBLIVIOUS] = {
		"Under depth_oblivious a user's factor falls with its "
		"account's usage over shares, and with its own among its "
		"siblings: 0.5 is exactly served." },
};
/* clang-format on */

const struct algorithm_prose *algorithm_prose(enum algorithm algorithm)
{
	return &table[algorithm];
}
