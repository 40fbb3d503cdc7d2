#include "config.h"

#include "render/output/text.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The length of the UTF-8 character at p, or 0 if it is not a valid one. */
static size_t decode(const unsigned char *p, uint32_t *code)
{
	static const uint32_t least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	size_t length = *p < 0x80   ? 1
			: *p < 0xc0 ? 0
			: *p < 0xe0 ? 2
			: *p < 0xf0 ? 3
			: *p < 0xf8 ? 4
				    : 0;

	*code = length > 1 ? *p & (0x7fU >> length) : *p;
	for (size_t i = 1; i < length; i++) {
		if ((p[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (p[i] & 0x3fU);
	}
	if (*code < least[length] || *code > 0x10ffff ||
	    (*code >= 0xd800 && *code < 0xe000))
		return 0;
	return length;
}

static bool is_harmless(uint32_t code)
{
	return code >= 0x20 && !(code >= 0x7f && code < 0xa0) &&
	       code != 0x200e && code != 0x200f &&
	       !(code >= 0x2028 && code <= 0x202e) &&
	       !(code >= 0x2066 && code <= 0x2069);
}

bool text_is_plain(const char *text)
{
	while (*text >= ' ' && *text <= '~')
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
	for (const unsigned char *p = (const unsigned char *)text; *p;) {
		uint32_t code;
		size_t length = decode(p, &code);

		if (length && is_harmless(code)) {
			out = mempcpy(out, p, length);
			p += length;
		} else {
			out += snprintf(out, 5, "\\x%02x", *p++);
		}
	}
	*out = '\0';
	return clean;
}

char *text_format(const char *format, va_list args)
{
	char *text;

	if (vasprintf(&text, format, args) < 0)
		return NULL;

	char *clean = text_clean(text);
	free(text);
	return clean;
}
