/* The values of settings, to and from text. Private to setting.c. */
#ifndef CORE_SETTING_VALUE_H
#define CORE_SETTING_VALUE_H

#include "core/setting.h"

/* The words of PriorityFlags, up to a NULL. */
extern const char *const flag_words[];

/* Check text and store it in the policy's field; a failure stores nothing. */
int value_parse(const struct setting *setting, const char *text, void *field,
		struct diag *err);

/* The reverse. Returns NULL for an unknown value. */
const char *value_format(const struct setting *setting, const void *field,
			 char buffer[POLICY_TEXT_MAX + 1]);

#endif
