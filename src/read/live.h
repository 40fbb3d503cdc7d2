/* Asking the running cluster, through Slurm's own commands. */
#ifndef READ_LIVE_H
#define READ_LIVE_H

#include <stddef.h>

#include "read/read.h"
#include "read/text/input.h"
#include "util/diag.h"

#define LIVE_PARTS_MAX 16

struct live_part {
	const char *file; /* its name in a capture */
	struct input *input;
};

/* Listings between which no pass of the priority plugin fell. */
struct live {
	struct live_part parts[LIVE_PARTS_MAX];
	size_t count;
	double last_pass_time; /* NAN if the controller's state is out of reach
				*/
	bool queue_moved;      /* see SEEN_QUEUE_MOVED */
	bool as_operator;      /* see SEEN_AS_OPERATOR */
	char private_data[256];
	struct diag notes[LIVE_PARTS_MAX];
	size_t note_count;
};

/* The login name of the user who runs this, or NULL. */
const char *live_caller(void);

/* Whether PrivateData hides nothing from the caller. The texts are the values
 * of those settings. */
bool live_is_operator(const char *slurm_user, const char *private_data,
		      bool has_database);

/* Call live_release() whatever the result. */
int live_take(struct live *live, struct diag *err);
void live_release(struct live *live);

/* Add them all to a draft. */
int live_read(struct live *live, struct draft *draft, struct diag *err);

#endif
