/* The walk over the graphs. */
#include <string.h>

#include "base/limits.h"
#include "torch/lower/scope.h"

static fxp_lowered_graph *lower_graph(fxp_lowering *all, fxp_scope *outer, const fxp_graph *graph);
static bool is_typed(const fxp_graph *graph);

/* An inferred type is cut down to what the protobuf record keeps of it, so that a second export gives the
 * same bytes. The loader has no use for its strides, and may fail to reason about them. */
static const fxp_type *without_strides(fxp_context *ctx, const fxp_type *type) {
    if (!type || (!type->strides && !type->storage_offset && !type->requires_grad && !type->count))
        return type;
    fxp_type *plain = fxp_copy(ctx, type, 1, sizeof *type);
    plain->strides = NULL;
    plain->storage_offset = NULL;
    plain->requires_grad = false;
    if (type->count) plain->items = FXP_NEW_ARRAY(ctx, const fxp_type *, type->count);
    for (size_t i = 0; i < type->count; i++) plain->items[i] = without_strides(ctx, type->items[i]);
    return plain;
}

/* An annotation is preferred: it says what PyTorch itself would, strides included. */
const fxp_type *fxp_type_to_record(fxp_scope *scope, const fxp_node *node) {
    const fxp_type *type = node->type,
                   *claim = fxp_substitute_type(scope->all->sym, node->annotation, &scope->all->sym->labels);
    if (!type) return claim;
    /* These annotations are not proved, so no rewrite may rest on them. */
    if (type->value && (type->value->sort == FXP_SORT_FLOAT || fxp_divides_floats(type->value))) return type;
    /* After torch._check(flag.item()) the claim is True. The loader would then not know where the symbol is
     * from. */
    if (type->value && type->value->sort == FXP_SORT_BOOL && node->kind == FXP_CALL &&
        fxp_has_aten_stem(node->target, "item _local_scalar_dense", false))
        return type;
    if (!claim || claim->kind != type->kind || claim->count != type->count)
        return without_strides(scope->all->ctx, type);
    if (claim->device || !type->device) return claim;
    fxp_type *placed = fxp_copy(scope->all->ctx, claim, 1, sizeof *claim);
    placed->device = type->device;
    return placed;
}

static void finish_value(fxp_scope *scope, fxp_step *step, const fxp_node *node, const fxp_type *type) {
    step->node.name = fxp_value_name(scope, node);
    step->node.type = type;
    fxp_learn_symbols(scope, step, step->node.type);
    if (node->type != step->node.type) fxp_learn_symbols(scope, step, node->type);
    fxp_need_loadable_type(scope, step->node.type);
}

/* The record has no getitem: a call names all its results, and the first getitem of each gives the name. */
static fxp_arg lower_getitem(fxp_scope *scope, const fxp_node *node) {
    const fxp_arg *whole = &node->args[0];
    fxp_arg index = fxp_lower_value(scope, &node->args[1]);
    const fxp_expr *position = fxp_operand_value(scope, index);
    fxp_arg from =
        whole->kind == FXP_ARG_NODE ? scope->all->stand_ins[whole->node->id] : fxp_lower_value(scope, whole);
    fxp_step *call = from.kind == FXP_ARG_NODE ? fxp_step_of(&from) : NULL;
    int64_t count = (int64_t)(call ? call->node.type->count : from.kind == FXP_ARG_LIST ? from.count : 0);
    if (!fxp_is_int(position) || position->value >= count || position->value < -count) {
        if (!call || call->node.kind != FXP_CALL || call->node.type->kind != FXP_TYPE_OPAQUE)
            fxp_need(scope, 0, "a getitem that is not of a fixed one of several results");
        return fxp_refused_value(scope, node);
    }
    size_t at = (size_t)(position->value < 0 ? position->value + count : position->value);
    if (!call) return from.items[at];
    fxp_step *result = call->results[at];
    if (!result->node.name && result->node.type->kind != FXP_TYPE_TUPLE &&
        node->type->kind == result->node.type->kind)
        finish_value(scope, result, node, fxp_type_to_record(scope, node));
    return fxp_step_arg(result);
}

static void finish_unused_results(fxp_scope *scope, const fxp_step *call, const char *stem) {
    for (size_t i = 0; i < call->node.type->count; i++) {
        fxp_step *result = call->results[i];
        if (result->node.name) continue;
        result->node.name = fxp_fresh_name(scope, fxp_format(scope->all->ctx, "%s_unused", stem));
        fxp_learn_symbols(scope, result, result->node.type);
        fxp_need_loadable_type(scope, result->node.type);
        finish_unused_results(scope, result, stem);
    }
}

/* Only their getitems describe the results of an unchecked operator. */
static void describe_opaque_results(fxp_scope *scope, const fxp_graph *graph) {
    fxp_context *ctx = scope->all->ctx;
    for (size_t i = graph->nodes.count; i-- > 0;) {
        const fxp_node *node = graph->nodes.items[i];
        if (node->arg_count != 2 || node->args[0].kind != FXP_ARG_NODE || node->args[1].kind != FXP_ARG_INT)
            continue;
        const fxp_node *call = node->args[0].node;
        int64_t index = node->args[1].integer;
        if (!call->type || call->type->kind != FXP_TYPE_OPAQUE || !fxp_is_getitem(node) || index < 0 ||
            index >= FXP_MAX_RESULTS)
            continue;
        const fxp_type *known = fxp_map_get(&scope->described, call);
        fxp_type *tuple = fxp_map_get(&scope->described, call);
        if (!known || known->count <= (size_t)index) {
            tuple = fxp_new_tuple(ctx, (size_t)index + 1);
            const fxp_type *none = fxp_new_type(ctx, FXP_TYPE_NONE);
            for (size_t k = 0; k < tuple->count; k++)
                tuple->items[k] = known && k < known->count ? known->items[k] : none;
            fxp_map_set(ctx, &scope->described, call, tuple);
        }
        const fxp_type *item = fxp_map_get(&scope->described, node);
        tuple->items[index] = item ? item : node->type;
    }
}

static fxp_arg lower_size_call(fxp_scope *scope, const fxp_node *node, fxp_size_op op) {
    size_t before = scope->out->calls.count;
    fxp_arg value = fxp_lower_size_call(scope, node, op);
    size_t after = scope->out->calls.count;
    if (value.kind == FXP_ARG_NODE && after > before &&
        scope->out->calls.items[after - 1] == fxp_step_of(&value))
        finish_value(scope, fxp_step_of(&value), node, fxp_type_to_record(scope, node));
    return value;
}

static fxp_arg lower_call(fxp_scope *scope, const fxp_node *node) {
    fxp_lowering *all = scope->all;
    if (fxp_is_getitem(node) && node->arg_count == 2) return lower_getitem(scope, node);
    fxp_size_op size_op = fxp_size_op_of(scope, node->op);
    if (size_op) return lower_size_call(scope, node, size_op);
    if (fxp_is_inlined(scope, node)) return fxp_inline_block(scope, node);
    if (fxp_is_left_out(scope, node)) return (fxp_arg){.kind = FXP_ARG_NONE};
    const fxp_type *type = node->type->kind == FXP_TYPE_OPAQUE ? fxp_map_get(&scope->described, node) : NULL;
    if (!type) type = fxp_type_to_record(scope, node);
    bool writes = fxp_writes_operand(node->op), rewritten = !fxp_target_has(scope, FXP_HAS_WRITES_IN_PLACE);
    all->result->mutates |= writes;
    bool fits = fxp_need_operator(scope, node);
    fxp_step *step = writes && rewritten && fits ? fxp_lower_in_place(scope, node, type)
                                                 : fxp_lower_with_meaning(scope, node, type);
    if (rewritten) fxp_loosen_view(scope, step, node);
    if (rewritten && !writes) fxp_track_aliases(scope, step);
    if (type->kind != FXP_TYPE_TENSOR && strcmp(node->target, "aten._assert_scalar.default") == 0)
        fxp_note_assertion(scope, step);
    if (type->kind == FXP_TYPE_TENSOR || type->kind == FXP_TYPE_SYM)
        finish_value(scope, step, node, type);
    else
        step->node.name = fxp_is_usable_name(node->name) && !scope->inlining
                              ? node->name
                              : fxp_fresh_name(scope, node->name);
    return fxp_step_arg(step);
}

fxp_arg fxp_lower_get_attr(fxp_scope *scope, const fxp_node *node) {
    fxp_step *step = fxp_map_get(&scope->all->graphs, node->subgraph);
    if (step) return fxp_step_arg(step);
    if (!is_typed(node->subgraph)) {
        fxp_need(scope, 0, "the subgraph '%s', because the types of its values are unknown",
                 node->subgraph->name);
        return FXP_NO_OPERAND;
    }
    step = fxp_new_step(scope, FXP_GET_ATTR, fxp_new_type(scope->all->ctx, FXP_TYPE_GRAPH));
    step->node.name = fxp_subgraph_name(scope, node->subgraph->name);
    step->graph = lower_graph(scope->all, scope, node->subgraph);
    fxp_map_set(scope->all->ctx, &scope->all->graphs, node->subgraph, step);
    return fxp_step_arg(step);
}

void fxp_lower_nodes(fxp_scope *scope, const fxp_graph *graph) {
    describe_opaque_results(scope, graph);
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const fxp_node *node = scope->at = graph->nodes.items[i];
        fxp_assert_before(scope, node);
        if (node->kind == FXP_CALL)
            scope->all->stand_ins[node->id] = lower_call(scope, fxp_without_dim_order(scope, node));

        fxp_assert_ready(scope);
        if (scope->out->weight > FXP_MAX_NODES * (size_t)2)
            fxp_fatal(scope->all->ctx, FXP_LIMIT, node->place,
                      "PyTorch's record repeats a subgraph at each use, and would hold more than %d nodes",
                      FXP_MAX_NODES * 2);
    }
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const fxp_node *node = scope->at = graph->nodes.items[i];
        const fxp_arg *value = &scope->all->stand_ins[node->id];
        if (node->kind == FXP_CALL && value->kind == FXP_ARG_NODE && value->node->target)
            finish_unused_results(scope, fxp_step_of(value), value->node->name);
    }
    fxp_assert_ready(scope);
}

static fxp_lowered_graph *lower_graph(fxp_lowering *all, fxp_scope *outer, const fxp_graph *graph) {
    fxp_scope scope = {.all = all, .outer = outer, .graph = graph, .at = graph->output};
    scope.out = FXP_NEW(all->ctx, fxp_lowered_graph);

    fxp_lower_inputs(&scope);
    if (!outer) fxp_assert_inputs(&scope);
    fxp_lower_nodes(&scope, graph);
    fxp_close_duties(&scope);
    fxp_lower_outputs(&scope);
    if (!fxp_target_has(&scope, FXP_HAS_WRITES_IN_PLACE)) fxp_need_statistics_kept(&scope);
    return scope.out;
}

static bool is_resolved(const fxp_arg *arg) {
    if (arg->kind == FXP_ARG_NODE) return arg->node != NULL;
    for (size_t i = 0; fxp_is_sequence(arg) && i < arg->count; i++)
        if (!is_resolved(&arg->items[i])) return false;
    return true;
}

static bool is_typed(const fxp_graph *graph) {
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const fxp_node *node = graph->nodes.items[i];
        if (node->broken || (node->kind == FXP_CALL && !node->type)) return false;
        if (node->kind == FXP_GET_ATTR && !node->subgraph) return false;
        for (size_t k = 0; k < node->arg_count; k++)
            if (!is_resolved(&node->args[k])) return false;
    }
    return graph->output != NULL;
}

/* What can be said without types. */
static void survey(fxp_lowering *all, const fxp_graph *graph) {
    fxp_scope scope = {.all = all, .graph = graph};
    FXP_EACH_NODE (node, graph) {
        scope.at = node;
        if (node->kind == FXP_CALL && !node->broken)
            fxp_need_operator(&scope, fxp_without_dim_order(&scope, node));
        for (size_t k = 0; k < node->arg_count; k++)
            if (node->args[k].kind == FXP_ARG_DTYPE) fxp_need_dtype(&scope, node->args[k].dtype);
        if (node->annotation && node->annotation->kind == FXP_TYPE_TENSOR)
            fxp_need_dtype(&scope, node->annotation->dtype);
    }
}

const fxp_lowered *fxp_lower(fxp_program *program, const fxp_target *target) {
    if (!target->releases) return NULL;
    fxp_context *ctx = program->ctx;
    fxp_lowering all = {.program = program,
                        .ctx = ctx,
                        .sym = program->sym,
                        .releases = target->releases,
                        .ignores_changed_kernels = target->ignores_changed_kernels,
                        .only_judged = target->only_judged,
                        .memories = {.ctx = ctx},
                        .oldest = fxp_oldest_of(target->releases)};
    all.origin = fxp_origin_minor(program);
    if (!all.origin) all.origin = fxp_minor_of(fxp_release_name(FXP_NEWEST_RELEASE));
    if (program->ill_formed || !is_typed(program->graph)) {
        survey(&all, program->graph);
        return NULL;
    }
    all.result = FXP_NEW(ctx, fxp_lowered);
    all.stand_ins = FXP_NEW_ARRAY(ctx, fxp_arg, program->node_count);
    all.enforced = fxp_facts_new(program->sym);
    fxp_list_builtins(&all);
    fxp_assign_duties(&all);
    all.result->graph = lower_graph(&all, NULL, program->graph);
    return all.refused ? NULL : all.result;
}
