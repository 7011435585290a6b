/* The memory, names and diagnostics of one program, all freed together.
 *
 * Allocation never returns NULL. Running out of memory, a failed read or write and a fatal diagnostic
 * all unwind to the nearest FXP_TRY, so anything that is not arena memory (a file, another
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
typedef struct fxp_frame fxp_frame;
typedef struct fxp_input fxp_input;
typedef struct fxp_name_slot fxp_name_slot;

typedef FXP_VEC(fxp_diagnostic *) fxp_diagnostics;

typedef struct fxp_context {
    struct fxp_context *outer; /* of a scratch context */
    fxp_allocator allocator;
    fxp_block *blocks, *spares;
    unsigned char *next;
    size_t left, held;

    fxp_frame *frame;
    fxp_status escaped_with;
    const char *failure; /* what FXP_IO_ERROR or FXP_MISUSE was about */
    fxp_cleanup *cleanups;
    FXP_VEC(const fxp_input *) files; /* the regular files that were read, which no output may overwrite */

    fxp_name_slot *names;
    size_t name_count, name_capacity;

    fxp_diagnostics diagnostics;
    size_t error_count;
} fxp_context;

/* A NULL allocator means calloc and free. Returns NULL when memory is short. */
fxp_context *fxp_context_new(const fxp_allocator *allocator);
void fxp_context_free(fxp_context *ctx);

/* Zeroed memory that lives as long as the context. */
__attribute__((returns_nonnull)) void *fxp_alloc(fxp_context *ctx, size_t count, size_t size);
__attribute__((returns_nonnull)) void *fxp_copy(fxp_context *ctx, const void *from, size_t count,
                                                size_t size);
/* Ends an allocation early. Only a large one, or the latest, is used again; `size` is the size asked for. */
void fxp_discard(fxp_context *ctx, void *memory, size_t size);
/* Gives back the end of an allocation, or NULL, if it is the latest. */
void fxp_shrink(fxp_context *ctx, void *memory, size_t size, size_t smaller);
/* Makes an allocation, or NULL, larger; it may move. */
__attribute__((returns_nonnull)) void *fxp_enlarge(fxp_context *ctx, void *memory, size_t size,
                                                   size_t larger);
__attribute__((returns_nonnull)) void *fxp_grow(fxp_context *ctx, void *items, size_t *capacity, size_t size);

#define FXP_NEW(ctx, type) ((type *)fxp_alloc(ctx, 1, sizeof(type)))
#define FXP_NEW_ARRAY(ctx, type, count) ((type *)fxp_alloc(ctx, count, sizeof(type)))

#define FXP_DISCARD_VEC(ctx, vec)                                                                            \
    fxp_discard(ctx, (vec).items, (vec).capacity * sizeof(__typeof__(*(vec).items)))
/* The value must not itself push to the same vector. */
#define FXP_PUSH(ctx, vec, ...)                                                                              \
    do {                                                                                                     \
        if ((vec).count >= (vec).capacity || !(vec).items)                                                   \
            (vec).items = fxp_grow(ctx, (vec).items, &(vec).capacity, sizeof(*(vec).items));                 \
        (vec).items[(vec).count] = (__VA_ARGS__);                                                            \
        (vec).count++;                                                                                       \
    } while (0)

/* Where fxp_unwind leads. */
struct fxp_frame {
    jmp_buf escape;
    fxp_frame *outer;
    const fxp_cleanup *kept;
};

void fxp_open_frame(fxp_context *ctx, fxp_frame *frame);
/* Gives the status that was unwound with, after running the frame's cleanups, or else FXP_OK. */
fxp_status fxp_close_frame(fxp_context *ctx);

/* Runs the statement, which must not return or break, and sets `status` as fxp_close_frame gives it. If it
 * unwinds, the locals that it assigned to are lost. */
#define FXP_TRY(ctx, status, ...)                                                                            \
    do {                                                                                                     \
        fxp_frame fxp_trying;                                                                                \
        fxp_open_frame(ctx, &fxp_trying);                                                                    \
        if (!setjmp(fxp_trying.escape)) {                                                                    \
            __VA_ARGS__;                                                                                     \
        }                                                                                                    \
        (status) = fxp_close_frame(ctx);                                                                     \
    } while (0)

_Noreturn void fxp_unwind(fxp_context *ctx, fxp_status status);
/* Unwinds with FXP_IO_ERROR or FXP_MISUSE, and a message for the caller. */
_Noreturn void fxp_give_up(fxp_context *ctx, fxp_status status, const char *format, ...) FXP_PRINTF(3, 4);

/* Gives `work` an arena that ends with it, and is for memory alone. A failure unwinds through `ctx`. */
void fxp_with_scratch(fxp_context *ctx, void (*work)(fxp_context *scratch, void *state), void *state);

/* Registers `run(state)`, before the resource is acquired, so that registering cannot leak it. It runs once:
 * at fxp_finish, when the enclosing FXP_TRY is unwound, or when the context is freed. `state` must be
 * arena memory, not a local, and `run` must not unwind. */
fxp_cleanup *fxp_defer(fxp_context *ctx, void (*run)(void *state), void *state);
void fxp_finish(fxp_cleanup *cleanup);

#endif
