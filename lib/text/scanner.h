/* A cursor over one statement. Inside brackets a statement goes on over lines that are indented further. */
#ifndef FXP_TEXT_SCANNER_H
#define FXP_TEXT_SCANNER_H

#include "base/characters.h"
#include "encoding/lines.h"
#include "graph/program.h"

typedef struct fxp_scanner {
    fxp_program *program;
    fxp_context *ctx;
    fxp_source *source;
    const fxp_line *first, *line, *stop; /* the statement's first line, the current one, and the end of all */
    const char *at, *end;                /* in the current line */
    int depth;                           /* of open brackets */
    fxp_code code;                       /* of a fault: `syntax` or `bad-spec` */
    /* If set, a size that fxp_expr has no form for sets this flag, and is no fault. */
    bool *unmodelled;
} fxp_scanner;

fxp_scanner fxp_new_scanner(fxp_program *program, fxp_lines lines, fxp_code code);
/* A scanner over a string, such as a YAML scalar, that stands at `place`. */
fxp_scanner fxp_scan_text(fxp_program *program, const char *text, fxp_place place, fxp_code code);
void fxp_scan_statement(fxp_scanner *sc, const fxp_line *line);
/* Moves to the statement's next line, if it has one. */
bool fxp_scan_continue(fxp_scanner *sc);

/* Skips blanks and comments. Gives the next character, or NUL at the end of the statement. */
static inline char fxp_scan_peek(fxp_scanner *sc) {
    sc->at = fxp_blanks_end(sc->at, sc->end);
    return (sc->at < sc->end && *sc->at != '#') || fxp_scan_continue(sc) ? *sc->at : '\0';
}

/* These two move past what they are given, if it is next. */
static inline bool fxp_scan_char(fxp_scanner *sc, char c) {
    if (fxp_scan_peek(sc) != c) return false;
    sc->depth += (c == '(' || c == '[' || c == '{') - (c == ')' || c == ']' || c == '}');
    sc->at++;
    return true;
}

static inline bool fxp_scan_word(fxp_scanner *sc, const char *word) {
    if (fxp_scan_peek(sc) != word[0] || !fxp_span_starts_word(sc->at, sc->end, word)) return false;
    sc->at += strlen(word);
    return true;
}

fxp_place fxp_scan_place(const fxp_scanner *sc);
/* After the quote that closes the one at `at`, or NULL. */
const char *fxp_quoted_end(const char *at, const char *end);
/* The first comma or closing bracket that is not inside other brackets, or `end`. */
const char *fxp_item_end(const char *at, const char *end);

/* The rest report a fault, and then return false or NULL. */

/* `help` may be NULL. */
bool fxp_scan_fail(fxp_scanner *sc, const char *help, const char *format, ...) FXP_PRINTF(3, 4);
bool fxp_scan_expected(fxp_scanner *sc, const char *what);
bool fxp_scan_expect(fxp_scanner *sc, char c);
bool fxp_scan_expect_end(fxp_scanner *sc);
/* Whether a list that `close` ends has another item; it takes the comma or the bracket. Call it with `*count`
 * at 0 after the opening bracket. After a fault `*count` is FXP_SCAN_FAULT. */
bool fxp_scan_more(fxp_scanner *sc, char close, size_t *count);
#define FXP_SCAN_FAULT SIZE_MAX
/* Reports `limit` if so many levels of brackets are too many. */
bool fxp_scan_check_depth(fxp_scanner *sc, int levels);

/* These give interned text. */
const char *fxp_scan_until(fxp_scanner *sc, const char *stop);
const char *fxp_scan_string(fxp_scanner *sc);
/* An identifier, or any other name in quotes. */
const char *fxp_scan_name(fxp_scanner *sc);

/* A name as fxp_scan_name reads it. */
void fxp_put_name(fxp_buffer *out, const char *name);

#endif
