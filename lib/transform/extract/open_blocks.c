/* Puts the calls of no_grad and autocast blocks in line with the others, so that a part can start or end in
 * one. The nodes keep their ids and their types; the result is only read, and never verified. */
#include "graph/subgraph_calls.h"
#include "transform/extract/parts.h"

typedef struct opener {
    fxp_context *ctx;
    fxp_graph *graph;
    fxp_node **stands_for;
    const fxp_graph **body_of; /* of a call that has been opened */
    const fxp_node **block_of;
} opener;

static bool are_all_nodes(const fxp_arg *args, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (args[i].kind != FXP_ARG_NODE || args[i].keyword) return false;
    return true;
}

/* NULL unless the call is a block in the form that PyTorch gives it. */
static const fxp_graph *plain_body(const fxp_node *call) {
    if (!call->op || !call->op->rule || strcmp(call->op->rule, "block") != 0) return NULL;
    const size_t at = call->op->signature->param_count - 1;
    if (call->arg_count <= at || !are_all_nodes(call->args + at, call->arg_count - at)) return NULL;
    const fxp_graph *body = fxp_subgraph_argument(call, at);
    return body && are_all_nodes(body->output->args, body->output->arg_count) ? body : NULL;
}

static fxp_arg *with_stand_ins(opener *o, const fxp_arg *args, size_t count) {
    fxp_arg *copies = fxp_copy(o->ctx, args, count, sizeof *args);
    for (size_t i = 0; i < count; i++) {
        if (fxp_is_sequence(&args[i])) copies[i].items = with_stand_ins(o, args[i].items, args[i].count);
        if (args[i].kind == FXP_ARG_NODE) copies[i].node = o->stands_for[args[i].node->id];
    }
    return copies;
}

/* The node of a body that this one merely hands on, or NULL. */
static const fxp_node *handed_on(const opener *o, const fxp_node *node) {
    const fxp_graph *body = o->body_of[node->id];
    if (body) return body->return_style == FXP_RETURN_SINGLE ? body->output->args[0].node : NULL;
    body = fxp_is_getitem(node) && node->args[0].kind == FXP_ARG_NODE ? o->body_of[node->args[0].node->id]
                                                                      : NULL;
    if (!body || body->return_style == FXP_RETURN_SINGLE) return NULL;
    const int64_t index = node->args[1].integer;
    return body->output->args[index < 0 ? index + body->output->arg_count : index].node;
}

static void count_uses(fxp_context *ctx, fxp_map *uses, const fxp_arg *args, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (fxp_is_sequence(&args[i])) count_uses(ctx, uses, args[i].items, args[i].count);
        if (args[i].kind != FXP_ARG_NODE) continue;
        const fxp_node *used = args[i].node;
        fxp_map_insert(ctx, uses,
                       used->kind == FXP_GET_ATTR && used->subgraph ? (const void *)used->subgraph : used)
            ->index++;
    }
}

static void take_in(opener *o, const fxp_graph *graph, const fxp_node *block) {
    fxp_map uses = {0};
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const fxp_node *node = graph->nodes.items[i];
        if (!fxp_is_getitem(node) || node->args[1].kind != FXP_ARG_INT)
            count_uses(o->ctx, &uses, node->args, node->arg_count);
    }
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const fxp_node *node = graph->nodes.items[i];
        const fxp_graph *body = plain_body(node);
        if (block && (node->kind == FXP_PLACEHOLDER || node->kind == FXP_OUTPUT)) continue;
        o->block_of[node->id] = block;
        if (body && fxp_map_find(&uses, body)->index == 1 &&
            (body->return_style == FXP_RETURN_SINGLE || !fxp_map_find(&uses, node))) {
            const fxp_node **operands = fxp_subgraph_operands(o->ctx, node, body);
            for (size_t k = 0; k < body->placeholders.count; k++)
                o->stands_for[body->placeholders.items[k]->id] = o->stands_for[operands[k]->id];
            take_in(o, body, node);
            o->body_of[node->id] = body;
        }
        const fxp_node *inner = handed_on(o, node);
        if (inner) o->stands_for[node->id] = o->stands_for[inner->id];
        if (inner || o->body_of[node->id]) continue;
        fxp_node *copy = o->stands_for[node->id] = fxp_copy(o->ctx, node, 1, sizeof *node);
        copy->args = with_stand_ins(o, node->args, node->arg_count);
        FXP_PUSH(o->ctx, o->graph->nodes, copy);
        if (node->kind == FXP_PLACEHOLDER) FXP_PUSH(o->ctx, o->graph->placeholders, copy);
        if (node->kind == FXP_OUTPUT) o->graph->output = copy;
    }
}

/* The names of the top-level graph's values keep their meaning. A node from a block answers to its own where
 * that is free, as is that of the block: PyTorch names a block after its result. */
static void give_names(opener *o, const fxp_graph *top) {
    fxp_map *names = &o->graph->nodes_by_name, outer_names = {0};
    for (size_t i = 0; i + 1 < top->nodes.count; i++) {
        const fxp_node *node = top->nodes.items[i];
        fxp_node *stand_in = o->stands_for[node->id];
        if (!stand_in) continue;
        fxp_map_set(o->ctx, names, node->name, stand_in);
        if (!fxp_map_find(&outer_names, stand_in)) fxp_map_set(o->ctx, &outer_names, stand_in, node->name);
    }
    for (size_t i = 0; i + 1 < o->graph->nodes.count; i++) {
        fxp_node *node = o->graph->nodes.items[i];
        const char *own = node->name, *outer = fxp_map_get(&outer_names, node);
        for (size_t number = i; !outer && fxp_map_get(names, node->name); number++)
            node->name = fxp_name(o->ctx, fxp_format(o->ctx, "%s_%zu", own, number));
        if (!fxp_map_get(names, node->name)) fxp_map_set(o->ctx, names, node->name, node);
        if (outer) node->name = outer;
    }
    for (size_t i = 0; i + 1 < top->nodes.count; i++)
        if (!fxp_map_get(names, top->nodes.items[i]->name))
            fxp_map_set(o->ctx, names, top->nodes.items[i]->name, top->nodes.items[i]);
}

fxp_program *fxp_open_blocks(const fxp_program *whole, const fxp_node **block_of) {
    fxp_context *ctx = whole->ctx;
    fxp_program *opened = fxp_copy(ctx, whole, 1, sizeof *whole);
    opener o = {ctx, FXP_NEW(ctx, fxp_graph), FXP_NEW_ARRAY(ctx, fxp_node *, whole->node_count),
                FXP_NEW_ARRAY(ctx, const fxp_graph *, whole->node_count), block_of};
    take_in(&o, whole->graph, NULL);
    give_names(&o, whole->graph);
    opened->graph = o.graph;
    return opened;
}
