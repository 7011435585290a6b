#include "torch/read/size_table.h"

#include <inttypes.h>
#include <string.h>

#include "sym/size_syntax.h"
#include "torch/python_code.h"

bool fxp_audit_size(fxp_archive *archive, const char *entry, const char *text) {
    if (fxp_is_plain_size(text)) return true;
    fxp_note_unsafe(archive, entry,
                    "has a size that is more than arithmetic, and that sympy would evaluate: %s",
                    fxp_code_excerpt(archive->zip->ctx, text));
    return false;
}

/* NULL unless all of the text is one expression; `reader` then says why. */
static const fxp_expr *parse(fxp_sym *sym, const char *text, fxp_size_reader *reader) {
    *reader = (fxp_size_reader){.sym = sym, .in = fxp_cursor_over(text)};
    const fxp_expr *e = fxp_read_size(reader);
    if (e && reader->in.at[strspn(reader->in.at, " ")]) {
        reader->problem = "more follows the expression";
        return NULL;
    }
    return e && !fxp_is_invalid(e) ? e : NULL;
}

static const fxp_expr *parse_and_report(fxp_size_table *table, const char *text) {
    fxp_context *ctx = table->program->ctx;
    if (!fxp_audit_size(table->archive, table->entry, text)) return NULL;
    fxp_size_reader reader;
    const fxp_expr *e = parse(table->program->sym, text, &reader);
    if (e) return e;
    const char *message =
        fxp_format(ctx, "%s: the size %s cannot be read: %s", table->entry, fxp_code_excerpt(ctx, text),
                   reader.problem ? reader.problem : "no value");
    if (reader.past_limit)
        fxp_error(ctx, FXP_LIMIT, FXP_NOWHERE, "%s", message);
    else
        fxp_warning(ctx, FXP_UNCHECKED_OP, FXP_NOWHERE, "%s", message)->help =
            "the recorded types that hold it are not checked; fxport infers its own";
    return NULL;
}

/* A hint for n, or for a*n + b, tells what n was in the example. */
static void take_hint(fxp_size_table *table, const fxp_expr *e, int64_t hint) {
    if (e->kind == FXP_EXPR_SUM && e->count == 1) {
        int64_t scale = e->coefficients[0];
        if (scale <= 0 || __builtin_sub_overflow(hint, e->value, &hint) || hint % scale) return;
        hint /= scale;
        e = e->args[0];
    }
    if (e->kind == FXP_EXPR_SYMBOL && !fxp_map_find(&table->examples, e))
        fxp_map_set(table->program->ctx, &table->examples, e, fxp_int(table->program->sym, hint));
}

static const fxp_expr *expression_of(fxp_size_table *table, const fxp_torch_size *size) {
    fxp_sym *sym = table->program->sym;
    const fxp_arg *value = &size->value;
    if (!size->text && value->kind == FXP_ARG_FLOAT) return fxp_float(sym, value->real);
    if (!size->text)
        return value->kind == FXP_ARG_BOOL ? fxp_bool(sym, value->integer) : fxp_int(sym, value->integer);
    const fxp_map_slot *known = fxp_map_find(&table->expressions, size->text);
    const fxp_expr *e = known ? known->constant : parse_and_report(table, size->text);
    if (!known) fxp_map_set(sym->ctx, &table->expressions, size->text, e);
    if (e && value->kind == FXP_ARG_INT) take_hint(table, e, value->integer);
    return e;
}

static void declare_symbols(fxp_size_table *table, const fxp_expr *e) {
    fxp_program *program = table->program;
    if (fxp_is_constant(e) || fxp_map_find(&table->declared, e)) return;
    fxp_map_insert(program->ctx, &table->declared, e);
    for (uint32_t i = 0; i < e->count; i++) declare_symbols(table, e->args[i]);
    if (e->kind != FXP_EXPR_SYMBOL) return;
    fxp_dim *dim = fxp_declare_dim(program, e->name, FXP_NOWHERE);
    dim->kind = fxp_is_data_name(e->name) ? FXP_DIM_DATA : FXP_DIM_AUTO;
    if (dim->kind == FXP_DIM_DATA) dim->range.min = FXP_NO_MIN;
}

const fxp_type *fxp_type_of_size(fxp_size_table *table, const fxp_torch_size *size) {
    const fxp_expr *value = expression_of(table, size);
    if (!value) return NULL;
    declare_symbols(table, value);
    return fxp_new_sym(table->program->ctx, value);
}

/* PyTorch multiplies by Max(1, size) where it cannot tell that a size is positive. */
static bool is_row_major(fxp_sym *sym, const fxp_type *type, const fxp_expr *const *strides) {
    for (int axis = type->rank - 1; axis >= 0; axis--) {
        if (axis == type->rank - 1) {
            if (strides[axis] != sym->one) return false;
            continue;
        }
        const fxp_expr *size = type->sizes[axis + 1], *inner = strides[axis + 1];
        if (strides[axis] != fxp_mul(sym, inner, size) &&
            strides[axis] != fxp_mul(sym, inner, fxp_max(sym, sym->one, size)))
            return false;
    }
    return true;
}

static const fxp_expr *integer_of(fxp_size_table *table, const fxp_torch_size *size) {
    const fxp_expr *e = expression_of(table, size);
    if (e && e->sort != FXP_SORT_INT)
        fxp_fatal(table->program->ctx, FXP_BAD_ARCHIVE, FXP_NOWHERE,
                  "%s: a tensor's size %s is not an integer", table->entry,
                  fxp_code_excerpt(table->program->ctx, size->text));
    return e;
}

static void set_layout(fxp_size_table *table, fxp_type *type, const fxp_tensor_meta *meta) {
    fxp_sym *sym = table->program->sym;
    const fxp_expr *strides[FXP_MAX_RANK] = {0}, *offset = integer_of(table, &meta->offset);
    bool known = !meta->layout && offset;
    for (int axis = 0; axis < meta->stride_count; axis++) {
        strides[axis] = integer_of(table, &meta->strides[axis]);
        if (!strides[axis]) known = false;
    }
    type->contiguous = known && meta->stride_count == type->rank && is_row_major(sym, type, strides);
    if (!known) return;
    if (!type->contiguous) type->strides = fxp_copy(sym->ctx, strides, (size_t)meta->rank, sizeof *strides);
    if (offset != sym->zero) type->storage_offset = offset;
    if (type->strides || type->storage_offset) FXP_PUSH(sym->ctx, table->strided, type);
}

static const fxp_type *new_type(fxp_size_table *table, const fxp_tensor_meta *meta) {
    fxp_type *type = fxp_new_tensor(table->program->ctx, meta->dtype, meta->rank);
    bool whole = true;
    for (int axis = 0; axis < meta->rank; axis++) {
        const fxp_expr *size = type->sizes[axis] = integer_of(table, &meta->sizes[axis]);
        if (size && fxp_is_int(size) && size->value < 0)
            fxp_fatal(table->program->ctx, FXP_BAD_ARCHIVE, FXP_NOWHERE, "%s: a tensor has the size %" PRId64,
                      table->entry, size->value);
        if (size) declare_symbols(table, size);
        whole = whole && size;
    }
    if (!whole) {
        /* The other sizes are still evaluated by PyTorch. */
        for (int axis = 0; axis < meta->stride_count; axis++) expression_of(table, &meta->strides[axis]);
        expression_of(table, &meta->offset);
        return NULL;
    }
    type->device = meta->device;
    type->requires_grad = meta->requires_grad;
    set_layout(table, type, meta);
    return type;
}

static uint64_t *put_sizes(uint64_t *key, const fxp_torch_size *sizes, int count) {
    for (int i = 0; i < count; i++) {
        *key++ = (uintptr_t)sizes[i].text;
        *key++ = sizes[i].value.kind == FXP_ARG_INT ? (uint64_t)sizes[i].value.integer : 0;
    }
    return key;
}

const fxp_type *fxp_type_of_meta(fxp_size_table *table, const fxp_tensor_meta *meta) {
    fxp_context *ctx = table->program->ctx;
    uint64_t words[4 * FXP_MAX_RANK + 6], *end = words;
    *end++ = (uint64_t)meta->dtype << 16 | (uint64_t)meta->rank << 1 | meta->requires_grad;
    *end++ = (uintptr_t)meta->device;
    *end++ = (uintptr_t)meta->layout;
    end = put_sizes(end, meta->sizes, meta->rank);
    end = put_sizes(end, meta->strides, meta->stride_count);
    end = put_sizes(end, &meta->offset, 1);
    const char *key = fxp_intern(ctx, (const char *)words, (size_t)(end - words) * sizeof *words);
    const fxp_map_slot *known = fxp_map_find(&table->types, key);
    if (known) return known->constant;
    const fxp_type *type = new_type(table, meta);
    fxp_map_set(ctx, &table->types, key, type);
    return type;
}

bool fxp_is_over_dims(const fxp_program *program, const fxp_expr *e, bool data_too) {
    if (e->kind == FXP_EXPR_SYMBOL) {
        const fxp_dim *dim = fxp_find_dim(program, e);
        return dim && (data_too || dim->kind != FXP_DIM_DATA);
    }
    for (uint32_t i = 0; i < e->count; i++)
        if (!fxp_is_over_dims(program, e->args[i], data_too)) return false;
    return true;
}

/* A symbol that sizes nothing, such as the free stride of an input, is no dim: that layout is unknown. */
static void forget_free_layouts(const fxp_size_table *table) {
    for (size_t i = 0; i < table->strided.count; i++) {
        fxp_type *type = table->strided.items[i];
        if (type->storage_offset && !fxp_is_over_dims(table->program, type->storage_offset, true))
            type->storage_offset = NULL;
        for (int axis = 0; type->strides && axis < type->rank; axis++)
            if (!fxp_is_over_dims(table->program, type->strides[axis], true)) type->strides = NULL;
    }
}

/* The range of 2*n + 1 mostly follows from that of n. Where it does not, it is a guard. */
static void guard_derived_range(fxp_program *program, fxp_facts *facts, const fxp_expr *e, fxp_range range) {
    fxp_sym *sym = program->sym;
    const fxp_expr *bounds[] = {range.min == FXP_NO_MIN ? sym->yes : fxp_ge(sym, e, fxp_int(sym, range.min)),
                                range.max == FXP_NO_MAX ? sym->yes : fxp_le(sym, e, fxp_int(sym, range.max))};
    for (size_t i = 0; i < FXP_COUNT(bounds); i++)
        if (!fxp_is_invalid(bounds[i]) && fxp_prove(facts, bounds[i]) != FXP_ALWAYS)
            FXP_PUSH(program->ctx, program->guards,
                     (fxp_guard){.kind = FXP_GUARD_TRACED, .condition = bounds[i]});
}

void fxp_settle_dims(fxp_size_table *table, const fxp_torch_range *ranges, size_t count) {
    fxp_program *program = table->program;
    forget_free_layouts(table);
    for (size_t i = 0; i < count; i++) {
        if (!fxp_is_identifier(ranges[i].key)) continue;
        fxp_dim *dim = fxp_find_dim(program, fxp_symbol(program->sym, ranges[i].key));
        if (dim && dim->symbol->sort == FXP_SORT_INT) dim->range = ranges[i].range;
    }
    fxp_facts *facts = fxp_facts_new(program->sym);
    for (size_t i = 0; i < program->dims.count; i++) {
        fxp_dim *dim = program->dims.items[i];
        const fxp_expr *example = fxp_map_get(&table->examples, dim->symbol);
        if (dim->kind == FXP_DIM_DATA || dim->symbol->sort != FXP_SORT_INT) continue;
        dim->has_example = example && example->value >= dim->range.min && example->value <= dim->range.max;
        if (dim->has_example) dim->example = example->value;
        fxp_assume_range(facts, dim->symbol, dim->range);
    }
    for (size_t i = 0; i < count; i++) {
        fxp_size_reader reader;
        const fxp_expr *e =
            fxp_is_identifier(ranges[i].key) ? NULL : parse(program->sym, ranges[i].key, &reader);
        if (e && e->sort == FXP_SORT_INT && !fxp_is_constant(e) && fxp_is_over_dims(program, e, false))
            guard_derived_range(program, facts, e, ranges[i].range);
    }
}
