/* The call structure: which keyword, key or position of a Python call each flat input and output has. */
#include "diff/outliner.h"
#include "encoding/json_tree.h"
#include "graph/note_keys.h"

/* PyTorch's own stand-ins for a list and a dict behave as those do. */
static const char *container_name(const char *type) {
    static const char *const prefixes[] = {"builtins.", "torch.fx.immutable_collections.immutable_"};
    for (size_t i = 0; i < FXP_COUNT(prefixes); i++)
        if (fxp_starts_with(type, prefixes[i])) return type + strlen(prefixes[i]);
    return type;
}

/* A context is mostly JSON within a string. That of a named tuple is the name of its class. */
static void put_keys(fxp_buffer *out, const fxp_tree *context, const fxp_tree *named_tuples) {
    const char *text = fxp_tree_string(context);
    const fxp_tree *keys = text ? fxp_tree_member(fxp_tree_member(named_tuples, text), "field_names") : NULL;
    if (!keys) keys = fxp_parse_tree(out->ctx, text);
    if (!keys) keys = context;
    bool empty =
        !keys || keys->kind == FXP_TREE_NULL || (keys->kind == FXP_TREE_ARRAY && !keys->children.count);
    if (!empty) fxp_put_tree(out, keys);
}

static void put_nesting(fxp_buffer *out, const fxp_tree *spec, const fxp_tree *named_tuples) {
    const char *type = fxp_tree_string(fxp_tree_member(spec, "type"));
    fxp_put(out, type ? container_name(type) : "*");
    if (!type) return;
    put_keys(out, fxp_tree_member(spec, "context"), named_tuples);
    const fxp_tree *children = fxp_tree_member(spec, "children_spec");
    fxp_put_char(out, '(');
    for (size_t i = 0; i < fxp_tree_count(children); i++) {
        if (i) fxp_put(out, ", ");
        put_nesting(out, fxp_tree_item(children, i), named_tuples);
    }
    fxp_put_char(out, ')');
}

static fxp_nesting noted_nesting(const fxp_outliner *o, const char *name, const char *key,
                                 const char *plain) {
    const fxp_notes *notes = &o->program->notes;
    const fxp_tree *spec = fxp_tree_item(fxp_parse_tree(o->ctx, fxp_find_note(notes, key)), 1);
    fxp_buffer out = {.ctx = o->ctx};
    if (spec)
        put_nesting(&out, spec, fxp_parse_tree(o->ctx, fxp_find_note(notes, FXP_NOTE_NAMEDTUPLE_FIELDS)));
    return (fxp_nesting){name, out.bytes, out.bytes && strcmp(out.bytes, plain) == 0};
}

static const char *flat_tuple(fxp_context *ctx, size_t count) {
    fxp_buffer out = {.ctx = ctx};
    for (size_t i = 0; i < count; i++) fxp_put(&out, i ? ", *" : "*");
    return fxp_format(ctx, "tuple(%s)", fxp_buffer_text(&out));
}

void fxp_outline_call(fxp_outliner *o, fxp_outline *outline) {
    const fxp_program *program = o->program;
    const fxp_graph *graph = program->graph;
    size_t inputs = 0, outputs = graph->output ? graph->output->arg_count : 0;
    for (size_t i = 0; i < graph->placeholders.count; i++)
        inputs += graph->placeholders.items[i]->input->kind == FXP_INPUT_USER;
    for (size_t i = 0; i < program->outputs.count && outputs; i++)
        outputs -= program->outputs.items[i].kind != FXP_OUTPUT_USER;
    outline->call[0] = noted_nesting(o, "arguments", FXP_NOTE_IN_SPEC,
                                     fxp_format(o->ctx, "tuple(%s, dict())", flat_tuple(o->ctx, inputs)));
    outline->call[1] =
        noted_nesting(o, "results", FXP_NOTE_OUT_SPEC, outputs == 1 ? "*" : flat_tuple(o->ctx, outputs));
}
