#include "generator.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/input.h"

const fxp_yaml *expect(fxp_context *ctx, const fxp_yaml *node, fxp_yaml_kind kind) {
    if (!node) fxp_fatal(ctx, FXP_BAD_SPEC, FXP_NOWHERE, "a key is missing");
    if (!fxp_yaml_expect(ctx, node, kind, "this")) fxp_unwind(ctx, FXP_INVALID);
    return node;
}

const char *scalar(fxp_context *ctx, const fxp_yaml *node) {
    return expect(ctx, node, FXP_YAML_SCALAR)->text;
}

unsigned release_set(fxp_context *ctx, const fxp_yaml *set, const char *const *names) {
    const char *text = scalar(ctx, set);
    if (strcmp(text, "none") == 0) return 0;
    unsigned mask = 0;
    size_t words = 1, known = 0;
    bool open = false;
    for (const char *at = text; *at; at++) words += *at == ' ';
    for (unsigned release = 0; names[release]; release++) {
        const bool opens = fxp_lists_word(text, fxp_format(ctx, "%s+", names[release])) ||
                           (!release && strcmp(text, "all") == 0);
        const bool named = opens || fxp_lists_word(text, names[release]);
        open |= opens;
        known += named;
        mask |= (unsigned)(open || named) << release;
    }
    if (known != words) fxp_fatal(ctx, FXP_BAD_SPEC, set->place, "'%s' is no set of releases", text);
    return mask;
}

static const fxp_yaml **read_files(fxp_context *ctx, char **paths, size_t count) {
    const fxp_yaml **files = FXP_NEW_ARRAY(ctx, const fxp_yaml *, count);
    if (!count) fxp_give_up(ctx, FXP_MISUSE, "give the YAML files to compile");
    for (size_t i = 0; i < count; i++) {
        files[i] = fxp_read_yaml(ctx, fxp_read_source(ctx, fxp_open_input(ctx, paths[i])));
        if (ctx->error_count) fxp_unwind(ctx, FXP_INVALID);
    }
    return files;
}

int run_generator(int argc, char **argv,
                  void (*generate)(fxp_context *ctx, const fxp_yaml **files, size_t count)) {
    fxp_context *ctx = fxp_context_new(NULL);
    if (!ctx || argc < 1) return EXIT_FAILURE;
    fxp_status status;
    FXP_TRY(ctx, status, generate(ctx, read_files(ctx, argv + 1, (size_t)argc - 1), (size_t)argc - 1));
    for (size_t i = 0; i < ctx->diagnostics.count; i++) {
        const fxp_diagnostic *fault = ctx->diagnostics.items[i];
        (void)fprintf(stderr, "%s:%u: %s\n", fault->place.source ? fault->place.source->name : argv[0],
                      fault->place.line, fault->message);
    }
    if (ctx->failure) (void)fprintf(stderr, "%s: %s\n", argv[0], ctx->failure);
    fxp_context_free(ctx);
    return status != FXP_OK || fflush(stdout) != 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
