/* Reads the content of ZIP entries. zlib inflates, because it can stream; libdeflate has the faster checksum.
 */
#include <inttypes.h>
#include <libdeflate.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>

#include "base/limits.h"
#include "encoding/zip_format.h"

/* A piece stays in the processor's cache from its read, through its checksum, to its write. */
enum { PIECE = 256 << 10, SMALL_PIECE = 16 << 10, RAW_DEFLATE = -15 };

typedef struct entry_stream {
    fxp_zip_entry *entry;
    fxp_consumer *consume;
    void *state;
    uint64_t size;
    uint32_t crc;
} entry_stream;

typedef struct inflater {
    z_stream zlib;
    entry_stream *out;
    bool ended;
    unsigned char piece[PIECE / 4];
} inflater;

void fxp_stream_span(fxp_context *ctx, fxp_span span, fxp_consumer *consume, void *state) {
    unsigned char small[SMALL_PIECE];
    size_t room = span.size < PIECE ? (size_t)span.size : PIECE;
    unsigned char *piece = room <= sizeof small ? small : fxp_alloc(ctx, room, 1);
    for (uint64_t done = 0; done < span.size; done += room) {
        size_t size = span.size - done < room ? (size_t)(span.size - done) : room;
        fxp_read_input(ctx, span.input, span.offset + done, piece, size);
        consume(state, piece, size);
    }
    if (piece != small) fxp_discard(ctx, piece, room);
}

fxp_zip_entry *fxp_memory_entry(fxp_context *ctx, const char *name, const void *bytes, size_t size) {
    fxp_zip *zip = FXP_NEW(ctx, fxp_zip);
    *zip = (fxp_zip){.ctx = ctx, .input = fxp_memory_input(ctx, name, bytes, size)};
    fxp_zip_entry *entry = FXP_NEW(ctx, fxp_zip_entry);
    *entry = (fxp_zip_entry){.name = name,
                             .size = size,
                             .crc = libdeflate_crc32(0, bytes, size),
                             .bare = true,
                             .checked = true,
                             .zip = zip,
                             .stored_size = size};
    return entry;
}

static bool states_same_content(const fxp_zip_entry *entry, const unsigned char *header) {
    uint64_t size = fxp_little_endian(header + 22, 4);
    if (fxp_little_endian(header + 6, 2) & ZIP_HAS_DESCRIPTOR) return true;
    return fxp_little_endian(header + 14, 4) == entry->crc && (size == entry->size || size == UINT32_MAX);
}

/* Local headers are read only when needed, so that opening an archive costs no read for each weight. */
static fxp_span stored_span(fxp_zip_entry *entry) {
    const fxp_zip *zip = entry->zip;
    if (!entry->data && !entry->bare) {
        size_t name_length = strlen(entry->name), length = ZIP_LOCAL_SIZE + name_length;
        unsigned char *header = fxp_alloc(zip->ctx, length, 1);
        fxp_read_input(zip->ctx, zip->input, entry->header, header, length);
        uint64_t data = entry->header + length + fxp_little_endian(header + 28, 2);
        if (fxp_little_endian(header, 4) != ZIP_LOCAL_MAGIC ||
            fxp_little_endian(header + 26, 2) != name_length ||
            memcmp(header + ZIP_LOCAL_SIZE, entry->name, name_length) != 0 ||
            fxp_little_endian(header + 8, 2) != (entry->deflated ? ZIP_DEFLATED : ZIP_STORED) ||
            !states_same_content(entry, header))
            fxp_zip_damaged(zip, entry, "has a header at byte %" PRIu64 " that disagrees with the directory",
                            entry->header);
        if (data + entry->stored_size > entry->end) fxp_zip_damaged(zip, entry, "overlaps what follows it");
        entry->data = data;
    }
    return (fxp_span){zip->input, entry->data, entry->stored_size};
}

static void compare_checksum(fxp_zip_entry *entry, uint32_t crc) {
    if (crc != entry->crc)
        fxp_zip_damaged(entry->zip, entry,
                        "is damaged: its checksum is %08" PRIx32 ", and should be %08" PRIx32, crc,
                        entry->crc);
    entry->checked = true;
}

static void pass_on(void *state, const void *bytes, size_t size) {
    entry_stream *stream = state;
    const fxp_zip_entry *entry = stream->entry;
    if (size > entry->size - stream->size)
        fxp_zip_damaged(entry->zip, entry, "inflates to more than its stated %" PRIu64 " bytes", entry->size);
    stream->size += size;
    stream->crc = libdeflate_crc32(stream->crc, bytes, size);
    if (stream->consume && size) stream->consume(stream->state, bytes, size);
}

static void *allocate_for_zlib(void *state, unsigned count, unsigned size) {
    const fxp_context *ctx = state;
    return ctx->allocator.allocate(ctx->allocator.user, (size_t)count * size);
}

static void release_for_zlib(void *state, void *memory) {
    const fxp_context *ctx = state;
    ctx->allocator.release(ctx->allocator.user, memory);
}

static void end_inflater(void *state) { (void)inflateEnd(&((inflater *)state)->zlib); }

static void inflate_piece(void *state, const void *bytes, size_t size) {
    inflater *in = state;
    const fxp_zip_entry *entry = in->out->entry;
    in->zlib.next_in = bytes;
    in->zlib.avail_in = (unsigned)size;
    while (!in->ended && (in->zlib.avail_in || !in->zlib.avail_out)) {
        in->zlib.next_out = in->piece;
        in->zlib.avail_out = sizeof in->piece;
        int result = inflate(&in->zlib, Z_NO_FLUSH);
        if (result == Z_MEM_ERROR) fxp_unwind(entry->zip->ctx, FXP_NO_MEMORY);
        if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR)
            fxp_zip_damaged(entry->zip, entry, "is damaged: it cannot be inflated");
        in->ended = result == Z_STREAM_END;
        pass_on(in->out, in->piece, sizeof in->piece - in->zlib.avail_out);
    }
}

static void inflate_span(fxp_context *ctx, fxp_span span, entry_stream *out) {
    inflater *in = FXP_NEW(ctx, inflater);
    in->zlib = (z_stream){.zalloc = allocate_for_zlib, .zfree = release_for_zlib, .opaque = ctx};
    in->out = out;
    fxp_cleanup *cleanup = fxp_defer(ctx, end_inflater, in);
    if (inflateInit2(&in->zlib, RAW_DEFLATE) != Z_OK) fxp_unwind(ctx, FXP_NO_MEMORY);
    fxp_stream_span(ctx, span, inflate_piece, in);
    if (!in->ended || out->size != out->entry->size)
        fxp_zip_damaged(out->entry->zip, out->entry, "inflates to less than its stated %" PRIu64 " bytes",
                        out->entry->size);
    fxp_finish(cleanup);
    fxp_discard(ctx, in, sizeof *in);
}

void fxp_stream_entry(fxp_zip_entry *entry, fxp_consumer *consume, void *state) {
    fxp_context *ctx = entry->zip->ctx;
    entry_stream stream = {.entry = entry, .consume = consume, .state = state};
    if (entry->deflated)
        inflate_span(ctx, stored_span(entry), &stream);
    else
        fxp_stream_span(ctx, stored_span(entry), pass_on, &stream);
    compare_checksum(entry, stream.crc);
}

void fxp_check_entry(fxp_zip_entry *entry) {
    if (!entry->checked) fxp_stream_entry(entry, NULL, NULL);
}

static void limit_inflation(const fxp_zip_entry *entry) {
    if (fxp_inflates_too_far(entry->stored_size, entry->size))
        fxp_fatal(entry->zip->ctx, FXP_LIMIT, FXP_NOWHERE,
                  "the entry '%s' inflates from %" PRIu64 " to %" PRIu64
                  " bytes, more than %d times its size",
                  entry->name, entry->stored_size, entry->size, FXP_MAX_INFLATION_RATIO);
}

void fxp_limit_entry(const fxp_zip_entry *entry) {
    if (entry->size > FXP_MAX_TEXT_BYTES)
        fxp_fatal(entry->zip->ctx, FXP_LIMIT, FXP_NOWHERE, "the entry '%s' is larger than %d MiB",
                  entry->name, (int)(FXP_MAX_TEXT_BYTES >> 20));
    limit_inflation(entry);
}

static void append(void *state, const void *bytes, size_t size) {
    char **end = state;
    memcpy(*end, bytes, size);
    *end += size;
}

char *fxp_read_entry(fxp_zip_entry *entry) {
    fxp_context *ctx = entry->zip->ctx;
    fxp_limit_entry(entry);
    size_t size = (size_t)entry->size;
    char *content = fxp_alloc(ctx, size + 1, 1), *end = content;
    if (entry->deflated) {
        fxp_stream_entry(entry, append, &end);
    } else {
        fxp_read_input(ctx, entry->zip->input, stored_span(entry).offset, content, size);
        compare_checksum(entry, libdeflate_crc32(0, content, size));
    }
    return content;
}

fxp_span fxp_entry_span(fxp_zip_entry *entry) {
    if (!entry->deflated) return stored_span(entry);
    /* A spool's file is closed if the call that made it is unwound. */
    if (!entry->inflated || (!entry->inflated->memory && entry->inflated->descriptor < 0)) {
        limit_inflation(entry);
        fxp_spool *spool = fxp_new_spool(entry->zip->ctx, entry->name);
        fxp_stream_entry(entry, fxp_spool_bytes, spool);
        entry->inflated = fxp_spooled_input(spool);
    }
    return (fxp_span){entry->inflated, 0, entry->size};
}
