/* Files that take turns on one descriptor. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../protect.h"
#include "base/input.h"

typedef struct pair {
    fxp_context *ctx;
    char paths[2][32];
    const fxp_input *inputs[2];
} pair;

static void open_both(void *state) {
    pair *p = state;
    fxp_turns *turns = fxp_new_turns(p->ctx);
    for (int i = 0; i < 2; i++) {
        const int file = mkstemp(p->paths[i]);
        assert_int_equal(write(file, &"ab"[i], 1), 1);
        assert_int_equal(close(file), 0);
        p->inputs[i] = fxp_open_input_in_turn(p->ctx, p->paths[i], turns);
    }
}

static void read_both(void *state) {
    const pair *p = state;
    for (int i = 0; i < 2; i++) {
        char byte = 0;
        fxp_read_input(p->ctx, p->inputs[i], 0, &byte, 1);
        assert_int_equal(byte, "ab"[i]);
    }
}

static void a_file_that_was_replaced_is_not_read(void **state) {
    (void)state;
    pair p = {fxp_context_new(NULL), .paths = {"/tmp/fxport-test-XXXXXX", "/tmp/fxport-test-XXXXXX"}};
    assert_int_equal(protect(p.ctx, open_both, &p), FXP_OK);
    assert_int_equal(protect(p.ctx, read_both, &p), FXP_OK);
    assert_int_equal(protect(p.ctx, read_both, &p), FXP_OK);
    assert_int_equal(rename(p.paths[1], p.paths[0]), 0);
    assert_int_equal(protect(p.ctx, read_both, &p), FXP_IO_ERROR);
    assert_non_null(strstr(p.ctx->failure, "it changed"));
    assert_int_equal(unlink(p.paths[0]), 0);
    fxp_context_free(p.ctx);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_file_that_was_replaced_is_not_read)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
