#include "base/diagnostic.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

const char *fxp_code_name(fxp_code code) {
    static const char names[FXP_CODE_COUNT][24] = {
        [FXP_SYNTAX] = "syntax",
        [FXP_BAD_SPEC] = "bad-spec",
        [FXP_UNDEFINED_NAME] = "undefined-name",
        [FXP_DUPLICATE_NAME] = "duplicate-name",
        [FXP_UNKNOWN_OP] = "unknown-op",
        [FXP_BAD_ARGUMENTS] = "bad-arguments",
        [FXP_SHAPE_MISMATCH] = "shape-mismatch",
        [FXP_DTYPE_MISMATCH] = "dtype-mismatch",
        [FXP_ANNOTATION_MISMATCH] = "annotation-mismatch",
        [FXP_CONSTRAINT_VIOLATION] = "constraint-violation",
        [FXP_SPECIALIZED_DIM] = "specialized-dim",
        [FXP_DATA_DEPENDENT] = "data-dependent",
        [FXP_EDGE_SIZE] = "edge-size",
        [FXP_UNCHECKED_OP] = "unchecked-op",
        [FXP_UNSERIALIZABLE] = "unserializable",
        [FXP_MISSING_WEIGHTS] = "missing-weights",
        [FXP_BAD_WEIGHTS] = "bad-weights",
        [FXP_BAD_ARCHIVE] = "bad-archive",
        [FXP_UNSUPPORTED_VERSION] = "unsupported-version",
        [FXP_UNSAFE_CONTENT] = "unsafe-content",
        [FXP_LIMIT] = "limit",
        [FXP_INCOMPLETE_INPUT] = "incomplete-input",
        [FXP_MODEL_LIMIT] = "model-limit",
        [FXP_UNSUPPORTED_OP] = "unsupported-op",
        [FXP_UNCERTAIN_OP] = "uncertain-op",
        [FXP_UNSUPPORTED_DTYPE] = "unsupported-dtype",
        [FXP_UNSUPPORTED_SHAPE] = "unsupported-shape",
        [FXP_DROPPED_GUARD] = "dropped-guard",
    };
    return names[code];
}

void fxp_index_lines(fxp_context *ctx, fxp_source *source) {
    if (source->line_starts.count) return;
    const char *end = source->text + source->length;
    FXP_PUSH(ctx, source->line_starts, 0);
    for (const char *at = source->text; (at = memchr(at, '\n', (size_t)(end - at))) != NULL; at++)
        FXP_PUSH(ctx, source->line_starts, (size_t)(at + 1 - source->text));
    FXP_PUSH(ctx, source->line_starts, source->length + 1);
}

static const char *line_at(fxp_context *ctx, fxp_place place) {
    fxp_source *source = place.source;
    if (!source || !source->text || !place.line) return NULL;
    if (place.line == source->last_quoted_line) return source->last_quoted;
    fxp_index_lines(ctx, source);
    if (place.line >= source->line_starts.count) return NULL;
    size_t start = source->line_starts.items[place.line - 1],
           stop = source->line_starts.items[place.line] - 1;
    if (stop > start && source->text[stop - 1] == '\r') stop--;
    source->last_quoted = fxp_intern(ctx, source->text + start, stop - start);
    source->last_quoted_line = place.line;
    return source->last_quoted;
}

static fxp_diagnostic *record(fxp_context *ctx, fxp_diagnostic found) {
    found.quoted_line = line_at(ctx, found.place);
    found.order = ctx->diagnostics.count;
    fxp_diagnostic *diagnostic = fxp_copy(ctx, &found, 1, sizeof found);
    FXP_PUSH(ctx, ctx->diagnostics, diagnostic);
    ctx->error_count += found.severity == FXP_ERROR;
    return diagnostic;
}

fxp_diagnostic *fxp_report(fxp_context *ctx, fxp_severity severity, fxp_code code, fxp_place place,
                           const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *message = fxp_vformat(ctx, format, arguments);
    va_end(arguments);
    return record(ctx,
                  (fxp_diagnostic){.code = code, .severity = severity, .place = place, .message = message});
}

void fxp_fatal(fxp_context *ctx, fxp_code code, fxp_place place, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *message = fxp_vformat(ctx, format, arguments);
    va_end(arguments);
    record(ctx, (fxp_diagnostic){.code = code, .severity = FXP_ERROR, .place = place, .message = message});
    fxp_unwind(ctx, FXP_INVALID);
}

static void exchange(fxp_context *ctx, fxp_aside *aside) {
    const fxp_aside own = {ctx->diagnostics, ctx->error_count, false};
    ctx->diagnostics = aside->diagnostics;
    ctx->error_count = aside->error_count;
    *aside = own;
}

void fxp_set_aside(fxp_context *ctx, fxp_aside *aside) {
    *aside = (fxp_aside){0};
    exchange(ctx, aside);
}

void fxp_take_back(fxp_context *ctx, fxp_aside *aside, fxp_status status) {
    exchange(ctx, aside);
    aside->cut_short = status == FXP_INVALID;
    if (status > FXP_INVALID) fxp_unwind(ctx, status);
}

const fxp_diagnostic *fxp_first_error(const fxp_aside *aside) {
    for (size_t i = 0; i < aside->diagnostics.count; i++)
        if (aside->diagnostics.items[i]->severity == FXP_ERROR) return aside->diagnostics.items[i];
    return NULL;
}

bool fxp_adopt(fxp_context *ctx, const fxp_aside *aside, fxp_severity least) {
    for (size_t i = 0; i < aside->diagnostics.count; i++)
        if (aside->diagnostics.items[i]->severity >= least) record(ctx, *aside->diagnostics.items[i]);
    if (aside->cut_short) fxp_unwind(ctx, FXP_INVALID);
    return !aside->error_count;
}

static int by_place(const void *left, const void *right) {
    const fxp_diagnostic *a = *(fxp_diagnostic *const *)left, *b = *(fxp_diagnostic *const *)right;
    if (!a->place.line != !b->place.line) return a->place.line ? -1 : 1;
    if (a->place.line) {
        int by_file = strcmp(a->place.source ? a->place.source->name : "",
                             b->place.source ? b->place.source->name : "");
        if (by_file) return by_file;
        if (a->place.line != b->place.line) return a->place.line < b->place.line ? -1 : 1;
    }
    return (a->order > b->order) - (a->order < b->order);
}

void fxp_sort_diagnostics(fxp_context *ctx) {
    if (ctx->diagnostics.count > 1)
        qsort(ctx->diagnostics.items, ctx->diagnostics.count, sizeof(fxp_diagnostic *), by_place);
}
