/* Upsampling, sampling at the points of a grid, and affine grids. */
#include "verify/rules/window.h"

/* The words `bytes` and `half_needs_cuda` change the dtypes. */
static unsigned resampled_dtypes(fxp_call *c) {
    unsigned dtypes = FXP_KERNEL_FLOAT | (fxp_has_word(c, "bytes") ? FXP_KERNEL_BYTE : 0);
    if (fxp_has_word(c, "half_needs_cuda") && !fxp_may_be_on_cuda(c)) dtypes &= ~(unsigned)FXP_KERNEL_HALF;
    return dtypes;
}

static const fxp_expr *scaled_size(fxp_call *c, const fxp_expr *size, const fxp_expr *factor) {
    fxp_sym *s = c->sym;
    /* A whole factor gives the form that PyTorch records, and that later proofs can use. */
    if (factor->kind == FXP_EXPR_FLOAT && factor->real >= 1 && factor->real <= INT32_MAX &&
        factor->real == (double)(int32_t)factor->real)
        return fxp_mul_int(s, size, (int32_t)factor->real);
    return fxp_to_int(s, FXP_EXPR_TRUNC, fxp_mul(s, size, factor));
}

static const fxp_expr **upsampled_sizes(fxp_call *c, const fxp_type *input, int axes) {
    if (!fxp_argument(c, "output_size") == !fxp_argument(c, "scale_factors"))
        fxp_fail(c, FXP_BAD_ARGUMENTS, "exactly one of `output_size` and `scale_factors` must be given");
    if (fxp_argument(c, "output_size")) return fxp_exact_list(c, "output_size", axes, 1);
    fxp_sizes factors = fxp_number_list(c, "scale_factors");
    if (factors.count != axes)
        fxp_fail(c, FXP_BAD_ARGUMENTS, "`scale_factors` needs %d numbers, but has %d", axes, factors.count);
    const fxp_expr **sizes = FXP_NEW_ARRAY(c->ctx, const fxp_expr *, (size_t)axes);
    for (int axis = 0; axis < axes; axis++) {
        sizes[axis] = scaled_size(c, input->sizes[2 + axis], factors.items[axis]);
        fxp_require_at_least(c, sizes[axis], 1, "each spatial size of the result");
    }
    return sizes;
}

static const fxp_type *infer_upsample(fxp_call *c) {
    int axes = fxp_spatial_axes(c);
    const fxp_type *input = fxp_kernel_operand(c, "input|self", axes + 2, axes + 2, resampled_dtypes(c));
    fxp_require_filled_axes(c, input, 1);
    return fxp_dense_as(fxp_replace_last(c, input->dtype, input, axes, upsampled_sizes(c, input, axes), axes),
                        input);
}

static const fxp_type *infer_upsample_backward(fxp_call *c) {
    int axes = fxp_spatial_axes(c);
    const fxp_type *gradient = fxp_tensor(c, "grad_output");
    fxp_require_kernel_dtype(c, gradient, resampled_dtypes(c), "`grad_output`");
    fxp_type *input =
        fxp_result_of_sizes(c, gradient->dtype, fxp_exact_list(c, "input_size", axes + 2, 0), axes + 2);
    fxp_require_filled_axes(c, input, 2);
    fxp_require_operand_type(
        c, "grad_output",
        fxp_replace_last(c, input->dtype, input, axes, fxp_exact_list(c, "output_size", axes, 1), axes));
    return input;
}

static void require_sampling_modes(fxp_call *c, int axes) {
    enum { BICUBIC = 2, REFLECTION = 2 };
    int64_t interpolation = fxp_integer(c, "interpolation_mode", 0),
            padding = fxp_integer(c, "padding_mode", 0);
    if (interpolation < 0 || interpolation > BICUBIC || padding < 0 || padding > REFLECTION)
        fxp_fail(c, FXP_BAD_ARGUMENTS, "the interpolation and padding modes must be 0, 1 or 2");
    if (interpolation == BICUBIC && axes == 3)
        fxp_fail(c, FXP_BAD_ARGUMENTS, "bicubic interpolation needs a 4-d input");
}

static const fxp_type *infer_grid_sample(fxp_call *c) {
    int stated = (int)fxp_word_number(c, "spatial", 0);
    const fxp_type *input = fxp_kernel_operand(c, "input|self", stated ? stated + 2 : 4,
                                               stated ? stated + 2 : 5, FXP_KERNEL_FLOAT);
    const fxp_type *grid = fxp_operand_like(c, "grid", input->rank, input->rank, input);
    int axes = input->rank - 2;
    require_sampling_modes(c, axes);
    fxp_require_equal(c, input->sizes[0], grid->sizes[0], "the batch sizes of the input and the grid");
    fxp_require_equal(c, fxp_from_end(grid, 1), fxp_int(c->sym, axes),
                      "the numbers of coordinates and of spatial axes");
    fxp_require_filled_axes(c, input, 2);
    fxp_type *result = fxp_replace_last(c, input->dtype, input, axes, grid->sizes + 1, axes);
    if (!fxp_argument(c, "grad_output")) return result;
    fxp_require_operand_type(c, "grad_output", result);
    return FXP_RESULTS(c, fxp_if_wanted(c, 0, fxp_fresh_like(c, input)), fxp_fresh_like(c, grid));
}

/* `size` is that of the images, [N, C, spatial...]; the grid is [N, spatial..., coordinates]. */
static const fxp_type *infer_affine_grid(fxp_call *c) {
    int rank = fxp_number_list(c, "size").count == 5 ? 5 : 4;
    const fxp_expr **size = fxp_exact_list(c, "size", rank, 0), *coordinates = fxp_int(c->sym, rank - 2);
    const fxp_type *given = fxp_kernel_operand(c, "theta|grad", 0, FXP_MAX_RANK, FXP_KERNEL_NUMERIC);
    fxp_type *theta = FXP_SHAPED(c, given->dtype, size[0], coordinates, fxp_int(c->sym, rank - 1));
    fxp_type *grid = fxp_result(c, given->dtype, rank);
    for (int axis = 0; axis < rank; axis++)
        grid->sizes[axis] = axis == 0 ? size[0] : axis == rank - 1 ? coordinates : size[axis + 1];
    bool backward = fxp_argument(c, "grad") != NULL;
    fxp_require_operand_type(c, "theta|grad", backward ? grid : theta);
    return backward ? theta : grid;
}

static const fxp_type *infer_vendor_affine_grid(fxp_call *c) {
    const fxp_dtype dtype = fxp_kernel_operand(c, "theta|grad", 3, 4, FXP_KERNEL_FLOAT)->dtype;
    const fxp_expr *batch = fxp_number(c, "N"), *two = fxp_int(c->sym, 2);
    const fxp_type *theta = FXP_SHAPED(c, dtype, batch, two, fxp_int(c->sym, 3));
    const fxp_type *grid = FXP_SHAPED(c, dtype, batch, fxp_number(c, "H"), fxp_number(c, "W"), two);
    const bool backward = fxp_argument(c, "grad") != NULL;
    fxp_require_operand_type(c, "theta|grad", backward ? grid : theta);
    return backward ? theta : grid;
}

const fxp_rule fxp_resampling_rules[] = {
    {"vendor_affine_grid", infer_vendor_affine_grid},
    {"upsample", infer_upsample},
    {"upsample_backward", infer_upsample_backward},
    {"grid_sample", infer_grid_sample},
    {"affine_grid", infer_affine_grid},
    {0},
};
