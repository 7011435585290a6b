/* A graph's inputs and outputs. */
#include "graph/note_keys.h"
#include "torch/lower/scope.h"
#include "weights/weights.h"

static void need_weight(fxp_scope *scope, const fxp_node *node) {
    const fxp_input_spec *input = node->input;
    if (!fxp_takes_weight(input)) return;
    if (!input->target || !*input->target || !fxp_is_quotable(input->target))
        fxp_refuse(scope, "give it a target such as net.weight",
                   "PyTorch cannot load '%s': its target goes into generated Python, and so must be neither "
                   "empty nor hold a quote, backslash or control character",
                   node->name);
    bool is_object = input->kind == FXP_INPUT_CUSTOM_OBJECT;
    if (is_object) fxp_need(scope, FXP_HAS_CUSTOM_OBJECTS, "a custom object that is stored on its own");
    /* Only a tensor can be saved without values. */
    if (!is_object && node->type && node->type->kind == FXP_TYPE_TENSOR) return;
    if (!input->weight || !input->weight->storage)
        fxp_refuse(scope, "export the archive of PyTorch's that holds it; --target fxport does without it",
                   "PyTorch cannot load the %s '%s' without its value",
                   is_object ? "custom object" : "object", node->name);
}

static const fxp_type *input_type(fxp_scope *scope, const fxp_node *node) {
    fxp_context *ctx = scope->all->ctx;
    const fxp_input_spec *input = scope->outer ? NULL : node->input;
    if (input && input->kind == FXP_INPUT_CUSTOM_OBJECT) return fxp_new_type(ctx, FXP_TYPE_OPAQUE);
    if (input && input->value) return NULL;
    const fxp_type *type = fxp_type_to_record(scope, node);
    if (type && (type->kind == FXP_TYPE_TENSOR || type->kind == FXP_TYPE_SYM)) return type;
    if (type && type->kind == FXP_TYPE_OPAQUE && fxp_find_note(&node->notes, FXP_NOTE_CLASS)) return type;
    if (input && input->kind == FXP_INPUT_TOKEN) {
        fxp_type *token = fxp_new_tensor(ctx, FXP_F32, 1);
        token->sizes[0] = scope->all->sym->zero;
        return token;
    }
    if (type && type->kind == FXP_TYPE_TUPLE) fxp_need(scope, 0, "an input that is a list");
    /* The record has no constant inputs of a subgraph, and the loader never checks what it is told of one. */
    return scope->outer ? fxp_new_sym(ctx, scope->all->sym->zero) : NULL;
}

static void need_input(fxp_scope *scope, const fxp_node *node, const fxp_type *type) {
    if (type && type->kind == FXP_TYPE_SYM && type->value->sort != FXP_SORT_INT && !scope->outer)
        fxp_need(scope, 0, "an input that is a symbolic float or boolean");
    if (type && type->kind == FXP_TYPE_SYM && type->value->sort == FXP_SORT_FLOAT)
        fxp_need(scope, FXP_HAS_FLOATS, "a float as the input of a subgraph");
    if (scope->outer) return;
    need_weight(scope, node);
    const fxp_arg *value = node->input->value;
    if (value && value->kind > FXP_ARG_FLOAT && value->kind != FXP_ARG_STRING &&
        value->kind != FXP_ARG_UINT64)
        fxp_need(scope, 0, "a constant input that is not a number, string or None");
}

void fxp_lower_inputs(fxp_scope *scope) {
    const fxp_graph *graph = scope->graph;
    for (size_t i = 0; i < graph->placeholders.count; i++) {
        const fxp_node *node = scope->at = graph->placeholders.items[i];
        const fxp_type *type = input_type(scope, node);
        need_input(scope, node, type);
        fxp_step *step = fxp_new_step(scope, FXP_PLACEHOLDER, type);
        step->node.name = fxp_value_name(scope, node);
        step->node.notes = node->notes;
        step->node.input = scope->outer ? NULL : node->input;
        const fxp_arg *value = step->node.input ? step->node.input->value : NULL;
        scope->all->stand_ins[node->id] = type ? fxp_step_arg(step) : value ? *value : (fxp_arg){0};
        FXP_PUSH(scope->all->ctx, scope->out->inputs, step);
    }
    fxp_learn_inputs(scope);
    for (size_t i = 0; i < graph->placeholders.count; i++) {
        scope->at = graph->placeholders.items[i];
        fxp_need_loadable_type(scope, scope->out->inputs.items[i]->node.type);
    }
}

static fxp_arg returnable(fxp_scope *scope, fxp_arg value) {
    const fxp_type *type = value.kind == FXP_ARG_NODE ? value.node->type : NULL;
    if (type && type->kind == FXP_TYPE_SYM && type->value->sort == FXP_SORT_BOOL && !scope->outer)
        fxp_refuse(scope, "return aten.scalar_tensor of it, or torch.sym_ite(it, 1, 0)",
                   "no PyTorch release can load a program that returns a symbolic boolean, as '%s' is",
                   value.node->name);
    if ((type && type->kind != FXP_TYPE_SYM && type->kind != FXP_TYPE_TENSOR) ||
        (value.kind > FXP_ARG_FLOAT && value.kind != FXP_ARG_UINT64))
        fxp_need(scope, 0, "an output that is not a tensor, number or None");
    if (value.kind == FXP_ARG_FLOAT) fxp_need(scope, FXP_HAS_FLOATS, "a float as an output");
    if (value.kind == FXP_ARG_BOOL) fxp_need(scope, FXP_HAS_BOOLEAN_OUTPUTS, "a boolean as an output");
    /* 2.4 makes up its own name for a size that an aten operator gives, and then misses the recorded one. */
    if (type && type->kind == FXP_TYPE_SYM && !fxp_target_has(scope, FXP_HAS_RECORDED_SIZE_NAMES) &&
        !scope->outer && value.node->target && fxp_step_of(&value)->style != FXP_STYLE_SIZE)
        return fxp_compute(scope, FXP_SIZE_MUL, value, fxp_int_arg(1));
    return value;
}

static void add_output(fxp_scope *scope, fxp_arg value, fxp_output_spec spec) {
    for (size_t i = 0; value.kind == FXP_ARG_LIST && i < value.count; i++)
        add_output(scope, value.items[i], spec);
    if (value.kind == FXP_ARG_LIST) return;
    fxp_lowered_output output = {returnable(scope, value), spec};
    FXP_PUSH(scope->all->ctx, scope->out->outputs, output);
}

static void lower_subgraph_outputs(fxp_scope *scope, fxp_arg returned) {
    bool single = scope->graph->return_style == FXP_RETURN_SINGLE && returned.count == 1;
    if (single) returned = returned.items[0];
    for (size_t i = 0; returned.kind == FXP_ARG_LIST && i < returned.count; i++)
        if (returned.items[i].kind == FXP_ARG_LIST)
            fxp_need(scope, 0, "a subgraph that returns nested lists");
    scope->out->single_return = returned.kind != FXP_ARG_LIST;
    if (returned.kind == FXP_ARG_BOOL || returned.kind == FXP_ARG_INT || returned.kind == FXP_ARG_FLOAT)
        returned = fxp_name_literal(scope, returned);
    if (returned.kind == FXP_ARG_NONE) scope->out->single_return = false;
    add_output(scope, returned, (fxp_output_spec){0});
}

/* The order in which the loader's verifier wants the outputs. */
enum { TOKENS, MUTATIONS, USERS, GRADIENTS, GROUP_COUNT };

static int group_of(fxp_output_kind kind) {
    if (kind == FXP_OUTPUT_TOKEN) return TOKENS;
    if (kind == FXP_OUTPUT_USER || kind == FXP_OUTPUT_LOSS) return USERS;
    return kind < FXP_OUTPUT_LOSS ? MUTATIONS : GRADIENTS;
}

static void add_special_output(fxp_scope *scope, fxp_arg value, fxp_output_spec spec, fxp_map *mutations) {
    if (spec.kind == FXP_OUTPUT_PARAMETER_MUTATION)
        fxp_need(scope, FXP_HAS_PARAMETER_MUTATION, "the mutation of a parameter");
    if (value.kind != FXP_ARG_NODE ||
        (spec.kind != FXP_OUTPUT_TOKEN && value.node->type->kind != FXP_TYPE_TENSOR)) {
        fxp_need(scope, 0, "a %s that is no tensor", fxp_output_kind_name(spec.kind));
        return;
    }
    if (spec.kind == FXP_OUTPUT_USER_INPUT_MUTATION || spec.kind == FXP_OUTPUT_GRADIENT_TO_USER_INPUT) {
        const fxp_node *input = fxp_map_get(&scope->graph->nodes_by_name, spec.target);
        const fxp_arg *renamed = input ? &scope->all->stand_ins[input->id] : NULL;
        if (renamed && renamed->kind == FXP_ARG_NODE) spec.target = renamed->node->name;
    }
    /* The loader files mutations under their values' names. */
    if (group_of(spec.kind) == MUTATIONS && fxp_map_insert(scope->all->ctx, mutations, value.node)->index++)
        value = fxp_step_arg(fxp_add_call(scope, "aten.clone.default", value.node->type, &value, 1));
    add_output(scope, value, spec);
}

static void lower_program_outputs(fxp_scope *scope, fxp_arg returned) {
    const fxp_program *program = scope->all->program;
    fxp_arg *users = &scope->all->result->returned;
    *users =
        (fxp_arg){.kind = FXP_ARG_LIST, .items = FXP_NEW_ARRAY(scope->all->ctx, fxp_arg, returned.count)};
    scope->all->result->stand_ins = scope->all->stand_ins;
    fxp_map mutations = {0};
    for (int group = TOKENS; group < GROUP_COUNT; group++) {
        if (group == MUTATIONS) fxp_return_written_inputs(scope);
        for (size_t i = 0; i < returned.count; i++) {
            fxp_output_spec spec =
                i < program->outputs.count ? program->outputs.items[i] : (fxp_output_spec){0};
            if (group_of(spec.kind) != group) continue;
            if (group == USERS) users->items[users->count++] = returned.items[i];
            if (spec.kind == FXP_OUTPUT_USER)
                add_output(scope, returned.items[i], spec);
            else
                add_special_output(scope, returned.items[i], spec, &mutations);
        }
    }
}

void fxp_lower_outputs(fxp_scope *scope) {
    const fxp_node *output = scope->at = scope->graph->output;
    fxp_arg written = {.kind = FXP_ARG_LIST, .items = output->args, .count = output->arg_count};
    fxp_arg returned = fxp_lower_value(scope, &written);
    if (scope->outer)
        lower_subgraph_outputs(scope, returned);
    else
        lower_program_outputs(scope, returned);
}
