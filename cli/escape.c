#include "escape.h"

#include <stdlib.h>
#include <string.h>

#include "support.h"

uint32_t next_character(const char **at) {
    const unsigned char *bytes = (const unsigned char *)(*at)++;
    if (*bytes < 0x80) return *bytes;
    if (*bytes < 0xC2 || *bytes > 0xF4) return BAD_UTF8;
    int following = 1 + (*bytes >= 0xE0) + (*bytes >= 0xF0);
    uint32_t code = *bytes & (0x3FU >> following);
    for (int i = 1; i <= following; i++) {
        if ((bytes[i] & 0xC0) != 0x80) return BAD_UTF8;
        code = code << 6 | (bytes[i] & 0x3FU);
    }
    bool overlong = (following == 2 && code < 0x800) || (following == 3 && code < 0x10000);
    if (overlong || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF)) return BAD_UTF8;
    *at += following;
    return code;
}

/* Control characters, and those that break or reorder a line. */
static bool is_control(uint32_t code) {
    return code < 0x20 || (code >= 0x7F && code <= 0x9F) || code == 0x61C || code == 0x200E ||
           code == 0x200F || (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x206F) ||
           code == 0xFEFF || code == 0xFFFE || code == 0xFFFF;
}

static size_t cells_of(uint32_t code) {
    if (code >= 0x300 && code <= 0x36F) return 0;
    bool wide = (code >= 0x2E80 && code <= 0xD7A3) || (code >= 0xFF01 && code <= 0xFF60) || code >= 0x1F300;
    return wide ? 2 : 1;
}

size_t put_visible_span(FILE *stream, const char *text, const char *end) {
    size_t cells = 0;
    while (text < end) {
        const char *start = text;
        while (text < end && *text >= ' ' && *text <= '~') text++;
        cells += fwrite(start, 1, (size_t)(text - start), stream);
        if (text == end) break;
        start = text;
        uint32_t code = next_character(&text);
        if (code == '\t') {
            cells += fwrite(" ", 1, 1, stream);
        } else if (code == BAD_UTF8 || code < 0x80) {
            fprintf(stream, "\\x%02x", (unsigned char)*start);
            cells += strlen("\\x00");
        } else if (is_control(code)) {
            fprintf(stream, "\\u%04x", (unsigned)code);
            cells += strlen("\\u0000");
        } else {
            fwrite(start, 1, (size_t)(text - start), stream);
            cells += cells_of(code);
        }
    }
    return cells;
}

void put_visible(FILE *stream, const char *text) { put_visible_span(stream, text, text + strlen(text)); }

void put_json(FILE *stream, const char *text) {
    if (!text) {
        fputs("null", stream);
        return;
    }
    fputc('"', stream);
    const char *plain = text;
    while (*text) {
        const char *start = text;
        uint32_t code = next_character(&text);
        if (code != BAD_UTF8 && code != '"' && code != '\\' && !is_control(code)) continue;
        fwrite(plain, 1, (size_t)(start - plain), stream);
        plain = text;
        if (code == '"' || code == '\\' || code == '\n')
            fprintf(stream, "\\%c", code == '\n' ? 'n' : (char)code);
        else
            fprintf(stream, "\\u%04x", code == BAD_UTF8 ? 0xFFFDU : (unsigned)code);
    }
    fputs(plain, stream);
    fputc('"', stream);
}

char *shell_word(const char *text) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=./:,@";
    if (*text && !text[strspn(text, plain)])
        return format_text("%s%s", *text == '-' && text[1] ? "./" : "", text);
    char *word = or_exit(malloc(4 * strlen(text) + 5)), *at = word;
    at = stpcpy(at, *text == '-' ? "'./" : "'");
    for (; *text; text++) {
        if (*text == '\'') at = stpcpy(at, "'\\'");
        *at++ = *text;
    }
    stpcpy(at, "'");
    return word;
}
