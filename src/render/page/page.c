#include "config.h"

#include "render/page/page.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "render/output/file.h"
#include "render/output/html.h"

#define NESTING_MAX 16

/* Markup that grows in memory. */
struct part {
	struct output out;
	char *bytes;
	size_t length;
};

struct page {
	/* The list of sections ends the head, so that the body can follow. */
	struct part head, body;
	unsigned sections;
	const char *closers[NESTING_MAX];
	size_t depth;
};

static bool part_open(struct part *part)
{
	part->out = (struct output){ .format = FORMAT_TEXT, .html = true };
	part->out.stream = open_memstream(&part->bytes, &part->length);
	return part->out.stream != NULL;
}

/* Brings bytes and length up to date. */
static bool part_is_whole(struct part *part)
{
	return fflush(part->out.stream) == 0 && !ferror(part->out.stream) &&
	       !part->out.failed;
}

static void part_release(struct part *part)
{
	if (part->out.stream)
		fclose(part->out.stream);
	free(part->bytes);
}

static void write_head(struct output *out, const char *title)
{
	/* The policy is a second line of defence behind the escaper. */
	fputs("<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n"
	      "<meta charset=\"utf-8\">\n"
	      "<meta http-equiv=\"Content-Security-Policy\" "
	      "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
	      "<meta name=\"viewport\" content=\"width=device-width\">\n",
	      out->stream);
	html_element(out, "<title>", "</title>\n<style>\n", "%s", title);
	for (const char *const *line = html_style; *line; line++)
		fprintf(out->stream, "%s\n", *line);
	html_element(out, "</style>\n</head>\n<body>\n<h1>", "</h1>\n<nav>\n",
		     "%s", title);
}

struct page *page_create(const char *title, struct diag *err)
{
	struct page *page = calloc(1, sizeof(*page));

	if (!page || !part_open(&page->head) || !part_open(&page->body)) {
		page_destroy(page);
		(void)diag_no_memory(err);
		return NULL;
	}
	write_head(&page->head.out, title);
	return page;
}

void page_destroy(struct page *page)
{
	if (!page)
		return;
	part_release(&page->head);
	part_release(&page->body);
	free(page);
}

int page_save(struct page *page, const char *path, struct diag *err)
{
	FILE *stream = page->head.out.stream;

	while (page->depth > 0)
		page_close(page);
	if (!part_is_whole(&page->body))
		return diag_no_memory(err);
	fputs("</nav>\n<main>\n", stream);
	fwrite(page->body.bytes, 1, page->body.length, stream);
	fputs("</main>\n<footer>Made by sticket " PACKAGE_VERSION ".</footer>\n"
	      "</body>\n</html>\n",
	      stream);
	if (!part_is_whole(&page->head))
		return diag_no_memory(err);
	return file_replace(path, page->head.bytes, page->head.length, err);
}

struct output *page_output(struct page *page)
{
	return &page->body.out;
}

/* Write the caller's formatted text, between two pieces of markup. */
#define ELEMENT(out, open, close, format)                                      \
	do {                                                                   \
		va_list args;                                                  \
		va_start(args, format);                                        \
		html_velement(out, open, close, format, args);                 \
		va_end(args);                                                  \
	} while (0)

void page_section(struct page *page, const char *format, ...)
{
	page->sections++;
	fprintf(page->head.out.stream, "<a href=\"#s%u\">", page->sections);
	ELEMENT(&page->head.out, "", "</a>\n", format);
	fprintf(page->body.out.stream, "<h2 id=\"s%u\">", page->sections);
	ELEMENT(&page->body.out, "", "</h2>\n", format);
}

void page_heading(struct page *page, const char *format, ...)
{
	ELEMENT(&page->body.out, "<h3>", "</h3>\n", format);
}

void page_note(struct page *page, const char *format, ...)
{
	ELEMENT(&page->body.out, "<p class=\"note\">", "</p>\n", format);
}

void page_figure(struct page *page, const char *label, const char *format, ...)
{
	ELEMENT(&page->body.out, "<div class=\"figure\"><b>", "</b>", format);
	html_element(&page->body.out, "", "</div>\n", "%s", label);
}

static void nest(struct page *page, const char *closer)
{
	if (page->depth < NESTING_MAX)
		page->closers[page->depth++] = closer;
	else
		page->body.out.failed = true;
}

void page_box(struct page *page, enum tone tone, const char *format, ...)
{
	fprintf(page->body.out.stream, "<aside class=\"%s\">",
		html_tone_class(tone));
	ELEMENT(&page->body.out, "<b>", "</b>\n", format);
	nest(page, "</aside>\n");
}

void page_fold(struct page *page, const char *format, ...)
{
	ELEMENT(&page->body.out, "<details><summary>", "</summary>\n", format);
	nest(page, "</details>\n");
}

void page_close(struct page *page)
{
	if (page->depth > 0)
		fputs(page->closers[--page->depth], page->body.out.stream);
}
