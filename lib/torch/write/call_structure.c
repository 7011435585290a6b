/* How flat inputs and outputs map to Python's arguments: pytree specs, and the calls of submodules.
 * The notes that hold them can be edited, so one that no longer fits the graph gives way to the default, with
 * a warning. */
#include <string.h>

#include "graph/note_keys.h"
#include "torch/python_code.h"
#include "torch/write/record_writer.h"

#define LEAF "{\"type\": null, \"context\": null, \"children_spec\": []}"
#define TUPLE_START "{\"type\": \"builtins.tuple\", \"context\": \"null\", \"children_spec\": ["
#define NO_KEYWORDS "{\"type\": \"builtins.dict\", \"context\": \"[]\", \"children_spec\": []}"
#define MALFORMED SIZE_MAX

static size_t count_leaves(const fxp_tree *spec) {
    const fxp_tree *type = fxp_tree_member(spec, "type"), *children = fxp_tree_member(spec, "children_spec");
    if (!type || !children || children->kind != FXP_TREE_ARRAY || !fxp_tree_member(spec, "context"))
        return MALFORMED;
    if (type->kind == FXP_TREE_NULL) return 1;
    size_t count = 0;
    for (size_t i = 0; i < fxp_tree_count(children); i++) {
        size_t leaves = count_leaves(fxp_tree_item(children, i));
        if (leaves == MALFORMED) return MALFORMED;
        count += leaves;
    }
    return count;
}

static const fxp_tree *noted_spec(const fxp_record_writer *w, const char *key, size_t leaves) {
    const fxp_tree *spec = fxp_parse_tree(w->ctx, fxp_find_note(&w->program->notes, key));
    if (count_leaves(fxp_tree_item(spec, 1)) == leaves) return spec;
    if (fxp_find_note(&w->program->notes, key))
        fxp_warning(w->ctx, FXP_UNSERIALIZABLE, FXP_NOWHERE,
                    "the %s does not describe the graph's %zu values, so PyTorch gets them as a flat tuple",
                    key, leaves)
            ->help = "mend that note, or delete it";
    return NULL;
}

static const fxp_tree *positional_spec(fxp_context *ctx, size_t count) {
    fxp_buffer out = {.ctx = ctx};
    fxp_put(&out, "[1, " TUPLE_START TUPLE_START);
    for (size_t i = 0; i < count; i++) fxp_put(&out, i ? ", " LEAF : LEAF);
    fxp_put(&out, "]}, " NO_KEYWORDS "]}]");
    return fxp_parse_tree(ctx, out.bytes);
}

static size_t put_returned(fxp_buffer *out, const fxp_arg *value) {
    if (value->kind != FXP_ARG_LIST) {
        fxp_put(out, LEAF);
        return 1;
    }
    size_t leaves = 0;
    fxp_put(out, TUPLE_START);
    for (size_t i = 0; i < value->count; i++) {
        if (i) fxp_put(out, ", ");
        leaves += put_returned(out, &value->items[i]);
    }
    fxp_put(out, "]}");
    return leaves;
}

static size_t count_user_inputs(const fxp_lowered_graph *graph) {
    size_t count = 0;
    for (size_t i = 0; i < graph->inputs.count; i++)
        count += graph->inputs.items[i]->node.input->kind == FXP_INPUT_USER;
    return count;
}

/* Python has names outside ASCII, and none of those is a keyword. */
static bool is_parameter_name(const char *name) {
    const char *at = name;
    while (*at && (unsigned char)*at < 0x80) at++;
    return *at ? fxp_is_identifier(name) : fxp_is_usable_name(name);
}

static const fxp_tree *usable_names(const fxp_tree *names) {
    for (size_t i = 0; i < fxp_tree_count(names); i++) {
        const char *name = fxp_tree_string(fxp_tree_item(names, i));
        if (!name || !is_parameter_name(name)) return NULL;
    }
    return names && names->kind == FXP_TREE_ARRAY ? names : NULL;
}

static void put_argument_names(fxp_record_writer *w, const fxp_tree *names) {
    if (!fxp_release_has(w->release, FXP_HAS_ARGUMENT_NAMES) || !names) return;
    fxp_put(&w->out, ",\"forward_arg_names\":");
    fxp_put_tree(&w->out, names);
}

/* With these, PyTorch's messages say x.size()[0] and not arg_0.size()[0]. */
static const fxp_tree *input_names(const fxp_record_writer *w) {
    const fxp_lowered_graph *graph = w->lowered->graph;
    fxp_buffer out = {.ctx = w->ctx};
    for (size_t i = 0; i < graph->inputs.count; i++) {
        const fxp_node *input = &graph->inputs.items[i]->node;
        if (input->input->kind == FXP_INPUT_USER)
            fxp_putf(&out, "%s\"%s\"", out.length ? "," : "[", input->name);
    }
    fxp_put_char(&out, ']');
    return fxp_parse_tree(w->ctx, out.bytes);
}

static void put_specs(fxp_record_writer *w, const char *in_spec, const char *out_spec) {
    fxp_put(&w->out, ",\"in_spec\":");
    fxp_put_quoted(&w->out, in_spec);
    fxp_put(&w->out, ",\"out_spec\":");
    fxp_put_quoted(&w->out, out_spec);
}

static const fxp_tree *noted_calls(const fxp_record_writer *w) {
    return fxp_parse_tree(w->ctx, fxp_find_note(&w->program->notes, FXP_NOTE_MODULE_CALLS));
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

static const char *signature_fault(const fxp_record_writer *w, const fxp_tree *signature) {
    static const char sides[][2][12] = {{"inputs", "in_spec"}, {"outputs", "out_spec"}};
    if (!fxp_release_has(w->release, FXP_HAS_WRITES_IN_PLACE) && w->lowered->mutates)
        return "its values may not be those that the module gets, once writes in place are rewritten";
    for (size_t side = 0; side < FXP_COUNT(sides); side++) {
        const fxp_tree *arguments = fxp_tree_member(signature, sides[side][0]);
        const char *spec = fxp_tree_string(fxp_tree_member(signature, sides[side][1]));
        if (!arguments || arguments->kind != FXP_TREE_ARRAY || !spec) return "it is incomplete";
        if (w->releases & ~fxp_treespec_releases(fxp_parse_tree(w->ctx, spec)))
            return "it holds a torch.Size";
        for (size_t i = 0; i < fxp_tree_count(arguments); i++)
            if (!is_recordable(w, fxp_tree_item(arguments, i)))
                return fxp_format(w->ctx, "the record has no value for %s",
                                  fxp_tree_text(w->ctx, fxp_tree_item(arguments, i)));
    }
    return NULL;
}

static void need_signatures(const fxp_record_writer *w) {
    const fxp_tree *calls = noted_calls(w);
    for (size_t i = 0; i < fxp_tree_count(calls); i++) {
        const fxp_tree *call = fxp_tree_item(calls, i), *signature = fxp_tree_member(call, "signature");
        const char *name = fxp_tree_string(fxp_tree_member(call, "fqn"));
        const char *fault = name && fxp_tree_count(signature) ? signature_fault(w, signature) : NULL;
        if (!fault) continue;
        fxp_error(w->ctx, FXP_UNSERIALIZABLE, FXP_NOWHERE,
                  "the call signature of the module '%s' cannot be kept for PyTorch %s: %s", name,
                  fxp_release_name(w->release), fault)
            ->help = "pass a later --target, or export the model without preserve_module_call_signature";
    }
}

unsigned fxp_treespec_releases(const fxp_tree *spec) {
    const char *type = fxp_tree_string(fxp_tree_member(spec, "type"));
    unsigned releases = type && strcmp(type, "torch.Size") == 0 ? FXP_HAS_TORCH_SIZE_TREES : FXP_ALL_RELEASES;
    for (size_t i = 0; i < fxp_tree_count(spec); i++)
        releases &= fxp_treespec_releases(fxp_tree_item(spec, i));
    return releases;
}

void fxp_settle_call_structure(fxp_record_writer *w) {
    size_t inputs = count_user_inputs(w->lowered->graph);
    w->in_spec = noted_spec(w, FXP_NOTE_IN_SPEC, inputs);
    w->takes_positions = !w->in_spec;
    if (!w->in_spec) w->in_spec = positional_spec(w->ctx, inputs);
    const char *names = fxp_find_note(&w->program->notes, FXP_NOTE_FORWARD_ARG_NAMES);
    w->argument_names = usable_names(w->takes_positions ? input_names(w) : fxp_parse_tree(w->ctx, names));

    const fxp_arg *returned = &w->lowered->returned;
    fxp_buffer out = {.ctx = w->ctx};
    fxp_put(&out, "[1, ");
    size_t outputs = put_returned(&out, returned->count == 1 ? returned->items : returned);
    fxp_put_char(&out, ']');
    const fxp_tree *noted = noted_spec(w, FXP_NOTE_OUT_SPEC, outputs);
    w->out_spec = noted ? fxp_tree_text(w->ctx, noted) : out.bytes;
    if (w->releases & ~(fxp_treespec_releases(w->in_spec) & fxp_treespec_releases(noted)))
        fxp_error(w->ctx, FXP_UNSERIALIZABLE, FXP_NOWHERE,
                  "PyTorch %s cannot load a program that takes or returns a torch.Size",
                  fxp_release_name(w->release))
            ->help = "use a tuple in its place, or pass --target torch-2.6";
    need_signatures(w);
}

static void put_arguments(fxp_record_writer *w, const fxp_tree *arguments) {
    fxp_put_char(&w->out, '[');
    for (size_t i = 0; i < fxp_tree_count(arguments); i++) {
        const fxp_arg *value = stand_in(w, fxp_tree_item(arguments, i));
        if (i) fxp_put_char(&w->out, ',');
        if (value)
            fxp_put_torch_arg(w, value, NULL);
        else
            fxp_put_tree(&w->out, fxp_tree_item(arguments, i));
    }
    fxp_put_char(&w->out, ']');
}

static void put_signature(fxp_record_writer *w, const fxp_tree *signature) {
    if (!fxp_tree_count(signature)) {
        fxp_put(&w->out, "null");
        return;
    }
    fxp_put(&w->out, "{\"inputs\":");
    put_arguments(w, fxp_tree_member(signature, "inputs"));
    fxp_put(&w->out, ",\"outputs\":");
    put_arguments(w, fxp_tree_member(signature, "outputs"));
    put_specs(w, fxp_tree_string(fxp_tree_member(signature, "in_spec")),
              fxp_tree_string(fxp_tree_member(signature, "out_spec")));
    put_argument_names(w, usable_names(fxp_tree_member(signature, "forward_arg_names")));
    fxp_put_char(&w->out, '}');
}

void fxp_put_module_calls(fxp_record_writer *w) {
    fxp_put(&w->out, "[{\"fqn\":\"\",\"signature\":{\"inputs\":[],\"outputs\":[]");
    put_specs(w, fxp_tree_text(w->ctx, w->in_spec), w->out_spec);
    put_argument_names(w, w->argument_names);
    fxp_put(&w->out, "}}");
    const fxp_tree *calls = noted_calls(w);
    for (size_t i = 0; i < fxp_tree_count(calls); i++) {
        const fxp_tree *call = fxp_tree_item(calls, i), *fqn = fxp_tree_member(call, "fqn");
        const char *name = fxp_tree_string(fqn ? fqn : call);
        if (!name) continue;
        fxp_put(&w->out, ",{\"fqn\":");
        fxp_put_quoted(&w->out, name);
        fxp_put(&w->out, ",\"signature\":");
        put_signature(w, fxp_tree_member(call, "signature"));
        fxp_put_char(&w->out, '}');
    }
    fxp_put_char(&w->out, ']');
}
