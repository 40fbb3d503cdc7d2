#include "config.h"

#include "read/table/cell.h"

#include <ctype.h>
#include <math.h>
#include <stdint.h>
#include <string.h>
#include <strings.h>

#include "util/array.h"
#include "util/parse.h"

#define NUMBER_TEXT_MAX 64
#define EXACT_DIGITS 15
#define DIGITS "0123456789"

static bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static bool is_infinity(const char *text)
{
	return !strcasecmp(text, "inf") || !strcasecmp(text, "infinity");
}

bool cell_is_unknown(const char *text)
{
	static const char *const words[] = {
		"Unknown", "None", "N/A", "NA",   "(null)",  "null",
		"nan",     "-nan", "-",   "#N/A", "INVALID", "Partition_Limit",
	};

	if (is_digit(*text))
		return false;
	for (size_t i = 0; *text && i < COUNT_OF(words); i++)
		if (!strcasecmp(text, words[i]))
			return true;
	return !*text;
}

/* Whether it is made like a number; *point says if it has decimals. */
static bool looks_numeric(const char *word, bool *point)
{
	const char *at = word + (*word == '-' || *word == '+');

	*point = false;
	if (!is_digit(*at) && !(*at == '.' && is_digit(at[1])))
		return false;
	while (is_digit(*at))
		at++;
	for (; *at && (is_digit(*at) || strchr(".,'", *at)); at++)
		if (*at == '.' || (*at == ',' && strspn(at + 1, DIGITS) != 3))
			*point = true;
	if ((*at == 'e' || *at == 'E') && at[1]) {
		at += 1 + (at[1] == '-' || at[1] == '+');
		at += strspn(at, DIGITS);
	}
	return !*at && is_digit(at[-1]);
}

bool cell_fits(const char *word, enum cell_type type)
{
	bool point;

	switch (type) {
	case CELL_TEXT:
	case CELL_WORD:
		return true;
	case CELL_ID:
		return is_digit(*word);
	case CELL_WHEN:
		return is_digit(*word) || cell_is_unknown(word) ||
		       !strcmp(word, "UNLIMITED") ||
		       !strncmp(word, "Partition", strlen("Partition"));
	case CELL_TRES:
		return strchr(word, '=') != NULL;
	case CELL_SHARES:
	case CELL_WHOLE:
		if (looks_numeric(word, &point))
			return !point;
		return type == CELL_SHARES && !strcasecmp(word, "parent");
	case CELL_NUMBER:
	case CELL_FRACTION:
		if (looks_numeric(word, &point))
			return point || type == CELL_NUMBER;
		break;
	}
	word += *word == '-';
	return is_infinity(word) || !strcasecmp(word, "nan");
}

/* The usual case: a few digits and at most one point. */
static bool read_plain(const char *text, struct printed *printed)
{
	const char *at = text + (*text == '-');
	double scale = 1;
	int64_t whole = 0;
	int digits = 0;

	for (; is_digit(*at) && digits < EXACT_DIGITS; at++, digits++)
		whole = whole * 10 + (*at - '0');
	if (!*at && digits) {
		*printed = (struct printed){
			(double)(*text == '-' ? -whole : whole), 1
		};
		return true;
	}
	if (*at == '.')
		for (at++; is_digit(*at) && digits < EXACT_DIGITS;
		     at++, digits++) {
			whole = whole * 10 + (*at - '0');
			scale *= 10;
		}
	if (*at || !digits)
		return false;
	printed->value = (double)(*text == '-' ? -whole : whole) / scale;
	printed->step = 1 / scale;
	return true;
}

/* Whether a lone point or comma could part thousands: 1,234 but not 0,234. */
static bool could_group(const char *text, const char *sign)
{
	size_t before;

	text += *text == '-' || *text == '+';
	before = strspn(text, DIGITS);
	return text + before == sign && before >= 1 && before <= 3 &&
	       *text != '0' && strspn(sign + 1, DIGITS) == 3 && !sign[4];
}

/* The decimal mark by which to read text, or 0 if there is no telling. */
static char choose_mark(const char *text, enum cell_type type, char *mark)
{
	const char *point = strrchr(text, '.'), *comma = strrchr(text, ',');
	const char *last = !comma || (point && point > comma) ? point : comma;
	char other;

	if (!last)
		return '.';
	other = *last == '.' ? ',' : '.';
	if (!(point && comma) && strchr(text, *last) != last)
		return other;
	if ((point && comma) || !could_group(text, last))
		return *mark = *last;
	if (type == CELL_WHOLE || type == CELL_SHARES)
		return other;
	if (*mark)
		return *mark;
	return *last == '.' ? '.' : 0;
}

/* Copy without the thousands separators, which must stand where they belong. */
static int ungroup(const char *text, char mark, char plain[NUMBER_TEXT_MAX])
{
	bool in_whole_part = true;
	size_t size = 0;

	for (const char *at = text; *at; at++) {
		if (size + 1 == NUMBER_TEXT_MAX)
			return -1;
		if (*at == mark) {
			in_whole_part = false;
			plain[size++] = '.';
		} else if (!strchr(".,' ", *at)) {
			plain[size++] = *at;
		} else if (!in_whole_part || at == text || !is_digit(at[-1]) ||
			   strspn(at + 1, DIGITS) != 3) {
			return -1;
		}
	}
	plain[size] = '\0';
	return 0;
}

static double last_digit(const char *plain)
{
	const char *point = strchr(plain, '.'), *e = strpbrk(plain, "eE");
	double exponent = 0;

	if (e)
		parse_number_prefix(e + 1, &exponent);
	if (point)
		exponent -= (double)strspn(point + 1, DIGITS);
	return pow(10, exponent);
}

int cell_number(const char *text, enum cell_type type, char *mark,
		struct printed *printed, struct diag *err)
{
	char plain[NUMBER_TEXT_MAX], chosen;

	if (read_plain(text, printed) && (printed->step == 1 || *mark == '.') &&
	    (printed->step == 1 || (type != CELL_WHOLE && type != CELL_SHARES)))
		return 0;
	*printed = (struct printed){ NAN, 0 };
	if (is_infinity(text))
		printed->value = INFINITY;
	if (is_infinity(text) || cell_is_unknown(text))
		return 0;
	chosen = choose_mark(text, type, mark);
	if (!chosen)
		return diag_fail(err,
				 "in '%s' the comma may mark thousands or "
				 "decimals; write the number without it",
				 text);
	if (ungroup(text, chosen, plain) < 0 ||
	    parse_number(plain, &printed->value) < 0)
		return diag_fail(err, "'%.80s' is not a number", text);
	printed->step = last_digit(plain);
	return 0;
}

/* Read from least to most digits, after one of the signs if any are given. */
static bool take(const char **cursor, const char *signs, size_t least,
		 size_t most, int *value)
{
	const char *at = *cursor;
	size_t count = 0;
	int sum = 0;

	if (*signs && (!*at || !strchr(signs, *at++)))
		return false;
	for (; is_digit(*at) && count < most; at++, count++)
		sum = sum * 10 + (*at - '0');
	if (count < least)
		return false;
	*cursor = at;
	*value = sum;
	return true;
}

static bool take_date(const char **cursor, double *secs)
{
	static const int before[] = { 0,   31,  59,  90,  120, 151, 181,
				      212, 243, 273, 304, 334, 365 };
	int year, month, day, leap, leap_days;

	if (!take(cursor, "", 4, 4, &year) ||
	    !take(cursor, "-/.", 1, 2, &month) ||
	    !take(cursor, "-/.", 1, 2, &day) || month < 1 || month > 12)
		return false;
	leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
	if (day < 1 ||
	    day > before[month] - before[month - 1] + (month == 2 && leap))
		return false;
	/* Those since 1970; there had been 477 before. */
	leap_days = (year - 1) / 4 - (year - 1) / 100 + (year - 1) / 400 - 477;
	*secs = 86400.0 * (365 * (year - 1970) + leap_days + before[month - 1] +
			   (month > 2 && leap) + day - 1);
	return true;
}

static bool take_clock(const char **cursor, double *secs)
{
	int hour, minute, second = 0;
	double part = 0;

	if (!take(cursor, "T _", 1, 2, &hour) ||
	    !take(cursor, ":", 2, 2, &minute))
		return false;
	if (take(cursor, ":", 2, 2, &second) && **cursor == '.')
		*cursor += parse_number_prefix(*cursor, &part);
	*cursor += strspn(*cursor, " ");
	if (!strncasecmp(*cursor, "AM", 2) || !strncasecmp(*cursor, "PM", 2)) {
		hour = hour % 12 +
		       (toupper((unsigned char)**cursor) == 'P') * 12;
		*cursor += 2;
	}
	*secs += hour * 3600 + minute * 60 + second + part;
	return hour < 24 && minute < 60 && second < 61 && part < 1;
}

static bool take_zone(const char *at, double *secs)
{
	int sign = *at == '-' ? -1 : 1, hours, minutes = 0;

	if (!*at || !strcmp(at, "Z") || !strcmp(at, "UTC"))
		return true;
	if (!take(&at, "+-", 2, 2, &hours))
		return false;
	at += *at == ':';
	take(&at, "", 2, 2, &minutes);
	*secs -= sign * (hours * 3600 + minutes * 60);
	return !*at;
}

int cell_time(const char *text, double *secs, struct diag *err)
{
	const char *at = text;

	if (take_date(&at, secs) &&
	    (!*at || (take_clock(&at, secs) && take_zone(at, secs))))
		return 0;
	*secs = NAN;
	if (cell_is_unknown(text) || parse_number(text, secs) == 0)
		return 0;
	return diag_fail(err,
			 "'%.80s' is not a time that can be read without "
			 "guessing; write it as YYYY-MM-DDTHH:MM:SS",
			 text);
}

int cell_duration(const char *text, double *secs, struct diag *err)
{
	char whole[NUMBER_TEXT_MAX];
	size_t length = strcspn(text, ".");
	double part = 0;

	*secs = NAN;
	if (cell_is_unknown(text))
		return 0;
	if (length < sizeof(whole)) {
		memcpy(whole, text, length);
		whole[length] = '\0';
		if ((!text[length] ||
		     (strchr(whole, ':') &&
		      parse_number(text + length, &part) == 0)) &&
		    parse_duration(whole, secs) == 0) {
			*secs += part;
			return 0;
		}
	}
	return diag_fail(err, "'%.80s' is not a duration such as 1-02:30:00",
			 text);
}

int cell_size(const char *text, double bare, double *mib, struct diag *err)
{
	static const char units[] = "KMGTP";
	const char *rest, *unit;

	*mib = NAN;
	if (cell_is_unknown(text))
		return 0;
	rest = text + parse_number_prefix(text, mib);
	if (rest != text && *mib >= 0 && isfinite(*mib)) {
		if (!*rest) {
			*mib *= bare;
			return 0;
		}
		rest += *rest == ' ';
		unit = *rest ? strchr(units, toupper((unsigned char)*rest))
			     : NULL;
		if (unit && (!rest[1] || !strcasecmp(rest + 1, "B") ||
			     !strcasecmp(rest + 1, "iB"))) {
			*mib = ldexp(*mib, 10 * (int)(unit - units - 1));
			return 0;
		}
	}
	return diag_fail(err, "'%.80s' is not a size such as 512M", text);
}
