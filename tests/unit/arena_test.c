/* The arena's memory is zeroed, never shared, and used again once it is discarded. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>

#include "../protect.h"

enum { KEPT = 16, ROUNDS = 4000, GREATEST_BITS = 21 };

typedef struct allocation {
    unsigned char *bytes;
    size_t size;
    unsigned char mark;
} allocation;

static void assert_filled(const allocation *a, unsigned char byte) {
    assert_true(!a->size || (a->bytes[0] == byte && memcmp(a->bytes, a->bytes + 1, a->size - 1) == 0));
}

static void replace_at_random(void *state) {
    fxp_context *ctx = state;
    allocation kept[KEPT] = {0};
    uint32_t seed = 1;
    for (unsigned round = 0; round < ROUNDS; round++) {
        seed = seed * 1664525 + 1013904223;
        allocation *a = &kept[(seed >> 28) % KEPT];
        assert_filled(a, a->mark);
        fxp_discard(ctx, a->bytes, a->size);
        a->size = (seed >> 4) % (2U << round % GREATEST_BITS);
        a->bytes = fxp_alloc(ctx, a->size, 1);
        assert_filled(a, 0);
        a->mark = (unsigned char)(round % 255 + 1);
        memset(a->bytes, a->mark, a->size);
    }
    /* Some 400 MiB were asked for in all. */
    assert_in_range(ctx->held, 1, 32 << 20);
}

static void allocations_of_every_size_stay_apart(void **state) {
    (void)state;
    fxp_context *ctx = fxp_context_new(NULL);
    assert_int_equal(protect(ctx, replace_at_random, ctx), FXP_OK);
    fxp_context_free(ctx);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(allocations_of_every_size_stay_apart)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
