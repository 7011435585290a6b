#include <stdlib.h>
#include <string.h>

#include "program.h"

/* dim = name "=" size. The names point into `texts`, which are cut at the "=". */
static bool parse_dims(const arguments *given, strings *texts, fxp_dim_size *dims) {
    for (size_t i = 0; i < texts->count; i++) {
        char *text = texts->items[i], *equals = strrchr(text, '=');
        if (!equals || equals == text || !parse_integer(equals + 1, &dims[i].size)) {
            usage_error(given->command, "--dim takes NAME=N, such as batch=8, not '%s'", text);
            return false;
        }
        *equals = '\0';
        dims[i].name = text;
        for (size_t earlier = 0; earlier < i; earlier++) {
            if (strcmp(dims[earlier].name, text) != 0) continue;
            usage_error(given->command, "--dim gives '%s' two sizes", text);
            return false;
        }
    }
    return true;
}

static exit_code run_shapes(const arguments *given) {
    strings texts = {0};
    add_strings(&texts, &given->values[OPTION_DIM]);
    fxp_dim_size *dims = or_exit(calloc(texts.count + 1, sizeof *dims));
    exit_code code = EXIT_TROUBLE;
    if (parse_dims(given, &texts, dims)) {
        fxp_program *program = new_program();
        fxp_status status = load_operand(program, given, 0);
        if (status == FXP_OK)
            status = fxp_program_shapes(program, dims, texts.count, report_format(given), &standard_output);
        code = conclude(program, given, given->operands.items[0], status);
    }
    free(dims);
    free_strings(&texts);
    return code;
}

const command shapes_command = {
    .name = "shapes",
    .operands = "INPUT",
    .summary = "Show each value's type, symbolic or at given sizes",
    .details = "Exits with 1 where the sizes break a range or a guard.\n\n"
               "Examples:\n"
               "  fxport shapes model.pt2\n"
               "  fxport shapes model.fx --dim batch=1 --dim seqlen=3 --json\n",
    .options = READS_GRAPH | TAKES(DIM) | TAKES(JSON),
    .least_operands = 1,
    .most_operands = 1,
    .run = run_shapes,
};
