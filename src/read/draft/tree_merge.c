/* Making one tree of several listings. The fullest is the base; the others fill
 * in what it lacks. */
#include "config.h"

#include "read/draft/tree_listing.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/array.h"

/* Names that agree in this many bytes share a chain: none is cut shorter. */
#define STEM_BYTES 4
#define CHAIN_MAX 256
#define ACCOUNTS (-1)

enum {
	NO_MATCH = -1,
	SEVERAL = -2
};
enum {
	BY_NAME,
	BY_STEM,
	CHAINS
};

struct link {
	int next[CHAINS];
	size_t claimed_by; /* the number of the listing that matched it last */
	int claims;
};

struct merging {
	struct draft *draft;
	struct tree_listing *base;
	struct name_table heads[CHAINS];
	struct link *links; /* beside the base's rows */
	size_t link_count, link_room;
	bool base_is_cut;
	size_t number;
};

static const char *own_name(const struct tree_row *row)
{
	return row->user ? row->user : row->account;
}

static bool is_cut(const struct tree_row *row)
{
	return row->recorded.cut & (row->user ? CUT_USER : CUT_ACCOUNT);
}

static bool is_nameless(const struct tree_row *row)
{
	return !row->shown && !strcmp(row->account, UNSHOWN_ACCOUNT);
}

static size_t key_length(const struct tree_row *row, int chain)
{
	return strnlen(own_name(row),
		       chain == BY_STEM ? STEM_BYTES : SIZE_MAX / 2);
}

/* Chain the base's rows that are new, last first. */
static int index_base(struct merging *m, struct diag *err)
{
	if (ARRAY_RESERVE(m->links, m->link_room, m->base->count) < 0)
		return diag_no_memory(err);
	for (size_t i = m->base->count; i-- > m->link_count;) {
		const struct tree_row *row = &m->base->rows[i];

		m->links[i] = (struct link){ { -1, -1 } };
		m->base_is_cut |= is_cut(row);
		for (int chain = 0; chain < CHAINS && !is_nameless(row);
		     chain++) {
			int *head = names_place(
				&m->heads[chain],
				row->user ? row->parent : ACCOUNTS,
				own_name(row), key_length(row, chain));

			if (!head)
				return diag_no_memory(err);
			m->links[i].next[chain] = *head;
			*head = (int)i;
		}
	}
	m->link_count = m->base->count;
	return 0;
}

static bool same_partition(const struct tree_row *a, const struct tree_row *b)
{
	if (!a->knows_partition || !b->knows_partition)
		return true;
	if (!a->partition || !b->partition)
		return a->partition == b->partition;
	return names_agree(a->partition, a->recorded.cut & CUT_PARTITION,
			   b->partition, b->recorded.cut & CUT_PARTITION);
}

static bool same_shares(const struct tree_row *a, const struct tree_row *b)
{
	return isnan(a->shares) || isnan(b->shares) ||
	       (a->shares == b->shares && a->uses_parent == b->uses_parent);
}

static bool same_figures(const struct tree_row *a, const struct tree_row *b)
{
	return same_shares(a, b) &&
	       figures_agree(&a->recorded.raw_usage, &b->recorded.raw_usage) &&
	       figures_agree(&a->recorded.fairshare, &b->recorded.fairshare);
}

/* parent is the row's, in the base, or below 0 if that is not known. */
static bool may_be(const struct merging *m, int index,
		   const struct tree_row *row, int parent, bool ordered)
{
	const struct tree_row *known = &m->base->rows[index];

	if (!known->user != !row->user || is_nameless(known) ||
	    (ordered && m->links[index].claimed_by == m->number))
		return false;
	if (known->parent != parent &&
	    (row->user || (parent > 0 && (is_cut(row) || is_cut(known)))))
		return false;
	return names_agree(own_name(known), is_cut(known), own_name(row),
			   is_cut(row)) &&
	       same_partition(known, row);
}

/* Rows that nothing tells apart pair off in turn if both listings are ordered
 * as sshare orders them. */
static int search_chain(const struct merging *m, int chain,
			const struct tree_row *row, int parent, bool ordered)
{
	int at = names_find(&m->heads[chain], row->user ? parent : ACCOUNTS,
			    own_name(row), key_length(row, chain));
	int named = NO_MATCH, alike = NO_MATCH;

	for (int steps = 0; at >= 0; at = m->links[at].next[chain]) {
		if (++steps > CHAIN_MAX)
			return SEVERAL;
		if (!may_be(m, at, row, parent, ordered))
			continue;
		if (named == NO_MATCH || !ordered)
			named = named == NO_MATCH ? at : SEVERAL;
		if (!same_figures(&m->base->rows[at], row))
			continue;
		if (ordered)
			return at;
		alike = alike == NO_MATCH ? at : SEVERAL;
	}
	return alike == NO_MATCH ? named : alike;
}

static int find(const struct merging *m, const struct tree_row *row, int parent,
		int expected, bool ordered)
{
	int found = NO_MATCH;

	if (is_nameless(row))
		return NO_MATCH;
	if (row->user && parent < 0)
		return parent;
	if (ordered && expected > 0 && (size_t)expected < m->link_count &&
	    may_be(m, expected, row, parent, true) &&
	    same_figures(&m->base->rows[expected], row))
		return expected;
	if (!is_cut(row))
		found = search_chain(m, BY_NAME, row, parent, ordered);
	if (found == NO_MATCH && (is_cut(row) || m->base_is_cut))
		found = search_chain(m, BY_STEM, row, parent, ordered);
	return found;
}

static void match_rows(struct merging *m, const struct tree_listing *listing,
		       int *match)
{
	bool ordered = listing->kind == LISTING_SHARES;

	match[0] = 0;
	for (size_t i = 1; i < listing->count; i++) {
		const struct tree_row *row = &listing->rows[i];
		struct link *link;

		match[i] = find(m, row, match[row->parent], match[i - 1] + 1,
				ordered);
		if (match[i] < 0)
			continue;
		link = &m->links[match[i]];
		link->claims =
			link->claimed_by == m->number ? link->claims + 1 : 1;
		link->claimed_by = m->number;
	}
	for (size_t i = 1; i < listing->count; i++)
		if (match[i] > 0 &&
		    (m->links[match[i]].claims > 1 ||
		     match[listing->rows[i].parent] == SEVERAL) &&
		    (is_cut(&m->base->rows[match[i]]) || listing->rows[i].user))
			match[i] = SEVERAL;
	/* A match tells where the accounts that the listing leaves out are. */
	for (size_t i = listing->count; i-- > 1;) {
		int parent = listing->rows[i].parent;

		if (match[i] > 0 && is_nameless(&listing->rows[parent]))
			match[parent] = m->base->rows[match[i]].parent;
	}
}

static int report(struct merging *m, const struct tree_row *known,
		  const struct tree_row *row, const char *column, double kept,
		  double other, struct diag *err)
{
	struct conflict conflict = {
		.origins = { known->recorded.origin, row->recorded.origin },
		.values = { kept, other },
	};
	char subject[200];

	snprintf(subject, sizeof(subject), "%s%s%s", known->account,
		 known->user ? "/" : "", known->user ? known->user : "");
	return draft_conflict(m->draft, conflict, column, subject, err);
}

static int merge_figures(struct merging *m, struct tree_row *known,
			 const struct tree_row *row, struct diag *err)
{
	struct recorded_assoc *a = &known->recorded;
	const struct recorded_assoc *b = &row->recorded;
	const struct {
		const char *column;
		struct figure *kept;
		const struct figure *other;
	} pairs[] = {
		{ "NormShares", &a->norm_shares, &b->norm_shares },
		{ "RawUsage", &a->raw_usage, &b->raw_usage },
		{ "NormUsage", &a->norm_usage, &b->norm_usage },
		{ "EffectvUsage", &a->effective_usage, &b->effective_usage },
		{ "FairShare", &a->fairshare, &b->fairshare },
		{ "LevelFS", &a->level_fs, &b->level_fs },
	};

	for (size_t i = 0; i < COUNT_OF(pairs); i++)
		if (!figure_merge(pairs[i].kept, pairs[i].other) &&
		    report(m, known, row, pairs[i].column, pairs[i].kept->value,
			   pairs[i].other->value, err) < 0)
			return -1;
	if (!same_shares(known, row))
		return report(m, known, row, "RawShares", known->shares,
			      row->shares, err);
	return 0;
}

static void take_name(struct tree_row *known, const char **name,
		      const struct tree_row *row, const char *other,
		      unsigned cut)
{
	if ((known->recorded.cut & cut) && other &&
	    (!(row->recorded.cut & cut) || strlen(other) > strlen(*name))) {
		*name = other;
		known->recorded.cut &= ~cut | row->recorded.cut;
	}
}

static int merge_row(struct merging *m, struct tree_row *known,
		     const struct tree_row *row, bool has_usage,
		     struct diag *err)
{
	take_name(known, &known->account, row, row->account, CUT_ACCOUNT);
	take_name(known, &known->user, row, row->user, CUT_USER);
	take_name(known, &known->partition, row, row->partition, CUT_PARTITION);
	if (!known->knows_partition && row->knows_partition) {
		known->knows_partition = true;
		known->partition = row->partition;
		known->recorded.cut |= row->recorded.cut & CUT_PARTITION;
	}
	if (!known->shown && row->shown && has_usage) {
		known->shown = true;
		known->recorded.origin = row->recorded.origin;
	}
	if (merge_figures(m, known, row, err) < 0)
		return -1;
	/* The root's shares mean nothing, and sshare leaves them blank. */
	if (isnan(known->shares) && known->parent >= 0) {
		known->shares = row->shares;
		known->uses_parent = row->uses_parent;
	}
	if (isnan(known->priority))
		known->priority = row->priority;
	/* JSON has seconds, where the table has minutes. */
	if (row->tres_usage.count &&
	    (!known->tres_usage.complete &&
	     row->tres_usage.count >= known->tres_usage.count))
		known->tres_usage = row->tres_usage;
	return 0;
}

static int merge_view(struct merging *m, const struct tree_listing *listing,
		      int *match, struct diag *err)
{
	bool has_usage = listing->kind == LISTING_SHARES;

	match_rows(m, listing, match);
	for (size_t i = 0; i < listing->count; i++) {
		struct tree_row row = listing->rows[i];

		if (match[i] >= 0) {
			if (!is_nameless(&row) &&
			    merge_row(m, &m->base->rows[match[i]], &row,
				      has_usage, err) < 0)
				return -1;
		} else if (match[i] == NO_MATCH && match[row.parent] >= 0 &&
			   listing->kind == m->base->kind) {
			row.parent = match[row.parent];
			match[i] = (int)m->base->count;
			if (!tree_listing_append(m->base, &row, err))
				return -1;
		}
	}
	return 0;
}

static void inherit_priorities(struct tree_listing *listing)
{
	for (size_t i = 0; listing->has_priority && i < listing->count; i++) {
		struct tree_row *row = &listing->rows[i];

		if (row->shown && isnan(row->priority))
			row->priority =
				i ? listing->rows[row->parent].priority : 0;
		if (row->shown && isnan(row->priority) &&
		    listing->kind == LISTING_ASSOCS)
			row->priority = 0;
	}
}

/* Higher is a better base: by kind, then root, size and sharpness. */
static double merit(const struct tree_listing *listing)
{
	bool uncut = true, partitions = true;
	size_t shown = 0;

	for (size_t i = 0; i < listing->count; i++) {
		uncut &= !listing->rows[i].recorded.cut;
		partitions &= listing->rows[i].knows_partition;
		shown += listing->rows[i].shown;
	}
	return (LISTING_ASSOCS - listing->kind) * 1e9 +
	       listing->rows[0].shown * 1e8 + (double)shown * 4 + uncut * 2 +
	       partitions;
}

static bool is_wanted(const struct tree_listing *listing, const char *cluster)
{
	const char *own = listing->count
				  ? listing->rows[listing->count - 1].cluster
				  : NULL;

	return listing->count &&
	       (!own || !cluster || listing->kind == LISTING_SHARES ||
		names_agree(own, name_is_marked(own), cluster, false));
}

static int fill_model(struct draft *draft, const struct tree_listing *base,
		      struct diag *err)
{
	struct model *model = draft->model;
	bool partitions = true;

	for (size_t i = 0; i < base->count; i++) {
		const struct tree_row *row = &base->rows[i];
		const struct tree_row *account =
			row->user ? &base->rows[row->parent] : row;
		struct recorded_assoc *recorded = NULL;
		struct assoc *assoc;

		if (model_add_assoc(model, row->parent, account->account,
				    row->user) < 0 ||
		    (row->shown && base->kind == LISTING_SHARES &&
		     !(recorded = recorded_assoc_create(model))))
			return diag_no_memory(err);
		if (recorded) {
			*recorded = row->recorded;
			recorded->cut =
				(recorded->cut & ~(unsigned)CUT_ACCOUNT) |
				(account->recorded.cut & CUT_ACCOUNT);
		}
		assoc = &model->assocs[i];
		assoc->partition = row->partition;
		assoc->uses_parent = row->uses_parent;
		assoc->shares = row->shares;
		assoc->usage = row->recorded.raw_usage.value;
		assoc->tres_usage = row->tres_usage;
		assoc->priority = row->priority;
		assoc->recorded = recorded;
		partitions &= row->knows_partition || !row->user;
	}
	draft->snapshot->shows |= partitions ? SHOWS_PARTITIONS : 0;
	return 0;
}

static struct tree_listing *choose_base(struct draft *draft,
					const char *cluster)
{
	struct tree_listing *base = NULL;
	double best = -1;

	for (size_t i = 0; i < draft->tree_count; i++) {
		struct tree_listing *listing = &draft->trees[i];

		inherit_priorities(listing);
		if (is_wanted(listing, cluster) && merit(listing) > best) {
			best = merit(listing);
			base = listing;
		}
	}
	return base;
}

static const char *first_cluster(const struct draft *draft)
{
	for (size_t i = 0; i < draft->tree_count; i++) {
		const struct tree_listing *listing = &draft->trees[i];

		if (listing->count && listing->rows[listing->count - 1].cluster)
			return listing->rows[listing->count - 1].cluster;
	}
	return NULL;
}

int tree_listings_merge(struct draft *draft, const char *stated,
			struct diag *err)
{
	const char *cluster = stated ? stated : first_cluster(draft);
	struct merging m = { draft, choose_base(draft, cluster) };
	bool has_others = false;
	int status = 0;

	if (!m.base)
		return 0;
	for (size_t i = 0; i < draft->tree_count && status == 0; i++) {
		const struct tree_listing *listing = &draft->trees[i];
		int *match;

		has_others |= listing->count && !is_wanted(listing, cluster);
		if (listing == m.base || !is_wanted(listing, cluster))
			continue;
		m.number++;
		ARRAY_CREATE(match, listing->count);
		status = match ? index_base(&m, err) : diag_no_memory(err);
		if (status == 0)
			status = merge_view(&m, listing, match, err);
		free(match);
	}
	names_release(&m.heads[BY_NAME]);
	names_release(&m.heads[BY_STEM]);
	free(m.links);
	if (status == 0 && has_others && !stated)
		status = draft_note(
			draft, err,
			"The associations are of several clusters, and those "
			"of %s are used. To choose, give 'scontrol show "
			"config' too, or a line ClusterName=NAME.",
			cluster);
	if (status == 0 && m.base->kind == LISTING_ASSOCS)
		status = draft_note(
			draft, err,
			"The tree is from sacctmgr show assoc, which has "
			"no usage, and shows the nesting only with 'tree' "
			"or ParentName. '%s' has both.",
			CLEAN_SSHARE);
	return status < 0 ? -1 : fill_model(draft, m.base, err);
}
