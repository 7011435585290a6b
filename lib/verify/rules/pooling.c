/* Pooling over the last `spatial` axes, with or without a batch axis; its gradients; and unpooling. */
#include "verify/rules/window.h"

/* The words `integers` and `long` widen the dtypes. */
static const fxp_type *pooled_operand(fxp_call *c, const char *name) {
    int axes = fxp_spatial_axes(c);
    unsigned dtypes = FXP_KERNEL_FLOAT | (fxp_has_word(c, "integers") ? FXP_KERNEL_INTEGER : 0) |
                      (fxp_has_word(c, "long") ? FXP_KERNEL_LONG : 0);
    if (fxp_has_word(c, "half_needs_cuda") && !fxp_may_be_on_cuda(c)) dtypes &= ~(unsigned)FXP_KERNEL_HALF;
    return fxp_kernel_operand(c, name, axes + 1, axes + 2, dtypes);
}

static fxp_type *with_spatial_sizes(fxp_call *c, const fxp_type *input, const fxp_expr *const *sizes) {
    int axes = fxp_spatial_axes(c);
    return fxp_dense_as(fxp_replace_last(c, input->dtype, input, axes, sizes, axes), input);
}

/* The pooled values and, where the operator has them, their indices; or the input's gradient. */
static const fxp_type *pooling_results(fxp_call *c, const fxp_type *input, const fxp_type *pooled) {
    const fxp_type *indices = fxp_result_like(c, FXP_I64, pooled);
    if (!fxp_argument(c, "grad_output")) return FXP_LEADING_RESULTS(c, pooled, indices);
    fxp_require_operand_type(c, "grad_output", pooled);
    fxp_require_operand_type(c, "indices", indices);
    return fxp_fresh_like(c, input);
}

static fxp_window pooling_window(fxp_call *c) {
    int axes = fxp_spatial_axes(c);
    fxp_window window = {.axes = axes, .ceil_mode = fxp_flag(c, "ceil_mode", false)};
    window.kernel = fxp_per_axis(c, "kernel_size", axes, 1);
    window.stride = fxp_number_list(c, "stride").count ? fxp_per_axis(c, "stride", axes, 1) : window.kernel;
    window.padding = fxp_per_axis(c, "padding", axes, 0);
    window.dilation = fxp_per_axis(c, "dilation", axes, 1);
    for (int axis = 0; axis < axes; axis++)
        FXP_REQUIRE(c, fxp_le(c->sym, fxp_mul_int(c->sym, window.padding[axis], 2), window.kernel[axis]),
                    "the padding, %s, must be at most half of the kernel size, %s",
                    FXP_SHOW(c, window.padding[axis]), FXP_SHOW(c, window.kernel[axis]));
    return window;
}

static const fxp_type *infer_pool(fxp_call *c) {
    const fxp_type *input = pooled_operand(c, "self");
    fxp_window window = pooling_window(c);
    if (fxp_integer(c, "divisor_override", 1) == 0)
        fxp_fail(c, FXP_BAD_ARGUMENTS, "the divisor must not be 0");
    const fxp_expr *sizes[3];
    for (int axis = 0; axis < window.axes; axis++) {
        const fxp_expr *size = fxp_from_end(input, window.axes - axis);
        if (fxp_has_word(c, "unpadded_fit"))
            FXP_REQUIRE(c, fxp_ge(c->sym, size, window.kernel[axis]),
                        "the kernel size, %s, must fit in spatial axis %d, of size %s",
                        FXP_SHOW(c, window.kernel[axis]), axis, FXP_SHOW(c, size));
        sizes[axis] = fxp_window_positions(c, &window, axis, size);
    }
    fxp_require_filled_axes(c, input, input->rank - window.axes - 1);
    return pooling_results(c, input, with_spatial_sizes(c, input, sizes));
}

/* With the word `channels_may_be_empty` only the spatial axes need elements; else all but the first axis do.
 */
static void require_adaptable(fxp_call *c, const fxp_type *input) {
    fxp_require_filled_axes(c, input,
                            fxp_has_word(c, "channels_may_be_empty") ? input->rank - fxp_spatial_axes(c) : 1);
}

/* With the word `mean`, pooling to one element is a mean, which takes more ranks, dtypes and empty axes. */
static bool is_mean(fxp_call *c, const fxp_expr *const *sizes) {
    for (int axis = 0; axis < fxp_spatial_axes(c); axis++)
        if (!fxp_is_int_value(sizes[axis], 1)) return false;
    return fxp_has_word(c, "mean");
}

static const fxp_type *infer_adaptive_pool(fxp_call *c) {
    int axes = fxp_spatial_axes(c);
    const fxp_expr **sizes = fxp_exact_list(c, "output_size", axes, 0);
    if (is_mean(c, sizes))
        return with_spatial_sizes(c,
                                  fxp_kernel_operand(c, "self", axes == 1 ? 2 : axes,
                                                     axes == 1 ? 3 : FXP_MAX_RANK, FXP_KERNEL_INEXACT),
                                  sizes);
    const fxp_type *input = pooled_operand(c, "self");
    require_adaptable(c, input);
    return pooling_results(c, input, with_spatial_sizes(c, input, sizes));
}

static const fxp_type *infer_adaptive_pool_backward(fxp_call *c) {
    const fxp_type *input = pooled_operand(c, "self");
    const fxp_type *gradient = fxp_operand_like(c, "grad_output", input->rank, input->rank, input);
    fxp_require_filled_axes(c, gradient, 1);
    return pooling_results(c, input,
                           with_spatial_sizes(c, input, gradient->sizes + input->rank - fxp_spatial_axes(c)));
}

static void require_random_samples(fxp_call *c, const fxp_type *input, int axes) {
    const fxp_type *samples = fxp_operand_like(c, "random_samples", 3, 3, input);
    const fxp_expr *batch = input->rank == axes + 2 ? input->sizes[0] : c->sym->one;
    FXP_REQUIRE(c, fxp_ge(c->sym, samples->sizes[0], batch),
                "there are random samples for %s images, and %s are needed", FXP_SHOW(c, samples->sizes[0]),
                FXP_SHOW(c, batch));
    fxp_require_sizes(
        c, samples,
        FXP_ENDING_IN(c, input->dtype, samples, 2, fxp_from_end(input, axes + 1), fxp_int(c->sym, axes)),
        "`random_samples`");
}

static const fxp_type *infer_fractional_pool(fxp_call *c) {
    fxp_sym *s = c->sym;
    int axes = fxp_spatial_axes(c);
    const fxp_type *input = pooled_operand(c, "self");
    const fxp_expr **kernel = fxp_exact_list(c, "kernel_size", axes, 1),
                   **sizes = fxp_exact_list(c, "output_size", axes, 0);
    fxp_require_filled_axes(c, input, 1);
    for (int axis = 0; axis < axes; axis++) {
        /* The 3-d kernel wants one more element than the windows reach. */
        const fxp_expr *needed = fxp_add_int(s, fxp_add(s, sizes[axis], kernel[axis]), axes == 3 ? 0 : -1);
        const fxp_expr *size = fxp_from_end(input, axes - axis);
        FXP_REQUIRE(c, fxp_ge(s, size, needed),
                    "spatial axis %d has size %s, and the kernel and output sizes need %s", axis,
                    FXP_SHOW(c, size), FXP_SHOW(c, needed));
    }
    if (fxp_argument(c, "random_samples")) require_random_samples(c, input, axes);
    return pooling_results(c, input, fxp_contiguous(with_spatial_sizes(c, input, sizes)));
}

static const fxp_type *infer_unpool(fxp_call *c) {
    int axes = fxp_spatial_axes(c);
    const fxp_type *input = pooled_operand(c, "self");
    fxp_require_operand_type(c, "indices", fxp_result_like(c, FXP_I64, input));
    fxp_require_filled_axes(c, input, 1);
    if (axes == 3) {
        fxp_exact_list(c, "stride", axes, 1);
        fxp_exact_list(c, "padding", axes, 0);
    }
    return with_spatial_sizes(c, input, fxp_exact_list(c, "output_size", axes, 0));
}

const fxp_rule fxp_pooling_rules[] = {
    {"pool", infer_pool},
    {"adaptive_pool", infer_adaptive_pool},
    {"adaptive_pool_backward", infer_adaptive_pool_backward},
    {"fractional_pool", infer_fractional_pool},
    {"unpool", infer_unpool},
    {0},
};
