#include <stdlib.h>
#include <string.h>

#include "program.h"

/* dim = name "=" size. The caller frees the names. */
static bool parse_dims(const arguments *given, fxp_dim_size *dims, size_t *count) {
    const strings *texts = &given->values[OPTION_DIM];
    for (size_t i = 0; i < texts->count; i++) {
        const char *text = texts->items[i], *equals = strrchr(text, '=');
        if (has_string(&(strings){texts->items, i}, text)) continue;
        fxp_dim_size *dim = &dims[(*count)++];
        if (!equals || equals == text || !parse_integer(equals + 1, &dim->size)) {
            usage_error(given->command,
                        "--dim takes NAME=N or INPUT:AXIS=N, such as batch=8 or ids:1=128, not '%s'", text);
            return false;
        }
        dim->name = or_exit(strndup(text, (size_t)(equals - text)));
        for (const fxp_dim_size *earlier = dims; earlier < dim; earlier++) {
            if (strcmp(earlier->name, dim->name) != 0) continue;
            usage_error(given->command, "--dim gives '%s' two sizes", dim->name);
            return false;
        }
    }
    return true;
}

static exit_code run_shapes(const arguments *given) {
    fxp_dim_size *dims = or_exit(calloc(given->values[OPTION_DIM].count + 1, sizeof *dims));
    size_t count = 0;
    exit_code code = EXIT_TROUBLE;
    if (parse_dims(given, dims, &count)) {
        fxp_program *program = new_program();
        fxp_status status = load_operand(program, given, 0);
        if (status == FXP_OK)
            status = fxp_program_shapes(program, dims, count, report_format(given), &standard_output);
        code = conclude(program, show_flags(given), status);
    }
    for (size_t i = 0; i < count; i++) free((void *)dims[i].name);
    free(dims);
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
