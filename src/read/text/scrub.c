#include "config.h"

#include "read/text/scrub.h"

#include <string.h>

#include "util/array.h"

#define DROPPED 0

/* Characters in UTF-8: their first bytes, and the range of the last. */
static const struct {
	const char *start;
	unsigned char first, last;
	char plain;
} stand_ins[] = {
	{ "", 0x0a, 0x0d, DROPPED },
	{ "", 0x1a, 0x1a, DROPPED },
	{ "", 0x00, 0x1f, '?' },
	{ "", 0x7f, 0x7f, '?' },
	{ "\xc2", 0x80, 0x9f, '?' },
	{ "\xc2", 0xa0, 0xa0, ' ' },
	{ "\xc2", 0xad, 0xad, DROPPED },     /* soft hyphen */
	{ "\xe2\x80", 0x80, 0x8a, ' ' },     /* spaces of all widths */
	{ "\xe2\x80", 0x8b, 0x8f, DROPPED }, /* and of none */
	{ "\xe2\x80", 0x90, 0x95, '-' },
	{ "\xe2\x80", 0x98, 0x99, '\'' },
	{ "\xe2\x80", 0x9c, 0x9d, '"' },
	{ "\xe2\x80", 0xaa, 0xae, DROPPED }, /* direction of writing */
	{ "\xe2\x80", 0xa8, 0xaf, ' ' },
	{ "\xe2\x81", 0xa0, 0xa9, DROPPED },
	{ "\xe2\x88", 0x92, 0x92, '-' },
	{ "\xe2\x94", 0x82, 0x83, '|' }, /* box drawing */
	{ "\xe2\x94", 0x80, 0xbf, '-' },
	{ "\xe2\x95", 0x80, 0xbf, '-' },
	{ "\xe3\x80", 0x80, 0x80, ' ' },
	{ "\xef\xbb", 0xbf, 0xbf, DROPPED }, /* byte order mark */
};

/* The length of a terminal's colour or cursor code at text, or 0. */
static size_t escape_length(const char *text)
{
	size_t i;

	if (text[0] != '\033' || text[1] != '[')
		return 0;
	i = 2 + strspn(text + 2, "0123456789:;<=>?");
	return text[i] >= '@' && text[i] <= '~' ? i + 1 : 0;
}

/* Returns the bytes that *plain stands for. */
static size_t replace(const char *text, char *plain)
{
	size_t escape = escape_length(text);

	*plain = DROPPED;
	if (escape)
		return escape;
	for (size_t i = 0; i < COUNT_OF(stand_ins); i++) {
		size_t size = strlen(stand_ins[i].start);

		if (!strncmp(text, stand_ins[i].start, size) &&
		    (unsigned char)text[size] >= stand_ins[i].first &&
		    (unsigned char)text[size] <= stand_ins[i].last) {
			*plain = stand_ins[i].plain;
			return size + 1;
		}
	}
	*plain = *text;
	return 1;
}

size_t scrub_text(char *text, size_t length)
{
	size_t size = 0;

	text[length] = '\0';
	/* Most lines need no change, and are only read. */
	while ((unsigned char)(text[size] - ' ') <= '~' - ' ')
		size++;
	for (size_t i = size; i < length;) {
		char plain = text[i];

		if ((plain >= ' ' && plain <= '~') || plain == '\t')
			i++;
		else
			i += replace(text + i, &plain);
		if (plain != DROPPED)
			text[size++] = plain;
	}
	text[size] = '\0';
	return size;
}
