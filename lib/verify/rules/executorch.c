/* What ExecuTorch adds to ATen: copies in an order of axes, planned memory, and quantized embeddings. */
#include <stdlib.h>

#include "verify/support/elements.h"
#include "verify/support/value_bounds.h"
#include "verify/verifier.h"

/* `dim_order` orders the strides, outermost first, and never permutes the sizes. */
static const fxp_type *in_dim_order(fxp_call *c) {
    const fxp_type *self = fxp_optional_tensor(c, "self");
    const fxp_sizes sizes = self ? (fxp_sizes){self->sizes, self->rank} : fxp_number_list(c, "size");
    for (int i = 0; !self && i < sizes.count; i++) fxp_require_at_least(c, sizes.items[i], 0, "each size");
    fxp_type *result = fxp_result_of_sizes(c, fxp_requested_dtype(c, self ? self->dtype : FXP_F32),
                                           sizes.items, sizes.count);
    if (self) fxp_keep_values(result, self);
    if (!fxp_argument(c, "dim_order")) return fxp_layout_in_format(c, result, self, NULL);
    return fxp_layout_in_order(c, result, "dim_order");
}

/* An archive has a buffer as text, with PyTorch's number for its dtype: "(2, 5);7". */
static fxp_type *buffer_of_text(fxp_call *c, const char *text) {
    const char *mark = strchr(text, ';');
    const fxp_dtype dtype = mark ? fxp_dtype_by_torch_number(strtoll(mark + 1, NULL, 10)) : FXP_NO_DTYPE;
    const fxp_expr *sizes[FXP_MAX_RANK];
    int rank = 0;
    const char *at = text + strspn(text, "([ ");
    for (char *end; dtype && rank < FXP_MAX_RANK && *at >= '0' && *at <= '9'; at = end + strspn(end, ", "))
        sizes[rank++] = fxp_int(c->sym, strtoll(at, &end, 10));
    return dtype && at + 1 == mark ? fxp_result_of_sizes(c, dtype, sizes, rank) : NULL;
}

/* buffer = "(" sizes "," dtype ")"; NULL for anything else */
static fxp_type *buffer_of(fxp_call *c, const fxp_arg *spec) {
    if (spec->kind == FXP_ARG_STRING) return buffer_of_text(c, spec->text);
    if (!fxp_is_sequence(spec) || spec->count != 2 || !fxp_is_sequence(&spec->items[0]) ||
        spec->items[0].count > FXP_MAX_RANK || spec->items[1].kind != FXP_ARG_DTYPE)
        return NULL;
    const fxp_type *sizes = fxp_type_of(c, &spec->items[0]);
    fxp_type *buffer = fxp_result(c, spec->items[1].dtype, (int)sizes->count);
    for (int i = 0; i < buffer->rank; i++) {
        buffer->sizes[i] = sizes->items[i]->value;
        if (!buffer->sizes[i] || buffer->sizes[i]->sort != FXP_SORT_INT) return NULL;
        fxp_require_at_least(c, buffer->sizes[i], 0, "each size");
    }
    return buffer;
}

static bool is_known_here(const fxp_call *c, const fxp_expr *size) {
    fxp_exprs symbols = {0};
    fxp_collect_symbols(c->ctx, size, &symbols);
    for (size_t i = 0; i < symbols.count; i++)
        if (!fxp_map_get(&c->verifier->bindings, symbols.items[i])) return false;
    return true;
}

/* The sizes of a buffer are upper bounds, and its annotation is the type of what will be stored in it. */
static const fxp_type *planned(fxp_call *c, const fxp_arg *spec, const fxp_type *claim) {
    fxp_type *buffer = buffer_of(c, spec);
    if (!buffer) fxp_fail(c, FXP_BAD_ARGUMENTS, "it takes (sizes, dtype), or a list of those");
    for (int i = 0; claim && claim->rank == buffer->rank && i < buffer->rank; i++) {
        if (fxp_is_int(claim->sizes[i])) continue;
        const fxp_expr *room = buffer->sizes[i];
        const fxp_expr *size = is_known_here(c, claim->sizes[i])
                                   ? fxp_substitute(c->sym, claim->sizes[i], &c->verifier->bindings)
                                   : fxp_data_size(c, NULL, NULL, c->sym->zero, room);
        FXP_REQUIRE(c, fxp_le(c->sym, size, room), "axis %d has room for %s, and its size is %s", i,
                    FXP_SHOW(c, room), FXP_SHOW(c, size));
        buffer->sizes[i] = size;
    }
    return buffer;
}

static const fxp_type *allocation(fxp_call *c) {
    const fxp_type *claim = c->node->annotation;
    const fxp_arg *specs = c->bound[0];
    size_t count = c->node->arg_count;
    if (count == 1 && specs->kind == FXP_ARG_LIST && specs->count &&
        specs->items[specs->count - 1].kind != FXP_ARG_DTYPE) {
        count = specs->count;
        specs = specs->items;
    } else if (count == 1 && !(claim && claim->kind == FXP_TYPE_TUPLE)) {
        return planned(c, specs, claim);
    } else {
        specs = c->node->args;
    }
    fxp_type *buffers = fxp_new_tuple(c->ctx, count);
    for (size_t i = 0; i < count; i++)
        buffers->items[i] = planned(c, &specs[i], claim && i < claim->count ? claim->items[i] : NULL);
    return buffers;
}

/* The word per_byte=N says how many values a byte of the table holds. */
static const fxp_type *quantized_embedding(fxp_call *c) {
    const fxp_type *table = fxp_kernel_operand(c, "weight", 2, 2, FXP_KERNEL_BYTE | 1U << FXP_I8);
    const fxp_type *scales = fxp_kernel_operand(c, "weight_scales", 1, 2, FXP_KERNEL_FLOAT);
    const fxp_type *indices =
        fxp_kernel_operand(c, "indices", 0, FXP_MAX_RANK - 1, FXP_KERNEL_LONG | 1U << FXP_I32);
    fxp_require_equal(c, table->sizes[0], scales->sizes[0], "the numbers of rows and of their scales");
    return FXP_ENDING_IN(c, fxp_requested_dtype(c, scales->dtype), indices, 0,
                         fxp_mul_int(c->sym, table->sizes[1], fxp_word_number(c, "per_byte", 1)));
}

const fxp_rule fxp_executorch_rules[] = {{"in_dim_order", in_dim_order},
                                         {"allocation", allocation},
                                         {"quantized_embedding", quantized_embedding},
                                         {0}};
