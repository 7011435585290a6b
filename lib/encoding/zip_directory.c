/* Reads a ZIP's central directory. Whatever two ZIP readers could take in two ways is refused. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/limits.h"
#include "encoding/zip_format.h"

enum { SHORT_TAIL = 128, LONGEST_TAIL = ZIP_END_SIZE + UINT16_MAX, SHORT_NAME = 256 };

/* Offsets count from the start of the ZIP. */
typedef struct directory {
    uint64_t offset, size, count;
    uint64_t end; /* where the end records start */
} directory;

void fxp_zip_damaged(const fxp_zip *zip, const fxp_zip_entry *entry, const char *format, ...) {
    fxp_context *ctx = zip->ctx;
    va_list arguments;
    va_start(arguments, format);
    const char *what = fxp_vformat(ctx, format, arguments);
    va_end(arguments);
    const char *whole = zip->within ? fxp_format(ctx, "'%s'", zip->within) : zip->input->name;
    const char *subject = entry ? fxp_format(ctx, "the entry '%s' of %s", entry->name, whole) : whole;
    fxp_error(ctx, FXP_BAD_ARCHIVE, FXP_NOWHERE, "%s %s", subject, what)->help =
        "copy or download the file again, or export it again from its source";
    fxp_unwind(ctx, FXP_INVALID);
}

bool fxp_has_zip_magic(const void *bytes, size_t size) {
    uint64_t magic = size < 4 ? 0 : fxp_little_endian(bytes, 4);
    return magic == ZIP_LOCAL_MAGIC || magic == ZIP_END_MAGIC;
}

const char *fxp_entry_key(fxp_context *ctx, const char *folder, const char *name) {
    size_t split = strlen(folder), length = split + strlen(name);
    char small[SHORT_NAME], *key = length <= sizeof small ? small : fxp_alloc(ctx, length, 1);
    for (size_t i = 0; i < length; i++) {
        const char *letter = i < split ? &folder[i] : &name[i - split];
        key[i] = (char)(*letter >= 'A' && *letter <= 'Z' ? *letter - 'A' + 'a' : *letter);
    }
    return fxp_intern(ctx, key, length);
}

fxp_zip_entry *fxp_find_entry(const fxp_zip *zip, const char *folder, const char *name) {
    return fxp_map_get(&zip->by_name, fxp_entry_key(zip->ctx, folder, name));
}

/* Looks for the last end record in the final `reach` bytes. */
static bool find_end(const fxp_zip *zip, fxp_span span, size_t reach, directory *found) {
    size_t size = span.size < reach ? (size_t)span.size : reach;
    unsigned char *tail = fxp_alloc(zip->ctx, size, 1);
    fxp_read_input(zip->ctx, span.input, span.offset + span.size - size, tail, size);
    for (size_t back = ZIP_END_SIZE; back <= size; back++) {
        const unsigned char *end = tail + size - back;
        if (fxp_little_endian(end, 4) != ZIP_END_MAGIC) continue;
        if (fxp_little_endian(end + 4, 4) != 0 || memcmp(end + 8, end + 10, 2) != 0)
            fxp_zip_damaged(zip, NULL, "is one part of a split ZIP");
        *found = (directory){.count = fxp_little_endian(end + 10, 2),
                             .size = fxp_little_endian(end + 12, 4),
                             .offset = fxp_little_endian(end + 16, 4),
                             .end = span.size - back};
        return true;
    }
    return false;
}

static bool agrees(uint64_t narrow, uint64_t wide, uint64_t escape) {
    return narrow == wide || narrow == escape;
}

static void read_end64(const fxp_zip *zip, fxp_span span, directory *found) {
    unsigned char end[ZIP_END64_SIZE + ZIP_LOCATOR_SIZE];
    const unsigned char *locator = end + ZIP_END64_SIZE;
    if (found->end < sizeof end) return;
    uint64_t at = found->end - sizeof end;
    fxp_read_input(zip->ctx, span.input, span.offset + at, end, sizeof end);
    if (fxp_little_endian(locator, 4) != ZIP_LOCATOR_MAGIC) return;
    directory wide = {.count = fxp_little_endian(end + 32, 8),
                      .size = fxp_little_endian(end + 40, 8),
                      .offset = fxp_little_endian(end + 48, 8),
                      .end = at};
    if (fxp_little_endian(end, 4) != ZIP_END64_MAGIC || fxp_little_endian(locator + 8, 8) != at ||
        !agrees(found->count, wide.count, UINT16_MAX) || !agrees(found->size, wide.size, UINT32_MAX) ||
        !agrees(found->offset, wide.offset, UINT32_MAX))
        fxp_zip_damaged(zip, NULL, "has a damaged ZIP64 end record at byte %" PRIu64, at);
    *found = wide;
}

static directory find_directory(const fxp_zip *zip, fxp_span span) {
    directory found;
    if (!find_end(zip, span, SHORT_TAIL, &found) && !find_end(zip, span, LONGEST_TAIL, &found))
        fxp_zip_damaged(zip, NULL, "is truncated or is no ZIP: its %" PRIu64 " bytes end without a directory",
                        span.size);
    read_end64(zip, span, &found);
    if (found.offset > found.end || found.size != found.end - found.offset ||
        found.count > found.size / ZIP_CENTRAL_SIZE)
        fxp_zip_damaged(zip, NULL, "has an end record at byte %" PRIu64 " that does not fit its directory",
                        found.end);
    if (found.count > FXP_MAX_ZIP_ENTRIES || found.size > FXP_MAX_TEXT_BYTES)
        fxp_fatal(zip->ctx, FXP_LIMIT, FXP_NOWHERE, "%s has more than %d entries, or %d MiB of their names",
                  zip->input->name, FXP_MAX_ZIP_ENTRIES, (int)(FXP_MAX_TEXT_BYTES >> 20));
    return found;
}

/* The ZIP64 field holds those of the three values that did not fit in 32 bits. */
static void widen(fxp_zip_entry *entry, const unsigned char *field, size_t length) {
    uint64_t *values[] = {&entry->size, &entry->stored_size, &entry->header};
    for (size_t i = 0, used = 0; i < FXP_COUNT(values); i++) {
        if (*values[i] != UINT32_MAX) continue;
        if (length - used < 8) fxp_zip_damaged(entry->zip, entry, "has a short ZIP64 field");
        *values[i] = fxp_little_endian(field + used, 8);
        used += 8;
    }
}

/* Python's zipfile goes by the name in this field, after its version and checksum; PyTorch's C++ does not. */
static void refuse_second_name(const fxp_zip_entry *entry, const unsigned char *field, size_t length) {
    enum { NAME_AT = 5 };
    if (length > NAME_AT && (length - NAME_AT != strlen(entry->name) ||
                             memcmp(field + NAME_AT, entry->name, length - NAME_AT) != 0))
        fxp_zip_damaged(entry->zip, entry,
                        "has a second name in a Unicode Path field, so readers differ on it");
}

static void read_extra_fields(fxp_zip_entry *entry, const unsigned char *extra, size_t left) {
    bool widened = false;
    while (left >= 4) {
        uint64_t kind = fxp_little_endian(extra, 2);
        size_t length = (size_t)fxp_little_endian(extra + 2, 2);
        if (length > left - 4 || (kind == ZIP_EXTRA_64 && widened))
            fxp_zip_damaged(entry->zip, entry, "has a damaged extra field");
        if (kind == ZIP_EXTRA_64) widen(entry, extra + 4, length);
        if (kind == ZIP_EXTRA_UNICODE_PATH) refuse_second_name(entry, extra + 4, length);
        widened |= kind == ZIP_EXTRA_64;
        extra += 4 + length;
        left -= 4 + length;
    }
}

/* Returns the length of the directory record at `at`, or 0 if there is none. */
static size_t read_record(fxp_zip_entry *entry, const unsigned char *at, size_t left) {
    const fxp_zip *zip = entry->zip;
    if (left < ZIP_CENTRAL_SIZE || fxp_little_endian(at, 4) != ZIP_CENTRAL_MAGIC) return 0;
    size_t name_length = (size_t)fxp_little_endian(at + 28, 2), extra = (size_t)fxp_little_endian(at + 30, 2);
    size_t length = ZIP_CENTRAL_SIZE + name_length + extra + (size_t)fxp_little_endian(at + 32, 2);
    if (length > left) return 0;
    const char *name = (const char *)at + ZIP_CENTRAL_SIZE;
    if (!name_length || memchr(name, 0, name_length) ||
        fxp_valid_utf8_length(name, name_length) < name_length)
        fxp_zip_damaged(zip, NULL, "has an entry whose name is not UTF-8 text");
    uint64_t method = fxp_little_endian(at + 10, 2);
    entry->name = fxp_intern(zip->ctx, name, name_length);
    entry->deflated = method == ZIP_DEFLATED;
    entry->crc = (uint32_t)fxp_little_endian(at + 16, 4);
    entry->stored_size = fxp_little_endian(at + 20, 4);
    entry->size = fxp_little_endian(at + 24, 4);
    entry->header = fxp_little_endian(at + 42, 4);
    read_extra_fields(entry, at + ZIP_CENTRAL_SIZE + name_length, extra);
    if (fxp_little_endian(at + 8, 2) & ZIP_ENCRYPTED) fxp_zip_damaged(zip, entry, "is encrypted");
    if (!entry->deflated && method != ZIP_STORED)
        fxp_zip_damaged(zip, entry, "has compression method %d; only stored and deflated can be read",
                        (int)method);
    if (!entry->deflated && entry->size != entry->stored_size)
        fxp_zip_damaged(zip, entry, "is stored, yet has two different sizes");
    return length;
}

static void refuse_duplicate(const fxp_zip_entry *entry) {
    fxp_zip_damaged(entry->zip, entry, "is a duplicate: an earlier entry has that name");
}

static void read_records(fxp_zip *zip, fxp_span span, directory found) {
    size_t size = (size_t)found.size, at = 0;
    unsigned char *records = fxp_alloc(zip->ctx, size, 1);
    fxp_read_input(zip->ctx, span.input, span.offset + found.offset, records, size);
    zip->entries = FXP_NEW_ARRAY(zip->ctx, fxp_zip_entry, (size_t)found.count);
    uint64_t seen = 0;
    fxp_map extra = {0};
    const fxp_zip_entry *twin = NULL; /* of an earlier extra file, but for case */
    for (; seen < found.count; seen++) {
        fxp_zip_entry *entry = &zip->entries[zip->count];
        *entry = (fxp_zip_entry){.zip = zip};
        size_t length = read_record(entry, records + at, size - at);
        if (!length) break;
        at += length;
        if (entry->header > found.offset || entry->stored_size > found.offset - entry->header)
            fxp_zip_damaged(zip, entry, "reaches past the end of the data");
        entry->header += span.offset;
        if (fxp_ends_with(entry->name, "/") && !entry->size) {
            FXP_PUSH(zip->ctx, zip->folders, entry->name);
            continue;
        }
        fxp_map_slot *slot =
            fxp_map_insert(zip->ctx, &zip->by_name, fxp_entry_key(zip->ctx, "", entry->name));
        if (slot->value && !fxp_starts_with(entry->name, FXP_FLAT_EXTRA)) refuse_duplicate(entry);
        if (slot->value) twin = entry;
        slot->value = entry;
        if (fxp_starts_with(entry->name, FXP_FLAT_EXTRA) &&
            fxp_map_insert(zip->ctx, &extra, entry->name)->index++)
            refuse_duplicate(entry);
        zip->count++;
    }
    if (twin && (zip->within || !fxp_find_entry(zip, "", FXP_FLAT_RECORD))) refuse_duplicate(twin);
    if (seen < found.count || at < size)
        fxp_zip_damaged(zip, NULL, "has a damaged directory at byte %" PRIu64, found.offset + at);
    fxp_discard(zip->ctx, records, size);
}

static int by_position(const void *left, const void *right) {
    const fxp_zip_entry *a = *(fxp_zip_entry *const *)left, *b = *(fxp_zip_entry *const *)right;
    return a->header != b->header ? (a->header > b->header) - (a->header < b->header) : (a > b) - (a < b);
}

static void separate_entries(fxp_zip *zip, uint64_t end_of_data) {
    fxp_zip_entry **sorted = FXP_NEW_ARRAY(zip->ctx, fxp_zip_entry *, zip->count);
    for (size_t i = 0; i < zip->count; i++) sorted[i] = &zip->entries[i];
    qsort(sorted, zip->count, sizeof(fxp_zip_entry *), by_position);
    for (size_t i = 0; i < zip->count; i++) {
        fxp_zip_entry *entry = sorted[i];
        bool is_last = i + 1 == zip->count;
        entry->end = is_last ? end_of_data : sorted[i + 1]->header;
        if (ZIP_LOCAL_SIZE + strlen(entry->name) + entry->stored_size > entry->end - entry->header)
            fxp_zip_damaged(zip, entry, "overlaps %s",
                            is_last ? "the directory" : fxp_format(zip->ctx, "'%s'", sorted[i + 1]->name));
    }
    fxp_discard(zip->ctx, sorted, zip->count * sizeof(fxp_zip_entry *));
}

static fxp_zip *open_span(fxp_context *ctx, fxp_span span, const char *within) {
    fxp_zip *zip = FXP_NEW(ctx, fxp_zip);
    *zip = (fxp_zip){.ctx = ctx, .input = span.input, .within = within};
    directory found = find_directory(zip, span);
    read_records(zip, span, found);
    separate_entries(zip, span.offset + found.offset);
    return zip;
}

fxp_zip *fxp_open_zip(fxp_context *ctx, const fxp_input *input) {
    return open_span(ctx, (fxp_span){input, 0, input->size}, NULL);
}

fxp_zip *fxp_open_nested_zip(fxp_zip_entry *entry) {
    return open_span(entry->zip->ctx, fxp_entry_span(entry), entry->name);
}
