#include "config.h"

#include "read/text/input.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <limits.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "core/snapshot.h"
#include "read/text/scrub.h"
#include "util/array.h"
#include "util/file_claim.h"

#define CHUNK ((size_t)1 << 16)
#define MAGIC(bytes) bytes, sizeof(bytes) - 1

/* First bytes that declare an encoding, or a file that is not text. */
static const struct {
	const char *magic;
	size_t length;
	const char *encoding, *binary;
} signatures[] = {
	{ MAGIC("\377\376\0\0"), "UTF-32LE" },
	{ MAGIC("\0\0\376\377"), "UTF-32BE" },
	{ MAGIC("\377\376"), "UTF-16LE" },
	{ MAGIC("\376\377"), "UTF-16BE" },
	{ MAGIC("PK\003\004"),
	  .binary = "a zip file or a workbook (save it as CSV)" },
	{ MAGIC("\320\317\021\340"),
	  .binary = "an office document (save it as text or CSV)" },
	{ MAGIC("%PDF-"), .binary = "a PDF file" },
	{ MAGIC("\3757zXZ"), .binary = "an xz file (only gzip is unpacked)" },
	{ MAGIC("BZh91AY"), .binary = "a bzip2 file (only gzip is unpacked)" },
	{ MAGIC("\050\265\057\375"),
	  .binary = "a zstd file (only gzip is unpacked)" },
};

struct input {
	char *name;
	gzFile file;  /* plain or gzip, and always one that can be rewound */
	FILE *stream; /* the same, unpacked and converted */
	const char *encoding, *binary; /* as in signatures, or NULL */
	iconv_t converter;
	char raw[CHUNK]; /* what the converter has not taken yet */
	size_t raw_length;
	struct diag failure; /* why the stream gave an error */
	char line_end;
	char *line;
	size_t line_room, line_number, line_count;
};

void input_close(struct input *input)
{
	if (!input)
		return;
	if (input->stream)
		fclose(input->stream);
	if (input->encoding)
		iconv_close(input->converter);
	gzclose(input->file);
	free(input->name);
	free(input->line);
	free(input);
}

int input_check_size(uint64_t size, struct diag *err)
{
	if (size > LIMIT_INPUT_BYTES)
		return diag_fail(err,
				 "larger than the limit of %zu GiB an input",
				 LIMIT_INPUT_BYTES >> 30);
	return 0;
}

static ssize_t unpack(struct input *input, char *out, size_t size,
		      struct diag *err)
{
	int got = gzread(input->file, out, (unsigned)size), code;

	gzerror(input->file, &code);
	if (code == Z_ERRNO)
		return diag_fail(err, "%s", strerror(errno));
	if (code != Z_OK)
		return diag_fail(err, "the gzip data is %s",
				 code == Z_BUF_ERROR ? "cut short" : "damaged");
	return input_check_size((uint64_t)gztell(input->file), err) < 0 ? -1
									: got;
}

static ssize_t stream_read(void *cookie, char *out, size_t size)
{
	struct input *input = cookie;
	char *raw = input->raw;
	size_t left = size;
	ssize_t got;

	if (!input->encoding)
		return unpack(input, out, size, &input->failure);
	got = unpack(input, raw + input->raw_length, CHUNK - input->raw_length,
		     &input->failure);
	if (got < 0)
		return -1;
	input->raw_length += (size_t)got;
	iconv(input->converter, &raw, &input->raw_length, &out, &left);
	memmove(input->raw, raw, input->raw_length);
	if (left == size && input->raw_length)
		return diag_fail(&input->failure,
				 "it begins as %s, but not all of it is",
				 input->encoding);
	return (ssize_t)(size - left);
}

void input_rewind(struct input *input)
{
	__fpurge(input->stream);
	clearerr(input->stream);
	gzrewind(input->file);
	input->raw_length = input->line_number = 0;
}

static int read_signature(struct input *input, struct diag *err)
{
	char start[1024];
	ssize_t got = unpack(input, start, sizeof(start), err), zeros = 0;

	for (size_t i = 0; i < COUNT_OF(signatures); i++) {
		const char *encoding = signatures[i].encoding;

		if (got < (ssize_t)signatures[i].length ||
		    memcmp(start, signatures[i].magic, signatures[i].length) !=
			    0)
			continue;
		input->binary = signatures[i].binary;
		if (encoding && (intptr_t)(input->converter = iconv_open(
						   "UTF-8", encoding)) == -1)
			return diag_fail(err, "cannot convert %s", encoding);
		input->encoding = encoding;
		return 0;
	}
	for (ssize_t i = 0; i < got; i++)
		zeros += !start[i];
	if (zeros > got / 64)
		input->binary = "binary data, or UTF-16 without a byte order "
				"mark (save it as UTF-8)";
	return got < 0 ? -1 : 0;
}

/* Read it through once, so that what is past a limit is refused before any
 * memory goes into what it says. */
static int count_lines(struct input *input, struct diag *err)
{
	char chunk[CHUNK];
	size_t got, length = 0;

	input_rewind(input);
	input->line_count = 1;
	while ((got = fread(chunk, 1, CHUNK, input->stream))) {
		const char *last;

		if (!input->line_end)
			input->line_end =
				!memchr(chunk, '\n', got) &&
						memchr(chunk, '\r', got)
					? '\r'
					: '\n';
		last = memrchr(chunk, input->line_end, got);
		length = last ? (size_t)(chunk + got - last) : length + got;
		if (length > LIMIT_LINE_BYTES)
			return diag_fail(
				err,
				"line %zu is longer than the limit of %zu MiB",
				input->line_count, LIMIT_LINE_BYTES >> 20);
		/* Past any limit the count no longer matters. */
		for (const char *at = chunk;
		     input->line_count <= 2 * (size_t)LIMIT_JOBS &&
		     (at = memchr(at, input->line_end,
				  (size_t)(chunk + got - at)));
		     at++)
			input->line_count++;
	}
	if (ferror(input->stream))
		return diag_fail(err, "%s", input->failure.text);
	input_rewind(input);
	return 0;
}

size_t input_line_count(const struct input *input)
{
	return input->line_count;
}

int input_temporary_file(struct diag *err)
{
	const char *folder = getenv("TMPDIR");
	char path[PATH_MAX];
	int fd;

	if (!folder || !*folder)
		folder = "/tmp";
	snprintf(path, sizeof(path), "%s/sticket.XXXXXX", folder);
	fd = mkostemp(path, O_CLOEXEC);
	if (fd < 0)
		return diag_fail(err, "cannot make a temporary file in %s: %s",
				 folder, strerror(errno));
	unlink(path);
	return fd;
}

/* A regular file takes less than it is given only when the disk is full. */
static int append(int fd, const void *bytes, size_t length, struct diag *err)
{
	ssize_t done = length ? write(fd, bytes, length) : 0;

	if (done != (ssize_t)length)
		return diag_fail(err, "cannot write a temporary file: %s",
				 strerror(done < 0 ? errno : ENOSPC));
	return input_check_size((uint64_t)lseek(fd, 0, SEEK_CUR), err);
}

/* With any_binary, what is not text may be of any size: nobody will read it. */
static int set_up(struct input *input, int fd, bool any_binary,
		  struct diag *err)
{
	off_t size = lseek(fd, 0, SEEK_END);

	lseek(fd, 0, SEEK_SET);
	input->file = gzdopen(fd, "r");
	if (!input->file)
		close(fd);
	input->stream = fopencookie(
		input, "r", (cookie_io_functions_t){ .read = stream_read });
	if (!input->name || !input->file || !input->stream)
		return diag_no_memory(err);
	gzbuffer(input->file, CHUNK);
	if (read_signature(input, err) < 0)
		return -1;
	if (input->binary && any_binary)
		return 0;
	if (size > 0 && input_check_size((uint64_t)size, err) < 0)
		return -1;
	return input->binary ? 0 : count_lines(input, err);
}

/* fd may be -1, with the cause in err. */
static struct input *create(const char *name, int fd, bool any_binary,
			    struct diag *err)
{
	struct input *input = fd >= 0 ? calloc(1, sizeof(*input)) : NULL;

	if (input) {
		input->name = strdup(name);
		if (set_up(input, fd, any_binary, err) == 0)
			return input;
		input_close(input);
	} else if (fd >= 0) {
		close(fd);
		diag_set(err, "out of memory");
	}
	diag_prefix(err, "%s", name);
	return NULL;
}

struct input *input_from_file(const char *name, int fd, struct diag *err)
{
	return create(name, fd, false, err);
}

struct input *input_from_memory(const char *name, const void *bytes,
				size_t length, struct diag *err)
{
	int fd = input_temporary_file(err);

	if (fd >= 0 && append(fd, bytes, length, err) < 0) {
		close(fd);
		fd = -1;
	}
	return create(name, fd, false, err);
}

/* A file of our own with all that is left to read from fd, or -1. */
static int rewindable(int fd, struct diag *err)
{
	char chunk[CHUNK];
	struct stat status;
	ssize_t got = 0;
	int copy;

	if (fd < 0 || fstat(fd, &status) < 0)
		return diag_fail(err, "%s", strerror(errno));
	if (file_claim_input(fd, err) < 0)
		return -1;
	if (S_ISREG(status.st_mode) && lseek(fd, 0, SEEK_CUR) == 0) {
		copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);
		return copy < 0 ? diag_fail(err, "%s", strerror(errno)) : copy;
	}
	copy = input_temporary_file(err);
	while (copy >= 0 && (got = read(fd, chunk, CHUNK)) > 0 &&
	       append(copy, chunk, (size_t)got, err) == 0)
		;
	if (got < 0)
		diag_set(err, "%s", strerror(errno));
	if (got)
		close(copy);
	return got ? -1 : copy;
}

static struct input *open_file(const char *path, bool any_binary,
			       struct diag *err)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC), own = rewindable(fd, err);

	if (fd >= 0)
		close(fd);
	return create(path, own, any_binary, err);
}

struct input *input_open(const char *path, struct diag *err)
{
	if (!strcmp(path, "-"))
		return create("standard input", rewindable(STDIN_FILENO, err),
			      false, err);
	return open_file(path, false, err);
}

int input_line(struct input *input, char **line, size_t *length,
	       struct diag *err)
{
	ssize_t got;

	if (input->binary)
		return diag_fail(err, "%s: not text, but %s", input->name,
				 input->binary);
	got = getdelim(&input->line, &input->line_room, input->line_end,
		       input->stream);
	if (got < 0 && !feof(input->stream))
		return diag_fail(err, "%s: %s", input->name,
				 *input->failure.text ? input->failure.text
						      : strerror(errno));
	if (got < 0)
		return 0;
	input->line_number++;
	*line = input->line;
	*length = scrub_text(input->line, (size_t)got);
	return 1;
}

bool input_scan(struct input *input, bool (*visit)(const char *, void *),
		void *context)
{
	size_t at = input->line_number, room = 0;
	char *line = NULL;
	bool found = false;

	if (input->binary)
		return false;
	input_rewind(input);
	while (!found &&
	       getdelim(&line, &room, input->line_end, input->stream) >= 0)
		found = visit(line, context);
	input_rewind(input);
	for (; input->line_number < at; input->line_number++)
		if (getdelim(&line, &room, input->line_end, input->stream) < 0)
			break;
	free(line);
	return found;
}

char *input_text(struct input *input, size_t most, size_t *length,
		 struct diag *err)
{
	char *text = NULL, *line;
	FILE *out = open_memstream(&text, length);
	size_t size;
	int status = out ? 1 : diag_no_memory(err);

	while (status > 0 &&
	       (status = input_line(input, &line, &size, err)) > 0)
		if ((size_t)ftell(out) + size > most)
			status = diag_fail(err,
					   "%s: longer than the limit of %zu "
					   "KiB for such a file",
					   input->name, most >> 10);
		else if (fprintf(out, "%s\n", line) < 0)
			status = diag_no_memory(err);
	if (out && fclose(out) != 0)
		status = diag_no_memory(err);
	if (status == 0)
		return text;
	free(text);
	return NULL;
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
	return input->binary;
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
