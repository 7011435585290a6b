#include "program.h"

static exit_code run_inspect(const arguments *given) {
    fxp_program *program = new_program();
    fxp_status status = load_operand(program, given, 0);
    if (has_graph(program, status))
        status = worse_status(status, fxp_program_inspect(program, report_format(given), &standard_output));
    return conclude(program, show_flags(given), status);
}

const command inspect_command = {
    .name = "inspect",
    .operands = "INPUT",
    .summary = "Say what is in a file, and which releases load it",
    .details = "It reads no weight data. Between two inputs of the same digest,\n"
               "'fxport diff' finds nothing.\n\n"
               "Examples:\n"
               "  fxport inspect model.pt2\n"
               "  fxport inspect model.pt2 --json\n",
    .options = READS_GRAPH | TAKES(JSON),
    .least_operands = 1,
    .most_operands = 1,
    .run = run_inspect,
};
