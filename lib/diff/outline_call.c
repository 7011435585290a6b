/* The call structure: which keyword, key or position of a Python call each flat input and output has. */
#include "diff/outliner.h"

/* PyTorch's own stand-ins for a list and a dict behave as those do. */
static const char *container_name(const char *type) {
    static const char *const prefixes[] = {"builtins.", "torch.fx.immutable_collections.immutable_"};
    for (size_t i = 0; i < FXP_COUNT(prefixes); i++)
        if (fxp_starts_with(type, prefixes[i])) return type + strlen(prefixes[i]);
    return type;
}

static void put_nesting(fxp_buffer *out, const fxp_pytree *tree) {
    fxp_put(out, tree->type ? container_name(tree->type) : "*");
    if (!tree->type) return;
    const fxp_tree *keys = tree->kind == FXP_PY_NAMED_TUPLE && tree->keys ? tree->keys : tree->context;
    if (!keys) keys = tree->dumped;
    if (keys && keys->kind != FXP_TREE_NULL && (keys->kind != FXP_TREE_ARRAY || keys->children.count))
        fxp_put_tree(out, keys);
    fxp_put_char(out, '(');
    for (size_t i = 0; i < tree->children.count; i++) {
        if (i) fxp_put(out, ", ");
        put_nesting(out, tree->children.items[i]);
    }
    fxp_put_char(out, ')');
}

static fxp_nesting nesting_of(fxp_context *ctx, const char *name, const fxp_pytree *tree,
                              const fxp_pytree *plain) {
    if (!tree) return (fxp_nesting){.name = name};
    fxp_buffer text = {.ctx = ctx}, plain_text = {.ctx = ctx};
    put_nesting(&text, tree);
    put_nesting(&plain_text, plain);
    return (fxp_nesting){name, text.bytes, strcmp(text.bytes, plain_text.bytes) == 0};
}

void fxp_outline_call(fxp_outliner *o, fxp_outline *outline) {
    const fxp_program *program = o->program;
    const fxp_graph *graph = program->graph;
    size_t inputs = 0, outputs = graph->output ? graph->output->arg_count : 0;
    for (size_t i = 0; i < graph->placeholders.count; i++)
        inputs += graph->placeholders.items[i]->input->kind == FXP_INPUT_USER;
    for (size_t i = 0; i < program->outputs.count && outputs; i++)
        outputs -= program->outputs.items[i].kind != FXP_OUTPUT_USER;
    const fxp_module_call *call = &program->call.root;
    const fxp_pytree *results = fxp_flat_tuple(o->ctx, outputs);
    outline->call[0] =
        nesting_of(o->ctx, "arguments", call->in.root, fxp_positional_arguments(o->ctx, inputs));
    outline->call[1] =
        nesting_of(o->ctx, "results", call->out.root, outputs == 1 ? results->children.items[0] : results);
}
