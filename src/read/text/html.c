#include "config.h"

#include "read/text/html.h"

#include <ctype.h>
#include <libxml/HTMLparser.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define TAG_MAX 1024

/* libxml2 would decode the bytes above ASCII. They cross it as the private
 * characters U+F780 to U+F7FF, whose UTF-8 begins with EF 9E or EF 9F. */
#define PRIVATE_BASE 0xf700

/* The name of the HTML tag whose < is at text, or NULL. Only those that lay
 * text out count: the others would hide it. */
static const char *tag_name(const char *text)
{
	const htmlElemDesc *element;
	char name[16];
	size_t length = 0;

	text += 1 + (text[1] == '/');
	while (length + 1 < sizeof(name) && isalnum((unsigned char)*text))
		name[length++] = *text++;
	name[length] = '\0';
	if (!*text || !strchr(" />", *text) ||
	    !memchr(text, '>', strnlen(text, TAG_MAX)))
		return NULL;
	element = htmlTagLookup((const xmlChar *)name);
	if (!element || (element->empty && strcasecmp(name, "br") != 0) ||
	    !strcasecmp(name, "script") || !strcasecmp(name, "style"))
		return NULL;
	return element->name;
}

static bool is_entity(const char *text)
{
	text += 1 + (text[1] == '#');
	if (!isalnum((unsigned char)*text))
		return false;
	while (isalnum((unsigned char)*text))
		text++;
	return *text == ';';
}

bool html_is_in(const char *line)
{
	for (; (line = strpbrk(line, "<&")); line++)
		if (*line == '<' ? tag_name(line) != NULL : is_entity(line))
			return true;
	return false;
}

bool html_row_is_open(const char *line, bool was_open)
{
	for (; (line = strchr(line, '<')); line++) {
		const char *name = tag_name(line);

		if (name && (!strcmp(name, "tr") || !strcmp(name, "table")))
			was_open = name[1] == 'r' && line[1] != '/';
	}
	return was_open;
}

static htmlDocPtr parse(const char *html)
{
	htmlDocPtr document = NULL;
	char *ascii = NULL;
	size_t length;
	FILE *out = open_memstream(&ascii, &length);

	if (!out)
		return NULL;
	/* Blocks that began on an earlier line may end on this one. */
	fputs("<div><pre>", out);
	for (; *html; html++)
		if (*html & 0x80)
			fprintf(out, "&#%d;",
				PRIVATE_BASE + (unsigned char)*html);
		else if (*html == '<' && !tag_name(html))
			fputs("&lt;", out);
		else
			fputc(*html, out);
	if (fclose(out) == 0 && length < INT_MAX)
		document = htmlReadMemory(ascii, (int)length, NULL, "UTF-8",
					  HTML_PARSE_NOERROR | XML_PARSE_HUGE |
						  HTML_PARSE_NOWARNING |
						  HTML_PARSE_NONET);
	free(ascii);
	return document;
}

struct page {
	FILE *out;
	bool in_line; /* something stands on the last line */
	size_t cells; /* how many are open */
};

static bool is_named(const xmlNode *node, const char *name)
{
	return node->name && !strcmp((const char *)node->name, name);
}

static void write_text(struct page *page, const xmlChar *text)
{
	for (; text && *text; text++) {
		page->in_line = true;
		if (text[0] == 0xef && (text[1] & 0xfe) == 0x9e && text[2]) {
			fputc((text[1] & 3) << 6 | (text[2] & 0x3f), page->out);
			text += 2;
		} else {
			fputc(*text, page->out);
		}
	}
}

static void visit(struct page *page, const xmlNode *node, bool leaving)
{
	const htmlElemDesc *element = node->type == XML_ELEMENT_NODE
					      ? htmlTagLookup(node->name)
					      : NULL;

	if (node->type == XML_TEXT_NODE && !leaving &&
	    !is_named(node->parent, "tr"))
		write_text(page, node->content);
	if (is_named(node, "td") || is_named(node, "th")) {
		page->cells += leaving ? -1 : 1;
		write_text(page, (const xmlChar *)(leaving ? "|" : ""));
	} else if (element && !page->cells &&
		   (is_named(node, "br")
			    ? leaving
			    : !element->isinline && page->in_line)) {
		fputc('\n', page->out);
		page->in_line = false;
	}
}

static void walk(struct page *page, const xmlNode *root)
{
	for (const xmlNode *node = root; node;) {
		visit(page, node, false);
		if (node->children) {
			node = node->children;
			continue;
		}
		for (;; node = node->parent) {
			visit(page, node, true);
			if (node == root || node->next)
				break;
		}
		node = node == root ? NULL : node->next;
	}
}

char *html_to_text(const char *html)
{
	htmlDocPtr document = parse(html);
	char *text = NULL;
	size_t length = 0;
	struct page page = { document ? open_memstream(&text, &length) : NULL };

	if (page.out)
		walk(&page, (const xmlNode *)document);
	xmlFreeDoc(document);
	if (page.out && fclose(page.out) != 0) {
		free(text);
		return NULL;
	}
	if (length && text[length - 1] == '\n')
		text[length - 1] = '\0';
	return text;
}
