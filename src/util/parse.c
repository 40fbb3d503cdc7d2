#include "config.h"

#include "util/parse.h"

#include <ctype.h>
#include <locale.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "util/units.h"

size_t parse_number_prefix(const char *text, double *value)
{
	const char *digits = text + (*text == '+' || *text == '-');
	char *end;

	/* strtod_l() also takes blanks, "inf", "nan" and hexadecimal. */
	if (!isdigit((unsigned char)digits[*digits == '.']))
		return 0;
	if (digits[0] == '0' && (digits[1] == 'x' || digits[1] == 'X')) {
		*value = 0;
		return (size_t)(digits + 1 - text);
	}

	/* The C locale is built in: this neither allocates nor fails. */
	locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
	*value = strtod_l(text, &end, plain);
	freelocale(plain);
	return (size_t)(end - text);
}

int parse_number(const char *text, double *value)
{
	double number;
	size_t length = parse_number_prefix(text, &number);

	if (!length || text[length] || !isfinite(number))
		return -1;
	*value = number;
	return 0;
}

static bool take_field(const char **cursor, double *value)
{
	size_t length = strspn(*cursor, "0123456789");

	*value = 0;
	for (size_t i = 0; i < length; i++)
		*value = *value * 10 + *(*cursor)++ - '0';
	return length >= 1 && length <= 12;
}

int parse_duration(const char *text, double *secs)
{
	double field[3] = { 0 }, days = 0;
	bool has_days = strchr(text, '-');
	size_t count = 0;

	if (!strcasecmp(text, "UNLIMITED") || !strcasecmp(text, "INFINITE")) {
		*secs = INFINITY;
		return 0;
	}
	if (has_days && (!take_field(&text, &days) || *text++ != '-'))
		return -1;
	for (;; text++) {
		if (count == 3 || !take_field(&text, &field[count++]))
			return -1;
		if (*text != ':')
			break;
	}
	if (*text)
		return -1;
	if (has_days || count == 3)
		*secs = days * DAY_SECS + field[0] * HOUR_SECS +
			field[1] * MINUTE_SECS + field[2];
	else
		*secs = field[0] * MINUTE_SECS + field[1];
	return 0;
}

char *format_duration(double secs, char buffer[DURATION_TEXT_MAX])
{
	if (!(secs < 1e15)) {
		snprintf(buffer, DURATION_TEXT_MAX, "%s",
			 isnan(secs) ? "unknown" : "UNLIMITED");
		return buffer;
	}

	unsigned long long whole =
		secs > 0 ? (unsigned long long)round(secs) : 0;
	int used = 0;
	if (whole >= 86400)
		used = snprintf(buffer, DURATION_TEXT_MAX, "%llu-",
				whole / 86400);
	snprintf(buffer + used, DURATION_TEXT_MAX - (size_t)used,
		 "%02llu:%02llu:%02llu", whole / 3600 % 24, whole / 60 % 60,
		 whole % 60);
	return buffer;
}

int parse_list_item(const char **cursor, char *item, size_t size)
{
	const char *start = *cursor + strspn(*cursor, "," BLANKS);
	size_t length = strcspn(start, ",");

	*cursor = start + length;
	while (length &&
	       (start[length - 1] == ' ' || start[length - 1] == '\t'))
		length--;
	if (length >= size)
		return -1;
	memcpy(item, start, length);
	item[length] = '\0';
	return length > 0;
}
