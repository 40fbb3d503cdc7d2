#include "config.h"

#include "cmd/check/answer.h"

#include <string.h>

#include "render/output/prose.h"
#include "render/output/table.h"
#include "util/array.h"

static const char *const outcome_names[] = {
	[OUTCOME_PASSED] = "passed",
	[OUTCOME_FOUND] = "found",
	[OUTCOME_NOT_RUN] = "not-run",
	[OUTCOME_IGNORED] = "ignored",
};

static const char *severity(const struct check_kind *kind)
{
	return kind->error ? "error" : "warning";
}

static enum tone tone_of(const struct check_kind *kind)
{
	return kind->error ? TONE_BAD : TONE_WARNING;
}

void findings_lead(struct output *out, const struct checks *checks,
		   const struct check_input *input)
{
	size_t thin = checks_with(checks, OUTCOME_NOT_RUN);
	size_t ignored = checks_with(checks, OUTCOME_IGNORED);
	PROSE(lead);

	if (checks->count > 0)
		prose_add(&lead, "%zu finding%s in", checks->count,
			  prose_plural(checks->count));
	else
		prose_add(&lead, "Nothing was found wrong with");
	prose_add(&lead, " %s policy, ", input->old ? "the changed" : "this");
	if (thin > 0)
		prose_add(&lead,
			  "as far as the input shows: it was too thin for %zu "
			  "of the %d checks.",
			  thin, CHECK_COUNT);
	else
		prose_add(&lead, "after %zu checks.", CHECK_COUNT - ignored);
	if (ignored > 0)
		prose_sentence(&lead, "%zu %s ignored.", ignored,
			       ignored > 1 ? "checks were" : "check was");
	output_paragraph(out, "%s", lead.text);
}

static bool has_same_needs(const struct checks *checks, int a, int b)
{
	return checks->needs[a] && checks->needs[b] &&
	       strcmp(checks->needs[a], checks->needs[b]) == 0;
}

/* One item for all the checks that lack what this one does, if it is their
 * first. */
static void print_needs(struct output *out, const struct checks *checks,
			int check)
{
	PROSE(ids);

	for (int i = 0; i < CHECK_COUNT; i++) {
		if (!has_same_needs(checks, i, check))
			continue;
		if (i < check)
			return;
		prose_add(&ids, "%s%s", ids.length ? ", " : "",
			  check_kind((enum check_id)i)->id);
	}
	if (ids.length)
		output_item(out, "%s: supply %s.", ids.text,
			    checks->needs[check]);
}

static void print_not_run(struct output *out, const struct checks *checks)
{
	if (checks_with(checks, OUTCOME_NOT_RUN) == 0)
		return;
	output_paragraph(out, "Not checked, or not in full:");
	for (int i = 0; i < CHECK_COUNT; i++)
		print_needs(out, checks, i);
}

static void print_advice(struct output *out, const struct checks *checks)
{
	if (!checks->advice_count)
		return;
	output_paragraph(out,
			 "For a cluster with GPUs we recommend priority/ticket "
			 "with spread, turns, FairShareBy and JobSize, as in "
			 "the example gpu-recommended.conf. Of that, "
			 "this policy lacks these lines of ticket.conf:");
	for (size_t i = 0; i < checks->advice_count; i++)
		output_literal(out, "%s", checks->advice[i]);
	output_paragraph(
		out, "Sweeps and heavy accounts then wait longer. To see by "
		     "how much, save the lines in a file and run 'sticket "
		     "simulate --trace LOG --vs FILE' on your own jobs.");
}

static void add_row(struct table *table, const struct checks *checks,
		    enum check_id check, const struct finding *finding)
{
	table_row(table);
	table_text(table, check_kind(check)->id);
	table_text(table, outcome_names[checks->outcome[check]]);
	table_text(table, finding ? severity(check_kind(check)) : NULL);
	table_text(table, finding ? finding->message : NULL);
	table_text(table, finding ? finding->remedy : NULL);
	table_text(table, checks->needs[check]);
}

static void print_parsable(struct output *out, const struct checks *checks)
{
	static const struct table_column columns[] = {
		{ .name = "Id" },       { .name = "Status" },
		{ .name = "Severity" }, { .name = "Message" },
		{ .name = "Remedy" },   { .name = "Needs" },
	};
	struct table *table = table_begin(out, columns, COUNT_OF(columns));

	for (size_t i = 0; i < checks->count; i++)
		add_row(table, checks, checks->findings[i].check,
			&checks->findings[i]);
	for (int i = 0; i < CHECK_COUNT; i++)
		if (checks->outcome[i] != OUTCOME_FOUND)
			add_row(table, checks, (enum check_id)i, NULL);
	table_end(table);
}

void findings_print(struct output *out, const struct checks *checks)
{
	if (out->format == FORMAT_PARSABLE) {
		print_parsable(out, checks);
		return;
	}
	for (size_t i = 0; i < checks->count; i++) {
		const struct finding *finding = &checks->findings[i];
		const struct check_kind *kind = check_kind(finding->check);

		output_heading(out, tone_of(kind), "%s: %s [%s]",
			       severity(kind), kind->summary, kind->id);
		output_item(out, "%s", finding->message);
		output_item(out, "Remedy: %s", finding->remedy);
	}
	print_advice(out, checks);
	print_not_run(out, checks);
}

static void draw_outcomes(struct page *page, const struct checks *checks)
{
	static const struct table_column columns[] = {
		{ .name = "Check" },
		{ .name = "Looks for" },
		{ .name = "Result" },
	};
	static const enum tone tones[] = { [OUTCOME_PASSED] = TONE_GOOD,
					   [OUTCOME_FOUND] = TONE_BAD,
					   [OUTCOME_NOT_RUN] = TONE_WARNING,
					   [OUTCOME_IGNORED] = TONE_WARNING };
	struct table *table;

	page_fold(page, "All %d checks", CHECK_COUNT);
	table = table_begin(page_output(page), columns, COUNT_OF(columns));
	for (int i = 0; i < CHECK_COUNT; i++) {
		table_row(table);
		table_text(table, check_kind((enum check_id)i)->id);
		table_text(table, check_kind((enum check_id)i)->summary);
		table_text(table, outcome_names[checks->outcome[i]]);
		table_tone(table, tones[checks->outcome[i]]);
	}
	table_end(table);
	page_close(page);
}

void findings_draw(struct page *page, const struct checks *checks)
{
	struct output *out = page_output(page);

	for (size_t i = 0; i < checks->count; i++) {
		const struct finding *finding = &checks->findings[i];
		const struct check_kind *kind = check_kind(finding->check);

		page_box(page, tone_of(kind), "%s", kind->summary);
		output_paragraph(out, "%s", finding->message);
		output_paragraph(out, "Remedy: %s", finding->remedy);
		page_note(page, "%s: %s", severity(kind), kind->id);
		page_close(page);
	}
	print_advice(out, checks);
	print_not_run(out, checks);
	draw_outcomes(page, checks);
}

void findings_json(struct out_json *json, const struct checks *checks)
{
	out_json_array(json, "findings");
	for (size_t i = 0; i < checks->count; i++) {
		const struct finding *finding = &checks->findings[i];

		out_json_object(json, NULL);
		out_json_string(json, "id", check_kind(finding->check)->id);
		out_json_string(json, "severity",
				severity(check_kind(finding->check)));
		out_json_string(json, "message", finding->message);
		out_json_string(json, "remedy", finding->remedy);
		out_json_close(json);
	}
	out_json_close(json);
	out_json_array(json, "recommended");
	for (size_t i = 0; i < checks->advice_count; i++)
		out_json_string(json, NULL, checks->advice[i]);
	out_json_close(json);
	out_json_array(json, "checks");
	for (int i = 0; i < CHECK_COUNT; i++) {
		out_json_object(json, NULL);
		out_json_string(json, "name", check_kind((enum check_id)i)->id);
		out_json_string(json, "status",
				outcome_names[checks->outcome[i]]);
		out_json_string(json, "needs", checks->needs[i]);
		out_json_close(json);
	}
	out_json_close(json);
}
