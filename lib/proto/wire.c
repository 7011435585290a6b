#include "proto/wire.h"

#include <inttypes.h>

#include "base/limits.h"

static const uint8_t expr_kinds[] = {
    [FXPORT__EXPRESSION__KIND__UNSPECIFIED] = FXP_EXPR_INVALID,
    [FXPORT__EXPRESSION__KIND__INT] = FXP_EXPR_INT,
    [FXPORT__EXPRESSION__KIND__FLOAT] = FXP_EXPR_FLOAT,
    [FXPORT__EXPRESSION__KIND__BOOL] = FXP_EXPR_BOOL,
    [FXPORT__EXPRESSION__KIND__SYMBOL] = FXP_EXPR_SYMBOL,
    [FXPORT__EXPRESSION__KIND__SUM] = FXP_EXPR_SUM,
    [FXPORT__EXPRESSION__KIND__PRODUCT] = FXP_EXPR_PRODUCT,
    [FXPORT__EXPRESSION__KIND__FLOOR_DIV] = FXP_EXPR_FLOORDIV,
    [FXPORT__EXPRESSION__KIND__MOD] = FXP_EXPR_MOD,
    [FXPORT__EXPRESSION__KIND__MIN] = FXP_EXPR_MIN,
    [FXPORT__EXPRESSION__KIND__MAX] = FXP_EXPR_MAX,
    [FXPORT__EXPRESSION__KIND__ABS] = FXP_EXPR_ABS,
    [FXPORT__EXPRESSION__KIND__POW] = FXP_EXPR_POW,
    [FXPORT__EXPRESSION__KIND__BIT_AND] = FXP_EXPR_BIT_AND,
    [FXPORT__EXPRESSION__KIND__BIT_OR] = FXP_EXPR_BIT_OR,
    [FXPORT__EXPRESSION__KIND__BIT_XOR] = FXP_EXPR_BIT_XOR,
    [FXPORT__EXPRESSION__KIND__CHOICE] = FXP_EXPR_CHOICE,
    [FXPORT__EXPRESSION__KIND__TRUNC] = FXP_EXPR_TRUNC,
    [FXPORT__EXPRESSION__KIND__FLOOR] = FXP_EXPR_FLOOR,
    [FXPORT__EXPRESSION__KIND__CEIL] = FXP_EXPR_CEIL,
    [FXPORT__EXPRESSION__KIND__ROUND] = FXP_EXPR_ROUND,
    [FXPORT__EXPRESSION__KIND__TO_FLOAT] = FXP_EXPR_TO_FLOAT,
    [FXPORT__EXPRESSION__KIND__FLOAT_ADD] = FXP_EXPR_FLOAT_ADD,
    [FXPORT__EXPRESSION__KIND__FLOAT_MUL] = FXP_EXPR_FLOAT_MUL,
    [FXPORT__EXPRESSION__KIND__TRUE_DIV] = FXP_EXPR_TRUEDIV,
    [FXPORT__EXPRESSION__KIND__SQRT] = FXP_EXPR_SQRT,
    [FXPORT__EXPRESSION__KIND__NONNEGATIVE] = FXP_EXPR_NONNEGATIVE,
    [FXPORT__EXPRESSION__KIND__ZERO] = FXP_EXPR_ZERO,
    [FXPORT__EXPRESSION__KIND__NONZERO] = FXP_EXPR_NONZERO,
    [FXPORT__EXPRESSION__KIND__FLOAT_LT] = FXP_EXPR_FLOAT_LT,
    [FXPORT__EXPRESSION__KIND__FLOAT_LE] = FXP_EXPR_FLOAT_LE,
    [FXPORT__EXPRESSION__KIND__FLOAT_EQ] = FXP_EXPR_FLOAT_EQ,
    [FXPORT__EXPRESSION__KIND__NOT] = FXP_EXPR_NOT,
    [FXPORT__EXPRESSION__KIND__AND] = FXP_EXPR_AND,
    [FXPORT__EXPRESSION__KIND__OR] = FXP_EXPR_OR,
};

#define WIRE_DTYPE(id, abbreviation, name, bytes, category, torch_number, wire, ...) [wire] = FXP_##id,
static const uint8_t dtypes[] = {FXP_DTYPES(WIRE_DTYPE)};

static const uint8_t type_kinds[] = {
    [FXPORT__TYPE__KIND__TENSOR] = FXP_TYPE_TENSOR, [FXPORT__TYPE__KIND__NUMBER] = FXP_TYPE_SYM,
    [FXPORT__TYPE__KIND__TUPLE] = FXP_TYPE_TUPLE,   [FXPORT__TYPE__KIND__NONE] = FXP_TYPE_NONE,
    [FXPORT__TYPE__KIND__GRAPH] = FXP_TYPE_GRAPH,   [FXPORT__TYPE__KIND__OPAQUE] = FXP_TYPE_OPAQUE,
};

static const uint8_t return_styles[] = {
    [FXPORT__GRAPH__RETURNS__TUPLE] = FXP_RETURN_TUPLE,
    [FXPORT__GRAPH__RETURNS__LIST] = FXP_RETURN_LIST,
    [FXPORT__GRAPH__RETURNS__SINGLE] = FXP_RETURN_SINGLE,
};

static const uint8_t node_kinds[] = {
    [FXPORT__NODES__KIND__CALL] = FXP_CALL,
    [FXPORT__NODES__KIND__PLACEHOLDER] = FXP_PLACEHOLDER,
    [FXPORT__NODES__KIND__GET_ATTR] = FXP_GET_ATTR,
    [FXPORT__NODES__KIND__OUTPUT] = FXP_OUTPUT,
};

static const uint8_t arg_kinds[] = {
    [FXPORT__ARGUMENTS__KIND__NONE] = FXP_ARG_NONE,
    [FXPORT__ARGUMENTS__KIND__NODE] = FXP_ARG_NODE,
    [FXPORT__ARGUMENTS__KIND__BOOL] = FXP_ARG_BOOL,
    [FXPORT__ARGUMENTS__KIND__INT] = FXP_ARG_INT,
    [FXPORT__ARGUMENTS__KIND__FLOAT] = FXP_ARG_FLOAT,
    [FXPORT__ARGUMENTS__KIND__COMPLEX] = FXP_ARG_COMPLEX,
    [FXPORT__ARGUMENTS__KIND__STRING] = FXP_ARG_STRING,
    [FXPORT__ARGUMENTS__KIND__DTYPE] = FXP_ARG_DTYPE,
    [FXPORT__ARGUMENTS__KIND__DEVICE] = FXP_ARG_DEVICE,
    [FXPORT__ARGUMENTS__KIND__LAYOUT] = FXP_ARG_LAYOUT,
    [FXPORT__ARGUMENTS__KIND__MEMORY_FORMAT] = FXP_ARG_MEMORY_FORMAT,
    [FXPORT__ARGUMENTS__KIND__OPERATOR] = FXP_ARG_OPERATOR,
    [FXPORT__ARGUMENTS__KIND__LIST] = FXP_ARG_LIST,
    [FXPORT__ARGUMENTS__KIND__TUPLE] = FXP_ARG_TUPLE,
    [FXPORT__ARGUMENTS__KIND__UINT64] = FXP_ARG_UINT64,
};

static const uint8_t input_kinds[] = {
    [FXPORT__INPUT__KIND__USER] = FXP_INPUT_USER,
    [FXPORT__INPUT__KIND__PARAMETER] = FXP_INPUT_PARAMETER,
    [FXPORT__INPUT__KIND__BUFFER] = FXP_INPUT_BUFFER,
    [FXPORT__INPUT__KIND__CONSTANT] = FXP_INPUT_CONSTANT,
    [FXPORT__INPUT__KIND__CUSTOM_OBJECT] = FXP_INPUT_CUSTOM_OBJECT,
    [FXPORT__INPUT__KIND__TOKEN] = FXP_INPUT_TOKEN,
};

static const uint8_t output_kinds[] = {
    [FXPORT__OUTPUT__KIND__USER] = FXP_OUTPUT_USER,
    [FXPORT__OUTPUT__KIND__BUFFER_MUTATION] = FXP_OUTPUT_BUFFER_MUTATION,
    [FXPORT__OUTPUT__KIND__USER_INPUT_MUTATION] = FXP_OUTPUT_USER_INPUT_MUTATION,
    [FXPORT__OUTPUT__KIND__PARAMETER_MUTATION] = FXP_OUTPUT_PARAMETER_MUTATION,
    [FXPORT__OUTPUT__KIND__LOSS] = FXP_OUTPUT_LOSS,
    [FXPORT__OUTPUT__KIND__GRADIENT_TO_PARAMETER] = FXP_OUTPUT_GRADIENT_TO_PARAMETER,
    [FXPORT__OUTPUT__KIND__GRADIENT_TO_USER_INPUT] = FXP_OUTPUT_GRADIENT_TO_USER_INPUT,
    [FXPORT__OUTPUT__KIND__TOKEN] = FXP_OUTPUT_TOKEN,
};

static const uint8_t dim_kinds[] = {
    [FXPORT__DIM__KIND__DECLARED] = FXP_DIM_DECLARED,
    [FXPORT__DIM__KIND__AUTO] = FXP_DIM_AUTO,
    [FXPORT__DIM__KIND__DATA] = FXP_DIM_DATA,
};

static const uint8_t guard_kinds[] = {
    [FXPORT__GUARD__KIND__PROMISED] = FXP_GUARD_PROMISED,
    [FXPORT__GUARD__KIND__TRACED] = FXP_GUARD_TRACED,
    [FXPORT__GUARD__KIND__DERIVED] = FXP_GUARD_DERIVED,
    [FXPORT__GUARD__KIND__ASSERTED] = FXP_GUARD_ASSERTED,
};

static const uint8_t omissions[] = {
    [FXPORT__PROGRAM__OMISSION__NOTHING] = FXP_LEFT_OUT_BY_NOTHING,
    [FXPORT__PROGRAM__OMISSION__PRINT] = FXP_LEFT_OUT_BY_PRINT,
    [FXPORT__PROGRAM__OMISSION__SAVE] = FXP_LEFT_OUT_BY_SAVE,
};

_Static_assert(FXP_COUNT(expr_kinds) == FXP_EXPR_OR + 1 && FXP_COUNT(dtypes) == FXP_DTYPE_COUNT &&
                   FXP_COUNT(arg_kinds) == FXP_ARG_UINT64 + 1 &&
                   FXP_COUNT(input_kinds) == FXP_INPUT_KIND_COUNT &&
                   FXP_COUNT(output_kinds) == FXP_OUTPUT_KIND_COUNT,
               "a new kind needs a value in schema/fxport.proto");

static const struct {
    const uint8_t *values;
    int count;
    const char *what;
} enums[] = {
    [FXP_WIRE_EXPR_KIND] = {expr_kinds, FXP_COUNT(expr_kinds), "kind of expression"},
    [FXP_WIRE_DTYPE] = {dtypes, FXP_COUNT(dtypes), "dtype"},
    [FXP_WIRE_TYPE_KIND] = {type_kinds, FXP_COUNT(type_kinds), "kind of type"},
    [FXP_WIRE_RETURN_STYLE] = {return_styles, FXP_COUNT(return_styles), "style of return"},
    [FXP_WIRE_NODE_KIND] = {node_kinds, FXP_COUNT(node_kinds), "kind of node"},
    [FXP_WIRE_ARG_KIND] = {arg_kinds, FXP_COUNT(arg_kinds), "kind of argument"},
    [FXP_WIRE_INPUT_KIND] = {input_kinds, FXP_COUNT(input_kinds), "kind of input"},
    [FXP_WIRE_OUTPUT_KIND] = {output_kinds, FXP_COUNT(output_kinds), "kind of output"},
    [FXP_WIRE_DIM_KIND] = {dim_kinds, FXP_COUNT(dim_kinds), "kind of dim"},
    [FXP_WIRE_GUARD_KIND] = {guard_kinds, FXP_COUNT(guard_kinds), "kind of guard"},
    [FXP_WIRE_OMISSION] = {omissions, FXP_COUNT(omissions), "kind of omission"},
};

int fxp_to_wire(fxp_wire_enum which, int value) {
    int wire = 0;
    while (wire < enums[which].count && enums[which].values[wire] != value) wire++;
    return wire;
}

int fxp_from_wire(const fxp_archive *archive, fxp_wire_enum which, int64_t wire) {
    if (wire >= 0 && wire < enums[which].count) return enums[which].values[wire];
    fxp_context *ctx = archive->zip->ctx;
    if (archive->format_minor <= FXP_FORMAT_MINOR)
        fxp_fatal(ctx, FXP_BAD_ARCHIVE, FXP_NOWHERE, "the protobuf record has an unknown %s, %" PRId64,
                  enums[which].what, wire);
    fxp_error(ctx, FXP_UNSUPPORTED_VERSION, FXP_NOWHERE,
              "the archive has format %" PRIu32 ".%" PRIu32 ", and uses a %s (%" PRId64
              ") that format %d.%d lacks",
              archive->format_major, archive->format_minor, enums[which].what, wire, FXP_FORMAT_MAJOR,
              FXP_FORMAT_MINOR)
        ->help = "use a newer fxport";
    fxp_unwind(ctx, FXP_INVALID);
}

void *fxp_new_message(fxp_context *ctx, const ProtobufCMessageDescriptor *type) {
    void *message = fxp_alloc(ctx, 1, type->sizeof_message);
    protobuf_c_message_init(type, message);
    return message;
}

/* An empty message takes 2 bytes in a record and over 100 in memory, so decoding has a budget. */
typedef struct decoder {
    fxp_context *ctx;
    const fxp_zip_entry *entry;
    uint64_t budget;
} decoder;

/* All that protobuf-c holds is in the arena, so this may unwind through it. */
static void *allocate_for_decoder(void *state, size_t size) {
    decoder *d = state;
    if (size > d->budget)
        fxp_fatal(d->ctx, FXP_LIMIT, FXP_NOWHERE, "decoding '%s' takes more than %d times its size in memory",
                  d->entry->name, FXP_MAX_RECORD_MEMORY_RATIO);
    d->budget -= size;
    return fxp_alloc(d->ctx, size, 1);
}

static void leave_in_arena(void *state, void *memory) {
    (void)state;
    (void)memory;
}

void *fxp_read_message(fxp_zip_entry *entry, const ProtobufCMessageDescriptor *type) {
    enum { USUAL_DEFLATION = 8 };
    fxp_context *ctx = entry->zip->ctx;
    char *bytes = fxp_read_entry(entry);
    uint64_t size = entry->size / USUAL_DEFLATION < entry->stored_size ? entry->size
                                                                       : entry->stored_size * USUAL_DEFLATION;
    decoder d = {ctx, entry, FXP_MAX_FREELY_INFLATED_BYTES + size * FXP_MAX_RECORD_MEMORY_RATIO};
    ProtobufCAllocator allocator = {allocate_for_decoder, leave_in_arena, &d};
    void *message = protobuf_c_message_unpack(type, &allocator, (size_t)entry->size, (const uint8_t *)bytes);
    fxp_discard(ctx, bytes, (size_t)entry->size + 1);
    return message;
}

static void note_unknown_fields(fxp_archive *archive, const fxp_zip_entry *entry,
                                const ProtobufCMessage *message, fxp_map *noted) {
    fxp_context *ctx = archive->zip->ctx;
    const ProtobufCMessageDescriptor *type = message->descriptor;
    for (unsigned i = 0; i < message->n_unknown_fields; i++) {
        const char *what = fxp_name(ctx, fxp_format(ctx, "field %" PRIu32 " of %s in %s",
                                                    message->unknown_fields[i].tag, type->name, entry->name));
        if (!fxp_map_insert(ctx, noted, what)->index++)
            FXP_PUSH(ctx, archive->unknown_fields, (fxp_unknown_field){.what = what});
    }
    for (const ProtobufCFieldDescriptor *field = type->fields; field < type->fields + type->n_fields;
         field++) {
        if (field->type != PROTOBUF_C_TYPE_MESSAGE) continue;
        const void *member = (const char *)message + field->offset;
        const void *quantifier = (const char *)message + field->quantifier_offset;
        bool repeated = field->label == PROTOBUF_C_LABEL_REPEATED;
        const ProtobufCMessage *const *items = repeated ? *(const ProtobufCMessage *const *const *)member
                                                        : (const ProtobufCMessage *const *)member;
        for (size_t i = 0; i < (repeated ? *(const size_t *)quantifier : 1); i++)
            if (items[i]) note_unknown_fields(archive, entry, items[i], noted);
    }
}

void fxp_note_unknown_fields(fxp_archive *archive, const fxp_zip_entry *entry,
                             const ProtobufCMessage *message) {
    note_unknown_fields(archive, entry, message, &(fxp_map){0});
}

void fxp_write_message(fxp_context *ctx, const ProtobufCMessage *message, fxp_zip_writer *writer,
                       const char *name) {
    size_t size = protobuf_c_message_get_packed_size(message);
    if (size > FXP_MAX_TEXT_BYTES)
        fxp_fatal(ctx, FXP_LIMIT, FXP_NOWHERE, "%s would be larger than %d MiB", name,
                  (int)(FXP_MAX_TEXT_BYTES >> 20));
    uint8_t *bytes = fxp_alloc(ctx, size, 1);
    fxp_add_entry(writer, name, bytes, protobuf_c_message_pack(message, bytes));
    fxp_discard(ctx, bytes, size);
}
