/* The gauges of shares, usage and fairshare. */
#include "config.h"

#include "cmd/metrics/metrics.h"

#include <math.h>

#include "fit/fit.h"
#include "util/array.h"

enum tree_figure {
	TREE_FACTOR,
	TREE_SHARE,
	TREE_USAGE,
	TREE_RAW_USAGE
};

static const struct tree_gauge {
	const char *name, *help;
	enum assoc_kind kind;
	enum tree_figure figure;
} gauges[] = {
	{ "sticket_fairshare",
	  "The fairshare factor that a user's jobs get, from 0 to 1.",
	  KIND_USER, TREE_FACTOR },
	{ "sticket_user_share_ratio", "A user's part of the cluster's shares.",
	  KIND_USER, TREE_SHARE },
	{ "sticket_user_usage_ratio",
	  "A user's part of the cluster's decayed usage.", KIND_USER,
	  TREE_USAGE },
	{ "sticket_account_share_ratio",
	  "An account's part of the cluster's shares.", KIND_ACCOUNT,
	  TREE_SHARE },
	{ "sticket_account_usage_ratio",
	  "An account's part of the cluster's decayed usage.", KIND_ACCOUNT,
	  TREE_USAGE },
	{ "sticket_account_raw_usage_seconds",
	  "An account's decayed usage, as billing times seconds.", KIND_ACCOUNT,
	  TREE_RAW_USAGE },
};

static double figure_of(const struct metrics_input *input, size_t i,
			enum tree_figure figure)
{
	const struct scorer *scorer = input->scores->scorer;
	const struct assoc *assoc = &input->model->assocs[i];
	const struct standing *standing =
		&ranking_standings(scorer_ranking(scorer, -1))[i];

	switch (figure) {
	case TREE_FACTOR:
		return input->trusts_sshare && assoc->recorded &&
				       !isnan(assoc->recorded->fairshare.value)
			       ? assoc->recorded->fairshare.value
			       : scorer_fairshare(scorer, (int)i, -1);
	case TREE_SHARE:
		return assoc->uses_parent ? NAN : standing->shares;
	case TREE_USAGE:
		return standing->usage;
	default:
		return assoc->recorded ? assoc->recorded->raw_usage.value : NAN;
	}
}

static void add_gauge(struct exposition *metrics,
		      const struct metrics_input *input,
		      const struct tree_gauge *gauge)
{
	const struct assoc *assocs = input->model->assocs;

	metric_begin(metrics, gauge->name, gauge->help);
	for (size_t i = 0; i < input->model->assoc_count; i++) {
		const struct assoc *assoc = &assocs[i];
		bool nested = i && !assoc->user;

		if (assoc->kind != gauge->kind || assoc_is_unseen(assoc))
			continue;
		metric_sample(metrics,
			      LABELS({ "account", assoc->account },
				     { "user", assoc->user },
				     { "partition", assoc->partition },
				     { "parent",
				       nested ? assocs[assoc->parent].account
					      : NULL }),
			      figure_of(input, i, gauge->figure));
	}
}

void metrics_of_tree(struct exposition *metrics,
		     const struct metrics_input *input)
{
	for (size_t i = 0; i < COUNT_OF(gauges); i++)
		if (input->users || gauges[i].kind != KIND_USER)
			add_gauge(metrics, input, &gauges[i]);
}
