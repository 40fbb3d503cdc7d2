/* The figures are nearly linear in the usages, so the search is a linear
 * program. Only a point that the ranking itself bears out counts. */
#include "config.h"

#include "witness.h"

#include <math.h>
#include <string.h>

#include "unit.h"

#define UNKNOWNS_MAX 64
#define BOUNDS_MAX 400
/* Of a last digit: a point on the very edge is never quite reached. */
#define SLACK 0.02
#define FAR 1e7F
#define NUDGE 1e-2
#define WEIGHT_ROOM 100

/* In last digits. */
struct bound {
	double value, low, high;
};

struct witness {
	const struct model *input;
	const struct replay *honest;
	const void *only;
	struct model *model;
	struct ranking *ranking;
	/* What each RawUsage was cut by, and last what the weight is off by. */
	double point[UNKNOWNS_MAX];
	struct bounds room[UNKNOWNS_MAX];
	size_t unknowns;
	struct bound bounds[BOUNDS_MAX];
	size_t count;
};

static void bound(struct witness *witness, double value, struct figure figure)
{
	double digit = figure.below + figure.above;

	if (isnan(figure.value) || value == figure.value)
		value = figure.value = 0;
	else if (!isfinite(value) || isinf(figure.value))
		value = FAR, figure.value = 0;
	digit = digit > 0 ? fmin(fmax(digit, 1e-6), 1) : 1;
	if (witness->count == BOUNDS_MAX)
		ck_abort_msg("too many figures");
	witness->bounds[witness->count++] =
		(struct bound){ (value - figure.value) / digit,
				-figure.below / digit, figure.above / digit };
}

static void bound_row(struct witness *witness, size_t i)
{
	const struct assoc *assoc = &witness->input->assocs[i];
	const struct recorded_assoc *row = assoc->recorded;
	const struct policy *policy = witness->honest->fit->policy;
	struct standing own = ranking_standings(witness->ranking)[i];
	bool ranks = policy->algorithm == ALGORITHM_FAIR_TREE;

	if (!row)
		return;
	/* Of a partial tree, only what needs no more than the row's account. */
	if (witness->honest->fit->partial) {
		if (!ranks || !witness->input->assocs[assoc->parent].recorded)
			return;
		own.usage = row->norm_usage.value;
	}
	/* Stock Slurm's quirk for Fairshare=parent under the root. */
	if (assoc->uses_parent && !ranking_parent(witness->ranking, (int)i)) {
		own.level_shares = row->norm_shares.value;
		if (!ranks && row->effective_usage.value != 1) {
			own.effective_usage = own.usage;
			own.factor = exp2(-own.usage / policy->dampening);
		}
	}
	bound(witness, ranks ? own.level_shares : own.shares, row->norm_shares);
	bound(witness, own.usage, row->norm_usage);
	bound(witness, own.effective_usage, row->effective_usage);
	if (ranks && !assoc->uses_parent)
		bound(witness, own.level_fs, row->level_fs);
	/* No small change of usage moves a rank by less than a whole one. */
	bound(witness, ranks ? witness->honest->assocs[i].factor : own.factor,
	      row->fairshare);
}

static double fairshare_of(const struct witness *witness, size_t job)
{
	const struct fit *fit = witness->honest->fit;
	int assoc = fit->model->jobs[job].assoc;

	return fit->policy->algorithm == ALGORITHM_FAIR_TREE
		       ? witness->honest->assocs[assoc].factor
		       : ranking_standings(witness->ranking)[assoc].factor;
}

/* Add a term that is not worked out to the room that the sum has. */
static void leave_open(struct figure *sum, struct figure term, bool cut)
{
	sum->value -= isnan(term.value) ? 0 : term.value;
	sum->below += cut ? FAR : term.above;
	sum->above += fminf(term.below, (float)term.value);
}

static void bound_job(struct witness *witness, size_t job, double weight)
{
	const struct fit *fit = witness->honest->fit;
	const struct recorded_job *row = witness->input->jobs[job].recorded;
	struct terms terms = witness->honest->scores->jobs[job];
	struct figure sum = row->priority;
	double known = terms.points[TERM_SITE] + terms.points[TERM_NICE];

	/* A negative sum is cut upwards, and some releases drop its sign. */
	if (terms.total < 0 && sum.value != 1)
		sum = (struct figure){ sum.value - (sum.value > 0) * 0x1p32, 1,
				       0 };

	if (!fit->partial && fit->model->jobs[job].assoc >= 0) {
		terms.factor[TERM_FAIRSHARE] = fairshare_of(witness, job);
		terms.points[TERM_FAIRSHARE] =
			weight * terms.factor[TERM_FAIRSHARE];
	}
	for (int term = 0; term <= TERM_TRES; term++) {
		enum basis basis = fit_term_basis(fit, job, term);
		bool cut = term == TERM_TRES && (row->cut & CUT_TRES);

		if (basis != BASIS_RECOMPUTED &&
		    (basis != BASIS_ESTIMATED || fit->partial)) {
			leave_open(&sum, row->points[term], cut);
			continue;
		}
		known += terms.points[term];
		bound(witness, terms.points[term], row->points[term]);
		if (row->factors && term < TERM_WEIGHTED &&
		    fit->policy->weight[term] > 0)
			bound(witness, terms.factor[term], row->factors[term]);
	}
	for (size_t k = 0; k < row->tres_count; k++)
		if (fit_term_basis(fit, job, TERM_TRES) == BASIS_RECOMPUTED)
			bound(witness,
			      scorer_tres_points(
				      witness->honest->scores->scorer,
				      &fit->model->jobs[job],
				      (int)row->tres[k].id),
			      row->tres[k].points);
	if (row->priority.value == 1)
		sum.below = FAR;
	if (!isnan(witness->input->jobs[job].nice) ||
	    !isnan(row->points[TERM_NICE].value))
		bound(witness, known, sum);
}

static bool counts(const struct witness *witness, const void *row)
{
	return !witness->only || witness->only == row;
}

/* Returns by how many digits the worst figure is off. */
static double evaluate(struct witness *witness)
{
	const struct fit *fit = witness->honest->fit;
	const struct model *input = witness->input;
	double weight = fit->policy->weight[TERM_FAIRSHARE] +
			witness->point[input->assoc_count];
	double worst = 0;

	for (size_t i = 0; i < input->assoc_count; i++)
		if (input->assocs[i].recorded)
			witness->model->assocs[i].usage =
				input->assocs[i].usage + witness->point[i];
	ranking_run(witness->ranking,
		    &(struct rank_options){ fit->policy->algorithm,
					    fit->policy->dampening,
					    .tres = RANK_RAW_USAGE });
	witness->count = 0;
	for (size_t i = 1; i < input->assoc_count; i++)
		if (counts(witness, input->assocs[i].recorded))
			bound_row(witness, i);
	for (size_t i = 0; i < input->job_count; i++)
		if (counts(witness, input->jobs[i].recorded) &&
		    input->jobs[i].recorded->in_sprio &&
		    job_is_scored(&fit->model->jobs[i], fit->policy))
			bound_job(witness, i, weight);
	for (size_t k = 0; k < witness->count; k++) {
		const struct bound *at = &witness->bounds[k];

		worst = fmax(worst,
			     fmax(at->low - at->value, at->value - at->high));
	}
	return worst;
}

/* A simplex tableau. The last row is the goal; the last column has each row's
 * limit, and the one before it the gain that all bounds share. */
struct tableau {
	double cells[2 * BOUNDS_MAX + UNKNOWNS_MAX + 2][UNKNOWNS_MAX + 2];
	int basic[2 * BOUNDS_MAX + UNKNOWNS_MAX + 2], free[UNKNOWNS_MAX + 2];
	size_t rows, columns;
};

static void pivot(struct tableau *table, size_t row, size_t column)
{
	double *own = table->cells[row], scale = 1 / own[column];
	int leaving = table->basic[row];

	own[column] = 1;
	for (size_t j = 0; j <= table->columns; j++)
		own[j] *= scale;
	for (size_t i = 0; i <= table->rows; i++) {
		double factor = table->cells[i][column];

		if (i == row || factor == 0)
			continue;
		table->cells[i][column] = 0;
		for (size_t j = 0; j <= table->columns; j++)
			table->cells[i][j] -= factor * own[j];
	}
	table->basic[row] = table->free[column];
	table->free[column] = leaving;
}

static bool step(struct tableau *table)
{
	const double *goal = table->cells[table->rows];
	size_t column = 0, row = table->rows;
	double least = INFINITY;

	for (size_t j = 1; j < table->columns; j++)
		column = goal[j] < goal[column] ? j : column;
	for (size_t i = 0; goal[column] < -1e-9 && i < table->rows; i++) {
		const double *cells = table->cells[i];

		if (cells[column] > 1e-8 &&
		    cells[table->columns] / cells[column] < least) {
			least = cells[table->columns] / cells[column];
			row = i;
		}
	}
	if (row < table->rows)
		pivot(table, row, column);
	return row < table->rows;
}

/* Two rows for each bound, in the unknowns' distances from their least. */
static void linearise(struct witness *witness, struct tableau *table)
{
	size_t count = witness->count, limit = table->columns;
	struct bound at[BOUNDS_MAX];

	memcpy(at, witness->bounds, sizeof(at));
	for (size_t k = 0; k < count; k++) {
		table->cells[2 * k][limit] = at[k].high - at[k].value;
		table->cells[2 * k + 1][limit] = at[k].value - at[k].low;
	}
	for (size_t i = 0; i < witness->unknowns; i++) {
		struct bounds room = witness->room[i];
		double from = witness->point[i];

		witness->point[i] += room.low < room.high ? NUDGE : 0;
		evaluate(witness);
		witness->point[i] = from;
		for (size_t k = 0; k < 2 * count; k++) {
			double rise =
				witness->bounds[k / 2].value - at[k / 2].value;

			table->cells[k][i] = (k % 2 ? -rise : rise) / NUDGE;
			table->cells[k][limit] +=
				table->cells[k][i] * (from - room.low);
		}
		table->cells[2 * count + i][i] = 1;
		table->cells[2 * count + i][limit] = room.high - room.low;
	}
}

/* Go to the point where the worst figure is least off, if all were linear. */
static void improve(struct witness *witness)
{
	static struct tableau table;
	size_t gain = witness->unknowns, bounds = 2 * witness->count;
	double worst = 0;

	table.rows = bounds + gain + 1;
	table.columns = gain + 1;
	memset(table.cells, 0, (table.rows + 1) * sizeof(*table.cells));
	linearise(witness, &table);
	for (size_t k = 0; k < bounds; k++)
		worst = fmax(worst, -table.cells[k][gain + 1]);
	for (size_t k = 0; k < table.rows; k++) {
		table.basic[k] = -1;
		if (k >= bounds && k < bounds + gain)
			continue;
		table.cells[k][gain] = 1;
		table.cells[k][gain + 1] += worst;
	}
	table.cells[table.rows][gain] = -1;
	for (size_t j = 0; j <= gain; j++)
		table.free[j] = (int)j;
	for (int steps = 0; steps < 1000 && step(&table);)
		steps++;
	for (size_t i = 0; i < gain; i++)
		witness->point[i] = witness->room[i].low;
	for (size_t k = 0; k < table.rows; k++) {
		size_t i = (size_t)table.basic[k];

		if (i < gain)
			witness->point[i] =
				fmin(witness->point[i] +
					     fmax(table.cells[k][gain + 1], 0),
				     witness->room[i].high);
	}
}

static bool search(struct witness *witness)
{
	for (int round = 0; round < 3 && evaluate(witness) > SLACK; round++)
		improve(witness);
	return evaluate(witness) <= SLACK;
}

/* A weight is a whole number. */
static bool search_near_weight(struct witness *witness, double weight)
{
	size_t last = witness->unknowns - 1;

	witness->point[last] = weight;
	witness->room[last] = bounds_point(weight);
	return search(witness);
}

/* An infinite LevelFS shows that there is no usage at all. */
static bool stays_idle(const struct witness *witness, size_t i)
{
	const struct recorded_assoc *row = witness->input->assocs[i].recorded;

	return !row ||
	       (row->raw_usage.value == 0 && row->effective_usage.value == 0 &&
		isinf(row->level_fs.value));
}

/* Under depth_oblivious a trace of usage counts by a small power of it, which
 * is far from linear. Find the trace that gives the row's factor, and hold it.
 */
static void settle_trace(struct witness *witness, size_t i)
{
	const struct recorded_assoc *row = witness->input->assocs[i].recorded;
	double low = -300, high = 0;

	if (witness->honest->fit->policy->algorithm !=
		    ALGORITHM_DEPTH_OBLIVIOUS ||
	    !row || row->raw_usage.value != 0 || row->fairshare.value < 0.99)
		return;
	for (int step = 0; row->fairshare.value < 1 && step < 40; step++) {
		witness->point[i] = pow(10, (low + high) / 2);
		evaluate(witness);
		*(ranking_standings(witness->ranking)[i].factor >
				  bounds_of(row->fairshare).high - 1e-8
			  ? &low
			  : &high) = (low + high) / 2;
	}
	if (row->fairshare.value < 1)
		witness->room[i] = bounds_point(witness->point[i]);
}

bool witness_exists(const struct snapshot *input, const struct replay *honest,
		    const void *only)
{
	size_t rows = input->model->assoc_count;
	struct witness witness = { input->model, honest, only,
				   model_copy(honest->fit->model),
				   .unknowns = rows + 1 };

	ck_assert(witness.model && rows < UNKNOWNS_MAX);
	witness.ranking = ranking_create(witness.model);
	ck_assert_ptr_nonnull(witness.ranking);
	for (size_t i = 0; i < rows; i++) {
		witness.room[i].high = !stays_idle(&witness, i);
	}
	if (!only && !honest->fit->partial &&
	    isnan(input->policy.weight[TERM_FAIRSHARE]))
		witness.room[rows] =
			(struct bounds){ -WEIGHT_ROOM, WEIGHT_ROOM };
	for (size_t i = 0; i < rows; i++)
		settle_trace(&witness, i);

	bool found = search(&witness);
	double weight = witness.point[rows];
	found = found && (search_near_weight(&witness, floor(weight)) ||
			  search_near_weight(&witness, ceil(weight)));
	ranking_destroy(witness.ranking);
	model_destroy(witness.model);
	return found;
}
