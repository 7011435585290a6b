/* The ZIP container: stored and deflated entries, with ZIP64. Damage is a fatal `bad-archive`. */
#ifndef FXP_ENCODING_ZIP_H
#define FXP_ENCODING_ZIP_H

#include "base/input.h"
#include "base/map.h"

/* Takes the next piece of a stream. It may unwind. */
typedef void fxp_consumer(void *state, const void *bytes, size_t size);

typedef struct fxp_zip fxp_zip;

typedef struct fxp_zip_entry {
    const char *name; /* in full; interned UTF-8 */
    uint64_t size;    /* once decompressed */
    uint32_t crc;
    bool deflated;
    bool bare;    /* it has no header, and is all of its input */
    bool checked; /* its checksum has been found right */

    const fxp_zip *zip;
    uint64_t stored_size;
    uint64_t header, end; /* in the input: its local header, and whatever follows its data */
    uint64_t data;        /* 0 until the local header has been read */
    const fxp_input *inflated;
} fxp_zip_entry;

struct fxp_zip {
    fxp_context *ctx;
    const fxp_input *input;
    const char *within;     /* the name of the entry that holds this ZIP, or NULL */
    fxp_zip_entry *entries; /* in the directory's order, without folders; no two share a name or a byte */
    size_t count;
    fxp_map by_name;
    FXP_VEC(const char *) folders; /* the names of the entries that stand for folders */
};

/* Bytes of an input. */
typedef struct fxp_span {
    const fxp_input *input;
    uint64_t offset, size;
} fxp_span;

/* Whether bytes that start like this are meant as a ZIP. */
bool fxp_has_zip_magic(const void *bytes, size_t size);
/* These read the directory alone. What torch.save writes is a ZIP, and so nests in a .pt2. */
fxp_zip *fxp_open_zip(fxp_context *ctx, const fxp_input *input);
fxp_zip *fxp_open_nested_zip(fxp_zip_entry *entry);
/* An entry of no ZIP, over bytes that are borrowed. `name` is interned. */
fxp_zip_entry *fxp_memory_entry(fxp_context *ctx, const char *name, const void *bytes, size_t size);
/* The entry named `folder` + `name` in any case, as PyTorch finds them; or NULL. */
fxp_zip_entry *fxp_find_entry(const fxp_zip *zip, const char *folder, const char *name);

/* Passes on the content in pieces, in bounded memory. The checksum is compared after the last piece. */
void fxp_stream_entry(fxp_zip_entry *entry, fxp_consumer *consume, void *state);
/* A fatal `limit` if the entry is too large, or too much compressed, to be parsed as a record. */
void fxp_limit_entry(const fxp_zip_entry *entry);
/* The checked content and a NUL, within those limits.
 * fxp_discard(ctx, content, entry->size + 1) gives it back. */
char *fxp_read_entry(fxp_zip_entry *entry);
/* Compares the checksum, unless that has been done. */
void fxp_check_entry(fxp_zip_entry *entry);
/* The content for reading at any offset, unchecked. A deflated entry is first spooled. */
fxp_span fxp_entry_span(fxp_zip_entry *entry);
void fxp_stream_span(fxp_context *ctx, fxp_span span, fxp_consumer *consume, void *state);

/* The writer never seeks, so a pipe gets the same bytes as a file, and it records no time or owner.
 * The data of a stored entry starts at a multiple of 64, in a nested ZIP too. */
typedef struct fxp_zip_writer fxp_zip_writer;

/* `folder` goes before every name: "model/", or "". */
fxp_zip_writer *fxp_new_zip_writer(fxp_context *ctx, const fxp_sink *sink, const char *folder);
/* A ZIP that is itself the stored entry `name`. Finish it before `outer` is used again. */
fxp_zip_writer *fxp_new_nested_zip_writer(fxp_zip_writer *outer, const char *name, const char *folder);
void fxp_finish_zip(fxp_zip_writer *writer);
fxp_context *fxp_context_of_writer(const fxp_zip_writer *writer);

void fxp_add_entry(fxp_zip_writer *writer, const char *name, const void *bytes, size_t size);
void fxp_add_deflated_entry(fxp_zip_writer *writer, const char *name, const void *bytes, size_t size);
/* Stores what it copies, and tells the writer's observer as it goes. */
void fxp_copy_entry(fxp_zip_writer *writer, const char *name, fxp_zip_entry *from);

void fxp_observe_copies(fxp_zip_writer *writer, void (*copied)(void *state, size_t size), void *state);

/* A stored entry of any size, written in pieces. */
void fxp_begin_entry(fxp_zip_writer *writer, const char *name);
void fxp_write_entry(fxp_zip_writer *writer, const void *bytes, size_t size);
/* The same as a consumer, which tells the observer too. */
void fxp_copy_into_entry(void *writer, const void *bytes, size_t size);
void fxp_end_entry(fxp_zip_writer *writer);

#endif
