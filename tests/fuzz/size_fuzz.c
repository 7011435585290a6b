/* A size that is read prints as text that reads back as the same expression. Seed: testdata/text/sizes. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../protect.h"
#include "sym/size_syntax.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void round_trip(void *state) {
    fxp_size_reader *reader = state;
    const fxp_expr *size = fxp_read_size(reader);
    if (reader->in.at > reader->in.end || (!size && !reader->problem)) abort();
    if (!size) return;
    const char *text = fxp_expr_text(reader->sym->ctx, size);
    fxp_size_reader again = {.sym = reader->sym, .in = fxp_cursor_over(text)};
    if (fxp_read_size(&again) == size && again.in.at == again.in.end) return;
    (void)fprintf(stderr, "this does not read back: %s\n", text);
    abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fxp_context *ctx = size ? fxp_context_new(NULL) : NULL;
    if (!ctx) return 0;
    fxp_size_reader reader = {.sym = fxp_sym_new(ctx), .in = {(const char *)data, (const char *)data + size}};
    (void)protect(ctx, round_trip, &reader);
    fxp_context_free(ctx);
    return 0;
}
