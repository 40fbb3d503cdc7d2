#include "config.h"

#include "render/output/prose.h"
#include "util/parse.h"
#include "util/units.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <time.h>

static bool failed;

void prose_vadd(struct prose *prose, const char *format, va_list args)
{
	if (!prose->stream)
		prose->stream = open_memstream(&prose->buffer, &prose->length);
	if (prose->stream && vfprintf(prose->stream, format, args) >= 0 &&
	    fflush(prose->stream) == 0) {
		prose->text = prose->buffer;
	} else {
		prose->text = "";
		failed = true;
	}
}

void prose_release(struct prose *prose)
{
	if (prose->stream)
		fclose(prose->stream);
	free(prose->buffer);
	*prose = (struct prose){ .text = "" };
}

bool prose_failed(void)
{
	return failed;
}

void prose_add(struct prose *prose, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	prose_vadd(prose, format, args);
	va_end(args);
}

void prose_sentence(struct prose *prose, const char *format, ...)
{
	va_list args;

	if (prose->length)
		prose_add(prose, " ");
	va_start(args, format);
	prose_vadd(prose, format, args);
	va_end(args);
}

const char *prose_joint(size_t index, size_t count)
{
	if (!index)
		return "";
	return index + 1 == count ? " and " : ", ";
}

const char *prose_plural(size_t count)
{
	return count == 1 ? "" : "s";
}

const char *prose_term(enum term term)
{
	static const char *const names[TERM_COUNT] = {
		[TERM_ASSOC] = "association",
		[TERM_JOB_SIZE] = "job size",
		[TERM_QOS] = "QOS",
		[TERM_TRES] = "TRES",
		[TERM_LIFT] = "starvation guard",
	};

	return names[term] ? names[term] : term_name(term);
}

struct phrase word_format(const char *format, ...)
{
	struct phrase word;
	va_list args;

	va_start(args, format);
	vsnprintf(word.text, sizeof(word.text), format, args);
	va_end(args);
	return word;
}

struct phrase word_factor(double factor)
{
	double size = fabs(factor);

	if (isnan(factor))
		return (struct phrase){ "" };
	if (size >= 1e9 || (size > 0 && size < 1e-8))
		return word_format("%.3e", factor);
	return word_format("%.*f", size > 0 && size < 0.001 ? 8 : 6, factor);
}

struct phrase word_percent(double fraction)
{
	double percent = 100 * fraction;

	if (isnan(percent))
		return (struct phrase){ "" };
	if (percent > 0 && percent < 0.0001)
		return (struct phrase){ "<0.0001%" };
	if (percent > 99.9 && percent < 100)
		return (struct phrase){ ">99.9%" };
	return word_format("%.*g%%", percent > 0 && percent < 1 ? 2 : 3,
			   percent);
}

struct phrase word_amount(double amount)
{
	struct phrase word = { "" };
	char digits[32], *to = word.text;
	int count;

	if (!(amount >= 100 && amount < 1e18))
		return isnan(amount) ? word : word_format("%.3g", amount);
	count = snprintf(digits, sizeof(digits), "%.0f", amount);
	for (int i = 0; i < count; i++) {
		if (i && (count - i) % 3 == 0)
			*to++ = ',';
		*to++ = digits[i];
	}
	return word;
}

struct phrase word_ordinal(size_t place)
{
	static const char *const endings[] = { "th", "st", "nd", "rd" };
	size_t digit = place / 10 % 10 == 1 ? 0 : place % 10;

	return word_format("%zu%s", place, endings[digit < 4 ? digit : 0]);
}

struct phrase word_jobs(size_t jobs, size_t tasks)
{
	if (tasks > jobs)
		return word_format("%zu job%s (%zu tasks)", jobs,
				   prose_plural(jobs), tasks);
	return word_format("%zu job%s", jobs, prose_plural(jobs));
}

struct phrase word_span(double secs)
{
	static const struct {
		const char *name;
		double secs;
	} units[] = { { "day", DAY_SECS },
		      { "hour", HOUR_SECS },
		      { "minute", MINUTE_SECS },
		      { "second", 1 } };
	size_t unit = 0;
	double count;

	while (units[unit].secs > fmax(secs, 1))
		unit++;
	count = round(secs / units[unit].secs * 10) / 10;
	return word_format("%.10g %s%s", count, units[unit].name,
			   count == 1 ? "" : "s");
}

struct phrase word_duration(double secs)
{
	struct phrase word;

	format_duration(secs, word.text);
	return word;
}

struct phrase word_date(double time)
{
	struct phrase word = { "" };
	time_t moment = fabs(time) < 1e12 ? (time_t)time : 0;
	struct tm date;

	if (!moment || !localtime_r(&moment, &date) ||
	    !strftime(word.text, sizeof(word.text), "%Y-%m-%d %H:%M", &date))
		word.text[0] = '\0';
	return word;
}
