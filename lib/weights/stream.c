/* Streams a weight's elements in row-major order. A strided weight is gathered a tile at a time, and each
 * tile is read in the order of its storage. */
#include <string.h>

#include "base/limits.h"
#include "weights/weights.h"

enum { TILE = 16 << 20, WINDOW = 16 << 10 };

/* In bytes, but for `size`. */
typedef struct axis {
    uint64_t size, stride, tile_stride;
} axis;

typedef struct gatherer {
    fxp_context *ctx;
    fxp_span span;
    size_t run; /* bytes that lie together both in the storage and in the output */
    unsigned char *tile, *window;
    uint64_t window_start, window_end;
    fxp_consumer *consume;
    void *state;
} gatherer;

/* Leaves out axes of size 1 and merges neighbours. The last axis counts the bytes of a run. */
static int plain_axes(const fxp_weight *weight, axis *axes) {
    uint64_t element = fxp_dtype_info_of(weight->dtype)->bytes;
    int count = 0;
    for (int i = 0; i <= weight->rank; i++) {
        bool is_bytes = i == weight->rank;
        axis next = {is_bytes ? element : (uint64_t)weight->sizes[i],
                     is_bytes ? 1 : (uint64_t)weight->strides[i] * element, 0};
        if (next.size == 1 && !is_bytes) continue;
        if (count && axes[count - 1].stride == next.size * next.stride) next.size *= axes[--count].size;
        axes[count++] = next;
    }
    uint64_t step = 1;
    for (int i = count - 1; i >= 0; i--) {
        axes[i].tile_stride = step;
        step *= axes[i].size;
    }
    return count;
}

static void copy_run(gatherer *g, uint64_t from, unsigned char *into) {
    if (g->run >= WINDOW) {
        fxp_read_input(g->ctx, g->span.input, g->span.offset + from, into, g->run);
        return;
    }
    if (from < g->window_start || from + g->run > g->window_end) {
        size_t size = g->span.size - from < WINDOW ? (size_t)(g->span.size - from) : WINDOW;
        fxp_read_input(g->ctx, g->span.input, g->span.offset + from, g->window, size);
        g->window_start = from;
        g->window_end = from + size;
    }
    memcpy(into, g->window + (from - g->window_start), g->run);
}

static void fill(gatherer *g, const axis *axes, int count, uint64_t from, unsigned char *into) {
    for (uint64_t i = 0; i < axes->size; i++, from += axes->stride)
        if (count == 1)
            copy_run(g, from, into + i * axes->tile_stride);
        else
            fill(g, axes + 1, count - 1, from, into + i * axes->tile_stride);
}

/* Passes on `rows` of the first axis. */
static void pass_tile(gatherer *g, const axis *axes, int count, uint64_t from, uint64_t rows) {
    axis sorted[FXP_MAX_RANK + 1] = {{rows, axes->stride, axes->tile_stride}};
    for (int i = 1; i < count - 1; i++) {
        int at = i;
        for (; at > 0 && sorted[at - 1].stride < axes[i].stride; at--) sorted[at] = sorted[at - 1];
        sorted[at] = axes[i];
    }
    fill(g, sorted, count - 1, from, g->tile);
    g->consume(g->state, g->tile, (size_t)(rows * axes->tile_stride));
}

static void gather(gatherer *g, const axis *axes, int count, uint64_t from) {
    if (count == 1) {
        fxp_stream_span(g->ctx, (fxp_span){g->span.input, g->span.offset + from, axes->size}, g->consume,
                        g->state);
        return;
    }
    uint64_t rows = TILE / axes->tile_stride;
    for (uint64_t i = 0; i < axes->size; i += rows ? rows : 1)
        if (rows)
            pass_tile(g, axes, count, from + i * axes->stride, axes->size - i < rows ? axes->size - i : rows);
        else
            gather(g, axes + 1, count - 1, from + i * axes->stride);
}

static void stream_stored(fxp_context *ctx, const fxp_weight *weight, fxp_consumer *consume, void *state) {
    const fxp_storage *storage = weight->storage;
    uint64_t bytes = fxp_weight_bytes(weight);
    if (!storage || !bytes) return;
    if (bytes > storage->size && bytes - storage->size > FXP_MAX_REPEATED_BYTES)
        fxp_fatal(ctx, FXP_LIMIT, FXP_NOWHERE, "the strides of '%s' repeat more than %d MiB of values",
                  weight->name, (int)(FXP_MAX_REPEATED_BYTES >> 20));
    axis axes[FXP_MAX_RANK + 1] = {{bytes, 1, 1}};
    int count = weight->pickled ? 1 : plain_axes(weight, axes);
    if (storage->entry && count == 1 && bytes == storage->size) {
        fxp_stream_entry(storage->entry, consume, state);
        return;
    }
    if (storage->entry) fxp_check_entry(storage->entry);
    size_t tile = count == 1 ? 0 : bytes < TILE ? (size_t)bytes : TILE;
    unsigned char window[WINDOW];
    gatherer g = {.ctx = ctx,
                  .span = storage->entry ? fxp_entry_span(storage->entry) : storage->span,
                  .run = (size_t)axes[count - 1].size,
                  .tile = fxp_alloc(ctx, tile, 1),
                  .window = window,
                  .consume = consume,
                  .state = state};
    gather(&g, axes, count,
           weight->pickled ? 0 : (uint64_t)weight->offset * fxp_dtype_info_of(weight->dtype)->bytes);
    fxp_discard(ctx, g.tile, tile);
}

typedef struct sign_changer {
    const fxp_weight *weight;
    fxp_consumer *consume;
    void *state;
    uint64_t position;
    unsigned carry;
} sign_changer;

/* A piece may end inside an element, so this goes byte by byte. */
static void change_signs(void *state, const void *bytes, size_t size) {
    sign_changer *c = state;
    const fxp_weight *weight = c->weight;
    const unsigned width = fxp_dtype_info_of(fxp_real_dtype(weight->dtype))->bytes;
    const fxp_category category = fxp_category_of(weight->dtype);
    unsigned char changed[WINDOW];
    for (size_t done = 0, count; done < size; done += count) {
        count = size - done < WINDOW ? size - done : WINDOW;
        memcpy(changed, (const unsigned char *)bytes + done, count);
        for (size_t i = 0; i < count; i++, c->position++) {
            bool imaginary = category == FXP_CATEGORY_COMPLEX && c->position / width % 2;
            if (weight->negated == (weight->conjugated && imaginary)) continue;
            if (category == FXP_CATEGORY_INT) {
                unsigned sum = (changed[i] ^ 0xFFU) + (c->position % width ? c->carry : 1);
                changed[i] = (unsigned char)sum;
                c->carry = sum >> 8;
            } else if (c->position % width == width - 1) {
                changed[i] ^= 0x80;
            }
        }
        c->consume(c->state, changed, count);
    }
}

void fxp_stream_weight(fxp_context *ctx, const fxp_weight *weight, fxp_consumer *consume, void *state) {
    if (weight->conjugated || weight->negated)
        stream_stored(ctx, weight, change_signs, &(sign_changer){weight, consume, state, 0, 0});
    else
        stream_stored(ctx, weight, consume, state);
}

typedef struct comparison {
    fxp_context *ctx;
    fxp_span rest;
    bool differs;
} comparison;

static void compare_piece(void *state, const void *bytes, size_t size) {
    comparison *c = state;
    unsigned char other[WINDOW];
    for (size_t done = 0, count; done < size && !c->differs; done += count) {
        count = size - done < WINDOW ? size - done : WINDOW;
        fxp_read_input(c->ctx, c->rest.input, c->rest.offset, other, count);
        c->rest.offset += count;
        c->differs = memcmp((const unsigned char *)bytes + done, other, count) != 0;
    }
}

bool fxp_same_values(fxp_context *ctx, const fxp_weight *a, const fxp_weight *b) {
    if (strcmp(fxp_weight_type_text(ctx, a), fxp_weight_type_text(ctx, b)) != 0) return false;
    if (!a->storage || !b->storage) return fxp_has_values(a) == fxp_has_values(b);
    if (fxp_view_key(ctx, a) == fxp_view_key(ctx, b)) return true;
    comparison c = {.ctx = ctx, .rest = a->storage->span};
    if (a->storage->entry) { /* or else it is from safetensors, and lies in order already */
        fxp_spool *spool = fxp_new_spool(ctx, a->name);
        fxp_stream_weight(ctx, a, fxp_spool_bytes, spool);
        c.rest.input = fxp_spooled_input(spool);
    }
    fxp_stream_weight(ctx, b, compare_piece, &c);
    return !c.differs;
}
