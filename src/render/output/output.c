#include "config.h"

#include "render/output/output.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "render/output/html.h"
#include "render/output/text.h"

#define WIDTH 79

struct layout {
	const char *first, *later; /* what starts each line */
	bool wraps;
	const char *open, *close; /* the markup in a page */
};

static void wrap(FILE *stream, const char *text, const struct layout *layout)
{
	size_t column = strlen(layout->first);
	bool empty = true;

	fputs(layout->first, stream);
	while (*(text += strspn(text, " "))) {
		size_t length =
			layout->wraps ? strcspn(text, " ") : strlen(text);
		size_t width = text_width(text, length);

		if (!empty && column + 1 + width > WIDTH) {
			fprintf(stream, "\n%s", layout->later);
			column = strlen(layout->later);
		} else if (!empty) {
			fputc(' ', stream);
			column++;
		}
		fwrite(text, 1, length, stream);
		column += width;
		text += length;
		empty = false;
	}
	fputc('\n', stream);
}

PRINTF_LIKE(3, 0)
static void put(struct output *out, const struct layout *layout,
		const char *format, va_list args)
{
	if (out->format != FORMAT_TEXT)
		return;
	if (out->html) {
		html_velement(out, layout->open, layout->close, format, args);
		return;
	}

	char *text = text_format_clean(format, args);
	if (text)
		wrap(out->stream, text, layout);
	out->failed |= !text;
	out->started = true;
	free(text);
}

void output_complain(const char *text)
{
	char *clean = text_clean(text);

	fprintf(stderr, "sticket: %s\n", clean ? clean : "out of memory");
	free(clean);
}

void output_break(struct output *out)
{
	if (out->started)
		fputc('\n', out->stream);
	out->started = true;
}

void output_paragraph(struct output *out, const char *format, ...)
{
	va_list args;

	if (out->format == FORMAT_TEXT)
		output_break(out);
	va_start(args, format);
	put(out, &(struct layout){ "", "", true, "<p>", "</p>\n" }, format,
	    args);
	va_end(args);
}

void output_heading(struct output *out, enum tone tone, const char *format, ...)
{
	static const char *const colours[] = { [TONE_GOOD] = "\033[1;32m",
					       [TONE_WARNING] = "\033[1;33m",
					       [TONE_BAD] = "\033[1;31m" };
	va_list args;

	if (out->format != FORMAT_TEXT)
		return;
	output_break(out);
	if (out->colour)
		fputs(colours[tone], out->stream);
	va_start(args, format);
	put(out, &(struct layout){ "", "", false, "<h3>", "</h3>\n" }, format,
	    args);
	va_end(args);
	if (out->colour)
		fputs("\033[0m", out->stream);
}

void output_item(struct output *out, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	put(out,
	    &(struct layout){ "- ", "  ", true, "<p class=\"item\">",
			      "</p>\n" },
	    format, args);
	va_end(args);
}

void output_literal(struct output *out, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	put(out, &(struct layout){ "    ", "", false, "<pre>", "</pre>\n" },
	    format, args);
	va_end(args);
}
