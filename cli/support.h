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
static inline const char *plural(size_t count) { return count == 1 ? "" : "s"; }

/* Returns `memory`, unless it is NULL. */
__attribute__((returns_nonnull)) void *or_exit(void *memory);

/* A stream that writes to memory. It must stay where it is until it is closed. */
typedef struct text_stream {
    FILE *stream;
    char *text;
    size_t length;
} text_stream;

FILE *open_text(text_stream *opened);
/* The caller frees what these three return. */
char *close_text(text_stream *closed);
char *format_text(const char *format, ...) PRINTF_LIKE(1, 2);
char *format_list(const char *format, va_list values) PRINTF_LIKE(1, 0);
/* One line, "fxport: ...", that is safe for a terminal. */
void complain(FILE *stream, const char *format, ...) PRINTF_LIKE(2, 3);

/* A list that owns copies of its strings; empty when zeroed. */
typedef struct strings {
    char **items;
    size_t count, capacity;
} strings;

void add_string(strings *list, const char *text);
void add_strings(strings *list, const strings *more);
bool has_string(const strings *list, const char *text);
void free_strings(strings *list);

bool has_suffix(const char *text, const char *suffix);
/* "a/b" for "./a/b" */
const char *without_leading_dot(const char *path);
/* `name` inside `folder`, which may be empty; the caller frees it. */
char *join_path(const char *folder, const char *name);
/* Accepts only a whole decimal number that fits. */
bool parse_integer(const char *text, int64_t *value);

/* Offer each candidate to `consider`; `best` stays NULL unless one is a likely misspelling. */
typedef struct suggestion {
    const char *wanted, *best;
    size_t distance;
} suggestion;

void consider(suggestion *nearest, const char *candidate);

#endif
