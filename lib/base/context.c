#include "base/context.h"

#include <stdarg.h>
#include <string.h>

#include "base/system_allocator.h"
#include "base/text.h"

#ifdef FXP_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#define POISON(memory, size) ASAN_POISON_MEMORY_REGION(memory, size)
#define UNPOISON(memory, size) ASAN_UNPOISON_MEMORY_REGION(memory, size)
#define RED_ZONE 8
#else
#define POISON(memory, size) ((void)0)
#define UNPOISON(memory, size) ((void)0)
#define RED_ZONE 0
#endif

/* An allocation from LARGE bytes on is a block, so that it can be used again. A context that holds MUCH takes
 * its memory in huge pages, and cuts such blocks from those too: each small page would cost a fault. */
enum { ALIGNMENT = 8, FIRST_BLOCK = 8 << 10, LARGE = 16 << 10, MUCH = 512 << 10, MOST_CUT = 1 << 20 };

struct fxp_block {
    fxp_block *next, *previous;
    size_t size;
    bool is_cut; /* from another, and not from the allocator */
};

struct fxp_cleanup {
    fxp_cleanup *next;
    void (*run)(void *state);
    void *state;
};

fxp_context *fxp_context_new(const fxp_allocator *allocator) {
    fxp_allocator chosen = allocator ? *allocator : fxp_system_allocator();
    fxp_context *ctx = chosen.allocate(chosen.user, sizeof *ctx);
    if (ctx) *ctx = (fxp_context){.allocator = chosen};
    return ctx;
}

static void run_cleanups_down_to(fxp_context *ctx, const fxp_cleanup *kept) {
    for (; ctx->cleanups != kept; ctx->cleanups = ctx->cleanups->next) fxp_finish(ctx->cleanups);
}

void fxp_context_free(fxp_context *ctx) {
    if (!ctx) return;
    run_cleanups_down_to(ctx, NULL);
    fxp_allocator allocator = ctx->allocator;
    for (fxp_block *block = ctx->blocks, *next; block; block = next) {
        next = block->next;
        allocator.release(allocator.user, block);
    }
    allocator.release(allocator.user, ctx);
}

static void *new_block(fxp_context *ctx, size_t size) {
    fxp_block *block = ctx->allocator.allocate(ctx->allocator.user, sizeof *block + size);
    if (!block) fxp_unwind(ctx, FXP_NO_MEMORY);
    *block = (fxp_block){.next = ctx->blocks, .size = size};
    if (ctx->blocks) ctx->blocks->previous = block;
    ctx->blocks = block;
    ctx->held += size;
    return block + 1;
}

static size_t span_of(size_t bytes) {
    return (bytes + !bytes + RED_ZONE + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
}

static void *take(fxp_context *ctx, size_t span) {
    ctx->next += span;
    ctx->left -= span;
    return ctx->next - span;
}

static fxp_block *cut_block(fxp_context *ctx, size_t size) {
    fxp_block *block = take(ctx, sizeof *block + size);
    UNPOISON(block, sizeof *block);
    *block = (fxp_block){.size = size, .is_cut = true};
    return block;
}

static void keep_spare(fxp_context *ctx, fxp_block *block) {
    block->next = ctx->spares;
    ctx->spares = block;
}

static void zero(fxp_block *block, size_t size) {
    UNPOISON(block + 1, size);
    memset(block + 1, 0, size);
}

/* NULL if none is from `least` to `most` bytes. */
static fxp_block *take_spare(fxp_context *ctx, size_t least, size_t most) {
    for (fxp_block **link = &ctx->spares, *block; (block = *link) != NULL; link = &block->next) {
        if (block->size < least || block->size > most) continue;
        *link = block->next;
        return block;
    }
    return NULL;
}

static void make_room(fxp_context *ctx, size_t span) {
    if (ctx->left >= sizeof(fxp_block) + LARGE)
        keep_spare(ctx, cut_block(ctx, ctx->left - sizeof(fxp_block)));
    ctx->left = 0;
    fxp_block *spare = take_spare(ctx, span, SIZE_MAX);
    if (spare) zero(spare, spare->size);
    const size_t size = spare               ? spare->size
                        : ctx->held >= MUCH ? FXP_HUGE_BLOCK
                                            : span_of(FIRST_BLOCK + ctx->held + span);
    ctx->next = spare ? (void *)(spare + 1) : new_block(ctx, size);
    ctx->left = size;
    POISON(ctx->next, ctx->left);
}

static void *allocate_large(fxp_context *ctx, size_t bytes) {
    if (ctx->held < MUCH || bytes >= MOST_CUT) return new_block(ctx, bytes);
    const size_t span = span_of(bytes);
    fxp_block *block = take_spare(ctx, span, 2 * span);
    if (block) {
        zero(block, bytes);
        return block + 1;
    }
    if (sizeof *block + span > ctx->left) make_room(ctx, sizeof *block + span);
    block = cut_block(ctx, span);
    UNPOISON(block + 1, bytes);
    return block + 1;
}

void *fxp_alloc(fxp_context *ctx, size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > SIZE_MAX / 4) fxp_unwind(ctx, FXP_NO_MEMORY);
    if (bytes >= LARGE) return allocate_large(ctx, bytes);
    size_t span = span_of(bytes);
    if (span > ctx->left) make_room(ctx, span);
    void *memory = take(ctx, span);
    UNPOISON(memory, bytes);
    return memory;
}

void *fxp_copy(fxp_context *ctx, const void *from, size_t count, size_t size) {
    void *copy = fxp_alloc(ctx, count, size);
    if (from && count) memcpy(copy, from, count * size);
    return copy;
}

static bool is_latest(const fxp_context *ctx, const void *memory, size_t size) {
    return memory && size < LARGE && (const unsigned char *)memory + span_of(size) == ctx->next;
}

static void take_back_latest(fxp_context *ctx, size_t size) {
    ctx->next -= span_of(size);
    ctx->left += span_of(size);
}

void fxp_discard(fxp_context *ctx, void *memory, size_t size) {
    if (!memory) return;
    if (is_latest(ctx, memory, size)) {
        memset(memory, 0, size);
        take_back_latest(ctx, size);
    }
    if (size < LARGE) {
        POISON(memory, size);
        return;
    }
    fxp_block *block = (fxp_block *)memory - 1;
    if (block->is_cut) {
        POISON(memory, block->size);
        keep_spare(ctx, block);
        return;
    }
    ctx->held -= block->size;
    *(block->previous ? &block->previous->next : &ctx->blocks) = block->next;
    if (block->next) block->next->previous = block->previous;
    ctx->allocator.release(ctx->allocator.user, block);
}

void *fxp_enlarge(fxp_context *ctx, void *memory, size_t size, size_t larger) {
    /* Under ASan it always moves, so that a pointer that was kept is caught. */
    if (!RED_ZONE && is_latest(ctx, memory, size) && larger < LARGE && span_of(larger) <= ctx->left) {
        take_back_latest(ctx, size);
        return fxp_alloc(ctx, larger, 1);
    }
    void *grown = fxp_alloc(ctx, larger, 1);
    if (memory) memcpy(grown, memory, size);
    fxp_discard(ctx, memory, size);
    return grown;
}

void fxp_shrink(fxp_context *ctx, void *memory, size_t size, size_t smaller) {
    if (RED_ZONE || !is_latest(ctx, memory, size)) return;
    memset((unsigned char *)memory + smaller, 0, size - smaller);
    take_back_latest(ctx, size);
    (void)fxp_alloc(ctx, smaller, 1);
}

void *fxp_grow(fxp_context *ctx, void *items, size_t *capacity, size_t size) {
    size_t larger = *capacity ? *capacity * 2 : 4;
    void *grown = fxp_enlarge(ctx, items, *capacity * size, larger * size);
    *capacity = larger;
    return grown;
}

void fxp_open_frame(fxp_context *ctx, fxp_frame *frame) {
    frame->outer = ctx->frame;
    frame->kept = ctx->cleanups;
    ctx->frame = frame;
}

fxp_status fxp_close_frame(fxp_context *ctx) {
    const fxp_status status = ctx->escaped_with;
    const fxp_frame *frame = ctx->frame;
    ctx->frame = frame->outer;
    ctx->escaped_with = FXP_OK;
    if (status != FXP_OK) run_cleanups_down_to(ctx, frame->kept);
    return status;
}

void fxp_unwind(fxp_context *ctx, fxp_status status) {
    while (ctx->outer) ctx = ctx->outer;
    ctx->escaped_with = status;
    longjmp(ctx->frame->escape, 1);
}

void fxp_give_up(fxp_context *ctx, fxp_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    ctx->failure = fxp_vformat(ctx, format, arguments);
    va_end(arguments);
    fxp_unwind(ctx, status);
}

void fxp_with_scratch(fxp_context *ctx, void (*work)(fxp_context *scratch, void *state), void *state) {
    while (ctx->outer) ctx = ctx->outer;
    fxp_context *scratch = fxp_context_new(&ctx->allocator);
    if (!scratch) fxp_unwind(ctx, FXP_NO_MEMORY);
    scratch->outer = ctx;
    fxp_status status;
    FXP_TRY(ctx, status, work(scratch, state));
    fxp_context_free(scratch);
    if (status != FXP_OK) fxp_unwind(ctx, status);
}

fxp_cleanup *fxp_defer(fxp_context *ctx, void (*run)(void *state), void *state) {
    fxp_cleanup *cleanup = FXP_NEW(ctx, fxp_cleanup);
    *cleanup = (fxp_cleanup){.next = ctx->cleanups, .run = run, .state = state};
    ctx->cleanups = cleanup;
    return cleanup;
}

void fxp_finish(fxp_cleanup *cleanup) {
    void (*run)(void *) = cleanup->run;
    cleanup->run = NULL;
    if (run) run(cleanup->state);
}
