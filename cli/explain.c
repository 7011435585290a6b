#include "program.h"

static exit_code run_explain(const arguments *given) {
    fxp_program *program = new_program();
    const char *code = given->operands.count ? given->operands.items[0] : NULL;
    fxp_status status = fxp_program_explain(program, code, &standard_output);
    return status == FXP_MISUSE ? refuse(program, given) : conclude(program, show_flags(given), status);
}

const command explain_command = {
    .name = "explain",
    .operands = "[CODE]",
    .summary = "Explain a diagnostic, with an example and its fix",
    .details = "With no CODE, it lists them all.\n\n"
               "Examples:\n"
               "  fxport explain specialized-dim\n",
    .most_operands = 1,
    .run = run_explain,
};
