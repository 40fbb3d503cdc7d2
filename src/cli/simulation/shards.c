/* A shard is text:
 *
 *	sticket-shard RELEASE
 *	FINGERPRINT I/N
 *	one line for each number of each of its rows: the double's bits
 *	CHECKSUM
 *
 * All after the first line, but for I/N, are 16 hexadecimal digits. Another
 * release may simulate differently, so one set is all of one release.
 *
 * Release 0.1.0 wrote 1 for its name, fewer totals in a row, and another
 * checksum. Its fingerprint is of a model that has since changed, so all that
 * can be checked is that its shards agree in it, and have rows of our size. */
#include "config.h"

#include "cli/simulation/shards.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "cli/options.h"
#include "cli/simulation/work.h"
#include "read/text/input.h"
#include "render/output/file.h"
#include "util/array.h"

#define MAGIC "sticket-shard "
#define WORD_DIGITS 16
#define SHARDS_MAX 100000
#define FIRST_RELEASE "1"
#define FIRST_RELEASE_TOTALS TOTAL_FIRST_JOB_WAIT

/* Read "I/N". */
static int shard_parse(const char *text, struct shard *shard, struct diag *err)
{
	char *slash = NULL, *end = NULL;

	shard->number = strtoul(text, &slash, 10);
	shard->count = *slash == '/' ? strtoul(slash + 1, &end, 10) : 0;
	if (!end || *end || !shard->number || shard->number > shard->count ||
	    shard->count > SHARDS_MAX)
		return diag_fail(err,
				 "a shard is I/N with 1 <= I <= N <= %d, not "
				 "'%s'",
				 SHARDS_MAX, text);
	return 0;
}

static void print_shard(FILE *stream, const struct simulation *simulation,
			struct shard shard, uint64_t fingerprint)
{
	size_t size = simulation->row_size;
	uint64_t checksum = shard.number, bits;

	fprintf(stream, MAGIC PACKAGE_VERSION "\n%016" PRIx64 " %zu/%zu\n",
		fingerprint, shard.number, shard.count);
	for (size_t task = shard.number - 1; task < simulation->task_count;
	     task += shard.count) {
		for (size_t i = 0; i < size; i++) {
			memcpy(&bits, &simulation->rows[task * size + i],
			       sizeof(bits));
			checksum =
				crc32_z(checksum, (Bytef *)&bits, sizeof(bits));
			fprintf(stream, "%016" PRIx64 "\n", bits);
		}
	}
	fprintf(stream, "%016" PRIx64 "\n", checksum);
}

static int shard_save(const struct simulation *simulation, struct shard shard,
		      const char *folder, struct diag *err)
{
	char path[PATH_MAX], *text = NULL;
	size_t length = 0;
	uint64_t fingerprint;

	if (snprintf(path, sizeof(path), "%s/shard-%zu-of-%zu", folder,
		     shard.number, shard.count) >= (int)sizeof(path))
		return diag_fail(err, "the name of the folder is too long");
	if (mkdir(folder, 0777) && errno != EEXIST)
		return diag_fail(err, "%s: %s", folder, strerror(errno));
	if (simulation_fingerprint(simulation, &fingerprint))
		return diag_no_memory(err);

	FILE *stream = open_memstream(&text, &length);

	if (!stream)
		return diag_no_memory(err);
	print_shard(stream, simulation, shard, fingerprint);

	int result = ferror(stream) | fclose(stream)
			     ? diag_no_memory(err)
			     : file_replace(path, text, length, err);

	free(text);
	return result;
}

struct merge {
	struct simulation *simulation;
	uint64_t fingerprint;
	bool takes_old;
	size_t count; /* of shards; 0 until one is read */
	bool seen[SHARDS_MAX + 1];
};

/* Read a line that begins with a word; *rest is what follows it. */
static int read_word(struct input *input, uint64_t *word, char **rest,
		     struct diag *err)
{
	char *line;
	size_t length;
	int more = input_line(input, &line, &length, err);

	if (more <= 0)
		return more ? -1 : diag_fail(err, "it is cut short");
	if (strspn(line, "0123456789abcdef") != WORD_DIGITS)
		return diag_fail(err, "it is damaged");
	*word = strtoull(line, rest, 16);
	return 0;
}

static uint64_t first_release_checksum(uint64_t sum, uint64_t word)
{
	sum = (sum ^ word ^ (word >> 32)) * UINT64_C(0x9e3779b97f4a7c15);
	return (sum ^ (sum >> 29)) + 1;
}

static int read_rows(struct simulation *simulation, struct input *input,
		     struct shard shard, struct diag *err)
{
	size_t size = simulation->row_size;
	uint64_t checksum = shard.number, bits;
	bool old = simulation->of_first_release;
	char *rest;

	for (size_t task = shard.number - 1; task < simulation->task_count;
	     task += shard.count) {
		for (size_t i = 0; i < size; i++) {
			double *value = &simulation->rows[task * size + i];

			*value = NAN;
			if (old && i >= FIRST_RELEASE_TOTALS && i < TOTAL_COUNT)
				continue;
			if (read_word(input, &bits, &rest, err))
				return -1;
			checksum = old ? first_release_checksum(checksum, bits)
				       : crc32_z(checksum, (Bytef *)&bits,
						 sizeof(bits));
			memcpy(value, &bits, sizeof(bits));
		}
	}
	if (read_word(input, &bits, &rest, err))
		return -1;
	return bits == checksum ? 0 : diag_fail(err, "it is damaged");
}

static int read_shard(struct merge *merge, struct input *input,
		      const char *version, struct diag *err)
{
	struct shard shard;
	uint64_t fingerprint;
	char *rest;

	bool old = merge->takes_old && !strcmp(version, FIRST_RELEASE);

	if ((!old && strcmp(version, PACKAGE_VERSION) != 0) ||
	    (merge->count && old != merge->simulation->of_first_release))
		return diag_fail(err,
				 "it comes from another release of sticket");
	if (read_word(input, &fingerprint, &rest, err) ||
	    shard_parse(rest, &shard, err))
		return -1;
	if (old && !merge->count)
		merge->fingerprint = fingerprint;
	merge->simulation->of_first_release = old;
	if (fingerprint != merge->fingerprint)
		return diag_fail(err, "it comes from other inputs or options");
	if (merge->count && shard.count != merge->count)
		return diag_fail(err, "it is one of %zu, and others of %zu",
				 shard.count, merge->count);
	merge->count = shard.count;
	merge->seen[shard.number] = true;
	if (!read_rows(merge->simulation, input, shard, err))
		return 0;
	return old ? diag_fail(err, "it is damaged, or comes from other inputs "
				    "or options")
		   : -1;
}

static int visit_file(struct input *input, bool in_folder, void *context,
		      struct diag *err)
{
	char *line;
	size_t length;
	int more = input_line(input, &line, &length, err);

	(void)in_folder;
	if (more <= 0 || strncmp(line, MAGIC, strlen(MAGIC)) != 0)
		return more < 0 ? -1 : 0;
	if (read_shard(context, input, line + strlen(MAGIC), err))
		return diag_wrap(err, "%s:%zu", input_name(input),
				 input_line_number(input));
	return 0;
}

/* The list is in the form that sbatch --array takes. */
static int check_complete(const struct merge *merge, const char *folder,
			  struct diag *err)
{
	char list[512] = "";
	size_t used = 0, missing = 0;

	if (!merge->count)
		return diag_fail(err, "%s: it holds no shards", folder);
	for (size_t i = 1; i <= merge->count; i++) {
		if (merge->seen[i])
			continue;
		missing++;
		if (used + 16 < sizeof(list))
			used += (size_t)snprintf(list + used,
						 sizeof(list) - used, "%s%zu",
						 used ? "," : "", i);
	}
	if (!missing)
		return 0;
	return diag_fail(err, "%s: missing %zu of %zu shards: %s%s", folder,
			 missing, merge->count, list,
			 used + 16 < sizeof(list) ? "" : ",...");
}

static int shards_merge(struct simulation *simulation, const char *command,
			const char *folder, struct diag *err)
{
	struct merge *merge = array_create(1, sizeof(*merge));
	int result;

	if (!merge || simulation_fingerprint(simulation, &merge->fingerprint)) {
		result = diag_no_memory(err);
	} else {
		merge->simulation = simulation;
		merge->takes_old = !strcmp(command, "simulate");
		result = input_each(&folder, 1, visit_file, merge, err) ||
			 check_complete(merge, folder, err);
	}
	free(merge);
	return result ? -1 : 0;
}

static void print_quoted(FILE *stream, const char *before, const char *text)
{
	fprintf(stream, "%s'", before);
	for (; *text; text++) {
		if (*text == '\'')
			fputs("'\\''", stream);
		else
			fputc(*text, stream);
	}
	fputc('\'', stream);
}

static void print_arguments(FILE *stream, const struct args *args)
{
	for (size_t i = 0; i < args->option_count; i++) {
		const struct given_option *option = &args->options[i];

		if (!strcmp(option->spec->name, "batch"))
			continue;
		fprintf(stream, " \\\n\t\t--%s", option->spec->name);
		if (option->spec->argument)
			print_quoted(stream, "=", option->value);
	}
	fputs(" \\\n\t\t\"$@\" --", stream);
	for (size_t i = 0; i < args->input_count; i++)
		print_quoted(stream, " ", args->inputs[i]);
}

static int shards_script(struct output *out, const char *command,
			 const struct args *args, size_t count,
			 struct diag *err)
{
	char program[PATH_MAX], folder[PATH_MAX];

	if (!getcwd(folder, sizeof(folder)))
		return diag_fail(err, "cannot name the current folder: %s",
				 strerror(errno));
	fprintf(out->stream,
		"#!/bin/sh\n"
		"#SBATCH --job-name=sticket-%s\n"
		"#SBATCH --array=1-%zu\n"
		"#\n"
		"# Submit this with sbatch. When every task has ended, run it\n"
		"# with the word \"merge\", and any options for the "
		"output.\n\n",
		command, count);
	print_quoted(out->stream, "cd ", folder);
	print_quoted(out->stream, " || exit 2\n\nrun() {\n\texec ",
		     realpath("/proc/self/exe", program) ? program : "sticket");
	fprintf(out->stream, " %s", command);
	print_arguments(out->stream, args);
	fprintf(out->stream,
		"\n}\n\n"
		"if [ \"${1-}\" = merge ]; then\n"
		"\tshift\n"
		"\trun --merge \"$@\"\n"
		"fi\n"
		"run --shard \"${SLURM_ARRAY_TASK_ID:?use sbatch}/%zu\"\n",
		count);
	return 0;
}

bool shards_are_asked_for(const struct args *args)
{
	return args_get(args, "batch") || args_get(args, "shard") ||
	       args_get(args, "merge");
}

static bool reads_stdin(const struct args *args)
{
	for (size_t i = 0; i < args->input_count; i++)
		if (!strcmp(args->inputs[i], "-"))
			return true;
	for (size_t i = 0; i < args->option_count; i++)
		if (!strcmp(args->options[i].value, "-"))
			return true;
	return false;
}

int shards_check_options(const struct args *args, struct diag *err)
{
	static const char *const clashes[][2] = { { "batch", "shard" },
						  { "batch", "merge" },
						  { "shard", "merge" },
						  { NULL } };

	if (args_check_clashes(args, clashes, err))
		return -1;
	if ((shards_are_asked_for(args) && work_is_live(args)) ||
	    (args_get(args, "batch") && reads_stdin(args)))
		return diag_fail(err, "shards must all read the same files; "
				      "'sticket capture' saves a live cluster");
	return 0;
}

int shards_run(struct simulation *simulation, const char *command,
	       const struct args *args, const struct workers *workers,
	       struct output *out, struct diag *err)
{
	const char *folder = args_get(args, "shard-dir");
	const char *part = args_get(args, "shard");
	struct shard shard = { 1, 1 };
	uint64_t batch = 0;

	if (!folder)
		folder = "sticket-shards";
	if (args_count(args, "batch", 1, SHARDS_MAX, &batch, err) ||
	    (part && shard_parse(part, &shard, err)))
		return -1;
	if (batch)
		return shards_script(out, command, args, batch, err);
	if (args_get(args, "merge")
		    ? shards_merge(simulation, command, folder, err)
		    : simulation_run(simulation, shard, workers, err))
		return -1;
	return part ? shard_save(simulation, shard, folder, err) : 1;
}
