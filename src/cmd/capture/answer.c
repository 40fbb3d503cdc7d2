#include "config.h"

#include "cmd/capture/answer.h"

#include "render/output/out_json.h"

void capture_count(struct capture_summary *summary,
		   const struct snapshot *snapshot)
{
	const struct model *model = snapshot->model;

	summary->assoc_count = 0;
	for (size_t i = 0; i < model->assoc_count; i++)
		summary->assoc_count += model->assocs[i].recorded != NULL;
	summary->job_count = model->job_count;
	summary->note_count = snapshot->note_count;
}

static void emit_texts(struct out_json *json, const char *key,
		       const char *const *texts, size_t count)
{
	out_json_array(json, key);
	for (size_t i = 0; i < count; i++)
		out_json_string(json, NULL, texts[i]);
	out_json_close(json);
}

static void emit_capture(struct output *out,
			 const struct capture_summary *summary,
			 const struct snapshot *snapshot)
{
	struct out_json *json = out_json_begin(out);

	out_json_string(json, "folder", summary->folder);
	out_json_string(json, "key", summary->key);
	emit_texts(json, "files", summary->files, summary->file_count);
	out_json_number(json, "association_rows", (double)summary->assoc_count);
	out_json_number(json, "job_rows", (double)summary->job_count);
	out_json_number(json, "last_pass_time", snapshot->last_pass_time);
	emit_texts(json, "notes", snapshot->notes, summary->note_count);
	out_json_end(json);
}

void render_capture(struct output *out, const struct capture_summary *summary,
		    const struct snapshot *snapshot)
{
	if (out->format == FORMAT_JSON) {
		emit_capture(out, summary, snapshot);
		return;
	}
	output_paragraph(
		out, "Saved %zu rows of associations and %zu of jobs in %s.",
		summary->assoc_count, summary->job_count, summary->folder);
	for (size_t i = 0; i < summary->note_count; i++)
		output_item(out, "%s", snapshot->notes[i]);
	if (summary->key) {
		output_paragraph(
			out,
			"Every name that the site chose is replaced; job "
			"names, "
			"comments and paths are left out. Job ids, times and "
			"figures remain. The real "
			"names are in this file, which is not to be sent:");
		output_literal(out, "%s", summary->key);
	} else {
		output_paragraph(
			out,
			"It holds real names%s, so only you can read it. Add "
			"--anonymize for a folder to send.",
			summary->verbatim ? ", job names and paths" : "");
	}
}
