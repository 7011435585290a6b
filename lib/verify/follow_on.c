/* Where an annotation and its call disagree, either may be the wrong one. The walk goes on with the inferred
 * type; a second walk goes on with the annotation. What only the first finds follows from the mismatch. */
#include "verify/verifier.h"

static void add_untyped(fxp_verifier *v, const fxp_graph *graph, fxp_map *names) {
    for (size_t i = 0; i < graph->nodes.count; i++) {
        const fxp_node *node = graph->nodes.items[i];
        if (!v->values[node->id].type) fxp_map_set(v->ctx, names, node->name, node->name);
    }
    for (size_t i = 0; i < graph->subgraphs.count; i++) add_untyped(v, graph->subgraphs.items[i], names);
}

/* The names of the nodes that are not cleared by believing the annotations. */
static fxp_map faulty_either_way(fxp_program *program) {
    fxp_context *ctx = program->ctx;
    const size_t before = ctx->diagnostics.count;
    fxp_verifier *v = fxp_new_verifier(program);
    v->believes_annotations = true;
    fxp_assume_inputs(v);
    fxp_walk_graph(v, program->graph, NULL);
    fxp_map names = {0};
    add_untyped(v, program->graph, &names);
    for (size_t i = before; i < ctx->diagnostics.count; i++) {
        const fxp_diagnostic *diagnostic = ctx->diagnostics.items[i];
        if (diagnostic->node) fxp_map_set(ctx, &names, diagnostic->node, diagnostic->node);
    }
    for (size_t i = 0; i < v->findings.count; i++) {
        const fxp_node *node = v->findings.items[i].guard.node;
        if (node) fxp_map_set(ctx, &names, node->name, node->name);
    }
    fxp_drop_diagnostics(ctx, before);
    return names;
}

void fxp_drop_follow_ons(fxp_verifier *v) {
    if (!v->first_mismatch) return;
    fxp_context *ctx = v->ctx;
    const fxp_map faulty = faulty_either_way(v->program);
    size_t kept = v->first_mismatch;
    for (size_t i = kept; i < ctx->diagnostics.count; i++) {
        fxp_diagnostic *diagnostic = ctx->diagnostics.items[i];
        if (!diagnostic->node || fxp_map_get(&faulty, diagnostic->node))
            ctx->diagnostics.items[kept++] = diagnostic;
        else
            ctx->error_count -= diagnostic->severity == FXP_ERROR;
    }
    ctx->diagnostics.count = kept;
    kept = 0;
    for (size_t i = 0; i < v->findings.count; i++) {
        const fxp_node *node = v->findings.items[i].guard.node;
        if (!node || fxp_map_get(&faulty, node->name)) v->findings.items[kept++] = v->findings.items[i];
    }
    v->findings.count = kept;
}
