/* Which nodes a node reads, and which values a write may reach. */
#include "graph/subgraph_calls.h"
#include "transform/extract/parts.h"

typedef struct follower {
    fxp_context *ctx;
    fxp_flow flow;
    fxp_effects effects;
    fxp_map input_writers; /* a subgraph -> .index, 1 more than whether it writes to an operand */
} follower;

bool fxp_only_asserts(const fxp_flow *flow, const fxp_node *node) {
    return node->kind == FXP_CALL && node->type && node->type->kind == FXP_TYPE_NONE &&
           !flow->writes[node->id].count;
}

bool fxp_is_size_query(const fxp_node *node) {
    return fxp_gives_number(node) && node->op && node->op->rule && node->type->value->sort == FXP_SORT_INT &&
           fxp_lists_word("sym_size sym_numel sym_storage_offset", node->op->rule);
}

bool fxp_is_size(const fxp_node *node) {
    if (!fxp_gives_number(node) || node->kind != FXP_CALL) return fxp_gives_number(node) && node->annotation;
    return fxp_is_size_query(node) ||
           (node->op && node->op->rule && fxp_starts_with(node->op->rule, "size_"));
}

bool fxp_mentions_data(fxp_program *program, const fxp_expr *e) {
    fxp_exprs symbols = {0};
    if (program->data_dims.count) fxp_collect_symbols(program->ctx, e, &symbols);
    for (size_t i = 0; i < symbols.count; i++) {
        const fxp_dim *dim = fxp_find_dim(program, symbols.items[i]);
        if (!dim || dim->kind == FXP_DIM_DATA) return true;
    }
    return false;
}

static uint32_t root_of(uint32_t *parents, uint32_t id) {
    while (parents[id] != id) id = parents[id] = parents[parents[id]];
    return id;
}

static void list_operands(fxp_context *ctx, fxp_node_list *list, const fxp_arg *args, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (args[i].kind == FXP_ARG_NODE) FXP_PUSH(ctx, *list, args[i].node);
        if (fxp_is_sequence(&args[i])) list_operands(ctx, list, args[i].items, args[i].count);
    }
}

static void follow_graph(follower *f, const fxp_graph *graph);

static bool writes_to_operand(follower *f, const fxp_graph *graph) {
    const fxp_map_slot *known = fxp_map_find(&f->input_writers, graph);
    if (known) return known->index > 1;
    follow_graph(f, graph);
    fxp_map written = {0};
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const fxp_node_list *writes = &f->flow.writes[graph->nodes.items[i]->id];
        for (size_t k = 0; k < writes->count; k++)
            fxp_map_insert(f->ctx, &written, &f->flow.memory[f->flow.memory[writes->items[k]->id]]);
    }
    bool writes = false;
    for (size_t i = 0; i < graph->placeholders.count; i++)
        writes |=
            fxp_map_find(&written, &f->flow.memory[f->flow.memory[graph->placeholders.items[i]->id]]) != NULL;
    fxp_map_insert(f->ctx, &f->input_writers, graph)->index = 1 + (size_t)writes;
    return writes;
}

static void follow_call(follower *f, const fxp_node *call) {
    fxp_flow *flow = &f->flow;
    bool writes_within = false;
    for (size_t i = 0; i < call->arg_count; i++)
        if (fxp_subgraph_argument(call, i))
            writes_within |= writes_to_operand(f, fxp_subgraph_argument(call, i));
    fxp_find_effects(f->ctx, call, &f->effects);
    const fxp_operands *shared = &f->effects.shared, *written = writes_within ? shared : &f->effects.written;
    /* It follows each torch.tensor(), and changes neither elements nor shape. */
    const bool only_detaches = strcmp(call->target, "aten.detach_.default") == 0;
    for (size_t i = 0; i < written->count && !only_detaches; i++)
        if (!fxp_gives_number(written->items[i])) FXP_PUSH(f->ctx, flow->writes[call->id], written->items[i]);
    if (f->effects.returned && fxp_has_trait(call->op, FXP_CHANGES_SHAPE) && !only_detaches)
        FXP_PUSH(f->ctx, flow->writes[call->id], f->effects.returned);
    for (size_t i = 0; i < shared->count && !fxp_gives_number(call); i++) {
        if (fxp_gives_number(shared->items[i])) continue;
        flow->memory[root_of(flow->memory, call->id)] = root_of(flow->memory, shared->items[i]->id);
        flow->owns_memory[call->id] = false;
    }
}

static void follow_graph(follower *f, const fxp_graph *graph) {
    fxp_flow *flow = &f->flow;
    fxp_memories memories = {.ctx = f->ctx};
    fxp_map first_of_tie = {0};
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const fxp_node *node = graph->nodes.items[i];
        flow->position[node->id] = (uint32_t)i;
        flow->memory[node->id] = node->id;
        flow->owns_memory[node->id] = true;
        list_operands(f->ctx, &flow->operands[node->id], node->args, node->arg_count);
        if (node->kind == FXP_CALL) follow_call(f, node);
        if (node->kind != FXP_PLACEHOLDER || !node->input || !node->input->target) continue;
        fxp_map_slot *first = fxp_map_insert(f->ctx, &first_of_tie, fxp_input_memory(&memories, node->input));
        if (!first->constant) first->constant = node;
        flow->memory[node->id] = root_of(flow->memory, ((const fxp_node *)first->constant)->id);
    }
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const uint32_t id = graph->nodes.items[i]->id;
        flow->memory[id] = root_of(flow->memory, id);
    }
}

fxp_flow fxp_follow_flow(fxp_program *program) {
    fxp_context *ctx = program->ctx;
    const size_t count = program->node_count;
    follower f = {ctx, .flow = {FXP_NEW_ARRAY(ctx, uint32_t, count), FXP_NEW_ARRAY(ctx, fxp_node_list, count),
                                FXP_NEW_ARRAY(ctx, uint32_t, count), FXP_NEW_ARRAY(ctx, bool, count),
                                FXP_NEW_ARRAY(ctx, fxp_node_list, count)}};
    follow_graph(&f, program->graph);
    return f.flow;
}
