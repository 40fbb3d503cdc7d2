/* The results of a simulation as tables, as JSON and as charts. */
#ifndef CMD_SIMULATE_ANSWER_H
#define CMD_SIMULATE_ANSWER_H

#include <stdbool.h>
#include <stddef.h>

#include "cmd/simulate/simulation.h"
#include "render/chart/axis.h"
#include "render/output/output.h"
#include "render/page/page.h"
#include "sim/stats/stats.h"

/* In the output's format. With starts, each job of the first run is listed; the
 * simulation must have kept its schedules. */
void render_simulation(struct output *out, const struct simulation *simulation,
		       bool starts);
void render_simulation_page(struct page *page,
			    const struct simulation *simulation, bool starts);

/* A sentence on how jobs are ordered and started. */
void render_rules(struct output *out, const char *subject,
		  const struct rules *rules);

/* The rest is for the three renderers. */

/* A number of a row. Lists of these end with a NULL key. */
struct quantity {
	const char *key, *margin_key; /* in JSON */
	const char *header, *name;
	enum axis_unit unit;
	size_t index;
};

#define HEADLINES_MAX 9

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

const char *simulation_group_label(const struct simulation *simulation,
				   size_t group, char buffer[GROUP_LABEL_MAX]);

/* The groups of widths that have jobs, or those of owners from the most served
 * down. For free(); NULL when memory runs out. */
size_t *simulation_groups(const struct simulation *simulation, bool owners,
			  size_t *count);

/* A kept schedule's jobs that had to wait their turn, by start. Likewise. */
const struct sim_job **simulation_starts(const struct simulation *simulation,
					 size_t variant, size_t *count);

void simulation_json(struct output *out, const struct simulation *simulation,
		     bool starts);

/* The parts of the text. */
void simulation_preamble(struct output *out,
			 const struct simulation *simulation);
void simulation_summary(struct output *out,
			const struct simulation *simulation);
void simulation_group_table(struct output *out,
			    const struct simulation *simulation, bool owners);
void simulation_start_table(struct output *out,
			    const struct simulation *simulation);

#endif
