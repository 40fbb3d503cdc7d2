/* The kinds of value that settings have. Private to setting.c. */
#ifndef CORE_SETTING_VALUE_H
#define CORE_SETTING_VALUE_H

#include "core/setting.h"

enum value_kind {
	VALUE_CHOICE, /* an enum, numbered as the setting's words */
	VALUE_YES_NO,
	VALUE_FLAGS,
	VALUE_WEIGHT,
	VALUE_DAMPENING,
	VALUE_FRACTION,
	VALUE_DURATION,
	VALUE_DURATION_OR_OFF,
	VALUE_FAIRSHARE_BY,
	VALUE_FORMULA,
	VALUE_TRES_WEIGHTS,
};

/* The words of PriorityFlags, up to a NULL. */
extern const char *const flag_words[];

/* Check text and store it in the policy's field; a failure stores nothing. */
int value_parse(enum value_kind kind, const struct setting *setting,
		const char *text, void *field, struct diag *err);

/* The reverse. Returns NULL for an unknown value. */
const char *value_format(enum value_kind kind, const struct setting *setting,
			 const void *field, char buffer[POLICY_TEXT_MAX + 1]);

#endif
