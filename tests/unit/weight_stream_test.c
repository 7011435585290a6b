/* Streaming a strided weight, against working out each element's place. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>

#include "../protect.h"
#include "weights/weights.h"

enum { STORAGE_BYTES = 20 << 20, HEADER = 5, RANKS = 5, ROUNDS = 3000 };

typedef struct checker {
    const fxp_weight *weight;
    const unsigned char *storage;
    uint64_t seen; /* bytes */
} checker;

static uint32_t random_below(uint32_t *seed, uint32_t bound) {
    *seed = *seed * 1664525 + 1013904223;
    return (*seed >> 8) % bound;
}

static void check_piece(void *state, const void *bytes, size_t size) {
    checker *c = state;
    size_t width = fxp_dtype_info_of(c->weight->dtype)->bytes;
    for (size_t done = 0; done < size; done += width, c->seen += width) {
        int64_t rest = (int64_t)(c->seen / width), place = c->weight->offset;
        for (int axis = c->weight->rank - 1; axis >= 0; rest /= c->weight->sizes[axis--])
            place += rest % c->weight->sizes[axis] * c->weight->strides[axis];
        if (memcmp((const char *)bytes + done, c->storage + (size_t)place * width, width) != 0) fail();
    }
}

static void check_weight(fxp_context *ctx, const fxp_weight *weight) {
    checker c = {weight, weight->storage->span.input->memory + HEADER, 0};
    assert_null(fxp_weight_fault(ctx, weight));
    fxp_stream_weight(ctx, weight, check_piece, &c);
    assert_int_equal(c.seen, fxp_weight_bytes(weight));
}

static const fxp_storage *noise(fxp_context *ctx) {
    uint32_t *words = FXP_NEW_ARRAY(ctx, uint32_t, STORAGE_BYTES / 4 + HEADER);
    for (uint32_t i = 0; i < STORAGE_BYTES / 4 + HEADER; i++) words[i] = i * 2654435761U;
    fxp_storage storage = {
        .size = STORAGE_BYTES,
        .span = {fxp_memory_input(ctx, "noise", words, STORAGE_BYTES + HEADER), HEADER, STORAGE_BYTES}};
    return fxp_copy(ctx, &storage, 1, sizeof storage);
}

static void check_small_views(void *ctx) {
    static const fxp_dtype dtypes[] = {FXP_U8, FXP_F16, FXP_F32, FXP_C128};
    const fxp_storage *storage = noise(ctx);
    uint32_t seed = 1;
    for (int round = 0; round < ROUNDS; round++) {
        int64_t sizes[RANKS] = {0}, strides[RANKS] = {0}, dense = 1;
        fxp_weight weight = {
            .dtype = dtypes[round % 4], .sizes = sizes, .strides = strides, .storage = storage};
        weight.rank = (int)random_below(&seed, RANKS + 1);
        weight.offset = random_below(&seed, 3);
        for (int axis = weight.rank - 1; axis >= 0; dense *= sizes[axis--]) {
            const int64_t choices[] = {dense, dense, 0, 1, random_below(&seed, 9000)};
            sizes[axis] = random_below(&seed, 5);
            strides[axis] = choices[random_below(&seed, FXP_COUNT(choices))];
        }
        check_weight(ctx, &weight);
    }
}

static void check_large_views(void *ctx) {
    static const struct {
        int rank;
        int64_t sizes[3], strides[3];
    } views[] = {
        {2, {1100, 1100}, {1, 1100}},       /* transposed, in two tiles */
        {3, {2, 1100, 1000}, {7, 1, 1100}}, /* with more than a tile in each row */
        {2, {2, 1100000}, {5, 1}},          /* with runs longer than a tile */
        {2, {3, 2000}, {3000, 1}},          /* with runs longer than the window */
    };
    fxp_weight weight = {.dtype = FXP_C128, .offset = 1, .storage = noise(ctx)};
    for (size_t i = 0; i < FXP_COUNT(views); i++) {
        weight.rank = views[i].rank;
        weight.sizes = views[i].sizes;
        weight.strides = views[i].strides;
        check_weight(ctx, &weight);
    }
}

static void stream_endless_repeats(void *ctx) {
    const int64_t size = INT64_C(1) << 40, stride = 0;
    check_weight(ctx, &(fxp_weight){.name = "w",
                                    .dtype = FXP_U8,
                                    .rank = 1,
                                    .sizes = &size,
                                    .strides = &stride,
                                    .storage = noise(ctx)});
}

static fxp_status in_new_context(void (*body)(void *ctx)) {
    fxp_context *ctx = fxp_context_new(NULL);
    fxp_status status = protect(ctx, body, ctx);
    fxp_context_free(ctx);
    return status;
}

static void views_stream_in_row_major_order(void **state) {
    (void)state;
    assert_int_equal(in_new_context(check_small_views), FXP_OK);
    assert_int_equal(in_new_context(check_large_views), FXP_OK);
}

static void endless_repeats_are_past_the_limit(void **state) {
    (void)state;
    assert_int_equal(in_new_context(stream_endless_repeats), FXP_INVALID);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(views_stream_in_row_major_order),
        cmocka_unit_test(endless_repeats_are_past_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
