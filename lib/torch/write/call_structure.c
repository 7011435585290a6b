/* How flat inputs and outputs map to Python's arguments: pytree specs, and the calls of submodules.
 * The notes that hold them can be edited, so one that no longer fits the graph is refused. */
#include "graph/note_keys.h"
#include "torch/python_code.h"
#include "torch/write/record_writer.h"

static bool fits(const fxp_record_writer *w, const fxp_treespec *spec, const char *key, size_t leaves) {
    if (spec->root && !spec->root->malformed && spec->root->leaves == leaves) return true;
    if (spec->text)
        fxp_error(w->ctx, FXP_UNSERIALIZABLE, FXP_NOWHERE, "the %s does not describe the graph's %zu values",
                  key, leaves)
            ->help = "mend that note, or delete it";
    return false;
}

/* Python has names outside ASCII, and none of those is a keyword. */
static bool is_parameter_name(const char *name) {
    const char *at = name;
    while (*at && (unsigned char)*at < 0x80) at++;
    return *at ? fxp_is_identifier(name) : fxp_is_usable_name(name);
}

static const fxp_parameter_names *usable_names(const fxp_parameter_names *names) {
    for (size_t i = 0; names && i < names->count; i++)
        if (!names->items[i] || !is_parameter_name(names->items[i])) return NULL;
    return names;
}

/* With these, PyTorch's messages say x.size()[0] and not arg_0.size()[0]. */
static const fxp_parameter_names *input_names(const fxp_record_writer *w) {
    const fxp_lowered_graph *graph = w->lowered->graph;
    fxp_parameter_names *names = FXP_NEW(w->ctx, fxp_parameter_names);
    for (size_t i = 0; i < graph->inputs.count; i++) {
        const fxp_node *input = &graph->inputs.items[i]->node;
        if (input->input->kind == FXP_INPUT_USER) FXP_PUSH(w->ctx, *names, input->name);
    }
    return names;
}

/* The name in {"as_tensor": {"name": ...}} or {"as_sym_int": {"as_name": ...}}; NULL for a literal. */
static const char *value_name(const fxp_tree *argument) {
    const fxp_tree *value = fxp_tree_item(argument, 0), *name = fxp_tree_member(value, "name");
    return fxp_tree_string(name ? name : fxp_tree_member(value, "as_name"));
}

/* What stands in the record for the value that the argument names. PyTorch's signatures may name values
 * that it has since removed, and for those this is NULL. */
static const fxp_arg *stand_in(const fxp_record_writer *w, const fxp_tree *argument) {
    const char *name = value_name(argument);
    const fxp_node *node = name ? fxp_map_get(&w->program->graph->nodes_by_name, name) : NULL;
    return node ? &w->lowered->stand_ins[node->id] : NULL;
}

static bool names_step(fxp_step *const *steps, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++) {
        const fxp_type *type = steps[i]->node.type;
        if (steps[i]->node.name == name || (type && names_step(steps[i]->results, type->count, name)))
            return true;
    }
    return false;
}

static bool is_recordable(const fxp_record_writer *w, const fxp_tree *argument) {
    if (argument->kind != FXP_TREE_OBJECT || argument->children.count != 1) return false;
    const fxp_arg *value = stand_in(w, argument);
    const fxp_lowered_graph *graph = w->lowered->graph;
    if (!value)
        return !value_name(argument) ||
               !names_step(graph->calls.items, graph->calls.count, value_name(argument));
    if (value->kind != FXP_ARG_NODE) return !fxp_is_sequence(value);
    const fxp_type *type = value->node->type;
    if (type->kind == FXP_TYPE_SYM)
        return value->node->name &&
               (fxp_release_has(w->release, FXP_HAS_FLOATS) || type->value->sort != FXP_SORT_FLOAT);
    return type->kind == FXP_TYPE_TENSOR || type->kind == FXP_TYPE_OPAQUE;
}

static const char *side_fault(const fxp_record_writer *w, const fxp_tree *arguments,
                              const fxp_treespec *spec) {
    if (!arguments || arguments->kind != FXP_TREE_ARRAY || !spec->text) return "it is incomplete";
    if (w->releases & ~fxp_pytree_releases(spec->root)) return "it holds a torch.Size";
    for (size_t i = 0; i < fxp_tree_count(arguments); i++)
        if (!is_recordable(w, fxp_tree_item(arguments, i)))
            return fxp_format(w->ctx, "the record has no value for %s",
                              fxp_tree_text(w->ctx, fxp_tree_item(arguments, i)));
    return NULL;
}

static void need_signature(const fxp_record_writer *w, const fxp_module_call *call) {
    const char *fault =
        !fxp_release_has(w->release, FXP_HAS_WRITES_IN_PLACE) && w->lowered->mutates
            ? "its values may not be those that the module gets, once writes in place are rewritten"
            : side_fault(w, fxp_tree_member(call->signature, "inputs"), &call->in);
    if (!fault) fault = side_fault(w, fxp_tree_member(call->signature, "outputs"), &call->out);
    if (fault)
        fxp_error(w->ctx, FXP_UNSERIALIZABLE, FXP_NOWHERE,
                  "the call signature of the module '%s' cannot be kept for PyTorch %s: %s", call->path,
                  fxp_release_name(w->release), fault)
            ->help = "pass a later --target, or export the model without preserve_module_call_signature";
}

unsigned fxp_pytree_releases(const fxp_pytree *tree) {
    return fxp_pytree_holds(tree, "torch.Size") ? FXP_HAS_TORCH_SIZE_TREES : FXP_ALL_RELEASES;
}

void fxp_settle_call_structure(fxp_record_writer *w) {
    const fxp_call_structure *noted = &w->program->call;
    const fxp_parameter_names *inputs = input_names(w);
    const fxp_arg *returned = &w->lowered->returned;
    const fxp_pytree *results = fxp_nested_tuples(w->ctx, returned->count == 1 ? returned->items : returned);
    fxp_module_call *forward = &w->forward;
    *forward = noted->root;
    w->takes_positions = !fits(w, &forward->in, FXP_NOTE_IN_SPEC, inputs->count);
    if (w->takes_positions) {
        forward->in = (fxp_treespec){.root = fxp_positional_arguments(w->ctx, inputs->count)};
        forward->names = inputs->count ? inputs : NULL;
    }
    if (!fits(w, &forward->out, FXP_NOTE_OUT_SPEC, results->leaves))
        forward->out = (fxp_treespec){.root = results};
    forward->names = usable_names(forward->names);
    if (w->releases & ~(fxp_pytree_releases(forward->in.root) & fxp_pytree_releases(forward->out.root)))
        fxp_error(w->ctx, FXP_UNSERIALIZABLE, FXP_NOWHERE,
                  "PyTorch %s cannot load a program that takes or returns a torch.Size",
                  fxp_release_name(w->release))
            ->help = "use a tuple in its place, or pass --target torch-2.6";
    for (size_t i = 0; i < noted->modules.count; i++)
        if (noted->modules.items[i].signature) need_signature(w, &noted->modules.items[i]);
}

static void put_arguments(fxp_record_writer *w, const fxp_module_call *call, const char *side) {
    const fxp_tree *arguments = fxp_tree_member(call->signature, side);
    fxp_json_open(&w->json, side, '[');
    for (size_t i = 0; i < fxp_tree_count(arguments); i++) {
        const fxp_arg *value = stand_in(w, fxp_tree_item(arguments, i));
        fxp_buffer *out = fxp_json_put(&w->json, NULL);
        if (value)
            fxp_put_torch_arg(w, value, NULL);
        else
            fxp_put_tree(out, fxp_tree_item(arguments, i));
    }
    fxp_json_close(&w->json, ']');
}

static void put_signature(fxp_record_writer *w, const fxp_module_call *call) {
    fxp_json_open(&w->json, "signature", '{');
    put_arguments(w, call, "inputs");
    put_arguments(w, call, "outputs");
    fxp_json_put_text(&w->json, "in_spec", call->in.text);
    fxp_json_put_text(&w->json, "out_spec", call->out.text);
    if (fxp_release_has(w->release, FXP_HAS_ARGUMENT_NAMES) && usable_names(call->names))
        fxp_put_parameter_names(fxp_json_put(&w->json, "forward_arg_names"), call->names);
    fxp_json_close(&w->json, '}');
}

static void put_module_call(fxp_record_writer *w, const fxp_module_call *call) {
    fxp_json_open(&w->json, NULL, '{');
    fxp_json_put_text(&w->json, "fqn", call->path ? call->path : "");
    if (call->in.text)
        put_signature(w, call);
    else
        fxp_json_put_text_or_null(&w->json, "signature", NULL);
    fxp_json_close(&w->json, '}');
}

void fxp_put_module_calls(fxp_record_writer *w) {
    fxp_json_open(&w->json, "module_call_graph", '[');
    put_module_call(w, &w->forward);
    for (size_t i = 0; i < w->program->call.modules.count; i++)
        put_module_call(w, &w->program->call.modules.items[i]);
    fxp_json_close(&w->json, ']');
}
