/* Has a program return tuples and dicts in place of classes that a loader would have to know. */
#include "graph/note_keys.h"
#include "transform/transform.h"

static bool names_each_part(fxp_context *ctx, const fxp_pytree *tree) {
    fxp_map seen = {0};
    if (!tree->keys || tree->keys->kind != FXP_TREE_ARRAY ||
        fxp_tree_count(tree->keys) != tree->children.count)
        return false;
    for (size_t i = 0; i < tree->children.count; i++) {
        const char *key = fxp_tree_string(fxp_tree_item(tree->keys, i));
        if (!key || fxp_map_get(&seen, key)) return false;
        fxp_map_set(ctx, &seen, key, key);
    }
    return true;
}

static const fxp_pytree *made_plain(fxp_context *ctx, const fxp_pytree *tree) {
    fxp_pytree *plain = fxp_copy(ctx, tree, 1, sizeof *tree);
    const bool is_foreign = tree->kind == FXP_PY_CLASS && !fxp_is_pytorchs_container(tree);
    if (is_foreign || tree->kind == FXP_PY_NAMED_TUPLE) {
        const bool by_key = is_foreign && names_each_part(ctx, tree);
        const fxp_tree dumped = {.kind = FXP_TREE_STRING,
                                 .text = by_key ? fxp_tree_text(ctx, tree->keys) : "null"};
        plain->type = by_key ? "builtins.dict" : "builtins.tuple";
        plain->dumped = fxp_copy(ctx, &dumped, 1, sizeof dumped);
    }
    plain->children.items = FXP_NEW_ARRAY(ctx, const fxp_pytree *, tree->children.count);
    for (size_t i = 0; i < tree->children.count; i++)
        plain->children.items[i] = made_plain(ctx, tree->children.items[i]);
    return plain;
}

void fxp_make_outputs_plain(fxp_program *program) {
    fxp_context *ctx = program->ctx;
    fxp_treespec spec = program->call.root.out;
    if (!spec.root || spec.root->malformed) return;
    spec.root = made_plain(ctx, spec.root);
    fxp_set_note(ctx, &program->notes, FXP_NOTE_OUT_SPEC, fxp_dump_treespec(ctx, &spec));
    program->call = fxp_read_call_structure(ctx, &program->notes);
}
