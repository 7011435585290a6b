/* Holds a program to a backend. */
#include "backend/parts.h"

static void check_all(fxp_program *program, fxp_backend_report *report) {
    const fxp_backend *backend = fxp_read_backend(program, report->name);
    if (!backend) return;
    report->name = backend->name;
    const fxp_backend_check check = {program->ctx, program, backend,
                                     fxp_find_reaching_nodes(program, backend)};
    fxp_check_backend_ops(&check);
    if (!program->ill_formed) fxp_check_backend_rewrites(&check);
    fxp_check_backend_tensors(&check);
    if (!program->ill_formed) fxp_check_backend_guards(&check);
    if (!program->ill_formed && backend->needs_examples) fxp_check_backend_examples(&check);
    fxp_sort_diagnostics(program->ctx);
}

void fxp_check_backend(fxp_program *program, fxp_backend_report *report) {
    FXP_ASIDE(program->ctx, &report->found, check_all(program, report));
}
