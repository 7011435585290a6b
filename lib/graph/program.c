#include "graph/program.h"

#include <string.h>

fxp_program *fxp_new_program(fxp_context *ctx) {
    fxp_program *program = FXP_NEW(ctx, fxp_program);
    program->ctx = ctx;
    program->sym = fxp_sym_new(ctx);
    program->graph = FXP_NEW(ctx, fxp_graph);
    return program;
}

fxp_program *fxp_new_program_beside(const fxp_program *ours) {
    fxp_program *program = fxp_new_program(ours->ctx);
    program->sym = ours->sym;
    program->registry = ours->registry;
    program->path = ours->path;
    program->form = FXP_FORM_TORCH_ARCHIVE;
    return program;
}

fxp_dim *fxp_find_dim(const fxp_program *program, const fxp_expr *symbol) {
    return fxp_map_get(&program->dims_by_symbol, symbol);
}

fxp_dim *fxp_declare_dim(fxp_program *program, const char *name, fxp_place place) {
    const fxp_expr *symbol = fxp_symbol(program->sym, name);
    fxp_dim *dim = fxp_find_dim(program, symbol);
    if (dim) return dim;
    dim = FXP_NEW(program->ctx, fxp_dim);
    *dim = (fxp_dim){.symbol = symbol, .range = {0, FXP_NO_MAX}, .place = place};
    FXP_PUSH(program->ctx, program->dims, dim);
    fxp_map_set(program->ctx, &program->dims_by_symbol, symbol, dim);
    return dim;
}

bool fxp_is_data_name(const char *name) {
    size_t prefix = fxp_starts_with(name, "zuf") ? 3 : name[0] == 'u';
    return prefix && name[prefix] && !name[prefix + strspn(name + prefix, "0123456789")];
}

const char *fxp_output_kind_name(fxp_output_kind kind) {
    static const char names[FXP_OUTPUT_KIND_COUNT][24] = {
        "user_output", "buffer_mutation",       "user_input_mutation",    "parameter_mutation",
        "loss_output", "gradient_to_parameter", "gradient_to_user_input", "token"};
    return names[kind];
}

bool fxp_has_dynamic_input(const fxp_program *program) {
    fxp_exprs symbols = {0};
    for (size_t i = 0; i < program->graph->placeholders.count && !symbols.count; i++)
        fxp_collect_type_symbols(program->ctx, program->graph->placeholders.items[i]->annotation, &symbols);
    return symbols.count;
}

const fxp_node *fxp_unknown_constant(const fxp_program *program) {
    for (size_t i = 0; i < program->graph->placeholders.count; i++) {
        const fxp_node *node = program->graph->placeholders.items[i];
        if (node->input->kind == FXP_INPUT_USER && !node->annotation && !node->input->value) return node;
    }
    return NULL;
}

const char *fxp_omission_name(fxp_omission omission) {
    static const char names[FXP_OMISSION_COUNT][8] = {"nothing", "print", "save"};
    return names[omission];
}
