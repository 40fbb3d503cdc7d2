#include "config.h"

#include "render/output/text.h"

#include <ctype.h>
#include <langinfo.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

static bool terminal_is_utf8;

void text_begin(void)
{
	setlocale(LC_CTYPE, "");
	terminal_is_utf8 = strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
	setlocale(LC_CTYPE, "C.UTF-8");
}

bool text_terminal_is_utf8(void)
{
	return terminal_is_utf8;
}

/* A backslash must be escaped where it would read as the start of an escape. */
static bool reads_as_escape(const char *text)
{
	return text[0] == '\\' && text[1] == 'x' &&
	       isxdigit((unsigned char)text[2]) &&
	       isxdigit((unsigned char)text[3]);
}

static bool reorders_text(wchar_t code)
{
	return code == 0x200e || code == 0x200f ||
	       (code >= 0x202a && code <= 0x202e) ||
	       (code >= 0x2066 && code <= 0x2069);
}

/* The bytes of the first character; 0 if its first byte is to be escaped. */
static size_t printable_length(const char *text, wchar_t *code)
{
	size_t length = mbrtowc(code, text, MB_CUR_MAX, &(mbstate_t){ 0 });

	if (length > MB_CUR_MAX || !iswprint((wint_t)*code) ||
	    reorders_text(*code) || reads_as_escape(text))
		return 0;
	return length;
}

bool text_is_plain(const char *text)
{
	while (*text >= ' ' && *text <= '~' && *text != '\\')
		text++;
	return !*text;
}

char *text_clean(const char *text)
{
	if (text_is_plain(text))
		return strdup(text);

	char *clean = malloc(4 * strlen(text) + 1), *out = clean;
	if (!clean)
		return NULL;
	while (*text) {
		size_t length = printable_length(text, &(wchar_t){ 0 });

		if (length)
			out = mempcpy(out, text, length);
		else
			out += snprintf(out, 5, "\\x%02x", *text & 0xff);
		text += length ? length : 1;
	}
	*out = '\0';
	return clean;
}

char *text_format(const char *format, va_list args)
{
	char *text;

	return vasprintf(&text, format, args) < 0 ? NULL : text;
}

char *text_format_clean(const char *format, va_list args)
{
	char *text = text_format(format, args);
	char *clean = text ? text_clean(text) : NULL;

	free(text);
	return clean;
}

size_t text_width(const char *text, size_t length)
{
	size_t width = 0;

	for (size_t at = 0; at < length && text[at];) {
		wchar_t code;
		size_t step = printable_length(text + at, &code);

		width += step               ? (size_t)wcwidth(code)
			 : text[at] == '\\' ? 1
					    : 4;
		at += step ? step : 1;
	}
	return width;
}

const char *text_skip(const char *text, size_t width)
{
	for (size_t passed = 0; *text && passed < width;) {
		size_t step = printable_length(text, &(wchar_t){ 0 });

		passed += text_width(text, 1);
		text += step ? step : 1;
	}
	return text;
}
