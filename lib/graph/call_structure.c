#include "graph/call_structure.h"

#include "encoding/json_write.h"
#include "graph/note_keys.h"

static const char types[FXP_PY_CLASS][24] = {"builtins.tuple", "builtins.list", "builtins.dict",
                                             "collections.namedtuple"};
static const fxp_tree no_context = {.kind = FXP_TREE_NULL, .text = "null"};
static const fxp_pytree leaf = {.kind = FXP_PY_LEAF, .dumped = &no_context, .leaves = 1};

const fxp_tree *fxp_noted_tree(fxp_context *ctx, const fxp_notes *notes, const char *key) {
    return fxp_parse_tree(ctx, fxp_find_note(notes, key));
}

static void add_child(fxp_context *ctx, fxp_pytree *tree, const fxp_pytree *child) {
    FXP_PUSH(ctx, tree->children, child);
    tree->leaves += child->leaves;
    tree->malformed |= child->malformed;
}

/* A dataclass lists its fields and then those that are None, and a defaultdict also has its factory. */
static const fxp_tree *keys_of(const fxp_pytree *tree, const fxp_tree *named_tuples) {
    const char *text = fxp_tree_string(tree->dumped);
    if (!text) return fxp_tree_member(tree->context, "dict_context");
    if (tree->kind == FXP_PY_NAMED_TUPLE)
        return fxp_tree_member(fxp_tree_member(named_tuples, text), "field_names");
    const fxp_tree *first = fxp_tree_item(tree->context, 0);
    if (!first) return NULL;
    return tree->kind == FXP_PY_CLASS && first->kind == FXP_TREE_ARRAY ? first : tree->context;
}

/* pytree = {"type": string | null, "context": any, "children_spec": [pytree*]} */
static const fxp_pytree *read_pytree(fxp_context *ctx, const fxp_tree *json, const fxp_tree *named_tuples) {
    const fxp_tree *type = fxp_tree_member(json, "type"), *children = fxp_tree_member(json, "children_spec");
    fxp_pytree *tree = FXP_NEW(ctx, fxp_pytree);
    tree->type = fxp_tree_string(type);
    tree->kind = tree->type ? FXP_PY_TUPLE : FXP_PY_LEAF;
    while (tree->kind < FXP_PY_CLASS && strcmp(types[tree->kind], tree->type) != 0) tree->kind++;
    tree->leaves = !tree->type;
    tree->context = tree->dumped = fxp_tree_member(json, "context");
    if (fxp_tree_string(tree->dumped)) tree->context = fxp_parse_tree(ctx, tree->dumped->text);
    tree->keys = keys_of(tree, named_tuples);
    tree->malformed = !type || !tree->dumped || !children || children->kind != FXP_TREE_ARRAY ||
                      (!tree->type && (type->kind != FXP_TREE_NULL || children->children.count));
    for (size_t i = 0; i < fxp_tree_count(children); i++)
        add_child(ctx, tree, read_pytree(ctx, fxp_tree_item(children, i), named_tuples));
    return tree;
}

/* treespec = [protocol, pytree] */
static fxp_treespec read_treespec(fxp_context *ctx, const char *text, const fxp_tree *named_tuples) {
    const fxp_tree *pair = fxp_parse_tree(ctx, text), *json = fxp_tree_item(pair, 1);
    return (fxp_treespec){text, json ? read_pytree(ctx, json, named_tuples) : NULL, fxp_tree_item(pair, 0)};
}

static const fxp_parameter_names *read_names(fxp_context *ctx, const fxp_tree *json) {
    if (!json || json->kind != FXP_TREE_ARRAY) return NULL;
    fxp_parameter_names *names = FXP_NEW(ctx, fxp_parameter_names);
    for (size_t i = 0; i < json->children.count; i++)
        FXP_PUSH(ctx, *names, fxp_tree_string(json->children.items[i]));
    return names;
}

fxp_call_structure fxp_read_call_structure(fxp_context *ctx, const fxp_notes *notes) {
    const fxp_tree *tuples = fxp_noted_tree(ctx, notes, FXP_NOTE_NAMEDTUPLE_FIELDS);
    const fxp_tree *calls = fxp_noted_tree(ctx, notes, FXP_NOTE_MODULE_CALLS);
    fxp_call_structure all = {
        .root = {.in = read_treespec(ctx, fxp_find_note(notes, FXP_NOTE_IN_SPEC), tuples),
                 .out = read_treespec(ctx, fxp_find_note(notes, FXP_NOTE_OUT_SPEC), tuples),
                 .names = read_names(ctx, fxp_noted_tree(ctx, notes, FXP_NOTE_FORWARD_ARG_NAMES))}};
    for (size_t i = 0; i < fxp_tree_count(calls); i++) {
        const fxp_tree *entry = fxp_tree_item(calls, i), *path = fxp_tree_member(entry, "fqn");
        const fxp_tree *signature = fxp_tree_member(entry, "signature");
        fxp_module_call call = {
            .path = fxp_tree_string(path ? path : entry),
            .in = read_treespec(ctx, fxp_tree_string(fxp_tree_member(signature, "in_spec")), tuples),
            .out = read_treespec(ctx, fxp_tree_string(fxp_tree_member(signature, "out_spec")), tuples),
            .names = read_names(ctx, fxp_tree_member(signature, "forward_arg_names")),
            .signature = fxp_tree_count(signature) ? signature : NULL};
        if (call.path) FXP_PUSH(ctx, all.modules, call);
    }
    return all;
}

static void put_pytree(fxp_json_writer *json, const fxp_pytree *tree) {
    fxp_json_open(json, NULL, '{');
    fxp_json_put_text_or_null(json, "type", tree->type);
    fxp_put_tree(fxp_json_put(json, "context"), tree->dumped);
    fxp_json_open(json, "children_spec", '[');
    for (size_t i = 0; i < tree->children.count; i++) put_pytree(json, tree->children.items[i]);
    fxp_json_close(json, ']');
    fxp_json_close(json, '}');
}

const char *fxp_dump_treespec(fxp_context *ctx, const fxp_treespec *spec) {
    if (!spec->root || spec->root->malformed) return NULL;
    fxp_buffer out = {.ctx = ctx};
    put_pytree(&(fxp_json_writer){.out = &out}, spec->root);
    return fxp_format(ctx, "[%s, %s]", spec->protocol ? fxp_tree_text(ctx, spec->protocol) : "1", out.bytes);
}

void fxp_put_parameter_names(fxp_buffer *out, const fxp_parameter_names *names) {
    fxp_json_writer json = {.out = out};
    if (!names) {
        fxp_put(out, "null");
        return;
    }
    fxp_json_open(&json, NULL, '[');
    for (size_t i = 0; i < names->count; i++) fxp_json_put_text_or_null(&json, NULL, names->items[i]);
    fxp_json_close(&json, ']');
}

bool fxp_pytree_is_mapping(const fxp_pytree *tree) {
    return tree->kind == FXP_PY_DICT ||
           (tree->type && fxp_lists_word("collections.OrderedDict collections.defaultdict", tree->type));
}

bool fxp_is_pytorchs_container(const fxp_pytree *tree) {
    return fxp_pytree_is_mapping(tree) || fxp_lists_word("collections.deque torch.Size", tree->type) ||
           fxp_starts_with(tree->type, "torch.return_types.") ||
           fxp_starts_with(tree->type, "torch.fx.immutable_collections.");
}

bool fxp_pytree_holds(const fxp_pytree *tree, const char *type) {
    for (size_t i = 0; tree && i < tree->children.count; i++)
        if (fxp_pytree_holds(tree->children.items[i], type)) return true;
    return tree && tree->type && strcmp(tree->type, type) == 0;
}

static fxp_pytree *empty_container(fxp_context *ctx, fxp_pytree_kind kind) {
    fxp_tree dumped = {.kind = FXP_TREE_STRING, .text = kind == FXP_PY_DICT ? "[]" : "null"};
    fxp_pytree tree = {.kind = kind,
                       .type = types[kind],
                       .dumped = fxp_copy(ctx, &dumped, 1, sizeof dumped),
                       .context = fxp_parse_tree(ctx, dumped.text)};
    return fxp_copy(ctx, &tree, 1, sizeof tree);
}

const fxp_pytree *fxp_flat_tuple(fxp_context *ctx, size_t count) {
    fxp_pytree *tuple = empty_container(ctx, FXP_PY_TUPLE);
    for (size_t i = 0; i < count; i++) add_child(ctx, tuple, &leaf);
    return tuple;
}

const fxp_pytree *fxp_positional_arguments(fxp_context *ctx, size_t count) {
    fxp_pytree *pair = empty_container(ctx, FXP_PY_TUPLE);
    add_child(ctx, pair, fxp_flat_tuple(ctx, count));
    add_child(ctx, pair, empty_container(ctx, FXP_PY_DICT));
    return pair;
}

const fxp_pytree *fxp_nested_tuples(fxp_context *ctx, const fxp_arg *value) {
    if (value->kind != FXP_ARG_LIST) return &leaf;
    fxp_pytree *tuple = empty_container(ctx, FXP_PY_TUPLE);
    for (size_t i = 0; i < value->count; i++) add_child(ctx, tuple, fxp_nested_tuples(ctx, &value->items[i]));
    return tuple;
}
