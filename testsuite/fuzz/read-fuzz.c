/* Any text is either refused with a reason, or gives a sound snapshot that can
 * be anonymized, saved and fitted. */
#include "config.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "cmd/capture/anonymize.h"
#include "cmd/capture/save.h"
#include "fit/fit.h"
#include "read/read.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_name(const char *name)
{
	for (; name && *name; name++)
		if (*name == '\033' || *name == '\n' || *name == '\177')
			abort();
}

static void check_model(const struct model *model)
{
	for (size_t i = 0; i < model->assoc_count; i++) {
		const struct assoc *assoc = &model->assocs[i];

		if (!assoc->account || assoc->parent >= (int)i ||
		    (i &&
		     (assoc->parent < 0 || model->assocs[assoc->parent].user)))
			abort();
		check_name(assoc->account);
		check_name(assoc->user);
	}
	for (size_t i = 0; i < model->job_count; i++) {
		const struct job *job = &model->jobs[i];

		if (!job->id || !job->recorded ||
		    job->assoc >= (int)model->assoc_count ||
		    job->partition >= (int)model->partition_count ||
		    job->qos >= (int)model->qos_count)
			abort();
		check_name(job->id);
		check_name(job->user);
	}
}

static void save_all(struct snapshot *snapshot)
{
	char *text = NULL;
	size_t length;
	FILE *out = open_memstream(&text, &length);

	if (!out)
		return;
	anonymize(snapshot, out, NULL);
	save_sshare(out, snapshot);
	save_assocs(out, snapshot);
	save_sprio(out, snapshot);
	save_jobs(out, snapshot);
	save_partitions(out, snapshot);
	save_nodes(out, snapshot);
	save_qos(out, snapshot);
	save_limits(out, snapshot);
	save_reservations(out, snapshot);
	save_manifest(out, snapshot);
	save_config(out, snapshot);
	save_ticket_conf(out, snapshot);
	fclose(out);
	free(text);
}

static struct snapshot *read_text(struct input *input, struct diag *err)
{
	struct draft *draft = read_begin();

	if (draft && read_input(draft, input, err) >= 0)
		return read_finish(draft, err);
	read_abandon(draft);
	return NULL;
}

/* An Include would have it read whatever file the fuzzer names. */
static bool has_include(struct input *input)
{
	bool found = false;
	size_t length;
	char *line;

	while (!found && input_line(input, &line, &length, NULL) > 0)
		found = strcasestr(line, "include");
	input_rewind(input);
	return found;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct diag err = { "" };
	/* A file of that name has a stricter reader. */
	bool is_policy = size > 8 && !memcmp(data, "# ticket", 8);
	struct input *input = input_from_memory(
		is_policy ? "ticket.conf" : "fuzz", data, size, &err);
	struct snapshot *snapshot = NULL;

	if (input && !has_include(input)) {
		snapshot = read_text(input, &err);
		if (!snapshot && !*err.text)
			abort();
	}
	input_close(input);
	if (!snapshot)
		return 0;
	check_model(snapshot->model);
	save_all(snapshot);
	fit_destroy(fit_snapshot(snapshot, &err));
	snapshot_destroy(snapshot);
	return 0;
}
