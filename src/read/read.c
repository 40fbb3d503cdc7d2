#include "config.h"

#include "read/read.h"

#include <stdlib.h>
#include <string.h>

#include "read/draft/cluster.h"
#include "read/draft/job_rows.h"
#include "read/draft/restrictions.h"
#include "read/draft/stated_settings.h"
#include "read/draft/tree_listing.h"
#include "read/formats/job_text.h"
#include "read/formats/line_format.h"
#include "read/formats/manifest.h"
#include "read/formats/sacct.h"
#include "read/formats/table_format.h"
#include "util/array.h"

/* The first that fits a header takes it. */
static const struct table_format *const formats[] = {
	&sacct_format,  &squeue_format, &sprio_format,
	&sshare_format, &assoc_format,  &qos_format,
};

struct draft *read_begin(void)
{
	struct draft *draft = calloc(1, sizeof(*draft));

	if (!draft || !(draft->snapshot = snapshot_create())) {
		free(draft);
		return NULL;
	}
	draft->model = draft->snapshot->model;
	return draft;
}

void read_abandon(struct draft *draft)
{
	if (!draft)
		return;
	tree_listings_release(draft);
	free(draft->job_rows);
	free(draft->details);
	free(draft->stated);
	free(draft->nodes);
	free(draft->sources);
	free(draft->tres_lists);
	free(draft->rules);
	restrictions_destroy(draft->restrictions);
	names_release(&draft->job_ids);
	names_release(&draft->detail_ids);
	names_release(&draft->conf_files);
	names_release(&draft->node_names);
	names_release(&draft->partition_names);
	names_release(&draft->qos_names);
	names_release(&draft->tres_texts);
	snapshot_destroy(draft->snapshot);
	free(draft);
}

int line_reader_end_tree(struct line_reader *reader, struct diag *err)
{
	bool under_way = reader->in_tree;

	reader->in_tree = false;
	return under_way ? tree_listing_arrange_by_names(reader->draft, err)
			 : 0;
}

struct reading {
	struct line_reader reader;
	struct rows *rows;
	const struct table_format *format; /* of the table under way, or NULL */
	struct table_state state;
	size_t table;
	bool json_marked; /* its lines have quoting marks or stamps */
};

static int end_table(struct reading *r, struct diag *err)
{
	const struct table_format *format = r->format;

	r->format = NULL;
	return format && format->end ? format->end(r->reader.draft, err) : 0;
}

/* With -M, Slurm's commands print a table for each cluster. */
static int cluster_line(struct line_reader *reader,
			const struct offered_line *line, struct diag *err)
{
	struct draft *draft = reader->draft;
	const char *name = line->text + strlen("CLUSTER: ");

	if (strncmp(line->text, "CLUSTER: ", strlen("CLUSTER: ")) != 0)
		return 0;
	if (draft_name(draft, &name, err) < 0)
		return -1;
	if (draft->cluster && name != draft->cluster)
		return diag_fail(err,
				 "%s:%zu: this is a second cluster after %s; "
				 "give one at a time",
				 draft->file, line->number, draft->cluster);
	draft->cluster = name;
	return 1;
}

static const struct line_format cluster_format = { false, cluster_line };

/* A line that is no row of a table goes to the first of these that knows it. */
static const struct line_format *const line_formats[] = {
	&json_format,  &scontrol_format, &assoc_mgr_format,  &dump_format,
	&pbsfs_format, &cluster_format,  &slurm_conf_format,
};

static bool may_begin_tree(const char *text)
{
	return *text == '{' || strstr(text, " - '") ||
	       strstr(text, "Cluster -") || strstr(text, " Grp:");
}

/* Strings in a list of JSON can hold anything that other lines are mended for.
 */
static int json_list_line(struct reading *r, char *whole, struct diag *err)
{
	struct offered_line line = { whole, whole,
				     .number = rows_line(r->rows) };
	int status;

	if (r->json_marked)
		line = offered_line_of(whole, line.number, true);
	status = json_format.line(&r->reader, &line, err);
	if (!r->reader.in_json_list)
		rows_keep_lines(r->rows, false);
	return status;
}

static int other_line(char *whole, void *context, struct diag *err)
{
	struct reading *r = context;
	struct line_reader *reader = &r->reader;
	size_t number = rows_line(r->rows);
	struct offered_line lines[2];
	const struct offered_line *line = &lines[true];
	int known = 0;

	if (reader->in_json_list)
		return json_list_line(r, whole, err);
	if (!text_begins_json(whole))
		take_out_remark(whole, false);
	lines[false] = offered_line_of(whole, number, false);
	lines[true] = offered_line_of(whole, number, true);
	if (!*lines[false].text && !reader->record.kind &&
	    !reader->entry.text.length)
		return 0;
	if (!whole[strspn(whole, " \t>#")])
		return 0;
	if (!text_begins_json(line->text) &&
	    damage_check(reader, line, err) < 0)
		return -1;
	/* Only one listing can be under way at a time. */
	if (r->format && r->format->end && may_begin_tree(line->text) &&
	    end_table(r, err) < 0)
		return -1;
	for (size_t i = 0; !known && i < COUNT_OF(line_formats); i++)
		known = line_formats[i]->line(
			reader, &lines[line_formats[i]->stamped], err);
	if (reader->in_json_list) {
		r->json_marked = line->marks > 0;
		rows_keep_lines(r->rows, true);
	}
	if (!known && *line->text && !line->commented && !reader->prose_line) {
		reader->prose_line = number;
		reader->prose_first = !reader->has_settings;
	}
	return known;
}

static const struct table_format *format_of(const struct rows *rows)
{
	size_t i = 0;

	while (i + 1 < COUNT_OF(formats) &&
	       formats[i]->layout != rows_layout(rows))
		i++;
	return formats[i];
}

static bool lists_jobs(const struct table_format *format)
{
	return format->seen & (SEEN_SPRIO | SEEN_SQUEUE | SEEN_SACCT);
}

/* A row of squeue or sacct that cannot be read is left out, unless no other
 * listing turns up: check_side_faults() decides. Returns 0 if so, or else -1.
 */
static int set_aside(struct reading *r, const struct diag *err)
{
	struct draft *draft = r->reader.draft;

	if (!(format_of(r->rows)->seen & (SEEN_SQUEUE | SEEN_SACCT)) || !err ||
	    strstr(err->text, "the limit of"))
		return -1;
	if (!draft->side_faults++)
		draft->side_fault = *err;
	r->reader.listings++;
	return 0;
}

static int read_row(struct reading *r, struct diag *err)
{
	struct draft *draft = r->reader.draft;

	if (!r->format || rows_table_count(r->rows) != r->table) {
		if (end_table(r, err) < 0 || dump_end(&r->reader, err) < 0 ||
		    line_reader_end_tree(&r->reader, err) < 0 ||
		    json_format.end(&r->reader, err) < 0)
			return -1;
		r->format = format_of(r->rows);
		r->state = (struct table_state){ 0 };
		r->table = rows_table_count(r->rows);
		r->reader.listings++;
		draft->table++;
		/* Its rows may be jobs or weights. */
		if (r->format != &sprio_format)
			draft->snapshot->seen |= r->format->seen;
	}
	if (r->format->row(draft, r->rows, &r->state, err) < 0)
		return set_aside(r, err);
	r->state.rows++;
	return 0;
}

/* It may belong to something else, so it is no fault, but it may be a loss. */
static int note_left_out(const struct reading *r, struct diag *err)
{
	const char *cause;
	size_t line = rows_left_out(r->rows, &cause);

	if (!line)
		return 0;
	return draft_note(r->reader.draft, err,
			  "%s:%zu looks like a row of a table, and "
			  "was left out: %s.",
			  r->reader.draft->file, line, cause);
}

static int read_all(struct reading *r, struct diag *err)
{
	struct line_reader *reader = &r->reader;
	int status;

	rows_on_other_line(r->rows, other_line, r);
	while ((status = rows_next(r->rows, err)))
		if (status > 0 ? read_row(r, err) < 0
			       : !rows_skip_refused(r->rows) ||
					 set_aside(r, err) < 0)
			return -1;
	if (end_table(r, err) < 0 || note_left_out(r, err) < 0)
		return -1;
	/* An empty queue is a header alone. */
	if (rows_table_count(r->rows) > r->table &&
	    lists_jobs(format_of(r->rows))) {
		reader->draft->snapshot->seen |= format_of(r->rows)->seen;
		reader->listings++;
	}
	for (size_t i = 0; i < COUNT_OF(line_formats); i++)
		if (line_formats[i]->end &&
		    line_formats[i]->end(reader, err) < 0)
			return -1;
	return 0;
}

struct census {
	size_t assocs, jobs;
};

static int count_line(char *line, void *context, struct diag *err)
{
	struct census *census = context;
	bool job = !strncmp(line, "JobId=", strlen("JobId="));
	bool assoc = !strncmp(line, "User - ", strlen("User - ")) ||
		     !strncmp(line, "Account - ", strlen("Account - "));

	(void)err;
	census->jobs += job;
	census->assocs += assoc;
	return job || assoc;
}

/* Count first, so that too much is refused before it has filled the memory. */
static int take_census(struct input *input, const struct layout *const *layouts,
		       struct diag *err)
{
	struct rows *rows = rows_create(input, layouts);
	struct census census = { 0 };
	size_t table = 0;
	int status = rows ? 1 : diag_no_memory(err);

	if (rows)
		rows_on_other_line(rows, count_line, &census);
	while (status > 0) {
		status = rows_next(rows, err);
		if (status > 0 && table != rows_table_count(rows))
			census = (struct census){ 0 };
		table = rows_table_count(rows);
		if (status > 0 && format_of(rows) != &sacct_format)
			++*(lists_jobs(format_of(rows)) ? &census.jobs
							: &census.assocs);
		if (status >= 0 &&
		    (draft_check_assocs(census.assocs, err) < 0 ||
		     draft_check_jobs(census.jobs, err) < 0))
			status = diag_wrap(err, "%s", input_name(input));
	}
	rows_destroy(rows);
	input_rewind(input);
	return status;
}

static int read_listings(struct draft *draft, struct input *input,
			 const struct layout *const *layouts, struct diag *err)
{
	struct reading r = { .reader = { draft, input } };
	const char *name = input_name(input);
	int status;

	draft->file = pool_name(draft->model->pool, name, strlen(name));
	r.rows = rows_create(input, layouts);
	status =
		draft->file && r.rows ? read_all(&r, err) : diag_no_memory(err);
	rows_destroy(r.rows);
	for (size_t i = 0; i < COUNT_OF(line_formats); i++)
		if (line_formats[i]->release)
			line_formats[i]->release(&r.reader);
	return status < 0 ? -1 : r.reader.listings > 0;
}

static bool begins_job(const char *line, void *context)
{
	(void)context;
	return text_begins_with(line + strspn(line, " \t"), "JobId=");
}

static bool note_if_json(const char *line, void *is_json)
{
	*(bool *)is_json = text_begins_json(line);
	return true;
}

int read_input(struct draft *draft, struct input *input, struct diag *err)
{
	const struct layout *layouts[COUNT_OF(formats) + 1] = { NULL };
	bool is_json = false;
	struct input *safe;
	int status;

	/* It may be empty, or wrong in every line, and is still the policy. */
	if (input_is_named(input, TICKET_CONF))
		return ticket_conf_read(draft, input, err) < 0 ? -1 : 1;
	for (size_t i = 0; i < COUNT_OF(formats); i++)
		layouts[i] = formats[i]->layout;
	/* An input has no room for too many items of JSON. */
	input_scan(input, note_if_json, &is_json);
	if (!is_json && input_line_count(input) > LIMIT_ASSOCS &&
	    take_census(input, layouts, err) < 0)
		return -1;
	if (!input_scan(input, begins_job, NULL))
		return read_listings(draft, input, layouts, err);
	safe = job_text_remove(draft, input, err);
	status = safe ? read_listings(draft, safe, layouts, err) : -1;
	input_close(safe);
	return status;
}

struct gathering {
	struct draft *draft;
	bool found;
};

static int refuse_unknown(const struct draft *draft, const char *name,
			  struct diag *err)
{
	if (*draft->unread.text)
		return diag_fail(err, "%s", draft->unread.text);
	return diag_fail(
		err,
		"%s: found no rows of sshare, sprio, scontrol, sacctmgr, "
		"squeue, sacct or pbsfs under their headers, and no "
		"slurm.conf or ticket.conf; '%s' prints a tree",
		name, CLEAN_SSHARE);
}

static int gather(struct input *input, bool in_folder, void *context,
		  struct diag *err)
{
	struct gathering *gathering = context;
	int found;

	gathering->draft->in_folder = in_folder;
	found = read_input(gathering->draft, input, err);
	if (!found && !in_folder)
		return refuse_unknown(gathering->draft, input_name(input), err);
	gathering->found |= found > 0;
	return found < 0 ? -1 : 0;
}

int read_paths(struct draft *draft, const char *const *paths, size_t count,
	       struct diag *err)
{
	for (size_t i = 0; i < count; i++) {
		struct gathering gathering = { draft, false };

		*draft->unread.text = '\0';
		if (input_each(paths + i, 1, gather, &gathering, err) < 0)
			return -1;
		if (!gathering.found)
			return refuse_unknown(draft, paths[i], err);
	}
	return 0;
}

/* Slurm charges an account with all that its members use. */
static int note_excess_usage(struct draft *draft, struct diag *err)
{
	const struct model *model = draft->model;

	for (size_t i = 1; i < model->assoc_count; i++) {
		const struct assoc *member = &model->assocs[i];
		const struct assoc *account = &model->assocs[member->parent];

		if (member->recorded && account->recorded &&
		    member->usage > account->usage &&
		    !figures_agree(&member->recorded->raw_usage,
				   &account->recorded->raw_usage))
			return draft_note(
				draft, err,
				"%s:%zu has more usage than %s, the account "
				"that it is in, which Slurm's own figures do "
				"not. Both are taken as given, so check them.",
				member->recorded->origin.file,
				member->recorded->origin.line,
				account->account);
	}
	return 0;
}

static int check_side_faults(struct draft *draft, struct diag *err)
{
	if (!draft->side_faults)
		return 0;
	if (!(draft->snapshot->seen & ~(unsigned)(SEEN_SQUEUE | SEEN_SACCT)))
		return diag_fail(err, "%s", draft->side_fault.text);
	return draft_note(draft, err,
			  "%zu %s of squeue or sacct could not be read, and "
			  "%s left out. %s.",
			  draft->side_faults,
			  draft->side_faults == 1 ? "row" : "rows",
			  draft->side_faults == 1 ? "was" : "were",
			  draft->side_fault.text);
}

struct snapshot *read_finish(struct draft *draft, struct diag *err)
{
	struct snapshot *snapshot = draft->snapshot;

	if (check_side_faults(draft, err) < 0) {
		read_abandon(draft);
		return NULL;
	}
	draft->in_utc |= (snapshot->seen & SEEN_LIVE) != 0;
	job_details_settle_times(draft);
	if (ticket_conf_find(draft, err) < 0 || stated_apply(draft, err) < 0 ||
	    manifest_apply(draft, err) < 0 || cluster_finish(draft, err) < 0 ||
	    tree_listings_merge(draft,
				snapshot_setting(snapshot, "ClusterName"),
				err) < 0 ||
	    note_excess_usage(draft, err) < 0 ||
	    job_details_apply(draft, err) < 0 || map_apply(draft, err) < 0 ||
	    restrictions_finish(draft, err) < 0 ||
	    job_resolve_all(draft, err) < 0 || map_check(draft, err) < 0 ||
	    cluster_keep_hosts(draft, err) < 0 ||
	    host_sets_resolve(draft, err) < 0)
		snapshot = NULL;
	else
		draft->snapshot = NULL;
	read_abandon(draft);
	return snapshot;
}
