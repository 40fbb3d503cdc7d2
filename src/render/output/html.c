#include "config.h"

#include "render/output/html.h"

#include <limits.h>
#include <stdlib.h>

#include "render/output/text.h"

/* Takes over clean, which is NULL if memory ran out. */
static void escape(struct output *out, char *clean)
{
	static const char *const entities[UCHAR_MAX + 1] = {
		['&'] = "&amp;",  ['<'] = "&lt;",   ['>'] = "&gt;",
		['"'] = "&quot;", ['\''] = "&#39;",
	};

	if (!clean) {
		out->failed = true;
		return;
	}
	for (const char *c = clean; *c; c++)
		if (entities[(unsigned char)*c])
			fputs(entities[(unsigned char)*c], out->stream);
		else
			fputc(*c, out->stream);
	free(clean);
}

void html_text(struct output *out, const char *text)
{
	if (text)
		escape(out, text_clean(text));
}

void html_velement(struct output *out, const char *open, const char *close,
		   const char *format, va_list args)
{
	fputs(open, out->stream);
	escape(out, text_format_clean(format, args));
	fputs(close, out->stream);
}

void html_element(struct output *out, const char *open, const char *close,
		  const char *format, ...)
{
	va_list args;

	va_start(args, format);
	html_velement(out, open, close, format, args);
	va_end(args);
}

const char *html_tone_class(enum tone tone)
{
	static const char *const classes[] = { [TONE_GOOD] = "good",
					       [TONE_WARNING] = "warning",
					       [TONE_BAD] = "bad" };

	return classes[tone];
}

void html_table_begin(struct output *out, const struct table_column *columns,
		      size_t count)
{
	fputs("<div class=\"wide\"><table><thead><tr>", out->stream);
	for (size_t i = 0; i < count; i++)
		if (!columns[i].hidden)
			html_element(out,
				     columns[i].kind == COLUMN_NUMBER
					     ? "<th class=\"n\">"
					     : "<th>",
				     "</th>", "%s", columns[i].name);
	fputs("</tr></thead><tbody>\n", out->stream);
}

void html_table_cell(struct output *out, enum column_kind kind, size_t depth,
		     const char *class, const char *text)
{
	fputs("<td", out->stream);
	if (class)
		fprintf(out->stream, " class=\"%s%s\"",
			kind == COLUMN_NUMBER ? "n " : "", class);
	else if (kind == COLUMN_NUMBER)
		fputs(" class=\"n\"", out->stream);
	if (kind == COLUMN_TREE && depth > 0)
		fprintf(out->stream, " style=\"padding-left:%zurem\"",
			1 + depth);
	fputc('>', out->stream);
	html_text(out, text);
	fputs("</td>", out->stream);
}

void html_table_end(struct output *out)
{
	fputs("</tbody></table></div>\n", out->stream);
}
