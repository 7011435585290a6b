/* Read access to diagnostics, and their text. */
#include "api/entry.h"
#include "report/verdict.h"
#include "text/print/writing.h"

const char *fxp_diagnostic_code_at(size_t index) {
    return index < FXP_CODE_COUNT ? fxp_code_name((fxp_code)index) : NULL;
}

size_t fxp_program_diagnostic_count(const fxp_program *program) { return program->ctx->diagnostics.count; }

const fxp_diagnostic *fxp_program_diagnostic(const fxp_program *program, size_t index) {
    return index < program->ctx->diagnostics.count ? program->ctx->diagnostics.items[index] : NULL;
}

fxp_severity fxp_diagnostic_severity(const fxp_diagnostic *diagnostic) { return diagnostic->severity; }
const char *fxp_diagnostic_code(const fxp_diagnostic *diagnostic) { return fxp_code_name(diagnostic->code); }
const char *fxp_diagnostic_message(const fxp_diagnostic *diagnostic) { return diagnostic->message; }
uint32_t fxp_diagnostic_line(const fxp_diagnostic *diagnostic) { return diagnostic->place.line; }
uint32_t fxp_diagnostic_column(const fxp_diagnostic *diagnostic) { return diagnostic->place.column; }

const char *fxp_diagnostic_path(const fxp_diagnostic *diagnostic) {
    return diagnostic->place.source ? diagnostic->place.source->name : NULL;
}

const char *fxp_diagnostic_quoted_line(const fxp_diagnostic *diagnostic) { return diagnostic->quoted_line; }
const char *fxp_diagnostic_node(const fxp_diagnostic *diagnostic) { return diagnostic->node; }
const char *fxp_diagnostic_origin(const fxp_diagnostic *diagnostic) { return diagnostic->origin; }
const char *fxp_diagnostic_help(const fxp_diagnostic *diagnostic) { return diagnostic->help; }

static void show_diagnostics(fxp_context *ctx, const fxp_program *program, unsigned flags,
                             const fxp_sink *sink) {
    fxp_buffer out = {.ctx = ctx};
    for (size_t i = 0; i < fxp_program_diagnostic_count(program); i++) {
        const fxp_diagnostic *found = fxp_program_diagnostic(program, i);
        if (found->severity >= (flags & FXP_SHOW_QUIET ? FXP_ERROR : FXP_WARNING))
            fxp_put_finding(&out, found, program->path ? program->path : "fxport", flags & FXP_SHOW_COLOR);
        fxp_flush(&out, sink);
    }
}

/* In a context of its own, so that it works for a program that has run out of memory. */
fxp_status fxp_program_write_diagnostics(const fxp_program *program, unsigned flags, const fxp_sink *sink) {
    fxp_context *const ctx = fxp_context_new(&program->ctx->allocator);
    if (!ctx) return FXP_NO_MEMORY;
    fxp_status status;
    FXP_TRY(ctx, status, show_diagnostics(ctx, program, flags, sink));
    fxp_context_free(ctx);
    return status;
}

static void show_text(fxp_context *ctx, const char *text, const fxp_sink *sink) {
    fxp_buffer out = {.ctx = ctx};
    fxp_put_one_line(&out, text);
    fxp_flush(&out, sink);
}

fxp_status fxp_write_escaped(const char *text, const fxp_sink *sink) {
    fxp_context *const ctx = fxp_context_new(NULL);
    if (!ctx) return FXP_NO_MEMORY;
    fxp_status status;
    FXP_TRY(ctx, status, show_text(ctx, text, sink));
    fxp_context_free(ctx);
    return status;
}
