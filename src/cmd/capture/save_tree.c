/* The association tree, as sshare, sacctmgr or pbsfs would print it. */
#include "config.h"

#include "cmd/capture/save.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "util/array.h"
#include "util/units.h"

#define FIGURES 6

struct sheet {
	FILE *out;
	const struct model *model;
	bool partition, shares, priority, tres, figure[FIGURES];
	void (*row)(const struct sheet *, int index, int depth);
};

/* In the order of sshare's columns. */
static const struct figure *figure_at(const struct recorded_assoc *r, size_t i)
{
	const struct figure *const figures[FIGURES] = {
		&r->norm_shares,     &r->raw_usage, &r->norm_usage,
		&r->effective_usage, &r->fairshare, &r->level_fs,
	};

	return figures[i];
}

/* With the digits that it was read with, so that it is no sharper than it was.
 */
static void save_figure(FILE *out, const struct figure *figure)
{
	double place = log10((double)figure->below + figure->above);
	bool printed = fabs(place - round(place)) < 1e-4 && fabs(place) < 300;
	/* JSON's figures have a relative error, and no last digit. */
	int last = printed             ? (int)round(place)
		   : fabs(place) < 300 ? (int)ceil(place)
				       : -6;

	if (isnan(figure->value))
		return;
	if (isinf(figure->value))
		fputs("inf", out);
	else if (last > 0 && figure->value >= 1)
		fprintf(out, "%.*e",
			(int)fmax(floor(log10(figure->value)) - last, 0),
			figure->value);
	else
		fprintf(out, "%.*f", last < 0 ? -last : 0, figure->value);
}

static void save_shares(FILE *out, const struct assoc *assoc,
			const char *unknown)
{
	if (assoc->uses_parent || isnan(assoc->shares))
		fprintf(out, "|%s", assoc->uses_parent ? "parent" : unknown);
	else
		fprintf(out, "|%.0f", assoc->shares);
}

static void save_names(const struct sheet *sheet, const struct assoc *assoc,
		       int indent)
{
	save_cell(sheet->out, indent, assoc->account, false);
	fputc('|', sheet->out);
	save_cell(sheet->out, 0, assoc->user, false);
	if (sheet->partition) {
		fputc('|', sheet->out);
		save_cell(sheet->out, 0, assoc->partition, false);
	}
}

static void sshare_row(const struct sheet *sheet, int index, int depth)
{
	const struct assoc *assoc = &sheet->model->assocs[index];
	FILE *out = sheet->out;

	if (!assoc->recorded)
		return;
	save_names(sheet, assoc, depth);
	if (sheet->shares)
		save_shares(out, assoc, "");
	for (size_t i = 0; i < FIGURES; i++)
		if (sheet->figure[i]) {
			fputc('|', out);
			save_figure(out, figure_at(assoc->recorded, i));
		}
	if (sheet->tres) {
		fputc('|', out);
		save_tres(out, sheet->model, &assoc->tres_usage,
			  1 / MINUTE_SECS);
		if (assoc->tres_usage.count && !assoc->tres_usage.complete)
			fputs(",+", out);
	}
	fputc('\n', out);
}

static void pbsfs_row(const struct sheet *sheet, int index, int depth)
{
	const struct assoc *assoc = &sheet->model->assocs[index];
	const char *name = assoc->user ? assoc->user : assoc->account;

	if (assoc->recorded)
		fprintf(sheet->out,
			"%-10s: Grp: %-5d cgrp: %-5d Shares: %-6.0f Usage: "
			"%-6.0f Perc: %6.3f%%\n",
			depth ? name : "TREEROOT", assoc->parent, index,
			depth ? assoc->shares : -1, assoc->usage,
			100 * assoc->recorded->norm_shares.value);
}

static void assoc_row(const struct sheet *sheet, int index, int depth)
{
	const struct assoc *assoc = &sheet->model->assocs[index];

	if (!strcmp(assoc->account, UNSHOWN_ACCOUNT))
		return;
	save_names(sheet, assoc, 0);
	fputc('|', sheet->out);
	if (depth && !assoc->user)
		save_cell(sheet->out, 0,
			  sheet->model->assocs[assoc->parent].account, false);
	save_shares(sheet->out, assoc, "N/A");
	if (sheet->priority)
		fprintf(sheet->out, isnan(assoc->priority) ? "|N/A" : "|%.0f",
			assoc->priority);
	fputc('\n', sheet->out);
}

/* Depth first, which the model's order need not be. */
static int walk(const struct sheet *sheet)
{
	const struct model *model = sheet->model;
	struct {
		int child, sibling; /* 0 for none */
	} *links = array_create(model->assoc_count, sizeof(*links));
	int depth = 0, at = 0;

	if (!links)
		return -1;
	for (size_t i = model->assoc_count; i-- > 1;) {
		links[i].sibling = links[model->assocs[i].parent].child;
		links[model->assocs[i].parent].child = (int)i;
	}
	do {
		sheet->row(sheet, at, depth);
		if (links[at].child) {
			at = links[at].child;
			depth++;
			continue;
		}
		for (; at && !links[at].sibling; depth--)
			at = model->assocs[at].parent;
		at = links[at].sibling;
	} while (at);
	free(links);
	return 0;
}

static struct sheet survey(FILE *out, const struct snapshot *snapshot)
{
	const struct model *model = snapshot->model;
	struct sheet sheet = { out, model, snapshot->shows & SHOWS_PARTITIONS };

	for (size_t i = 0; i < model->assoc_count; i++) {
		const struct assoc *assoc = &model->assocs[i];

		sheet.partition |= assoc->partition != NULL;
		sheet.shares |= !isnan(assoc->shares);
		sheet.tres |= assoc->tres_usage.count > 0;
		for (size_t f = 0; assoc->recorded && f < FIGURES; f++)
			sheet.figure[f] |=
				!isnan(figure_at(assoc->recorded, f)->value);
	}
	return sheet;
}

int save_sshare(FILE *out, const struct snapshot *snapshot)
{
	static const char *const headings[2][FIGURES + 1] = {
		{ "NormShares", "RawUsage", "NormUsage", "EffectvUsage",
		  "FairShare", "LevelFS", "RawShares" },
		{ "Norm Shares", "Raw Usage", "Norm Usage", "Effectv Usage",
		  "FairShare", "Level FS", "Raw Shares" },
	};
	const char *const *heading =
		headings[!!(snapshot->shows & SHOWS_OLD_HEADERS)];
	struct sheet sheet = survey(out, snapshot);

	sheet.row = snapshot->seen & SEEN_PBS ? pbsfs_row : sshare_row;
	if (!(snapshot->seen & (SEEN_SSHARE | SEEN_PBS)) ||
	    !sheet.model->assoc_count)
		return 0;
	if (sheet.row == pbsfs_row)
		return walk(&sheet);
	sheet.figure[FIGURES - 2] |= !!(snapshot->shows & SHOWS_FAIRSHARE);
	sheet.figure[FIGURES - 1] |= !!(snapshot->shows & SHOWS_LEVEL_FS);
	fprintf(out, "Account|User%s", sheet.partition ? "|Partition" : "");
	if (sheet.shares)
		fprintf(out, "|%s", heading[FIGURES]);
	for (size_t i = 0; i < FIGURES; i++)
		if (sheet.figure[i])
			fprintf(out, "|%s", heading[i]);
	fputs(sheet.tres ? "|GrpTRESRaw\n" : "\n", out);
	return walk(&sheet);
}

int save_assocs(FILE *out, const struct snapshot *snapshot)
{
	struct sheet sheet = survey(out, snapshot);

	if (!(snapshot->seen & SEEN_ASSOCS) || !sheet.model->assoc_count)
		return 0;
	sheet.row = assoc_row;
	for (size_t i = 0; i < sheet.model->assoc_count; i++)
		sheet.priority |= !isnan(sheet.model->assocs[i].priority);
	fprintf(out, "Account|User%s|ParentName|Share%s\n",
		sheet.partition ? "|Partition" : "",
		sheet.priority ? "|Priority" : "");
	return walk(&sheet);
}
