#include "text/scanner.h"

#include "base/limits.h"

enum { LONGEST_QUOTE = 40 };

fxp_scanner fxp_new_scanner(fxp_program *program, fxp_lines lines, fxp_code code) {
    return (fxp_scanner){
        .program = program, .ctx = program->ctx, .source = lines.source, .stop = lines.stop, .code = code};
}

fxp_scanner fxp_scan_text(fxp_program *program, const char *text, fxp_place place, fxp_code code) {
    fxp_line *line = FXP_NEW(program->ctx, fxp_line);
    *line = (fxp_line){.at = text, .end = text + strlen(text), .number = place.line, .column = place.column};
    while (line->end > text && line->end[-1] == '\n') line->end--;
    fxp_scanner sc = fxp_new_scanner(program, (fxp_lines){place.source, line, line + 1}, code);
    fxp_scan_statement(&sc, line);
    return sc;
}

static void enter(fxp_scanner *sc, const fxp_line *line) {
    sc->line = line;
    sc->at = line->at;
    sc->end = line->end;
}

void fxp_scan_statement(fxp_scanner *sc, const fxp_line *line) {
    sc->first = line;
    sc->depth = 0;
    enter(sc, line);
}

bool fxp_scan_continue(fxp_scanner *sc) {
    if (sc->depth <= 0) return false;
    const fxp_line *next = sc->line + 1;
    while (next < sc->stop && !fxp_has_content(next)) next++;
    if (next == sc->stop || (next->indent <= sc->first->indent && !strchr(")]}", *next->at))) return false;
    enter(sc, next);
    return true;
}

fxp_place fxp_scan_place(const fxp_scanner *sc) {
    return (fxp_place){sc->source, sc->line->number, sc->line->column + (uint32_t)(sc->at - sc->line->at)};
}

const char *fxp_quoted_end(const char *at, const char *end) {
    char quote = *at;
    for (at++; at < end; at++) {
        if (*at == quote) return at + 1;
        if (*at == '\\' && at + 1 < end) at++;
    }
    return NULL;
}

const char *fxp_item_end(const char *at, const char *end) {
    for (size_t depth = 0; at < end; at++) {
        bool closes = *at == ')' || *at == ']' || *at == '}';
        if (!depth && (closes || *at == ',')) break;
        depth = depth + (*at == '(' || *at == '[' || *at == '{') - closes;
    }
    return at;
}

bool fxp_scan_fail(fxp_scanner *sc, const char *help, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *message = fxp_vformat(sc->ctx, format, arguments);
    va_end(arguments);
    if (sc->at < sc->end && *sc->at == FXP_BAD_BYTE) {
        message = FXP_BAD_BYTE_MESSAGE;
        help = FXP_BAD_BYTE_HELP;
    }
    fxp_error(sc->ctx, sc->code, fxp_scan_place(sc), "%s", message)->help = help;
    return false;
}

bool fxp_scan_expected(fxp_scanner *sc, const char *what) {
    char next = fxp_scan_peek(sc);
    if (!next) return fxp_scan_fail(sc, NULL, "expected %s, found the end of the line", what);
    if ((unsigned char)next < ' ')
        return fxp_scan_fail(sc, NULL, "expected %s, found a control character", what);
    size_t length = 1;
    while (fxp_continues_name(next) && length < LONGEST_QUOTE && sc->at + length < sc->end &&
           fxp_continues_name(sc->at[length]))
        length++;
    return fxp_scan_fail(sc, NULL, "expected %s, found '%.*s'", what,
                         (int)fxp_valid_utf8_length(sc->at, length), sc->at);
}

bool fxp_scan_expect(fxp_scanner *sc, char c) {
    return fxp_scan_char(sc, c) || fxp_scan_expected(sc, fxp_format(sc->ctx, "'%c'", c));
}

bool fxp_scan_expect_end(fxp_scanner *sc) {
    return !fxp_scan_peek(sc) || fxp_scan_expected(sc, "nothing more");
}

bool fxp_scan_more(fxp_scanner *sc, char close, size_t *count) {
    bool separated = !*count || fxp_scan_char(sc, ',');
    if (fxp_scan_char(sc, close)) return false;
    if (separated) {
        ++*count;
        return true;
    }
    *count = FXP_SCAN_FAULT;
    return fxp_scan_expected(sc, fxp_format(sc->ctx, "',' or '%c'", close));
}

bool fxp_scan_check_depth(fxp_scanner *sc, int levels) {
    if (levels <= FXP_MAX_NESTING) return true;
    fxp_error(sc->ctx, FXP_LIMIT, fxp_scan_place(sc), "brackets are nested more than %d deep",
              FXP_MAX_NESTING);
    return false;
}

static bool is_clean_until(fxp_scanner *sc, const char *stop) {
    const char *bad = memchr(sc->at, FXP_BAD_BYTE, (size_t)(stop - sc->at));
    if (bad) sc->at = bad;
    return !bad || fxp_scan_expected(sc, "text");
}

const char *fxp_scan_until(fxp_scanner *sc, const char *stop) {
    if (!is_clean_until(sc, stop)) return NULL;
    const char *text = fxp_intern(sc->ctx, sc->at, (size_t)(stop - sc->at));
    sc->at = stop;
    return text;
}

static int hex_value(char c) {
    if (fxp_is_digit(c)) return c - '0';
    return (unsigned)((c | 0x20) - 'a') < 6 ? (c | 0x20) - 'a' + 10 : -1;
}

/* escape = "\" (letter | quote | "x" hex{2} | "u" hex{4} | "U" hex{8}); before anything else "\" is itself */
static bool scan_escape(fxp_scanner *sc, const char *close, fxp_buffer *out) {
    static const char letters[] = "\\'\"abfnrtv", meanings[] = "\\'\"\a\b\f\n\r\t\v";
    const char *letter = strchr(letters, sc->at[1]);
    int digits = sc->at[1] == 'x' ? 2 : sc->at[1] == 'u' ? 4 : sc->at[1] == 'U' ? 8 : 0;
    if (!digits) {
        fxp_put_bytes(out, letter ? meanings + (letter - letters) : "\\", 1);
        sc->at += letter ? 2 : 1;
        return true;
    }
    uint32_t code = 0;
    for (int i = 0; i < digits; i++) {
        if (close - sc->at <= 2 + i || hex_value(sc->at[2 + i]) < 0)
            return fxp_scan_fail(sc, NULL, "this escape needs %d hexadecimal digits", digits);
        code = code << 4 | (uint32_t)hex_value(sc->at[2 + i]);
    }
    if (!code || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF))
        return fxp_scan_fail(sc, NULL, "text may not hold the code point U+%04X", (unsigned)code);
    fxp_put_utf8(out, code);
    sc->at += 2 + digits;
    return true;
}

static const char *scan_escaped(fxp_scanner *sc, const char *close) {
    if (!is_clean_until(sc, close)) return NULL;
    fxp_buffer out = {.ctx = sc->ctx};
    for (const char *escape; (escape = fxp_span_find(sc->at, close, "\\")) != NULL;) {
        fxp_put_bytes(&out, sc->at, (size_t)(escape - sc->at));
        sc->at = escape;
        if (!scan_escape(sc, close, &out)) return NULL;
    }
    fxp_put_bytes(&out, sc->at, (size_t)(close - sc->at));
    return fxp_intern(sc->ctx, out.bytes, out.length);
}

const char *fxp_scan_string(fxp_scanner *sc) {
    char quote = fxp_scan_peek(sc);
    const char *end = quote == '"' || quote == '\'' ? fxp_quoted_end(sc->at, sc->end) : NULL;
    if (!end) {
        if (quote == '"' || quote == '\'')
            fxp_scan_fail(sc, NULL, "this quote is never closed");
        else
            fxp_scan_expected(sc, "text in quotes");
        return NULL;
    }
    sc->at++;
    const char *text =
        fxp_span_find(sc->at, end, "\\") ? scan_escaped(sc, end - 1) : fxp_scan_until(sc, end - 1);
    if (text) sc->at = end;
    return text;
}

const char *fxp_scan_name(fxp_scanner *sc) {
    char next = fxp_scan_peek(sc);
    if (next == '"') return fxp_scan_string(sc);
    if (!fxp_starts_name(next)) {
        fxp_scan_expected(sc, "a name");
        return NULL;
    }
    const char *start = sc->at;
    sc->at = fxp_name_end(start, sc->end);
    return fxp_intern(sc->ctx, start, (size_t)(sc->at - start));
}

void fxp_put_name(fxp_buffer *out, const char *name) {
    if (fxp_is_ascii_name(name, false))
        fxp_put(out, name);
    else
        fxp_put_quoted(out, name);
}
