/* Answers that depend on what the input left out. */
#include "verify/verifier.h"

bool fxp_needs_statement(const fxp_program *program) {
    return program->guards_left_out_by == FXP_LEFT_OUT_BY_PRINT || program->constants_unknown;
}

static const char *ways_out(fxp_context *ctx, const char *first, const char *spec) {
    return fxp_format(ctx, "%s; or state in a spec %s; or pass --assume-complete", first, spec);
}

static const char guards_in_a_spec[] =
    "the guards, as `traced_guards: [s0 % 8 == 0]` (`[]` says that there are none)";

bool fxp_require_complete(fxp_program *program) {
    fxp_context *ctx = program->ctx;
    const char *first = "export the archive that torch.export.save writes";
    if (program->guards_left_out_by == FXP_LEFT_OUT_BY_PRINT)
        fxp_error(ctx, FXP_INCOMPLETE_INPUT, FXP_NOWHERE,
                  "print(ep) leaves out the guards on dynamic dims, so after int() or an `if` on a size the "
                  "archive would give other numbers than the model")
            ->help = ways_out(ctx, first, guards_in_a_spec);
    if (!program->constants_unknown) return !fxp_needs_statement(program);
    const fxp_node *constant = fxp_unknown_constant(program);
    fxp_report_node(
        ctx, constant, FXP_ERROR, FXP_INCOMPLETE_INPUT,
        "print(ep) leaves out the value of the constant input '%s', so the archive would take any "
        "value and compute with the one that was traced",
        constant->name)
        ->help = ways_out(
        ctx, first,
        fxp_format(ctx, "the value of each such input, as `inputs: {%s: {value: 0.5}}`", constant->name));
    return false;
}

void fxp_require_guards_known(fxp_program *program, const fxp_node *node, int64_t axis) {
    if (!program->guards_left_out_by) return;
    fxp_report_node(program->ctx, node, FXP_ERROR, FXP_INCOMPLETE_INPUT,
                    "axis %lld of '%s' must be dynamic, but %s out the guards that may confine it",
                    (long long)axis, node->name,
                    program->guards_left_out_by == FXP_LEFT_OUT_BY_PRINT
                        ? "print(ep) leaves"
                        : "the archive that it was first saved in left")
        ->help =
        ways_out(program->ctx, "check an archive that PyTorch 2.10 or later saved", guards_in_a_spec);
}
