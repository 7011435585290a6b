#include "dim_sizes.h"
#include "program.h"

static exit_code run_shapes(const arguments *given) {
    dim_sizes dims;
    exit_code code = EXIT_TROUBLE;
    if (parse_dim_sizes(given, &dims)) {
        fxp_program *program = new_program();
        fxp_status status = load_operand(program, given, 0);
        if (status == FXP_OK)
            status =
                fxp_program_shapes(program, dims.items, dims.count, report_format(given), &standard_output);
        code = conclude(program, show_flags(given), status);
    }
    free_dim_sizes(&dims);
    return code;
}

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
