#include "config.h"

#include "core/rank/rank_private.h"

#include <math.h>

static void mark_active(struct ranking *ranking, const bool *active)
{
	struct rank_node *nodes = ranking->nodes;

	for (int i = 0; i < ranking->count; i++)
		nodes[i].active = active && active[i];
	for (int i = ranking->count - 1; i > 0; i--)
		nodes[nodes[i].parent].active |= nodes[i].active;
}

/* S times F, by which active siblings split their parent's tickets. */
static double claim(const struct ranking *ranking, int index)
{
	const struct standing *standing = &ranking->standings[index];
	const struct rank_node *node = &ranking->nodes[index];

	if (!node->active || node->uses_parent ||
	    standing->effective_usage == 0)
		return 0;
	return standing->shares *
	       (standing->shares / standing->effective_usage);
}

static void split_tickets(struct ranking *ranking, int account)
{
	const struct rank_node *node = &ranking->nodes[account];
	const int *children = ranking->children + node->first;
	double tickets = ranking->standings[account].tickets, claims = 0;

	for (int i = 0; i < node->count; i++)
		claims += claim(ranking, children[i]);
	for (int i = 0; i < node->count; i++) {
		const struct rank_node *child = &ranking->nodes[children[i]];
		double part =
			claims > 0 ? claim(ranking, children[i]) / claims : 0;

		if (child->uses_parent)
			part = child->active;
		ranking->standings[children[i]].tickets = tickets * part;
	}
}

void rank_ticket(struct ranking *ranking, const struct rank_options *options)
{
	const struct rank_node *nodes = ranking->nodes;
	struct standing *standings = ranking->standings;
	double most = 0;

	mark_active(ranking, options->active);
	for (int i = 1; i < ranking->count; i++)
		standings[i].effective_usage =
			nodes[i].uses_parent
				? standings[nodes[i].parent].effective_usage
				: fmax(standings[i].usage,
				       RANK_TICKET_FLOOR *
					       standings[i].level_shares);
	standings[0].tickets = nodes[0].active;
	for (int i = 0; i < ranking->count; i++) {
		split_tickets(ranking, i);
		if (nodes[i].leaf)
			most = fmax(most, standings[i].tickets);
	}
	for (int i = 0; i < ranking->count; i++)
		standings[i].factor =
			most > 0 ? fmin(standings[i].tickets / most, 1) : 0;
}
