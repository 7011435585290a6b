#include "dim_sizes.h"

static fxp_status write_cost(fxp_program *program, const fxp_dim_size *dims, size_t count,
                             const arguments *given) {
    return fxp_program_cost(program, dims, count, option_value(given, OPTION_FIT, NULL),
                            option_value(given, OPTION_SOLVE, NULL), report_format(given), &standard_output);
}

static exit_code run_cost(const arguments *given) { return report_at_sizes(given, write_cost); }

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
