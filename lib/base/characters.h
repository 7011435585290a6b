/* Classes of characters and small searches, the same in every locale. */
#ifndef FXP_BASE_CHARACTERS_H
#define FXP_BASE_CHARACTERS_H

#include <stdbool.h>
#include <string.h>

#define FXP_NO_BREAK_SPACE "\xC2\xA0"

static inline bool fxp_is_blank(char c) { return c == ' ' || c == '\t'; }
static inline bool fxp_is_digit(char c) { return c >= '0' && c <= '9'; }

/* As in Python, a name may hold letters beyond ASCII. */
static inline bool fxp_starts_name(char c) {
    return (unsigned)((c | 0x20) - 'a') < 26 || c == '_' || (unsigned char)c >= 0x80;
}

static inline bool fxp_continues_name(char c) { return fxp_starts_name(c) || fxp_is_digit(c); }

/* These four return `at` where there is none. */
static inline const char *fxp_digits_end(const char *at, const char *end) {
    while (at < end && fxp_is_digit(*at)) at++;
    return at;
}

static inline const char *fxp_blanks_end(const char *at, const char *end) {
    while (at < end && fxp_is_blank(*at)) at++;
    return at;
}

static inline const char *fxp_name_end(const char *at, const char *end) {
    if (at == end || !fxp_starts_name(*at)) return at;
    while (at < end && fxp_continues_name(*at)) at++;
    return at;
}

static inline const char *fxp_dotted_name_end(const char *at, const char *end) {
    const char *stop = fxp_name_end(at, end);
    while (stop > at && end - stop > 1 && *stop == '.' && fxp_starts_name(stop[1]))
        stop = fxp_name_end(stop + 1, end);
    return stop;
}

/* Whether a name is safe to write without quotes. */
static inline bool fxp_is_ascii_name(const char *name, bool dotted) {
    const char *end = name;
    while (*end && (unsigned char)*end < 0x80) end++;
    return end > name && !*end && (dotted ? fxp_dotted_name_end(name, end) : fxp_name_end(name, end)) == end;
}

static inline bool fxp_span_ends(const char *at, const char *end, const char *suffix) {
    return (size_t)(end - at) >= strlen(suffix) && memcmp(end - strlen(suffix), suffix, strlen(suffix)) == 0;
}

static inline bool fxp_span_starts(const char *at, const char *end, const char *prefix) {
    if (*prefix && (at == end || *at != *prefix)) return false;
    return (size_t)(end - at) >= strlen(prefix) && memcmp(at, prefix, strlen(prefix)) == 0;
}

static inline bool fxp_span_is(const char *at, const char *end, const char *word) {
    return (size_t)(end - at) == strlen(word) && memcmp(at, word, strlen(word)) == 0;
}

/* Whether the span starts with `word`, and not with a longer name. */
static inline bool fxp_span_starts_word(const char *at, const char *end, const char *word) {
    return fxp_span_starts(at, end, word) &&
           (at + strlen(word) == end || !fxp_continues_name(at[strlen(word)]));
}

/* The first place where `wanted` stands, or NULL. */
static inline const char *fxp_span_find(const char *at, const char *end, const char *wanted) {
    for (; at < end && (at = memchr(at, wanted[0], (size_t)(end - at))) != NULL; at++)
        if (fxp_span_starts(at, end, wanted)) return at;
    return NULL;
}

#endif
