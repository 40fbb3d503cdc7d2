#include "config.h"

#include "read/formats/job_text.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "read/formats/line_format.h"
#include "read/text/marked.h"
#include "util/array.h"

#define NAME_BYTES_MAX 1024 /* Slurm's limit */
#define PATH_BYTES_MAX 4096
#define INNER_RECORDS_MAX 16

struct span {
	const char *start, *end;
};

struct listing {
	struct span all;
	bool one_line; /* its line ends are lost, so a record can begin anywhere
			*/
	size_t records; /* so far */
	FILE *out;
	const char *doubted; /* the first record whose text looks like a job */
};

/* The first word of a span that begins with key, or NULL. */
static const char *find_key(struct span span, const char *key)
{
	for (const char *at = span.start;
	     at < span.end &&
	     (at = memmem(at, (size_t)(span.end - at), key, strlen(key)));
	     at++)
		if (at > span.start && isspace((unsigned char)at[-1]))
			return at;
	return NULL;
}

/* The last such word, or else otherwise. */
static const char *find_last(struct span span, const char *key,
			     const char *otherwise)
{
	while ((span.start = find_key(span, key)))
		otherwise = span.start;
	return otherwise;
}

static int count_key(struct span span, const char *key)
{
	int count = 0;

	while ((span.start = find_key(span, key)))
		count++;
	return count;
}

/* Where the next record begins, at or after at; or else the end. */
static const char *next_head(const struct listing *listing, const char *at)
{
	for (; (at = memmem(at, (size_t)(listing->all.end - at),
			    "JobId=", strlen("JobId=")));
	     at++) {
		const char *before = at;

		while (before > listing->all.start &&
		       isblank((unsigned char)before[-1]))
			before--;
		if (before == listing->all.start || before[-1] == '\n' ||
		    (listing->one_line && before < at))
			return at;
	}
	return listing->all.end;
}

static struct span piece_at(const struct listing *listing, const char *head)
{
	return (struct span){ head, head < listing->all.end
					    ? next_head(listing, head + 1)
					    : head };
}

/* From the first UserId that Slurm's keys follow in their order, to Network.
 * start is NULL if there is none. */
static struct span find_body(struct span span)
{
	static const char *const keys[] = {
		"GroupId=",     "Priority=",   "Nice=",     "Account=",
		"QOS=",         "JobState=",   "Reason=",   "TimeLimit=",
		"SubmitTime=",  "Partition=",  "NumNodes=", "NumCPUs=",
		"MinCPUsNode=", "Contiguous=", "Network=",
	};
	const char *start = NULL;
	size_t next = 0;
	bool labelled = false; /* a user's text follows, whatever it says */

	for (const char *at = span.start + 1; at < span.end; at++) {
		if (at[-1] != ' ' && at[-1] != '\n')
			continue;
		/* scontrol indents its lines, and a wrapped one is not. */
		if (at[-1] == '\n' && *at != ' ') {
			start = NULL;
			labelled = false;
		} else if (start && next == 1 &&
			   text_begins_with(at, "MCS_label=")) {
			labelled = true;
		} else if (!labelled && *at == 'U' &&
			   text_begins_with(at, "UserId=")) {
			start = at;
			next = 0;
		} else if (start && *at == *keys[next] &&
			   text_begins_with(at, keys[next]) &&
			   ++next == COUNT_OF(keys)) {
			return (struct span){ start, at };
		}
	}
	return (struct span){ NULL };
}

static int count_bodies(struct span span)
{
	int count = 0;

	for (struct span body; (body = find_body(span)).start;
	     span.start = body.end)
		count++;
	return count;
}

/* The body of the record at head. A name may hold line ends and JobId=, and
 * even a body, but a real one has a Command after it. */
static struct span own_body(const struct listing *listing, const char *head)
{
	struct span piece = piece_at(listing, head), body, next;
	const char *name = find_key(piece, "JobName=");

	while (!(body = find_body(piece)).start) {
		/* Jobs of a paste that was trimmed by hand are no name. */
		if (!name || piece.end == listing->all.end ||
		    piece.end - name > NAME_BYTES_MAX ||
		    find_key(piece, "JobState="))
			return body;
		piece = piece_at(listing, piece.end);
	}
	while ((next = find_body((struct span){ body.end, piece.end })).start &&
	       !find_key((struct span){ body.end, next.start }, "Command="))
		body = next;
	return name && name < body.start ? body : (struct span){ NULL };
}

/* The head after the record: each body opens one, and each closer ends one. */
static const char *closed_at(const struct listing *listing, struct span body,
			     const char *closer)
{
	struct span piece = piece_at(listing, body.end);
	const char *first_end = piece.end, *first_closed = NULL;
	int open = 1;

	for (int i = 0; i < INNER_RECORDS_MAX && piece.start < piece.end; i++) {
		int closers = count_key(piece, closer);

		open += count_bodies(piece) - closers;
		if (open <= 0)
			return piece.end;
		if (closers && !first_closed)
			first_closed = piece.end;
		piece = piece_at(listing, piece.end);
	}
	return first_closed ? first_closed : first_end;
}

/* The last of the keys with which records end, or the span's start. */
static const char *last_key(struct span span)
{
	static const char *const keys[] = {
		"Command=", "WorkDir=", "StdOut=",
		"Power=",   "TresPer",  "MailType="
	};

	for (size_t i = 0; i < COUNT_OF(keys); i++)
		span.start = find_last(span, keys[i], span.start);
	return span.start;
}

static bool is_one_line(struct span span)
{
	return !memchr(span.start, '\n', (size_t)(span.end - span.start));
}

static const char *record_end(const struct listing *listing, struct span body,
			      const char *closer)
{
	struct span rest = { body.end, closed_at(listing, body, closer) }, next;
	bool one_line = is_one_line(body);
	const char *end;

	/* A JobId without a body, before the real end or amid whole records. */
	for (; rest.end < listing->all.end; rest.end = next.end) {
		next = piece_at(listing, rest.end);
		if (find_body(next).start ||
		    (last_key(next) == next.start &&
		     (!one_line || next.end == listing->all.end ||
		      own_body(listing, next.start).start)))
			break;
	}
	end = last_key(rest);
	/* After jobs that have lost their line ends, another listing may
	 * follow. */
	if (listing->one_line && rest.end == listing->all.end &&
	    listing->records)
		return end + strcspn(end, " \n");
	end += strcspn(end, "\n");
	while (!one_line && text_begins_with(end, "\n   "))
		end += 1 + strcspn(end + 1, "\n");
	/* So are stray lines amid the records of scontrol -o. */
	if (end >= rest.end || (one_line && rest.end < listing->all.end &&
				rest.end - end <= PATH_BYTES_MAX &&
				!memmem(end, (size_t)(rest.end - end),
					"scontrol", strlen("scontrol"))))
		return rest.end;
	return end;
}

/* On one line, with one blank for each gap. */
static void write_fields(FILE *out, struct span span)
{
	while (span.start < span.end) {
		size_t length = strcspn(span.start, " \n");

		fwrite(span.start, 1, length, out);
		fputc(' ', out);
		span.start += length + strspn(span.start + length, " \n");
	}
}

/* Names must still differ, for a dependency on jobs of the same name. */
static void write_name(FILE *out, const char *at, const char *end)
{
	while (isspace((unsigned char)end[-1]))
		end--;
	fputs("JobName=", out);
	for (at += strlen("JobName="); at < end; at++)
		if (isalnum((unsigned char)*at) || strchr("_-.", *at))
			fputc(*at, out);
		else
			fprintf(out, "%%%02x", (unsigned char)*at);
	fputc(' ', out);
}

/* The requests for generic resources, which follow the last text. */
static void write_requests(FILE *out, struct span rest, bool one_line)
{
	static const char *const keys[] = { "CpusPerTres=",   "MemPerTres=",
					    "TresPerJob=",    "TresPerNode=",
					    "TresPerSocket=", "TresPerTask=" };
	static const char *const texts[] = { "WorkDir=", "Comment=", "Extra=",
					     "StdOut=", "Power=" };
	const char *mail;

	for (size_t i = 0; i < COUNT_OF(texts); i++)
		rest.start = find_last(rest, texts[i], rest.start);
	/* Where no key follows a comment, there is no telling where it ends. */
	if (text_begins_with(rest.start, "Comment=") ||
	    text_begins_with(rest.start, "Extra="))
		return;
	/* Each request has a line of its own, so the rest of this one is text.
	 */
	if (!one_line && text_begins_with(rest.start, "StdOut="))
		rest.start += strcspn(rest.start, "\n");
	if ((mail = find_key(rest, "MailUser=")))
		rest.end = mail;
	for (size_t i = 0; i < COUNT_OF(keys); i++) {
		const char *at = find_last(rest, keys[i], NULL);

		if (at)
			fprintf(out, "%.*s ", (int)strcspn(at, " \n<&`\\|"),
				at);
	}
}

/* The texts inside the body, each with the key that follows it. */
static const struct {
	const char *key, *next;
} inner_texts[] = {
	{ "MCS_label=", "Priority=" },
	{ "Account=", "QOS=" },
	{ "WCKey=", "JobState=" },
	{ "ClusterFeatures=", "Reservation=" },
	{ "ClusterFeatures=", "OverSubscribe=" },
};

static bool has_two_readings(struct span body)
{
	for (size_t i = 0; i < COUNT_OF(inner_texts); i++)
		if (count_key(body, inner_texts[i].key) > 1 ||
		    count_key(body, inner_texts[i].next) > 1)
			return true;
	return false;
}

static void write_body(FILE *out, struct span body)
{
	for (size_t i = 0; i < COUNT_OF(inner_texts); i++) {
		const char *key = find_key(body, inner_texts[i].key);
		const char *next =
			key ? find_key((struct span){ key, body.end },
				       inner_texts[i].next)
			    : NULL;

		if (next) {
			write_fields(out, (struct span){ body.start, key });
			fputs(inner_texts[i].key, out);
			key += strlen(inner_texts[i].key);
			write_as_text(out, key, (size_t)(next - key));
			body.start = next;
		}
	}
	write_fields(out, body);
}

static void write_record(FILE *out, struct span record, struct span body)
{
	const char *name = find_key(record, "JobName=");

	write_fields(out, (struct span){ record.start, name });
	write_name(out, name, body.start);
	write_body(out, body);
	write_requests(out, (struct span){ body.end, record.end },
		       is_one_line(body));
	fputs("WorkDir=", out);
}

/* Returns where the record at head ends. */
static const char *take_record(struct listing *listing, const char *head)
{
	struct span body = own_body(listing, head),
		    record = piece_at(listing, head), rest;
	const char *closer, *closed;
	bool doubted;

	if (!body.start) {
		fwrite(head, 1, (size_t)(record.end - head), listing->out);
		return record.end;
	}
	closer = find_key(body, "BatchFlag=0") ? "WorkDir=" : "StdOut=";
	record.end = record_end(listing, body, closer);
	/* A body after the closer may be the real one, after a name. */
	rest = piece_at(listing, body.end);
	closed = find_key(rest, closer);
	rest.start = closed ? closed : rest.end;
	doubted = has_two_readings(body);
	if (!doubted &&
	    (!find_body(rest).start ||
	     find_body((struct span){ body.end, rest.start }).start))
		write_record(listing->out, record, body);
	listing->records++;
	if (!listing->doubted &&
	    (doubted || count_key(record, "SubmitTime=") > 1))
		listing->doubted = head;
	for (const char *at = head;
	     (at = memchr(at, '\n', (size_t)(record.end - at))); at++)
		fputc('\n', listing->out);
	if (listing->one_line && record.end[-1] == ' ')
		fputc(' ', listing->out);
	return record.end;
}

static int rewrite(struct draft *draft, struct listing *listing,
		   const char *file, struct diag *err)
{
	const char *at = listing->all.start;

	listing->one_line = piece_at(listing, next_head(listing, at)).end ==
			    listing->all.end;
	while (at < listing->all.end) {
		const char *head = next_head(listing, at);

		fwrite(at, 1, (size_t)(head - at), listing->out);
		at = head < listing->all.end ? take_record(listing, head)
					     : head;
	}
	if (!listing->doubted)
		return 0;
	at = listing->doubted + strlen("JobId=");
	return draft_note(
		draft, err,
		"%s: the name, comment or command of job %.*s looks like a "
		"job's record. What is in doubt was left out; "
		"'scontrol --json show job' leaves none.",
		file, (int)strspn(at, "0123456789"), at);
}

struct input *job_text_remove(struct draft *draft, struct input *input,
			      struct diag *err)
{
	size_t length, size;
	char *text = input_text(input, 2 * LIMIT_INPUT_BYTES, &length, err),
	     *safe = NULL;
	struct listing listing = { { text, text } };
	struct input *copy = NULL;
	int status;

	if (!text)
		return NULL;
	listing.all.end += length;
	listing.out = open_memstream(&safe, &size);
	status = listing.out ? rewrite(draft, &listing, input_name(input), err)
			     : diag_no_memory(err);
	if (listing.out && fclose(listing.out) != 0)
		status = diag_no_memory(err);
	free(text);
	if (status == 0)
		copy = input_from_memory(input_name(input), safe, size, err);
	free(safe);
	return copy;
}
