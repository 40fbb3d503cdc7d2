#include "config.h"

#include "render/chart/axis.h"

#include <math.h>
#include <time.h>

#include "util/array.h"
#include "util/units.h"

/* Keeps every difference and ratio of two values finite. */
#define LARGEST 1e100
/* Rounding error, as a part of one step. */
#define SLACK 1e-9

struct multiple {
	double size;
	const char *suffix;
};

/* The multiple in which figures up to this magnitude read best. */
static struct multiple multiple_for(enum axis_unit unit, double magnitude)
{
	static const struct multiple large[] = {
		{ 1e15, "P" }, { 1e12, "T" }, { 1e9, "G" }, { 1e6, "M" }
	};
	static const struct multiple times[] = { { DAY_SECS, " d" },
						 { HOUR_SECS, " h" },
						 { MINUTE_SECS, " min" } };

	if (unit == AXIS_PERCENT)
		return (struct multiple){ 0.01, "%" };
	if (unit == AXIS_SECONDS) {
		for (size_t i = 0; i < COUNT_OF(times); i++)
			if (magnitude >= times[i].size)
				return times[i];
		return (struct multiple){ 1, " s" };
	}
	if (magnitude >= 1e18 || magnitude < 1e4)
		return (struct multiple){ 1, "" };
	for (size_t i = 0; i < COUNT_OF(large); i++)
		if (magnitude >= large[i].size)
			return large[i];
	return (struct multiple){ 1e3, "k" };
}

static struct phrase write_in(struct multiple multiple, double value,
			      int digits)
{
	if (value == 0)
		return (struct phrase){ "0" };
	return word_format("%.*g%s", digits, value / multiple.size,
			   multiple.suffix);
}

static struct tm local_date(double time)
{
	time_t moment = fabs(time) < 1e12 ? (time_t)time : 0;
	struct tm date = { 0 };

	localtime_r(&moment, &date);
	return date;
}

/* Ticks that are days apart stand an hour off midnight after a change of
 * daylight saving time, so they are named by their noon. */
static struct phrase write_date(double time, double step)
{
	struct tm date =
		local_date(step < DAY_SECS ? time : time + DAY_SECS / 2);
	struct phrase word;

	if (step >= DAY_SECS)
		strftime(word.text, sizeof(word.text), "%Y-%m-%d", &date);
	else if (step >= MINUTE_SECS)
		strftime(word.text, sizeof(word.text), "%m-%d %H:%M", &date);
	else
		strftime(word.text, sizeof(word.text), "%H:%M:%S", &date);
	return word;
}

struct phrase axis_text(enum axis_unit unit, double value)
{
	struct multiple multiple = multiple_for(unit, fabs(value));

	if (unit == AXIS_DATE)
		return write_date(value, HOUR_SECS);
	return write_in(multiple, value,
			fabs(value) / multiple.size < 999 ? 3 : 4);
}

struct phrase scale_tick_text(const struct scale *scale, size_t tick)
{
	double value = scale->ticks[tick];
	double magnitude = fmax(fabs(scale->low), fabs(scale->high));

	if (scale->axis.log || scale->tick_count < 2)
		return axis_text(scale->axis.unit, value);
	if (scale->axis.unit == AXIS_DATE)
		return write_date(value, scale->ticks[1] - scale->ticks[0]);
	/* Times are not decimal: only the step's own unit gives round ones. */
	if (scale->axis.unit == AXIS_SECONDS)
		magnitude = scale->ticks[1] - scale->ticks[0];
	return write_in(multiple_for(scale->axis.unit, magnitude), value, 10);
}

void scale_begin(struct scale *scale, const struct axis *axis)
{
	*scale = (struct scale){ .axis = *axis,
				 .low = INFINITY,
				 .high = -INFINITY };
	if (axis->from_zero)
		scale_offer(scale, 0);
}

void scale_offer(struct scale *scale, double value)
{
	if (!isfinite(value) || (scale->axis.log && value < 1 / LARGEST))
		return;
	value = fmax(-LARGEST, fmin(value, LARGEST));
	scale->low = fmin(scale->low, value);
	scale->high = fmax(scale->high, value);
}

/* The least of 1, 2, 5, 10, ... that is not below least. */
static double round_step(double least)
{
	double decade = pow(10, floor(log10(least)));
	double lead = least / decade - SLACK;

	if (lead <= 2)
		return lead <= 1 ? decade : 2 * decade;
	return lead <= 5 ? 5 * decade : 10 * decade;
}

static double round_time_step(double least)
{
	static const double steps[] = {
		15,
		30,
		MINUTE_SECS,
		2 * MINUTE_SECS,
		5 * MINUTE_SECS,
		10 * MINUTE_SECS,
		15 * MINUTE_SECS,
		30 * MINUTE_SECS,
		HOUR_SECS,
		2 * HOUR_SECS,
		3 * HOUR_SECS,
		6 * HOUR_SECS,
		12 * HOUR_SECS,
		DAY_SECS,
	};

	if (least <= 10)
		return round_step(least);
	for (size_t i = 0; i < COUNT_OF(steps); i++)
		if (steps[i] >= least)
			return steps[i];
	return round_step(least / DAY_SECS) * DAY_SECS;
}

static void add_tick(struct scale *scale, double value)
{
	if (scale->tick_count < SCALE_TICKS_MAX)
		scale->ticks[scale->tick_count++] = value;
}

static void tick_evenly(struct scale *scale, int ticks, bool widen)
{
	double least = (scale->high - scale->low) / (ticks - 1);
	bool dates = scale->axis.unit == AXIS_DATE;
	double step = dates || scale->axis.unit == AXIS_SECONDS
			      ? round_time_step(least)
			      : round_step(least);
	double zone = dates ? (double)local_date(scale->low).tm_gmtoff : 0;
	double first;

	if (widen) {
		scale->low = floor(scale->low / step + SLACK) * step;
		scale->high = ceil(scale->high / step - SLACK) * step;
	}
	first = ceil((scale->low + zone) / step - SLACK);
	for (int i = 0; i < SCALE_TICKS_MAX; i++)
		if (first + i <= (scale->high + zone) / step + SLACK)
			add_tick(scale, (first + i) * step - zone);
}

/* The round figures of a logarithmic axis, three to a decade; rung 0 is 1. */
static double rung_value(enum axis_unit unit, int rung)
{
	static const double times[] = {
		1,
		2,
		5,
		10,
		30,
		MINUTE_SECS,
		2 * MINUTE_SECS,
		5 * MINUTE_SECS,
		10 * MINUTE_SECS,
		30 * MINUTE_SECS,
		HOUR_SECS,
		2 * HOUR_SECS,
		6 * HOUR_SECS,
		12 * HOUR_SECS,
	};
	static const double leads[] = { 1, 2, 5 };
	double size = 1;
	int decade;

	if (unit == AXIS_SECONDS && rung >= 0) {
		if (rung < (int)COUNT_OF(times))
			return times[rung];
		rung -= (int)COUNT_OF(times);
		size = DAY_SECS;
	}
	decade = (int)floor(rung / 3.0);
	return leads[rung - 3 * decade] * pow(10, decade) * size;
}

/* The highest rung that is not above value. */
static int rung_below(enum axis_unit unit, double value)
{
	int rung = 3 * (int)floor(log10(value)) - 6;

	while (rung_value(unit, rung + 1) <= value * (1 + SLACK))
		rung++;
	return rung;
}

static void tick_by_ratio(struct scale *scale, int ticks, bool widen)
{
	enum axis_unit unit = scale->axis.unit;
	int first = rung_below(unit, scale->low);
	int last = rung_below(unit, scale->high);
	int stride;

	if (widen) {
		if (rung_value(unit, last) < scale->high * (1 - SLACK))
			last++;
		scale->low = rung_value(unit, first);
		scale->high = rung_value(unit, last);
	} else if (rung_value(unit, first) < scale->low * (1 - SLACK)) {
		first++;
	}
	stride = (last - first) / ticks + 1;
	if (stride > 1 && unit != AXIS_SECONDS)
		stride = (stride + 2) / 3 * 3; /* whole decades */
	for (int rung = first; rung <= last; rung++)
		if (rung % stride == 0)
			add_tick(scale, rung_value(unit, rung));
}

/* Give some width to a range of no value, or of one. */
static void open_range(struct scale *scale)
{
	double magnitude = fmax(fabs(scale->low), fabs(scale->high));

	if (scale->low > scale->high || magnitude < 1 / LARGEST) {
		scale->low = scale->axis.log ? 1 : 0;
		scale->high = scale->axis.log ? 10 : 1;
	} else if (scale->high - scale->low < magnitude * 1e-6) {
		scale->low -= magnitude / 10;
		scale->high += magnitude / 10;
	}
}

void scale_finish(struct scale *scale, double from, double to, int ticks)
{
	bool fixed = scale->axis.max > scale->axis.min;

	if (fixed) {
		scale->low = INFINITY;
		scale->high = -INFINITY;
		scale_offer(scale, scale->axis.min);
		scale_offer(scale, scale->axis.max);
	}
	open_range(scale);
	scale->from = from;
	scale->to = to;
	ticks = (int)fmax(2, fmin(ticks, SCALE_TICKS_MAX - 2));
	if (scale->axis.log)
		tick_by_ratio(scale, ticks, !fixed);
	else
		tick_evenly(scale, ticks, !fixed);
}

double scale_place(const struct scale *scale, double value)
{
	double part;

	value = fmin(fmax(value, scale->low), scale->high);
	if (scale->axis.log)
		part = log(value / scale->low) / log(scale->high / scale->low);
	else
		part = (value - scale->low) / (scale->high - scale->low);
	return scale->from + part * (scale->to - scale->from);
}
