/* A graph's tables from the names of values to their types. */
#include <string.h>

#include "graph/enumerators.h"
#include "graph/note_keys.h"
#include "torch/write/record_writer.h"

static void put_sizes(fxp_record_writer *w, fxp_buffer *out, const fxp_expr *const *sizes, int count) {
    fxp_put_char(out, '[');
    for (int i = 0; i < count; i++) {
        if (i) fxp_put_char(out, ',');
        /* Only a stride can be too large to work out, and no run depends on the recorded one. */
        fxp_put_size(&w->sizes, out, fxp_is_invalid(sizes[i]) ? w->program->sym->one : sizes[i]);
    }
    fxp_put_char(out, ']');
}

/* Stated strides are kept, unless they depend on data: the loader could not always bind their symbols. */
static const fxp_expr **strides_of(fxp_record_writer *w, const fxp_type *type) {
    fxp_type dense = *type;
    for (int axis = 0; type->strides && axis < type->rank; axis++)
        if (!fxp_loader_has_hint(&w->sizes, type->strides[axis])) dense.strides = NULL;
    return fxp_strides_or_contiguous(w->program->sym, &dense);
}

static const fxp_type *with_decidable_sizes(fxp_record_writer *w, const fxp_type *type) {
    fxp_type *changed = NULL;
    for (int axis = 0; axis < type->rank; axis++) {
        const fxp_expr *size = fxp_decidable_size(&w->sizes, type->sizes[axis]);
        if (size == type->sizes[axis]) continue;
        if (!changed) {
            changed = fxp_copy(w->ctx, type, 1, sizeof *type);
            changed->sizes = fxp_copy(w->ctx, type->sizes, (size_t)type->rank, sizeof(const fxp_expr *));
        }
        changed->sizes[axis] = size;
    }
    return changed ? changed : type;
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
    fxp_put_size(&w->sizes, out,
                 offset && fxp_loader_has_hint(&w->sizes, offset) ? offset : w->program->sym->zero);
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

static void put_tensor(fxp_record_writer *w, const fxp_step *step) {
    const fxp_type *type = step->node.type;
    uint32_t hash = type->dtype;
    for (int axis = 0; axis < type->rank; axis++)
        hash = hash * 31 + type->sizes[axis]->hash + (type->strides ? type->strides[axis]->hash * 7 : 0);
    size_t slot = (hash ^ hash >> 16) % FXP_RECENT_COUNT;
    fxp_buffer *text = &w->recent_types[slot].text;
    if (!w->recent_types[slot].type || !same_tensor(w->recent_types[slot].type, type)) {
        w->recent_types[slot].type = type;
        text->ctx = w->ctx;
        text->length = 0;
        put_tensor_meta(w, text, with_decidable_sizes(w, type));
    }
    fxp_put_bytes(&w->out, text->bytes, text->length);
    const char *layout = fxp_find_note(&step->node.notes, FXP_NOTE_LAYOUT);
    int number = layout ? fxp_enumerator_number(FXP_ARG_LAYOUT, layout) : 0;
    fxp_put(&w->out, ",\"layout\":");
    fxp_put_int(&w->out, number ? number : FXP_STRIDED);
    fxp_put_char(&w->out, '}');
}

/* The tables from names to types, in the record's order. */
enum { TENSORS, INTS, BOOLS, OBJECTS, FLOATS, TABLE_COUNT };

static int table_of(const fxp_type *type) {
    if (type->kind == FXP_TYPE_SYM)
        return type->value->sort == FXP_SORT_INT ? INTS : type->value->sort == FXP_SORT_BOOL ? BOOLS : FLOATS;
    return type->kind == FXP_TYPE_TENSOR ? TENSORS : type->kind == FXP_TYPE_OPAQUE ? OBJECTS : TABLE_COUNT;
}

typedef struct tables {
    int current;
    bool started;
    bool has_entries[TABLE_COUNT + 1]; /* found while the first is written */
} tables;

static void put_table_entries(fxp_record_writer *w, tables *t, fxp_step *const *steps, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const fxp_step *step = steps[i];
        const fxp_type *type = step->node.type;
        if (!type) continue;
        if (type->count) put_table_entries(w, t, step->results, type->count);
        t->has_entries[table_of(type)] = true;
        if (table_of(type) != t->current) continue;
        fxp_put(&w->out, t->started ? ",\"" : "\"");
        t->started = true;
        fxp_put(&w->out, step->node.name);
        fxp_put(&w->out, "\":");
        if (type->kind == FXP_TYPE_TENSOR) put_tensor(w, step);
        if (type->kind == FXP_TYPE_SYM)
            (step->asserted ? fxp_put_asserted : fxp_put_size)(&w->sizes, &w->out, type->value);
        if (type->kind == FXP_TYPE_OPAQUE) fxp_put_torch_name(w, step);
        fxp_flush_record(w);
    }
}

void fxp_put_type_tables(fxp_record_writer *w, const fxp_lowered_graph *graph) {
    static const char keys[TABLE_COUNT][20] = {"tensor_values", "sym_int_values", "sym_bool_values",
                                               "custom_obj_values", "sym_float_values"};
    const int count = fxp_release_has(w->release, FXP_HAS_FLOATS) ? TABLE_COUNT : FLOATS;
    for (tables t = {.has_entries[TENSORS] = true}; t.current < count; t.current++) {
        fxp_putf(&w->out, ",\"%s\":{", keys[t.current]);
        t.started = false;
        if (t.has_entries[t.current]) {
            put_table_entries(w, &t, graph->inputs.items, graph->inputs.count);
            put_table_entries(w, &t, graph->calls.items, graph->calls.count);
        }
        fxp_put_char(&w->out, '}');
    }
}
