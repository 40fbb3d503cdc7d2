/* Taking users' text out of "scontrol show job" before anything reads it.
 *
 * scontrol quotes nothing. A job's name, comment, command line and paths can
 * hold line ends, and anything that looks like a field, a job, a table or a
 * setting. Slurm's own fields stand between them in a fixed order:
 *
 *     JobId=7 JobName=TEXT UserId=... (the body) ... Network=TEXT Command=TEXT
 *     WorkDir=TEXT Comment=TEXT StdOut=TEXT TresPerNode=...
 *
 * A record runs from its JobId to the key that closes it: StdOut for a batch
 * job, and else WorkDir. Whatever lies inside is text. Records without such a
 * body, as after wrapping or trimming, are left for scontrol_lines.c to mend.
 *
 * Text that imitates both the end of its own record and a whole further one
 * cannot be told from two jobs. JSON and live_jobs.c are proof against that. */
#ifndef READ_FORMATS_JOB_TEXT_H
#define READ_FORMATS_JOB_TEXT_H

#include "read/draft/draft.h"
#include "read/text/input.h"

/* A copy of the input with the same line numbers, in which each such record is
 * one line of Slurm's own fields. NULL on failure. */
struct input *job_text_remove(struct draft *draft, struct input *input,
			      struct diag *err);

#endif
