/* The type of a value: a tensor, a symbolic number, or several results. Never changed once a node holds it.
 */
#ifndef FXP_GRAPH_TYPE_H
#define FXP_GRAPH_TYPE_H

#include "graph/dtype.h"
#include "sym/expr.h"

typedef enum fxp_type_kind {
    FXP_TYPE_NONE, /* None, or no result */
    FXP_TYPE_TENSOR,
    FXP_TYPE_SYM,    /* an int, float or bool: `value` */
    FXP_TYPE_TUPLE,  /* `items`; a list of tensors too */
    FXP_TYPE_GRAPH,  /* a get_attr of a subgraph */
    FXP_TYPE_OPAQUE, /* a string or object, or unchecked results that only their getitems describe */
} fxp_type_kind;

struct fxp_type {
    fxp_type_kind kind;
    fxp_dtype dtype;
    int rank;
    /* Row-major and dense. When this is false and `strides` is NULL, the layout is unknown. */
    bool contiguous;
    bool requires_grad;
    bool misrecorded; /* PyTorch traced the value with another type, so its annotation is void */
    const fxp_expr **sizes;
    const fxp_expr **strides;
    const fxp_expr *storage_offset; /* NULL is 0 */
    const char *device;             /* interned: "cpu", "cuda:0"; NULL where the input does not say */

    /* Values that an integer tensor's least and greatest elements really have, if it has any; else NULL. */
    const fxp_expr *least, *greatest;
    /* With those bounds: each element, in row-major order, is this much more than the last; 0 if unknown. */
    int64_t value_step;
    /* What the type would be on CUDA, where that differs and the device is not stated. */
    const fxp_type *on_cuda;
    /* What export records for this result by a fault of PyTorch's, or NULL. */
    const fxp_type *traced_as;

    const fxp_expr *value;
    const fxp_type **items;
    size_t count;
};

/* The caller fills in the sizes. */
fxp_type *fxp_new_tensor(fxp_context *ctx, fxp_dtype dtype, int rank);
fxp_type *fxp_new_sym(fxp_context *ctx, const fxp_expr *value);
fxp_type *fxp_new_tuple(fxp_context *ctx, size_t count);
fxp_type *fxp_new_type(fxp_context *ctx, fxp_type_kind kind);
/* A copy of `type` that says nothing of its tensors' elements. */
const fxp_type *fxp_without_values(fxp_context *ctx, const fxp_type *type);
/* A copy of `type` with fxp_substitute applied to every expression. */
const fxp_type *fxp_substitute_type(fxp_sym *s, const fxp_type *type, const fxp_map *replacements);
/* Appends the symbols in the sizes and values of `type` that `symbols` does not yet hold. */
void fxp_collect_type_symbols(fxp_context *ctx, const fxp_type *type, fxp_exprs *symbols);

/* Whether both are stated and cannot be one device. "meta" stands in for any, and "cuda" for any "cuda:N". */
bool fxp_devices_differ(const char *a, const char *b);

/* Whether the sizes are the very same expressions. */
bool fxp_is_same_shape(const fxp_type *a, const fxp_type *b);
const fxp_expr *fxp_numel(fxp_sym *s, const fxp_type *tensor);
/* Whether the sizes that are numbers, none of them 0, multiply past 64 bits. */
bool fxp_has_too_many_elements(const fxp_type *tensor);
/* The stated strides, or those of a contiguous tensor of this shape. */
const fxp_expr **fxp_strides_or_contiguous(fxp_sym *s, const fxp_type *tensor);

/* "f32[n, 4]", "Sym(n)", "(f32[n], i64[n])", "None": no strides and no device. */
void fxp_put_type(fxp_buffer *out, const fxp_type *type);
const char *fxp_type_text(fxp_context *ctx, const fxp_type *type);

#endif
