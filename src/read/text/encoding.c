#include "config.h"

#include "read/text/encoding.h"

#include <string.h>

#include "util/array.h"

#define ESCAPE 0x1b
#define DROPPED 0

static const struct {
	const char *magic, *kind;
} binary_kinds[] = {
	{ "PK\003\004", "a zip file or a workbook (save it as CSV)" },
	{ "\320\317\021\340", "an office document (save it as text or CSV)" },
	{ "%PDF-", "a PDF file" },
	{ "\3757zXZ", "an xz file (only gzip is unpacked)" },
	{ "BZh91AY", "a bzip2 file (only gzip is unpacked)" },
	{ "\050\265\057\375", "a zstd file (only gzip is unpacked)" },
};

/* What word processors and terminals put in place of ASCII. */
static const struct {
	uint32_t first, last;
	char plain;
} stand_ins[] = {
	{ 0x00, 0x08, '?' },         { 0x0a, 0x0d, DROPPED },
	{ 0x0e, 0x19, '?' },         { 0x1a, 0x1a, DROPPED },
	{ 0x1b, 0x1f, '?' },         { 0x7f, 0x9f, '?' },
	{ 0xa0, 0xa0, ' ' },         { 0xad, 0xad, DROPPED },
	{ 0x2000, 0x200a, ' ' },     { 0x200b, 0x200f, DROPPED },
	{ 0x2010, 0x2015, '-' },     { 0x2018, 0x2019, '\'' },
	{ 0x201c, 0x201d, '"' },     { 0x2028, 0x2029, ' ' },
	{ 0x202a, 0x202e, DROPPED }, { 0x202f, 0x202f, ' ' },
	{ 0x2060, 0x2069, DROPPED }, { 0x2212, 0x2212, '-' },
	{ 0x2502, 0x2503, '|' },     { 0x2500, 0x257f, '-' },
	{ 0x3000, 0x3000, ' ' },     { 0xd800, 0xdfff, '?' },
	{ 0xfeff, 0xfeff, DROPPED },
};

static const char *binary_kind(const unsigned char *bytes, size_t length)
{
	for (size_t i = 0; i < COUNT_OF(binary_kinds); i++) {
		size_t size = strlen(binary_kinds[i].magic);

		if (length >= size &&
		    !memcmp(bytes, binary_kinds[i].magic, size))
			return binary_kinds[i].kind;
	}
	return NULL;
}

struct encoding encoding_detect(const unsigned char *bytes, size_t length)
{
	struct encoding encoding = { .binary = binary_kind(bytes, length) };
	size_t zeros[2] = { 0, 0 };
	unsigned mark = length >= 2 ? (unsigned)bytes[0] << 8 | bytes[1] : 0;

	if (length > 1024)
		length = 1024;
	for (size_t i = 0; i < length; i++)
		zeros[i % 2] += !bytes[i];
	if (mark == 0xfffe || (zeros[1] > length / 4 && !zeros[0]))
		encoding.kind = ENCODING_UTF16_LE;
	else if (mark == 0xfeff || (zeros[0] > length / 4 && !zeros[1]))
		encoding.kind = ENCODING_UTF16_BE;
	else if (!encoding.binary && zeros[0] + zeros[1] > length / 64)
		encoding.binary = "binary data";
	return encoding;
}

static size_t put_utf8(uint32_t code, char *out)
{
	static const unsigned char lead[] = { 0, 0, 0xc0, 0xe0, 0xf0 };
	size_t size = 1 + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

	for (size_t i = size - 1; i > 0; i--, code >>= 6)
		out[i] = (char)(0x80 | (code & 0x3f));
	out[0] = (char)(lead[size] | code);
	return size;
}

size_t encoding_from_utf16(struct encoding *encoding,
			   const unsigned char *bytes, size_t length, char *out)
{
	size_t low = encoding->kind == ENCODING_UTF16_BE, size = 0;

	for (size_t i = 0; i + 1 < length; i += 2) {
		uint32_t unit =
			(uint32_t)bytes[i + 1 - low] << 8 | bytes[i + low];

		if ((unit & 0xfc00) == 0xd800) {
			encoding->high = unit;
			continue;
		}
		if ((unit & 0xfc00) == 0xdc00 && encoding->high)
			unit = 0x10000 + ((encoding->high & 0x3ff) << 10) +
			       (unit & 0x3ff);
		encoding->high = 0;
		size += put_utf8(unit, out + size);
	}
	return size;
}

bool encoding_is_plain(const char *text, size_t length)
{
	const uint64_t ones = UINT64_MAX / 255;
	uint64_t odd = 0, word;
	size_t i = 0;

	/* Eight at a time: a byte outside 0x20..0x7e sets a top bit. */
	for (; i + sizeof(word) <= length; i += sizeof(word)) {
		memcpy(&word, text + i, sizeof(word));
		odd |= word | (word - ones * 0x20) | (word + ones);
	}
	for (; i < length; i++)
		if (text[i] < ' ' || text[i] > '~')
			return false;
	return !(odd & ones * 0x80);
}

static uint32_t from_windows(unsigned char byte)
{
	if (byte == 0x91 || byte == 0x92)
		return '\'';
	if (byte == 0x93 || byte == 0x94)
		return '"';
	if (byte == 0x96 || byte == 0x97)
		return '-';
	return byte;
}

/* Returns the bytes that the character takes. */
static size_t get_character(const unsigned char *bytes, size_t length,
			    uint32_t *code)
{
	static const uint32_t least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	size_t size =
		1 + (*bytes >= 0xc0) + (*bytes >= 0xe0) + (*bytes >= 0xf0);
	uint32_t value = *bytes & (0xffU >> size);

	*code = from_windows(*bytes);
	if (size == 1 || size > length)
		return 1;
	for (size_t i = 1; i < size; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 1;
		value = value << 6 | (bytes[i] & 0x3f);
	}
	if (value < least[size] || value > 0x10ffff)
		return 1;
	*code = value;
	return size;
}

/* The length of a terminal's colour or cursor code at bytes, or 0. */
static size_t escape_length(const unsigned char *bytes, size_t length)
{
	size_t i = 2;

	if (length < 3 || bytes[0] != ESCAPE || bytes[1] != '[')
		return 0;
	while (i < length && bytes[i] >= '0' && bytes[i] <= '?')
		i++;
	return i < length && bytes[i] >= '@' && bytes[i] <= '~' ? i + 1 : 0;
}

static size_t put_plain(uint32_t code, char *out)
{
	for (size_t i = 0; i < COUNT_OF(stand_ins); i++)
		if (code >= stand_ins[i].first && code <= stand_ins[i].last) {
			*out = stand_ins[i].plain;
			return *out != DROPPED;
		}
	return put_utf8(code, out);
}

size_t encoding_scrub(const char *text, size_t length, char *out)
{
	const unsigned char *bytes = (const unsigned char *)text;
	size_t size = 0, i = 0;

	while (i < length) {
		size_t skipped;
		uint32_t code;

		if ((bytes[i] >= ' ' && bytes[i] <= '~') || bytes[i] == '\t') {
			out[size++] = text[i++];
			continue;
		}
		skipped = escape_length(bytes + i, length - i);
		i += skipped;
		if (skipped)
			continue;
		i += get_character(bytes + i, length - i, &code);
		size += put_plain(code, out + size);
	}
	return size;
}
