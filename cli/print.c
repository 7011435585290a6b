#include <string.h>

#include "program.h"

static exit_code run_print(const arguments *given) {
    bool python = strcmp(option_value(given, OPTION_STYLE, "node"), "python") == 0;
    fxp_program *program = new_program();
    fxp_status status = load_operand(program, given, 0);
    if (status == FXP_OK)
        status = fxp_program_print(program, python ? FXP_PRINT_PYTHON : FXP_PRINT_NODE, &standard_output);
    return conclude(program, show_flags(given), status);
}

const command print_command = {
    .name = "print",
    .operands = "INPUT",
    .summary = "Print a graph as text that reads back",
    .details = "Node style holds everything in fxport's record but the weights' values.\n\n"
               "Examples:\n"
               "  fxport print model.pt2 > model.fx\n"
               "  fxport print model.pt2 --style python\n",
    .options = READS_GRAPH | TAKES(STYLE) | TAKES(ASSUME_COMPLETE),
    .least_operands = 1,
    .most_operands = 1,
    .run = run_print,
};
