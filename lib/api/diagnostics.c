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

typedef struct showing {
    fxp_buffer out;
    const fxp_sink *sink;
    const fxp_program *program;
    unsigned flags;
    const char *text;
} showing;

/* In a context of its own, so that it works for a program that has run out of memory. */
static fxp_status show(const fxp_allocator *allocator, void (*body)(void *state), showing shown) {
    shown.out.ctx = fxp_context_new(allocator);
    fxp_status status = shown.out.ctx ? fxp_protect(shown.out.ctx, body, &shown) : FXP_NO_MEMORY;
    fxp_context_free(shown.out.ctx);
    return status;
}

static void show_diagnostics(void *state) {
    showing *s = state;
    const char *path = s->program->path ? s->program->path : "fxport";
    for (size_t i = 0; i < fxp_program_diagnostic_count(s->program); i++) {
        const fxp_diagnostic *found = fxp_program_diagnostic(s->program, i);
        if (found->severity == FXP_ERROR || !(s->flags & FXP_SHOW_QUIET))
            fxp_put_finding(&s->out, found, path, s->flags & FXP_SHOW_COLOR);
        fxp_flush(&s->out, s->sink);
    }
}

fxp_status fxp_program_write_diagnostics(const fxp_program *program, unsigned flags, const fxp_sink *sink) {
    return show(&program->ctx->allocator, show_diagnostics,
                (showing){.sink = sink, .program = program, .flags = flags});
}

static void show_text(void *state) {
    showing *s = state;
    fxp_put_one_line(&s->out, s->text);
    fxp_flush(&s->out, s->sink);
}

fxp_status fxp_write_escaped(const char *text, const fxp_sink *sink) {
    return show(NULL, show_text, (showing){.sink = sink, .text = text});
}
