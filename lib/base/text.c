#include "base/text.h"

#include <errno.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/map.h"
#include "base/words.h"

struct fxp_name_slot {
    const char *text;
    uint32_t length, hash;
};

static inline uint64_t hash_bytes(const unsigned char *at, size_t length) {
    const uint64_t odd = UINT64_C(0x9E3779B97F4A7C15);
    const unsigned char *end = at + length;
    uint64_t hash = length * odd, rest = 0;
    for (; end - at >= 8; at += 8) {
        hash = (hash ^ fxp_word_at(at)) * odd;
        hash ^= hash >> 32;
    }
    if (length >= 8)
        rest = __builtin_bswap64(fxp_word_at(end - 8)) & ~(UINT64_MAX << 8 * (length % 8));
    else
        while (at < end) rest = rest << 8 | *at++;
    hash = (hash ^ rest) * odd;
    hash = (hash ^ hash >> 32) * odd;
    return hash ^ hash >> 32;
}

uint64_t fxp_hash_bytes(const void *bytes, size_t length) { return hash_bytes(bytes, length); }

void fxp_expect_names(fxp_context *ctx, size_t count) {
    size_t capacity = ctx->name_capacity ? ctx->name_capacity : 256;
    while (fxp_is_table_full(ctx->name_count + count, capacity)) capacity *= 2;
    if (capacity == ctx->name_capacity) return;
    fxp_name_slot *slots = FXP_NEW_ARRAY(ctx, fxp_name_slot, capacity);
    for (size_t i = 0; i < ctx->name_capacity; i++) {
        if (!ctx->names[i].text) continue;
        size_t at = ctx->names[i].hash & (capacity - 1);
        while (slots[at].text) at = (at + 1) & (capacity - 1);
        slots[at] = ctx->names[i];
    }
    fxp_discard(ctx, ctx->names, ctx->name_capacity * sizeof *slots);
    ctx->names = slots;
    ctx->name_capacity = capacity;
}

static inline const char *intern(fxp_context *ctx, const char *text, size_t length, bool in_place) {
    if (!length) text = "";
    if (fxp_is_table_full(ctx->name_count, ctx->name_capacity)) fxp_expect_names(ctx, 1);
    uint32_t hash = (uint32_t)hash_bytes((const unsigned char *)text, length);
    size_t mask = ctx->name_capacity - 1, at = hash & mask;
    for (; ctx->names[at].text; at = (at + 1) & mask) {
        const fxp_name_slot *slot = &ctx->names[at];
        if (slot->hash == hash && slot->length == length && memcmp(slot->text, text, length) == 0)
            return slot->text;
    }
    const char *kept = in_place ? text : memcpy(fxp_alloc(ctx, length + 1, 1), text, length);
    ctx->names[at] = (fxp_name_slot){kept, (uint32_t)length, hash};
    ctx->name_count++;
    return kept;
}

const char *fxp_intern(fxp_context *ctx, const char *text, size_t length) {
    return intern(ctx, text, length, false);
}

const char *fxp_intern_in_place(fxp_context *ctx, const char *text, size_t length) {
    return intern(ctx, text, length, true);
}

const char *fxp_name(fxp_context *ctx, const char *text) { return fxp_intern(ctx, text, strlen(text)); }

void fxp_grow_buffer(fxp_buffer *out, size_t length) {
    size_t capacity = out->capacity ? out->capacity * 2 : 48;
    if (capacity <= out->length + length) capacity = out->length + length + 1;
    out->bytes = fxp_enlarge(out->ctx, out->bytes, out->capacity, capacity);
    out->capacity = capacity;
}

void fxp_put_utf8(fxp_buffer *out, uint32_t code) {
    static const unsigned char leads[] = {0, 0xC0, 0xE0, 0xF0};
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    fxp_put_char(out, (char)(leads[more] | code >> 6 * more));
    while (more--) fxp_put_char(out, (char)(0x80 | (code >> 6 * more & 0x3F)));
}

void fxp_put_int(fxp_buffer *out, int64_t value) {
    char digits[20];
    size_t at = sizeof digits;
    uint64_t rest = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
    do digits[--at] = (char)('0' + rest % 10);
    while (rest /= 10);
    if (value < 0) digits[--at] = '-';
    fxp_put_bytes(out, digits + at, sizeof digits - at);
}

/* Gives the shortest decimal digits of a finite, non-negative value, and its decimal exponent. */
static int shortest_digits(double value, char digits[static 18]) {
    char text[40];
    for (int precision = 0; precision <= 16; precision++) {
        (void)snprintf(text, sizeof text, "%.*e", precision, value);
        if (strtod(text, NULL) == value) break;
    }
    const char *at = text;
    size_t count = 0;
    for (; *at != 'e'; at++)
        if (*at >= '0' && *at <= '9') digits[count++] = *at;
    digits[count] = '\0';
    return (int)strtol(at + 1, NULL, 10);
}

void fxp_put_double(fxp_buffer *out, double value) {
    if (!isnan(value) && signbit(value)) fxp_put_char(out, '-');
    if (!isfinite(value)) {
        fxp_put(out, isnan(value) ? "nan" : "inf");
        return;
    }
    char digits[18] = "";
    int exponent = shortest_digits(fabs(value), digits), count = (int)strlen(digits);
    if (exponent < -4 || exponent >= 16) {
        fxp_putf(out, "%c%s%se%+03d", digits[0], count > 1 ? "." : "", digits + 1, exponent);
    } else if (exponent < 0) {
        fxp_putf(out, "0.%.*s%s", -exponent - 1, "0000", digits);
    } else {
        for (int i = 0; i <= exponent; i++) fxp_put_bytes(out, i < count ? digits + i : "0", 1);
        fxp_putf(out, ".%s", count > exponent + 1 ? digits + exponent + 1 : "0");
    }
}

size_t fxp_decode_utf8(const void *bytes, size_t left, uint32_t *code) {
    const unsigned char *at = bytes;
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    *code = *at;
    if (*at < 0x80) return 1;
    size_t length = *at >= 0xF8 ? 0 : *at >= 0xF0 ? 4 : *at >= 0xE0 ? 3 : *at >= 0xC0 ? 2 : 0;
    if (!length || length > left) return 0;
    *code &= 0x7FU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((at[i] & 0xC0) != 0x80) return 0;
        *code = *code << 6 | (at[i] & 0x3FU);
    }
    bool surrogate = *code >= 0xD800 && *code <= 0xDFFF;
    return *code < least[length] || *code > 0x10FFFF || surrogate ? 0 : length;
}

size_t fxp_valid_utf8_length(const char *text, size_t length) {
    size_t at = 0;
    while (at < length) {
        while (length - at > 16 &&
               !((fxp_word_at(text + at) | fxp_word_at(text + at + 8)) & FXP_EACH_BYTE(0x80)))
            at += 16;
        uint32_t code;
        size_t step = fxp_decode_utf8(text + at, length - at, &code);
        if (!step) break;
        at += step;
    }
    return at;
}

bool fxp_is_control(uint32_t code) {
    bool reorders = code == 0x61C || code == 0x200E || code == 0x200F || (code >= 0x202A && code <= 0x202E) ||
                    (code >= 0x2066 && code <= 0x206F);
    return reorders || code < 0x20 || (code >= 0x7F && code <= 0x9F) || code == 0x2028 || code == 0x2029 ||
           code == 0xFEFF || code == 0xFFFE || code == 0xFFFF;
}

void fxp_put_quoted(fxp_buffer *out, const char *text) {
    const unsigned char *at = (const unsigned char *)text, *end = at + strlen(text);
    fxp_put_char(out, '"');
    while (at < end) {
        const unsigned char *plain = at;
        while (*at >= 0x20 && *at < 0x7F && *at != '"' && *at != '\\') at++;
        fxp_put_bytes(out, plain, (size_t)(at - plain));
        if (at == end) break;
        uint32_t code;
        size_t length = fxp_decode_utf8(at, (size_t)(end - at), &code);
        if (!length) {
            fxp_put(out, "\\ufffd");
        } else if (code == '"' || code == '\\' || code == '\n') {
            fxp_put(out, code == '"' ? "\\\"" : code == '\n' ? "\\n" : "\\\\");
        } else if (fxp_is_control(code)) {
            fxp_putf(out, "\\u%04x", (unsigned)code);
        } else {
            fxp_put_bytes(out, at, length);
        }
        at += length ? length : 1;
    }
    fxp_put_char(out, '"');
}

static FXP_PRINTF(2, 0) void put_formatted(fxp_buffer *out, const char *format, va_list arguments) {
    char small[256];
    va_list first;
    va_copy(first, arguments);
    int needed = vsnprintf(small, sizeof small, format, first);
    va_end(first);
    size_t length = needed > 0 ? (size_t)needed : 0;
    if (length < sizeof small)
        fxp_put_bytes(out, small, length);
    else
        (void)vsnprintf(fxp_extend(out, length), length + 1, format, arguments);
}

void fxp_putf(fxp_buffer *out, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    put_formatted(out, format, arguments);
    va_end(arguments);
}

const char *fxp_buffer_text(const fxp_buffer *buffer) { return buffer->length ? buffer->bytes : ""; }

void fxp_write_sink(fxp_context *ctx, const fxp_sink *sink, const void *bytes, size_t size) {
    if (size && !sink->write(sink->user, bytes, size))
        fxp_give_up(ctx, FXP_IO_ERROR, "cannot write the output: %s", strerror(errno));
}

void fxp_flush(fxp_buffer *buffer, const fxp_sink *sink) {
    fxp_write_sink(buffer->ctx, sink, buffer->bytes, buffer->length);
    buffer->length = 0;
}

const char *fxp_vformat(fxp_context *ctx, const char *format, va_list arguments) {
    fxp_buffer out = {.ctx = ctx};
    put_formatted(&out, format, arguments);
    fxp_shrink(ctx, out.bytes, out.capacity, out.length + 1);
    return fxp_buffer_text(&out);
}

const char *fxp_format(fxp_context *ctx, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = fxp_vformat(ctx, format, arguments);
    va_end(arguments);
    return text;
}

double fxp_parse_double(const char *text, const char **end) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    locale_t callers = uselocale(plain);
    char *stop;
    double value = strtod(text, &stop);
    uselocale(callers);
    if (plain) freelocale(plain);
    if (end) *end = stop;
    return value;
}

bool fxp_is_listed(const char *word, size_t length, const char *words) {
    for (const char *at = words; length && *word && (at = strchr(at, *word)) != NULL; at++)
        if ((at == words || at[-1] == ' ') && strcspn(at, " ") == length && memcmp(at, word, length) == 0)
            return true;
    return false;
}

bool fxp_ends_with(const char *text, const char *suffix) {
    size_t length = strlen(text), tail = strlen(suffix);
    return length >= tail && strcmp(text + length - tail, suffix) == 0;
}

enum { LONGEST_SUGGESTION = 96 };

static size_t smaller(size_t a, size_t b) { return a < b ? a : b; }

/* Insertions, deletions, replacements and swaps of neighbours. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    size_t rows[3][LONGEST_SUGGESTION + 1] = {{0}};
    for (size_t j = 0; j <= b_length; j++) rows[0][j] = j;
    for (size_t i = 1; i <= a_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= b_length; j++) {
            row[j] = smaller(smaller(above[j], row[j - 1]) + 1, above[j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = smaller(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

void fxp_consider(fxp_suggestion *suggestion, const char *candidate) {
    const char *wanted = suggestion->wanted;
    size_t wanted_length = strlen(wanted), length = strlen(candidate);
    if (wanted_length > LONGEST_SUGGESTION || length > LONGEST_SUGGESTION) return;
    size_t shorter = smaller(wanted_length, length), allowed = smaller(3, (wanted_length + 1) / 3);
    size_t gap = wanted_length + length - 2 * shorter;
    size_t distance = gap > allowed ? gap : edit_distance(wanted, wanted_length, candidate, length);
    if (distance > allowed) {
        if (shorter < 3 || strncmp(wanted, candidate, shorter) != 0) return;
        distance = allowed + gap; /* an abbreviation ranks below any misspelling */
    }
    if (suggestion->best && distance >= suggestion->distance) return;
    suggestion->best = candidate;
    suggestion->distance = distance;
}
