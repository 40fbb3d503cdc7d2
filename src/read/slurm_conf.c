/* slurm.conf and ticket.conf, whole or as lines quoted in a message, and the
 * manifest of a capture, which has their syntax. */
#include "config.h"

#include "read/scan.h"

#include <errno.h>
#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "core/array.h"
#include "core/conf.h"
#include "core/setting.h"
#include "read/capture.h"
#include "read/cluster.h"
#include "read/stated.h"

#define LIMIT_CONF_BYTES ((size_t)16 << 20)
#define LIMIT_INCLUDES 1000
#define LIMIT_INCLUDE_DEPTH 16

/* The lines of an input that have the syntax, each on its own line number. */
struct conf_scan {
	struct buffer text;
	size_t lines;
	struct buffer doubtful; /* the first line that does not parse */
	size_t lost_line;       /* the first such with a key that matters */
	struct wrap wrap;
	size_t full_line; /* the last, if it may have been broken in a word */
	bool continued;
	bool known, has_slurm_key, has_ticket_key, whole;
};

struct defaults {
	struct pair items[PAIRS_MAX / 2];
	size_t count;
};

struct parsing {
	struct draft *draft;
	const char *file;
	bool strict; /* only ticket.conf's and the priority settings may appear
		      */
	int depth, includes;
	const char *cluster;
	struct pairs record; /* a line about nodes or a partition */
	bool on_its_line;
	struct defaults nodes, partitions;
	struct diag fault; /* one that has its place already */
};

static bool key_is(const char *text, size_t length, const char *key)
{
	return strlen(key) == length && !strncasecmp(text, key, length);
}

static bool is_record_key(const char *text, size_t length)
{
	return key_is(text, length, "NodeName") ||
	       key_is(text, length, "NodeSet") ||
	       key_is(text, length, "PartitionName") ||
	       key_is(text, length, "DownNodes");
}

/* What only the line of a node or a partition has, and bears on priorities. */
static bool is_record_member(const char *key)
{
	static const char *const keys[] = { "Boards",
					    "CoresPerSocket",
					    "CPUs",
					    "Feature",
					    "Features",
					    "Gres",
					    "MaxTime",
					    "Nodes",
					    "Priority",
					    "PriorityJobFactor",
					    "PriorityTier",
					    "Procs",
					    "RealMemory",
					    "Sockets",
					    "SocketsPerBoard",
					    "ThreadsPerCore",
					    "TRESBillingWeights" };

	for (size_t i = 0; i < COUNT_OF(keys); i++)
		if (!strcasecmp(key, keys[i]))
			return true;
	return false;
}

static void classify(struct conf_scan *conf, const char *text, size_t length)
{
	const struct setting *setting;
	char key[64];
	bool whole = key_is(text, length, "SlurmctldHost") ||
		     key_is(text, length, "ControlMachine") ||
		     key_is(text, length, "ClusterName");

	snprintf(key, sizeof(key), "%.*s", (int)length, text);
	setting = setting_find(key);
	conf->whole |= whole;
	conf->has_slurm_key |= whole || is_record_key(text, length) ||
			       (setting && setting->file == IN_SLURM_CONF);
	conf->has_ticket_key |= setting && setting->file == IN_TICKET_CONF;
	conf->known |= conf->has_slurm_key || conf->has_ticket_key ||
		       key_is(text, length, CAPTURE_FORMAT_KEY);
}

static int ignore_entry(const struct conf_entry *entry, void *context,
			struct diag *err)
{
	(void)entry, (void)context, (void)err;
	return 0;
}

/* Prose can begin "Key=Value" too. gres.conf has NodeName lines of its own. */
static bool is_conf_line(const char *text, size_t *key_length)
{
	size_t length = strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
				     "abcdefghijklmnopqrstuvwxyz0123456789_");
	const char *after = text + length + strspn(text + length, " \t");

	*key_length = length;
	if (key_is(text, length, "Include") && after > text + length) {
		const char *end = after + strcspn(after, " \t#");

		return end > after && strchr("#", end[strspn(end, " \t")]);
	}
	if (!length || *after != '=')
		return false;
	return !key_is(text, length, "NodeName") ||
	       !(strcasestr(text, " Name=") ||
		 strcasestr(text, " AutoDetect="));
}

static bool hides_settings(const char *text)
{
	const char *comment = strchr(text, '#');

	return comment && strlen(comment) > WRAP_MOST &&
	       (strcasestr(comment, " PriorityWeight") ||
		strstr(comment, " PartitionName="));
}

/* Blank lines before it keep its number. */
static int keep_doubtful(struct conf_scan *conf, const struct scan_line *line,
			 struct diag *err)
{
	size_t length = strcspn(line->text, " \t=");
	char key[64];

	snprintf(key, sizeof(key), "%.*s", (int)length, line->text);
	if (!conf->lost_line &&
	    (is_record_key(key, strlen(key)) ||
	     (setting_find(key) && setting_find(key)->file == IN_SLURM_CONF)))
		conf->lost_line = line->number;
	if (conf->doubtful.text)
		return 1;
	for (size_t i = 1; i < line->number; i++)
		if (buffer_add(&conf->doubtful, "\n", 1, err) < 0)
			return -1;
	return buffer_add(&conf->doubtful, line->text, strlen(line->text),
			  err) < 0
		       ? -1
		       : 1;
}

/* Whether a terminal has broken a line off the one before, inside a word. No
 * line that Slurm would take passes for such a one. */
static bool is_stump(const struct conf_scan *conf, const struct scan_line *line)
{
	const char *text = line->whole,
		   *end = conf->text.text + conf->text.length - 1, *word = end;
	size_t length = strcspn(text, " ="), unused;
	char key[64];

	while (word > conf->text.text && end - word < WRAP_MOST &&
	       !strchr(" \n", word[-1]))
		word--;
	if (!memchr(word, '=', (size_t)(end - word))) {
		snprintf(key, sizeof(key), "%.*s%.*s", (int)(end - word), word,
			 (int)length, text);
		return text[length] == '=' && is_record_member(key);
	}
	if (is_conf_line(text, &unused))
		return length < 3;
	return wrap_is_stump(text) ||
	       (isdigit((unsigned char)*text) &&
		pairs_key_length(text + strcspn(text, " ") +
				 !!strchr(text, ' ')));
}

static int join_stump(struct conf_scan *conf, const struct scan_line *line,
		      struct diag *err)
{
	if (conf->text.length > LIMIT_CONF_BYTES)
		return 0;
	conf->text.length--;
	wrap_note(&conf->wrap, strlen(line->whole));
	conf->full_line = wrap_is_full(&conf->wrap) ? line->number : 0;
	return buffer_add(&conf->text, line->whole, conf->wrap.last, err) < 0 ||
			       buffer_add(&conf->text, "\n", 1, err) < 0
		       ? -1
		       : 1;
}

int slurm_conf_line(struct scan *scan, const struct scan_line *line,
		    struct diag *err)
{
	struct conf_scan *conf = scan->conf;
	size_t length = strlen(line->text), key_length = 0;
	bool continued = conf && conf->continued;

	if (conf && conf->full_line && conf->full_line + 1 == line->number &&
	    is_stump(conf, line))
		return join_stump(conf, line, err);
	/* The daemons' logs quote settings, both present and past. */
	if (!continued && (line->commented || line->labelled ||
			   !is_conf_line(line->text, &key_length)))
		return 0;
	if (!length)
		return 0;
	if (!conf && !(conf = scan->conf = calloc(1, sizeof(*conf))))
		return diag_no_memory(err);
	if (conf->text.length + length + line->number >
	    LIMIT_CONF_BYTES + conf->lines)
		return conf->known ? diag_fail(err,
					       "%s: more than the limit of %zu "
					       "MiB of settings",
					       scan->draft->file,
					       LIMIT_CONF_BYTES >> 20)
				   : 0;
	while (length && strchr(" \t", line->text[length - 1]))
		length--;
	conf->continued = length && line->text[length - 1] == '\\';
	/* It is prose, or else a fault: the rest of the input will tell. */
	if (!continued && !conf->continued &&
	    conf_parse(line->text, length, "", ignore_entry, NULL, NULL) < 0)
		return keep_doubtful(conf, line, err);
	classify(conf, line->text, key_length);
	if (hides_settings(line->text))
		return diag_fail(err,
				 "%s:%zu: this slurm.conf has lost its line "
				 "ends, so there is no telling where its "
				 "comments end; use the output of 'scontrol "
				 "show config', or the file as it is",
				 scan->draft->file, line->number);
	for (; !continued && conf->lines + 1 < line->number; conf->lines++)
		if (buffer_add(&conf->text, "\n", 1, err) < 0)
			return -1;
	conf->lines++;
	wrap_note(&conf->wrap, strlen(line->whole));
	conf->full_line = wrap_is_full(&conf->wrap) && !line->marks &&
					  !conf->continued &&
					  !strchr(line->text, '#')
				  ? line->number
				  : 0;
	if (buffer_add(&conf->text, line->text, length, err) < 0 ||
	    buffer_add(&conf->text, "\n", 1, err) < 0)
		return -1;
	return 1;
}

static int end_record(struct parsing *p, struct diag *err)
{
	struct pairs *record = &p->record;
	const char *key = record->count ? record->items[0].key : "";
	bool nodes = !strcasecmp(key, "NodeName");
	struct defaults *defaults = nodes ? &p->nodes : &p->partitions;
	int status = 0;

	if (!strcasecmp(key, "NodeSet")) {
		status = cluster_add_node_set(p->draft, record, err);
	} else if (nodes || !strcasecmp(key, "PartitionName")) {
		/* The first value of a key counts, so defaults go last. */
		for (size_t i = 0; i < defaults->count; i++)
			if (!pairs_get(record, defaults->items[i].key))
				record->items[record->count++] =
					defaults->items[i];
		if (strcasecmp(record->items[0].value, "DEFAULT") != 0)
			status = nodes ? cluster_add_nodes(p->draft, record,
							   false, err)
				       : cluster_add_partition(p->draft, record,
							       false, err);
		else
			for (defaults->count = 0;
			     defaults->count < record->count &&
			     defaults->count < COUNT_OF(defaults->items);
			     defaults->count++)
				defaults->items[defaults->count] =
					record->items[defaults->count];
	}
	record->count = 0;
	return status;
}

static int add_to_record(struct parsing *p, const struct conf_entry *entry,
			 struct diag *err)
{
	struct pool *pool = p->draft->model->pool;
	struct pair pair = { pool_name(pool, entry->key, strlen(entry->key)),
			     pool_name(pool, entry->value,
				       strlen(entry->value)) };

	if (!pair.key || !pair.value)
		return diag_no_memory(err);
	if (!p->record.count)
		p->record.origin = (struct origin){ p->file, entry->line };
	if (p->record.count < PAIRS_MAX / 2)
		p->record.items[p->record.count++] = pair;
	return 0;
}

static int parse(struct parsing *p, const char *text, size_t length,
		 const char *file, struct diag *err);

/* Note that a file is being read. Returns whether it was before, or -1. */
static int mark_read(struct draft *draft, const char *path)
{
	char *real = realpath(path, NULL);
	const char *name =
		real ? pool_name(draft->model->pool, real, strlen(real)) : "";
	int *place =
		name ? names_place(&draft->conf_files, 0, name, strlen(name))
		     : NULL;

	free(real);
	return !place ? -1 : ++*place > 0 && *name;
}

static void beside(char path[PATH_MAX], const char *file, const char *name)
{
	const char *slash = strrchr(file, '/');

	snprintf(path, PATH_MAX, "%.*s%s", slash ? (int)(slash - file + 1) : 0,
		 file, name);
}

static bool is_regular(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/* In a copy of a site's files, an included one lies beside the others. */
static bool locate(const struct parsing *p, const char *name,
		   char path[PATH_MAX])
{
	const char *mark = strstr(name, "%c");
	char expanded[PATH_MAX / 2];

	if (mark && p->cluster) {
		snprintf(expanded, sizeof(expanded), "%.*s%s%s",
			 (int)(mark - name), name, p->cluster, mark + 2);
		name = expanded;
	}
	for (const char *tail = name; tail; tail = strchr(tail, '/')) {
		tail += *tail == '/';
		beside(path, p->file, tail);
		if (is_regular(path))
			return true;
	}
	snprintf(path, PATH_MAX, "%s", name);
	return *name == '/' && is_regular(path);
}

static int include(struct parsing *p, const struct conf_entry *entry,
		   struct diag *err)
{
	char path[PATH_MAX], *text;
	struct input *input;
	size_t length;
	int status;

	if (p->depth == LIMIT_INCLUDE_DEPTH || ++p->includes > LIMIT_INCLUDES)
		return diag_fail(
			err,
			"Include is past the limit of %d levels or %d files",
			LIMIT_INCLUDE_DEPTH, LIMIT_INCLUDES);
	if (!locate(p, entry->value, path)) {
		p->draft->snapshot->seen |= SEEN_LOST_INCLUDE;
		return draft_note(
			p->draft, err,
			"%s includes a file that is not there, so some "
			"settings, nodes or partitions may be missing. "
			"It is named on line %zu: %.200s",
			p->file, p->includes > 20 ? 0 : entry->line,
			p->includes > 20 ? "and others" : entry->value);
	}
	if (mark_read(p->draft, path) < 0)
		return diag_no_memory(err);
	input = input_open(path, err);
	text = input ? input_text(input, LIMIT_CONF_BYTES / 4, &length, err)
		     : NULL;
	input_close(input);
	if (!text)
		return -1;
	p->depth++;
	status = parse(p, text, length, path, err);
	p->depth--;
	free(text);
	if (status < 0 && !*p->fault.text)
		p->fault = *err;
	return status;
}

static int take_setting(struct parsing *p, const struct conf_entry *entry,
			struct diag *err)
{
	const struct setting *setting = setting_find(entry->key);
	bool ticket = setting && setting->file == IN_TICKET_CONF;
	struct snapshot *snapshot = p->draft->snapshot;
	struct policy unused;
	int taken = capture_take_key(p->draft, entry->key, entry->value, err);

	if (taken)
		return taken < 0 ? -1 : 0;
	if (!setting && p->strict) {
		policy_init(&unused);
		return policy_set(&unused, entry->key, entry->value, err);
	}
	if (!strcasecmp(entry->key, "ClusterName")) {
		p->cluster = entry->value;
		if (draft_name(p->draft, &p->cluster, err) < 0)
			return -1;
	}
	snapshot->seen |= ticket ? SEEN_TICKET_CONF : SEEN_SLURM_CONF;
	return stated_add(p->draft, ticket ? BY_TICKET_CONF : BY_SLURM_CONF,
			  entry->key, entry->value,
			  (struct origin){ p->file, entry->line }, err);
}

static int visit(const struct conf_entry *entry, void *context,
		 struct diag *err)
{
	struct parsing *p = context;
	bool includes = !strcmp(entry->key, "Include");
	bool begins = is_record_key(entry->key, strlen(entry->key));

	if (!strcmp(entry->key, "TotalCPUs") || !strcmp(entry->key, "CPUTot"))
		return diag_fail(
			err,
			"the lines of this scontrol listing were broken up; "
			"use its output as it is");
	if ((includes || begins) && end_record(p, &p->fault) < 0)
		return -1;
	if (includes)
		return include(p, entry, err);
	/* Its line may have been wrapped, or have run into the next. */
	p->on_its_line = begins || (p->record.count &&
				    (is_record_member(entry->key) ||
				     (p->on_its_line && entry->position &&
				      !setting_find(entry->key))));
	return p->on_its_line ? add_to_record(p, entry, err)
			      : take_setting(p, entry, err);
}

static int parse(struct parsing *p, const char *text, size_t length,
		 const char *file, struct diag *err)
{
	const char *outer = p->file;
	int status;

	p->file = pool_name(p->draft->model->pool, file, strlen(file));
	if (!p->file)
		return diag_no_memory(err);
	status = conf_parse(text, length, file, visit, p, err);
	if (status == 0)
		status = end_record(p, &p->fault);
	if (*p->fault.text)
		diag_set(err, "%s", p->fault.text);
	p->file = outer;
	return status;
}

static int parse_top(struct draft *draft, const char *text, size_t length,
		     const char *file, bool strict, struct diag *err)
{
	struct parsing *p = calloc(1, sizeof(*p));
	struct diag own;
	int status;

	if (!p)
		return diag_no_memory(err);
	p->draft = draft;
	p->strict = strict;
	status = parse(p, text, length, file, err ? err : &own);
	free(p);
	return status;
}

int slurm_conf_end(struct scan *scan, struct diag *err)
{
	const struct conf_scan *conf = scan->conf;
	struct draft *draft = scan->draft;
	bool ticket_conf;
	int before;

	if (!conf || !conf->known || !conf->text.text)
		return 0;
	if (conf->doubtful.text && !scan->prose_line && !scan->listings)
		return conf_parse(conf->doubtful.text, conf->doubtful.length,
				  draft->file, ignore_entry, NULL, err);
	if (conf->lost_line &&
	    draft_note(draft, err,
		       "%s:%zu begins like a line of slurm.conf, and was left "
		       "out: not all of it is Key=Value.",
		       draft->file, conf->lost_line) < 0)
		return -1;
	ticket_conf =
		conf->has_ticket_key && !conf->has_slurm_key && !scan->listings;
	if (ticket_conf && scan->prose_line && !scan->prose_first)
		return ticket_conf_read(draft, scan->input, err) < 0
			       ? -1
			       : (scan->listings++, 0);
	scan->listings++;
	/* In a folder, a file may have come in through an Include already. */
	before = mark_read(draft, draft->file);
	if (before)
		return before < 0 ? diag_no_memory(err) : 0;
	if (conf->whole && !scan->prose_line)
		draft->slurm_conf = draft->file;
	if (draft->slurm_conf == draft->file ||
	    input_is_named(scan->input, "slurm.conf"))
		draft->beside_ticket_conf = draft->file;
	return parse_top(draft, conf->text.text, conf->text.length, draft->file,
			 ticket_conf && !scan->prose_line, err);
}

void slurm_conf_release(struct scan *scan)
{
	if (!scan->conf)
		return;
	free(scan->conf->text.text);
	free(scan->conf->doubtful.text);
	free(scan->conf);
}

int ticket_conf_read(struct draft *draft, struct input *input, struct diag *err)
{
	struct policy policy;
	size_t length;
	char *text;
	int status;

	input_rewind(input);
	text = input_text(input, LIMIT_CONF_BYTES, &length, err);
	if (!text)
		return -1;
	policy_init(&policy);
	status = policy_read(&policy, text, length, input_name(input), err);
	if (status == 0)
		status = parse_top(draft, text, length, input_name(input), true,
				   err);
	draft->snapshot->seen |= SEEN_TICKET_CONF;
	free(text);
	return status;
}

int ticket_conf_find(struct draft *draft, struct diag *err)
{
	const char *type = stated_last(draft, "PriorityType");
	char path[PATH_MAX];
	struct input *input;
	int status;

	if (!draft->beside_ticket_conf ||
	    (draft->snapshot->seen & SEEN_TICKET_CONF) || !type ||
	    strcasecmp(type, "priority/ticket") != 0 ||
	    !is_regular(draft->beside_ticket_conf))
		return 0;
	beside(path, draft->beside_ticket_conf, TICKET_CONF);
	if (!is_regular(path))
		return 0;
	input = input_open(path, err);
	status = input ? ticket_conf_read(draft, input, err) : -1;
	input_close(input);
	if (status < 0)
		return -1;
	return draft_note(draft, err, "%s was read too, as the plugin would.",
			  path);
}
