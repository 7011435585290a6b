#include "dim_sizes.h"

static fxp_status write_shapes(fxp_program *program, const fxp_dim_size *dims, size_t count,
                               const arguments *given) {
    return fxp_program_shapes(program, dims, count, report_format(given), &standard_output);
}

static exit_code run_shapes(const arguments *given) { return report_at_sizes(given, write_shapes); }

const command shapes_command = {
    .name = "shapes",
    .operands = "INPUT",
    .summary = "Show each value's type, symbolic or at given sizes",
    .details = "Exits with 1 where the sizes break a range or a guard.\n\n"
               "Examples:\n"
               "  fxport shapes model.pt2 --dim input_ids:1=128\n"
               "  fxport shapes model.fx --dim batch=1 --dim seqlen=3 --json\n",
    .options = READS_GRAPH | TAKES(DIM) | TAKES(JSON),
    .least_operands = 1,
    .most_operands = 1,
    .run = run_shapes,
};
