#include "program.h"

static exit_code run_dims(const arguments *given) {
    fxp_program *program = new_program();
    fxp_status status = load_operand(program, given, 0);
    if (status == FXP_OK) status = fxp_program_write_dynamic_shapes(program, &standard_output);
    return conclude(program, show_flags(given), status);
}

const command dims_command = {
    .name = "dims",
    .operands = "INPUT",
    .summary = "Print the widest dynamic_shapes that a graph supports",
    .details = "Export once with Dim.AUTO, and paste this Python in its place. What a Dim\n"
               "cannot say stands in a comment.\n\n"
               "Examples:\n"
               "  fxport dims model.pt2\n"
               "  fxport dims model.pt2 > contract.py\n",
    .options = READS_GRAPH | TAKES(ASSUME_COMPLETE),
    .least_operands = 1,
    .most_operands = 1,
    .run = run_dims,
};
