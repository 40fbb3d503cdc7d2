#include "config.h"

#include "read/draft/pairs.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

size_t pairs_key_length(const char *text)
{
	size_t length = 0;

	if (!isalpha((unsigned char)*text))
		return 0;
	while (isalnum((unsigned char)text[length]) ||
	       (text[length] && strchr("_:/*", text[length])))
		length++;
	return text[length] == '=' ? length + 1 : 0;
}

void pairs_split(struct pairs *pairs, char *text)
{
	char *value_end = NULL;

	while (*(text += strspn(text, " \t")) && pairs->count < PAIRS_MAX) {
		size_t length = pairs_key_length(text);

		if (length) {
			if (value_end)
				*value_end = '\0';
			text[length - 1] = '\0';
			pairs->items[pairs->count++] =
				(struct pair){ text, text + length };
		}
		text += length + strcspn(text + length, " \t");
		value_end = text;
	}
	if (value_end)
		*value_end = '\0';
}

const char *pairs_get(const struct pairs *pairs, const char *key)
{
	for (size_t i = 0; i < pairs->count; i++)
		if ((*pairs->items[i].key | 0x20) == (*key | 0x20) &&
		    !strcasecmp(pairs->items[i].key, key))
			return pairs->items[i].value;
	return NULL;
}

const char *pairs_known(const struct pairs *pairs, const char *key)
{
	const char *value = pairs_get(pairs, key);

	return value && !cell_is_unknown(value) ? value : NULL;
}

int pairs_number(const struct pairs *pairs, const char *key, double *value,
		 struct diag *err)
{
	const char *text = pairs_known(pairs, key);
	struct printed printed;
	char mark = '.';

	if (!text)
		return 0;
	if (cell_number(text, CELL_WHOLE, &mark, &printed, err) < 0)
		return pairs_wrap(pairs, key, err);
	*value = printed.value;
	return 0;
}

int pairs_duration(const struct pairs *pairs, const char *key, double *secs,
		   struct diag *err)
{
	const char *text = pairs_known(pairs, key);

	return text && cell_duration(text, secs, err) < 0
		       ? pairs_wrap(pairs, key, err)
		       : 0;
}

int pairs_time(const struct pairs *pairs, const char *key, double *secs,
	       struct diag *err)
{
	const char *text = pairs_known(pairs, key);

	return text && cell_time(text, secs, err) < 0
		       ? pairs_wrap(pairs, key, err)
		       : 0;
}
