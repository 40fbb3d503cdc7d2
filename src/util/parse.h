/* Numbers and times as Slurm writes them, in any locale. */
#ifndef UTIL_PARSE_H
#define UTIL_PARSE_H

#include <stddef.h>

/* The decimal number at the start of text, with optional sign and exponent.
 * Returns the bytes it takes, or 0 if there is none. Too large a number gives
 * an infinite value. */
size_t parse_number_prefix(const char *text, double *value);

/* The whole of text as a finite number. Returns 0 or -1. */
int parse_number(const char *text, double *value);

/* MIN, MIN:SEC, H:MIN:SEC, D-H, D-H:MIN or D-H:MIN:SEC, in seconds. UNLIMITED
 * and INFINITE give INFINITY. Returns 0 or -1. */
int parse_duration(const char *text, double *secs);

#define DURATION_TEXT_MAX 32

/* [D-]HH:MM:SS, which parse_duration() reads back. Returns buffer. */
char *format_duration(double secs, char buffer[DURATION_TEXT_MAX]);

/* Copy the next item of a comma-separated list, without outer blanks, and move
 * *cursor past it. Returns 1, 0 at the end, or -1 if the item is too long. */
int parse_list_item(const char **cursor, char *item, size_t size);

#endif
