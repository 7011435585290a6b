#include "graph/type.h"

#include <string.h>

fxp_type *fxp_new_type(fxp_context *ctx, fxp_type_kind kind) {
    fxp_type *type = FXP_NEW(ctx, fxp_type);
    type->kind = kind;
    return type;
}

fxp_type *fxp_new_tensor(fxp_context *ctx, fxp_dtype dtype, int rank) {
    fxp_type *type = fxp_new_type(ctx, FXP_TYPE_TENSOR);
    type->dtype = dtype;
    type->rank = rank;
    type->sizes = FXP_NEW_ARRAY(ctx, const fxp_expr *, (size_t)rank);
    return type;
}

fxp_type *fxp_new_sym(fxp_context *ctx, const fxp_expr *value) {
    fxp_type *type = fxp_new_type(ctx, FXP_TYPE_SYM);
    type->value = value;
    return type;
}

fxp_type *fxp_new_tuple(fxp_context *ctx, size_t count) {
    fxp_type *type = fxp_new_type(ctx, FXP_TYPE_TUPLE);
    type->items = FXP_NEW_ARRAY(ctx, const fxp_type *, count);
    type->count = count;
    return type;
}

const fxp_type *fxp_without_values(fxp_context *ctx, const fxp_type *type) {
    fxp_type *copy = fxp_copy(ctx, type, 1, sizeof *type);
    copy->least = copy->greatest = NULL;
    if (type->count) copy->items = FXP_NEW_ARRAY(ctx, const fxp_type *, type->count);
    for (size_t i = 0; i < type->count; i++) copy->items[i] = fxp_without_values(ctx, type->items[i]);
    return copy;
}

static const fxp_expr **substitute_all(fxp_sym *s, const fxp_expr *const *sizes, int rank,
                                       const fxp_map *replacements) {
    if (!sizes) return NULL;
    const fxp_expr **result = FXP_NEW_ARRAY(s->ctx, const fxp_expr *, (size_t)rank);
    for (int i = 0; i < rank; i++) result[i] = fxp_substitute(s, sizes[i], replacements);
    return result;
}

const fxp_type *fxp_substitute_type(fxp_sym *s, const fxp_type *type, const fxp_map *replacements) {
    if (!type || !replacements->count) return type;
    fxp_type *copy = fxp_copy(s->ctx, type, 1, sizeof *type);
    copy->sizes = substitute_all(s, type->sizes, type->rank, replacements);
    copy->strides = substitute_all(s, type->strides, type->rank, replacements);
    const fxp_expr **singles[] = {&copy->storage_offset, &copy->least, &copy->greatest, &copy->value};
    for (size_t i = 0; i < FXP_COUNT(singles); i++)
        if (*singles[i]) *singles[i] = fxp_substitute(s, *singles[i], replacements);
    copy->on_cuda = fxp_substitute_type(s, type->on_cuda, replacements);
    if (type->count) copy->items = FXP_NEW_ARRAY(s->ctx, const fxp_type *, type->count);
    for (size_t i = 0; i < type->count; i++)
        copy->items[i] = fxp_substitute_type(s, type->items[i], replacements);
    return copy;
}

void fxp_collect_type_symbols(fxp_context *ctx, const fxp_type *type, fxp_exprs *symbols) {
    if (!type) return;
    for (int i = 0; i < type->rank; i++) fxp_collect_symbols(ctx, type->sizes[i], symbols);
    if (type->value) fxp_collect_symbols(ctx, type->value, symbols);
    for (size_t i = 0; i < type->count; i++) fxp_collect_type_symbols(ctx, type->items[i], symbols);
}

bool fxp_devices_differ(const char *a, const char *b) {
    if (!a || !b || a == b || strcmp(a, "meta") == 0 || strcmp(b, "meta") == 0) return false;
    const size_t kind = strcspn(a, ":");
    return kind != strcspn(b, ":") || strncmp(a, b, kind) != 0 || (a[kind] && b[kind]);
}

bool fxp_is_same_shape(const fxp_type *a, const fxp_type *b) {
    bool same = a->rank == b->rank;
    for (int axis = 0; same && axis < a->rank; axis++) same = a->sizes[axis] == b->sizes[axis];
    return same;
}

const fxp_expr *fxp_numel(fxp_sym *s, const fxp_type *tensor) {
    const fxp_expr *product = s->one;
    for (int i = 0; i < tensor->rank; i++) {
        if (tensor->sizes[i] == s->zero) return s->zero;
        product = fxp_mul(s, product, tensor->sizes[i]);
    }
    return product;
}

bool fxp_has_too_many_elements(const fxp_type *tensor) {
    int64_t product = 1;
    bool overflow = false;
    for (int i = 0; i < tensor->rank; i++) {
        if (!fxp_is_int(tensor->sizes[i])) continue;
        if (!tensor->sizes[i]->value) return false;
        overflow |= __builtin_mul_overflow(product, tensor->sizes[i]->value, &product);
    }
    return overflow;
}

const fxp_expr **fxp_strides_or_contiguous(fxp_sym *s, const fxp_type *tensor) {
    if (tensor->strides) return tensor->strides;
    const fxp_expr **strides = FXP_NEW_ARRAY(s->ctx, const fxp_expr *, (size_t)tensor->rank);
    const fxp_expr *step = s->one;
    for (int i = tensor->rank - 1; i >= 0; i--) {
        strides[i] = step;
        if (i && tensor->sizes[i] != s->zero) step = fxp_mul(s, step, tensor->sizes[i]);
    }
    return strides;
}

void fxp_put_type(fxp_buffer *out, const fxp_type *type) {
    switch (type->kind) {
    case FXP_TYPE_NONE: fxp_put(out, "None"); break;
    case FXP_TYPE_GRAPH: fxp_put(out, "Graph"); break;
    case FXP_TYPE_OPAQUE: fxp_put(out, "Opaque"); break;
    case FXP_TYPE_SYM:
        fxp_put(out, "Sym(");
        fxp_put_expr(out, type->value);
        fxp_put_char(out, ')');
        break;
    case FXP_TYPE_TENSOR:
        fxp_put(out, fxp_dtype_text(type->dtype));
        fxp_put_char(out, '[');
        for (int i = 0; i < type->rank; i++) {
            if (i) fxp_put(out, ", ");
            fxp_put_expr(out, type->sizes[i]);
        }
        fxp_put_char(out, ']');
        break;
    case FXP_TYPE_TUPLE:
        fxp_put_char(out, '(');
        for (size_t i = 0; i < type->count; i++) {
            if (i) fxp_put(out, ", ");
            fxp_put_type(out, type->items[i]);
        }
        fxp_put(out, type->count == 1 ? ",)" : ")");
        break;
    }
}

const char *fxp_type_text(fxp_context *ctx, const fxp_type *type) {
    fxp_buffer out = {.ctx = ctx};
    fxp_put_type(&out, type);
    return fxp_buffer_text(&out);
}
