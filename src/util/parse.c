#include "config.h"

#include "util/parse.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DIGITS_KEPT 40

/* A number as digits times a power of ten. */
struct decimal {
	char digits[DIGITS_KEPT + 32];
	size_t count;
	long exponent;
	uint64_t whole; /* the digits' value, while they are few */
	bool seen;
};

static bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static const char *take_digits(const char *p, bool fraction, struct decimal *d)
{
	for (; is_digit(*p); p++) {
		d->seen = true;
		if (d->count == DIGITS_KEPT) {
			d->exponent += !fraction;
			continue;
		}
		d->exponent -= fraction;
		if (d->count || *p != '0')
			d->digits[d->count++] = *p;
		d->whole = d->whole * 10 + (uint64_t)(*p - '0');
	}
	return p;
}

static const char *take_exponent(const char *p, struct decimal *d)
{
	long power = 0;

	if (*p != 'e' && *p != 'E')
		return p;

	const char *q = p + 1 + (p[1] == '+' || p[1] == '-');
	if (!is_digit(*q))
		return p;
	for (; is_digit(*q); q++)
		if (power < 100000)
			power = power * 10 + (*q - '0');
	d->exponent += p[1] == '-' ? -power : power;
	return q;
}

static double decimal_value(struct decimal *d)
{
	static const double tens[] = { 1,   1e1, 1e2, 1e3, 1e4,
				       1e5, 1e6, 1e7, 1e8, 1e9 };

	if (!d->count)
		return 0;
	/* Both operands are exact, so the quotient is correctly rounded. */
	if (d->count <= 15 && d->exponent <= 0 && d->exponent >= -9)
		return (double)d->whole / tens[-d->exponent];
	/* Without a decimal point, strtod() reads the same in every locale. */
	snprintf(d->digits + d->count, sizeof(d->digits) - d->count, "e%ld",
		 d->exponent);
	return strtod(d->digits, NULL);
}

size_t parse_number_prefix(const char *text, double *value)
{
	struct decimal d = { .count = 0 };
	const char *p = text + (*text == '+' || *text == '-');

	p = take_digits(p, false, &d);
	if (*p == '.')
		p = take_digits(p + 1, true, &d);
	if (!d.seen)
		return 0;
	p = take_exponent(p, &d);
	*value = *text == '-' ? -decimal_value(&d) : decimal_value(&d);
	return (size_t)(p - text);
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
		*secs = days * 86400 + field[0] * 3600 + field[1] * 60 +
			field[2];
	else
		*secs = field[0] * 60 + field[1];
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
	const char *start = *cursor + strspn(*cursor, ", \t");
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
