#include "dim_sizes.h"
#include "program.h"

static exit_code run_cost(const arguments *given) {
    dim_sizes dims;
    exit_code code = EXIT_TROUBLE;
    if (parse_dim_sizes(given, &dims)) {
        fxp_program *program = new_program();
        fxp_status status = load_operand(program, given, 0);
        if (status == FXP_OK)
            status = fxp_program_cost(program, dims.items, dims.count, option_value(given, OPTION_FIT, NULL),
                                      option_value(given, OPTION_SOLVE, NULL), report_format(given),
                                      &standard_output);
        code = conclude(program, show_flags(given), status);
    }
    free_dim_sizes(&dims);
    return code;
}

const command cost_command = {
    .name = "cost",
    .operands = "INPUT",
    .summary = "Count operations and memory, and find the largest size that fits",
    .details = "A dim that is given no size stays in the answers, which are then formulas.\n"
               "The peak leaves out what a kernel needs while it runs. Exits with 1 where\n"
               "the sizes break a range or a guard, or nothing fits.\n\n"
               "Examples:\n"
               "  fxport cost model.pt2 --dim ids:0=8 --dim ids:1=128\n"
               "  fxport cost model.pt2 --dim ids:1=128 --fit 24GiB --solve ids:0\n",
    .options = READS_GRAPH | TAKES(DIM) | TAKES(FIT) | TAKES(SOLVE) | TAKES(JSON),
    .least_operands = 1,
    .most_operands = 1,
    .run = run_cost,
};
