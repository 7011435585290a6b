/* What a process must have registered, beyond importing torch, before it can load a program. */
#include "graph/note_keys.h"
#include "torch/loads/loadable.h"

typedef struct gatherer {
    fxp_context *ctx;
    fxp_needs needs;
    fxp_map seen;
} gatherer;

static void add(gatherer *g, const char *kind, const char *name) {
    const char *need = fxp_name(g->ctx, fxp_format(g->ctx, "%s %s", kind, name));
    if (fxp_map_get(&g->seen, need)) return;
    fxp_map_set(g->ctx, &g->seen, need, need);
    FXP_PUSH(g->ctx, g->needs, need);
}

static void add_classes(gatherer *g, const fxp_pytree *tree) {
    if (!tree) return;
    if (tree->kind == FXP_PY_NAMED_TUPLE && fxp_tree_string(tree->dumped))
        add(g, "class", tree->dumped->text);
    if (tree->kind == FXP_PY_CLASS && !fxp_is_pytorchs_container(tree)) add(g, "class", tree->type);
    for (size_t i = 0; i < tree->children.count; i++) add_classes(g, tree->children.items[i]);
}

static void add_library(gatherer *g, const char *target) {
    static const char built_in[] =
        "aten prims prim operator math builtins torch higher_order quantized _quantized "
        "profiler mkldnn onednn export c10d _c10d_functional";
    if (!target || fxp_map_get(&g->seen, target)) return;
    fxp_map_set(g->ctx, &g->seen, target, target);
    const size_t length = strcspn(target, ".");
    if (target[length] && !fxp_is_listed(target, length, built_in))
        add(g, "operator library", fxp_intern(g->ctx, target, length));
}

fxp_needs fxp_find_needs(const fxp_program *program) {
    gatherer g = {.ctx = program->ctx};
    const fxp_call_structure *call = &program->call;
    for (size_t i = 0; i <= call->modules.count; i++) {
        const fxp_module_call *module = i ? &call->modules.items[i - 1] : &call->root;
        add_classes(&g, module->in.root);
        add_classes(&g, module->out.root);
    }
    FXP_EACH_NODE (node, program->graph) {
        const char *class_name =
            node->kind == FXP_PLACEHOLDER ? fxp_find_note(&node->notes, FXP_NOTE_CLASS) : NULL;
        if (class_name) add(&g, "class", class_name);
        if (node->kind != FXP_CALL) continue;
        add_library(&g, node->target);
        for (size_t i = 0; i < node->arg_count; i++)
            if (node->args[i].kind == FXP_ARG_OPERATOR) add_library(&g, node->args[i].text);
    }
    return g.needs;
}
