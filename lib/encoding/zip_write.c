/* Writes a ZIP front to back. Each entry's checksum and size follow its data, as in PyTorch's own archives,
 * so the bytes do not depend on whether they were known beforehand. */
#include <libdeflate.h>
#include <string.h>
#include <zlib.h>

#include "base/limits.h"
#include "encoding/zip_format.h"

enum {
    ALIGNMENT = 64,
    PADDING_FIELD = 0x4246, /* "FB", the extra field that PyTorch pads with */
    FLAGS = ZIP_HAS_DESCRIPTOR | ZIP_UTF8_NAME,
    VERSION = 20,
    VERSION_64 = 45,
    MADE_ON_UNIX = 3 << 8,
    FILE_MODE = 0100644,
    FIRST_DAY = 1 << 5 | 1, /* 1 January 1980 */
    DEFLATE_LEVEL = 1,
    BUFFERED = 64 << 10
};

struct fxp_zip_writer {
    fxp_context *ctx;
    const char *folder;
    fxp_zip_writer *outer, *root;
    uint64_t offset; /* how many bytes of this ZIP are out */
    fxp_buffer scratch, directory;
    fxp_map names;
    fxp_zip_entry entry; /* the one that is being written */

    /* Only of the root. */
    fxp_sink sink;
    fxp_buffer pending;
    void (*copied)(void *state, size_t size);
    void *observer;
};

static void put_number(fxp_buffer *out, uint64_t value, size_t width) {
    unsigned char bytes[8];
    for (size_t i = 0; i < width; i++) bytes[i] = (unsigned char)(value >> 8 * i);
    fxp_put_bytes(out, bytes, width);
}

static uint64_t at_most(uint64_t value, uint64_t escape) { return value < escape ? value : escape; }

/* Sends bytes on their way without touching a checksum. */
static void emit(fxp_zip_writer *writer, const void *bytes, size_t size) {
    fxp_zip_writer *root = writer->root;
    for (; writer; writer = writer->outer) writer->offset += size;
    if (root->pending.length + size >= BUFFERED) fxp_flush(&root->pending, &root->sink);
    if (size < BUFFERED)
        fxp_put_bytes(&root->pending, bytes, size);
    else
        fxp_write_sink(root->ctx, &root->sink, bytes, size);
}

/* Counts emitted bytes into the current entry of `writer`, and of each writer around it. */
static void add_checksum(fxp_zip_writer *writer, uint32_t crc, uint64_t size) {
    for (; writer; writer = writer->outer)
        writer->entry.crc = (uint32_t)crc32_combine(writer->entry.crc, crc, (z_off_t)size);
}

static void emit_structure(fxp_zip_writer *writer, fxp_buffer *structure) {
    emit(writer, structure->bytes, structure->length);
    if (writer->outer)
        add_checksum(writer->outer, libdeflate_crc32(0, structure->bytes, structure->length),
                     structure->length);
    structure->length = 0;
}

fxp_zip_writer *fxp_new_zip_writer(fxp_context *ctx, const fxp_sink *sink, const char *folder) {
    fxp_zip_writer *writer = FXP_NEW(ctx, fxp_zip_writer);
    *writer = (fxp_zip_writer){.ctx = ctx, .folder = folder, .root = writer, .sink = *sink};
    writer->scratch = writer->directory = writer->pending = (fxp_buffer){.ctx = ctx};
    return writer;
}

fxp_zip_writer *fxp_new_nested_zip_writer(fxp_zip_writer *outer, const char *name, const char *folder) {
    fxp_begin_entry(outer, name);
    fxp_zip_writer *writer = fxp_new_zip_writer(outer->ctx, &outer->sink, folder);
    writer->outer = outer;
    writer->root = outer->root;
    return writer;
}

fxp_context *fxp_context_of_writer(const fxp_zip_writer *writer) { return writer->ctx; }

void fxp_observe_copies(fxp_zip_writer *writer, void (*copied)(void *state, size_t size), void *state) {
    writer->root->copied = copied;
    writer->root->observer = state;
}

const char *fxp_written_key(fxp_context *ctx, const char *name) {
    return fxp_starts_with(name, FXP_FLAT_EXTRA) ? fxp_name(ctx, name) : fxp_entry_key(ctx, "", name);
}

static const char *claim_name(fxp_zip_writer *writer, const char *name) {
    fxp_context *ctx = writer->ctx;
    const char *full = fxp_format(ctx, "%s%s", writer->folder, name);
    if (strlen(full) > UINT16_MAX || writer->names.count >= FXP_MAX_ZIP_ENTRIES)
        fxp_fatal(ctx, FXP_LIMIT, FXP_NOWHERE, "an archive holds at most %d entries, with names of %d bytes",
                  FXP_MAX_ZIP_ENTRIES, UINT16_MAX);
    if (fxp_map_insert(ctx, &writer->names, fxp_written_key(ctx, full))->index++)
        fxp_fatal(ctx, FXP_BAD_ARCHIVE, FXP_NOWHERE, "two entries would both be named '%s'", full);
    return full;
}

/* The fields that a local header and a directory record share, up to the checksum. */
static void put_method(fxp_buffer *out, const fxp_zip_entry *entry, bool wide) {
    put_number(out, wide ? VERSION_64 : VERSION, 2);
    put_number(out, FLAGS, 2);
    put_number(out, entry->deflated ? ZIP_DEFLATED : ZIP_STORED, 2);
    put_number(out, 0, 2);
    put_number(out, FIRST_DAY, 2);
}

static void begin(fxp_zip_writer *writer, const char *name, bool deflated) {
    static const char zeros[ALIGNMENT];
    fxp_zip_entry *entry = &writer->entry;
    *entry =
        (fxp_zip_entry){.name = claim_name(writer, name), .deflated = deflated, .header = writer->offset};
    size_t name_length = strlen(entry->name);
    size_t padding = (size_t)((0 - (writer->offset + ZIP_LOCAL_SIZE + name_length + 4)) % ALIGNMENT);
    fxp_buffer *out = &writer->scratch;
    put_number(out, ZIP_LOCAL_MAGIC, 4);
    put_method(out, entry, false);
    fxp_put_bytes(out, zeros, 12); /* the checksum and both sizes */
    put_number(out, name_length, 2);
    put_number(out, 4 + padding, 2);
    fxp_put(out, entry->name);
    put_number(out, PADDING_FIELD, 2);
    put_number(out, padding, 2);
    fxp_put_bytes(out, zeros, padding);
    emit_structure(writer, out);
    entry->data = writer->offset;
}

static void put_directory_record(fxp_buffer *out, const fxp_zip_entry *entry) {
    const uint64_t values[] = {entry->size, entry->stored_size, entry->header};
    size_t wide = 0;
    for (size_t i = 0; i < FXP_COUNT(values); i++) wide += values[i] >= UINT32_MAX ? 8 : 0;
    put_number(out, ZIP_CENTRAL_MAGIC, 4);
    put_number(out, MADE_ON_UNIX | VERSION_64, 2);
    put_method(out, entry, wide);
    put_number(out, entry->crc, 4);
    put_number(out, at_most(entry->stored_size, UINT32_MAX), 4);
    put_number(out, at_most(entry->size, UINT32_MAX), 4);
    put_number(out, strlen(entry->name), 2);
    put_number(out, wide ? 4 + wide : 0, 2);
    put_number(out, 0, 8); /* no comment, the first disk, and no attributes but the mode */
    put_number(out, FILE_MODE, 2);
    put_number(out, at_most(entry->header, UINT32_MAX), 4);
    fxp_put(out, entry->name);
    if (!wide) return;
    put_number(out, ZIP_EXTRA_64, 2);
    put_number(out, wide, 2);
    for (size_t i = 0; i < FXP_COUNT(values); i++)
        if (values[i] >= UINT32_MAX) put_number(out, values[i], 8);
}

void fxp_begin_entry(fxp_zip_writer *writer, const char *name) { begin(writer, name, false); }

void fxp_write_entry(fxp_zip_writer *writer, const void *bytes, size_t size) {
    if (!size) return;
    emit(writer, bytes, size);
    add_checksum(writer, libdeflate_crc32(0, bytes, size), size);
}

void fxp_end_entry(fxp_zip_writer *writer) {
    fxp_zip_entry *entry = &writer->entry;
    entry->stored_size = writer->offset - entry->data;
    if (!entry->deflated) entry->size = entry->stored_size;
    size_t width = entry->size >= UINT32_MAX || entry->stored_size >= UINT32_MAX ? 8 : 4;
    put_number(&writer->scratch, ZIP_DESCRIPTOR_MAGIC, 4);
    put_number(&writer->scratch, entry->crc, 4);
    put_number(&writer->scratch, entry->stored_size, width);
    put_number(&writer->scratch, entry->size, width);
    emit_structure(writer, &writer->scratch);
    put_directory_record(&writer->directory, entry);
}

void fxp_add_entry(fxp_zip_writer *writer, const char *name, const void *bytes, size_t size) {
    fxp_begin_entry(writer, name);
    fxp_write_entry(writer, bytes, size);
    fxp_end_entry(writer);
}

void fxp_add_deflated_entry(fxp_zip_writer *writer, const char *name, const void *bytes, size_t size) {
    fxp_context *ctx = writer->ctx;
    unsigned char *packed = fxp_alloc(ctx, size, 1);
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(DEFLATE_LEVEL);
    if (!compressor) fxp_unwind(ctx, FXP_NO_MEMORY);
    size_t packed_size = size ? libdeflate_deflate_compress(compressor, bytes, size, packed, size) : 0;
    libdeflate_free_compressor(compressor);
    /* It is stored if it does not shrink, or shrinks more than the reader believes. */
    if (!packed_size || fxp_inflates_too_far(packed_size, size)) {
        fxp_add_entry(writer, name, bytes, size);
    } else {
        begin(writer, name, true);
        fxp_write_entry(writer, packed, packed_size);
        writer->entry.crc = libdeflate_crc32(0, bytes, size);
        writer->entry.size = size;
        fxp_end_entry(writer);
    }
    fxp_discard(ctx, packed, size);
}

static void report_copy(const fxp_zip_writer *writer, size_t size) {
    if (writer->root->copied) writer->root->copied(writer->root->observer, size);
}

static void copy_unsummed(void *state, const void *bytes, size_t size) {
    emit(state, bytes, size);
    report_copy(state, size);
}

void fxp_copy_into_entry(void *writer, const void *bytes, size_t size) {
    fxp_write_entry(writer, bytes, size);
    report_copy(writer, size);
}

void fxp_copy_entry(fxp_zip_writer *writer, const char *name, fxp_zip_entry *from) {
    fxp_begin_entry(writer, name);
    /* Streaming confirms the source's checksum, which then serves the copy too. */
    fxp_stream_entry(from, copy_unsummed, writer);
    add_checksum(writer, from->crc, from->size);
    fxp_end_entry(writer);
}

static void put_end64(fxp_buffer *out, uint64_t count, uint64_t size, uint64_t offset) {
    put_number(out, ZIP_END64_MAGIC, 4);
    put_number(out, ZIP_END64_SIZE - 12, 8); /* what follows this field */
    put_number(out, MADE_ON_UNIX | VERSION_64, 2);
    put_number(out, VERSION_64, 2);
    put_number(out, 0, 8); /* the first disk, twice */
    put_number(out, count, 8);
    put_number(out, count, 8);
    put_number(out, size, 8);
    put_number(out, offset, 8);

    put_number(out, ZIP_LOCATOR_MAGIC, 4);
    put_number(out, 0, 4);
    put_number(out, offset + size, 8);
    put_number(out, 1, 4); /* disks in all */
}

void fxp_finish_zip(fxp_zip_writer *writer) {
    fxp_buffer *out = &writer->directory;
    uint64_t count = writer->names.count, size = out->length, offset = writer->offset;
    if (count >= UINT16_MAX || offset + size >= UINT32_MAX) put_end64(out, count, size, offset);
    put_number(out, ZIP_END_MAGIC, 4);
    put_number(out, 0, 4); /* the first disk, twice */
    put_number(out, at_most(count, UINT16_MAX), 2);
    put_number(out, at_most(count, UINT16_MAX), 2);
    put_number(out, at_most(size, UINT32_MAX), 4);
    put_number(out, at_most(offset, UINT32_MAX), 4);
    put_number(out, 0, 2); /* no comment */
    emit_structure(writer, out);
    if (writer->outer)
        fxp_end_entry(writer->outer);
    else
        fxp_flush(&writer->pending, &writer->sink);
}
