/* How flat inputs and outputs map to Python's arguments: pytree specs, and the calls of submodules.
 * The notes that hold them can be edited, so one that no longer fits the graph gives way to the default. */
#include <string.h>

#include "archive/torch_write/record_writer.h"
#include "graph/note_keys.h"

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
    return count_leaves(fxp_tree_item(spec, 1)) == leaves ? spec : NULL;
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

void fxp_settle_call_structure(fxp_record_writer *w) {
    size_t inputs = count_user_inputs(w->lowered->graph);
    w->in_spec = noted_spec(w, FXP_NOTE_IN_SPEC, inputs);
    w->takes_positions = !w->in_spec;
    if (!w->in_spec) w->in_spec = positional_spec(w->ctx, inputs);

    const fxp_arg *returned = &w->lowered->returned;
    fxp_buffer out = {.ctx = w->ctx};
    fxp_put(&out, "[1, ");
    size_t outputs = put_returned(&out, returned->count == 1 ? returned->items : returned);
    fxp_put_char(&out, ']');
    const fxp_tree *noted = noted_spec(w, FXP_NOTE_OUT_SPEC, outputs);
    w->out_spec = noted ? fxp_tree_text(w->ctx, noted) : out.bytes;
}

static bool are_usable_names(const fxp_tree *names) {
    for (size_t i = 0; i < fxp_tree_count(names); i++) {
        const char *name = fxp_tree_string(fxp_tree_item(names, i));
        if (!name || !fxp_is_usable_name(name)) return false;
    }
    return names && names->kind == FXP_TREE_ARRAY;
}

static void put_argument_names(fxp_record_writer *w, const fxp_tree *names) {
    if (w->release == FXP_TORCH_2_4 || !are_usable_names(names)) return;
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

static void collect_names(fxp_context *ctx, fxp_map *names, fxp_step *const *steps, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const fxp_type *type = steps[i]->node.type;
        fxp_map_insert(ctx, names, steps[i]->node.name);
        if (type) collect_names(ctx, names, steps[i]->results, type->count);
    }
}

/* Whether each argument is a literal or names a value that is still there. */
static bool names_values(const fxp_tree *arguments, const fxp_map *names) {
    for (size_t i = 0; i < fxp_tree_count(arguments); i++) {
        const fxp_tree *argument = fxp_tree_item(arguments, i);
        if (argument->kind != FXP_TREE_OBJECT || argument->children.count != 1) return false;
        const fxp_tree *value = argument->children.items[0], *name = fxp_tree_member(value, "name");
        const char *text = fxp_tree_string(name ? name : fxp_tree_member(value, "as_name"));
        if (text && !fxp_map_find(names, text)) return false;
    }
    return arguments && arguments->kind == FXP_TREE_ARRAY;
}

static void put_signature(fxp_record_writer *w, const fxp_tree *signature, fxp_map *names) {
    const fxp_lowered_graph *graph = w->lowered->graph;
    const fxp_tree *inputs = fxp_tree_member(signature, "inputs"),
                   *outputs = fxp_tree_member(signature, "outputs");
    const char *in_spec = fxp_tree_string(fxp_tree_member(signature, "in_spec"));
    const char *out_spec = fxp_tree_string(fxp_tree_member(signature, "out_spec"));
    if (signature && !names->count) {
        collect_names(w->ctx, names, graph->inputs.items, graph->inputs.count);
        collect_names(w->ctx, names, graph->calls.items, graph->calls.count);
    }
    if (!in_spec || !out_spec || !names_values(inputs, names) || !names_values(outputs, names)) {
        fxp_put(&w->out, "null");
        return;
    }
    fxp_put(&w->out, "{\"inputs\":");
    fxp_put_tree(&w->out, inputs);
    fxp_put(&w->out, ",\"outputs\":");
    fxp_put_tree(&w->out, outputs);
    put_specs(w, in_spec, out_spec);
    put_argument_names(w, fxp_tree_member(signature, "forward_arg_names"));
    fxp_put_char(&w->out, '}');
}

void fxp_put_module_calls(fxp_record_writer *w) {
    const fxp_notes *notes = &w->program->notes;
    fxp_put(&w->out, "[{\"fqn\":\"\",\"signature\":{\"inputs\":[],\"outputs\":[]");
    put_specs(w, fxp_tree_text(w->ctx, w->in_spec), w->out_spec);
    put_argument_names(w, w->takes_positions
                              ? input_names(w)
                              : fxp_parse_tree(w->ctx, fxp_find_note(notes, FXP_NOTE_FORWARD_ARG_NAMES)));
    fxp_put(&w->out, "}}");
    const fxp_tree *calls = fxp_parse_tree(w->ctx, fxp_find_note(notes, FXP_NOTE_MODULE_CALLS));
    fxp_map names = {0};
    for (size_t i = 0; i < fxp_tree_count(calls); i++) {
        const fxp_tree *call = fxp_tree_item(calls, i), *fqn = fxp_tree_member(call, "fqn");
        const char *name = fxp_tree_string(fqn ? fqn : call);
        if (!name) continue;
        fxp_put(&w->out, ",{\"fqn\":");
        fxp_put_quoted(&w->out, name);
        fxp_put(&w->out, ",\"signature\":");
        put_signature(w, fxp_tree_member(call, "signature"), &names);
        fxp_put_char(&w->out, '}');
    }
    fxp_put_char(&w->out, ']');
}
