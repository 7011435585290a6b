/* Bytes that can be read at any offset: a file, a spooled pipe, or the caller's memory.
 * A failed read unwinds with FXP_IO_ERROR. Files stay open until the context is freed, unless they
 * take turns. */
#ifndef FXP_BASE_INPUT_H
#define FXP_BASE_INPUT_H

#include <sys/types.h>

#include "base/diagnostic.h"

/* One descriptor for many files, of which the last to be read is open. */
typedef struct fxp_turns fxp_turns;
typedef struct fxp_turn fxp_turn;

struct fxp_input {
    const char *name;
    uint64_t size;
    const unsigned char *memory; /* NULL when the bytes are in `descriptor` */
    int descriptor;
    const fxp_turn *turn; /* in place of a descriptor */
    dev_t device;         /* with `inode`, which regular file it is */
    ino_t inode;
};

/* The path "-" is standard input. */
const fxp_input *fxp_open_input(fxp_context *ctx, const char *path);
fxp_turns *fxp_new_turns(fxp_context *ctx);
/* Reading fails if the file has changed while it was closed. */
const fxp_input *fxp_open_input_in_turn(fxp_context *ctx, const char *path, fxp_turns *turns);
/* The bytes are borrowed, and must outlive the context. */
const fxp_input *fxp_memory_input(fxp_context *ctx, const char *name, const void *bytes, size_t size);
void fxp_read_input(fxp_context *ctx, const fxp_input *input, uint64_t offset, void *into, size_t size);
/* The whole input, followed by a NUL; past FXP_MAX_TEXT_BYTES that is a fatal `limit`. */
fxp_source *fxp_read_source(fxp_context *ctx, const fxp_input *input);

/* Collects a stream for reading at any offset: in memory while it is small, then in a nameless file. */
typedef struct fxp_spool fxp_spool;

fxp_spool *fxp_new_spool(fxp_context *ctx, const char *name);
/* `state` is the spool. */
void fxp_spool_bytes(void *state, const void *bytes, size_t size);
const fxp_input *fxp_spooled_input(const fxp_spool *spool);

#endif
