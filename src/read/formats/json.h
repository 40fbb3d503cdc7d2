/* Slurm's --json. json.c finds the lists that it knows, and hands their items
 * one at a time to sshare_json.c or scontrol_json.c: a job takes some 18 KB of
 * text, and several times that in memory. */
#ifndef READ_FORMATS_JSON_H
#define READ_FORMATS_JSON_H

#include <json.h>

#include "read/formats/line_format.h"

/* What Slurm gives for a 32-bit number that is not set. */
#define JSON_NO_VALUE 4294967294.0

struct json_list {
	const char *key;
	const char *item, *command; /* for messages */
	/* An item with this member is of another command, and is not read. */
	const char *foreign;
	/* index counts from 0 in each list. Fails with file and line. */
	int (*add)(struct line_reader *reader, json_object *item, size_t index,
		   struct origin origin, struct diag *err);
	/* After count items, which may be 0. May be NULL. */
	int (*end)(struct line_reader *reader, size_t count, struct diag *err);
};

extern const struct json_list json_shares, json_jobs, json_nodes;
extern const struct json_list json_partitions;

/* The value at a path such as "tres/usage", or NULL. object may be NULL. */
json_object *json_member(json_object *object, const char *path);

/* A number, bare or as {set, infinite, number}; NAN if it is neither or is not
 * set. */
double json_number(json_object *value);

#endif
