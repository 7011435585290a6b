#include "report/view/picture.h"

/* Names repeat between subgraphs and one line may define many nodes, so both together are tried first. */
static const char *key_of(fxp_context *ctx, const char *name, const fxp_place *place) {
    const char *path = place && place->source ? place->source->name : "";
    return fxp_name(ctx, fxp_format(ctx, "%u:%s:%s", place ? place->line : 0, name ? name : "", path));
}

static void remember(fxp_context *ctx, fxp_map *nodes, const char *key, const fxp_node *node) {
    if (!fxp_map_find(nodes, key)) fxp_map_set(ctx, nodes, key, node);
}

static void index_nodes(fxp_context *ctx, fxp_map *nodes, const fxp_graph *graph) {
    FXP_EACH_NODE (node, graph) {
        remember(ctx, nodes, key_of(ctx, node->name, NULL), node);
        if (!node->place.line) continue;
        remember(ctx, nodes, key_of(ctx, node->name, &node->place), node);
        remember(ctx, nodes, key_of(ctx, NULL, &node->place), node);
    }
}

const fxp_node **fxp_diagnosed_nodes(const fxp_program *program) {
    fxp_context *ctx = program->ctx;
    const fxp_node **found = FXP_NEW_ARRAY(ctx, const fxp_node *, ctx->diagnostics.count);
    fxp_map nodes = {0};
    if (ctx->diagnostics.count) index_nodes(ctx, &nodes, program->graph);
    for (size_t i = 0; i < ctx->diagnostics.count; i++) {
        const fxp_diagnostic *diagnostic = ctx->diagnostics.items[i];
        if (diagnostic->place.line)
            found[i] = fxp_map_get(&nodes, key_of(ctx, diagnostic->node, &diagnostic->place));
        if (!found[i] && diagnostic->node)
            found[i] = fxp_map_get(&nodes, key_of(ctx, diagnostic->node, NULL));
    }
    return found;
}

void fxp_visit_operands(const fxp_arg *args, size_t count,
                        void (*visit)(void *state, const fxp_node *operand), void *state) {
    for (size_t i = 0; i < count; i++) {
        if (args[i].kind == FXP_ARG_NODE && args[i].node) visit(state, args[i].node);
        if (fxp_is_sequence(&args[i])) fxp_visit_operands(args[i].items, args[i].count, visit, state);
    }
}
