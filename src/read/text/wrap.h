/* Where a mail client or a terminal has broken a long line. The one breaks at
 * a blank, which it may drop; the other anywhere, when a line is full. */
#ifndef READ_TEXT_WRAP_H
#define READ_TEXT_WRAP_H

#include <stdbool.h>
#include <stddef.h>

/* The widths that lines are wrapped to. */
#define WRAP_LEAST 60
#define WRAP_MOST 320

/* The lengths of a listing's lines so far. Start from zeros. */
struct wrap {
	size_t last, widest;
};

void wrap_note(struct wrap *wrap, size_t length);

/* Whether next may have been broken off the last line, as its first word would
 * not have fitted. */
bool wrap_may_continue(const struct wrap *wrap, const char *next);

/* Whether the last line may have been broken inside a word. */
bool wrap_is_full(const struct wrap *wrap);

/* Whether a text has no blanks but at its end. */
bool is_one_word(const char *text);

/* Whether a line could be the end of a value that was broken, and hardly a
 * word of prose or a prompt. */
bool wrap_is_stump(const char *line);

#endif
