/* From the bytes that people save to plain UTF-8. */
#ifndef READ_TEXT_ENCODING_H
#define READ_TEXT_ENCODING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* No function here writes more than this many bytes for each that it reads. */
#define ENCODING_GROWTH 3

enum encoding_kind {
	ENCODING_BYTES,
	ENCODING_UTF16_LE,
	ENCODING_UTF16_BE
};

struct encoding {
	enum encoding_kind kind;
	const char *binary; /* what the data is, if not text */
	uint32_t high;      /* half of a surrogate pair, between two calls */
};

/* Judge by the first bytes of an input. */
struct encoding encoding_detect(const unsigned char *bytes, size_t length);

/* Convert an even number of bytes of UTF-16. Returns the bytes written. */
size_t encoding_from_utf16(struct encoding *encoding,
			   const unsigned char *bytes, size_t length,
			   char *out);

/* Whether there is nothing but printable ASCII. */
bool encoding_is_plain(const char *text, size_t length);

/* Copy a line as input_line() promises it. Bytes that are not UTF-8 are taken
 * as Windows-1252. Returns the bytes written. */
size_t encoding_scrub(const char *text, size_t length, char *out);

#endif
