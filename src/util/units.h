/* Units of time, in seconds, and the characters that separate words. */
#ifndef UTIL_UNITS_H
#define UTIL_UNITS_H

#define MINUTE_SECS 60.0
#define HOUR_SECS 3600.0
#define DAY_SECS 86400.0
#define WEEK_SECS (7 * DAY_SECS)

#define BLANKS " \t"

#endif
