/* The answers of sticket why, in words, in tables and as JSON. */
#ifndef CMD_WHY_ANSWER_H
#define CMD_WHY_ANSWER_H

#include "cmd/why/why.h"
#include "render/output/notes.h"
#include "render/output/output.h"
#include "render/output/prose.h"

/* Examines the answers that it shows. */
void why_render(struct output *out, struct why *why);

/* The rest is shared by the command's own source files. */

/* An answer that has been examined, and what is near at hand. */
struct telling {
	const struct why *why;
	const struct why_answer *answer;
	const struct model *model;
	const struct job *job;
	const struct wait *wait;
};

struct telling telling_of(const struct why *why,
			  const struct why_answer *answer);

/* As it was asked for, or else as squeue has it. */
struct job_name why_name(const struct why *why, size_t row,
			 const char *asked_as);

/* "your job 12" or "ben's job 12" */
void prose_whose_job(struct prose *prose, const struct why *why, size_t row);

/* How many of its array's tasks may run, or NAN. */
double why_throttle(const struct telling *t);

const char *why_partition(const struct telling *t);

/* Parts of the first sentence: "your job 2 and ben's jobs 4 and 5"; the limit
 * that stops the job; and Slurm's own reason, as a clause. */
void why_word_jobs(struct prose *prose, const struct telling *t,
		   const struct job_rows_found *jobs);
void why_word_limit(struct prose *prose, const struct telling *t);
void why_word_reason(struct prose *prose, const struct telling *t);

/* The limit that stops a job, or an array's throttle. name is NULL if none. */
struct why_limit {
	const char *name, *owner, *tres;
	double allowed, used, requested;
	const struct limit_standing *standing; /* NULL for a throttle */
};

struct why_limit why_limit_of(const struct why *why,
			      const struct why_job *asked);

/* Each adds one sentence, or none. */
void why_word_cause(struct prose *prose, const struct telling *t);
void why_word_start(struct prose *prose, const struct telling *t);
void why_word_advice(struct prose *prose, const struct telling *t);

/* A remedy as an option of sbatch, and as a command that changes the waiting
 * job. Each adds nothing where there is none. */
void remedy_word_option(struct prose *prose, const struct telling *t,
			const struct remedy *remedy);
void remedy_word_command(struct prose *prose, const struct telling *t,
			 const struct remedy *remedy);

void why_notes(struct notes *notes, const struct why *why);
void why_json(struct output *out, struct why *why);

#endif
