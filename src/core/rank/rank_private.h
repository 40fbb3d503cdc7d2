/* What the algorithms share. Private to this folder. */
#ifndef CORE_RANK_RANK_PRIVATE_H
#define CORE_RANK_RANK_PRIVATE_H

#include "core/rank/rank.h"

struct rank_node {
	int parent;       /* the nearest ordinary ancestor */
	int first, count; /* its stretch of ranking.children */
	bool competes;    /* it is in its parent's stretch */
	bool leaf;        /* a user, or what a partial tree leaves out */
	bool uses_parent;
	bool active;
	double shares; /* 0 with uses_parent */
	double usage;  /* of the resource that is ranked on */
	double child_shares;
	double child_usage;    /* their U, without Fairshare=parent users */
	double limit, extreme; /* for the separation of bands.c */
	int current_group;     /* likewise */
};

/* What is needed of siblings in their sorted order. That jumps about in memory,
 * so it is kept small: a hundred thousand of them still fit a cache. */
struct rank_spot {
	double key;             /* siblings are sorted by this, lowest first */
	double tickets, factor; /* of a band, on their way to the standings */
	int position;           /* in ranking.children */
	unsigned group : 30;    /* tied siblings share one */
	bool leaf : 1, has_children : 1;
};

struct ranking {
	const struct model *model;
	int count;
	struct rank_node *nodes;
	struct standing *standings;
	struct rank_spot *spots;
	int *members;  /* of each account, by index */
	int *children; /* the same, sorted */
	int *scratch;
	double weight_needed;
};

/* An order of siblings, for those that their keys do not tell apart. */
struct rank_order {
	int (*exact)(const struct ranking *, int a, int b);
	/* Among those that tie; NULL leaves it to the index. */
	int (*among_ties)(const struct ranking *, int a, int b);
};

/* Sort an account's children and number their groups. */
void rank_sort_children(struct ranking *ranking, int account,
			const struct rank_order *order);

/* An algorithm: sets the factors in standings, whose shares and usage are
 * normalised already. */
typedef void rank_function(struct ranking *ranking,
			   const struct rank_options *options);

rank_function rank_spread, rank_strict, rank_ticket, rank_fair_tree,
	rank_classic;

#endif
