/* Puts each run of a part's calls back into the no_grad or autocast block that it came from. */
#include "transform/extract/parts.h"

typedef struct closer {
    fxp_program *part;
    fxp_context *ctx;
    const fxp_node *const *block_of;
    const fxp_map *origins;
    fxp_map taken; /* every name in the part */
    size_t next_name;
} closer;

/* A graph that is being filled anew. */
typedef struct scope {
    fxp_graph *graph;
    fxp_map stands_for; /* a node of another graph -> this graph's name for it */
} scope;

static const char *new_name(closer *c, const char *stem) {
    for (;;) {
        const char *name = fxp_name(c->ctx, fxp_format(c->ctx, "%s_%zu", stem, c->next_name++));
        if (!fxp_map_insert(c->ctx, &c->taken, name)->index++) return name;
    }
}

/* The outermost of the node's blocks within `outer`, or NULL. */
static const fxp_node *block_within(const closer *c, const fxp_node *node, const fxp_node *outer) {
    const fxp_node *origin = fxp_map_get(c->origins, node), *block = origin ? c->block_of[origin->id] : NULL;
    while (block && block != outer && c->block_of[block->id] != outer) block = c->block_of[block->id];
    return block == outer ? NULL : block;
}

static void redirect(const fxp_map *stands_for, fxp_arg *args, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (fxp_is_sequence(&args[i])) redirect(stands_for, args[i].items, args[i].count);
        if (args[i].kind == FXP_ARG_NODE && fxp_map_get(stands_for, args[i].node))
            args[i].node = fxp_map_get(stands_for, args[i].node);
    }
}

static void move_into(closer *c, scope *to, fxp_node *node) {
    fxp_graph *graph = to->graph, *held = node->kind == FXP_GET_ATTR ? node->subgraph : NULL;
    redirect(&to->stands_for, node->args, node->arg_count);
    FXP_PUSH(c->ctx, graph->nodes, node);
    if (node->kind != FXP_OUTPUT) fxp_map_set(c->ctx, &graph->nodes_by_name, node->name, node);
    if (!held || fxp_map_get(&graph->subgraphs_by_name, held->name)) return;
    held->parent = graph;
    held->index = graph->subgraphs.count;
    FXP_PUSH(c->ctx, graph->subgraphs, held);
    fxp_map_set(c->ctx, &graph->subgraphs_by_name, held->name, held);
}

typedef FXP_VEC(fxp_arg) argument_list;

static void import_operands(closer *c, scope *inner, const fxp_map *members, const fxp_arg *args,
                            size_t count, argument_list *passed) {
    for (size_t i = 0; i < count; i++) {
        if (fxp_is_sequence(&args[i]))
            import_operands(c, inner, members, args[i].items, args[i].count, passed);
        fxp_node *operand = args[i].kind == FXP_ARG_NODE ? args[i].node : NULL;
        if (!operand || fxp_map_find(members, operand) || fxp_map_get(&inner->stands_for, operand)) continue;
        fxp_map_set(c->ctx, &inner->stands_for, operand,
                    fxp_add_node(c->part, inner->graph, FXP_PLACEHOLDER, operand->name, FXP_NOWHERE));
        FXP_PUSH(c->ctx, *passed, fxp_reference_to(operand));
    }
}

static void set_call(fxp_node *node, const char *target, argument_list args) {
    node->target = target;
    node->args = args.items;
    node->arg_count = (uint32_t)args.count;
}

static void close_within(closer *c, fxp_graph *graph, const fxp_node *outer);

/* `last_users` has the index of each node's last user; that of `run` is `first`. */
static void wrap(closer *c, scope *outer, const fxp_node *block, fxp_node *const *run, size_t first,
                 size_t count, const fxp_map *last_users) {
    fxp_context *ctx = c->ctx;
    const char *name = new_name(c, "submod");
    scope inner = {fxp_add_subgraph(c->part, outer->graph, name, FXP_NOWHERE), {0}};
    fxp_node *attribute = fxp_add_node(c->part, outer->graph, FXP_GET_ATTR, name, FXP_NOWHERE);
    attribute->target = name;
    attribute->subgraph = inner.graph;
    argument_list passed = {0}, returned = {0};
    for (size_t i = 0; i + 1 < block->op->signature->param_count; i++) FXP_PUSH(ctx, passed, block->args[i]);
    FXP_PUSH(ctx, passed, fxp_reference_to(attribute));
    fxp_map members = {0};
    for (size_t i = 0; i < count; i++) fxp_map_insert(ctx, &members, run[i]);
    for (size_t i = 0; i < count; i++)
        import_operands(c, &inner, &members, run[i]->args, run[i]->arg_count, &passed);
    redirect(&outer->stands_for, passed.items, passed.count);
    fxp_node *call = fxp_add_node(c->part, outer->graph, FXP_CALL, new_name(c, "block"), FXP_NOWHERE);
    set_call(call, block->target, passed);
    call->notes = run[0]->notes;
    for (size_t i = 0; i < count; i++) {
        move_into(c, &inner, run[i]);
        const fxp_map_slot *last = fxp_map_find(last_users, run[i]);
        if (!last || last->index < first + count) continue;
        const fxp_arg args[] = {fxp_reference_to(call),
                                {.kind = FXP_ARG_INT, .integer = (int64_t)returned.count}};
        fxp_node *item = fxp_add_node(c->part, outer->graph, FXP_CALL, run[i]->name, FXP_NOWHERE);
        set_call(item, fxp_name(ctx, FXP_GETITEM),
                 (argument_list){fxp_copy(ctx, args, 2, sizeof *args), 2, 2});
        item->notes = run[i]->notes;
        fxp_map_set(ctx, &outer->stands_for, run[i], item);
        FXP_PUSH(ctx, returned, fxp_reference_to(run[i]));
    }
    set_call(fxp_add_node(c->part, inner.graph, FXP_OUTPUT, c->part->graph->output->name, FXP_NOWHERE), NULL,
             returned);
    close_within(c, inner.graph, block);
}

static void note_uses(fxp_context *ctx, fxp_map *last_users, const fxp_arg *args, size_t count,
                      size_t index) {
    for (size_t i = 0; i < count; i++) {
        if (fxp_is_sequence(&args[i])) note_uses(ctx, last_users, args[i].items, args[i].count, index);
        if (args[i].kind == FXP_ARG_NODE) fxp_map_insert(ctx, last_users, args[i].node)->index = index;
    }
}

/* A call without an origin computes a size or copies a result, and may stand in any block. */
static void close_within(closer *c, fxp_graph *graph, const fxp_node *outer) {
    fxp_node *const *nodes = graph->nodes.items;
    const size_t count = graph->nodes.count;
    fxp_map last_users = {0};
    for (size_t i = 0; i < count; i++) note_uses(c->ctx, &last_users, nodes[i]->args, nodes[i]->arg_count, i);
    *graph = (fxp_graph){
        graph->name,
        graph->parent,
        graph->depth,
        graph->index,
        .placeholders = {graph->placeholders.items, graph->placeholders.count, graph->placeholders.capacity},
        .output = graph->output};
    scope here = {graph, {0}};
    for (size_t i = 0, end; i < count; i = end) {
        const fxp_node *block = block_within(c, nodes[i], outer);
        end = i + 1;
        for (size_t k = end;
             block && k < count &&
             (block_within(c, nodes[k], outer) == block || !fxp_map_get(c->origins, nodes[k]));
             k++)
            if (fxp_map_get(c->origins, nodes[k])) end = k + 1;
        if (block)
            wrap(c, &here, block, nodes + i, i, end - i, &last_users);
        else
            move_into(c, &here, nodes[i]);
    }
}

void fxp_close_blocks(fxp_program *part, const fxp_node *const *block_of, const fxp_map *origins) {
    closer c = {part, part->ctx, block_of, origins, {0}, 0};
    FXP_EACH_NODE (node, part->graph) fxp_map_insert(c.ctx, &c.taken, node->name)->index++;
    FXP_EACH_GRAPH (graph, part->graph)
        if (graph->name) fxp_map_insert(c.ctx, &c.taken, graph->name)->index++;
    close_within(&c, part->graph, NULL);
    for (fxp_graph *graph = part->graph; (graph = fxp_next_graph(part->graph, graph)) != NULL;)
        graph->depth = graph->parent->depth + 1;
}
