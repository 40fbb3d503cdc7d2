#include "config.h"

#include "core/tres.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "core/policy.h"
#include "util/parse.h"

double tres_list_get(const struct tres_list *list, int id)
{
	for (uint32_t i = 0; i < list->count; i++)
		if (list->items[i].id == (uint32_t)id)
			return list->items[i].amount;
	return list->complete ? 0 : NAN;
}

static bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

/* How many of the TRES's own units a suffix stands for, or NAN. */
static double suffix_scale(const char *name, const char *suffix)
{
	static const char letters[] = "KMGTP";
	bool in_mib = !strcmp(name, "mem") || starts_with(name, "bb/") ||
		      !strcmp(name, "gres/gpumem");

	if (!*suffix)
		return 1;

	const char *letter = strchr(letters, toupper((unsigned char)*suffix));
	if (!letter || suffix[1])
		return NAN;
	return ldexp(1, 10 * ((int)(letter - letters) + (in_mib ? -1 : 1)));
}

int tres_text_next(const char **cursor, enum tres_figures figures,
		   char name[RESOURCE_NAME_MAX], double *value,
		   struct diag *err)
{
	int found = parse_list_item(cursor, name, RESOURCE_NAME_MAX);

	if (found <= 0)
		return found ? diag_fail(err, "a TRES name is too long") : 0;

	char *figure = strchr(name, '=');
	if (!figure || figure == name)
		return diag_fail(err, "expected TRES=NUMBER, found '%s'", name);
	*figure++ = '\0';
	for (char *p = name; *p; p++)
		*p = (char)tolower((unsigned char)*p);

	size_t length = parse_number_prefix(figure, value);
	double scale = length ? suffix_scale(name, figure + length) : NAN;
	if (!isnan(scale))
		*value = figures == FIGURES_WEIGHTS ? *value / scale
						    : *value * scale;
	if (isnan(scale) || !isfinite(*value))
		return diag_fail(err, "%s: '%s' is not a number", name, figure);
	return 1;
}

/* Under the MAX_TRES flags only the dearest of these counts. */
static bool competes(const char *name, unsigned flags)
{
	if (!(flags & (FLAG_MAX_TRES | FLAG_MAX_TRES_GRES)))
		return false;
	if (starts_with(name, "gres/"))
		return !(flags & FLAG_MAX_TRES_GRES);
	return !strcmp(name, "cpu") || !strcmp(name, "mem") ||
	       !strcmp(name, "node");
}

double tres_billing(const struct tres_list *amounts,
		    const struct tres_list *weights, const char *const *names,
		    unsigned flags)
{
	double sum = 0, dearest = 0;

	if (!weights->complete)
		return NAN;
	if (!weights->count) {
		for (uint32_t i = 0; i < amounts->count; i++)
			if (!strcmp(names[amounts->items[i].id], "cpu"))
				return amounts->items[i].amount;
		return amounts->complete ? 0 : NAN;
	}
	for (uint32_t i = 0; i < weights->count; i++) {
		const struct tres_amount *weight = &weights->items[i];
		double cost = weight->amount *
			      tres_list_get(amounts, (int)weight->id);

		if (!isnan(cost) && competes(names[weight->id], flags))
			dearest = fmax(dearest, cost);
		else
			sum += cost;
	}
	return sum + dearest;
}
