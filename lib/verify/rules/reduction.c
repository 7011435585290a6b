/* Reductions and scans. */
#include "verify/rules/reduction.h"

#include <math.h>

fxp_type *fxp_reduce_axes(fxp_call *c, fxp_dtype dtype, const fxp_type *tensor, uint64_t axes,
                          bool keep_axes) {
    const fxp_expr *sizes[FXP_MAX_RANK];
    int rank = 0;
    for (int axis = 0; axis < tensor->rank; axis++) {
        bool reduced = axes >> axis & 1;
        if (!reduced || keep_axes) sizes[rank++] = reduced ? c->sym->one : tensor->sizes[axis];
    }
    return fxp_result_of_sizes(c, dtype, sizes, rank);
}

static uint64_t reduced_axes(fxp_call *c, const fxp_type *tensor) {
    uint64_t axes = fxp_axis_mask(c, "dim", tensor->rank);
    return axes ? axes : UINT64_MAX;
}

fxp_type *fxp_reduce_call(fxp_call *c, fxp_dtype dtype, const fxp_type *tensor) {
    return fxp_dense_as(
        fxp_reduce_axes(c, dtype, tensor, reduced_axes(c, tensor), fxp_flag(c, "keepdim", false)), tensor);
}

void fxp_require_elements_along(fxp_call *c, const fxp_type *tensor, uint64_t axes) {
    for (int axis = 0; axis < tensor->rank; axis++)
        if (axes >> axis & 1)
            FXP_REQUIRE(c, fxp_gt(c->sym, tensor->sizes[axis], c->sym->zero),
                        "axis %d of %s must not be empty, as there is no result for no elements", axis,
                        FXP_SHOW_TYPE(c, tensor));
}

fxp_dtype fxp_norm_dtype(fxp_call *c, const fxp_type *input) {
    fxp_dtype dtype = fxp_dtype_argument(c, "dtype", input->dtype);
    if (fxp_category_of(dtype) != fxp_category_of(input->dtype) ||
        fxp_promote_types(input->dtype, dtype) != dtype)
        fxp_fail(c, FXP_DTYPE_MISMATCH, "the norm of %s cannot be computed in %s",
                 fxp_dtype_text(input->dtype), fxp_dtype_text(dtype));
    return dtype;
}

void fxp_require_norm_defined(fxp_call *c, const fxp_type *tensor, uint64_t axes) {
    const fxp_expr *order = fxp_optional_number(c, "ord|p");
    bool infinite = order && order->kind == FXP_EXPR_FLOAT && isinf(order->real);
    if (infinite || (order && fxp_holds(c, fxp_lt(c->sym, order, c->sym->zero))))
        fxp_require_elements_along(c, tensor, axes);
}

const fxp_expr *fxp_length_along(fxp_call *c, const fxp_type *tensor, int axis) {
    return tensor->rank ? tensor->sizes[axis] : c->sym->one;
}

/* The words beside the kernel classes: `accumulate` computes integers as i64, and `to_float` as f32. */
static fxp_dtype computed_dtype(fxp_call *c, const fxp_type *self) {
    fxp_dtype dtype = self->dtype;
    if (fxp_is_exact(dtype) && fxp_has_word(c, "accumulate")) dtype = FXP_I64;
    if (fxp_is_exact(dtype) && fxp_has_word(c, "to_float")) dtype = FXP_F32;
    dtype =
        fxp_has_word(c, "accumulate") ? fxp_requested_dtype(c, dtype) : fxp_dtype_argument(c, "dtype", dtype);
    fxp_require_kernel(c, dtype);
    return dtype;
}

const fxp_type *fxp_with_second_result(fxp_call *c, const fxp_type *values) {
    if (c->op->signature->result_count < 2) return values;
    return FXP_RESULTS(c, values, fxp_has_word(c, "twice") ? values : fxp_result_like(c, FXP_I64, values));
}

static const fxp_type *reduce(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    fxp_dtype dtype = computed_dtype(c, self);
    if (fxp_has_word(c, "nonempty")) fxp_require_elements_along(c, self, reduced_axes(c, self));
    return fxp_with_second_result(c, fxp_reduce_call(c, fxp_has_word(c, "to_index") ? FXP_I64 : dtype, self));
}

static const fxp_type *reduce_without_nans(fxp_call *c) {
    fxp_require_kernel(c, fxp_tensor(c, "self")->dtype);
    return reduce(c);
}

static const fxp_type *quantify(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    fxp_dtype dtype = self->dtype == FXP_U8 ? FXP_U8 : FXP_BOOL;
    /* Unlike other reductions, these take an empty list for no axes. */
    if (fxp_argument(c, "dim") && !fxp_axis_mask(c, "dim", self->rank))
        return fxp_result_like(c, dtype, self);
    return fxp_reduce_call(c, dtype, self);
}

static const fxp_type *variance(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    fxp_require_kernel(c, self->dtype);
    fxp_require_representable(c, "correction", FXP_F64);
    const fxp_type *spread = fxp_reduce_call(c, fxp_real_dtype(self->dtype), self);
    if (c->op->signature->result_count < 2) return spread;
    return FXP_RESULTS(c, spread, fxp_result_like(c, self->dtype, spread));
}

static const fxp_type *log_sum_exp(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    bool squeezes_nothing = !fxp_axis_mask(c, "dim", self->rank) && !fxp_flag(c, "keepdim", false);
    if (squeezes_nothing && self->rank && !fxp_is_plainly_empty(c, self))
        fxp_fail(c, FXP_BAD_ARGUMENTS, "dim must name at least one axis");
    return reduce(c);
}

static const fxp_type *vector_norm(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    fxp_require_kernel(c, fxp_dtype_argument(c, "dtype", self->dtype));
    fxp_dtype dtype = fxp_norm_dtype(c, self);
    fxp_require_norm_defined(c, self, reduced_axes(c, self));
    return fxp_reduce_call(c, fxp_real_dtype(dtype), self);
}

static const fxp_type *frobenius_norm(fxp_call *c) {
    int count = fxp_number_list(c, "dim").count;
    if (count > 2) fxp_fail(c, FXP_BAD_ARGUMENTS, "the norm is over at most 2 axes, not %d", count);
    return vector_norm(c);
}

static const fxp_type *norm_except_axis(fxp_call *c) {
    const fxp_type *v = fxp_tensor(c, "v");
    fxp_require_kernel(c, v->dtype);
    if (fxp_integer(c, "dim", 0) == -1) return fxp_result(c, fxp_real_dtype(v->dtype), 0);
    fxp_require_rank(c, v, 1, FXP_MAX_RANK, "the input");
    return fxp_reduce_axes(c, fxp_real_dtype(v->dtype), v, ~(UINT64_C(1) << fxp_axis(c, "dim", v->rank)),
                           true);
}

static const fxp_type *renorm(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    fxp_require_kernel(c, self->dtype);
    fxp_require_rank(c, self, 2, FXP_MAX_RANK, "the input");
    fxp_axis(c, "dim", self->rank);
    fxp_require_above_zero(c, "p");
    fxp_require_between(c, "maxnorm", 0, INFINITY);
    return fxp_fresh_like(c, self);
}

static const fxp_type *trace(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    fxp_require_rank(c, self, 2, 2, "the input");
    fxp_require_kernel(c, self->dtype);
    return reduce(c);
}

static const fxp_type *hash(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    fxp_require_kernel(c, self->dtype);
    fxp_require_between(c, "mode", 0, 0);
    fxp_require_elements_along(c, self, reduced_axes(c, self));
    return fxp_reduce_call(c, FXP_U64, self);
}

static const fxp_type *scan(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    fxp_axis(c, "dim", self->rank);
    const bool is_copied = !self->rank && fxp_has_word(c, "copies_0d");
    fxp_type *result = fxp_result_like(c, is_copied ? self->dtype : computed_dtype(c, self), self);
    result->contiguous = self->contiguous;
    /* In place, integers keep their dtype. */
    if (c->op->signature->params[0].written && fxp_dtype_argument(c, "dtype", self->dtype) != self->dtype)
        fxp_require_elements(c, self, result->dtype, "the tensor that is written");
    return fxp_with_second_result(c, result);
}

const fxp_rule fxp_reduction_rules[] = {
    {"reduce", reduce},
    {"reduce_without_nans", reduce_without_nans},
    {"any", quantify},
    {"variance", variance},
    {"logsumexp", log_sum_exp},
    {"vector_norm", vector_norm},
    {"frobenius_norm", frobenius_norm},
    {"norm_except_dim", norm_except_axis},
    {"renorm", renorm},
    {"trace", trace},
    {"hash_tensor", hash},
    {"cumulative", scan},
    {0},
};
