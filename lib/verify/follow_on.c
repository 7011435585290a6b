/* Where an annotation and its call disagree, either may be the wrong one. The walk goes on with the inferred
 * type; a second walk goes on with the annotation. What only the first finds follows from the mismatch. */
#include "verify/verifier.h"

static void walk_aside(fxp_verifier *v, fxp_aside *found) {
    FXP_ASIDE(v->ctx, found, fxp_assume_inputs(v); fxp_walk_graph(v, v->program->graph, NULL));
    if (found->cut_short) fxp_adopt(v->ctx, found, FXP_ERROR);
}

/* The names of the nodes that are not cleared by believing the annotations. */
static fxp_map faulty_either_way(fxp_program *program) {
    fxp_context *ctx = program->ctx;
    fxp_verifier *v = fxp_new_verifier(program);
    v->believes_annotations = true;
    fxp_aside found;
    walk_aside(v, &found);
    fxp_map names = {0};
    FXP_EACH_NODE (node, program->graph)
        if (!v->values[node->id].type) fxp_map_set(ctx, &names, node->name, node->name);
    for (size_t i = 0; i < found.diagnostics.count; i++) {
        const fxp_diagnostic *diagnostic = found.diagnostics.items[i];
        if (diagnostic->node) fxp_map_set(ctx, &names, diagnostic->node, diagnostic->node);
    }
    for (size_t i = 0; i < v->findings.count; i++) {
        const fxp_node *node = v->findings.items[i].guard.node;
        if (node) fxp_map_set(ctx, &names, node->name, node->name);
    }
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
