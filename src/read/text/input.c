#include "config.h"

#include "read/text/input.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/snapshot.h"
#include "read/text/encoding.h"
#include "read/text/spool.h"
#include "read/text/unpack.h"
#include "util/array.h"

#define CHUNK ((size_t)1 << 16)
#define GZIP_BEST_RATIO 1040

struct input {
	char *name;
	struct spool *spool;
	struct unpack *unpack;
	struct encoding encoding;
	char line_end;
	bool at_end;
	size_t line_number;
	size_t line_count; /* 0 until counted */
	/* Decoded text; that from start to end has not been given out. */
	char *text;
	size_t start, end, room;
	char *scrubbed;
	size_t scrubbed_room;
	unsigned char chunk[CHUNK];
};

void input_close(struct input *input)
{
	if (!input)
		return;
	unpack_destroy(input->unpack);
	spool_destroy(input->spool);
	free(input->name);
	free(input->text);
	free(input->scrubbed);
	free(input);
}

void input_rewind(struct input *input)
{
	unpack_rewind(input->unpack);
	input->encoding.high = 0;
	input->at_end = false;
	input->line_number = input->start = input->end = 0;
}

static int count_lines(struct input *input, struct diag *err)
{
	size_t count = 1;
	ssize_t got;

	input_rewind(input);
	while ((got = unpack_read(input->unpack, input->chunk, CHUNK, err)) >
	       0) {
		const unsigned char *at = input->chunk, *end = at + got;

		/* Past any limit the count no longer matters. */
		for (; count <= 2 * (size_t)LIMIT_JOBS &&
		       (at = memchr(at, input->line_end, (size_t)(end - at)));
		     at++)
			count++;
	}
	input_rewind(input);
	input->line_count = count;
	return got < 0 ? -1 : 0;
}

int input_count_lines(struct input *input, size_t *count, struct diag *err)
{
	if (!input->line_count && count_lines(input, err) < 0)
		return diag_wrap(err, "%s", input->name);
	*count = input->line_count;
	return 0;
}

static int sniff(struct input *input, struct diag *err)
{
	ssize_t got = unpack_read(input->unpack, input->chunk, CHUNK, err);

	if (got < 0)
		return -1;
	input->encoding = encoding_detect(input->chunk, (size_t)got);
	input->line_end = '\n';
	if (!memchr(input->chunk, '\n', (size_t)got) &&
	    memchr(input->chunk, '\r', (size_t)got))
		input->line_end = '\r';
	input_rewind(input);
	return 0;
}

/* Refuse before any memory goes into what the input says. */
static int check_size(struct input *input, struct diag *err)
{
	uint64_t size = spool_size(input->spool);

	if (spool_check_size(size, err) < 0)
		return -1;
	if (unpack_is_gzip(input->unpack) &&
	    size > LIMIT_INPUT_BYTES / GZIP_BEST_RATIO)
		return count_lines(input, err);
	return 0;
}

static int set_up(struct input *input, const char *name, bool any_binary,
		  struct diag *err)
{
	input->name = strdup(name);
	input->unpack = unpack_create(input->spool);
	if (!input->name || !input->unpack)
		return diag_no_memory(err);
	if (sniff(input, err) < 0)
		return -1;
	return any_binary && input->encoding.binary ? 0
						    : check_size(input, err);
}

/* spool may be NULL, with the cause in err. With any_binary, what is not text
 * may be of any size: nobody will read it. */
static struct input *create(const char *name, struct spool *spool,
			    bool any_binary, struct diag *err)
{
	struct input *input = spool ? calloc(1, sizeof(*input)) : NULL;

	if (input) {
		input->spool = spool;
		if (set_up(input, name, any_binary, err) == 0)
			return input;
		input_close(input);
	} else if (spool) {
		spool_destroy(spool);
		diag_set(err, "out of memory");
	}
	diag_prefix(err, "%s", name);
	return NULL;
}

struct input *input_from_spool(const char *name, struct spool *spool,
			       struct diag *err)
{
	return create(name, spool, false, err);
}

struct input *input_from_memory(const char *name, const void *bytes,
				size_t length, struct diag *err)
{
	struct spool *spool = spool_create();

	if ((spool ? spool_add(spool, bytes, length, err)
		   : diag_no_memory(err)) < 0) {
		spool_destroy(spool);
		spool = NULL;
	}
	return create(name, spool, false, err);
}

static struct input *open_file(const char *path, bool any_binary,
			       struct diag *err)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	struct spool *spool = NULL;

	if (fd < 0) {
		diag_set(err, "%s", strerror(errno));
	} else {
		spool = spool_from_fd(fd, err);
		close(fd);
	}
	return create(path, spool, any_binary, err);
}

struct input *input_open(const char *path, struct diag *err)
{
	if (!strcmp(path, "-"))
		return create("standard input",
			      spool_from_fd(STDIN_FILENO, err), false, err);
	return open_file(path, false, err);
}

static int read_more(struct input *input, struct diag *err)
{
	size_t kept = input->end - input->start;
	ssize_t got;

	if (kept > LIMIT_LINE_BYTES)
		return diag_fail(
			err, "line %zu is longer than the limit of %zu MiB",
			input->line_number + 1, LIMIT_LINE_BYTES >> 20);
	if (input->start)
		memmove(input->text, input->text + input->start, kept);
	input->start = 0;
	input->end = kept;
	if (array_reserve(&input->text, &input->room,
			  kept + CHUNK * ENCODING_GROWTH + 1, 1) < 0)
		return diag_no_memory(err);
	if (input->encoding.kind == ENCODING_BYTES) {
		got = unpack_read(input->unpack, input->text + kept, CHUNK,
				  err);
		input->end += got > 0 ? (size_t)got : 0;
	} else {
		got = unpack_read(input->unpack, input->chunk, CHUNK, err);
		input->end += encoding_from_utf16(
			&input->encoding, input->chunk,
			got > 0 ? (size_t)got : 0, input->text + kept);
	}
	input->at_end = got == 0;
	return got < 0 ? -1 : 0;
}

/* Bring a whole line into text, and measure it. */
static int find_line(struct input *input, size_t *length, struct diag *err)
{
	for (*length = 0;;) {
		size_t have = input->end - input->start;
		const char *line = have ? input->text + input->start : "";
		const char *end =
			memchr(line + *length, input->line_end, have - *length);

		*length = end ? (size_t)(end - line) : have;
		if (end || input->at_end)
			return end || have;
		if (read_more(input, err) < 0)
			return diag_wrap(err, "%s", input->name);
	}
}

int input_line(struct input *input, char **line, size_t *length,
	       struct diag *err)
{
	int found = find_line(input, length, err);

	if (found <= 0)
		return found;
	*line = input->text + input->start;
	input->start += *length + (input->start + *length < input->end);
	input->line_number++;
	if (*length && (*line)[*length - 1] == '\r')
		--*length;
	if (!encoding_is_plain(*line, *length)) {
		if (array_reserve(&input->scrubbed, &input->scrubbed_room,
				  *length * ENCODING_GROWTH + 1, 1) < 0)
			return diag_no_memory(err);
		*length = encoding_scrub(*line, *length, input->scrubbed);
		*line = input->scrubbed;
	}
	(*line)[*length] = '\0';
	return 1;
}

char *input_text(struct input *input, size_t most, size_t *length,
		 struct diag *err)
{
	char *text = NULL, *line;
	size_t room = 0, size;
	int status;

	*length = 0;
	do {
		status = input_line(input, &line, &size, err);
		if (status > 0 && *length + size > most)
			status = diag_fail(err,
					   "%s: longer than the limit of %zu "
					   "KiB for such a file",
					   input->name, most >> 10);
		if (status >= 0 &&
		    array_reserve(&text, &room, *length + size + 2, 1) < 0)
			status = diag_no_memory(err);
		if (status > 0) {
			memcpy(text + *length, line, size);
			*length += size;
			text[(*length)++] = '\n';
		}
	} while (status > 0);
	if (status < 0) {
		free(text);
		return NULL;
	}
	text[*length] = '\0';
	return text;
}

const char *input_name(const struct input *input)
{
	return input->name;
}

bool input_is_named(const struct input *input, const char *base)
{
	const char *slash = strrchr(input->name, '/');

	return !strcmp(slash ? slash + 1 : input->name, base);
}

size_t input_line_number(const struct input *input)
{
	return input->line_number;
}

const char *input_binary_kind(const struct input *input)
{
	return input->encoding.binary;
}

struct walk {
	int (*visit)(struct input *, bool, void *, struct diag *);
	void *context;
};

static int visit_member(const struct walk *walk, const char *folder,
			const char *name, struct diag *err)
{
	const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
	char path[PATH_MAX + NAME_MAX + 2];
	struct stat status;
	struct input *input;
	int result = 0;

	snprintf(path, sizeof(path), "%s%s%s", folder, slash, name);
	/* Editors leave old copies under such names. */
	if (*name == '.' || name[strlen(name) - 1] == '~' ||
	    stat(path, &status) < 0 || !S_ISREG(status.st_mode))
		return 0;
	input = open_file(path, true, err);
	if (!input)
		return -1;
	if (!input_binary_kind(input))
		result = walk->visit(input, true, walk->context, err);
	input_close(input);
	return result;
}

static int visit_folder(const struct walk *walk, const char *folder,
			struct diag *err)
{
	struct dirent **entries;
	int count = scandir(folder, &entries, NULL, alphasort), result = 0;

	if (count < 0)
		return diag_fail(err, "%s: %s", folder, strerror(errno));
	for (int i = 0; i < count; i++) {
		if (result >= 0)
			result = visit_member(walk, folder, entries[i]->d_name,
					      err);
		free(entries[i]);
	}
	free((void *)entries);
	return result;
}

static int visit_path(const struct walk *walk, const char *path,
		      struct diag *err)
{
	struct stat status;
	struct input *input;
	int result;

	if (strcmp(path, "-") != 0 && stat(path, &status) == 0 &&
	    S_ISDIR(status.st_mode))
		return visit_folder(walk, path, err);
	input = input_open(path, err);
	if (!input)
		return -1;
	if (input_binary_kind(input))
		result = diag_fail(err, "%s: not text, but %s", input->name,
				   input_binary_kind(input));
	else
		result = walk->visit(input, false, walk->context, err);
	input_close(input);
	return result;
}

int input_each(const char *const *paths, size_t count,
	       int (*visit)(struct input *, bool in_folder, void *context,
			    struct diag *),
	       void *context, struct diag *err)
{
	const struct walk walk = { visit, context };

	for (size_t i = 0; i < count; i++)
		if (visit_path(&walk, paths[i], err) < 0)
			return -1;
	return 0;
}
