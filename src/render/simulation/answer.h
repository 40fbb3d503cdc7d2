/* The results of a simulation as tables, as JSON and as charts. */
#ifndef RENDER_SIMULATION_ANSWER_H
#define RENDER_SIMULATION_ANSWER_H

#include <stdbool.h>
#include <stddef.h>

#include "analysis/simulation/comparison.h"
#include "analysis/simulation/simulation.h"
#include "render/chart/axis.h"
#include "render/output/out_json.h"
#include "render/output/output.h"
#include "render/output/prose.h"
#include "render/page/page.h"
#include "sim/stats/stats.h"

struct simulated {
	const struct simulation *simulation;
	const struct policy_comparison *comparison;
	/* List each job of the first run; its schedules must have been kept. */
	bool starts;
};

/* In the output's format. */
void render_simulation(struct output *out, const struct simulated *simulated);
void render_simulation_page(struct page *page,
			    const struct simulated *simulated);

/* Each adds its sentences, if it has any: who starves, wins and loses; what the
 * model leaves out; and how well it gives the waits that the log records. */
void simulation_say_outcome(struct prose *prose, const struct simulated *of);
void simulation_say_unfollowed(struct prose *prose,
			       const struct workload *workload);
void simulation_say_trust(struct prose *prose,
			  const struct simulation *simulation);

/* A sentence on how jobs are ordered and started. */
void render_rules(struct output *out, const char *subject,
		  const struct rules *rules);

/* The rest is for the three renderers, and for tune's. */

/* A number of a row. Lists of these end with a NULL key. */
struct quantity {
	const char *key, *margin_key; /* in JSON */
	const char *header, *name;
	enum axis_unit unit;
	size_t index;
};

#define HEADLINES_MAX 10

/* What is said of a run as a whole. */
void simulation_headlines(const struct simulation *simulation,
			  struct quantity headlines[HEADLINES_MAX]);

/* What is said of each group; index is an enum measure. */
extern const struct quantity group_quantities[];

struct oddity_name {
	const char *key, *text;
};
extern const struct oddity_name oddity_names[ODD_COUNT];

#define GROUP_LABEL_MAX 160

/* The least and the most of the leading resource in a width class. */
struct confidence_interval width_class_bounds(size_t width_class);

const char *simulation_assoc_label(const struct simulation *simulation,
				   int index, char buffer[GROUP_LABEL_MAX]);
const char *simulation_group_label(const struct simulation *simulation,
				   size_t group, char buffer[GROUP_LABEL_MAX]);

/* The groups of widths that have jobs, or those of owners from the most served
 * down. For free(); NULL when memory runs out. */
size_t *simulation_groups(const struct simulation *simulation, bool owners,
			  size_t *count);

/* A kept schedule's jobs that had to wait their turn, by start, and last
 * those that never start. Likewise. */
const struct sim_job **simulation_starts(const struct simulation *simulation,
					 size_t variant, size_t *count);

void simulation_json(struct output *out, const struct simulated *simulated);

/* Parts of that, for an open object: the figures of one variant under a key;
 * and the cluster, the log's own figures and the notes. */
void simulation_json_policy(struct out_json *json, const char *key,
			    const struct simulation *simulation,
			    size_t variant);
void simulation_json_input(struct out_json *json,
			   const struct simulation *simulation);

/* A part of the page: the charts and table by width, or by owner. */
void simulation_group_section(struct page *page,
			      const struct simulation *simulation, bool owners);

/* The parts of the text. The first has the next two: how many jobs ran on what,
 * and items for the jobs left out and for the notes. */
void simulation_preamble(struct output *out, const struct simulated *simulated);
void simulation_describe_work(struct output *out,
			      const struct simulation *simulation);
void simulation_describe_input(struct output *out,
			       const struct simulation *simulation);
void simulation_put_value(struct output *out, struct table *table,
			  enum axis_unit unit, double value);
void simulation_summary(struct output *out,
			const struct simulation *simulation);
void simulation_group_table(struct output *out,
			    const struct simulation *simulation, bool owners);
void simulation_start_table(struct output *out,
			    const struct simulation *simulation);

#endif
