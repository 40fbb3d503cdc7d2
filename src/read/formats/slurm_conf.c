/* What slurm.conf, its includes and ticket.conf say. */
#include "config.h"

#include "read/formats/slurm_conf.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "core/conf.h"
#include "core/setting.h"
#include "read/draft/cluster.h"
#include "read/draft/stated_settings.h"
#include "read/formats/manifest.h"
#include "util/array.h"

#define LIMIT_INCLUDES 1000
#define LIMIT_INCLUDE_DEPTH 16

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

int slurm_conf_mark_read(struct draft *draft, const char *path)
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
	if (slurm_conf_mark_read(p->draft, path) < 0)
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
	int taken = manifest_take_key(p->draft, entry->key, entry->value, err);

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
	bool begins = conf_key_kind(entry->key) == KEY_RECORD;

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
				    (conf_key_kind(entry->key) == KEY_MEMBER ||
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

int slurm_conf_parse(struct draft *draft, const char *text, size_t length,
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
		status = slurm_conf_parse(draft, text, length,
					  input_name(input), true, err);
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
