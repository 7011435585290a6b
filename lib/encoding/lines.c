#include "encoding/lines.h"

#include "base/characters.h"
#include "base/text.h"

enum { TAB_STOP = 8, ESCAPE = 0x1B };

static void replace_text(fxp_source *source, const fxp_buffer *text) {
    source->text = fxp_buffer_text(text);
    source->length = text->length;
    source->line_starts.count = 0;
}

static uint32_t code_unit(const unsigned char *at, bool big_endian) {
    return big_endian ? (uint32_t)at[0] << 8 | at[1] : (uint32_t)at[1] << 8 | at[0];
}

static void decode_utf16(fxp_context *ctx, fxp_source *source, bool big_endian) {
    const unsigned char *at = (const unsigned char *)source->text, *end = at + source->length;
    fxp_buffer out = {.ctx = ctx};
    for (; end - at >= 2; at += 2) {
        uint32_t code = code_unit(at, big_endian), next = end - at >= 4 ? code_unit(at + 2, big_endian) : 0;
        if (code >> 10 == 0xD800 >> 10 && next >> 10 == 0xDC00 >> 10) {
            code = 0x10000 + ((code & 0x3FF) << 10 | (next & 0x3FF));
            at += 2;
        }
        fxp_put_utf8(&out, code);
    }
    replace_text(source, &out);
}

/* UTF-16 is told by its byte-order mark, or else by the zero bytes of its first two characters. */
static void decode(fxp_context *ctx, fxp_source *source) {
    const char *text = source->text, *end = text + source->length;
    if (source->length < 4) return;
    if (memcmp(text, "\xFF\xFE\0\0", 4) == 0 || memcmp(text, "\0\0\xFE\xFF", 4) == 0)
        fxp_fatal(ctx, FXP_SYNTAX, (fxp_place){.source = source}, "the text is UTF-32; save it as UTF-8");
    if (fxp_span_starts(text, end, "\xFF\xFE") || (text[0] && !text[1] && text[2] && !text[3]))
        decode_utf16(ctx, source, false);
    else if (fxp_span_starts(text, end, "\xFE\xFF") || (!text[0] && text[1] && !text[2] && text[3]))
        decode_utf16(ctx, source, true);
}

/* escape = ESC "[" parameters final | ESC "(B" | ESC */
static const char *escape_end(const char *at, const char *end) {
    if (end - at >= 3 && at[1] == '(' && at[2] == 'B') return at + 3;
    if (end - at < 2 || at[1] != '[') return at + 1;
    for (at += 2; at < end && *at >= ' ' && *at < '@';) at++;
    return at < end && *at >= '@' && *at <= '~' ? at + 1 : at;
}

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

static bool is_tidy(const char *text, const char *end) {
    size_t length = (size_t)(end - text);
    return memchr(text, '\n', length) && !memchr(text, ESCAPE, length) && !memchr(text, '\0', length) &&
           !fxp_span_starts(text, end, BYTE_ORDER_MARK) && !fxp_span_find(text, end, FXP_NO_BREAK_SPACE);
}

/* A web page that indents with no-break spaces may have put them anywhere, even in quotes. */
static bool indents_with_no_break_spaces(const char *text, const char *end) {
    const char *at = fxp_span_find(text, end, FXP_NO_BREAK_SPACE);
    while (at && at > text && at[-1] == ' ') at--;
    return at && (at == text || at[-1] == '\n');
}

typedef struct quoting {
    char open; /* the quote, or NUL outside quotes */
    bool escaped;
} quoting;

static quoting quoting_after(quoting before, char c) {
    if (c == '\n' || (c == before.open && !before.escaped)) return (quoting){0};
    if (before.open) return (quoting){before.open, c == '\\' && !before.escaped};
    return c == '"' || c == '\'' ? (quoting){.open = c} : before;
}

static void tidy(fxp_context *ctx, fxp_source *source) {
    const char *at = source->text, *end = at + source->length;
    const char *valid_end = at + fxp_valid_utf8_length(at, source->length);
    if (valid_end == end && is_tidy(at, end)) return;
    bool from_web = indents_with_no_break_spaces(at, end), returns_only = !memchr(at, '\n', source->length);
    fxp_buffer out = {.ctx = ctx};
    for (quoting quotes = {0}; at < end;) {
        const char *next = at + 1;
        if (at > valid_end) valid_end = at + fxp_valid_utf8_length(at, (size_t)(end - at));
        if (*at == ESCAPE) {
            next = escape_end(at, end);
        } else if (!out.length && fxp_span_starts(at, end, BYTE_ORDER_MARK)) {
            next = at + strlen(BYTE_ORDER_MARK);
        } else if ((from_web || !quotes.open) && fxp_span_starts(at, end, FXP_NO_BREAK_SPACE)) {
            fxp_put_char(&out, ' ');
            next = at + strlen(FXP_NO_BREAK_SPACE);
        } else if (at == valid_end || !*at) {
            fxp_put_char(&out, FXP_BAD_BYTE);
        } else {
            fxp_put_bytes(&out, *at == '\r' && returns_only ? "\n" : at, 1);
            quotes = quoting_after(quotes, out.bytes[out.length - 1]);
        }
        at = next;
    }
    replace_text(source, &out);
}

void fxp_start_line_at(fxp_line *line, const char *at) {
    line->indent = 0;
    for (; at < line->end && fxp_is_blank(*at); at++)
        line->indent += *at == '\t' ? TAB_STOP - line->indent % TAB_STOP : 1;
    line->column += (uint32_t)(at - line->at);
    line->at = at;
}

static const char *line_end(const char *at, const char *end) {
    const char *found = memchr(at, '\n', (size_t)(end - at));
    return found ? found : end;
}

fxp_line_list fxp_split_lines(fxp_context *ctx, fxp_source *source) {
    decode(ctx, source);
    tidy(ctx, source);
    fxp_line_list lines = {FXP_NEW(ctx, fxp_line), .capacity = 1};
    const char *at = source->text, *end = at + source->length;
    for (uint32_t number = 1; at < end; number++) {
        const char *stop = line_end(at, end);
        fxp_line line = {.at = at, .end = stop, .number = number, .column = 1};
        while (line.end > at && (fxp_is_blank(line.end[-1]) || line.end[-1] == '\r')) line.end--;
        fxp_start_line_at(&line, at);
        if (line.at < line.end) FXP_PUSH(ctx, lines, line);
        at = stop < end ? stop + 1 : end;
    }
    return lines;
}
