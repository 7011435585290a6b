#include <string.h>

#include "export.h"

static void show_value(fxp_program *program, const char *role, const fxp_node *node) {
    const fxp_type *type = node ? fxp_node_get_type(node) : NULL;
    const char *text = type ? fxp_program_type_text(program, type) : NULL;
    fprintf(stderr, "%-8s", role);
    fxp_write_escaped(node ? fxp_node_get_name(node) : "a constant", &(fxp_sink){write_at_once, stderr});
    fprintf(stderr, "%s%s\n", text ? ": " : "", text ? text : "");
}

/* The part may take more than was named, and its caller must know the order. */
static void show_signature(fxp_program *program) {
    const fxp_graph *graph = fxp_program_graph(program);
    const size_t count = fxp_graph_node_count(graph);
    for (size_t i = 0; i < count; i++) {
        const char *kind = fxp_node_get_input_kind(fxp_graph_node(graph, i));
        if (kind && strcmp(kind, "user_input") == 0) show_value(program, "input", fxp_graph_node(graph, i));
    }
    const fxp_node *output = fxp_graph_node(graph, count - 1);
    for (size_t i = 0; i < fxp_node_get_arg_count(output); i++)
        if (strcmp(fxp_program_output_kind(program, i), "user_output") == 0)
            show_value(program, "output", fxp_arg_get_node(fxp_node_get_arg(output, i)));
}

static fxp_status narrow(fxp_program *program, const arguments *given) {
    const strings *from = &given->values[OPTION_FROM], *to = &given->values[OPTION_TO];
    const fxp_status status =
        fxp_program_extract(program, &(fxp_part){from->items, from->count, to->items, to->count,
                                                 option_value(given, OPTION_MODULE, NULL)});
    if (status == FXP_OK && !has_option(given, OPTION_QUIET)) show_signature(program);
    return status;
}

static exit_code run_extract(const arguments *given) {
    if (has_option(given, OPTION_MODULE) == (has_option(given, OPTION_FROM) || has_option(given, OPTION_TO)))
        return usage_error(given->command, "extract takes either --module, or --from and --to");
    return export_operand(given, narrow);
}

const command extract_command = {
    .name = "extract",
    .operands = "INPUT",
    .summary = "Write a module, or what lies between values, as an archive",
    .details =
        TARGET_HELP "\nThe part has only its own weights. Any other tensor that it needs becomes a\n"
                    "further input. Its inputs and outputs are listed, in order, on standard error.\n\n"
                    "Examples:\n"
                    "  fxport extract model.pt2 --module blocks.1 -o block.pt2\n"
                    "  fxport extract model.pt2 --from layer_norm_1 --to softmax_1 -o part.pt2\n",
    .options = READS_GRAPH | WRITES_ARCHIVE | TAKES(FROM) | TAKES(TO) | TAKES(MODULE),
    .least_operands = 1,
    .most_operands = 1,
    .run = run_extract,
};
