/* Dates and times, and the two ways to count them. */
#include "config.h"

#include "read/table/cell.h"

#include <math.h>
#include <string.h>
#include <time.h>

#include "util/array.h"
#include "util/parse.h"

#define LAST_TIME 253402300799.0 /* the end of the year 9999 */

struct reading {
	double secs; /* NAN if the text is not of the format */
	bool zoned;
};

/* Where a format that the text begins with ends, or NULL. */
static const char *take(const char *text, const char *format, struct tm *when)
{
	struct tm read = *when;
	const char *end = strptime(text, format, &read);

	if (end)
		*when = read;
	return end;
}

/* The time of day and the zone that may follow a date. */
static bool take_clock(const char *text, struct tm *when, struct reading *time)
{
	static const char *const clocks[] = { "%I:%M:%S %p", "%I:%M %p",
					      "%H:%M:%S", "%H:%M" };
	const char *end = NULL;

	if (!*text)
		return true;
	if (!strchr("T _,", *text))
		return false;
	for (size_t i = strpbrk(text, "Mm") ? 0 : 2;
	     i < COUNT_OF(clocks) && !end; i++)
		end = take(text + 1, clocks[i], when);
	if (!end)
		return false;
	if (*end == '.')
		end += parse_number_prefix(end, &time->secs);
	end += strspn(end, " ");
	time->zoned = *end;
	if (time->secs >= 1 ||
	    (*end && strcmp(end, "UTC") != 0 && strcmp(end, "GMT") != 0 &&
	     (!(end = take(end, "%z", when)) || *end)))
		return false;
	time->secs -= (double)when->tm_gmtoff;
	return true;
}

static struct reading read_as(const char *text, const char *date_format)
{
	struct tm when = { 0 };
	const char *end = take(text, date_format, &when);
	struct reading time = { 0 };
	int day = when.tm_mday;

	/* Two digits of a year could as well be a day. */
	if (!end || when.tm_year < 0 || !take_clock(end, &when, &time))
		return (struct reading){ NAN };
	time.secs += (double)timegm(&when);
	return when.tm_mday == day ? time : (struct reading){ NAN };
}

static struct reading read_in_order(const char *text, enum date_order order)
{
	if (order == DAY_FIRST)
		return read_as(text,
			       strchr(text, '/') ? "%d/%m/%Y" : "%d-%m-%Y");
	return read_as(text, strchr(text, '/') ? "%m/%d/%Y" : "%m-%d-%Y");
}

static struct reading read_time(const char *text, enum date_order order)
{
	static const char *const dates[] = {
		"%Y-%m-%d",    "%Y/%m/%d",      "%Y.%m.%d",
		"%d.%m.%Y",    "%d %b %Y",      "%d-%b-%Y",
		"%b %d, %Y",   "%b %d %Y",      "%a, %d %b %Y",
		"%a %d %b %Y", "%a, %b %d, %Y", "%a %b %d %T %Y",
	};
	struct reading time = { NAN, true }, other;

	if (parse_number(text, &time.secs) == 0)
		return time;
	for (size_t i = 0; i < COUNT_OF(dates) && isnan(time.secs); i++)
		time = read_as(text, dates[i]);
	if (!isnan(time.secs))
		return time;
	if (order == DAY_FIRST || order == MONTH_FIRST)
		return read_in_order(text, order);
	time = read_in_order(text, DAY_FIRST);
	other = read_in_order(text, MONTH_FIRST);
	if (isnan(time.secs))
		return other;
	return isnan(other.secs) || other.secs == time.secs
		       ? time
		       : (struct reading){ NAN };
}

int cell_time_in_order(const char *text, enum date_order order, double *secs,
		       struct diag *err)
{
	*secs = NAN;
	if (cell_is_unknown(text) ||
	    !isnan(*secs = read_time(text, order).secs))
		return 0;
	return diag_fail(err,
			 "'%.80s' is not a time that can be read without "
			 "guessing; write it as YYYY-MM-DDTHH:MM:SS",
			 text);
}

int cell_time(const char *text, double *secs, struct diag *err)
{
	return cell_time_in_order(text, ORDER_UNKNOWN, secs, err);
}

bool cell_time_is_absolute(const char *text)
{
	return text && !cell_is_unknown(text) &&
	       read_time(text, ORDER_UNKNOWN).zoned;
}

/* Take a time apart by one clock, and put it together by another. */
static double recount(double secs,
		      struct tm *(*split)(const time_t *, struct tm *),
		      time_t (*join)(struct tm *))
{
	time_t whole = secs > 0 && secs <= LAST_TIME ? (time_t)secs : 0;
	struct tm parts;

	if (!whole || !split(&whole, &parts))
		return secs;
	parts.tm_isdst = -1;
	return secs + (double)(join(&parts) - whole);
}

double time_from_wall_clock(double secs)
{
	return recount(secs, gmtime_r, mktime);
}

int cell_time_as(const char *text, bool absolute, double *secs,
		 struct diag *err)
{
	if (cell_time(text, secs, err) < 0)
		return -1;
	if (absolute != cell_time_is_absolute(text))
		*secs = absolute ? time_from_wall_clock(*secs)
				 : recount(*secs, localtime_r, timegm);
	return 0;
}
