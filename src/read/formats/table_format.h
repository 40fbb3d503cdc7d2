/* The tables that make a snapshot, each in a file of its own. */
#ifndef READ_FORMATS_TABLE_FORMAT_H
#define READ_FORMATS_TABLE_FORMAT_H

#include "read/draft/draft.h"
#include "read/table/rows.h"

/* What a format remembers between the rows of one table; zeros at first. */
struct table_state {
	size_t rows;
	unsigned factor_columns;
	double finest_step;
};

struct table_format {
	const struct layout *layout;
	unsigned seen; /* its SEEN_ bit */
	int (*row)(struct draft *draft, struct rows *rows,
		   struct table_state *state, struct diag *err);
	/* After the last row, if there was one; may be NULL. */
	int (*end)(struct draft *draft, struct diag *err);
};

extern const struct table_format sshare_format, sprio_format, squeue_format;
extern const struct table_format sacct_format, assoc_format, qos_format;

#endif
