/* Naming the damage that no reader mends. */
#include "config.h"

#include <string.h>

#include "read/formats/line_format.h"
#include "util/array.h"

#define CLEAN_FOLDER "use the folder that 'sticket capture -o DIR' saves"
#define HEADER_START 24
#define MANY_BARS 60

/* The first place where next follows word after blanks, or NULL. */
static const char *find_words(const char *text, const char *word,
			      const char *next)
{
	for (; (text = strstr(text, word)); text++) {
		const char *after = text + strlen(word);

		if (text_begins_with(after + strspn(after, " "), next))
			return text;
	}
	return NULL;
}

/* Tables of fixed width can follow each other, and scontrol show config. */
static bool has_fixed_table(const char *text, const char *config)
{
	const char *tree = find_words(text, "User ", "RawShares ");
	const char *jobs = find_words(text, "JOBID ", "PARTITION ");

	return (tree && (!config || tree < config)) ||
	       (jobs && (!config || jobs < config));
}

static size_t count_kinds(const char *text)
{
	static const char *const signs[] = {
		" JobState=",  " TotalCPUs=", " CPUTot=",  "Cluster - '",
		"|RawShares|", "JOBID|",      "|Priority|"
	};
	const char *jobs = strstr(text, "JOBID|");
	const char *more = jobs ? strstr(jobs + 1, "JOBID|") : NULL;
	const char *config = find_words(text, "PriorityWeightAge ", "=");
	size_t kinds = has_fixed_table(text, config) + (config != NULL);

	for (size_t i = 0; i < COUNT_OF(signs); i++)
		kinds += strstr(text, signs[i]) != NULL;
	return kinds + (more && strncmp(jobs, more, HEADER_START) != 0);
}

/* A job's name and comment can hold anything, but hardly a second job too. */
static bool is_one_job(const char *text)
{
	const char *state;

	if (!text_begins_with(text, "JobId="))
		return false;
	state = strstr(text, " JobState=");
	return !state || !(state = strstr(state, " JobId=")) ||
	       !strstr(state, " JobState=");
}

static bool has_many_bars(const char *text)
{
	size_t bars = 0;

	for (; *text && bars < MANY_BARS; text++)
		bars += *text == '|';
	return bars == MANY_BARS;
}

/* A ruler on several lines, under no header that is known. */
static void note_ruler(struct line_reader *reader,
		       const struct offered_line *line)
{
	if (!strstr(line->text, "- -") || line->text[ruler_length(line->text)])
		return;
	if (reader->ruler_line && reader->ruler_line + 1 == line->number)
		diag_set(&reader->draft->unread,
			 "%s:%zu: the lines of this table were wrapped, so "
			 "there is no telling which cells are blank; use the "
			 "output of 'sacctmgr -P' or 'sacct -P', as it is",
			 reader->draft->file, reader->ruler_line);
	reader->ruler_line = line->number;
}

/* Only sshare prints several figures with six decimals in a row. */
static void note_headless_row(struct line_reader *reader,
			      const struct offered_line *line)
{
	size_t figures = 0;

	for (const char *at = line->text; (at = strchr(at, '.')); at++)
		figures += strspn(at + 1, "0123456789") == 6;
	if (figures >= 2 && !*reader->draft->unread.text)
		diag_set(&reader->draft->unread,
			 "%s:%zu: this looks like a row of sshare without its "
			 "header, "
			 "as after grep or -n, so there is no telling which "
			 "column "
			 "is which; keep the header, or use the output of '%s'",
			 reader->draft->file, line->number, CLEAN_SSHARE);
}

int damage_check(struct line_reader *reader, const struct offered_line *line,
		 struct diag *err)
{
	struct draft *draft = reader->draft;

	note_ruler(reader, line);
	note_headless_row(reader, line);
	if (strnlen(line->text, WRAP_MOST) < WRAP_MOST ||
	    is_one_job(line->text))
		return 0;
	/* Each reader takes a line to its end, so all but one would be lost. */
	if (count_kinds(line->text) > 1)
		return diag_fail(err,
				 "%s:%zu: listings of several kinds have run "
				 "together on this line; begin a line for "
				 "each, or " CLEAN_FOLDER,
				 draft->file, line->number);
	if (has_many_bars(line->text) && strstr(line->text, "|Priority|") &&
	    strpbrk(line->text, "0123456789"))
		diag_set(&draft->unread,
			 "%s:%zu: rows of different lengths have run together "
			 "on this line; begin a line for each table, "
			 "or " CLEAN_FOLDER,
			 draft->file, line->number);
	return 0;
}
