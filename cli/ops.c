#include "program.h"

static exit_code run_ops(const arguments *given) {
    const char *pattern = given->operands.count ? given->operands.items[0] : "";
    fxp_program *program = new_program();
    fxp_status status = add_ops_files(program, &given->values[OPTION_OPS]);
    if (status == FXP_OK)
        status = fxp_program_list_ops(program, pattern, report_format(given), &standard_output);
    return conclude(program, show_flags(given), status);
}

const command ops_command = {
    .name = "ops",
    .operands = "[PATTERN]",
    .summary = "List operators with their signature, shape rule and releases",
    .details = "A PATTERN is part of a name, or a glob. The releases are those that can save\n"
               "and load the operator as it is.\n\n"
               "Examples:\n"
               "  fxport ops conv2d\n"
               "  fxport ops 'operator.*' --json\n",
    .options = TAKES(OPS) | TAKES(JSON),
    .most_operands = 1,
    .run = run_ops,
};
