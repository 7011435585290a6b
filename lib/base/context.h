/* The memory, names and diagnostics of one program, all freed together.
 *
 * Allocation never returns NULL. Running out of memory, a failed read or write and a fatal diagnostic
 * all unwind to the nearest fxp_protect, so anything that is not arena memory (a file, another
 * library's parser) must be registered with fxp_defer. */
#ifndef FXP_BASE_CONTEXT_H
#define FXP_BASE_CONTEXT_H

#include <setjmp.h>

#include "fxport.h"

#define FXP_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define FXP_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* A growable array, empty when zeroed. A push may move the items. */
#define FXP_VEC(type)                                                                                        \
    struct {                                                                                                 \
        type *items;                                                                                         \
        size_t count, capacity;                                                                              \
    }

typedef struct fxp_block fxp_block;
typedef struct fxp_cleanup fxp_cleanup;
typedef struct fxp_input fxp_input;
typedef struct fxp_name_slot fxp_name_slot;

typedef struct fxp_context {
    fxp_allocator allocator;
    fxp_block *blocks;
    unsigned char *next;
    size_t left, block_size;

    jmp_buf *escape;
    fxp_status escaped_with;
    const char *failure; /* what FXP_IO_ERROR or FXP_MISUSE was about */
    fxp_cleanup *cleanups;
    FXP_VEC(const fxp_input *) files; /* the regular files that were read, which no output may overwrite */

    fxp_name_slot *names;
    size_t name_count, name_capacity;

    FXP_VEC(fxp_diagnostic *) diagnostics;
    size_t error_count;
} fxp_context;

/* A NULL allocator means calloc and free. Returns NULL when memory is short. */
fxp_context *fxp_context_new(const fxp_allocator *allocator);
void fxp_context_free(fxp_context *ctx);

/* Zeroed memory that lives as long as the context. */
__attribute__((returns_nonnull)) void *fxp_alloc(fxp_context *ctx, size_t count, size_t size);
__attribute__((returns_nonnull)) void *fxp_copy(fxp_context *ctx, const void *from, size_t count,
                                                size_t size);
/* Ends an allocation early. Only large ones go back to the allocator; `size` is the size asked for. */
void fxp_discard(fxp_context *ctx, void *memory, size_t size);
__attribute__((returns_nonnull)) void *fxp_grow(fxp_context *ctx, void *items, size_t *capacity, size_t size);

#define FXP_NEW(ctx, type) ((type *)fxp_alloc(ctx, 1, sizeof(type)))
#define FXP_NEW_ARRAY(ctx, type, count) ((type *)fxp_alloc(ctx, count, sizeof(type)))

/* The value must not itself push to the same vector. */
#define FXP_PUSH(ctx, vec, ...)                                                                              \
    do {                                                                                                     \
        if ((vec).count >= (vec).capacity || !(vec).items)                                                   \
            (vec).items = fxp_grow(ctx, (vec).items, &(vec).capacity, sizeof(*(vec).items));                 \
        (vec).items[(vec).count] = (__VA_ARGS__);                                                            \
        (vec).count++;                                                                                       \
    } while (0)

/* Runs `body`. Returns FXP_OK, or the status that it unwound with, after running its cleanups. */
fxp_status fxp_protect(fxp_context *ctx, void (*body)(void *state), void *state);
_Noreturn void fxp_unwind(fxp_context *ctx, fxp_status status);
/* Unwinds with FXP_IO_ERROR or FXP_MISUSE, and a message for the caller. */
_Noreturn void fxp_give_up(fxp_context *ctx, fxp_status status, const char *format, ...) FXP_PRINTF(3, 4);

/* Registers `run(state)`, before the resource is acquired, so that registering cannot leak it. It runs once:
 * at fxp_finish, when the enclosing fxp_protect is unwound, or when the context is freed. `state` must be
 * arena memory, not a local, and `run` must not unwind. */
fxp_cleanup *fxp_defer(fxp_context *ctx, void (*run)(void *state), void *state);
void fxp_finish(fxp_cleanup *cleanup);

#endif
