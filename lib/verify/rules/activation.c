/* Activations with more to require than a dtype, softmax, and dropout. */
#include <math.h>

#include "verify/rules/pointwise.h"
#include "verify/support/layout.h"

static const fxp_type *gelu(fxp_call *c) {
    fxp_option(c, "approximate", "none tanh", "none");
    return fxp_pointwise(c);
}

static const fxp_type *celu(fxp_call *c) {
    fxp_require_argument(c, fxp_ne(c->sym, fxp_number(c, "alpha"), c->sym->zero), "alpha cannot be 0");
    return fxp_pointwise(c);
}

static const fxp_type *hardtanh(fxp_call *c) {
    const fxp_type *result = fxp_pointwise(c);
    if (result->dtype != FXP_U8) return result;
    fxp_require_argument(c,
                         fxp_gt(c->sym, fxp_min(c->sym, fxp_number(c, "min_val"), fxp_number(c, "max_val")),
                                fxp_int(c->sym, -1)),
                         "the limits of an unsigned tensor cannot be negative");
    return result;
}

static const fxp_type *threshold(fxp_call *c) {
    const fxp_type *result = fxp_pointwise(c);
    fxp_require_representable(c, "value", result->dtype);
    return result;
}

static const fxp_type *softshrink(fxp_call *c) {
    fxp_require_between(c, "lambd", 0, INFINITY);
    return fxp_pointwise(c);
}

static const fxp_type *randomized_relu(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    const fxp_type *noise = fxp_optional_tensor(c, "noise");
    fxp_require_kernel(c, self->dtype);
    fxp_require_representable(c, "lower", FXP_F64);
    fxp_require_representable(c, "upper", FXP_F64);
    if (!noise) fxp_require_ordered(c, "lower", "upper");
    if (noise) fxp_require_same_shape(c, self, noise);
    if (noise && fxp_flag(c, "training", false)) fxp_require_same_dtype(c, self, noise);
    const fxp_type *result = fxp_fresh_like(c, self);
    if (!noise || c->op->signature->result_count == 1) return result;
    return FXP_RESULTS(c, result, fxp_fresh_like(c, noise));
}

/* The buffer for the backward pass is only kept on a CPU. */
static const fxp_type *log_sigmoid_forward(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    fxp_require_kernel(c, self->dtype);
    const fxp_type *result = fxp_fresh_like(c, self);
    return FXP_RESULTS(c, result, fxp_on_cuda(c) ? FXP_SHAPED(c, self->dtype, c->sym->zero) : result);
}

static const fxp_type *log_sigmoid_backward(fxp_call *c) {
    const fxp_type *gradient = fxp_tensor(c, "grad_output");
    const fxp_type *self = fxp_tensor(c, "self");
    fxp_require_kernel(c, self->dtype);
    fxp_require_same_dtype(c, gradient, self);
    return fxp_broadcast(c, gradient, self);
}

static const fxp_type *prelu(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    const fxp_type *weight = fxp_tensor(c, "weight");
    fxp_require_kernel(c, self->dtype);
    fxp_require_elements(c, weight, self->dtype, "the weight");
    fxp_require_rank(c, weight, 0, 1, "the weight");
    const fxp_expr *slopes = fxp_numel(c->sym, weight);
    const fxp_expr *channels = self->rank > 1 ? self->sizes[1] : c->sym->one;
    FXP_REQUIRE(c, fxp_or(c->sym, fxp_eq(c->sym, slopes, c->sym->one), fxp_eq(c->sym, slopes, channels)),
                "the weight must hold 1 slope or one for each of %s channels, but holds %s",
                FXP_SHOW(c, channels), FXP_SHOW(c, slopes));
    return fxp_fresh_like(c, self);
}

static const fxp_type *prelu_backward(fxp_call *c) {
    const fxp_type *result = fxp_pointwise(c);
    return FXP_RESULTS(c, result, result);
}

static const fxp_type *gated_linear_unit(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    fxp_require_kernel(c, self->dtype);
    fxp_require_rank(c, self, 1, FXP_MAX_RANK, "the input");
    int axis = fxp_axis(c, "dim", self->rank);
    const fxp_expr *two = fxp_int(c->sym, 2);
    FXP_REQUIRE(c, fxp_eq(c->sym, fxp_mod(c->sym, self->sizes[axis], two), c->sym->zero),
                "axis %d is halved, so its size %s must be even", axis, FXP_SHOW(c, self->sizes[axis]));
    fxp_type *half = fxp_fresh_like(c, self);
    half->sizes[axis] = fxp_floordiv(c->sym, self->sizes[axis], two);
    const fxp_type *gradient = fxp_optional_tensor(c, "grad_output");
    if (!gradient) return half;
    fxp_require_same_dtype(c, gradient, self);
    fxp_require_expandable(c, gradient, half);
    return fxp_fresh_like(c, self);
}

static const fxp_type *softmax(fxp_call *c) {
    const fxp_type *self = fxp_tensor(c, "self");
    fxp_axis(c, "dim", self->rank);
    fxp_dtype dtype = fxp_dtype_argument(c, "dtype", self->dtype);
    if (fxp_flag(c, "half_to_float", false)) {
        fxp_require_elements(c, self, FXP_F16, "the input");
        if (!fxp_may_be_on_cuda(c)) fxp_fail(c, FXP_BAD_ARGUMENTS, "half_to_float needs a CUDA tensor");
        dtype = FXP_F32;
    }
    if (!fxp_is_plainly_empty(c, self)) fxp_require_kernel(c, dtype);
    return fxp_contiguous(fxp_result_like(c, dtype, self));
}

static const fxp_type *softmax_backward(fxp_call *c) {
    const fxp_type *gradient = fxp_tensor(c, "grad_output");
    const fxp_type *output = fxp_tensor(c, "output");
    fxp_axis(c, "dim", gradient->rank);
    fxp_require_same_shape(c, gradient, output);
    if (!fxp_is_plainly_empty(c, gradient)) {
        fxp_require_kernel(c, gradient->dtype);
        fxp_require_same_dtype(c, gradient, output);
    }
    bool to_half = gradient->dtype == FXP_F32 && fxp_dtype_argument(c, "input_dtype", FXP_F32) == FXP_F16;
    if (to_half && !fxp_may_be_on_cuda(c))
        fxp_fail(c, FXP_DTYPE_MISMATCH, "an f32 gradient of an f16 input needs CUDA");
    return fxp_result_like(c, to_half ? FXP_F16 : gradient->dtype, gradient);
}

static const fxp_type *dropout(fxp_call *c) {
    const fxp_type *input = fxp_tensor(c, "input|self");
    fxp_require_between(c, "p", 0, 1);
    const fxp_expr *p = fxp_number(c, "p");
    bool drops = fxp_flag(c, "train", true) && fxp_eq(c->sym, p, c->sym->zero) != c->sym->yes &&
                 !fxp_is_plainly_empty(c, input);
    if (!drops) return fxp_same_layout(fxp_fresh_like(c, input), input);
    if (fxp_eq(c->sym, p, c->sym->one) != c->sym->yes) {
        fxp_require_kernel(c, input->dtype);
        if (fxp_has_word(c, "by_channel")) fxp_require_rank(c, input, 2, FXP_MAX_RANK, "the input");
    }
    return fxp_pointwise_layout(c, fxp_fresh_like(c, input));
}

static const fxp_type *dropout_with_mask(fxp_call *c) {
    const fxp_type *input = fxp_tensor(c, "input|self");
    if (fxp_flag(c, "train", true) && !fxp_is_plainly_empty(c, input)) {
        fxp_require_between(c, "p", 0, 1);
        fxp_require_kernel(c, input->dtype);
    }
    fxp_dtype mask = fxp_has_word(c, "byte_mask") ? FXP_U8 : FXP_BOOL;
    const fxp_type *kept = fxp_result_like(c, mask, input);
    /* The mask of no elements has the input's dtype. */
    if (mask == FXP_BOOL && fxp_is_plainly_empty(c, input))
        kept = fxp_traced_as(fxp_fresh_like(c, input), kept);
    return FXP_RESULTS(c, fxp_fresh_like(c, input), kept);
}

/* Masks of the types 0 and 1 are those of attention, and may have two axes for an input of four. */
static const fxp_type *masked_softmax(fxp_call *c) {
    enum { WHOLE_MASK = 2 };
    const fxp_type *self = fxp_tensor(c, "self"), *mask = fxp_tensor(c, "mask");
    fxp_require_kernel(c, self->dtype);
    fxp_require_elements(c, mask, FXP_BOOL, "the mask");
    const int64_t kind = fxp_integer(c, "mask_type", WHOLE_MASK);
    if (kind == WHOLE_MASK || self->rank != 4 || mask->rank != 2) fxp_require_same_shape(c, self, mask);
    const int axis = fxp_optional_number(c, "dim") ? fxp_axis(c, "dim", self->rank) : self->rank - 1;
    if (self->rank && (self->dtype == FXP_F16 || self->dtype == FXP_BF16)) /* the kernel would crash */
        fxp_require_at_least(c, self->sizes[axis], 1, "the size of that axis");
    return fxp_result_like(c, self->dtype, self);
}

const fxp_rule fxp_activation_rules[] = {
    {"masked_softmax", masked_softmax},
    {"gelu", gelu},
    {"celu", celu},
    {"hardtanh", hardtanh},
    {"threshold", threshold},
    {"softshrink", softshrink},
    {"rrelu", randomized_relu},
    {"log_sigmoid_forward", log_sigmoid_forward},
    {"log_sigmoid_backward", log_sigmoid_backward},
    {"prelu", prelu},
    {"prelu_backward", prelu_backward},
    {"glu", gated_linear_unit},
    {"softmax", softmax},
    {"softmax_backward", softmax_backward},
    {"dropout", dropout},
    {"dropout_with_mask", dropout_with_mask},
    {0},
};
