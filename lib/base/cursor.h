/* A place in a text whose tokens may have blanks and line breaks between them. */
#ifndef FXP_BASE_CURSOR_H
#define FXP_BASE_CURSOR_H

#include "base/characters.h"
#include "base/text.h"

typedef struct fxp_cursor {
    const char *at, *end;
} fxp_cursor;

static inline fxp_cursor fxp_cursor_over(const char *text) { return (fxp_cursor){text, text + strlen(text)}; }

/* Where the next token starts, or `end`. */
static inline const char *fxp_next_token(const fxp_cursor *in) {
    const char *at = in->at;
    while (at < in->end && (fxp_is_blank(*at) || *at == '\n')) at++;
    return at;
}

/* Moves up to the next token, and says whether there is one. */
static inline bool fxp_skip_space(fxp_cursor *in) {
    in->at = fxp_next_token(in);
    return in->at < in->end;
}

/* Moves past the token if it is next, and otherwise not at all. A word does not match a longer name. */
static inline bool fxp_accept(fxp_cursor *in, const char *token) {
    const char *at = fxp_next_token(in);
    if (at == in->end || *at != *token) return false;
    const bool is_word = fxp_starts_name(*token) && fxp_continues_name(token[strlen(token) - 1]);
    if (is_word ? !fxp_span_starts_word(at, in->end, token) : !fxp_span_starts(at, in->end, token))
        return false;
    in->at = at + strlen(token);
    return true;
}

/* These two give interned text, or NULL if none is next. */
static inline const char *fxp_accept_name(fxp_context *ctx, fxp_cursor *in) {
    const char *first = fxp_next_token(in);
    in->at = fxp_name_end(first, in->end);
    return in->at == first ? NULL : fxp_intern(ctx, first, (size_t)(in->at - first));
}

/* What stands between quotes, where a backslash is only itself. */
static inline const char *fxp_accept_quoted(fxp_context *ctx, fxp_cursor *in) {
    const char *at = fxp_next_token(in);
    if (at == in->end || (*at != '\'' && *at != '"')) return NULL;
    const char *close = memchr(at + 1, *at, (size_t)(in->end - at - 1));
    if (!close || memchr(at, '\0', (size_t)(close - at))) return NULL;
    in->at = close + 1;
    return fxp_intern(ctx, at + 1, (size_t)(close - at - 1));
}

#endif
