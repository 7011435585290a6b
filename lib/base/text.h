/* Strings: interned names, a growable buffer, and spelling suggestions. */
#ifndef FXP_BASE_TEXT_H
#define FXP_BASE_TEXT_H

#include <stdarg.h>
#include <string.h>

#include "base/context.h"

/* Equal texts give the same pointer, so interned names compare with == and serve as map keys. */
const char *fxp_intern(fxp_context *ctx, const char *text, size_t length);
const char *fxp_name(fxp_context *ctx, const char *text);
/* For text that a NUL follows and that lives as long as the context, so that it needs no copy. */
const char *fxp_intern_in_place(fxp_context *ctx, const char *text, size_t length);
/* Makes room for so many more names in one step. */
void fxp_expect_names(fxp_context *ctx, size_t count);
uint64_t fxp_hash_bytes(const void *bytes, size_t length);

/* Empty when only `ctx` is set. Once anything is appended, `bytes` ends in a NUL. */
typedef struct fxp_buffer {
    fxp_context *ctx;
    char *bytes;
    size_t length, capacity;
} fxp_buffer;

void fxp_grow_buffer(fxp_buffer *out, size_t length);

/* Appends `length` bytes for the caller to fill. Inline, because writers mostly put short literals. */
static inline char *fxp_extend(fxp_buffer *out, size_t length) {
    if (out->length + length >= out->capacity || !out->bytes) fxp_grow_buffer(out, length);
    char *end = out->bytes + out->length;
    out->length += length;
    end[length] = '\0';
    return end;
}

static inline void fxp_put_bytes(fxp_buffer *out, const void *bytes, size_t length) {
    char *end = fxp_extend(out, length);
    if (length) memcpy(end, bytes, length);
}

static inline void fxp_put(fxp_buffer *out, const char *text) { fxp_put_bytes(out, text, strlen(text)); }
static inline void fxp_put_char(fxp_buffer *out, char character) { *fxp_extend(out, 1) = character; }
/* A code point as UTF-8. The bytes for a surrogate are not well formed. */
void fxp_put_utf8(fxp_buffer *out, uint32_t code);
void fxp_put_int(fxp_buffer *out, int64_t value);
/* As Python's repr writes it: the shortest digits that read back, "1.0", "1e-300", "inf", "nan". */
void fxp_put_double(fxp_buffer *out, double value);
/* In double quotes, with escapes that JSON, YAML and Python all read alike. Bad UTF-8 becomes U+FFFD. */
void fxp_put_quoted(fxp_buffer *out, const char *text);
void fxp_putf(fxp_buffer *out, const char *format, ...) FXP_PRINTF(2, 3);
const char *fxp_buffer_text(const fxp_buffer *buffer);
/* Unwinds with FXP_IO_ERROR if that fails. */
void fxp_write_sink(fxp_context *ctx, const fxp_sink *sink, const void *bytes, size_t size);
/* Writes the buffer to the sink likewise, and empties it. */
void fxp_flush(fxp_buffer *buffer, const fxp_sink *sink);

const char *fxp_format(fxp_context *ctx, const char *format, ...) FXP_PRINTF(2, 3);
const char *fxp_vformat(fxp_context *ctx, const char *format, va_list arguments) FXP_PRINTF(2, 0);

/* strtod with "." as the decimal point, whatever the caller's locale. */
double fxp_parse_double(const char *text, const char **end);
static inline bool fxp_starts_with(const char *text, const char *prefix) {
    while (*prefix && *prefix == *text) prefix++, text++;
    return !*prefix;
}
/* For texts that mostly differ from the start, which this sees without a call. */
static inline bool fxp_is_text(const char *text, const char *other) {
    return *text == *other && strcmp(text, other) == 0;
}
bool fxp_ends_with(const char *text, const char *suffix);
static inline const char *fxp_plural(uint64_t count) { return count == 1 ? "" : "s"; }
/* Whether the `length` bytes of `word` are one of `words`, which spaces separate. */
bool fxp_is_listed(const char *word, size_t length, const char *words);
static inline bool fxp_lists_word(const char *words, const char *word) {
    return fxp_is_listed(word, strlen(word), words);
}
/* The length of the well-formed character that the bytes start with, or 0. */
size_t fxp_decode_utf8(const void *bytes, size_t left, uint32_t *code);
/* Whether it controls a terminal, breaks or reorders a line, or is refused by YAML. */
bool fxp_is_control(uint32_t code);
/* How many leading bytes are well-formed UTF-8. */
size_t fxp_valid_utf8_length(const char *text, size_t length);

/* Offer each candidate to fxp_consider; `best` stays NULL unless one is a likely misspelling. */
typedef struct fxp_suggestion {
    const char *wanted, *best;
    size_t distance;
} fxp_suggestion;

void fxp_consider(fxp_suggestion *suggestion, const char *candidate);

#endif
