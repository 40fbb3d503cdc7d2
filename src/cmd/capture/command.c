#include "config.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/command.h"
#include "cli/load.h"
#include "cli/options.h"
#include "cmd/capture/anonymize.h"
#include "cmd/capture/answer.h"
#include "cmd/capture/folder.h"
#include "cmd/capture/save.h"
#include "fit/fit.h"
#include "read/formats/manifest.h"
#include "core/setting.h"
#include "read/live.h"
#include "util/array.h"

static const struct option_spec specs[] = {
	{ "output", 'o', "DIR", "the folder to make" },
	{ "anonymize", 0, NULL, "replace every name that the site chose" },
	{ "key", 0, "FILE", "where to keep the real names [DIR.key]" },
	{ NULL },
};

static const struct listing {
	const char *file;
	int (*save)(FILE *, const struct snapshot *);
} listings[] = {
	{ "config.txt", save_config },
	{ TICKET_CONF, save_ticket_conf },
	{ "partitions.txt", save_partitions },
	{ "nodes.txt", save_nodes },
	{ "qos.txt", save_qos },
	{ "assoc.txt", save_assocs },
	{ "sshare.txt", save_sshare },
	{ "sprio.txt", save_sprio },
	{ "jobs.txt", save_jobs },
	{ "limits.txt", save_limits },
	{ "reservations.txt", save_reservations },
};

struct capture {
	struct folder folder;
	struct snapshot *snapshot;
	const struct listing *listing; /* the one rewritten last, if any */
	char key[PATH_MAX + 8];        /* empty until it is made */
};

static int fill_listing(FILE *out, void *context, struct diag *err)
{
	const struct capture *capture = context;

	return capture->listing->save(out, capture->snapshot) < 0
		       ? diag_no_memory(err)
		       : 0;
}

static int fill_copy(FILE *out, void *input, struct diag *err)
{
	size_t length;
	char *line;
	int status;

	while ((status = input_line(input, &line, &length, err)) > 0)
		fprintf(out, "%s\n", line);
	return status;
}

static int fill_policy(FILE *out, void *snapshot, struct diag *err)
{
	return save_ticket_conf(out, snapshot) < 0 ? diag_no_memory(err) : 0;
}

static int fill_manifest(FILE *out, void *context, struct diag *err)
{
	const struct capture *capture = context;

	(void)err;
	save_manifest(out, capture->snapshot);
	if (capture->listing)
		save_conflict(out, capture->snapshot);
	return 0;
}

static int check_outside(const struct folder *folder, const char *key,
			 struct diag *err)
{
	size_t length = strlen(folder->real);
	char real[PATH_MAX];

	if (realpath(key, real) && !strncmp(real, folder->real, length) &&
	    real[length] == '/')
		return diag_fail(
			err,
			"--key: %s is inside %s, and would be sent with it",
			key, folder->path);
	return 0;
}

static int rename_all(struct capture *capture, const char *path,
		      struct diag *err)
{
	char key[sizeof(capture->key)];
	FILE *stream;
	int fd;

	snprintf(key, sizeof(key), "%s%s", path ? path : capture->folder.real,
		 path ? "" : ".key");
	fd = open(key, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd < 0)
		return diag_fail(
			err,
			"cannot write the key %s: %s; name another with --key",
			key, strerror(errno));
	memcpy(capture->key, key, sizeof(key));
	stream = fdopen(fd, "w");
	if (!stream) {
		close(fd);
		return diag_no_memory(err);
	}
	if (check_outside(&capture->folder, key, err) < 0 ||
	    anonymize(capture->snapshot, stream, err) < 0) {
		fclose(stream);
		return -1;
	}
	return stream_close(stream, key, err);
}

/* The default of PriorityType depends on the release, so a slurm.conf without
 * one is saved without one. An empty value tells save_config() so. */
static int forget_default_type(struct snapshot *snapshot, struct diag *err)
{
	if (!(snapshot->seen & SEEN_SLURM_CONF) ||
	    snapshot_setting(snapshot, "PriorityType") ||
	    !policy_stated(&snapshot->policy, "PriorityType") ||
	    snapshot->policy.plugin != RUNS_MULTIFACTOR)
		return 0;
	policy_unstate(&snapshot->policy, "PriorityType");
	return snapshot_add_setting(snapshot, "PriorityType", "") < 0
		       ? diag_no_memory(err)
		       : 0;
}

/* Written from the snapshot, so that nothing unforeseen can slip through. */
static int save_rewritten(struct capture *capture, const struct args *args,
			  struct diag *err)
{
	capture->snapshot = load_snapshot(args, err);
	if (!capture->snapshot ||
	    forget_default_type(capture->snapshot, err) < 0 ||
	    load_apply_settings(&capture->snapshot->policy, args, err) < 0 ||
	    (args_get(args, "anonymize") &&
	     rename_all(capture, args_get(args, "key"), err) < 0))
		return -1;
	for (size_t i = 0; i < COUNT_OF(listings); i++) {
		capture->listing = &listings[i];
		if (folder_add(&capture->folder, listings[i].file, false,
			       fill_listing, capture, err) < 0)
			return -1;
	}
	return 0;
}

/* As Slurm printed it: the best evidence, also for a later sticket. */
static int save_verbatim(struct capture *capture, struct diag *err)
{
	struct live live;
	int status = live_take(&live, err);
	struct draft *draft = read_begin();

	if (status == 0)
		status = draft ? live_read(&live, draft, err)
			       : diag_no_memory(err);
	for (size_t i = 0; status == 0 && i < live.count; i++)
		if (strcmp(live.parts[i].file, TICKET_CONF) != 0)
			status = folder_add(&capture->folder,
					    live.parts[i].file, true, fill_copy,
					    live.parts[i].input, err);
	live_release(&live);
	if (status < 0) {
		read_abandon(draft);
		return -1;
	}
	capture->snapshot = read_finish(draft, err);
	if (!capture->snapshot)
		return -1;
	return folder_add(&capture->folder, TICKET_CONF, false, fill_policy,
			  capture->snapshot, err);
}

/* Where the controller's state is out of reach, the jobs' ages tell it. */
static int find_last_pass(struct snapshot *snapshot, struct diag *err)
{
	struct fit *fit;

	if (!isnan(snapshot->last_pass_time))
		return 0;
	fit = fit_snapshot(snapshot, err);
	if (!fit)
		return -1;
	if (fit->now == BASIS_INFERRED)
		snapshot->last_pass_time = round(fit->model->now);
	fit_destroy(fit);
	return 0;
}

static int save(struct capture *capture, const struct args *args,
		struct output *out, struct diag *err)
{
	bool verbatim = !args->input_count && !args_get(args, "anonymize") &&
			!args_get(args, "map") && !load_has_settings(args);
	struct capture_summary summary = { capture->folder.path };

	if ((verbatim ? save_verbatim(capture, err)
		      : save_rewritten(capture, args, err)) < 0)
		return -1;
	capture_count(&summary, capture->snapshot);
	if (find_last_pass(capture->snapshot, err) < 0 ||
	    folder_add(&capture->folder, CAPTURE_MANIFEST, true, fill_manifest,
		       capture, err) < 0)
		return -1;
	summary.key = *capture->key ? capture->key : NULL;
	summary.verbatim = verbatim;
	summary.files = capture->folder.names;
	summary.file_count = capture->folder.count;
	render_capture(out, &summary, capture->snapshot);
	return 0;
}

static int run(const struct args *args, struct output *out, struct diag *err)
{
	struct capture capture = { .snapshot = NULL };
	int status;

	if (!args_get(args, "output"))
		return diag_fail(err, "capture needs a folder: -o DIR");
	if (args_get(args, "key") && !args_get(args, "anonymize"))
		return diag_fail(err, "--key needs --anonymize");
	if (folder_begin(&capture.folder, args_get(args, "output"),
			 !args_get(args, "anonymize"), err) < 0)
		return -1;
	status = save(&capture, args, out, err);
	if (status < 0 && *capture.key)
		unlink(capture.key);
	if (status < 0)
		folder_undo(&capture.folder);
	snapshot_destroy(capture.snapshot);
	return status;
}

const struct command command_capture = {
	.name = "capture",
	.summary = "Save a snapshot to keep or to send",
	.synopsis = "[INPUT...] -o DIR [--anonymize]",
	.examples = "sticket capture -o today\n"
		    "sticket capture -o for-support --anonymize\n"
		    "sticket capture sshare.txt sprio.txt -o for-support "
		    "--anonymize\n",
	.options = specs,
	.run = run,
};
