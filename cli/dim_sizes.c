#include "dim_sizes.h"

#include <stdlib.h>
#include <string.h>

typedef struct dim_sizes {
    fxp_dim_size *items;
    size_t count;
} dim_sizes;

/* dim = name "=" size. The caller frees `dims` either way. */
static bool parse_dim_sizes(const arguments *given, dim_sizes *dims) {
    const strings *texts = &given->values[OPTION_DIM];
    *dims = (dim_sizes){or_exit(calloc(texts->count + 1, sizeof *dims->items)), 0};
    for (size_t i = 0; i < texts->count; i++) {
        const char *text = texts->items[i], *equals = strrchr(text, '=');
        if (has_string(&(strings){texts->items, i}, text)) continue;
        fxp_dim_size *dim = &dims->items[dims->count++];
        if (!equals || equals == text || !parse_integer(equals + 1, &dim->size)) {
            usage_error(given->command,
                        "--dim takes NAME=N or INPUT:AXIS=N, such as batch=8 or ids:1=128, not '%s'", text);
            return false;
        }
        dim->name = or_exit(strndup(text, (size_t)(equals - text)));
        for (const fxp_dim_size *earlier = dims->items; earlier < dim; earlier++) {
            if (strcmp(earlier->name, dim->name) != 0) continue;
            usage_error(given->command, "--dim gives '%s' two sizes", dim->name);
            return false;
        }
    }
    return true;
}

exit_code report_at_sizes(const arguments *given, sized_report *report) {
    dim_sizes dims;
    exit_code code = EXIT_TROUBLE;
    if (parse_dim_sizes(given, &dims)) {
        fxp_program *program = new_program();
        fxp_status status = load_operand(program, given, 0);
        if (status == FXP_OK) status = report(program, dims.items, dims.count, given);
        code = conclude(program, show_flags(given), status);
    }
    for (size_t i = 0; i < dims.count; i++) free((void *)dims.items[i].name);
    free(dims.items);
    return code;
}
