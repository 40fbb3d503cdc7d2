/* Numbers, times and sizes as Slurm prints them and spreadsheets save them. */
#ifndef READ_TABLE_CELL_H
#define READ_TABLE_CELL_H

#include <stdbool.h>

#include "util/diag.h"

/* What a cell holds. It tells rows from prose, and words from one another. */
enum cell_type {
	CELL_TEXT,     /* anything, blanks included */
	CELL_WORD,     /* anything without blanks */
	CELL_ID,       /* a word that begins with a digit */
	CELL_WHOLE,    /* a whole number, so 1,234 is over a thousand */
	CELL_NUMBER,   /* any number */
	CELL_FRACTION, /* a number that Slurm prints with decimals */
	CELL_SHARES,   /* a whole number or "parent" */
	CELL_WHEN,     /* a time, a duration, or a word in place of one */
	CELL_TRES,     /* cpu=4,mem=8G */
};

/* A number, and what one in its last digit is worth. */
struct printed {
	double value, step;
};

/* Whether a word that is not empty could be of the type, as Slurm prints it. */
bool cell_fits(const char *word, enum cell_type type);

/* Whether it is empty or a word for that: Unknown, None, N/A, (null), ... */
bool cell_is_unknown(const char *text);

/* The functions below give NAN for such a cell, and return 0 or -1. */

/* Reads "inf", exponents, thousands separators and a decimal comma. *mark is
 * the table's decimal mark, or 0 until a cell shows it; a number that depends
 * on a mark not yet known is refused. */
int cell_number(const char *text, enum cell_type type, char *mark,
		struct printed *printed, struct diag *err);

/* The decimal mark that a number shows, '?' if its value depends on which is
 * the table's, or else 0. */
char cell_decimal_mark(const char *text, enum cell_type type);

/* Seconds since the epoch, from that or from a date with an optional time. A
 * time without a zone is taken as UTC. A date that has two readings, such as
 * 01/02/2024, is refused. */
int cell_time(const char *text, double *secs, struct diag *err);

/* Which comes first in the dates of a file, where it has such as 01/02/2024. */
enum date_order {
	ORDER_UNKNOWN,
	DAY_FIRST,
	MONTH_FIRST,
	ORDER_MIXED = DAY_FIRST | MONTH_FIRST
};

int cell_time_in_order(const char *text, enum date_order order, double *secs,
		       struct diag *err);

/* Whether a time has a zone or is a count of seconds. Any other is a wall clock
 * somewhere. text may be NULL. */
bool cell_time_is_absolute(const char *text);

/* The true time at which the clock of $TZ shows what cell_time() has read. */
double time_from_wall_clock(double secs);

/* A time that the user typed, to compare with those of an input, which are
 * absolute or not. Where the two differ in kind, $TZ is the site's zone. */
int cell_time_as(const char *text, bool absolute, double *secs,
		 struct diag *err);

/* Slurm's durations, with optional decimals; UNLIMITED gives INFINITY. */
int cell_duration(const char *text, double *secs, struct diag *err);

#define MIB_PER_BYTE (1.0 / (1 << 20))

/* A size such as 1.5G, in MiB. One without a unit is multiplied by bare. */
int cell_size(const char *text, double bare, double *mib, struct diag *err);

#endif
