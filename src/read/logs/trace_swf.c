/* The Standard Workload Format of the Parallel Workloads Archive. */
#include "config.h"

#include "read/logs/trace_private.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#include "util/parse.h"

/* The fields that we read, of 18. */
enum {
	SWF_JOB,
	SWF_SUBMIT,
	SWF_WAIT,
	SWF_RUN,
	SWF_ALLOCATED,
	SWF_REQUESTED = 7,
	SWF_LIMIT,
	SWF_USER = 11,
	SWF_GROUP,
	SWF_FIELDS = 18,
};

struct header {
	double processors, nodes, start_time;
};

static bool is_blank(char c)
{
	return c == ' ' || c == '\t';
}

static char *skip_blanks(char *text)
{
	while (is_blank(*text))
		text++;
	return text;
}

static void read_comment(char *text, struct header *header)
{
	const struct {
		const char *key;
		double *value;
	} keys[] = { { "MaxProcs:", &header->processors },
		     { "MaxNodes:", &header->nodes },
		     { "UnixStartTime:", &header->start_time } };

	text = skip_blanks(text);
	for (size_t i = 0; i < sizeof(keys) / sizeof(keys[0]); i++) {
		size_t length = strlen(keys[i].key);
		double value;

		if (!strncasecmp(text, keys[i].key, length) &&
		    parse_number_prefix(skip_blanks(text + length), &value) &&
		    value > 0 && value < TRACE_SECS_MAX)
			*keys[i].value = floor(value);
	}
}

/* Cut the line into words. Returns how many it has, even past the last kept. */
static size_t split(char *line, char *words[SWF_FIELDS])
{
	size_t count = 0;

	while (*line && *line != ';') {
		if (count < SWF_FIELDS)
			words[count] = line;
		count++;
		while (*line && !is_blank(*line))
			line++;
		if (*line)
			*line++ = '\0';
		line = skip_blanks(line);
	}
	return count;
}

/* Any negative figure is unknown. */
static int read_field(char *const *words, int field, double *value,
		      struct diag *err)
{
	if (parse_number(words[field], value) || *value > TRACE_SECS_MAX)
		return diag_fail(err, "field %d: '%s' is not a usable number",
				 field + 1, words[field]);
	if (*value < 0)
		*value = NAN;
	return 0;
}

static const char *name_of(const char *word)
{
	return word[0] == '-' ? NULL : word;
}

static int read_job(struct trace *trace, char *const *words,
		    const struct header *header, struct diag *err)
{
	struct trace_job job = trace_unknown_job;
	double wait;

	if (read_field(words, SWF_SUBMIT, &job.submit_time, err) ||
	    read_field(words, SWF_WAIT, &wait, err) ||
	    read_field(words, SWF_RUN, &job.run_secs, err) ||
	    read_field(words, SWF_LIMIT, &job.limit_secs, err) ||
	    read_field(words, SWF_ALLOCATED, &job.cpus, err) ||
	    (!(job.cpus > 0) &&
	     read_field(words, SWF_REQUESTED, &job.cpus, err)))
		return -1;
	job.submit_time += header->start_time;
	job.start_time = job.submit_time + wait;
	job.end_time = job.start_time + job.run_secs;
	job.id = words[SWF_JOB];
	job.user = name_of(words[SWF_USER]);
	job.account = name_of(words[SWF_GROUP]);
	return trace_add(trace, job, err);
}

/* The first line of data tells; a header makes a faulty one ours too. */
static bool is_swf(char *const *words, size_t count,
		   const struct header *header)
{
	double value;

	if (header->processors > 0 || header->nodes > 0)
		return true;
	return count == SWF_FIELDS && !parse_number(words[SWF_JOB], &value) &&
	       !parse_number(words[SWF_SUBMIT], &value);
}

int trace_read_swf(struct trace *trace, struct input *input, struct diag *err)
{
	struct header header = { 0, 0, 0 };
	bool known = false;
	char *line, *words[SWF_FIELDS];
	size_t length;
	int more;

	while ((more = input_line(input, &line, &length, err)) > 0) {
		line = skip_blanks(line);
		if (*line == ';' && !known)
			read_comment(line + 1, &header);

		size_t count = split(line, words);

		if (!count)
			continue;
		if (!known && !is_swf(words, count, &header))
			return 0;
		known = true;
		if (count != SWF_FIELDS
			    ? diag_fail(err, "%zu fields, where SWF has %d",
					count, SWF_FIELDS)
			    : read_job(trace, words, &header, err))
			return diag_wrap(err, "%s:%zu", input_name(input),
					 input_line_number(input));
	}
	trace->processors =
		fmax(trace->processors,
		     header.processors > 0 ? header.processors : header.nodes);
	return more < 0 ? -1 : known || header.processors > 0;
}
