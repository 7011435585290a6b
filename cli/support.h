/* Small tools for the command line. Unlike the library, they end the process when memory is short. */
#ifndef CLI_SUPPORT_H
#define CLI_SUPPORT_H

#include <stdarg.h>
#include <stdio.h>

#include "fxport.h"

#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* In order: the worst one wins. */
typedef enum exit_code { EXIT_FINE = 0, EXIT_FAULT = 1, EXIT_TROUBLE = 2 } exit_code;

static inline exit_code worse(exit_code a, exit_code b) { return a > b ? a : b; }

/* Returns `memory`, unless it is NULL. */
__attribute__((returns_nonnull)) void *or_exit(void *memory);

/* For a sink. It flushes, so that the two streams stay in order, and leaves a failed write to main. */
bool write_at_once(void *stream, const void *bytes, size_t size);

/* One line, "fxport: ...", that is safe for a terminal. */
void complain(const char *format, ...) PRINTF_LIKE(1, 2);
void complain_list(const char *format, va_list values) PRINTF_LIKE(1, 0);

/* Words of the command line; empty when zeroed. The caller frees `items`. */
typedef struct strings {
    const char **items;
    size_t count;
} strings;

void add_string(strings *list, const char *text);
bool has_string(const strings *list, const char *text);

/* Accepts only a whole decimal number that fits. */
bool parse_integer(const char *text, int64_t *value);

/* Offer each candidate to `consider`; `best` stays NULL unless one is a likely misspelling. */
typedef struct suggestion {
    const char *wanted, *best;
    size_t distance;
} suggestion;

void consider(suggestion *nearest, const char *candidate);

#endif
