/* The record's graphs: nodes, their metadata, and the tables of types. */
#include <string.h>

#include "archive/torch_write/record_writer.h"
#include "graph/note_keys.h"

enum { FLUSH_BYTES = 1 << 17 };

static void flush_if_full(fxp_record_writer *w) {
    if (w->out.length >= FLUSH_BYTES) fxp_flush(&w->out, w->sink);
}

/* Whether each item between semicolons has that many commas, as the loader counts them. */
static bool splits_evenly(const char *text, int commas, bool minds_brackets) {
    int depth = 0, found = 0;
    for (const char *at = text;; at++) {
        at += strcspn(at, minds_brackets ? ",;()[]" : ",;");
        if (*at == ',') found += !depth;
        if (*at == '(' || *at == '[') depth++;
        if (*at == ')' || *at == ']') depth--;
        if (*at && *at != ';') continue;
        if (found != commas) return false;
        if (!*at) return true;
        depth = found = 0;
    }
}

bool fxp_is_loadable_note(fxp_context *ctx, const fxp_note *note, fxp_release release) {
    if (!*note->value) return true;
    if (strcmp(note->key, "nn_module_stack") == 0)
        return splits_evenly(note->value, 2, release >= FXP_TORCH_2_8) &&
               (release >= FXP_TORCH_2_8 || splits_evenly(note->value, 2, true));
    if (strcmp(note->key, "source_fn_stack") == 0)
        return splits_evenly(note->value, 1, false) && !strstr(note->value, ",#");
    if (strcmp(note->key, "custom") != 0 && strcmp(note->key, "from_node") != 0) return true;
    const fxp_tree *tree = fxp_parse_tree(ctx, note->value);
    return tree && (note->key[0] == 'c' || tree->kind == FXP_TREE_ARRAY || tree->kind == FXP_TREE_NULL);
}

/* Metadata that the loader would fail to parse, as it does a module name with a comma, is left out. */
static bool is_loadable(fxp_record_writer *w, const fxp_note *note) {
    if (fxp_starts_with(note->key, FXP_NOTE_OWN_PREFIX)) return false;
    if (fxp_map_get(&w->judged_notes, note->value) == note->key) return true;
    if (!fxp_is_loadable_note(w->ctx, note, w->release)) return false;
    fxp_map_set(w->ctx, &w->judged_notes, note->value, note->key);
    return true;
}

static void put_metadata(fxp_record_writer *w, const fxp_notes *notes) {
    fxp_put(&w->out, "],\"metadata\":{");
    bool first = true;
    for (size_t i = 0; i < notes->count; i++) {
        if (!is_loadable(w, &notes->items[i])) continue;
        if (!first) fxp_put_char(&w->out, ',');
        first = false;
        fxp_put_quoted(&w->out, notes->items[i].key);
        fxp_put_char(&w->out, ':');
        fxp_put_quoted(&w->out, notes->items[i].value);
    }
    fxp_put_char(&w->out, '}');
}

static void put_call_inputs(fxp_record_writer *w, const fxp_step *call) {
    const fxp_node *node = &call->node;
    for (size_t i = 0; i < node->arg_count; i++) {
        const fxp_arg *arg = &node->args[i];
        bool typed_by_schema = arg->kind == FXP_ARG_LIST && !arg->count && node->op && arg->keyword;
        int index = typed_by_schema ? fxp_param_index(node->op->signature, arg->keyword) : -1;
        fxp_put(&w->out, i ? ",{\"name\":" : "{\"name\":");
        fxp_put_quoted(&w->out, arg->keyword ? arg->keyword : "");
        fxp_put(&w->out, ",\"arg\":");
        fxp_put_torch_arg(w, arg, index < 0 ? NULL : &node->op->signature->params[index]);
        /* Only a signature says which arguments must stay positional. */
        if (w->release >= FXP_TORCH_2_8 && (node->op || call->style != FXP_STYLE_SCHEMA))
            fxp_put(&w->out, i < call->positional_count ? ",\"kind\":1" : ",\"kind\":2");
        fxp_put_char(&w->out, '}');
    }
}

static void put_result_list(fxp_record_writer *w, const fxp_step *step) {
    fxp_put(&w->out, "{\"as_tensors\":[");
    for (size_t i = 0; i < step->node.type->count; i++) {
        if (i) fxp_put_char(&w->out, ',');
        fxp_put_torch_name(w, step->results[i]);
    }
    fxp_put(&w->out, "]}");
}

static void put_result(fxp_record_writer *w, const fxp_step *step) {
    const fxp_type *type = step->node.type;
    if (type->kind == FXP_TYPE_TUPLE)
        put_result_list(w, step);
    else if (type->kind == FXP_TYPE_NONE)
        fxp_put_torch_arg(w, &(fxp_arg){.kind = FXP_ARG_NONE}, NULL);
    else
        fxp_put_torch_value(w, step);
}

/* Whether the results stand in the record as one list. A lone result would else be taken for the call's own.
 */
static bool returns_list(const fxp_record_writer *w, const fxp_step *call) {
    const fxp_node *node = &call->node;
    if (call->style == FXP_STYLE_HIGHER_ORDER) return node->type->count == 1 && w->release < FXP_TORCH_2_8;
    if (node->type->count == 1) return true;
    const fxp_signature *signature = node->op ? node->op->signature : NULL;
    return signature && signature->result_count == 1 && signature->results[0].kind == FXP_PARAM_TENSOR;
}

static void put_call_outputs(fxp_record_writer *w, const fxp_step *call) {
    const fxp_type *type = call->node.type;
    if (fxp_returns_nothing(call)) return;
    if (type->kind == FXP_TYPE_TUPLE && !type->count) {
        fxp_put_torch_arg(w, &(fxp_arg){.kind = FXP_ARG_NONE}, NULL);
    } else if (type->kind != FXP_TYPE_TUPLE || returns_list(w, call)) {
        put_result(w, call);
    } else {
        for (size_t i = 0; i < type->count; i++) {
            if (i) fxp_put_char(&w->out, ',');
            put_result(w, call->results[i]);
        }
    }
}

static void put_call(fxp_record_writer *w, const fxp_step *call) {
    fxp_put(&w->out, "{\"target\":");
    fxp_put_torch_target(&w->out, call->node.target);
    fxp_put(&w->out, ",\"inputs\":[");
    put_call_inputs(w, call);
    fxp_put(&w->out, "],\"outputs\":[");
    put_call_outputs(w, call);
    put_metadata(w, &call->node.notes);
    if (w->release >= FXP_TORCH_2_8 && call->style == FXP_STYLE_HIGHER_ORDER) {
        fxp_put(&w->out, ",\"is_hop_single_tensor_return\":");
        fxp_put(&w->out, call->node.type->kind == FXP_TYPE_TUPLE ? "false" : "true");
    }
    if (w->release >= FXP_TORCH_2_10) { /* 2.10 ignores it, and 2.13 keeps it */
        fxp_put(&w->out, ",\"name\":\"");
        fxp_put(&w->out, call->node.name);
        fxp_put_char(&w->out, '"');
    }
    fxp_put_char(&w->out, '}');
}

static void put_input(fxp_record_writer *w, const fxp_step *input) {
    const fxp_type *type = input->node.type;
    if (!type) {
        const fxp_arg *value = input->node.input->value;
        fxp_put_torch_arg(w, value ? value : &(fxp_arg){.kind = FXP_ARG_NONE}, NULL);
    } else if (type->kind == FXP_TYPE_SYM &&
               (w->release < FXP_TORCH_2_8 || type->value->sort != FXP_SORT_INT)) {
        /* The loader fails on these as inputs, but takes any input's type from the tables, by name. */
        fxp_putf(&w->out, "{\"as_tensor\":{\"name\":\"%s\"}}", input->node.name);
    } else {
        fxp_put_torch_value(w, input);
    }
}

static void put_sizes(fxp_record_writer *w, fxp_buffer *out, const fxp_expr *const *sizes, int count) {
    fxp_put_char(out, '[');
    for (int i = 0; i < count; i++) {
        if (i) fxp_put_char(out, ',');
        /* Only a stride can be too large to work out, and no run depends on the recorded one. */
        fxp_put_size(&w->sizes, out, fxp_is_invalid(sizes[i]) ? w->program->sym->one : sizes[i]);
    }
    fxp_put_char(out, ']');
}

static bool has_hints(fxp_record_writer *w, const fxp_expr *e) {
    return fxp_is_constant(e) || fxp_is_constant(fxp_substitute(w->program->sym, e, &w->sizes.hints));
}

/* Stated strides are kept, unless they depend on data: the loader could not always bind their symbols. */
static const fxp_expr **strides_of(fxp_record_writer *w, const fxp_type *type) {
    fxp_type dense = *type;
    for (int axis = 0; type->strides && axis < type->rank; axis++)
        if (!has_hints(w, type->strides[axis])) dense.strides = NULL;
    return fxp_strides_or_contiguous(w->program->sym, &dense);
}

static void put_tensor_meta(fxp_record_writer *w, fxp_buffer *out, const fxp_type *type) {
    const fxp_expr *offset = type->storage_offset;
    fxp_put(out, "{\"dtype\":");
    fxp_put_int(out, fxp_dtype_info_of(type->dtype)->torch_number);
    fxp_put(out, ",\"sizes\":");
    put_sizes(w, out, type->sizes, type->rank);
    bool learns = type->requires_grad && fxp_category_of(type->dtype) >= FXP_CATEGORY_FLOAT;
    fxp_put(out, learns ? ",\"requires_grad\":true,\"device\":" : ",\"requires_grad\":false,\"device\":");
    fxp_put_torch_device(out, type->device);
    fxp_put(out, ",\"strides\":");
    put_sizes(w, out, strides_of(w, type), type->rank);
    fxp_put(out, ",\"storage_offset\":");
    fxp_put_size(&w->sizes, out, offset && has_hints(w, offset) ? offset : w->program->sym->zero);
}

static bool same_sizes(const fxp_expr *const *a, const fxp_expr *const *b, int count) {
    if (!a || !b) return a == b || !count;
    return memcmp(a, b, (size_t)count * sizeof *a) == 0;
}

static bool same_tensor(const fxp_type *a, const fxp_type *b) {
    return a->dtype == b->dtype && a->rank == b->rank && a->device == b->device &&
           a->requires_grad == b->requires_grad && a->storage_offset == b->storage_offset &&
           same_sizes(a->sizes, b->sizes, a->rank) && same_sizes(a->strides, b->strides, a->rank);
}

/* Most values share a few types, so the text of recent ones is kept. */
static void put_tensor(fxp_record_writer *w, const fxp_step *step) {
    const fxp_type *type = step->node.type;
    uint32_t hash = type->dtype;
    for (int axis = 0; axis < type->rank; axis++)
        hash = hash * 31 + type->sizes[axis]->hash + (type->strides ? type->strides[axis]->hash * 7 : 0);
    size_t slot = (hash ^ hash >> 16) % FXP_TYPE_CACHE_SIZE;
    fxp_buffer *text = &w->recent_types[slot].text;
    if (!w->recent_types[slot].type || !same_tensor(w->recent_types[slot].type, type)) {
        w->recent_types[slot].type = type;
        text->ctx = w->ctx;
        text->length = 0;
        put_tensor_meta(w, text, type);
    }
    fxp_put_bytes(&w->out, text->bytes, text->length);
    const char *layout = fxp_find_note(&step->node.notes, FXP_NOTE_LAYOUT);
    fxp_put(&w->out, ",\"layout\":");
    fxp_put_int(&w->out, layout && fxp_layout_number(layout) ? fxp_layout_number(layout)
                                                             : fxp_layout_number("strided"));
    fxp_put_char(&w->out, '}');
}

/* One of the tables from names to types. */
typedef struct table {
    const char *key;
    fxp_type_kind kind;
    fxp_sort sort;
    bool started;
} table;

static void put_table_entries(fxp_record_writer *w, table *t, fxp_step *const *steps, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const fxp_step *step = steps[i];
        const fxp_type *type = step->node.type;
        if (!type) continue;
        if (type->count) put_table_entries(w, t, step->results, type->count);
        if (type->kind != t->kind || (type->kind == FXP_TYPE_SYM && type->value->sort != t->sort)) continue;
        fxp_put(&w->out, t->started ? ",\"" : "\"");
        t->started = true;
        fxp_put(&w->out, step->node.name);
        fxp_put(&w->out, "\":");
        if (type->kind == FXP_TYPE_TENSOR) put_tensor(w, step);
        if (type->kind == FXP_TYPE_SYM) fxp_put_size(&w->sizes, &w->out, type->value);
        if (type->kind == FXP_TYPE_OPAQUE) fxp_put_torch_name(w, step);
        flush_if_full(w);
    }
}

static void put_tables(fxp_record_writer *w, const fxp_lowered_graph *graph) {
    table tables[] = {{.key = "tensor_values", .kind = FXP_TYPE_TENSOR},
                      {.key = "sym_int_values", .kind = FXP_TYPE_SYM, .sort = FXP_SORT_INT},
                      {.key = "sym_bool_values", .kind = FXP_TYPE_SYM, .sort = FXP_SORT_BOOL},
                      {.key = "custom_obj_values", .kind = FXP_TYPE_OPAQUE},
                      {.key = "sym_float_values", .kind = FXP_TYPE_SYM, .sort = FXP_SORT_FLOAT}};
    for (size_t i = 0; i < FXP_COUNT(tables) - (w->release == FXP_TORCH_2_4); i++) {
        fxp_putf(&w->out, ",\"%s\":{", tables[i].key);
        put_table_entries(w, &tables[i], graph->inputs.items, graph->inputs.count);
        put_table_entries(w, &tables[i], graph->calls.items, graph->calls.count);
        fxp_put_char(&w->out, '}');
    }
}

void fxp_put_torch_graph(fxp_record_writer *w, const fxp_lowered_graph *graph) {
    fxp_put(&w->out, "{\"inputs\":[");
    for (size_t i = 0; i < graph->inputs.count; i++) {
        if (i) fxp_put_char(&w->out, ',');
        put_input(w, graph->inputs.items[i]);
    }
    fxp_put(&w->out, "],\"outputs\":[");
    for (size_t i = 0; i < graph->outputs.count; i++) {
        if (i) fxp_put_char(&w->out, ',');
        fxp_put_torch_arg(w, &graph->outputs.items[i].value, NULL);
    }
    fxp_put(&w->out, "],\"nodes\":[");
    for (size_t i = 0; i < graph->calls.count; i++) {
        if (i) fxp_put_char(&w->out, ',');
        put_call(w, graph->calls.items[i]);
        flush_if_full(w);
    }
    fxp_put_char(&w->out, ']');
    put_tables(w, graph);
    fxp_put(&w->out, graph->single_return ? ",\"is_single_tensor_return\":true}"
                                          : ",\"is_single_tensor_return\":false}");
}
