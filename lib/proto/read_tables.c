/* Loads the strings, expressions and types of a record. Expressions go through their constructors again, so a
 * record cannot bring in one that is not in normal form. */
#include <inttypes.h>
#include <string.h>

#include "base/limits.h"
#include "proto/loader.h"
#include "sym/size_syntax.h"

/* Rebuilding an honest expression makes a few others on the way; multiplying out a crafted one makes many. */
enum { SPARE_EXPRESSIONS = 1 << 14, EXPRESSIONS_PER_OPERAND = 16, COST_OF_OPERATOR = 4, SHORT_STRINGS = 128 };

static _Noreturn void refuse(const fxp_loader *l, fxp_code code, const char *what) {
    const char *where = l->part ? fxp_format(l->ctx, ", %s %zu", l->part, l->row + 1) : "";
    fxp_fatal(l->ctx, code, FXP_NOWHERE, "%s%s: %s", l->archive->proto_record->name, where, what);
}

void fxp_bad_record(const fxp_loader *l, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *what = fxp_vformat(l->ctx, format, arguments);
    va_end(arguments);
    refuse(l, FXP_BAD_ARCHIVE, what);
}

void fxp_record_past_limit(const fxp_loader *l, const char *what, int limit) {
    refuse(l, FXP_LIMIT, fxp_format(l->ctx, "%s is past the limit of %d", what, limit));
}

const void *fxp_required_row(fxp_loader *l, const fxp_table *table, int64_t reference) {
    if (reference < 1 || (uint64_t)reference > table->count)
        fxp_bad_record(l, "it refers to %s %" PRId64 ", and there are %zu at that point", table->what,
                       reference, table->count);
    const fxp_table_row *row = &table->rows[reference - 1];
    l->expanded += row->cost;
    if (l->expanded > FXP_MAX_EXPANDED_BYTES)
        fxp_record_past_limit(l, "the program's size in MiB, once written out,",
                              FXP_MAX_EXPANDED_BYTES >> 20);
    return row->value;
}

const void *fxp_optional_row(fxp_loader *l, const fxp_table *table, int64_t reference) {
    return reference ? fxp_required_row(l, table, reference) : NULL;
}

const fxp_expr *fxp_required_symbol(fxp_loader *l, int64_t reference) {
    const char *name = fxp_required_row(l, &l->strings, reference);
    if (fxp_is_symbol_name(name)) return fxp_symbol(l->program->sym, name);
    fxp_buffer quoted = {.ctx = l->ctx};
    fxp_put_quoted(&quoted, name);
    fxp_bad_record(l, "%s cannot be the name of a dim", quoted.bytes);
}

static fxp_table new_table(fxp_loader *l, const char *what, size_t capacity) {
    l->part = what;
    return (fxp_table){.what = what, .rows = FXP_NEW_ARRAY(l->ctx, fxp_table_row, capacity)};
}

static size_t count_strings(fxp_loader *l, const char *text, size_t size) {
    size_t valid = fxp_valid_utf8_length(text, size), count = 0;
    if (valid < size) fxp_bad_record(l, "its strings are not UTF-8 text at byte %zu", valid);
    if (size && text[size - 1]) fxp_bad_record(l, "its last string has no end");
    for (size_t at = 0; at < size; at += strlen(text + at) + 1) count++;
    /* Only the empty string takes one byte, and only 127 take two. */
    if (count > size / 3 + SHORT_STRINGS) fxp_bad_record(l, "its strings repeat");
    return count;
}

/* They are most of a record, and stay where the decoder put them. */
static void load_strings(fxp_loader *l) {
    const char *text = (const char *)l->record->strings.data;
    size_t count = count_strings(l, text, l->record->strings.len);
    l->strings = new_table(l, "string", count);
    fxp_expect_names(l->ctx, count);
    while (l->strings.count < count) {
        size_t length = strlen(text);
        l->strings.rows[l->strings.count++] =
            (fxp_table_row){fxp_intern_in_place(l->ctx, text, length), (uint32_t)length, 0};
        text += length + 1;
    }
}

static const fxp_expr *build_expr(fxp_loader *l, const Fxport__Expression *row) {
    fxp_sym *s = l->program->sym;
    if (row->n_operands > FXP_MAX_SUM_TERMS)
        fxp_record_past_limit(l, "the number of operands", FXP_MAX_SUM_TERMS);
    const fxp_expr **operands = FXP_NEW_ARRAY(l->ctx, const fxp_expr *, row->n_operands);
    for (size_t i = 0; i < row->n_operands; i++)
        operands[i] = fxp_required_row(l, &l->exprs, row->operands[i]);
    fxp_expr_kind kind = fxp_from_wire(l->archive, FXP_WIRE_EXPR_KIND, row->kind);
    double real;
    switch (kind) {
    case FXP_EXPR_INVALID: return s->invalid;
    case FXP_EXPR_INT: return fxp_int(s, row->integer);
    case FXP_EXPR_BOOL: return fxp_bool(s, row->integer != 0);
    case FXP_EXPR_FLOAT: memcpy(&real, &row->real_bits, sizeof real); return fxp_float(s, real);
    case FXP_EXPR_SYMBOL: return fxp_required_symbol(l, row->name);
    case FXP_EXPR_SUM:
        if (row->n_coefficients != row->n_operands) return s->invalid;
        return fxp_add_int(s, fxp_add_all(s, operands, row->coefficients, row->n_operands), row->integer);
    default: return fxp_apply(s, kind, operands, row->n_operands);
    }
}

/* What the references since `before` add up to. It counts against the program when the new row is used. */
static uint32_t cost_since(fxp_loader *l, uint64_t before) {
    uint64_t cost = l->expanded - before + COST_OF_OPERATOR;
    l->expanded = before;
    return cost < UINT32_MAX ? (uint32_t)cost : UINT32_MAX;
}

static void load_exprs(fxp_loader *l) {
    l->exprs = new_table(l, "expression", l->record->n_expressions);
    size_t allowed = l->program->sym->own.count + SPARE_EXPRESSIONS;
    for (l->row = 0; l->row < l->record->n_expressions; l->row++) {
        const Fxport__Expression *row = l->record->expressions[l->row];
        uint64_t before = l->expanded;
        const fxp_expr *e = build_expr(l, row);
        if (fxp_is_invalid(e)) fxp_bad_record(l, "it is malformed, overflows, or is too large an expression");
        allowed += (row->n_operands + 1) * EXPRESSIONS_PER_OPERAND;
        if (l->program->sym->own.count > allowed)
            fxp_record_past_limit(l, "the number of terms that an operand multiplies out to",
                                  EXPRESSIONS_PER_OPERAND);
        l->exprs.rows[l->exprs.count++] = (fxp_table_row){e, cost_since(l, before), 0};
    }
}

static const fxp_expr *integer_at(fxp_loader *l, uint32_t reference) {
    const fxp_expr *e = fxp_required_row(l, &l->exprs, reference);
    if (e->sort != FXP_SORT_INT) fxp_bad_record(l, "a size, stride or offset is not an integer");
    return e;
}

static const fxp_type *build_tensor(fxp_loader *l, const Fxport__Type *row) {
    if (row->n_sizes > FXP_MAX_RANK) fxp_record_past_limit(l, "the rank", FXP_MAX_RANK);
    if (row->n_strides && row->n_strides != row->n_sizes)
        fxp_bad_record(l, "it has %zu sizes and %zu strides", row->n_sizes, row->n_strides);
    fxp_type *type =
        fxp_new_tensor(l->ctx, fxp_from_wire(l->archive, FXP_WIRE_DTYPE, row->dtype), (int)row->n_sizes);
    if (!type->dtype) fxp_bad_record(l, "it is a tensor without a dtype");
    for (size_t i = 0; i < row->n_sizes; i++) {
        type->sizes[i] = integer_at(l, row->sizes[i]);
        if (fxp_is_int(type->sizes[i]) && type->sizes[i]->value < 0) fxp_bad_record(l, "a size is negative");
    }
    if (row->n_strides) type->strides = FXP_NEW_ARRAY(l->ctx, const fxp_expr *, row->n_strides);
    for (size_t i = 0; i < row->n_strides; i++) type->strides[i] = integer_at(l, row->strides[i]);
    if (row->storage_offset) type->storage_offset = integer_at(l, row->storage_offset);
    type->device = fxp_optional_row(l, &l->strings, row->device);
    type->contiguous = row->contiguous;
    type->requires_grad = row->requires_grad;
    return type;
}

static const fxp_type *build_tuple(fxp_loader *l, const Fxport__Type *row, uint32_t *depth) {
    if (row->n_items > FXP_MAX_RESULTS) fxp_record_past_limit(l, "the number of results", FXP_MAX_RESULTS);
    fxp_type *type = fxp_new_tuple(l->ctx, row->n_items);
    for (size_t i = 0; i < row->n_items; i++) {
        type->items[i] = fxp_required_row(l, &l->types, row->items[i]);
        uint32_t below = l->types.rows[row->items[i] - 1].depth;
        if (below >= *depth) *depth = below + 1;
    }
    if (*depth > FXP_MAX_NESTING) fxp_record_past_limit(l, "the nesting of tuples", FXP_MAX_NESTING);
    return type;
}

static const fxp_type *build_type(fxp_loader *l, const Fxport__Type *row, uint32_t *depth) {
    fxp_type_kind kind = fxp_from_wire(l->archive, FXP_WIRE_TYPE_KIND, row->kind);
    switch (kind) {
    case FXP_TYPE_TENSOR: return build_tensor(l, row);
    case FXP_TYPE_TUPLE: return build_tuple(l, row, depth);
    case FXP_TYPE_SYM: return fxp_new_sym(l->ctx, fxp_required_row(l, &l->exprs, row->value));
    default: return fxp_new_type(l->ctx, kind);
    }
}

static void load_types(fxp_loader *l) {
    l->types = new_table(l, "type", l->record->n_types);
    for (l->row = 0; l->row < l->record->n_types; l->row++) {
        uint64_t before = l->expanded;
        uint32_t depth = 0;
        const fxp_type *type = build_type(l, l->record->types[l->row], &depth);
        uint32_t cost = cost_since(l, before);
        if (cost > FXP_MAX_EXPANDED_TYPE_BYTES)
            fxp_record_past_limit(l, "its size in MiB, once written out,", FXP_MAX_EXPANDED_TYPE_BYTES >> 20);
        l->types.rows[l->types.count++] = (fxp_table_row){type, cost, depth};
    }
}

void fxp_load_tables(fxp_loader *l) {
    load_strings(l);
    load_exprs(l);
    load_types(l);
}
