#include "encoding/json_read.h"

#include <inttypes.h>
#include <libdeflate.h>
#include <math.h>
#include <string.h>

#include "base/characters.h"
#include "base/limits.h"
#include "base/words.h"

/* At the start of a token the window holds LOOKAHEAD more bytes, or all that are left, and then a NUL.
 * So only a string can straddle a refill. An entry of up to READ_WHOLE bytes is not worth spooling. */
enum { WINDOW = 64 << 10, LOOKAHEAD = 512, READ_WHOLE = 1 << 20 };

fxp_json_reader fxp_json_of_text(fxp_context *ctx, const char *name, const char *text, size_t length) {
    return (fxp_json_reader){.ctx = ctx,
                             .name = name,
                             .code = FXP_BAD_ARCHIVE,
                             .start = text,
                             .at = text,
                             .end = text + length,
                             .scratch = {.ctx = ctx}};
}

fxp_json_reader fxp_json_of_entry(fxp_zip_entry *entry) {
    fxp_context *ctx = entry->zip->ctx;
    bool whole = entry->size <= (entry->deflated ? READ_WHOLE : WINDOW);
    char *window = whole ? fxp_read_entry(entry) : fxp_alloc(ctx, WINDOW + 1, 1);
    fxp_json_reader json = fxp_json_of_text(ctx, entry->name, window, whole ? entry->size : 0);
    json.entry = entry;
    json.window = window;
    json.window_size = (whole ? entry->size : WINDOW) + 1;
    if (!whole) json.unread = fxp_entry_span(entry);
    return json;
}

static uint64_t position(const fxp_json_reader *json) {
    return json->passed + (uint64_t)(json->at - json->start);
}

void fxp_json_fail(const fxp_json_reader *json, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *problem = fxp_vformat(json->ctx, format, arguments);
    va_end(arguments);
    fxp_fatal(json->ctx, json->code, FXP_NOWHERE, "%s, at byte %" PRIu64 ": %s", json->name, position(json),
              problem);
}

static _Noreturn void fail_expecting(const fxp_json_reader *json, const char *wanted) {
    unsigned char found = (unsigned char)*json->at;
    if (json->at == json->end) fxp_json_fail(json, "expected %s, found the end", wanted);
    if (found < ' ' || found > '~') fxp_json_fail(json, "expected %s, found the byte 0x%02x", wanted, found);
    fxp_json_fail(json, "expected %s, found '%c'", wanted, found);
}

static void refill(fxp_json_reader *json) {
    size_t kept = (size_t)(json->end - json->at), size = WINDOW - kept;
    if (size > json->unread.size) size = (size_t)json->unread.size;
    json->passed = position(json);
    memmove(json->window, json->at, kept);
    fxp_read_input(json->ctx, json->unread.input, json->unread.offset, json->window + kept, size);
    json->crc = libdeflate_crc32(json->crc, json->window + kept, size);
    json->unread.offset += size;
    json->unread.size -= size;
    json->window[kept + size] = '\0';
    json->at = json->window;
    json->end = json->window + kept + size;
}

static inline void look_ahead(fxp_json_reader *json) {
    if (json->end - json->at < LOOKAHEAD && json->unread.size) refill(json);
}

static char pass_spaces(fxp_json_reader *json) {
    for (;; json->at++) {
        look_ahead(json);
        char next = *json->at;
        if (next != ' ' && next != '\n' && next != '\t' && next != '\r') return next;
    }
}

/* Python writes one space or none. */
static inline char peek(fxp_json_reader *json) {
    const char *at = json->at + (*json->at == ' ');
    json->at = at;
    return *at > ' ' && json->end - at >= LOOKAHEAD ? *at : pass_spaces(json);
}

char fxp_json_peek(fxp_json_reader *json) { return peek(json); }

static inline void expect(fxp_json_reader *json, char mark, const char *wanted) {
    if (peek(json) != mark) fail_expecting(json, wanted);
    json->at++;
}

void fxp_json_finish(fxp_json_reader *json) {
    peek(json);
    if (json->at != json->end) fail_expecting(json, "the end");
    if (!json->entry) return;
    if (json->unread.input && json->crc == json->entry->crc) json->entry->checked = true;
    fxp_check_entry(json->entry);
    fxp_discard(json->ctx, json->window, json->window_size);
}

static inline bool accept_word(fxp_json_reader *json, const char *word) {
    const char *at = json->at;
    for (; *word; word++, at++)
        if (*at != *word) return false;
    json->at = at;
    return true;
}

bool fxp_json_accept_null(fxp_json_reader *json) { return peek(json) == 'n' && accept_word(json, "null"); }

bool fxp_json_bool(fxp_json_reader *json) {
    bool value = peek(json) == 't';
    if (!accept_word(json, value ? "true" : "false")) fail_expecting(json, "true or false");
    return value;
}

/* The first quote, backslash or control character, or with `only_ascii` any byte past that too. */
static inline const char *pass_plain_text(const char *at, const char *end, bool only_ascii) {
    for (; end - at >= 8; at += 8) {
        const uint64_t word = fxp_word_at(at), ones = FXP_EACH_BYTE(1);
        const uint64_t borrows = ((word ^ FXP_EACH_BYTE('"')) - ones) |
                                 ((word ^ FXP_EACH_BYTE('\\')) - ones) | (word - FXP_EACH_BYTE(' '));
        const uint64_t stops = (only_ascii ? borrows | word : borrows & ~word) & FXP_EACH_BYTE(0x80);
        if (stops) return at + fxp_first_set_byte(stops);
    }
    while ((unsigned char)*at >= ' ' && *at != '"' && *at != '\\' && !(only_ascii && *at & 0x80)) at++;
    return at;
}

/* The code unit of \uXXXX, or -1. */
static long code_unit(const char *at) {
    static const char digits[] = "0123456789abcdef";
    if (at[0] != '\\' || at[1] != 'u') return -1;
    long unit = 0;
    for (int i = 2; i < 6; i++) {
        const char *digit = at[i] >= '0' ? strchr(digits, at[i] | 0x20) : NULL;
        if (!digit) return -1;
        unit = unit * 16 + (digit - digits);
    }
    return unit;
}

static char short_escape(char letter) {
    switch (letter) {
    case '"':
    case '\\':
    case '/': return letter;
    case 'n': return '\n';
    case 't': return '\t';
    case 'r': return '\r';
    case 'b': return '\b';
    case 'f': return '\f';
    default: return '\0';
    }
}

static void read_escape(fxp_json_reader *json) {
    char meant = short_escape(json->at[1]);
    if (meant) {
        fxp_put_char(&json->scratch, meant);
        json->at += 2;
        return;
    }
    long point = code_unit(json->at);
    if (point <= 0) fxp_json_fail(json, "a string holds %s", point ? "a malformed escape" : "a NUL");
    json->at += 6;
    long low = point >> 10 == 0xD800 >> 10 ? code_unit(json->at) : -1;
    if (low >= 0xDC00 && low <= 0xDFFF) {
        point = 0x10000 + ((point & 0x3FF) << 10 | (low & 0x3FF));
        json->at += 6;
    }
    fxp_put_utf8(&json->scratch, (uint32_t)point >= 0xD800 && point <= 0xDFFF ? 0xFFFD : point);
}

static const char *decode_string(fxp_json_reader *json, size_t *length) {
    for (json->scratch.length = 0;;) {
        const char *stop = pass_plain_text(json->at, json->end, false);
        fxp_put_bytes(&json->scratch, json->at, (size_t)(stop - json->at));
        json->at = stop;
        if (*stop == '"') break;
        if (*stop != '\\' && (stop != json->end || !json->unread.size))
            fail_expecting(json, "the rest of a string");
        look_ahead(json);
        if (*json->at == '\\') read_escape(json);
    }
    *length = json->scratch.length;
    if (fxp_valid_utf8_length(json->scratch.bytes, *length) != *length)
        fxp_json_fail(json, "a string is not UTF-8");
    json->at++;
    return json->scratch.bytes;
}

/* The text is valid until the next read. */
static inline const char *read_string(fxp_json_reader *json, size_t *length) {
    expect(json, '"', "a string");
    const char *text = json->at, *stop = pass_plain_text(text, json->end, true);
    if (*stop != '"') return decode_string(json, length);
    *length = (size_t)(stop - text);
    json->at = stop + 1;
    return text;
}

const char *fxp_json_string(fxp_json_reader *json) {
    size_t length;
    const char *text = read_string(json, &length);
    return fxp_intern(json->ctx, text, length);
}

static fxp_json_number real_number(double real) {
    int64_t nearest = real >= 0x1p63 ? INT64_MAX : real > -0x1p63 ? (int64_t)real : INT64_MIN;
    return (fxp_json_number){.integer = nearest, .real = real};
}

fxp_json_number fxp_json_any_number(fxp_json_reader *json) {
    bool negative = peek(json) == '-', overflow = false;
    const char *at = json->at + negative;
    if (!fxp_is_digit(*at)) {
        if (accept_word(json, "NaN")) return real_number(NAN);
        if (accept_word(json, negative ? "-Infinity" : "Infinity"))
            return real_number(negative ? -INFINITY : INFINITY);
        fail_expecting(json, "a number");
    }
    int64_t value = 0;
    do {
        overflow |= __builtin_mul_overflow(value, 10, &value);
        overflow |= __builtin_add_overflow(value, negative ? '0' - *at : *at - '0', &value);
    } while (fxp_is_digit(*++at) && (value || overflow));
    fxp_json_number number = {true, value, (double)value};
    if (overflow || *at == '.' || *at == 'e' || *at == 'E')
        number = real_number(fxp_parse_double(json->at, &at));
    if (at - json->at >= LOOKAHEAD) fxp_json_fail(json, "a number is too long");
    json->at = at;
    return number;
}

int64_t fxp_json_int(fxp_json_reader *json) {
    fxp_json_number number = fxp_json_any_number(json);
    if (number.is_integer) return number.integer;
    if (isfinite(number.real) && fabs(number.real) >= 0x1p63)
        fxp_fatal(json->ctx, FXP_LIMIT, FXP_NOWHERE, "%s, at byte %" PRIu64 ": an integer is past 64 bits",
                  json->name, position(json));
    fxp_json_fail(json, "expected an integer, found %g", number.real);
}

double fxp_json_float(fxp_json_reader *json) {
    if (peek(json) != '"') return fxp_json_any_number(json).real;
    json->at++;
    double real = fxp_json_any_number(json).real;
    expect(json, '"', "the end of a number");
    return real;
}

static inline bool next_in(fxp_json_reader *json, size_t index, char open, char close) {
    bool array = open == '[';
    if (!index) expect(json, open, array ? "an array" : "an object");
    const char next = peek(json);
    if (index && next != close && next != ',') fail_expecting(json, array ? "',' or ']'" : "',' or '}'");
    if (index || next == close) json->at++;
    return next != close;
}

bool fxp_json_item(fxp_json_reader *json, size_t index) { return next_in(json, index, '[', ']'); }

const char *fxp_json_key(fxp_json_reader *json, size_t index) {
    if (!next_in(json, index, '{', '}')) return NULL;
    const char *key = fxp_json_string(json);
    expect(json, ':', "':'");
    return key;
}

static void skip(fxp_json_reader *json, int room) {
    if (!room) fxp_fatal(json->ctx, FXP_LIMIT, FXP_NOWHERE, "%s is nested too deeply", json->name);
    size_t length;
    switch (peek(json)) {
    case '"': read_string(json, &length); break;
    case '[':
        for (size_t i = 0; fxp_json_item(json, i); i++) skip(json, room - 1);
        break;
    case '{':
        for (size_t i = 0; fxp_json_key(json, i); i++) skip(json, room - 1);
        break;
    case 't':
    case 'f': fxp_json_bool(json); break;
    default:
        if (!fxp_json_accept_null(json)) fxp_json_any_number(json);
    }
}

/* Each subgraph is seven levels of JSON. */
void fxp_json_skip(fxp_json_reader *json) { skip(json, 8 * FXP_MAX_NESTING); }

/* The closing quote, if the text before it is the key; else NULL. FXP_JSON_KEY_ROOM bytes of both are read.
 */
static inline const char *end_of_key(const char *text, const char *key) {
    for (size_t same = 0; same < FXP_JSON_KEY_ROOM; same += 8) {
        const uint64_t difference = fxp_word_at(text + same) ^ fxp_word_at(key + same);
        if (!difference) continue;
        same += fxp_first_set_byte(difference);
        return !key[same] && text[same] == '"' && key[same - 1] ? text + same : NULL;
    }
    return NULL;
}

static int look_key_up(fxp_json_reader *json, const fxp_json_shape *shape, const char **unknown) {
    *unknown = fxp_json_string(json);
    expect(json, ':', "':'");
    for (int i = 0; *shape->keys[i]; i++)
        if (strcmp(shape->keys[i], *unknown) == 0) return i;
    return -1;
}

/* Reads a key and its colon. Gives its index, or -1 and the key. Keys mostly come in order, so the search
 * starts at `likely` and compares in place. */
static inline int read_known_key(fxp_json_reader *json, const fxp_json_shape *shape, int likely,
                                 const char **unknown) {
    const bool in_place = peek(json) == '"' && json->end - json->at > FXP_JSON_KEY_ROOM;
    for (int i = likely; in_place && *shape->keys[i]; i++) {
        const char *quote = end_of_key(json->at + 1, shape->keys[i]);
        if (!quote || quote[1] != ':') continue;
        json->at = quote + 2;
        return i;
    }
    return look_key_up(json, shape, unknown);
}

void fxp_json_note_skipped(fxp_json_reader *json, fxp_skipped_field field) {
    fxp_map_slot *slot = fxp_map_insert(json->ctx, &json->skipped_keys, field.key);
    if (!slot->index) {
        FXP_PUSH(json->ctx, json->skipped, field);
        slot->index = json->skipped.count;
    }
    json->skipped.items[slot->index - 1].empty &= field.empty;
}

static void skip_field(fxp_json_reader *json, const fxp_json_shape *shape, const char *key) {
    bool empty = fxp_json_accept_null(json) || accept_word(json, "[]") || accept_word(json, "{}") ||
                 accept_word(json, "\"\"");
    if (!empty) fxp_json_skip(json);
    fxp_json_note_skipped(json, (fxp_skipped_field){key, shape->what, empty});
}

bool fxp_json_field(fxp_json_reader *json, fxp_json_object *object) {
    const fxp_json_shape *shape = object->shape;
    while (next_in(json, object->count++, '{', '}')) {
        const char *unknown = NULL;
        int field = read_known_key(json, shape, object->seen ? object->field + 1 : 0, &unknown);
        if (field < 0) {
            skip_field(json, shape, unknown);
            continue;
        }
        if (object->seen >> field & 1)
            fxp_json_fail(json, "%s has \"%s\" twice", shape->what, shape->keys[field]);
        object->seen |= 1U << field;
        object->field = field;
        return true;
    }
    uint32_t missing = ~object->seen & ((1U << shape->required) - 1);
    if (missing) fxp_json_fail(json, "%s lacks \"%s\"", shape->what, shape->keys[__builtin_ctz(missing)]);
    return false;
}

int fxp_json_begin_union(fxp_json_reader *json, const fxp_json_shape *shape) {
    expect(json, '{', shape->what);
    const char *unknown = NULL;
    int member = read_known_key(json, shape, 0, &unknown);
    if (member >= 0) return member;
    json->met_unknown = true;
    fxp_json_fail(json, "%s is of the unknown kind \"%.60s\"", shape->what, unknown);
}

void fxp_json_end_union(fxp_json_reader *json) { expect(json, '}', "'}' after a union's only member"); }
