/* Turns a program into the tables of proto/model.pb. Rows are numbered as they are first used, and never by
 * address or node id, so equal programs give equal bytes whichever reader built them. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "proto/wire.h"

typedef struct writer {
    fxp_context *ctx;
    Fxport__Program record;

    Fxport__Nodes nodes;
    Fxport__Arguments arguments;
    Fxport__Notes notes;

    fxp_buffer text, type_key;
    fxp_map string_rows, expr_rows, type_rows;
    uint32_t *node_rows; /* by id */
} writer;

/* protobuf-c's repeated fields have no capacity, so here it is the least power of two that holds them. */
static void *with_room(fxp_context *ctx, void *items, size_t count, size_t size) {
    if (count && (count < 4 || (count & (count - 1)))) return items;
    return fxp_grow(ctx, items, &count, size);
}

#define APPEND(w, message, field, ...)                                                                       \
    do {                                                                                                     \
        __typeof__(*(message).field) appended = (__VA_ARGS__);                                               \
        (message).field =                                                                                    \
            with_room((w)->ctx, (message).field, (message).n_##field, sizeof(__typeof__(appended)));         \
        (message).field[(message).n_##field++] = appended;                                                   \
    } while (0)

static uint32_t string_row(writer *w, const char *text) {
    if (!text) return 0;
    fxp_map_slot *slot = fxp_map_insert(w->ctx, &w->string_rows, text);
    if (!slot->index) {
        slot->index = w->string_rows.count;
        fxp_put_bytes(&w->text, text, strlen(text) + 1);
    }
    return (uint32_t)slot->index;
}

static uint32_t expr_row(writer *w, const fxp_expr *e) {
    if (!e) return 0;
    const fxp_map_slot *known = fxp_map_find(&w->expr_rows, e);
    if (known) return (uint32_t)known->index;
    if (fxp_is_invalid(e))
        fxp_fatal(w->ctx, FXP_LIMIT, FXP_NOWHERE,
                  "a size is past 64 bits, or too large an expression to record");
    Fxport__Expression *row = fxp_new_message(w->ctx, &fxport__expression__descriptor);
    row->kind = fxp_to_wire(FXP_WIRE_EXPR_KIND, e->kind);
    for (uint32_t i = 0; i < e->count; i++) APPEND(w, *row, operands, expr_row(w, e->args[i]));
    if (e->kind == FXP_EXPR_SUM)
        for (uint32_t i = 0; i < e->count; i++) APPEND(w, *row, coefficients, e->coefficients[i]);
    if (e->kind == FXP_EXPR_INT || e->kind == FXP_EXPR_BOOL || e->kind == FXP_EXPR_SUM)
        row->integer = e->value;
    if (e->kind == FXP_EXPR_FLOAT) memcpy(&row->real_bits, &e->real, sizeof e->real);
    if (e->kind == FXP_EXPR_SYMBOL) row->name = string_row(w, e->name);
    APPEND(w, w->record, expressions, row);
    fxp_map_insert(w->ctx, &w->expr_rows, e)->index = w->record.n_expressions;
    return (uint32_t)w->record.n_expressions;
}

static uint32_t type_row(writer *w, const fxp_type *type);

static void put_key(writer *w, uintptr_t part) { fxp_put_bytes(&w->type_key, &part, sizeof part); }

/* Types are not interned, but their parts are: equal types give equal keys. */
static const char *type_key(writer *w, const fxp_type *type, const uint32_t *items) {
    w->type_key.length = 0;
    put_key(w, type->kind);
    if (type->kind == FXP_TYPE_SYM) put_key(w, (uintptr_t)type->value);
    if (type->kind == FXP_TYPE_TUPLE) fxp_put_bytes(&w->type_key, items, type->count * sizeof *items);
    if (type->kind == FXP_TYPE_TENSOR) {
        put_key(w,
                (uintptr_t)type->rank << 16 | type->dtype << 2 | type->contiguous << 1 | type->requires_grad);
        put_key(w, (uintptr_t)type->device);
        put_key(w, (uintptr_t)type->storage_offset);
        size_t size = (size_t)type->rank * sizeof(const fxp_expr *);
        fxp_put_bytes(&w->type_key, type->sizes, size);
        if (type->strides) fxp_put_bytes(&w->type_key, type->strides, size);
    }
    return fxp_intern(w->ctx, w->type_key.bytes, w->type_key.length);
}

static void describe_tensor(writer *w, const fxp_type *type, Fxport__Type *row) {
    row->dtype = fxp_to_wire(FXP_WIRE_DTYPE, type->dtype);
    for (int i = 0; i < type->rank; i++) APPEND(w, *row, sizes, expr_row(w, type->sizes[i]));
    for (int i = 0; type->strides && i < type->rank; i++)
        APPEND(w, *row, strides, expr_row(w, type->strides[i]));
    row->storage_offset = expr_row(w, type->storage_offset);
    row->contiguous = type->contiguous;
    row->requires_grad = type->requires_grad;
    row->device = string_row(w, type->device);
}

static uint32_t type_row(writer *w, const fxp_type *type) {
    if (!type) return 0;
    size_t count = type->kind == FXP_TYPE_TUPLE ? type->count : 0;
    uint32_t *items = count ? FXP_NEW_ARRAY(w->ctx, uint32_t, count) : NULL;
    for (size_t i = 0; i < count; i++) items[i] = type_row(w, type->items[i]);
    const char *key = type_key(w, type, items);
    const fxp_map_slot *known = fxp_map_find(&w->type_rows, key);
    if (known) return (uint32_t)known->index;

    Fxport__Type *row = fxp_new_message(w->ctx, &fxport__type__descriptor);
    row->kind = fxp_to_wire(FXP_WIRE_TYPE_KIND, type->kind);
    row->items = items;
    row->n_items = count;
    if (type->kind == FXP_TYPE_TENSOR) describe_tensor(w, type, row);
    if (type->kind == FXP_TYPE_SYM) row->value = expr_row(w, type->value);
    APPEND(w, w->record, types, row);
    fxp_map_insert(w->ctx, &w->type_rows, key)->index = w->record.n_types;
    return (uint32_t)w->record.n_types;
}

static int64_t arg_value(writer *w, const fxp_arg *arg) {
    switch (arg->kind) {
    case FXP_ARG_NONE:
    case FXP_ARG_FLOAT:
    case FXP_ARG_COMPLEX: return 0;
    case FXP_ARG_NODE: return (int64_t)w->nodes.n_kinds - w->node_rows[arg->node->id];
    case FXP_ARG_BOOL:
    case FXP_ARG_INT: return arg->integer;
    case FXP_ARG_UINT64: return (int64_t)strtoull(arg->text, NULL, 10);
    case FXP_ARG_DTYPE: return fxp_to_wire(FXP_WIRE_DTYPE, arg->dtype);
    case FXP_ARG_LIST:
    case FXP_ARG_TUPLE: return (int64_t)arg->count;
    default: return string_row(w, arg->text);
    }
}

/* Text has one spelling for every NaN. */
static double plain_real(double real) { return isnan(real) ? NAN : real; }

static void add_args(writer *w, const fxp_arg *args, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const fxp_arg *arg = &args[i];
        APPEND(w, w->arguments, kinds, fxp_to_wire(FXP_WIRE_ARG_KIND, arg->kind));
        APPEND(w, w->arguments, keywords, string_row(w, arg->keyword));
        APPEND(w, w->arguments, values, arg_value(w, arg));
        if (arg->kind == FXP_ARG_FLOAT || arg->kind == FXP_ARG_COMPLEX)
            APPEND(w, w->arguments, reals, plain_real(arg->real));
        if (arg->kind == FXP_ARG_COMPLEX) APPEND(w, w->arguments, reals, plain_real(arg->imaginary));
        if (fxp_is_sequence(arg)) add_args(w, arg->items, arg->count);
    }
}

static uint32_t add_notes(writer *w, const fxp_notes *notes) {
    for (size_t i = 0; i < notes->count; i++) {
        APPEND(w, w->notes, keys, string_row(w, notes->items[i].key));
        APPEND(w, w->notes, values, string_row(w, notes->items[i].value));
    }
    return (uint32_t)notes->count;
}

static void add_node(writer *w, const fxp_node *node) {
    bool has_target = node->kind == FXP_CALL || node->kind == FXP_GET_ATTR,
         is_output = node->kind == FXP_OUTPUT;
    APPEND(w, w->nodes, kinds, fxp_to_wire(FXP_WIRE_NODE_KIND, node->kind));
    w->node_rows[node->id] = (uint32_t)w->nodes.n_kinds;
    APPEND(w, w->nodes, names, is_output ? 0 : string_row(w, node->name));
    APPEND(w, w->nodes, targets, has_target ? string_row(w, node->target) : 0);
    APPEND(w, w->nodes, types, is_output ? 0 : type_row(w, fxp_recorded_type(w->ctx, node)));
    APPEND(w, w->nodes, argument_counts, node->arg_count);
    APPEND(w, w->nodes, note_counts, add_notes(w, &node->notes));
    add_args(w, node->args, node->arg_count);
}

static void add_graph(writer *w, const fxp_graph *graph, uint32_t parent) {
    Fxport__Graph *row = fxp_new_message(w->ctx, &fxport__graph__descriptor);
    APPEND(w, w->record, graphs, row);
    uint32_t self = (uint32_t)w->record.n_graphs;
    row->parent = parent;
    row->name = string_row(w, graph->name);
    row->node_count = (uint32_t)graph->nodes.count;
    row->note_count = add_notes(w, &graph->notes);
    row->returns = fxp_to_wire(FXP_WIRE_RETURN_STYLE, graph->return_style);
    for (size_t i = 0; i < graph->nodes.count; i++) add_node(w, graph->nodes.items[i]);
    for (size_t i = 0; i < graph->subgraphs.count; i++) add_graph(w, graph->subgraphs.items[i], self);
}

static void add_input(writer *w, const fxp_input_spec *input) {
    Fxport__Input *row = fxp_new_message(w->ctx, &fxport__input__descriptor);
    row->kind = fxp_to_wire(FXP_WIRE_INPUT_KIND, input->kind);
    row->target = string_row(w, input->target);
    row->transient = input->kind == FXP_INPUT_BUFFER && !input->persistent;
    row->has_value = input->value != NULL;
    if (input->value) add_args(w, input->value, 1);
    APPEND(w, w->record, inputs, row);
}

static void add_outputs(writer *w, const fxp_program *program) {
    bool all_users = true;
    for (size_t i = 0; i < program->outputs.count; i++)
        all_users = all_users && program->outputs.items[i].kind == FXP_OUTPUT_USER;
    for (size_t i = 0; !all_users && i < program->outputs.count; i++) {
        Fxport__Output *row = fxp_new_message(w->ctx, &fxport__output__descriptor);
        row->kind = fxp_to_wire(FXP_WIRE_OUTPUT_KIND, program->outputs.items[i].kind);
        row->target = string_row(w, program->outputs.items[i].target);
        APPEND(w, w->record, outputs, row);
    }
}

static void add_dim(writer *w, const fxp_dim *dim) {
    Fxport__Dim *row = fxp_new_message(w->ctx, &fxport__dim__descriptor);
    row->kind = fxp_to_wire(FXP_WIRE_DIM_KIND, dim->kind);
    row->name = string_row(w, dim->symbol->name);
    row->min = dim->range.min;
    row->max = dim->range.max;
    row->has_example = dim->has_example;
    row->example = dim->has_example ? dim->example : 0;
    APPEND(w, w->record, dims, row);
}

static void add_guards(writer *w, const fxp_guard *guards, size_t count) {
    for (size_t i = 0; i < count; i++) {
        Fxport__Guard *row = fxp_new_message(w->ctx, &fxport__guard__descriptor);
        row->kind = fxp_to_wire(FXP_WIRE_GUARD_KIND, guards[i].kind);
        row->condition = expr_row(w, guards[i].condition);
        row->code = string_row(w, guards[i].code);
        row->node = guards[i].node ? w->node_rows[guards[i].node->id] : 0;
        APPEND(w, w->record, guards, row);
    }
}

void fxp_write_record(fxp_program *program, fxp_zip_writer *zip, const char *entry) {
    fxp_context *ctx = program->ctx;
    writer w = {.ctx = ctx,
                .record = FXPORT__PROGRAM__INIT,

                .nodes = FXPORT__NODES__INIT,
                .arguments = FXPORT__ARGUMENTS__INIT,
                .notes = FXPORT__NOTES__INIT,
                .text = {.ctx = ctx},
                .type_key = {.ctx = ctx},
                .node_rows = FXP_NEW_ARRAY(ctx, uint32_t, program->node_count)};
    fxp_map_expect(ctx, &w.string_rows, program->node_count);
    w.record.major = FXP_FORMAT_MAJOR;
    w.record.minor = FXP_FORMAT_MINOR;
    w.record.strides_unknown = program->strides_unknown;
    w.record.guards_left_out_by = fxp_to_wire(FXP_WIRE_OMISSION, program->guards_left_out_by);
    w.record.constants_unknown = program->constants_unknown;
    w.record.note_count = add_notes(&w, &program->notes);
    add_graph(&w, program->graph, 0);
    for (size_t i = 0; i < program->graph->placeholders.count; i++)
        add_input(&w, program->graph->placeholders.items[i]->input);
    add_outputs(&w, program);
    for (size_t i = 0; i < program->dims.count; i++) add_dim(&w, program->dims.items[i]);
    add_guards(&w, program->guards.items, program->guards.count);
    add_guards(&w, program->derived_guards.items, program->derived_guards.count);

    w.record.strings = (ProtobufCBinaryData){w.text.length, (uint8_t *)w.text.bytes};

    w.record.nodes = &w.nodes;
    w.record.arguments = &w.arguments;
    w.record.notes = &w.notes;
    fxp_write_message(ctx, &w.record.base, zip, entry);
}
