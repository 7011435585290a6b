/* Read access to diagnostics. */
#include "api/entry.h"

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
