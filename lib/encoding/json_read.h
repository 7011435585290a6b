/* Reads JSON as Python's json module writes it, bare Infinity and NaN included, through a small window.
 * The caller pulls each value as the type that it expects; anything else is a fatal `bad-archive`. */
#ifndef FXP_ENCODING_JSON_READ_H
#define FXP_ENCODING_JSON_READ_H

#include "base/text.h"
#include "encoding/zip.h"

/* A key that the shape of its object does not list. */
typedef struct fxp_skipped_field {
    const char *key, *within;
    bool empty; /* it was null, "", [] or {} wherever it stood */
} fxp_skipped_field;

typedef struct fxp_json_reader {
    fxp_context *ctx;
    const char *name; /* for messages */
    fxp_code code;    /* of its faults: FXP_BAD_ARCHIVE, unless the caller changes it */
    const char *start, *at, *end;
    uint64_t passed; /* bytes before `start` */
    fxp_buffer scratch;
    bool met_unknown; /* it failed on a member or number that a newer schema may define */
    FXP_VEC(fxp_skipped_field) skipped;
    fxp_map skipped_keys; /* key -> .index in `skipped`, from 1 */

    fxp_zip_entry *entry;
    char *window;
    size_t window_size;
    fxp_span unread;
    uint32_t crc;
} fxp_json_reader;

fxp_json_reader fxp_json_of_entry(fxp_zip_entry *entry);
/* The text is borrowed, and is followed by a NUL. */
fxp_json_reader fxp_json_of_text(fxp_context *ctx, const char *name, const char *text, size_t length);
/* Requires the end of the input, and compares an entry's checksum. */
void fxp_json_finish(fxp_json_reader *json);
_Noreturn void fxp_json_fail(const fxp_json_reader *json, const char *format, ...) FXP_PRINTF(2, 3);

/* The first character of the next value. */
char fxp_json_peek(fxp_json_reader *json);
bool fxp_json_accept_null(fxp_json_reader *json);
bool fxp_json_bool(fxp_json_reader *json);
/* Interned. Half a surrogate pair becomes U+FFFD. */
const char *fxp_json_string(fxp_json_reader *json);
void fxp_json_skip(fxp_json_reader *json);

typedef struct fxp_json_number {
    bool is_integer; /* written as one, and within 64 bits */
    int64_t integer; /* otherwise the nearest */
    double real;
} fxp_json_number;

fxp_json_number fxp_json_any_number(fxp_json_reader *json);
int64_t fxp_json_int(fxp_json_reader *json);
/* A number, or one of the strings "Infinity", "-Infinity" and "NaN". */
double fxp_json_float(fxp_json_reader *json);

/* for (size_t i = 0; fxp_json_item(json, i); i++) reads an array, one value in each round. */
bool fxp_json_item(fxp_json_reader *json, size_t index);
/* The same for an object: each interned key, then NULL. */
const char *fxp_json_key(fxp_json_reader *json, size_t index);

enum { FXP_JSON_KEY_ROOM = 32 };

/* The keys of an object, of which the first `required` must be there. */
typedef struct fxp_json_shape {
    const char *what;
    int required;
    char keys[32][FXP_JSON_KEY_ROOM]; /* an empty one ends them */
} fxp_json_shape;

/* Starts as {.shape = ...}. */
typedef struct fxp_json_object {
    const fxp_json_shape *shape;
    int field; /* the index of the key whose value comes next */
    uint32_t seen;
    size_t count;
} fxp_json_object;

/* Adds to `skipped`. */
void fxp_json_note_skipped(fxp_json_reader *json, fxp_skipped_field field);
/* Moves to the next known key, and notes the others. A repeated key is refused, since readers differ on which
 * one counts. */
bool fxp_json_field(fxp_json_reader *json, fxp_json_object *object);
/* A union is an object with one of the keys. Read its value between these two. */
int fxp_json_begin_union(fxp_json_reader *json, const fxp_json_shape *shape);
void fxp_json_end_union(fxp_json_reader *json);

#endif
