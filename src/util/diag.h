/* Why a call failed, for the caller to report. */
#ifndef UTIL_DIAG_H
#define UTIL_DIAG_H

#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))

struct diag {
	char text[1024];
};

/* Set the message; err may be NULL. */
void diag_set(struct diag *err, const char *format, ...) PRINTF_LIKE(2, 3);

/* Put "CONTEXT: " before the message that err already holds. */
void diag_prefix(struct diag *err, const char *format, ...) PRINTF_LIKE(2, 3);

/* The same as expressions worth -1, so that analysers see the failure. */
#define diag_fail(err, ...) (diag_set(err, __VA_ARGS__), -1)
#define diag_wrap(err, ...) (diag_prefix(err, __VA_ARGS__), -1)
#define diag_no_memory(err) diag_fail(err, "out of memory")

#endif
